"""From a skeleton's pixels to a graph."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.network.graph import (
    EPSILON,
    Graph,
    chains,
    distances_along,
    ends_of,
    pieces,
    rejoined,
)
from inspector.geometry.raster.bitmap import Bitmap

SHORTEST_DEAD_END = 10  # px
SIMPLIFICATION = 1.0  # px
# Less than two pixels' squared distances from the centre can differ by.
_TIE_BREAK = 0.01


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The pixels of thin lines in reading order, and the pairs of them that are neighbours."""

    rows: Array
    columns: Array
    links: Array
    # The picture's. Ties go to the point nearer to it, which flipping the picture does not change.
    centre: tuple[float, float]

    @classmethod
    def of(cls, mask: Bitmap) -> Skeleton:
        """Pixels are 8-neighbours, less the diagonal where a corner pixel joins the two."""
        rows, columns, keys = np.empty((3, mask.count), np.int64)
        links = np.empty((3 * len(rows), 2), np.int64)
        count = _link(mask.words, rows, columns, keys, links)
        return cls(rows, columns, links[:count], (mask.width / 2, mask.shape[0] / 2))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def xy(self) -> Array:
        xy = np.empty((len(self), 2))
        xy[:, 0] = self.columns
        xy[:, 1] = self.rows
        xy += 0.5
        return xy

    @cached_property
    def inside_junction(self) -> Array:
        """Which links join two junction pixels."""
        is_junction = np.bincount(self.links.ravel(), minlength=len(self)) > 2
        return is_junction[self.links[:, 0]] & is_junction[self.links[:, 1]]

    @cached_property
    def vertex(self) -> Array:
        """For each pixel, the one that stands for it: touching junction pixels are one node."""
        return pieces(len(self), self.links.compress(self.inside_junction, 0))


def trace(skeleton: Skeleton) -> Graph:
    """The skeleton as a graph in pixels, without short dead ends, and with straightened edges."""
    vertex = skeleton.vertex
    size = len(skeleton)
    xy = skeleton.xy.copy()
    merged = np.flatnonzero(vertex != np.arange(size))
    nodes = vertex[merged]
    np.add.at(xy, nodes, xy[merged])
    xy[nodes] /= 1 + np.bincount(nodes)[nodes, None]
    path, starts = chains(size, vertex[skeleton.links.compress(~skeleton.inside_junction, 0)])

    ends = path[ends_of(starts)]
    lengths = distances_along(xy.take(path, axis=0), starts)[starts[1:] - 1]
    # Only a free ring ends in a node of degree 2.
    is_loose = np.bincount(ends.ravel())[ends].min(axis=1) <= 2
    path, starts = rejoined(path, starts, ~is_loose | (lengths >= SHORTEST_DEAD_END - EPSILON))

    _start_rings_inward(path, starts, xy, skeleton.centre)
    keep = np.zeros(len(path), np.bool_)
    _simplify(xy.take(path, axis=0), path, starts, skeleton.centre, SIMPLIFICATION, keep)
    corners = np.flatnonzero(keep)
    return Graph.of_chains(xy, path[corners], np.searchsorted(corners, starts))


def _start_rings_inward(path: Array, starts: Array, xy: Array, centre: tuple[float, float]) -> None:
    """In place: a free ring gets its node at its vertex nearest to `centre`."""
    first, last = path[ends_of(starts)].T
    closed = np.flatnonzero(first == last)
    if not len(closed):
        return
    degree = np.bincount(np.concatenate([first, last]))
    for chain in closed[degree[first[closed]] == 2]:
        ring = path[starts[chain] : starts[chain + 1] - 1]
        start = np.lexsort((ring, ((xy[ring] - centre) ** 2).sum(axis=1).round(6)))[0]
        ring[:] = np.roll(ring, -start)
        path[starts[chain + 1] - 1] = ring[0]


@kernel
def _link(words: Array, rows: Array, columns: Array, keys: Array, links: Array) -> int:
    """Fills `rows` and `columns` with a packed mask's pixels, and `links`, (3 × pixels, 2), with
    pairs of neighbours. Returns how many pairs there are. `keys` is (pixels,) of scratch.
    """
    # More than the width, so that no row wraps into the next.
    stride = 64 * words.shape[1] + 1
    pixel = 0
    for row in range(len(words)):
        for i in range(words.shape[1]):
            word = words[row, i]
            while word:
                rest = word & word - np.uint64(1)
                # The place of the lowest bit is its exponent as a float.
                column = 64 * i + (np.float64(word ^ rest).view(np.int64) >> 52) - 1023
                rows[pixel], columns[pixel], keys[pixel] = row, column, row * stride + column
                pixel += 1
                word = rest
    count = below = 0
    for i in range(len(keys)):
        while below < len(keys) and keys[below] < keys[i] + stride - 1:
            below += 1
        east = i + 1 < len(keys) and keys[i + 1] == keys[i] + 1
        west = i > 0 and keys[i - 1] == keys[i] - 1
        south = False
        for j in range(below, min(below + 2, len(keys))):
            south |= keys[j] == keys[i] + stride
        if east:
            links[count, 0], links[count, 1] = i, i + 1
            count += 1
        for j in range(below, min(below + 3, len(keys))):
            side = keys[j] - keys[i] - stride
            if side == 0 or (not south and ((side == 1 and not east) or (side == -1 and not west))):
                links[count, 0], links[count, 1] = i, j
                count += 1
    return count


@kernel
def _simplify(
    points: Array,
    rank: Array,
    starts: Array,
    centre: tuple[float, float],
    tolerance: float,
    keep: Array,
) -> None:
    """Douglas–Peucker: marks in `keep` which of the (n, 2) points stay, ends included.

    Edge i is `points[starts[i]:starts[i + 1]]`, and `tolerance` is in pixels. Of equally far
    points, the one nearest to `centre` is kept; then to the chord's middle; then of lowest `rank`.
    """
    for edge in range(len(starts) - 1):
        left = starts[edge]
        last = starts[edge + 1] - 1
        keep[left] = keep[last] = True
        while left < last:
            right = left + 1
            while not keep[right]:
                right += 1
            dx, dy = points[right, 0] - points[left, 0], points[right, 1] - points[left, 1]
            inverse = 1 / max(dx * dx + dy * dy, 1e-300)
            worst = -1
            farthest = tolerance * tolerance
            innermost = 0.0
            for i in range(left + 1, right):
                x, y = points[i, 0] - points[left, 0], points[i, 1] - points[left, 1]
                t = min(1.0, max(0.0, (x * dx + y * dy) * inverse))
                squared = (x - t * dx) * (x - t * dx) + (y - t * dy) * (y - t * dy)
                if squared <= farthest + (EPSILON if worst < 0 else -EPSILON):
                    continue
                x, y = points[i, 0] - centre[0], points[i, 1] - centre[1]
                out = x * x + y * y + _TIE_BREAK * abs(t - 0.5)
                if (
                    squared > farthest + EPSILON
                    or out < innermost - EPSILON
                    or (out < innermost + EPSILON and rank[i] < rank[worst])
                ):
                    worst = i
                    farthest = squared
                    innermost = out
            if worst >= 0:
                keep[worst] = True
            else:
                left = right
