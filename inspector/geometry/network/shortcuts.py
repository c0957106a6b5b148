"""A graph's nodes in an order, with arcs such that every shortest route climbs and then descends.

The nodes are eliminated one by one, those with fewest neighbours first, and each leaves
shortcuts between its neighbours. (The idea is that of contraction hierarchies.)
"""

from collections.abc import Callable

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.network.graph import Graph

# By rank: the first arc of each node, and each arc's later node and length.
Arcs = tuple[Array, Array, Array]
# Lists that grow within one pool: each node's start, length and room; each cell's node and length.
Neighbours = tuple[Array, Array, Array, Array, Array]


def ranked_arcs(graph: Graph, checkpoint: Callable[[], None]) -> tuple[Array, Arcs]:
    """Each node's rank, which is its turn to go; and its arcs, to the neighbours that it had."""
    nodes = graph.node_count
    room = np.bincount(graph.ends.ravel())
    start = np.cumsum(room) - room
    degree = np.zeros(nodes, np.int64)
    size = 16 * len(graph)
    to, weight = np.empty(size, np.int64), np.empty(size)
    _list_neighbours(graph.ends, graph.lengths, (start, degree, room, to, weight))
    rank = np.full(nodes, -1)
    first, head, span = np.zeros(nodes + 1, np.int64), np.empty(size, np.int64), np.empty(size)
    work = np.full((2, nodes), -1)
    waiting = np.arange(nodes)
    while len(waiting):
        checkpoint()
        lists = start, degree, room, to, weight
        chosen = waiting[degree[waiting] == degree[waiting].min()]
        if not _eliminate(chosen, nodes - len(waiting), rank, (first, head, span), lists, work):
            size *= 2
            to, head = np.resize(to, size), np.resize(head, size)
            weight, span = np.resize(weight, size), np.resize(span, size)
        waiting = waiting[rank[waiting] < 0]
    return rank, (first, rank[head[: first[-1]]], span[: first[-1]].copy())


@kernel
def _list_neighbours(ends: Array, lengths: Array, lists: Neighbours) -> None:
    """From (edges, 2) `ends`. Loops are dropped, and of parallel edges the shortest is kept."""
    start, degree, _, to, weight = lists
    for edge in range(len(ends)):
        for side in range(2):
            a, b = ends[edge, side], ends[edge, 1 - side]
            cell = start[a]
            while cell < start[a] + degree[a] and to[cell] != b:
                cell += 1
            if cell < start[a] + degree[a]:
                weight[cell] = min(weight[cell], lengths[edge])
            elif a != b:
                to[cell], weight[cell] = b, lengths[edge]
                degree[a] += 1


@kernel
def _eliminate(
    chosen: Array, done: int, rank: Array, arcs: Arcs, lists: Neighbours, work: Array
) -> bool:
    """Ranks the `chosen` nodes from `done` on, but for those that gain neighbours meanwhile.

    It stops with False where the arcs or the pool of lists could run out. `work` is (2, nodes) of
    scratch, at first −1.
    """
    first, head, span = arcs
    start, degree, room, to, weight = lists
    limit = degree[chosen[0]]
    used = 0
    for node in range(len(rank)):
        used = max(used, start[node] + room[node])
    for node in chosen:
        if degree[node] > limit:
            continue
        node_links = range(start[node], start[node] + degree[node])
        begin = end = first[done]
        most = used
        for cell in node_links:
            most += 2 * (degree[to[cell]] + limit)
        if most > len(to) or begin + limit > len(head):
            return False
        _detach(node, lists, work[0])
        for cell in node_links:
            if weight[cell] < np.inf:
                head[end], span[end] = to[cell], weight[cell]
                end += 1
        for arc in range(begin, end):
            a = head[arc]
            if degree[a] + end - begin > room[a]:
                for i in range(degree[a]):
                    to[used + i], weight[used + i] = to[start[a] + i], weight[start[a] + i]
                start[a] = used
                room[a] = 2 * (degree[a] + end - begin)
                used += room[a]
            _add_shortcuts(arc, begin, end, arcs, lists, work[1])
        rank[node] = done
        done += 1
        first[done] = end
    return True


@kernel
def _detach(node: int, lists: Neighbours, cell_of: Array) -> None:
    """Takes a node out of its neighbours' lists. In its own, needless links become infinite.

    A link is needless if the way through another neighbour is no longer. Without them, a street
    grid has half the arcs. `cell_of` is (nodes,) of scratch, and is left at −1.
    """
    start, degree, _, to, weight = lists
    node_links = range(start[node], start[node] + degree[node])
    for link in node_links:
        cell_of[to[link]] = link
    for link in node_links:
        a = to[link]
        degree[a] -= 1
        last = start[a] + degree[a]
        for cell in range(start[a], last):
            if to[cell] == node:
                to[cell], weight[cell] = to[last], weight[last]
            other = cell_of[to[cell]]
            if other >= 0 and weight[link] + weight[cell] <= weight[other]:
                weight[other] = np.inf
    for link in node_links:
        cell_of[to[link]] = -1


@kernel
def _add_shortcuts(
    arc: int, begin: int, end: int, arcs: Arcs, lists: Neighbours, cell_of: Array
) -> None:
    """Links the head of `arc` to those of arcs `begin` to `end`, by way of the node they leave.

    Its list has the room. `cell_of` is (nodes,) of scratch, which may hold any old cells.
    """
    _, head, span = arcs
    start, degree, _, to, weight = lists
    a = head[arc]
    for cell in range(start[a], start[a] + degree[a]):
        cell_of[to[cell]] = cell
    for other in range(begin, end):
        b = head[other]
        cell = cell_of[b]
        through = span[arc] + span[other]
        if start[a] <= cell < start[a] + degree[a] and to[cell] == b:
            weight[cell] = min(weight[cell], through)
        elif a != b:
            to[start[a] + degree[a]], weight[start[a] + degree[a]] = b, through
            degree[a] += 1
