"""A box for a path or several, with buttons to browse."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from inspector.gui.widgets.basic import button, row, tooltip


class PathEdit(QWidget):
    changed = Signal()

    def __init__(self, help: str, takes_many: bool, nearby: Callable[[], str]) -> None:
        """While the box is empty, browsing starts beside the path that `nearby` gives."""
        super().__init__()
        self._takes_many = takes_many
        self._nearby = nearby
        self.edit = QLineEdit(clearButtonEnabled=True, placeholderText=help)
        self.edit.setToolTip(tooltip(help))
        self.edit.textChanged.connect(self.changed)
        self.setFocusProxy(self.edit)
        layout = row((self.edit, 1), button("File…", self._choose_files))
        if takes_many:
            layout.addWidget(button("Folder…", self._choose_folder))
        self.setLayout(layout)

    def value(self) -> str | list[str] | None:
        text = self.edit.text().strip().strip('"')
        is_list = self._takes_many and os.pathsep in text and not os.path.exists(text)  # noqa: PTH110
        return text.split(os.pathsep) if is_list else text or None

    def set_value(self, value: Any) -> None:
        paths = value if isinstance(value, list | tuple) else [value or ""]
        self.edit.setText(os.pathsep.join(map(str, paths)))

    def _start(self) -> str:
        return str(Path(self.edit.text() or self._nearby()).parent)

    def _choose_files(self) -> None:
        if paths := QFileDialog.getOpenFileNames(self, dir=self._start())[0]:
            self.set_value(paths)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, dir=self._start()):
            self.set_value(folder)
