"""Checks of labels that are lines: roads, vessels, cracks."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from inspector.core.evaluator import Case
from inspector.diagnosis.centreline_runs import CentrelineRun, runs_of
from inspector.diagnosis.suspects import (
    SLACK,
    SuspectPlace,
    confidence,
    length_text,
    model_and_verb,
    saturating,
    suspect_place,
)
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, box_around
from inspector.geometry.raster.lines import line_pixels
from inspector.scores.completeness import covered
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, mask
from inspector.scores.steps.networks import centreline, pixel_graph, routes, skeleton

# All in pixels.
_SHORTEST_STRETCH = 12
_LONGEST_GAP = 120
_EDGE = 8
_SURROUNDINGS = 20
_NEIGHBOURING_ENDS = 80
# More label than this adds nothing to the doubt about it.
_LONGEST_COUNTED = 70

# A probability that halves the doubt about a label.
_FAINT_TRACE = 0.006

# The directions, in radians from a road's own, in which its end looks for more label.
_FAN = (0, -0.25, 0.25, -0.5, 0.5)


def _stretches(case: Case, role: masks.Role) -> Iterator[CentrelineRun]:
    routes(case, role)  # Refuses noise.
    line = skeleton(case, role)
    near = mask(case, role.other).dilated(SLACK)
    far = ~near.at(line.rows, line.columns) & mask(case, role).dilated(1).at(
        line.rows, line.columns
    )
    if role is TRUTH:
        # Road by road, or one wrong road would hide in a network that the model misses.
        far &= np.bincount(line.links.ravel(), minlength=len(line)) <= 2
    return (run for run in runs_of(line, far) if len(run.rows) >= _SHORTEST_STRETCH)


def _along(case: Case, run: CentrelineRun, kind: str, strength: float, text: str) -> SuspectPlace:
    reach = float(np.hypot(*(run.xy - run.middle).T).max())
    size = length_text(case, run.length(masks.pixel_size(case)))
    return suspect_place(case, kind, run.middle, reach, strength, text.format(size), size)


def unlabelled(case: Case) -> Iterator[SuspectPlace]:
    for run in _stretches(case, PREDICTION):
        certainty = (2 * confidence(case, run.rows, run.columns) - 1).clip(0) ** 3
        # A hole in a labelled network is likelier than a road that leads nowhere.
        evidence = certainty.sum() * (3 if len(run.contacts) > 1 else 1)
        if evidence > 5:
            text = f"The {model_and_verb(case, 'is', 'are')} sure of {{}} that the label lacks."
            yield _along(case, run, "unlabelled", saturating(evidence**2, 50**2), text)


def unsupported(case: Case) -> Iterator[SuspectPlace]:
    line = centreline(case, TRUTH)
    found = covered(case, TRUTH, PREDICTION)
    for run in _stretches(case, TRUTH):
        # Even under trees, a real road mostly leaves a faint trace in the probabilities.
        trace = np.percentile(confidence(case, run.rows, run.columns), (25, 50)).mean()
        certainty = 1 / (1 + trace / _FAINT_TRACE)
        # Where the model misses the roads all around, it is the model that fails.
        box = box_around(run.rows, run.columns, _SURROUNDINGS, line.shape)
        trust = (found.array(box).sum() + 20) / (line.array(box).sum() - len(run.rows) + 20)
        evidence = min(len(run.rows), _LONGEST_COUNTED) * certainty * trust**0.5
        # A label that links two roads, or leaves the tile, is likelier meant than a dead end.
        if len(run.contacts) > 1 or not _is_inside(case, run.xy).all():
            evidence /= 2
        if evidence > 2:
            text = f"The {model_and_verb(case, 'sees', 'see')} nothing along {{}} of label."
            yield _along(case, run, "unsupported", saturating(evidence, 6), text)


def _is_inside(case: Case, xy: Array) -> Array:
    margins = np.minimum(xy, np.subtract(case.sample.shape[::-1], xy))
    return margins.min(axis=1) > _EDGE


def _dead_ends(case: Case) -> tuple[Array, Array]:
    """Where the label's roads end, away from the tile's edge, and their headings in radians."""
    tips, headings = pixel_graph(case, TRUTH).dead_ends(tail=20)
    is_inside = _is_inside(case, tips)
    return tips[is_inside], headings[is_inside]


def short_stops(case: Case) -> Iterator[SuspectPlace]:
    """Dead ends that point at more label. The nearer it is, the likelier the two should meet."""
    truth = mask(case, TRUTH)
    tips, headings = _dead_ends(case)
    for tip, heading in zip(tips, headings, strict=True):
        case.checkpoint()
        away = tips - tip
        bearing, distance = np.arctan2(away[:, 1], away[:, 0]), np.hypot(*away.T)
        # Among many dead ends, as in a park, some point at label by chance.
        rarity = 1 / (1 + 0.06 * (np.count_nonzero(distance < _NEIGHBOURING_ENDS) - 1))
        crossings = filter(None, (_crossing(truth, tip, heading + turn) for turn in _FAN))
        candidates = [
            _short_stop(case, *ends, 0.9 * rarity * 0.5 ** (math.dist(*ends) / 40))
            for ends in crossings
        ]
        # Two dead ends that face each other are telling from further off.
        cosines = np.minimum(np.cos(bearing - heading), -np.cos(bearing - headings))
        facing = np.sqrt(np.interp(cosines, (0.5, 0.9), (0, 1))) * 0.5 ** (distance / 1000)
        for i in np.flatnonzero((facing > 0) & (distance > 0) & (distance < _LONGEST_GAP)):
            candidates.append(_short_stop(case, tip, tips[i], 0.95 * rarity * float(facing[i])))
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
    size = length_text(case, math.hypot(*(end - start) * masks.pixel_size(case)))
    text = f"A labelled line stops {size} short of another."
    if case.sample.prediction is not None:
        between = line_pixels(*np.r_[start, end].astype(int).tolist())
        seen = float(np.median(confidence(case, *between)))
        strength += (1 - strength) * seen
        if seen > 0.5:
            text += f" The {model_and_verb(case, 'joins', 'join')} them."
    return suspect_place(case, "stops short", (x, y), gap / 2, strength, text, size)
