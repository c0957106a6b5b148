"""How the pictures are drawn, whatever they show."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from inspector.core.layers import Lines, Point
from inspector.core.view import View
from inspector.files.formats.photos import Photo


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
    # Of the photo under layers: darker and greyer, so that their colours stand out.
    brightness: float = 0.7
    colour: float = 0.7
    # Areas have an outline and a light fill.
    outlines: bool = False
    # For a washed-out projector.
    contrast: bool = False
    # The margins are light.
    is_light: bool = False
    # The words stand beside the picture, and hints are left out.
    is_talk: bool = False
    # Where the truth gives way to the prediction, as the sample's x. None: in the middle.
    swipe: float | None = None
    # The points of a line or a polygon that is being drawn.
    sketch: tuple[Point, ...] = ()


def fitting_style(subject: str, photo: Photo | None) -> dict[str, Any]:
    """Regions would hide the photo if filled, and red errors are lost on a red photo."""
    is_red = photo is not None and photo.is_red
    return {"outlines": subject == "regions", "colour": 0.0 if is_red else Style.colour}


def ring_of(view: View) -> Ring | None:
    return Ring(view.ring[:2], view.ring[2]) if view.ring else None
