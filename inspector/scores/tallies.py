"""Counts of pixels that add up over a set, and the scores that are read from them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.core.frozen import freeze_dicts
from inspector.core.metric import added, ratio
from inspector.geometry import Array
from inspector.scores.class_totals import ClassTotals


@dataclass(frozen=True)
class Counts:
    """The focus class against everything else."""

    tp: int
    fp: int
    fn: int
    tn: int

    def __add__(self, other: Counts) -> Counts:
        return added(self, other)

    @property
    def iou(self) -> float:
        return ratio(self.tp, self.tp + self.fp + self.fn)

    @property
    def dice(self) -> float:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def precision(self) -> float:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> float:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def mcc(self) -> float:
        tp, fp, fn, tn = map(int, (self.tp, self.fp, self.fn, self.tn))
        return ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


@dataclass(frozen=True)
class Confusion:
    """Pixels by (truth, prediction) class. A void column holds misses and is no class."""

    cells: dict[tuple[int, int], int]
    void: frozenset[int]
    mean_over: frozenset[int] | None

    def __post_init__(self) -> None:
        freeze_dicts(self)

    def __add__(self, other: Confusion) -> Confusion:
        cells = dict(self.cells)
        for cell, count in other.cells.items():
            cells[cell] = cells.get(cell, 0) + count
        # Of batches that were read apart, only some may have shown the void.
        return replace(self, cells=cells, void=self.void | other.void)

    def mended(self, real: int, predicted: int, pixels: int) -> Confusion:
        """With so many of a cell's pixels predicted rightly."""
        cells = (
            Counter(self.cells)
            + Counter({(real, real): pixels})
            - Counter({(real, predicted): pixels})
        )
        return replace(self, cells=cells)

    @cached_property
    def by_class(self) -> dict[int, Counts]:
        """For the classes that occur in truth or prediction."""
        real: Counter[int] = Counter()
        predicted: Counter[int] = Counter()
        for (row, column), count in self.cells.items():
            real[row] += count
            predicted[column] += count
        total = real.total()
        found = {}
        for i in sorted((real.keys() | predicted.keys()) - self.void):
            tp = self.cells.get((i, i), 0)
            fp = predicted[i] - tp
            fn = real[i] - tp
            found[i] = Counts(tp, fp, fn, total - tp - fp - fn)
        return found

    @property
    def averaged(self) -> dict[int, float]:
        wanted = self.by_class if self.mean_over is None else self.mean_over
        return {i: counts.iou for i, counts in self.by_class.items() if i in wanted}

    def _sums(self, ids: Sequence[int]) -> Array:
        """(3, ids): the right, the real and the predicted pixels."""
        counts = (self.by_class.get(i, Counts(0, 0, 0, 0)) for i in ids)
        return np.array([(c.tp, c.tp + c.fn, c.tp + c.fp) for c in counts], float).reshape(-1, 3).T

    def _totals(self, sums: Array, ids: Sequence[int]) -> ClassTotals:
        is_averaged = [self.mean_over is None or i in self.mean_over for i in ids]
        right, real, predicted = np.moveaxis(sums, -2, 0)
        return ClassTotals(right, real, predicted, np.array(is_averaged, bool))

    @cached_property
    def totals(self) -> ClassTotals:
        ids = list(self.by_class)
        return self._totals(self._sums(ids), ids)

    @staticmethod
    def resampled(matrices: Sequence[Confusion], draws: Array, name: str) -> Array:
        ids = sorted({i for matrix in matrices for i in matrix.by_class})
        sums = np.tensordot(draws, [matrix._sums(ids) for matrix in matrices], 1)
        return getattr(matrices[0]._totals(sums, ids), name)

    @property
    def miou(self) -> float:
        return float(self.totals.miou)

    @property
    def accuracy(self) -> float:
        return float(self.totals.accuracy)

    @property
    def mean_accuracy(self) -> float:
        return float(self.totals.mean_accuracy)

    @property
    def fwiou(self) -> float:
        return float(self.totals.fwiou)

    @property
    def kappa(self) -> float:
        return float(self.totals.kappa)

    @cached_property
    def ids(self) -> list[int]:
        """The rows and columns of `matrix`; void comes last, if it was predicted."""
        return [*self.by_class, *sorted(self.void & {column for _, column in self.cells})]

    @property
    def matrix(self) -> Array:
        index = {class_id: i for i, class_id in enumerate(self.ids)}
        matrix = np.zeros((len(index), len(index)), np.int64)
        for (row, column), count in self.cells.items():
            matrix[index[row], index[column]] = count
        return matrix


@dataclass(frozen=True)
class OverlappingClasses(Confusion):
    """Classes that are each scored on their own mask, so that there is no matrix."""

    counts: dict[int, Counts]

    def __add__(self, other: Confusion) -> Confusion:
        counts = dict(self.counts)
        assert isinstance(other, OverlappingClasses)
        for class_id, more in other.counts.items():
            counts[class_id] = counts[class_id] + more if class_id in counts else more
        return replace(self, counts=counts)

    @cached_property
    def by_class(self) -> dict[int, Counts]:
        return {i: c for i, c in sorted(self.counts.items()) if c.tp + c.fp + c.fn}

    def _totals(self, sums: Array, ids: Sequence[int]) -> ClassTotals:
        return replace(super()._totals(sums, ids), has_matrix=False)

    @property
    def reason(self) -> str:
        return "classes that may overlap have no matrix" if self.averaged else ""
