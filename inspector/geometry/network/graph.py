"""Undirected graphs with polyline edges, and places on them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel

# Lengths closer than this are equal. Traced graphs lie on a lattice, where exact ties are common
# and must not be settled by rounding.
EPSILON = 1e-7


@dataclass(frozen=True, eq=False)
class Places:
    """Points on a graph: the edge, the distance along it from its first end, and the position."""

    edge: Array
    offset: Array
    xy: Array

    def __len__(self) -> int:
        return len(self.edge)

    def __getitem__(self, which: Array | slice | list[int]) -> Places:
        return Places(self.edge[which], self.offset[which], self.xy[which])

    def __add__(self, other: Places) -> Places:
        return Places(
            np.concatenate([self.edge, other.edge]),
            np.concatenate([self.offset, other.offset]),
            np.concatenate([self.xy, other.xy]),
        )


@dataclass(frozen=True, eq=False)
class Graph:
    """Edge i runs through `points[starts[i]:starts[i + 1]]`, between the two nodes `ends[i]`."""

    points: Array
    starts: Array
    ends: Array

    @classmethod
    def of_chains(cls, xy: Array, path: Array, starts: Array) -> Graph:
        tips = path[ends_of(starts)]
        # The nodes are numbered in the order of their vertices.
        is_node = np.zeros(len(xy), bool)
        is_node[tips] = True
        node = np.flatnonzero(is_node).searchsorted(tips)
        return cls(xy.take(path, axis=0), starts, node)

    @classmethod
    def of_segments(cls, segments: Array) -> Graph:
        """From (x1, y1, x2, y2) rows. Equal points are one vertex; a repeat counts once."""
        points = segments.reshape(-1, 2)
        vertices, index = np.unique(points[:, 1] + 1j * points[:, 0], return_inverse=True)
        links = np.sort(index.reshape(-1, 2), axis=1)
        links = links[links[:, 0] != links[:, 1]]
        keys = np.unique(links[:, 0] * len(vertices) + links[:, 1])
        links = np.stack(np.divmod(keys, max(1, len(vertices))), axis=1)
        xy = np.stack([vertices.imag, vertices.real], axis=1)
        return cls.of_chains(xy, *chains(len(xy), links))

    def __len__(self) -> int:
        return len(self.ends)

    def scaled(self, factors: tuple[float, float]) -> Graph:
        return Graph(self.points * factors, self.starts, self.ends)

    @cached_property
    def node_count(self) -> int:
        return int(self.ends.max(initial=-1)) + 1

    @cached_property
    def edge_of_point(self) -> Array:
        return np.arange(len(self)).repeat(self.starts[1:] - self.starts[:-1])

    @cached_property
    def along(self) -> Array:
        """For each point, the distance along its edge."""
        return distances_along(self.points, self.starts)

    @cached_property
    def lengths(self) -> Array:
        return self.along[self.starts[1:] - 1]

    @cached_property
    def segment_starts(self) -> Array:
        """The points from which a straight segment leads to the next."""
        return np.flatnonzero(self.edge_of_point[1:] == self.edge_of_point[:-1])

    @cached_property
    def segments(self) -> Array:
        pairs = self.segment_starts.repeat(2)
        pairs[1::2] += 1
        return self.points.take(pairs, axis=0).reshape(-1, 4)

    def nodes(self) -> Places:
        first = np.unique(self.ends, return_index=True)[1]
        edge, is_last = np.divmod(first, 2)
        point = self.starts[edge + is_last] - is_last
        return Places(edge, self.along[point], self.points[point])

    def spread(self, counts: Array, first: float, parts: Array) -> Places:
        """`counts[i]` places on edge i, at (first + k) / parts[i] of its length, k = 0, 1, ..."""
        edge = np.arange(len(self)).repeat(counts)
        k = np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
        offset = (first + k) / parts[edge] * self.lengths[edge]
        point = self._point_before(edge, offset)
        xy = self.points[point] + self._direction(point) * (offset - self.along[point])[:, None]
        return Places(edge, offset, xy)

    def dead_ends(self, tail: float) -> tuple[Array, Array]:
        """Their positions, and their headings in radians over the last `tail` of their edges."""
        edge, is_last = np.argwhere(np.bincount(self.ends.ravel())[self.ends] == 1).T
        tips = self.points[self.starts[edge + is_last] - is_last]
        length = self.lengths[edge]
        offset = np.where(is_last, length - tail, tail).clip(0, length)
        point = self._point_before(edge, offset)
        behind = self.points[point] + self._direction(point) * (offset - self.along[point])[:, None]
        return tips, np.arctan2(*(tips - behind).T[::-1])

    def directions(self, places: Places) -> Array:
        """The unit vector of the segment that each place lies on."""
        return self._direction(self._point_before(places.edge, places.offset))

    def stretch(self, edge: int, start: float, stop: float) -> Array:
        """The polyline of an edge between two offsets."""
        points = slice(self.starts[edge], self.starts[edge + 1])
        along = self.along[points]
        low, high = sorted((start, stop))
        offsets = np.concatenate([[low], along[(along > low) & (along < high)], [high]])
        return np.stack([np.interp(offsets, along, axis) for axis in self.points[points].T], 1)

    def _point_before(self, edge: Array, offset: Array) -> Array:
        base = self.lengths.cumsum() - self.lengths
        point = (base[self.edge_of_point] + self.along).searchsorted(base[edge] + offset) - 1
        return np.minimum(np.maximum(point, self.starts[edge]), self.starts[edge + 1] - 2)

    def _direction(self, point: Array) -> Array:
        step = self.points[point + 1] - self.points[point]
        return step / np.maximum(np.hypot(step[:, 0], step[:, 1]), 1e-300)[:, None]


def ends_of(starts: Array) -> Array:
    """(n, 2): the first and the last index of each of the n runs that `starts` marks."""
    ends = np.empty((len(starts) - 1, 2), np.int64)
    ends[:, 0] = starts[:-1]
    ends[:, 1] = starts[1:] - 1
    return ends


def polyline_segments(points: Array) -> Array:
    return np.hstack([points[:-1], points[1:]])


def distances_along(points: Array, starts: Array) -> Array:
    along = np.zeros(len(points))
    _accumulate(points, starts, along)
    return along


@kernel
def _accumulate(points: Array, starts: Array, along: Array) -> None:
    """Into `along`, each point's distance from the first point of its edge."""
    for edge in range(len(starts) - 1):
        for i in range(starts[edge] + 1, starts[edge + 1]):
            dx, dy = points[i, 0] - points[i - 1, 0], points[i, 1] - points[i - 1, 1]
            along[i] = along[i - 1] + (dx * dx + dy * dy) ** 0.5


def chains(vertex_count: int, links: Array) -> tuple[Array, Array]:
    """Join links into chains through the vertices that have exactly two.

    Chain i is `path[starts[i]:starts[i + 1]]`. A free ring starts at its smallest vertex.
    """
    tips, starts = _chained_tips(vertex_count, links)
    return links.ravel().take(tips), starts


def rejoined(path: Array, starts: Array, kept: Array) -> tuple[Array, Array]:
    """The `kept` chains, joined through the vertices where just two of them meet."""
    # Each chain is a link between two places in `path`.
    places = ends_of(starts)[kept]
    tips, joined_starts = _chained_tips(path.max(initial=-1) + 1, path[places])
    # A joined chain runs from its first tip to each of the following ones.
    stop = places.ravel()[tips]
    step = np.where(tips & 1, 1, -1)
    counts = abs(stop - places.ravel()[tips ^ 1])
    counts[joined_starts[:-1]] = 1
    totals = np.concatenate([[0], counts.cumsum()])
    steps = step.repeat(counts)
    place = (stop - step * totals[1:]).repeat(counts) + steps * np.arange(1, len(steps) + 1)
    return path.take(place), totals[joined_starts]


def _chained_tips(vertex_count: int, links: Array) -> tuple[Array, Array]:
    """As `chains`, with tips for vertices: tips 2i and 2i + 1 are the ends of link i.

    A chain has the tip that it leaves from, and then each at which it arrives.
    """
    vertices = links.ravel()
    degree = np.bincount(vertices, minlength=vertex_count)
    first = np.full(vertex_count, -1, np.int32)
    following, onward, tips = np.empty((3, len(vertices)), np.int32)
    starts = np.zeros(len(links) + 1, np.int64)
    walked = np.zeros(len(links), np.bool_)
    count = _walk(vertices, degree, (first, following, onward), walked, tips, starts)
    return tips[: starts[count]], starts[: count + 1].copy()


@kernel
def _walk(
    vertices: Array,
    degree: Array,
    lists: tuple[Array, Array, Array],
    walked: Array,
    tips: Array,
    starts: Array,
) -> int:
    """Fills `tips` and `starts` with the chains, and returns their number: 0 with no links.

    `vertices` has each tip's. `lists` and `walked` are scratch. Chains from ends and junctions come
    first, then free rings.
    """
    # Each vertex has a linked list of its tips. Where it has two, each is the other's way onward.
    first, following, onward = lists
    for tip in range(len(vertices) - 1, -1, -1):
        vertex = np.uint64(vertices[tip])
        following[tip] = first[vertex]
        first[vertex] = tip
    for tip in range(len(vertices)):
        vertex = np.uint64(vertices[tip])
        other = first[vertex] + following[np.uint64(first[vertex])] - tip
        onward[tip] = other if degree[vertex] == 2 else -1
    count = size = 0
    for rings in range(2):
        for origin in range(len(degree)):
            if size - count == len(walked):
                return count
            leaving = first[origin] if (degree[origin] == 2) == rings else -1
            while leaving >= 0:
                tip = leaving
                leaving = following[leaving]
                if walked[tip >> 1]:
                    continue
                tips[size] = tip
                size += 1
                while tip >= 0 and not walked[np.uint64(tip >> 1)]:
                    walked[np.uint64(tip >> 1)] = True
                    tips[np.uint64(size)] = tip ^ 1
                    size += 1
                    tip = onward[np.uint64(tip ^ 1)]
                count += 1
                starts[count] = size
    return count


def pieces(vertex_count: int, links: Array) -> Array:
    """For each vertex, the smallest vertex that it is connected to."""
    root = np.arange(vertex_count)
    _unite(links.ravel(), root)
    return root


@kernel
def _unite(tips: Array, root: Array) -> None:
    """Union-find in place: `root` goes from 0, 1, 2, ... to each vertex's smallest relative."""
    for i in range(0, len(tips), 2):
        a, b = tips[i], tips[i + 1]
        while root[a] != root[b]:
            if root[a] < root[b]:
                a, b = b, a
            above = root[a]
            root[a] = root[b]
            a = above
    for vertex in range(len(root)):
        root[vertex] = root[root[vertex]]
