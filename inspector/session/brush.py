"""The brush: on a scratch copy of the prediction, or during a review on a copy of the labels."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from inspector.core.layers import Point
from inspector.core.sample import Patch
from inspector.diagnosis.failures import can_edit
from inspector.geometry.network.graph import polyline_segments
from inspector.geometry.raster.bitmap import box_around
from inspector.geometry.raster.lines import bands
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, focus
from inspector.session.events import Event
from inspector.session.review_store import ReviewStore
from inspector.session.services import Worker
from inspector.session.state import ViewState, Workspace


def stroke_patch(
    points: list[Point], width: float, adds: bool, class_id: int, shape: tuple[int, int]
) -> Patch | None:
    xy = np.array(points + points[-1:])
    rows, columns = box_around(xy[:, 1], xy[:, 0], int(width), shape)
    size = rows.stop - rows.start, columns.stop - columns.start
    if min(size) <= 0:
        return None
    region = bands(polyline_segments(xy - (columns.start, rows.start)), width, size)
    return Patch(rows.start, columns.start, region, adds, class_id)


@dataclass
class _Stroke:
    sample: str
    # The what-if edits that were there before it.
    before: tuple[Patch, ...]
    points: list[Point]
    on_labels: tuple[Patch, ...] = ()


class Brush:
    def __init__(self, state: ViewState, compiler: Worker, store: ReviewStore) -> None:
        self._state = state
        self._compiler = compiler
        self._store = store
        self.changed = Event()
        self.is_active = False
        self.adds = True
        # In pixels.
        self.width = 10
        self._stroke: _Stroke | None = None
        store.changed.connect(self._count_label_edits)
        state.workspace_changed.connect(self.lift)
        state.workspace_changed.connect(self.changed.emit)

    @property
    def target(self) -> Role:
        return TRUTH if self._state.workspace is Workspace.REVIEW else PREDICTION

    @property
    def can_paint(self) -> bool:
        return self.is_active and can_edit(self._state.request.case(), self.target)

    def activate(self, on: bool) -> None:
        self.is_active = on
        if on:
            # So that the first stroke does not wait for its kernel.
            self._compiler.submit(_compile, lambda _: None)
        self.changed.emit()

    def set_mode(self, adds: bool) -> None:
        self.adds = adds
        self.changed.emit()

    def set_width(self, width: int) -> None:
        self.width = width
        self.changed.emit()

    def paint(self, point: Point) -> None:
        """Begins a stroke, or goes on with it."""
        state = self._state
        is_new = self._stroke is None
        stroke = self._stroke = self._stroke or _Stroke(state.view.sample, state.view.edits, [])
        if stroke.sample != state.view.sample:
            return  # The picture changed under the brush; the stroke ends where it was.
        stroke.points.append(point)
        class_id = focus(state.request.case())
        shape = state.opened.sample.shape
        patch = stroke_patch(stroke.points, self.width, self.adds, class_id, shape)
        if patch is None:
            return
        if self.target is TRUTH:
            stroke.on_labels = (patch,)
            self._count_label_edits()
        else:
            edits = (*stroke.before, replace(patch, model=state.view.model))
            state.edit(edits, continues=not is_new and state.view.edits != stroke.before)

    def lift(self) -> None:
        stroke = self._stroke
        self._stroke = None
        if stroke is not None:
            for patch in stroke.on_labels:
                self._store.add_label_edit(stroke.sample, patch)
        self._count_label_edits()

    def _count_label_edits(self) -> None:
        """They count only in a review, so that no score is quietly of other labels."""
        edits = dict(self._store.review.label_edits) if self.target is TRUTH else {}
        if (stroke := self._stroke) and stroke.on_labels:
            edits[stroke.sample] = edits.get(stroke.sample, ()) + stroke.on_labels
        self._state.set_label_edits(edits)

    def undo(self) -> None:
        if not (self.target is TRUTH and self._store.undo()):
            self._state.undo_edit()

    def reset(self) -> None:
        if self._state.view.edits:
            self._state.edit(())


def _compile(checkpoint: Any) -> list[Patch | None]:
    return [stroke_patch([(0, 0)], width=1, adds=True, class_id=1, shape=(1, 1))]
