"""The failures of the sample on show, and which of them is looked at."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from inspector.core.errors import InputError, Unscorable
from inspector.core.layers import HIGHLIGHT, Lines, Point
from inspector.core.progress import Checkpoint
from inspector.core.sample import Patch
from inspector.core.view import Region, View
from inspector.diagnosis import failures
from inspector.diagnosis.failure import Failure, mend
from inspector.diagnosis.failures import NETWORK_GAINS, PER_LENGTH, REGION_GAINS, PartialListing
from inspector.export.crops import region_around
from inspector.session.job import Job
from inspector.session.navigation import without_picks
from inspector.session.request import Request
from inspector.session.services import Work, WorkerFactory, in_batches
from inspector.session.state import ViewState

# In pixels. Within a smaller ring, the failure's line would only hide it.
_REACH_FOR_A_LINE = 12


def _list(request: Request, kind: str, checkpoint: Checkpoint) -> Iterator[PartialListing]:
    try:
        for batch in in_batches(failures.listing(request.case(checkpoint).variant(), kind)):
            yield from batch[-1:]
    except Unscorable as reason:
        raise InputError(f"No failures are listed, as {reason}.") from None


def _key(failure: Failure) -> object:
    """The same before and after it is measured."""
    return failure.kind, failure.place, failure.size


class FailureList(Job):
    delay_seconds = 0.15

    def __init__(self, state: ViewState, workers: WorkerFactory) -> None:
        super().__init__(state, workers.create("failures", background=True))
        self._mender = workers.create("mending")
        self._measurer = workers.create("measuring")
        self.kind = failures.KINDS[0]
        # A score's name, "size" or `PER_LENGTH`; None for the usual order.
        self._ranked_by: str | None = None
        self.found: list[Failure] = []
        # Those that were measured because they were opened.
        self._opened: dict[object, Failure] = {}
        # How many are still to be measured, once that is known; or why there are none.
        self.left: int | None = None
        self.refusal = ""
        self.current: Failure | None = None
        # What was asked for before there was a list.
        self._once_listed: Callable[[], None] | None = None
        # How the costliest so far was shown. Until the user changes that, a costlier is gone to.
        self._untouched: tuple[View, Region | None] | None = None

    @property
    def listed_kind(self) -> str:
        return failures.kind_for(self.state.subject, self.kind)

    def inputs(self) -> object:
        request = self.state.request
        view = self.state.view
        return (
            request.sample,
            view.model,
            view.settings,
            view.edits,
            request.truth_edits,
            self.listed_kind,
        )

    def clear(self) -> None:
        self._measurer.cancel()
        self._untouched = None
        self.found = []
        self._opened = {}
        self.left = None
        self.refusal = ""
        if self.current is not None:
            self.current = None
            self.state.clear_ring()

    def work(self) -> Work:
        return partial(_list, self.state.request, self.listed_kind)

    def add(self, news: PartialListing) -> None:
        self.left = news.left
        self._take(news.failures)
        waiting = self._once_listed
        self._once_listed = None
        if waiting and self.found:
            waiting()
        is_untouched = self._untouched == (self.state.view, self.state.region)
        if self.current and is_untouched and self._costliest is not self.current:
            self._pick_costliest()
            self.state.remarked.emit("This one costs more, now that it is measured.")

    def _take(self, found: list[Failure]) -> None:
        self.found = [self._opened.get(_key(failure), failure) for failure in found]
        if self.current is not None:
            self.current = next(
                failure for failure in self.found if _key(failure) == _key(self.current)
            )

    def fail(self, error: InputError) -> None:
        self.refusal = str(error)

    @property
    def gain_names(self) -> tuple[str, ...]:
        if not (self.found and self.found[0].gains):
            return ()
        return (
            (NETWORK_GAINS[0], PER_LENGTH, *NETWORK_GAINS[1:])
            if self.found[0].run
            else REGION_GAINS
        )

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
        return self.current is not None and bool(self.gain_names)

    def set_kind(self, kind: str) -> None:
        self.kind = kind
        self.want(True)

    def rank_by(self, name: str) -> None:
        self._ranked_by = name
        self._untouched = None
        self.changed.emit()

    def step(self, by: int) -> None:
        self.want(True)
        ranked = self.ranked
        if self.current is not None:
            self.pick(ranked[(ranked.index(self.current) + by) % len(ranked)])
        elif ranked:
            self._pick_costliest()
        elif self.busy:
            self._once_listed = partial(self.step, by)

    @property
    def _costliest(self) -> Failure:
        """Of those that are measured, as an estimate can be far too high."""
        ranked = self.ranked
        is_by_size = self.ranked_by == "size"
        return next(
            (failure for failure in ranked if is_by_size or not failure.is_estimate), ranked[0]
        )

    def _pick_costliest(self) -> None:
        self.pick(self._costliest)
        self._untouched = self.state.view, self.state.region

    def pick(self, failure: Failure) -> None:
        self._untouched = None
        self.current = failure
        centre, reach = failure.circle
        line = None
        if failure.run and reach > _REACH_FOR_A_LINE:
            line = Lines("", HIGHLIGHT, failure.run.segments, width=4 if failure.members else 2)
        choices = self.state.view.choices
        if any(choice.clicks for choice in choices.values()):
            self.state.change(choices=without_picks(choices))
        self.state.show_region(region_around(centre, reach, self.state.opened.sample.shape))
        self.state.show_ring(centre, reach, line)
        if failure.is_estimate:
            request = self.state.request
            self._measurer.submit(
                lambda check: [failures.measured(request.case(check).variant(), failure)],
                self._note,
            )
        self.changed.emit()

    def _note(self, measured: Failure) -> None:
        self._opened[_key(measured)] = measured
        self._take(self.found)
        self.changed.emit()

    def mend_at(self, place: Point) -> None:
        """Picks the failure there, and mends it."""
        self.want(True)
        if self.found:
            self.pick(min(self.found, key=lambda failure: math.dist(failure.circle[0], place)))
            self.mend()
        elif self.busy:
            self._once_listed = partial(self._mend_if_still, self.inputs(), place)

    def _mend_if_still(self, inputs: object, place: Point) -> None:
        if inputs == self.inputs():
            self.mend_at(place)

    def mend(self) -> None:
        """Mends the current failure in the scratch copy of the prediction."""
        request = self.state.request
        failure = self.current
        if failure is None or not self.can_mend:
            why = "A graph cannot be mended." if failure else "Pick a failure in the list first."
            self.state.remarked.emit(why)
            return

        def apply(patches: tuple[Patch, ...]) -> None:
            if self.state.request.sample is request.sample:
                model_patches = tuple(replace(patch, model=request.view.model) for patch in patches)
                self.state.edit(self.state.view.edits + model_patches)

        self._mender.submit(lambda check: [mend(request.case(check), failure)], apply)
