"""The options that say how to read one side, and the questions that they answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError, OpenReading
from inspector.files.inputs import Inputs
from inspector.files.sources import Role, model_of

# For each value: the truth's option and the prediction's.
_VALUES = {
    "suffix": ("truth_suffix", "prediction_suffix"),
    "layer": ("truth_layer", "prediction_layer"),
    "field": ("truth_field", "prediction_field"),
    "kind": ("truth_kind", "prediction_kind"),
    "channel": ("truth_channel", "prediction_channel"),
    "nodata": ("truth_nodata", "prediction_nodata"),
    "renumber": ("renumber_truth", "renumber_prediction"),
    "scale": ("", "prediction_scale"),
    "colour_map": ("", "colour_map"),
    "letterbox": ("", "letterbox"),
}
# Options that list the sides which they apply to.
_SWITCHES = ("no_background", "invert", "swap_red_blue", "transpose", "flip_rows", "flip_columns")

# Keywords of the API that answer a question; None where that would undo what was given.
Answer = dict[str, Any] | None


@dataclass(frozen=True, eq=False)
class SideOptions:
    """One role's share of the inputs."""

    role: Role
    inputs: Inputs
    is_one_of_several: bool = False

    suffix: str | None = None
    layer: str | None = None
    field: str | None = None
    kind: str | None = None
    channel: int | None = None
    nodata: str | None = None
    renumber: str | None = None
    scale: float | None = None
    colour_map: str | None = None
    letterbox: str | None = None
    no_background: bool = False
    invert: bool = False
    swap_red_blue: bool = False
    transpose: bool = False
    flip_rows: bool = False
    flip_columns: bool = False

    @classmethod
    def of(cls, role: Role, inputs: Inputs, models: Sequence[str]) -> SideOptions:
        model = model_of(role)
        if not model and role != "truth":
            return cls(role, inputs)
        found: dict[str, Any] = {}
        for name, (of_truth, of_prediction) in _VALUES.items():
            value = getattr(inputs, of_prediction if model else of_truth, None)
            found[name] = value.get(model, value.get("")) if isinstance(value, dict) else value
        names = {"both", "prediction", model} if model else {"both", "truth"}
        found |= {name: bool(names & set(getattr(inputs, name))) for name in _SWITCHES}
        return cls(role, inputs, bool(model) and len(models) > 1, **found)

    @property
    def is_truth(self) -> bool:
        return not model_of(self.role)

    @property
    def is_turned(self) -> bool:
        return self.transpose or self.flip_rows or self.flip_columns

    @property
    def is_one_class(self) -> bool:
        """Whether the kind that was given makes all foreground one class."""
        return self.kind in ("mask", "objects")

    @property
    def has_independent_planes(self) -> bool:
        """Whether each plane of a file is one class's own mask or sigmoid."""
        return self.no_background or self.inputs.multi_label

    @property
    def side(self) -> str:
        return "truth" if self.is_truth else "prediction"

    def keyword(self, name: str) -> str:
        return _VALUES[name][0 if self.is_truth else 1]

    def as_keywords(self, **changes: Any) -> Answer:
        """The keywords that make these changes, for this side alone, on top of what is given.

        None if one of them was given already.
        """
        given = (getattr(self, name) for name in changes)
        is_new = all(value is None or value is False for value in given)
        return self.as_correction(**changes) if is_new else None

    def as_correction(self, **changes: Any) -> dict[str, Any]:
        """The keywords that make these changes, in place of what was given."""
        model = model_of(self.role) if self.is_one_of_several else ""
        answer: dict[str, Any] = {}
        for name, value in changes.items():
            if name in _SWITCHES:
                answer[name] = [*getattr(self.inputs, name), model or self.side]
                continue
            given = getattr(self.inputs, self.keyword(name))
            if model:
                by_model = given if isinstance(given, dict) else {"": given}
                value = {key: v for key, v in (by_model | {model: value}).items() if v is not None}
            elif isinstance(given, dict):
                value = {model_of(self.role): value}
            answer[self.keyword(name)] = value
        return answer


def together(*answers: Answer) -> Answer:
    merged: dict[str, Any] = {}
    for answer in answers:
        if answer is None:
            return None
        merged |= answer
    return merged


def question(message: str, choices: dict[str, Answer], can_be_tried: bool = False) -> InputError:
    """With the choices that are left open, in their order. With none, it is a plain error.

    If the choices `can_be_tried`, they are ordered by how well they agree with the truth.
    """
    kind = OpenReading if can_be_tried else AmbiguousInput
    possible = {label: answer for label, answer in choices.items() if answer}
    return kind(message, possible) if possible else InputError(message)


def check_model_names(inputs: Inputs, models: Sequence[str]) -> None:
    named = {name: getattr(inputs, name) for name in _SWITCHES}
    for _, keyword in _VALUES.values():
        if isinstance(value := getattr(inputs, keyword), dict):
            named[keyword] = filter(None, value)
    for keyword, names in named.items():
        sides = ("truth", "prediction", "both") if keyword in _SWITCHES else ()
        for name in names:
            if name not in (*sides, *models):
                known = ", ".join(dict.fromkeys((*sides, *models)))
                raise InputError(f"`{keyword}` names {name!r}; choose from {known}.")
