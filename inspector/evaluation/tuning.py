"""Each model's best threshold."""

from concurrent.futures import Executor

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.evaluation import batch
from inspector.evaluation.sweep import DEFAULT_STEP, best, sweep_set, thresholds_by
from inspector.files.dataset import DataSet
from inspector.scores.registry import METRICS

_FINE_STEP = 0.01


def tuned(
    data: DataSet,
    settings: Settings,
    name: str,
    executor: Executor | None,
    progress: batch.Progress | None,
) -> tuple[dict[str, float], set[str]]:
    """The best thresholds by model, and the samples that they were found on.

    A model that has a threshold of its own keeps it.
    """
    metric = METRICS[name]
    if not metric.is_tunable:
        raise InputError(f"{name} has no useful best threshold; give `tune_for`, such as dice.")
    at = thresholds_by(DEFAULT_STEP if metric.slow else _FINE_STEP)
    sweep = sweep_set(data, settings.without_thresholds(), [name], at, executor, progress)
    found = {}
    for model, curves in sweep.models.items():
        if (peak := best(curves.points, name)) is None:
            raise InputError(f"{model} has no {name} at any threshold, so cannot be tuned for it.")
        found[model] = peak[0]
    samples = {row.name for curves in sweep.models.values() for row in curves.points[at[0]].samples}
    if settings.compare_threshold is not None:
        found |= dict.fromkeys(data.models[1:], settings.compare_threshold)
    return found | (settings.model_thresholds or {}), samples
