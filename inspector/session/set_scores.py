"""The whole data set, scored in the background."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.evaluation.batch import Outcome, gather, outcomes
from inspector.evaluation.summary import Result, SampleResult, score_sample, summarise
from inspector.files.dataset import DataSet
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker, in_batches
from inspector.session.state import Session, single_shot

# More outcomes, or None at the end; and now and then the summary so far.
News = tuple[list[Outcome[SampleResult]] | None, Result | None]


@dataclass(frozen=True)
class _Subject:
    data: DataSet
    settings: Settings
    names: tuple[str, ...]


def _score(subject: _Subject, checkpoint: Checkpoint) -> Iterator[News]:
    data, due = subject.data, 0.0
    done: dict[str, Outcome[SampleResult]] = {}

    def summary() -> Result:
        rows, problems = gather(data, done)
        reading = data.encoding(checkpoint)
        return summarise(
            list(rows.values()), subject.names, subject.settings, reading, data.total, problems
        )

    work = partial(score_sample, subject.names)
    for batch in in_batches(outcomes(data, subject.settings, work, checkpoint=checkpoint), 0.3):
        done |= {outcome.name: outcome for outcome in batch}
        is_due, started = time.monotonic() > due, time.monotonic()
        yield batch, summary() if is_due else None
        # Summing up ten thousand rows takes a while; it gets a tenth of the time at most.
        due = started + 10 * (time.monotonic() - started) if is_due else due
    yield None, summary()


class SetScores(QObject):
    changed = Signal()
    # A message that the reading has changed.
    reread = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._subject: _Subject | None = None
        self.lane = LatestOnlyWorker(self, calm=session.calm)
        self.outcomes: dict[str, Outcome[SampleResult]] = {}
        # The rows that are of the current settings; the others look pending.
        self.fresh: set[str] = set()
        self.summary: Result | None = None
        self.is_complete = self.is_stopped = False
        self._start_soon = single_shot(self, 250, self.start)
        session.request_changed.connect(self._follow)

    @property
    def is_wanted(self) -> bool:
        """Labels alone have no scores, but their reading too must be that of the whole set."""
        return self._session.opened.data.total > 1

    def _follow(self) -> None:
        session, old = self._session, self._subject
        data = session.opened.data
        self._subject = _Subject(data, session.view.settings, session.metric_names)
        if "prediction" not in data.sides:
            self._subject = _Subject(data, Settings(), ())
        if self._subject == old:
            return
        self.lane.cancel()
        is_new_set = old is None or old.data is not self._subject.data
        if is_new_set:
            self.outcomes, self.summary, self.is_stopped = {}, None, False
        was_fresh, self.fresh, self.is_complete = bool(self.fresh), set(), False
        if self.is_wanted and not self.is_stopped:
            self._start_soon.start()
        if was_fresh or is_new_set or (old and old.names != self._subject.names):
            self.changed.emit()

    def start(self) -> None:
        assert self._subject is not None
        self.is_stopped = False
        if self.is_wanted:
            self.fresh = set()
            self.lane.submit(partial(_score, self._subject), self._add, self._fail)
            self.changed.emit()

    def stop(self) -> None:
        self._start_soon.stop()
        self.lane.cancel()
        self.is_stopped = True
        self.changed.emit()

    def _add(self, news: News) -> None:
        batch, summary = news
        self.outcomes |= {outcome.name: outcome for outcome in batch or ()}
        self.fresh |= {outcome.name for outcome in batch or ()}
        self.summary = self.summary if summary is None else summary
        if batch is None:
            self._finish()
        self.changed.emit()

    def _fail(self, error: InputError) -> None:
        self.stop()
        self._session.failed.emit(error, lambda options: self._session.navigator.reopen(**options))

    def _finish(self) -> None:
        self.is_complete, opened = True, self._session.opened
        reading, settings = opened.data.encoding(), self._session.view.settings
        if str(reading) != str(opened.encoding):
            self.reread.emit(f"The other files changed the reading; all is rescored as {reading}.")
        elif (
            reading.default_focus != opened.encoding.default_focus and settings.focus_class is None
        ):
            name = reading.classes.name(reading.default_focus)
            self.reread.emit(f"The focus is now on {name}, the whole set's commonest class.")
        if reading != opened.encoding:
            self._session.navigator.reload()
