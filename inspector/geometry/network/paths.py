"""The course of one shortest route, for showing it."""

from itertools import pairwise
from typing import Any

import numpy as np

from inspector.geometry import Array
from inspector.geometry.network.graph import Graph, Places, polyline_segments


def route_segments(graph: Graph, pair: Places) -> Array:
    """The segments of the shortest route between two places; none if there is no route."""
    import networkx as nx  # Slow to import, and needed only after a click.

    stretches: list[tuple[Any, ...]] = [
        (a, b, edge, 0.0, length)
        for edge, ((a, b), length) in enumerate(
            zip(graph.ends.tolist(), graph.lengths, strict=True)
        )
    ]
    for name, edge, offset in zip(("from", "to"), pair.edge, pair.offset, strict=True):
        a, b = graph.ends[edge].tolist()
        stretches += [(name, a, edge, 0.0, offset), (name, b, edge, offset, graph.lengths[edge])]
    if pair.edge[0] == pair.edge[1]:
        stretches.append(("from", "to", pair.edge[0], *sorted(pair.offset)))
    network = nx.Graph()
    # Longest first, so that the shortest of parallel edges is the one that stays.
    for a, b, edge, start, stop in sorted(stretches, key=lambda s: s[3] - s[4]):
        network.add_edge(a, b, weight=stop - start, stretch=(edge, start, stop))
    try:
        nodes = nx.dijkstra_path(network, "from", "to")
    except nx.NetworkXNoPath:
        return np.empty((0, 4))
    lines = [graph.stretch(*network[a][b]["stretch"]) for a, b in pairwise(nodes)]
    return np.vstack([polyline_segments(line) for line in lines])
