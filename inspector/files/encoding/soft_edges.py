"""Telling a mask with soft edges or noise from classes, and from a photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector.geometry import Array

# A mask's soft edge reaches this many pixels.
_FRINGE = np.ones((7, 7), np.uint8)
_NEIGHBOURS = np.ones((3, 3), np.uint8)
# More than this share of a kind of pixel is more than an accident.
_SOME = 0.1
# JPEG's noise stays this near to black and white, in levels of 255.
_NOISE = 5
# Class ids seldom fill so many of the greys.
_MANY_GREYS = 200
# A photo has more values than this, and this share of its neighbours differ.
_FEWEST_LEVELS = 32
_RESTLESS = 0.3


def _count(pixels: Array) -> int:
    return int(np.count_nonzero(pixels))


@dataclass(frozen=True)
class Greys:
    """Pixels by where they lie. Middle greys are those from a quarter to three of the peak."""

    pixels: int
    not_dark: int = 0
    middle: int = 0
    # Of the middle greys: those far from dark, in a flat area, and between dark and light.
    far_from_dark: int = 0
    flat: int = 0
    fringe: int = 0

    @classmethod
    def of(cls, values: Array, peak: float) -> "Greys":
        dark = values <= peak / 4
        light = values >= peak * 3 / 4
        middle = ~(dark | light)
        if not middle.any():
            return cls(values.size)
        near_dark = cv2.dilate(dark.view(np.uint8), _FRINGE).view(bool)
        near_light = cv2.dilate(light.view(np.uint8), _FRINGE).view(bool)
        levels = values if values.dtype in (np.uint8, np.uint16) else values.astype(np.float32)
        is_flat = cv2.dilate(levels, _NEIGHBOURS) == cv2.erode(levels, _NEIGHBOURS)
        return cls(
            pixels=values.size,
            not_dark=values.size - _count(dark),
            middle=_count(middle),
            far_from_dark=_count(middle & ~near_dark),
            flat=_count(middle & is_flat),
            fringe=_count(middle & near_dark & near_light),
        )

    @property
    def has_broad_middle(self) -> bool:
        return self.far_from_dark > _SOME * self.not_dark

    def are_edges(self, values: set[int]) -> bool:
        """Whether what lies between 0 and the peak is a mask's soft edges or its noise."""
        # Classes fill areas, or if they are scattered, much of the picture.
        if self.flat > _SOME * self.middle or self.middle > self.pixels / 4:
            return False
        is_thin = self.far_from_dark <= _SOME * self.middle
        if is_thin and (self.fringe > self.middle / 2 or has_noise_at_both_ends(values)):
            return True
        return len(values) > _MANY_GREYS and self.fringe > self.middle / 4


def has_noise_at_both_ends(values: set[int]) -> bool:
    """Noise spreads from black and from white, whereas high ids end anywhere."""
    peak = max(values)
    white = 255 if peak <= 255 else 65535
    reach = _NOISE * white // 255
    if not white - reach <= peak <= white:
        return False
    return any(0 < v <= reach for v in values) and any(0 < peak - v < reach for v in values)


def share_at_the_ends(counts: dict[int, int]) -> float:
    peak = max(counts)
    ends = sum(count for value, count in counts.items() if min(value, peak - value) <= _NOISE)
    return ends / sum(counts.values())


def is_continuous(values: Array, distinct: int) -> bool:
    """Whether the values change from pixel to pixel, or by small steps, as a photo's do."""
    if distinct <= _FEWEST_LEVELS or values.shape[1] < 2:
        return False
    steps = abs(np.diff(values[:: 1 + len(values) // 64].astype(np.int32)))
    changes = _count(steps)
    return changes > _RESTLESS * steps.size or _count(steps > 2) < _RESTLESS * changes
