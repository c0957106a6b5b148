"""What a session needs from whoever runs it: threads, and a place for preferences."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from inspector.core.errors import InputError
from inspector.core.progress import Checkpoint
from inspector.evaluation.batch import Outcome, Restart
from inspector.session.events import Event

T = TypeVar("T")
Work = Callable[[Checkpoint], Iterable[Any]]


class Worker(Protocol):
    """Runs the newest task, and delivers what that yields on the session's own thread."""

    # Its newest task has ended, in whatever way, other than by `cancel`.
    finished: Event

    @property
    def busy(self) -> bool: ...

    def submit(
        self,
        work: Work,
        deliver: Callable[[Any], object],
        fail: Callable[[InputError], object] | None = None,
        delay_seconds: float = 0,
    ) -> None: ...

    def cancel(self) -> None: ...


class WorkerFactory(Protocol):
    def create(self, name: str, background: bool = False) -> Worker:
        """A `background` worker pauses while the sliders move."""


class Preferences(Protocol):
    def get(self, key: str, default: str = "") -> str: ...

    def set(self, key: str, value: str) -> None: ...


def in_batches(items: Iterable[T], seconds: float = 0.2) -> Iterator[list[T]]:
    """Groups quick results, so that the session hears of them a few times a second."""
    batch: list[T] = []
    due = time.monotonic() + seconds / 2
    for item in items:
        batch.append(item)
        if time.monotonic() > due:
            yield batch
            batch = []
            due = time.monotonic() + seconds
    yield batch


def outcome_batches(
    outcomes: Iterable[Outcome[T] | Restart], seconds: float
) -> Iterator[list[Outcome[T]] | Restart]:
    """Like `in_batches`, but a restart comes by itself."""
    for items in in_batches(outcomes, seconds):
        batch: list[Outcome[T]] = []
        for item in items:
            if isinstance(item, Restart):
                batch = []
                yield item
            else:
                batch.append(item)
        yield batch
