"""One model's scores: for a sample, and summed up over many."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from operator import add
from typing import Any

from inspector.core.evaluator import Case
from inspector.core.options import as_flags
from inspector.core.sample import Classes
from inspector.core.words import first_few
from inspector.files.discovery.pairing import Problem
from inspector.scores.measuring import Scores, depends_on_pixel_size, measure, why_undefined
from inspector.scores.registry import METRICS
from inspector.scores.steps.masks import pixel_size, unit, uses_best_class
from inspector.scores.steps.models import on_its_own_grid


@dataclass(frozen=True, eq=False, kw_only=True)
class SampleResult(Scores):
    """One model's scores on one sample: a read-only mapping from a score's name to its value.

    Attributes
    ----------
    name : str
        The sample's.
    pixel_size : (float, float)
        Metres a pixel, in x and y.
    unit : {"m", "px"}
        Of lengths: pixels unless their size is known or given.
    reasons : dict of str to str
        Why a score is NaN.
    notices : tuple of str
        What to know about the numbers.
    """

    name: str
    pixel_size: tuple[float, float]
    unit: str
    # It has probabilities, so that a threshold matters; and a mask of what is scored.
    is_soft: bool = field(default=True, repr=False)
    has_valid_area: bool = field(default=False, repr=False)
    # Each pixel took its best class, so that no threshold was used.
    is_of_best_class: bool = field(default=False, repr=False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Summary(Scores):
    """One model's scores over a data set: a read-only mapping from a score's name to its value.

    Attributes
    ----------
    model : str
        The model's name.
    threshold : float or None
        The threshold that it was scored at. None where each pixel took its best class.
    samples : tuple of SampleResult
        The samples that were scored, in the set's order.
    counts : dict of str to int
        How many of them each score rests on.
    reasons : dict of str to str
        Why a score is NaN.
    notices : tuple of str
        What to know about the numbers, with the samples that it concerns.
    problems : tuple of Problem
        The samples that did not pair or load.
    """

    model: str
    threshold: float | None
    samples: tuple[SampleResult, ...] = field(repr=False)
    counts: dict[str, int] = field(repr=False)
    problems: tuple[Problem, ...] = field(repr=False)

    @property
    def is_soft(self) -> bool:
        return any(row.is_soft for row in self.samples)

    def document(self, classes: Classes) -> dict[str, Any]:
        """Its part of the JSON."""
        found = {
            "summary": dict(self),
            "undefined": self.reasons,
            "scored": len(self.samples),
            "counts": self.counts,
            **remarks(self.notices, self.problems),
        }
        if self.class_tally is not None:
            found["classes"] = [
                {"id": i, "name": classes.name(i), "iou": counts.iou, **vars(counts)}
                for i, counts in self.class_counts.items()
            ]
        if self.confusion is not None:
            found["confusion"] = {
                "ids": self.confusion.ids,
                "matrix": self.confusion.matrix.tolist(),
            }
        found["samples"] = [{"name": row.name, "scores": dict(row)} for row in self.samples]
        return found


def remarks(notices: Iterable[str], problems: Iterable[Problem]) -> dict[str, Any]:
    return {
        "notices": [as_flags(notice) for notice in notices],
        "problems": [asdict(p) | {"message": as_flags(p.message)} for p in problems],
    }


def score_sample(names: Sequence[str], case: Case) -> SampleResult:
    case = on_its_own_grid(case)
    sample = case.sample
    notices = sample.notices + (sample.prediction.notices if sample.prediction else ())
    scores = Scores(notices=notices) | measure(case, names)
    return SampleResult(
        **vars(scores),
        name=sample.name,
        pixel_size=pixel_size(case),
        unit=unit(case),
        is_soft=sample.prediction is not None and sample.prediction.probability is not None,
        has_valid_area=sample.valid is not None,
        is_of_best_class=uses_best_class(case),
    )


def have_other_units(rows: Iterable[Scores], name: str) -> bool:
    """Whether a score means different things in these rows, because it rests on lengths."""
    units = {row.unit for row in rows if isinstance(row, SampleResult)}
    return len(units) > 1 and depends_on_pixel_size(name)


def pool(rows: Sequence[Scores], names: Iterable[str]) -> tuple[Scores, dict[str, int]]:
    """The scores of many samples together, and how many of them each rests on."""
    scores = {}
    reasons = {}
    counts = {}
    tallies: dict[Callable[[Case], Any], Any] = {}
    for name in names:
        metric = METRICS[name]
        known = [row for row in rows if row.has_value(name)]
        counts[name] = len(known)
        if not known:
            scores[name] = math.nan
        elif have_other_units(known, name):
            scores[name] = math.nan
            reasons[name] = "some samples have lengths in metres, and others in pixels"
        elif metric.pooled:
            if metric.source not in tallies:
                tallies[metric.source] = reduce(add, (row.tallies[metric.source] for row in known))
            scores[name] = getattr(tallies[metric.source], name)
        elif len(known) == 1:
            scores[name] = known[0][name]
        else:
            scores[name] = math.fsum(row[name] for row in known) / len(known)
        if math.isnan(scores[name]):
            scores[name] = math.nan
            usual = why_undefined(name, tallies.get(metric.source)) if known else "no samples"
            reasons.setdefault(
                name, next((r.reasons[name] for r in rows if name in r.reasons), usual)
            )
    return Scores(scores, reasons, tallies=tallies), counts


def summarise(
    model: str,
    threshold: float,
    rows: Sequence[SampleResult],
    names: Sequence[str],
    problems: Iterable[Problem] = (),
) -> Summary:
    """`problems` may be those of all the models."""
    pooled, counts = pool(rows, names)
    return Summary(
        pooled.scores,
        pooled.reasons,
        tallies=pooled.tallies,
        notices=merged_notices({row.name: row.notices for row in rows}),
        model=model,
        threshold=None if any(row.is_of_best_class for row in rows) else threshold,
        samples=tuple(rows),
        counts=counts,
        problems=tuple(problem for problem in problems if problem.model in ("", model)),
    )


def merged_notices(by_name: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    """Each notice once, after the names of those that have it, unless all do."""
    holders: dict[str, list[str]] = {}
    for name, notices in by_name.items():
        for notice in notices:
            holders.setdefault(notice, []).append(name)
    return tuple(
        notice if len(names) == len(by_name) else f"{first_few(names)}: {notice}"
        for notice, names in holders.items()
    )
