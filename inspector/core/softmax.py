"""Probabilities of many classes, made from their logits one class at a time."""

from functools import cached_property, reduce

import numpy as np

from inspector.geometry import Array

# Infinite logits would give NaN.
_LARGEST = 1e30


class Softmax:
    """Indexed like (planes, height, width). All the planes at once would double the memory."""

    def __init__(self, logits: Array) -> None:
        self._logits = logits
        self._last: tuple[int, Array] | None = None

    def __getitem__(self, index: int) -> Array:
        last = self._last
        if last is None or last[0] != index:
            last = self._last = index, self._weight(self._logits[index]) / self._total
        return last[1]

    @cached_property
    def _highest(self) -> Array:
        return self._logits.max(axis=0).clip(-_LARGEST, _LARGEST)

    @cached_property
    def _total(self) -> Array:
        return reduce(np.add, map(self._weight, self._logits))

    def _weight(self, logits: Array) -> Array:
        return np.exp(logits.clip(-_LARGEST, _LARGEST) - self._highest)
