"""Giving one side's class ids the numbers of the other's."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inspector.core.sample import NO_CLASS
from inspector.files.conventions import CONVENTIONS

NAMED = tuple(name for name, convention in CONVENTIONS.items() if convention.other_ids)
# What stands for void beside ids. A shift leaves these as they are.
VOID_MARKERS = frozenset({-100, -1, 255, 65535})


@dataclass(frozen=True)
class Renumbering:
    shift: int = 0
    pairs: tuple[tuple[int, int], ...] = ()
    # Ids that are in no pair become void, rather than stay.
    drops_the_rest: bool = False

    @classmethod
    def of(cls, text: str) -> Renumbering:
        if text in NAMED:
            return cls(pairs=tuple(CONVENTIONS[text].other_ids.items()), drops_the_rest=True)
        if ":" not in text:
            return cls(shift=int(text))
        items = (item.split(":") for item in text.split(","))
        pairs = {int(old): NO_CLASS if new == "void" else int(new) for old, new in items}
        return cls(pairs=tuple(pairs.items()))

    def table(self, values: set[int]) -> dict[int, int]:
        pairs = dict(self.pairs)
        return {value: pairs.get(value, self._unpaired(value)) for value in values}

    def reverse(self, class_id: int) -> int:
        """The first value that becomes this id."""
        return next((old for old, new in self.pairs if new == class_id), class_id - self.shift)

    def _unpaired(self, value: int) -> int:
        if self.drops_the_rest or (self.shift and value in VOID_MARKERS):
            return NO_CLASS
        return NO_CLASS if value >= 0 > value + self.shift else value + self.shift


def to_renumbering(given: Any) -> str:
    """As text: a shift such as +1, pairs such as 7:0,8:void, or a data set's name."""
    if isinstance(given, Mapping):
        given = ",".join(f"{old}:{'void' if new is None else new}" for old, new in given.items())
    text = re.sub(r"\s", "", str(given)).lower()
    if re.fullmatch(r"[+-]?\d{1,5}", text):
        return f"{int(text):+}"
    pair = r"-?\d{1,8}:(\d{1,8}|void)"
    if text in NAMED or re.fullmatch(rf"{pair}(,{pair})*", text):
        return text
    raise ValueError(f"a shift such as +1, pairs such as 7:0,8:void, or {' or '.join(NAMED)}")
