"""Ways to open data in the window: the dialog, a drop, a review file, or a recent set."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.files.discovery.roles import find_roles, role_of
from inspector.files.inputs import Inputs
from inspector.gui.dialogs.open_data import OpenDialog
from inspector.session.session import Session
from inspector.session.startup import is_review


class Opening:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window = window
        self._session = session
        self.dialog: OpenDialog | None = None

    def open(self, options: dict[str, Any]) -> None:
        if "review" in options:
            self._session.open_review(Path(options["review"]))
        else:
            self._session.open(Inputs(**options))

    def _current(self) -> dict[str, Any]:
        return {} if self._session.is_demo else self._session.opened.data.inputs.given()

    def close_dialog(self) -> None:
        if self.dialog is not None:
            self.dialog.reject()
            self.dialog.deleteLater()
            self.dialog = None

    def ask(self, given: dict[str, Any] | None = None) -> OpenDialog:
        self.close_dialog()
        dialog = self.dialog = OpenDialog(
            self._window,
            self._current() if given is None else given,
            self._session.view.settings.changed(focus_class=None, mean_over=None),
        )

        def accept() -> None:
            assert dialog.inputs is not None
            self._session.open(dialog.inputs, line_width=dialog.settings.line_width)

        dialog.accepted.connect(accept)
        dialog.open()
        return dialog

    def ask_folder(self) -> None:
        title = "A folder with truth, predictions and images"
        if folder := QFileDialog.getExistingDirectory(self._window, title):
            self.drop([Path(folder)])

    def ask_review(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, filter="Review (*.json)")[0]:
            self._session.open_review(Path(path))

    def ask_for_a_model(self) -> None:
        self.ask(self._session.opened.data.inputs.given()).add_model().path.setFocus()

    def drop(self, paths: list[Path]) -> None:
        """Opens at once if the names tell every role; otherwise asks."""
        if len(paths) == 1 and is_review(paths[0]) and role_of(Path(paths[0].name)) is None:
            self._session.open_review(paths[0])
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
        free_roles = [role for role in ("truth", "prediction", "image") if role not in found]
        found |= {role: [path] for role, path in zip(free_roles, unnamed, strict=False)}
        self.ask(found if "truth" in found else self._current() | found)
