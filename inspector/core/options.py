"""Options, each declared once: its flag, keyword, control and stored form all come from here.

A message names an option as Python spells it, between backticks: `resize=True`. The command line
and the window translate that with `as_flags` and `as_titles`.
"""

import ast
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from inspector.core.errors import InputError

# A flag that gives one item at a time is in the singular.
_SINGULAR = {"models": "model", "model_thresholds": "model_threshold"}
_MENTION = re.compile(r"`([a-z_]+)(?:=([^`]+))?`")


@dataclass(frozen=True)
class Option:
    help: str
    # Takes a value or its text; raises ValueError saying what is expected.
    parse: Callable[[Any], Any]
    # What the Python keyword takes, as its docstring says it.
    takes: str = "str"
    unit: str = ""
    limits: tuple[float, float] | None = None
    step: float = 1
    choices: tuple[str, ...] = ()
    # On the command line: how many words the value has (argparse's `nargs`), what stands for them
    # in the help, and whether the flag may come again. `parse` then gets a list of the values.
    words: int | str | None = None
    placeholder: str = ""
    repeats: bool = False
    is_path: bool = False

    @property
    def is_switch(self) -> bool:
        return self.words == 0

    def help_with(self, default: object) -> str:
        if default is None or default == () or self.is_switch:
            return self.help
        return f"{self.help} Default: {f'{default} {self.unit}'.rstrip()}."


def option(default: Any, help: str, parse: Callable[[Any], Any], **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(help, parse, **details)})


def number_parser(low: float, high: float, whole: bool = False) -> Callable[[Any], float]:
    def parse(given: Any) -> float:
        value = to_float(given)
        if not low <= value <= high or (whole and value % 1):
            kind = "whole number" if whole else "number"
            raise ValueError(f"a {kind} from {low:g} to {high:g}")
        return int(value) if whole else value

    return parse


def number(
    default: float | None, help: str, *, low: float, high: float, step: float = 1, unit: str = ""
) -> Any:
    """A number within limits. It is whole if `step` is an int."""
    whole = isinstance(step, int)
    return option(
        default,
        help,
        number_parser(low, high, whole),
        takes="int" if whole else "float",
        unit=unit,
        limits=(low, high),
        step=step,
        placeholder="N",
    )


def choice_parser(choices: Iterable[str]) -> Callable[[Any], str]:
    names = tuple(choices)

    def parse(given: Any) -> str:
        if not isinstance(given, str) or given not in names:
            raise ValueError("one of " + ", ".join(names))
        return given

    return parse


def choice(default: str | None, choices: Iterable[str], help: str) -> Any:
    names = tuple(choices)
    takes = "{" + ", ".join(map(repr, names)) + "}"
    return option(
        default, help, choice_parser(names), takes=takes, choices=names, placeholder="|".join(names)
    )


def switch(help: str) -> Any:
    def parse(given: Any) -> bool:
        if given not in (True, False):
            raise ValueError("True or False")
        return bool(given)

    return option(False, help, parse, takes="bool", words=0)


def by_model(declared: Any) -> Any:
    """An option of every prediction that can also be given for one model, as NAME=VALUE.

    Its value stays plain while no model is named. Otherwise it is a dict, with "" for the rest.
    """
    plain: Option = declared.metadata["option"]

    def parse(given: Any) -> Any:
        if isinstance(given, Mapping) and all(isinstance(name, str) for name in given):
            pairs = list(given.items())
        elif isinstance(given, str | list):
            pairs = [str(item).rpartition("=")[::2] for item in to_list(given, ";")]
        else:
            pairs = [("", given)]
        # The last wins, so that an answer to a question can be added to a command.
        values = {name: plain.parse(text) for name, text in pairs}
        return values if any(values) else values.get("")

    declaration = replace(
        plain,
        help=f"{plain.help} For one model: NAME=VALUE.",
        parse=parse,
        takes=f"{plain.takes}, or a dict of these by model",
        repeats=True,
    )
    return field(default=None, metadata={"option": declaration})


def to_float(given: Any) -> float:
    """NaN, which is within no limits, for what is not a number."""
    try:
        return math.nan if isinstance(given, bool) else float(given)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def to_list(given: Any, separator: str = ",") -> list[Any]:
    """The items of a sequence, of text with separators, or of a sequence of such texts."""
    if isinstance(given, str):
        return [word.strip() for word in given.split(separator) if word.strip()]
    if not isinstance(given, Iterable):
        return [given]
    return [
        item
        for part in given
        for item in (to_list(part, separator) if isinstance(part, str) else [part])
    ]


def to_numbers(given: Any) -> list[float]:
    """From a number, a sequence, or text with spaces between the numbers."""
    return [to_float(word) for word in to_list(given, " ")]


def options_of(declared: Any) -> dict[str, Option]:
    return {f.name: f.metadata["option"] for f in fields(declared) if "option" in f.metadata}


def take_options(declared: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Removes from `options` those that a dataclass declares, and returns them."""
    return {name: options.pop(name) for name in options_of(declared) if name in options}


def parse_value(name: str, parse: Callable[[Any], Any], given: Any) -> Any:
    try:
        return parse(given)
    except InputError:
        raise
    except ValueError as expected:
        raise InputError(f"`{name}` must be {expected}, not {given!r:.200}.") from None


def parse_fields(declared: Any) -> None:
    """Check and convert the fields of a new frozen dataclass. None stands for the default."""
    for entry in fields(declared):
        if "option" not in entry.metadata:
            continue
        value = getattr(declared, entry.name)
        if value is None or value is entry.default:
            value = entry.default
        else:
            value = parse_value(entry.name, entry.metadata["option"].parse, value)
        object.__setattr__(declared, entry.name, value)


def flag(name: str) -> str:
    return "--" + _SINGULAR.get(name, name).replace("_", "-")


def title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def arguments(name: str, value: Any) -> list[str]:
    """The words of a command line that give an option its value.

    A tuple is one flag's several words; a list, or a mapping of NAME=VALUE, repeats the flag.
    """
    if value is True:
        return [flag(name)]
    if isinstance(value, Mapping):
        value = [f"{key}={item}" if key else item for key, item in value.items()]
    if isinstance(value, list):
        return [word for item in value for word in arguments(name, item)]
    if isinstance(value, tuple):
        return [flag(name), *map(str, value)]
    # Alone, such a value would be taken for a flag.
    return [f"{flag(name)}={value}"] if str(value).startswith("-") else [flag(name), str(value)]


def answer_arguments(answer: dict[str, Any]) -> list[str]:
    return [word for name, value in answer.items() for word in arguments(name, value)]


def _translated(message: str, spell: Callable[[str, Any], str]) -> str:
    def spelled(mention: re.Match[str]) -> str:
        try:
            return spell(mention[1], ast.literal_eval(mention[2] or "True"))
        except (ValueError, SyntaxError):
            return mention[0]

    return _MENTION.sub(spelled, message)


def as_flags(message: str) -> str:
    """For a terminal: `truth_kind="mask"` becomes --truth-kind mask."""
    return _translated(message, lambda name, value: " ".join(arguments(name, value)))


def as_titles(message: str) -> str:
    """For the window: `truth_kind="mask"` becomes “Truth kind: mask”."""

    def spell(name: str, value: Any) -> str:
        shown = " ".join(map(str, value)) if isinstance(value, list | tuple) else value
        return f"“{title(name)}”" if value is True else f"“{title(name)}: {shown}”"

    return _translated(message, spell)
