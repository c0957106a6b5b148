"""The nearest place on a graph."""

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.network.graph import EPSILON, Graph, Places


def snap(
    xy: Array,
    graph: Graph,
    reach: float,
    directions: Array | None = None,
    cosine: float = -1.0,
    centre: Array | None = None,
) -> tuple[Places, Array]:
    """Where each point lands, and how far it moved: infinity if nothing is within `reach`.

    With `directions`, only segments at an |cos| above `cosine` count. Of equally near places
    the one nearest to `centre` wins, and of those the first in reading order,
    so that the order of the edges does not matter.
    """
    order = np.argsort(xy[:, 0])
    points = np.hstack([xy, np.zeros_like(xy) if directions is None else directions])[order]
    leftmost = np.minimum(graph.segments[:, 0], graph.segments[:, 2])
    first = np.searchsorted(points[:, 0], leftmost - reach - EPSILON)
    found = np.zeros((len(xy), 6))
    found[:, 0] = np.inf
    middle = np.empty(0) if centre is None else centre
    _nearest(points, order, graph.segments, first, reach + EPSILON, cosine, middle, found)
    distance = found[:, 0]
    run = found[:, 4]
    if not len(graph):
        return Places(np.zeros(len(xy), np.int64), run, xy), distance
    point = graph.segment_starts[found[:, 3].astype(np.int64)]
    return Places(graph.edge_of_point[point], graph.along[point] + run, found[:, 1:3]), distance


@kernel
def _nearest(
    points: Array,
    order: Array,
    segments: Array,
    first: Array,
    reach: float,
    cosine: float,
    centre: Array,
    found: Array,
) -> None:
    """Rows of `found` become: distance, x, y, segment, distance along the segment, and from
    `centre`, which may be empty.

    `points` is (n, 4): position and direction, sorted by x; `order` has their rows in `found`.
    Segment s is tried on points from `first[s]` on. Lengths are in the graph's unit. A point
    with nothing in reach keeps the infinite distance that it came with.
    """
    for s in range(len(segments)):
        x0, y0, x1, y1 = segments[s, 0], segments[s, 1], segments[s, 2], segments[s, 3]
        length = ((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0)) ** 0.5
        dx, dy = (x1 - x0) / max(length, 1e-300), (y1 - y0) / max(length, 1e-300)
        middle = (y0 + y1) / 2
        spread = abs(y1 - y0) / 2 + reach
        rightmost = max(x0, x1) + reach
        for i in range(first[s], len(points)):
            px, py = points[i, 0], points[i, 1]
            if px >= rightmost:
                break
            if abs(py - middle) > spread or abs(points[i, 2] * dx + points[i, 3] * dy) <= cosine:
                continue
            run = min(length, max(0.0, (px - x0) * dx + (py - y0) * dy))
            x, y = x0 + run * dx, y0 + run * dy
            distance = ((px - x) * (px - x) + (py - y) * (py - y)) ** 0.5
            j = order[i]
            if distance > reach or distance > found[j, 0] + EPSILON:
                continue
            out = np.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2) if len(centre) else 0.0
            is_earlier = y < found[j, 2] - EPSILON or (
                y < found[j, 2] + EPSILON and x < found[j, 1] - EPSILON
            )
            if (
                distance < found[j, 0] - EPSILON
                or out < found[j, 5] - EPSILON
                or (out < found[j, 5] + EPSILON and is_earlier)
            ):
                found[j, 0], found[j, 1], found[j, 2] = distance, x, y
                found[j, 3], found[j, 4], found[j, 5] = s, run, out
