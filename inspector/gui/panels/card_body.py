"""What a card says under its headline."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from inspector.core.layers import Quantity
from inspector.core.metric import format_value
from inspector.gui.widgets.basic import FAINT, LEFT, RIGHT, resized
from inspector.gui.widgets.overrides import called_by_qt

# In pixels.
_BAR_HEIGHT = 8
_GUTTER = 14
_DOT = 6
# A smaller part would read 0.000.
_LEAST_NAMED = 0.0005
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_TEXTS_MEASURED = 64


@dataclass(frozen=True)
class CardText:
    parts: tuple[Quantity, ...] = ()
    # A label and one or more columns of text; short rows go side by side.
    rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    is_pending: bool = False
    # More is on its way, so the card keeps its height rather than jump.
    is_partial: bool = False


class CardBody(QWidget):
    """Painted rather than built of labels, as it changes with every frame of a drag."""

    # With the mode that lights it.
    part_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.text = CardText()
        # The layout of that text at this width.
        self._across = 1
        self._labels: list[tuple[Quantity, QRectF]] = []
        self._line = self.fontMetrics().height()
        self.setFont(resized(self.font(), 0.9))
        # So that the card behind it need not be painted again.
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._width_of = lru_cache(_TEXTS_MEASURED)(self.fontMetrics().horizontalAdvance)

    def _has_two_columns(self) -> bool:
        half = self.width() / 2 - 12
        rows = self.text.rows
        return all(len(r) == 2 and self._width_of(f"{r[0]}0.000") <= half for r in rows)

    def show_text(self, text: CardText) -> None:
        if text != self.text:
            self.text = text
            self._fit()
            self.update()

    def _fit(self) -> None:
        self._across = 2 if self._has_two_columns() else 1
        self._labels = self._part_boxes()
        height = (math.ceil(len(self.text.rows) / self._across) + len(self.text.notes)) * self._line
        height += self._parts_height()
        if self.text.is_partial:
            height = max(height, self.minimumHeight())
        self.setFixedHeight(height)

    @called_by_qt
    def resizeEvent(self, event: object) -> None:
        self._fit()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        faint = self.palette().color(FAINT)
        top = 0
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if self.text.parts:
                self._paint_parts(painter, faint)
                top += self._parts_height()
            top = self._paint_rows(painter, top)
            painter.setPen(faint)
            for i, note in enumerate(self.text.notes):
                box = QRectF(0, top + i * self._line, self.width(), self._line)
                painter.drawText(box, LEFT, self._elided(note, box.width()))

    def _elided(self, text: str, width: float) -> str:
        if self._width_of(text) <= width:
            return text
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(width))

    def _paint_rows(self, painter: QPainter, top: int) -> int:
        """Returns where they end. A row with no label holds the columns' titles."""
        faint = self.palette().color(FAINT)
        strong = faint if self.text.is_pending else self.palette().color(QPalette.ColorRole.Text)
        across = self._across
        width = (self.width() - _GUTTER * (across - 1)) / across
        column = self._width_of("+0.000  ")
        for i, (name, *values) in enumerate(self.text.rows):
            line, place = divmod(i, across)
            box = QRectF(place * (width + _GUTTER), top + line * self._line, width, self._line)
            painter.setPen(faint)
            room = width if across > 1 else width - column * len(values) + _GUTTER / 2
            painter.drawText(box, LEFT, self._elided(name, room))
            painter.setPen(strong if name else faint)
            for from_right, value in enumerate(reversed(values)):
                text = value if name else self._elided(value, column - 3)
                painter.drawText(box.adjusted(0, 0, -from_right * column, 0), RIGHT, text)
        return top + math.ceil(len(self.text.rows) / across) * self._line

    def _part_boxes(self) -> list[tuple[Quantity, QRectF]]:
        """Where each named part is written under the bar. The labels flow like words."""
        boxes = []
        left = top = 0.0
        for part in (
            part for part in self.text.parts if part.symbol and part.value >= _LEAST_NAMED
        ):
            # Digits count as zeros, so that the labels hold still while the numbers run.
            width = _DOT + 4 + self._width_of(_part_text(part).translate(_DIGITS_TO_ZERO))
            if left and left + width > self.width():
                left, top = 0, top + self._line
            boxes.append((part, QRectF(left, _BAR_HEIGHT + top, width + 2, self._line)))
            left += width + _GUTTER / 2
        return boxes

    def _bar_boxes(self) -> list[tuple[Quantity, QRectF]]:
        total = sum(part.value for part in self.text.parts) or 1
        edges = [0, *accumulate(self.width() * part.value / total for part in self.text.parts)]
        spans = zip(self.text.parts, pairwise(edges), strict=True)
        return [(part, QRectF(left, 0, right - left, _BAR_HEIGHT)) for part, (left, right) in spans]

    def _parts_height(self) -> int:
        return (
            round(max((box.bottom() for _, box in self._labels), default=_BAR_HEIGHT))
            if self.text.parts
            else 0
        )

    def _paint_parts(self, painter: QPainter, ink: QColor) -> None:
        for part, box in self._bar_boxes():
            painter.fillRect(box.adjusted(0, 1, 0, -2), QColor(*part.colour or (0, 0, 0)))
        painter.setPen(ink)
        for part, box in self._labels:
            dot = QRectF(box.left(), box.center().y() - _DOT / 2, _DOT, _DOT)
            painter.fillRect(dot, QColor(*part.colour or (0, 0, 0)))
            painter.drawText(box.adjusted(_DOT + 3, 0, 0, 0), LEFT, _part_text(part))

    @called_by_qt
    def mousePressEvent(self, event: QMouseEvent) -> None:
        boxes = (*self._labels, *self._bar_boxes())
        part = next((part for part, box in boxes if box.contains(event.position())), None)
        if part is None or part.mode is None:
            event.ignore()
        else:
            self.part_clicked.emit(part.mode)


def _part_text(part: Quantity) -> str:
    return f"{part.symbol} {format_value(part.value)}"
