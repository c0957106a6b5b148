"""A view of a sample, with all that it takes to compute it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from inspector.core.evaluator import Cache, Case
from inspector.core.frozen import freeze_dicts
from inspector.core.metric import Metric, Score
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Patch, Sample, Side
from inspector.core.view import View
from inspector.evaluation.result import Result, result_of
from inspector.evaluation.summary import score_sample
from inspector.files.discovery.pairing import Problem
from inspector.files.encoding.kinds import SetEncoding
from inspector.scores.layers import LAYERS
from inspector.scores.registry import SCORES, names_of
from inspector.scores.steps.masks import has_best_class
from inspector.scores.steps.models import model_case

FOUR_LAYERS = tuple(SCORES)[:4]


@dataclass(frozen=True)
class Cards:
    """Which scores have a card. `choices` are the user's, by (subject, score's key)."""

    choices: Mapping[tuple[str, str], bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        freeze_dicts(self)

    def of(self, view: View, subject: str) -> tuple[str, ...]:
        """The subject's own and the usual ones, and any whose layer or formula is shown."""
        shown = {*(FOUR_LAYERS if view.layout == "four" else view.layers), view.explained}

        def is_wanted(score: Score) -> bool:
            is_usual = score.subject == subject if score.subject else not score.optional
            return score.key in shown or self.choices.get((subject, score.key), is_usual)

        return tuple(key for key, score in SCORES.items() if is_wanted(score))


class Caches:
    """One for each model, edited and not. All see what the first has worked out of the truth."""

    def __init__(self) -> None:
        self._first = Cache()
        self._by_case = {(0, True): self._first}

    def of(self, model: int, edited: bool) -> Cache:
        parent = self._first if edited else self.of(model, edited=True)
        return self._by_case.setdefault((model, edited), Cache(parent))


@dataclass(frozen=True, eq=False)
class Request:
    """Models are known by their position here, as in `View`. Labels alone count as one model."""

    sample: Sample
    view: View
    # The keys of the scores that have cards.
    cards: tuple[str, ...]
    caches: Caches = field(default_factory=Caches)
    truth_edits: tuple[Patch, ...] = ()
    subject: str = "lines"
    # In a review the bare photo stands beside the outlines, whatever layers the view has.
    is_review: bool = False
    # What to call the truth and the prediction there.
    side_names: tuple[str, str] = ("label", "model")

    @property
    def model_names(self) -> list[str]:
        return list(self.sample.models)

    @property
    def has_several_models(self) -> bool:
        return len(self.sample.models) > 1

    @property
    def all_models(self) -> list[int]:
        return list(range(len(self.sample.models) or 1))

    @property
    def pair(self) -> list[int]:
        """The model on show and the one that it is compared with, in the order given."""
        if not self.has_several_models:
            return [0]
        return sorted((self.view.model, self.view.against))

    @property
    def drawn_models(self) -> list[int]:
        if self.view.layout in ("side by side", "panels"):
            return self.all_models
        return [self.view.model]

    @property
    def scored_models(self) -> list[int]:
        return sorted({*self.pair, *self.drawn_models})

    @property
    def prediction(self) -> Side | None:
        """That of the model on show."""
        return self.prediction_of(self.view.model)

    def prediction_of(self, model: int) -> Side | None:
        return list(self.sample.models.values())[model] if self.sample.models else None

    def threshold_of(self, model: int) -> float:
        names = self.model_names or [""]
        return self.view.settings.threshold_of(names, names[model])

    def has_best_class(self, model: int) -> bool:
        return has_best_class(self.prediction_of(model), self.sample.classes.may_overlap)

    def threshold_in_use(self, model: int) -> float | None:
        """None where each pixel takes its best class."""
        names = self.model_names or [""]
        is_given = self.view.settings.given_threshold(names, names[model]) is not None
        return self.threshold_of(model) if is_given or not self.has_best_class(model) else None

    def edits_of(self, model: int) -> tuple[Patch, ...]:
        return tuple(patch for patch in self.view.edits if patch.model == model)

    @property
    def is_edited(self) -> bool:
        return bool(self.view.edits or self.truth_edits)

    @property
    def shows_edits(self) -> bool:
        return bool(self.edits_of(self.view.model) or self.truth_edits)

    @cached_property
    def layers(self) -> tuple[str, ...]:
        if self.is_review:
            return ("outline",)
        keys = set(FOUR_LAYERS if self.view.layout == "four" else self.view.layers)
        if self.view.layout == "panels":
            keys |= {"truth", "prediction", "pixels"}
        if self.prediction is None:
            keys.add("truth")
        return tuple(key for key in LAYERS if key in keys)

    @property
    def headlines(self) -> dict[str, Metric]:
        """By their cards' keys, less those that only count pixels."""
        found = {key: SCORES[key].headline for key in self.cards}
        return {key: metric for key, metric in found.items() if not metric.is_count}

    @property
    def metric_names(self) -> tuple[str, ...]:
        """The cards', and the usual ones even where their cards are hidden."""
        return names_of(
            score for key, score in SCORES.items() if key in self.cards or not score.optional
        )

    def case(
        self,
        checkpoint: Checkpoint = keep_going,
        model: int | None = None,
        *,
        edited: bool = True,
        live: bool = False,
    ) -> Case:
        """Of one model; by default, the one on show."""
        model = self.view.model if model is None else model
        sample = self.sample
        if edited:
            sample = replace(
                sample, prediction_edits=self.edits_of(model), truth_edits=self.truth_edits
            )
        cache = self.caches.of(model, edited)
        case = Case(sample, self.view.settings, cache, checkpoint, live)
        return model_case(case, self.model_names[model], cache) if sample.models else case

    def result(self, encoding: SetEncoding, checkpoint: Checkpoint = keep_going) -> Result:
        """The exact scores of the cards. Once the window has settled, what it shows is cached."""
        models = self.model_names
        names = self.metric_names
        rows = {
            name: score_sample(names, self.case(checkpoint, model))
            for model, name in enumerate(models or [""])
            if not models or self.prediction_of(model) is not None
        }
        problems = [
            Problem(self.sample.name, str(error), model)
            for model, error in self.sample.errors.items()
        ]
        settings = self.view.settings
        return result_of(
            [rows], models, names, settings, encoding, 1, problems, self.is_edited, self.subject
        )
