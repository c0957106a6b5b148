"""Ways to open data in the window: the dialog, a drop, a review file, or a recent set."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QWidget

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.options import title
from inspector.files.discovery.candidates import role_of
from inspector.files.inputs import Inputs
from inspector.files.roles import find_roles, roles_in_words
from inspector.gui.dialogs.open_data import OpenDialog
from inspector.reviewing.file import holds_a_review
from inspector.reviewing.finding import LabelsMoved, merge_words, to_merge
from inspector.session.questions import Attempt
from inspector.session.recent import recent
from inspector.session.session import Session
from inspector.session.startup import is_review


class Opening:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window = window
        self._session = session
        self.dialog: OpenDialog | None = None

    def open(self, options: dict[str, Any]) -> None:
        if "review" in options:
            self.open_review(Path(options["review"]))
        else:
            self._session.open(Inputs(**options))

    def open_last(self) -> None:
        """The newest of the recent sets that is not the one open."""
        now = json.loads(json.dumps(self._current(), default=str))
        others = [entry for entry in recent(self._session.preferences) if entry != now]
        if not others:
            raise InputError("Nothing else has been opened yet.")
        self.open(others[0])

    def _current(self) -> dict[str, Any]:
        return {} if self._session.is_demo else self._session.opened.data.inputs.given()

    def close_dialog(self) -> None:
        if self.dialog is not None:
            self.dialog.reject()
            self.dialog.deleteLater()
            self.dialog = None

    def ask(
        self, given: dict[str, Any] | None = None, then: Callable[[], None] = lambda: None
    ) -> OpenDialog:
        self.close_dialog()
        dialog = self.dialog = OpenDialog(
            self._window,
            self._current() if given is None else given,
            self._session.view.settings.changed(focus_class=None, mean_over=None),
        )

        def accept() -> None:
            assert dialog.inputs is not None
            chosen: dict[str, Any] = {"line_width": dialog.settings.line_width}
            if (focus := dialog.settings.focus_class) is not None:
                chosen["focus_class"] = focus
            self._session.open(dialog.inputs, then, **chosen)

        dialog.accepted.connect(accept)
        dialog.open()
        return dialog

    def ask_folder(self) -> None:
        caption = "A folder with truth, predictions and images"
        if folder := QFileDialog.getExistingDirectory(
            self._window, caption, str(self._session.home)
        ):
            self.drop([Path(folder)])

    def ask_review(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self._window, dir=str(self._session.home), filter="Review (*.json)"
        )[0]:
            self.open_review(Path(path))

    def open_review(self, path: Path) -> None:
        try:
            self._session.open_review(path)
        except LabelsMoved as question:
            dialog = self.ask(question.inputs, partial(self._session.resume, path))
            dialog.setWindowTitle("The review's labels have moved. Where are they?")

    def ask_to_merge(self) -> None:
        store = self._session.store
        if path := QFileDialog.getOpenFileName(
            self._window, dir=str(self._session.home), filter="Review (*.json)"
        )[0]:
            other = to_merge(Path(path), store.labels).review
            words = merge_words(Path(path), other.work_missing_from(store.review))
            if store.change(lambda: other.work_missing_from(store.review)):
                self._session.remarked.emit(words)

    def ask_for_a_model(self) -> None:
        self.ask(self._session.opened.data.inputs.given()).add_model().path.setFocus()

    def _open_folder(self, folder: Path, given: dict[str, Any]) -> bool:
        """False if it is not that of a whole set."""
        try:
            found = find_roles(folder, given)
        except AmbiguousInput as question:

            def retry(answer: dict[str, Any]) -> None:
                self._open_folder(folder, given | answer)

            self._session.failed.emit(question, Attempt(retry, Inputs(**given)))
            return True
        taken = roles_in_words(found, folder)
        found |= given
        if found.get("truth", found.get("pairs", folder)) == folder:
            return False
        places = ", ".join(f"{title(role).lower()} from {place}" for role, place in taken.items())
        self._session.open(Inputs(**found), partial(self._tell, f"Took the {places}."))
        return True

    def _tell(self, taken: str) -> None:
        notices = self._session.opened.notices
        say = self._session.noticed if notices else self._session.remarked
        say.emit("\n".join([taken, *notices]))

    def drop(self, paths: list[Path]) -> None:
        """Opens at once if the names tell every role; otherwise asks."""
        if len(paths) == 1 and is_review(paths[0]) and holds_a_review(paths[0]):
            self.open_review(paths[0])
            return
        if len(paths) == 1 and paths[0].is_dir() and self._open_folder(paths[0], {}):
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
