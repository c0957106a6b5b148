"""YOLO's segmentation labels: a line for each object, with points as shares of the size."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.files.formats.raster import Size
from inspector.files.formats.shapes import (
    Annotation,
    Label,
    ShapeFile,
    ShapeFormat,
    ShapeList,
    box_of,
    check_outline,
)
from inspector.files.formats.text import read_text

# A box is its centre, its width and its height.
_BOX_NUMBERS = 4
# Tools write points a little outside the image.
_OVERSHOOT = 0.5


@dataclass(frozen=True, eq=False)
class Yolo(ShapeFile):
    format = ShapeFormat("YOLO polygons", is_ordered=False, counts_from_zero=True)

    def read(self, size: Size, is_truth: bool) -> ShapeList:
        lines = enumerate(read_text(self.path).splitlines(), 1)
        rows = {number: self._numbers(number, line) for number, line in lines if line.strip()}
        if not is_truth and _end_with_track_ids(list(rows.values())):
            rows = {number: row[:-1] for number, row in rows.items()}
        annotations = (self._annotation(number, row, size) for number, row in rows.items())
        boxes = sum(len(row) <= 2 + _BOX_NUMBERS for row in rows.values())
        return self.listing(size, annotations, boxes=boxes)

    def _numbers(self, number: int, line: str) -> list[float]:
        try:
            row = [float(word) for word in line.split()]
        except ValueError:
            row = []
        if len(row) <= _BOX_NUMBERS:
            raise InputError(
                f"{self.path}, line {number}: expected a class and x y points, not {line[:40]!r}."
            )
        return row

    def _annotation(self, number: int, row: list[float], size: Size) -> Annotation:
        class_number, *shares = row
        confidence = shares.pop() if len(shares) % 2 else None
        points = np.reshape(shares, (-1, 2))
        is_class = 0 <= class_number < limits.CLASSES and class_number % 1 == 0
        are_shares = (abs(points - 0.5) <= 0.5 + _OVERSHOOT).all() and 0 <= (confidence or 0) <= 1
        if not (is_class and are_shares):
            raise InputError(
                f"{self.path}, line {number}: expected a whole class number, and then points and "
                "a confidence from 0 to 1."
            )
        if len(shares) == _BOX_NUMBERS:
            points = points[0] + points[1] / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        corners = np.rint(points * size[::-1]).astype(np.int32)
        check_outline(self.path, corners)
        rows, columns = box = box_of(corners, 1, size)
        canvas = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
        if canvas.size:
            cv2.fillPoly(canvas, [corners], 1, offset=(-columns.start, -rows.start))
        return Annotation(Label(number=int(class_number)), box, canvas.view(bool), confidence)


def _end_with_track_ids(rows: list[list[float]]) -> bool:
    """Ultralytics' tracker adds a whole number from 1, after the confidence if there is one."""
    if not all(row[-1] >= 1 and row[-1] % 1 == 0 and len(row) > 1 + _BOX_NUMBERS for row in rows):
        return False
    if any(row[-1] > 1 for row in rows):
        return True
    # A last 1 can also be the y of a point on the lower edge. An outline has others near it then.
    return all(len(row) % 2 and max(row[2:-2:2]) < 0.95 for row in rows)
