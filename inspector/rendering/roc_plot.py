"""A ROC curve with its point, painted over or beside a picture."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from inspector.core import layers
from inspector.core.layers import Curve
from inspector.rendering.text import FAINT_INK, INK, plate, width_of, write

_AXIS_ROOM = 18  # points


def paint_roc(painter: QPainter, box: QRectF, curve: Curve) -> None:
    paint_roc_curve(painter, box, curve)
    paint_roc_point(painter, box, curve)


def _plot_in(box: QRectF) -> QRectF:
    return box.adjusted(_AXIS_ROOM, _AXIS_ROOM, -8, -_AXIS_ROOM)


def _place(plot: QRectF, side: float, x: float, y: float) -> QPointF:
    return plot.topLeft() + QPointF(x * plot.width(), (1 - y) * plot.height()) / side


def paint_roc_curve(painter: QPainter, box: QRectF, curve: Curve) -> None:
    """All that a threshold leaves as it is, so long as the plot shows the same part."""
    plate(painter, box)
    plot = _plot_in(box)
    side = curve.shown_side
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(FAINT_INK, 0.6))
    painter.drawRect(plot)
    painter.save()
    painter.setClipRect(plot, Qt.ClipOperation.IntersectClip)
    painter.setPen(QPen(QColor(*layers.RAMP[1]), 1.6))
    points = zip(curve.x.tolist(), curve.y.tolist(), strict=True)
    painter.drawPolyline([_place(plot, side, x, y) for x, y in points])
    painter.restore()
    write(painter, plot.left() - 6, plot.top() - 10, "perfect: (0, 1)", 9, QColor(*layers.FOUND))
    for row, words in enumerate(("dot: this threshold", "curve: all others")):
        left = plot.right() - width_of(words, 9) - 3
        write(painter, left, plot.bottom() - 19 + 11 * row, words, 9, FAINT_INK)
    write(painter, plot.left(), plot.bottom() + 9, f"{curve.axes[0]}, 0 to {side:g}", 9, FAINT_INK)
    painter.save()
    painter.translate(plot.left() - 9, plot.bottom())
    painter.rotate(-90)
    write(painter, 0, 0, f"{curve.axes[1]}, {1 - side:g} to 1", 9, FAINT_INK)
    painter.restore()


def paint_roc_point(painter: QPainter, box: QRectF, curve: Curve) -> None:
    plot = _plot_in(box)
    point = _place(plot, curve.shown_side, *curve.point)
    if curve.is_weighted:
        painter.setPen(QPen(INK, 1.2, Qt.PenStyle.DashLine))
        painter.drawLine(plot.topLeft(), point)
        distance = f"d = {math.dist((0, 1), curve.point):.3f}"
        left = min(point.x() + 6, plot.right() - width_of(distance, 10))
        write(painter, left, point.y() + 10, distance, 10)
    for place, colour in ((plot.topLeft(), layers.FOUND), (point, layers.PREDICTION)):
        painter.setPen(QPen(QColor(*colour), 6, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoint(place)
