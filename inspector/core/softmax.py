"""Scores of many classes: their probabilities, and the best class of each pixel."""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from inspector.geometry import Array

# Infinite logits would give NaN.
_LARGEST = 1e30


class Softmax:
    """Indexed like (planes, height, width). All the planes at once would double the memory."""

    def __init__(self, logits: Array) -> None:
        self.logits = logits
        self._last: tuple[int, Array] | None = None

    def __getitem__(self, index: int) -> Array:
        last = self._last
        if last is None or last[0] != index:
            weight = _weight(self.logits[index], self._highest)
            last = self._last = index, weight / self._total
        return last[1]

    def log_odds(self, index: int) -> Array:
        """One class against all others. It still tells pixels apart whose probability is 1."""
        others = [plane for i, plane in enumerate(self.logits) if i != index]
        highest = _finite(reduce(np.maximum, others))
        total = reduce(np.add, (_weight(plane, highest) for plane in others))
        return _finite(self.logits[index]) - highest - np.log(total)

    @cached_property
    def _highest(self) -> Array:
        return _finite(self.logits.max(axis=0))

    @cached_property
    def _total(self) -> Array:
        return reduce(np.add, (_weight(plane, self._highest) for plane in self.logits))


def _finite(logits: Array) -> Array:
    return logits.clip(-_LARGEST, _LARGEST)


def _weight(logits: Array, highest: Array) -> Array:
    return np.exp(_finite(logits) - highest)


def sigmoid(logits: Array) -> Array:
    # The exponent stays in range.
    return 1 / (1 + np.exp(-logits.clip(-80, 80)))


def best_class(planes: Sequence[Array] | Array, ids: Sequence[int]) -> tuple[Array, Array]:
    """The argmax and the maximum, plane by plane: NumPy's argmax first copies the whole stack."""
    best = planes[0].copy()
    labels = np.full(best.shape, ids[0], np.int32 if min(ids) < 0 else np.min_scalar_type(max(ids)))
    for class_id, plane in zip(ids[1:], planes[1:], strict=True):
        labels[plane > best] = class_id
        np.maximum(best, plane, out=best)
    return labels, best
