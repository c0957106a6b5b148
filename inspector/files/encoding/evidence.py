"""What files show about the meaning of their values. Evidence adds up, in any order."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

import cv2
import numpy as np

from inspector.core import limits
from inspector.files.encoding.normalise import Form, Normalised, pack
from inspector.geometry import Array

# A mask's soft edge reaches this many pixels.
_FRINGE = np.ones((7, 7), np.uint8)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass
class Evidence:
    # Pixels by whole value, and by packed colour.
    values: Counter[int] = field(default_factory=Counter)
    colours: Counter[int] = field(default_factory=Counter)
    # Pixels by (index, packed colour). Their indices are in `values` too.
    palette: Counter[tuple[int, int]] = field(default_factory=Counter)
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
        self.palette.update(other.palette)
        self.low = min(self.low, other.low)
        self.high = max(self.high, other.high)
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

    @property
    def greys(self) -> Counter[int]:
        """Pixels by value, in the files that have no palette."""
        greys = self.values.copy()
        for (index, _), pixels in self.palette.items():
            greys[index] -= pixels
        return +greys

    def is_rare(self, form: Form) -> bool:
        return 2 * self.tally[form] < self.tally["files"]


def evidence_of(content: Normalised, role: str) -> Evidence:
    found = Evidence()
    form = content.form
    traits: list[object] = ["any", form, *["lossy"] * content.raster.lossy]
    found.tally["files"] = found.tally[form] = 1
    if form is Form.STACK:
        found.tally[len(content.values)] = 1
    if form is Form.COLOURS:
        found.colours.update(content.counts)
    elif content.values.dtype.kind == "f":
        traits += _note_fractions(found, content, role)
    elif form is not Form.PACKED:
        traits += _note_integers(found, content, role)
    found.traits = dict.fromkeys(traits, content.raster.name)
    return found


def _note_fractions(found: Evidence, content: Normalised, role: str) -> list[str]:
    values = content.values
    found.low = float(values.min())
    found.high = float(values.max())
    if content.form is Form.FRACTIONS:
        glimpse = values[::4, ::4]
        middle = 0 if found.low < -0.25 else 0.5 if found.high <= 1.25 else 128
        found.tally.update(front=int((glimpse > middle).sum()), seen=glimpse.size)
        if role == "truth" and math.isfinite(found.high):
            found.tally.update(_edges(values, found.high))
    return ["peaks at 1"] if 0.5 < found.high <= 1.25 else []


def _note_integers(found: Evidence, content: Normalised, role: str) -> list[str]:
    counts = content.counts
    raster = content.raster
    peak = max(counts)
    traits = {
        "countless": len(counts) > limits.CLASSES,
        "1 and 255": 1 in counts and 255 in counts,
        "peaks at 1": peak == 1 and not raster.lossy,
    }
    if traits["countless"]:
        # Some of them and both ends tell as much, and cost less to send and add up.
        found.values.update([*sorted(counts)[:: len(counts) // 256], peak])
    else:
        found.values.update(counts)
    if content.form is Form.PALETTE and (palette := raster.palette):
        found.palette.update({(i, pack(palette.get(i, (0, 0, 0)))): n for i, n in counts.items()})
    elif role == "truth" and (peak >= 128 or raster.lossy):
        found.tally["pixels"] = content.values.size
        if any(peak / 4 < value < peak * 3 / 4 for value in counts):
            found.tally.update(_edges(content.values, peak))
    return [trait for trait, has_it in traits.items() if has_it]


def _edges(values: Array, peak: float) -> dict[str, int]:
    """Where the middle greys lie.

    In a smoothed mask they only fringe the edges: they have black nearby, and are never flat.
    """
    dark = values <= peak / 4
    light = values >= peak * 3 / 4
    middle = ~(dark | light)
    near_black = cv2.dilate(dark.view(np.uint8), _FRINGE).view(bool)
    near_white = cv2.dilate(light.view(np.uint8), _FRINGE).view(bool)
    levels = values if values.dtype in (np.uint8, np.uint16) else values.astype(np.float32)
    flat = cv2.dilate(levels, _NEIGHBOURS) == cv2.erode(levels, _NEIGHBOURS)
    return {
        "bright": int(dark.size - np.count_nonzero(dark)),
        "middle": int(np.count_nonzero(middle)),
        "broad middle": int(np.count_nonzero(middle & ~near_black)),
        "flat middle": int(np.count_nonzero(middle & flat)),
        "fringe": int(np.count_nonzero(middle & near_black & near_white)),
    }
