"""The open dialog. It shows how the files pair and will be read, before anything is scored."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QWidget,
)

from inspector.core.errors import InputError
from inspector.core.options import options_of
from inspector.core.settings import Settings
from inspector.files.discovery.pairing import Entry
from inspector.files.inputs import ROLES, Inputs
from inspector.files.opened_sample import OpenedSample, open_set
from inspector.gui.panels.messages import Question
from inspector.gui.widgets.basic import Rows, Table, button, column, label, row, tooltip
from inspector.gui.widgets.editors import Editor, add_editors, title_of
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker
from inspector.session.state import single_shot

_OPTIONS = options_of(Inputs)
_PREVIEWED = 8


def _preview(inputs: Inputs, settings: Settings, checkpoint: Checkpoint) -> list[OpenedSample]:
    opened = open_set(inputs, settings, "", checkpoint)
    entries = opened.data.entries
    opened.data.survey(entries[1 :: 1 + len(entries) // _PREVIEWED], checkpoint)
    return [replace(opened, reading=opened.data.encoding(checkpoint))]


class OpenDialog(QDialog):
    def __init__(self, parent: QWidget | None, given: dict[str, Any], settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open")
        self._settings, self._roles = settings, ["truth"]
        self.inputs: Inputs | None = None
        self.lane = LatestOnlyWorker(self)
        self._look_soon = single_shot(self, 300, self._look)
        self.paths: dict[str, QLineEdit] = {}
        self._more = QWidget()
        usual, rare = QGridLayout(), QGridLayout()
        for name, option in _OPTIONS.items():
            if option.is_path:
                self._add_path(usual if name in ROLES[:4] else rare, name)
        forms, plain = (
            [QFormLayout() for _ in range(3)],
            [n for n, o in _OPTIONS.items() if not o.is_path],
        )
        self.editors: dict[str, Editor] = {}
        for i, form in enumerate(forms):
            self.editors |= add_editors(
                form, {n: _OPTIONS[n] for n in plain[3 * i : 3 * i + 3]}, Inputs
            )
        self.editors |= add_editors(
            forms[0], {"line_width": options_of(Settings)["line_width"]}, settings
        )
        for editor in self.editors.values():
            editor.changed.connect(self._changed)
            editor.setFixedHeight(self.paths["truth"].sizeHint().height())
        self._more.setLayout(column(rare, row(*((form, 1) for form in forms), spacing=16)))
        self._more.hide()
        self.question = Question()
        self.table = Table(Rows(self._cell), lambda entry: None)
        self.table.rows.has_numbers = False
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel
        )
        self.open_button = self.buttons.button(QDialogButtonBox.StandardButton.Open)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        more = button("More options", lambda: self._more.setVisible(self._more.isHidden()))
        self.setLayout(
            column(
                usual,
                self._more,
                self.question,
                (self.table, 1),
                row(more, button("Clear", self._clear), None, self.buttons),
                margin=12,
                spacing=8,
            )
        )
        self.resize(880, 620)
        self.fill(given)

    def _add_path(self, grid: QGridLayout, name: str) -> None:
        line, edit = grid.rowCount(), QLineEdit(clearButtonEnabled=True)
        edit.setToolTip(tooltip(_OPTIONS[name].help))
        edit.setPlaceholderText(_OPTIONS[name].help)
        edit.textChanged.connect(self._changed)
        self.paths[name] = edit
        grid.setColumnMinimumWidth(0, 84)
        grid.addWidget(label(title_of(name)), line, 0)
        grid.addWidget(edit, line, 1)
        grid.addWidget(button("File…", partial(self._browse, edit, False)), line, 2)
        if name in ROLES:
            grid.addWidget(button("Folder…", partial(self._browse, edit, True)), line, 3)

    def _browse(self, edit: QLineEdit, is_folder: bool) -> None:
        start = str(Path(edit.text() or self.paths["truth"].text()).parent)
        chosen = (
            QFileDialog.getExistingDirectory(self, dir=start)
            if is_folder
            else os.pathsep.join(QFileDialog.getOpenFileNames(self, dir=start)[0])
        )
        edit.setText(chosen or edit.text())

    def _clear(self) -> None:
        self.fill({name: getattr(Inputs, name) for name in _OPTIONS})

    def fill(self, given: dict[str, Any]) -> None:
        for name, value in given.items():
            if name in self.paths:
                paths = value if isinstance(value, list | tuple) else [value or ""]
                self.paths[name].setText(os.pathsep.join(map(str, paths)))
            else:
                self.editors[name].set_value(
                    tuple(map(float, value)) if isinstance(value, list | tuple) else value
                )
            if value != getattr(Inputs, name) and name not in ROLES[:4]:
                self._more.show()
        self._changed()

    @property
    def settings(self) -> Settings:
        return self._settings.changed(line_width=self.editors["line_width"].value())

    def _changed(self) -> None:
        self.inputs = None
        self.lane.cancel()
        self.open_button.setEnabled(False)
        self._look_soon.start()

    def _look(self) -> None:
        self.table.rows.show([], [])
        options = {
            name: editor.value() for name, editor in self.editors.items() if name in _OPTIONS
        }
        for name, edit in self.paths.items():
            text = edit.text().strip().strip('"')
            is_list = name in ROLES and os.pathsep in text and not os.path.exists(text)  # noqa: PTH110
            options[name] = text.split(os.pathsep) if is_list else text
        if not (options["truth"] or options["pairs"]):
            self.question.ask("Choose the truth, and a prediction to score. Files pair by name.")
            return
        self.question.ask("Reading…")
        try:
            inputs = Inputs(**options)
        except InputError as error:
            self.question.ask(error)
            return
        self.lane.submit(
            partial(_preview, inputs, self.settings),
            self._show,
            lambda error: self.question.ask(error, self.fill),
        )

    def _cell(self, entry: Entry, index: int) -> str:
        source = entry.sources.get(self._roles[index - 1]) if index else entry.name
        path = getattr(source, "path", source)
        return path.name if isinstance(path, Path) else path or "none"

    def _show(self, opened: OpenedSample) -> None:
        data = opened.data
        self.inputs = data.inputs
        self._roles = [
            role for role in ROLES if any(role in entry.sources for entry in data.entries)
        ]
        self.table.rows.show(data.entries, ["Sample", *map(title_of, self._roles)])
        lines = [
            f"{len(data.entries):,} of {data.total:,} samples pair. {opened.encoding}",
            *opened.notices,
        ]
        lines += [problem.message for problem in data.problems[:3]]
        lines += [f"{len(data.problems) - 3:,} more do not pair."] * (len(data.problems) > 3)
        self.question.ask("\n".join(lines))
        self.open_button.setEnabled(True)
        self.open_button.setDefault(True)

    def done(self, result: int) -> None:
        self._look_soon.stop()
        self.lane.close()
        self.lane.join()
        super().done(result)
