"""A place where the label looks wrong, and what the checks for such places share."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core.evaluator import Case
from inspector.core.layers import Point
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import box_around
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, mask

# In pixels. Disagreement this near the other side is an edge sliver.
SLACK = 4
MOST_OF_A_KIND = 100
KINDS = (
    "unlabelled",
    "unsupported",
    "stops short",
    "other class",
    "shifted",
    "speck",
    "pinhole",
    "flagged",
)


@dataclass(frozen=True)
class SuspectPlace:
    sample: str
    class_id: int
    kind: str
    place: Point
    # How far it reaches from its place, in pixels.
    reach: float
    # From 0 to 1, for ordering the queue. It is no calibrated probability.
    strength: float
    text: str
    # A length or an area, with its unit.
    size: str = ""
    # For a shifted label: the move, in x and y, that mends it.
    shift: tuple[int, int] | None = None
    # The sample's, where it is known.
    shape: tuple[int, int] | None = None


def suspect_place(
    case: Case, kind: str, place: Point, reach: float, strength: float, text: str, size: str
) -> SuspectPlace:
    return SuspectPlace(
        case.sample.name, masks.focus(case), kind, place, reach, strength, text, size
    )


def length_text(case: Case, length: float) -> str:
    """`length` is by the case's pixel size."""
    return f"{length:,.0f} {masks.unit(case)}"


def model_and_verb(case: Case, singular: str, plural: str) -> str:
    """Such as "model sees", or "models see" where several were combined."""
    if sum(side is not None for side in case.sample.models.values()) < 2:
        return f"model {singular}"
    return f"models {plural}"


def saturating(amount: float, half_at: float) -> float:
    return float(amount / (amount + half_at))


def confidence(case: Case, rows: Array, columns: Array) -> Array:
    """The highest probability within 2 px of each pixel; 0 or 1 for hard predictions."""
    box = box_around(rows, columns, 2, case.sample.shape)
    probability = masks.focus_probability(case)
    if probability is None:
        values: Array = mask(case, PREDICTION).array(box).astype(np.float32)
    else:
        values = probability[box].astype(np.float32) / masks.full_scale(probability)
    return cv2.dilate(values, np.ones((5, 5), np.uint8))[
        rows - box[0].start, columns - box[1].start
    ]
