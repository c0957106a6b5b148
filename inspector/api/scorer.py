"""Scores that are added up batch by batch, in a training loop."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Any, Unpack

from inspector.api.keywords import Names, ScoreKeywords, Source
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
from inspector.files.subject import subject_of
from inspector.scores.pixels import confusion
from inspector.scores.registry import METRICS, select


class Scorer:
    """Adds up scores over batches, and keeps no pixels.

    It can be pickled, and `a + b` has the samples of both, as from two processes.

    Parameters
    ----------
    scores : str or list of str, optional
        As for `evaluate`.
    **options
        The settings and file options of `evaluate`. Give `truth_kind` and `prediction_kind`, so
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
        # One batch is too little to doubt a reading by.
        self._options: dict[str, Any] = {"first_axis": "samples", "as_is": True, **options}
        self._settings = Settings(**take_options(Settings, self._options))
        self.reset()

    def reset(self) -> None:
        """Forget all samples, as for the next epoch."""
        self._rows: list[ModelRows] = []
        self._problems: list[Problem] = []
        self._total = 0
        # Each way in which a batch was read.
        self._encodings: dict[str, SetEncoding] = {}
        self._models: tuple[str, ...] = ()
        self._subject = ""
        self._focus = self._settings.focus_class

    def update(self, truth: Source, prediction: Source, valid: Source | None = None) -> None:
        """Score a batch: arrays or tensors whose first axis is the samples, or lists of them."""
        given: dict[str, Any] = {"truth": truth, "prediction": prediction, "valid": valid}
        inputs = self._options | {role: own for role, own in given.items() if own is not None}
        data = DataSet(Inputs(**inputs), self._focus)
        data.survey(data.entries)
        encoding = data.encoding()
        focus = encoding.default_focus if self._focus is None else self._focus
        settings = self._settings.changed(focus_class=focus)
        done = {own.name: own for own in batch.outcomes(data, settings, sample_scorer(self._names))}
        rows, problems = batch.gather(data, done)
        self._subject = self._subject or subject_of(data, settings)
        self._focus = focus
        self._models = tuple(data.models)
        self._encodings[str(encoding)] = encoding
        self._append(list(rows.values()), problems, data.total)

    def _append(self, rows: list[ModelRows], problems: list[Problem], total: int) -> None:
        """Samples that have only a number go on from the last one's."""

        def renamed(name: str) -> str:
            name = "0" if (name, total) == ("sample", 1) else name
            return str(self._total + int(name)) if name.isdecimal() and int(name) < total else name

        for by_model in rows:
            self._rows.append({m: replace(r, name=renamed(r.name)) for m, r in by_model.items()})
        self._problems += [replace(own, name=renamed(own.name)) for own in problems]
        self._total += total

    def __add__(self, other: Scorer) -> Scorer:
        if (self._names, self._settings) != (other._names, other._settings):
            raise InputError("Only scorers with the same scores and settings can be added.")
        if self._total and other._total and self._focus != other._focus and self._uses_focus:
            raise InputError("The two scorers chose different classes; give both `focus_class`.")
        both = copy.copy(self if self._total else other)
        both._rows = list(self._rows)
        both._problems = list(self._problems)
        both._total = self._total
        both._encodings = self._encodings | other._encodings
        both._append(other._rows, other._problems, other._total)
        return both

    def __radd__(self, other: object) -> Scorer:
        """For `sum`, which starts from 0."""
        return self if other == 0 else NotImplemented

    @property
    def _uses_focus(self) -> bool:
        return any(METRICS[name].source is not confusion for name in self._names)

    def result(self) -> Result:
        """The scores of all samples so far, as `evaluate` gives them."""
        if not self._total:
            raise InputError("There is nothing to score yet; call `update` first.")
        encoding = max(self._encodings.values(), key=lambda own: len(own.classes.ids))
        ids = sorted({i for own in self._encodings.values() for i in own.classes.ids})
        encoding = replace(encoding, classes=replace(encoding.classes, ids=tuple(ids)))
        settings = self._settings.changed(focus_class=self._focus)
        result = result_of(
            self._rows,
            self._models,
            self._names,
            settings,
            encoding,
            self._total,
            self._problems,
            subject=self._subject,
        )
        notices = list(result.notices)
        if len(self._encodings) > 1:
            readings = "; ".join(self._encodings)
            notices.append(f"Batches were read in several ways ({readings}); give the kinds.")
        if len(ids) > 2 and self._settings.focus_class is None and self._uses_focus:
            name = encoding.classes.name(result.focus_class)
            notices.append(
                f"Two-class scores are of {name}, by the first batch; see `focus_class`."
            )
        warn_of(result.problems, notices)
        return replace(result, notices=tuple(notices))
