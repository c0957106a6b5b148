"""Computing the named metrics of one sample."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from inspector.core.errors import Noise, Unscorable
from inspector.core.evaluator import Case
from inspector.core.metric import ALIASES, LENGTH
from inspector.core.settings import Settings
from inspector.scores import outlines, pixels
from inspector.scores.registry import METRICS
from inspector.scores.steps.models import on_its_own_grid
from inspector.scores.tallies import Confusion, Counts, OverlappingClasses


@dataclass(frozen=True, eq=False)
class Scores(Mapping[str, float]):
    """Scores by name, as `scores["apls"]` or `scores.apls`. An undefined one is NaN."""

    scores: dict[str, float] = field(default_factory=dict)
    # Why a score is undefined.
    reasons: dict[str, str] = field(default_factory=dict)
    # Half the 95 % interval of each score that is only an estimate.
    margins: dict[str, float] = field(default_factory=dict)
    # What the pooled scores were read from, by the step that counted it.
    tallies: dict[Callable[[Case], Any], Any] = field(default_factory=dict, repr=False)
    notices: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> float:
        return self.scores[ALIASES.get(name, name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __getattr__(self, name: str) -> float:
        if ALIASES.get(name, name) in METRICS and name in self:
            return self[name]
        raise AttributeError(f"{name!r} is not among the scores that were computed")

    def __eq__(self, other: object) -> bool:
        """An undefined score equals an undefined one."""
        if not isinstance(other, Mapping):
            return NotImplemented
        return self.keys() == other.keys() and all(
            value == other[name] or (value != value and other[name] != other[name])
            for name, value in self.items()
        )

    def __or__(self, other: Scores) -> Scores:
        return Scores(
            self.scores | other.scores,
            self.reasons | other.reasons,
            self.margins | other.margins,
            self.tallies | other.tallies,
            tuple(dict.fromkeys(self.notices + other.notices)),
        )

    def has_value(self, name: str) -> bool:
        """Whether it adds to a set's score. Counts do, even where their own ratio is 0/0."""
        metric = METRICS[name]
        return metric.source in self.tallies if metric.pooled else not math.isnan(self[name])

    @property
    def class_tally(self) -> Confusion | None:
        """What the scores of all classes were read from, whether or not the classes overlap."""
        return self.tallies.get(pixels.confusion)

    @property
    def confusion(self) -> Confusion | None:
        """The confusion matrix, if `miou` or `accuracy` was computed and no classes overlap."""
        tally = self.class_tally
        return None if isinstance(tally, OverlappingClasses) else tally

    @property
    def class_counts(self) -> dict[int, Counts]:
        """TP, FP, FN and TN of each class, if `miou` or `accuracy` was computed."""
        return self.class_tally.by_class if self.class_tally else {}


def depends_on_pixel_size(name: str) -> bool:
    metric = METRICS[name]
    is_of_routes = bool(metric.protocol(Settings()))
    return metric.unit == LENGTH or is_of_routes or metric.source is outlines.surface_dice


def why_undefined(name: str, source: object) -> str:
    return getattr(source, "reason", "") or METRICS[name].undefined


def measure(case: Case, names: Iterable[str]) -> Scores:
    """The named metrics of a case. Noise gets the worst value, so that it stays in every mean."""
    case = on_its_own_grid(case)
    scores: dict[str, float] = {}
    reasons = {}
    margins = {}
    tallies = {}
    notices = []
    for name in names:
        metric = METRICS[name]
        try:
            source = metric.source(case)
        except Noise as reason:
            scores[name] = metric.worst if metric.for_noise is None else metric.for_noise
            notices.append(f"APLS and TOPO count it as a total failure: {reason}.")
            continue
        except Unscorable as reason:
            scores[name] = math.nan
            reasons[name] = str(reason)
            if case.sample.prediction is not None:
                notices.append(f"Some scores have no value: {reason}.")
            continue
        scores[name] = getattr(source, name)
        if math.isnan(scores[name]):
            # The one NaN object, so that dicts of equal results compare equal.
            scores[name] = math.nan
            reasons[name] = why_undefined(name, source)
        elif margin := getattr(source, f"{name}_margin", 0):
            margins[name] = margin
        if metric.pooled:
            tallies[metric.source] = source
        if notice := getattr(source, "notice", ""):
            notices.append(notice)
    return Scores(scores, reasons, margins, tallies, tuple(dict.fromkeys(notices)))
