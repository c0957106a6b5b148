"""What unfolds inside two of the cards: the ROC plot and the confusion matrix."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from inspector.core import layers
from inspector.core.layers import Choice, Curve
from inspector.core.metric import format_value
from inspector.core.sample import Classes
from inspector.gui.widgets.basic import column, combo, label, resized, row, tooltip
from inspector.gui.widgets.tables import DataRole, Index
from inspector.gui.widgets.theme import ACCENT, AXIS, quiet_plot
from inspector.scores.pixels import Confusion
from inspector.scores.steps.masks import focus
from inspector.session.session import Session

_ROW_LETTERS = 10
_COLUMN_LETTERS = 4


class RocPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot = quiet_plot(170)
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
        if self._shown is None:
            self.plot.setLabel("bottom", curve.axes[0])
            self.plot.setLabel("left", curve.axes[1])
            self._distance.setVisible(curve.is_weighted)
            self.text.setVisible(curve.is_weighted)
        if self._shown is None or curve.x is not self._shown.x:
            self._curve.setData(curve.x, curve.y)
        self._shown = curve
        x, y = curve.point
        distance = math.hypot(x, 1 - y)
        side = curve.shown_side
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
        return tooltip(text) if role == DataRole.ToolTipRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            section -= 1
        if role not in (DataRole.DisplayRole, DataRole.ToolTipRole) or section >= len(self.ids):
            return None
        if section < 0:
            return "IoU"
        name = self.classes.name(self.ids[section])
        if role == DataRole.ToolTipRole:
            return tooltip(name)
        if orientation == Qt.Orientation.Horizontal:
            return name.removeprefix("class ")[:_COLUMN_LETTERS]
        return f"{name[:_ROW_LETTERS]}…" if len(name) > _ROW_LETTERS + 1 else name


Cell = tuple[int, int]


class MatrixTable(QTableView):
    """Each class's IoU, and the confusion matrix."""

    def __init__(self, picked: Callable[[Cell | None], object]) -> None:
        super().__init__(showGrid=False)
        self.cells = _Cells(self)
        self._picked = picked
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        font = resized(self.font(), 0.82)
        self.setFont(font)
        self.setModel(self.cells)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        metrics = self.fontMetrics()
        for header, size in (
            (self.horizontalHeader(), metrics.horizontalAdvance("999k") + 10),
            (self.verticalHeader(), metrics.height() + 5),
        ):
            header.setFont(font)
            header.setMinimumSectionSize(10)
            header.setDefaultSectionSize(size)
            header.setSectionsClickable(False)
        self.clicked.connect(self._pick)

    def _pick(self, index: Index) -> None:
        ids = self.cells.ids
        self._picked((ids[index.row()], ids[index.column() - 1]) if index.column() else None)

    def show_confusion(self, confusion: Confusion, classes: Classes, lit: Cell | None) -> None:
        if confusion != self.cells.confusion:
            self.cells.show(confusion, classes)
            self._fit()
        ids = self.cells.ids
        if lit and set(lit) <= set(ids):
            self.setCurrentIndex(self.cells.index(ids.index(lit[0]), 1 + ids.index(lit[1])))
        else:
            self.clearSelection()

    def _fit(self) -> None:
        """Up to four classes fit a card's width; more are scrolled."""
        across, down = self.horizontalHeader(), self.verticalHeader()
        fits = self.cells.columnCount() <= 5
        modes = QHeaderView.ResizeMode
        across.setSectionResizeMode(modes.Stretch if fits else modes.Fixed)
        across.setSectionResizeMode(0, modes.Fixed)
        across.resizeSection(0, self.fontMetrics().horizontalAdvance("0.000") + 8)
        rows = min(10, self.cells.rowCount()) * down.defaultSectionSize()
        bar = 0 if fits else self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(rows + across.sizeHint().height() + bar + 4)


class Matrix(QWidget):
    """A sample's classes, and which is in focus."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._ids: tuple[int, ...] = ()
        self.focus = combo([], lambda i: session.set(focus_class=self._ids[i]))
        self.table = MatrixTable(self._light)
        self._caption = label("This sample. Rows are the truth.", faint=True)
        self.setLayout(
            column(self.table, self._caption, row(label("Focus class"), (self.focus, 1)), spacing=3)
        )

    @property
    def _lit(self) -> Cell | None:
        return self._session.view.choices.get("pixels", Choice()).cell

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
        if len(confusion.ids) > 2:
            self.table.show_confusion(confusion, classes, self._lit)

    def _light(self, cell: Cell | None) -> None:
        self._session.choose("pixels", cell=None if cell == self._lit else cell)
