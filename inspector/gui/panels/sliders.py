"""The sliders under the picture."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QGridLayout,
    QSlider,
    QWidget,
)

from inspector.core.options import Option, options_of
from inspector.core.settings import USUAL_THRESHOLD, Settings
from inspector.gui.panels.curves import CurvesPlot
from inspector.gui.widgets.basic import label, resized, single_shot, tool_button, tooltip
from inspector.gui.widgets.editors import leave, number_box
from inspector.session.session import Session

_OPTIONS = options_of(Settings)
_WIDEST_SLIDER_RADIUS = 30
_LONGEST_NAME = 130  # px
# How a sweep goes for each setting: between which values, and how long it rests at each.
_SWEEP_ENDS = {"threshold": (0.05, 0.95), "radius": (0, 15)}
_SWEEP_MS = {"threshold": 70, "radius": 260}
_BEST_CLASS_TIP = "Each pixel takes its most probable class, and no threshold applies."


class SliderRow:
    """A slider and a number box for one setting."""

    def __init__(
        self, name: str, option: Option, top: float, changed: Callable[[float], None]
    ) -> None:
        self.step = option.step
        self.help = option.help
        self.title = label(name)
        self.box = number_box(option)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(round(top / option.step))
        self.slider.setPageStep(5)
        self.slider.setMinimumWidth(60)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setAccessibleName(name)
        self.slider.valueChanged.connect(lambda notch: changed(round(notch * self.step, 6)))
        self.box.valueChanged.connect(lambda value: changed(value))
        self.fit_box()
        self.widgets: tuple[QWidget, ...] = self.title, self.slider, self.box
        self.enable("")

    def fit_box(self) -> None:
        self.box.setFixedWidth(self.box.fontMetrics().horizontalAdvance("100 px") + 32)

    def show(self, value: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setValue(round(value / self.step))
            self.box.setValue(value)

    def nudge(self, notches: int) -> None:
        if self.box.isEnabled():
            self.box.setValue(self.box.value() + notches * self.step)

    def enable(self, why_not: str) -> None:
        for widget in self.widgets:
            widget.setEnabled(not why_not)
            widget.setToolTip(tooltip(why_not or self.help))


class ThresholdRow(SliderRow):
    """Among many classes, a check box stands for no threshold at all."""

    def __init__(self, changed: Callable[[float | None], None]) -> None:
        super().__init__("Threshold", _OPTIONS["threshold"], 1, changed)
        self.best_class = QCheckBox("Best class")
        self.best_class.setToolTip(_BEST_CLASS_TIP)
        self.best_class.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.best_class.clicked.connect(lambda on: changed(None if on else USUAL_THRESHOLD))

    def show_threshold(self, threshold: float | None) -> None:
        self.show(USUAL_THRESHOLD if threshold is None else threshold)
        self.best_class.setChecked(threshold is None)
        self.box.show_text("none" if threshold is None else "")


class Sliders(QWidget):
    """The radius, the first model's threshold, and that of each other model of the pair in view."""

    def __init__(self, session: Session, give_back_keys: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self.radius = SliderRow(
            "Radius", _OPTIONS["radius"], _WIDEST_SLIDER_RADIUS, self._move_radius
        )
        self.thresholds = [ThresholdRow(partial(self._move_threshold, row)) for row in range(3)]
        # The model of each row of thresholds in use.
        self._models = [0]
        self.curves = CurvesPlot(session, self.thresholds[0].slider)
        self.why_not = label(faint=True)
        self.play_button = tool_button("▶", "Sweep the slider moved last (Space)", checkable=True)
        self.play_button.toggled.connect(self._play)
        self._played: SliderRow = self.thresholds[0]
        self._direction = 1
        self._next_frame = single_shot(self, 0, self._advance)

        grid = QGridLayout(self)
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(2)
        grid.setContentsMargins(8, 6, 10, 6)
        grid.addWidget(self.curves, 0, 2)
        grid.addWidget(self.curves.key, 0, 3, 1, 5)
        grid.addWidget(self.play_button, 1, 0)
        grid.addWidget(self.why_not, 1, 2)
        cells: dict[SliderRow, tuple[int, int]] = {self.radius: (1, 5)}
        for line, threshold in enumerate(self.thresholds, 1):
            cells[threshold] = line, 1
            grid.addWidget(threshold.best_class, line, 4)
        for row, (line, start) in cells.items():
            for i, widget in enumerate(row.widgets):
                grid.addWidget(widget, line, start + i)
            row.box.editingFinished.connect(partial(leave, row.box, give_back_keys))
        grid.setColumnStretch(2, 3)
        grid.setColumnStretch(6, 1)
        self._arranged_for: object = None
        session.sample_changed.connect(self._arrange)
        session.request_changed.connect(self._show)
        session.settled.connect(self._keep_playing)

    def enlarge(self, factor: float) -> None:
        self.setFont(resized(QApplication.font(), factor))
        for row in (*self.thresholds, self.radius):
            row.fit_box()

    def _move_radius(self, value: float) -> None:
        self._played = self.radius
        self._session.set(radius=value)

    def _move_threshold(self, row: int, value: float | None) -> None:
        self._played = self.thresholds[row]
        if row < len(self._models):
            self._session.set_threshold(self._models[row], value)

    def nudge(self, name: str, notches: int) -> None:
        """A threshold is that of the model on show."""
        shown = self._session.view.model
        if name == "radius":
            self.radius.nudge(notches)
        elif shown in self._models:
            self.thresholds[self._models.index(shown)].nudge(notches)

    def take_best_class(self) -> None:
        self._session.set_threshold(self._session.view.model, None)

    def _show(self) -> None:
        request = self._session.request
        if request.pair != self._arranged_for:
            self._arrange()
        self.radius.show(request.view.settings.radius)
        for row, model in zip(self.thresholds, self._models, strict=False):
            row.show_threshold(request.threshold_in_use(model))

    def _arrange(self) -> None:
        request = self._session.request
        self._arranged_for = request.pair

        def is_soft(model: int) -> bool:
            prediction = request.prediction_of(model)
            return prediction is not None and prediction.probability is not None

        self._models = [0, *(model for model in request.pair if model and is_soft(model))]
        why_not = ""
        if request.prediction_of(0) is None:
            why_not = "There is no prediction."
        elif not is_soft(0):
            why_not = "This prediction has no probabilities, so no threshold applies."
        self.thresholds[0].enable(why_not)
        self.thresholds[0].slider.setVisible(not why_not)
        self.why_not.setVisible(bool(why_not))
        self.why_not.setText(why_not)
        for i, row in enumerate(self.thresholds):
            row.best_class.setVisible(
                i < len(self._models) and request.has_best_class(self._models[i])
            )
        for i, row in enumerate(self.thresholds[1:], 1):
            for widget in row.widgets:
                widget.setVisible(i < len(self._models))
            if i < len(self._models):
                name = request.model_names[self._models[i]]
                middle = Qt.TextElideMode.ElideMiddle
                row.title.setText(self.fontMetrics().elidedText(name, middle, _LONGEST_NAME))

    def _play(self, on: bool) -> None:
        self.play_button.setText("■" if on else "▶")
        self._keep_playing()

    @property
    def _swept(self) -> tuple[SliderRow, str]:
        is_usable = self._played.box.isEnabled() and not self._played.box.isHidden()
        row = self._played if is_usable else self.radius
        return row, "radius" if row is self.radius else "threshold"

    def _keep_playing(self) -> None:
        if self.play_button.isChecked():
            self._next_frame.start(_SWEEP_MS[self._swept[1]])

    def _advance(self) -> None:
        if not self.play_button.isChecked():
            return
        row, name = self._swept
        low, high = _SWEEP_ENDS[name]
        if row.box.value() >= high:
            self._direction = -1
        elif row.box.value() <= low:
            self._direction = 1
        row.nudge(self._direction)
