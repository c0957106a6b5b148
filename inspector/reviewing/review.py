"""What a log of changes adds up to. Adding one takes the same time however long the log is."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container
from typing import Any, TypeVar

from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.encoding.encode import ALL_SHAPES
from inspector.reviewing.changes import (
    AnyChange,
    Correction,
    Moved,
    Position,
    SampleChange,
    Saved,
    Undo,
    Verdict,
    Views,
)
from inspector.reviewing.stored_views import is_of_version_0_1, load_settings, load_view

W = TypeVar("W", bound=SampleChange)


class Review:
    def __init__(self) -> None:
        self.log: dict[str, AnyChange] = {}
        # Keywords of `Inputs`, as they are stored.
        self.stored_inputs: dict[str, Any] = {}
        self.settings = Settings()
        self.sample = ""
        self.views: tuple[View, ...] = ()
        # Whether those settings and views have the class ids of version 0.1.
        self.has_earlier_settings = False
        self.has_earlier_views = False
        self.saved_digests: set[str] = set()
        self.moved_to = ""
        self._by_sample: dict[str, list[SampleChange]] = defaultdict(list)
        self._undone: set[str] = set()
        # By id, how many pieces of work that count have replaced it.
        self._replaced: Counter[str] = Counter()
        # By reviewer: what can be undone and what redone, the next one last.
        self._to_undo: dict[str, dict[str, SampleChange]] = defaultdict(dict)
        self._to_redo: dict[str, dict[str, SampleChange]] = defaultdict(dict)

    def add(self, change: AnyChange) -> str | None:
        """Returns the sample that it touches."""
        if change.id in self.log:
            return None
        self.log[change.id] = change
        self.moved_to = change.path if isinstance(change, Moved) else ""
        if isinstance(change, SampleChange):
            self._by_sample[change.sample].append(change)
            self._replaced.update(change.replaces)
            self._to_undo[change.reviewer][change.id] = change
            self._to_redo[change.reviewer].clear()
            return change.sample
        if isinstance(change, Undo) and isinstance(
            work := self.log.get(change.target), SampleChange
        ):
            self._set_undone(work, not change.is_redo)
            return work.sample
        if isinstance(change, Position):
            self.stored_inputs = self.stored_inputs if change.inputs is None else change.inputs
            if change.settings:
                self.settings = load_settings(change.settings)
                self.has_earlier_settings = is_of_version_0_1(change.settings)
            self.sample = self.sample if change.sample is None else change.sample
        elif isinstance(change, Views):
            self.views = tuple(map(load_view, change.views))
            self.has_earlier_views = any(is_of_version_0_1(v["settings"]) for v in change.views)
        elif isinstance(change, Saved):
            self.saved_digests.update(change.digests)
        return None

    def _set_undone(self, work: SampleChange, is_undone: bool) -> None:
        if is_undone == (work.id in self._undone):
            return
        self._undone ^= {work.id}
        self._replaced.update(dict.fromkeys(work.replaces, -1 if is_undone else 1))
        stacks = self._to_undo[work.reviewer], self._to_redo[work.reviewer]
        source, target = stacks if is_undone else stacks[::-1]
        source.pop(work.id, None)
        target[work.id] = work

    def next_to_undo(
        self, reviewer: str, redo: bool, others: Container[str]
    ) -> SampleChange | None:
        """Of this reviewer's own work, less `others`."""
        stack = (self._to_redo if redo else self._to_undo)[reviewer]
        return next((work for work in reversed(stack.values()) if work.id not in others), None)

    @property
    def samples(self) -> list[str]:
        """Those that anything was ever done to."""
        return list(self._by_sample)

    def _counting(self, sample: str, kind: type[W]) -> list[W]:
        of_kind = (work for work in self._by_sample.get(sample, ()) if isinstance(work, kind))
        counting = (w for w in of_kind if w.id not in self._undone and not self._replaced[w.id])
        return sorted(counting, key=lambda work: work.time)

    def verdicts_of(self, sample: str) -> list[Verdict]:
        return self._counting(sample, Verdict)

    def corrections_of(self, sample: str) -> list[Correction]:
        return [
            correction for correction in self._counting(sample, Correction) if correction.strokes
        ]

    @property
    def has_strokes_of_all_shapes(self) -> bool:
        """Whether it was made with all the truth's shapes as one class."""
        corrections = (change for change in self.log.values() if isinstance(change, Correction))
        return any(s.label.name == ALL_SHAPES for c in corrections for s in c.strokes)

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for sample in self._by_sample for verdict in self.verdicts_of(sample)]

    @property
    def corrected_samples(self) -> list[str]:
        return list(filter(self.corrections_of, self._by_sample))

    def work_missing_from(self, other: Review) -> list[AnyChange]:
        """What `other` needs, to hold all of this review's work and views too."""
        missing: list[AnyChange] = [
            change
            for change in self.log.values()
            if isinstance(change, SampleChange | Undo | Saved) and change.id not in other.log
        ]
        # One that it once had was removed or changed there, and does not come back.
        known = [view for change in other.changes_of_views for view in change.views]
        if new := [view for view in self.stored_views if view not in known]:
            missing.append(Views(views=other.stored_views + new))
        return missing

    @property
    def changes_of_views(self) -> list[Views]:
        return [change for change in self.log.values() if isinstance(change, Views)]

    @property
    def stored_views(self) -> list[dict[str, Any]]:
        lists = (
            change.views for change in reversed(self.log.values()) if isinstance(change, Views)
        )
        return next(lists, [])
