"""What a score's module declares."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from inspector.core.evaluator import Case
from inspector.core.layers import Choice, Layer, Point, Quantity
from inspector.core.settings import PROTOCOLS, Protocol, Settings


@dataclass(frozen=True)
class Metric:
    """One number: the attribute `name` of what `source` returns.

    If that also has `<name>_margin` above 0, the number is an estimate; if it has `notice`,
    the user is told.
    """

    name: str
    label: str
    source: Callable[[Case], Any]
    # Why there is no value, where there is none.
    undefined: str = ""
    # Over a data set, the sources' results are added up; otherwise the values are averaged.
    pooled: bool = False
    # It needs the prediction's skeleton or more, so the quick values do not wait for it.
    slow: bool = False
    # How a share can come to exceed 1, where it can.
    above_one: str = ""
    is_count: bool = False
    lower_is_better: bool = False
    # If it depends on the protocol: what to call that, wherever the number appears.
    protocol_title: Callable[[Protocol], str] = lambda protocol: ""

    def protocol(self, settings: Settings) -> str:
        return self.protocol_title(PROTOCOLS[settings.protocol])


@dataclass(frozen=True)
class Score:
    """A card and its layer. The first value is the headline."""

    key: str
    title: str
    about: str
    metrics: tuple[Metric, ...]
    layer: Callable[[Case, Choice], Layer]
    slow_layer: bool = False
    # The counts behind the headline, for the card's bar.
    parts: Callable[[Case], tuple[Quantity, ...]] | None = None
    # Ways of showing the layer.
    modes: tuple[str, ...] = ()
    # How many clicks on the picture the layer takes, and what it invites.
    clicks: int = 0
    hint: str = ""
    # Clicks that are worth seeing, best first.
    examples: Callable[[Case, Choice], list[tuple[Point, ...]]] | None = None
    # The radius moves it so much that the card names it.
    names_radius: bool = False
    # Off until asked for.
    optional: bool = False

    @property
    def headline(self) -> Metric:
        return self.metrics[0]


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def harmonic_mean(a: float, b: float) -> float:
    """0 if either is 0, even where the other has no value: a total failure still counts."""
    return 0.0 if a == 0 or b == 0 else 2 * a * b / (a + b)


def format_value(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "n/a" if math.isnan(value) else f"{value:.3f}"


def format_change(change: float) -> str:
    if math.isnan(change):
        return "n/a"
    text = format_value(abs(change))
    return ("±" if not text.strip("0.") else "+" if change > 0 else "−") + text
