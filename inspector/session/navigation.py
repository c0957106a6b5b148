"""Going to other samples and other data. What is shown stays until they have loaded."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from inspector.core.errors import InputError
from inspector.core.layers import Choice
from inspector.core.sample import Patch
from inspector.core.view import Region, View
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import OpenedSample, open_sample, open_set
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker

if TYPE_CHECKING:
    from inspector.session.state import Session


def _differences(old: Any, new: Any) -> dict[str, Any]:
    names = (field.name for field in fields(new))
    return {name: getattr(new, name) for name in names if getattr(new, name) != getattr(old, name)}


class Navigator(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.lane = session, LatestOnlyWorker(self)
        # The name of the sample that is on its way; "" for another data set.
        self.loading: str | None = None
        self._edits: dict[str, tuple[Patch, ...]] = {}
        session.data_changed.connect(self._edits.clear)
        session.request_changed.connect(self._follow)

    def open(self, inputs: Inputs, view: View, then: Callable[[], None] = lambda: None) -> None:
        def retry(options: dict[str, Any]) -> None:
            self.open(replace(inputs, **options), view, then)

        self._load("", partial(open_set, inputs, view.settings, view.sample), view, retry, then)

    def reopen(self, **changes: Any) -> None:
        """Reads the files again. What-if edits were of the old ones, and go."""
        inputs = replace(self._session.opened.data.inputs, **changes)
        self.open(inputs, replace(self._session.view, region=None, edits=()))

    def reload(self) -> None:
        """The same sample, by the set's present reading."""
        if self.loading is None:
            self._load_sample(replace(self._session.view, region=None))

    def show(self, view: View) -> None:
        """Goes to a view of any sample of the open set."""
        if self.loading == "":
            return
        if (own := self._edits.get(view.sample, ())) != view.edits:
            self._session.keep_for_undo(view.sample, own)
        if view.sample != self._session.view.sample:
            self._load_sample(view)
            return
        if self.loading != view.sample:
            self.cancel()
        self._session.take(view)
        self._session.region_wanted.emit(view.region)

    def go_to(self, name: str, region: Region | None = None) -> None:
        """Another sample, with the same layers and settings, and its own what-if edits."""
        view = replace(self._session.view, sample=name, region=region)
        if name != self._session.view.sample:
            modes = {key: Choice(choice.mode) for key, choice in view.choices.items()}
            view = replace(view, edits=self._edits.get(name, ()), choices=modes, caption="")
        self.show(view)

    def cancel(self) -> None:
        self.lane.cancel()
        self.loading = None

    def _follow(self) -> None:
        view = self._session.view
        self._edits[view.sample] = view.edits
        if not self._session.opened.suits(view.settings):
            self.reload()

    def _load_sample(self, view: View) -> None:
        data = self._session.opened.data
        entry = next((entry for entry in data.entries if entry.name == view.sample), None)
        if entry is None:
            self._session.report(f"There is no sample {view.sample!r} in this set.")
            return
        work = partial(open_sample, data, entry, view.settings)
        self._load(entry.name, work, view, lambda options: self.reopen(**options))

    def _load(
        self,
        name: str,
        work: Callable[[Checkpoint], OpenedSample],
        view: View,
        retry: Callable[[dict[str, Any]], None],
        then: Callable[[], None] = lambda: None,
    ) -> None:
        session, before = self._session, self._session.view

        def deliver(opened: OpenedSample) -> None:
            # What the user changed meanwhile stands, unless it was about another picture.
            since = _differences(before, session.view)
            since["settings"] = replace(
                view.settings, **_differences(before.settings, session.view.settings)
            )
            if opened.entry is not session.opened.entry:
                since = {
                    k: v
                    for k, v in since.items()
                    if k not in ("edits", "choices", "region", "caption")
                }
            self.loading = None
            session.set_sample(opened, replace(view, **since))
            then()

        def fail(error: InputError) -> None:
            self.loading = None
            session.failed.emit(error, retry)

        self.loading = name
        self.lane.submit(lambda checkpoint: [work(checkpoint)], deliver, fail)
        session.expect_delay()
