"""The connected pieces of a mask."""

from __future__ import annotations

import cv2
import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.raster.bitmap import Bitmap


def numbered(mask: Bitmap) -> Array:
    """For each pixel, the number of its 8-connected piece, from 1."""
    return cv2.connectedComponents(mask.uint8(), connectivity=8)[1]


def pieces_holding(mask: Bitmap, *others: Bitmap) -> Bitmap:
    """The 8-connected pieces of a mask that hold a pixel of each of the others."""
    for other in others:
        reached = mask.words & other.words
        _flood(mask.words, reached)
        mask = Bitmap(reached, mask.width)
    return mask


@kernel
def _flood(mask: Array, reached: Array) -> None:
    """Spreads `reached` through `mask`, 64 pixels at a time. Both are packed (height, words)."""
    height, words = mask.shape
    one = np.uint64(1)
    last = np.uint64(63)
    is_waiting = np.zeros((height, words), np.bool_)
    stack = np.empty(height * words, np.int64)
    for start in range(height * words):
        stack[0] = start
        depth = 1
        while depth:
            depth -= 1
            row, i = divmod(stack[depth], words)
            is_waiting[row, i] = False
            if not reached[row, i]:
                continue
            filled = reached[row, i] = _whole_runs(mask[row, i], reached[row, i])
            # What it touches of the word to its left, of its own, and of that to its right.
            touched = (filled << last, filled | filled << one | filled >> one, filled >> last)
            for y in range(max(0, row - 1), min(height, row + 2)):
                for x in range(max(0, i - 1), min(words, i + 2)):
                    new = touched[x - i + 1] & mask[y, x] & ~reached[y, x]
                    reached[y, x] |= new
                    if new and not is_waiting[y, x]:
                        is_waiting[y, x] = True
                        stack[depth] = y * words + x
                        depth += 1


@kernel
def _whole_runs(word: np.uint64, seeds: np.uint64) -> np.uint64:
    """The runs of set bits in a word that hold a seed, found in steps that double."""
    rising = falling = word
    for power in range(6):
        step = np.uint64(1 << power)
        seeds |= rising & seeds << step | falling & seeds >> step
        rising &= rising << step
        falling &= falling >> step
    return seeds


def without_small_pieces(mask: Bitmap, least_area: int) -> Bitmap:
    pixels = mask.array().copy()
    pieces = numbered(mask)[pixels]
    pixels[pixels] = (np.bincount(pieces) >= least_area)[pieces]
    return Bitmap.where(pixels)


def rim(mask: Bitmap) -> Bitmap:
    """The pixels that have a 4-neighbour outside the mask, within the picture."""
    return mask & (~mask).dilated(1)
