"""Clicks on the picture, for the layers that take them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from inspector.core.errors import Unscorable
from inspector.core.layers import Choice, Lines, Point
from inspector.core.progress import Checkpoint
from inspector.export.crops import region_around
from inspector.scores.registry import SCORES
from inspector.session.request import Request
from inspector.session.services import Worker
from inspector.session.state import ViewState

Clicks = tuple[Point, ...]


def _examples(request: Request, key: str, checkpoint: Checkpoint) -> Iterator[list[Clicks]]:
    find = SCORES[key].examples
    assert find is not None
    try:
        yield find(request.case(checkpoint), request.view.choices.get(key, Choice()))
    except Unscorable:
        yield []


class Picking:
    def __init__(self, state: ViewState, worker: Worker) -> None:
        self._state = state
        self._worker = worker
        # The layer whose example is to be framed once it is drawn.
        self._framing: str | None = None
        state.settled.connect(self._frame_example)

    def _clicks(self, key: str) -> Clicks:
        return self._state.view.choices.get(key, Choice()).clicks

    def click(self, point: Point, layers: Sequence[str]) -> None:
        """It goes to the last of the picture's `layers` that takes clicks."""
        clickable = [key for key in layers if key in SCORES and SCORES[key].clicks]
        if clickable:
            key = clickable[-1]
            clicks = self._clicks(key)
            is_full = len(clicks) >= SCORES[key].clicks
            self._state.choose(key, clicks=(point,) if is_full else (*clicks, point))

    def show_example(self) -> None:
        key = next(key for key, score in SCORES.items() if score.examples)
        request = self._state.request
        work = partial(_examples, request, key)
        self._worker.submit(work, partial(self._pick_next, request, key))

    def _pick_next(self, request: Request, key: str, examples: list[Clicks]) -> None:
        if request.sample is not self._state.request.sample:
            return
        if not examples:
            self._state.remarked.emit("No pair of control nodes has a long detour here.")
            return
        following = examples.index(self._clicks(key)) + 1 if self._clicks(key) in examples else 0
        self._framing = key
        self._state.clear_ring()
        self._state.choose(key, clicks=examples[following % len(examples)])

    def _frame_example(self) -> None:
        key = self._framing
        self._framing = None
        layer = self._state.results.layer(self._state.view.model, key) if key else None
        if not (key and layer and self._clicks(key)):
            return
        # The routes are the lines that have a length in the legend.
        routes = [mark.segments for mark in layer.marks if isinstance(mark, Lines) and mark.amount]
        points = np.vstack([self._clicks(key), *(lines.reshape(-1, 2) for lines in routes)])
        low, high = points.min(axis=0), points.max(axis=0)
        x, y = ((low + high) / 2).tolist()
        self._state.show_region(region_around((x, y), math.dist(low, high) / 2))
