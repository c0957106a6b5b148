"""The scores of every model on a data set."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.sample import Classes
from inspector.core.settings import Settings
from inspector.evaluation import batch
from inspector.evaluation.comparison import Comparison
from inspector.evaluation.summary import (
    SampleResult,
    Summary,
    merged_notices,
    score_sample,
    summarise,
)
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.files.encoding.inference import SetEncoding
from inspector.files.subject import subject_of
from inspector.scores.steps.models import for_each_model

# One sample's scores, by model.
ModelRows = dict[str, SampleResult]


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(Summary):
    """The first model's `Summary`, with the other models and with how all were scored.

    Its `notices` and `problems` are those of all the models.

    Attributes
    ----------
    models : dict of str to Summary
        Every model, in the order given.
    comparisons : dict of str to Comparison
        Each further model against the first.
    compared : Summary or None
        The second model.
    total : int
        How many samples there were to score.
    settings : Settings
        As they were given.
    reading : str
        What the files' values were taken to mean.
    classes : Classes
        Their ids, names and colours.
    focus_class : int
        The class that the two-class scores are of.
    edited : bool
        Whether the window's brush had changed a prediction or the labels.
    subject : {"lines", "regions"}
        What the focus class is made of.
    taken : dict of str to str
        Where a folder was given: what in it was taken for each role.
    """

    models: dict[str, Summary] = field(repr=False)
    total: int
    settings: Settings = field(repr=False)
    reading: str
    classes: Classes = field(repr=False)
    focus_class: int
    edited: bool = False
    subject: str = "lines"
    taken: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def unit(self) -> str:
        """Of lengths: "m" where the pixel size is known or given, else "px"."""
        return "m" if any(row.unit == "m" for row in self.samples) else "px"

    @property
    def compared(self) -> Summary | None:
        return next(iter(list(self.models.values())[1:]), None)

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        return {name: self.compare(name, self.model) for name in list(self.models)[1:]}

    def compare(self, model: str, baseline: str) -> Comparison:
        """Any model against any other, by their names."""
        return Comparison(self.models[model], self.models[baseline])


def sample_scorer(names: Sequence[str]) -> Callable[[Case], ModelRows]:
    return partial(for_each_model, partial(score_sample, names))


def result_of(
    samples: Iterable[ModelRows],
    models: Sequence[str],
    names: Sequence[str],
    settings: Settings,
    encoding: SetEncoding,
    total: int,
    problems: Sequence[Problem] = (),
    edited: bool = False,
    subject: str = "lines",
) -> Result:
    samples = list(samples)
    # Labels alone have no scores, but a result still says why.
    summaries = {
        model: summarise(
            model,
            settings.threshold_of(models, model),
            [rows[model] for rows in samples if model in rows],
            names,
            problems,
        )
        for model in models or ("",)
    }
    notices = merged_notices({model: own.notices for model, own in summaries.items()})
    of_all: dict[str, Any] = {"notices": encoding.notices + notices, "problems": tuple(problems)}
    wanted = settings.focus_class
    return Result(
        **vars(next(iter(summaries.values()))) | of_all,
        models=summaries,
        total=total,
        settings=settings,
        reading=str(encoding),
        classes=encoding.classes,
        focus_class=encoding.default_focus if wanted is None else encoding.classes.find(wanted),
        edited=edited,
        subject=subject,
    )


def require_prediction(data: DataSet) -> None:
    if not data.models:
        raise InputError("There is nothing to score; give the prediction with `prediction`.")


def score_set(
    data: DataSet,
    settings: Settings,
    names: Sequence[str],
    executor: Executor | None = None,
    progress: batch.Progress | None = None,
    work: Callable[[Case], ModelRows] | None = None,
) -> Result:
    """`work` takes the place of the plain `sample_scorer`."""
    require_prediction(data)
    rows, problems = batch.run(data, settings, work or sample_scorer(names), executor, progress)
    return result_of(
        rows.values(),
        data.models,
        names,
        settings,
        data.encoding(),
        data.total,
        problems,
        subject=subject_of(data, settings),
    )
