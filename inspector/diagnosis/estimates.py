"""What mending a failure would roughly add to APLS, from a sample of the pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from inspector.core.evaluator import Case, step
from inspector.core.metric import harmonic_mean
from inspector.core.settings import PROTOCOLS
from inspector.diagnosis.failure import Failure
from inspector.geometry import Array
from inspector.geometry.network.graph import Places
from inspector.geometry.network.snapping import snap
from inspector.scores.apls.measure import direction, landings
from inspector.scores.steps.masks import PREDICTION, TRUTH, pixel_size
from inspector.scores.steps.networks import routes

_SOURCES = 64
_TARGETS = 192
# In pixels: how far a gap's end may be from the predicted graph, and a control node from its run.
_REACH = 12
_ON_THE_RUN = 2


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Some of the truth's landed control nodes, with the routes between them on both graphs."""

    # Where they landed: first the sources, then the targets.
    places: Places
    real: Array
    predicted: Array
    # The share of all the direction's pairs that each of these stands for.
    weight: float

    def penalty(self, predicted: Array) -> float:
        return float(np.minimum(1, abs(self.real - predicted) / self.real).sum()) * self.weight


@step
def _pairs(case: Case) -> _Pairs:
    at = landings(case, TRUTH)
    landed = np.flatnonzero(at.landed)
    rng = np.random.default_rng(0)
    sources, targets = (rng.choice(landed, n if len(landed) else 0) for n in (_SOURCES, _TARGETS))
    real = routes(case, TRUTH).between(at.nodes[sources], at.nodes[targets])
    predicted = routes(case, PREDICTION).between(at.places[sources], at.places[targets])
    counts = np.isfinite(real) & (real > PROTOCOLS[case.settings.protocol].shortest_route_m)
    weight = len(landed) ** 2 / max(1, real.size * 2 * direction(case, TRUTH).pairs)
    # A pair that does not count has no route, and keeps its penalty whatever is mended.
    real = np.where(counts, real, 1e-9)
    return _Pairs(at.places[np.r_[sources, targets]], real, predicted, weight)


def _from_shortcuts(case: Case, failures: list[Failure]) -> Array:
    """What each run would save the pairs, as a link between its two farthest contacts."""
    pairs = _pairs(case)
    saved = np.zeros(len(failures))
    links = [
        (i, failure.run)
        for i, failure in enumerate(failures)
        if failure.role is TRUTH and failure.run and len(failure.run.contacts) > 1
    ]
    if not links or not len(pairs.places):
        return saved
    size = np.array(pixel_size(case))
    ends = np.vstack([_farthest(run.contacts) for _, run in links]) * size
    network = routes(case, PREDICTION)
    places, moved = snap(ends, network.graph, _REACH * size.max())
    reach = (network.between(pairs.places, places) + moved).T.reshape(len(links), 2, -1)
    before = pairs.penalty(pairs.predicted)
    for (i, _), (a, b), (start, end) in zip(links, reach, ends.reshape(-1, 2, 2), strict=True):
        across = np.minimum(a[:_SOURCES, None] + b[_SOURCES:], b[:_SOURCES, None] + a[_SOURCES:])
        # Mended, no route is shorter than the truth's.
        across = np.maximum(across + np.hypot(*(end - start)), pairs.real)
        saved[i] = before - pairs.penalty(np.minimum(pairs.predicted, across))
    return saved


def _farthest(points: Array) -> Array:
    first = np.hypot(*(points - points.mean(axis=0)).T).argmax()
    return points[[first, np.hypot(*(points - points[first]).T).argmax()]]


def _from_missing_nodes(case: Case, failures: list[Failure]) -> Array:
    """What the control nodes on each run lose for want of a landing, with their partners."""
    from scipy.spatial import KDTree  # Slow to import.

    lost = np.zeros(len(failures))
    for role in (TRUTH, PREDICTION):
        runs = {
            i: failure.run.xy
            for i, failure in enumerate(failures)
            if failure.role is role and failure.run
        }
        at = landings(case, role)
        if runs and not at.landed.all():
            owners = np.repeat(list(runs), [len(xy) for xy in runs.values()])
            distance, pixel = KDTree(np.vstack(list(runs.values()))).query(
                at.nodes.xy[~at.landed] / pixel_size(case)
            )
            shares = direction(case, role).shares[~at.landed] * (distance <= _ON_THE_RUN)
            lost += 2 * direction(case, role).score * np.bincount(owners[pixel], shares, len(lost))
    return lost


def apls_gains(case: Case, failures: list[Failure]) -> list[float]:
    there, back = (np.nan_to_num(direction(case, role).score) for role in (TRUTH, PREDICTION))
    mean = harmonic_mean if PROTOCOLS[case.settings.protocol].harmonic else lambda a, b: (a + b) / 2
    gains = _from_shortcuts(case, failures) + _from_missing_nodes(case, failures)
    return [
        float(
            mean(min(1, there + gain), back)
            if failure.role is TRUTH
            else mean(there, min(1, back + gain))
        )
        - float(mean(there, back))
        for failure, gain in zip(failures, gains.tolist(), strict=True)
    ]
