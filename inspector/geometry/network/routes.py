"""Shortest routes between many places on a road graph.

Every shortest route climbs the arcs of `shortcuts` and descends them, so two passes give the
distances from a place to all nodes. The passes have no queue and no branches, and serve `LANES`
places at once in the processor's vector registers. (The idea is that of PHAST.)
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel, summing_kernel
from inspector.geometry.network.graph import Graph, Places
from inspector.geometry.network.shortcuts import Arcs, ranked_arcs

LANES = 64
_CACHE_LINE = 64  # bytes
# So that a call of the kernel lasts some tens of milliseconds, however large the graph.
_PLACES_IN_A_CALL = 400_000

# For each place: the edge and the ranks of its two ends; the distances to those ends.
Anchors = tuple[Array, Array]
# The distances to each node by rank, (nodes, LANES); the sources' edges and offsets, (2, LANES);
# which nodes have been climbed to; and for each node, the last source that needs it.
Scratch = tuple[Array, Array, Array, Array]


@dataclass(frozen=True, eq=False)
class Routes:
    graph: Graph
    rank: Array
    arcs: Arcs

    @classmethod
    def of(cls, graph: Graph, checkpoint: Callable[[], None] = lambda: None) -> Routes:
        return cls(graph, *ranked_arcs(graph, checkpoint))

    def anchors(self, places: Places) -> Anchors:
        rest = np.maximum(self.graph.lengths[places.edge] - places.offset, 0)
        ends = self.rank[self.graph.ends[places.edge]]
        return np.column_stack([places.edge, ends]), np.column_stack([places.offset, rest])

    def between(self, sources: Places, targets: Places) -> Array:
        """Route lengths, a row for each source; infinity where there is no route."""
        lengths = np.empty((len(sources), len(targets)))
        ends = self.anchors(targets)
        scratch = _scratch(self, ends, np.full(len(targets), len(sources)))
        _between(self.arcs, self.anchors(sources), ends, scratch, lengths)
        return lengths


def penalties(
    routes: Routes,
    places: Places,
    other: Routes,
    landings: Places,
    sources: int,
    shortest: float,
    report: Callable[[float], None],
) -> Array:
    """For the first `sources` places, (3, sources): the sum of min(1, |d − d′| / d) over all
    places, the number of terms, and the number of those with no d′.

    d is the route between two places and d′ that between their landings on the other graph.
    Pairs with no route, or none longer than `shortest`, are left out. Places that are in reading
    order take less time. `report` is told the share that is done, every so often.
    """
    if not sources:
        return np.zeros((3, 0))
    anchors = routes.anchors(places), other.anchors(landings)
    own_turn = np.arange(len(places))
    scratch = _scratch(routes, anchors[0], own_turn), _scratch(other, anchors[1], own_turn)
    sums = np.zeros((3, len(places) + LANES))
    rows = sums[0], sums[1], sums[2]
    stride = LANES * max(1, _PLACES_IN_A_CALL // (len(places) + 1))
    for start in range(0, sources, stride):
        report(start * (2 * len(places) - start) / (sources * (2 * len(places) - sources)))
        stop = min(start + stride, sources)
        _compare((routes.arcs, other.arcs), anchors, start, stop, scratch, shortest, rows)
    return sums[:, :sources]


def _scratch(routes: Routes, targets: Anchors, last_source: Array) -> Scratch:
    """`last_source` has, for each target, the last source that asks for it. It never falls."""
    nodes = routes.graph.node_count
    needed_until = np.full(nodes, -1)
    _mark_needed(routes.arcs, targets[0], last_source, needed_until)
    # Rows that start on a line of the processor's cache are read half again as fast.
    spare = np.empty((nodes + 1) * LANES)
    table = spare[-spare.ctypes.data % _CACHE_LINE // spare.itemsize :][: nodes * LANES]
    return (
        table.reshape(nodes, LANES),
        np.zeros((2, LANES)),
        np.zeros(nodes, np.bool_),
        needed_until,
    )


@kernel
def _mark_needed(arcs: Arcs, index: Array, last_source: Array, needed_until: Array) -> None:
    """A target's routes come down to an end of its edge from the nodes that those can climb to."""
    first, head, _ = arcs
    for target in range(len(index)):
        needed_until[index[target, 1]] = needed_until[index[target, 2]] = last_source[target]
    for node in range(len(needed_until)):
        for arc in range(first[node], first[node + 1]):
            needed_until[head[arc]] = max(needed_until[head[arc]], needed_until[node])


@kernel
def _sweep(arcs: Arcs, sources: Anchors, start: int, scratch: Scratch) -> None:
    """The distances from sources `start` to `start + LANES` to the nodes that they need.

    They go into the scratch table, in the unit of the graph. Infinity stands for no route, and
    fills the lanes that have no source.
    """
    first, head, span = arcs
    index, reach = sources
    table, lanes, climbed, needed_until = scratch
    width = table.shape[1]
    count = min(width, len(index) - start)
    for lane in range(width):
        lanes[0, lane] = -1
    for lane in range(count):
        lanes[0, lane], lanes[1, lane] = index[start + lane, 0], reach[start + lane, 0]
        climbed[index[start + lane, 1]] = climbed[index[start + lane, 2]] = True
    for node in range(len(table)):
        if climbed[node]:
            for lane in range(width):
                table[node, lane] = np.inf
            for arc in range(first[node], first[node + 1]):
                climbed[head[arc]] = True
    for lane in range(count):
        for side in range(2):
            node = index[start + lane, 1 + side]
            table[node, lane] = min(table[node, lane], reach[start + lane, side])
    for node in range(len(table)):
        if climbed[node]:
            below = np.uint64(node)
            for arc in range(first[node], first[node + 1]):
                above = np.uint64(head[arc])
                length = span[arc]
                for lane in range(width):
                    table[above, lane] = _lesser(table[above, lane], table[below, lane] + length)
    for node in range(len(table) - 1, -1, -1):
        below = np.uint64(node)
        is_new = not climbed[node]
        climbed[node] = False
        if needed_until[node] < start:
            continue
        if is_new:
            for lane in range(width):
                table[below, lane] = np.inf
        # Three arcs at a time, the last perhaps twice, as writing a row costs more than reading it.
        last = first[node + 1] - 1
        for i in range(first[node], last + 1, 3):
            j, k = min(i + 1, last), min(i + 2, last)
            a, b, c = np.uint64(head[i]), np.uint64(head[j]), np.uint64(head[k])
            to_a, to_b, to_c = span[i], span[j], span[k]
            for lane in range(width):
                table[below, lane] = _lesser(
                    _lesser(table[below, lane], table[a, lane] + to_a),
                    _lesser(table[b, lane] + to_b, table[c, lane] + to_c),
                )


@kernel
def _lesser(a: float, b: float) -> float:
    """`min`, in the form that vector registers have."""
    return a if a < b else b


@kernel
def _route(by_a: float, by_b: float, is_same_edge: bool, along: float) -> float:
    """To a place: by either end of its edge, or straight along it."""
    route = _lesser(by_a, by_b)
    return abs(along) if is_same_edge & (abs(along) < route) else route


@kernel
def _between(
    arcs: Arcs, sources: Anchors, targets: Anchors, scratch: Scratch, lengths: Array
) -> None:
    """Fills `lengths`, (sources, targets), with route lengths; infinity where there is none."""
    table, lanes, _, _ = scratch
    index, reach = targets
    for start in range(0, len(lengths), LANES):
        _sweep(arcs, sources, start, scratch)
        for target in range(len(index)):
            a, b = index[target, 1], index[target, 2]
            for lane in range(min(LANES, len(lengths) - start)):
                lengths[start + lane, target] = _route(
                    table[a, lane] + reach[target, 0],
                    table[b, lane] + reach[target, 1],
                    lanes[0, lane] == index[target, 0],
                    lanes[1, lane] - reach[target, 0],
                )


@summing_kernel
def _compare(
    arcs: tuple[Arcs, Arcs],
    anchors: tuple[Anchors, Anchors],
    first: int,
    stop: int,
    scratch: tuple[Scratch, Scratch],
    shortest: float,
    sums: tuple[Array, Array, Array],
) -> None:
    """Adds to `sums` the penalties between places `first` to `stop` and all that follow, their
    number, and the number with no other route. A pair is worked out once, and adds to both ends.

    Each tuple has the own graph first, then the other. The sums are (places + LANES,). No route
    on the other graph gives an infinite d′, and so penalty 1.
    """
    (table, lanes, _, _), (other_table, other_lanes, _, _) = scratch
    (index, reach), (other_index, other_reach) = anchors
    for start in range(first, stop, LANES):
        _sweep(arcs[0], anchors[0], start, scratch[0])
        _sweep(arcs[1], anchors[1], start, scratch[1])
        totals, counts, cuts = sums[0][start:], sums[1][start:], sums[2][start:]
        for target in range(start, len(index)):
            edge, other_edge = float(index[target, 0]), float(other_index[target, 0])
            a, b = np.uint64(index[target, 1]), np.uint64(index[target, 2])
            c, d = np.uint64(other_index[target, 1]), np.uint64(other_index[target, 2])
            to_a, to_b = reach[target, 0], reach[target, 1]
            to_c, to_d = other_reach[target, 0], other_reach[target, 1]
            total = count = cut = 0.0
            for lane in range(table.shape[1]):
                route = _route(
                    table[a, lane] + to_a,
                    table[b, lane] + to_b,
                    lanes[0, lane] == edge,
                    lanes[1, lane] - to_a,
                )
                other = _route(
                    other_table[c, lane] + to_c,
                    other_table[d, lane] + to_d,
                    other_lanes[0, lane] == other_edge,
                    other_lanes[1, lane] - to_c,
                )
                is_pair = (route > shortest) & (route < np.inf)
                penalty = abs(route - other) / route
                penalty = _lesser(penalty, 1.0) if is_pair else 0.0
                pair = 1.0 if is_pair else 0.0
                no_route = pair if other == np.inf else 0.0
                totals[lane] += penalty
                counts[lane] += pair
                cuts[lane] += no_route
                total += penalty
                count += pair
                cut += no_route
            # A target that is among these sources has the pair in its own lane.
            if target >= start + LANES:
                totals[target - start] += total
                counts[target - start] += count
                cuts[target - start] += cut
