"""The headline scores against threshold, on the slider's own axis."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QLabel, QSlider, QStyle, QWidget

from inspector.core.layers import CURVE_COLOURS
from inspector.core.metric import format_value
from inspector.evaluation.sweep import best
from inspector.gui.widgets.basic import column
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.theme import AXIS, quiet_plot
from inspector.scores.registry import METRICS
from inspector.session.session import Session

# In pixels: a click this near to a peak goes to it.
_PEAK_REACH = 9


class CurvesPlot(QWidget):
    """Each curve has its own metric's axis, scaled to the plot's height."""

    def __init__(self, session: Session, slider: QSlider) -> None:
        super().__init__()
        self._session = session
        self.plot = quiet_plot(160)
        self.plot.hideAxis("left")
        self.plot.hideAxis("bottom")
        self.plot.getPlotItem().layout.setContentsMargins(0, 0, 0, 0)
        self.plot.setRange(xRange=(0, 1), yRange=(-0.02, 1.05), padding=0)
        self.plot.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for level in (0, 0.5, 1):
            self.plot.addLine(y=level, pen=pg.mkPen(AXIS, width=0.4))
            tick = pg.TextItem(f"{level:g}", AXIS, anchor=(1, float(level == 0)))
            self.plot.addItem(tick)
            tick.setPos(1, level)
        self.lines: list[Any] = []
        self._peaks = pg.ScatterPlotItem(size=8, pen=None)
        self.plot.addItem(self._peaks)
        self._now = self.plot.addLine(x=0.5, pen=pg.mkPen(AXIS, style=Qt.PenStyle.DashLine))
        self.key = QLabel(textFormat=Qt.TextFormat.RichText)
        self.key.setToolTip("Click a peak to go to it")
        self.key.linkActivated.connect(lambda threshold: self._go(float(threshold)))
        # The slider's value is under the middle of its handle.
        inset = slider.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength, None, slider) // 2
        self.setLayout(layout := column(self.plot))
        layout.setContentsMargins(inset, 0, inset, 0)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        session.request_changed.connect(self._follow)
        session.curves.changed.connect(self._show)

    def _follow(self) -> None:
        curves = self._session.curves
        is_on = curves.is_wanted and curves.is_possible
        self.setVisible(is_on)
        self.key.setVisible(is_on)
        if is_on:
            self._now.setValue(self._session.request.threshold_of(self._session.view.model))

    def _show(self) -> None:
        self._follow()
        points = self._session.curves.points
        names = self._session.curves.names
        share_done = self._session.curves.share_done
        while len(self.lines) < len(names):
            colour = QColor(CURVE_COLOURS[len(self.lines) % len(CURVE_COLOURS)])
            self.lines.append(self.plot.plot(pen=pg.mkPen(colour, width=1.6), connect="finite"))
        for unused in self.lines[len(names) :]:
            unused.clear()
        spots = []
        rows = []
        for name, line in zip(names, self.lines, strict=False):
            metric = METRICS[name]
            values = [point[name] for point in points.values()]
            low, high = metric.axis(values)
            line.setData(list(points), (np.array(values, float) - low) / (high - low))
            colour = line.opts["pen"].color()
            link = f"… {share_done:.0%}" if metric.is_tunable else ""
            if metric.is_tunable and share_done == 1 and (peak := best(points, name)):
                threshold, value = peak
                spots.append({"pos": (threshold, (value - low) / (high - low)), "brush": colour})
                link = f'<a href="{threshold}">{format_value(value)} at {threshold:.2f}</a>'
            scale = "" if (low, high) == (0, 1) else f" ({low:.3g} to {high:.3g} {metric.unit})"
            title = f'<td style="color:{colour.name()}">● {metric.label}{scale}&nbsp;</td>'
            rows.append(f"<tr>{title}<td>{link}</td></tr>")
        self._peaks.setData(spots)
        self.key.setText(f"<table>{''.join(rows)}</table>")

    def _go(self, threshold: float) -> None:
        self._session.set_threshold(self._session.view.model, threshold)

    @called_by_qt
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Goes to the threshold under the mouse, or to a peak if one is close."""
        box: Any = self.plot.getViewBox()
        at = self.plot.mapToScene(self.plot.mapFrom(self, event.position().toPoint()))
        peaks = [
            (math.dist(box.mapViewToScene(spot.pos()).toTuple(), at.toTuple()), spot.pos().x())
            for spot in self._peaks.points()
        ]
        distance, peak = min(peaks, default=(math.inf, 0))
        under_mouse = round(min(1, max(0, box.mapSceneToView(at).x())), 2)
        self._go(peak if distance < _PEAK_REACH else under_mouse)

    mouseMoveEvent = mousePressEvent
