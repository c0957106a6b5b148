"""How the layers and the photo look."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSlider, QWidget

from inspector.session.session import Session

_SLIDERS = {"opacity": "Layers", "brightness": "Photo brightness", "colour": "Photo colour"}
_SWITCHES = {"outlines": "Outlines with light fills", "contrast": "High contrast, for a projector"}


class DisplayPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        form = QFormLayout(self)
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in _SLIDERS}
        self.switches = {name: QCheckBox(text) for name, text in _SWITCHES.items()}
        for name, slider in self.sliders.items():
            slider.setMaximum(100)
            slider.setMinimumWidth(160)
            slider.valueChanged.connect(partial(self._slide, name))
            form.addRow(_SLIDERS[name], slider)
        for name, switch in self.switches.items():
            switch.toggled.connect(partial(self._switch, name))
            form.addRow(switch)
        session.style_changed.connect(self._show)
        self._show()

    def _slide(self, name: str, percent: int) -> None:
        self._session.set_style(**{name: percent / 100})

    def _switch(self, name: str, on: bool) -> None:
        self._session.set_style(**{name: on})

    def _show(self) -> None:
        style = self._session.style
        for name, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(round(100 * getattr(style, name)))
        for name, switch in self.switches.items():
            with QSignalBlocker(switch):
                switch.setChecked(getattr(style, name))
