"""The headline scores against threshold, on the slider's own axis."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QSlider, QStyle, QWidget

from inspector.core.metric import format_value
from inspector.evaluation import sweep
from inspector.gui.widgets.basic import column
from inspector.gui.widgets.theme import AXIS, quiet_plot
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker, in_batches
from inspector.render.sweep_plot import CURVE_COLOURS
from inspector.scores import METRICS, SCORES
from inspector.scores.measuring import Scores, measure
from inspector.session.state import Session
from inspector.session.view_results import Request


def _points(
    request: Request, names: list[str], checkpoint: Checkpoint
) -> Iterator[tuple[float, Scores]]:
    case = request.cases(checkpoint)[request.shown]
    case = case.variant()
    measure(case, names)  # All the points then share what the threshold does not affect.
    for threshold in sweep.coarse_first(sweep.thresholds()):
        yield threshold, measure(case.variant(threshold=threshold), names)


class Curves(QWidget):
    def __init__(self, session: Session, slider: QSlider) -> None:
        super().__init__()
        self._session, self.wanted = session, False
        self._for: object = None
        self.lane = LatestOnlyWorker(self, calm=session.calm)
        self.points: dict[float, Scores] = {}
        self._names: list[str] = []
        self.plot = quiet_plot(160)
        self.plot.hideAxis("left")
        self.plot.hideAxis("bottom")
        self.plot.getPlotItem().layout.setContentsMargins(0, 0, 0, 0)
        self.plot.setRange(xRange=(0, 1), yRange=(-0.02, 1.05), padding=0)
        self.plot.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for level in (0, 0.5, 1):
            self.plot.addLine(y=level, pen=pg.mkPen(AXIS, width=0.4))
            self.plot.addItem(
                tick := pg.TextItem(f"{level:g}", AXIS, anchor=(1, float(level == 0)))
            )
            tick.setPos(1, level)
        self._lines = [
            self.plot.plot(pen=pg.mkPen(colour, width=1.6), connect="finite")
            for colour in CURVE_COLOURS
        ]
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
        self.hide()
        self.key.hide()
        session.request_changed.connect(self._follow)

    def want(self, wanted: bool) -> None:
        self.wanted = wanted
        self._follow()

    def is_possible(self) -> bool:
        request = self._session.request
        side = request.sample.second if request.shown == "second" else request.sample.prediction
        return side is not None and side.probability is not None

    def _follow(self) -> None:
        request, settings = self._session.request, self._session.view.settings
        is_on = self.wanted and self.is_possible()
        self.setVisible(is_on)
        self.key.setVisible(is_on)
        if not is_on:
            self.lane.cancel()
            self._for = None
            return
        own = settings.compare_threshold if request.shown == "second" else None
        self._now.setValue(settings.threshold if own is None else own)
        rest = replace(settings, threshold=0.5, compare_threshold=None)
        if self._for != (
            subject := (
                request.sample,
                rest,
                request.view.edits,
                request.truth_edits,
                request.cards,
                request.shown,
            )
        ):
            self._for, self.points = subject, {}
            names = self._names = [SCORES[key].headline.name for key in request.cards]
            self._add([])
            work = partial(_points, request, names)
            self.lane.submit(lambda checkpoint: in_batches(work(checkpoint), 0.15), self._add)

    def _add(self, points: list[tuple[float, Scores]]) -> None:
        self.points = dict(sorted({**self.points, **dict(points)}.items()))
        spots, lines = [], []
        for i, line in enumerate(self._lines):
            name = self._names[i] if i < len(self._names) else None
            line.setData(
                list(self.points) * bool(name),
                [p[name] for p in self.points.values()] if name else [],
            )
            if name:
                peak, colour = sweep.best(self.points, name), CURVE_COLOURS[i]
                spots += [{"pos": peak, "brush": colour}] if peak else []
                at = (
                    f'<a href="{peak[0]}">{format_value(peak[1])} at {peak[0]:.2f}</a>'
                    if peak
                    else "…"
                )
                title = f'<td style="color:{colour.name()}">● {METRICS[name].label}&nbsp;</td>'
                lines.append(f"<tr>{title}<td>{at}</td></tr>")
        self._peaks.setData(spots)
        self.key.setText(f"<table>{''.join(lines)}</table>")

    def _go(self, threshold: float) -> None:
        is_second = self._session.request.shown == "second"
        self._session.set(**{"compare_threshold" if is_second else "threshold": threshold})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Goes to the threshold under the mouse, or to a peak if one is close."""
        box: Any = self.plot.getViewBox()
        at = self.plot.mapToScene(self.plot.mapFrom(self, event.position().toPoint()))
        peaks = [
            (math.dist(box.mapViewToScene(spot.pos()).toTuple(), at.toTuple()), spot.pos().x())
            for spot in self._peaks.points()
        ]
        distance, peak = min(peaks, default=(math.inf, 0))
        self._go(peak if distance < 9 else round(min(1, max(0, box.mapSceneToView(at).x())), 2))

    mouseMoveEvent = mousePressEvent
