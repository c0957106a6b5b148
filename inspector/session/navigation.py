"""Going to other samples and other data. What is shown stays until they have loaded."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any

from inspector.core.errors import InputError
from inspector.core.layers import Choice
from inspector.core.progress import Checkpoint
from inspector.core.view import Region, View
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import OpenedSample, open_sample, open_set
from inspector.session.questions import Attempt, answered
from inspector.session.services import Worker
from inspector.session.state import ViewState

# The parts of a view that are about one picture, and do not go along to another.
_OF_ONE_PICTURE = ("edits", "choices", "region", "caption")


def _differences(old: Any, new: Any) -> dict[str, Any]:
    names = (field.name for field in fields(new))
    return {name: getattr(new, name) for name in names if getattr(new, name) != getattr(old, name)}


def without_picks(choices: dict[str, Choice]) -> dict[str, Choice]:
    return {key: Choice(choice.mode) for key, choice in choices.items()}


class Navigator:
    def __init__(self, state: ViewState, worker: Worker) -> None:
        self._state = state
        self._worker = worker
        state.request_changed.connect(self._follow)
        worker.finished.connect(lambda: state.set_loading(None))

    def open(self, inputs: Inputs, view: View, then: Callable[[], None] = lambda: None) -> None:
        def retry(answer: dict[str, Any]) -> None:
            new_inputs, settings = answered(inputs, view.settings, answer)
            self.open(new_inputs, replace(view, settings=settings), then)

        def work(checkpoint: Checkpoint) -> OpenedSample:
            data = DataSet(inputs, view.settings.focus_class)
            return open_set(data, view.settings, view.sample, checkpoint)

        self._load("", work, view, Attempt(retry, inputs, view.settings), then)

    def open_now(self, inputs: Inputs, settings: dict[str, Any]) -> None:
        """On the caller's thread: a bad file is its error, and no later score is of the old one."""
        view = self._state.view
        view = replace(view, settings=view.settings.changed(**settings), edits=(), region=None)
        data = DataSet(inputs, view.settings.focus_class)
        data.check_thresholds(settings)
        opened = open_set(data, view.settings, view.sample)
        self._worker.cancel()
        self._state.set_sample(opened, view)

    def reopen(self, **changes: Any) -> None:
        """Reads the files again. What-if edits were of the old ones, and go."""
        view = self._state.view
        inputs, settings = answered(self._state.opened.data.inputs, view.settings, changes)
        self.open(inputs, replace(view, settings=settings, region=None, edits=()))

    def attempt(self) -> Attempt:
        """For a question about the set that is open."""
        inputs = self._state.opened.data.inputs
        return Attempt(lambda answer: self.reopen(**answer), inputs, self._state.view.settings)

    def reload(self) -> None:
        """The same sample, by the set's present encoding."""
        if self._state.loading is None:
            self._load_sample(replace(self._state.view, region=None))

    def show(self, view: View) -> None:
        """Goes to a view of any sample of the open set."""
        state = self._state
        if state.loading == "":
            return
        if state.edits_of(view.sample) != view.edits:
            state.keep_for_undo(view.sample)
        if view.sample != state.view.sample:
            self._load_sample(view)
            return
        state.set_view(view)
        if state.loading not in (None, view.sample):
            self._worker.cancel()
            state.set_loading(None)
        state.show_region(view.region)

    def go_to(self, name: str, region: Region | None = None, **changes: Any) -> None:
        """Another sample, with the same layers and settings, and its own what-if edits."""
        view = replace(self._state.view, sample=name, region=region)
        if name != self._state.view.sample:
            edits = self._state.edits_of(name)
            view = replace(
                view, edits=edits, choices=without_picks(view.choices), caption="", ring=None
            )
        self.show(replace(view, **changes))

    def _follow(self) -> None:
        if not self._state.opened.suits(self._state.view.settings):
            self.reload()

    def _load_sample(self, view: View) -> None:
        data = self._state.opened.data
        entry = next((entry for entry in data.entries if entry.name == view.sample), None)
        if entry is None:
            self._state.report(f"There is no sample {view.sample!r} in this set.")
            return
        work = partial(open_sample, data, entry, view.settings)
        self._load(entry.name, work, view, self.attempt())

    def _load(
        self,
        name: str,
        work: Callable[[Checkpoint], OpenedSample],
        view: View,
        attempt: Attempt,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        state = self._state
        before = state.view

        def deliver(opened: OpenedSample) -> None:
            # What the user changed meanwhile stands, unless it was about another picture.
            since = _differences(before, state.view)
            moved = _differences(before.settings, state.view.settings)
            since["settings"] = replace(view.settings, **moved)
            if opened.entry is not state.opened.entry:
                since = {key: value for key, value in since.items() if key not in _OF_ONE_PICTURE}
            state.set_sample(opened, replace(view, **since))
            then()

        def fail(error: InputError) -> None:
            state.failed.emit(error, attempt)

        state.set_loading(name)
        self._worker.submit(lambda checkpoint: [work(checkpoint)], deliver, fail)
