"""The samples of a data set: a table, its summary, and a scatter plot of two scores."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.core import layers
from inspector.core.metric import format_change, format_value
from inspector.export.scores import label as value_label
from inspector.gui.widgets.basic import (
    FAINT,
    Rows,
    Table,
    button,
    column,
    combo,
    label,
    row,
    thin_progress_bar,
    tooltip,
)
from inspector.gui.widgets.theme import ACCENT, AXIS, quiet_plot
from inspector.scores import METRICS, SCORES
from inspector.session.set_scores import SetScores
from inspector.session.state import Session

# A score's name, and whether the column has the first model, the second or their difference.
Column = tuple[str, str]
_FIRST, _SECOND, _CHANGE = "{}", "{} 2nd", "Δ {}"


class Samples(QWidget):
    def __init__(self, session: Session, scores: SetScores) -> None:
        super().__init__()
        self._session, self._scores = session, scores
        self._columns: list[Column] = []
        self._plotted: list[str] = []
        self._dots: list[str] = []
        self._problems: dict[str, str] = {}
        self.filter = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.filter.textChanged.connect(self._refresh)
        self.table = Table(
            Rows(self._cell, self._colour),
            self._open,
            narrow=self.fontMetrics().horizontalAdvance("+0.000") + 12,
        )
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setToolTip("Click a score to put the worst first")
        header.sortIndicatorChanged.connect(self._refresh)
        self.summary = label(wrap=True)
        self.progress = thin_progress_bar()
        self.stop = button("Cancel", lambda: scores.start() if scores.is_stopped else scores.stop())
        self.axes = [combo([], lambda _: self._plot()) for _ in range(2)]
        self.plot = quiet_plot(190)
        self.plot.getAxis("left").setWidth(28)
        self.dots = pg.ScatterPlotItem(size=8, pen=None)
        self._current = pg.ScatterPlotItem(
            size=14, brush=None, pen=pg.mkPen(layers.HIGHLIGHT, width=2)
        )
        self.plot.addItem(self.dots)
        self.plot.addItem(self._current)
        self.plot.setToolTip("A dot for each sample. Click one to open it.")
        self.plot.scene().sigMouseClicked.connect(self._open_dot)
        self._scatter = QWidget()
        self._scatter.setLayout(
            column(
                row((self.axes[1], 1), label("against", faint=True), (self.axes[0], 1)),
                self.plot,
                spacing=2,
            )
        )
        status = row((self.progress, 1), self.stop)
        self.setLayout(
            column(self.filter, (self.table, 1), self.summary, status, self._scatter, margin=6)
        )
        scores.changed.connect(self._refresh)
        session.sample_changed.connect(self._mark_current)

    def _value(self, name: str, column: Column) -> float | None:
        outcome = self._scores.outcomes.get(name)
        first = outcome.value if outcome else None
        if first is None or column[0] not in first:
            return None
        second = first.compared[column[0]] if first.compared else math.nan
        return {_FIRST: first[column[0]], _SECOND: second, _CHANGE: second - first[column[0]]}[
            column[1]
        ]

    def _problem(self, name: str) -> str | None:
        outcome = self._scores.outcomes.get(name)
        return str(outcome.error) if outcome and outcome.error else self._problems.get(name)

    def _cell(self, name: str, index: int) -> str:
        if index == 0:
            return name
        column = self._columns[index - 1]
        if (value := self._value(name, column)) is None:
            return (
                "…"
                if not self._problem(name)
                else ("alone" if name in self._problems else "failed") * (index == 1)
            )
        return format_change(value) if column[1] == _CHANGE else format_value(value)

    def _colour(self, name: str, index: int) -> QColor | None:
        if self._problem(name):
            return QColor(*layers.MISSED).lighter(120)
        return self.palette().color(FAINT) if index and name not in self._scores.fresh else None

    def _open(self, name: str) -> None:
        self._session.navigator.go_to(name) if name not in self._problems else self._session.report(
            self._problems[name]
        )

    def step(self, by: int) -> None:
        """To the next or previous sample, in the table's order."""
        names = [name for name in self.table.rows.items if not self._problem(name)]
        current = self._session.navigator.loading or self._session.view.sample
        if names:
            self._open(names[(names.index(current) + by) % len(names) if current in names else 0])

    def _refresh(self) -> None:
        session, data = self._session, self._session.opened.data
        # The two that tell most, side by side where the panel is narrow.
        first = (
            "miou"
            if len(session.opened.encoding.classes.ids) > 2 and not self._is_of_roads()
            else "iou"
        )
        headlines = list(
            dict.fromkeys(
                [
                    first,
                    "apls",
                    *(SCORES[key].headline.name for key in session.request.cards),
                    "miou",
                ]
            )
        )
        kinds = (_FIRST, _SECOND, _CHANGE) if "compare" in data.sides else (_FIRST,)
        self._columns = [
            (name, kind) for name in headlines for kind in kinds if "prediction" in data.sides
        ]
        self._problems = {problem.name: problem.message for problem in data.problems}
        names = list(dict.fromkeys([*(entry.name for entry in data.entries), *self._problems]))
        names = [name for name in names if self.filter.text().casefold() in name.casefold()]
        header = self.table.horizontalHeader()
        sign = 1 if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else -1
        if 0 < (section := header.sortIndicatorSection()) <= len(self._columns):
            values = np.array(
                [self._value(name, self._columns[section - 1]) for name in names], float
            )
            names = [names[i] for i in np.argsort(sign * values, kind="stable")]
        else:
            names = names[::sign]
        titles = [kind.format(METRICS[name].label) for name, kind in self._columns]
        self.table.rows.show(names, ["Sample", *titles])
        self._show_summary()
        self._plot()
        self._mark_current(reveal=False)

    def _is_of_roads(self) -> bool:
        reading = self._session.opened.encoding
        return "road" in reading.classes.name(reading.default_focus).lower()

    def _show_summary(self) -> None:
        scores, data = self._scores, self._session.opened.data
        is_running = scores.is_wanted and not scores.is_complete
        for widget in (self.progress, self.stop):
            widget.setVisible(is_running)
        self._scatter.setVisible(scores.is_wanted and "prediction" in data.sides)
        self.progress.setRange(0, len(data.entries))
        self.progress.setValue(len(scores.fresh))
        self.stop.setText("Score all" if scores.is_stopped else "Cancel")
        summary = scores.summary
        if not summary:
            self.summary.setText(f"{len(data.entries):,} of {data.total:,} samples")
            return
        lines = {}
        for name in summary:
            text = f"{value_label(name, summary.settings)} {format_value(summary[name])}"
            text += f" → {format_value(summary.compared[name])}" if summary.compared else ""
            lines[name] = text + f" (of {summary.counts[name]})" * (
                summary.counts[name] < len(summary.samples)
            )
        count = f"{len(summary.samples):,} of {summary.total:,} samples"
        count += f", {len(summary.problems)} left out" * bool(summary.problems)
        self.summary.setText("\n".join([count, f"{lines['iou']} · {lines['miou']}", lines["apls"]]))
        self.summary.setToolTip(tooltip("\n".join(lines.values())))
        self.summary.setEnabled(scores.is_complete)

    def _plot(self) -> None:
        names = [
            name
            for name in self._session.metric_names
            if not METRICS[name].is_count and "ceiling" not in name
        ]
        if names != self._plotted:
            self._plotted = names
            for axis, usual in zip(self.axes, ("iou", "apls"), strict=True):
                chosen = axis.currentText()
                axis.clear()
                axis.addItems([METRICS[name].label for name in names])
                axis.setCurrentIndex(
                    axis.findText(chosen) if axis.findText(chosen) >= 0 else names.index(usual)
                )
        rows = list(self.table.rows.items)
        xy = np.array(
            [
                [self._value(n, (names[axis.currentIndex()], _FIRST)) for n in rows]
                for axis in self.axes
            ],
            float,
        )
        known = np.flatnonzero(np.isfinite(xy).all(axis=0))
        self._dots = [rows[i] for i in known]
        colour = QColor(ACCENT.lighter(115) if self._scores.fresh else AXIS)
        colour.setAlpha(220 if len(known) < 200 else 110)
        self.dots.setData(*xy[:, known], brush=colour, size=8 if len(known) < 200 else 4)
        # The range moves in tenths, so that the dots hold still while rows come in.
        low = np.floor(10 * xy[:, known].min(axis=1, initial=0.8) - 0.5).clip(0) / 10
        high = np.maximum(np.ceil(10 * xy[:, known].max(axis=1, initial=0)) / 10, low + 0.2)
        self.plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.06)

    def _mark_current(self, reveal: bool = True) -> None:
        name, rows = (
            self._session.navigator.loading or self._session.view.sample,
            self.table.rows.items,
        )
        self.table.mark(rows.index(name) if name in rows else None, reveal)
        at = [self._dots.index(name)] if name in self._dots else []
        self._current.setData(
            *(axis[at] for axis in self.dots.getData())
        ) if at else self._current.clear()

    def _open_dot(self, event: Any) -> None:
        if self._dots:
            box, (x, y) = self.plot.getViewBox(), self.dots.getData()
            at, (dx, dy) = box.mapSceneToView(event.scenePos()), box.viewPixelSize()
            distance = np.hypot((x - at.x()) / dx, (y - at.y()) / dy)
            if distance.min() < 12:
                self._open(self._dots[int(distance.argmin())])
