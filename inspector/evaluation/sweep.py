"""Scores against threshold."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.settings import Settings
from inspector.evaluation import batch
from inspector.evaluation.summary import require_prediction
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.scores import METRICS
from inspector.scores.measuring import Scores, measure, pool

DEFAULT_STEP = 0.02


def thresholds(step: float = DEFAULT_STEP) -> list[float]:
    """From one step up to 1. At 0 any faint noise is predicted, which says nothing."""
    if not 0.001 <= step <= 0.5:
        raise InputError(f"--step must be a number from 0.001 to 0.5, not {step}.")
    return [round(step * i, 6) for i in range(1, int(1 / step + 1e-9) + 1)]


def coarse_first(values: Sequence[float]) -> list[float]:
    """Every 16th, then every 8th, and so on: the curve has its shape early."""
    order = sorted(range(len(values)), key=lambda i: -math.gcd(i, 16))
    return [values[i] for i in order]


def best(points: dict[float, Scores], name: str) -> tuple[float, float] | None:
    """The best (threshold, value); of equal ones, the threshold nearest to 0.5."""
    sign = -1 if METRICS[name].lower_is_better else 1
    defined = [(t, numbers[name]) for t, numbers in points.items() if not math.isnan(numbers[name])]
    return max(defined, key=lambda p: (sign * p[1], -abs(p[0] - 0.5)), default=None)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The set's summary at each threshold."""

    points: dict[float, Scores]
    names: tuple[str, ...]
    settings: Settings
    scored: int
    total: int
    problems: tuple[Problem, ...]

    @property
    def best(self) -> dict[str, tuple[float, float] | None]:
        return {name: best(self.points, name) for name in self.names if not METRICS[name].is_count}


def _sweep_sample(names: Sequence[str], at: Sequence[float], case: Case) -> list[Scores]:
    measure(case, names)  # Fills the cache with all that the threshold does not affect.
    return [measure(case.variant(threshold=threshold), names) for threshold in at]


def sweep_set(
    data: DataSet,
    settings: Settings,
    names: Sequence[str],
    at: Iterable[float],
    executor: Executor | None = None,
    progress: batch.Progress | None = None,
) -> Sweep:
    require_prediction(data)
    if "compare" in data.sides:
        raise InputError("A sweep is of one prediction; leave out --compare, and run it for each.")
    at = sorted({settings.changed(threshold=threshold).threshold for threshold in at})
    rows, problems = batch.run(
        data, settings, partial(_sweep_sample, names, at), executor, progress
    )
    if (encoding := data.encoding().by_role["prediction"]).kind not in ("probability", "logits"):
        raise InputError(
            f"The prediction is hard ({encoding.description}), so a threshold changes nothing."
        )
    points = {t: pool([row[i] for row in rows.values()], names)[0] for i, t in enumerate(at)}
    return Sweep(points, tuple(names), settings, len(rows), data.total, tuple(problems))
