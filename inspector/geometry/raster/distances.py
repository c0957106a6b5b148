"""Exact distances to a mask."""

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.raster.bitmap import Bitmap

_NONE = 2**16 - 1


def distances_to(mask: Bitmap, rows: Array, columns: Array, size: tuple[float, float]) -> Array:
    """Euclidean, from some pixels. The mask must not be empty. `size` is a pixel's, in x and y."""
    return _nearest(_steps(mask), rows, columns, float(size[0]), float(size[1]))


def manhattan_distances(mask: Bitmap) -> Array:
    """From every pixel, as uint16."""
    steps = _steps(mask)
    _along_rows(steps)
    return steps


def _steps(mask: Bitmap) -> Array:
    return _along_columns(mask.uint8())


@kernel
def _along_rows(steps: Array) -> None:
    """In place. Less its column, a distance from the left is a running minimum."""
    width = steps.shape[1]
    for row in range(len(steps)):
        line = steps[row]
        least = np.int64(_NONE)
        for i in range(width):
            least = np.minimum(least, np.int64(line[i]) - i)
            line[i] = least + i
        least = np.int64(_NONE + width)
        for i in range(width - 1, -1, -1):
            least = np.minimum(least, np.int64(line[np.uint64(i)]) + i)
            line[np.uint64(i)] = least - i


@kernel
def _along_columns(pixels: Array) -> Array:
    """For each of (height, width) pixels, the rows to the nearest set one in its column."""
    height, width = pixels.shape
    steps = np.empty((height, width), np.uint16)
    last = np.full(width, _NONE, np.uint16)
    for row in range(height):
        for i in range(width):
            last[i] = 0 if pixels[row, i] else last[i] + (last[i] != _NONE)
            steps[row, i] = last[i]
    for row in range(height - 1, -1, -1):
        for i in range(width):
            last[i] = min(steps[row, i], np.uint16(last[i] + (last[i] != _NONE)))
            steps[row, i] = last[i]
    return steps


@kernel
def _nearest(steps: Array, rows: Array, columns: Array, across: float, down: float) -> Array:
    """Looks at ever farther columns, until none can be nearer."""
    width = steps.shape[1]
    found = np.empty(len(rows))
    for i in range(len(rows)):
        line = steps[rows[i]]
        column = columns[i]
        least = np.inf
        for offset in range(max(column + 1, width - column)):
            sideways = (offset * across) ** 2
            if sideways >= least:
                break
            left = line[column - offset] if offset <= column else _NONE
            right = line[column + offset] if column + offset < width else _NONE
            if min(left, right) != _NONE:
                least = min(least, sideways + (min(left, right) * down) ** 2)
        found[i] = np.sqrt(least)
    return found
