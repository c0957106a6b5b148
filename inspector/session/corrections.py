"""Corrections of the labels, and undoing and redoing all the work of a review."""

from __future__ import annotations

from inspector.core.sample import Patch
from inspector.export.crops import region_around
from inspector.files.encoding.encode import written_as
from inspector.reviewing.changes import Correction, SampleChange, Undo, Verdict
from inspector.reviewing.labels import patches_of, stroke_of
from inspector.session.events import Event
from inspector.session.navigation import Navigator
from inspector.session.review_store import ReviewStore
from inspector.session.state import ViewState, Workspace


class Corrections:
    def __init__(self, state: ViewState, navigator: Navigator, store: ReviewStore) -> None:
        self._state = state
        self._navigator = navigator
        self._store = store
        # With the verdict that was undone or redone.
        self.verdict_revisited = Event()
        # The same patches each time, so that scores of them stay cached.
        self._patches: dict[tuple[str, int], tuple[Patch, ...]] = {}
        self._in_hand: tuple[str, tuple[Patch, ...]] = "", ()
        state.label_edits = self._counting
        store.changed.connect(lambda _: state.follow_label_edits())
        state.sample_changed.connect(self._tell_of_changes)
        state.workspace_changed.connect(self._tell_of_changes)

    def _counting(self, name: str) -> tuple[Patch, ...]:
        """They count only in a review, so that no score is quietly of other labels."""
        opened = self._state.opened
        if (
            self._state.workspace is not Workspace.REVIEW
            or self._store.labels.data is not opened.data
        ):
            return ()
        corrections = self._store.review.corrections_of(opened.entry.id)
        keys = [(correction.id, id(opened.encoding)) for correction in corrections]
        self._patches = {
            key: self._patches.get(key) or patches_of([correction], opened.encoding)
            for key, correction in zip(keys, corrections, strict=True)
        }
        stored = tuple(patch for key in keys for patch in self._patches[key])
        return stored + self._in_hand[1] if self._in_hand[0] == name else stored

    def _tell_of_changes(self) -> None:
        if self._state.workspace is Workspace.REVIEW:
            for notice in self._store.notices():
                self._state.noticed.emit(notice)

    def show(self, patches: tuple[Patch, ...]) -> None:
        """A stroke that is still being drawn."""
        self._in_hand = self._state.view.sample, patches
        self._state.follow_label_edits()

    def add(self, tool: str, patches: tuple[Patch, ...], name: str | None = None) -> bool:
        """To the sample of that name; by default, the one on show. False if nothing is saved."""
        self._in_hand = "", ()
        is_saved = False
        if patches:
            encoding = self._state.opened.encoding
            strokes = tuple(
                stroke_of(patch, written_as(patch.class_id, encoding)) for patch in patches
            )
            sample = self._store.labels.id_of(name or self._state.view.sample)
            new = Correction(**self._store.signature(sample), tool=tool, strokes=strokes)
            is_saved = self._store.change(lambda: [new])
        self._state.follow_label_edits()
        return is_saved

    def revert(self) -> None:
        """Takes back all the corrections of the sample on show, as one step to undo."""
        sample = self._state.opened.entry.id
        if ids := tuple(correction.id for correction in self._store.review.corrections_of(sample)):
            new = Correction(**self._store.signature(sample), tool="revert", replaces=ids)
            self._store.change(lambda: [new])

    def next_to_undo(self, redo: bool = False) -> SampleChange | None:
        store = self._store
        return store.review.next_to_undo(store.reviewer, redo, store.file.by_others)

    def undo(self, redo: bool = False) -> None:
        """Goes to where the change is, and says what it was."""
        work = self.next_to_undo(redo)
        if work is None or not self._store.change(lambda: [Undo(target=work.id, is_redo=redo)]):
            return
        if isinstance(work, Verdict):
            what = f"“{work.verdict}”" if work.verdict else "the flag"
            self.verdict_revisited.emit(work)
        else:
            assert isinstance(work, Correction)
            what = f"the {work.tool}"
            self._bring_into_view(work)
        self._state.remarked.emit(f"{'Redone' if redo else 'Undone'}: {what} in {work.sample}.")

    def _bring_into_view(self, correction: Correction) -> None:
        state = self._state
        name = self._store.labels.name_of(correction.sample)
        patches = patches_of([correction], state.opened.encoding)
        region = None
        if patches:
            (x, y), reach = patches[0].circle
            region = region_around((x, y), reach)
            left, top, width, height = state.region or (0, 0, *state.opened.sample.shape[::-1])
            if name == state.view.sample and 0 <= x - left <= width and 0 <= y - top <= height:
                return
        if name is not None:
            self._navigator.go_to(name, region)
