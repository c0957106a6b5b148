"""A few thousand pixels of a truth and a prediction, which cost little to compare in many ways."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from inspector.core.evaluator import Case
from inspector.core.sample import REST, Sample, Side
from inspector.core.settings import USUAL_THRESHOLD, Settings
from inspector.files.checking.agreement import Cells
from inspector.geometry import Array
from inspector.geometry.raster.counting import count_pairs
from inspector.scores.steps import masks

# So many pixels a side, at most.
SIDE = 192
# A graph and the other side are drawn this coarsely, so that a line and a wide road look alike.
_COARSE_SIDE = 160
# Shapes are plain if their outlines are shorter than so many times the image's frame.
_TELLING_OUTLINE = 2
_PLAIN_SETTINGS = Settings()


@dataclass(frozen=True, eq=False)
class Subsample:
    """Class ids of both sides at the same points."""

    truth: Array
    prediction: Array
    # None where every point counts.
    scored: Array | None
    is_square: bool

    @classmethod
    def of(cls, sample: Sample, focus: int, side: int = SIDE) -> Subsample:
        """A prediction of one class among many is taken to be of `focus`."""
        assert sample.prediction is not None
        is_square = sample.shape[0] == sample.shape[1]
        case = Case(sample, _PLAIN_SETTINGS)
        if sample.truth.is_graph_only or sample.prediction.is_graph_only:
            case = case.variant(focus_class=focus)
            return cls(_coarse(case, masks.TRUTH), _coarse(case, masks.PREDICTION), None, is_square)
        rows, columns = (_evenly(min(side, length), length) for length in sample.shape)
        truth, prediction = (
            _ids_at(given, rows, columns, focus, sample.classes.background)
            for given in (sample.truth, sample.prediction)
        )
        area = masks.scored(case)
        scored = None if area is None else area.at(*_points(rows, columns))
        if sample.truth.masks:
            # Where classes overlap, one id says little about how the two sides agree.
            at = [mask.at(*_points(rows, columns)) for mask in sample.truth.masks.values()]
            is_single = np.sum(at, axis=0) <= 1
            scored = is_single if scored is None else scored & is_single
        return cls(truth, prediction, scored, is_square)

    @cached_property
    def cells(self) -> Cells:
        return self.cells_with(lambda prediction: prediction)

    def cells_with(self, move: Callable[[Array], Array]) -> Cells:
        """With the prediction flipped or turned."""
        if self.scored is None:
            return count_pairs(self.truth, move(self.prediction))
        if not self.scored.any():
            return Cells()
        return count_pairs(self.truth[self.scored][None], move(self.prediction)[self.scored][None])


def are_plain(subsamples: list[Subsample]) -> bool:
    """A few plain shapes may fit by chance when they are turned."""
    frames = 0.0
    for truth in {s.truth.tobytes(): s.truth for s in subsamples}.values():
        edges = sum(np.count_nonzero(np.diff(truth, axis=axis)) for axis in (0, 1))
        frames += edges / (2 * sum(truth.shape))
    return frames < _TELLING_OUTLINE


@cache
def _evenly(count: int, length: int) -> Array:
    """Indices that stay the same when the image is flipped."""
    half = ((np.arange(count // 2) + 0.5) * length / count).astype(np.intp)
    middle = np.array([length // 2] if count % 2 else [], np.intp)
    return np.concatenate([half, middle, length - 1 - half[::-1]])


def _points(rows: Array, columns: Array) -> tuple[Array, Array]:
    return rows[:, None], columns[None, :]


def _ids_at(side: Side, rows: Array, columns: Array, focus: int, background: int) -> Array:
    if side.labels is not None:
        return side.labels.take(rows, axis=0).take(columns, axis=1)
    if side.probability is not None:
        values = side.probability[0][rows][:, columns]
        pixels = values > masks.stored_threshold(values, USUAL_THRESHOLD)
    else:
        assert side.mask is not None
        pixels = side.mask.at(*_points(rows, columns))
    front, rest = (focus, REST) if side.ids is None else (side.ids[0], background)
    return np.where(pixels, np.int32(front), np.int32(rest))


def _coarse(case: Case, role: masks.Role) -> Array:
    """As 0 and 1. A cell has what any pixel in it has."""
    height, width = case.sample.shape
    scale = min(1, _COARSE_SIDE / max(height, width))
    cells = np.zeros([max(1, round(length * scale)) for length in (height, width)], np.uint8)
    size = cells.shape[::-1]
    if (lines := masks.side(case, role).lines) is not None:
        ends = lines.reshape(-1, 2, 2) * np.divide(size, (width, height))
        cv2.polylines(cells, list(ends.clip(-1e6, 1e6).astype(np.int32)), False, 1)
    else:
        level = max(0, int(np.log2(max(height, width) / _COARSE_SIDE)) - 1)
        pixels = masks.mask(case, role).reduced(level).array().astype(np.float32)
        cells[cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) > 0] = 1
    return cv2.dilate(cells, np.ones((3, 3), np.uint8))
