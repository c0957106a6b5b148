"""Text on dark plates, which reads on any picture. Sizes are in points."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

INK = QColor(240, 242, 245)
PAGE_INK = QColor(40, 44, 52)
FAINT_INK = QColor(170, 176, 186)
PLATE = QColor(16, 18, 22, 215)
MARGIN = 10


@lru_cache(maxsize=64)
def font(size: int, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setPixelSize(size)
    chosen.setBold(bold)
    # Unhinted text keeps its width when the painter scales it.
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return chosen


@lru_cache(maxsize=1024)
def width_of(text: str, size: int, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


def write(
    painter: QPainter,
    x: float,
    middle: float,
    text: str,
    size: int,
    colour: QColor = INK,
    bold: bool = False,
) -> None:
    """One line that starts at `x`, centred on the height `middle`."""
    painter.setFont(font(size, bold))
    painter.setPen(colour)
    painter.drawText(QPointF(x, middle + 0.36 * size), text)


def plate(painter: QPainter, box: QRectF, colour: QColor = PLATE) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, 5, 5)


def chip(
    painter: QPainter,
    room: QRectF,
    text: str,
    size: int,
    centred: bool = True,
    colours: tuple[QColor, QColor] = (INK, PLATE),
) -> float:
    """Wrapped text on a plate at the top of `room`. Returns where the next thing can start."""
    flags = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignHCenter
    inner = room.adjusted(9, 5, -9, 0)
    box = QFontMetricsF(font(size)).boundingRect(inner, flags, text).adjusted(-1, 0, 1, 0)
    if not centred:
        box.moveLeft(inner.left())
    plate(painter, box.adjusted(-9, -5, 9, 5), colours[1])
    painter.setFont(font(size))
    painter.setPen(colours[0])
    painter.drawText(box, flags, text)
    return box.bottom() + 11
