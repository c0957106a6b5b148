"""The scores of a sample or a data set."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial

from inspector.core.errors import InputError
from inspector.core.evaluator import Cache, Case
from inspector.core.sample import Classes
from inspector.core.settings import Settings
from inspector.evaluation import batch
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.files.encoding.inference import SetEncoding
from inspector.scores.measuring import Scores, measure, pool
from inspector.scores.steps.masks import pixel_size


@dataclass(frozen=True, eq=False, kw_only=True)
class SampleResult(Scores):
    name: str
    pixel_size: tuple[float, float]
    # The scores of the second prediction.
    compared: Scores | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Scores):
    """The summary, which for one sample is that sample's scores."""

    settings: Settings
    samples: tuple[SampleResult, ...] = field(repr=False)
    # How many samples each score rests on, and how many there were to score.
    counts: dict[str, int] = field(repr=False)
    total: int
    # What did not pair or load.
    problems: tuple[Problem, ...]
    reading: str
    classes: Classes = field(repr=False)
    focus_class: int
    compared: Scores | None = None
    # The window's what-if brush has changed the prediction or the labels.
    edited: bool = False


def second_case(case: Case, cache: Cache | None = None) -> Case:
    """The same sample with the second prediction in the place of the first."""
    own = case.settings.compare_threshold
    threshold = case.settings.threshold if own is None else own
    second = case.sample.second
    return case.variant(cache, prediction=second, prediction_edits=(), threshold=threshold)


def score_sample(
    names: Sequence[str], case: Case, second_cache: Cache | None = None
) -> SampleResult:
    numbers = Scores(notices=case.sample.notices) | measure(case, names)
    compared = measure(second_case(case, second_cache), names) if case.sample.second else None
    return SampleResult(
        **vars(numbers), name=case.sample.name, pixel_size=pixel_size(case), compared=compared
    )


def summarise(
    rows: Sequence[SampleResult],
    names: Sequence[str],
    settings: Settings,
    reading: SetEncoding,
    total: int,
    problems: Sequence[Problem] = (),
    edited: bool = False,
) -> Result:
    summary, counts = pool(rows, names)
    by_notice: dict[str, list[str]] = {}
    for row in rows:
        for notice in row.notices:
            by_notice.setdefault(notice, []).append(row.name)
    notices = [
        notice if len(where) == len(rows) else f"{_few(where)}: {notice}"
        for notice, where in by_notice.items()
    ]
    seconds = [row.compared for row in rows if row.compared is not None]
    wanted = settings.focus_class
    return Result(
        summary.scores,
        summary.reasons,
        tallies=summary.tallies,
        notices=(*reading.notices, *notices),
        settings=settings,
        samples=tuple(rows),
        counts=counts,
        total=total,
        problems=tuple(problems),
        reading=str(reading),
        classes=reading.classes,
        focus_class=reading.default_focus if wanted is None else reading.classes.find(wanted),
        compared=pool(seconds, names)[0] if seconds else None,
        edited=edited,
    )


def _few(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def require_prediction(data: DataSet) -> None:
    if "prediction" not in data.sides:
        raise InputError("There is nothing to score; give the prediction with --prediction.")


def score_set(
    data: DataSet,
    settings: Settings,
    names: Sequence[str],
    executor: Executor | None = None,
    progress: batch.Progress | None = None,
) -> Result:
    require_prediction(data)
    rows, problems = batch.run(data, settings, partial(score_sample, names), executor, progress)
    return summarise(list(rows.values()), names, settings, data.encoding(), data.total, problems)
