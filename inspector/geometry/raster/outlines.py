"""Outlines along the edges of pixels."""

import numpy as np

from inspector.geometry import Array


def outline(mask: Array) -> Array:
    """(x1, y1, x2, y2) for each straight run of edges between a mask and the rest."""
    y, left, right = _runs(mask[1:] != mask[:-1])
    x, top, bottom = _runs((mask[:, 1:] != mask[:, :-1]).T)
    across = np.stack([left, y + 1, right, y + 1], axis=1)
    down = np.stack([x + 1, top, x + 1, bottom], axis=1)
    return np.vstack([across, down]).astype(float)


def _runs(edges: Array) -> tuple[Array, Array, Array]:
    """The row of each run, and where it starts and stops."""
    width = edges.shape[1] + 2
    padded = np.pad(edges, ((0, 0), (1, 1))).ravel()
    starts, stops = np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).T
    return starts // width, starts % width, stops % width
