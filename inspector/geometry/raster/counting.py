"""Exact counts of pixel values."""

from collections import Counter
from typing import Any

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
    if max(first.itemsize, second.itemsize) == 8:
        # Files are narrowed as they are read, so that they never need Numba. Tensors stay wide.
        return as_counter(table_of_pairs(first, second))
    return _count_runs_of_pairs(first, second)


def table_of_pairs(first: Array, second: Array) -> Array:
    """The same as rows of (first value, second value, count). The fastest way, once Numba is up."""
    table = _count_byte_pairs(first.reshape(-1), second.reshape(-1))
    if len(table):
        return table
    counts = _count_runs_of_pairs(first, second) if first.size else {}
    return np.array([(*pair, count) for pair, count in counts.items()], np.int64).reshape(-1, 3)


def as_counter(table: Array) -> Counter[tuple[int, int]]:
    return Counter({(a, b): count for a, b, count in table.tolist()})


def _count_runs_of_pairs(first: Array, second: Array) -> Counter[tuple[int, int]]:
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


@kernel
def _count_byte_pairs(first: Array, second: Array) -> Array:
    """Rows of (first, second, count). There are none if a side's values span more than a byte."""
    counts = np.zeros(65536, np.int32)
    # The two low bytes of each pair. Four of them are compared at once.
    keys = np.empty(4096, np.uint16)
    fours = keys.view(np.uint64)
    low_a: Any = 2**62
    high_a: Any = -(2**62)
    low_b, high_b = low_a, high_a
    for start in range(0, len(first), len(keys)):
        a = first[start : start + len(keys)]
        b = second[start : start + len(keys)]
        for i in range(len(a)):
            x = np.int64(a[i])
            y = np.int64(b[i])
            low_a, high_a = min(low_a, x), max(high_a, x)
            low_b, high_b = min(low_b, y), max(high_b, y)
            keys[i] = (x & 255) << 8 | y & 255
        run = 0
        for i in range(len(a) // 4):
            run += 1
            if i + 1 == len(a) // 4 or fours[i] != fours[i + 1]:
                for j in range(4 * i, 4 * i + 4):
                    counts[keys[j]] += run
                run = 0
        for i in range(len(a) - len(a) % 4, len(a)):
            counts[keys[i]] += 1
    if not (0 <= high_a - low_a < 256 and 0 <= high_b - low_b < 256):
        return np.empty((0, 3), np.int64)
    table = np.empty(((high_a - low_a + 1) * (high_b - low_b + 1), 3), np.int64)
    found = 0
    for row in range(low_a, high_a + 1):
        for column in range(low_b, high_b + 1):
            count = counts[(row & 255) << 8 | column & 255]
            if count:
                table[found, 0], table[found, 1], table[found, 2] = row, column, count
                found += 1
    return table[:found].copy()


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
