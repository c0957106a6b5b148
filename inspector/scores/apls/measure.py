"""APLS (Van Etten, Lindenbaum and Bacastow), with the parameters of any protocol."""

import math
from dataclasses import dataclass

import numpy as np

from inspector.core import limits
from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case, step
from inspector.core.metric import harmonic_mean, ratio
from inspector.core.progress import reporter
from inspector.core.settings import PROTOCOLS
from inspector.geometry import Array
from inspector.geometry.network.graph import EPSILON, Places, pieces
from inspector.geometry.network.routes import penalties
from inspector.geometry.network.snapping import snap
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, pixel_size, side
from inspector.scores.steps.networks import routes

# With more landed control nodes than this, the window first shows an estimate from `_SAMPLED`.
ESTIMATE_FROM = 6000
_SAMPLED = 512
_Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Landings:
    """One graph's control nodes, and where on the other they came down."""

    nodes: Places
    places: Places
    landed: Array


@dataclass(frozen=True, eq=False)
class Direction:
    score: float
    # Each control node's part of 1 − score.
    shares: Array
    # The part of that for want of a landing, for want of a route, and for a route's length.
    by_cause: tuple[Array, Array, Array]
    pairs: int
    # Half the 95 % interval of an estimate; 0 for the exact value.
    margin: float = 0.0


@dataclass(frozen=True)
class Apls:
    apls: float
    apls_truth_to_prediction: float
    apls_prediction_to_truth: float
    apls_margin: float
    apls_truth_to_prediction_margin: float
    apls_prediction_to_truth_margin: float
    notice: str
    apls_lost_missed: float
    apls_lost_cut: float
    apls_lost_invented: float
    apls_lost_joined: float
    apls_lost_length: float


@step
def _inner_square(case: Case) -> tuple[Array, Array, str]:
    """The corners between which control nodes count, and a notice if it is not the usual one."""
    square = PROTOCOLS[case.settings.protocol].square
    if square is None:
        return np.full(2, -np.inf), np.full(2, np.inf), ""
    side_m = square.side_m
    margin = square.margin_m
    size = np.array(pixel_size(case))
    low = -size * case.sample.corner
    high = low + side_m
    notice = ""
    points = np.vstack([routes(case, role).graph.points for role in Role])
    if ((points < low - side_m / 5) | (points > high + side_m / 5)).any():
        low, high = np.zeros(2), size * case.sample.shape[::-1]
        notice = (
            f"The graphs reach beyond the protocol's {side_m:g} m square; the whole area is scored."
        )
    return low + margin, high - margin, notice


@step
def control_nodes(case: Case, role: Role) -> Places:
    """A graph's junctions and ends, and points that cut its long edges evenly. In metres."""
    graph = routes(case, role).graph
    spacing = case.settings.spacing
    is_long = graph.lengths >= PROTOCOLS[case.settings.protocol].midpoints_from * spacing - EPSILON
    parts = np.where(is_long, np.maximum(2, np.ceil((graph.lengths - EPSILON) / spacing)), 1)
    if parts.sum() > limits.CONTROL_NODES:
        raise Unscorable(f"{parts.sum():,.0f} control nodes are too many; check the pixel size")
    parts = parts.astype(np.int64)
    nodes = graph.nodes() + graph.spread(parts - 1, 1, parts)
    low, high, _ = _inner_square(case)
    return nodes[np.flatnonzero(((nodes.xy > low) & (nodes.xy < high)).all(axis=1))]


def _crowded_out(nodes: Places, places: Places, distance: Array, apart: float) -> Array:
    """Which landings come within `apart` of one that was accepted for moving less."""
    from scipy.spatial import KDTree  # Slow to import, and only one protocol needs it.

    landed = np.flatnonzero(np.isfinite(distance))
    order = landed[np.lexsort((*nodes.xy[landed].T, distance[landed].round(3)))]
    crowded = np.zeros(len(nodes), bool)
    for first, second in sorted(KDTree(places.xy[order]).query_pairs(apart - EPSILON)):
        crowded[order[second]] |= ~crowded[order[first]]
    return crowded


@step
def landings(case: Case, role: Role) -> Landings:
    """Each control node goes to the nearest point of the other graph, if within `snap` metres."""
    nodes = control_nodes(case, role)
    other = routes(case, role.other).graph
    # Traced graphs lie on a lattice, where ties are common. A flip keeps the picture's centre.
    is_traced = side(case, role.other).lines is None
    centre = np.multiply(case.sample.shape[::-1], pixel_size(case)) / 2 if is_traced else None
    places, distance = snap(nodes.xy, other, case.settings.snap, centre=centre)
    landed = np.isfinite(distance)
    if apart := PROTOCOLS[case.settings.protocol].landings_apart_m:
        landed &= ~_crowded_out(nodes, places, distance, apart)
    return Landings(nodes, places, landed)


@step
def _groups(case: Case, role: Role) -> Array:
    """A missing control node costs its pairs with all the others of its group."""
    graph = routes(case, role).graph
    nodes = control_nodes(case, role)
    if PROTOCOLS[case.settings.protocol].missing_costs_all_pairs:
        return np.zeros(len(nodes), np.int64)
    return pieces(graph.node_count, graph.ends)[graph.ends[nodes.edge, 0]]


@step
def direction(case: Case, role: Role) -> Direction:
    """The graph of `role` onto the other: 1 − the mean penalty over pairs of control nodes.

    A pair with a route of d metres, and of d′ between its landings, has the penalty min(1, |d − d′|
    / d); 1 if an end has no landing or the landings have no route. Each pair is counted from both
    of its ends. The score is 0 where just one graph is empty, and NaN where there is no pair.
    """
    source_routes = routes(case, role)
    other = routes(case, role.other)
    at = landings(case, role)
    group = _groups(case, role)
    landed = np.flatnonzero(at.landed)
    sizes = np.bincount(group)
    missing = np.bincount(group, ~at.landed)
    loss = np.where(at.landed, missing[group], sizes[group] - 1).astype(float)
    unlanded = loss.copy()
    unrouted = np.zeros(len(loss))
    pairs = loss.sum()
    margin = 0.0

    landed = landed[np.argsort(at.nodes.xy[landed, 1])]
    sources = len(landed)
    if sources > ESTIMATE_FROM and case.is_live:
        sources = _SAMPLED
        # One from each equal band of the picture, as faults come in patches.
        bands = np.linspace(0, len(landed), sources + 1).astype(int)
        sampled = np.random.default_rng(0).integers(bands[:-1], bands[1:])
        landed = np.concatenate([landed[sampled], np.delete(landed, sampled)])
    shortest = PROTOCOLS[case.settings.protocol].shortest_route_m + EPSILON
    what = f"{'Exact' if sources == len(landed) else 'Estimated'} APLS of {case.sample.name}"
    report = reporter(what, case.checkpoint, part=list(Role).index(role), parts=len(Role))
    total, count, cut = penalties(
        source_routes, at.nodes[landed], other, at.places[landed], sources, shortest, report
    )
    if sources == len(landed):
        loss[landed] += total
        unrouted[landed] = cut
        pairs += count.sum()
    else:
        loss[landed] += total.mean()
        unrouted[landed] = cut.mean()
        pairs += count.mean() * len(landed)
        residuals = total - count * ratio(loss.sum(), pairs)
        margin = _Z_95 * ratio(residuals.std() * len(landed), pairs) / math.sqrt(_SAMPLED) + 1e-9
    # Rounding leaves 1e-16 of penalty between equal graphs.
    score = round(1 - ratio(float(loss.sum()), float(pairs)), 12)
    if (len(source_routes.graph) == 0) != (len(other.graph) == 0):
        score = 0.0
    shares, *by_cause = np.array(
        [loss, unlanded, unrouted, (loss - unlanded - unrouted).clip(0)]
    ) / max(pairs, 1)
    return Direction(score, shares, tuple(by_cause), round(pairs / 2), float(margin))


@step
def apls(case: Case) -> Apls:
    """The mean of the two directions, from 0 to 1: harmonic or arithmetic, by the protocol.

    It is 0 where just one graph is empty, and NaN where both are.
    """
    there, back = direction(case, TRUTH), direction(case, PREDICTION)
    both = harmonic_mean(there.score, back.score)
    # How far the mean moves with each direction, for the margin of an estimate.
    slopes = [
        2 * ratio(d.score, there.score + back.score) ** 2 if both else 1 for d in (back, there)
    ]
    if not PROTOCOLS[case.settings.protocol].harmonic:
        slopes = [0.5, 0.5]
        if not math.isnan(there.score + back.score):
            both = (there.score + back.score) / 2
    margin = math.hypot(slopes[0] * there.margin, slopes[1] * back.margin)
    notice = _inner_square(case)[2]
    return Apls(
        both,
        there.score,
        back.score,
        margin,
        there.margin,
        back.margin,
        notice,
        *_losses(case, both),
    )


def _losses(case: Case, both: float) -> tuple[float, ...]:
    """1 − APLS as missed, cut, invented, joined and length.

    Each pair's penalty has one cause. With x and y the directions' scores, the first weighs
    y / (x + y) in a harmonic mean, and ½ in an arithmetic one or where both are 0.
    """
    if math.isnan(both):
        return (math.nan,) * 5
    if not len(routes(case, PREDICTION).graph):
        return 1.0, 0.0, 0.0, 0.0, 0.0
    if not len(routes(case, TRUTH).graph):
        return 0.0, 0.0, 1.0, 0.0, 0.0
    there, back = direction(case, TRUTH), direction(case, PREDICTION)
    x = there.score
    y = back.score
    weight = y / (x + y) if PROTOCOLS[case.settings.protocol].harmonic and x + y else 0.5
    if math.isnan(x + y):
        weight = float(math.isnan(y))
    missed, cut, longer = (round(weight * float(losses.sum()), 12) for losses in there.by_cause)
    invented, joined, shorter = (
        round((1 - weight) * float(losses.sum()), 12) for losses in back.by_cause
    )
    return missed, cut, invented, joined, longer + shorter
