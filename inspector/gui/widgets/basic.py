"""Small shared widgets. Text that may come from a file is always shown as plain text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Index = QModelIndex | QPersistentModelIndex
DataRole = Qt.ItemDataRole
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
FAINT = QPalette.ColorRole.PlaceholderText


def tooltip(text: str) -> str:
    return f"<qt>{escape(text)}</qt>".replace("\n", "<br>") if text else ""


def label(text: str = "", faint: bool = False, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if faint:
        widget.setForegroundRole(FAINT)
    if wrap:
        widget.setSizePolicy(QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred))
        widget.setWordWrap(True)
    return widget


class Line(QWidget):
    """One line that is cut short rather than widen the window, and changes without a relayout."""

    def __init__(self, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self._text, self._align = "", align | Qt.AlignmentFlag.AlignVCenter
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setToolTip(tooltip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            text = self.fontMetrics().elidedText(
                self._text, Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(self.rect(), self._align, text)


def button(text: str, slot: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tooltip(tip))
    # A click leaves the keys with the picture.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: slot())
    return widget


def tool_button(text: str, tip: str = "", checkable: bool = False) -> QToolButton:
    widget = QToolButton(autoRaise=True)
    widget.setText(text)
    widget.setToolTip(tip)
    widget.setCheckable(checkable)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def thin_progress_bar() -> QProgressBar:
    widget = QProgressBar(textVisible=False)
    widget.setMaximumHeight(6)
    return widget


def combo(items: Sequence[str], picked: Callable[[int], object]) -> QComboBox:
    widget = QComboBox(minimumContentsLength=4)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.addItems(items)
    widget.activated.connect(lambda index: picked(index))
    return widget


Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def _filled(layout: QBoxLayout, items: Sequence[Item], margin: int, spacing: int) -> Any:
    """An item may come with its stretch; None is empty space."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


class Rows(QAbstractTableModel):
    """A list of anything as a table. `cell(item, column)` gives the text, when it is needed."""

    def __init__(
        self,
        cell: Callable[[Any, int], str],
        colour: Callable[[Any, int], QColor | None] = lambda *_: None,
    ) -> None:
        super().__init__()
        self.items: Sequence[Any] = []
        self.headers: Sequence[str] = []
        self.has_numbers = True
        self._cell, self._colour = cell, colour

    def show(self, items: Sequence[Any], headers: Sequence[str]) -> None:
        if 0 < len(items) == len(self.items) and headers == self.headers:
            self.items = items
            self.dataChanged.emit(self.index(0, 0), self.index(len(items) - 1, len(headers) - 1))
            return
        self.beginResetModel()
        self.items, self.headers = items, headers
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        if role == DataRole.DisplayRole:
            return self._cell(self.items[index.row()], index.column())
        if role == DataRole.ForegroundRole:
            return self._colour(self.items[index.row()], index.column())
        if role == DataRole.ToolTipRole:
            return tooltip(self.data(index))
        is_number = self.has_numbers and index.column() > 0
        return RIGHT if role == DataRole.TextAlignmentRole and is_number else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = DataRole.DisplayRole
    ) -> Any:
        is_title = orientation == Qt.Orientation.Horizontal and section < len(self.headers)
        return self.headers[section] if is_title and role == DataRole.DisplayRole else None


class Table(QTableView):
    """Whole rows, chosen by click or arrow keys. The first column takes the spare room."""

    def __init__(self, rows: Rows, chosen: Callable[[Any], object], narrow: int = 56) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.rows, self._chosen, self._narrow, self._is_marking = rows, chosen, narrow, False
        rows.setParent(self)
        self.setModel(rows)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAutoScroll(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        rows.modelReset.connect(self._share_width)

    def _on_selection(self) -> None:
        for index in () if self._is_marking else self.selectionModel().selectedRows():
            self._chosen(self.rows.items[index.row()])

    def mark(self, position: int | None, reveal: bool = False) -> None:
        """Highlights a row without choosing it."""
        self._is_marking = True
        if position is None:
            self.clearSelection()
        else:
            self.selectRow(position)
            if reveal:
                self.scrollTo(self.rows.index(position, max(0, self.columnAt(1))))
        self._is_marking = False

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        """As many whole columns as fit are in view, so that no number is cut in half."""
        metrics, first = self.fontMetrics(), self.viewport().width()
        widths = [
            max(self._narrow, metrics.horizontalAdvance(h) + 18) for h in self.rows.headers[1:]
        ]
        for width in widths:
            if first - width < 84:
                break
            first -= width
        for i, width in enumerate([first, *widths]):
            self.setColumnWidth(i, width)

    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's keys."""
