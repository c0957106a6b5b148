"""The window's state: what is open, how it is viewed, and the newest numbers and layers."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from inspector.core.errors import Cancelled, InputError
from inspector.core.layers import Choice
from inspector.core.sample import Patch
from inspector.core.view import View
from inspector.files.opened_sample import OpenedSample
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker
from inspector.render.scene import Style
from inspector.scores import SCORES, names_of
from inspector.session.navigation import Navigator
from inspector.session.view_results import (
    PACES,
    LayerResult,
    Request,
    ViewResults,
    cards_for,
    new_caches,
    pieces,
)


def single_shot(parent: QObject, milliseconds: int, slot: Callable[[], object]) -> QTimer:
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(slot)
    return timer


class Session(QObject):
    data_changed = Signal()
    sample_changed = Signal()
    # The request is new: view, cards or label edits.
    request_changed = Signal()
    style_changed = Signal()
    results_changed = Signal()
    settled = Signal()
    # Asks the pictures to show a region; None fits the sample.
    region_wanted = Signal(object)
    # An InputError, and what to call with the options that the user picks to settle it.
    failed = Signal(object, object)
    # Something worth a moment's attention.
    remarked = Signal(str)

    def __init__(
        self, parent: QObject, opened: OpenedSample, view: View, optional: tuple[str, ...]
    ) -> None:
        super().__init__(parent)
        self.opened, self.style, self.results = opened, Style(), ViewResults()
        self.optional = optional
        self.request = Request(opened.sample, replace(view, sample=opened.entry.name), ())
        # Values of older settings look pending, unless the new ones come too soon to be missed.
        self.is_overdue = False
        # Background work goes on only while the sliders rest.
        self.calm = threading.Event()
        self.label_edits: Callable[[str], tuple[Patch, ...]] = lambda name: ()
        self._undo: dict[str, list[tuple[Patch, ...]]] = {}
        self._lanes = {pace: LatestOnlyWorker(self, grace_seconds=1.5) for pace in PACES}
        self.navigator = Navigator(self)
        for lane in (*self._lanes.values(), self.navigator.lane):
            lane.idle.connect(self._check_settled)
        self._show_soon = single_shot(self, 0, self.results_changed.emit)
        self._overdue_soon = single_shot(self, 120, self._become_overdue)
        # A mouse reports faster than frames are painted; work for each report would only slow them.
        self._breather, self._is_owed = single_shot(self, 0, self._submit), False
        self._breather.setTimerType(Qt.TimerType.PreciseTimer)
        self._calm_soon = single_shot(self, 120, self.calm.set)

    @property
    def view(self) -> View:
        return self.request.view

    @property
    def is_settled(self) -> bool:
        lanes = (self.navigator.lane, *self._lanes.values())
        return not (self._is_owed or any(lane.busy for lane in lanes))

    @property
    def metric_names(self) -> tuple[str, ...]:
        return names_of(SCORES[key] for key in self.request.cards)

    def begin(self) -> None:
        """Starts on what the session was made with, once all the parts are listening."""
        self.set_sample(self.opened, self.view, is_first=True)

    def set_sample(self, opened: OpenedSample, view: View, is_first: bool = False) -> None:
        is_new_set = is_first or opened.data is not self.opened.data
        is_same_place = (opened.entry.name, opened.sample.shape) == (
            self.view.sample,
            self.opened.sample.shape,
        )
        for lane in self._lanes.values():
            lane.cancel()
        if is_new_set:
            self._undo = {}
        self.opened, self.results = opened, ViewResults()
        self.request = Request(opened.sample, self.view, (), new_caches())
        self.take(replace(view, sample=opened.entry.name), announce=False)
        if is_new_set:
            self.data_changed.emit()
        self.sample_changed.emit()
        self.request_changed.emit()
        if view.region or not is_same_place:
            self.region_wanted.emit(view.region)
        self.results_changed.emit()

    def change(self, **changes: Any) -> None:
        self.take(replace(self.view, **changes))

    def set(self, **settings: Any) -> None:
        changed = self.view.settings.changed(**settings)
        self.opened.data.check_classes(changed, self.opened.encoding)
        self.change(settings=changed)

    def choose(self, key: str, **changes: Any) -> None:
        """Picks something within a layer, which is switched on for it."""
        choice = replace(self.view.choices.get(key, Choice()), **changes)
        layers = tuple(dict.fromkeys((*self.view.layers, key)))
        self.change(choices=self.view.choices | {key: choice}, layers=layers)

    def switch_layer(self, key: str, on: bool) -> None:
        others = tuple(other for other in self.view.layers if other != key)
        layout = "single" if self.view.layout == "four" else self.view.layout
        explained = self.view.explained
        if explained and key in SCORES:
            explained = key if on else None if key == explained else explained
        self.change(layers=others + (key,) * on, layout=layout, explained=explained)

    def edit(self, edits: tuple[Patch, ...], continues: bool = False) -> None:
        """Sets the what-if edits, as one step to undo unless it `continues` the last."""
        if not continues:
            self.keep_for_undo(self.view.sample, self.view.edits)
        self.change(edits=edits, flipped=False)

    def keep_for_undo(self, sample: str, edits: tuple[Patch, ...]) -> None:
        self._undo.setdefault(sample, []).append(edits)

    def undo_edit(self) -> None:
        steps = self._undo.get(self.view.sample)
        self.change(edits=steps.pop() if steps else self.view.edits[:-1])

    def report(self, message: str) -> None:
        self.fail(InputError(message))

    def set_style(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)
        self.style_changed.emit()

    def take(self, view: View, announce: bool = True) -> None:
        cards = cards_for(view, self.optional)
        height, width = self.opened.sample.shape

        def fitting(edits: tuple[Patch, ...]) -> tuple[Patch, ...]:
            return tuple(p for p in edits if p.box[0].stop <= height and p.box[1].stop <= width)

        view = replace(view, edits=fitting(view.edits))
        truth_edits = fitting(self.label_edits(view.sample))
        self.request = replace(self.request, view=view, cards=cards, truth_edits=truth_edits)
        self.calm.clear()
        self._calm_soon.stop()
        self._is_owed = True
        if not self._breather.isActive():
            self._breather.start(0)  # Changes made in one go are worked out once.
        self.expect_delay()
        if announce:
            self.request_changed.emit()

    def _submit(self) -> None:
        if not self._is_owed:
            return
        self._is_owed, request = False, self.request
        is_first, quick_done = not self.results.pieces(), threading.Event()
        for pace, lane in self._lanes.items():
            if (
                pace != "optional"
                or any(SCORES[key].optional for key in request.cards)
                or lane.busy
            ):
                work = partial(_work, request, pace, is_first, quick_done, lane)
                lane.submit(work, self._receive, self.fail)
        self._breather.start(24)

    def expect_delay(self) -> None:
        if not self._overdue_soon.isActive():
            self._overdue_soon.start()

    def end_throttle(self) -> None:
        """All is painted, so the next change need not wait."""
        self._breather.stop()

    def fail(self, error: InputError) -> None:
        self.failed.emit(error, None)

    def _receive(self, batch: list[LayerResult]) -> None:
        for piece in batch:
            if piece.request.sample is self.opened.sample:
                self.results.add(piece)
        if batch and batch[-1].pace == "slow":
            self._overdue_soon.start()
        if not self._show_soon.isActive():
            # Quick scores wait for slow ones that are about to come, which saves painting twice.
            self._show_soon.start(0 if self._lanes["slow"].last_seconds > 0.03 else 16)

    def _become_overdue(self) -> None:
        self.is_overdue = not self.is_settled
        self.results_changed.emit()

    def _check_settled(self) -> None:
        if self.is_settled:
            self._show_soon.stop()
            self._overdue_soon.stop()
            self.is_overdue = False
            self.results.drop_older(self.request)
            self._calm_soon.start()
            self.results_changed.emit()
            self.settled.emit()


def _work(
    request: Request,
    pace: str,
    is_first: bool,
    quick_done: threading.Event,
    lane: LatestOnlyWorker,
    checkpoint: Checkpoint,
) -> Iterator[list[LayerResult]]:
    batch, is_estimate = [], False
    if pace != "quick":
        # A head start for the quick scores, whose masks the others then find in the cache.
        quick_done.wait(0.03)
    for piece in pieces(request, pace, request.cases(checkpoint, live=True)):
        batch.append(piece)
        is_estimate |= piece.is_estimate
        # A sample's first scores can be seconds apart, as kernels compile.
        if is_first:
            yield batch
            batch = []
    quick_done.set()
    yield batch

    def give_way() -> None:
        checkpoint()
        if lane.has_waiting:
            raise Cancelled

    if is_estimate:
        yield list(pieces(request, pace, request.cases(give_way)))
