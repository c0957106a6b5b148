"""What one role's values can mean."""

from __future__ import annotations

from dataclasses import dataclass, field

from inspector.core.errors import InputError
from inspector.files.encoding.evidence import ValuePattern
from inspector.files.renumbering import Renumbering
from inspector.files.side_options import Answer, SideOptions, question


@dataclass(frozen=True)
class Encoding:
    """How to turn one role's values into classes or probabilities."""

    # mask, labels, probability, logits or graph.
    kind: str
    description: str = field(compare=False)
    # A file that looks otherwise loses its row.
    patterns: frozenset[ValuePattern] = frozenset(ValuePattern)
    # A mask's foreground is above this; for colours, by brightness.
    split: float = 0
    # Files with a clear scale of their own are split at half of that instead.
    splits_each_file: bool = False
    # What stands for probability 1 in files of fractions, and in files of integers.
    fraction_scale: float = 1
    integer_scale: float = 255
    # Of logits: they are the logarithms of the probabilities, with nothing added.
    is_logarithm: bool = False
    # How many classes have a plane of scores.
    planes: int = 1
    # Class ids by packed colour, where colours rather than numbers tell the classes.
    by_colour: tuple[tuple[int, int], ...] | None = None
    # The colours' ids are only their order of brightness, which the other side need not share.
    has_guessed_ids: bool = False
    # For each stray value, the id that it is taken for.
    strays: tuple[tuple[int, int], ...] = ()
    renumbering: Renumbering | None = None
    is_inverted: bool = False
    # The class of a mask or a single probability. None: the focus class.
    foreground_id: int | None = 1
    # The class of each plane of scores, where it is not the plane's number.
    plane_ids: tuple[int, ...] | None = None
    # The value that a mask's foreground is written with.
    peak: float = field(default=255, compare=False)
    # The same for a mask of two colours: the darker and the brighter, packed.
    tones: tuple[int, ...] = field(default=(), compare=False)
    # The files hold polygons or run lengths.
    is_of_shapes: bool = field(default=False, compare=False)

    @property
    def is_soft(self) -> bool:
        return self.kind in ("probability", "logits")

    @property
    def has_ids(self) -> bool:
        """Whether a file gives each pixel a class, rather than marking one class."""
        # Shapes with confidences have no plane for the background.
        return self.kind == "labels" or self.planes + self.is_of_shapes > 2

    @property
    def is_of_focus_class(self) -> bool:
        """Whether it marks one of the set's many classes, without saying which."""
        return self.foreground_id is None and self.planes == 1 and self.kind != "labels"

    @property
    def foreground_ids(self) -> tuple[int, ...] | None:
        return None if self.foreground_id is None else (self.foreground_id,)


GRAPH = Encoding("graph", "graph")
LABELS = Encoding("labels", "class ids")
PALETTE = Encoding("labels", "palette of classes")
OBJECTS = Encoding("mask", "objects, all but 0 in front")

NAMES = {
    "mask": "A two-class mask",
    "labels": "Class ids",
    "probability": "Probabilities",
    "logits": "Logits",
    "objects": "Numbered objects: all but 0 is foreground",
}


def kind_choices(options: SideOptions, *kinds: str) -> dict[str, Answer]:
    return {NAMES[kind]: options.as_keywords(kind=kind) for kind in kinds}


def ask_for_kind(
    options: SideOptions, cause: str, *kinds: str, first: dict[str, Answer] | None = None
) -> InputError:
    return question(
        f"{cause}; say what it is with `{options.keyword('kind')}`: {' or '.join(kinds)}.",
        (first or {}) | kind_choices(options, *kinds),
    )


def mask_split_at(split: float, peak: float) -> Encoding:
    return Encoding("mask", f"mask, split at {split:g}", split=split, peak=peak)
