"""Lines into pixels."""

import math

import cv2
import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.raster.bitmap import Bitmap


def hairlines(segments: Array, shape: tuple[int, int]) -> Bitmap:
    """Segments drawn one pixel wide."""
    canvas = np.zeros(shape, np.uint8)
    # A line clipped to the far edge ends on it, which is still the last pixel.
    limit = np.tile(shape[::-1], 2)
    ends = np.floor(np.where(segments == limit, segments - 0.5, segments)).astype(np.int32)
    cv2.polylines(canvas, list(ends.reshape(-1, 2, 2)), False, 1)
    return Bitmap.where(canvas)


def line_pixels(x0: int, y0: int, x1: int, y1: int) -> tuple[Array, Array]:
    """The rows and columns that `cv2.line` sets."""
    left, top = min(x0, x1), min(y0, y1)
    canvas = np.zeros((abs(y1 - y0) + 1, abs(x1 - x0) + 1), np.uint8)
    cv2.line(canvas, (x0 - left, y0 - top), (x1 - left, y1 - top), 1)
    rows, columns = np.nonzero(canvas)
    return rows + top, columns + left


def parts_within(segments: Array, area: Bitmap) -> Array:
    """The parts of segments that lie in an area, to within a pixel."""
    start, step = segments[:, :2], segments[:, 2:] - segments[:, :2]
    counts = np.maximum(1, np.ceil(np.hypot(*step.T))).astype(np.int64)
    which = np.repeat(np.arange(len(segments)), counts)
    k = np.arange(len(which)) - np.repeat(np.cumsum(counts) - counts, counts)
    middles = start[which] + step[which] * ((k + 0.5) / counts[which])[:, None]
    columns, rows = middles.astype(np.int64).clip(0, np.array(area.shape[::-1]) - 1).T
    inside = area.at(rows, columns)
    first = np.flatnonzero(inside & ((k == 0) | ~np.roll(inside, 1)))
    last = np.flatnonzero(inside & ((k == counts[which] - 1) | ~np.roll(inside, -1)))
    which = which[first]
    a, b = (k[first] / counts[which])[:, None], ((k[last] + 1) / counts[which])[:, None]
    # Written so that an end that is kept keeps its exact coordinates.
    start, end = segments[which, :2], segments[which, 2:]
    return np.hstack([start * (1 - a) + end * a, start * (1 - b) + end * b])


def bands(
    segments: Array, width: float, shape: tuple[int, int], scale: tuple[float, float] = (1.0, 1.0)
) -> Array:
    """The pixels whose centres lie within `width` / 2 of a segment, a pixel measuring `scale`."""
    canvas = np.zeros(shape, np.bool_)
    _bands(
        np.ascontiguousarray(segments, float), width / 2, float(scale[0]), float(scale[1]), canvas
    )
    return canvas


def stroke(canvas: Array, segments: Array, width: float, colour: int, hole: float = 0) -> None:
    """Blend smooth, round-ended lines into premultiplied ARGB pixels.

    A segment of no length is a disc, or with a `hole` of some diameter a ring. Qt takes twenty
    times as long for wide smooth lines.
    """
    _stroke(canvas, np.ascontiguousarray(segments, float), width / 2, hole / 2, colour)


def stroke_pixels(
    canvas: Array,
    mask: Bitmap,
    corner: tuple[float, float],
    scale: float,
    width: float,
    colour: int,
) -> None:
    """As `stroke`, along a mask of thin lines, whose point `corner` is the canvas's top left.

    The mask is taken in square cells of about one of the canvas's pixels, or of one of its own.
    """
    level = max(0, math.ceil(-math.log2(scale / 0.9)))
    cell = 2**level
    margin = math.ceil(width / scale / cell) + 1
    left, top = (math.floor(at / cell) - margin for at in corner)
    shape = [math.ceil(side / scale / cell) + 2 * margin + 1 for side in canvas.shape]
    cells = np.zeros(shape, np.bool_)
    place = ((left + 0.5) * cell - corner[0]) * scale, ((top + 0.5) * cell - corner[1]) * scale
    listed = np.empty(cells.size, np.int32)
    count = _list_cells(mask.words, level, left, top, cells, listed)
    segments = np.empty((4 * count, 4))
    count = _join_cells(cells.ravel(), shape[1], listed[:count], *place, cell * scale, segments)
    stroke(canvas, segments[:count], width, colour)


@kernel
def _list_cells(words: Array, level: int, left: int, top: int, cells: Array, listed: Array) -> int:
    """Marks in `cells`, but for its frame, those that hold a pixel of a packed mask. Their flat
    indices go into `listed`, and their number is returned. `cells[0, 0]` is cell (left, top).
    """
    height, width = cells.shape
    count = 0
    for row in range(max(0, top + 1 << level), min(len(words), top + height - 1 << level)):
        y = (row >> level) - top
        for i in range(
            max(0, left << level >> 6), min(words.shape[1], (left + width << level >> 6) + 1)
        ):
            word = words[row, i]
            while word:
                rest = word & word - np.uint64(1)
                # The place of the lowest bit is its exponent as a float.
                x = (64 * i + (np.float64(word ^ rest).view(np.int64) >> 52) - 1023 >> level) - left
                word = rest
                if 0 < x < width - 1 and not cells[y, x]:
                    cells[y, x] = True
                    listed[count] = y * width + x
                    count += 1
    return count


@kernel
def _join_cells(
    cells: Array, stride: int, listed: Array, x0: float, y0: float, size: float, segments: Array
) -> int:
    """Fills `segments` with each straight run of neighbouring cells, and returns their number.

    `cells` is flat. Its first has its centre at (x0, y0), and the next is `size` further on.
    """
    count = 0
    for at in listed:
        y, x = divmod(at, stride)
        is_alone = True
        for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1)):
            down = dy * stride
            is_alone &= not (cells[at + down + dx] | cells[at - down - dx])
            length = 0
            if not _is_linked(cells, at, -dx, -down):
                while _is_linked(cells, at + length * (down + dx), dx, down):
                    length += 1
            if length or (is_alone and dx < 0):
                segments[count, 0], segments[count, 1] = x0 + x * size, y0 + y * size
                segments[count, 2] = x0 + (x + length * dx) * size
                segments[count, 3] = y0 + (y + length * dy) * size
                count += 1
    return count


@kernel
def _is_linked(cells: Array, at: int, across: int, down: int) -> bool:
    """Whether a step leads to a cell, and is no diagonal past a corner cell."""
    has_corner = (across != 0) & (down != 0) & (cells[at + across] | cells[at + down])
    return cells[at + across + down] & (not has_corner)


@kernel
def _span(
    ax: float, ay: float, bx: float, by: float, y: float, reach: float
) -> tuple[float, float]:
    """The range of x in which the line at height y can be within `reach` of a segment."""
    low, high = ax, bx
    if abs(by - ay) > 1e-9:
        low = ax + (bx - ax) * min(1.0, max(0.0, (y - reach - ay) / (by - ay)))
        high = ax + (bx - ax) * min(1.0, max(0.0, (y + reach - ay) / (by - ay)))
    return min(low, high) - reach, max(low, high) + reach


@kernel
def _distance(x: float, y: float, dx: float, dy: float, inverse: float) -> float:
    """From (x, y) to the segment from the origin to (dx, dy), of squared length 1 / `inverse`."""
    t = min(1.0, max(0.0, (x * dx + y * dy) * inverse))
    return np.sqrt((x - t * dx) * (x - t * dx) + (y - t * dy) * (y - t * dy))


@kernel
def _bands(segments: Array, reach: float, sx: float, sy: float, canvas: Array) -> None:
    """Sets the pixels of `canvas` within `reach` of (n, 4) segments.

    Segments are in pixels; a pixel measures `sx` by `sy` of the unit of `reach`.
    """
    height, width = canvas.shape
    for s in range(len(segments)):
        ax, ay = segments[s, 0] * sx, segments[s, 1] * sy
        bx, by = segments[s, 2] * sx, segments[s, 3] * sy
        inverse = 1 / max((bx - ax) * (bx - ax) + (by - ay) * (by - ay), 1e-300)
        top, bottom = (min(ay, by) - reach) / sy, (max(ay, by) + reach) / sy
        for row in range(max(0, int(top)), min(height, int(bottom) + 1)):
            y = (row + 0.5) * sy
            left, right = _span(ax, ay, bx, by, y, reach)
            for column in range(max(0, int(left / sx)), min(width, int(right / sx) + 1)):
                if _distance((column + 0.5) * sx - ax, y - ay, bx - ax, by - ay, inverse) <= reach:
                    canvas[row, column] = True


@kernel
def _stroke(canvas: Array, segments: Array, radius: float, hole: float, colour: int) -> None:
    """Blends (n, 4) segments into a (height, width) uint32 canvas. All lengths are in its pixels.

    A pixel's cover falls from 1 to 0 over one pixel, at `radius` and at `hole`.
    """
    height, width = canvas.shape
    reach = radius + 0.5
    inner = hole - 0.5 if hole else -1.0
    for s in range(len(segments)):
        ax, ay, bx, by = segments[s, 0], segments[s, 1], segments[s, 2], segments[s, 3]
        if max(ax, bx) < -reach or min(ax, bx) > width + reach:
            continue
        if radius <= 0.5 and abs(bx - ax) + abs(by - ay) < 8:
            # A city seen whole is made of such specks, too small for smoothing to show.
            steps = int(max(abs(bx - ax), abs(by - ay))) + 1
            for step in range(steps):
                x, y = ax + (bx - ax) * step / steps, ay + (by - ay) * step / steps
                if 0 <= x < width and 0 <= y < height:
                    canvas[int(y), int(x)] = colour
            continue
        inverse = 1 / max((bx - ax) * (bx - ax) + (by - ay) * (by - ay), 1e-300)
        top, bottom = min(ay, by) - radius, max(ay, by) + radius
        left, right = min(ax, bx) - reach, max(ax, bx) + reach
        is_long = abs(bx - ax) > 4
        for row in range(max(0, int(top)), min(height, int(bottom + 1))):
            if is_long:
                left, right = _span(ax, ay, bx, by, row + 0.5, reach)
            # No branch in here: which way it went could not be foreseen.
            for column in range(max(0, int(left + 0.5)), min(width, int(right + 0.5))):
                distance = _distance(column + 0.5 - ax, row + 0.5 - ay, bx - ax, by - ay, inverse)
                cover = max(0, min(256, int(256 * min(reach - distance, distance - inner))))
                at = np.uint64(row), np.uint64(column)
                old = np.int64(canvas[at])
                even = (colour & 0xFF00FF) * cover + (old & 0xFF00FF) * (256 - cover)
                odd = (colour >> 8 & 0xFF00FF) * cover + (old >> 8 & 0xFF00FF) * (256 - cover)
                canvas[at] = even >> 8 & 0xFF00FF | odd & 0xFF00FF00
