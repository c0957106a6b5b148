"""Any list as a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from inspector.gui.widgets.basic import RIGHT, tooltip
from inspector.gui.widgets.overrides import called_by_qt

Index = QModelIndex | QPersistentModelIndex
DataRole = Qt.ItemDataRole

# In pixels: the room around a header's text, and the least that the first column keeps.
_HEADER_PADDING = 18
_FIRST_COLUMN = 84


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
        self._cell = cell
        self._colour = colour

    def show(self, items: Sequence[Any], headers: Sequence[str]) -> None:
        if 0 < len(items) == len(self.items) and headers == self.headers:
            self.items = items
            self.dataChanged.emit(self.index(0, 0), self.index(len(items) - 1, len(headers) - 1))
            return
        self.beginResetModel()
        self.items = items
        self.headers = headers
        self.endResetModel()

    @called_by_qt
    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    @called_by_qt
    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headers)

    @called_by_qt
    def data(self, index: Index, role: int = DataRole.DisplayRole) -> Any:
        if role == DataRole.DisplayRole:
            return self._cell(self.items[index.row()], index.column())
        if role == DataRole.ForegroundRole:
            return self._colour(self.items[index.row()], index.column())
        if role == DataRole.ToolTipRole:
            return tooltip(self.data(index))
        is_number = self.has_numbers and index.column() > 0
        return RIGHT if role == DataRole.TextAlignmentRole and is_number else None

    @called_by_qt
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
        self.rows = rows
        self._chosen = chosen
        self._narrow = narrow
        self.least_first_width = _FIRST_COLUMN
        self._is_marking = False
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
        if self._is_marking:
            return
        for index in self.selectionModel().selectedRows():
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

    @called_by_qt
    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        """As many whole columns as fit are in view, so that no number is cut in half."""
        first = self.viewport().width()
        widths = [
            max(self._narrow, self.fontMetrics().size(0, h).width() + _HEADER_PADDING)
            for h in self.rows.headers[1:]
        ]
        for width in widths:
            if first - width < self.least_first_width:
                break
            first -= width
        for i, width in enumerate([first, *widths]):
            self.setColumnWidth(i, width)

    @called_by_qt
    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's keys."""
