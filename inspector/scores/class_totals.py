"""The scores of a confusion matrix, which need only its diagonal and its sums."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from inspector.geometry import Array


def _ratio(part: Array, whole: Array) -> Array:
    return part / np.where(whole == 0, np.nan, whole)


def _mean(values: Array, is_counted: Array) -> Array:
    return _ratio(np.where(is_counted, values, 0).sum(axis=-1), is_counted.sum(axis=-1))


@dataclass(frozen=True, eq=False)
class ClassTotals:
    """Pixels as floats. The last axis is the classes; any before it is of several matrices."""

    right: Array
    real: Array
    predicted: Array
    is_averaged: Array
    # Where classes may overlap, a pixel counts for several, and scores of the total have no value.
    has_matrix: bool = True

    @property
    def _iou(self) -> Array:
        return _ratio(self.right, self.real + self.predicted - self.right)

    @property
    def _total(self) -> Array:
        return self.real.sum(axis=-1) * (1 if self.has_matrix else np.nan)

    @property
    def miou(self) -> Array:
        return _mean(self._iou, self.is_averaged & (self.real + self.predicted > 0))

    @property
    def accuracy(self) -> Array:
        return _ratio(self.right.sum(axis=-1), self._total)

    @property
    def mean_accuracy(self) -> Array:
        return _mean(_ratio(self.right, self.real), self.real > 0)

    @property
    def fwiou(self) -> Array:
        return _ratio(np.nansum(self.real * self._iou, axis=-1), self._total)

    @property
    def kappa(self) -> Array:
        by_chance = _ratio((self.real * self.predicted).sum(axis=-1), self._total**2)
        return _ratio(self.accuracy - by_chance, 1 - by_chance)


def kappa_of(cells: Mapping[tuple[int, int], int]) -> float:
    """Cohen's kappa of pixels by (truth, prediction) class; 0 where it has no value."""
    sums: dict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
    for (real, predicted), count in cells.items():
        sums[real][0] += count if real == predicted else 0
        sums[real][1] += count
        sums[predicted][2] += count
    right, real_sums, predicted_sums = np.reshape(list(sums.values()), (-1, 3)).T.astype(float)
    kappa = float(ClassTotals(right, real_sums, predicted_sums, right >= 0).kappa)
    return 0.0 if math.isnan(kappa) else kappa
