"""Probabilities counted by value, for the truth's two classes, in bounded room."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.core.softmax import sigmoid
from inspector.geometry import Array

_HALF = int(np.float32(0.5).view(np.int32))


def keys_of(probabilities: Array) -> Array:
    """Integers in the same order, and as fine near 1 as near 0, where models put most pixels."""
    return _keys(np.abs(np.minimum(probabilities, 1 - probabilities)), probabilities > 0.5)


def keys_of_logits(logits: Array) -> Array:
    return _keys(sigmoid(-np.abs(logits.astype(float))), logits > 0)


def _keys(to_nearest_end: Array, is_high: Array) -> Array:
    bits = to_nearest_end.astype(np.float32).view(np.int32)
    return np.where(is_high, 2 * _HALF - bits, bits)


@dataclass(frozen=True, eq=False)
class Histogram:
    # Rising; each is a key of `keys_of` less its last `shift` bits.
    keys: Array
    # (2, keys): of the background, and of the class.
    counts: Array
    shift: int = 0

    def within(self, most_bins: int) -> Histogram:
        """With the narrowest bins that are so few."""
        changes = self.keys[1:] ^ self.keys[:-1]
        more = 0
        while np.count_nonzero(changes >> more) >= most_bins:
            more += 1
        starts = np.flatnonzero(np.append(True, changes >> more))[: len(self.keys)]
        counts = np.add.reduceat(self.counts, starts, axis=1)
        small = counts.astype(np.min_scalar_type(counts.max(initial=0)))
        return Histogram(self.keys[starts] >> more, small, self.shift + more)

    def counts_in(self, other: Histogram) -> Array:
        """Its counts in the bins of one that includes it."""
        bins = np.searchsorted(other.keys, self.keys >> (other.shift - self.shift))
        return np.array([np.bincount(bins, row, len(other.keys)) for row in self.counts])


def summed(histograms: Sequence[Histogram], most_bins: int) -> Histogram:
    shift = max(histogram.shift for histogram in histograms)
    keys = np.concatenate([histogram.keys >> (shift - histogram.shift) for histogram in histograms])
    counts = np.hstack([histogram.counts.astype(np.int64) for histogram in histograms])
    order = np.argsort(keys, kind="stable")
    return Histogram(keys[order], counts[:, order], shift).within(most_bins)
