"""Background work that starts again whenever its inputs change."""

from abc import ABC, abstractmethod
from typing import Any

from inspector.core.errors import InputError
from inspector.evaluation.batch import Restart
from inspector.session.events import Event
from inspector.session.services import Work, Worker
from inspector.session.state import ViewState


class Job(ABC):
    """It works only while it is wanted, and keeps its findings for as long as they hold."""

    # During a drag, nothing is started that the next move would cancel.
    delay_seconds = 0.0

    def __init__(self, state: ViewState, worker: Worker) -> None:
        self.state = state
        self.changed = Event()
        self.is_wanted = False
        self._worker = worker
        self._inputs: object = None
        self._has_started = False
        worker.finished.connect(self.finish)
        state.request_changed.connect(self._follow)

    @abstractmethod
    def inputs(self) -> object:
        """All that the findings depend on; None where there is nothing to find."""

    @abstractmethod
    def clear(self) -> None:
        """Drops the findings, or marks them as old."""

    @abstractmethod
    def work(self) -> Work:
        """What the worker is to run. It must not touch the state."""

    @abstractmethod
    def add(self, news: Any) -> None:
        """Takes one thing that the work has yielded."""

    def finish(self) -> None:
        self.changed.emit()

    def fail(self, error: InputError) -> None:
        self.state.fail(error)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def want(self, wanted: bool) -> None:
        self.is_wanted = wanted
        if not wanted and self.busy:
            self._worker.cancel()
            self._has_started = False
        self._follow(at_once=True)
        self.changed.emit()

    def restart(self) -> None:
        self.release()
        self._follow()

    def _follow(self, at_once: bool = False) -> None:
        inputs = self.inputs()
        is_outdated = inputs != self._inputs
        if is_outdated:
            self._inputs = inputs
            self._worker.cancel()
            self._has_started = False
        is_due = self.is_wanted and inputs is not None and not self._has_started
        if not (is_outdated or is_due):
            return
        self.clear()
        if is_due:
            self._has_started = True
            delay = 0 if at_once else self.delay_seconds
            self._worker.submit(self.work(), self._deliver, self.fail, delay)
        if self.is_wanted:
            self.changed.emit()

    def _deliver(self, news: Any) -> None:
        if isinstance(news, Restart):
            self.clear()
        else:
            self.add(news)
        self.changed.emit()

    def release(self) -> None:
        self._inputs = None
