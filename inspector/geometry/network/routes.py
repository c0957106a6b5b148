"""Shortest routes between many places on a road graph.

The nodes are eliminated one by one, those with fewest neighbours first, and each leaves
shortcuts between its neighbours. Every shortest route then climbs that order and descends it,
so two passes over the arcs give the distances from a place to all nodes. The passes have no
queue and no branches, and serve `LANES` places at once in the processor's vector registers.
(The idea is that of customizable contraction hierarchies and PHAST.)
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.network.graph import Graph, Places

LANES = 64

# The first arc of each node, and each arc's later node and length.
Arcs = tuple[Array, Array, Array]
# For each place: the edge and the ranks of its two ends; the distances to those ends.
Anchors = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Routes:
    graph: Graph
    rank: Array
    arcs: Arcs

    @classmethod
    def of(cls, graph: Graph) -> Routes:
        nodes = graph.node_count
        room = 8 * len(graph) + 8
        while True:
            rank = np.full(nodes, -1)
            arcs = np.zeros(nodes + 1, np.int64), np.zeros(room, np.int64), np.zeros(room)
            pool = np.empty(2 * room, np.int64), np.empty(2 * room, np.int64), np.empty(2 * room)
            if _eliminate(graph.ends, graph.lengths, rank, arcs, pool, np.full((4, nodes), -1)):
                used = arcs[0][-1]
                return cls(graph, rank, (arcs[0], rank[arcs[1][:used]], arcs[2][:used].copy()))
            room *= 4

    def anchors(self, places: Places) -> Anchors:
        rest = np.maximum(self.graph.lengths[places.edge] - places.offset, 0)
        ends = self.rank[self.graph.ends[places.edge]]
        return np.column_stack([places.edge, ends]), np.column_stack([places.offset, rest])

    def between(self, sources: Places, targets: Places) -> Array:
        """Route lengths, a row for each source; infinity where there is no route."""
        lengths = np.empty((len(sources), len(targets)))
        ends = self.anchors(sources), self.anchors(targets)
        _between(self.arcs, *ends, _scratch(self), lengths)
        return lengths


def penalties(
    routes: Routes,
    places: Places,
    other: Routes,
    landings: Places,
    sources: Array,
    shortest: float,
    checkpoint: Callable[[], None],
) -> Array:
    """(3, sources): the sum of min(1, |d − d′| / d) over all places, the number of terms, and the
    number of those with no d′.

    d is the route between two places and d′ that between their landings on the other graph.
    Pairs with no route, or none longer than `shortest`, are left out.
    """
    own = routes.anchors(places)
    landed = other.anchors(landings)
    scratch = _scratch(routes), _scratch(other)
    sums = np.zeros((3, -(-len(sources) // LANES) * LANES))
    # A call lasts some tens of milliseconds, however large the graph.
    stride = LANES * max(1, 200_000 // (len(places) + 1))
    for start in range(0, len(sources), stride):
        checkpoint()
        some = sources[start : start + stride]
        chosen = (own[0][some], own[1][some]), (landed[0][some], landed[1][some])
        rest = sums[0, start:], sums[1, start:], sums[2, start:]
        _compare((routes.arcs, other.arcs), chosen, (own, landed), scratch, shortest, rest)
    return sums[:, : len(sources)]


def _scratch(routes: Routes) -> tuple[Array, Array, Array]:
    """Distances to each node; the sources' edges, offsets and one result; the nodes climbed."""
    nodes = routes.graph.node_count
    return np.empty((nodes, LANES)), np.zeros((3, LANES)), np.zeros(nodes, np.bool_)


@kernel
def _eliminate(
    ends: Array, lengths: Array, rank: Array, arcs: Arcs, pool: Arcs, work: Array
) -> bool:
    """Fills `rank` and `arcs`. False if the pool of adjacency-list cells is too small.

    `ends` is (edges, 2) and `lengths` (edges,), in any one unit. A node's rank is its turn to go,
    and its arcs lead to the neighbours that it then had. Loops are dropped, and of parallel edges
    the shortest is kept. `work` is (4, nodes) of scratch, filled with −1.
    """
    first, head, span = arcs
    following, to, weight = pool
    cells = work[0]
    degree = work[1]
    cell_of = work[2]
    waiting = work[3]
    left = len(rank)
    for node in range(left):
        degree[node], waiting[node] = 0, node
    used = 0
    for edge in range(len(ends)):
        for side in range(2):
            a, b = ends[edge, side], ends[edge, 1 - side]
            cell = cells[a]
            while cell >= 0 and to[cell] != b:
                cell = following[cell]
            if cell >= 0:
                weight[cell] = min(weight[cell], lengths[edge])
            elif a != b:
                following[used], to[used], weight[used] = cells[a], b, lengths[edge]
                cells[a] = used
                used += 1
                degree[a] += 1
    done = size = limit = 0
    while left:
        kept = 0
        lowest = len(rank)
        for k in range(left):
            node = waiting[k]
            if degree[node] > limit:
                waiting[kept] = node
                kept += 1
                lowest = min(lowest, degree[node])
                continue
            if used + limit * limit > len(to) or size + limit > len(head):
                return False
            rank[node] = done
            cell = cells[node]
            while cell >= 0:
                head[size], span[size] = to[cell], weight[cell]
                size += 1
                cell = following[cell]
            for i in range(first[done], size):
                a = head[i]
                previous = -1
                cell = cells[a]
                degree[a] -= 1
                while cell >= 0:
                    if to[cell] != node:
                        cell_of[to[cell]] = previous = cell
                    elif previous < 0:
                        cells[a] = following[cell]
                    else:
                        following[previous] = following[cell]
                    cell = following[cell]
                for j in range(first[done], size):
                    b = head[j]
                    through = span[i] + span[j]
                    if cell_of[b] >= 0:
                        weight[cell_of[b]] = min(weight[cell_of[b]], through)
                    elif a != b:
                        following[used], to[used], weight[used] = cells[a], b, through
                        cells[a] = used
                        used += 1
                        degree[a] += 1
                cell = cells[a]
                while cell >= 0:
                    cell_of[to[cell]] = -1
                    cell = following[cell]
            done += 1
            first[done] = size
        left = kept
        limit = lowest
    return True


@kernel
def _sweep(arcs: Arcs, sources: Anchors, start: int, scratch: tuple[Array, Array, Array]) -> None:
    """The distances from sources `start` to `start + LANES` to every node.

    They go into the scratch table, (nodes by rank, LANES), in the unit of the graph. Infinity
    stands for no route, and fills the lanes that have no source.
    """
    first, head, span = arcs
    index, reach = sources
    table, lanes, climbed = scratch
    width = table.shape[1]
    for node in range(len(table)):
        climbed[node] = False
        for lane in range(width):
            table[node, lane] = np.inf
    for lane in range(min(width, len(index) - start)):
        lanes[0, lane], lanes[1, lane] = index[start + lane, 0], reach[start + lane, 0]
        for side in range(2):
            node = index[start + lane, 1 + side]
            table[node, lane] = min(table[node, lane], reach[start + lane, side])
            climbed[node] = True
    for turn in range(2 * len(table)):
        climbing = turn < len(table)
        node = turn if climbing else 2 * len(table) - 1 - turn
        if climbing and not climbed[node]:
            continue
        for arc in range(first[node], first[node + 1]):
            later = head[arc]
            length = span[arc]
            climbed[later] = True
            known = np.uint64(node if climbing else later)
            improved = np.uint64(later if climbing else node)
            for lane in range(width):
                old, new = table[improved, lane], table[known, lane] + length
                table[improved, lane] = new if new < old else old


@kernel
def _arrive(table: Array, lanes: Array, index: Array, reach: Array, target: int) -> None:
    """Into `lanes[2]`, the routes to one place: by either end of its edge, or straight along it."""
    edge = float(index[target, 0])
    a = np.uint64(index[target, 1])
    b = np.uint64(index[target, 2])
    offset = reach[target, 0]
    rest = reach[target, 1]
    for lane in range(table.shape[1]):
        by_a = table[a, lane] + offset
        by_b = table[b, lane] + rest
        route = by_a if by_a < by_b else by_b
        direct = abs(lanes[1, lane] - offset)
        lanes[2, lane] = direct if (lanes[0, lane] == edge) & (direct < route) else route


@kernel
def _between(
    arcs: Arcs,
    sources: Anchors,
    targets: Anchors,
    scratch: tuple[Array, Array, Array],
    lengths: Array,
) -> None:
    """Fills `lengths`, (sources, targets), with route lengths; infinity where there is none."""
    table, lanes, _ = scratch
    index, reach = targets
    for start in range(0, len(lengths), LANES):
        _sweep(arcs, sources, start, scratch)
        for target in range(len(index)):
            _arrive(table, lanes, index, reach, target)
            for lane in range(min(LANES, len(lengths) - start)):
                lengths[start + lane, target] = lanes[2, lane]


@kernel
def _compare(
    arcs: tuple[Arcs, Arcs],
    sources: tuple[Anchors, Anchors],
    targets: tuple[Anchors, Anchors],
    scratch: tuple[tuple[Array, Array, Array], tuple[Array, Array, Array]],
    shortest: float,
    sums: tuple[Array, Array, Array],
) -> None:
    """Adds to `sums` each source's penalties, their number, and the number with no other route.

    Each tuple has the own graph first, then the other. The sums are (sources,), padded to a
    whole number of lanes. No route on the other graph gives an infinite d′, and so penalty 1.
    """
    (own_table, own, _), (other_table, other, _) = scratch
    (own_index, own_reach), (other_index, other_reach) = targets
    for start in range(0, len(sources[0][0]), LANES):
        _sweep(arcs[0], sources[0], start, scratch[0])
        _sweep(arcs[1], sources[1], start, scratch[1])
        some_total = sums[0][start:]
        some_count = sums[1][start:]
        some_cut = sums[2][start:]
        for target in range(len(own_index)):
            _arrive(own_table, own, own_index, own_reach, target)
            _arrive(other_table, other, other_index, other_reach, target)
            for lane in range(own.shape[1]):
                route = own[2, lane]
                penalty = abs(route - other[2, lane]) / route
                counts = (route > shortest) & (route < np.inf)
                some_total[lane] += (penalty if penalty < 1 else 1.0) if counts else 0.0
                some_count[lane] += 1.0 if counts else 0.0
                some_cut[lane] += 1.0 if counts & (other[2, lane] == np.inf) else 0.0
