"""Polygons and run lengths in pixels: labelme, COCO, YOLO and Kaggle's CSV.

A sample's annotations are a `Shapes`, which paints itself once the picture's size is known.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import BACKGROUND_NAMES, NO_CLASS, Classes
from inspector.files.formats.raster import Raster, check_size
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box


class Instance(NamedTuple):
    class_id: int
    # Booleans, within a box of the picture: a picture may have thousands of instances.
    box: Box
    pixels: Array
    confidence: float | None = None


@dataclass(frozen=True, eq=False)
class Shapes(ABC):
    """What one file says of one picture."""

    path: Path
    description: ClassVar[str]

    def size(self) -> tuple[int, int] | None:
        """Height and width, where the file gives them."""
        return None

    @property
    def has_size(self) -> bool:
        with suppress(TypeError, ValueError, OverflowError):  # Painting tells of a bad size.
            return self.size() is not None
        return True

    def class_names(self) -> dict[str, int | None]:
        """Those that the file has, with their ids if it gives any."""
        return {}

    @abstractmethod
    def instances(self, size: tuple[int, int], classes: Classes | None) -> Iterator[Instance]:
        """In the order of painting."""

    def paint(self, size: tuple[int, int] | None, classes: Classes | None) -> Raster:
        """`size` is that of the sample's other files."""
        try:
            size = self.size() or size
            if size is None:
                raise InputError(f"{self.path} does not say the picture's size; give the `image`.")
            check_size(self.path, *size)
            return painted(str(self.path), self.description, size, self.instances(size, classes))
        except InputError:
            raise
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            OverflowError,
            OSError,
        ) as error:
            raise InputError(f"{self.path} is not sound {self.description}: {error!r}.") from None


def class_id(path: Path | str, label: str, classes: Classes | None) -> int:
    names = {name.casefold(): i for i, name in classes.names.items()} if classes else {}
    if label.casefold() in names:
        found = names[label.casefold()]
        return NO_CLASS if classes and found in classes.void else found
    if label == "__ignore__":
        return NO_CLASS
    if label.casefold() in BACKGROUND_NAMES:
        return 0
    raise InputError(f"{path} has the class {label!r}, which `classes` does not list.")


def box_of(points: Array, margin: float, size: tuple[int, int]) -> Box:
    """Around (n, 2) points in x and y, within the picture. It may be empty."""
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
    return (slice(0, height), slice(left, right)), pixels.reshape(-1, height).T


def painted(
    name: str, description: str, size: tuple[int, int], instances: Iterable[Instance]
) -> Raster:
    """Class ids, later shapes over earlier ones; or each class's highest confidence."""
    ids = np.zeros(size, np.int32)
    confidences: dict[int, Array] = {}
    for own, box, pixels, confidence in instances:
        if confidence is None:
            ids[box][pixels] = own
        else:
            if own not in confidences:
                confidences[own] = np.zeros(size, np.float64)
            plane = confidences[own][box]
            plane[pixels] = np.maximum(plane[pixels], confidence)
    if not confidences:
        void = ids == NO_CLASS
        ids[void] = 0
        return Raster(
            name, ids[None], masked=void if void.any() else None, painted_from=description
        )
    plane_ids = tuple(sorted(confidences))
    planes = np.stack([confidences[own] for own in plane_ids])
    return Raster(name, planes, painted_from=description, plane_ids=plane_ids)
