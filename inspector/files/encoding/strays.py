"""Values and colours that are accidents: a slip of the brush, or a blend along an edge."""

from itertools import combinations

import cv2
import numpy as np

from inspector.files.encoding.packing import unpack_all
from inspector.geometry import Array

# A value is rare in a file up to this share of its pixels, and strays together up to the next.
_RARE = 0.002
_ALL_STRAYS = 0.01
# So few pixels are a slip unless they fill a square of 2 × 2; more must lie scattered.
_A_SLIP = 16
# Of more rare values than this, none is looked at by itself.
_MOST_LOOKED_AT = 24
# Blends fringe the classes, so take at most this share; and lie this near the line between two.
_ALL_BLENDS = 0.25
_NEAR_A_BLEND = 6
_MOST_CLASS_COLOURS = 256


def stray_values(values: Array, counts: dict[int, int]) -> set[int]:
    rare = {value for value, count in counts.items() if count <= _RARE * values.size}
    if len(rare) <= _MOST_LOOKED_AT:
        rare = {value for value in rare if not _is_drawn(values, value, counts[value])}
    else:
        rare = {value for value in rare if counts[value] <= _A_SLIP}
    return rare if sum(counts[value] for value in rare) <= _ALL_STRAYS * values.size else set()


def _is_drawn(values: Array, value: int, count: int) -> bool:
    """Whether a value's pixels hang together, as those of a small object or a thin line do."""
    width = values.shape[1]
    at = np.flatnonzero(values.ravel() == value)[: 4 * _A_SLIP]
    is_beside = [np.isin(at + step, at) for step in (1, width, width + 1, width - 1)]
    if count <= _A_SLIP:
        return bool(np.logical_and.reduce(is_beside[:3]).any())
    return bool(np.logical_or.reduce(is_beside).mean() > 0.25)


def solid_values(values: Array) -> set[int]:
    """Those that somewhere fill a square of 3 × 3 pixels."""
    levels = values if values.dtype in (np.uint8, np.uint16) else values.astype(np.float32)
    square = np.ones((3, 3), np.uint8)
    is_flat = cv2.dilate(levels, square) == cv2.erode(levels, square)
    is_flat[:, 1:] &= (values[:, 1:] != values[:, :-1]) | ~is_flat[:, :-1].copy()
    return set(np.unique(values[is_flat]).tolist())


def stray_colours(packed: Array, counts: dict[int, int]) -> set[int]:
    if len(counts) <= 2:
        return set()
    solid = solid_values(packed)
    loose = sorted(counts.keys() - solid)
    if not loose or not 2 <= len(solid) <= _MOST_CLASS_COLOURS:
        return stray_values(packed, counts) - solid
    is_blend = _are_blends(unpack_all(loose), unpack_all(solid))
    # Where three classes meet, a blend lies between no two.
    few = min(_A_SLIP, _RARE * packed.size)
    found = {c for c, blend in zip(loose, is_blend, strict=True) if blend or counts[c] <= few}
    return found if sum(counts[colour] for colour in found) <= _ALL_BLENDS * packed.size else set()


def _are_blends(colours: Array, solid: Array) -> Array:
    found = np.zeros(len(colours), bool)
    for start, end in combinations(solid[:32], 2):
        step = end - start
        along = ((colours - start) @ step / (step @ step)).clip(0, 1)
        found |= np.linalg.norm(colours - start - along[:, None] * step, axis=1) <= _NEAR_A_BLEND
    return found
