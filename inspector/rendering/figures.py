"""A view as a figure, or as an animation."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QPainter

from inspector.core.errors import InputError
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.settings import threshold_text
from inspector.core.view import View
from inspector.core.words import without_folders
from inspector.export.figure_options import ANIMATIONS, FigureOptions
from inspector.files.dataset import DataSet
from inspector.files.opened_sample import OpenedSample, open_sample
from inspector.files.writing import write_bytes
from inspector.rendering import paper_figure
from inspector.rendering.page import Figure, xmp
from inspector.rendering.picture import paint_on_page
from inspector.rendering.scene import columns_for, scenes
from inspector.scores.steps.masks import focus
from inspector.session.request import Cards, Request
from inspector.session.style import Style, fitting_style, ring_of
from inspector.session.view_results import ViewResults

_GUTTER = 6
_LONGER_SIDE = 800
# A picture's share of that, by the number of pictures side by side.
_SHARES = {1: 1, 2: 0.75}
_SHARE_OF_MANY = 0.55
_SHORTEST_SIDE = 200
_SHORTEST_SIDE_WITH_FORMULAS = 520
_MILLISECONDS_A_FRAME = 220


def open_view(
    data: DataSet, view: View, checkpoint: Checkpoint = keep_going, cards: Cards | None = None
) -> tuple[OpenedSample, Request]:
    """Refuses a sample that the set lacks, or that a model to be drawn lacks."""
    opened = open_sample(data, data.find_sample(view.sample), view.settings, checkpoint)
    data.check_classes(view.settings, opened.encoding)
    sample = opened.sample
    if view.region:
        left, top, across, down = view.region
        height, width = sample.shape
        if not (-across < left < width and -down < top < height):
            raise InputError(
                f"The `region` lies outside {sample.name}, which is {width} × {height}."
            )
    subject = opened.subject_under(view.settings)
    request = Request(sample, view, (cards or Cards()).of(view, subject), subject=subject)
    if not sample.models:
        return opened, request
    for position in request.drawn_models:
        name = request.model_names[position]
        if sample.models[name] is None:
            absent = InputError(f"Sample {sample.name} has no prediction of {name} to draw.")
            raise sample.errors.get(name, absent)
    return opened, request


def _style(opened: OpenedSample, request: Request, options: FigureOptions) -> Style:
    return Style(
        opacity=options.opacity,
        legend=not options.no_legend,
        scale_bar=not options.no_scale_bar,
        scores=not options.no_scores,
        ring=ring_of(request.view),
        swipe=request.view.swipe,
        contrast=options.high_contrast,
        **fitting_style(request.subject, opened.photo),
    )


def _metadata(opened: OpenedSample, request: Request) -> dict[str, object]:
    return {
        "sample": request.sample.name,
        "settings": request.view.settings.given(),
        "reading": str(opened.encoding),
        "notices": [without_folders(notice) for notice in opened.notices],
        "layers": request.layers,
        "region": request.view.region or (0, 0, *request.sample.shape[::-1]),
        "edited": request.is_edited,
        "models": [request.model_names[m] for m in request.drawn_models if request.sample.models],
    }


def figure_of(
    opened: OpenedSample,
    request: Request,
    options: FigureOptions,
    checkpoint: Checkpoint = keep_going,
) -> Figure:
    """Computes the view's exact numbers and layers, so that nothing pending is ever exported."""
    make = _for_a_paper if options.is_for_a_paper else _as_on_screen
    return replace(make(opened, request, options, checkpoint), scale=options.scale or 2)


def _for_a_paper(
    opened: OpenedSample, request: Request, options: FigureOptions, checkpoint: Checkpoint
) -> Figure:
    request = replace(request, view=replace(request.view, layout="panels"), is_review=False)
    view = request.view
    rows = []
    for name in options.rows or [request.sample.name]:
        row_view = opened, request
        if name != request.sample.name:
            # The place and the edits of one sample say nothing of another.
            plain = View(name, settings=view.settings, layers=view.layers, layout="panels")
            row_view = open_view(opened.data, plain, checkpoint)
        # A row works out the scores that it prints.
        results = ViewResults.of(replace(row_view[1], cards=()), checkpoint)
        rows.append(paper_figure.row_of(*row_view, results, _style(*row_view, options), options))
    names = request.model_names
    thresholds = [
        f"{name} {threshold_text(request.threshold_in_use(i))}"
        for i, (name, side) in enumerate(request.sample.models.items())
        if side and side.probability is not None
    ]
    notes = [view.caption, *(scene.warning for row in rows for scene in row.scenes)]
    if request.sample.classes.are_many:
        notes.append(f"TP, FP and FN are of {request.sample.classes.name(focus(request.case()))}")
    if thresholds and len(names) > 1 and not options.no_scores:
        notes.append(f"Threshold: {', '.join(thresholds)}")
    metadata = _metadata(opened, request) | {"rows": [row.name for row in rows]}
    return paper_figure.paper_figure(
        rows, list(dict.fromkeys(filter(None, notes))), options, metadata
    )


def _as_on_screen(
    opened: OpenedSample, request: Request, options: FigureOptions, checkpoint: Checkpoint
) -> Figure:
    style = _style(opened, request, options)
    pictures = scenes(opened, request, ViewResults.of(request, checkpoint), style)
    columns = columns_for(len(pictures))
    shape = request.sample.shape
    view = request.view
    region = view.region or (0, 0, shape[1], shape[0])
    side = _LONGER_SIDE * _SHARES.get(columns, _SHARE_OF_MANY) / max(region[2:])
    has_room = columns > 1 or not pictures[0].formulas
    least = _SHORTEST_SIDE if has_room else _SHORTEST_SIDE_WITH_FORMULAS
    width, height = (max(least, round(length * side)) for length in region[2:])

    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        size = round(width * scale), round(height * scale)
        for i, scene in enumerate(pictures):
            row, column = divmod(i, columns)
            left = round(column * (width + _GUTTER) * scale)
            top = round(row * (height + _GUTTER) * scale)
            shown = replace(scene.viewport(region, *size, scale), has_true_areas=True)
            paint_on_page(painter, left, top, scene, shown, vector)

    metadata = _metadata(opened, request)
    rows = math.ceil(len(pictures) / columns)
    return Figure(
        columns * (width + _GUTTER) - _GUTTER, rows * (height + _GUTTER) - _GUTTER, paint, metadata
    )


def write_figure(
    path: Path,
    opened: OpenedSample,
    request: Request,
    options: FigureOptions,
    checkpoint: Checkpoint = keep_going,
) -> None:
    if path.suffix.lower() not in ANIMATIONS:
        figure_of(opened, request, options, checkpoint).save(path)
        return
    from PIL import Image

    frames = []
    description = ""
    for figure in _sweep(opened, request, options, checkpoint):
        image = figure.image(options.scale or 1)
        description = figure.description
        size = image.width(), image.height()
        frames.append(Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX"))
    extras: dict[str, Any] = {"xmp": xmp(description), "quality": 85}
    if path.suffix.lower() == ".gif":
        # One palette for all frames keeps the photo from flickering, and the file small.
        strip = Image.new("RGB", (size[0], 3 * size[1]))
        for i, frame in enumerate(frames[:: len(frames) // 2][:3]):
            strip.paste(frame, (0, i * size[1]))
        palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=200)
        frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
        extras = {"comment": description}
    there_and_back = frames[1:] + frames[-2:0:-1]
    encoded = io.BytesIO()
    frames[0].save(
        encoded,
        path.suffix[1:],
        save_all=True,
        append_images=there_and_back,
        duration=_MILLISECONDS_A_FRAME,
        loop=0,
        **extras,
    )
    write_bytes(path, encoded.getvalue())


def _sweep(
    opened: OpenedSample, request: Request, options: FigureOptions, checkpoint: Checkpoint
) -> Iterator[Figure]:
    view = request.view
    if options.animate == "radius":
        steps = {f"radius {px} px": view.settings.changed(radius=px) for px in range(15)}
    elif request.prediction is None or request.prediction.probability is None:
        raise InputError(
            "This prediction has no probabilities, so no threshold applies; animate the radius."
        )
    else:
        shared = view.settings.without_thresholds()
        thresholds = (n / 20 for n in range(2, 19))
        steps = {f"threshold {t:.2f}": shared.changed(threshold=t) for t in thresholds}
    metadata = {"animated": options.animate, "settings": view.settings.given()}
    for text, settings in steps.items():
        caption = "\n".join(filter(None, [view.caption, text]))
        shown = replace(view, settings=settings, caption=caption)
        figure = figure_of(opened, replace(request, view=shown), options, checkpoint)
        yield replace(figure, metadata=figure.metadata | metadata)
