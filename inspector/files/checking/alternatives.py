"""One model against the truth on a few samples: is there a plain reading that agrees far better?"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from inspector.files.checking.agreement import Alternative, Cells, inverted, renumbered, summed
from inspector.files.checking.numbering import numberings
from inspector.files.checking.subsample import Subsample, are_plain
from inspector.files.encoding.evidence import OVERSHOOT, FileEvidence, ValuePattern
from inspector.files.encoding.kinds import Encoding, SetEncoding
from inspector.files.encoding.prediction import scale_choices
from inspector.files.formats.shapes import RUN_LENGTHS
from inspector.files.side_options import Answer, SideOptions, together
from inspector.files.sources import Role
from inspector.files.turns import TRANSPOSED, TURNS
from inspector.scores.class_totals import kappa_of

# Numbered objects: at least so many an image, with this share of the numbers in use.
_FEWEST_OBJECTS = 4
_DENSE = 0.8
# Of so many samples the worst is left out, so that one odd file raises no question.
_ENOUGH_TO_DROP_ONE = 4
_GAIN_OF_PLAIN_SHAPES = 0.5
# Values that were read as logits but stay under this may be probabilities.
_LOW_LOGITS = 2


class Pair(NamedTuple):
    """One sample of a trial."""

    subsample: Subsample
    evidence: dict[Role, FileEvidence]
    # The file to name; and the side that is a graph, if one is.
    name: str
    graph: Role | None


@dataclass(frozen=True, eq=False)
class Trial:
    role: Role
    pairs: list[Pair]
    encoding: SetEncoding
    sides: dict[Role, SideOptions]
    # The focus class, and whether the user gave it.
    focus: int
    is_focus_given: bool
    # The same samples read with further keywords; None if they cannot be.
    reread: Callable[[dict[str, Any]], Trial | None]

    @property
    def example(self) -> str:
        return self.pairs[0].name

    @property
    def of_model(self) -> Encoding:
        return self.encoding.by_role[self.role]

    @property
    def has_graph(self) -> bool:
        return any(pair.graph for pair in self.pairs)

    @property
    def has_many_classes(self) -> bool:
        return self.of_model.has_ids and not self.has_graph

    @cached_property
    def by_sample(self) -> list[Cells]:
        return [pair.subsample.cells for pair in self.pairs if pair.subsample.cells]

    @cached_property
    def kappa(self) -> float:
        return self._kappa(self.by_sample)

    def _kappa(self, by_sample: list[Cells], front: int | None = None) -> float:
        """Among many classes, one plane is the focus class, or `front`, against the rest."""
        if len(by_sample) >= _ENOUGH_TO_DROP_ONE:
            by_sample = sorted(by_sample, key=_disagreement)[:-1]
        cells = summed(by_sample)
        if self.of_model.is_of_focus_class and not self.has_graph:
            cells = against_the_rest(cells, self.focus if front is None else front, self.focus)
        return kappa_of(cells)

    def alternatives(self) -> Iterator[Alternative]:
        if not self.by_sample:
            return
        if not self.has_graph:
            yield from self._other_kinds()
            yield from self._other_classes()
        yield from self._turned()

    def other_numberings(self) -> Iterator[Alternative]:
        if not self.by_sample:
            return
        options = self.sides[self.role]
        trial = self
        if self.of_model.is_of_shapes and not self.of_model.is_matched_by_name:
            # `renumber` starts from the file's own numbers, which the truth's may have moved.
            answer = options.as_keywords(renumber="+0")
            other = self.reread(answer) if answer else None
            now = set(self.of_model.by_label or ())
            if other and not now.issuperset(other.of_model.by_label or ()):
                cause = "with its class numbers as they are written"
                yield Alternative(other.kappa, cause, "Keep the prediction's numbers", answer)
                trial = other
        yield from numberings(trial.by_sample, trial.encoding, self.sides["truth"], options)

    def _other_classes(self) -> Iterator[Alternative]:
        truth = self.sides["truth"]
        options = self.sides[self.role]
        if self.has_many_classes:
            yield from self._numbered_objects()
            yield from self.other_numberings()
        elif self.of_model.is_of_focus_class:
            yield from self._other_foregrounds()
        else:
            background = self.encoding.truth_classes.background
            yield from inverted(summed(self.by_sample), background, truth, options)

    def _turned(self) -> Iterator[Alternative]:
        """A few plain shapes may fit better by chance when turned, so they have to gain more."""
        subsamples = [pair.subsample for pair in self.pairs]
        is_square = all(subsample.is_square for subsample in subsamples)
        least_gain = _GAIN_OF_PLAIN_SHAPES if are_plain(subsamples) and not self.has_graph else -1
        options = self.sides[self.pairs[0].graph or self.role]
        for turn in (turn for turn in TURNS if is_square or not turn.transposes):
            # Turning the truth is the same as turning the prediction back.
            move = turn.move_back if options.is_truth else turn.move
            found = self._kappa([cells for s in subsamples if (cells := s.cells_with(move))])
            if found - self.kappa >= least_gain:
                label = f"The {options.side} is to be {turn.words}"
                yield Alternative(found, f"when it is {turn.words}", label, turn.answer(options))
        for role in ("truth", self.role):
            if self.encoding.by_role[role].description.startswith(RUN_LENGTHS) and not is_square:
                yield from self._under(
                    "when the run lengths go along the rows",
                    "The run lengths go along the rows",
                    TRANSPOSED.answer(self.sides[role]),
                )

    def _under(self, cause: str, label: str, answer: Answer) -> Iterator[Alternative]:
        if answer and (other := self.reread(answer)):
            yield Alternative(other.kappa, cause, label, answer)

    def _other_kinds(self) -> Iterator[Alternative]:
        encoding = self.of_model
        options = self.sides[self.role]
        if not encoding.is_soft or encoding.is_of_shapes:
            return
        if encoding.planes > 1:
            if encoding.planes < len(self.encoding.truth_classes.ids):
                label = "There is no plane for the background"
                answer = options.as_keywords(no_background=True)
                yield from self._under("if its first plane is class 1", label, answer)
            return
        found = [pair.evidence[self.role].evidence for pair in self.pairs]
        peak = max(evidence.high for evidence in found)
        kinds = {}
        if encoding.kind == "logits" and peak < _LOW_LOGITS:
            kinds["probability"] = "Probabilities"
        if encoding.kind == "logits" and peak <= OVERSHOOT:
            kinds["log-probability"] = "Log-probabilities"
        if encoding.kind == "probability" and min(evidence.low for evidence in found) < 0:
            kinds["logits"] = "Logits"
        if self._hold_objects(self.role):
            kinds["objects"] = "Numbered objects"
        for kind, label in kinds.items():
            if kind != options.kind:
                yield from self._under(
                    f"as {label.lower()}", label, options.as_correction(kind=kind)
                )
        for label, answer in scale_choices(options, peak).items():
            yield from self._under(f"as {label.lower()}", label, answer)

    def _hold_objects(self, role: Role) -> bool:
        def holds_objects(file: FileEvidence) -> bool:
            evidence = file.evidence
            numbers = (evidence.values + evidence.strays).keys() - {0}
            is_flat = file.pattern is not ValuePattern.LEVELS or bool(evidence.too_many_values)
            is_dense = len(numbers) >= _DENSE * max(numbers, default=0) or evidence.high > 255
            return bool(evidence.values) and not evidence.labels and is_flat and is_dense

        return all(role in p.evidence and holds_objects(p.evidence[role]) for p in self.pairs)

    def _numbered_objects(self) -> Iterator[Alternative]:
        """Both sides number their objects, each in its own order. Each number is then one piece."""
        roles = ("truth", self.role)
        both = {cell: count for cell, count in summed(self.by_sample).items() if min(cell) > 0}
        same = sum(count for (row, column), count in both.items() if row == column)
        if 2 * same >= sum(both.values()) or not all(map(self._hold_objects, roles)):
            return
        from skimage.measure import label as pieces_of  # Slow to import.

        truths = [pair.subsample.truth for pair in self.pairs]
        numbers = sum(len(np.unique(truth[truth > 0])) for truth in truths)
        pieces = sum(int(pieces_of(truth.clip(0)).max()) for truth in truths)
        if numbers >= _FEWEST_OBJECTS * len(truths) and pieces <= 1.5 * numbers:
            answer = together(*(self.sides[role].as_keywords(kind="objects") for role in roles))
            yield from self._under("as numbered objects", "Both sides number their objects", answer)

    def _other_foregrounds(self) -> Iterator[Alternative]:
        if self.is_focus_given:
            return
        yield from self._under(
            "against all the truth's classes but 0",
            "All but 0 in the truth is foreground",
            self.sides["truth"].as_keywords(kind="objects"),
        )
        for class_id in sorted({row for cells in self.by_sample for row, _ in cells}):
            name = self.encoding.truth_classes.name(class_id)
            yield Alternative(
                self._kappa(self.by_sample, class_id),
                f"as {name}",
                f"The prediction is of {name}",
                {"focus_class": class_id},
            )


def against_the_rest(cells: Cells, real: int, predicted: int) -> Cells:
    """As 1 for these two ids, and 0 for all others."""
    rows = {row: int(row == real) for row, _ in cells}
    return renumbered(cells, rows, {column: int(column == predicted) for _, column in cells})


def _disagreement(cells: Cells) -> float:
    return sum(count for (row, column), count in cells.items() if row != column) / cells.total()
