"""How the pictures are drawn, whatever they show."""

from dataclasses import dataclass
from typing import NamedTuple

from inspector.core.layers import Lines, Point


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
    # The photo is darker and greyer under layers, so that their colours stand out.
    dims: bool = True
    # The points of a line or a polygon that is being drawn.
    sketch: tuple[Point, ...] = ()
