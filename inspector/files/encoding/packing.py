"""Colours as single numbers, 0xRRGGBB, which can be counted and looked up like ids."""

from collections.abc import Iterable

import numpy as np

from inspector.core.sample import Colour
from inspector.geometry import Array

# A grey level times this is its packed colour.
GREY = 0x010101


def pack(colour: Colour) -> int:
    return colour[0] << 16 | colour[1] << 8 | colour[2]


def pack_planes(planes: Array) -> Array:
    red, green, blue = planes
    return (red.astype(np.int32) << 16) | (green.astype(np.int32) << 8) | blue


def unpack(packed: int) -> Colour:
    return packed >> 16 & 255, packed >> 8 & 255, packed & 255


def unpack_all(packed: Iterable[int] | Array) -> Array:
    """(n, 3) floats."""
    column = np.fromiter(packed, np.int64)[:, None]
    return (column >> (16, 8, 0) & 255).astype(np.float32)


def with_red_for_blue(packed: int) -> int:
    return pack(unpack(packed)[::-1])


def brightness(packed: int) -> int:
    red, green, blue = unpack(packed)
    return 299 * red + 587 * green + 114 * blue


def nearest_colours(colours: Array, known: Array) -> tuple[Array, Array]:
    """For each of (n, 3) colours: the index of the nearest known one, and how far off that is."""
    squared = (colours**2).sum(axis=1)[:, None] - 2 * colours @ known.T + (known**2).sum(axis=1)
    return squared.argmin(axis=1), np.sqrt(squared.min(axis=1).clip(0))
