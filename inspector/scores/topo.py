"""TOPO (Biagioni and Eriksson), in the form that Sat2Graph's evaluator computes it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from inspector.core import layers, limits
from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case, step
from inspector.core.layers import Choice, Dots, Formula, Fraction, Layer, Lines, Mark, Quantity
from inspector.core.metric import Metric, Score, harmonic_mean, ratio
from inspector.core.settings import PROTOCOLS
from inspector.geometry import Array
from inspector.geometry.network.graph import EPSILON, Places
from inspector.geometry.network.matching import match
from inspector.geometry.network.routes import LANES
from inspector.geometry.network.snapping import snap
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, pixel_size
from inspector.scores.steps.networks import nearest, pixel_graph, routes

# The evaluator's nominal 5, 10, 20 and 50 m are really 10/9 as long.
_SAMPLE_SPACING, _FIT, _SEEDS_APART, _SEED_SPACING = (m * 10 / 9 for m in (5, 10, 20, 50))
_SEED_COSINE = 0.96
_FIT_COSINE = 0.71
_GOOD_PRECISION = 0.9
_NEIGHBOURHOOD = 400  # m


@dataclass(frozen=True, eq=False)
class Seeds:
    places: Places
    landings: Places
    matched: Array


@dataclass(frozen=True, eq=False)
class Topo:
    # For each seed; 0 where it has no landing.
    precisions: Array
    recalls: Array
    kept: Array
    topo_precision: float
    topo_recall: float
    topo_f1: float


@step
def seeds(case: Case) -> Seeds:
    """Places on the truth, and where each lands on a nearly parallel predicted segment.

    An edge that is one straight segment has its seeds twice, as in Sat2Graph's evaluator.
    """
    graph = routes(case, TRUTH).graph
    spans = (graph.lengths + EPSILON) / _SEED_SPACING
    counts = np.where(spans >= 0.5, np.maximum(1, spans), 0).astype(np.int64)
    places = graph.spread(counts, 1, counts + 1)
    places += places[np.diff(graph.starts)[places.edge] == 2]
    other = routes(case, PREDICTION).graph
    directions = graph.directions(places)
    landings, distance = snap(places.xy, other, _FIT, directions, _SEED_COSINE)
    return Seeds(places, landings, distance < _FIT)


@step
def samples(case: Case, role: Role) -> Places:
    """The truth's holes, or the prediction's marbles."""
    graph = routes(case, role).graph
    parts = np.maximum(1, np.floor(graph.lengths / _SAMPLE_SPACING + 0.5 + EPSILON))
    if parts.sum() > 4 * limits.CONTROL_NODES:
        raise Unscorable(f"{parts.sum():,.0f} TOPO samples are too many; check the pixel size")
    return graph.spread(parts.astype(np.int64), 0.5, parts)


@step
def _fits(case: Case) -> Any:
    """A sparse table of which marbles (rows) fit which holes."""
    # Slow to import, and TOPO is off until asked for.
    from scipy.sparse import csr_array
    from scipy.spatial import KDTree

    marbles, holes = samples(case, PREDICTION), samples(case, TRUTH)
    near = KDTree(marbles.xy).sparse_distance_matrix(KDTree(holes.xy), _FIT, output_type="ndarray")
    a = routes(case, PREDICTION).graph.directions(marbles)[near["i"]]
    b = routes(case, TRUTH).graph.directions(holes)[near["j"]]
    near = near[abs((a * b).sum(axis=1)) > _FIT_COSINE]
    return csr_array((np.ones(len(near), bool), (near["i"], near["j"])), (len(marbles), len(holes)))


def _within(
    case: Case, role: Role, sources: Places, targets: Places, reach: float
) -> tuple[Array, Array]:
    """The targets that any source reaches, and for each source which of those it does."""
    left, top = sources.xy.min(axis=0) - reach
    right, bottom = sources.xy.max(axis=0) + reach
    x, y = targets.xy.T
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
    reached = routes(case, role).between(sources, targets[near]) <= reach
    used = reached.any(axis=0)
    return near[used], np.ascontiguousarray(reached[:, used])


def _surroundings(case: Case, which: Array) -> tuple[Array, Array, Array, Array, Array, Array]:
    """For some matched seeds: precisions and recalls; marbles and holes, and which are matched."""
    at = seeds(case)
    reach = PROTOCOLS[case.settings.protocol].topo_reach_m
    holes, has_hole = _within(case, TRUTH, at.places[which], samples(case, TRUTH), reach)
    marbles, has_marble = _within(
        case, PREDICTION, at.landings[which], samples(case, PREDICTION), reach
    )
    fits = _fits(case)[marbles][:, holes]
    first = fits.indptr.astype(np.int64)
    partners = fits.indices.astype(np.int64)
    sizes, good_marbles, good_holes = match(first, partners, has_marble, has_hole)
    precisions = sizes[:, 1] / np.maximum(has_marble.sum(axis=1), 1)
    recalls = sizes[:, 0] / np.maximum(has_hole.sum(axis=1), 1)
    return precisions, recalls, marbles, good_marbles, holes, good_holes


@step
def topo(case: Case) -> Topo:
    """TOPO's precision, recall and F1, from 0 to 1.

    Among the samples within reach of a seed, by route in metres, its recall is the share of holes
    that a maximum matching fills, and its precision the share of marbles placed when a hole takes
    two. Precision averages the kept seeds, and is NaN if none lands. Recall divides their recalls
    by all seeds, and is NaN if there is none. F1 is 0 where just one graph is empty.
    """
    at = seeds(case)
    matched = np.flatnonzero(at.matched)
    precisions, recalls = np.zeros((2, len(at.places)))
    close: dict[int, Array] = {}
    # Seeds are taken neighbourhood by neighbourhood, so that a batch looks at few samples.
    x, y = at.places.xy[matched].T
    by_place = matched[np.lexsort((x, y // _NEIGHBOURHOOD))]
    landings = at.landings[matched]
    for start in range(0, len(matched), LANES):
        case.checkpoint()
        some = by_place[start : start + LANES]
        precisions[some], recalls[some] = _surroundings(case, some)[:2]
        near, reached = _within(
            case, PREDICTION, at.landings[some], landings, _SEEDS_APART - EPSILON
        )
        close.update((seed, matched[near[row]]) for seed, row in zip(some, reached, strict=True))
    kept = np.zeros(len(at.places), bool)
    for seed in matched[np.lexsort((x, y, -precisions[matched]))]:
        kept[seed] = precisions[seed] >= _GOOD_PRECISION or not kept[close[seed]].any()
    precision = ratio(math.fsum(precisions[kept]), int(kept.sum()))
    recall = ratio(math.fsum(recalls[kept]), len(kept))
    one_is_empty = (len(pixel_graph(case, TRUTH)) == 0) != (len(pixel_graph(case, PREDICTION)) == 0)
    f1 = 0.0 if one_is_empty else harmonic_mean(precision, recall)
    return Topo(precisions, recalls, kept, precision, recall, f1)


def layer(case: Case, choice: Choice) -> Layer:
    at = seeds(case)
    t = topo(case)
    size = np.array(pixel_size(case))
    xy = at.places.xy / size
    marks: list[Mark] = [
        Lines("prediction graph", layers.PREDICTION, pixel_graph(case, PREDICTION).segments, 1.2),
        Lines("truth graph", layers.NEUTRAL, pixel_graph(case, TRUTH).segments, 1.2),
    ]
    seed = nearest(xy, choice.clicks[0]) if choice.clicks else None
    note = ""
    if seed is not None and at.matched[seed]:
        _, _, marbles, good_marbles, holes, good_holes = _surroundings(case, np.array([seed]))
        holes = samples(case, TRUTH).xy[holes] / size
        marbles = samples(case, PREDICTION).xy[marbles] / size
        groups = [
            ("holes matched", layers.FOUND, holes[good_holes], 8, True),
            ("marbles matched", layers.FOUND, marbles[good_marbles], 3.5, False),
            ("marbles left over", layers.EXTRA, marbles[~good_marbles], 6, False),
            ("holes left empty", layers.MISSED, holes[~good_holes], 8, True),
        ]
        note = f"This seed: precision {t.precisions[seed]:.3f}, recall {t.recalls[seed]:.3f}."
        if not t.kept[seed]:
            note += " It is dropped for a better seed close by."
    else:
        band = np.where(at.matched, np.minimum(t.recalls * 4, 3).astype(int), -1)
        groups = [
            (
                f"seeds of recall {i / 4:g} to {(i + 1) / 4:g}",
                layers.RAMP[i],
                xy[band == i],
                8,
                False,
            )
            for i in (3, 2, 1, 0)
        ]
        groups.append(("seeds with no landing", layers.MISSED, xy[band < 0], 10, True))
        note = "" if seed is None else "This seed has no landing, so its recall is 0."
    marks += [Dots(*group, amount=len(group[2])) for group in groups]
    if seed is not None:
        marks.append(Dots("", layers.HIGHLIGHT, xy[[seed]], 18, True))
    p = Quantity("precision", t.topo_precision)
    r = Quantity("recall", t.topo_recall)
    filled = Quantity("Σ share of holes matched", float(t.recalls[t.kept].sum()), layers.FOUND)
    placed = Quantity("Σ share of marbles matched", float(t.precisions[t.kept].sum()), layers.FOUND)
    formulas = (
        Formula("recall", (Fraction((filled,), (Quantity("seeds", len(xy)),)),), r.value),
        Formula(
            "precision",
            (Fraction((placed,), (Quantity("kept seeds", int(t.kept.sum())),)),),
            p.value,
        ),
        Formula("TOPO F1", (Fraction(("2 ×", p, "×", r), (p, "+", r)),), t.topo_f1),
    )
    return Layer(tuple(marks), formulas, note)


SCORE = Score(
    "topo",
    "TOPO",
    "How well each place’s surroundings agree.",
    tuple(
        Metric(
            name,
            label,
            topo,
            undefined,
            slow=True,
            in_papers=True,
            protocol_title=lambda p: p.topo_title,
        )
        for name, label, undefined in (
            ("topo_f1", "TOPO F1", "the truth has no edge long enough for a seed"),
            ("topo_precision", "TOPO precision", "no seed has a landing"),
            ("topo_recall", "TOPO recall", "the truth has no edge long enough for a seed"),
        )
    ),
    layer,
    slow_layer=True,
    clicks=1,
    hint="Click a seed to see its holes and marbles.",
    names_radius=True,
    optional=True,
)
