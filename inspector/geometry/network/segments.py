"""Lines cut into segments, each a set of pixels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.geometry import Array
from inspector.geometry.jit import kernel
from inspector.geometry.network.graph import EPSILON, Graph, Places, chains, ends_of
from inspector.geometry.network.snapping import snap
from inspector.geometry.network.tracing import Skeleton
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.lines import line_pixels


@dataclass(frozen=True, eq=False)
class Segments:
    rows: Array
    columns: Array
    # The segment of each pixel.
    index: Array
    lengths: Array
    # Where one segment ends and the next begins, and the line's direction there.
    cuts: Array
    cut_directions: Array

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.index, minlength=len(self.lengths))

    def uncovered(self, cover: Bitmap) -> Array:
        """For each segment, whether any of its pixels lies outside `cover`."""
        bare = np.zeros(len(self.lengths), bool)
        _find_uncovered(self.rows, self.columns, self.index, cover.words, bare)
        return bare

    def within(self, area: Bitmap | None) -> Segments:
        """Without the pixels outside an area, and without the segments that have no others."""
        if area is None:
            return self
        kept = area.at(self.rows, self.columns)
        used, index = np.unique(self.index[kept], return_inverse=True)
        rows, columns = self.rows[kept], self.columns[kept]
        return replace(
            self,
            rows=rows,
            columns=columns,
            index=index.astype(np.int32),
            lengths=self.lengths[used],
        )

    def pixels_of(self, chosen: Array, shape: tuple[int, int]) -> Bitmap:
        pixels = Bitmap.empty(shape)
        _set_pixels(self.rows, self.columns, self.index, chosen, pixels.words)
        return pixels


@kernel
def _find_uncovered(rows: Array, columns: Array, index: Array, words: Array, bare: Array) -> None:
    for i in range(len(index)):
        if not words[rows[i], columns[i] >> 6] >> np.uint64(columns[i] & 63) & np.uint64(1):
            bare[index[i]] = True


@kernel
def _set_pixels(rows: Array, columns: Array, index: Array, chosen: Array, words: Array) -> None:
    for i in range(len(index)):
        words[rows[i], columns[i] >> 6] |= np.uint64(chosen[index[i]]) << np.uint64(columns[i] & 63)


def cut_skeleton(skeleton: Skeleton, length: float) -> Segments:
    """Segments of about `length` (0: whole edges) that share out the pixels, each pixel once."""
    path, starts = chains(len(skeleton), skeleton.links)
    graph = Graph.of_chains(skeleton.xy, path, starts)
    parts = _parts(graph, length)
    places = Places(graph.edge_of_point, graph.along, graph.points)
    segment = _segment_at(graph, parts, places)
    # A link between two junction pixels is part of a node, not an edge.
    first, last = skeleton.vertex[path[ends_of(starts)]].T
    on_edge = ((np.diff(starts) > 2) | (first != last))[graph.edge_of_point]
    # A junction's pixels all go to one of its edges; a lone pixel is a segment of its own.
    total = int(parts.sum())
    index = total + np.arange(len(skeleton))
    np.minimum.at(index, skeleton.vertex[path[on_edge]], segment[on_edge])
    return _collect(skeleton.rows, skeleton.columns, index[skeleton.vertex], graph, parts)


def cut_graph(graph: Graph, drawn: Bitmap, length: float) -> Segments:
    """Segments of about `length` that share out the pixels of the graph's `drawn` lines."""
    rows, columns = drawn.pixels()
    places, _ = snap(np.stack([columns, rows], axis=1) + 0.5, graph, 3.0)
    parts = _parts(graph, length)
    return _collect(rows, columns, _segment_at(graph, parts, places), graph, parts)


def stored_edges(lines: Array, shape: tuple[int, int], scored: Bitmap | None) -> Segments:
    """Each stored edge as the connectivity method's own script draws it.

    Ends are truncated, an edge with an end outside the tile is skipped, and an end that several
    edges share counts once for each.
    """
    ends = np.trunc(lines).astype(np.int64)
    ends = ends[((ends >= 0) & (ends < np.tile(shape[::-1], 2))).all(axis=1)]
    drawn = [line_pixels(*line) for line in ends.tolist()]
    rows, columns = np.hstack([np.empty((2, 0), np.int64), *map(np.array, drawn)])
    index = np.repeat(np.arange(len(ends)), [len(pixels[0]) for pixels in drawn])
    start, step = ends[:, :2], ends[:, 2:] - ends[:, :2]
    rows, columns, index = np.array([rows, columns, index], np.int32)
    return Segments(rows, columns, index, np.hypot(*step.T), start + 0.5, step).within(scored)


def _parts(graph: Graph, length: float) -> Array:
    if not length:
        return np.ones(len(graph), np.int64)
    return np.maximum(1, np.round(graph.lengths / length)).astype(np.int64)


def _segment_at(graph: Graph, parts: Array, places: Places) -> Array:
    count = parts[places.edge]
    within = (places.offset / graph.lengths[places.edge] * count + EPSILON).astype(np.int64)
    return (np.cumsum(parts) - parts)[places.edge] + np.minimum(within, count - 1)


def _collect(rows: Array, columns: Array, index: Array, graph: Graph, parts: Array) -> Segments:
    """Numbers the segments that got any pixels."""
    used = np.bincount(index) > 0
    lengths = np.append((graph.lengths / parts).repeat(parts), np.zeros(len(used)))[: len(used)]
    cuts = graph.spread(parts - 1, 1, parts)
    # One pixel's step is too coarse a direction, so it is taken over a few.
    ahead, behind = (graph.spread(parts - 1, 1 + shift, parts).xy for shift in (0.15, -0.15))
    index = (np.cumsum(used) - 1)[index]
    rows, columns, index = (values.astype(np.int32) for values in (rows, columns, index))
    return Segments(rows, columns, index, lengths[used], cuts.xy, ahead - behind)
