"""Rows of samples by columns of photo, truth and models, set for print. Sizes are in points."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from inspector.core.layers import HIGHLIGHT, Mark
from inspector.core.metric import format_value
from inspector.core.view import Region
from inspector.export.figure_options import FigureOptions
from inspector.files.opened_sample import OpenedSample
from inspector.geometry.raster.bitmap import Bitmap
from inspector.rendering.legend import paint_swatch
from inspector.rendering.page import Figure
from inspector.rendering.picture import paint_on_page
from inspector.rendering.scene import Scene, panel_row
from inspector.rendering.text import PAGE_INK, font, width_of, write
from inspector.scores.measuring import measure
from inspector.scores.registry import METRICS, leading_names, main_names
from inspector.scores.steps import masks
from inspector.session.request import Request
from inspector.session.style import Style
from inspector.session.view_results import ViewResults

_POINTS_A_MILLIMETRE = 72 / 25.4
_TYPE = 8
_SMALL_TYPE = 7
_LINE = 11
_GUTTER = 3
_SWATCH = 22
# Lines and dots are this much finer than on a screen; and at scale 1, a point has so many pixels.
_FINENESS = 2.5
_SHARPNESS = 2.5
# Shares of the shorter side: of the place that an inset shows, and of the inset.
_INSET_PLACE = 0.14
_INSET = 0.48


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    scenes: list[Scene]
    # What stands under each picture.
    scores: list[str]
    region: Region
    inset: Region | None


def row_of(
    opened: OpenedSample,
    request: Request,
    results: ViewResults,
    style: Style,
    options: FigureOptions,
) -> Row:
    scenes = panel_row(opened, request, results, replace(style, is_light=True))
    scenes[1:] = [
        replace(scene, style=replace(scene.style, scale_bar=False)) for scene in scenes[1:]
    ]
    height, width = request.sample.shape
    region = request.view.region or (0, 0, width, height)
    names = leading_names(request.subject, request.sample.classes)
    texts = [""] * len(scenes)
    for i, scene in enumerate(scenes):
        if style.scores and not set(scene.keys) <= {"truth", "prediction"}:
            scores = measure(request.case(model=scene.model), options.scores or names)
            shown = (f"{METRICS[n].label} {format_value(scores[n])}" for n in main_names(scores))
            texts[i] = " · ".join(shown)
    inset = options.inset_region or (_most_different(request, region) if options.inset else None)
    return Row(request.sample.name, scenes, texts, region, inset)


def _most_different(request: Request, region: Region) -> Region:
    """Where the models differ most from each other, or a lone one from the truth."""
    cases = [request.case(model=m) for m in request.all_models if request.prediction_of(m)]
    sides = [(case, masks.PREDICTION) for case in cases]
    if len(cases) < 2:
        sides.append((request.case(), masks.TRUTH))
    first, *others = (masks.labels(*side) for side in sides)
    differs = Bitmap.empty(first.shape)
    for other in others:
        differs |= Bitmap.where(first != other)
    left, top = (max(0, round(start)) for start in region[:2])
    part = masks.without_void(request.case(), differs).array()[top:, left:]
    part = part[: round(region[3]), : round(region[2])].astype(np.float32)
    if not part.size:
        return region
    side = max(1, round(_INSET_PLACE * min(part.shape)))
    sums = cv2.boxFilter(part, -1, (side, side), anchor=(0, 0))
    x, y = cv2.minMaxLoc(sums[: len(part) - side + 1, : part.shape[1] - side + 1])[3]
    return left + x, top + y, side, side


def paper_figure(
    rows: Sequence[Row], notes: Sequence[str], options: FigureOptions, metadata: dict[str, object]
) -> Figure:
    width = round(options.print_width * _POINTS_A_MILLIMETRE)
    titles = [scene.title for scene in max((row.scenes for row in rows), key=len)]
    margin = _LINE if len(rows) > 1 else 0
    across = (width - margin + _GUTTER) / len(titles) - _GUTTER
    heights = [across * min(3, row.region[3] / row.region[2]) for row in rows]
    below = _LINE if any(any(row.scores) for row in rows) else _GUTTER
    legend = [] if options.no_legend else _legend(rows, across)
    key = list(_flowed([*legend, *notes], width))
    top_of_key = _LINE + sum(heights) + below * len(rows) + _GUTTER

    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        def centred(text: str, x: float, middle: float, room: float, size: int) -> None:
            text = QFontMetricsF(font(size)).elidedText(text, Qt.TextElideMode.ElideMiddle, room)
            write(painter, x - width_of(text, size) / 2, middle, text, size, PAGE_INK)

        tops = _LINE + np.cumsum([0, *np.add(heights, below)])
        lefts = {title: margin + i * (across + _GUTTER) for i, title in enumerate(titles)}
        for row, top, height in zip(rows, tops.tolist(), heights, strict=False):
            for scene in row.scenes:
                box = QRectF(lefts[scene.title], top, across, height)
                _paint_panel(painter, scene, row, box, scale, vector)
        painter.scale(scale, scale)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for title, left in lefts.items():
            centred(title, left + across / 2, _LINE / 2, across, _TYPE)
        for row, top, height in zip(rows, tops.tolist(), heights, strict=False):
            for scene, text in zip(row.scenes, row.scores, strict=True):
                x = lefts[scene.title] + across / 2
                size = _SMALL_TYPE - (width_of(text, _SMALL_TYPE) > across)
                centred(text, x, top + height + _LINE / 2, across + _GUTTER, size)
            if margin:
                painter.save()
                painter.rotate(-90)
                centred(row.name, -top - height / 2, _LINE / 2 - 1, height, _TYPE)
                painter.restore()
        for item, left, line in key:
            middle = top_of_key + (line + 0.5) * _LINE
            if isinstance(item, Mark):
                # On a dark ground, as white is among the colours.
                painter.fillRect(QRectF(left, middle - 4.5, 18, 9), PAGE_INK)
                painter.save()
                painter.translate(left + 9, middle)
                painter.scale(0.9, 0.7)
                paint_swatch(painter, QPointF(), item)
                painter.restore()
                write(painter, left + _SWATCH, middle, item.label, _SMALL_TYPE, PAGE_INK)
            else:
                write(painter, left, middle, item, _SMALL_TYPE, PAGE_INK)

    height = round(top_of_key + _LINE * (key[-1][2] + 1 if key else 0))
    return Figure(width, height, paint, metadata, _SHARPNESS)


def _legend(rows: Sequence[Row], across: float) -> list[Mark]:
    side = round(4 * across)
    marks = (
        mark
        for row in rows
        for scene in row.scenes
        for mark in scene.legend(scene.viewport(row.region, side, side, 1))
    )
    return list({mark.label: mark for mark in marks}.values())


def _flowed(items: Sequence[Mark | str], width: float) -> Iterator[tuple[Mark | str, float, int]]:
    """Each with its left end and its line, like words."""
    left = 0.0
    line = 0
    for item in items:
        is_mark = isinstance(item, Mark)
        length = _SWATCH * is_mark + width_of(getattr(item, "label", str(item)), _SMALL_TYPE)
        if left and left + length > width:
            left = 0
            line += 1
        yield item, left, line
        left += length + _LINE


def _paint_panel(
    painter: QPainter, scene: Scene, row: Row, box: QRectF, scale: float, vector: bool
) -> None:
    scene = replace(
        scene, title="", warning="", scores=(), style=replace(scene.style, legend=False)
    )

    def paint(shown: Scene, region: Region, where: QRectF) -> QRectF:
        """Returns where the inset's place is in it."""
        pixels = QRectF(where.topLeft() * scale, where.size() * scale).toRect()
        view = shown.viewport(region, pixels.width(), pixels.height(), scale / _FINENESS)
        view = replace(view, has_true_areas=True)
        paint_on_page(painter, pixels.left(), pixels.top(), shown, view, vector)
        left, top, across, down = row.inset or region
        x, y = view.to_device(np.array([[left, top]]))[0].tolist()
        return QRectF(x, y, across * view.scale, down * view.scale).translated(pixels.topLeft())

    place = paint(scene, row.region, box)
    if row.inset is None:
        return
    side = _INSET * min(box.width(), box.height()) / max(row.inset[2:])
    inset = QRectF(box.left(), box.top(), side * row.inset[2], side * row.inset[3])
    # In a top corner, away from its place.
    if place.center().x() < box.center().x() * scale:
        inset.moveRight(box.right())
    bare = replace(scene, style=replace(scene.style, scale_bar=False))
    frames = [place, paint(bare, row.inset, inset)]
    painter.setPen(QPen(QColor(*HIGHLIGHT), 0.7 * scale))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRects(frames)
