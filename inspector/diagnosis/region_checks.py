"""Checks of labels by area: specks, holes, and regions of the wrong class."""

from __future__ import annotations

import math
from collections.abc import Iterator

import cv2
import numpy as np

from inspector.core.evaluator import Case
from inspector.diagnosis.suspects import (
    MOST_OF_A_KIND,
    SLACK,
    SuspectPlace,
    confidence,
    model_and_verb,
    saturating,
    suspect_place,
)
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.counting import count_values
from inspector.scores.pixels import confusion
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, mask

# In pixels of area.
_SPECK = 25
_PINHOLE = 12
_SMALLEST_REGION = 4 * _SPECK

# A model that merely misses an object says background, which is weaker evidence than a class.
_OF_THE_BACKGROUND = 0.7


def _components(pixels: Array, connectivity: int) -> tuple[Array, Array, Array]:
    image = np.ascontiguousarray(pixels).view(np.uint8)
    _, index, stats, centres = cv2.connectedComponentsWithStats(image, connectivity=connectivity)
    return index, stats[1:], centres[1:] + 0.5


def specks(case: Case) -> Iterator[SuspectPlace]:
    truth = mask(case, TRUTH)
    height, width = truth.shape
    background = masks.without_void(case, ~truth)
    for kind, pixels, most, strength in (
        ("speck", truth, _SPECK, 0.35),
        ("pinhole", background, _PINHOLE, 0.2),
    ):
        stats, centres = _components(pixels.array(), 8 if kind == "speck" else 4)[1:]
        left, top, across, down, area = stats.T
        # At the tile's edge, a small piece is the corner of something larger.
        is_whole = (left > 0) & (top > 0) & (left + across < width) & (top + down < height)
        for i in np.flatnonzero(is_whole & (area <= most))[:MOST_OF_A_KIND]:
            x, y = centres[i].tolist()
            text = f"A {kind} of {area[i]} px in the label."
            yield suspect_place(case, kind, (x, y), 5, strength, text, f"{area[i]} px")


def regions(case: Case) -> Iterator[SuspectPlace]:
    """For classes that are no networks: confident disagreement that is more than a sliver."""
    for role, kind in ((PREDICTION, "unlabelled"), (TRUTH, "unsupported")):
        far = mask(case, role) - mask(case, role.other).dilated(SLACK)
        index, stats, centres = _components(far.array(), 8)
        for i in np.argsort(-stats[:, 4], kind="stable")[:MOST_OF_A_KIND]:
            left, top, across, down, area = stats[i].tolist()
            rows, columns = np.nonzero(index[top : top + down, left : left + across] == i + 1)
            mean = float(confidence(case, rows + top, columns + left).mean())
            certainty = 2 * mean - 1 if role is PREDICTION else 1 - 2 * mean
            if area > _SMALLEST_REGION and area > 3 * max(across, down) and certainty > 0.5:
                if role is PREDICTION:
                    claim = f"{model_and_verb(case, 'is', 'are')} sure of"
                else:
                    claim = f"{model_and_verb(case, 'sees', 'see')} nothing in"
                text = f"The {claim} {area:,} px, against the label."
                x, y = centres[i].tolist()
                strength = saturating(math.sqrt(area) * certainty, 30)
                yield suspect_place(
                    case, kind, (x, y), max(across, down) / 2, strength, text, f"{area:,} px"
                )


def wrong_classes(case: Case) -> Iterator[SuspectPlace]:
    """Among many classes. A whole object of another class is likelier the label's fault."""
    predicted = masks.labels(case, PREDICTION)
    classes = case.sample.classes
    void = confusion(case).void
    for real, (left, top), is_object in _objects(case):
        case.checkpoint()
        height, width = is_object.shape
        guesses = predicted[top : top + height, left : left + width]
        counts = count_values(guesses[is_object][None])
        for guessed, count in counts.items():
            if guessed == real or guessed in void or count < _SMALLEST_REGION:
                continue
            model_says = model_and_verb(case, "says", "say")
            text = f"Labelled {classes.name(real)}, the {model_says} {classes.name(guessed)}."
            for (x, y), reach, area, depth in _pieces(is_object & (guesses == guessed)):
                share = area / counts.total()
                if depth <= SLACK and share < 0.5:
                    continue
                strength = saturating(math.sqrt(area), 6) * (0.3 + 0.7 * share**2)
                if classes.background in (real, guessed):
                    strength *= _OF_THE_BACKGROUND
                place = left + x + 0.5, top + y + 0.5
                size = f"{area:,} px"
                yield SuspectPlace(
                    case.sample.name, real, "other class", place, reach, strength, text, size
                )


def _objects(case: Case) -> Iterator[tuple[int, tuple[int, int], Array]]:
    """Each large piece of the label: its class, its box's corner, and its pixels in that box."""
    truth = masks.labels(case, TRUTH)
    for real, counts in confusion(case).by_class.items():
        if counts.fn >= _SMALLEST_REGION:
            pixels = masks.without_void(case, Bitmap.where(truth == real)).array()
            yield from ((real, corner, piece) for corner, piece in _large_pieces(pixels))


def _large_pieces(pixels: Array) -> Iterator[tuple[tuple[int, int], Array]]:
    index, stats, _ = _components(pixels, 8)
    for i in np.flatnonzero(stats[:, 4] >= _SMALLEST_REGION):
        left, top, across, down, _ = stats[i].tolist()
        yield (left, top), index[top : top + down, left : left + across] == i + 1


def _pieces(pixels: Array) -> Iterator[tuple[tuple[int, int], int, int, float]]:
    """Of each large one: its deepest pixel's x and y, its reach from there, area and depth."""
    for (left, top), piece in _large_pieces(pixels):
        depth = cv2.distanceTransform(np.pad(piece, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        y, x = map(int, np.unravel_index(depth.argmax(), piece.shape))
        reach = max(x, piece.shape[1] - x, y, len(piece) - y)
        yield (left + x, top + y), reach, int(piece.sum()), float(depth.max())
