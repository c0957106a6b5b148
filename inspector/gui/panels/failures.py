"""The sample's failures, costliest first."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.core.errors import InputError, Unscorable
from inspector.core.layers import HIGHLIGHT, Lines
from inspector.core.metric import format_change
from inspector.core.sample import Patch
from inspector.diagnosis import failures
from inspector.diagnosis.failures import Failure
from inspector.gui.canvas.canvas import region_around
from inspector.gui.widgets.basic import (
    Rows,
    Table,
    button,
    column,
    combo,
    label,
    row,
    thin_progress_bar,
)
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker, in_batches
from inspector.render.scene import Ring
from inspector.scores import METRICS
from inspector.session.state import Session, single_shot
from inspector.session.view_results import Request

_KINDS = ("Automatic", "Along centrelines", "Error regions")
_SHORT = {"connectivity": "conn."}


def _list(
    request: Request, kind: str, checkpoint: Checkpoint
) -> Iterator[tuple[int, list[Failure]]]:
    case = request.cases(checkpoint)[request.shown].variant()
    try:
        found = failures.find(case, kind)
    except Unscorable as reason:
        raise InputError(f"No failures are listed, as {reason}.") from None
    for batch in in_batches(failures.measured(case, failure) for failure in found):
        yield len(found), batch


class Failures(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._for: object = None
        self.lane, self._mender = LatestOnlyWorker(self, calm=session.calm), LatestOnlyWorker(self)
        self.found: list[Failure] = []
        self.current: Failure | None = None
        self._names: tuple[str, ...] = ()
        # N was pressed before the ranking was final: keep to the leader until it is.
        self._wants_first = False
        self.kind = combo(_KINDS, lambda _: self._follow())
        self.table = Table(Rows(self._cell), self._pick, narrow=54)
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setToolTip("What mending each one alone would add. Click a column to rank by it.")
        header.sectionClicked.connect(self._rank_by)
        self._by: str | None = None
        self.status, self.details = label(faint=True, wrap=True), label(wrap=True)
        self.progress = thin_progress_bar()
        self.mend_button = button(
            "Mend", self.mend, "Mend it in a scratch copy of the prediction (Shift+M)"
        )
        steps = (
            button("Previous", partial(self.step, -1), "Shift+N"),
            button("Next", partial(self.step, 1), "N"),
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
        self._start_soon = single_shot(self, 150, self._start)
        self.lane.idle.connect(self._show)
        # A moment later, so that emptying the table does not hold up the picture.
        self._follow_soon = single_shot(self, 50, self._follow)
        session.request_changed.connect(
            lambda: self._follow_soon.isActive() or self._follow_soon.start()
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._follow(delay=0)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._session.set_style(ring=None)

    def _follow(self, delay: int = 150) -> None:
        request, view = self._session.request, self._session.view
        subject = (
            request.sample,
            view.settings,
            view.edits,
            request.truth_edits,
            request.shown,
            self.kind.currentIndex(),
        )
        if subject != self._for:
            self.lane.cancel()
            self._for, self.found = None, []
            if self.current is not None:
                self.current = None
                self._session.set_style(ring=None)
            if self.isVisible() or self._wants_first:
                self._for = subject
                self._start_soon.start(delay)
                self.progress.setRange(0, 0)
                self.status.setText("Looking for failures…")
            if self.table.rows.items or self.isVisible():
                self._show()

    def _start(self) -> None:
        work = partial(_list, self._session.request, failures.KINDS[self.kind.currentIndex()])
        self.lane.submit(work, self._add, lambda error: self.status.setText(str(error)))

    def _add(self, news: tuple[int, list[Failure]]) -> None:
        total, batch = news
        self.found += batch
        self.progress.setRange(0, total)
        self.progress.setValue(len(self.found))
        text = f"{total:,} failures, with what mending each one alone would add."
        if self.found and not self.found[0].gains:
            text = f"{total:,} failures. A graph cannot be mended, so they are ranked by size."
        elif self.found and self.found[0].run and "apls" not in self.found[0].gains:
            text += " The scene is too large to measure APLS for each."
        self.status.setText(text if total else "No failures at these settings.")
        self._show()

    def _cell(self, failure: Failure, index: int) -> str:
        if index:
            return format_change(failure.gains[self._names[index - 1]])
        return f"{failure.kind} {failure.size:,.0f} m{'' if failure.run else '²'}"

    def _rank_by(self, section: int) -> None:
        self._by = ("size", *self._names)[section]
        self._show()

    def _show(self) -> None:
        is_busy = self.lane.busy or self._start_soon.isActive()
        self.progress.setVisible(is_busy)
        self._names = tuple(self.found[0].gains) if self.found else ()
        by = self._by if self._by in ("size", *self._names) else None
        ranked = failures.ranked(self.found, by)
        self.table.rows.show(
            ranked, ["Failure", *(_SHORT.get(n, METRICS[n].label) for n in self._names)]
        )
        section = (
            ("size", *self._names).index(by) if by else int(bool(self._names and ranked[0].run))
        )
        self.table.horizontalHeader().setSortIndicator(section, Qt.SortOrder.DescendingOrder)
        if self._wants_first and ranked and (self.current is None or not is_busy):
            self._fly_to(ranked[0])
        self._wants_first &= is_busy
        self.table.mark(ranked.index(self.current) if self.current else None)
        self._describe()

    def step(self, by: int) -> None:
        self._wants_first = self.current is None
        self._follow(delay=0)
        ranked = self.table.rows.items
        if self.current is None:
            self._show()
            return
        position = (ranked.index(self.current) + by) % len(ranked)
        self.table.mark(position, reveal=True)
        self._fly_to(ranked[position])

    def _pick(self, failure: Failure) -> None:
        self._wants_first = False
        self._fly_to(failure)

    def _fly_to(self, failure: Failure) -> None:
        self.current, (rows, columns) = failure, failure.box
        centre = (columns.start + columns.stop) / 2, (rows.start + rows.stop) / 2
        reach = abs(complex(columns.stop - columns.start, rows.stop - rows.start)) / 2
        self._session.region_wanted.emit(region_around(centre, reach))
        line = Lines("", HIGHLIGHT, failure.run.segments, 2) if failure.run else None
        self._session.set_style(ring=Ring(centre, reach, line if reach > 12 else None))
        self._describe()

    def _describe(self) -> None:
        failure, radius = self.current, self._session.view.settings.radius
        self.mend_button.setEnabled(
            bool(failure and failure.gains) and self._session.request.shown == "first"
        )
        if failure is None:
            self.details.setText("Press N for the costliest." * bool(self.found))
            return
        lines = [self._cell(failure, 0).capitalize() + "."]
        if failure.kind == "gap" and failure.gains:
            threshold, bridge = failure.closing_threshold, failure.closing_radius
            lines.append(
                f"Threshold {threshold:.2f} closes it." if threshold else "No threshold closes it."
            )
            if bridge is not None:
                lines.append(
                    f"Radius {bridge} px bridges it."
                    if bridge > radius
                    else "The radius already bridges it."
                )
        self.details.setText(" ".join(lines))

    def mend(self) -> None:
        self._follow()
        request, failure = self._session.request, self.current
        if failure is None or not self.mend_button.isEnabled():
            return

        def apply(patches: tuple[Patch, ...]) -> None:
            if self._session.request.sample is request.sample:
                self._session.edit(self._session.view.edits + patches)

        self._mender.submit(
            lambda check: [failures.mend(request.cases(check)["first"], failure)], apply
        )
