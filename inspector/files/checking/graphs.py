"""A graph against the other side: does it agree far better when it lies another way?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inspector.core.evaluator import Case
from inspector.core.sample import Sample, Side
from inspector.core.settings import Settings
from inspector.files.checking.agreement import Alternative, kappa, summed
from inspector.files.side_options import SideOptions
from inspector.files.turns import TURNS
from inspector.geometry import Array
from inspector.geometry.raster.counting import count_pairs
from inspector.scores.steps.masks import Role, mask, side

# Both sides are drawn this coarsely, so that a line and a wide road look alike.
_CELLS = 160


def coarse_pair(sample: Sample, model: str) -> tuple[Array, Array]:
    """The truth and the prediction as 0 and 1. A cell has what any pixel in it has."""
    case = Case(sample, Settings()).variant(prediction=sample.models[model])
    scale = min(1, _CELLS / max(sample.shape))
    size = [max(1, round(length * scale)) for length in sample.shape]
    truth, prediction = (_coarse(case, role, side(case, role), size) for role in Role)
    return truth, prediction


def _coarse(case: Case, role: Role, given: Side, size: list[int]) -> Array:
    height, width = case.sample.shape
    cells = np.zeros(size, np.uint8)
    if given.lines is not None:
        ends = given.lines.reshape(-1, 2, 2) * (size[1] / width, size[0] / height)
        cv2.polylines(cells, list(ends.clip(-1e6, 1e6).astype(np.int32)), False, 1)
    else:
        level = max(0, int(np.log2(max(height, width) / _CELLS)) - 1)
        pixels = mask(case, role).reduced(level).array().astype(np.float32)
        cells[cv2.resize(pixels, size[::-1], interpolation=cv2.INTER_AREA) > 0] = 1
    return cv2.dilate(cells, np.ones((3, 3), np.uint8))


@dataclass(frozen=True, eq=False)
class GraphTrial:
    pairs: list[tuple[Array, Array]]
    # The side that is a graph, and its file's name.
    options: SideOptions
    example: str
    has_many_classes = False

    @cached_property
    def kappa(self) -> float:
        return kappa(summed(count_pairs(*pair) for pair in self.pairs))

    def alternatives(self) -> Iterator[Alternative]:
        are_square = all(len(truth) == truth.shape[1] for truth, _ in self.pairs)
        whose = "truth's" if self.options.is_truth else "predicted"
        for turn in (turn for turn in TURNS if are_square or "transpose" not in turn.options):
            turned = (
                (turn.move(truth), other) if self.options.is_truth else (truth, turn.move(other))
                for truth, other in self.pairs
            )
            yield Alternative(
                kappa(summed(count_pairs(*pair) for pair in turned)),
                f"when the graph is {turn.words}",
                f"The {whose} graph is to be {turn.words}",
                turn.answer(self.options),
            )
