"""Exact counts of pixel values."""

from collections import Counter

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
    # Files are narrowed as they are read, so that they never need Numba. Tensors stay wide.
    is_wide = max(first.itemsize, second.itemsize) == 8
    if is_wide and (small := _count_small_pairs(first, second)) is not None:
        return small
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


def _count_small_pairs(first: Array, second: Array) -> Counter[tuple[int, int]] | None:
    """None unless all values fit the table."""
    cells = _count_runs(first.reshape(-1), second.reshape(-1))
    if first.size and not len(cells):
        return None
    return Counter({(a, b): count for a, b, count in cells.tolist()})


@kernel
def _count_runs(first: Array, second: Array) -> Array:
    """A row for each pair, with its count. No rows if a value is outside −128 to 383."""
    # By value, its place in the order of appearance, from 1.
    places = np.zeros(512, np.int64)
    values = np.empty(512, np.int64)
    known = 0
    counts = np.zeros((32, 32), np.int64)
    start = 0
    while start < len(first):
        a = np.int64(first[start])
        b = np.int64(second[start])
        if not (-128 <= a < 384 and -128 <= b < 384):
            return np.empty((0, 3), np.int64)
        if places[a + 128] == 0 or places[b + 128] == 0:
            for value in (a, b):
                if places[value + 128] == 0:
                    values[known] = value
                    known += 1
                    places[value + 128] = known
            if known > len(counts):
                larger = np.zeros((2 * len(counts), 2 * len(counts)), np.int64)
                for row in range(len(counts)):
                    for column in range(len(counts)):
                        larger[row, column] = counts[row, column]
                counts = larger
        stop = start + 1
        while stop < len(first) and (first[np.uint64(stop)] == a) & (second[np.uint64(stop)] == b):
            stop += 1
        counts[places[a + 128] - 1, places[b + 128] - 1] += stop - start
        start = stop
    cells = np.empty((known * known, 3), np.int64)
    found = 0
    for row in range(known):
        for column in range(known):
            if counts[row, column]:
                cells[found, 0] = values[row]
                cells[found, 1] = values[column]
                cells[found, 2] = counts[row, column]
                found += 1
    return cells[:found]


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
