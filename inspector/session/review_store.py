"""The open set's review file. Nothing counts as done until it is on the disk."""

from __future__ import annotations

import getpass
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.export.targets import check_target
from inspector.reviewing import finding
from inspector.reviewing.changes import AnyChange
from inspector.reviewing.corrections import notices_of
from inspector.reviewing.file import ReviewFile, existing_review, own_folder
from inspector.reviewing.labels import Labels
from inspector.reviewing.review import Review
from inspector.session.events import Event
from inspector.session.services import Preferences
from inspector.session.state import ViewState


class ReviewStore:
    def __init__(self, state: ViewState, preferences: Preferences) -> None:
        self._state = state
        self._preferences = preferences
        # With the ids of the samples whose work has changed.
        self.changed = Event()
        self.labels = Labels(state.opened.data)
        self.file = ReviewFile(own_folder() / "none", self.labels)
        # Something has been saved in it, or it was opened by name.
        self.is_in_use = False
        self._truth: object = None
        state.data_changed.connect(self._follow)

    @property
    def review(self) -> Review:
        return self.file.review

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def reviewer(self) -> str:
        with suppress(OSError, KeyError):
            return self._preferences.get("reviewer") or getpass.getuser()
        return ""

    def set_reviewer(self, name: str) -> None:
        self._preferences.set("reviewer", name.strip())
        self.changed.emit(set())

    def _follow(self) -> None:
        """The review stays through a reload or another model, and ends with other labels."""
        self.labels = Labels(self._state.opened.data)
        truth = self.labels.root or self.labels.sketch
        if truth == self._truth:
            self.file.labels = self.labels
            self.changed.emit(set(self.review.samples))
            return
        self._truth = truth
        self._open(lambda: finding.review_of(self.labels))
        self.is_in_use = False

    def attach(self, path: Path) -> None:
        self._open(lambda: existing_review(path, self.labels))
        self.is_in_use = True

    def _open(self, find: Callable[[], ReviewFile]) -> None:
        before = set(self.review.samples)
        try:
            self.file = find()
        except InputError as error:
            self.file = ReviewFile(finding.new_path(self.labels), self.labels)
            self._state.fail(error)
        self.changed.emit(before | self.file.take_news())

    def notices(self) -> list[str]:
        """Of the sample on show."""
        return notices_of(self.review, self.labels, [self._state.opened.entry.id])

    def refresh(self) -> None:
        """Takes in what other windows have done. If this fails, the next change will say so."""
        with suppress(InputError):
            if self.file.refresh():
                self.changed.emit(self.file.take_news())

    def signature(self, sample: str) -> dict[str, Any]:
        """What every piece of work begins with."""
        return {"sample": sample, "digest": self.labels.digest(sample), "reviewer": self.reviewer}

    def change(self, make: Callable[[], Sequence[AnyChange]]) -> bool:
        """False, with a message, if it could not be saved; then it has not happened."""
        try:
            self._write(make)
        except InputError as error:
            self._state.report(f"Not saved: {error} Use File, Save review as.")
            return False
        self.is_in_use = True
        self.changed.emit(self.file.take_news())
        return True

    def _write(self, make: Callable[[], Sequence[AnyChange]]) -> None:
        view = self._state.view
        sample = self.labels.id_of(view.sample)
        self.file.change(lambda: [*self.file.position(view.settings, sample), *make()])

    def save_position(self) -> None:
        """Settings and the open sample. If this fails, the next verdict will say so."""
        self.refresh()
        if self.is_in_use:
            with suppress(InputError):
                self._write(list)

    def save_as(self, path: Path) -> bool:
        if path.absolute() != self.path:
            check_target(path, [".json"], self.labels.data)
            self.file = finding.save_as(self.file, path)
        return self.change(list)

    def release(self) -> None:
        self.file.labels = None
        del self.labels
