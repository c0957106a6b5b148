"""Two scores against each other, with a dot for each sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from inspector.core import layers
from inspector.gui.widgets.basic import column, combo, label, row
from inspector.gui.widgets.theme import ACCENT, AXIS, quiet_plot
from inspector.scores.registry import METRICS

# From this many dots on they are small and faint.
_CROWD = 200
_CLICK_REACH = 12  # px


def _tenths(name: str, values: Sequence[float]) -> tuple[float, float]:
    """A range that moves in tenths of the metric's axis, so that the dots hold still."""
    low, high = METRICS[name].axis(values)
    shares = (np.array(values) - low) / (high - low)
    start = max(0, np.floor(10 * shares.min(initial=0.8) - 0.5)) / 10
    stop = max(np.ceil(10 * shares.max(initial=0)) / 10, start + 0.2)
    return low + start * (high - low), low + stop * (high - low)


class Scatter(QWidget):
    def __init__(
        self, value: Callable[[str, str], float | None], chosen: Callable[[str], object]
    ) -> None:
        """`value` gives a sample's score by their names."""
        super().__init__()
        self._value = value
        self._chosen = chosen
        self._metrics: list[str] = []
        self._samples: Sequence[str] = []
        self._plotted: list[str] = []
        self._is_fresh = False
        self._marked = ""
        self._usual = "", ""
        self.axes = [combo([], lambda _: self._plot()) for _ in range(2)]
        self.plot = quiet_plot(190)
        self.plot.getAxis("left").setWidth(28)
        self.dots = pg.ScatterPlotItem(size=8, pen=None)
        self._ring = pg.ScatterPlotItem(
            size=14, brush=None, pen=pg.mkPen(layers.HIGHLIGHT, width=2)
        )
        self.plot.addItem(self.dots)
        self.plot.addItem(self._ring)
        self.plot.setToolTip("A dot for each sample. Click one to open it.")
        self.plot.scene().sigMouseClicked.connect(self._open_dot)
        x, y = self.axes
        self.setLayout(
            column(row((y, 1), label("against", faint=True), (x, 1)), self.plot, spacing=2)
        )

    def show_samples(
        self, samples: Sequence[str], names: Sequence[str], usual: tuple[str, str], is_fresh: bool
    ) -> None:
        self._samples = samples
        self._is_fresh = is_fresh
        names = [
            name
            for name in names
            if not (METRICS[name].is_count or METRICS[name].is_ceiling or METRICS[name].cause)
        ]
        if (names, usual) != (self._metrics, self._usual):
            chosen = self._chosen_metrics() if usual == self._usual else usual
            self._usual = usual
            self._metrics = names
            for axis, name in zip(self.axes, chosen, strict=True):
                axis.clear()
                axis.addItems([METRICS[name].label for name in names])
                axis.setCurrentIndex(names.index(name) if name in names else 0)
        self._plot()

    def _chosen_metrics(self) -> list[str]:
        return [self._metrics[axis.currentIndex()] for axis in self.axes]

    def _plot(self) -> None:
        names = self._chosen_metrics()
        xy = np.array(
            [[self._value(sample, name) for sample in self._samples] for name in names], float
        )
        known = np.flatnonzero(np.isfinite(xy).all(axis=0))
        self._plotted = [self._samples[i] for i in known.tolist()]
        is_crowded = len(known) >= _CROWD
        colour = QColor(ACCENT.lighter(115) if self._is_fresh else AXIS)
        colour.setAlpha(110 if is_crowded else 220)
        self.dots.setData(*xy[:, known], brush=colour, size=4 if is_crowded else 8)
        x_range, y_range = map(_tenths, names, xy[:, known])
        self.plot.setRange(xRange=x_range, yRange=y_range, padding=0.06)
        self.mark(self._marked)

    def mark(self, sample: str) -> None:
        self._marked = sample
        if sample in self._plotted:
            at = [self._plotted.index(sample)]
            self._ring.setData(*(axis[at] for axis in self.dots.getData()))
        else:
            self._ring.clear()

    def _open_dot(self, event: Any) -> None:
        if not self._plotted:
            return
        box = self.plot.getViewBox()
        at = box.mapSceneToView(event.scenePos())
        x, y = self.dots.getData()
        dx, dy = box.viewPixelSize()
        distance = np.hypot((x - at.x()) / dx, (y - at.y()) / dy)
        if distance.min() < _CLICK_REACH:
            self._chosen(self._plotted[int(distance.argmin())])
