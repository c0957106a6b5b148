"""A ROC curve with its point, painted over or beside a picture."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from inspector.core import layers
from inspector.core.layers import Curve
from inspector.rendering.text import FAINT_INK, INK, plate, width_of, write

_AXIS_ROOM = 18  # points


def paint_roc(painter: QPainter, box: QRectF, curve: Curve) -> None:
    plate(painter, box)
    plot = box.adjusted(_AXIS_ROOM, _AXIS_ROOM, -6, -_AXIS_ROOM)
    side = curve.shown_side

    def at(x: float, y: float) -> QPointF:
        return QPointF(
            plot.left() + x / side * plot.width(), plot.top() + (1 - y) / side * plot.height()
        )

    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(FAINT_INK, 0.6))
    painter.drawRect(plot)
    painter.save()
    painter.setClipRect(plot, Qt.ClipOperation.IntersectClip)
    painter.setPen(QPen(QColor(*layers.RAMP[1]), 1.6))
    painter.drawPolyline(list(map(at, curve.x.tolist(), curve.y.tolist())))
    painter.restore()
    corner = at(0, 1)
    point = at(*curve.point)
    painter.setPen(QPen(INK, 1.2, Qt.PenStyle.DashLine))
    painter.drawLine(corner, point)
    for place, colour in ((corner, layers.FOUND), (point, layers.PREDICTION)):
        painter.setPen(QPen(QColor(*colour), 6, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoint(place)
    write(painter, corner.x() - 6, corner.y() - 10, "perfect: (0, 1)", 9, QColor(*layers.FOUND))
    distance = f"d = {math.dist((0, 1), curve.point):.3f}" if curve.is_weighted else ""
    write(
        painter,
        min(point.x() + 6, plot.right() - width_of(distance, 10)),
        point.y() + 10,
        distance,
        10,
    )
    for row, words in enumerate(("dot: this threshold", "curve: all others")):
        left = plot.right() - width_of(words, 9) - 3
        write(painter, left, plot.bottom() - 19 + 11 * row, words, 9, FAINT_INK)
    write(painter, plot.left(), plot.bottom() + 9, f"{curve.axes[0]}, 0 to {side:g}", 9, FAINT_INK)
    painter.save()
    painter.translate(plot.left() - 9, plot.bottom())
    painter.rotate(-90)
    write(painter, 0, 0, f"{curve.axes[1]}, {1 - side:g} to 1", 9, FAINT_INK)
    painter.restore()
