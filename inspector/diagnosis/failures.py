"""A sample's failures, and what mending each would gain."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from inspector.core.evaluator import Case
from inspector.core.layers import Point
from inspector.diagnosis import finding, joint_failures
from inspector.diagnosis.estimates import apls_gains
from inspector.diagnosis.failure import Failure, can_edit, mend
from inspector.scores.apls.measure import landings
from inspector.scores.measuring import measure
from inspector.scores.steps.masks import PREDICTION, Role
from inspector.scores.steps.networks import routes
from inspector.scores.steps.subject import is_of_lines

KINDS = ("auto", "network", "regions")
NETWORK_GAINS = ("apls", "connectivity", "iou")
REGION_GAINS = ("iou", "miou")
PER_LENGTH = "per length"

# All are measured while that takes at most so many pairs of control nodes; else the first fifty.
_PAIRS_FOR_ALL = 1e9
_MEASURED_FIRST = 50
# The first of the list is settled once so many of the likeliest are measured.
_LIKELIEST = 5
# A group is one failure if it gains this many times what its members do one by one.
_TOGETHER = 1.3


class PartialListing(NamedTuple):
    failures: list[Failure]
    # How many are still to be measured.
    left: int


def kind_for(subject: str, asked: str = "auto") -> str:
    by_subject = "network" if subject == "lines" else "regions"
    return by_subject if asked == "auto" else asked


def find(case: Case, kind: str = "auto") -> list[Failure]:
    """The failures, with no gains yet."""
    if kind == "auto":
        kind = kind_for(case.settings.subject or ("lines" if is_of_lines(case) else "regions"))
    if kind == "regions":
        regions = (failure for role in Role for failure in finding.regions(case, role))
        return sorted(regions, key=lambda failure: -failure.size)[: finding.MOST_REGIONS]
    routes(case, PREDICTION)  # Refuses noise before its runs are gone through.
    return [failure for role in Role for failure in finding.lost_runs(case, role)]


def measured(case: Case, failure: Failure) -> Failure:
    """The failure with its gains, found by mending it and scoring again."""
    names = NETWORK_GAINS if failure.run else REGION_GAINS
    before = measure(case, names)
    edits = case.sample.prediction_edits + mend(case, failure)
    after = measure(case.variant(prediction_edits=edits), names)
    gains = {name: after[name] - before[name] for name in names}
    failure = replace(failure, gains=gains, is_estimate=False)
    if failure.kind != "gap" or failure.run is None:
        return failure
    return replace(
        failure,
        closing_threshold=finding.closing_threshold(case, failure.run),
        closing_radius=finding.closing_radius(case, failure.run),
    )


def listing(
    case: Case, kind: str = "auto", most_measured: int | None = None
) -> Iterator[PartialListing]:
    """The whole list, again and again as estimates give way to measured gains."""
    found = find(case, kind)
    if not found or not can_edit(case):
        yield PartialListing(found, 0)
        return
    if found[0].run:
        gains = apls_gains(case, found)
        found = [
            replace(failure, gains={"apls": gain}, is_estimate=True)
            for failure, gain in zip(found, gains, strict=True)
        ]
        found = _with_groups(case, ranked(found))
        pairs = max(int(landings(case, role).landed.sum()) for role in Role) ** 2
        if most_measured is None and pairs * len(found) > _PAIRS_FOR_ALL:
            most_measured = _MEASURED_FIRST
    waiting = [
        i
        for i, failure in enumerate(found[:most_measured])
        if failure.is_estimate or not failure.gains
    ]
    for done, i in enumerate(waiting, 1):
        found[i] = measured(case, found[i])
        if _LIKELIEST <= done < len(waiting):
            yield PartialListing(list(found), len(waiting) - done)
    yield PartialListing(found, 0)


def _with_groups(case: Case, found: list[Failure]) -> list[Failure]:
    """A group takes the place of its members."""
    groups = ranked(
        measured(case, candidate) for candidate in joint_failures.candidates(case, found)
    )
    taken: set[Point] = set()
    for group in groups:
        places = {member.place for member in group.members}
        if places & taken:
            continue
        alone = (measured(case, member).gains["apls"] for member in group.members)
        if group.gains["apls"] > _TOGETHER * sum(max(0, gain) for gain in alone):
            taken |= places
            found = [
                group,
                *(
                    failure
                    for failure in found
                    if failure.members or failure.size > group.size or failure.place not in places
                ),
            ]
    return ranked(found)


def ranked(failures: Iterable[Failure], by: str | None = None) -> list[Failure]:
    """Costliest first, by a score's gain, `size` or `PER_LENGTH`. Default: APLS, or size."""

    def cost(failure: Failure) -> tuple[float, float]:
        name = by or ("apls" if failure.run else "size")
        gains = failure.gains | {"size": failure.size, PER_LENGTH: gain_per_length(failure)}
        gain = gains.get(name, math.nan)
        return -math.inf if math.isnan(gain) else gain, failure.size

    return sorted(failures, key=cost, reverse=True)


def gain_per_length(failure: Failure) -> float:
    return failure.gains.get("apls", math.nan) / failure.size


def list_failures(
    case: Case, kind: str = "auto", most_measured: int | None = None
) -> list[Failure]:
    return ranked(
        next(step for step in listing(case, kind, most_measured) if not step.left).failures
    )
