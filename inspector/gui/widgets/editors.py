"""A control for any declared option."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from inspector.core.options import Option, title
from inspector.gui.widgets.basic import row, tooltip
from inspector.gui.widgets.overrides import called_by_qt


class NumberBox(QDoubleSpinBox):
    """Shows as many decimals as the value has, so that what is shown is what is used."""

    least_decimals = 0
    _text: tuple[float, str] | None = None

    def show_text(self, text: str) -> None:
        """In place of the number, until that changes. Empty text shows the number again."""
        shown = (self.value(), text) if text else None
        if shown != self._text:
            self._text = shown
            self.setPrefix("")  # Makes Qt ask for the text again.

    @called_by_qt
    def textFromValue(self, value: float) -> str:
        if self._text and self._text[0] == value:
            return self._text[1]
        whole, _, fraction = f"{value:.6f}".rstrip("0").partition(".")
        return f"{whole}.{fraction.ljust(self.least_decimals, '0')}".rstrip(".")


def number_box(option: Option) -> NumberBox:
    assert option.limits is not None
    box = NumberBox(decimals=0 if isinstance(option.step, int) else 6)
    box.setKeyboardTracking(False)
    if option.step < 0.1:
        box.least_decimals = 2
    box.setLocale(QLocale.c())
    box.setRange(*option.limits)
    box.setSingleStep(option.step)
    box.setSuffix(f" {option.unit}" if option.unit else "")
    box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return box


class Editor(QWidget):
    """`optional` numbers and choices can be left empty, for the default."""

    changed = Signal(object)

    def __init__(self, option: Option, optional: bool) -> None:
        super().__init__(toolTip=tooltip(option.help))
        self.control: Any
        # Values by model, which stand until the user puts one value for all in their place.
        self._by_model: dict[str, Any] | None = None
        if option.is_switch:
            self.control = QCheckBox()
            self.control.toggled.connect(self._emit)
        elif option.choices:
            self.control = QComboBox()
            if optional:
                self.control.addItem("automatic", None)
            for name in option.choices:
                self.control.addItem(name, name)
            self.control.currentIndexChanged.connect(self._emit)
        elif option.limits and not optional:
            self.control = number_box(option)
            self.control.valueChanged.connect(self._emit)
        else:
            self.control = QLineEdit(
                placeholderText="automatic" if "Default:" in option.help else "none"
            )
            self.control.editingFinished.connect(self._emit)
        self.setLayout(row(self.control))

    def _emit(self) -> None:
        self._by_model = None
        self.changed.emit(self.value())

    def value(self) -> Any:
        if self._by_model:
            return self._by_model
        if isinstance(self.control, QCheckBox):
            return self.control.isChecked()
        if isinstance(self.control, QComboBox):
            return self.control.currentData()
        if isinstance(self.control, QLineEdit):
            return self.control.text().strip() or None
        return self.control.value()

    def set_value(self, value: Any) -> None:
        self._by_model = value if isinstance(value, dict) else None
        with QSignalBlocker(self.control):
            if isinstance(self.control, QCheckBox):
                self.control.setChecked(bool(value))
            elif isinstance(self.control, QComboBox):
                if self._by_model:
                    value = _as_text(value)
                    self.control.addItem(value, value)
                self.control.setCurrentIndex(max(0, self.control.findData(value)))
            elif isinstance(self.control, QLineEdit):
                self.control.setText(_as_text(value))
            elif self.control.value() != value:
                self.control.setValue(value)


def _as_text(value: Any) -> str:
    """Measures have spaces between them, and the items of a list commas."""
    if value is None:
        return ""
    if isinstance(value, dict):
        return "; ".join(f"{name}={item}".removeprefix("=") for name, item in value.items())
    parts = value if isinstance(value, tuple | list) else [value]
    if any(isinstance(part, float) for part in parts):
        return " ".join(f"{part:.12g}" for part in parts)
    return ", ".join(map(str, parts))


def add_editors(
    form: QFormLayout, options: dict[str, Option], defaults: object
) -> dict[str, Editor]:
    editors = {}
    for name, option in options.items():
        default = getattr(defaults, name)
        editors[name] = Editor(option, optional=default in (None, ()))
        editors[name].set_value(default)
        needs_unit = option.unit and isinstance(editors[name].control, QLineEdit)
        form.addRow(f"{title(name)} ({option.unit})" if needs_unit else title(name), editors[name])
    return editors


def leave(box: QWidget, give_back_keys: Callable[[], None]) -> None:
    """After Enter, though not after a click on another control."""
    if box.hasFocus():
        give_back_keys()
