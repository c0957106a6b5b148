"""The review file: one JSON document, whose log grows at its end. Any number may share it."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_data_path

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.formats.text import file_errors
from inspector.files.inputs import Inputs
from inspector.files.writing import write_bytes
from inspector.reviewing import earlier_ids
from inspector.reviewing.changes import AnyChange, Correction, Moved, Position, Views
from inspector.reviewing.first_version import migrated
from inspector.reviewing.labels import Labels
from inspector.reviewing.review import Review
from inspector.reviewing.stored_paths import absolute, relative
from inspector.reviewing.stored_views import unpacked

FORMAT = "segmentation-inspector review"
VERSION = 2

_END = b"\n]}\n"
_LARGEST = 2**30  # bytes
_LOCK_SECONDS = 5
# So much of the text before the end tells that a file has only grown since it was read.
_MARK = 200  # bytes
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, zlib.error)


def own_folder() -> Path:
    """Where reviews are kept until the user saves them elsewhere."""
    return user_data_path("segmentation-inspector", appauthor=False) / "reviews"


def holds_a_review(path: Path) -> bool:
    """Sound or not."""
    with suppress(OSError):
        return path.is_file() and f'"{FORMAT}"'.encode() in path.read_bytes()
    return False


def _lines(changes: Iterable[AnyChange]) -> bytes:
    return ",\n".join(json.dumps(msgspec.to_builtins(change)) for change in changes).encode()


class ReviewFile:
    """A review and its file, which need not exist yet. Without `labels` it can only be read."""

    def __init__(self, path: Path, labels: Labels | None = None) -> None:
        self.path = path.absolute()
        self.labels = labels
        self.review = Review()
        # Where the labels were, and the digests of a few; version 1 has neither.
        self.root: Path | None = None
        self.sketch: dict[str, str] = {}
        # It has followed its labels to another place, where they may only have been a copy.
        self.has_moved = False
        # The ids of the samples that have changed since `take_news`.
        self._news: set[str] = set()
        # The ids of what others have added since it was opened.
        self.by_others: set[str] = set()
        # Files whose work this one has taken over, and which are told so when it is next written.
        self._absorbed: list[ReviewFile] = []
        # The file as last seen, and the bytes before its end; None if it cannot be added to.
        self._seen: tuple[int, int, int] | None = None
        self._tail: tuple[int, bytes] | None = None
        self.refresh()
        self.by_others.clear()

    @property
    def inputs(self) -> dict[str, Any]:
        """Keywords of `Inputs`."""
        stored = self.review.stored_inputs
        inputs = {name: absolute(value, self.path) for name, value in stored.items()}
        if self.review.has_strokes_of_all_shapes:
            inputs.setdefault("truth_kind", "objects")
        return inputs

    @cached_property
    def _ids_now(self) -> dict[int, int]:
        return earlier_ids.ids_now(self.inputs)

    def _bring_ids_up_to_date(self) -> None:
        review = self.review
        if review.has_earlier_settings and earlier_ids.names_class_ids(
            View(settings=review.settings)
        ):
            review.settings = earlier_ids.settings_with(self._ids_now, review.settings)
        if review.has_earlier_views and any(map(earlier_ids.names_class_ids, review.views)):
            review.views = tuple(
                earlier_ids.view_with(self._ids_now, view) for view in review.views
            )
        review.has_earlier_settings = review.has_earlier_views = False

    def take_news(self) -> set[str]:
        news = self._news
        self._news = set()
        return news

    def _add(self, changes: Iterable[AnyChange]) -> None:
        self._news.update(filter(None, map(self.review.add, changes)))
        self._bring_ids_up_to_date()

    def _stat(self) -> tuple[int, int, int] | None:
        with suppress(FileNotFoundError, NotADirectoryError):
            found = self.path.stat()
            return found.st_ino, found.st_size, found.st_mtime_ns
        return None

    def refresh(self) -> bool:
        """Takes in what others have written. False if there is nothing."""
        is_first = not self.review.log
        with file_errors(self.path) if self.path.exists() else suppress(FileNotFoundError):
            stat = self._stat()
            if stat == self._seen:
                return False
            if stat is None:
                self._tail = None
            elif not self._read_new_end():
                self._read_whole()
            self._seen = stat
        if not is_first:
            self.follow()
        return True

    def follow(self) -> None:
        """Goes on in the file that the review was last saved as."""
        visited = {self.path}
        while self.review.moved_to:
            target = absolute({"path": self.review.moved_to}, self.path)
            if target in visited or not target.is_file():
                return
            visited.add(target)
            self.path = target
            self._seen = self._stat()
            self._read_whole()

    def _read_new_end(self) -> bool:
        if self._tail is None:
            return False
        end, mark = self._tail
        with self.path.open("rb") as file:
            file.seek(end - len(mark))
            text = file.read()
        if not (text.startswith(mark + b",") and text.endswith(_END)):
            return False
        try:
            new = json.loads(b"[" + text[len(mark) + 1 : -len(_END)] + b"]")
            changes = msgspec.convert(new, list[AnyChange])
            self.by_others.update(change.id for change in changes)
            self._add(changes)
        except _DAMAGE:
            return False
        self._note_tail(end - len(mark), text)
        return True

    def _note_tail(self, start: int, text: bytes) -> None:
        """`text` is the file from `start` on."""
        self._tail = start + len(text) - len(_END), text[: -len(_END)][-_MARK:]

    @property
    def _journal(self) -> Path:
        """Holds the log's old length while a change is being added."""
        return Path(os.path.realpath(self.path)).with_name(f".{self.path.name}.adding")

    def _read_whole(self) -> None:
        with file_errors(self.path, _LARGEST):
            text = self.path.read_bytes()
        stored, is_whole = self._parsed(text)
        known = self.review
        self.review = Review()
        try:
            self._add(self._log_of(stored))
            Inputs(**self.inputs)
        except _DAMAGE as error:
            self.review = known
            raise InputError(
                f"{self.path} is a damaged review file, and is left as it is: {error!r}."
            ) from None
        self.by_others.update(self.review.log.keys() - known.log.keys())
        # A file that was replaced by an older copy does not take the newer work with it.
        lost = [
            change
            for change in known.work_missing_from(self.review)
            if not isinstance(change, Views)
        ]
        self._add(lost)
        self._tail = None
        if is_whole and not lost and stored["version"] == VERSION and text.endswith(_END):
            self._note_tail(0, text)

    def _parsed(self, text: bytes) -> tuple[dict[str, Any], bool]:
        """Also whether it is whole, rather than cut back to before a change that was broken off."""
        try:
            stored = json.loads(text)
            is_whole = True
        except (ValueError, RecursionError) as error:
            try:
                stored = json.loads(text[: int(self._journal.read_text())] + _END)
                is_whole = False
            except (OSError, ValueError):
                raise InputError(f"{self.path} is not valid JSON: {error}.") from None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{self.path} is not a review file.")
        if stored.get("version") not in (1, VERSION):
            raise InputError(
                f"{self.path} is a review of version {stored.get('version')}, which needs a newer "
                "inspector."
            )
        return stored, is_whole

    def _log_of(self, stored: dict[str, Any]) -> list[AnyChange]:
        if stored["version"] == 1:
            inputs = {name: absolute(value, self.path) for name, value in stored["inputs"].items()}
            return migrated(stored, Inputs(**inputs), self.labels)
        self.root = msgspec.convert(absolute(stored["labels"], self.path), Path | None)
        self.sketch = msgspec.convert(stored["digests"], dict[str, str])
        self.has_moved = bool(stored.get("has_moved"))
        log = msgspec.convert(stored["log"], list[AnyChange])
        for correction in (change for change in log if isinstance(change, Correction)):
            for stroke in correction.strokes:
                unpacked(stroke.bits, *stroke.box[2:])
        return log

    def position(self, settings: Settings, sample: str) -> list[AnyChange]:
        """The change, if any, that makes this the place to take the review up again."""
        assert self.labels is not None
        given = self.labels.data.inputs.given()
        inputs = {name: relative(value, self.path) for name, value in given.items()}
        known = self.review
        change = Position(
            inputs=None if inputs == known.stored_inputs and known.log else inputs,
            settings=None if settings == known.settings else asdict(settings),
            sample=None if sample == known.sample else sample,
        )
        return [] if (change.inputs, change.settings, change.sample) == (None,) * 3 else [change]

    def absorb(self, other: ReviewFile) -> None:
        """Takes over another file's work. Nothing is written until the next change."""
        self.copy_work_of(other)
        self._absorbed.append(other)

    def copy_work_of(self, other: ReviewFile) -> None:
        self._add(other.review.work_missing_from(self.review))
        self._tail = None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """With the file as it is now, wherever that is."""
        from filelock import FileLock  # Slow to import, and only a review needs it.

        try:
            if self.path.parent == own_folder():
                self.path.parent.mkdir(parents=True, exist_ok=True)
            while True:
                path = self.path
                with FileLock(self._journal.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                    self.refresh()
                    if self.path == path:
                        yield
                        return
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror or error}.") from None

    def change(self, make: Callable[[], Sequence[AnyChange]]) -> None:
        """`make` sees the review as the file has it now. On return, its changes are on the disk."""
        assert self.labels is not None
        with self._locked():
            changes = make()
            if self._tail is None or self.root != self.labels.root:
                self._write_whole(changes)
            elif changes:
                self._append(changes)
            self._add(changes)
        while self._absorbed:
            with suppress(InputError):
                self._absorbed.pop().hand_over(self)

    def _write_whole(self, changes: Sequence[AnyChange]) -> None:
        assert self.labels is not None
        root = self.labels.root
        sketch = self.labels.sketch
        head = {"format": FORMAT, "version": VERSION}
        self.has_moved |= self.root not in (None, root)
        head |= {"labels": relative(root, self.path), "digests": sketch}
        head |= {"has_moved": self.has_moved}
        log = _lines([*self.review.log.values(), *changes] or [Position()])
        text = json.dumps(head)[:-1].encode() + b', "log": [\n' + log + _END
        write_bytes(self.path, text)
        self.root = root
        self.sketch = sketch
        self._seen = self._stat()
        self._note_tail(0, text)

    def _append(self, changes: Sequence[AnyChange]) -> None:
        assert self._tail is not None
        end, mark = self._tail
        text = b",\n" + _lines(changes) + _END
        self._journal.write_text(str(end))
        with self.path.open("r+b", buffering=0) as file:
            try:
                file.seek(end)
                if file.write(text) < len(text):
                    raise OSError("the disk is full")
                os.fsync(file.fileno())
            except OSError:
                file.seek(end)
                file.write(_END)
                file.truncate()
                raise
        self._journal.unlink()
        self._seen = self._stat()
        self._note_tail(end - len(mark), mark + text)

    def hand_over(self, target: ReviewFile) -> None:
        """Gives `target` all that is here, and sends whoever has this file open after it."""

        def final_entries() -> list[AnyChange]:
            if self.path == target.path:
                return []
            target.change(lambda: self.review.work_missing_from(target.review))
            target.by_others |= self.by_others
            return [Moved(path=relative(target.path, self.path)["path"])]

        self.change(final_entries)


def existing_review(path: Path, labels: Labels | None = None) -> ReviewFile:
    with file_errors(path):
        return ReviewFile(path, labels)
