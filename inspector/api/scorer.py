"""Scores that are added up batch by batch, in a training loop."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from inspector.api.keywords import Names, ScoreKeywords, Source
from inspector.api.plain_ids import PlainIds
from inspector.api.running import warn_of
from inspector.core.errors import InputError
from inspector.core.options import take_options
from inspector.core.settings import Settings
from inspector.evaluation import batch
from inspector.evaluation.result import ModelRows, Result, result_of, sample_scorer
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.files.encoding.inference import SetEncoding
from inspector.files.inputs import Inputs, refuse_unknown
from inspector.files.sources import model_role, to_source
from inspector.files.subject import subject_of
from inspector.scores.pixels import confusion
from inspector.scores.registry import METRICS, select

# One batch is too little to doubt a reading by.
_DEFAULTS = {"first_axis": "samples", "as_is": True}
_PLAIN_IDS = {**_DEFAULTS, "truth_kind": "labels", "prediction_kind": "labels"}


@dataclass(frozen=True, eq=False)
class _Batch:
    rows: list[ModelRows]
    problems: list[Problem]
    total: int
    encoding: SetEncoding
    focus: int | str
    subject: str
    # A truth of 0 and 255 may be background and void. Only other batches can tell, so it is
    # scored in that way too.
    as_ids: _Batch | None = None
    # With these, `rows` are those of an earlier batch that was read in the same way.
    plain_ids: PlainIds | None = None

    @property
    def is_0_and_255(self) -> bool:
        truth = self.encoding.by_role["truth"]
        return truth.kind == "mask" and truth.splits_each_file and truth.peak == 255

    @property
    def shows_ids(self) -> bool:
        pixels: Mapping[int, int] = self.encoding.pixels.get("truth", {})
        return not self.is_0_and_255 and any(class_id > 0 and n for class_id, n in pixels.items())

    def own_rows(self) -> list[ModelRows]:
        if self.plain_ids is None:
            return self.rows
        ((model, like),) = self.rows[0].items()
        return [{model: row} for row in self.plain_ids.rows(like)]

    def name(self, given: str, before: int) -> str:
        """Samples that have only a number go on from those `before`."""
        given = "0" if (given, self.total) == ("sample", 1) else given
        return str(before + int(given)) if given.isdecimal() and int(given) < self.total else given


class Scorer:
    """Adds up scores over batches, and keeps no pixels.

    It can be pickled, and `a + b` has the samples of both, as from two processes.

    Parameters
    ----------
    scores : str or list of str, optional
        As for `evaluate`.
    **options
        The settings and file options of `evaluate`. Give `prediction_kind`, so
        that no batch is in doubt; among many classes, also `focus_class` for two-class scores.

    Examples
    --------
    >>> scorer = inspector.Scorer(scores="iou", prediction_kind="logits")
    >>> for logits in ([[[-3.0, 2.0, 4.0]]], [[[-3.0, -2.0, 4.0]]]):
    ...     scorer.update(truth=np.array([[[0, 1, 1]]]), prediction=np.array(logits))
    >>> scorer.result()["iou"]
    0.75
    """

    def __init__(self, scores: Names | None = None, **options: Unpack[ScoreKeywords]) -> None:
        refuse_unknown(options, list(ScoreKeywords.__annotations__), "Scorer()")
        self._names = select(scores)
        self._options: dict[str, Any] = {**_DEFAULTS, **options}
        self._settings = Settings(**take_options(Settings, self._options))
        self.reset()

    def reset(self) -> None:
        """Forget all samples, as for the next epoch."""
        self._batches: list[_Batch] = []
        self._focus = self._settings.focus_class

    def update(self, truth: Source, prediction: Source, valid: Source | None = None) -> None:
        """Score a batch: arrays or tensors whose first axis is the samples, or lists of them."""
        if valid is None and (counted := self._counted(truth, prediction)):
            self._batches.append(counted)
            return
        given: dict[str, Any] = {"truth": truth, "prediction": prediction, "valid": valid}
        inputs = self._options | {role: own for role, own in given.items() if own is not None}
        as_ids = inputs | {"truth_kind": "labels"}
        is_open = inputs.get("truth_kind") is None
        try:
            scored = self._score(inputs)
        except InputError:
            if not is_open:
                raise
            scored = self._score(as_ids)
        if is_open and scored.is_0_and_255:
            scored = replace(scored, as_ids=self._score(as_ids))
        self._focus = scored.focus
        self._batches.append(scored)

    def _counted(self, truth: Source, prediction: Source) -> _Batch | None:
        """Where the last batch's reading serves, and nothing but the matrix is wanted."""
        if not self._batches or self._uses_focus or self._options != _PLAIN_IDS:
            return None
        last = self._batches[-1]
        real, predicted = to_source(truth), to_source(prediction)
        # A masked array is a subclass, and has void of its own.
        are_arrays = type(real) is type(predicted) is np.ndarray
        if not are_arrays or any(row.has_valid_area for row in last.rows[0].values()):
            return None
        ids = PlainIds.of(real, predicted, last.encoding.classes)
        return None if ids is None else replace(last, plain_ids=ids, total=ids.samples, problems=[])

    def _score(self, inputs: dict[str, Any]) -> _Batch:
        data = DataSet(Inputs(**inputs), self._focus)
        loaded = {}
        for entry in data.entries:
            with suppress(InputError):  # It is read again below, and then told of.
                loaded[entry.name] = data.read(entry, self._settings.pixel_size)
        encoding = data.encoding()
        focus = encoding.default_focus if self._focus is None else self._focus
        settings = self._settings.changed(focus_class=focus)
        task = batch.Task(data.reader, encoding, settings, sample_scorer(self._names))
        done = {own.name: task.do(own, loaded=loaded.get(own.name)) for own in data.entries}
        batch.check_something_loaded(data, done)
        rows, problems = batch.gather(data, done)
        subject = self._batches[0].subject if self._batches else subject_of(data, settings)
        return _Batch(list(rows.values()), problems, data.total, encoding, focus, subject)

    def __add__(self, other: Scorer) -> Scorer:
        if (self._names, self._settings) != (other._names, other._settings):
            raise InputError("Only scorers with the same scores and settings can be added.")
        if self._batches and other._batches and self._focus != other._focus and self._uses_focus:
            raise InputError("The two scorers chose different classes; give both `focus_class`.")
        both = copy.copy(self if self._batches else other)
        both._batches = self._batches + other._batches
        return both

    def __radd__(self, other: object) -> Scorer:
        """For `sum`, which starts from 0."""
        return self if other == 0 else NotImplemented

    @property
    def _uses_focus(self) -> bool:
        return any(METRICS[name].source is not confusion for name in self._names)

    def result(self) -> Result:
        """The scores of all samples so far, as `evaluate` gives them."""
        if not self._batches:
            raise InputError("There is nothing to score yet; call `update` first.")
        batches = self._batches
        if any(own.shows_ids for own in batches):
            batches = [own.as_ids or own for own in batches]
        rows: list[ModelRows] = []
        problems: list[Problem] = []
        total = 0
        for own in batches:
            for by_model in own.own_rows():
                rows.append(
                    {m: replace(r, name=own.name(r.name, total)) for m, r in by_model.items()}
                )
            problems += [replace(each, name=own.name(each.name, total)) for each in own.problems]
            total += own.total
        encoding = max((own.encoding for own in batches), key=lambda own: len(own.classes.ids))
        ids = sorted({i for own in batches for i in own.encoding.classes.ids})
        encoding = replace(encoding, classes=replace(encoding.classes, ids=tuple(ids)))
        settings = self._settings.changed(focus_class=self._focus)
        models = list(rows[0])
        result = result_of(
            rows,
            models,
            self._names,
            settings,
            encoding,
            total,
            problems,
            subject=batches[0].subject,
        )
        notices = list(result.notices)
        kinds = {own.encoding.by_role[model_role(models[0])].description for own in batches}
        if len(kinds) > 1:
            notices.append(
                f"Batches were read as {' and as '.join(sorted(kinds))}; give `prediction_kind`."
            )
        if len(ids) > 2 and self._settings.focus_class is None and self._uses_focus:
            name = encoding.classes.name(result.focus_class)
            notices.append(
                f"Two-class scores are of {name}, by the first batch; see `focus_class`."
            )
        warn_of(result.problems, notices)
        return replace(result, notices=tuple(notices))
