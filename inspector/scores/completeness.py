"""Completeness, correctness and quality (Wei, Zhang and Ji, IEEE TGRS 58(12), 2020)."""

from dataclasses import dataclass, replace

from inspector.core import layers
from inspector.core.evaluator import Case, step
from inspector.core.layers import Centreline, Choice, Layer, amounts, share
from inspector.core.metric import Metric, Score, ratio
from inspector.geometry.raster.bitmap import Bitmap
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, covered_by
from inspector.scores.steps.networks import OFF_THE_TRUTH, scored_centreline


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
    return scored_centreline(case, role) & covered_by(case, by)


@step
def completeness(case: Case) -> Completeness:
    """The share of the truth's centreline pixels that the prediction's mask covers.

    The ceiling is the share that the truth's own mask covers, which is under 1 where dilation has
    merged close roads. Both are NaN for an empty truth.
    """
    total = scored_centreline(case, TRUTH).count
    return Completeness(
        *(ratio(covered(case, TRUTH, by).count, total) for by in (PREDICTION, TRUTH))
    )


@step
def quality(case: Case) -> Quality:
    """Correctness k, the share of the predicted centreline that the truth covers, and quality.

    With completeness c, quality = c k / (c + k − c k). k is NaN for an empty prediction. Quality is
    0 where c or k is, so also where just one side is empty; NaN where both are.
    """
    c = completeness(case).completeness
    k = ratio(covered(case, PREDICTION, TRUTH).count, scored_centreline(case, PREDICTION).count)
    return Quality(k, 0.0 if c == 0 or k == 0 else c * k / (c + k - c * k))


@step
def _off_the_truth(case: Case) -> Bitmap:
    """Where dilation merged close roads, the centreline lies off the truth itself."""
    return scored_centreline(case, TRUTH) - covered_by(case, TRUTH)


@step
def _marks(case: Case, role: Role) -> tuple[Centreline, ...]:
    line = scored_centreline(case, role)
    found = covered(case, role, role.other)
    lost = line.count - found.count
    if role is PREDICTION:
        return (
            Centreline("correct", layers.FOUND, found, 2.0, amount=found.count),
            Centreline("only predicted", layers.EXTRA, line - found, 3.0, amount=lost),
        )
    missing = covered(case, TRUTH, TRUTH) - found
    marks = [
        Centreline("found", layers.FOUND, found, 2.0, amount=found.count),
        Centreline("missing", layers.MISSED, missing, 3.0, amount=missing.count),
    ]
    if off := lost - missing.count:
        pixels = _off_the_truth(case) - found
        marks.insert(1, Centreline(OFF_THE_TRUTH, layers.NEUTRAL, pixels, 2.0, amount=off))
    return tuple(marks)


def layer(case: Case, choice: Choice) -> Layer:
    role = PREDICTION if choice.mode else TRUTH
    marks = _marks(case, role)
    value = ratio(marks[0].mask.count, scored_centreline(case, role).count)
    formula = share("correctness" if choice.mode else "completeness", value, *amounts(marks))
    return Layer(tuple(replace(m, label=f"centreline {m.label}") for m in marks), (formula,))


SCORE = Score(
    "completeness",
    "Completeness",
    "How much true centreline is covered.",
    (
        Metric(
            "completeness",
            "completeness",
            completeness,
            "the truth is empty",
            has_best_threshold=False,
        ),
        Metric(
            "completeness_ceiling", "ceiling", completeness, "the truth is empty", is_ceiling=True
        ),
        Metric(
            "correctness",
            "correctness",
            quality,
            "nothing is predicted",
            slow=True,
            has_best_threshold=False,
        ),
        Metric("quality", "quality", quality, "truth and prediction are empty", slow=True),
    ),
    layer,
    band_under="connectivity",
    parts=lambda case: amounts(_marks(case, TRUTH)),
    modes=("The truth’s centreline", "The prediction’s centreline"),
    subject="lines",
)
