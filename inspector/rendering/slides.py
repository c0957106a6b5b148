"""Saved views as the pages of one PDF."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QPainter

from inspector.core.errors import InputError
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.view import View
from inspector.evaluation.curves import Plot, swept
from inspector.evaluation.sweep import best, sample_points, thresholds_by
from inspector.files.dataset import DataSet
from inspector.rendering.figures import open_view
from inspector.rendering.page import Figure, write_pdf
from inspector.rendering.picture import paint_on_page
from inspector.rendering.plots import plot_figure
from inspector.rendering.scene import Scene, columns_for, scenes
from inspector.scores.registry import METRICS, SCORES
from inspector.session.request import Cards, Request
from inspector.session.style import Style, ring_of
from inspector.session.view_results import ViewResults

# In points, 16:9.
_WIDTH = 960
_HEIGHT = 540


def write_slides(
    path: Path,
    data: DataSet,
    views: Sequence[View],
    style: Style,
    cards: Cards,
    checkpoint: Checkpoint = keep_going,
) -> None:
    write_pdf(path, list(_pages(data, views, style, cards, checkpoint)))


def _pages(
    data: DataSet, views: Sequence[View], style: Style, cards: Cards, checkpoint: Checkpoint
) -> Iterator[Figure]:
    names = {name: entry.name for entry in data.entries for name in (entry.id, entry.name)}
    for view in views:
        if view.sample not in names:
            raise InputError(f"A saved view is of {view.sample!r}, which this set lacks.")
        opened, request = open_view(
            data, replace(view, sample=names[view.sample]), checkpoint, cards
        )
        own = replace(
            style,
            scores=True,
            is_talk=True,
            is_light=False,
            size=1,
            ring=ring_of(view),
            swipe=view.swipe,
        )
        first, *others = scenes(opened, request, ViewResults.of(request, checkpoint), own)
        yield _page([replace(first, title=_title(first, request)), *others], view)
        if view.has_curves and request.prediction and request.prediction.probability is not None:
            yield _curves_page(request, checkpoint)


def _curves_page(request: Request, checkpoint: Checkpoint) -> Figure:
    headlines = (SCORES[key].headline for key in request.cards)
    names = [metric.name for metric in headlines if metric.range == (0, 1)]
    thresholds = thresholds_by()
    found = sample_points(names, thresholds, request.case(checkpoint).variant())
    points = dict(zip(thresholds, found, strict=True))
    peaks = {name: best(points, name) for name in names if METRICS[name].has_best_threshold}
    curves = [swept(METRICS[name].label, points, name, peaks.get(name)) for name in names]
    title = request.view.caption or f"Sample {request.sample.name}"
    plot = plot_figure([Plot(title, "threshold", curves)])

    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        fit = min(_WIDTH / plot.width, _HEIGHT / plot.height)
        painter.save()
        painter.translate(scale * (_WIDTH - fit * plot.width) / 2, 0)
        plot.paint(painter, scale * fit, vector)
        painter.restore()

    return Figure(_WIDTH, _HEIGHT, paint, {})


def _title(scene: Scene, request: Request) -> str:
    """On screen, the window's title and the sliders say this."""
    words = [scene.title, f"sample {request.sample.name}"]
    prediction = request.prediction_of(scene.model)
    if prediction is not None and prediction.probability is not None:
        words.append(f"threshold {request.threshold_of(scene.model):g}")
    if request.subject == "lines":
        words.append(f"radius {request.view.settings.radius} px")
    return " · ".join(filter(None, words))


def _page(shown: list[Scene], view: View) -> Figure:
    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        columns = columns_for(len(shown))
        rows = -(-len(shown) // columns)
        width, height = round(_WIDTH * scale / columns), round(_HEIGHT * scale / rows)
        for i, scene in enumerate(shown):
            row, column = divmod(i, columns)
            viewport = scene.viewport(view.region, width, height, scale)
            paint_on_page(painter, column * width, row * height, scene, viewport, vector)

    return Figure(_WIDTH, _HEIGHT, paint, {})
