"""A sample's failures, and what mending each one alone would gain."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from inspector.core.evaluator import Case, step
from inspector.core.layers import Point
from inspector.core.sample import Patch
from inspector.diagnosis.centreline_runs import CentrelineRun, runs_of
from inspector.geometry import Array
from inspector.geometry.network.graph import pieces
from inspector.geometry.raster.bitmap import Bitmap, Box, box_around
from inspector.scores.apls.measure import is_large
from inspector.scores.measuring import measure
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, covered_by, mask
from inspector.scores.steps.networks import (
    centreline,
    pixel_graph,
    routes,
    scored_centreline,
    skeleton,
)
from inspector.scores.weighted_roc import weights

KINDS = ("auto", "network", "regions")
NETWORK_GAINS = ("apls", "connectivity", "iou")
REGION_GAINS = ("iou", "miou")
MOST_REGIONS = 500
# Lines cover at most this share of a picture. Their width, as a share of its side, times their
# cover stays under `_BLOB`; and they are at least `_SLENDER` times as long as wide.
_MOST_COVER = 0.4
_BLOB = 0.03
_SLENDER = 6
_GRAZE = 2  # px
_WIDEST_RADIUS = 30  # px


@dataclass(frozen=True, eq=False)
class Failure:
    kind: str
    # The side that has what the other lacks.
    role: Role
    place: Point
    box: Box
    # Metres of centreline, or square metres of a region.
    size: float
    # Its centreline; or for a region, its pixels within `box`.
    run: CentrelineRun | None = None
    region: Array | None = None
    # What mending it alone adds to each score. Empty until it is measured.
    gains: dict[str, float] = field(default_factory=dict)
    # For a gap: the highest threshold that covers it, and the smallest radius that bridges it.
    closing_threshold: float | None = None
    closing_radius: int | None = None


def can_edit(case: Case, role: Role = PREDICTION) -> bool:
    """A graph's routes do not come from its pixels, so painting them would mislead."""
    given = case.sample.truth if role is TRUTH else case.sample.prediction
    return given is not None and not given.is_graph_only


@step
def is_network(case: Case) -> bool:
    """Whether the focus class is made of lines that are much longer than wide."""
    role = TRUTH if mask(case, TRUTH).count else PREDICTION
    if masks.side(case, role).lines is not None:
        return True
    graph = pixel_graph(case, role)
    area = mask(case, role).count
    if not len(graph) or area > _MOST_COVER * masks.scored_count(case):
        return False
    if role is TRUTH:
        # A blob with ragged edges has a long centreline too, but is both wide and large.
        # A band's pixels lie a quarter of its width deep on average.
        inside = weights(case).inside
        width = 4 * (inside.top - inside.total / area) + 2
        if width / min(case.sample.shape) * area / masks.scored_count(case) > _BLOB:
            return False
    lengths = np.bincount(pieces(graph.node_count, graph.ends)[graph.ends[:, 0]], graph.lengths)
    return bool((lengths**2).sum() > _SLENDER * area)


def find(case: Case, kind: str = "auto") -> list[Failure]:
    """The failures, not yet measured; those most likely to matter first."""
    if kind == "regions" or (kind == "auto" and not is_network(case)):
        regions = (failure for role in Role for failure in _regions(case, role))
        return sorted(regions, key=lambda failure: -failure.size)[:MOST_REGIONS]
    routes(case, PREDICTION)  # Refuses noise before its runs are gone through.
    found = [failure for role in Role for failure in _lost_runs(case, role)]
    return sorted(found, key=lambda failure: (failure.kind != "gap", -failure.size))


def _regions(case: Case, role: Role) -> Iterable[Failure]:
    wrong = np.ascontiguousarray((mask(case, role) - mask(case, role.other)).array())
    _, index, stats, _ = cv2.connectedComponentsWithStats(wrong.view(np.uint8), connectivity=8)
    kind = "missed region" if role is TRUTH else "false region"
    for i in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:MOST_REGIONS]:
        left, top, width, height, area = stats[i].tolist()
        box = slice(top, top + height), slice(left, left + width)
        place = (left + width / 2, top + height / 2)
        size = area * math.prod(masks.pixel_size(case))
        yield Failure(kind, role, place, box, size, region=index[box] == i)


@step
def _lost(case: Case, role: Role) -> Bitmap:
    return scored_centreline(case, role) - covered_by(case, role.other)


def _lost_runs(case: Case, role: Role) -> Iterable[Failure]:
    line = skeleton(case, role)
    other = covered_by(case, role.other)
    shape = case.sample.shape
    near = other.dilated(_GRAZE)
    own = covered_by(case, role)
    kinds = ("missed road", "gap") if role is TRUTH else ("stray piece", "false link")
    for run in runs_of(line, _lost(case, role).at(line.rows, line.columns)):
        case.checkpoint()
        # Where dilation merged close roads, a centreline lies off its own mask: no one's fault.
        real = own.at(run.rows, run.columns)
        rows, columns = run.rows[real], run.columns[real]
        if len(rows) and not (near.at(rows, columns).all() and _grazes(run, other)):
            kind = kinds[len(run.contacts) > 1]
            size = run.length(masks.pixel_size(case))
            yield Failure(kind, role, run.middle, box_around(rows, columns, 0, shape), size, run)


def _grazes(run: CentrelineRun, other: Bitmap) -> bool:
    """Whether the other mask runs on unbroken beside the run. A narrow cut has it in two pieces."""
    box = box_around(run.rows, run.columns, _GRAZE + 2, other.shape)
    return _joins(other.array(box), run.contacts, box)


def _joins(pixels: Array, points: Array, box: Box) -> bool:
    index = cv2.connectedComponents(np.ascontiguousarray(pixels).view(np.uint8))[1]
    columns, rows = points.astype(np.int64).T
    at = index[rows - box[0].start, columns - box[1].start]
    return len(set(at.tolist())) <= 1


def _distance_to(pixels: Array) -> Array:
    return cv2.distanceTransform((~pixels).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def mend(case: Case, failure: Failure) -> tuple[Patch, ...]:
    """Edits that make the prediction equal the truth on the pixels nearest to the failure."""
    box = failure.box
    run = failure.run
    if run is None:
        assert failure.region is not None
        return (
            Patch(
                box[0].start, box[1].start, failure.region, failure.role is TRUTH, masks.focus(case)
            ),
        )
    margin = 24
    while True:
        box = box_around(run.rows, run.columns, 2 * margin, case.sample.shape)
        rivals = centreline(case, failure.role).array(box) | _lost(case, failure.role.other).array(
            box
        )
        own = np.zeros_like(rivals)
        own[run.rows - box[0].start, run.columns - box[1].start] = True
        distance = _distance_to(own)
        nearest = distance <= _distance_to(rivals & ~own)
        truth, prediction = (mask(case, role).array(box) for role in Role)
        # Only within the margin is it certain that no nearer rival lies outside the box.
        if (
            own.shape == case.sample.shape
            or not (nearest & (truth != prediction))[distance > margin].any()
        ):
            break
        margin *= 2
    changes = ((nearest & truth & ~prediction, True), (nearest & prediction & ~truth, False))
    return tuple(
        Patch(box[0].start, box[1].start, *change, masks.focus(case))
        for change in changes
        if change[0].any()
    )


def gain_names(case: Case, failure: Failure) -> tuple[str, ...]:
    """On a city, exact APLS takes seconds, and there are thousands of failures."""
    if not can_edit(case):
        return ()
    if failure.run is None:
        return REGION_GAINS
    return NETWORK_GAINS[1:] if is_large(case) else NETWORK_GAINS


def measured(case: Case, failure: Failure) -> Failure:
    """The failure with its gains, found by mending it and scoring again."""
    if not (names := gain_names(case, failure)):
        return failure
    before = measure(case, names)
    edits = case.sample.prediction_edits + mend(case, failure)
    after = measure(case.variant(prediction_edits=edits), names)
    failure = replace(failure, gains={name: after[name] - before[name] for name in names})
    if failure.kind != "gap" or failure.run is None:
        return failure
    return replace(
        failure,
        closing_threshold=_closing_threshold(case, failure.run),
        closing_radius=_closing_radius(case, failure.run),
    )


def _closing_threshold(case: Case, run: CentrelineRun) -> float | None:
    probability = masks.focus_probability(case)
    tolerance = case.settings.tolerance
    if probability is None:
        return None
    box = box_around(run.rows, run.columns, tolerance, case.sample.shape)
    y, x = np.ogrid[-tolerance : tolerance + 1, -tolerance : tolerance + 1]
    strongest = cv2.dilate(probability[box], (x * x + y * y <= tolerance**2).view(np.uint8))
    real = covered_by(case, TRUTH).at(run.rows, run.columns)
    weakest = strongest[run.rows[real] - box[0].start, run.columns[real] - box[1].start].min()
    lower = (n / 100 for n in range(99, 0, -1) if n / 100 < case.settings.threshold)
    return next((t for t in lower if weakest > masks.stored_threshold(probability, t)), None)


def _closing_radius(case: Case, run: CentrelineRun) -> int | None:
    """The smallest radius at which the gap's sides are joined along it."""
    box = box_around(run.rows, run.columns, _WIDEST_RADIUS + 1, case.sample.shape)
    own = np.zeros_like(predicted := mask(case, PREDICTION).array(box))
    own[run.rows - box[0].start, run.columns - box[1].start] = True
    distance = _distance_to(predicted)
    beside = _distance_to(own) <= 2 * _GRAZE + 2
    columns, rows = run.contacts.astype(np.int64).T
    low = math.ceil(distance[rows - box[0].start, columns - box[1].start].max())
    high = _WIDEST_RADIUS + 1
    while low < high:
        middle = (low + high) // 2
        joined = _joins((distance <= middle) & beside, run.contacts, box)
        low, high = (low, middle) if joined else (middle + 1, high)
    return low if low <= _WIDEST_RADIUS else None


def ranked(failures: Iterable[Failure], by: str | None = None) -> list[Failure]:
    """Costliest first: by a score's gain or by `size`. Default: APLS, and regions by size."""

    def cost(failure: Failure) -> tuple[float, float]:
        name = by or (next(iter(failure.gains), "") if failure.run else "size")
        gain = failure.size if name == "size" else failure.gains.get(name, math.nan)
        return -math.inf if math.isnan(gain) else gain, failure.size

    return sorted(failures, key=cost, reverse=True)


def list_failures(case: Case, kind: str = "auto") -> list[Failure]:
    return ranked(measured(case, failure) for failure in find(case, kind))
