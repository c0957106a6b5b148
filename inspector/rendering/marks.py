"""Painting a layer's marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from inspector.core.layers import MISSED, Area, Centreline, Dots, Lines, Mark, Shading, Ticks
from inspector.core.sample import Colour
from inspector.geometry import Array
from inspector.geometry.network.tracing import Skeleton
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.lines import stroke, stroke_pixels
from inspector.rendering.viewport import Viewport
from inspector.session.style import Style

# From this many points a pixel on, a centreline is drawn as the very pixels that are counted.
_PIXELS_FROM = 5
# So it is with more of the sample's pixels in view than this: smooth lines would take too long.
_MOST_IN_VIEW_FOR_LINES = 4_500_000
_OUTLINE = (16, 18, 22)
# Filled areas under lines are drawn this faint, or green lines would vanish on green roads.
_AREA_ALPHA_UNDER_LINES = 100
_FILL_WITHIN_AN_OUTLINE = 0.36
_QUIETER = 5
# Some readers of SVG cut a longer path short.
_SEGMENTS_IN_A_PATH = 4000

# A mask with its colour and alpha.
Fill = tuple[Bitmap, Colour, int]


@dataclass(frozen=True, eq=False)
class Primitive:
    """Round-ended lines in device pixels. Without length they are discs, or with a hole, rings."""

    # Or a mask of the sample's pixels, to run along.
    segments: Array | Bitmap
    width: float
    colour: Colour
    hole: float = 0.0


def _argb(colour: Colour) -> int:
    return 255 << 24 | colour[0] << 16 | colour[1] << 8 | colour[2]


def draw_pixels(painter: QPainter, left: int, top: int, pixels: Array, form: QImage.Format) -> None:
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], form)
    painter.drawImage(left, top, image)


def _draw_codes(painter: QPainter, left: int, top: int, codes: Array, rgba: ArrayLike) -> None:
    """Qt's own indexed images take three times as long."""
    bgra = np.array(rgba, float)[:, [2, 1, 0, 3]]
    bgra[:, :3] *= bgra[:, 3:] / 255
    table = np.zeros((256, 4), np.uint8)
    table[: len(bgra)] = bgra.round()
    pixels = cv2.LUT(codes, table.view(np.int32))
    draw_pixels(painter, left, top, pixels, QImage.Format.Format_ARGB32_Premultiplied)


def paint_shading(painter: QPainter, shading: Shading, view: Viewport) -> None:
    _draw_codes(painter, 0, 0, view.nearest(shading.codes), shading.colours)


def _as_pixels(view: Viewport, vector: bool) -> bool:
    left, top, right, bottom = view.covered
    in_view = (right - left) * (bottom - top) / view.scale**2
    return not vector and (
        view.scale >= _PIXELS_FROM * view.unit or in_view > _MOST_IN_VIEW_FOR_LINES
    )


def is_stroked(mark: Mark, view: Viewport, vector: bool) -> bool:
    if isinstance(mark, Centreline):
        return not _as_pixels(view, vector)
    return isinstance(mark, Lines | Ticks | Dots)


def fills(marks: Sequence[Mark], view: Viewport, vector: bool, style: Style) -> list[Fill]:
    """What is painted as pixels, from the bottom up."""
    has_lines = any(isinstance(mark, Centreline | Lines | Dots) for mark in marks)
    alpha = _AREA_ALPHA_UNDER_LINES if has_lines and not style.outlines else 255
    # What is right is quieter than what is wrong, until the layers are wholly opaque.
    light = style.opacity**_QUIETER
    filled = [
        (mark.mask, mark.colour, round(alpha * (light if mark.is_light else 1)))
        for mark in marks
        if isinstance(mark, Area)
    ]
    if _as_pixels(view, vector):
        filled += [(mark.mask, mark.colour, 255) for mark in marks if isinstance(mark, Centreline)]
    return filled


def paint_fills(painter: QPainter, filled: Sequence[Fill], view: Viewport, style: Style) -> None:
    codes = view.codes([mask for mask, _, _ in filled])
    table = [(0, 0, 0, 0), *((*colour, alpha) for _, colour, alpha in filled)]
    if style.outlines:
        side = 2 * max(1, round(view.unit)) + 1
        square = np.ones((side, side), np.uint8)
        is_inside = (cv2.morphologyEx(codes, cv2.MORPH_GRADIENT, square) == 0) & (codes > 0)
        codes += is_inside * np.uint8(len(filled))
        table += [(*colour, round(alpha * _FILL_WITHIN_AN_OUTLINE)) for _, colour, alpha in filled]
    left, top, _, _ = view.covered
    _draw_codes(painter, left, top, codes, table)


def rasterise(canvas: Array, found: Sequence[Primitive], view: Viewport) -> None:
    for each in found:
        colour = _argb(each.colour)
        if isinstance(each.segments, Bitmap):
            stroke_pixels(
                canvas, each.segments, (view.left, view.top), view.scale, each.width, colour
            )
        else:
            stroke(canvas, each.segments, each.width, colour, each.hole)


def primitives(mark: Mark, view: Viewport, vector: bool) -> Iterator[Primitive]:
    # Marks shrink a little as the view widens, so that they do not bury the picture.
    zoom = view.scale / view.unit
    size = view.unit * view.boldness * min(1.5, max(0.4, zoom**0.35))
    if isinstance(mark, Centreline) and is_stroked(mark, view, vector):
        width = max(mark.width * size, min(view.scale, mark.width * 2 * view.unit), 1)
        yield Primitive(mark.mask, width, mark.colour)
    elif isinstance(mark, Lines):
        yield Primitive(view.to_device(mark.segments), max(mark.width * size, 1), mark.colour)
    elif isinstance(mark, Ticks) and zoom > 0.6:
        xy, seen = _in_view(mark.xy, view)
        across = mark.directions[seen][:, ::-1] * (1, -1)
        across = across * (3.5 * size + view.scale / 2) / np.hypot(*across.T).clip(1e-9)[:, None]
        yield Primitive(np.hstack([xy - across, xy + across]), 1.1 * size, mark.colour)
    elif isinstance(mark, Dots):
        diameter = mark.diameter * max(size, 0.6 * view.unit)
        points = np.tile(_with_room(_in_view(mark.xy, view)[0], view), 2)
        rim = 1.4 * view.unit
        hole = 0.0
        if mark.hollow:
            hole = max(diameter - 4 * max(size, 0.7 * view.unit), 0.3 * diameter)
        # A red ring would be lost on a red line, so its middle is dark.
        is_open = mark.hollow and mark.colour != MISSED
        yield Primitive(points, diameter + rim, _OUTLINE, max(hole - rim, 0.1) if is_open else 0)
        yield Primitive(points, diameter, mark.colour, hole)


def _in_view(xy: Array, view: Viewport) -> tuple[Array, Array]:
    xy = view.to_device(xy)
    margin = 20 * view.unit
    x, y = xy.T
    seen = (x > -margin) & (x < view.width + margin) & (y > -margin) & (y < view.height + margin)
    return xy[seen], seen


def _with_room(xy: Array, view: Viewport) -> Array:
    """Where dots would bury each other, one for each square of a grid fixed to the sample."""
    left, top, right, bottom = view.covered
    if len(xy) * (12 * view.unit) ** 2 <= (right - left) * (bottom - top) or len(xy) < 100:
        return xy
    cells = ((xy + np.multiply((view.left, view.top), view.scale)) / (22 * view.unit)).astype(
        np.int64
    )
    return xy[np.unique(cells[:, 0] << 24 ^ cells[:, 1], return_index=True)[1]]


def _links_in_view(mask: Bitmap, view: Viewport) -> Array:
    """As segments in device pixels. A lone pixel is one of no length."""
    top = max(0, int(view.top) - 2)
    left = max(0, int(view.left) - 2)
    rows = slice(top, max(top, int(view.top + view.height / view.scale) + 3))
    columns = slice(left, max(left, int(view.left + view.width / view.scale) + 3))
    pixels = mask.array((rows, columns))
    if not pixels.size:
        return np.empty((0, 4))
    line = Skeleton.of(Bitmap.where(pixels))
    xy = view.to_device(line.xy + np.array([left, top]))
    alone = np.flatnonzero(np.bincount(line.links.ravel(), minlength=len(line)) == 0)
    return xy[np.concatenate([line.links.ravel(), alone.repeat(2)])].reshape(-1, 4)


def paint_vectors(painter: QPainter, each: Primitive, view: Viewport) -> None:
    segments = each.segments
    if isinstance(segments, Bitmap):
        segments = _links_in_view(segments, view)
    ends = segments.reshape(-1, 2, 2)
    seen = (
        (ends.max(axis=1) > -each.width)
        & (ends.min(axis=1) < np.add((view.width, view.height), each.width))
    ).all(axis=1)
    segments = segments[seen]
    for start in range(0, len(segments), _SEGMENTS_IN_A_PATH):
        _paint_path(painter, each, segments[start : start + _SEGMENTS_IN_A_PATH])


def _paint_path(painter: QPainter, each: Primitive, segments: Array) -> None:
    lines = QPainterPath()
    discs = QPainterPath()
    last = None
    discs.setFillRule(Qt.FillRule.WindingFill)
    radius = (each.width + each.hole) / 4 if each.hole else each.width / 2
    for x1, y1, x2, y2 in segments.round(2).tolist():
        if (x1, y1) == (x2, y2):
            discs.addEllipse(QPointF(x1, y1), radius, radius)
            continue
        if last != (x1, y1):
            lines.moveTo(x1, y1)
        lines.lineTo(x2, y2)
        last = x2, y2
    colour = QColor(*each.colour)
    width = (each.width - each.hole) / 2 if each.hole else each.width
    pen = QPen(colour, width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    painter.strokePath(lines, pen)
    if each.hole:
        painter.strokePath(discs, pen)
    else:
        painter.fillPath(discs, colour)
