"""Plots for a page, drawn by hand because pyqtgraph's vector export fails. Sizes are in points."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from inspector.core.layers import CURVE_COLOURS
from inspector.core.words import without_folders
from inspector.evaluation.curves import Plot
from inspector.evaluation.result import Result
from inspector.evaluation.sweep import Sweep
from inspector.rendering.page import Figure
from inspector.rendering.text import PAGE_INK, width_of, write

_GRID = QColor(222, 225, 230)
_PLOT = QRectF(60, 30, 480, 300)
_PLOT_WITH_AXIS = 380
_KEY_ROW = 36


def _paint_plot(painter: QPainter, plot: Plot) -> None:
    low, high = plot.y_range

    def at(x: float, y: float) -> QPointF:
        share = (y - low) / (high - low)
        return QPointF(_PLOT.left() + x * _PLOT.width(), _PLOT.bottom() - share * _PLOT.height())

    write(painter, _PLOT.left(), _PLOT.top() - 14, plot.title, 13, PAGE_INK, bold=True)
    for tick in (n / 5 for n in range(6)):
        level = low + tick * (high - low)
        painter.setPen(QPen(_GRID, 1))
        painter.drawLines(
            [QLineF(at(tick, low), at(tick, high)), QLineF(at(0, level), at(1, level))]
        )
        write(painter, at(tick, low).x() - 9, _PLOT.bottom() + 14, f"{tick:.1f}", 12, PAGE_INK)
        text = f"{level:.3g}"
        write(painter, _PLOT.left() - 6 - width_of(text, 12), at(0, level).y(), text, 12, PAGE_INK)
    left = _PLOT.center().x() - width_of(plot.x_axis, 13) / 2
    write(painter, left, _PLOT.bottom() + 34, plot.x_axis, 13, PAGE_INK)
    for i, curve in enumerate(plot.curves):
        rounds, colour = divmod(i, len(CURVE_COLOURS))
        pen = QPen(QColor(CURVE_COLOURS[colour]), 2, Qt.PenStyle(1 + rounds % 4))
        path = QPainterPath()
        path.addPolygon(list(map(at, curve.x.tolist(), curve.y.tolist())))
        painter.strokePath(path, pen)
        y = _PLOT.top() + 8 + i * min(_KEY_ROW, _PLOT.height() / len(plot.curves))
        painter.setPen(pen)
        painter.drawLine(QLineF(_PLOT.right() + 16, y, _PLOT.right() + 38, y))
        if curve.dot:
            painter.setBrush(pen.color())
            painter.drawEllipse(at(*curve.dot), 3, 3)
        write(painter, _PLOT.right() + 46, y + 14, curve.note, 11, PAGE_INK)
        write(painter, _PLOT.right() + 46, y, curve.label, 12, PAGE_INK, bold=True)


def plot_figure(plots: Sequence[Plot], source: Result | Sweep | None = None) -> Figure:
    labels = (curve.label for plot in plots for curve in plot.curves)
    key_width = max([90, *(width_of(label, 12, bold=True) for label in labels)])
    width = round(_PLOT.right() + 60 + key_width)
    columns = 1 if len(plots) < 3 else 2

    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        painter.scale(scale, scale)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for i, plot in enumerate(plots):
            row, column = divmod(i, columns)
            painter.save()
            painter.translate(column * width, row * _PLOT_WITH_AXIS)
            _paint_plot(painter, plot)
            painter.restore()

    height = math.ceil(len(plots) / columns) * _PLOT_WITH_AXIS
    if source is None:
        return Figure(columns * width, height, paint, {})
    metadata: dict[str, object] = {
        "settings": source.settings.given(),
        "reading": source.reading,
        "notices": [without_folders(notice) for notice in source.notices],
    }
    return Figure(columns * width, height, paint, metadata)
