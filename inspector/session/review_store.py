"""The open set's review file. Nothing counts as done until it is on the disk."""

from __future__ import annotations

import hashlib
import json
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from inspector.core.errors import InputError
from inspector.core.sample import Patch
from inspector.files.writing import check_output
from inspector.reviewing.file import Review, change_review, read_review, same_patch
from inspector.session.events import Event
from inspector.session.services import Preferences
from inspector.session.state import ViewState


def own_folder() -> Path:
    return user_data_path("segmentation-inspector", appauthor=False) / "reviews"


def _default_path(labels: object) -> Path:
    """The same labels always get the same file, so that a review is found again by itself."""
    text = json.dumps(labels, default=str) if labels else secrets.token_hex()
    return own_folder() / f"review-{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"


class ReviewStore:
    def __init__(self, state: ViewState, preferences: Preferences) -> None:
        self._state = state
        self._preferences = preferences
        self.changed = Event()
        self.path = Path()
        self.review = Review()
        # Something has been saved in it, or it was opened by name.
        self.is_in_use = False
        self._labels: object = None
        self._default = Path()
        self._undo: list[Callable[[Review], Review]] = []
        state.data_changed.connect(self._follow)

    def _follow(self) -> None:
        """The review stays through a reload or another model, and ends with other labels."""
        inputs = self._state.opened.data.inputs
        if (labels := inputs.labels_path or id(inputs.truth)) != self._labels:
            self._labels = labels
            self._default = _default_path(inputs.labels_path)
            self.attach(self._moved_to() or self._default)
            self.is_in_use = False

    def _moved_to(self) -> Path | None:
        """Where Save review as has put this set's review, if it is still there."""
        moved = Path(self._preferences.get(f"moved/{self._default.stem}"))
        return moved if moved.is_file() else None

    def attach(self, path: Path) -> None:
        self.path = path.absolute()
        self.review = Review()
        self._undo = []
        self.is_in_use = True
        try:
            self.review = read_review(path) if path.exists() else Review()
        except InputError as error:
            self._state.fail(error)
        self.changed.emit()

    def change(
        self, change: Callable[[Review], Review], undo: Callable[[Review], Review] | None = None
    ) -> bool:
        """False, with a message, if it could not be saved; then it has not happened."""
        try:
            self.review = self._write(self.path, change)
        except InputError as error:
            self._state.report(f"Not saved: {error} Use File, Save review as.")
            return False
        self.is_in_use = True
        self._undo += [undo] if undo else []
        self.changed.emit()
        return True

    def _write(self, path: Path, change: Callable[[Review], Review]) -> Review:
        view = self._state.view
        inputs = self._state.opened.data.inputs.given()
        position: dict[str, Any] = {
            "inputs": inputs,
            "settings": view.settings,
            "sample": view.sample,
        }
        if path == self._default:
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"{path.parent} cannot be made: {error.strerror}.") from None
        return change_review(path, self.review, lambda review: replace(change(review), **position))

    def save_position(self) -> None:
        """Settings and the open sample. If this fails, the next verdict will say so."""
        view = self._state.view
        if self.is_in_use and (view.settings, view.sample) != (
            self.review.settings,
            self.review.sample,
        ):
            try:
                self.review = self._write(self.path, lambda review: review)
            except InputError:
                return
            self.changed.emit()

    def undo(self) -> bool:
        done = bool(self._undo) and self.change(self._undo[-1])
        del self._undo[len(self._undo) - done :]
        return done

    def add_label_edit(self, sample: str, patch: Patch) -> bool:
        def edited(change: Callable[[list[Patch]], list[Patch]], review: Review) -> Review:
            edits = tuple(change(list(review.label_edits.get(sample, ()))))
            return replace(review, label_edits=review.label_edits | {sample: edits})

        def without(edits: list[Patch]) -> list[Patch]:
            last = max((i for i, other in enumerate(edits) if same_patch(other, patch)), default=-1)
            return [other for i, other in enumerate(edits) if i != last]

        return self.change(
            lambda r: edited(lambda edits: [*edits, patch], r), lambda r: edited(without, r)
        )

    def save_as(self, path: Path) -> None:
        check_output(path, [".json"], self._state.opened.data.is_input)
        if path.exists() and path.absolute() != self.path:
            raise InputError(f"{path} exists and may hold other work; choose a new name.")
        self.review = self._write(path, lambda review: review)
        self.path = path.absolute()
        self.is_in_use = True
        self._preferences.set(f"moved/{self._default.stem}", str(self.path))
        self.changed.emit()
