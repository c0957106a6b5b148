"""The legend. Sizes are in points."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from inspector.core.layers import Centreline, Dots, Lines, Mark, Shading
from inspector.core.metric import format_value
from inspector.rendering.text import FAINT_INK, plate, width_of, write

ROW = 17


def paint_legend(painter: QPainter, room: QRectF, marks: Sequence[Mark]) -> None:
    """In the bottom left corner of `room`, smaller if need be."""
    amounts = [
        format_value(m.amount) if isinstance(m.amount, int) else m.amount or "" for m in marks
    ]
    # Digits count as zeros, so that the plate holds still while the numbers run.
    width = 44 + max(
        width_of(mark.label, 12) + (width_of("0" * len(amount), 12) + 8 if amount else 0)
        for mark, amount in zip(marks, amounts, strict=True)
    )
    height = ROW * len(marks) + 10
    shrink = min(1, room.height() / height, room.width() / width)
    painter.save()
    painter.translate(room.left(), room.bottom() - height * shrink)
    painter.scale(shrink, shrink)
    plate(painter, QRectF(0, 0, width, height))
    for row, (mark, amount) in enumerate(zip(marks, amounts, strict=True)):
        middle = 13.5 + ROW * row
        paint_swatch(painter, QPointF(17, middle), mark)
        write(painter, 32, middle, mark.label, 12)
        write(painter, width - 9 - width_of(amount, 12), middle, amount, 12, FAINT_INK)
    painter.restore()


def paint_swatch(painter: QPainter, centre: QPointF, mark: Mark) -> None:
    colour = QColor(*mark.colour)
    box = QRectF(centre.x() - 8, centre.y() - 5, 16, 10)
    if isinstance(mark, Centreline | Lines):
        painter.setPen(QPen(colour, min(mark.width, 4), c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QLineF(box.left() + 1, centre.y(), box.right() - 1, centre.y()))
    elif isinstance(mark, Dots):
        painter.setPen(QPen(colour, 2) if mark.hollow else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(Qt.GlobalColor.transparent if mark.hollow else colour)
        painter.drawEllipse(centre, min(mark.diameter / 2, 4.5), min(mark.diameter / 2, 4.5))
    elif isinstance(mark, Shading):
        ramp = QLinearGradient(box.topLeft(), box.topRight())
        for code in (1, 85, 170, 255):
            ramp.setColorAt(code / 255, QColor(*mark.colours[code, :3].tolist()))
        painter.fillRect(box, ramp)
    else:
        painter.fillRect(box, colour)
