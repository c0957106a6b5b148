"""The settings that fold away under the cards."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QMenu, QScrollArea, QToolButton, QWidget

from inspector.core.errors import InputError
from inspector.core.options import options_of
from inspector.core.settings import Settings
from inspector.gui.widgets.basic import column, row, tool_button
from inspector.gui.widgets.editors import add_editors, leave
from inspector.session.session import Session

_HEIGHT = 260  # px


class MoreSettings(QWidget):
    def __init__(self, session: Session, give_back_keys: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self.fold = tool_button("More settings", checkable=True)
        self.fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._body = QWidget()
        form = QFormLayout(self._body, verticalSpacing=4)
        form.setContentsMargins(4, 0, 4, 4)
        elsewhere = ("threshold", "radius", "compare_threshold", "model_thresholds", "focus_class")
        self.editors = add_editors(
            form, {n: o for n, o in options_of(Settings).items() if n not in elsewhere}, Settings()
        )
        for name, editor in self.editors.items():
            editor.changed.connect(partial(self._set, name))
            if hasattr(editor.control, "editingFinished"):
                editor.control.editingFinished.connect(
                    partial(leave, editor.control, give_back_keys)
                )
        self._head = row(self.fold, None)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        self._scroll.setWidget(self._body)
        self._scroll.setFixedHeight(_HEIGHT)
        self.setLayout(column(self._head, self._scroll, margin=4, spacing=2))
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
        self._scroll.setVisible(is_open)
        self._show()

    def _set(self, name: str, value: Any) -> None:
        try:
            self._session.set(**{name: value})
        except InputError as error:
            self._session.fail(error)
            self._show()

    def _show(self) -> None:
        if not self.fold.isChecked():
            return
        for name, editor in self.editors.items():
            value = getattr(self._session.view.settings, name)
            is_square_pixel = name == "pixel_size" and value and value[0] == value[1]
            editor.set_value(value[0] if is_square_pixel else value)
