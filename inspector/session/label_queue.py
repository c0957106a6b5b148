"""The queue of places where the label looks wrong, and the verdicts on them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from inspector.core.layers import Point
from inspector.core.progress import Checkpoint
from inspector.core.settings import Settings
from inspector.diagnosis.suspects import SuspectPlace
from inspector.evaluation.batch import Outcome, Restart, outcomes
from inspector.export.crops import region_around
from inspector.export.places import lonlat_of
from inspector.export.review_report import ReviewReport, located_places, queue_settings
from inspector.files.dataset import DataSet
from inspector.files.discovery.names import natural_order
from inspector.files.encoding.encode import written_as
from inspector.reviewing.changes import Verdict
from inspector.reviewing.places import OPEN, likeliest_first, status_of, with_verdicts
from inspector.scores.steps import masks
from inspector.session.job import Job
from inspector.session.navigation import Navigator
from inspector.session.review_store import ReviewStore
from inspector.session.services import Work, WorkerFactory, outcome_batches
from inspector.session.state import ViewState, Workspace

# In a large set, the first place is shown once so many samples are checked.
_ENOUGH_TO_START = 20
_FLAG_REACH = 10  # px
# So many places after the current one keep their order, so that none moves under the mouse.
_ROWS_IN_VIEW = 8
# What the queue can be filtered and sorted by.
TRAITS = ("sample", "kind", "class", "verdict")

Located = dict[SuspectPlace, Point | None]
Batch = list[Outcome[Located]]


def _check(data: DataSet, settings: Settings, checkpoint: Checkpoint) -> Iterator[Batch | Restart]:
    return outcome_batches(outcomes(data, settings, located_places, checkpoint=checkpoint), 0.5)


class LabelQueue(Job):
    def __init__(
        self, state: ViewState, workers: WorkerFactory, navigator: Navigator, store: ReviewStore
    ) -> None:
        super().__init__(state, workers.create("labels", background=True))
        self._sorter = workers.create("order")
        self._navigator = navigator
        self._store = store
        # By sample's name: what the checks found; and that with the places that only verdicts have.
        self.found: dict[str, Located] = {}
        self._by_sample: dict[str, list[SuspectPlace]] = {}
        self.unreadable: set[str] = set()
        self.verdicts: dict[SuspectPlace, list[Verdict]] = {}
        # Places by their status.
        self.counts: Counter[str] = Counter()
        # Those that pass the filters, in order.
        self.places: list[SuspectPlace] = []
        self.filters: dict[str, str] = {}
        self.sorted_by: str | None = None
        self.current: SuspectPlace | None = None
        self._position = 0
        # The queue leads the way once; after that the picture moves only when the user says.
        self._has_led = False
        store.changed.connect(self._follow_verdicts)
        state.sample_changed.connect(self._ring)
        state.data_changed.connect(self._follow_workspace)
        state.workspace_changed.connect(self._follow_workspace)

    def inputs(self) -> tuple[DataSet, Settings]:
        opened = self.state.opened
        return opened.data, queue_settings(self.state.view.settings, opened.encoding)

    def clear(self) -> None:
        self.found = {}
        self._by_sample = {}
        self.unreadable = set()
        self.verdicts = {}
        self.counts = Counter()
        self.places = []
        self.current = None

    def work(self) -> Work:
        return partial(_check, *self.inputs())

    def add(self, news: Batch) -> None:
        self.found |= {outcome.name: outcome.value or {} for outcome in news}
        self.unreadable |= {outcome.name for outcome in news if outcome.value is None}
        self._match([outcome.name for outcome in news])
        self._arrange()
        if len(self.found) >= _ENOUGH_TO_START:
            self._lead()

    def finish(self) -> None:
        self._lead()
        super().finish()

    def _lead(self) -> None:
        if self.is_wanted and not self._has_led and self.current is None:
            self._has_led = True
            self._advance()

    def stop_leading(self) -> None:
        """The user has begun to draw, and the picture must not move under the tool."""
        self._has_led = True

    def _follow_workspace(self) -> None:
        self._has_led = False
        self.want(self.state.workspace is Workspace.REVIEW)
        self._ring()

    def _match(self, names: Iterable[str]) -> bool:
        """Brings these samples' verdicts up to date. True if places came or went."""
        is_changed = False
        for name in names:
            verdicts = self._store.review.verdicts_of(self._store.labels.id_of(name))
            places = with_verdicts(name, self.found[name], verdicts, self.state.opened.encoding)
            old = self._by_sample.get(name, [])
            self.counts.subtract(status_of(self.verdicts.pop(place)) for place in old)
            self.counts.update(map(status_of, places.values()))
            self.verdicts |= places
            self._by_sample[name] = list(places)
            is_changed |= old != self._by_sample[name]
        return is_changed

    def _follow_verdicts(self, samples: set[str]) -> None:
        names = map(self._store.labels.name_of, samples)
        if self._match([name for name in names if name in self.found]):
            self._arrange()
        self.changed.emit()

    def trait(self, place: SuspectPlace, name: str) -> str:
        if name == "class":
            return self.state.opened.encoding.classes.name(place.class_id)
        return (
            status_of(self.verdicts.get(place, ())) if name == "verdict" else getattr(place, name)
        )

    def set_filter(self, trait: str, text: str) -> None:
        """Part of a sample's name will do. Empty text lets all pass."""
        self.filters = {
            key: value for key, value in (self.filters | {trait: text}).items() if value
        }
        self._arrange()
        self.changed.emit()

    def sort_by(self, trait: str | None) -> None:
        self.sorted_by = trait
        self._arrange()
        self.changed.emit()

    def _passes(self, place: SuspectPlace) -> bool:
        return all(
            text.casefold() in place.sample.casefold()
            if trait == "sample"
            else text == self.trait(place, trait)
            for trait, text in self.filters.items()
        )

    def _arrange(self) -> None:
        self._sorter.cancel()
        places = likeliest_first(filter(self._passes, self.verdicts), self.verdicts)
        if trait := self.sorted_by:
            places.sort(key=lambda place: natural_order(self.trait(place, trait)))
        self.places = places
        if self.current not in self.verdicts:
            self.current = None
            self._ring()

    @property
    def position(self) -> int | None:
        """That of the current place. It is seldom far from where it was."""
        for i in (
            chain(range(self._position, len(self.places)), range(len(self.places)))
            if self.current
            else ()
        ):
            if self.places[i] is self.current or self.places[i] == self.current:
                self._position = i
                return i
        return None

    def _learn(self) -> None:
        """Orders the places still ahead by the verdicts so far, without holding up the window."""
        start = (self.position or 0) + _ROWS_IN_VIEW
        places = self.places

        def apply(ahead: list[SuspectPlace]) -> None:
            if self.places is places and (self.position or 0) < start:
                self.places = places[:start] + ahead
                self.changed.emit()

        if self.sorted_by is None:
            judged = self.verdicts.copy()
            self._sorter.submit(
                lambda _: [likeliest_first(places[start:], judged)], apply, delay_seconds=0.3
            )

    def can_give_verdict(self, verdict: str) -> bool:
        is_possible = bool(self.state.models) or verdict != "model wrong"
        return self.is_wanted and self.current is not None and is_possible

    def _advance(self) -> None:
        start = 0 if self.position is None else self.position + 1
        for i in chain(range(start, len(self.places)), range(start)):
            if status_of(self.verdicts[self.places[i]]) == OPEN:
                self._position = i
                self.go(self.places[i])
                return
        if "verdict" in self.filters and start < len(self.places):
            self.go(self.places[start])

    def step(self, by: int) -> None:
        if self.places:
            start = -by if self.position is None else self.position
            self.go(self.places[(start + by) % len(self.places)])

    def go(self, place: SuspectPlace) -> None:
        if place not in self.verdicts:
            return  # A list can still show a place that the queue has dropped.
        self.current = place
        region = (
            None
            if place.kind == "shifted"
            else region_around(place.place, place.reach, place.shape)
        )
        self._navigator.go_to(place.sample, region)
        self._ring()
        self.changed.emit()

    def _place_of(self, verdict: Verdict) -> SuspectPlace | None:
        in_sample = self._by_sample.get(self._store.labels.name_of(verdict.sample) or "", ())
        alike = (place for place in in_sample if place.kind == verdict.kind)
        return min(alike, key=lambda place: math.dist(place.place, verdict.place), default=None)

    def go_to_verdict(self, verdict: Verdict) -> None:
        if place := self._place_of(verdict):
            self.go(place)

    def _ring(self) -> None:
        if self.is_wanted:
            place = self.current
            if place and place.sample == self.state.view.sample and place.kind != "shifted":
                self.state.show_ring(place.place, place.reach)
            else:
                self.state.clear_ring()

    def own_verdicts(self, place: SuspectPlace | None) -> list[Verdict]:
        """Those that a new one replaces: this reviewer's, but not another open window's."""
        mine = ("", self._store.reviewer)
        verdicts = self.verdicts.get(place, ()) if place else ()
        return [
            v for v in verdicts if v.reviewer in mine and v.id not in self._store.file.by_others
        ]

    def _record_verdict(
        self, place: SuspectPlace, verdict: Any, note: str, settles: bool = False
    ) -> Verdict | None:
        opened = self.state.opened
        sample = self._store.labels.id_of(place.sample)
        known = self.verdicts.get(place, [])
        is_shown = place.sample == opened.sample.name
        new = Verdict(
            **self._store.signature(sample),
            replaces=tuple(
                earlier.id for earlier in (known if settles else self.own_verdicts(place))
            ),
            label=written_as(place.class_id, opened.encoding),
            kind=place.kind,
            place=place.place,
            verdict=verdict,
            note=note,
            reach=float(place.reach),
            text=place.text,
            lonlat=lonlat_of(place.place, opened.sample.georeference)
            if is_shown
            else self.found[place.sample].get(place)
            or next((earlier.lonlat for earlier in known), None),
        )
        return new if self._store.change(lambda: [new]) else None

    def keep_note(self, note: str) -> None:
        """A note is saved by itself, with or without a verdict."""
        my_verdicts = self.own_verdicts(self.current)
        verdict, old_note = (
            (my_verdicts[-1].verdict, my_verdicts[-1].note) if my_verdicts else ("", "")
        )
        if self.current and note != old_note:
            self._record_verdict(self.current, verdict, note)

    def judge(self, verdict: str, note: str = "", settles: bool = False) -> None:
        """A verdict that `settles` a place replaces those of the other reviewers too."""
        place = self.current
        if place is None or not self.can_give_verdict(verdict):
            return
        if place.sample != self.state.opened.sample.name:
            self.go(place)  # A verdict is only for a place that is on show.
        elif self._record_verdict(place, verdict, note, settles):
            self._advance()
            self._learn()

    def flag(self, point: Point) -> None:
        case = self.state.request.case()
        height, width = case.sample.shape
        if not (0 <= point[0] < width and 0 <= point[1] < height):
            return
        class_id = masks.focus(case)
        if case.sample.truth.labels is not None:
            under = int(masks.labels(case, masks.TRUTH)[int(point[1]), int(point[0])])
            class_id = under if under in case.sample.classes.ids else class_id
        text = "Flagged by a reviewer."
        place = SuspectPlace(case.sample.name, class_id, "flagged", point, _FLAG_REACH, 1, text)
        self.found.setdefault(place.sample, {})  # The checks may not have come to it yet.
        if verdict := self._record_verdict(place, "", ""):
            self.current = self._place_of(verdict)
            self._ring()
            self.changed.emit()

    def report(self) -> ReviewReport:
        """Of the review as it is now, for a worker to write."""
        return ReviewReport.of(self._store.review, self._store.labels, self.inputs()[1], self.found)
