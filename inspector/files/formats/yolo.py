"""YOLO's segmentation labels: a line for each object, with points as shares of the size."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import Classes
from inspector.files.formats.shapes import Instance, Shapes, box_of
from inspector.files.formats.text import read_text

# A class, and the three points of the simplest polygon.
_FEWEST_NUMBERS = 7
# Tools write points a little outside the picture.
_OVERSHOOT = 0.5


@dataclass(frozen=True, eq=False)
class Yolo(Shapes):
    """Its class 0 is an object, so each id is one higher here."""

    description = "YOLO polygons"

    def instances(self, size: tuple[int, int], classes: Classes | None) -> Iterator[Instance]:
        for number, line in enumerate(read_text(self.path).splitlines(), 1):
            if line.strip():
                yield self._instance(f"{self.path}, line {number}", line, size)

    def _instance(self, place: str, line: str, size: tuple[int, int]) -> Instance:
        try:
            own, *shares = numbers = [float(word) for word in line.split()]
        except ValueError:
            raise InputError(
                f"{place}: expected a class and x y points, not {line[:40]!r}."
            ) from None
        if len(numbers) < _FEWEST_NUMBERS:
            raise InputError(f"{place}, has a box, not a polygon.")
        confidence = shares.pop() if len(shares) % 2 else None
        points = np.reshape(shares, (-1, 2))
        if own % 1 or own < 0 or not (abs(points - 0.5) <= 0.5 + _OVERSHOOT).all():
            raise InputError(f"{place}: expected a whole class, and points as shares from 0 to 1.")
        corners = np.rint(points * size[::-1]).astype(np.int32)
        rows, columns = box = box_of(corners, 1, size)
        canvas = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
        if canvas.size:
            cv2.fillPoly(canvas, [corners], 1, offset=(-columns.start, -rows.start))
        return Instance(int(own) + 1, box, canvas.view(bool), confidence)
