"""The sliders under the picture, and the settings that fold away."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QApplication,
    QFormLayout,
    QGridLayout,
    QMenu,
    QSlider,
    QToolButton,
    QWidget,
)

from inspector.core.errors import InputError
from inspector.core.options import Option, options_of
from inspector.core.settings import Settings
from inspector.gui.panels.curves import Curves
from inspector.gui.widgets.basic import column, label, row, tool_button, tooltip
from inspector.gui.widgets.editors import add_editors, number_box
from inspector.session.state import Session, single_shot

_OPTIONS = options_of(Settings)
_WIDEST_SLIDER_RADIUS = 30


def _leave(box: QWidget, give_back_keys: Callable[[], None]) -> None:
    """After Enter, though not after a click on another control."""
    if box.hasFocus():
        give_back_keys()


class SliderRow:
    """A slider and a number box for one setting."""

    def __init__(
        self, name: str, option: Option, top: float, changed: Callable[[float], None]
    ) -> None:
        self.step, self.help = option.step, option.help
        self.title, self.box = label(name), number_box(option)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(round(top / option.step))
        self.slider.setPageStep(5)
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

    def enable(self, why_not: str) -> None:
        for widget in self.widgets:
            widget.setEnabled(not why_not)
            widget.setToolTip(tooltip(why_not or self.help))


class Sliders(QWidget):
    def __init__(self, session: Session, give_back_keys: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self.dials = {
            name: SliderRow(title, _OPTIONS[name], top, partial(self._move, name))
            for name, title, top in (
                ("threshold", "Threshold", 1),
                ("radius", "Radius", _WIDEST_SLIDER_RADIUS),
                ("compare_threshold", "Second model", 1),
            )
        }
        self.curves = Curves(session, self.dials["threshold"].slider)
        self.why_not = label(faint=True)
        self.play_button = tool_button("▶", "Sweep the slider moved last (Space)", checkable=True)
        self.play_button.toggled.connect(self._play)
        self._played, self._direction = "threshold", 1
        self._next_frame = single_shot(self, 70, self._advance)

        grid = QGridLayout(self)
        grid.setHorizontalSpacing(8)
        grid.setVerticalSpacing(2)
        grid.setContentsMargins(8, 6, 10, 6)
        grid.addWidget(self.curves, 0, 2)
        grid.addWidget(self.curves.key, 0, 3, 1, 4)
        grid.addWidget(self.play_button, 1, 0)
        grid.addWidget(self.why_not, 1, 2)
        for dial, (line, start) in zip(self.dials.values(), ((1, 1), (1, 4), (2, 1)), strict=True):
            for i, widget in enumerate(dial.widgets):
                grid.addWidget(widget, line, start + i)
            dial.box.editingFinished.connect(partial(_leave, dial.box, give_back_keys))
        grid.setColumnStretch(2, 3)
        grid.setColumnStretch(5, 1)
        session.request_changed.connect(self._show)
        session.sample_changed.connect(self._adapt)
        session.settled.connect(self._keep_playing)

    def enlarge(self, factor: float) -> None:
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * factor)
        self.setFont(font)
        for dial in self.dials.values():
            dial.fit_box()

    def _move(self, name: str, value: float) -> None:
        self._played = name
        self._session.set(**{name: value})

    def _value(self, name: str) -> float:
        settings = self._session.view.settings
        return settings.threshold if getattr(settings, name) is None else getattr(settings, name)

    def nudge(self, name: str, notches: int) -> None:
        if name == "threshold" and self._session.request.shown == "second":
            name = "compare_threshold"
        if (box := self.dials[name].box).isEnabled():
            box.setValue(box.value() + notches * box.singleStep())

    def _show(self) -> None:
        for name, dial in self.dials.items():
            dial.show(self._value(name))

    def _adapt(self) -> None:
        sample = self._session.opened.sample
        why_not = "The prediction is hard: a threshold changes nothing."
        if sample.prediction is None:
            why_not = "There is no prediction."
        elif sample.prediction.probability is not None:
            why_not = ""
        self.dials["threshold"].enable(why_not)
        self.dials["threshold"].slider.setVisible(not why_not)
        self.why_not.setVisible(bool(why_not))
        self.why_not.setText(why_not)
        for widget in self.dials["compare_threshold"].widgets:
            widget.setVisible(sample.second is not None and sample.second.probability is not None)

    def _play(self, on: bool) -> None:
        self.play_button.setText("■" if on else "▶")
        self._keep_playing()

    def _keep_playing(self) -> None:
        if self.play_button.isChecked():
            self._next_frame.start(260 if self._played == "radius" else 70)

    def _advance(self) -> None:
        if not self.play_button.isChecked():
            return
        name = self._played if self.dials[self._played].box.isEnabled() else "radius"
        low, high = (0, 15) if name == "radius" else (0.05, 0.95)
        value = self._value(name)
        self._direction = -1 if value >= high else 1 if value <= low else self._direction
        self._move(name, round(value + self._direction * self.dials[name].step, 6))


class MoreSettings(QWidget):
    def __init__(self, session: Session, give_back_keys: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self.fold = tool_button("More settings", checkable=True)
        self.fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._body = QWidget()
        form = QFormLayout(self._body, verticalSpacing=4)
        form.setContentsMargins(4, 0, 4, 4)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setValue(round(100 * session.style.opacity))
        self.opacity.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.opacity.valueChanged.connect(lambda percent: session.set_style(opacity=percent / 100))
        form.addRow("Overlay opacity", self.opacity)
        elsewhere = ("threshold", "radius", "compare_threshold", "focus_class")
        self.editors = add_editors(
            form, {n: o for n, o in _OPTIONS.items() if n not in elsewhere}, Settings()
        )
        for name, editor in self.editors.items():
            editor.changed.connect(partial(self._set, name))
            if hasattr(editor.control, "editingFinished"):
                editor.control.editingFinished.connect(
                    partial(_leave, editor.control, give_back_keys)
                )
        self._head = row(self.fold, None)
        self.setLayout(column(self._head, self._body, margin=4, spacing=2))
        self.fold.toggled.connect(self._unfold)
        self._unfold(False)
        session.request_changed.connect(self._show)

    def add_menu_button(self, menu: QMenu) -> None:
        opener = tool_button(f"{menu.title()}  ")
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        opener.setMenu(menu)
        self._head.addWidget(opener)

    def _unfold(self, is_open: bool) -> None:
        self.fold.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self._body.setVisible(is_open)
        self._show()

    def _set(self, name: str, value: Any) -> None:
        try:
            self._session.set(**{name: value})
        except InputError as error:
            self._session.fail(error)
            self._show()

    def _show(self) -> None:
        for name, editor in self.editors.items() if self.fold.isChecked() else ():
            value = getattr(self._session.view.settings, name)
            editor.set_value(
                value[0] if name == "pixel_size" and value and value[0] == value[1] else value
            )
