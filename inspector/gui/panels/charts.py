"""What unfolds inside two of the cards: the ROC plot and the confusion matrix."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from inspector.core import layers
from inspector.core.layers import Choice, Curve
from inspector.core.metric import format_value
from inspector.core.sample import Classes
from inspector.gui.widgets.basic import column, combo, label, resized, row, tooltip
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.tables import DataRole, Index
from inspector.rendering.roc_plot import paint_roc_curve, paint_roc_point
from inspector.scores.steps.masks import focus
from inspector.scores.tallies import Confusion
from inspector.session.session import Session

_ROC_HEIGHT = 170
_ROC_SCALE = 1.2
_ROW_LETTERS = 10
_COLUMN_LETTERS = 4


class RocPlot(QWidget):
    def __init__(self, curve: Curve) -> None:
        super().__init__()
        self.curve = curve
        self.setFixedHeight(_ROC_HEIGHT)
        # All but the point, which alone follows the slider.
        self._backdrop = QPixmap()

    def show_curve(self, curve: Curve) -> None:
        if curve.x is not self.curve.x or curve.shown_side != self.curve.shown_side:
            self._backdrop = QPixmap()
        if curve is not self.curve:
            self.curve = curve
            self.update()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        if self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(Qt.GlobalColor.transparent)
            with QPainter(self._backdrop) as painter:
                paint_roc_curve(painter, self._box(painter), self.curve)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            paint_roc_point(painter, self._box(painter), self.curve)

    def _box(self, painter: QPainter) -> QRectF:
        """The whole widget, in the units that the painter is given here."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(_ROC_SCALE, _ROC_SCALE)
        return QRectF(QPointF(), self.size().toSizeF() / _ROC_SCALE)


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

    @called_by_qt
    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.confusion.by_class)

    @called_by_qt
    def columnCount(self, parent: Index | None = None) -> int:
        return 1 if self.classes.may_overlap else 1 + len(self.ids)

    @called_by_qt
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

    @called_by_qt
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
            return self.classes.name(self.ids[section], prefix="")[:_COLUMN_LETTERS]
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
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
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
        """Up to five classes fit a card's width; more are scrolled."""
        across, down = self.horizontalHeader(), self.verticalHeader()
        fits = self.cells.columnCount() <= 6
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
        if self._ids != classes.scored_ids:
            self._ids = classes.scored_ids
            self.focus.clear()
            self.focus.addItems([classes.name(i) for i in self._ids])
        wanted = focus(request.case())
        self.focus.setCurrentIndex(self._ids.index(wanted) if wanted in self._ids else -1)
        has_table = len(confusion.ids) > 2 or classes.may_overlap
        self.table.setVisible(has_table)
        self._caption.setVisible(has_table and not classes.may_overlap)
        if has_table:
            self.table.show_confusion(confusion, classes, self._lit)

    def _light(self, cell: Cell | None) -> None:
        self._session.choose("pixels", cell=None if cell == self._lit else cell)
