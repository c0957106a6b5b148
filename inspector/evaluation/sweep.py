"""Scores against threshold."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.options import number_parser, parse_value, to_list
from inspector.core.settings import Settings
from inspector.evaluation import batch
from inspector.evaluation.result import check_units, require_prediction
from inspector.evaluation.summary import (
    SampleResult,
    Summary,
    merged_notices,
    score_sample,
    summarise,
)
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.files.sources import ModelRole
from inspector.scores.measuring import Scores
from inspector.scores.registry import METRICS
from inspector.scores.steps.models import for_each_model

DEFAULT_STEP = 0.02


def thresholds_by(step: float = DEFAULT_STEP) -> list[float]:
    """From one step up to 1. At 0 any faint noise is predicted, which says nothing."""
    step = parse_value("step", number_parser(0.001, 0.5), step)
    return [round(step * i, 6) for i in range(1, int(1 / step + 1e-9) + 1)]


def coarse_first(values: Sequence[float]) -> list[float]:
    """Every 16th, then every 8th, and so on: the curve has its shape early."""
    order = sorted(range(len(values)), key=lambda i: -math.gcd(i, 16))
    return [values[i] for i in order]


def best(points: Mapping[float, Scores], name: str) -> tuple[float, float] | None:
    """The best (threshold, value); of equal ones, the threshold nearest to 0.5."""
    merit = METRICS[name].merit
    defined = [(t, scores[name]) for t, scores in points.items() if not math.isnan(scores[name])]
    return max(defined, key=lambda point: (merit(point[1]), -abs(point[0] - 0.5)), default=None)


@dataclass(frozen=True, eq=False)
class ModelSweep:
    """One model's scores against threshold.

    Attributes
    ----------
    model : str
        Its name.
    points : dict of float to Summary
        The set's scores at each threshold.
    best : dict of str to (float, float)
        Each score's best (threshold, value); None where it never has a value. Left out are
        those that an extreme threshold always wins, such as recall.
    scored : int
        How many samples were scored.
    notices : tuple of str
        What to know about the numbers, with the thresholds that it concerns.
    """

    model: str
    points: dict[float, Summary] = field(repr=False)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(next(iter(self.points.values())))

    @property
    def scored(self) -> int:
        return len(next(iter(self.points.values())).samples)

    @property
    def best(self) -> dict[str, tuple[float, float] | None]:
        return {name: best(self.points, name) for name in self.names if METRICS[name].is_tunable}

    @property
    def notices(self) -> tuple[str, ...]:
        return merged_notices({f"at {t:g}": point.notices for t, point in self.points.items()})


@dataclass(frozen=True, eq=False)
class Sweep(ModelSweep):
    """The first model's `ModelSweep`, with the other models and with how all were scored.

    Attributes
    ----------
    models : dict of str to ModelSweep
        Every model, in the order given. One with no probabilities has the same
        scores at every threshold.
    total : int
        How many samples there were to score.
    problems : tuple of Problem
        The samples that did not pair or load.
    settings : Settings
        As they were given.
    reading : str
        What the files' values were taken to mean.
    taken : dict of str to str
        Where a folder was given: what in it was taken for each role.
    """

    models: dict[str, ModelSweep] = field(repr=False)
    total: int
    problems: tuple[Problem, ...] = field(repr=False)
    settings: Settings = field(repr=False)
    reading: str
    encoding_notices: tuple[str, ...] = field(repr=False)
    taken: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def notices(self) -> tuple[str, ...]:
        by_model = {model: sweep.notices for model, sweep in self.models.items()}
        return self.encoding_notices + merged_notices(by_model)


def sample_points(names: Sequence[str], at: Iterable[float], case: Case) -> Iterator[SampleResult]:
    score_sample(names, case)  # Fills the cache with all that the threshold does not affect.
    for threshold in at:
        yield score_sample(names, case.variant(threshold=threshold))


def _all_points(names: Sequence[str], at: Sequence[float], case: Case) -> list[SampleResult]:
    return list(sample_points(names, at, case))


def sweep_set(
    data: DataSet,
    settings: Settings,
    names: Sequence[str],
    at: Iterable[float],
    executor: Executor | None = None,
    progress: batch.Progress | None = None,
) -> Sweep:
    require_prediction(data)
    at = sorted({parse_value("thresholds", number_parser(0, 1), t) for t in to_list(at)})
    if not at:
        raise InputError("`thresholds` is empty.")
    work = partial(for_each_model, partial(_all_points, names, at))
    samples, problems = batch.run(data, settings, work, executor, progress)
    check_units(data, settings, names)
    encoding = data.encoding
    kinds = [encoding.by_role[ModelRole(model)] for model in data.models]
    if not any(kind.is_soft for kind in kinds):
        raise InputError(
            f"This prediction has no probabilities ({kinds[0].description}), so no threshold "
            "applies."
        )
    models = {}
    for model in data.models:
        rows = [by_model[model] for by_model in samples.values() if model in by_model]
        points = {
            threshold: summarise(model, threshold, [row[i] for row in rows], names, problems)
            for i, threshold in enumerate(at)
        }
        models[model] = ModelSweep(model, points)
    first = models[data.models[0]]
    return Sweep(
        first.model,
        first.points,
        models=models,
        total=data.total,
        problems=tuple(problems),
        settings=settings,
        reading=str(encoding),
        encoding_notices=encoding.notices,
    )
