"""COCO's JSON as a set of images: a data set's annotations, or a model's results."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from msgspec import Struct

from inspector.core.errors import InputError
from inspector.core.shapes import Shape, paint
from inspector.core.words import name_key
from inspector.files.formats.coco import CocoImage, CocoResults, CocoResultsByFile
from inspector.files.formats.shapes import converted

# Two ways to match results with images are compared on so many images.
_COMPARED_IMAGES = 12
_FAIR_IOU = 0.3
_CLEAR_GAIN = 0.1

# For each result, the name of its sample; None if there is none.
Matching = list[str | None]


class _Reference(Struct):
    image_id: int | str
    category_id: int | str
    file_name: str | None = None


class _Image(Struct):
    id: int | str
    file_name: str | int | None = None


class _Category(Struct):
    id: int | str
    name: str | int


class _Document(Struct):
    images: list[_Image]
    annotations: list[_Reference]
    categories: tuple[_Category, ...] = ()


def is_coco(document: Any) -> bool:
    if isinstance(document, list):
        return all(isinstance(item, dict) and "image_id" in item for item in document[:1])
    return isinstance(document, dict) and "images" in document and "annotations" in document


def coco_samples(path: Path, document: Any, truths: Mapping[str, Any]) -> dict[str, CocoImage]:
    """By their images' names. A results file has the images of `truths`."""
    if isinstance(document, list):
        return _result_samples(path, document, truths)
    content = converted(document, _Document, path, "COCO")
    by_id: dict[str, list[dict[str, Any]]] = {str(image.id): [] for image in content.images}
    for reference, annotation in zip(content.annotations, document["annotations"], strict=True):
        if str(reference.image_id) not in by_id:
            raise InputError(f"{path} has the image id {reference.image_id}, which no image has.")
        by_id[str(reference.image_id)].append(annotation)
    categories = _categories(content)
    samples = {
        _name(image.file_name or image.id): CocoImage(path, given, by_id[str(image.id)], categories)
        for image, given in zip(content.images, document["images"], strict=True)
    }
    if min(len(samples), len(by_id)) < len(content.images):
        raise InputError(f"Two images of {path} have the same name or id.")
    return samples


def _categories(content: _Document) -> dict[Any, str]:
    """Roboflow lists a category 0 that nothing belongs to."""
    used = {annotation.category_id for annotation in content.annotations}
    listed = {category.id: str(category.name).strip() for category in content.categories}
    names = {key: f"class {key}" for key in used} | listed
    return {key: name for key, name in names.items() if key in used or key != 0}


def _name(file_name: object) -> str:
    path = PurePosixPath(str(file_name).replace("\\", "/"))
    return str(path.parent / path.stem).lstrip("./")


def _result_samples(
    path: Path, results: list[dict[str, Any]], truths: Mapping[str, Any]
) -> dict[str, CocoImage]:
    """An image that has no result is one where the model found nothing."""
    if not truths:
        raise InputError(f"{path} holds a model's COCO results, so it cannot be the ground truth.")
    references = converted(results, list[_Reference], path, "COCO results")
    categories = {reference.category_id: "" for reference in references}

    def samples(kind: type[CocoImage], matching: Matching) -> dict[str, CocoImage]:
        found = {
            name: kind(path, truth.image if isinstance(truth, CocoImage) else {}, [], categories)
            for name, truth in truths.items()
        }
        for reference, result, name in zip(references, results, matching, strict=True):
            # A result with no truth becomes a sample of its own, which is then named as unpaired.
            name = name or _name(reference.file_name or f"image id {reference.image_id}")
            found.setdefault(name, kind(path, {}, [], categories)).annotations.append(result)
        return found

    by_id = _matched_by_id(references, truths)
    by_file = _matched_by_file(references, list(truths))
    if references and not any(by_id) and not any(by_file):
        raise InputError(
            f"{path} holds COCO results, but none of its image ids (such as "
            f"{references[0].image_id}) is the id or the name of an image of the ground truth."
        )
    has_names = all(reference.file_name for reference in references)
    if by_id == by_file or not any(by_file):
        return samples(CocoResults, by_id)
    if has_names or by_file.count(None) < by_id.count(None):
        return samples(CocoResultsByFile, by_file)
    usual = samples(CocoResults, by_id)
    other = samples(CocoResultsByFile, by_file)
    # Older Ultralytics writes the file's number as the id. Only the shapes can tell that.
    is_by_file = _agreement(other, truths) > max(_FAIR_IOU, _agreement(usual, truths) + _CLEAR_GAIN)
    return other if is_by_file else usual


def _matched_by_id(references: list[_Reference], truths: Mapping[str, Any]) -> Matching:
    names = {str(t.image["id"]): name for name, t in truths.items() if isinstance(t, CocoImage)}
    return [names.get(str(reference.image_id)) for reference in references]


def _matched_by_file(references: list[_Reference], names: list[str]) -> Matching:
    """Ultralytics gives the file's stem as the id, or its number, and may add its name."""
    by_stem: dict[str, str | None] = {}
    for name in names:
        stem = name_key(name.rpartition("/")[2])
        for key in {stem, stem.lstrip("0") or "0"} if stem.isdecimal() else {stem}:
            by_stem[key] = None if key in by_stem else name
    stems = (
        _name(r.file_name).rpartition("/")[2] if r.file_name else str(r.image_id)
        for r in references
    )
    return [by_stem.get(name_key(stem)) for stem in stems]


def _agreement(results: dict[str, CocoImage], truths: Mapping[str, Any]) -> float:
    """The mean IoU of all that is painted, on some images that have a true shape."""
    ious = []
    names = [name for name, t in truths.items() if isinstance(t, CocoImage) and t.annotations]
    for name in names[:_COMPARED_IMAGES]:
        iou = 0.0
        with suppress(InputError):
            real, predicted = _painted(truths[name]), _painted(results[name])
            if real.shape == predicted.shape:
                iou = np.sum(real & predicted) / max(1, np.sum(real | predicted))
        ious.append(iou)
    return float(np.mean(ious or [0]))


def _painted(image: CocoImage) -> Any:
    size = image.size() or (1, 1)
    annotations = image.read(size, is_truth=False).annotations
    likely = (a for a in annotations if a.confidence is None or a.confidence > 0.25)
    return paint((Shape(1, a.box, a.pixels) for a in likely), size) > 0
