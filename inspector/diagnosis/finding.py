"""Finding a sample's failures, and what would close a gap."""

from __future__ import annotations

import math
from collections.abc import Iterable

import cv2
import numpy as np

from inspector.core.evaluator import Case
from inspector.diagnosis.centreline_runs import CentrelineRun, runs_of
from inspector.diagnosis.failure import Failure, distance_to, lost_centreline
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, Box, box_around
from inspector.scores.pixels import errors
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, covered_by, mask
from inspector.scores.steps.networks import (
    skeleton,
)

MOST_REGIONS = 500
# In pixels. A longer break is not what closing or joining would mend.
LONGEST_GAP = 50
_GRAZE = 2
# Advice beyond these would do more harm elsewhere than good here.
_WIDEST_RADIUS = 8
_LOWEST_SHARE_OF_THE_THRESHOLD = 0.4


def regions(case: Case, role: Role) -> Iterable[Failure]:
    wrong = errors(case, role).uint8()
    _, index, stats, _ = cv2.connectedComponentsWithStats(wrong, connectivity=8)
    kind = "missed region" if role is TRUTH else "false region"
    for i in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")[:MOST_REGIONS]:
        left, top, width, height, area = stats[i].tolist()
        box = slice(top, top + height), slice(left, left + width)
        place = (left + width / 2, top + height / 2)
        size = area * math.prod(masks.pixel_size(case))
        yield Failure(kind, role, place, box, size, region=index[box] == i)


def lost_runs(case: Case, role: Role) -> Iterable[Failure]:
    line = skeleton(case, role)
    other = covered_by(case, role.other)
    shape = case.sample.shape
    near = other.dilated(_GRAZE)
    covered = covered_by(case, role)
    for run in runs_of(line, lost_centreline(case, role).at(line.rows, line.columns)):
        case.checkpoint()
        # Where dilation merged close roads, a centreline lies off its own mask: no one's fault.
        real = covered.at(run.rows, run.columns)
        rows, columns = run.rows[real], run.columns[real]
        if len(rows) and not (near.at(rows, columns).all() and _grazes(run, other)):
            kind = _kind(run, role)
            size = run.length(masks.pixel_size(case))
            yield Failure(kind, role, run.middle, box_around(rows, columns, 0, shape), size, run)


def _kind(run: CentrelineRun, role: Role) -> str:
    is_between = len(run.contacts) > 1
    if role is PREDICTION:
        return "false link" if is_between else "stray piece"
    if len(run.rows) > LONGEST_GAP and _branches(run):
        return "missed network"
    if not is_between:
        return "missed line"
    return "gap" if len(run.rows) <= LONGEST_GAP else "missed stretch"


def _branches(run: CentrelineRun) -> bool:
    """Whether it has more than two junctions."""
    links = np.unique(run.segments.reshape(-1, 2), axis=0, return_counts=True)[1]
    return int(np.count_nonzero(links > 2)) > 2


def _grazes(run: CentrelineRun, other: Bitmap) -> bool:
    """Whether the other mask runs on unbroken beside the run. A narrow cut has it in two pieces."""
    box = box_around(run.rows, run.columns, _GRAZE + 2, other.shape)
    return _joins(other.array(box), run.contacts, box)


def _joins(pixels: Array, points: Array, box: Box) -> bool:
    index = cv2.connectedComponents(np.ascontiguousarray(pixels).view(np.uint8))[1]
    columns, rows = points.astype(np.int64).T
    at = index[rows - box[0].start, columns - box[1].start]
    return len(set(at.tolist())) <= 1


def closing_threshold(case: Case, run: CentrelineRun) -> float | None:
    probability = masks.focus_probability(case)
    tolerance = case.settings.tolerance
    if probability is None:
        return None
    box = box_around(run.rows, run.columns, tolerance, case.sample.shape)
    y, x = np.ogrid[-tolerance : tolerance + 1, -tolerance : tolerance + 1]
    strongest = cv2.dilate(probability[box], (x * x + y * y <= tolerance**2).view(np.uint8))
    real = covered_by(case, TRUTH).at(run.rows, run.columns)
    if not real.any():
        return None
    weakest = strongest[run.rows[real] - box[0].start, run.columns[real] - box[1].start].min()
    now = case.settings.threshold
    lower = (
        n / 100 for n in range(99, 0, -1) if _LOWEST_SHARE_OF_THE_THRESHOLD * now <= n / 100 < now
    )
    return next((t for t in lower if weakest > masks.stored_threshold(probability, t)), None)


def closing_radius(case: Case, run: CentrelineRun) -> int | None:
    """The smallest radius at which the gap's sides are joined along it."""
    box = box_around(run.rows, run.columns, _WIDEST_RADIUS + 1, case.sample.shape)
    run_mask = np.zeros_like(predicted := mask(case, PREDICTION).array(box))
    run_mask[run.rows - box[0].start, run.columns - box[1].start] = True
    distance = distance_to(predicted)
    beside = distance_to(run_mask) <= 2 * _GRAZE + 2
    columns, rows = run.contacts.astype(np.int64).T
    low = math.ceil(distance[rows - box[0].start, columns - box[1].start].max())
    high = _WIDEST_RADIUS + 1
    while low < high:
        middle = (low + high) // 2
        joined = _joins((distance <= middle) & beside, run.contacts, box)
        low, high = (low, middle) if joined else (middle + 1, high)
    return low if low <= _WIDEST_RADIUS else None
