"""Keeping the session's numbers and layers up with its request."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Qt

from inspector.core.errors import Cancelled
from inspector.core.progress import Checkpoint
from inspector.gui.widgets.basic import single_shot
from inspector.gui.workers.latest_only import LatestOnlyWorker, WorkerPool
from inspector.scores.registry import SCORES
from inspector.session.request import Request
from inspector.session.state import ViewState
from inspector.session.view_results import PACES, LayerResult, compute

# A mouse reports faster than frames are painted; work for each report would only slow them. So
# the next request waits for the last one's scores, but no longer than this.
_THROTTLE_MS = 24
# Values look pending after this long, and background work goes on after this long a rest.
_OVERDUE_MS = 120
_REST_MS = 120
# Slow scores that are done within this are waited for, which saves painting twice.
_NEARLY_QUICK_SECONDS = 0.03
_ONE_FRAME_MS = 16
_GRACE_SECONDS = 1.5


class LiveResults(QObject):
    def __init__(self, state: ViewState, pool: WorkerPool) -> None:
        super().__init__(pool)
        self._state = state
        self._idle = pool.idle
        self._workers = {
            pace: pool.create(f"{pace} scores", grace_seconds=_GRACE_SECONDS) for pace in PACES
        }
        self._is_request_pending = False
        # Set once a picture has been drawn since the last request went out.
        self._drawn = threading.Event()
        self._show_soon = single_shot(self, 0, state.results_changed.emit)
        self._overdue_soon = single_shot(self, _OVERDUE_MS, state.mark_overdue)
        self._rest_soon = single_shot(self, _REST_MS, self._idle.set)
        self._throttle = single_shot(self, 0, self._submit)
        self._throttle.setTimerType(Qt.TimerType.PreciseTimer)
        for worker in self._workers.values():
            worker.finished.connect(self._check_done)
            worker.progressed.connect(self._show_progress)
        state.sample_changed.connect(self._cancel)
        state.request_changed.connect(self._follow)
        state.loading_changed.connect(self._expect_delay)
        state.loading_changed.connect(self._check_done)

    def end_throttle(self) -> None:
        """All is painted, so the next change need not wait."""
        self._throttle.stop()

    def note_drawn(self) -> None:
        self._drawn.set()

    def _cancel(self) -> None:
        self._is_request_pending = True
        for worker in self._workers.values():
            worker.cancel()

    def _follow(self) -> None:
        self._idle.clear()
        self._rest_soon.stop()
        self._is_request_pending = True
        if not self._throttle.isActive():
            self._throttle.start(0)  # Changes made in one go are worked out once.
        self._expect_delay()

    def _expect_delay(self) -> None:
        if not self._state.is_settled and not self._overdue_soon.isActive():
            self._overdue_soon.start()

    def _submit(self) -> None:
        if not self._is_request_pending:
            return
        self._is_request_pending = False
        request = self._state.request
        is_first = not self._state.results.all()
        has_optional = any(SCORES[key].optional for key in request.cards)
        masks_made = threading.Event()
        self._drawn.clear()
        for pace, worker in self._workers.items():
            if pace != "optional" or has_optional or worker.busy:
                work = partial(_work, request, pace, is_first, masks_made, self._drawn, worker)
                worker.submit(work, self._receive, self._state.fail)
        self._throttle.start(_THROTTLE_MS)

    def _receive(self, batch: list[LayerResult]) -> None:
        self._state.add_results(batch)
        if batch[-1].pace == "slow":
            self._overdue_soon.start()
        is_worth_a_wait = self._workers["slow"].last_seconds <= _NEARLY_QUICK_SECONDS
        if not (is_worth_a_wait and self._state.results.is_stale(batch[-1].request)):
            self._show_soon.start(0)
            return
        self._state.results_begun.emit()
        if not self._show_soon.isActive():
            self._show_soon.start(_ONE_FRAME_MS)

    def _show_progress(self, news: str) -> None:
        if not self._state.is_closed:
            self._state.progress = news
            self._state.results_changed.emit()

    def _check_done(self) -> None:
        if any(worker.busy for worker in self._workers.values()):
            return
        if self._is_request_pending:
            self._throttle.start(0)
            return
        if self._state.loading is None:
            self._show_soon.stop()
            self._overdue_soon.stop()
            self._rest_soon.start()
        self._state.finish_computing()


def _work(
    request: Request,
    pace: str,
    is_first: bool,
    masks_made: threading.Event,
    drawn: threading.Event,
    worker: LatestOnlyWorker,
    checkpoint: Checkpoint,
) -> Iterator[list[LayerResult]]:
    if pace != "quick":
        # A head start for the quick scores, whose masks the others then find in the cache.
        masks_made.wait(_NEARLY_QUICK_SECONDS)
        if worker.last_seconds > _OVERDUE_MS / 1000:
            # Long work is hardly later for this, and leaves the cores to the quick layers' drawing.
            drawn.wait(_NEARLY_QUICK_SECONDS)
    batch = []
    is_estimate = False
    for result in compute(request, pace, checkpoint, live=True):
        masks_made.set()
        batch.append(result)
        is_estimate |= result.is_estimate
        # A sample's first scores can be seconds apart, as kernels compile.
        if is_first or (pace == "slow" and result.layers):
            yield batch
            batch = []
    masks_made.set()
    if batch:
        yield batch

    def give_way(news: str = "") -> None:
        checkpoint(news)
        if worker.has_waiting:
            raise Cancelled

    if is_estimate:
        yield list(compute(request, pace, give_way))
