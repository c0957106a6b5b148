"""Saved views as the pages of one PDF."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QPainter

from inspector.core.progress import Checkpoint, keep_going
from inspector.core.settings import threshold_in_words
from inspector.core.view import View
from inspector.evaluation.curves import Plot, swept
from inspector.evaluation.sweep import best, sample_points, thresholds_by
from inspector.files.dataset import DataSet
from inspector.rendering.figures import open_view
from inspector.rendering.page import Figure, write_pdf
from inspector.rendering.picture import paint_on_page
from inspector.rendering.plots import plot_figure
from inspector.rendering.scene import Scene, columns_for, scenes
from inspector.scores.registry import METRICS
from inspector.session.request import Cards, Request
from inspector.session.style import Style, fitting_style, ring_of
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
    is_fitted: bool = False,
) -> None:
    """With `is_fitted`, the style is made to fit the subject, as a window's is already."""
    write_pdf(path, list(_pages(data, views, style, cards, checkpoint, is_fitted)))


def _pages(
    data: DataSet,
    views: Sequence[View],
    style: Style,
    cards: Cards,
    checkpoint: Checkpoint,
    is_fitted: bool,
) -> Iterator[Figure]:
    data.detect_from_all(checkpoint)
    for view in views:
        opened, request = open_view(data, view, checkpoint, cards)
        if is_fitted:
            style = replace(style, **fitting_style(request.subject, opened.photo))
        slide_style = replace(
            style,
            scores=True,
            is_talk=True,
            is_light=False,
            size=1,
            ring=ring_of(view),
            swipe=view.swipe,
        )
        first, *others = scenes(opened, request, ViewResults.of(request, checkpoint), slide_style)
        yield _page([replace(first, title=_title(first, request)), *others], view)
        if view.has_curves and request.prediction and request.prediction.probability is not None:
            yield _curves_page(request, checkpoint)


def _curves_page(request: Request, checkpoint: Checkpoint) -> Figure:
    # The plot has one axis.
    names = [metric.name for metric in request.headlines.values() if metric.range == (0, 1)]
    thresholds = thresholds_by()
    found = sample_points(names, thresholds, request.case(checkpoint).variant())
    points = dict(zip(thresholds, found, strict=True))
    peaks = {name: best(points, name) for name in names if METRICS[name].is_tunable}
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
        words.append(threshold_in_words(request.threshold_in_use(scene.model)))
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
