"""Each model of a sample as a case of its own."""

from collections.abc import Callable
from typing import Any, TypeVar

from inspector.core.evaluator import Cache, Case, step
from inspector.core.sample import Sample

T = TypeVar("T")

# The parts of a sample that one model's files can change for that model.
_OF_ONE_MODEL = ("truth", "prediction", "valid", "classes", "georeference", "pixel_size")


def model_case(case: Case, name: str, cache: Cache | None = None) -> Case:
    """The case as that model has it when it is the only one, with its threshold."""
    sample = case.sample
    settings = case.settings
    parts: dict[str, Any] = {"prediction": sample.models[name]}
    if (alone := sample.alone.get(name)) is not None:
        if (alone.shape, alone.corner) == (sample.shape, sample.corner):
            parts = {part: getattr(alone, part) for part in _OF_ONE_MODEL}
        else:
            parts["scored_as"] = alone
    threshold = settings.given_threshold(list(sample.models), name)
    is_the_same = threshold == settings.given_threshold([], "") and all(
        value is getattr(sample, part) for part, value in parts.items()
    )
    if cache is None and is_the_same:
        return case
    return case.variant(cache, threshold=threshold, **parts)


def for_each_model(work: Callable[[Case], T], case: Case) -> dict[str, T]:
    """By name, for the models that have this sample. Work on the truth is done once for all."""
    models = case.sample.models
    return {name: work(model_case(case, name)) for name in models if models[name] is not None}


@step
def _cache_of(case: Case, sample: Sample) -> Cache:
    return Cache()


def on_its_own_grid(case: Case) -> Case:
    """The case to score. Edits are drawn on the common grid, so an edited case stays there."""
    sample = case.sample
    if sample.scored_as is None or sample.prediction_edits or sample.truth_edits:
        return case
    return case.of_sample(sample.scored_as, _cache_of(case, sample.scored_as))
