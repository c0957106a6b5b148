"""What files show about the meaning of their values. Evidence adds up, in any order."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

import cv2
import numpy as np

from inspector.core import limits
from inspector.files.content import Content, Form, pack
from inspector.geometry import Array

# A mask's soft edge reaches this many pixels.
_FRINGE = np.ones((7, 7), np.uint8)


@dataclass
class Evidence:
    # Pixels by whole value, and by packed colour.
    values: Counter[int] = field(default_factory=Counter)
    colours: Counter[int] = field(default_factory=Counter)
    # The (index, packed colour) entries in use.
    palette: set[tuple[int, int]] = field(default_factory=set)
    # The range of the files that hold fractions.
    low: float = math.inf
    high: float = -math.inf
    # Files by form and by number of planes; pixels by where they lie (see `_edges`).
    tally: Counter[object] = field(default_factory=Counter)
    # For each trait that any file has, the first such file by name.
    traits: dict[object, str] = field(default_factory=dict)

    def add(self, other: Evidence) -> None:
        self.values.update(other.values)
        self.colours.update(other.colours)
        self.palette |= other.palette
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        self.tally.update(other.tally)
        for trait, name in other.traits.items():
            self.traits[trait] = min(name, self.traits.get(trait, name))

    @property
    def example(self) -> str:
        return self.traits.get("any", "")

    @property
    def has_fractions(self) -> bool:
        return self.low <= self.high

    @property
    def planes(self) -> int:
        """The most classes that any file has scores for."""
        return max((key for key in self.tally if isinstance(key, int)), default=1)


def evidence_of(content: Content, role: str) -> Evidence:
    found, values, form = Evidence(), content.values, content.form
    traits: list[object] = ["any", form, *["lossy"] * content.raster.lossy]
    found.tally.update({"files": 1, form: 1})
    if form is Form.STACK:
        found.tally[len(values)] = 1
    if form is Form.COLOURS:
        found.colours.update(content.counts)
    elif values.dtype.kind == "f":
        found.low, found.high = float(values.min()), float(values.max())
        if form is Form.FRACTIONS:
            glimpse = values[::4, ::4]
            middle = 0 if found.low < -0.25 else 0.5 if found.high <= 1.25 else 128
            found.tally.update(front=int((glimpse > middle).sum()), seen=glimpse.size)
            if role == "truth":
                found.tally.update(_edges(values, found.high))
    elif form is not Form.PACKED:
        counts = content.counts
        peak = max(counts)
        if len(counts) > limits.CLASSES:
            traits.append("countless")
            counts = {min(counts): 1, peak: 1}
        found.values.update(counts)
        if {1, 255} <= counts.keys():
            traits.append("1 and 255")
        if form is Form.PALETTE and (palette := content.raster.palette):
            found.palette = {(i, pack(palette.get(i, (0, 0, 0)))) for i in counts}
        elif role == "truth" and (peak >= 128 or content.raster.lossy):
            is_soft = any(peak / 4 < value < peak * 3 / 4 for value in content.counts)
            found.tally.update(_edges(values, peak) if is_soft else {})
    found.traits = dict.fromkeys(traits, content.raster.name)
    return found


def _edges(values: Array, peak: float) -> dict[str, int]:
    """How many pixels are bright or middle grey, and how many of the latter are far from black.

    In a smoothed mask, middle grey only fringes the edges: it always has black nearby.
    """
    middle = (values > peak / 4) & (values < peak * 3 / 4)
    near_black = cv2.dilate((values <= peak / 4).view(np.uint8), _FRINGE).view(bool)
    near_white = cv2.dilate((values >= peak * 3 / 4).view(np.uint8), _FRINGE).view(bool)
    return {
        "bright": int(np.count_nonzero(values > peak / 4)),
        "middle": int(np.count_nonzero(middle)),
        "broad middle": int(np.count_nonzero(middle & ~near_black)),
        "fringe": int(np.count_nonzero(middle & near_black & near_white)),
    }
