"""How the pictures are drawn, whatever they show."""

from dataclasses import dataclass
from typing import NamedTuple

from inspector.core.layers import Lines, Point
from inspector.core.view import Region

# In pixels: the least that is shown around a place, and the margin beyond its reach.
_LEAST_HALF_SIDE = 70.0
_MARGIN = 45


class Ring(NamedTuple):
    """A place to draw the eye to, and the very line in it that is meant."""

    place: Point
    radius: float
    line: Lines | None = None


@dataclass(frozen=True)
class Style:
    opacity: float = 0.9
    legend: bool = True
    scale_bar: bool = True
    scores: bool = False
    # The photo alone.
    bare: bool = False
    # The size of lines and text; larger for a talk.
    size: float = 1.0
    # The numbers are of older settings.
    pending: bool = False
    ring: Ring | None = None


def region_around(place: Point, reach: float) -> Region:
    """A place with enough of its surroundings to judge it by."""
    half = max(_LEAST_HALF_SIDE, 1.15 * reach + _MARGIN)
    return place[0] - half, place[1] - half, 2 * half, 2 * half
