"""What a card says under its headline."""

from __future__ import annotations

import math
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from inspector.core.layers import Quantity
from inspector.core.metric import format_value
from inspector.gui.widgets.basic import FAINT, LEFT, RIGHT, resized

# In pixels.
_BAR_HEIGHT = 8
_GUTTER = 14


@dataclass(frozen=True)
class CardText:
    parts: tuple[Quantity, ...] = ()
    # A label and one or more columns of text; short rows go two abreast.
    rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    is_pending: bool = False
    # More is on its way, so the card keeps its height rather than jump.
    is_partial: bool = False


class CardBody(QWidget):
    """Painted rather than built of labels, as it changes with every frame of a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.text = CardText()
        self._line = self.fontMetrics().height()
        self.setFont(resized(self.font(), 0.9))

    def _is_abreast(self) -> bool:
        half = self.width() / 2 - 12
        rows = self.text.rows
        return all(
            len(r) == 2 and self.fontMetrics().horizontalAdvance(f"{r[0]}0.000") <= half
            for r in rows
        )

    def show_text(self, text: CardText) -> None:
        if text != self.text:
            self.text = text
            self._fit()
            self.update()

    def _fit(self) -> None:
        across = 2 if self._is_abreast() else 1
        height = (math.ceil(len(self.text.rows) / across) + len(self.text.notes)) * self._line
        if self.text.parts:
            height += self._line + _BAR_HEIGHT
        if self.text.is_partial:
            height = max(height, self.minimumHeight())
        self.setFixedHeight(height)

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        faint = self.palette().color(FAINT)
        top = 0
        with QPainter(self) as painter:
            if self.text.parts:
                self._paint_parts(painter, faint)
                top += self._line + _BAR_HEIGHT
            top = self._paint_rows(painter, top)
            painter.setPen(faint)
            for i, note in enumerate(self.text.notes):
                box = QRectF(0, top + i * self._line, self.width(), self._line)
                painter.drawText(box, LEFT, self._elided(note, box.width()))

    def _elided(self, text: str, width: float) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(width))

    def _paint_rows(self, painter: QPainter, top: int) -> int:
        """Returns where they end. A row with no label holds the columns' titles."""
        faint = self.palette().color(FAINT)
        strong = faint if self.text.is_pending else self.palette().color(QPalette.ColorRole.Text)
        across = 2 if self._is_abreast() else 1
        width = (self.width() - _GUTTER * (across - 1)) / across
        column = self.fontMetrics().horizontalAdvance("+0.000  ")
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

    def _paint_parts(self, painter: QPainter, ink: QColor) -> None:
        parts = self.text.parts
        left = 0.0
        total = sum(part.value for part in parts) or 1
        for part in parts:
            width = self.width() * part.value / total
            painter.fillRect(QRectF(left, 2, width, 4), QColor(*part.colour or (0, 0, 0)))
            left += width
        texts = [f"{part.symbol} {format_value(part.value)}" for part in parts]
        if self.fontMetrics().horizontalAdvance("  ".join(texts)) > self.width():
            texts = [texts[0], texts[-1]]
        widths = [self.fontMetrics().horizontalAdvance(text) for text in texts]
        gap = (self.width() - sum(widths)) / (len(texts) - 1)
        left = 0.0
        painter.setPen(ink)
        for text, width in zip(texts, widths, strict=True):
            painter.drawText(QRectF(left, 7, width + 2, self._line), LEFT, text)
            left += width + gap
