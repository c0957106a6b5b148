"""Options, each declared once: its flag, keyword, control and stored form all come from here."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from inspector.core.errors import InputError


@dataclass(frozen=True)
class Option:
    help: str
    # Takes a value or its text; raises ValueError saying what is expected.
    parse: Callable[[Any], Any]
    unit: str = ""
    limits: tuple[float, float] | None = None
    step: float = 1
    choices: tuple[str, ...] = ()
    # On the command line, how many words the value has (argparse's `nargs`).
    words: int | str | None = None
    is_path: bool = False


def option(default: Any, help: str, parse: Callable[[Any], Any], **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(help, parse, **details)})


def number(
    default: float | None, low: float, high: float, step: float, unit: str, help: str
) -> Any:
    """A number within limits. It is whole if `step` is an int."""
    whole = isinstance(step, int)

    def parse(given: Any) -> float:
        value = to_float(given)
        if not low <= value <= high or (whole and value % 1):
            raise ValueError(f"a {'whole ' * whole}number from {low:g} to {high:g}")
        return int(value) if whole else value

    return option(default, help, parse, unit=unit, limits=(low, high), step=step)


def choice(default: str | None, choices: Iterable[str], help: str) -> Any:
    names = tuple(choices)

    def parse(given: Any) -> str:
        if given not in names:
            raise ValueError("one of " + ", ".join(names))
        return str(given)

    return option(default, help, parse, choices=names)


def switch(help: str) -> Any:
    return option(False, help, bool, words=0)


def to_float(given: Any) -> float:
    """NaN, which is within no limits, for what is not a number."""
    try:
        return float(given)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def to_list(given: Any, separator: str = ",") -> list[Any]:
    if isinstance(given, str):
        return [word.strip() for word in given.split(separator) if word.strip()]
    return list(given) if isinstance(given, Iterable) else [given]


def to_numbers(given: Any) -> list[float]:
    """From a number, a sequence, or text with spaces between the numbers."""
    return [to_float(word) for word in to_list(given, " ")]


def options_of(declared: Any) -> dict[str, Option]:
    return {f.name: f.metadata["option"] for f in fields(declared) if "option" in f.metadata}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse_fields(declared: Any) -> None:
    """Check and convert the fields of a new frozen dataclass. None stands for the default."""
    for entry in fields(declared):
        given = getattr(declared, entry.name)
        try:
            value = entry.default if given is None else entry.metadata["option"].parse(given)
        except ValueError as expected:
            raise InputError(f"{flag(entry.name)} must be {expected}, not {given!r}.") from None
        object.__setattr__(declared, entry.name, value)
