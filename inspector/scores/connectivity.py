"""Connectivity (Wei, Zhang and Ji, IEEE TGRS 58(12), 2020)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from inspector.core import layers
from inspector.core.evaluator import Case, step
from inspector.core.layers import (
    Centreline,
    Choice,
    Formula,
    Fraction,
    Layer,
    Point,
    Quantity,
    Ticks,
)
from inspector.core.metric import Metric, Score, added, ratio
from inspector.core.sample import Colour
from inspector.geometry import Array
from inspector.geometry.network.segments import Segments, cut_graph, cut_skeleton, stored_edges
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role
from inspector.scores.steps.networks import (
    OFF_THE_TRUTH,
    drawn_lines,
    nearest,
    pixel_graph,
    scored_centreline,
    skeleton,
)


@dataclass(frozen=True)
class Tally:
    """Counts of the truth's segments, and of their pixels.

    A segment is connected when the prediction's mask covers every one of its pixels.
    `connected_share` = connected / segments, NaN for an empty truth. `connectivity` = 2 × connected
    pixels / (all segments' pixels + the predicted centreline's), 0 where one side is empty and NaN
    where both are. It is not clamped to 1.
    """

    connected: int
    segments: int
    connected_pixels: int
    segment_pixels: int
    centreline_pixels: int

    def __add__(self, other: Tally) -> Tally:
        return added(self, other)

    @property
    def connected_share(self) -> float:
        return ratio(self.connected, self.segments)

    @property
    def connectivity(self) -> float:
        return ratio(2 * self.connected_pixels, self.segment_pixels + self.centreline_pixels)

    connectivity_ceiling = connectivity


@step
def segments(case: Case) -> Segments:
    """Each edge of the truth, of L pixels, cut into max(1, round(L / `segment_length`)) parts."""
    truth = case.sample.truth
    length = case.settings.segment_length
    if truth.stored_lines is None:
        return cut_skeleton(skeleton(case, TRUTH), length).within(masks.scored(case))
    if length:
        return cut_graph(pixel_graph(case, TRUTH), drawn_lines(case, TRUTH), length)
    return stored_edges(truth.stored_lines, case.sample.shape, masks.scored(case))


@step
def broken(case: Case, by: Role) -> Array:
    return segments(case).uncovered(masks.covered_by(case, by))


def _tally(case: Case, by: Role) -> Tally:
    connected = ~broken(case, by)
    sizes = segments(case).sizes
    pixels = int(sizes[connected].sum()), int(sizes.sum()), scored_centreline(case, by).count
    return Tally(int(connected.sum()), len(sizes), *pixels)


@step
def tally(case: Case) -> Tally:
    return _tally(case, PREDICTION)


@step
def ceiling(case: Case) -> Tally:
    return _tally(case, TRUTH)


def _kinds(case: Case) -> list[tuple[str, Colour, Array, float]]:
    """Name, colour, which segments, and how wide they are drawn."""
    is_broken = broken(case, PREDICTION)
    is_broken_in_truth = broken(case, TRUTH)
    kinds = [
        ("connected", layers.FOUND, ~is_broken, 2.0),
        ("broken", layers.MISSED, is_broken & ~is_broken_in_truth, 3.0),
    ]
    if (is_broken & is_broken_in_truth).any():
        kinds.insert(1, (OFF_THE_TRUTH, layers.NEUTRAL, is_broken & is_broken_in_truth, 2.0))
    return kinds


def parts(case: Case) -> tuple[Quantity, ...]:
    return tuple(
        Quantity(name, int(which.sum()), colour) for name, colour, which, _ in _kinds(case)
    )


def layer(case: Case, choice: Choice) -> Layer:
    cut = segments(case)
    t = tally(case)
    probability = masks.focus_probability(case)
    is_broken = broken(case, PREDICTION)
    shape = case.sample.shape
    marks = [
        Centreline(
            f"segments {name}", colour, cut.pixels_of(which, shape), width, amount=int(which.sum())
        )
        for name, colour, which, width in _kinds(case)
    ]

    def describe(point: Point, reach: float) -> str:
        near = np.flatnonzero(abs(cut.rows - np.int32(point[1])) <= reach + 1)
        pixel = nearest(np.stack([cut.columns[near], cut.rows[near]], 1) + 0.5, point, reach)
        if pixel is None:
            return ""
        segment = cut.index[near[pixel]]
        state = "broken" if is_broken[segment] else "connected"
        text = f"{state} segment, {cut.lengths[segment]:.0f} px"
        if probability is None:
            return text
        in_segment = cut.index == segment
        weakest = probability[cut.rows[in_segment], cut.columns[in_segment]].min()
        return f"{text}, weakest pixel {weakest / masks.full_scale(probability):.3f}"

    fraction = Fraction(
        ("2 ×", Quantity("px of connected segments", t.connected_pixels, layers.FOUND)),
        (
            Quantity("px of all segments", t.segment_pixels),
            "+",
            Quantity("px of the predicted centreline", t.centreline_pixels),
        ),
    )
    formulas = (Formula("connectivity", (fraction,), t.connectivity),)
    ticks = Ticks("", layers.TRUTH, cut.cuts, cut.cut_directions)
    return Layer((*marks, ticks), formulas, describe=describe)


_BOTH_EMPTY = "truth and prediction are empty"
_EMPTY = "the truth is empty"

SCORE = Score(
    "connectivity",
    "Connectivity",
    "Whole segments, against both centrelines.",
    (
        Metric(
            "connectivity",
            "connectivity",
            tally,
            _BOTH_EMPTY,
            pooled=True,
            slow=True,
            above_one="over 1: the predicted centreline is shorter",
        ),
        Metric(
            "connectivity_ceiling",
            "ceiling",
            ceiling,
            _EMPTY,
            pooled=True,
            slow=True,
            is_ceiling=True,
        ),
        Metric("connected_share", "connected share", tally, _EMPTY, pooled=True, slow=True),
    ),
    layer,
    slow_layer=True,
    parts=parts,
    subject="lines",
)
