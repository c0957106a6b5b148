"""Scores that are added up batch by batch, in a training loop."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Unpack

from inspector.api.keywords import Names, ScoreKeywords, Source
from inspector.api.running import warn_of
from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.options import take_options
from inspector.core.sample import REST
from inspector.core.settings import Settings
from inspector.evaluation.batch import as_input_error
from inspector.evaluation.result import Result, result_of
from inspector.evaluation.summary import SampleResult, pool, score_sample
from inspector.files.checking.agreement import summed
from inspector.files.checking.matrix import doubts_about, notices_about_255
from inspector.files.discovery.by_position import MODEL, pair_batch
from inspector.files.discovery.pairing import Entry, Problem
from inspector.files.encoding.detection import road_class
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.inputs import Inputs, refuse_unknown
from inspector.files.loading import load
from inspector.files.reader import SampleFiles
from inspector.files.sources import ModelRole, to_source
from inspector.files.stream import Stream, with_ids
from inspector.geometry.raster.counting import count_values
from inspector.scores.measuring import Scores
from inspector.scores.pixels import confusion, confusion_later
from inspector.scores.registry import METRICS, select
from inspector.scores.steps.models import model_case
from inspector.scores.steps.subject import LINES, REGIONS, is_of_lines
from inspector.scores.tallies import Confusion

_PREDICTION = ModelRole(MODEL)


@dataclass(frozen=True, eq=False)
class _Row:
    count: Callable[[], Confusion]
    # All but those of the matrix, which are worked out only when they are asked for.
    scores: SampleResult
    # The truth's classes, where the matrix has only the focus class and the rest.
    truth_ids: frozenset[int] = frozenset()

    @cached_property
    def matrix(self) -> Confusion:
        return self.count()


@dataclass(eq=False)
class _Batch:
    total: int
    problems: list[Problem]
    # By sample, and by what its truth was taken for.
    rows: dict[str, dict[str, _Row]] = field(default_factory=dict)

    def name(self, given: str, before: int) -> str:
        """Samples that have only a number go on from those `before`."""
        given = "0" if (given, self.total) == ("sample", 1) else given
        return str(before + int(given)) if given.isdecimal() and int(given) < self.total else given


class Scorer:
    """Adds up scores over batches, and keeps no pixels.

    At the first batch it asks for what the type and shape of the arrays cannot tell. After that
    it raises no error: `result` warns of any doubt, and of samples that could not be scored.
    It can be pickled, and `a + b` has the samples of both, as from two processes.

    Parameters
    ----------
    scores : str or list of str, optional
        As for `evaluate`.
    **options
        The settings and file options of `evaluate`. Give `prediction_kind`; among many classes,
        also `focus_class` for two-class scores.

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
        self._two_class_names = [n for n in self._names if METRICS[n].source is not confusion]
        given: dict[str, Any] = {name: v for name, v in options.items() if v is not None}
        self._settings = Settings(**take_options(Settings, given))
        given.setdefault("first_axis", "samples")
        self._inputs = Inputs(**given)
        if self._inputs.models or self._inputs.compare:
            raise InputError("A Scorer is of one model; make one for each.")
        self._stream: Stream | None = None
        self._subject = self._settings.subject
        self._may_be_probabilities = self._inputs.prediction_kind is not None
        self.reset()

    def reset(self) -> None:
        """Forget all samples, as for the next epoch."""
        self._batches: list[_Batch] = []

    def update(self, truth: Source, prediction: Source, valid: Source | None = None) -> None:
        """Score a batch: arrays or tensors whose first axis is the samples, or lists of them."""
        try:
            area = self._inputs.valid if valid is None else to_source(valid)
            entries, problems, total = pair_batch(
                self._inputs, to_source(truth), to_source(prediction), area
            )
        except Exception as error:
            if self._stream is None:
                raise
            entries, total = [], _length(truth)
            message = str(as_input_error(error, "of a batch"))
            problems = [Problem(str(i), message) for i in range(total)]
        is_first = self._stream is None
        if is_first:
            focus_class = self._settings.focus_class
            self._stream = Stream.of(self._inputs, entries, focus_class, self._needs_focus)
        batch = _Batch(total, problems)
        errors = []
        for entry in entries:
            try:
                batch.rows[entry.name] = self._rows(entry)
            except Exception as error:
                errors.append(as_input_error(error, entry.name))
                batch.problems.append(Problem(entry.name, str(errors[-1])))
        if is_first and not batch.rows:
            self._stream = None
            raise errors[0]
        self._batches.append(batch)

    @property
    def _needs_focus(self) -> bool:
        settings = self._settings
        is_cut = settings.given_threshold([MODEL], MODEL) is not None
        return bool(self._two_class_names or settings.post_processing or is_cut)

    def _rows(self, entry: Entry) -> dict[str, _Row]:
        assert self._stream is not None
        files = self._stream.reader.read(entry, self._settings.pixel_size)
        self._stream = self._stream.after(files)
        if self._may_be_probabilities:
            self._may_be_probabilities = self._stream.has_logits_from_0_to_1(files)
        return {
            kind: self._row(self._stream, files, kind) for kind in self._stream.kinds_for(files)
        }

    def _row(self, stream: Stream, files: SampleFiles, kind: str) -> _Row:
        sample = load(stream.reader, files, stream.encodings[kind])
        case = model_case(Case(sample, self._settings), MODEL)
        if self._subject is None and not self._batches:
            with suppress(InputError):
                self._subject = {True: LINES, False: REGIONS, None: None}[is_of_lines(case)]
        row = _Row(confusion_later(case), score_sample(self._two_class_names, case))
        of_model = stream.encodings[kind].by_role[_PREDICTION]
        if sample.truth.labels is None or not of_model.is_of_focus_class:
            return row
        return replace(row, truth_ids=frozenset(count_values(sample.truth.labels)))

    def __add__(self, other: Scorer) -> Scorer:
        if (self._names, self._settings) != (other._names, other._settings):
            raise InputError("Only scorers with the same scores and settings can be added.")
        both = copy.copy(self if self._stream else other)
        if self._stream and other._stream:
            if self._stream.focus != other._stream.focus:
                raise InputError(
                    "The two scorers chose different classes; give both `focus_class`."
                )
            both._stream = min(self._stream, other._stream, key=lambda s: len(s.encodings))
        both._may_be_probabilities = self._may_be_probabilities and other._may_be_probabilities
        both._batches = self._batches + other._batches
        return both

    def __radd__(self, other: object) -> Scorer:
        """For `sum`, which starts from 0."""
        return self if other == 0 else NotImplemented

    def result(self) -> Result:
        """The scores of all samples so far, as `evaluate` gives them."""
        if self._stream is None or not self._batches:
            raise InputError("There is nothing to score yet; call `update` first.")
        kind = self._truth_kind(self._stream)
        rows: list[tuple[str, _Row]] = []
        problems: list[Problem] = []
        total = 0
        for batch in self._batches:
            for name, by_kind in batch.rows.items():
                row = by_kind.get(kind) or next(iter(by_kind.values()))
                rows.append((batch.name(name, total), row))
            problems += [replace(p, name=batch.name(p.name, total)) for p in batch.problems]
            total += batch.total
        encoding = _with_all_classes(self._stream.encodings[kind], [row for _, row in rows])
        finished = [self._finished(name, row, encoding) for name, row in rows]
        result = result_of(
            ({MODEL: row} for row in finished),
            [MODEL],
            self._names,
            self._settings,
            encoding,
            total,
            problems,
            subject=self._subject or LINES,
        )
        result = result.with_notices(self._doubts(self._stream, encoding, finished, kind))
        warn_of(result.problems, result.notices)
        return result

    def _truth_kind(self, stream: Stream) -> str:
        """A truth of 0 and 255 is a mask, unless another sample's has class 1."""
        if len(stream.encodings) == 1:
            return next(iter(stream.encodings))
        rows = (by_kind for batch in self._batches for by_kind in batch.rows.values())
        of_ids = (by_kind["labels"] for by_kind in rows if "mask" not in by_kind)
        has_ids = any(
            row.truth_ids - {0} or any(r > 0 for r, _ in row.matrix.cells) for row in of_ids
        )
        return "labels" if has_ids else "mask"

    def _finished(self, name: str, row: _Row, encoding: SetEncoding) -> SampleResult:
        matrix = row.matrix
        if len(encoding.classes.ids) == 2 and REST in matrix.by_class:
            # The rest has turned out to be one class.
            other = {REST: min(set(encoding.classes.ids) - {encoding.default_focus})}
            cells = {(other.get(a, a), other.get(b, b)): n for (a, b), n in matrix.cells.items()}
            matrix = replace(matrix, cells=cells)
        of_matrix = Scores(tallies={confusion: matrix})
        names = [name for name in self._names if name not in self._two_class_names]
        scores = row.scores | pool([of_matrix], names)[0] | of_matrix
        parts: dict[str, Any] = vars(scores) | {"scores": {n: scores[n] for n in self._names}}
        return replace(row.scores, **parts, name=name)

    def _doubts(
        self, stream: Stream, encoding: SetEncoding, rows: list[SampleResult], kind: str
    ) -> Iterator[str]:
        classes = encoding.classes
        uses_focus = self._needs_focus or encoding.by_role[_PREDICTION].is_of_focus_class
        is_assumed = self._settings.focus_class is None and not road_class(classes)
        if uses_focus and is_assumed and not set(classes.ids) <= {0, 1}:
            yield "Two-class scores are of class 1, by the first batch; see `focus_class`."
        cells = {row.name: Counter(row.tallies[confusion].cells) for row in rows}
        sides = stream.reader.sides
        yield from notices_about_255(summed(cells.values()), encoding, sides["truth"])
        if self._inputs.as_is:
            return
        rows_by_kind = (by_kind for batch in self._batches for by_kind in batch.rows.values())
        is_open = len(stream.encodings) > 1 and kind == "labels"
        if is_open and any(len(by_kind) > 1 for by_kind in rows_by_kind):
            yield "Some truths have only 0 and 1, so 255 is void in the others; see `truth_kind`."
        if self._may_be_probabilities:
            yield (
                "The prediction is said to hold logits, but all values lie from 0 to 1, as "
                "probabilities do; see `prediction_kind`."
            )
        yield from doubts_about(cells, encoding, sides["truth"], sides[_PREDICTION])


def _length(batch: Any) -> int:
    """How many samples a batch that cannot be read stands for."""
    has_samples = isinstance(batch, list | tuple | dict) or len(getattr(batch, "shape", ())) > 2
    return len(batch) if has_samples else 1


def _with_all_classes(encoding: SetEncoding, rows: list[_Row]) -> SetEncoding:
    ids = {i for row in rows for i in (*row.truth_ids, *row.matrix.by_class)} - {REST}
    classes = with_ids(encoding.classes, (ids | set(encoding.classes.ids)) - encoding.classes.void)
    return replace(encoding, classes=classes, model_classes={MODEL: classes})
