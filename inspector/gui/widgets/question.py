"""A message, and a button for each way to settle it."""

from __future__ import annotations

import textwrap
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from inspector.core.errors import InputError
from inspector.core.options import as_titles
from inspector.geometry import Array
from inspector.gui.widgets.basic import column, label, row
from inspector.gui.widgets.picture_list import image_of
from inspector.session.questions import PREVIEW_SIDE, Retry

_ONE_LINE = 90  # letters
_BUTTON_LINE = 22  # letters


def _settle(retry: Retry, answer: dict[str, Any], *_: object) -> None:
    retry(answer)


class Question(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.choices: dict[str, QToolButton] = {}
        self._buttons = row(None)
        self._key = label(
            "Each picture is the first sample, read that way: green where the sides agree."
        )
        self._key.hide()
        self.setLayout(column(self.text, self._buttons, self._key, spacing=4))

    def ask(self, message: str | InputError, retry: Retry | None = None) -> None:
        text = as_titles(str(message))
        # A long path has no spaces to wrap at.
        self.text.setText(text.replace("/", "/\u200b") if len(text) > _ONE_LINE else text)
        self._key.hide()
        for old in self.choices.values():
            old.hide()
            old.deleteLater()
        self.choices = {}
        if not retry:
            return
        for i, (title, answer) in enumerate(getattr(message, "choices", {}).items()):
            choice = self.choices[title] = QToolButton()
            choice.setText(textwrap.fill(title, _BUTTON_LINE).replace("&", "&&"))
            choice.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
            choice.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            choice.clicked.connect(partial(_settle, retry, answer))
            self._buttons.insertWidget(i, choice)

    def show_preview(self, preview: tuple[str, Array]) -> None:
        title, pixels = preview
        if choice := self.choices.get(title):
            choice.setIcon(QIcon(QPixmap.fromImage(image_of(pixels))))
            choice.setIconSize(QSize(PREVIEW_SIDE, len(pixels)))
            choice.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            self._key.show()
