"""What one role's values can mean, and the questions to ask when that is not clear."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from inspector.core.errors import AmbiguousInput


@dataclass(frozen=True)
class Encoding:
    """How to turn one role's values into classes or probabilities."""

    kind: str
    description: str = field(compare=False)
    # A mask's foreground is above this; for colours, by brightness.
    split: float = 0
    # Files that peak at 1 are split at a half instead.
    has_unit_files: bool = False
    # What stands for probability 1 in files of floats, and in files of integers.
    scales: tuple[int, int] = (1, 255)
    # How many classes have a plane of scores.
    planes: int = 1
    # Class ids by packed colour, where colours rather than numbers tell the classes.
    by_colour: tuple[tuple[int, int], ...] | None = None
    # The class of a mask or a single probability. None: the focus class.
    foreground_id: int | None = 1
    # The class of each plane of scores, where it is not the plane's number.
    plane_ids: tuple[int, ...] | None = None
    # The value that a mask's foreground is written with.
    peak: float = field(default=255, compare=False)

    @property
    def is_soft(self) -> bool:
        return self.kind in ("probability", "logits")

    @property
    def foreground_ids(self) -> tuple[int, ...] | None:
        return None if self.foreground_id is None else (self.foreground_id,)


GRAPH = Encoding("graph", "graph")
LABELS = Encoding("labels", "class ids")
PALETTE = Encoding("labels", "palette of classes")
NONZERO = Encoding("mask", "mask, all but 0 in front")

_CHOICES = {
    "mask": "A two-class mask",
    "labels": "Class ids",
    "probability": "Probabilities",
    "logits": "Logits",
}


def ask(role: str, name: str, cause: str, *kinds: str) -> AmbiguousInput:
    option = f"{role}_kind"
    return AmbiguousInput(
        f"{name} {cause}; say what it is with `{option}`: {' or '.join(kinds)}.",
        {_CHOICES[kind]: {option: kind} for kind in kinds},
    )


def ask_for_channels(name: str, roles: list[str], count: int = 3) -> AmbiguousInput:
    options = [f"{role}_channel" for role in roles]
    labels = ["red (0)", "green (1)", "blue (2)"] if count == 3 else range(min(count, 12))
    return AmbiguousInput(
        f"{name} holds different maps in its {count} channels; choose one with "
        "`truth_channel` and `prediction_channel`, which count from 0 (R 0, G 1, B 2).",
        {f"Channel {label}": dict.fromkeys(options, i) for i, label in enumerate(labels)},
    )


def are_spaced_greys(values: set[int]) -> bool:
    steps = [b - a for a, b in pairwise(sorted(values))]
    return len(steps) > 1 and min(steps) >= 8 and max(steps) - min(steps) <= 2


def is_clean_mask(values: set[int]) -> bool:
    return any(values <= {0, top} for top in (1, 255, 65535))


def is_two_tone(values: set[int]) -> bool:
    """Nearly black and nearly white, as a GIF's palette often has them."""
    return len(values) == 2 and 0 < min(values) <= 4 and 250 <= max(values) < 255


def clean_mask(values: set[int]) -> Encoding:
    return Encoding("mask", f"0/{max(values | {1})} mask", peak=max(values - {0}, default=255))


def split_mask(peak: float) -> Encoding:
    return Encoding("mask", f"mask, split at {peak / 2:g}", split=peak / 2, peak=peak)
