"""The patches that the drawing tools make."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from inspector.core.evaluator import Case
from inspector.core.layers import Point
from inspector.core.sample import Patch
from inspector.diagnosis.label_checks import moved
from inspector.geometry import Array
from inspector.geometry.network.graph import polyline_segments
from inspector.geometry.network.tracing import Skeleton, trace
from inspector.geometry.raster.bitmap import Bitmap, Box, box_around
from inspector.geometry.raster.lines import bands
from inspector.geometry.raster.thinning import thin
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH

# In pixels: how far around a new line the label's width is measured, and the least label that
# tells it; and how near the label a model's pixel is only a sliver.
_NEARBY = 40
_SHORTEST_MEASURED = 20
_SLIVER = 2

# Pixels within a box.
Shape = tuple[Box, Array]


def line(points: Sequence[Point], width: float, shape: tuple[int, int]) -> Shape | None:
    xy = np.array([*points, points[-1]])
    rows, columns = box = box_around(xy[:, 1], xy[:, 0], int(width), shape)
    size = rows.stop - rows.start, columns.stop - columns.start
    if min(size) <= 0:
        return None
    return box, bands(polyline_segments(xy - (columns.start, rows.start)), width, size)


def polygon(points: Sequence[Point], shape: tuple[int, int]) -> Shape | None:
    """The pixels whose centres lie inside."""
    from skimage.draw import polygon2mask  # Slow to import.

    xy = np.array(points)
    rows, columns = box = box_around(xy[:, 1], xy[:, 0], 1, shape)
    size = rows.stop - rows.start, columns.stop - columns.start
    if min(size) <= 0 or len(points) < 3:
        return None
    return box, polygon2mask(size, xy[:, ::-1] - (rows.start + 0.5, columns.start + 0.5))


def _piece_at(pixels: Array, point: Point) -> Shape | None:
    column, row = map(int, np.floor(point))
    if not (0 <= row < len(pixels) and 0 <= column < pixels.shape[1] and pixels[row, column]):
        return None
    marked = pixels.astype(np.uint8)
    left, top, across, down = cv2.floodFill(marked, None, (column, row), 2)[3]
    box = slice(top, top + down), slice(left, left + across)
    return box, marked[box] == 2


def _at(ids: Array, point: Point) -> int:
    return int(
        ids[int(np.clip(point[1], 0, len(ids) - 1)), int(np.clip(point[0], 0, ids.shape[1] - 1))]
    )


def class_at(case: Case, point: Point) -> int:
    return _at(masks.labels(case, TRUTH), point)


def filled(case: Case, point: Point) -> Shape | None:
    """The piece of one class that lies under a point."""
    return _piece_at(masks.labels(case, TRUTH) == class_at(case, point), point)


def from_the_model(case: Case, point: Point) -> tuple[Patch, ...]:
    """The disagreement under a point as the model has it, less any slivers that it runs into."""
    truth = masks.labels(case, TRUTH)
    predicted = masks.labels(case, PREDICTION)
    real = _at(truth, point)
    guessed = _at(predicted, point)
    if real == guessed or guessed not in case.sample.classes.ids:
        return ()
    differing = Bitmap.where((truth == real) & (predicted == guessed))
    agreed = guessed if real == case.sample.classes.background else real
    near = Bitmap.where((truth == agreed) & (predicted == agreed)).dilated(_SLIVER)
    found = _piece_at((differing - near).array(), point)
    if found is None:
        return patches(case, _piece_at(differing.array(), point), guessed, adds=True)
    core = np.zeros(truth.shape, bool)
    core[found[0]] = found[1]
    whole = Bitmap.where(core).dilated(_SLIVER + 1) & differing
    return patches(case, _cropped(whole.array()), guessed, adds=True)


def _cropped(pixels: Array) -> Shape | None:
    left, top, across, down = cv2.boundingRect(pixels.astype(np.uint8))
    box = slice(top, top + down), slice(left, left + across)
    return (box, pixels[box]) if across else None


def shifted(case: Case, x: int, y: int) -> tuple[Patch, ...]:
    old = masks.labels(case, TRUTH)
    new = moved(old, x, y)
    classes = set(np.unique(new[new != old]).tolist()) & set(case.sample.classes.ids)
    shapes = ((i, _cropped((new == i) & (old != i))) for i in sorted(classes))
    return tuple(patch for i, shape in shapes for patch in patches(case, shape, i, adds=True))


def patches(case: Case, shape: Shape | None, class_id: int, adds: bool) -> tuple[Patch, ...]:
    """Of two classes, painting the background is erasing the other, which scores far quicker."""
    if shape is None or not shape[1].any():
        return ()
    ids = case.sample.classes.ids
    if adds and len(ids) == 2 and class_id == ids[0]:
        class_id = ids[1]
        adds = False
    (rows, columns), region = shape
    return (Patch(rows.start, columns.start, np.ascontiguousarray(region), adds, class_id),)


def label_width(case: Case, class_id: int, points: Sequence[Point]) -> float | None:
    """In pixels: that of the lines near these points, or else of all the sample's."""
    xy = np.array(points)
    whole = masks.mask(case.variant(focus_class=class_id), TRUTH)
    nearby = whole.array(box_around(xy[:, 1], xy[:, 0], _NEARBY, whole.shape))
    for pixels in (Bitmap.where(nearby) if nearby.size else whole, whole):
        if (length := trace(Skeleton.of(thin(pixels))).lengths.sum()) >= _SHORTEST_MEASURED:
            return float(max(1, round(pixels.count / length)))
    return None
