"""What unfolds inside two of the cards: the ROC plot and the confusion matrix."""

from __future__ import annotations

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from inspector.core import layers
from inspector.core.layers import Curve
from inspector.core.metric import format_value
from inspector.core.sample import Classes
from inspector.gui.widgets.basic import column, combo, label, row, tooltip
from inspector.gui.widgets.tables import DataRole, Index
from inspector.gui.widgets.theme import ACCENT, AXIS, quiet_plot
from inspector.scores.pixels import Confusion
from inspector.scores.steps.masks import focus
from inspector.session.session import Session

_NAME_LETTERS = 5


class RocPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = quiet_plot(170)
        self.plot.setLabel("left", "wTPR")
        self.plot.setLabel("bottom", "wFPR")
        self._curve = self.plot.plot(pen=pg.mkPen(ACCENT, width=1.8))
        self._distance = pg.PlotCurveItem(pen=pg.mkPen(AXIS, style=Qt.PenStyle.DashLine))
        self.point = pg.ScatterPlotItem(
            [0], [0], size=9, pen=None, brush=QColor(*layers.PREDICTION)
        )
        self.text = pg.TextItem(color=AXIS, anchor=(-0.1, 0))
        for item in (self._distance, self.point, self.text):
            self.plot.addItem(item, ignoreBounds=True)
        self._shown: Curve | None = None
        self._side = 0.0
        self.setLayout(column(self.plot))

    def show_curve(self, curve: Curve) -> None:
        if curve is self._shown:
            return
        if self._shown is None or curve.x is not self._shown.x:
            self._curve.setData(curve.x, curve.y)
        self._shown = curve
        x, y = curve.point
        distance = math.hypot(x, 1 - y)
        # Road models all live in the top left corner, so the plot closes in on it.
        side = next((side for side in (0.2, 0.5) if distance < 0.85 * side), 1.0)
        if side != self._side:
            self._side = side
            self.plot.setRange(xRange=(0, side), yRange=(1 - side, 1), padding=0.05)
        self._distance.setData([0, x], [1, y])
        self.point.setPos(x, y)
        self.text.setText(f"d = {distance:.3f} to (0, 1)")
        self.text.setPos(min(x, 0.4 * side), max(y, 1 - 0.8 * side))


def _rounded(pixels: int) -> str:
    if pixels >= 999_500:
        return f"{pixels / 1e6:.1f}M"
    if pixels >= 1000:
        return f"{pixels / 1e3:.0f}k"
    return str(pixels) if pixels else "·"


class _Cells(QAbstractTableModel):
    """Rows are the truth's classes. The first column is their IoU, the others the prediction's."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.confusion = Confusion({}, frozenset(), None)
        self.classes = Classes()
        self.ids: list[int] = []

    def show(self, confusion: Confusion, classes: Classes) -> None:
        self.beginResetModel()
        self.confusion = confusion
        self.classes = classes
        self.ids = confusion.ids
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.confusion.by_class)

    def columnCount(self, parent: Index | None = None) -> int:
        return 1 + len(self.ids)

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        if role == DataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        real = self.ids[index.row()]
        counts = self.confusion.by_class[real]
        if index.column() == 0:
            return format_value(counts.iou) if role == DataRole.DisplayRole else None
        predicted = self.ids[index.column() - 1]
        pixels = self.confusion.cells.get((real, predicted), 0)
        if role == DataRole.DisplayRole:
            return _rounded(pixels)
        share = pixels / max(1, counts.tp + counts.fn)
        if role == DataRole.BackgroundRole and pixels:
            colour = layers.FOUND if real == predicted else layers.MISSED
            return QColor(*colour, round(20 + (70 if real == predicted else 200) * share**0.5))
        names = self.classes.name(real), self.classes.name(predicted)
        text = f"{pixels:,} pixels ({share:.1%}) of {names[0]} are predicted as {names[1]}."
        return tooltip(text + " Click to light them.") if role == DataRole.ToolTipRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            section -= 1
        if role != DataRole.DisplayRole or section >= len(self.ids):
            return None
        if section < 0:
            return "IoU"
        number = self.ids[section]
        name = self.classes.names.get(number, "")
        if number in self.classes.void:
            return "void"
        if orientation == Qt.Orientation.Horizontal:
            return str(number)
        return (
            f"{number} {name[:_NAME_LETTERS]}." if len(name) > _NAME_LETTERS else f"{number} {name}"
        )


class Matrix(QWidget):
    """Several classes: each one's IoU, the confusion matrix, and which is in focus."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cells = _Cells(self)
        self._ids: tuple[int, ...] = ()
        self.focus = combo([], lambda i: session.set(focus_class=self._ids[i]))
        self.table = QTableView(showGrid=False)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        font = self.table.font()
        font.setPointSizeF(font.pointSizeF() * 0.82)
        self.table.setFont(font)
        self.table.setModel(self.cells)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        metrics = self.table.fontMetrics()
        for header, size in (
            (self.table.horizontalHeader(), metrics.horizontalAdvance("999k") + 8),
            (self.table.verticalHeader(), metrics.height() + 5),
        ):
            header.setFont(font)
            header.setMinimumSectionSize(10)
            header.setDefaultSectionSize(size)
            header.setSectionsClickable(False)
        self.table.clicked.connect(self._light)
        self._caption = label("Rows: truth. Columns: prediction.", faint=True)
        self.setLayout(
            column(row(label("Focus class"), (self.focus, 1)), self.table, self._caption, spacing=3)
        )

    def show_confusion(self, confusion: Confusion) -> None:
        request = self._session.request
        classes = request.sample.classes
        if self._ids != classes.ids:
            self._ids = classes.ids
            self.focus.clear()
            self.focus.addItems([classes.name(i) for i in classes.ids])
        wanted = focus(request.case())
        self.focus.setCurrentIndex(self._ids.index(wanted) if wanted in self._ids else -1)
        for widget in (self.table, self._caption):
            widget.setVisible(len(confusion.ids) > 2)
        if confusion != self.cells.confusion and len(confusion.ids) > 2:
            self.cells.show(confusion, classes)
            self._fit_table()
        choice = request.view.choices.get("pixels")
        ids = self.cells.ids
        if choice and choice.cell and set(choice.cell) <= set(ids):
            self.table.setCurrentIndex(
                self.cells.index(ids.index(choice.cell[0]), 1 + ids.index(choice.cell[1]))
            )
        else:
            self.table.clearSelection()

    def _fit_table(self) -> None:
        """Up to five classes fit the card's width; more are scrolled."""
        across, down = self.table.horizontalHeader(), self.table.verticalHeader()
        fits = self.cells.columnCount() <= 6
        across.setSectionResizeMode(
            QHeaderView.ResizeMode.Stretch if fits else QHeaderView.ResizeMode.Fixed
        )
        across.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        across.resizeSection(0, self.table.fontMetrics().horizontalAdvance("0.000") + 8)
        rows = min(8, self.cells.rowCount()) * down.defaultSectionSize()
        bar = 0 if fits else self.table.horizontalScrollBar().sizeHint().height()
        self.table.setFixedHeight(rows + across.sizeHint().height() + bar + 4)

    def _light(self, index: Index) -> None:
        ids = self.cells.ids
        choice = self._session.view.choices.get("pixels")
        cell = (ids[index.row()], ids[index.column() - 1]) if index.column() else None
        self._session.choose("pixels", cell=None if choice and choice.cell == cell else cell)
