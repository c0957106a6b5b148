"""Noticing that the files on show have been rewritten, as a training run does."""

import time
from contextlib import suppress
from pathlib import Path

from inspector.session.events import Event
from inspector.session.navigation import Navigator
from inspector.session.state import ViewState


class FileWatch:
    def __init__(self, state: ViewState, navigator: Navigator) -> None:
        self._state = state
        self._navigator = navigator
        self.rewritten = Event()
        self._begin()
        state.data_changed.connect(self._begin)

    def _begin(self) -> None:
        self._read_at = time.time_ns()
        # By sample's name: when its files were last written, as far as was seen.
        self._written: dict[str, int] = {}

    def check(self) -> None:
        entry = self._state.opened.entry
        if self._state.loading is not None:
            return
        paths = (source for source in entry.sources.values() if isinstance(source, Path))
        with suppress(OSError):
            written = max((path.stat().st_ctime_ns for path in paths), default=0)
            known = self._written.get(entry.name)
            self._written[entry.name] = written
            if written > self._read_at if known is None else written != known:
                self._read_at = time.time_ns()
                self._navigator.reload()
                self.rewritten.emit()
