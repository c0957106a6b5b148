"""The Overview workspace: where the set's score goes, and its costliest failures as pictures."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QScrollArea, QTabBar, QWidget

from inspector.core import layers
from inspector.core.metric import format_value
from inspector.core.settings import threshold_in_words
from inspector.core.view import Region
from inspector.core.words import plural
from inspector.diagnosis.losses import confused_pairs, main_fault
from inspector.diagnosis.overview import Finding, Positions
from inspector.evaluation.summary import Summary
from inspector.export.crops import region_around
from inspector.geometry import Array
from inspector.gui.panels.charts import MatrixTable
from inspector.gui.panels.loss_bars import LossBars
from inspector.gui.widgets.basic import (
    column,
    combo,
    heading,
    label,
    resized,
    row,
    set_or_hide,
    thin_progress_bar,
)
from inspector.gui.widgets.picture_list import Card, PictureList, image_of
from inspector.scores.layers import errors_layer
from inspector.scores.registry import METRICS
from inspector.scores.steps.masks import has_many_classes
from inspector.session.session import Session
from inspector.session.state import Workspace
from inspector.session.thumbnails import Thumbnail

# In pixels.
_PICTURE = 188
_SIDE_WIDTH = 400
_MAP = 192
_PAIRS_NAMED = 3


class OverviewPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # The cell of the matrix that the samples are ordered by.
        self._cell: tuple[int, int] | None = None
        self._values: dict[str, str] = {}
        self.fault = label(wrap=True)
        self.fault.setFont(resized(self.font(), 1.25, bold=True))
        self.status = label(faint=True, wrap=True)
        self.progress = thin_progress_bar()
        self.bars = LossBars()
        self.kinds = label(wrap=True)
        self.matrix = MatrixTable(self._pick_cell)
        self.pairs = label(wrap=True)
        self._confusion = QWidget()
        self._confusion.setLayout(column(heading("Classes over the set"), self.pairs, self.matrix))
        self.map = QLabel()
        self.seams = label(wrap=True)
        self.seams.setAlignment(Qt.AlignmentFlag.AlignTop)
        side = QWidget()
        side.setLayout(
            column(
                self.fault,
                self.status,
                self.progress,
                self._confusion,
                self.bars,
                heading("Failures by kind"),
                self.kinds,
                heading("Errors by position in the sample"),
                row(self.map, (self.seams, 1), spacing=10),
                None,
                margin=14,
            )
        )
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(side)
        scroll.setFixedWidth(_SIDE_WIDTH)
        self.setLayout(row(scroll, (self._pictures(), 1), spacing=0))
        for event in (session.overview.changed, session.set_scores.changed, session.settled):
            event.connect(self._show)
        session.thumbnails.changed.connect(self.grid.viewport().update)
        session.data_changed.connect(self._reset)

    def _pictures(self) -> QWidget:
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.addTab("Costliest failures")
        self.tabs.addTab("Worst samples")
        self.tabs.currentChanged.connect(lambda _: self._show())
        self.model_box = combo([], self._session.show_model)
        self.kind_box = combo([], lambda _: self._filter())
        self.class_box = combo([], lambda _: self._filter())
        for box in (self.model_box, self.kind_box, self.class_box):
            box.setMinimumContentsLength(12)
        self.caption = label(faint=True, wrap=True)
        self.grid = PictureList(self._card, self._open, _PICTURE, is_grid=True)
        pictures = QWidget()
        head = row(self.tabs, None, self.model_box, self.kind_box, self.class_box)
        pictures.setLayout(column(head, self.caption, (self.grid, 1), margin=8))
        return pictures

    def _reset(self) -> None:
        session = self._session
        classes = session.opened.encoding.classes
        self._cell = None
        for box in (self.model_box, self.kind_box, self.class_box):
            box.clear()
        self.model_box.addItems(session.models)
        self.model_box.setVisible(len(session.models) > 1)
        self.kind_box.addItem("Any kind")
        self.class_box.addItem("Any class")
        for class_id in classes.ids:
            self.class_box.addItem(classes.name(class_id), class_id)
        self._filter()

    def _filter(self) -> None:
        self._session.overview.set_filter(self.kind_box.currentData(), self.class_box.currentData())

    def _pick_cell(self, cell: tuple[int, int] | None) -> None:
        self._cell = None if cell == self._cell else cell
        self.tabs.setCurrentIndex(1)
        self._show()

    def _card(self, item: Finding | str) -> Card:
        if isinstance(item, str):
            return Card(item, self._values.get(item, ""), "", "", self._picture(item, self._cell))
        ring = None if item.cell else (item.place, item.reach)
        picture = self._picture(item.sample, item.cell, region_around(item.place, item.reach), ring)
        return Card(item.title, "", "", f"{item.amount}  in {item.sample}", picture)

    def _picture(
        self,
        sample: str,
        cell: tuple[int, int] | None,
        region: Region | None = None,
        ring: tuple[layers.Point, float] | None = None,
    ) -> Array | None:
        session = self._session
        arguments = session.models[session.view.model], session.subject, cell
        side = round(_PICTURE * self.devicePixelRatioF())
        return session.thumbnails.get(
            Thumbnail(sample, region, side, errors_layer, arguments, session.view.settings, ring)
        )

    def _open(self, item: Finding | str) -> None:
        session = self._session
        if isinstance(item, Finding):
            session.overview.open(item)
            return
        session.set_workspace(Workspace.INSPECT)
        session.navigator.go_to(item, choices={"pixels": layers.Choice(cell=self._cell)})

    def _show(self) -> None:
        session = self._session
        if session.workspace is not Workspace.OVERVIEW or not session.models:
            return
        result = session.set_result
        summary = result.models.get(session.models[session.view.model]) if result else None
        classes = session.opened.encoding.classes
        overview = session.overview
        total = len(session.opened.data.entries)
        set_or_hide(self.fault, main_fault(summary, classes, session.subject) if summary else "")
        scored = len(summary.samples) if summary else 0
        status = f"Over {scored:,} of {plural(session.opened.data.total, 'sample')}"
        if summary and summary.is_soft:
            way = "by" if summary.threshold is None else "at"
            status += f", {way} {threshold_in_words(summary.threshold)}"
        status += "."
        self.status.setText(" ".join(filter(None, [status, session.view.settings.post_processing])))
        self.progress.setVisible(overview.busy)
        self.progress.setRange(0, total)
        self.progress.setValue(len(overview.done))
        self.model_box.setCurrentIndex(session.view.model)
        self.bars.show_result(result, session.subject)
        self.kinds.setText(
            " · ".join(f"{kind} {count:,}" for kind, count in overview.kinds.most_common())
            or "None so far."
        )
        for kind in overview.kinds:
            if self.kind_box.findData(kind) < 0:
                self.kind_box.addItem(kind.capitalize(), kind)
        self._show_confusion(summary)
        self._show_positions(overview.positions)
        self._show_pictures(summary)

    def _show_confusion(self, summary: Summary | None) -> None:
        classes = self._session.opened.encoding.classes
        confusion = summary.class_tally if summary and classes.are_many else None
        self._confusion.setVisible(confusion is not None)
        if confusion is not None:
            self.matrix.show_confusion(confusion, classes, self._cell)
            pairs = confused_pairs(confusion)[:_PAIRS_NAMED]
            lines = [
                f"{share:.0%} of errors: {classes.name(a)} taken for {classes.name(b)}"
                for a, b, share in pairs
            ]
            self.pairs.setText(
                "Each class is scored on its own mask."
                if classes.may_overlap
                else "\n".join([*lines, "Rows are the truth. A cell leads to its samples."])
            )

    def _show_positions(self, positions: Positions) -> None:
        wrong, possible = positions.cells
        mean = wrong.sum() / max(1, possible.sum())
        # A cell with few pixels leans on the mean, so that chance does not light it.
        prior = possible.mean() + 1e-9
        rates = (wrong + prior * mean) / (possible + prior)
        top = max(2 * mean, 1e-9)
        stops = np.linspace(0, top, len(layers.RAMP) + 1)
        bands = zip((24, 22, 40), *layers.RAMP, strict=True)
        colours = np.dstack([np.interp(rates, stops, band) for band in bands]).astype(np.uint8)
        colours[possible == 0] = layers.VOID
        self.map.setPixmap(QPixmap.fromImage(image_of(colours)).scaled(_MAP, _MAP))
        is_many = (
            self._session.opened.encoding.classes.are_many and self._session.subject == "regions"
        )
        what = "wrong" if is_many else "missed"
        text = f"The share {what}, from none (dark) to {min(1, top):.0%} (yellow)."
        if seam := positions.seam():
            patch, on, off = seam
            text = (
                f"Errors gather along a {patch} px grid, perhaps the seams of "
                f"inference: {on:.0%} {what} there, {off:.0%} elsewhere.\n\n{text}"
            )
        self.seams.setText(text)

    def _show_pictures(self, summary: Summary | None) -> None:
        session = self._session
        classes = session.opened.encoding.classes
        are_failures = self.tabs.currentIndex() == 0
        self.kind_box.setVisible(are_failures)
        self.class_box.setVisible(are_failures and classes.are_many)
        name = session.leading_metric
        if are_failures:
            findings = session.overview.findings
            is_of_one_class = name == "miou" and not has_many_classes(session.request.case())
            label_of_gain = METRICS["iou" if is_of_one_class else name].label
            order = f"Each with what mending it adds to its sample's {label_of_gain}."
            if findings and not findings[0].amount:
                order = "By size, as a graph cannot be mended."
            self.caption.setText(f"{order} Click one to inspect it.")
            self.grid.show_items(findings)
            return
        rows = [row for row in summary.samples if name in row] if summary else []
        if (cell := self._cell) is not None:
            pixels = {row.name: row.confusion.cells.get(cell, 0) for row in rows if row.confusion}
            self._values = {
                sample: f"{pixels[sample]:,} px"
                for sample in sorted(pixels, key=lambda sample: -pixels[sample])
                if pixels[sample]
            }
            self.caption.setText(
                f"By how much {classes.name(cell[0])} is taken for {classes.name(cell[1])}."
            )
        else:
            rows.sort(key=lambda row: np.nan_to_num(row[name], nan=2))
            self._values = {row.name: format_value(row[name]) for row in rows}
            self.caption.setText(f"By {METRICS[name].label}, the worst first.")
        self.grid.show_items(list(self._values))
