"""A list whose rows are a picture with a few lines of text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPalette
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.geometry import Array
from inspector.gui.widgets.basic import FAINT, resized
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.tables import Index, Rows

_PADDING = 6  # px


class Card(NamedTuple):
    title: str
    # Set right of the title.
    amount: str
    text: str
    footnote: str
    picture: Array | None


def image_of(pixels: Array) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


class _Delegate(QStyledItemDelegate):
    def __init__(self, owner: PictureList) -> None:
        super().__init__(owner)
        self._owner = owner

    @called_by_qt
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        side = self._owner.side + 2 * _PADDING
        lines = 2 * self._owner.fontMetrics().height() if self._owner.is_grid else 0
        return QSize(side, side + lines)

    @called_by_qt
    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        owner = self._owner
        card = owner.card_of(owner.rows.items[index.row()])
        painter.save()
        try:
            self._paint(painter, option, card)
        finally:
            painter.restore()

    def _paint(self, painter: QPainter, option: Any, card: Card) -> None:
        owner = self._owner
        palette = owner.palette()
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            tint = palette.color(QPalette.ColorRole.Highlight)
            tint.setAlpha(80 if option.state & QStyle.StateFlag.State_Selected else 30)
            painter.fillRect(option.rect, tint)
        room = option.rect.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        frame = QRect(room.topLeft(), QSize(owner.side, owner.side))
        painter.fillRect(frame, palette.color(QPalette.ColorRole.Window))
        if card.picture is not None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(frame, image_of(card.picture))
        if owner.is_grid:
            room.setTop(frame.bottom() + 3)
        else:
            room.setLeft(frame.right() + _PADDING + 2)
        self._write(painter, room, card)

    def _write(self, painter: QPainter, room: QRect, card: Card) -> None:
        owner = self._owner
        ink = owner.palette().color(QPalette.ColorRole.Text)
        faint = owner.palette().color(FAINT)
        line = owner.fontMetrics().height()

        def write(text: str, top: int, width: int, align: Qt.AlignmentFlag) -> None:
            short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)
            painter.drawText(QRect(room.left(), top, room.width(), line), align, short)

        painter.setPen(ink)
        painter.setFont(owner.font())
        write(card.amount, room.top(), room.width(), Qt.AlignmentFlag.AlignRight)
        spare = room.width() - owner.fontMetrics().horizontalAdvance(card.amount) - _PADDING
        painter.setFont(resized(owner.font(), 1, bold=True))
        write(card.title, room.top(), spare, Qt.AlignmentFlag.AlignLeft)
        painter.setFont(resized(owner.font(), 0.92))
        painter.drawText(room.adjusted(0, line, 0, -line), Qt.TextFlag.TextWordWrap, card.text)
        painter.setPen(faint)
        write(card.footnote, room.bottom() - line + 3, room.width(), Qt.AlignmentFlag.AlignLeft)


class PictureList(QListView):
    """As a grid, its cards have no `text`."""

    def __init__(
        self,
        card_of: Callable[[Any], Card],
        chosen: Callable[[Any], object],
        side: int,
        is_grid: bool = False,
    ) -> None:
        super().__init__(uniformItemSizes=True)
        self.card_of = card_of
        self.side = side
        self.is_grid = is_grid
        self.rows = Rows(lambda item, _: "\n".join(filter(None, card_of(item)[:4])))
        self.rows.setParent(self)
        self._chosen = chosen
        self._is_marking = False
        self.setModel(self.rows)
        self.setItemDelegate(_Delegate(self))
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        if is_grid:
            self.setFlow(QListView.Flow.LeftToRight)
            self.setWrapping(True)
            self.setResizeMode(QListView.ResizeMode.Adjust)
            self.clicked.connect(lambda index: chosen(self.rows.items[index.row()]))
        else:
            self.selectionModel().selectionChanged.connect(self._on_selection)

    def show_items(self, items: Sequence[Any]) -> None:
        if len(items) == len(self.rows.items):
            self.rows.items = items
        else:
            self._is_marking = True
            scrolled = self.verticalScrollBar().value()
            self.rows.show(items, [""])
            self.verticalScrollBar().setValue(scrolled)
            self._is_marking = False
        self.viewport().update()

    @called_by_qt
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on the row that is selected chooses it again."""
        before = self.selectedIndexes()
        super().mousePressEvent(event)
        if not self.is_grid and before == [self.indexAt(event.position().toPoint())]:
            self._on_selection()

    def _on_selection(self) -> None:
        for index in () if self._is_marking else self.selectedIndexes():
            self._chosen(self.rows.items[index.row()])

    def mark(self, position: int | None) -> None:
        """Highlights a row without choosing it."""
        self._is_marking = True
        if position is None:
            self.clearSelection()
        else:
            self.setCurrentIndex(self.rows.index(position, 0))
        self._is_marking = False

    @called_by_qt
    def keyboardSearch(self, search: str) -> None:
        """Letters are the window's keys."""
