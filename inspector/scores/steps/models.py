"""Each model of a sample as a case of its own."""

from collections.abc import Callable
from typing import TypeVar

from inspector.core.evaluator import Cache, Case

T = TypeVar("T")


def model_case(case: Case, name: str, cache: Cache | None = None) -> Case:
    """The case with that model's prediction and threshold."""
    models = case.sample.models
    threshold = case.settings.threshold_of(list(models), name)
    side = models[name]
    if cache is None and (side, threshold) == (case.sample.prediction, case.settings.threshold):
        return case
    valid = side.valid if side else case.sample.valid
    return case.variant(cache, prediction=side, valid=valid, threshold=threshold)


def for_each_model(work: Callable[[Case], T], case: Case) -> dict[str, T]:
    """By name, for the models that have this sample. Work on the truth is done once for all."""
    models = case.sample.models
    return {name: work(model_case(case, name)) for name in models if models[name] is not None}
