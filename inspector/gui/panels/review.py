"""The queue of places where the label looks wrong, and the buttons for verdicts."""

from __future__ import annotations

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from inspector.diagnosis.suspects import KINDS, SuspectPlace
from inspector.export.crops import region_around
from inspector.gui.widgets.basic import (
    FAINT,
    Line,
    button,
    column,
    combo,
    label,
    row,
    set_or_hide,
    thin_progress_bar,
)
from inspector.gui.widgets.picture_list import Card, PictureList
from inspector.reviewing.changes import VERDICTS
from inspector.reviewing.places import DISAGREEMENT, OPEN, status_of
from inspector.scores.layers import outline_layer
from inspector.scores.measuring import Scores
from inspector.scores.registry import METRICS, leading_names
from inspector.session.label_queue import TRAITS
from inspector.session.session import Session
from inspector.session.thumbnails import Thumbnail

KEYS = dict(zip(VERDICTS, "LMUO", strict=True))
_STATUSES = (OPEN, *VERDICTS, DISAGREEMENT)
_THUMBNAIL = 64  # px


class ReviewPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        queue = self._queue = session.queue
        # The place whose note is in the box, and that note as it is stored.
        self._noted: tuple[SuspectPlace | None, str] = None, ""
        self.list = PictureList(self._card, queue.go, _THUMBNAIL)
        self.status = label(wrap=True)
        self.counts = label(faint=True, wrap=True)
        self.details = label(wrap=True)
        self.scores = label(wrap=True)
        self.saved_to = Line(elide=Qt.TextElideMode.ElideMiddle)
        self.saved_to.setForegroundRole(FAINT)
        self.progress = thin_progress_bar()
        self.note = QLineEdit(placeholderText="Note (optional), then Enter")
        self.note.editingFinished.connect(lambda: queue.keep_note(self.note.text()))
        self.note.returnPressed.connect(self.list.setFocus)
        self.reviewer = QLineEdit(session.store.reviewer, placeholderText="Your name")
        self.reviewer.setToolTip("Your name, which goes with your verdicts")
        self.reviewer.editingFinished.connect(
            lambda: session.store.set_reviewer(self.reviewer.text())
        )
        self.reviewer.returnPressed.connect(self.list.setFocus)
        self.shift_button = button("Move the label to fit", self._shift)
        self.settles = QCheckBox("My verdict settles this")
        self.settles.setToolTip("It then replaces the others, which stay in the review's log")
        self.settles.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.buttons = {
            verdict: button(f"{verdict.capitalize()} ({key})", partial(self.judge, verdict))
            for verdict, key in KEYS.items()
        }
        verdicts = QGridLayout()
        for i, each in enumerate(self.buttons.values()):
            verdicts.addWidget(each, *divmod(i, 2))
        self.more = row((self.reviewer, 1))
        self.setLayout(
            column(
                self.status,
                self.counts,
                self.scores,
                self.progress,
                self._filter_rows(),
                (self.list, 1),
                self.details,
                self.shift_button,
                self.settles,
                self.note,
                verdicts,
                self.more,
                self.saved_to,
                margin=6,
                spacing=5,
            )
        )
        queue.changed.connect(self._show)
        # What is typed next is about the flag, and must not be taken for verdicts.
        session.tools.flagged.connect(lambda _: self.note.setFocus())
        session.data_changed.connect(self._list_classes)
        session.thumbnails.changed.connect(self.list.viewport().update)
        session.corrected_scores.changed.connect(self._show_scores)

    def _filter_rows(self) -> QWidget:
        queue = self._queue
        self.search = QLineEdit(placeholderText="Any sample", clearButtonEnabled=True)
        self.search.textChanged.connect(partial(queue.set_filter, "sample"))
        orders = ["Likeliest first", *(f"By {trait}" for trait in TRAITS)]
        self.order = combo(orders, lambda i: queue.sort_by(TRAITS[i - 1] if i else None))
        self.filters: dict[str, QComboBox] = {
            trait: combo([f"Any {trait}", *values], partial(self._filter, trait))
            for trait, values in (("kind", KINDS), ("class", ()), ("verdict", _STATUSES))
        }
        rows = QWidget()
        rows.setLayout(
            column(row((self.search, 1), (self.order, 1)), row(*self.filters.values()), spacing=4)
        )
        return rows

    def _filter(self, trait: str, index: int) -> None:
        self._queue.set_filter(trait, self.filters[trait].itemText(index) if index else "")

    def _list_classes(self) -> None:
        classes = self._session.opened.encoding.classes
        box = self.filters["class"]
        box.clear()
        box.addItems(["Any class", *map(classes.name, classes.ids)])
        box.setVisible(classes.are_many)
        self._queue.set_filter("class", "")
        self.search.clear()

    def judge(self, verdict: str) -> None:
        self._session.tools.finish_sketch()
        settles = self.settles.isChecked() and not self.settles.isHidden()
        self._queue.judge(verdict, self.note.text(), settles)
        if self.note.hasFocus():
            self.list.setFocus()  # Or the next verdict's key would be typed into the note.

    def _shift(self) -> None:
        place = self._queue.current
        if place and place.shift and place.sample == self._session.view.sample:
            self._session.tools.shift(*place.shift)
        elif place:
            self._queue.go(place)

    def _card(self, place: SuspectPlace) -> Card:
        status = status_of(self._queue.verdicts.get(place, ()))
        region = None if place.shift else region_around(place.place, place.reach)
        side = round(2 * _THUMBNAIL * self.devicePixelRatioF())
        settings = self._queue.inputs()[1]
        wanted = Thumbnail(place.sample, region, side, outline_layer, (("", ""),), settings)
        title = place.kind.capitalize() if status == OPEN else f"✓ {status.capitalize()}"
        if status == DISAGREEMENT:
            title = "Reviewers disagree"
        notes = (verdict.note for verdict in self._queue.verdicts.get(place, ()) if verdict.note)
        footnote = " · ".join([f"in {place.sample}", *notes])
        return Card(title, place.size, place.text, footnote, self._session.thumbnails.get(wanted))

    def _show(self) -> None:
        queue = self._queue
        store = self._session.store
        place = queue.current
        self.list.show_items(queue.places)
        self.list.mark(queue.position)
        self.progress.setVisible(queue.busy)
        self.progress.setRange(0, len(self._session.opened.data.entries))
        self.progress.setValue(len(queue.found))
        self.status.setText(self._status())
        judged = (
            f"{queue.counts[status]:,} {status}" for status in _STATUSES[1:] if queue.counts[status]
        )
        set_or_hide(self.counts, " · ".join(judged))
        is_saved = store.path.exists()
        self.saved_to.setText(
            f"Saved in {store.path}" if is_saved else "Each verdict is saved at once."
        )
        verdicts = queue.verdicts.get(place, []) if place else []
        lines = [
            f"{verdict.reviewer or 'Someone'}: {verdict.verdict or 'no verdict yet'}"
            + (f" ({verdict.note})" if verdict.note else "")
            for verdict in verdicts
        ]
        is_disputed = place is not None and status_of(queue.verdicts[place]) == DISAGREEMENT
        self.settles.setVisible(is_disputed)
        set_or_hide(self.details, "\n".join(lines))
        is_shifted = (
            any(
                correction.tool == "shift"
                for correction in store.review.corrections_of(store.labels.id_of(place.sample))
            )
            if place
            else False
        )
        self.shift_button.setVisible(bool(place and place.shift) and not is_shifted)
        my_verdicts = queue.own_verdicts(place)
        if (noted := (place, my_verdicts[-1].note if my_verdicts else "")) != self._noted:
            self._noted = noted
            self.note.setText(noted[1])
        for verdict, each in self.buttons.items():
            each.setEnabled(queue.can_give_verdict(verdict))
        self._show_scores()

    def _show_scores(self) -> None:
        before, after = self._session.corrected_scores.scores or (Scores(), Scores())
        changes = [
            f"{METRICS[name].label} {before[name]:.4f} → {after[name]:.4f}"
            for name in leading_names(self._session.subject, self._session.opened.encoding.classes)
            if name in before and not math.isnan(before[name] + after[name])
        ]
        set_or_hide(
            self.scores, f"The set, with the corrections: {', '.join(changes)}" if changes else ""
        )

    def _status(self) -> str:
        queue = self._queue
        if not queue.verdicts:
            text = "Checking the labels…" if queue.busy else "No label looks wrong."
        elif queue.counts[OPEN]:
            text = f"{queue.counts[OPEN]:,} of {len(queue.verdicts):,} places left."
        else:
            text = "Every place has its verdict."
        if queue.filters:
            text += f" {len(queue.places):,} pass the filters."
        if queue.unreadable:
            text += f" {len(queue.unreadable)} samples could not be read."
        return text
