"""Gaps that only help together, and false links that only hurt together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from inspector.core.evaluator import Case, step
from inspector.diagnosis.centreline_runs import CentrelineRun, runs_of
from inspector.diagnosis.failure import Failure, lost_centreline
from inspector.diagnosis.finding import LONGEST_GAP
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import box_around
from inspector.geometry.raster.regions import numbered
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, mask, pixel_size
from inspector.scores.steps.networks import skeleton

# Routes are looked for between so many of the prediction's largest pieces.
_LARGEST_PIECES = 8
_MOST_CANDIDATES = 10
_MOST_MISSING = 400  # px


@step
def _pieces(case: Case, role: Role) -> Array:
    """As the side's graph has them, since the radius has closed some gaps."""
    settings = case.settings
    return numbered(mask(case, role).dilated(max(settings.radius, settings.tolerance)))


def _touched(case: Case, failure: Failure) -> frozenset[int]:
    """The other side's pieces that a run leads to."""
    assert failure.run is not None
    columns, rows = failure.run.contacts.astype(np.int64).T
    return frozenset(_pieces(case, failure.role.other)[rows, columns].tolist()) - {0}


def candidates(case: Case, failures: Sequence[Failure]) -> Iterator[Failure]:
    """Groups that may be worth more than their members, which only measuring can tell."""
    for members in _gaps_in_a_row(case):
        yield _joint(case, "gaps in a row", members)
    side_by_side: dict[frozenset[int], list[Failure]] = defaultdict(list)
    for link in (failure for failure in failures if failure.kind == "false link"):
        if len(joined := _touched(case, link)) > 1:
            side_by_side[joined].append(link)
    for members in [links for links in side_by_side.values() if len(links) > 1][:_MOST_CANDIDATES]:
        yield _joint(case, "false links together", members)


def _gaps_in_a_row(case: Case) -> Iterator[list[Failure]]:
    """Between two large pieces of the prediction: the truth's route with the least missing."""
    from scipy.sparse import coo_array, csgraph  # Slow to import.

    line = skeleton(case, TRUTH)
    is_lost = lost_centreline(case, TRUTH).at(line.rows, line.columns)
    # A missing pixel is a vertex, and so is each piece of the prediction, after those.
    vertex = np.where(
        is_lost,
        np.arange(len(line)),
        len(line) + _pieces(case, PREDICTION)[line.rows, line.columns],
    )
    links = np.unique(vertex[line.links[is_lost[line.links].any(axis=1)]], axis=0)
    sizes = np.bincount(vertex, minlength=len(line) + 1) * (
        np.arange(max(vertex.max(initial=0), len(line)) + 1) > len(line)
    )
    largest = [int(piece) for piece in np.argsort(-sizes)[:_LARGEST_PIECES] if sizes[piece]]
    network = coo_array((np.ones(len(links)), links.T.astype(np.int32)), (len(sizes),) * 2).tocsr()
    routes = []
    for i, start in enumerate(largest):
        before = csgraph.dijkstra(network, False, start, True, limit=_MOST_MISSING)[1]
        for end in (piece for piece in largest[i + 1 :] if before[piece] >= 0):
            path = [before[end]]
            while before[path[-1]] != start:
                path.append(before[path[-1]])
            # Through a piece as large as its ends, each half of the route helps by itself.
            if 0 < sizes[path].max() < sizes[end]:
                routes.append((sizes[start] * sizes[end], path))
    for _, path in sorted(routes, key=lambda route: -route[0])[:_MOST_CANDIDATES]:
        runs = runs_of(line, np.isin(np.arange(len(line)), path))
        if len(runs) > 1 and all(len(run.rows) <= LONGEST_GAP for run in runs):
            yield [_as_failure(case, "gap", TRUTH, run) for run in runs]


def _as_failure(case: Case, kind: str, role: Role, run: CentrelineRun) -> Failure:
    box = box_around(run.rows, run.columns, 0, case.sample.shape)
    return Failure(kind, role, run.middle, box, run.length(pixel_size(case)), run)


def _joint(case: Case, kind: str, members: list[Failure]) -> Failure:
    runs = [vars(member.run).values() for member in members]
    run = CentrelineRun(*map(np.concatenate, zip(*runs, strict=True)))
    size = sum(member.size for member in members)
    return replace(_as_failure(case, kind, members[0].role, run), size=size, members=tuple(members))
