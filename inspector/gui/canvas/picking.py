"""Clicks on the picture, for the layers that take them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject

from inspector.core.errors import Unscorable
from inspector.core.layers import Choice, Lines, Point
from inspector.gui.canvas.canvas import Canvas, CanvasGrid, region_around
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker
from inspector.scores import SCORES
from inspector.session.state import Session
from inspector.session.view_results import Request

Clicks = tuple[Point, ...]


def _examples(request: Request, key: str, checkpoint: Checkpoint) -> Iterator[list[Clicks]]:
    find = SCORES[key].examples
    assert find is not None
    try:
        yield find(
            request.cases(checkpoint)[request.shown], request.view.choices.get(key, Choice())
        )
    except Unscorable:
        yield []


class Picking(QObject):
    def __init__(self, session: Session, stage: CanvasGrid) -> None:
        super().__init__(session)
        self._session, self._stage = session, stage
        self.lane = LatestOnlyWorker(self)
        # The layer whose example is to be framed once it is drawn.
        self._framing: str | None = None
        stage.clicked.connect(self._click)
        session.settled.connect(self._frame_example)

    def _clicks(self, key: str) -> Clicks:
        return self._session.view.choices.get(key, Choice()).clicks

    def _click(self, canvas: Canvas, point: Point) -> None:
        keys = self._session.request.layers
        if self._session.view.layout == "four":
            keys = keys[self._stage.canvases.index(canvas) :][:1]
        for key in [key for key in keys if key in SCORES and SCORES[key].clicks][-1:]:
            clicks = self._clicks(key)
            self._session.choose(
                key, clicks=(*clicks, point) if len(clicks) < SCORES[key].clicks else (point,)
            )

    def show_example(self) -> None:
        key = next(key for key, score in SCORES.items() if score.examples)
        request = self._session.request
        self.lane.submit(partial(_examples, request, key), partial(self._pick_next, request, key))

    def _pick_next(self, request: Request, key: str, examples: list[Clicks]) -> None:
        if request.sample is not self._session.request.sample:
            return
        if not examples:
            self._session.remarked.emit("No pair of control nodes has a long detour here.")
            return
        following = examples.index(self._clicks(key)) + 1 if self._clicks(key) in examples else 0
        self._framing = key
        self._session.set_style(ring=None)
        self._session.choose(key, clicks=examples[following % len(examples)])

    def _frame_example(self) -> None:
        key, self._framing = self._framing, None
        layer = self._session.results.layer(self._session.request.shown, key) if key else None
        if key and layer and self._clicks(key):
            # The routes are the lines that have a length in the legend.
            routes = [
                mark.segments for mark in layer.marks if isinstance(mark, Lines) and mark.amount
            ]
            points = [
                *self._clicks(key),
                *(p for lines in routes for p in lines.reshape(-1, 2).tolist()),
            ]
            low, high = (
                [extreme(axis) for axis in zip(*points, strict=True)] for extreme in (min, max)
            )
            centre = (low[0] + high[0]) / 2, (low[1] + high[1]) / 2
            self._stage.show_region(region_around(centre, 0.5 * math.dist(low, high)))
