"""The two-class scores, for each class in turn."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.evaluation import batch
from inspector.evaluation.result import ModelRows, Result, result_of, sample_scorer
from inspector.files.dataset import DataSet
from inspector.scores.pixels import confusion
from inspector.scores.registry import METRICS


def _rows(
    ids: Sequence[int], names: Sequence[str], prepare: Callable[[Case], Case], case: Case
) -> dict[int, ModelRows]:
    case = prepare(case)
    sides = case.sample.truth, *case.sample.models.values()
    if any(side and side.lines is not None for side in sides):
        raise InputError("A graph is of one class, so `each_class` does not apply.")
    return {i: sample_scorer(names)(case.variant(focus_class=i)) for i in ids}


def score_each_class(
    data: DataSet,
    result: Result,
    prepare: Callable[[Case], Case],
    executor: Executor | None,
    progress: batch.Progress | None,
) -> dict[int, Result]:
    """`result` is the set's, which has settled its classes. `prepare` applies any corrections."""
    if any(encoding.is_of_focus_class for encoding in data.encoding.by_role.values()):
        raise InputError("One side is of the focus class alone, so `each_class` does not apply.")
    names = [name for name in result if METRICS[name].source is not confusion]
    ids = result.classes.scored_ids
    work = partial(_rows, ids, names, prepare)
    rows = batch.run(data, result.settings, work, executor, progress)[0] if names else {}
    return {
        i: result_of(
            (by_class[i] for by_class in rows.values()),
            data.models,
            names,
            result.settings.changed(focus_class=i),
            data.encoding,
            data.total,
        )
        for i in ids
    }
