"""Ways to open data in the window: the dialog, a drop, a review file, or a recent set."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.core.view import View
from inspector.files.demo import DEMO_OPTIONS
from inspector.files.discovery.roles import find_roles, role_of
from inspector.files.inputs import Inputs
from inspector.gui.dialogs.open_data import OpenDialog
from inspector.gui.shell.preferences import remember
from inspector.review.file import stored_inputs
from inspector.session.review_store import ReviewStore
from inspector.session.startup import is_review, resolve
from inspector.session.state import Session


class Sources(QObject):
    review_opened = Signal()

    def __init__(self, window: QWidget, session: Session, notebook: ReviewStore) -> None:
        super().__init__(window)
        self._window, self._session, self._notebook = window, session, notebook
        self.dialog: OpenDialog | None = None
        session.data_changed.connect(self._note_recent)

    @property
    def is_demo(self) -> bool:
        truth = self._session.opened.data.inputs.truth
        return isinstance(truth, Path) and truth == DEMO_OPTIONS["truth"]

    def _note_recent(self) -> None:
        stored = stored_inputs(self._session.opened.data.inputs)
        if not self.is_demo and {"truth", "pairs"} & stored.keys():
            remember(stored)

    def _fresh_view(self, inputs: Inputs) -> View:
        """The same layers and sliders; what belonged to other labels is left behind."""
        view, own = self._session.view, self._session.opened.data.inputs
        if stored_inputs(inputs).get("truth", 0) == stored_inputs(own).get("truth"):
            return replace(view, edits=(), region=None)
        settings = view.settings.changed(
            pixel_size=None, focus_class=None, mean_over=None, compare_threshold=None
        )
        return View(layers=view.layers, settings=settings)

    def open(self, options: dict[str, Any]) -> None:
        if "review" in options:
            self.open_review(Path(options["review"]))
        else:
            self._session.navigator.open(inputs := Inputs(**options), self._fresh_view(inputs))

    def open_demo(self, then: Callable[[], None] = lambda: None) -> None:
        self._session.navigator.open(*resolve(None, {}, demo=True), then)

    def open_review(self, path: Path) -> None:
        self._session.navigator.open(*resolve(path, {}), lambda: self.resume(path))

    def resume(self, path: Path) -> None:
        self._notebook.attach(path)
        remember({"review": path.absolute()})
        self.review_opened.emit()

    def _current(self) -> dict[str, Any]:
        return {} if self.is_demo else stored_inputs(self._session.opened.data.inputs)

    def ask(self, given: dict[str, Any] | None = None) -> None:
        if self.dialog is not None:
            self.dialog.reject()
            self.dialog.deleteLater()
        dialog = self.dialog = OpenDialog(
            self._window,
            self._current() if given is None else given,
            self._session.view.settings.changed(focus_class=None, mean_over=None),
        )

        def accept() -> None:
            assert dialog.inputs is not None
            view = self._fresh_view(dialog.inputs)
            settings = view.settings.changed(line_width=dialog.settings.line_width)
            self._session.navigator.open(dialog.inputs, replace(view, settings=settings))

        dialog.accepted.connect(accept)
        dialog.open()

    def ask_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(
            self._window, "A folder with truth, predictions and images"
        ):
            self.drop([Path(folder)])

    def ask_review(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, filter="Review (*.json)")[0]:
            self.open_review(Path(path))

    def ask_second(self) -> None:
        self.ask(stored_inputs(self._session.opened.data.inputs))
        assert self.dialog is not None
        self.dialog.paths["compare"].setFocus()

    def drop(self, paths: list[Path]) -> None:
        """Opens at once if the names tell every role; otherwise asks."""
        if len(paths) == 1 and is_review(paths[0]) and role_of(Path(paths[0].name)) is None:
            self.open_review(paths[0])
            return
        found = find_roles(paths[0]) if len(paths) == 1 and paths[0].is_dir() else {}
        if "truth" in found and found["truth"] != paths[0]:
            self.open(found)
            return
        groups: dict[str | None, list[Path]] = {}
        for path in paths:
            groups.setdefault(role_of(path), []).append(path)
        unnamed = groups.pop(None, [])
        found = {str(role): group for role, group in groups.items()}
        if {"truth", "prediction"} <= found.keys() and not unnamed:
            self.open(found)
            return
        for role, path in zip(
            (r for r in ("truth", "prediction", "image") if r not in found), unnamed, strict=False
        ):
            found[role] = [path]
        self.ask(found if "truth" in found else self._current() | found)
