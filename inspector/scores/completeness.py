"""Completeness, correctness and quality (Wei, Zhang and Ji, IEEE TGRS 58(12), 2020)."""

from dataclasses import dataclass

from inspector.core import layers
from inspector.core.case import Case, step
from inspector.core.layers import Centreline, Choice, Layer, Quantity, share
from inspector.core.score import Score, Value, ratio
from inspector.geometry.bitmap import Bitmap
from inspector.scores.masks import PREDICTION, TRUTH, Role, covered_by
from inspector.scores.networks import centreline


@dataclass(frozen=True)
class Completeness:
    completeness: float
    completeness_ceiling: float


@dataclass(frozen=True)
class Quality:
    correctness: float
    quality: float


@step
def covered(case: Case, role: Role, by: Role) -> Bitmap:
    """The part of one side's centreline that a side's mask covers."""
    return centreline(case, role) & covered_by(case, by)


@step
def completeness(case: Case) -> Completeness:
    total = centreline(case, TRUTH).count
    return Completeness(
        *(ratio(covered(case, TRUTH, by).count, total) for by in (PREDICTION, TRUTH))
    )


@step
def quality(case: Case) -> Quality:
    c = completeness(case).completeness
    k = ratio(covered(case, PREDICTION, TRUTH).count, centreline(case, PREDICTION).count)
    return Quality(k, 0.0 if c == 0 or k == 0 else c * k / (c + k - c * k))


def layer(case: Case, choice: Choice) -> Layer:
    role = TRUTH if choice.mode == 0 else PREDICTION
    found = covered(case, role, role.other)
    lost = centreline(case, role) - found
    if role is PREDICTION:
        name, parts = "correctness", [("correct", layers.FOUND, found, 2.0)]
        parts.append(("only predicted", layers.EXTRA, lost, 3.0))
    else:
        # Where dilation merged close roads, the centreline lies off the truth itself.
        missing = lost & covered(case, TRUTH, TRUTH)
        name, parts = "completeness", [("found", layers.FOUND, found, 2.0)]
        if missing.count < lost.count:
            parts.append(("off the truth itself", layers.NEUTRAL, lost - missing, 2.0))
        parts.append(("missing", layers.MISSED, missing, 3.0))
    marks = tuple(
        Centreline(f"centreline {label}", colour, pixels, width, amount=pixels.count)
        for label, colour, pixels, width in parts
    )
    terms = [Quantity(label, pixels.count, colour) for label, colour, pixels, _ in parts]
    return Layer(marks, (share(name, ratio(found.count, found.count + lost.count), *terms),))


SCORE = Score(
    "completeness",
    "Completeness",
    "How much of the truth’s centreline is covered.",
    (
        Value("completeness", "completeness", completeness, "the truth is empty"),
        Value("completeness_ceiling", "ceiling", completeness, "the truth is empty"),
        Value("correctness", "correctness", quality, "nothing is predicted", slow=True),
        Value("quality", "quality", quality, "truth and prediction are empty", slow=True),
    ),
    layer,
    modes=("The truth’s centreline", "The prediction’s centreline"),
)
