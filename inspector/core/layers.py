"""What a score shows, as plain arrays in pixel coordinates. Drawing is the window's business."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass

from inspector.core.sample import Colour
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap

Point = tuple[float, float]

# These three stay apart under all three colour-vision deficiencies.
FOUND = (0x5C, 0xFF, 0xC0)
MISSED = (0xE8, 0x32, 0x1E)
EXTRA = (0x3D, 0x7B, 0xFF)
MUTED_MISSED = (0x8F, 0x5A, 0x52)
MUTED_EXTRA = (0x55, 0x6A, 0x9A)
NEUTRAL = (0xA8, 0xAD, 0xB5)
TRUTH = (0xFF, 0xFF, 0xFF)
PREDICTION = (0xFF, 0xC8, 0x45)
HIGHLIGHT = (0xFF, 0x7A, 0xF5)
VOID = (0x3A, 0x3D, 0x44)
NO_PHOTO = (34, 37, 43)
# From little to much, for amounts that are neither right nor wrong.
RAMP = ((0x6B, 0x5B, 0x95), (0xB0, 0x6A, 0xB3), (0xF2, 0x9E, 0x6B), (0xFF, 0xE9, 0x7A))
# Curves are neither right nor wrong, so they avoid the overlay's three colours.
CURVE_COLOURS = ("#8f98a6", "#e69f00", "#cc79a7", "#19a7bd", "#9467e0", "#a3a324", "#b5703c")
# The parts of a loss.
CAUSES = {
    "missed": MISSED,
    "cut": RAMP[2],
    "invented": EXTRA,
    "joined": RAMP[1],
    "length": NEUTRAL,
    "boundary": RAMP[3],
    "extent": RAMP[2],
    "segment": RAMP[1],
}


@dataclass(frozen=True, eq=False)
class Mark:
    """Something drawn in one colour. With a label it has a line in the legend."""

    label: str
    colour: Colour
    _: KW_ONLY
    # What the legend says it amounts to: a count, or text.
    amount: int | str | None = None


@dataclass(frozen=True, eq=False)
class Area(Mark):
    mask: Bitmap
    # It lets most of the photo through.
    is_light: bool = False


@dataclass(frozen=True, eq=False)
class Centreline(Mark):
    """Pixels of thin lines, drawn at least `width` screen points wide."""

    mask: Bitmap
    width: float


@dataclass(frozen=True, eq=False)
class Lines(Mark):
    segments: Array
    width: float


@dataclass(frozen=True, eq=False)
class Dots(Mark):
    xy: Array
    diameter: float
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Ticks(Mark):
    """Short strokes across a line that runs in `directions`."""

    xy: Array
    directions: Array


@dataclass(frozen=True, eq=False)
class Shading(Mark):
    """A uint8 picture with 256 RGBA rows of colours. It may be thinned out, so holds no errors."""

    codes: Array
    colours: Array
    # By code. The legend lists those that are in view.
    names: dict[int, str] | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """A ROC curve and the point that the threshold picks on it."""

    x: Array
    y: Array
    point: Point
    is_weighted: bool = True

    @property
    def axes(self) -> tuple[str, str]:
        return ("wFPR", "wTPR") if self.is_weighted else ("FPR", "TPR")

    @property
    def shown_side(self) -> float:
        """Good models all live in the top left corner, so a plot closes in on it."""
        distance = math.dist((0, 1), self.point)
        return next((side for side in (0.2, 0.5) if distance < 0.85 * side), 1.0)


@dataclass(frozen=True)
class Quantity:
    symbol: str
    value: float
    colour: Colour | None = None
    # In a card's bar: the layer's mode that lights this part.
    mode: int | None = None


@dataclass(frozen=True)
class Fraction:
    above: tuple[str | Quantity, ...]
    below: tuple[str | Quantity, ...]


@dataclass(frozen=True)
class Formula:
    """`name` = `terms` = `value`, set once with the symbols and once with their values."""

    name: str
    terms: tuple[str | Quantity | Fraction, ...]
    value: float


def amounts(marks: Iterable[Mark]) -> tuple[Quantity, ...]:
    return tuple(Quantity(m.label, m.amount, m.colour) for m in marks if isinstance(m.amount, int))


def share(name: str, value: float, part: Quantity, *others: Quantity) -> Formula:
    """The formula part / (part + others)."""
    whole: tuple[str | Quantity, ...] = (part,)
    for other in others:
        whole += ("+", other)
    return Formula(name, (Fraction((part,), whole),), value)


@dataclass(frozen=True)
class Choice:
    """What the user has picked within one layer."""

    mode: int = 0
    clicks: tuple[Point, ...] = ()
    # A (truth, prediction) cell of the confusion matrix.
    cell: tuple[int, int] | None = None


@dataclass(frozen=True, eq=False)
class Layer:
    """Marks in the order of drawing: where they meet, the later one wins."""

    marks: tuple[Mark, ...]
    formulas: tuple[Formula, ...] = ()
    # What the clicks picked, worked out.
    note: str = ""
    curve: Curve | None = None
    # What is at a point, or within some pixels of it. Cheap enough for every move of the mouse.
    describe: Callable[[Point, float], str] | None = None
