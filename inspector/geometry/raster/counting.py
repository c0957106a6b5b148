"""Exact counts of pixel values."""

from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.raster.bitmap import Bitmap, strips


def _runs(changes: Array) -> Array:
    """Where each run of equal pixels starts, and the last one ends."""
    return np.concatenate([[0], np.flatnonzero(changes) + 1, [len(changes) + 1]])


def count_values(values: Array) -> Counter[int]:
    """How often each value occurs in a 2-D array of integers."""
    if values.dtype not in (np.uint8, np.uint16):
        return Counter({value: n for (value, _), n in count_pairs(values, values).items()})
    levels = 256**values.itemsize
    counts = np.zeros(levels, np.int64)
    for rows in strips(values.shape):
        flat = values[rows].ravel()
        changes = flat[1:] != flat[:-1]
        if np.count_nonzero(changes) < len(flat) / 50:
            bounds = _runs(changes)
            found = np.bincount(flat[bounds[:-1]], np.diff(bounds), levels)
        else:
            # OpenCV counts in float32, which is exact within a strip.
            found = cv2.calcHist([values[rows]], [0], None, [levels], [0, levels]).ravel()
        counts += found.astype(np.int64)
    present = np.flatnonzero(counts)
    return Counter(dict(zip(present.tolist(), counts[present].tolist(), strict=True)))


def count_pairs(first: Array, second: Array) -> Counter[tuple[int, int]]:
    """How often each pair of values occurs at the same pixel of two label images."""
    counts: Counter[tuple[int, int]] = Counter()
    for rows in strips(first.shape):
        a, b = first[rows].ravel(), second[rows].ravel()
        # Labels come in long runs, and a run is counted in one step.
        bounds = _runs((a[1:] != a[:-1]) | (b[1:] != b[:-1]))
        a, b = a[bounds[:-1]].astype(np.int64), b[bounds[:-1]].astype(np.int64)
        low_a = int(a.min())
        low_b = int(b.min())
        span = int(b.max()) - low_b + 1
        keys = (a - low_a) * span + (b - low_b)
        names = None
        if keys.max() > 2**17:
            names, keys = np.unique(keys, return_inverse=True)
        totals = np.bincount(keys, np.diff(bounds)).astype(np.int64)
        present = np.flatnonzero(totals)
        a, b = np.divmod(present if names is None else names[present], span)
        pairs = zip((a + low_a).tolist(), (b + low_b).tolist(), strict=True)
        counts.update(dict(zip(pairs, totals[present].tolist(), strict=True)))
    return counts


def count_known_pairs(first: Array, second: Array, ids: Sequence[int]) -> Array | None:
    """(samples, ids, ids) counts for two batches; None if they hold any other value."""
    places = np.full(max(ids) + 1, -1)
    places[list(ids)] = range(len(ids))
    counts = np.zeros((len(first), len(ids), len(ids)), np.int64)
    flat = (np.ascontiguousarray(labels).reshape(len(labels), -1) for labels in (first, second))
    return counts if _count_runs(next(flat), next(flat), places, counts) else None


@kernel
def _count_runs(first: Array, second: Array, places: Array, counts: Array) -> bool:
    """Labels come in long runs, and a run is counted in one step."""
    for sample in range(len(first)):
        left = first[sample]
        right = second[sample]
        start = 0
        while start < len(left):
            a = left[start]
            b = right[start]
            if not (0 <= a < len(places) and 0 <= b < len(places)):
                return False
            if places[a] < 0 or places[b] < 0:
                return False
            stop = start + 1
            while stop < len(left) and (left[np.uint64(stop)] == a) & (right[np.uint64(stop)] == b):
                stop += 1
            counts[sample, places[a], places[b]] += stop - start
            start = stop
    return True


def weigh(mask: Bitmap, weights: Array) -> int:
    """The sum of uint16 weights over a mask."""
    return int(_weigh(mask.words, weights))


@kernel
def _weigh(words: Array, weights: Array) -> int:
    """`words` is a packed (height, words) mask, and `weights` (height, width). 0 if it is empty."""
    total = 0
    for row in range(len(words)):
        for i in range(words.shape[1]):
            word = words[row, i]
            if word:
                for bit in range(min(64, weights.shape[1] - 64 * i)):
                    is_set = np.int64(word >> np.uint64(bit) & np.uint64(1))
                    total += -is_set & weights[row, np.uint64(64 * i + bit)]
    return total
