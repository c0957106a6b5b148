"""The samples of a data set: a table, its summary, and a scatter plot of two scores."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.core import layers
from inspector.core.metric import format_change, format_value
from inspector.evaluation.result import Result
from inspector.evaluation.summary import Summary
from inspector.gui.panels.scatter import Scatter
from inspector.gui.widgets.basic import (
    FAINT,
    button,
    column,
    label,
    row,
    thin_progress_bar,
    tooltip,
)
from inspector.gui.widgets.tables import Rows, Table
from inspector.scores.registry import METRICS
from inspector.session.session import Session

_LONGEST_NAME = 90  # px


class Column(NamedTuple):
    metric: str
    model: str
    # With a baseline, the column holds the difference from it.
    baseline: str | None = None


class SamplesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        scores = self._scores = session.set_scores
        self._columns: list[Column] = []
        # What did not pair, by sample.
        self._unpaired: dict[str, str] = {}
        self._shown_for: object = None
        self.filter = QLineEdit(placeholderText="Filter by name", clearButtonEnabled=True)
        self.filter.textChanged.connect(self._show)
        narrow = self.fontMetrics().horizontalAdvance("+0.000") + 12
        self.table = Table(Rows(self._cell, self._colour), self._open, narrow)
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.setToolTip("Click a score to put the worst first")
        header.sortIndicatorChanged.connect(self._show)
        self.summary = label(wrap=True)
        self.progress = thin_progress_bar()
        self.stop = button("Cancel", lambda: scores.want(not scores.is_wanted))
        self.scatter = Scatter(self._shown_value, self._open)
        status = row((self.progress, 1), self.stop)
        self.setLayout(
            column(self.filter, (self.table, 1), self.summary, status, self.scatter, margin=6)
        )
        scores.changed.connect(self._follow)
        session.request_changed.connect(self._follow)
        session.sample_changed.connect(self._mark_current)

    def _follow(self) -> None:
        """During a drag nothing here changes, once the rows look pending."""
        scores = self._scores
        view = self._session.view
        state = (
            id(scores.outcomes),
            id(scores.summary),
            len(scores.fresh),
            scores.is_wanted,
            scores.is_complete,
            self._session.request.cards,
            view.model,
            view.against,
            self._key_metrics,
        )
        if state != self._shown_for:
            self._shown_for = state
            self._show()

    def _value(self, sample: str, column: Column) -> float | None:
        outcome = self._scores.outcomes.get(sample)
        rows = outcome.value if outcome and outcome.value else {}
        value = rows[column.model].get(column.metric) if column.model in rows else None
        if column.baseline is None or value is None:
            return value
        before = self._value(sample, Column(column.metric, column.baseline))
        return None if before is None else value - before

    def _shown_value(self, sample: str, metric: str) -> float | None:
        models = self._session.models
        return (
            self._value(sample, Column(metric, models[self._session.view.model]))
            if models
            else None
        )

    def _problem(self, sample: str) -> str | None:
        """Why a sample cannot be opened."""
        outcome = self._scores.outcomes.get(sample)
        if outcome and "" in outcome.errors:
            return str(outcome.errors[""])
        return self._unpaired.get(sample)

    def _cell(self, sample: str, index: int) -> str:
        if index == 0:
            return sample
        column = self._columns[index - 1]
        if (value := self._value(sample, column)) is not None:
            return format_value(value) if column.baseline is None else format_change(value)
        if self._problem(sample):
            if index > 1:
                return ""
            return "alone" if sample in self._unpaired else "failed"
        return "none" if sample in self._scores.fresh else "…"

    def _colour(self, sample: str, index: int) -> QColor | None:
        if self._problem(sample):
            return QColor(*layers.MISSED).lighter(120)
        return self.palette().color(FAINT) if index and sample not in self._scores.fresh else None

    def _open(self, sample: str) -> None:
        if sample in self._unpaired:
            self._session.report(self._unpaired[sample])
        else:
            self._session.navigator.go_to(sample)

    def step(self, by: int) -> None:
        """To the next or previous sample, in the table's order."""
        names = [name for name in self.table.rows.items if not self._problem(name)]
        current = self._session.loading or self._session.view.sample
        if names:
            self._open(names[(names.index(current) + by) % len(names) if current in names else 0])

    @property
    def _key_metrics(self) -> tuple[str, str]:
        """The two scores that tell most of this subject."""
        pairs = {"apls": ("iou", "apls"), "miou": ("miou", "accuracy"), "iou": ("iou", "recall")}
        if self._session.opened.encoding.classes.may_overlap:
            pairs["miou"] = "miou", "iou"
        return pairs[self._session.leading_metric]

    def _wanted_columns(self) -> list[Column]:
        session = self._session
        # The two that tell most come first, for where the panel is narrow.
        headlines = (metric.name for metric in session.request.headlines.values())
        columns = []
        for metric in dict.fromkeys([*self._key_metrics, *headlines, "miou"]):
            columns += [Column(metric, model) for model in session.models]
            if len(session.models) > 1:
                baseline, later = (session.models[model] for model in session.request.pair)
                columns.append(Column(metric, later, baseline))
        return columns

    def _title(self, column: Column) -> str:
        title = METRICS[column.metric].label
        if len(self._session.models) == 1:
            return title
        if column.baseline is not None:
            return f"{title}\nchange"
        middle = Qt.TextElideMode.ElideMiddle
        return f"{title}\n{self.fontMetrics().elidedText(column.model, middle, _LONGEST_NAME)}"

    def _sorted(self, samples: list[str]) -> list[str]:
        """Ascending means worst first."""
        header = self.table.horizontalHeader()
        sign = 1 if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else -1
        section = header.sortIndicatorSection()
        if not 0 < section <= len(self._columns):
            return samples[::sign]
        column = self._columns[section - 1]
        values = np.array([self._value(sample, column) for sample in samples], float)
        merits = np.array([METRICS[column.metric].merit(value) for value in values])
        return [samples[i] for i in np.argsort(sign * merits, kind="stable")]

    def _show(self) -> None:
        data = self._session.opened.data
        self._columns = self._wanted_columns()
        paired = dict.fromkeys(entry.name for entry in data.entries)
        self._unpaired = {p.name: p.message for p in data.problems if p.name not in paired}
        wanted = self.filter.text().casefold()
        samples = [name for name in (*paired, *self._unpaired) if wanted in name.casefold()]
        samples = self._sorted(samples)
        self.table.rows.show(samples, ["Sample", *map(self._title, self._columns)])
        self._show_summary()
        self.scatter.setVisible(self._scores.is_a_set and bool(data.models))
        self.scatter.show_samples(
            samples, self._session.request.metric_names, self._key_metrics, bool(self._scores.fresh)
        )
        self._mark_current(reveal=False)

    def _show_summary(self) -> None:
        scores = self._scores
        data = self._session.opened.data
        for widget in (self.progress, self.stop):
            widget.setVisible(scores.is_a_set and not scores.is_complete)
        self.progress.setRange(0, len(data.entries))
        self.progress.setValue(len(scores.fresh))
        self.stop.setText("Cancel" if scores.is_wanted else "Score all")
        result = scores.summary
        if not result:
            self.summary.setText(f"{len(data.entries):,} of {data.total:,} samples")
            return
        count = f"{len(result.samples):,} of {result.total:,} samples"
        if left_out := sum(problem.model in ("", result.model) for problem in result.problems):
            count += f", {left_out} left out"
        lines = [count]
        details = []
        for model, summary in result.models.items():
            texts = {name: _score_text(result, summary, name) for name in summary}
            both = " · ".join(texts[name] for name in self._key_metrics)
            if len(result.models) == 1:
                lines.append(both)
            else:
                lines.append(f"{model}: {both}")
                details.append(f"{model}:")
            details += [*texts.values(), *summary.notices]
        self.summary.setText("\n".join(lines))
        self.summary.setToolTip(tooltip("\n".join(details)))
        self.summary.setEnabled(scores.is_complete)

    def _mark_current(self, reveal: bool = True) -> None:
        sample = self._session.loading or self._session.view.sample
        rows = self.table.rows.items
        self.table.mark(rows.index(sample) if sample in rows else None, reveal)
        self.scatter.mark(sample)


def _score_text(result: Result, summary: Summary, name: str) -> str:
    metric = METRICS[name]
    title = metric.title(result.settings) if len(result.models) == 1 else metric.label
    text = f"{title} {format_value(summary[name])}"
    most = max(len(summary.samples) for summary in result.models.values())
    return f"{text} (of {summary.counts[name]})" if summary.counts[name] < most else text
