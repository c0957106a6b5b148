"""What every format of polygons or run lengths is read into."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

import msgspec
import numpy as np

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.shapes import Shape, trimmed
from inspector.files.formats.raster import Size, check_size
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box

T = TypeVar("T")

RUN_LENGTHS = "run lengths"


class Label(NamedTuple):
    """A shape's class as its file gives it: a name, a number, both or neither."""

    name: str = ""
    number: int | None = None

    @classmethod
    def of(cls, given: object) -> Label:
        """Text such as "2" is a number."""
        text = "" if given is None or given != given else " ".join(str(given).split())
        number = re.fullmatch(r"(-?[0-9]{1,9})(\.0*)?", text)
        return cls(number=int(number[1])) if number else cls(text)

    def __str__(self) -> str:
        return self.name or str(self.number)


class Annotation(NamedTuple):
    label: Label
    box: Box
    pixels: Array
    confidence: float | None = None


@dataclass(frozen=True)
class ShapeFormat:
    description: str
    # Later shapes lie over earlier ones. Otherwise smaller shapes lie over larger ones.
    is_ordered: bool
    # What the class number 0 is; None where the format does not say.
    zero_is_object: bool | None = True
    # Its class numbers are always one lower than the ids.
    counts_from_zero: bool = False


@dataclass(frozen=True, eq=False)
class ShapeList:
    """One file's shapes on one image, in the file's order."""

    name: str
    format: ShapeFormat
    shape: Size
    annotations: tuple[Annotation, ...]
    # The classes that the file lists, whether this image has them or not.
    listed: tuple[Label, ...] = ()
    # For a map: its other fields that could hold classes.
    possible_fields: tuple[str, ...] = ()
    # How many of the shapes were given only as a box.
    boxes: int = 0

    @classmethod
    def empty(cls, size: Size) -> ShapeList:
        return cls("", ShapeFormat("", is_ordered=True), size, ())

    def moved(self, move: Callable[[Array], Array]) -> ShapeList:
        """After `move` has flipped, cut or scaled the image."""

        def moved(annotation: Annotation) -> Annotation:
            shape = Shape(0, annotation.box, annotation.pixels).moved(move, self.shape)
            return annotation._replace(box=shape.box, pixels=shape.pixels)

        height, width = move(np.zeros(self.shape, bool)).shape
        return replace(self, shape=(height, width), annotations=tuple(map(moved, self.annotations)))

    def cropped(self, box: Box) -> ShapeList:
        return self.moved(lambda pixels: pixels[box])


@dataclass(frozen=True, eq=False)
class ShapeFile(ABC):
    """What one file says about one image, in pixels or in shares of the image's size."""

    path: Path
    format: ClassVar[ShapeFormat]

    def size(self) -> Size | None:
        """Height and width, where the file gives them."""
        return None

    @abstractmethod
    def read(self, size: Size, is_truth: bool) -> ShapeList: ...

    def listing(self, size: Size, annotations: Iterable[Annotation], **more: Any) -> ShapeList:
        check_size(self.path, *size)
        return ShapeList(str(self.path), self.format, size, tuple(annotations), **more)


def converted(content: Any, kind: type[T], path: Path, format_name: str) -> T:
    """JSON as a typed structure. The message says where it is wrong."""
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        fault, _, place = str(error).partition(" - at ")
        field = re.findall(r"\.(\w+)", place)[-1:]
        if missing := re.search(r"missing required field `(\w+)`", fault):
            cause = f'"{missing[1]}" is missing' + "".join(f' in "{name}"' for name in field)
        else:
            cause = f'"{field[0]}" has a wrong value' if field else "it has another structure"
        raise InputError(f"{path} is not a valid {format_name} file: {cause}.") from None


def check_outline(path: Path, points: Array) -> None:
    """Refuses (n, 2) points that would take very long to draw."""
    if not np.abs(points).max(initial=0) < 2 * limits.SIDE:
        raise InputError(f"{path} has a point that lies far outside the image.")
    if np.abs(points - np.roll(points, 1, axis=0)).sum() > limits.OUTLINE:
        raise InputError(f"{path} has a polygon whose outline is over {limits.OUTLINE:,} px long.")


def box_of(points: Array, margin: float, size: Size) -> Box:
    """Around (n, 2) points in x and y, within the image. It may be empty."""
    left, top = np.floor(points.min(axis=0) - margin).clip(0, size[::-1]).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=0) + margin).clip(0, size[::-1]).astype(int).tolist()
    return slice(top, bottom), slice(left, right)


def of_runs(starts: Array, stops: Array, height: int) -> tuple[Box, Array]:
    """The pixels of runs that go down the columns, counted from 0."""
    left = int(starts.min()) // height if len(starts) else 0
    right = -(-int(stops.max(initial=0)) // height)
    steps = np.zeros((right - left) * height + 1, np.int32)
    np.add.at(steps, starts - left * height, 1)
    np.add.at(steps, stops - left * height, -1)
    pixels = np.cumsum(steps[:-1], dtype=np.int32) > 0
    return trimmed(pixels.reshape(-1, height).T, left=left)
