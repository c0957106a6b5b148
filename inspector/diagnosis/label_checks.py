"""Places where the label, more than the model, looks wrong.

The checks use their own fixed threshold and radius, so a place stays the same place, with the
same verdict, wherever the sliders stand.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import Point
from inspector.diagnosis.centreline_runs import CentrelineRun, runs_of
from inspector.diagnosis.failures import is_network
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, box_around
from inspector.geometry.raster.lines import line_pixels
from inspector.scores.completeness import covered
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, mask
from inspector.scores.steps.networks import centreline, pixel_graph, routes, skeleton

# All in pixels.
_SLACK = 4  # A centreline this near the other mask is an edge sliver, not a disagreement.
_SHORTEST_STRETCH = 12
_LONGEST_GAP = 120
_EDGE = 8
_SAME_PLACE = 16
_SPECK = 25
_PINHOLE = 12
_WIDEST_SHIFT = 10
_MOST_OF_A_KIND = 100

# The directions, in radians from a road's own, in which its end looks for more label.
_FAN = (0, -0.25, 0.25, -0.5, 0.5)


@dataclass(frozen=True)
class SuspectPlace:
    sample: str
    class_id: int
    kind: str
    place: Point
    # How far it reaches from its place, in pixels.
    reach: float
    # From 0 to 1, for ordering the queue. It is no calibrated probability.
    strength: float
    text: str


def check_labels(case: Case) -> list[SuspectPlace]:
    case = case.variant(threshold=0.5, radius=2, tolerance=0, prediction_edits=(), truth_edits=())
    is_predicted = case.sample.prediction is not None
    checks = [_specks, _shift] if is_predicted else [_specks]
    found: list[SuspectPlace] = []
    try:
        if mask(case, TRUTH).count or is_predicted:
            if is_network(case):
                checks.append(_short_stops)
            if is_predicted:
                checks += [_unlabelled, _unsupported] if is_network(case) else [_regions]
        for check in checks:
            found += sorted(check(case), key=lambda suspect: -suspect.strength)[:_MOST_OF_A_KIND]
    except Unscorable:
        pass  # A noisy prediction has no centreline to check, but earlier findings stand.
    return _each_place_once(found)


def _each_place_once(found: list[SuspectPlace]) -> list[SuspectPlace]:
    """A cut road stops short from both sides, and is unlabelled between them."""
    kept: list[SuspectPlace] = []
    for suspect in sorted(found, key=lambda suspect: -suspect.strength):
        if suspect.kind == "shifted" or not any(
            other.kind != "shifted" and math.dist(suspect.place, other.place) < _SAME_PLACE
            for other in kept
        ):
            kept.append(suspect)
    return kept


def _suspect(
    case: Case, kind: str, place: Point, reach: float, strength: float, text: str
) -> SuspectPlace:
    return SuspectPlace(case.sample.name, masks.focus(case), kind, place, reach, strength, text)


def _saturating(amount: float, half_at: float) -> float:
    return float(amount / (amount + half_at))


def _confidence(case: Case, rows: Array, columns: Array) -> Array:
    """The highest probability within 2 px of each pixel; 0 or 1 for hard predictions."""
    box = box_around(rows, columns, 2, case.sample.shape)
    probability = masks.focus_probability(case)
    if probability is None:
        values: Array = mask(case, PREDICTION).array(box).astype(np.float32)
    else:
        values = probability[box].astype(np.float32) / masks.full_scale(probability)
    return cv2.dilate(values, np.ones((5, 5), np.uint8))[
        rows - box[0].start, columns - box[1].start
    ]


def _stretches(case: Case, role: masks.Role) -> Iterator[CentrelineRun]:
    routes(case, role)  # Refuses noise.
    line = skeleton(case, role)
    near = mask(case, role.other).dilated(_SLACK)
    far = ~near.at(line.rows, line.columns) & mask(case, role).dilated(1).at(
        line.rows, line.columns
    )
    if role is TRUTH:
        # Road by road, or one wrong road would hide in a network that the model misses.
        far &= np.bincount(line.links.ravel(), minlength=len(line)) <= 2
    return (run for run in runs_of(line, far) if len(run.rows) >= _SHORTEST_STRETCH)


def _along(case: Case, run: CentrelineRun, kind: str, strength: float, text: str) -> SuspectPlace:
    reach = float(np.hypot(*(run.xy - run.middle).T).max())
    length = run.length(masks.pixel_size(case))
    return _suspect(case, kind, run.middle, reach, strength, text.format(f"{length:.0f} m"))


def _unlabelled(case: Case) -> Iterator[SuspectPlace]:
    for run in _stretches(case, PREDICTION):
        sureness = (2 * _confidence(case, run.rows, run.columns) - 1).clip(0) ** 3
        # A hole in a labelled network is likelier than a road that leads nowhere.
        evidence = sureness.sum() * (3 if len(run.contacts) > 1 else 1)
        if evidence > 5:
            text = "The model is sure of {} that the label lacks."
            yield _along(case, run, "unlabelled", _saturating(evidence, 35), text)


def _unsupported(case: Case) -> Iterator[SuspectPlace]:
    line = centreline(case, TRUTH)
    found = covered(case, TRUTH, PREDICTION)
    for run in _stretches(case, TRUTH):
        # Even under trees, a real road mostly leaves a faint trace in the probabilities.
        sureness = 1 / (1 + (np.median(_confidence(case, run.rows, run.columns)) / 0.03) ** 2)
        # Where the model misses the roads all around, it is the model that fails.
        box = box_around(run.rows, run.columns, 60, line.shape)
        trust = (found.array(box).sum() + 20) / (line.array(box).sum() - len(run.rows) + 20)
        if (evidence := min(len(run.rows), 100) * sureness * trust**0.5) > 4:
            text = "The model sees nothing along {} of label."
            yield _along(case, run, "unsupported", _saturating(evidence, 18), text)


def _dead_ends(case: Case) -> tuple[Array, Array]:
    """Where the label's roads end, away from the tile's edge, and their headings in radians."""
    graph = pixel_graph(case, TRUTH)
    shape = case.sample.shape
    degree = np.bincount(graph.ends.ravel())
    ends = []
    for edge, is_last in np.argwhere(degree[graph.ends] == 1):
        length = graph.lengths[edge]
        tail = (max(0, length - 20), length) if is_last else (0, min(20, length))
        behind, tip = graph.stretch(edge, *tail)[[0, -1] if is_last else [-1, 0]]
        if (tip > _EDGE).all() and (tip < np.subtract(shape[::-1], _EDGE)).all():
            ends.append((*tip, math.atan2(*(tip - behind)[::-1])))
    found = np.array(ends).reshape(-1, 3)
    return found[:, :2], found[:, 2]


def _short_stops(case: Case) -> Iterator[SuspectPlace]:
    """Dead ends that point at more label. The nearer it is, the likelier the two should meet."""
    truth = mask(case, TRUTH)
    tips, headings = _dead_ends(case)
    for tip, heading in zip(tips, headings, strict=True):
        case.checkpoint()
        crossings = filter(None, (_crossing(truth, tip, heading + turn) for turn in _FAN))
        candidates = [
            _short_stop(case, *ends, 0.9 * 0.5 ** (math.dist(*ends) / 35)) for ends in crossings
        ]
        # Two dead ends that face each other are telling from further off.
        away = tips - tip
        bearing, distance = np.arctan2(away[:, 1], away[:, 0]), np.hypot(*away.T)
        facing = (np.cos(bearing - heading) > 0.85) & (np.cos(bearing - headings) < -0.85)
        for other in tips[facing & (distance > 0) & (distance < _LONGEST_GAP)]:
            candidates.append(_short_stop(case, tip, other, 0.7))
        best = max(candidates, key=lambda suspect: suspect.strength, default=None)
        if best and best.strength > 0.45:
            yield best


def _crossing(truth: Bitmap, tip: Array, heading: float) -> tuple[Array, Array] | None:
    """Where a ray from a road's tip leaves the label, and where it meets label again."""
    ray = tip + np.arange(_LONGEST_GAP)[:, None] * (math.cos(heading), math.sin(heading))
    ray = ray[((ray >= 0) & (ray < truth.shape[::-1])).all(axis=1)]
    inside = truth.at(*ray.astype(np.int64).T[::-1])
    # A step across a staircase's corner is no gap.
    leaves = np.flatnonzero(inside[:-2] & ~inside[1:-1] & ~inside[2:])
    if not len(leaves) or leaves[0] > _LONGEST_GAP / 4:
        return None
    ahead = np.flatnonzero(inside[leaves[0] + 1 :])
    return (ray[leaves[0]], ray[leaves[0] + 1 + ahead[0]]) if len(ahead) else None


def _short_stop(case: Case, start: Array, end: Array, strength: float) -> SuspectPlace:
    gap = math.dist(start, end)
    x, y = ((start + end) / 2).tolist()
    metres = math.hypot(*(end - start) * masks.pixel_size(case))
    text = f"A labelled road stops {metres:.0f} m short of another."
    if case.sample.prediction is not None:
        between = line_pixels(*np.r_[start, end].astype(int).tolist())
        confidence = float(np.median(_confidence(case, *between)))
        strength += (1 - strength) * 0.8 * confidence
        if confidence > 0.5:
            text += " The model joins them."
    return _suspect(case, "stops short", (x, y), gap / 2, strength, text)


def _components(pixels: Array, connectivity: int) -> tuple[Array, Array, Array]:
    image = np.ascontiguousarray(pixels).view(np.uint8)
    _, index, stats, centres = cv2.connectedComponentsWithStats(image, connectivity=connectivity)
    return index, stats[1:], centres[1:] + 0.5


def _specks(case: Case) -> Iterator[SuspectPlace]:
    truth = mask(case, TRUTH)
    height, width = truth.shape
    background = masks.without_void(case, ~truth)
    for kind, pixels, most, strength in (
        ("speck", truth, _SPECK, 0.35),
        ("pinhole", background, _PINHOLE, 0.2),
    ):
        stats, centres = _components(pixels.array(), 8 if kind == "speck" else 4)[1:]
        left, top, across, down, area = stats.T
        # At the tile's edge, a small piece is the corner of something larger.
        is_whole = (left > 0) & (top > 0) & (left + across < width) & (top + down < height)
        for i in np.flatnonzero(is_whole & (area <= most))[:_MOST_OF_A_KIND]:
            x, y = centres[i].tolist()
            text = f"A {kind} of {area[i]} px in the label."
            yield _suspect(case, kind, (x, y), 5, strength, text)


def _regions(case: Case) -> Iterator[SuspectPlace]:
    """For classes that are no networks: confident disagreement that is more than a sliver."""
    for role, kind in ((PREDICTION, "unlabelled"), (TRUTH, "unsupported")):
        far = mask(case, role) - mask(case, role.other).dilated(_SLACK)
        index, stats, centres = _components(far.array(), 8)
        for i in np.argsort(-stats[:, 4], kind="stable")[:_MOST_OF_A_KIND]:
            left, top, across, down, area = stats[i].tolist()
            rows, columns = np.nonzero(index[top : top + down, left : left + across] == i + 1)
            mean = float(_confidence(case, rows + top, columns + left).mean())
            sureness = 2 * mean - 1 if role is PREDICTION else 1 - 2 * mean
            if area > 4 * _SPECK and area > 3 * max(across, down) and sureness > 0.5:
                verb = "is sure of" if role is PREDICTION else "sees nothing in"
                text = f"The model {verb} {area:,} px, against the label."
                x, y = centres[i].tolist()
                strength = _saturating(math.sqrt(area) * sureness, 30)
                yield _suspect(case, kind, (x, y), max(across, down) / 2, strength, text)


def _shift(case: Case) -> Iterator[SuspectPlace]:
    truth = mask(case, TRUTH)
    prediction = mask(case, PREDICTION)
    far = _WIDEST_SHIFT
    height, width = truth.shape
    rows, columns = truth.pixels()
    inner = (rows >= far) & (rows < height - far) & (columns >= far) & (columns < width - far)
    if inner.sum() < 100:
        return
    some = np.random.default_rng(0).choice(np.flatnonzero(inner), 4000)
    dy, dx = np.mgrid[-far : far + 1, -far : far + 1].reshape(2, -1)
    overlap = prediction.at(rows[some] + dy[:, None], columns[some] + dx[:, None]).mean(axis=1)
    # Under a prediction that is too wide, many shifts fit equally well: take their middle.
    best = overlap >= overlap.max() - 0.01
    x = round(dx[best].mean())
    y = round(dy[best].mean())
    gain = overlap.max() - overlap[len(dx) // 2]
    if math.hypot(x, y) >= 2 and gain > 0.06 and overlap.max() > 0.4:
        ways = ((x, "left of", "right of"), (y, "above", "below"))
        by = " and ".join(f"{abs(n)} px {a if n > 0 else b}" for n, a, b in ways if n)
        text = f"The whole label sits {by.replace(' of and', ' and')} the prediction."
        place = width / 2, height / 2
        yield _suspect(case, "shifted", place, max(place), _saturating(gain, 0.04), text)
