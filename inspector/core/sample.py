"""One tile with its truth and predictions, decoded and on one pixel grid."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from inspector.core.errors import InputError
from inspector.core.frozen import freeze_dicts
from inspector.core.shapes import Confidences, Shape
from inspector.core.softmax import Softmax
from inspector.core.words import name_key
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, Box

Colour = tuple[int, int, int]

# Stands for all the other classes, when a prediction speaks of the focus class alone.
REST = -2
# Where a side gives no class at all: void in a truth, and a miss in a prediction.
NO_CLASS = -3
BACKGROUND_NAMES = ("background", "_background_", "__background__", "bg")


@dataclass(frozen=True)
class Classes:
    """The classes of a data set."""

    ids: tuple[int, ...] = (0, 1)
    names: dict[int, str] = field(default_factory=dict)
    colours: dict[int, Colour] = field(default_factory=dict)
    void: frozenset[int] = frozenset()
    # A pixel can be of several classes, so each is scored on its own mask.
    may_overlap: bool = False

    def __post_init__(self) -> None:
        freeze_dicts(self)

    @property
    def background(self) -> int:
        return min(self.ids)

    @property
    def scored_ids(self) -> tuple[int, ...]:
        """Where classes may overlap, the background is no class."""
        return tuple(i for i in self.ids if i or not self.may_overlap)

    @property
    def are_many(self) -> bool:
        return len(self.ids) > 2

    @property
    def is_zero_background(self) -> bool:
        """Unless it is named as a thing like any other. A colour is no name."""
        name = self.names.get(0, "#")
        return name.startswith("#") or name.casefold() in BACKGROUND_NAMES

    def name(self, class_id: int, prefix: str = "class ") -> str:
        if class_id in self.void or class_id == NO_CLASS:
            return "void"
        return "the rest" if class_id == REST else self.names.get(class_id, f"{prefix}{class_id}")

    def find(self, wanted: int | str) -> int:
        """The id of a class given by id or by name."""
        if isinstance(wanted, int):
            return wanted
        for class_id in (*self.ids, *self.names):
            if name_key(self.name(class_id)) == name_key(wanted):
                return class_id
        raise self.unknown(wanted)

    def unknown(self, wanted: int | str) -> InputError:
        known = ", ".join(f"{i} ({self.names[i]})" if i in self.names else str(i) for i in self.ids)
        return InputError(f"There is no class {wanted!r}; the classes are {known}.")


@dataclass(frozen=True, eq=False)
class Side:
    """A truth or a prediction, in whichever forms it came."""

    # The hard pixels of one class.
    mask: Bitmap | None = None
    # Class ids. Beside probabilities, they are each pixel's best class.
    labels: Array | None = None
    # (planes, height, width); unsigned integers count as a share of their type's maximum.
    probability: Array | Softmax | Confidences | None = None
    # The class of the mask, or of each plane. None: whichever class is in focus.
    ids: tuple[int, ...] | None = None
    # Where each plane of probabilities is a sigmoid: the logits that it was made from.
    logits: Array | None = None
    # No plane is the background's. That is left where no class is above 0.5.
    has_implied_background: bool = False
    # Where classes may overlap: the hard pixels of each.
    masks: dict[int, Bitmap] | None = None
    # Polygons or run lengths, in the order of painting.
    shapes: tuple[Shape, ...] | None = None
    # For a truth, void that is not among its `labels`.
    void: Bitmap | None = None
    # A graph as (x1, y1, x2, y2) rows in pixels, clipped as it is scored; and as it was stored.
    lines: Array | None = None
    stored_lines: Array | None = None
    notices: tuple[str, ...] = ()

    @property
    def is_graph_only(self) -> bool:
        return self.mask is None and self.labels is None and self.probability is None


@dataclass(frozen=True, eq=False)
class Patch:
    """An edit: the pixels of `region`, its corner at (top, left), join or leave a class."""

    top: int
    left: int
    region: Array
    adds: bool
    class_id: int
    # For a what-if edit, the position of the model that it is of.
    model: int = 0

    @property
    def box(self) -> Box:
        height, width = self.region.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    @property
    def circle(self) -> tuple[tuple[float, float], float]:
        """Its centre as (x, y), and how far it reaches from there."""
        height, width = self.region.shape
        return (self.left + width / 2, self.top + height / 2), max(height, width) / 2


def patched(mask: Bitmap, patches: tuple[Patch, ...]) -> Bitmap:
    if not patches:
        return mask
    words = mask.words.copy()
    for patch in patches:
        first, indent = divmod(patch.left, 64)
        bits = Bitmap.where(np.pad(patch.region, ((0, 0), (indent, 0)))).words
        target = words[patch.box[0], first : first + bits.shape[1]]
        target[:] = target | bits if patch.adds else target & ~bits
    return Bitmap(words, mask.width)


@dataclass(frozen=True)
class Georeference:
    # An affine transform from pixel (x, y) to the coordinates of the CRS, which may be unknown.
    transform: Any
    crs: Any
    pixel_size: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    shape: tuple[int, int]
    truth: Side
    # The one that is scored: the first model's, until `scores.steps.models` puts in another.
    prediction: Side | None = None
    # Every model of the set by name, in order; None where its file is missing or does not load.
    models: dict[str, Side | None] = field(default_factory=dict)
    # Among several models: the sample as each has it when it is the only one.
    alone: dict[str, Sample] = field(default_factory=dict)
    # Where the models are shown on a common grid that is not this one's: the sample to score.
    scored_as: Sample | None = None
    valid: Bitmap | None = None
    classes: Classes = field(default_factory=Classes)
    default_focus: int = 1
    georeference: Georeference | None = None
    # In metres, where the files tell it.
    pixel_size: tuple[float, float] | None = None
    # Shapes in map coordinates with no raster are laid on a grid of the settings' pixel size.
    is_on_own_grid: bool = False
    # Where the grid's corner lies in the graph files' own pixel coordinates.
    corner: tuple[float, float] = (0, 0)
    prediction_edits: tuple[Patch, ...] = ()
    truth_edits: tuple[Patch, ...] = ()
    notices: tuple[str, ...] = ()
    # By name, why a model is not scored.
    errors: dict[str, InputError] = field(default_factory=dict)
