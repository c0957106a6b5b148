"""A worker thread with one waiting slot."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from inspector.core.errors import Cancelled, InputError

Checkpoint = Callable[[], None]


@dataclass(eq=False)
class _Task:
    work: Callable[[Checkpoint], Iterable[Any]]
    deliver: Callable[[Any], None]
    fail: Callable[[InputError], None] | None
    cancelled: bool = False
    started: float = 0.0


class LatestOnlyWorker(QObject):
    """Runs the newest task. What the task yields is delivered on the UI thread.

    Work in hand is given `grace_seconds` seconds to finish when a newer task is waiting, so that
    results keep coming during a drag. With `calm`, the lane works only while that is set.
    """

    _posted = Signal(object)
    idle = Signal()

    def __init__(
        self, parent: QObject, grace_seconds: float = 0, calm: threading.Event | None = None
    ) -> None:
        super().__init__(parent)
        self._grace_seconds, self._calm = grace_seconds, calm
        self._changed = threading.Condition()
        self._waiting: _Task | None = None
        self._running: _Task | None = None
        # The newest task, until its last result has been delivered.
        self._newest: _Task | None = None
        self._thread: threading.Thread | None = None
        self._closed = False
        # How long the last task took.
        self.last_seconds = 0.0
        self._posted.connect(self._receive)

    @property
    def busy(self) -> bool:
        return self._newest is not None

    @property
    def has_waiting(self) -> bool:
        return self._waiting is not None

    def submit(
        self,
        work: Callable[[Checkpoint], Iterable[Any]],
        deliver: Callable[[Any], None],
        fail: Callable[[InputError], None] | None = None,
    ) -> None:
        if self._closed:
            return
        if not self._grace_seconds:
            self.cancel()
        with self._changed:
            self._waiting = self._newest = _Task(work, deliver, fail)
            self._changed.notify_all()
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="inspector-lane", daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        with self._changed:
            for task in filter(None, (self._running, self._newest)):
                task.cancelled = True
            self._waiting = self._newest = None

    def close(self) -> None:
        self.cancel()
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def join(self) -> None:
        if self._thread is not None:
            self._thread.join()

    def _checkpoint(self) -> None:
        task = self._running
        assert task is not None
        while self._calm and not task.cancelled and not self._calm.wait(0.05):
            pass
        if task.cancelled or (
            self._waiting and time.monotonic() > task.started + self._grace_seconds
        ):
            raise Cancelled

    def _run(self) -> None:
        # With few cores, the UI thread must not queue behind the workers.
        if sys.platform == "linux":
            os.nice(4)  # There it is the thread's own, and Qt's priorities have no effect.
        else:
            QThread.currentThread().setPriority(QThread.Priority.LowPriority)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                self._running, self._waiting = self._waiting, None
            if self._running is None:
                return
            self._do(self._running)
            self._running = None

    def _do(self, task: _Task) -> None:
        task.started = time.monotonic()
        try:
            for result in task.work(self._checkpoint):
                self._posted.emit((task, False, result))
            self._posted.emit((task, True, None))
        except Cancelled:
            return
        except Exception as error:
            self._posted.emit((task, True, error))
        finally:
            self.last_seconds = time.monotonic() - task.started

    def _receive(self, message: tuple[_Task, bool, Any]) -> None:
        task, is_last, content = message
        if task.cancelled or self._closed:
            return
        if not is_last:
            task.deliver(content)
            return
        if task is self._newest:
            self._newest = None
        if isinstance(content, InputError) and task.fail:
            task.fail(content)
            content = None
        if not self.busy:
            self.idle.emit()
        if content is not None:
            raise content


def in_batches(items: Iterable[Any], seconds: float = 0.2) -> Iterable[list[Any]]:
    """Groups quick results, so that the UI thread hears of them a few times a second."""
    batch, due = [], time.monotonic() + seconds / 2
    for item in items:
        batch.append(item)
        if time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + seconds
    yield batch
