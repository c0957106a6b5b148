"""The options that say how to read one side, and the questions that they answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError
from inspector.files.inputs import Inputs
from inspector.files.sources import model_of

# For each value: the truth's option and the prediction's.
_VALUES = {
    "suffix": ("truth_suffix", "prediction_suffix"),
    "kind": ("truth_kind", "prediction_kind"),
    "channel": ("truth_channel", "prediction_channel"),
    "nodata": ("truth_nodata", "prediction_nodata"),
    "renumber": ("renumber_truth", "renumber_prediction"),
    "scale": ("", "prediction_scale"),
    "colour_map": ("", "colour_map"),
    "letterbox": ("", "letterbox"),
}
# Options that list the sides which they apply to.
_SWITCHES = ("invert", "swap_red_blue", "transpose", "flip_rows", "flip_columns")

# Keywords of the API that answer a question; None where that would undo what was given.
Answer = dict[str, Any] | None


@dataclass(frozen=True, eq=False)
class SideOptions:
    """One role's share of the inputs."""

    role: str
    inputs: Inputs
    is_one_of_several: bool = False

    suffix: str | None = None
    kind: str | None = None
    channel: int | None = None
    nodata: str | None = None
    renumber: str | None = None
    scale: float | None = None
    colour_map: str | None = None
    letterbox: str | None = None
    invert: bool = False
    swap_red_blue: bool = False
    transpose: bool = False
    flip_rows: bool = False
    flip_columns: bool = False

    @classmethod
    def of(cls, role: str, inputs: Inputs, models: Sequence[str]) -> SideOptions:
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
    def side(self) -> str:
        return "truth" if self.is_truth else "prediction"

    def keyword(self, name: str) -> str:
        return _VALUES[name][0 if self.is_truth else 1]

    def as_keywords(self, **changes: Any) -> Answer:
        """The keywords that make these changes, for this side alone, on top of what is given."""
        model = model_of(self.role) if self.is_one_of_several else ""
        answer: dict[str, Any] = {}
        for name, value in changes.items():
            if getattr(self, name) is not None and getattr(self, name) is not False:
                return None
            if name in _SWITCHES:
                answer[name] = [*getattr(self.inputs, name), model or self.side]
                continue
            given = getattr(self.inputs, self.keyword(name))
            answer[self.keyword(name)] = (given or {}) | {model: value} if model else value
        return answer


def together(*answers: Answer) -> Answer:
    merged: dict[str, Any] = {}
    for answer in answers:
        if answer is None:
            return None
        merged |= answer
    return merged


def question(message: str, choices: dict[str, Answer]) -> InputError:
    """With the choices that are left open, in their order. With none, it is a plain error."""
    possible = {label: answer for label, answer in choices.items() if answer}
    return AmbiguousInput(message, possible) if possible else InputError(message)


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
