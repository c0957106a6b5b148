"""The queue of places where the label looks wrong, and the buttons for verdicts."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.diagnosis.label_checks import SuspectPlace
from inspector.gui.widgets.basic import FAINT, Line, button, column, label, row, thin_progress_bar
from inspector.gui.widgets.tables import Rows, Table
from inspector.reviewing.file import VERDICTS
from inspector.session.session import Session

KEYS = dict(zip(VERDICTS, "LMU", strict=True))


class ReviewPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        queue = self._queue = session.queue
        # The place whose note is in the box, and that note as it is stored.
        self._noted: tuple[SuspectPlace | None, str] = None, ""
        self.table = Table(Rows(self._cell, self._colour), queue.go, narrow=92)
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.status = label(wrap=True)
        self.details = label(wrap=True)
        self.details.setMinimumHeight(2 * self.fontMetrics().height())
        self.saved_to = Line()
        self.saved_to.setForegroundRole(FAINT)
        self.progress = thin_progress_bar()
        self.note = QLineEdit(placeholderText="Note (optional), then Enter")
        self.note.editingFinished.connect(lambda: queue.keep_note(self.note.text()))
        self.note.returnPressed.connect(self.table.setFocus)
        self.buttons = {
            verdict: button(f"{verdict.capitalize()} ({key})", partial(self.judge, verdict))
            for verdict, key in KEYS.items()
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
                row(third, button("Undo", session.store.undo, "Ctrl+Z")),
                self.more,
                self.saved_to,
                margin=6,
            )
        )
        queue.changed.connect(self._show)

    def judge(self, verdict: str) -> None:
        self._queue.judge(verdict, self.note.text())

    def _cell(self, place: SuspectPlace, index: int) -> str:
        if index == 0:
            return f"{place.kind} in {place.sample}"
        verdict = self._queue.verdicts.get(place)
        return verdict.verdict if verdict else ""

    def _colour(self, place: SuspectPlace, index: int) -> QColor | None:
        return self.palette().color(FAINT) if place in self._queue.verdicts and not index else None

    def _show(self) -> None:
        queue = self._queue
        store = self._session.store
        place = queue.current
        self.table.rows.show(queue.places, ["Place", "Verdict"])
        self.progress.setVisible(queue.busy)
        self.progress.setRange(0, len(self._session.opened.data.entries))
        self.progress.setValue(len(queue.by_sample))
        self.status.setText(self._status())
        is_saved = store.path.exists()
        self.saved_to.setText(
            f"Saved in {store.path}" if is_saved else "Each verdict is saved at once."
        )
        is_done = queue.places and len(queue.verdicts) == len(queue.places)
        self.details.setText(
            "Every place has its verdict." if is_done else place.text if place else ""
        )
        noted = place, queue.verdicts[place].note if place in queue.verdicts else ""
        position = queue.places.index(place) if place in queue.places else None
        self.table.mark(position, reveal=noted != self._noted)
        if noted != self._noted:
            self._noted = noted
            self.note.setText(noted[1])
        for verdict, each in self.buttons.items():
            each.setEnabled(queue.can_say(verdict))

    def _status(self) -> str:
        queue = self._queue
        if queue.places:
            left = len(queue.places) - len(queue.verdicts)
            text = f"{left:,} of {len(queue.places):,} places left, likeliest first."
        else:
            text = "Checking the labels…" if queue.busy else "No label looks wrong."
        if queue.unreadable:
            text += f" {len(queue.unreadable)} samples could not be read."
        return text
