"""A message, and a button for each way to settle it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from inspector.core.errors import InputError
from inspector.core.options import as_titles
from inspector.gui.widgets.basic import button, column, label, row

_ONE_LINE = 90  # letters

Retry = Callable[[dict[str, Any]], None]


class Question(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.choices: list[QPushButton] = []
        self._buttons = row(None)
        self.setLayout(column(self.text, self._buttons, spacing=4))

    def ask(self, message: str | InputError, retry: Retry | None = None) -> None:
        text = as_titles(str(message))
        # A long path has no spaces to wrap at.
        self.text.setText(text.replace("/", "/\u200b") if len(text) > _ONE_LINE else text)
        for old in self.choices:
            old.hide()
            old.deleteLater()
        options = getattr(message, "choices", {}) if retry else {}
        self.choices = [
            button(title, partial(retry, choice)) for title, choice in options.items() if retry
        ]
        for i, choice in enumerate(self.choices):
            self._buttons.insertWidget(i, choice)
