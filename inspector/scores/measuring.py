"""The numbers of one sample, and their summary over many."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add
from typing import Any

from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.scores import METRICS, pixels


@dataclass(frozen=True, eq=False)
class Scores(Mapping[str, float]):
    """Scores by name, as `numbers["apls"]` or `numbers.apls`. An undefined one is NaN."""

    scores: dict[str, float] = field(default_factory=dict)
    # Why a score is undefined.
    reasons: dict[str, str] = field(default_factory=dict)
    # Half the 95 % interval of each score that is only an estimate.
    margins: dict[str, float] = field(default_factory=dict)
    # What the pooled scores were read from, by the step that counted it.
    tallies: dict[Callable[[Case], Any], Any] = field(default_factory=dict, repr=False)
    notices: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> float:
        return self.scores[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __getattr__(self, name: str) -> float:
        if name in METRICS and name in self.scores:
            return self.scores[name]
        raise AttributeError(f"{name!r} is not among the scores that were computed")

    def __or__(self, other: Scores) -> Scores:
        return Scores(
            self.scores | other.scores,
            self.reasons | other.reasons,
            self.margins | other.margins,
            self.tallies | other.tallies,
            tuple(dict.fromkeys(self.notices + other.notices)),
        )

    @property
    def confusion(self) -> pixels.Confusion | None:
        return self.tallies.get(pixels.confusion)


def measure(case: Case, names: Iterable[str]) -> Scores:
    scores, reasons, margins, tallies, notices = {}, {}, {}, {}, {}
    for name in names:
        value = METRICS[name]
        try:
            source = value.source(case)
        except Unscorable as reason:
            scores[name], reasons[name] = math.nan, str(reason)
            if case.sample.prediction is not None:
                notices[f"Some scores have no value: {reason}."] = True
            continue
        scores[name] = getattr(source, name)
        if math.isnan(scores[name]):
            # The one NaN object, so that equal results compare equal.
            scores[name], reasons[name] = math.nan, value.undefined
        elif margin := getattr(source, f"{name}_margin", 0):
            margins[name] = margin
        if value.pooled:
            tallies[value.source] = source
        notices[getattr(source, "notice", "")] = True
    return Scores(scores, reasons, margins, tallies, tuple(filter(None, notices)))


def pool(rows: Sequence[Scores], names: Iterable[str]) -> tuple[Scores, dict[str, int]]:
    """The summary of many samples, and how many of them each score rests on."""
    scores, reasons, counts = {}, {}, {}
    tallies: dict[Callable[[Case], Any], Any] = {}
    for name in names:
        value = METRICS[name]
        if value.pooled:
            parts = [row.tallies[value.source] for row in rows if value.source in row.tallies]
            if parts and value.source not in tallies:
                tallies[value.source] = reduce(add, parts)
            scores[name] = getattr(tallies[value.source], name) if parts else math.nan
        else:
            parts = [row[name] for row in rows if not math.isnan(row[name])]
            mean = math.fsum(parts) / len(parts) if parts else math.nan
            scores[name] = parts[0] if len(parts) == 1 else mean
        counts[name] = len(parts)
        if math.isnan(scores[name]):
            scores[name] = math.nan
            reasons[name] = next((r.reasons[name] for r in rows if name in r.reasons), "no samples")
    return Scores(scores, reasons, tallies=tallies), counts
