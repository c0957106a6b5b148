"""Connected runs of chosen pixels along a centreline."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from inspector.core.layers import Point
from inspector.geometry import Array
from inspector.geometry.network.graph import pieces
from inspector.geometry.network.tracing import Skeleton
from inspector.scores.steps.networks import nearest


@dataclass(frozen=True, eq=False)
class CentrelineRun:
    rows: Array
    columns: Array
    # The links between its pixels, as (x1, y1, x2, y2).
    segments: Array
    # The (x, y) of the centreline pixels outside it that it touches.
    contacts: Array

    @property
    def xy(self) -> Array:
        return np.stack([self.columns, self.rows], axis=1) + 0.5

    @property
    def middle(self) -> Point:
        """Its pixel nearest to its centre."""
        x, y = self.xy[nearest(self.xy, tuple(self.xy.mean(axis=0)))].tolist()
        return x, y

    def length(self, pixel_size: tuple[float, float]) -> float:
        steps = (self.segments[:, 2:] - self.segments[:, :2]) * pixel_size
        # Half a pixel sticks out at each end.
        return float(np.hypot(*steps.T).sum() + sum(pixel_size) / 2)


def runs_of(skeleton: Skeleton, chosen: Array) -> list[CentrelineRun]:
    ends_chosen = chosen[skeleton.links]
    inner = skeleton.links[ends_chosen.all(axis=1)]
    root = pieces(len(skeleton), inner)
    border = skeleton.links[ends_chosen.sum(axis=1) == 1]
    border = np.where(chosen[border[:, :1]], border, border[:, ::-1])
    pixels = np.flatnonzero(chosen)
    names = np.unique(root[pixels])

    def by_run(items: Array, owners: Array) -> list[Array]:
        order = np.argsort(root[owners], kind="stable")
        return np.split(items[order], np.searchsorted(root[owners][order], names[1:]))[: len(names)]

    return [
        CentrelineRun(skeleton.rows[indices], skeleton.columns[indices], segments, contacts)
        for indices, segments, contacts in zip(
            by_run(pixels, pixels),
            by_run(skeleton.xy[inner].reshape(-1, 4), inner[:, 0]),
            by_run(skeleton.xy[border[:, 1]], border[:, 0]),
            strict=True,
        )
    ]
