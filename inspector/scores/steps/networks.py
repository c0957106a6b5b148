"""The steps that turn masks into skeletons and graphs."""

import math
from collections.abc import Callable

import numpy as np

from inspector.core import limits
from inspector.core.errors import Noise, Unscorable
from inspector.core.evaluator import Case, step
from inspector.core.layers import Point
from inspector.geometry import Array
from inspector.geometry.network.graph import Graph
from inspector.geometry.network.routes import Routes
from inspector.geometry.network.tracing import Skeleton, trace
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.lines import hairlines, parts_within
from inspector.geometry.raster.thinning import thin
from inspector.scores.steps.masks import (
    TRUTH,
    Role,
    drawable_shape,
    mask,
    pixel_size,
    scored,
    side,
    without_void,
)

# The part of the truth's centreline that not even the truth covers: no model's fault.
OFF_THE_TRUTH = "off the truth"


@step
def drawn_lines(case: Case, role: Role) -> Bitmap:
    lines = side(case, role).lines
    assert lines is not None
    return without_void(case, hairlines(lines, drawable_shape(case)))


@step
def dilated(case: Case, role: Role) -> Bitmap:
    return mask(case, role).dilated(case.settings.radius)


@step
def centreline(case: Case, role: Role) -> Bitmap:
    if side(case, role).is_graph_only:
        return drawn_lines(case, role)
    return thin(dilated(case, role), case.checkpoint)


@step
def scored_centreline(case: Case, role: Role) -> Bitmap:
    """Dilation may carry a centreline across void. It stays in one piece, but is not counted."""
    return without_void(case, centreline(case, role))


def skeleton(case: Case, role: Role) -> Skeleton:
    """Not cached: it is large, and quick to make again."""
    pixels = centreline(case, role)
    if pixels.count > limits.CENTRELINE_PIXELS:
        _refuse_noise(role, "centreline pixels", lambda side: centreline(case, side).count)
    return Skeleton.of(pixels)


@step
def pixel_graph(case: Case, role: Role) -> Graph:
    lines = side(case, role).lines
    if lines is None:
        return trace(skeleton(case, role))
    area = scored(case)
    return Graph.of_segments(lines if area is None else parts_within(lines, area))


@step
def routes(case: Case, role: Role) -> Routes:
    """The side's graph in metres, ready for routing."""
    graph = pixel_graph(case, role)
    most = limits.traced_nodes(math.prod(case.sample.shape))
    if side(case, role).lines is None and graph.node_count > most:
        _refuse_noise(role, "junctions and ends", lambda side: pixel_graph(case, side).node_count)
    return Routes.of(graph.scaled(pixel_size(case)), case.checkpoint)


def nearest(xy: Array, point: Point, reach: float = np.inf) -> int | None:
    """The index of the position nearest to a point, if one is within reach."""
    squared = (xy[:, 0] - point[0]) ** 2 + (xy[:, 1] - point[1]) ** 2
    return int(squared.argmin()) if len(xy) and squared.min() <= reach**2 else None


def _refuse_noise(role: Role, things: str, count: Callable[[Role], int]) -> None:
    """For a side past a limit. A prediction of a truth that is nearly as dense is still scored."""
    reason = f"the {role.value} is noise rather than a network ({count(role):,} {things})"
    if role is TRUTH:
        raise Unscorable(reason)
    if count(role) > limits.NOISE_FACTOR * count(TRUTH):
        raise Noise(reason)
