"""A sweep as a plot for a page. Sizes are in points."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from inspector.core.words import without_folders
from inspector.evaluation.sweep import ModelSweep, Sweep, best
from inspector.rendering.figures import Figure
from inspector.rendering.text import width_of, write
from inspector.scores.registry import METRICS, main_names

# Curves are neither right nor wrong, so they avoid the overlay's three colours.
CURVE_COLOURS = tuple(
    map(QColor, ("#8f98a6", "#e69f00", "#cc79a7", "#19a7bd", "#9467e0", "#a3a324", "#b5703c"))
)
_INK = QColor(40, 44, 52)
_GRID = QColor(222, 225, 230)
_PLOT = QRectF(60, 30, 480, 300)
_PLOT_WITH_AXIS = 380
_KEY_ROW = 36


@dataclass(frozen=True)
class _Curve:
    label: str
    sweep: ModelSweep
    name: str

    @property
    def points(self) -> list[tuple[float, float]]:
        values = ((t, point[self.name]) for t, point in self.sweep.points.items())
        return [point for point in values if not math.isnan(point[1])]


def _plots(sweep: Sweep) -> dict[str, list[_Curve]]:
    """By title: a plot for each score of several models, or for each unit of one model's."""
    plots: dict[str, list[_Curve]] = {}
    for name in main_names(sweep.names):
        title = METRICS[name].title(sweep.settings)
        if len(sweep.models) > 1:
            plots[title] = [_Curve(model, own, name) for model, own in sweep.models.items()]
        else:
            plots.setdefault(METRICS[name].unit, []).append(_Curve(title, sweep, name))
    return plots


def _paint_plot(painter: QPainter, title: str, curves: Sequence[_Curve], axis: str) -> None:
    values = [value for curve in curves for _, value in curve.points]
    ends = [end for curve in curves for end in METRICS[curve.name].axis(values)]
    low, high = min(ends), max(ends)

    def at(threshold: float, value: float) -> QPointF:
        share = (value - low) / (high - low)
        return QPointF(
            _PLOT.left() + threshold * _PLOT.width(), _PLOT.bottom() - share * _PLOT.height()
        )

    write(painter, _PLOT.left(), _PLOT.top() - 14, title, 13, _INK, bold=True)
    for tick in (n / 5 for n in range(6)):
        level = low + tick * (high - low)
        painter.setPen(QPen(_GRID, 1))
        painter.drawLines(
            [QLineF(at(tick, low), at(tick, high)), QLineF(at(0, level), at(1, level))]
        )
        write(painter, at(tick, low).x() - 9, _PLOT.bottom() + 14, f"{tick:.1f}", 12, _INK)
        text = f"{level:.3g}"
        write(painter, _PLOT.left() - 6 - width_of(text, 12), at(0, level).y(), text, 12, _INK)
    write(painter, _PLOT.center().x() - width_of(axis, 13) / 2, _PLOT.bottom() + 34, axis, 13, _INK)
    for i, curve in enumerate(curves):
        rounds, colour = divmod(i, len(CURVE_COLOURS))
        pen = QPen(CURVE_COLOURS[colour], 2, Qt.PenStyle(1 + rounds % 4))
        path = QPainterPath()
        path.addPolygon([at(*point) for point in curve.points])
        painter.strokePath(path, pen)
        y = _PLOT.top() + 8 + i * min(_KEY_ROW, _PLOT.height() / len(curves))
        painter.setPen(pen)
        painter.drawLine(QLineF(_PLOT.right() + 16, y, _PLOT.right() + 38, y))
        if peak := best(curve.sweep.points, curve.name):
            painter.setBrush(pen.color())
            painter.drawEllipse(at(*peak), 3, 3)
            write(painter, _PLOT.right() + 46, y + 14, f"{peak[1]:.3f} at {peak[0]:g}", 11, _INK)
        write(painter, _PLOT.right() + 46, y, curve.label, 12, _INK, bold=True)


def sweep_figure(sweep: Sweep) -> Figure:
    """Drawn by hand, because pyqtgraph's vector export fails on current PySide6."""
    plots = _plots(sweep)
    counts = sorted({own.scored for own in sweep.models.values()})
    scored = counts[0] if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    axis = (
        f"threshold ({scored} of {sweep.total} samples) {sweep.settings.post_processing}".rstrip()
    )
    labels = (curve.label for curves in plots.values() for curve in curves)
    key_width = max(90, *(width_of(label, 12, bold=True) for label in labels))
    width = round(_PLOT.right() + 60 + key_width)
    columns = 1 if len(plots) < 3 else 2

    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        painter.scale(scale, scale)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for i, (title, curves) in enumerate(plots.items()):
            row, column = divmod(i, columns)
            painter.save()
            painter.translate(column * width, row * _PLOT_WITH_AXIS)
            _paint_plot(painter, title, curves, axis)
            painter.restore()

    height = math.ceil(len(plots) / columns) * _PLOT_WITH_AXIS
    metadata: dict[str, object] = {
        "settings": asdict(sweep.settings),
        "reading": sweep.reading,
        "notices": [without_folders(notice) for notice in sweep.notices],
    }
    return Figure(columns * width, height, paint, metadata)
