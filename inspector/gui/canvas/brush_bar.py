"""The brush: on a scratch copy of the prediction, or during a review on a copy of the labels."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSpinBox, QWidget

from inspector.core.layers import Point
from inspector.core.sample import Patch
from inspector.diagnosis.failures import can_edit
from inspector.geometry.network.graph import polyline_segments
from inspector.geometry.raster.bitmap import box_around
from inspector.geometry.raster.lines import bands
from inspector.gui.canvas.canvas import CanvasGrid
from inspector.gui.widgets.basic import button, combo, label, row
from inspector.gui.workers.latest_only import LatestOnlyWorker
from inspector.scores.steps.masks import PREDICTION, TRUTH, focus
from inspector.session.review_store import ReviewStore
from inspector.session.state import Session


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


class Brush(QWidget):
    """The bar over the picture. It also shows while there are edits, to undo or reset them."""

    def __init__(self, session: Session, stage: CanvasGrid, notebook: ReviewStore) -> None:
        super().__init__()
        self._session, self._stage, self._notebook = session, stage, notebook
        self.is_active = self.is_reviewing = False
        # The stroke in hand: its sample, its points, and the edits that were there before.
        self._painted = ""
        self._points: list[Point] = []
        self._before: tuple[Patch, ...] = ()
        self._label_stroke: tuple[Patch, ...] = ()
        self._compiler = LatestOnlyWorker(self)
        self.title = label()
        self.mode = combo(["Add", "Erase"], lambda _: None)
        self.mode.setToolTip("X swaps them")
        self.size_box = QSpinBox(minimum=1, maximum=400, value=10, suffix=" px")
        self.size_box.setKeyboardTracking(False)
        self.size_box.valueChanged.connect(self._show)
        self.size_box.editingFinished.connect(stage.setFocus)
        self.reset_button = button("Reset", self.reset, "Back to the real prediction")
        self._tools = QWidget()
        self._tools.setLayout(row(self.mode, self.size_box, label("right button pans", faint=True)))
        self.setLayout(
            row(
                self.title,
                self._tools,
                None,
                button("Undo", self.undo, "Ctrl+Z"),
                self.reset_button,
                margin=5,
            )
        )
        session.label_edits = self._label_edits
        session.request_changed.connect(self._show)
        session.style_changed.connect(self._show)
        notebook.changed.connect(self._follow_labels)
        stage.brushed.connect(self._paint)
        stage.brush_lifted.connect(self._lift)

    def _label_edits(self, sample: str) -> tuple[Patch, ...]:
        """They count only while the review is open, so that no score is quietly of other labels."""
        saved = self._notebook.review.label_edits.get(sample, ())
        in_hand = self._label_stroke if sample == self._painted else ()
        return saved + in_hand if self.is_reviewing else ()

    def _follow_labels(self) -> None:
        if self._label_edits(self._session.view.sample) != self._session.request.truth_edits:
            self._session.change()

    def activate(self, on: bool) -> None:
        self.is_active = on
        if on:
            self._compiler.submit(
                lambda _: [stroke_patch([(0, 0)], 1, True, 1, (1, 1))], lambda _: None
            )
        self._show()

    def set_reviewing(self, on: bool) -> None:
        self._lift()
        self.is_reviewing = on
        self._follow_labels()
        self._show()

    def swap(self) -> None:
        self.mode.setCurrentIndex(1 - self.mode.currentIndex())

    def _show(self) -> None:
        is_talk = self._session.style.scores
        self.setVisible(self.is_active or (bool(self._session.view.edits) and not is_talk))
        if self.isHidden() and not self._stage.brush_radius:
            return
        role = TRUTH if self.is_reviewing else PREDICTION
        works = self.is_active and can_edit(self._session.request.cases()["first"], role)
        titles = {
            TRUTH: "Correct a copy of the labels",
            PREDICTION: "What if: a copy of the prediction",
        }
        self.title.setText(
            titles[role]
            if works or not self.is_active
            else f"The brush needs a {role.value} that is a mask."
        )
        self._tools.setVisible(works)
        self.reset_button.setVisible(bool(self._session.view.edits) or not self.is_reviewing)
        self._stage.brush_radius = self.size_box.value() / 2 * works
        self._stage.setCursor(Qt.CursorShape.CrossCursor if works else Qt.CursorShape.ArrowCursor)

    def _paint(self, point: Point) -> None:
        session, is_new = self._session, not self._points
        if is_new:
            self._before, self._painted = session.view.edits, session.view.sample
        self._points.append(point)
        if self._painted != session.view.sample:
            return  # The picture changed under the brush; the stroke ends where it was.
        class_id, adds = focus(session.request.cases()["first"]), self.mode.currentIndex() == 0
        patch = stroke_patch(
            self._points, self.size_box.value(), adds, class_id, session.opened.sample.shape
        )
        stroke = (patch,) if patch else ()
        if self.is_reviewing:
            self._label_stroke = stroke
            session.change()
        else:
            session.edit(self._before + stroke, continues=not is_new)

    def _lift(self) -> None:
        strokes, self._points, self._label_stroke = self._label_stroke, [], ()
        for patch in strokes:
            self._notebook.add_label_edit(self._painted, patch)
            self._follow_labels()

    def undo(self) -> None:
        if not (self.is_reviewing and self._notebook.undo()):
            self._session.undo_edit()

    def reset(self) -> None:
        if self._session.view.edits:
            self._session.edit(())
