"""COCO's JSON: a set's annotations, or a model's results for such a set."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import Classes
from inspector.files.formats.shapes import Instance, Shapes, class_id, of_runs
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box


@dataclass(frozen=True, eq=False)
class CocoPicture(Shapes):
    description = "COCO shapes"

    image: dict[str, Any]
    annotations: list[dict[str, Any]]
    # Names by category id, of the categories that the set's annotations use.
    categories: dict[Any, str]

    def size(self) -> tuple[int, int] | None:
        height, width = self.image.get("height"), self.image.get("width")
        return (int(height), int(width)) if height and width else None

    def class_names(self) -> dict[str, int | None]:
        return {name: own for own, name in self.categories.items()}

    def instances(self, size: tuple[int, int], classes: Classes | None) -> Iterator[Instance]:
        for annotation in self.annotations:
            if not annotation.get("segmentation"):
                raise InputError(f"{self.path} has a box with no segmentation.")
            if (category := annotation["category_id"]) not in self.categories:
                raise InputError(
                    f"{self.path} has the category {category!r}, which the truth lacks."
                )
            own = class_id(self.path, self.categories[category], classes)
            confidence = float(annotation["score"]) if "score" in annotation else None
            yield Instance(own, *_pixels(annotation["segmentation"], size), confidence)


def _pixels(segmentation: Any, size: tuple[int, int]) -> tuple[Box, Array]:
    if isinstance(segmentation, list):
        counts = _traced(segmentation, size)
    elif tuple(segmentation["size"]) != size:
        raise ValueError(f"run lengths are of size {segmentation['size']}, not {size}")
    else:
        counts = segmentation["counts"]
    # Runs take turns, from background on. pycocotools would decode the whole picture for each.
    lengths = np.array(_expanded(counts) if isinstance(counts, str) else counts, np.int64)
    if lengths.min(initial=0) < 0 or lengths.sum() != size[0] * size[1]:
        raise ValueError("run lengths do not add up to the picture's size")
    ends = np.cumsum(lengths)
    return of_runs(ends[:-1:2], ends[1::2], size[0])


def _traced(rings: list[Any], size: tuple[int, int]) -> str | list[int]:
    """The run lengths of polygons."""
    from pycocotools import mask

    # pycocotools would take a polygon of two points for a box.
    polygons = [np.array(ring, float).tolist() for ring in rings if len(ring) >= 6]
    if not polygons:
        return [size[0] * size[1]]
    if not all(np.abs(ring).max() < 2 * limits.SIDE for ring in polygons):
        raise ValueError("a point lies far outside the picture")
    return str(mask.merge(mask.frPyObjects(polygons, *size))["counts"], "ascii")


def _expanded(text: str) -> list[int]:
    """Run lengths from their short form.

    A signed number takes five bits from each letter after "0", lowest first; a sixth bit says
    that more follow. From the fourth on, a number is the change from the last run but one.
    """
    lengths: list[int] = []
    for letters in re.findall("[P-o]{0,12}[0-O]", text):
        bits = 5 * len(letters)
        number = sum((ord(own) - ord("0")) % 32 << 5 * i for i, own in enumerate(letters))
        if number >> bits - 1:
            number -= 1 << bits
        lengths.append(number + lengths[-2] if len(lengths) > 2 else number)
    return lengths


def is_coco(document: Any) -> bool:
    if isinstance(document, list):
        return all(isinstance(item, dict) and "image_id" in item for item in document[:1])
    return isinstance(document, dict) and "images" in document and "annotations" in document


def coco_samples(path: Path, document: Any, truths: dict[str, Any]) -> dict[str, CocoPicture]:
    """By their pictures' names. A results file has the pictures and categories of `truths`."""
    try:
        if isinstance(document, list):
            pictures = [own for own in truths.values() if isinstance(own, CocoPicture)]
            if not pictures:
                raise InputError(f"{path} holds COCO results, so needs a COCO file as the `truth`.")
            images = [own.image for own in pictures]
            categories = pictures[0].categories
            annotations = document
        else:
            images = document["images"]
            annotations = document["annotations"]
            categories = _categories(document)
        by_image: dict[Any, list[dict[str, Any]]] = {image["id"]: [] for image in images}
        for annotation in annotations:
            if annotation["image_id"] not in by_image:
                raise InputError(
                    f"{path} has the image id {annotation['image_id']!r}, which no picture has."
                )
            by_image[annotation["image_id"]].append(annotation)
        found = {
            _name(own): CocoPicture(path, own, by_image[own["id"]], categories) for own in images
        }
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a sound COCO file: {error!r}.") from None
    if len(found) < len(images):
        raise InputError(f"Two pictures of {path} have the same name.")
    return found


def _categories(document: dict[str, Any]) -> dict[Any, str]:
    """Roboflow lists a category 0 that nothing belongs to."""
    used = {annotation["category_id"] for annotation in document["annotations"]}
    listed = {own["id"]: str(own["name"]).strip() for own in document.get("categories", ())}
    names = {own: f"class {own}" for own in used} | listed
    return {own: name for own, name in names.items() if own in used or own != 0}


def _name(image: dict[str, Any]) -> str:
    path = PurePosixPath(str(image.get("file_name", image["id"])).replace("\\", "/"))
    return str(path.with_suffix("")).lstrip("./")
