"""The window's state: what is open, how it is viewed, and the newest numbers and layers."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from inspector.analysis.frames import PACES, Frame, Piece, Request, cards_for, new_caches, pieces
from inspector.analysis.results import Result, sample_result, summarise
from inspector.core.errors import Cancelled, InputError
from inspector.core.layers import Choice
from inspector.core.sample import Patch
from inspector.core.view import Region, View
from inspector.files.inputs import Inputs
from inspector.files.opening import Opened, open_sample, open_set
from inspector.gui.drawing.scene import Look
from inspector.gui.lane import Checkpoint, Lane
from inspector.scores import SCORES, names_of


def single_shot(parent: QObject, milliseconds: int, slot: Callable[[], object]) -> QTimer:
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(slot)
    return timer


class Session(QObject):
    data_changed = Signal()
    sample_changed = Signal()
    # The request is new: view, cards or label edits.
    request_changed = Signal()
    look_changed = Signal()
    frame_changed = Signal()
    settled = Signal()
    # Asks the pictures to show a region; None fits the sample.
    region_wanted = Signal(object)
    # An InputError, and what to call with the options that the user picks to settle it.
    failed = Signal(object, object)

    def __init__(
        self, parent: QObject, opened: Opened, view: View, optional: tuple[str, ...]
    ) -> None:
        super().__init__(parent)
        self.opened, self.look, self.frame = opened, Look(), Frame()
        self.optional = optional
        self.request = Request(opened.sample, replace(view, sample=opened.entry.name), ())
        # Values of older settings look pending, unless the new ones come too soon to be missed.
        self.is_overdue = False
        # Background work goes on only while the sliders rest.
        self.calm = threading.Event()
        self.label_edits: Callable[[str], tuple[Patch, ...]] = lambda name: ()
        self._edits_by_sample: dict[str, tuple[Patch, ...]] = {}
        self._undo: dict[str, list[tuple[Patch, ...]]] = {}
        self._lanes = {pace: Lane(self, patience=1.5) for pace in PACES}
        self._loader = Lane(self)
        self.loading: str | None = None
        for lane in (*self._lanes.values(), self._loader):
            lane.idle.connect(self._check_settled)
        self._show_soon = single_shot(self, 0, self.frame_changed.emit)
        self._overdue_soon = single_shot(self, 120, self._become_overdue)
        self._calm_soon = single_shot(self, 120, self.calm.set)

    @property
    def view(self) -> View:
        return self.request.view

    @property
    def is_settled(self) -> bool:
        return not (self._loader.busy or any(lane.busy for lane in self._lanes.values()))

    @property
    def value_names(self) -> tuple[str, ...]:
        return names_of(SCORES[key] for key in self.request.cards)

    def begin(self) -> None:
        """Starts on what the session was made with, once all the parts are listening."""
        self.adopt(self.opened, self.view, is_first=True)

    def open(self, inputs: Inputs, view: View, then: Callable[[], None] = lambda: None) -> None:
        """If it fails, what is shown stays."""

        def retry(options: dict[str, Any]) -> None:
            self.open(replace(inputs, **options), view, then)

        def deliver(opened: Opened) -> None:
            self.adopt(opened, view)
            then()

        self._load(
            "", lambda check: open_set(inputs, view.settings, view.sample, check), deliver, retry
        )

    def reopen(self, **changes: Any) -> None:
        view = replace(self.view, region=None)
        self.open(replace(self.opened.data.inputs, **changes), view)

    def show(self, view: View, reload: bool = False) -> None:
        """Goes to a view of any sample of the open set."""
        data = self.opened.data
        entry = next((e for e in data.entries if e.name == view.sample), None)
        if entry is None:
            self.report(f"There is no sample {view.sample!r} in this set.")
        elif entry is self.opened.entry and not reload:
            self._loader.cancel()
            self.loading = None
            self._compute(view)
            self.region_wanted.emit(view.region)
        else:
            before = self.view

            def deliver(opened: Opened) -> None:
                # What the user changed while the sample was loading stands.
                since = {
                    n: v
                    for n in ("settings", "layers", "layout")
                    if (v := getattr(self.view, n)) != getattr(before, n)
                }
                self.adopt(opened, replace(view, **since), refit=not reload)

            work = partial(open_sample, data, entry, view.settings)
            self._load(entry.name, work, deliver, lambda options: self.reopen(**options))

    def go_to(self, name: str, region: Region | None = None) -> None:
        """Another sample, with the same layers and settings, and its own what-if edits."""
        view = replace(self.view, sample=name, region=region)
        if name != self.view.sample:
            modes = {key: Choice(choice.mode) for key, choice in view.choices.items()}
            view = replace(
                view, edits=self._edits_by_sample.get(name, ()), choices=modes, caption=""
            )
        self.show(view)

    def _load(
        self,
        name: str,
        work: Callable[[Checkpoint], Opened],
        deliver: Callable[[Opened], None],
        retry: Any,
    ) -> None:
        def fail(error: InputError) -> None:
            self.loading = None
            self.failed.emit(error, retry)

        self.loading = name
        self._loader.submit(lambda checkpoint: [work(checkpoint)], deliver, fail)
        self._overdue_soon.start()

    def adopt(self, opened: Opened, view: View, refit: bool = True, is_first: bool = False) -> None:
        is_new_set = is_first or opened.data is not self.opened.data
        is_same_place = (opened.entry.name, opened.sample.shape) == (
            self.view.sample,
            self.opened.sample.shape,
        )
        for lane in self._lanes.values():
            lane.cancel()
        if is_new_set:
            self._edits_by_sample, self._undo = {}, {}
        self.opened, self.frame, self.loading = opened, Frame(), None
        self.request = Request(opened.sample, self.view, (), new_caches())
        self._compute(replace(view, sample=opened.entry.name), announce=False)
        if is_new_set:
            self.data_changed.emit()
        self.sample_changed.emit()
        self.request_changed.emit()
        if (view.region and refit) or not is_same_place:
            self.region_wanted.emit(view.region)
        self.frame_changed.emit()

    def change(self, **changes: Any) -> None:
        self._compute(replace(self.view, **changes))

    def set(self, **settings: Any) -> None:
        old, new, sample = (
            self.view.settings,
            self.view.settings.changed(**settings),
            self.opened.sample,
        )
        for wanted in (new.focus_class, *(new.mean_over or ())):
            sample.classes.find(wanted or 0)
        self.change(settings=new)
        # Two graphs in map coordinates are laid on a grid of that pixel size as they are read.
        if new.pixel_size != old.pixel_size and sample.truth.is_graph_only and sample.georeference:
            self.show(replace(self.view, region=None), reload=True)

    def choose(self, key: str, **changes: Any) -> None:
        """Picks something within a layer, which is switched on for it."""
        choice = replace(self.view.choices.get(key, Choice()), **changes)
        layers = tuple(dict.fromkeys((*self.view.layers, key)))
        self.change(choices=self.view.choices | {key: choice}, layers=layers)

    def switch_layer(self, key: str, on: bool) -> None:
        others = tuple(other for other in self.view.layers if other != key)
        layout = "single" if self.view.layout == "four" else self.view.layout
        self.change(layers=others + (key,) * on, layout=layout)

    def edit(self, edits: tuple[Patch, ...], continues: bool = False) -> None:
        """Sets the what-if edits, as one step to undo unless it `continues` the last."""
        if not continues:
            self._undo.setdefault(self.view.sample, []).append(self.view.edits)
        self.change(edits=edits, flipped=False)

    def undo_edit(self) -> None:
        steps = self._undo.get(self.view.sample)
        self.change(edits=steps.pop() if steps else self.view.edits[:-1])

    def report(self, message: str) -> None:
        self.failed.emit(InputError(message), None)

    def dress(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.look_changed.emit()

    def _compute(self, view: View, announce: bool = True) -> None:
        cards = cards_for(view, self.optional)
        height, width = self.opened.sample.shape

        def fitting(edits: tuple[Patch, ...]) -> tuple[Patch, ...]:
            return tuple(p for p in edits if p.box[0].stop <= height and p.box[1].stop <= width)

        view = replace(view, edits=fitting(view.edits))
        self._edits_by_sample[view.sample] = view.edits
        truth_edits = fitting(self.label_edits(view.sample))
        self.request = replace(self.request, view=view, cards=cards, truth_edits=truth_edits)
        self.calm.clear()
        self._calm_soon.stop()
        is_first, quick_done = not self.frame.pieces(), threading.Event()
        for pace, lane in self._lanes.items():
            if pace != "optional" or any(SCORES[key].optional for key in cards) or lane.busy:
                lane.submit(
                    partial(_work, self.request, pace, is_first, quick_done, lane),
                    self._receive,
                    self._fail,
                )
        if not self._overdue_soon.isActive():
            self._overdue_soon.start()
        if announce:
            self.request_changed.emit()

    def _fail(self, error: InputError) -> None:
        self.failed.emit(error, None)

    def _receive(self, batch: list[Piece]) -> None:
        for piece in batch:
            if piece.request.sample is self.opened.sample:
                self.frame.add(piece)
        if batch and batch[-1].pace == "slow":
            self._overdue_soon.start()
        if not self._show_soon.isActive():
            # Quick scores wait for slow ones that are about to come, which saves painting twice.
            self._show_soon.start(0 if self._lanes["slow"].last_seconds > 0.03 else 16)

    def _become_overdue(self) -> None:
        self.is_overdue = not self.is_settled
        self.frame_changed.emit()

    def _check_settled(self) -> None:
        if self.is_settled:
            self._show_soon.stop()
            self._overdue_soon.stop()
            self.is_overdue = False
            self.frame.drop_older(self.request)
            self._calm_soon.start()
            self.frame_changed.emit()
            self.settled.emit()

    def result(self) -> Result:
        """The shown sample's scores. Meaningful once settled."""
        request, names = self.request, self.value_names
        second = self.frame.numbers("second") if request.sample.second else None
        row = sample_result(request.cases()["first"], self.frame.numbers("first"), second)
        return summarise(
            [row], names, self.view.settings, self.opened.reading, 1, (), request.is_edited
        )


def _work(
    request: Request,
    pace: str,
    is_first: bool,
    quick_done: threading.Event,
    lane: Lane,
    checkpoint: Checkpoint,
) -> Iterator[list[Piece]]:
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
