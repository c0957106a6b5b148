"""Scores of the probabilities themselves: AUROC, average precision, ODS and OIS."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case, step
from inspector.core.layers import Choice, Curve, Formula, Layer, Quantity
from inspector.core.metric import Metric, Score, ratio
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, strips
from inspector.scores import pixels
from inspector.scores.histograms import Histogram, keys_of, keys_of_logits, summed
from inspector.scores.steps import masks
from inspector.scores.steps.masks import TRUTH, mask

_THRESHOLDS = [n / 100 for n in range(100)]
_BINS_OF_A_SAMPLE = 2048
_BINS_OF_A_SET = 16_384


def _from_the_top(counts: Array) -> Array:
    """(FP, TP) as the threshold falls past each value."""
    return np.cumsum(counts[:, ::-1], axis=1, dtype=float)


def _areas(counts: Array) -> tuple[float, float]:
    """AUROC and average precision, from (2, rising values) counts of background and class."""
    fp, tp = _from_the_top(counts)
    if not tp[-1:].any():
        return math.nan, math.nan
    negatives, positives = counts[:, ::-1].astype(float)
    auroc = ratio(float(negatives @ (tp - positives / 2)), float(tp[-1] * fp[-1]))
    return auroc, float(positives @ (tp / np.maximum(tp + fp, 1)) / tp[-1])


@dataclass(frozen=True, eq=False)
class Ranking:
    histogram: Histogram
    # (FP, TP, FN) at each of the thresholds.
    by_threshold: Array
    # One sample's are from all its values; a set's are from the histogram.
    auroc: float
    average_precision: float

    def __add__(self, other: Ranking) -> Ranking:
        histogram = summed([self.histogram, other.histogram], _BINS_OF_A_SET)
        return Ranking(histogram, self.by_threshold + other.by_threshold, *_areas(histogram.counts))

    @staticmethod
    def resampled(rankings: Sequence[Ranking], draws: Array, name: str) -> Array:
        whole = summed([r.histogram for r in rankings], _BINS_OF_A_SAMPLE)
        counts = np.tensordot(draws, [r.histogram.counts_in(whole) for r in rankings], 1)
        tables = np.tensordot(draws, [r.by_threshold for r in rankings], 1)
        sets = (Ranking(whole, t, *_areas(c)) for t, c in zip(tables, counts, strict=True))
        return np.array([getattr(resample, name) for resample in sets])

    @property
    def ods(self) -> float:
        fp, tp, fn = self.by_threshold
        return float(np.max(2 * tp / (2 * tp + fp + fn))) if tp[0] + fn[0] else math.nan

    # Of one sample they are the same. Over a set, ODS is pooled and OIS averaged.
    ois = ods

    @property
    def roc(self) -> tuple[Array, Array]:
        """False and true positive rates."""
        fp, tp = np.pad(_from_the_top(self.histogram.counts), ((0, 0), (1, 0)))
        return fp / max(1, fp[-1]), tp / max(1, tp[-1])

    @property
    def precision_recall(self) -> tuple[Array, Array]:
        """Recall, and precision."""
        fp, tp = _from_the_top(self.histogram.counts)
        return tp / tp.max(initial=1), tp / (tp + fp)


def _counted(probability: Array, real: Bitmap, scored: Bitmap | None) -> tuple[Array, Array]:
    """The values that occur, rising, and their (2, values) counts in background and class."""
    if probability.dtype == np.uint8:
        every, of_class = (_histogram(probability, area) for area in (scored, real))
        values = np.flatnonzero(every)
        return values, np.array([every - of_class, of_class])[:, values]
    kept = probability if scored is None else probability[scored.array()]
    values, every = np.unique(kept, return_counts=True)
    places = np.searchsorted(values, np.sort(probability[real.array()]))
    of_class = np.bincount(places, minlength=len(values))
    return values, np.array([every - of_class, of_class])


def _histogram(values: Array, area: Bitmap | None) -> Array:
    counts = np.zeros(256, np.int64)
    # OpenCV counts in float32, which is exact within a strip.
    for rows in strips(values.shape):
        where = None if area is None else area.array((rows, slice(None))).view(np.uint8)
        counts += cv2.calcHist([values[rows]], [0], where, [256], [0, 256]).ravel().astype(np.int64)
    return counts


@step
def ranking(case: Case) -> Ranking:
    """Of the focus class's probability on the scored pixels.

    AUROC and average precision are scikit-learn's. ODS is the best Dice at the thresholds 0.00 to
    0.99. All are NaN where the truth is empty, and AUROC also where it is full.
    """
    masks.side(case, masks.PREDICTION)
    if (probability := masks.focus_probability(case)) is None:
        raise Unscorable("the prediction has no probabilities")
    logits = masks.focus_logits(case)
    ranked = probability if logits is None else logits
    values, counts = _counted(ranked, mask(case, TRUTH), masks.scored(case))
    if logits is None:
        limits = np.array([masks.stored_threshold(ranked, t) for t in _THRESHOLDS], values.dtype)
        keys = keys_of(values / masks.full_scale(ranked))
    else:
        limits = np.array([masks.log_odds(t) for t in _THRESHOLDS], values.dtype)
        keys = keys_of_logits(values)
    below = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    tn, fn = below[:, np.searchsorted(values, limits, "right")]
    table = np.array([below[0, -1] - tn, below[1, -1] - fn, fn])
    histogram = Histogram(keys, counts)
    return Ranking(histogram.within(_BINS_OF_A_SAMPLE), table, *_areas(counts))


def layer(case: Case, choice: Choice) -> Layer:
    found = ranking(case)
    c = pixels.counts(case)
    chance = Quantity("chance that an object pixel outranks a background pixel", found.auroc)
    curve = Curve(*found.roc, (1 - c.specificity, c.recall), is_weighted=False)
    return replace(
        pixels.layer(case, choice),
        formulas=(Formula("AUROC, the area under the ROC curve", (chance,), found.auroc),),
        curve=None if math.isnan(found.auroc) else curve,
    )


def _metric(name: str, label: str, undefined: str = "the truth is empty") -> Metric:
    pooled = name != "ois"
    return Metric(
        name, label, ranking, undefined, pooled=pooled, in_papers=True, has_best_threshold=False
    )


SCORE = Score(
    "ranking",
    "AUROC",
    "Over all thresholds, and not weighted.",
    (
        _metric("auroc", "AUROC", "the truth is empty or full"),
        _metric("average_precision", "AP"),
        _metric("ods", "ODS"),
        _metric("ois", "OIS"),
    ),
    layer,
    optional=True,
)
