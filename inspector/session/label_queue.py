"""The queue of places where the label looks wrong, and the verdicts on them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from inspector.core.evaluator import Checkpoint
from inspector.core.settings import Settings
from inspector.diagnosis.label_checks import SuspectPlace, check_labels
from inspector.evaluation.batch import Outcome, outcomes
from inspector.export.places import lonlat_of
from inspector.files.dataset import DataSet
from inspector.reviewing.file import Review, Verdict
from inspector.session.job import Job
from inspector.session.navigation import Navigator
from inspector.session.review_store import ReviewStore
from inspector.session.services import Work, Worker, in_batches
from inspector.session.state import ViewState, Workspace
from inspector.session.style import Ring, region_around

# In pixels. A verdict still holds for a place that another prediction has moved a little.
_SAME_PLACE = 8
# In a large set, the first place is shown once so many samples are checked.
_ENOUGH_TO_START = 20

Batch = list[Outcome[list[SuspectPlace]]]


def _check(data: DataSet, settings: Settings, checkpoint: Checkpoint) -> Iterator[Batch]:
    return in_batches(outcomes(data, settings, check_labels, checkpoint=checkpoint), 0.5)


def _is_about(verdict: Verdict, suspect: SuspectPlace) -> bool:
    return (
        verdict.sample == suspect.sample
        and verdict.class_id == suspect.class_id
        and verdict.kind == suspect.kind
        and math.dist(verdict.place, suspect.place) <= _SAME_PLACE
    )


def _with_verdict(suspect: SuspectPlace, verdict: Verdict | None, review: Review) -> Review:
    others = tuple(other for other in review.verdicts if not _is_about(other, suspect))
    return replace(review, verdicts=(*others, verdict) if verdict else others)


class LabelQueue(Job):
    def __init__(
        self, state: ViewState, worker: Worker, navigator: Navigator, store: ReviewStore
    ) -> None:
        super().__init__(state, worker)
        self._navigator = navigator
        self._store = store
        self.by_sample: dict[str, list[SuspectPlace]] = {}
        self.unreadable: set[str] = set()
        # Likeliest first.
        self.places: list[SuspectPlace] = []
        self.verdicts: dict[SuspectPlace, Verdict] = {}
        self.current: SuspectPlace | None = None
        store.changed.connect(self._follow_verdicts)
        state.sample_changed.connect(self._ring)
        state.workspace_changed.connect(self._follow_workspace)

    def inputs(self) -> tuple[DataSet, Settings]:
        given = self.state.view.settings
        settings = Settings(
            focus_class=given.focus_class, pixel_size=given.pixel_size, line_width=given.line_width
        )
        return self.state.opened.data, settings

    def clear(self) -> None:
        self.by_sample = {}
        self.unreadable = set()
        self.places = []
        self.verdicts = {}
        self.current = None

    def work(self) -> Work:
        return partial(_check, *self.inputs())

    def add(self, news: Batch) -> None:
        self.by_sample |= {outcome.name: outcome.value or [] for outcome in news}
        self.unreadable |= {outcome.name for outcome in news if outcome.value is None}
        found = (place for own in self.by_sample.values() for place in own)
        self.places = sorted(found, key=lambda place: -place.strength)
        self._match_verdicts()
        if self.current is None and len(self.by_sample) >= _ENOUGH_TO_START:
            self._advance()

    def finish(self) -> None:
        if self.current is None:
            self._advance()
        super().finish()

    def _follow_workspace(self) -> None:
        self.want(self.state.workspace is Workspace.REVIEW)
        self._ring()

    def _match_verdicts(self) -> None:
        self.verdicts = {
            place: verdict
            for verdict in self._store.review.verdicts
            for place in self.by_sample.get(verdict.sample, ())
            if _is_about(verdict, place)
        }

    def _follow_verdicts(self) -> None:
        before = self.verdicts
        self._match_verdicts()
        undone = [place for place in before if place not in self.verdicts]
        if undone and self.is_wanted:
            self.go(undone[0])
        self.changed.emit()

    def can_say(self, verdict: str) -> bool:
        is_possible = bool(self.state.models) or verdict != "model wrong"
        return self.is_wanted and self.current is not None and is_possible

    def _advance(self) -> None:
        start = self.places.index(self.current) + 1 if self.current in self.places else 0
        in_turn = self.places[start:] + self.places[:start]
        if following := next((place for place in in_turn if place not in self.verdicts), None):
            self.go(following)

    def step(self, by: int) -> None:
        if self.places:
            start = self.places.index(self.current) if self.current in self.places else -by
            self.go(self.places[(start + by) % len(self.places)])

    def go(self, place: SuspectPlace) -> None:
        self.current = place
        region = None if place.kind == "shifted" else region_around(place.place, place.reach)
        self._navigator.go_to(place.sample, region)
        self._ring()
        self.changed.emit()

    def _ring(self) -> None:
        if self.is_wanted and (place := self.current):
            is_here = place.sample == self.state.view.sample and place.kind != "shifted"
            self.state.set_style(ring=Ring(place.place, place.reach) if is_here else None)

    def keep_note(self, note: str) -> None:
        """A note on a place that has its verdict is saved by itself."""
        place = self.current
        if place and (old := self.verdicts.get(place)) and old.note != note:
            change = partial(_with_verdict, place, replace(old, note=note))
            self._store.change(change, undo=partial(_with_verdict, place, old))

    def judge(self, verdict: str, note: str = "") -> None:
        place = self.current
        sample = self.state.opened.sample
        if place is None or not self.can_say(verdict):
            return
        if place.sample != sample.name:
            self.go(place)  # A verdict is only for a place that is on show.
            return
        lonlat = lonlat_of(place.place, sample.georeference)
        new = Verdict(place.sample, place.class_id, place.kind, place.place, verdict, note, lonlat)
        undo = partial(_with_verdict, place, self.verdicts.get(place))
        if self._store.change(partial(_with_verdict, place, new), undo):
            self._advance()
