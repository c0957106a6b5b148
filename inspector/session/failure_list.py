"""The failures of the sample on show, and which of them is looked at."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from inspector.core.errors import InputError, Unscorable
from inspector.core.evaluator import Checkpoint
from inspector.core.layers import HIGHLIGHT, Lines
from inspector.core.sample import Patch
from inspector.diagnosis import failures
from inspector.diagnosis.failures import Failure
from inspector.export.crops import region_around
from inspector.session.job import Job
from inspector.session.request import Request
from inspector.session.services import Work, Workers, in_batches
from inspector.session.state import ViewState
from inspector.session.style import Ring

# In pixels. Within a smaller ring, the failure's line would only hide it.
_REACH_FOR_A_LINE = 12


def _list(
    request: Request, kind: str, checkpoint: Checkpoint
) -> Iterator[tuple[int, list[Failure]]]:
    case = request.case(checkpoint).variant()
    try:
        found = failures.find(case, kind)
    except Unscorable as reason:
        raise InputError(f"No failures are listed, as {reason}.") from None
    for batch in in_batches(failures.measured(case, failure) for failure in found):
        yield len(found), batch


class FailureList(Job):
    delay_seconds = 0.15

    def __init__(self, state: ViewState, workers: Workers) -> None:
        super().__init__(state, workers.create("failures", background=True))
        self._mender = workers.create("mending")
        self.kind = failures.KINDS[0]
        # A score's name or "size"; None for the usual order.
        self._ranked_by: str | None = None
        self.found: list[Failure] = []
        # How many there are to measure, once that is known; or why there are none.
        self.total: int | None = None
        self.refusal = ""
        self.current: Failure | None = None
        # The costliest was asked for before the ranking was final.
        self._wants_first = False

    def inputs(self) -> object:
        request = self.state.request
        view = self.state.view
        return request.sample, view.model, view.settings, view.edits, request.truth_edits, self.kind

    def clear(self) -> None:
        self.found = []
        self.total = None
        self.refusal = ""
        if self.current is not None:
            self.current = None
            self.state.set_style(ring=None)

    def work(self) -> Work:
        return partial(_list, self.state.request, self.kind)

    def add(self, news: tuple[int, list[Failure]]) -> None:
        self.total, batch = news
        self.found += batch
        if self._wants_first and self.found and self.current is None:
            self._show(self.ranked[0])

    def finish(self) -> None:
        if self._wants_first and self.found:
            self._show(self.ranked[0])
        self._wants_first = False
        super().finish()

    def fail(self, error: InputError) -> None:
        self.refusal = str(error)

    @property
    def gain_names(self) -> tuple[str, ...]:
        return tuple(self.found[0].gains) if self.found else ()

    @property
    def ranked_by(self) -> str:
        if self._ranked_by in ("size", *self.gain_names):
            return self._ranked_by
        return self.gain_names[0] if self.gain_names and self.found[0].run else "size"

    @property
    def ranked(self) -> list[Failure]:
        return failures.ranked(self.found, self.ranked_by)

    @property
    def can_mend(self) -> bool:
        return self.current is not None and bool(self.current.gains)

    def set_kind(self, kind: str) -> None:
        self.kind = kind
        self.want(True)

    def rank_by(self, name: str) -> None:
        self._ranked_by = name
        self.changed.emit()

    def step(self, by: int) -> None:
        self.want(True)
        ranked = self.ranked
        if self.current is not None:
            self.pick(ranked[(ranked.index(self.current) + by) % len(ranked)])
            return
        self._wants_first = self.busy
        if ranked:
            self._show(ranked[0])

    def pick(self, failure: Failure) -> None:
        self._wants_first = False
        self._show(failure)

    def _show(self, failure: Failure) -> None:
        self.current = failure
        rows, columns = failure.box
        centre = (columns.start + columns.stop) / 2, (rows.start + rows.stop) / 2
        reach = math.hypot(columns.stop - columns.start, rows.stop - rows.start) / 2
        line = None
        if failure.run and reach > _REACH_FOR_A_LINE:
            line = Lines("", HIGHLIGHT, failure.run.segments, width=2)
        self.state.show_region(region_around(centre, reach))
        self.state.set_style(ring=Ring(centre, reach, line))
        self.changed.emit()

    def mend(self) -> None:
        """Mends the current failure in the scratch copy of the prediction."""
        request = self.state.request
        failure = self.current
        if failure is None or not self.can_mend:
            return

        def apply(patches: tuple[Patch, ...]) -> None:
            if self.state.request.sample is request.sample:
                own = tuple(replace(patch, model=request.view.model) for patch in patches)
                self.state.edit(self.state.view.edits + own)

        self._mender.submit(lambda check: [failures.mend(request.case(check), failure)], apply)
