"""The queue of places where the label looks wrong, and the verdicts on them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.core.settings import Settings
from inspector.diagnosis.label_checks import SuspectPlace, check_labels
from inspector.evaluation.batch import Outcome, outcomes
from inspector.export.places import lonlat_of
from inspector.files.dataset import DataSet
from inspector.gui.canvas.canvas import region_around
from inspector.gui.widgets.basic import (
    FAINT,
    Line,
    Rows,
    Table,
    button,
    column,
    label,
    row,
    thin_progress_bar,
)
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker, in_batches
from inspector.render.scene import Ring
from inspector.review.file import VERDICTS, Review, Verdict
from inspector.session.review_store import ReviewStore
from inspector.session.state import Session

KEYS = dict(zip(VERDICTS, "LMU", strict=True))
# A verdict still holds for a place that another prediction has moved by a few pixels.
_SAME_PLACE = 8


def _check(
    data: DataSet, settings: Settings, checkpoint: Checkpoint
) -> Iterator[list[Outcome[list[SuspectPlace]]]]:
    yield from in_batches(outcomes(data, settings, check_labels, checkpoint=checkpoint), 0.5)


def _is_about(verdict: Verdict, doubt: SuspectPlace) -> bool:
    is_same_kind = (verdict.sample, verdict.class_id, verdict.kind) == (
        doubt.sample,
        doubt.class_id,
        doubt.kind,
    )
    return is_same_kind and math.dist(verdict.place, doubt.place) <= _SAME_PLACE


def _with_verdict(doubt: SuspectPlace, verdict: Verdict | None, review: Review) -> Review:
    others = tuple(v for v in review.verdicts if not _is_about(v, doubt))
    return replace(review, verdicts=others + ((verdict,) if verdict else ()))


class ReviewQueue(QWidget):
    def __init__(self, session: Session, notebook: ReviewStore) -> None:
        super().__init__()
        self._session, self._notebook = session, notebook
        self._for: object = None
        self.lane = LatestOnlyWorker(self, calm=session.calm)
        self._found: dict[str, list[SuspectPlace]] = {}
        self._failed: set[str] = set()
        self._verdicts: dict[SuspectPlace, Verdict] = {}
        self.queue: list[SuspectPlace] = []
        self.current: SuspectPlace | None = None
        self.table = Table(Rows(self._cell, self._colour), self._go, narrow=92)
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.status, self.details, self.saved_to = label(wrap=True), label(wrap=True), Line()
        self.details.setMinimumHeight(2 * self.fontMetrics().height())
        self.saved_to.setForegroundRole(FAINT)
        self.progress = thin_progress_bar()
        self.note = QLineEdit(placeholderText="Note (optional), then Enter")
        self.note.editingFinished.connect(self._keep_note)
        self.note.returnPressed.connect(self.table.setFocus)
        self.buttons = {
            v: button(f"{v.capitalize()} ({key})", partial(self.judge, v))
            for v, key in KEYS.items()
        }
        first, second, third = self.buttons.values()
        self.more = row()
        self.setLayout(
            column(
                self.status,
                self.progress,
                (self.table, 1),
                self.details,
                self.note,
                row(first, second),
                row(third, button("Undo", notebook.undo, "Ctrl+Z")),
                self.more,
                self.saved_to,
                margin=6,
            )
        )
        self.lane.idle.connect(self._show)
        notebook.changed.connect(self._show)
        session.request_changed.connect(self._follow)
        session.sample_changed.connect(self._ring)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._session.set_style(ring=None)

    def _follow(self) -> None:
        data, settings = self._session.opened.data, self._session.view.settings
        own = Settings(
            focus_class=settings.focus_class,
            pixel_size=settings.pixel_size,
            line_width=settings.line_width,
        )
        if (data, own) != self._for and (self.isVisible() or self._for):
            self._found, self._failed, self.current, self._for = {}, set(), None, None
            self.lane.cancel()
            if self.isVisible():
                self._for = data, own
                self.progress.setRange(0, len(data.entries))
                self.lane.submit(
                    partial(_check, data, own),
                    self._add,
                    self._session.fail,
                )
            self._add([])

    def _add(self, batch: list[Outcome[list[SuspectPlace]]]) -> None:
        self._found |= {outcome.name: outcome.value or [] for outcome in batch}
        self._failed |= {outcome.name for outcome in batch if outcome.error}
        self.queue = sorted(
            (d for found in self._found.values() for d in found), key=lambda d: -d.strength
        )
        self.progress.setValue(len(self._found))
        self._show()

    def _cell(self, doubt: SuspectPlace, index: int) -> str:
        if index == 0:
            return f"{doubt.kind} in {doubt.sample}"
        return self._verdicts[doubt].verdict if doubt in self._verdicts else ""

    def _colour(self, doubt: SuspectPlace, index: int) -> QColor | None:
        return self.palette().color(FAINT) if doubt in self._verdicts and not index else None

    def _show(self) -> None:
        before, review = self._verdicts, self._notebook.review
        self._verdicts = {
            d: v for v in review.verdicts for d in self._found.get(v.sample, ()) if _is_about(v, d)
        }
        self.table.rows.show(self.queue, ["Place", "Verdict"])
        if not self.isVisible():
            return
        self.progress.setVisible(self.lane.busy)
        left = len(self.queue) - len(self._verdicts)
        text = f"{left:,} of {len(self.queue):,} places left, likeliest first."
        text = (
            text
            if self.queue
            else "Checking the labels…"
            if self.lane.busy
            else "No label looks wrong."
        )
        self.status.setText(
            text + f" {len(self._failed)} samples could not be read." * bool(self._failed)
        )
        self.saved_to.setText(
            f"Saved in {self._notebook.path}"
            if self._notebook.path.exists()
            else "Each verdict is saved at once."
        )
        if undone := [
            doubt for doubt in before.keys() - self._verdicts.keys() if doubt in self.queue
        ]:
            self._go(undone[0])
        elif self.current is None and self.queue and (not self.lane.busy or len(self._found) >= 20):
            self._advance()
        self.table.mark(self.queue.index(self.current) if self.current in self.queue else None)
        for verdict, each in self.buttons.items():
            each.setEnabled(self._can_say(verdict))

    def _can_say(self, verdict: str) -> bool:
        has_model = self._session.opened.sample.prediction is not None
        return self.current is not None and (has_model or verdict != "model wrong")

    def _advance(self) -> None:
        start = self.queue.index(self.current) + 1 if self.current in self.queue else 0
        waiting = (d for d in self.queue[start:] + self.queue[:start] if d not in self._verdicts)
        if following := next(waiting, None):
            self._go(following)
        else:
            self.details.setText("Every place has its verdict.")

    def step(self, by: int) -> None:
        if self.queue:
            start = self.queue.index(self.current) if self.current in self.queue else -by
            self._go(self.queue[(start + by) % len(self.queue)])

    def _go(self, doubt: SuspectPlace) -> None:
        self.current = doubt
        self.table.mark(self.queue.index(doubt), reveal=True)
        self.details.setText(doubt.text)
        self.note.setText(self._verdicts[doubt].note if doubt in self._verdicts else "")
        self._session.navigator.go_to(
            doubt.sample,
            None if doubt.kind == "shifted" else region_around(doubt.place, doubt.reach),
        )
        self._ring()

    def _ring(self) -> None:
        if self.isVisible() and (doubt := self.current):
            is_here = doubt.sample == self._session.view.sample and doubt.kind != "shifted"
            self._session.set_style(ring=Ring(doubt.place, doubt.reach) if is_here else None)

    def _keep_note(self) -> None:
        """A note on a place that has its verdict is saved by itself."""
        doubt, note = self.current, self.note.text()
        if doubt and (old := self._verdicts.get(doubt)) and old.note != note:
            change, undo = (
                partial(_with_verdict, doubt, v) for v in (replace(old, note=note), old)
            )
            self._notebook.change(change, undo)

    def judge(self, verdict: str) -> None:
        doubt, sample = self.current, self._session.opened.sample
        if doubt is None or not (self.isVisible() and self._can_say(verdict)):
            return
        if doubt.sample != sample.name:
            self._go(doubt)  # A verdict is only for a place that is on show.
            return
        lonlat = lonlat_of(doubt.place, sample.georeference)
        new = Verdict(
            doubt.sample, doubt.class_id, doubt.kind, doubt.place, verdict, self.note.text(), lonlat
        )
        undo = partial(_with_verdict, doubt, self._verdicts.get(doubt))
        if self._notebook.change(partial(_with_verdict, doubt, new), undo):
            self._advance()
