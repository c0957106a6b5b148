"""One image's annotations in COCO's JSON."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Meta, Struct

from inspector.core.errors import InputError
from inspector.files.formats.raster import Size
from inspector.files.formats.shapes import (
    Annotation,
    Label,
    ShapeFile,
    ShapeFormat,
    ShapeList,
    check_outline,
    converted,
    of_runs,
)
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box

_Count = Annotated[int, Meta(ge=0, le=2**40)]


class _Runs(Struct):
    size: tuple[_Count, _Count]
    counts: str | list[_Count]


class _Annotation(Struct):
    category_id: int | str
    segmentation: _Runs | list[list[float]] | None = None
    score: float | None = None


class _ImageSize(Struct):
    height: _Count | None = None
    width: _Count | None = None


@dataclass(frozen=True, eq=False)
class CocoImage(ShapeFile):
    """A review knows a truth of this kind by its fields, so they must stay as they are."""

    format: ClassVar[ShapeFormat] = ShapeFormat("COCO shapes", is_ordered=False)

    image: dict[str, Any]
    annotations: list[dict[str, Any]]
    # Names by category id. A results file has only ids, and its names are empty.
    categories: dict[Any, str]

    def _annotations(self) -> list[_Annotation]:
        return converted(self.annotations, list[_Annotation], self.path, "COCO")

    def size(self) -> Size | None:
        given = converted(self.image, _ImageSize, self.path, "COCO")
        return (given.height, given.width) if given.height and given.width else self._size_of_runs()

    def _size_of_runs(self) -> Size | None:
        runs = (a.segmentation for a in self._annotations() if isinstance(a.segmentation, _Runs))
        return next((found.size for found in runs if all(found.size)), None)

    def read(self, size: Size, is_truth: bool) -> ShapeList:
        labels = {str(key): _label(key, name) for key, name in self.categories.items()}
        annotations = (self._annotation(a, labels, size, is_truth) for a in self._annotations())
        return self.listing(size, annotations, listed=tuple(labels.values()))

    def _annotation(
        self, given: _Annotation, labels: dict[str, Label], size: Size, is_truth: bool
    ) -> Annotation:
        if not given.segmentation:
            raise InputError(f"{self.path} has a box with no segmentation.")
        confidence = None if is_truth else given.score
        if confidence is not None and not 0 <= confidence <= 1:
            raise InputError(f"{self.path} has the score {confidence:g}, which is not from 0 to 1.")
        box, pixels = self._pixels(given.segmentation, size)
        return Annotation(labels[str(given.category_id)], box, pixels, confidence)

    def _pixels(self, segmentation: _Runs | list[list[float]], size: Size) -> tuple[Box, Array]:
        runs = segmentation if isinstance(segmentation, _Runs) else self._traced(segmentation, size)
        # Runs take turns, from background on. pycocotools would decode the whole image for each.
        lengths = _expanded(runs.counts) if isinstance(runs.counts, str) else runs.counts
        if runs.size != size or min(lengths, default=0) < 0 or sum(lengths) != size[0] * size[1]:
            raise InputError(
                f"{self.path} has run lengths that do not fill an image of {size[1]} × {size[0]}."
            )
        ends = np.cumsum(lengths)
        return of_runs(ends[:-1:2], ends[1::2], size[0])

    def _traced(self, rings: list[list[float]], size: Size) -> _Runs:
        """The run lengths of polygons."""
        from pycocotools import mask

        # pycocotools would take a polygon of two points for a box.
        polygons = [ring[: len(ring) // 2 * 2] for ring in rings if len(ring) >= 6]
        if not polygons:
            return _Runs(size, [size[0] * size[1]])
        for polygon in polygons:
            check_outline(self.path, np.reshape(polygon, (-1, 2)))
        return _Runs(size, str(mask.merge(mask.frPyObjects(polygons, *size))["counts"], "ascii"))


class CocoResults(CocoImage):
    format = ShapeFormat("COCO results", is_ordered=False)

    def size(self) -> Size | None:
        """A model may have predicted at another size than the image's."""
        return self._size_of_runs() or super().size()


class CocoResultsByFile(CocoResults):
    format = ShapeFormat("COCO results, matched by file name", is_ordered=False)


def _label(category_id: object, name: str) -> Label:
    by_id = Label.of(category_id)
    # A category with no name has been given one like this.
    is_named = name and name != f"class {category_id}"
    return Label(name, by_id.number) if is_named else by_id


def _expanded(text: str) -> list[int]:
    """Run lengths from their short form.

    A signed number takes five bits from each letter after "0", lowest first; a sixth bit says
    that more follow. From the fourth on, a number is the change from the last run but one.
    """
    lengths: list[int] = []
    for letters in re.findall("[P-o]{0,12}[0-O]", text):
        bits = 5 * len(letters)
        number = sum((ord(letter) - ord("0")) % 32 << 5 * i for i, letter in enumerate(letters))
        if number >> bits - 1:
            number -= 1 << bits
        lengths.append(number + lengths[-2] if len(lengths) > 2 else number)
    return lengths
