"""Zhang–Suen thinning that visits only the edge as it recedes, so large regions cost no more."""

from collections.abc import Callable
from functools import cache

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.raster.bitmap import Bitmap

# A pixel's state has a bit for each of these neighbours, one for itself, and one for "listed".
_COMPASS = ("nw", "n", "ne", "e", "se", "s", "sw", "w")
_IS_SET = 256
_IS_LISTED = 512

# The neighbourhoods in which scikit-image departs from the paper, by the halves that erase there.
_SPECIAL_CASES = {
    0b00: "se s, nw w",
    0b01: "nw n, n ne, ne e, nw n e, n ne e, nw n w, n ne w, nw s w, n sw w, n ne sw w",
    0b10: "e se, s sw, sw w, n e se, e se s, e s sw, se s w, s sw w, ne e s sw",
    0b11: "n e, e s, s w, n w",
}


def skeletonize(mask: Bitmap, checkpoint: Callable[[], None] = lambda: None) -> Bitmap:
    """The same pixels as `skimage.morphology.skeletonize` (Zhang and Suen 1984)."""
    framed = np.pad(mask.uint8(), 1)
    stride = framed.shape[1]
    steps = np.array([-1, 0, 1, 1, 1, 0, -1, -1]) + stride * np.array([-1, -1, -1, 0, 1, 1, 1, 0])
    states = np.zeros(framed.size, np.uint16)
    listed, to_erase = np.empty((2, mask.count), np.int32)
    count = _begin(framed.ravel(), stride, _erasing_halves(), states, listed)
    half = 0b01
    while count:
        checkpoint()
        count = _peel(states, steps, _erasing_halves(), half, listed, count, to_erase)
        half ^= 0b11
    return Bitmap.where(states.reshape(framed.shape)[1:-1, 1:-1], lambda state: state >= _IS_SET)


@cache
def _erasing_halves() -> Array:
    """For each set of neighbours, a bit for each half of a round that erases the pixel."""
    around = np.arange(256) >> np.arange(8)[:, None] & 1
    n, e, s, w = around[1::2]
    is_one_run = (around > np.roll(around, 1, axis=0)).sum(axis=0) == 1
    is_erasable = is_one_run & np.isin(around.sum(axis=0), range(2, 7))
    halves = is_erasable * (1 - (e & s & (n | w)) + 2 * (1 - (n & w & (e | s))))
    for erasing, neighbourhoods in _SPECIAL_CASES.items():
        for names in neighbourhoods.split(","):
            halves[sum(1 << _COMPASS.index(name) for name in names.split())] = erasing
    return halves.astype(np.uint8)


@kernel
def _begin(image: Array, stride: int, halves: Array, states: Array, listed: Array) -> int:
    """Fills `states` from a flat, framed image, lists the erasable pixels and counts them."""
    count = 0
    for at in range(stride, len(image) - stride):
        if image[at]:
            up, down = at - stride, at + stride
            around = image[up - 1] | image[up] << 1 | image[up + 1] << 2 | image[at + 1] << 3
            around |= image[down + 1] << 4 | image[down] << 5 | image[down - 1] << 6
            around |= image[at - 1] << 7
            states[at] = around | _IS_SET
            if halves[around]:
                states[at] |= _IS_LISTED
                listed[count] = at
                count += 1
    return count


@kernel
def _peel(
    states: Array,
    steps: Array,
    halves: Array,
    half: int,
    listed: Array,
    count: int,
    to_erase: Array,
) -> int:
    """One half of a round, on the first `count` of `listed`. Returns how many are listed after it.

    `steps` lead from a pixel to its eight neighbours, and `to_erase` is scratch.
    """
    kept = erased = 0
    for at in listed[:count]:
        erasing = halves[states[at] & 255]
        if erasing & half:
            states[at] = 0
            to_erase[erased] = at
            erased += 1
        elif erasing:
            listed[kept] = at
            kept += 1
        else:
            states[at] ^= _IS_LISTED
    # The neighbours hear of it only now, because all had to be judged as they were.
    for at in to_erase[:erased]:
        for side in range(8):
            neighbour = np.uint64(at + steps[side])
            state = states[neighbour] & ~(1 << (side ^ 4))
            if state >> 8 == 1 and halves[state & 255]:
                state |= _IS_LISTED
                listed[kept] = neighbour
                kept += 1
            states[neighbour] = state
    return kept
