"""The whole data set, scored in the background."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from inspector.core.errors import InputError
from inspector.core.progress import Checkpoint
from inspector.core.settings import Settings
from inspector.evaluation.batch import Outcome, Restart, check_something_loaded, gather, outcomes
from inspector.evaluation.result import ModelRows, Result, check_units, result_of, sample_scorer
from inspector.files.dataset import DataSet
from inspector.files.subject import subject_of
from inspector.session.job import Job
from inspector.session.navigation import Navigator
from inspector.session.services import Work, Worker, outcome_batches
from inspector.session.state import ViewState

# Summing up ten thousand rows takes a while; it gets this share of the time at most.
_SHARE_FOR_SUMMING_UP = 0.1


class _News(NamedTuple):
    outcomes: list[Outcome[ModelRows]]
    summary: Result | None
    is_last: bool = False


def _score(
    data: DataSet, settings: Settings, names: tuple[str, ...], checkpoint: Checkpoint
) -> Iterator[_News | Restart]:
    done: dict[str, Outcome[ModelRows]] = {}

    def summary() -> Result:
        rows, problems = gather(data, done)
        encoding = data.detect(checkpoint)
        return result_of(
            rows.values(),
            data.models,
            names,
            settings,
            encoding,
            data.total,
            problems,
            subject=subject_of(data, settings, None, checkpoint),
        )

    due = 0.0
    for batch in outcome_batches(
        outcomes(data, settings, sample_scorer(names), None, checkpoint), 0.3
    ):
        if isinstance(batch, Restart):
            done.clear()
            yield batch
            continue
        done |= {outcome.name: outcome for outcome in batch}
        started = time.monotonic()
        if started < due:
            yield _News(batch, None)
            continue
        yield _News(batch, summary())
        due = started + (time.monotonic() - started) / _SHARE_FOR_SUMMING_UP
    check_something_loaded(data, done)
    check_units(data, settings, names)
    yield _News([], summary(), is_last=True)


class SetScores(Job):
    delay_seconds = 0.25

    def __init__(self, state: ViewState, worker: Worker, navigator: Navigator) -> None:
        super().__init__(state, worker)
        self._navigator = navigator
        self.outcomes: dict[str, Outcome[ModelRows]] = {}
        # The rows that are of the current settings; the others look pending.
        self.fresh: set[str] = set()
        self.summary: Result | None = None
        self.is_complete = False
        state.data_changed.connect(self._forget)

    @property
    def is_a_set(self) -> bool:
        return self.state.opened.data.total > 1

    def _forget(self) -> None:
        self.outcomes = {}
        self.summary = None
        self.is_wanted = True
        self.clear()
        self.changed.emit()

    def inputs(self) -> object:
        return self._arguments() if self.is_a_set else None

    def _arguments(self) -> tuple[DataSet, Settings, tuple[str, ...]]:
        data = self.state.opened.data
        if not data.models:
            # Labels alone have no scores, but their encoding too must be that of the whole set.
            return data, Settings(), ()
        return data, self.state.view.settings, self.state.request.metric_names

    def clear(self) -> None:
        self.fresh = set()
        self.is_complete = False

    def work(self) -> Work:
        return partial(_score, *self._arguments())

    def add(self, news: _News) -> None:
        self.outcomes |= {outcome.name: outcome for outcome in news.outcomes}
        self.fresh |= {outcome.name for outcome in news.outcomes}
        if news.summary is not None:
            self.summary = news.summary
        if news.is_last:
            self.is_complete = True
            self._follow_encoding()
        if self.state.opened.subject_under(self.state.view.settings) != self.state.subject:
            self.state.change()

    def fail(self, error: InputError) -> None:
        self.is_wanted = False
        self.state.failed.emit(error, self._navigator.attempt())

    def _follow_encoding(self) -> None:
        old = self.state.opened.encoding
        new = self.state.opened.data.encoding
        if str(new) != str(old):
            self.state.noticed.emit(
                f"The other files changed the reading; all is rescored as {new}."
            )
        elif (
            new.default_focus != old.default_focus and self.state.view.settings.focus_class is None
        ):
            name = new.classes.name(new.default_focus)
            self.state.noticed.emit(f"The focus is now on {name}, the whole set's commonest class.")
        if not new.is_same(old):
            self._navigator.reload()
