"""What is open, how it is viewed, and the newest numbers and layers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from inspector.core.errors import InputError
from inspector.core.layers import Choice, Lines, Point
from inspector.core.sample import Patch
from inspector.core.view import Region, View
from inspector.files.opened_sample import OpenedSample
from inspector.files.sources import ModelRole
from inspector.scores.registry import SCORES, leading_names
from inspector.session.events import Event
from inspector.session.request import Cards, Request
from inspector.session.style import Ring, Style, fitting_style, ring_of
from inspector.session.view_results import LayerResult, ViewResults

# In pixels: zooming stops at a few of them, and where the sample is a speck.
_SMALLEST_REGION = 2
_WIDEST_REGION_IN_SIDES = 20
_WIDEST_REGION_MARGIN = 4000


def side_names(opened: OpenedSample, model: int) -> tuple[str, str]:
    """Hard labels under a name of their own may be a second annotator's, and are called by it."""
    data = opened.data
    is_named = (
        any(model_input.name for model_input in data.inputs.models) and data.truth_root is not None
    )
    if not is_named or opened.encoding.by_role[ModelRole(data.models[model])].is_soft:
        return "label", "model"
    assert data.truth_root is not None
    return data.truth_root.stem, data.models[model]


_ON_SLIDERS = {"threshold", "compare_threshold", "model_thresholds", "radius"}


class Workspace(Enum):
    INSPECT = auto()
    OVERVIEW = auto()
    # The brush corrects the labels, and the corrections count in the scores.
    REVIEW = auto()


def _is_a_slide(old: View, new: View) -> bool:
    before = vars(old.settings)
    moved = {name for name, value in vars(new.settings).items() if value != before[name]}
    return bool(moved) and moved <= _ON_SLIDERS and replace(old, settings=new.settings) == new


class ViewState:
    """Every change of what is computed goes through `set_view`, which replaces `request`."""

    def __init__(self, opened: OpenedSample, view: View, cards: Cards) -> None:
        self.data_changed = Event()
        self.sample_changed = Event()
        self.request_changed = Event()
        self.style_changed = Event()
        self.region_changed = Event()
        self.loading_changed = Event()
        self.workspace_changed = Event()
        # Some results are new, and the rest are expected within a frame.
        self.results_begun = Event()
        self.results_changed = Event()
        self.settled = Event()
        # An InputError, and what to call with the options that the user picks to settle it.
        self.failed = Event()
        # Text that is worth a moment's attention; and text that stays until it is dismissed.
        self.remarked = Event()
        self.noticed = Event()

        self.opened = opened
        self.request = Request(opened.sample, replace(view, sample=opened.entry.name), ())
        self.results = ViewResults()
        self.style = Style()
        self.workspace = Workspace.INSPECT
        # What the pictures show. None: the whole sample, whatever the window's size.
        self.region = view.region
        self.cards = cards
        # The name of the sample that is on its way; "" for another data set.
        self.loading: str | None = None
        self.is_computing = True
        # How far that is, where it takes long.
        self.progress = ""
        # The last change only moved a slider, which most of the window need not follow.
        self.is_sliding = False
        self.is_closed = False
        # Values of older settings look pending, unless the new ones come too soon to be missed.
        self.is_overdue = False
        # From a sample's name to the corrections that count.
        self.label_edits: Callable[[str], tuple[Patch, ...]] = lambda name: ()
        # By sample: its what-if edits as they are, and as they were before each step.
        self._edits: dict[str, tuple[Patch, ...]] = {}
        self._undo: dict[str, list[tuple[Patch, ...]]] = {}

    @property
    def view(self) -> View:
        return self.request.view

    @property
    def models(self) -> tuple[str, ...]:
        return self.opened.data.models

    @property
    def subject(self) -> str:
        return self.request.subject

    @property
    def leading_metric(self) -> str:
        """The one that tells most of this subject."""
        return leading_names(self.subject, self.opened.encoding.classes)[-1]

    @property
    def is_settled(self) -> bool:
        return not self.is_computing and self.loading is None

    def set_sample(self, opened: OpenedSample, view: View, is_first: bool = False) -> None:
        old = self.opened
        is_new_set = is_first or opened.data is not old.data
        is_same_place = (opened.entry.name, opened.sample.shape) == (
            old.entry.name,
            old.sample.shape,
        )
        if is_new_set:
            self._edits = {}
            self._undo = {}
        self.opened = opened
        self.loading = None
        self.results = ViewResults()
        self.request = Request(opened.sample, view, ())
        self._replace_request(replace(view, sample=opened.entry.name))
        if is_new_set:
            if is_first or opened.data.truth_root != old.data.truth_root:
                self.set_style(**fitting_style(self.subject, opened.photo))
            self.data_changed.emit()
        self.sample_changed.emit()
        self.request_changed.emit()
        if view.region or not is_same_place:
            self.show_region(view.region)
        self.results_changed.emit()

    def set_view(self, view: View) -> None:
        old = self.view
        self._replace_request(view)
        self.is_sliding = _is_a_slide(old, self.view)
        self.request_changed.emit()

    def _replace_request(self, view: View) -> None:
        view = replace(view, edits=self._fitting(view.edits))
        if max(view.model, view.against) >= len(self.models) or view.model == view.against:
            view = replace(view, model=0, against=1)
        self._edits[view.sample] = view.edits
        subject = self.opened.subject_under(view.settings)
        self.request = replace(
            self.request,
            view=view,
            cards=self.cards.of(view, subject),
            subject=subject,
            is_review=self.workspace is Workspace.REVIEW,
            side_names=side_names(self.opened, view.model),
            truth_edits=self._fitting(self.label_edits(view.sample)),
        )
        self.is_computing = True
        self.progress = ""
        self.is_sliding = False

    def _fitting(self, edits: tuple[Patch, ...]) -> tuple[Patch, ...]:
        height, width = self.opened.sample.shape
        return tuple(p for p in edits if p.box[0].stop <= height and p.box[1].stop <= width)

    def view_as_shown(self, region: Region | None) -> View:
        """With its ring and its swipe, as a saved view or a figure has them."""
        ring = self.style.ring
        circle = (*ring.place, float(ring.radius)) if ring else None
        return replace(self.view, region=region, ring=circle, swipe=self.style.swipe)

    def change(self, **changes: Any) -> None:
        self.set_view(replace(self.view, **changes))

    def set(self, **settings: Any) -> None:
        changed = self.view.settings.changed(**settings)
        self.opened.data.check_thresholds(settings)
        self.opened.data.check_classes(changed, self.opened.encoding)
        self.change(settings=changed)

    def set_threshold(self, model: int, value: float | None) -> None:
        """None gives each pixel its best class."""
        names = self.models or ("",)
        self.change(settings=self.view.settings.with_threshold(names, names[model], value))

    def show_model(self, model: int) -> None:
        """Picking the one that is compared with swaps the two."""
        against = self.view.model if model == self.view.against else self.view.against
        self.change(model=model, against=against)

    def compare_against(self, model: int) -> None:
        shown = self.view.against if model == self.view.model else self.view.model
        self.change(model=shown, against=model)

    def choose(self, key: str, **changes: Any) -> None:
        """Picks something within a layer, which is switched on for it."""
        choice = replace(self.view.choices.get(key, Choice()), **changes)
        layers = tuple(dict.fromkeys((*self.view.layers, key)))
        self.change(choices=self.view.choices | {key: choice}, layers=layers)

    def switch_layer(self, key: str, on: bool) -> None:
        layers = tuple(other for other in self.view.layers if other != key)
        explained = self.view.explained
        if on:
            layers += (key,)
            if key in ("truth", "prediction") and {"truth", "prediction"} <= set(layers):
                # Errors over the swipe would muddy its colours.
                layers = tuple(other for other in layers if other != "pixels")
            if explained and key in SCORES:
                explained = key
        elif key == explained:
            explained = None
        layout = "single" if self.view.layout in ("four", "panels") else self.view.layout
        self.change(layers=layers, layout=layout, explained=explained)

    def explain(self, on: bool) -> None:
        """The formula of the layer that was switched on last."""
        key = next((key for key in reversed(self.view.layers) if key in SCORES), "pixels")
        self.change(explained=key if on else None)

    def edits_of(self, sample: str) -> tuple[Patch, ...]:
        return self._edits.get(sample, ())

    def edit(self, edits: tuple[Patch, ...], continues: bool = False) -> None:
        """Sets the what-if edits, as one step to undo unless it `continues` the last."""
        if not continues:
            self.keep_for_undo(self.view.sample)
        self.change(edits=edits)

    def keep_for_undo(self, sample: str) -> None:
        self._undo.setdefault(sample, []).append(self.edits_of(sample))

    def undo_edit(self) -> None:
        steps = self._undo.get(self.view.sample)
        self.change(edits=steps.pop() if steps else self.view.edits[:-1])

    def follow_label_edits(self) -> None:
        if self._fitting(self.label_edits(self.view.sample)) != self.request.truth_edits:
            self.set_view(self.view)

    def set_workspace(self, workspace: Workspace) -> None:
        if workspace is not self.workspace:
            self.workspace = workspace
            self.clear_ring()
            self.set_view(self.view)
            self.workspace_changed.emit()

    def set_style(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)
        self.style_changed.emit()

    def show_ring(self, place: Point, radius: float, line: Lines | None = None) -> None:
        """There is one ring, so this takes it from wherever it was."""
        self.set_style(ring=Ring(place, radius, line))

    def restore_ring(self, view: View) -> None:
        """Shows the ring that was saved with `view`, or none if it has none."""
        self.set_style(ring=ring_of(view))

    def clear_ring(self) -> None:
        self.set_style(ring=None)

    def show_region(self, region: Region | None) -> None:
        widest = _WIDEST_REGION_IN_SIDES * max(self.opened.sample.shape) + _WIDEST_REGION_MARGIN
        if region is None or _SMALLEST_REGION <= max(region[2:]) <= widest:
            self.region = region
        self.region_changed.emit()

    def set_loading(self, name: str | None) -> None:
        self.loading = name
        self.loading_changed.emit()

    def add_results(self, results: list[LayerResult]) -> None:
        for result in results:
            if result.request.sample is self.opened.sample:
                self.results.add(result)

    def mark_overdue(self) -> None:
        self.is_overdue = not self.is_settled
        self.results_changed.emit()

    def finish_computing(self) -> None:
        """Every result is of the current request."""
        self.is_computing = False
        if self.is_settled:
            self.is_overdue = False
            self.results.drop_older(self.request)
            self.results_changed.emit()
            self.settled.emit()

    def fail(self, error: InputError) -> None:
        self.failed.emit(error, None)

    def report(self, message: str) -> None:
        self.fail(InputError(message))
