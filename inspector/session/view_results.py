"""All that one view of a sample shows: its numbers and layers, computed piece by piece."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from inspector.core.errors import InputError, Unscorable
from inspector.core.evaluator import Cache, Case
from inspector.core.layers import Choice, Layer, Quantity
from inspector.core.options import to_list
from inspector.core.sample import Patch, Sample
from inspector.core.view import View
from inspector.evaluation.summary import Result, score_sample, second_case, summarise
from inspector.files.encoding.inference import SetEncoding
from inspector.scores import SCORES, names_of
from inspector.scores.measuring import Scores, measure
from inspector.session.layers import EXTRA_LAYERS

# Each is computed on a thread of its own, so that the quicker never wait for the slower.
PACES = ("quick", "slow", "optional")
LAYERS = (*SCORES, *EXTRA_LAYERS)
FOUR = tuple(SCORES)[:4]


def layer_names(given: object) -> tuple[str, ...]:
    names = [str(name).lower() for name in to_list(given)]
    groups = {"all": [key for key, score in SCORES.items() if not score.optional], "none": []}
    for name in set(names) - {*LAYERS, *groups}:
        raise InputError(
            f"There is no layer {name!r}; choose from {', '.join((*LAYERS, *groups))}."
        )
    return tuple(key for name in names for key in groups.get(name, [name]))


def cards_for(view: View, optional: tuple[str, ...] = ()) -> tuple[str, ...]:
    """The usual scores, the `optional` ones asked for, and any whose layer or formula is shown."""
    wanted = {*optional, *view.layers, view.explained}
    return tuple(key for key, score in SCORES.items() if key in wanted or not score.optional)


def new_caches() -> dict[str, Cache]:
    """For the first prediction as edited, as it really is, and for the second."""
    first = Cache()
    return {"first": first, "real": Cache(first), "second": Cache(first)}


@dataclass(frozen=True, eq=False)
class Request:
    sample: Sample
    view: View
    # The keys of the scores that have cards.
    cards: tuple[str, ...]
    caches: dict[str, Cache] = field(default_factory=new_caches)
    truth_edits: tuple[Patch, ...] = ()
    # Layers to compute besides those that the view shows.
    more_layers: tuple[str, ...] = ()

    @property
    def is_edited(self) -> bool:
        return bool(self.view.edits or self.truth_edits)

    @property
    def shown(self) -> str:
        return "second" if self.view.flipped and self.sample.second else "first"

    @property
    def layers(self) -> tuple[str, ...]:
        keys = FOUR if self.view.layout == "four" else self.view.layers
        keys += ("truth",) * (self.sample.prediction is None)
        return tuple(key for key in LAYERS if key in keys)

    def cases(
        self, checkpoint: Callable[[], None] = lambda: None, live: bool = False
    ) -> dict[str, Case]:
        edited = replace(
            self.sample, prediction_edits=self.view.edits, truth_edits=self.truth_edits
        )
        first = Case(edited, self.view.settings, self.caches["first"], checkpoint, live)
        cases = {"first": first}
        if self.is_edited:
            cases["real"] = first.variant(self.caches["real"], prediction_edits=(), truth_edits=())
        if self.sample.second:
            cases["second"] = second_case(first, self.caches["second"])
        return cases

    def result(self, reading: SetEncoding, checkpoint: Callable[[], None] = lambda: None) -> Result:
        """The exact scores of the cards. After the window has settled, all of it is cached."""
        names = names_of(SCORES[key] for key in self.cards)
        row = score_sample(names, self.cases(checkpoint)["first"], self.caches["second"])
        return summarise([row], names, self.view.settings, reading, 1, (), self.is_edited)


@dataclass(frozen=True, eq=False)
class LayerResult:
    """What one score, or one extra layer, yields at one pace. Its dicts are by case."""

    key: str
    pace: str
    request: Request
    numbers: dict[str, Scores]
    layers: dict[str, Layer]
    parts: tuple[Quantity, ...] = ()

    @property
    def is_estimate(self) -> bool:
        return any(numbers.margins for numbers in self.numbers.values())


def _pace(key: str, is_slow: bool) -> str:
    return "optional" if key in SCORES and SCORES[key].optional else PACES[is_slow]


def pieces(request: Request, pace: str, cases: dict[str, Case]) -> Iterator[LayerResult]:
    view = request.view
    drawn = {*request.layers, *request.more_layers, view.explained}
    shown = {request.shown} | (
        {"first", "second"} & cases.keys() if view.layout == "side by side" else set()
    )
    for key in LAYERS:
        score = SCORES.get(key)
        values = score.metrics if score and (key in request.cards or key in drawn) else ()
        names = [value.name for value in values if _pace(key, value.slow) == pace]
        has_picture = _pace(key, bool(score and score.slow_layer)) == pace
        if not names and not (has_picture and key in drawn):
            continue
        numbers = {which: measure(case, names) for which, case in cases.items()}
        layers: dict[str, Layer] = {}
        parts: tuple[Quantity, ...] = ()
        try:
            if has_picture and score and score.parts:
                parts = score.parts(cases[request.shown])
            draw = score.layer if score else EXTRA_LAYERS[key]
            for which in shown if has_picture and key in drawn else ():
                case = cases["first" if key == "changes" else which]
                layers[which] = draw(case, view.choices.get(key, Choice()))
        except Unscorable:
            pass  # The numbers say why there is nothing to draw.
        yield LayerResult(key, pace, request, numbers, layers, parts)


class ViewResults:
    """The newest piece of each kind."""

    def __init__(self) -> None:
        self._pieces: dict[tuple[str, str], LayerResult] = {}

    @classmethod
    def of(cls, request: Request, checkpoint: Callable[[], None] = lambda: None) -> ViewResults:
        frame, cases = cls(), request.cases(checkpoint)
        for pace in PACES:
            for piece in pieces(request, pace, cases):
                frame.add(piece)
        return frame

    def add(self, piece: LayerResult) -> None:
        self._pieces[piece.key, piece.pace] = piece

    def is_stale(self, request: Request, key: str | None = None) -> bool:
        return any(piece.request is not request for piece in self.pieces(key))

    def drop_older(self, request: Request) -> None:
        self._pieces = {k: piece for k, piece in self._pieces.items() if piece.request is request}

    def pieces(self, key: str | None = None) -> list[LayerResult]:
        return [piece for piece in self._pieces.values() if key in (None, piece.key)]

    def numbers(self, which: str, key: str | None = None) -> Scores:
        return reduce(
            or_, (p.numbers[which] for p in self.pieces(key) if which in p.numbers), Scores()
        )

    def layer(self, which: str, key: str) -> Layer | None:
        return next((p.layers[which] for p in self.pieces(key) if which in p.layers), None)
