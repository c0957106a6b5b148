"""A sweep as a plot for a page."""

import math
from dataclasses import asdict

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from inspector.evaluation.sweep import Sweep
from inspector.export.scores import label, paper_names
from inspector.render.figures import Figure
from inspector.render.text import width_of, write
from inspector.scores import METRICS

# Curves are neither right nor wrong, so they avoid the overlay's three colours.
CURVE_COLOURS = tuple(
    map(QColor, ("#8f98a6", "#e69f00", "#cc79a7", "#19a7bd", "#9467e0", "#a3a324", "#b5703c"))
)


def sweep_figure(sweep: Sweep) -> Figure:
    """Drawn by hand, because pyqtgraph's vector export fails on current PySide6."""
    names = [
        n for n in paper_names(sweep.names) if not (METRICS[n].is_count or n.startswith("betti"))
    ]
    plot, ink, best = QRectF(50, 16, 480, 360), QColor(40, 44, 52), sweep.best

    def at(threshold: float, value: float) -> QPointF:
        return QPointF(
            plot.left() + threshold * plot.width(), plot.bottom() - value * plot.height()
        )

    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        painter.scale(scale, scale)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for tick in (n / 5 for n in range(6)):
            painter.setPen(QPen(QColor(222, 225, 230), 1))
            painter.drawLines([QLineF(at(tick, 0), at(tick, 1)), QLineF(at(0, tick), at(1, tick))])
            write(painter, at(tick, 0).x() - 9, plot.bottom() + 14, f"{tick:.1f}", 12, ink)
            write(painter, plot.left() - 28, at(0, tick).y(), f"{tick:.1f}", 12, ink)
        axis = f"threshold ({sweep.scored} of {sweep.total} samples)"
        write(
            painter, plot.center().x() - width_of(axis, 13) / 2, plot.bottom() + 36, axis, 13, ink
        )
        for i, name in enumerate(names):
            dashes = Qt.PenStyle(1 + i // len(CURVE_COLOURS) % 4)
            pen, path = QPen(CURVE_COLOURS[i % len(CURVE_COLOURS)], 2, dashes), QPainterPath()
            for threshold, numbers in sweep.points.items():
                if not math.isnan(numbers[name]):
                    (path.lineTo if path.elementCount() else path.moveTo)(
                        at(threshold, numbers[name])
                    )
            y = plot.top() + 8 + i * min(38, plot.height() / len(names))
            painter.strokePath(path, pen)
            painter.setPen(pen)
            painter.drawLine(QLineF(plot.right() + 16, y, plot.right() + 38, y))
            if peak := best[name]:
                painter.setBrush(pen.color())
                painter.drawEllipse(at(*peak), 3, 3)
                write(painter, plot.right() + 46, y + 14, f"{peak[1]:.3f} at {peak[0]:g}", 11, ink)
            write(painter, plot.right() + 46, y, label(name, sweep.settings), 12, ink, bold=True)

    legend = max((width_of(label(name, sweep.settings), 12, True) for name in names), default=0)
    return Figure(
        round(plot.right() + 60 + max(legend, 90)), 428, paint, {"settings": asdict(sweep.settings)}
    )
