"""All that one view of a sample shows: its numbers and layers, computed score by score."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_

from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import Choice, Layer, Quantity
from inspector.core.progress import Checkpoint, keep_going
from inspector.scores.layers import (
    LAYERS,
    changes_layer,
    outline_layer,
    probability_layer,
    side_layer,
)
from inspector.scores.measuring import Scores, measure
from inspector.scores.registry import SCORES
from inspector.scores.steps.masks import Role
from inspector.session.request import Request

# Each is computed on a thread of its own, so that the quicker never wait for the slower.
PACES = ("quick", "slow", "optional")


@dataclass(frozen=True, eq=False)
class LayerResult:
    """What one score, or one layer of no score, yields at one pace. Its dicts are by model."""

    key: str
    pace: str
    request: Request
    scores: dict[int, Scores]
    layers: dict[int, Layer]
    # Of the model on show: its scores without the edits, and the counts behind its headline.
    unedited: Scores
    parts: tuple[Quantity, ...] = ()

    @property
    def is_estimate(self) -> bool:
        return any(scores.margins for scores in (*self.scores.values(), self.unedited))


def _pace(key: str, is_slow: bool) -> str:
    if key in SCORES and SCORES[key].optional:
        return "optional"
    return "slow" if is_slow else "quick"


def _draw(request: Request, key: str, model: int, cases: dict[int, Case]) -> Layer:
    if score := SCORES.get(key):
        choice = request.view.choices.get(key, Choice())
        # What another layer of the same picture shows is not drawn over it again.
        in_picture = () if request.view.layout == "four" else request.view.layers
        if score.layer_beside and score.layer_beside.key in in_picture:
            return score.layer_beside.layer(cases[model], choice)
        return score.layer(cases[model], choice)
    if key == "probability":
        return probability_layer(cases[model])
    if key == "outline":
        return outline_layer(cases[model], request.side_names)
    if key != "changes":
        return side_layer(cases[model], Role(key))
    if not request.has_several_models:
        raise Unscorable("there is no other model")
    baseline, later = request.pair
    if len(request.drawn_models) > 1:
        # Each picture stands under its own model's name.
        if model == baseline:
            return SCORES["pixels"].layer(cases[model], Choice())
        later = model
    return changes_layer(cases[baseline], cases[later], request.model_names[later])


def compute(
    request: Request, pace: str, checkpoint: Checkpoint, live: bool = False
) -> Iterator[LayerResult]:
    cases = {model: request.case(checkpoint, model, live=live) for model in request.scored_models}
    unedited = request.case(checkpoint, edited=False, live=live) if request.shows_edits else None
    drawn = {*request.layers, request.view.explained}
    for key in LAYERS:
        score = SCORES.get(key)
        metrics = score.metrics if score and (key in request.cards or key in drawn) else ()
        names = [metric.name for metric in metrics if _pace(key, metric.slow) == pace]
        is_layers_pace = _pace(key, bool(score and score.slow_layer)) == pace
        is_drawn_now = is_layers_pace and key in drawn
        if not names and not is_drawn_now:
            continue
        scores = {model: measure(case, names) for model, case in cases.items()}
        # Where there is nothing to draw, the numbers say why.
        parts: tuple[Quantity, ...] = ()
        if is_layers_pace and score and score.parts:
            with suppress(Unscorable):
                parts = score.parts(cases[request.view.model])
        layers = {}
        if is_drawn_now:
            for model in request.drawn_models:
                with suppress(Unscorable):
                    layers[model] = _draw(request, key, model, cases)
        before = measure(unedited, names) if unedited else Scores()
        yield LayerResult(key, pace, request, scores, layers, before, parts)


class ViewResults:
    """The newest result of each score at each pace."""

    def __init__(self) -> None:
        self._newest: dict[tuple[str, str], LayerResult] = {}

    @classmethod
    def of(cls, request: Request, checkpoint: Checkpoint = keep_going) -> ViewResults:
        results = cls()
        for pace in PACES:
            for result in compute(request, pace, checkpoint):
                results.add(result)
        return results

    def add(self, result: LayerResult) -> None:
        self._newest[result.key, result.pace] = result

    def is_stale(self, request: Request, key: str | None = None) -> bool:
        return any(result.request is not request for result in self.all(key))

    def drop_older(self, request: Request) -> None:
        self._newest = {
            k: result for k, result in self._newest.items() if result.request is request
        }

    def all(self, key: str | None = None) -> list[LayerResult]:
        return [result for result in self._newest.values() if key in (None, result.key)]

    def scores(self, model: int, key: str | None = None) -> Scores:
        found = (result.scores[model] for result in self.all(key) if model in result.scores)
        return reduce(or_, found, Scores())

    def unedited(self, model: int, key: str | None = None) -> Scores:
        found = (result.unedited for result in self.all(key) if result.request.view.model == model)
        return reduce(or_, found, Scores())

    def layer(self, model: int, key: str) -> Layer | None:
        return next(
            (result.layers[model] for result in self.all(key) if model in result.layers), None
        )
