"""The open dialog. It shows how the files pair and will be read, before anything is scored."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QWidget,
)

from inspector.core.errors import InputError
from inspector.core.options import options_of, title
from inspector.core.progress import Checkpoint
from inspector.core.settings import Settings
from inspector.files.checking.checker import evenly_spaced
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Entry
from inspector.files.inputs import SOURCE_OPTIONS, Inputs, split_options
from inspector.files.opened_sample import OpenedSample, open_set
from inspector.files.sources import Role, as_given, model_of
from inspector.gui.widgets.basic import button, column, label, row, single_shot
from inspector.gui.widgets.editors import Editor, add_editors
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.path_edit import PathEdit
from inspector.gui.widgets.question import Question
from inspector.gui.widgets.tables import Rows, Table
from inspector.gui.workers.latest_only import LatestOnlyWorker
from inspector.session.questions import Attempt

_OPTIONS = options_of(Inputs)
_USUAL = ("truth", "image", "prediction")
_FURTHER_MODELS = ("compare", "models")
_PREVIEWED = 8
_PROBLEMS_SHOWN = 3
_COLUMNS_OF_OPTIONS = 3
_TITLE_WIDTH = 96  # px


class ModelRow(NamedTuple):
    name: QLineEdit
    path: PathEdit


def _preview(inputs: Inputs, settings: Settings, checkpoint: Checkpoint) -> list[OpenedSample]:
    data = DataSet(inputs, settings.focus_class)
    opened = open_set(data, settings, "", checkpoint)
    data.survey(evenly_spaced(data.entries, at_most=_PREVIEWED), checkpoint)
    return [replace(opened, encoding=data.detect(checkpoint))]


class OpenDialog(QDialog):
    def __init__(self, parent: QWidget | None, given: dict[str, Any], settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open")
        self._settings = settings
        self._roles: list[Role] = ["truth"]
        self.inputs: Inputs | None = None
        self._worker = LatestOnlyWorker(self, "preview")
        self._look_soon = single_shot(self, 300, self._look)
        self.paths: dict[str, PathEdit] = {}
        self.models: list[ModelRow] = []
        self.editors: dict[str, Editor] = {}
        self._usual_paths = column(*map(self._path_row, _USUAL))
        self._more = self._more_options(settings)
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
        extras = (
            button("Add a model", lambda: self.add_model().path.setFocus()),
            button("More options", lambda: self._more.setVisible(self._more.isHidden())),
            button("Clear", self._clear),
        )
        self.setLayout(
            column(
                self._usual_paths,
                self._more,
                self.question,
                (self.table, 1),
                row(*extras, None, self.buttons),
                margin=12,
                spacing=8,
            )
        )
        self.resize(880, 620)
        self.fill(given)

    def _path_row(self, name: str) -> QHBoxLayout:
        edit = self.paths[name] = PathEdit(_OPTIONS[name].help, name in SOURCE_OPTIONS, self._start)
        edit.changed.connect(self._changed)
        caption = label(title(name))
        caption.setFixedWidth(_TITLE_WIDTH)
        return row(caption, (edit, 1))

    def _more_options(self, settings: Settings) -> QWidget:
        rare = [name for name in _OPTIONS if name not in (*_USUAL, *_FURTHER_MODELS)]
        paths = [self._path_row(name) for name in rare if _OPTIONS[name].is_path]
        plain = [name for name in rare if not _OPTIONS[name].is_path]
        forms = [QFormLayout() for _ in range(_COLUMNS_OF_OPTIONS)]
        length = math.ceil((len(plain) + 1) / len(forms))
        for i, name in enumerate(plain):
            self.editors |= add_editors(forms[i // length], {name: _OPTIONS[name]}, Inputs)
        line_width = {"line_width": options_of(Settings)["line_width"]}
        self.editors |= add_editors(forms[-1], line_width, settings)
        for editor in self.editors.values():
            editor.changed.connect(self._changed)
            editor.setFixedHeight(self.paths["truth"].sizeHint().height())
        more = QWidget(self)
        more.setLayout(column(*paths, row(*((form, 1) for form in forms), spacing=16)))
        more.hide()
        return more

    def add_model(self) -> ModelRow:
        """The first row of a further model that is empty, or a new one."""
        for model in self.models:
            if not model.path.value():
                return model
        model = ModelRow(
            QLineEdit(placeholderText="Name"),
            PathEdit("The prediction of a further model.", True, self._start),
        )
        model.name.setFixedWidth(_TITLE_WIDTH)
        model.name.textChanged.connect(self._changed)
        model.path.changed.connect(self._changed)
        self._usual_paths.addLayout(row(model.name, (model.path, 1)))
        self.models.append(model)
        return model

    def _start(self) -> str:
        return self.paths["truth"].edit.text()

    def _clear(self) -> None:
        for model in self.models:
            model.name.clear()
            model.path.set_value(None)
        self.fill({name: getattr(Inputs, name) for name in _OPTIONS})

    def fill(self, given: dict[str, Any], shows_all: bool = True) -> None:
        further = Inputs(**{name: given[name] for name in _FURTHER_MODELS if name in given})
        for model in (*further.models, *further.compare):
            model_row = self.add_model()
            model_row.name.setText(model.name)
            model_row.path.set_value(as_given(model.source))
        for name, value in given.items():
            if name in _FURTHER_MODELS:
                continue
            (self.paths[name] if name in self.paths else self.editors[name]).set_value(value)
            if shows_all and value != getattr(Inputs, name) and name not in _USUAL:
                self._more.show()
        self._changed()

    @property
    def settings(self) -> Settings:
        return self._settings.changed(line_width=self.editors["line_width"].value())

    def _changed(self) -> None:
        self.inputs = None
        self._worker.cancel()
        self.open_button.setEnabled(False)
        self._look_soon.start()

    def _options(self) -> dict[str, Any]:
        options = {
            name: editor.value() for name, editor in self.editors.items() if name in _OPTIONS
        }
        options |= {name: edit.value() for name, edit in self.paths.items()}
        models = [(m.name.text(), source) for m in self.models if (source := m.path.value())]
        return options | {"models": models}

    def _look(self) -> None:
        self.table.rows.show([], [])
        options = self._options()
        if not (options["truth"] or options["pairs"]):
            self.question.ask("Choose the truth, and a prediction to score. Files pair by name.")
            return
        self.question.ask("Reading…")
        try:
            inputs = Inputs(**options)
        except InputError as error:
            self.question.ask(error)
            return
        attempt = Attempt(self._answer, inputs, self.settings)
        self._worker.submit(
            partial(_preview, inputs, self.settings), self._show, partial(self._ask, attempt)
        )

    def _ask(self, attempt: Attempt, error: InputError) -> None:
        self.question.ask(error, attempt.retry)
        self._worker.submit(partial(attempt.previews, error), self.question.show_preview)

    def _answer(self, answer: dict[str, Any]) -> None:
        of_files, of_settings = split_options(answer)
        self._settings = self._settings.changed(**of_settings)
        self.fill(of_files, shows_all=False)

    def _cell(self, entry: Entry, index: int) -> str:
        source = entry.sources.get(self._roles[index - 1]) if index else entry.name
        path = getattr(source, "path", source)
        return path.name if isinstance(path, Path) else path or "none"

    def _show(self, opened: OpenedSample) -> None:
        data = opened.data
        self.inputs = data.inputs
        roles = (*data.reader.sides, "image", "truth_graph", "valid")
        self._roles = [
            role for role in roles if any(role in entry.sources for entry in data.entries)
        ]
        titles = (model_of(role) or title(str(role)) for role in self._roles)
        self.table.rows.show(data.entries, ["Sample", *titles])
        lines = [f"{len(data.entries):,} of {data.total:,} samples pair. {opened.encoding}"]
        lines += opened.notices
        lines += [problem.message for problem in data.problems[:_PROBLEMS_SHOWN]]
        if len(data.problems) > _PROBLEMS_SHOWN:
            lines.append(f"{len(data.problems) - _PROBLEMS_SHOWN:,} more do not pair.")
        self.question.ask("\n".join(lines))
        self.open_button.setEnabled(True)
        self.open_button.setDefault(True)

    @called_by_qt
    def done(self, result: int) -> None:
        self._look_soon.stop()
        self._worker.close()
        self._worker.join()
        super().done(result)
