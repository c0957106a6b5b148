"""Guo–Hall thinning, 64 pixels at a time."""

from collections.abc import Callable

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.raster.bitmap import Bitmap

# A call of the kernel looks at about this many words, in some tens of milliseconds.
_WORDS_IN_A_CALL = 20_000_000


def thin(mask: Bitmap, checkpoint: Callable[[], None] = lambda: None) -> Bitmap:
    """The same pixels as `skimage.morphology.thin` (Guo and Hall 1989, algorithm A1)."""
    height, words = mask.words.shape
    padded = np.zeros((height + 2, words + 2), np.uint64)
    padded[1:-1, 1:-1] = mask.words
    to_erase = np.zeros((2, words), np.uint64)
    changed_in = np.zeros(height + 2, np.int64)
    turns = 1 + _WORDS_IN_A_CALL // padded.size
    turn = 0
    while turn < changed_in.max() + 2:
        checkpoint()
        _thin(padded, to_erase, changed_in, turn, turn + turns)
        turn += turns
    return Bitmap(padded[1:-1, 1:-1].copy(), mask.width)


@kernel
def _thin(image: Array, to_erase: Array, changed_in: Array, turn: int, last_turn: int) -> None:
    """Thins `image` in place after `turn`, until two turns in a row erase nothing or `last_turn`.

    `image` is (height + 2, words + 2) uint64, packed and framed with zeros. `to_erase` is
    (2, words) of scratch: the pixels to erase in this row and the one before. `changed_in` has,
    for each row, the last turn that changed it. An empty image takes two turns.
    """
    one = np.uint64(1)
    last = np.uint64(63)
    height = image.shape[0] - 2
    words = image.shape[1] - 2
    last_change = turn
    while turn < min(last_change + 2, last_turn):
        turn += 1
        first_half = ~np.uint64(0) if turn % 2 else np.uint64(0)
        waiting = False
        for row in range(1, height + 2):
            now = row & 1
            before = ~row & 1
            found = np.uint64(0)
            # A row can change only if it or a neighbour did in the last two turns.
            if row <= height and (
                max(changed_in[row - 1], changed_in[row], changed_in[row + 1]) >= turn - 2
            ):
                up = np.uint64(row - 1)
                at = np.uint64(row)
                down = np.uint64(row + 1)
                for i in range(words):
                    n = image[up, i + 1]
                    here = image[at, i + 1]
                    s = image[down, i + 1]
                    ne = n >> one | image[up, i + 2] << last
                    e = here >> one | image[at, i + 2] << last
                    se = s >> one | image[down, i + 2] << last
                    nw = n << one | image[up, i] >> last
                    w = here << one | image[at, i] >> last
                    sw = s << one | image[down, i] >> last
                    a, b, c, d = ne | n, nw | w, sw | s, se | e
                    p, q, r, t = e | ne, n | nw, w | sw, s | se
                    # G1: the neighbours form exactly one piece.
                    c1, c2, c3, c4 = ~e & a, ~n & b, ~w & c, ~s & d
                    g1 = (c1 ^ c2 ^ c3 ^ c4) & ~(c1 & c2 | c3 & c4)
                    # G2: the smaller count of occupied neighbour pairs is 2 or 3.
                    g2 = (a & b | c & d | (a | b) & (c | d)) & (p & q | r & t | (p | q) & (r | t))
                    g2 &= ~(a & b & c & d & p & q & r & t)
                    # G3: the two halves of a round peel opposite sides.
                    g3 = ~(first_half & (a | ~se) & e | ~first_half & (c | ~nw) & w)
                    gone = here & g1 & g2 & g3
                    to_erase[now, i] = gone
                    found |= gone
            # The row above is erased only now, because this row had to see it unchanged.
            if waiting:
                for i in range(words):
                    image[row - 1, i + 1] &= ~to_erase[before, i]
                changed_in[row - 1] = last_change = turn
            waiting = found != 0
