"""One model's rasters against the truth's: is there a plain reading that agrees far better?"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from inspector.core.errors import InputError
from inspector.files.checking.agreement import Alternative, Cells, kappa, renumbered, summed
from inspector.files.checking.numbering import numberings
from inspector.files.checking.subsample import Subsample
from inspector.files.encoding.evidence import OVERSHOOT, ValuePattern
from inspector.files.encoding.inference import SetEncoding
from inspector.files.encoding.prediction import scale_choices
from inspector.files.side_options import Answer, SideOptions, together
from inspector.files.turns import TRANSPOSED, TURNS
from inspector.geometry import Array
from inspector.geometry.raster.counting import count_pairs

# The set's encoding and its sides' options under further keywords.
Reinterpret = Callable[[dict[str, Any]], tuple[SetEncoding, dict[str, SideOptions]]]

# Logits have at least this share of their pixels below 0.
_SOME_NEGATIVE = 0.05
# Numbered objects: at least so many a picture, with this share of the numbers in use.
_FEWEST_OBJECTS = 4
_DENSE = 0.8
# Of so many samples the worst is left out, so that one odd file raises no question.
_ENOUGH_TO_DROP_ONE = 4
# Shapes are plain if their outlines are shorter than so many times the picture's frame.
_TELLING_OUTLINE = 2
_GAIN_OF_PLAIN_SHAPES = 0.5


def _disagreement(cells: Cells) -> float:
    return sum(count for (row, column), count in cells.items() if row != column) / cells.total()


def _outline_in_frames(labels: Array) -> float:
    edges = sum(np.count_nonzero(np.diff(labels, axis=axis)) for axis in (0, 1))
    return float(edges / (2 * sum(labels.shape)))


class _Pair(NamedTuple):
    glimpse: Subsample
    truth: Array
    prediction: Array
    scored: Array


@dataclass(frozen=True, eq=False)
class RasterTrial:
    glimpses: list[Subsample]
    role: str
    encoding: SetEncoding
    sides: dict[str, SideOptions]
    # The focus class, if the user has given one.
    focus: int | None
    reinterpret: Reinterpret

    @cached_property
    def pairs(self) -> list[_Pair]:
        found = []
        for glimpse in self.glimpses:
            if {"truth", self.role} <= glimpse.contents.keys():
                truth, prediction = (
                    glimpse.labels(role, self.encoding, self.sides[role], self._focus)
                    for role in ("truth", self.role)
                )
                if truth is not None and prediction is not None:
                    ignore = self.sides["truth"].inputs.ignore
                    scored = glimpse.scored(self.role, truth, self.encoding, ignore)
                    found.append(_Pair(glimpse, truth, prediction, scored))
        return found

    @property
    def _focus(self) -> int:
        return self.encoding.default_focus if self.focus is None else self.focus

    @property
    def is_one_against_many(self) -> bool:
        return self.encoding.by_role[self.role].is_of_focus_class

    @property
    def has_many_classes(self) -> bool:
        return self.encoding.by_role[self.role].has_ids

    def _raw_cells(self, turn: Callable[[Array], Array] = lambda values: values) -> list[Cells]:
        return [
            count_pairs(pair.truth[pair.scored][None], turn(pair.prediction)[pair.scored][None])
            for pair in self.pairs
            if pair.scored.any()
        ]

    @cached_property
    def by_sample(self) -> list[Cells]:
        return self._raw_cells()

    def _kappa(self, by_sample: list[Cells], front: set[int] | None = None) -> float:
        """Among many classes, one plane is the focus class, or `front`, against the rest."""
        if len(by_sample) >= _ENOUGH_TO_DROP_ONE:
            by_sample = sorted(by_sample, key=_disagreement)[:-1]
        cells = summed(by_sample)
        if not self.is_one_against_many:
            return kappa(cells)
        front = front or {self._focus}
        rows = {row: int(row in front) for row, _ in cells}
        return kappa(
            renumbered(cells, rows, {column: int(column == self._focus) for _, column in cells})
        )

    @cached_property
    def kappa(self) -> float:
        return self._kappa(self.by_sample)

    @property
    def example(self) -> str:
        return self.pairs[0].glimpse.contents[self.role].name

    def alternatives(self) -> Iterator[Alternative]:
        if not self.by_sample:
            return
        truth = self.sides["truth"]
        options = self.sides[self.role]
        own = self.encoding.by_role[self.role]
        yield from self._other_kinds()
        if self.has_many_classes:
            yield from self._numbered_objects()
            yield from numberings(
                self.by_sample, (self.encoding.by_role["truth"], truth), (own, options)
            )
        elif self.is_one_against_many:
            yield from self._other_foregrounds()
        else:
            yield from self._inverted()
        yield from self._turned()
        yield from self._along_the_rows()

    def _along_the_rows(self) -> Iterator[Alternative]:
        for role in ("truth", self.role):
            glimpses = [
                replace(own, contents=own.contents | {role: own.along_rows[role]})
                for own in self.glimpses
                if role in own.along_rows
            ]
            if glimpses:
                yield Alternative(
                    replace(self, glimpses=glimpses).kappa,
                    "when the run lengths go along the rows",
                    "The run lengths go along the rows",
                    TRANSPOSED.answer(self.sides[role]),
                )

    def _turned(self) -> Iterator[Alternative]:
        """A few plain shapes may fit better by chance when turned, so they have to gain more."""
        is_square = all(pair.glimpse.is_square for pair in self.pairs)
        truths = {pair.truth.tobytes(): pair.truth for pair in self.pairs}.values()
        is_plain = sum(map(_outline_in_frames, truths)) < _TELLING_OUTLINE
        for turn in (turn for turn in TURNS if is_square or "transpose" not in turn.options):
            found = self._kappa(self._raw_cells(turn.move))
            if not is_plain or found - self.kappa >= _GAIN_OF_PLAIN_SHAPES:
                yield Alternative(
                    found,
                    f"when it is {turn.words}",
                    f"The prediction is to be {turn.words}",
                    turn.answer(self.sides[self.role]),
                )

    def _under(self, cause: str, label: str, answer: Answer) -> Iterator[Alternative]:
        if answer:
            with suppress(InputError):
                encoding, sides = self.reinterpret(answer)
                other = replace(self, encoding=encoding, sides=sides)
                yield Alternative(other.kappa, cause, label, answer)

    def _other_kinds(self) -> Iterator[Alternative]:
        own = self.encoding.by_role[self.role]
        options = self.sides[self.role]
        if not own.is_soft or own.planes > 1:
            return
        contents = [pair.glimpse.contents[self.role] for pair in self.pairs]
        peak = max(pair.glimpse.evidence[self.role].evidence.high for pair in self.pairs)
        if own.kind == "logits":
            yield from self._under(
                "as probabilities", "Probabilities", options.as_keywords(kind="probability")
            )
            if peak <= OVERSHOOT:
                answer = options.as_keywords(kind="log-probability")
                yield from self._under("as log-probabilities", "Log-probabilities", answer)
        elif np.mean([(content.values < 0).mean() for content in contents]) > _SOME_NEGATIVE:
            yield from self._under("as logits", "Logits", options.as_keywords(kind="logits"))
        if all(self._holds_objects(pair.glimpse, self.role) for pair in self.pairs):
            answer = options.as_keywords(kind="objects")
            yield from self._under("as numbered objects", "Numbered objects", answer)
        for label, answer in scale_choices(options, peak).items():
            yield from self._under(f"as {label.lower()}", label, answer)

    def _holds_objects(self, glimpse: Subsample, role: str) -> bool:
        own = glimpse.evidence[role]
        numbers = (own.evidence.values + own.evidence.strays).keys() - {0}
        is_flat = own.pattern is not ValuePattern.LEVELS or bool(own.evidence.too_many_values)
        is_whole = glimpse.contents[role].values.dtype.kind != "f"
        is_dense = len(numbers) >= _DENSE * max(numbers, default=0) or own.evidence.high > 255
        return is_whole and is_flat and is_dense

    def _numbered_objects(self) -> Iterator[Alternative]:
        """Both sides number their objects, each in its own order. Each number is then one piece."""
        from skimage.measure import label as pieces_of  # Slow to import.

        roles = ("truth", self.role)
        if not all(
            self._holds_objects(pair.glimpse, role) for pair in self.pairs for role in roles
        ):
            return
        numbers = sum(len(np.unique(pair.truth[pair.truth > 0])) for pair in self.pairs)
        pieces = sum(int(pieces_of(pair.truth.clip(0)).max()) for pair in self.pairs)
        cells = summed(self.by_sample)
        both = {cell: count for cell, count in cells.items() if min(cell) > 0}
        same = sum(count for (row, column), count in both.items() if row == column)
        if (
            numbers >= _FEWEST_OBJECTS * len(self.pairs)
            and pieces <= 1.5 * numbers
            and 2 * same < sum(both.values())
        ):
            answer = together(*(self.sides[role].as_keywords(kind="objects") for role in roles))
            yield from self._under("as numbered objects", "Both sides number their objects", answer)

    def _other_foregrounds(self) -> Iterator[Alternative]:
        if self.focus is not None:
            return
        real = sorted({row for cells in self.by_sample for row, _ in cells})
        classes = self.encoding.classes
        yield from self._under(
            "against all the truth's classes but 0",
            "All but 0 in the truth is foreground",
            self.sides["truth"].as_keywords(kind="objects"),
        )
        for class_id in real:
            name = classes.name(class_id)
            found = self._kappa(self.by_sample, {class_id})
            yield Alternative(
                found, f"as {name}", f"The prediction is of {name}", {"focus_class": class_id}
            )

    def _inverted(self) -> Iterator[Alternative]:
        """The side to invert is likelier the one whose foreground is the larger part."""
        cells = summed(self.by_sample)
        background = self.encoding.classes.background
        rows = {row: int(row != background) for row, _ in cells}
        found = kappa(
            renumbered(cells, rows, {column: int(column == background) for _, column in cells})
        )
        in_front = sum(count for (row, _), count in cells.items() if rows[row])
        roles = ["truth", self.role] if in_front > cells.total() / 2 else [self.role, "truth"]
        for role in roles:
            options = self.sides[role]
            cause = f"when the {options.side} is inverted"
            yield Alternative(
                found, cause, f"Invert the {options.side}", options.as_keywords(invert=True)
            )
