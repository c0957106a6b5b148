"""The sample's failures, costliest first."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.core.metric import format_change
from inspector.core.words import plural
from inspector.diagnosis.failure import Failure
from inspector.diagnosis.failures import KINDS, PER_LENGTH, gain_per_length
from inspector.gui.widgets.basic import (
    button,
    column,
    combo,
    label,
    row,
    single_shot,
    thin_progress_bar,
)
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.tables import Rows, Table
from inspector.scores.registry import METRICS
from inspector.scores.steps.masks import focus, unit
from inspector.session.session import Session

_KIND_TITLES = ("Automatic", "Along centrelines", "Error regions")
# The gain by length is shown for so many metres or pixels.
_FOR_EACH = 100
# On a large scene no failure gains this much, and three decimals would not tell them apart.
_SMALL_GAIN = 0.005


class FailuresPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        failures = self._failures = session.failures
        self._gain_names: tuple[str, ...] = ()
        self._decimals = 3
        self.kind = combo(_KIND_TITLES, lambda index: failures.set_kind(KINDS[index]))
        self.table = Table(Rows(self._cell), self._pick, narrow=58)
        self.table.least_first_width = self.fontMetrics().horizontalAdvance(
            "missed stretch 0000 px"
        )
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setToolTip("What mending each one alone would add. Click a column to rank by it.")
        header.sectionClicked.connect(lambda i: failures.rank_by(("size", *self._gain_names)[i]))
        self.status = label(faint=True, wrap=True)
        self.details = label(wrap=True)
        self.progress = thin_progress_bar()
        self.mend_button = button(
            "Mend", failures.mend, "Mend it in a scratch copy of the prediction (Shift+M)"
        )
        steps = (
            button("Previous", partial(failures.step, -1), "Shift+N"),
            button("Next", partial(failures.step, 1), "N"),
        )
        self.setLayout(
            column(
                row(label("List"), (self.kind, 1)),
                (self.table, 1),
                self.progress,
                self.status,
                self.details,
                row(*steps, self.mend_button),
                margin=6,
            )
        )
        # The table is emptied a moment after a change, so as not to hold up the picture.
        self._show_soon = single_shot(self, 50, self._show)
        failures.changed.connect(self._follow)

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        self._failures.want(True)

    @called_by_qt
    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and not self._session.is_closed:
            self._failures.want(False)

    def _follow(self) -> None:
        if self._failures.found:
            self._show()
        elif not self._show_soon.isActive():
            self._show_soon.start()

    def _pick(self, failure: Failure) -> None:
        if failure in self._failures.found:
            self._failures.pick(failure)

    def _cell(self, failure: Failure, index: int) -> str:
        if not index:
            return failure.title(self._unit)
        gains = failure.gains | {PER_LENGTH: _FOR_EACH * gain_per_length(failure)}
        gain = gains.get(self._gain_names[index - 1])
        if gain is None:
            return ""
        text = format_change(gain, self._decimals)
        return "≈" + text.lstrip("+±") if failure.is_estimate else text

    @property
    def _unit(self) -> str:
        return unit(self._session.request.case())

    def _show(self) -> None:
        failures = self._failures
        self.progress.setVisible(failures.busy)
        self.progress.setRange(0, len(failures.found))
        self.progress.setValue(len(failures.found) - (failures.left or 0))
        self.status.setText(self._status())
        self._gain_names = failures.gain_names
        ranked = failures.ranked
        largest = max((gain for failure in ranked for gain in failure.gains.values()), default=1)
        self._decimals = 3 if largest >= _SMALL_GAIN else 4
        short = {"connectivity": "conn.", PER_LENGTH: f"/{_FOR_EACH} {self._unit}"}
        titles = (short.get(name) or METRICS[name].label for name in self._gain_names)
        self.table.rows.show(ranked, ["Failure", *titles])
        section = ("size", *self._gain_names).index(failures.ranked_by)
        self.table.horizontalHeader().setSortIndicator(section, Qt.SortOrder.DescendingOrder)
        position = ranked.index(failures.current) if failures.current else None
        self.table.mark(position, reveal=not failures.busy)
        self.mend_button.setEnabled(failures.can_mend)
        self.details.setText(self._details())

    def _status(self) -> str:
        failures = self._failures
        if failures.refusal:
            return failures.refusal
        if failures.left is None:
            return "Looking for failures…"
        count = plural(len(failures.found), "failure")
        case = self._session.request.case()
        if case.sample.classes.are_many:
            count += f" of {case.sample.classes.name(focus(case))}, the focus class"
        if not failures.found:
            return "No failures at these settings."
        if not failures.gain_names:
            return f"{count}, by size, as a graph cannot be mended."
        text = f"{count}, with what mending each one alone would add."
        if any(failure.is_estimate for failure in failures.found):
            text += " ≈ is an estimate, until it is opened."
        return text

    def _details(self) -> str:
        failure = self._failures.current
        if failure is None:
            return "Press N for the costliest." if self._failures.found else ""
        sentences = [failure.title(self._unit).capitalize() + "."]
        if failure.members:
            sentences.append("They count only together: mending one alone gains little.")
        if failure.kind == "gap" and failure.gains:
            if failure.closing_threshold:
                sentences.append(f"Threshold {failure.closing_threshold:.2f} closes it.")
            if failure.closing_radius is not None:
                if failure.closing_radius > self._session.view.settings.radius:
                    sentences.append(f"Radius {failure.closing_radius} px bridges it.")
                else:
                    sentences.append("The radius already bridges it.")
        return " ".join(sentences)
