"""What a score's module declares."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from operator import add
from typing import Any, Literal, NamedTuple, TypeVar

from inspector.core.evaluator import Case
from inspector.core.layers import Choice, Layer, Point, Quantity
from inspector.core.settings import PROTOCOLS, Protocol, Settings

T = TypeVar("T")

# The unit of a length, which depends on whether the pixel size is known.
LENGTH = "px or m"
# What other fields call the same scores.
ALIASES = {"f1": "dice", "sensitivity": "recall"}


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
    _: KW_ONLY
    # Sorting, curves and tables follow these three. A share has no unit.
    range: tuple[float, float] = (0, 1)
    unit: str = ""
    better: Literal["higher", "lower"] = "higher"
    # Over a data set, the sources' results are added up; otherwise the values are averaged.
    pooled: bool = False
    # It needs the prediction's skeleton or more, so the quick values do not wait for it.
    slow: bool = False
    # How a share can come to exceed 1, where it can.
    above_one: str = ""
    # It counts pixels, so has no best value and no interval.
    is_count: bool = False
    # It is the truth scored against itself, and so the same for every model.
    is_ceiling: bool = False
    # Papers print it beside its card's headline.
    in_papers: bool = False
    # For a part of a loss, which is shown with the other parts: what has gone wrong.
    cause: str = ""
    # Not so where an extreme threshold always wins, or where the threshold does not matter.
    has_best_threshold: bool = True
    # Its value for a prediction that is noise, if not the worst.
    for_noise: float | None = None
    # If it depends on the protocol: what to call that, wherever the number appears.
    protocol_title: Callable[[Protocol], str] = lambda protocol: ""

    @property
    def is_tunable(self) -> bool:
        """Whether its peak over the thresholds is worth finding."""
        return self.has_best_threshold and not (self.is_count or self.cause or self.is_ceiling)

    @property
    def worst(self) -> float:
        return float(self.range[0] if self.better == "higher" else self.range[1])

    def merit(self, value: float) -> float:
        """A key that sorts the worst value first."""
        return value if self.better == "higher" else -value

    def axis(self, values: Iterable[float]) -> tuple[float, float]:
        """The ends of an axis for these values: the range, or where that is open, their own."""
        known = [value for value in values if math.isfinite(value)]
        low, high = self.range
        if not math.isfinite(low):
            low = min(known, default=0)
        if not math.isfinite(high):
            high = max(known, default=low)
        return low, high if high > low else low + 1

    def protocol(self, settings: Settings) -> str:
        return self.protocol_title(PROTOCOLS[settings.protocol])

    def title(self, settings: Settings, length_unit: str = LENGTH) -> str:
        """The label, with the unit and the protocol where the number depends on them."""
        unit = length_unit if self.unit == LENGTH else self.unit
        details = ", ".join(filter(None, [unit, self.protocol(settings)]))
        return f"{self.label} ({details})" if details else self.label


class LayerBeside(NamedTuple):
    """A score's layer without what the layer `key` already shows in the same picture."""

    key: str
    layer: Callable[[Case, Choice], Layer]


@dataclass(frozen=True)
class Score:
    """A card and its layer. The first metric is the headline."""

    key: str
    title: str
    about: str
    metrics: tuple[Metric, ...]
    layer: Callable[[Case, Choice], Layer]
    slow_layer: bool = False
    # Layers are drawn from the lowest up: shadings (-3), areas (-1), then lines and graphs (1).
    depth: int = 1
    # What is drawn instead while a certain other layer is on.
    layer_beside: LayerBeside | None = None
    # The key of a layer along the same lines. With both on, this one is a wide band under it.
    band_under: str = ""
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
    # The subject, "lines" or "regions", that it is first and foremost for; empty for any.
    subject: str = ""

    @property
    def headline(self) -> Metric:
        return self.metrics[0]


def added(first: T, second: T) -> T:
    """The sum of two tallies that are dataclasses of counts."""
    return type(first)(*map(add, vars(first).values(), vars(second).values()))


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def harmonic_mean(a: float, b: float) -> float:
    """0 if either is 0, even where the other has no value: a total failure still counts."""
    return 0.0 if a == 0 or b == 0 else 2 * a * b / (a + b)


def format_value(value: float, decimals: int = 3) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "n/a" if math.isnan(value) else f"{value:.{decimals}f}"


def format_margin(margin: float) -> str:
    """Rounded up, so never to 0."""
    return f"±{math.ceil(margin * 1e4) / 1e4:.4f}"


def format_change(change: float, decimals: int = 3) -> str:
    if math.isnan(change):
        return "n/a"
    text = format_value(abs(change), decimals)
    if not text.strip("0."):
        return "±" + text
    return ("+" if change > 0 else "−") + text


def format_interval(interval: tuple[float, float] | None) -> str:
    return " to ".join(map(format_change, interval or ()))
