"""What the values of one role, and of a whole set, can mean."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from inspector.core.errors import InputError
from inspector.core.sample import Classes
from inspector.files.encoding.evidence import Evidence, ValuePattern
from inspector.files.encoding.majority import Majority
from inspector.files.formats.shapes import Label
from inspector.files.renumbering import Renumbering
from inspector.files.side_options import Answer, SideOptions, question
from inspector.files.sources import Role, model_of


@dataclass(frozen=True)
class Encoding:
    """How to turn one role's values into classes or probabilities."""

    # mask, labels, probability, logits or graph.
    kind: str
    description: str = field(compare=False)
    # A file with another pattern is reported and not scored.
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
    # How many classes have a plane. If they are independent, each is a mask or a sigmoid.
    planes: int = 1
    has_independent_planes: bool = False
    # The class of each plane, where it is not the plane's number.
    plane_ids: tuple[int, ...] | None = None
    # Class ids by packed colour, where colours rather than numbers tell the classes.
    by_colour: tuple[tuple[int, int], ...] | None = None
    # The colours' ids are only their order of brightness, which the other side need not share.
    has_guessed_ids: bool = False
    # Class ids by label, for polygons and run lengths.
    by_label: tuple[tuple[Label, int], ...] | None = None
    is_matched_by_name: bool = False
    # For each stray value, the id that it is taken for.
    strays: tuple[tuple[int, int], ...] = ()
    renumbering: Renumbering | None = None
    is_inverted: bool = False
    # The class of a mask or a single probability. None: the focus class.
    foreground_id: int | None = 1
    # The value that a mask's foreground is written with.
    peak: float = field(default=255, compare=False)
    # The same for a mask of two colours: the darker and the brighter, packed.
    tones: tuple[int, ...] = field(default=(), compare=False)

    @property
    def is_soft(self) -> bool:
        return self.kind in ("probability", "logits")

    @property
    def is_of_shapes(self) -> bool:
        return self.by_label is not None

    @property
    def has_ids(self) -> bool:
        """Whether a file gives each pixel a class, rather than marking one class."""
        return self.kind == "labels" or self.planes > 2 or self.has_independent_planes

    @property
    def is_of_focus_class(self) -> bool:
        """Whether it marks one of the set's many classes, without saying which."""
        return self.foreground_id is None and self.planes == 1 and self.kind != "labels"

    @property
    def foreground_ids(self) -> tuple[int, ...] | None:
        return None if self.foreground_id is None else (self.foreground_id,)

    def unlike(self, name: str, content: str) -> InputError:
        """The error for a file that does not fit."""
        return InputError(
            f"{name} holds {content}, unlike the rest of its set ({self.description}); save it in "
            "the same format as the others."
        )


@dataclass(frozen=True, eq=False)
class TruthEncoding:
    """The ground truth's encoding, with all that a model's is decided by."""

    encoding: Encoding
    options: SideOptions
    majority: Majority
    listed: Classes | None
    # Its classes, the ids that are void, and its pixels by class in the files seen so far.
    ids: frozenset[int]
    void: frozenset[int]
    pixels: Counter[int]

    @property
    def evidence(self) -> Evidence:
        return self.majority.evidence

    @property
    def names(self) -> dict[int, str]:
        """Those of its list of classes, or else of its shapes."""
        if self.listed:
            return dict(self.listed.names)
        return label_names(self.encoding) if self.options.kind in (None, "labels") else {}

    @property
    def ids_by_number(self) -> dict[int, int]:
        """For the class numbers of its shapes, which a model's results use too."""
        shapes = self.evidence.shape_format
        if shapes is None or shapes.counts_from_zero or self.options.is_one_class:
            return {}
        table = self.encoding.by_label or ()
        return {label.number: i for label, i in table if label.number is not None}

    def as_one_class(self) -> dict[str, Answer]:
        return {"All classes of the truth are foreground": self.options.as_keywords(kind="objects")}

    @property
    def has_labelled_classes(self) -> bool:
        """Whether its files say which class an object is of, as a plain mask does not."""
        if self.encoding.kind == "labels":
            return True
        shapes = self.evidence.shape_format
        if shapes is None or self.options.kind or self.evidence.labels.keys() <= {Label()}:
            return False
        # A table of run lengths with no classes is read as class 1, and a raster's polygons too.
        return bool(self.names) or shapes.counts_from_zero


@dataclass(frozen=True, eq=False)
class SetEncoding:
    by_role: dict[Role, Encoding]
    # The truth's classes; each model's with the truth's; and all of them together.
    truth_classes: Classes
    model_classes: dict[str, Classes]
    classes: Classes
    default_focus: int
    notices: tuple[str, ...] = ()
    # For each role that holds labels, its pixels by class in the files seen so far.
    pixels: dict[Role, Counter[int]] = field(default_factory=dict)
    # The classes that only one truth of a larger set has. They decide nothing.
    lone: frozenset[int] = frozenset()
    # By (sample, model): why that one prediction is not scored.
    misread: dict[tuple[str, str], str] = field(default_factory=dict)

    def __str__(self) -> str:
        has_one_model = len(self.by_role) == 2
        parts = []
        for role, encoding in self.by_role.items():
            name = "prediction" if has_one_model and role != "truth" else model_of(role) or role
            parts.append(f"{name}: {encoding.description}")
        if self.classes.may_overlap:
            parts.append("classes may overlap")
        return " · ".join(parts)

    def reads_as(self, other: SetEncoding, uses_focus: bool = True) -> bool:
        """Whether what was scored under `other` still holds, as after one more of many classes."""
        return (
            self.by_role == other.by_role
            and self._class_rules() == other._class_rules()
            and (not uses_focus or self.default_focus == other.default_focus)
        )

    def _class_rules(self) -> list[tuple[object, ...]]:
        """What scores use of the classes. Only overlapping classes are gone through one by one."""
        return [
            (c.void, c.background, c.are_many, c.ids if c.may_overlap else None)
            for c in (self.truth_classes, *self.model_classes.values())
        ]

    def is_same(self, other: SetEncoding) -> bool:
        """Whether a sample loads the same under both."""
        is_named_alike = (self.classes, self.notices) == (other.classes, other.notices)
        return self.reads_as(other) and is_named_alike and self.misread == other.misread


GRAPH = Encoding("graph", "graph")
LABELS = Encoding("labels", "class ids")
PALETTE = Encoding("labels", "palette of classes")
OBJECTS = Encoding("mask", "objects, all but 0 in front")

NAMES = {
    "mask": "A two-class mask",
    "labels": "Class ids",
    "probability": "Probabilities",
    "logits": "Logits",
    "objects": "Objects of one class: all but 0 is foreground",
}


def label_names(encoding: Encoding) -> dict[int, str]:
    """The names of the classes of shapes. Of two spellings, the first in the alphabet."""
    labels = reversed(encoding.by_label or ())
    return {i: label.name for label, i in labels if label.name and i > 0}


def kind_choices(options: SideOptions, *kinds: str) -> dict[str, Answer]:
    return {NAMES[kind]: options.as_keywords(kind=kind) for kind in kinds}


def field_choices(options: SideOptions, seen: Evidence) -> dict[str, Answer]:
    """For polygons that have no field with a usual name for classes."""
    return {
        f"The {options.side}'s classes are in the field {name}": options.as_keywords(field=name)
        for name in sorted(seen.possible_fields)
    }


def ask_for_kind(
    options: SideOptions, cause: str, *kinds: str, first: dict[str, Answer] | None = None
) -> InputError:
    return question(
        f"{cause}; say what it is with `{options.keyword('kind')}`: {' or '.join(kinds)}.",
        (first or {}) | kind_choices(options, *kinds),
        can_be_tried=True,
    )


def mask_split_at(split: float, peak: float) -> Encoding:
    return Encoding("mask", f"mask, split at {split:g}", split=split, peak=peak)
