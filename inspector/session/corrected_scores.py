"""The set's scores before and after the corrections of its labels."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.progress import Checkpoint
from inspector.core.settings import Settings
from inspector.evaluation.summary import SampleResult, pool, score_sample
from inspector.reviewing.changes import Correction
from inspector.reviewing.corrections import corrected
from inspector.reviewing.labels import Labels, patches_of
from inspector.scores.measuring import Scores
from inspector.scores.steps.models import model_case
from inspector.session.job import Job
from inspector.session.review_store import ReviewStore
from inspector.session.services import Work, Worker
from inspector.session.set_scores import SetScores
from inspector.session.state import ViewState, Workspace

# A sample's id, with the ids of its corrections; and its scores without them and with them.
Key = tuple[str, tuple[str, ...]]
Pair = tuple[SampleResult, SampleResult]


def _score(
    labels: Labels,
    settings: Settings,
    names: tuple[str, ...],
    wanted: dict[Key, list[Correction]],
    checkpoint: Checkpoint,
) -> Iterator[tuple[Key, Pair]]:
    for key, corrections in wanted.items():
        with suppress(InputError):
            sample, encoding = labels.data.read_sample(
                labels.entries[key[0]], settings.pixel_size, checkpoint
            )
            before = model_case(
                Case(sample, settings, checkpoint=checkpoint), labels.data.models[0]
            )
            after = corrected(before, patches_of(corrections, encoding))
            yield key, (score_sample(names, before), score_sample(names, after))


class CorrectedScores(Job):
    """Of the first model. Only the corrected samples are scored again."""

    delay_seconds = 0.3

    def __init__(
        self, state: ViewState, worker: Worker, store: ReviewStore, set_scores: SetScores
    ) -> None:
        super().__init__(state, worker)
        self._store = store
        self._set_scores = set_scores
        self._keys: dict[str, Key] = {}
        self._pairs: dict[Key, Pair] = {}
        self._scored_with: object = None
        # Before and after; None until all is scored.
        self.scores: tuple[Scores, Scores] | None = None
        store.changed.connect(self._follow_corrections)
        set_scores.changed.connect(self.finish)
        state.workspace_changed.connect(lambda: self.want(state.workspace is Workspace.REVIEW))

    def _follow_corrections(self, samples: set[str]) -> None:
        for sample in samples:
            self._keys.pop(sample, None)
            ids = tuple(correction.id for correction in self._store.review.corrections_of(sample))
            if ids and self._store.labels.name_of(sample):
                self._keys[sample] = sample, ids
        self._follow()

    @property
    def _conditions(self) -> object:
        """All that a pair of scores depends on, beside its corrections."""
        return self.state.opened.data, self.state.view.settings, self.state.request.metric_names

    def inputs(self) -> object:
        if not (self._keys and self.state.models):
            return None
        return self._conditions, set(self._keys.values())

    def clear(self) -> None:
        self.scores = None

    def work(self) -> Work:
        if self._conditions != self._scored_with:
            self._scored_with = self._conditions
            self._pairs = {}
        missing = (key for key in self._keys.values() if key not in self._pairs)
        wanted = {key: self._store.review.corrections_of(key[0]) for key in missing}
        settings = self.state.view.settings
        return partial(
            _score, self._store.labels, settings, self.state.request.metric_names, wanted
        )

    def release(self) -> None:
        super().release()
        self._scored_with = None

    def add(self, news: tuple[Key, Pair]) -> None:
        self._pairs[news[0]] = news[1]

    def finish(self) -> None:
        whole = self._set_scores
        if not self.is_wanted or self.busy or self.inputs() is None:
            return
        if whole.is_complete or not whole.is_a_set:
            others = {row.name: row for row in whole.summary.samples} if whole.summary else {}
            pairs = [self._pairs[key] for key in self._keys.values() if key in self._pairs]
            before, after = (others | {pair[i].name: pair[i] for pair in pairs} for i in (0, 1))
            names = self.state.request.metric_names
            self.scores = (
                pool(list(before.values()), names)[0],
                pool(list(after.values()), names)[0],
            )
        super().finish()
