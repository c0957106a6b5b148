"""Further scores from the pixel counts."""

from dataclasses import replace

from inspector.core.evaluator import Case
from inspector.core.layers import EXTRA, Choice, Layer, Quantity, share
from inspector.core.metric import Metric, Score
from inspector.scores import pixels
from inspector.scores.pixels import confusion, counts


def layer(case: Case, choice: Choice) -> Layer:
    c = counts(case)
    formula = share("specificity", c.specificity, Quantity("TN", c.tn), Quantity("FP", c.fp, EXTRA))
    return replace(pixels.layer(case, choice), formulas=(formula,))


_ALL_VOID = "every pixel is void"
_ONE_CLASS = "one side has only one class"

SCORE = Score(
    "agreement",
    "Specificity",
    "With MCC, kappa and the other means over classes.",
    (
        Metric(
            "specificity",
            "specificity",
            counts,
            "the truth has no background",
            pooled=True,
            has_best_threshold=False,
        ),
        Metric("mcc", "MCC", counts, _ONE_CLASS, range=(-1, 1), pooled=True, in_papers=True),
        Metric("kappa", "kappa", confusion, _ONE_CLASS, range=(-1, 1), pooled=True, in_papers=True),
        Metric("mean_accuracy", "mean accuracy", confusion, _ALL_VOID, pooled=True, in_papers=True),
        Metric("fwiou", "FWIoU", confusion, _ALL_VOID, pooled=True, in_papers=True),
    ),
    layer,
    optional=True,
)
