"""What lies over a picture: title, caption, scores, legend and scale bar. Sizes are in points."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from inspector.core import layers
from inspector.core.layers import Centreline, Dots, Lines, Mark, Shading
from inspector.core.metric import format_value
from inspector.rendering.formulas import paint_formulas
from inspector.rendering.scene import Scene
from inspector.rendering.text import FAINT_INK, INK, MARGIN, chip, plate, width_of, write

_WARNING = QColor(24, 20, 8), QColor(*layers.PREDICTION)


def paint_overlays(
    painter: QPainter, scene: Scene, width: float, height: float, zoom: float
) -> None:
    """`zoom` is points for each pixel of the sample."""
    room = QRectF(MARGIN, MARGIN, width - 2 * MARGIN, height - 2 * MARGIN)
    if scene.title:
        room.setTop(chip(painter, room, scene.title, 13, centred=False))
    if scene.scores:
        room.setTop(_scores(painter, room, scene))
    if scene.caption:
        room.setTop(chip(painter, room, scene.caption, 14))
    if scene.warning:
        room.setTop(chip(painter, room, scene.warning, 13, colours=_WARNING))
    if scene.style.bare:
        return
    for note in (layer.note for layer in scene.layers if layer.note):
        room.setTop(chip(painter, room, note, 13))
    if scene.formulas:
        # They name each colour with its count, and so take the legend's place.
        paint_formulas(painter, room, scene.formulas)
        return
    # Of two layers that draw the same thing, the upper one has its line in the legend.
    marks = list({m.label: m for layer in scene.layers for m in layer.marks if m.label}.values())
    if scene.style.scale_bar:
        _scale_bar(painter, room, scene, zoom)
    if scene.style.legend and marks and room.height() > 20:
        _legend(painter, room, marks)


def _scores(painter: QPainter, room: QRectF, scene: Scene) -> float:
    scores = scene.scores
    ink = FAINT_INK.darker(130) if scene.style.pending else INK
    widths = [max(width_of(name, 12), width_of(value, 22, True)) + 24 for name, value, _ in scores]
    shrink = min(1, room.width() / sum(widths))
    painter.save()
    painter.translate(room.center().x() - sum(widths) * shrink / 2, room.top())
    painter.scale(shrink, shrink)
    plate(painter, QRectF(0, 0, sum(widths), 52))
    for (name, value, is_on), width in zip(scores, widths, strict=True):
        write(painter, (width - width_of(name, 12)) / 2, 14, name, 12, INK if is_on else FAINT_INK)
        write(painter, (width - width_of(value, 22, True)) / 2, 35, value, 22, ink, bold=True)
        painter.translate(width, 0)
    painter.restore()
    return room.top() + 52 * shrink + 6


def _legend(painter: QPainter, room: QRectF, marks: Sequence[Mark]) -> None:
    amounts = [
        format_value(m.amount) if isinstance(m.amount, int) else m.amount or "" for m in marks
    ]
    # Digits count as noughts, so that the plate holds still while the numbers run.
    width = 44 + max(
        width_of(mark.label, 12) + (width_of("0" * len(amount), 12) + 8 if amount else 0)
        for mark, amount in zip(marks, amounts, strict=True)
    )
    height = 17 * len(marks) + 10
    shrink = min(1, 0.5 * room.height() / height, 0.4 * room.width() / width)
    painter.save()
    painter.translate(room.left(), room.bottom() - height * shrink)
    painter.scale(shrink, shrink)
    plate(painter, QRectF(0, 0, width, height))
    for row, (mark, amount) in enumerate(zip(marks, amounts, strict=True)):
        middle = 13.5 + 17 * row
        _swatch(painter, QPointF(17, middle), mark)
        write(painter, 32, middle, mark.label, 12)
        write(painter, width - 9 - width_of(amount, 12), middle, amount, 12, FAINT_INK)
    painter.restore()


def _swatch(painter: QPainter, centre: QPointF, mark: Mark) -> None:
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


def _scale_bar(painter: QPainter, room: QRectF, scene: Scene, zoom: float) -> None:
    most = min(110, room.width() / 5) / zoom * scene.metres_per_pixel
    if most <= 0:
        return
    decade = 10 ** math.floor(math.log10(most))
    metres = max(n * decade for n in (1, 2, 5) if n * decade <= most * 1.001)
    length = metres / scene.metres_per_pixel * zoom
    text = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
    remark = "1 m/px assumed" if scene.size_is_assumed else ""
    width, height = (
        max(length, width_of(text, 11), width_of(remark, 10)) + 16,
        42 if remark else 30,
    )
    box = QRectF(room.right() - width, room.bottom() - height, width, height)
    plate(painter, box)
    write(painter, box.center().x() - width_of(text, 11) / 2, box.top() + 11, text, 11)
    painter.fillRect(QRectF(box.center().x() - length / 2, box.top() + 21, length, 3), INK)
    write(
        painter, box.center().x() - width_of(remark, 10) / 2, box.top() + 33, remark, 10, FAINT_INK
    )
