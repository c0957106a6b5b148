"""Masks packed 64 pixels to a word, which makes set operations and counts nearly free."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, cached_property

import cv2
import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel

Box = tuple[slice, slice]

_STRIP = 2**19  # values
# With this many values, one core cannot fetch them from memory as fast as two.
_WORTH_TWO_THREADS = 2**24
_ONE = np.uint64(1)
_LAST = np.uint64(63)


def strips(shape: tuple[int, ...], size: int = _STRIP) -> Iterator[slice]:
    """Runs of rows small enough for their temporary arrays to stay in the processor's cache."""
    rows = max(1, size // shape[1])
    return (slice(top, top + rows) for top in range(0, shape[0], rows))


def box_around(rows: Array, columns: Array, margin: int, shape: tuple[int, int]) -> Box:
    """The bounding box of some pixels, widened by `margin` but kept inside `shape`."""
    return (
        slice(max(0, int(rows.min()) - margin), min(shape[0], int(rows.max()) + margin + 1)),
        slice(max(0, int(columns.min()) - margin), min(shape[1], int(columns.max()) + margin + 1)),
    )


@dataclass(frozen=True, eq=False)
class Bitmap:
    """An immutable mask. Column c is bit c % 64 of word c // 64; bits past `width` are 0."""

    words: Array
    width: int
    _reductions: dict[int, Bitmap] = field(default_factory=dict, repr=False)

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Bitmap:
        return cls(np.zeros((shape[0], -(-shape[1] // 64)), np.uint64), shape[1])

    @classmethod
    def where(cls, values: Array, test: Callable[[Array], Array] = lambda v: v != 0) -> Bitmap:
        """The pixels whose values pass `test`."""
        bitmap = cls.empty(values.shape)
        target = bitmap.words.view(np.uint8)[:, : -(-bitmap.width // 8)]

        def pack(rows: slice) -> None:
            target[rows] = np.packbits(test(values[rows]), axis=1, bitorder="little")

        if values.size < _WORTH_TWO_THREADS:
            list(map(pack, strips(values.shape)))
        else:
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(pack, strips(values.shape, 4 * _STRIP)))
        return bitmap

    @classmethod
    def of_pixels(cls, rows: Array, columns: Array, shape: tuple[int, int]) -> Bitmap:
        bitmap = cls.empty(shape)
        index = rows * bitmap.words.shape[1] + (columns >> 6)
        np.bitwise_or.at(bitmap.words.ravel(), index, _ONE << (columns & 63).astype(np.uint64))
        return bitmap

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), self.width

    @cached_property
    def count(self) -> int:
        return int(cv2.norm(self.words.view(np.uint8), cv2.NORM_HAMMING))

    def __and__(self, other: Bitmap) -> Bitmap:
        return Bitmap(self.words & other.words, self.width)

    def __or__(self, other: Bitmap) -> Bitmap:
        return Bitmap(self.words | other.words, self.width)

    def __sub__(self, other: Bitmap) -> Bitmap:
        words = ~other.words
        words &= self.words
        return Bitmap(words, self.width)

    def __xor__(self, other: Bitmap) -> Bitmap:
        return Bitmap(self.words ^ other.words, self.width)

    def __invert__(self) -> Bitmap:
        return self._trimmed(~self.words)

    def _trimmed(self, words: Array) -> Bitmap:
        words[:, -1] &= np.uint64(2**64 - 1 >> -self.width % 64)
        return Bitmap(words, self.width)

    def at(self, rows: Array, columns: Array) -> Array:
        return (self.words.view(np.uint8)[rows, columns >> 3] >> (columns & 7) & 1) != 0

    def has(self, row: int, column: int) -> bool:
        return bool(int(self.words[row, column >> 6]) >> (column & 63) & 1)

    def array(self, box: Box = (slice(None), slice(None))) -> Array:
        """The mask, or a box of it, as booleans."""
        return unpack(self.words[box[0]], *box[1].indices(self.width)[:2])

    def uint8(self) -> Array:
        """The mask as contiguous 0s and 1s, for OpenCV and the kernels."""
        return np.ascontiguousarray(self.array()).view(np.uint8)

    def pixels(self) -> tuple[Array, Array]:
        """Rows and columns of the set pixels, in reading order."""
        octets = self.words.view(np.uint8).ravel()
        used = np.flatnonzero(octets != 0)
        bits = np.flatnonzero(np.unpackbits(octets[used], bitorder="little").view(bool))
        rows, octet = np.divmod(used, 8 * self.words.shape[1])
        return rows[bits >> 3], octet[bits >> 3] * 8 + (bits & 7)

    def dilated(self, radius: int) -> Bitmap:
        """Dilation by `skimage.morphology.disk(radius)`, in time that grows as the radius."""
        return self.within(radius**2)

    def within(self, squared_distance: int) -> Bitmap:
        """The pixels that have one of the mask's at most so far away."""
        if squared_distance == 0:
            return self
        height, across = self.words.shape
        radius = min(math.isqrt(squared_distance), height - 1)
        reaches = np.array([math.isqrt(squared_distance - rise**2) for rise in range(radius + 1)])
        words = np.zeros((height, across), np.uint64)
        _spread(self.words, reaches, np.zeros((2, across + 2), np.uint64), words)
        return self._trimmed(words)

    def reduced(self, level: int) -> Bitmap:
        """Halved `level` times; a pixel is set where any under it is, so that none can vanish."""
        if level and level not in self._reductions:
            side = 2**level
            whole, rest = np.split(self.words, [len(self.words) // side * side])
            rows = np.bitwise_or.reduce(whole.reshape(-1, side, whole.shape[1]), axis=1)
            if len(rest):
                rows = np.vstack([rows, np.bitwise_or.reduce(rest)])
            self._reductions[level] = Bitmap(rows, self.width)._narrowed(level)
        return self._reductions[level] if level else self

    def _narrowed(self, level: int) -> Bitmap:
        """With its width halved `level` times."""
        if level == 0:
            return self
        if level >= 3:
            octets = self.words.view(np.uint8)[:, : -(-self.width // 8)]
            return Bitmap.where(octets)._narrowed(level - 3)
        pairs = _pairs().take(self.words.view(np.uint16))
        half = Bitmap.empty((len(pairs), -(-self.width // 2)))
        half.words.view(np.uint8)[:, : pairs.shape[1]] = pairs
        return half._narrowed(level - 1)


@kernel
def _spread(words: Array, reaches: Array, wide: Array, result: Array) -> None:
    """Sets in `result`, for each pixel of `words`, the row k above and below it to `reaches[k]`
    pixels each way. Both are packed masks. `wide` is (2, words + 2) of zeros, for scratch.
    """
    height, count = words.shape
    for row in range(height):
        now = reach = 0
        for i in range(count):
            wide[0, i + 1] = words[row, i]
        for rise in range(len(reaches) - 1, -1, -1):
            while reach < reaches[rise]:
                before = np.uint64(now)
                now = 1 - now
                for i in range(count):
                    word = wide[before, i + 1]
                    wide[np.uint64(now), i + 1] = (
                        word
                        | word << _ONE
                        | word >> _ONE
                        | wide[before, i] >> _LAST
                        | wide[before, i + 2] << _LAST
                    )
                reach += 1
            for target in (row - rise, row + rise):
                if 0 <= target < height:
                    for i in range(count):
                        result[np.uint64(target), i] |= wide[np.uint64(now), i + 1]


def unpack(words: Array, left: int, right: int) -> Array:
    """Columns `left` to `right` of packed rows, as booleans."""
    bits = np.unpackbits(words.view(np.uint8)[:, left >> 3 : -(-right // 8)], 1, bitorder="little")
    return bits[:, left & 7 : (left & 7) + right - left].view(bool)


@cache
def _pairs() -> Array:
    """For any 16 bits, the 8 bits that tell which of their pairs are not empty."""
    bits = np.unpackbits(np.arange(2**16, dtype="<u2").view(np.uint8), bitorder="little")
    return np.packbits(bits[::2] | bits[1::2], bitorder="little")
