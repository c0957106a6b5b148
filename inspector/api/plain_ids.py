"""A `Scorer`'s short cut for batches of class ids, where only the confusion matrix is wanted."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from inspector.core.sample import Classes
from inspector.evaluation.summary import SampleResult, pool
from inspector.geometry import Array
from inspector.geometry.raster.counting import count_known_pairs
from inspector.scores.measuring import Scores
from inspector.scores.pixels import confusion

_MOST_IDS = 256


@dataclass(frozen=True, eq=False)
class PlainIds:
    """A batch's matrices. They become scores only when those are asked for."""

    # A row for each cell: sample, true id, predicted id and pixels.
    cells: Array
    samples: int

    @classmethod
    def of(cls, truth: Array, prediction: Array, classes: Classes) -> PlainIds | None:
        """None unless the two are batches of one shape, and hold only these classes and void."""
        ids = [*classes.ids, *sorted(classes.void)]
        are_plain = all(
            own.dtype.kind in "iu" and own.dtype.isnative for own in (truth, prediction)
        )
        is_batch = truth.ndim == 3 and truth.shape == prediction.shape and truth.size > 0
        if not (are_plain and is_batch and 0 <= min(ids) <= max(ids) < _MOST_IDS):
            return None
        matrices = count_known_pairs(truth, prediction, ids)
        if matrices is None:
            return None
        samples, rows, columns = np.nonzero(matrices[:, : len(classes.ids)])
        pixels = matrices[samples, rows, columns]
        return cls(np.column_stack([samples, *np.take(ids, [rows, columns]), pixels]), len(truth))

    def rows(self, like: SampleResult) -> list[SampleResult]:
        """`like` is of a batch that was read in full."""
        cells: list[dict[tuple[int, int], int]] = [{} for _ in range(self.samples)]
        for sample, real, predicted, pixels in self.cells.tolist():
            cells[sample][real, predicted] = pixels
        matrices = (replace(like.tallies[confusion], cells=own) for own in cells)
        scores = (pool([Scores(tallies={confusion: own})], like)[0] for own in matrices)
        return [replace(like, **vars(own), name=str(i)) for i, own in enumerate(scores)]
