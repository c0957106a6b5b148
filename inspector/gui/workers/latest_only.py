"""A worker thread with one waiting slot."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from inspector.core.errors import Cancelled, InputError
from inspector.session.events import Event
from inspector.session.services import Work

_log = logging.getLogger(__name__)

_NICENESS = 4
_PAUSE_SECONDS = 0.05


@dataclass(eq=False)
class _Task:
    work: Work
    deliver: Callable[[Any], object]
    fail: Callable[[InputError], object] | None
    # By `time.monotonic`.
    not_before: float
    # The worker's, when it was submitted.
    generation: int
    started: float = 0.0


class LatestOnlyWorker(QObject):
    """Runs the newest task. What the task yields is delivered on the UI thread.

    Work in hand is given `grace_seconds` to finish when a newer task is waiting, so that results
    keep coming during a drag. With `idle`, the worker runs only while that is set.
    """

    _posted = Signal(object)
    # How far long work is, in a line.
    progressed = Signal(str)

    def __init__(
        self,
        parent: QObject,
        name: str,
        grace_seconds: float = 0,
        idle: threading.Event | None = None,
    ) -> None:
        super().__init__(parent)
        self.finished = Event()
        self._name = name
        self._grace_seconds = grace_seconds
        self._idle = idle
        self._changed = threading.Condition()
        self._waiting: _Task | None = None
        self._running: _Task | None = None
        # The newest task, until its last result has been delivered.
        self._newest: _Task | None = None
        self._thread: threading.Thread | None = None
        self._closed = False
        # Cancelling ends a generation of tasks, with any results that are on their way.
        self._generation = 0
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
        work: Work,
        deliver: Callable[[Any], object],
        fail: Callable[[InputError], object] | None = None,
        delay_seconds: float = 0,
    ) -> None:
        if self._closed:
            return
        if not self._grace_seconds:
            self.cancel()
        with self._changed:
            self._waiting = self._newest = _Task(
                work, deliver, fail, time.monotonic() + delay_seconds, self._generation
            )
            self._changed.notify_all()
        if self._thread is None:
            self._thread = threading.Thread(
                target=self._run, name=f"inspector {self._name}", daemon=True
            )
            self._thread.start()

    def cancel(self) -> None:
        with self._changed:
            self._generation += 1
            self._waiting = self._newest = None

    def close(self) -> None:
        self.cancel()
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def join(self) -> None:
        if self._thread is not None:
            self._thread.join()

    def _is_cancelled(self, task: _Task) -> bool:
        return task.generation != self._generation

    def _checkpoint(self, news: str = "") -> None:
        task = self._running
        assert task is not None
        while self._idle and not self._is_cancelled(task) and not self._idle.wait(_PAUSE_SECONDS):
            pass
        if self._is_cancelled(task) or (
            self._waiting and time.monotonic() > task.started + self._grace_seconds
        ):
            raise Cancelled
        if news:
            self.progressed.emit(news)

    def _run(self) -> None:
        # With few cores, the UI thread must not queue behind the workers.
        if sys.platform == "linux":
            os.nice(_NICENESS)  # There it is the thread's own, and Qt's priorities have no effect.
        else:
            QThread.currentThread().setPriority(QThread.Priority.LowPriority)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
                if self._waiting and (early := self._waiting.not_before - time.monotonic()) > 0:
                    self._changed.wait(early)
                    continue
                self._running = self._waiting
                self._waiting = None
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
            _log.debug("%s took %.0f ms", self._name, 1000 * (time.monotonic() - task.started))
        except Cancelled:
            _log.debug("%s gave way to a newer task", self._name)
        except Exception as error:
            self._posted.emit((task, True, error))
        finally:
            self.last_seconds = time.monotonic() - task.started

    def _receive(self, message: tuple[_Task, bool, Any]) -> None:
        task, is_last, content = message
        if self._is_cancelled(task) or self._closed:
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
            self.finished.emit()
        if content is not None:
            raise content


class WorkerPool(QObject):
    """All the workers of one window."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Set while the sliders rest.
        self.idle = threading.Event()

    def create(
        self, name: str, background: bool = False, grace_seconds: float = 0
    ) -> LatestOnlyWorker:
        return LatestOnlyWorker(self, name, grace_seconds, self.idle if background else None)

    def close(self) -> None:
        workers = self.findChildren(LatestOnlyWorker)
        for worker in workers:
            worker.close()
        for worker in workers:
            worker.join()
