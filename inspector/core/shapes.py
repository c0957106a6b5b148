"""Polygons and run lengths in pixels. Every format gives a list of these, and `paint` draws it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box


class Shape(NamedTuple):
    """One annotation, feature or row of a file. It keeps its whole form where others cover it."""

    class_id: int
    # Booleans within a box, because an image may have thousands of shapes.
    box: Box
    pixels: Array
    confidence: float = 1.0

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels))

    def moved(self, move: Callable[[Array], Array], size: tuple[int, int]) -> Shape:
        """The shape after `move` has flipped, cut or scaled its whole image."""
        image = np.zeros(size, bool)
        image[self.box] = self.pixels
        box, pixels = trimmed(move(image))
        return self._replace(box=box, pixels=pixels)


def trimmed(pixels: Array, top: int = 0, left: int = 0) -> tuple[Box, Array]:
    """The smallest box around some pixels whose corner is at (top, left), and its content."""
    rows, columns = (np.flatnonzero(pixels.any(axis=axis)).tolist() for axis in (1, 0))
    if not rows:
        return (slice(0, 0), slice(0, 0)), np.zeros((0, 0), bool)
    box = slice(top + rows[0], top + rows[-1] + 1), slice(left + columns[0], left + columns[-1] + 1)
    return box, pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()


def paint(shapes: Iterable[Shape], size: tuple[int, int]) -> Array:
    """Class ids, with later shapes over earlier ones. What no shape covers is 0."""
    shapes = list(shapes)
    fits_a_byte = all(0 <= shape.class_id < 256 for shape in shapes)
    ids = np.zeros(size, np.uint8 if fits_a_byte else np.int32)
    for shape in shapes:
        ids[shape.box][shape.pixels] = shape.class_id
    return ids


class Confidences:
    """For each class, the highest confidence of its shapes on each pixel.

    It is indexed like (planes, height, width), but makes only the plane that is asked for.
    """

    def __init__(self, shapes: Sequence[Shape], ids: Sequence[int], size: tuple[int, int]) -> None:
        self._shapes = shapes
        self._ids = ids
        self._size = size
        self._last: tuple[int, Array] | None = None

    def __getitem__(self, index: int) -> Array:
        last = self._last
        if last is None or last[0] != index:
            plane = np.zeros(self._size, np.float64)
            for shape in self._shapes:
                if shape.class_id == self._ids[index]:
                    part = plane[shape.box]
                    np.maximum(part, shape.confidence, out=part, where=shape.pixels)
            last = self._last = index, plane
        return last[1]
