"""The scores of every model on a data set."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from html import escape
from importlib import import_module
from typing import Any

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.metric import format_change, format_interval, format_margin, format_value
from inspector.core.sample import Classes
from inspector.core.settings import Settings
from inspector.core.version import __version__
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
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.subject import subject_of
from inspector.files.writing import to_json
from inspector.scores.measuring import depends_on_pixel_size
from inspector.scores.registry import METRICS, main_names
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
        Each other model against the `baseline`, which is the first unless one was chosen.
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
    tuning : str
        How the thresholds were found, if they were tuned.
    by_class : dict of int to Result
        With `each_class`: the two-class scores of each class, by its id.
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
    baseline: str = ""
    tuning: str = ""
    by_class: dict[int, Result] = field(default_factory=dict, repr=False)
    # A model may bring classes that the truth lacks.
    model_classes: dict[str, Classes] = field(default_factory=dict, repr=False)
    # Those of the `notices` that concern the whole set.
    set_notices: tuple[str, ...] = field(default=(), repr=False)

    def __eq__(self, other: object) -> bool:
        """Two results are equal if all their models' scores are, in order."""
        if isinstance(other, Result):
            return list(self.models.values()) == list(other.models.values())
        return super().__eq__(other)

    def with_notices(self, notices: Iterable[str]) -> Result:
        """With further notices about the whole set."""
        more = tuple(notices)
        return replace(self, notices=self.notices + more, set_notices=self.set_notices + more)

    @property
    def unit(self) -> str:
        """Of lengths: "m" where the pixel size is known or given, else "px"."""
        return "m" if any(row.unit == "m" for row in self.samples) else "px"

    @property
    def compared(self) -> Summary | None:
        return next(iter(list(self.models.values())[1:]), None)

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        baseline = self.baseline or self.model
        return {name: self.compare(name, baseline) for name in self.models if name != baseline}

    def compare(self, model: str, baseline: str) -> Comparison:
        """Any model against any other, by their names."""
        return Comparison(self.models[model], self.models[baseline])

    @property
    def used_settings(self) -> dict[str, Any]:
        """The settings, with what was left to the data filled in."""
        sizes = {row.pixel_size for summary in self.models.values() for row in summary.samples}
        size = sizes.pop() if len(sizes) == 1 else None
        pixel_size = size[0] if size and size[0] == size[1] else size
        used = self.settings.given() | {"focus_class": self.focus_class, "pixel_size": pixel_size}
        if all(summary.threshold is not None for summary in self.models.values()):
            used["threshold"] = self.settings.threshold
        return used

    def to_dict(self) -> dict[str, Any]:
        """What `inspector score --json` prints, with NaN where that has null."""
        found: dict[str, Any] = {
            "version": __version__,
            "settings": self.used_settings,
            "reading": self.reading,
            "taken": self.taken,
            "subject": self.subject,
            "unit": self.unit,
            "total": self.total,
            "edited": self.edited,
            "tuning": self.tuning,
            **self.document(self._classes_of(self.model)),
        }
        if self.compared is not None:
            second = self.second_against_first
            found |= {"compare": dict(second.model), **second.to_dict()}
            for sample in found["samples"]:
                if pair := second.pairs.get(sample["name"]):
                    sample["compare"] = dict(pair[1])
                    sample["difference"] = second.of_sample(sample["name"])
        found["models"] = []
        for name, summary in self.models.items():
            model: dict[str, Any] = {"name": name, "threshold": summary.threshold}
            model |= summary.document(self._classes_of(name))
            if comparison := self.comparisons.get(name):
                model |= {"baseline": comparison.baseline.model, **comparison.to_dict()}
            if self.by_class:
                model["by_class"] = [
                    {"id": i, "name": self.classes.name(i), "summary": dict(each.models[name])}
                    for i, each in self.by_class.items()
                ]
            found["models"].append(model)
        return found

    def _classes_of(self, model: str) -> Classes:
        return self.model_classes.get(model, self.classes)

    @cached_property
    def second_against_first(self) -> Comparison:
        """Whichever the baseline is."""
        second = list(self.models)[1]
        is_known = self.baseline in ("", self.model)
        return self.comparisons[second] if is_known else self.compare(second, self.model)

    def to_json(self) -> str:
        """What `inspector score --json` prints."""
        return to_json(self.to_dict())

    def to_pandas(self) -> Any:
        """A pandas table by sample name; of several models, by (model, sample)."""
        pandas = import_module("pandas")  # No dependency: whoever asks for its table has it.
        rows = [(model, row) for model, summary in self.models.items() for row in summary.samples]
        keys = [(model, row.name) for model, row in rows]
        index = pandas.MultiIndex.from_tuples(keys, names=["model", "sample"])
        table = pandas.DataFrame([dict(row) for _, row in rows], index, list(self))
        return table if len(self.models) > 1 else table.droplevel("model")

    def _repr_html_(self) -> str:
        rows = [["", *self.models, *(f"{name}: change" for name in self.comparisons)]]
        for name in main_names(self):
            cells = [METRICS[name].title(self.settings, self.unit)]
            cells += [format_value(summary[name]) for summary in self.models.values()]
            for comparison in self.comparisons.values():
                change = format_change(comparison.difference[name])
                interval = format_interval(comparison.intervals.get(name))
                cells.append(f"{change} ({interval})" if interval else change)
            rows.append(cells)
        head, *body = ([escape(cell) for cell in row] for row in rows)
        lines = ["<tr><th>" + "<th>".join(head), *("<tr><td>" + "<td>".join(row) for row in body)]
        notes = f"{len(self.samples)} of {self.total} samples; {self.reading}.", *self.notices
        return f"<table>{''.join(lines)}</table><p>{escape(' '.join(notes))}</p>"


def sample_scorer(names: Sequence[str], may_estimate: bool = False) -> Callable[[Case], ModelRows]:
    return partial(for_each_model, partial(_estimated if may_estimate else score_sample, names))


def _estimated(names: Sequence[str], case: Case) -> SampleResult:
    row = score_sample(names, case.estimating())
    margins = ", ".join(f"{name} {format_margin(margin)}" for name, margin in row.margins.items())
    notice = f"APLS is an estimate; with 95 % confidence: {margins}."
    return replace(row, notices=(*row.notices, notice)) if margins else row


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
    notices = merged_notices({model: summary.notices for model, summary in summaries.items()})
    of_all: dict[str, Any] = {"notices": encoding.notices + notices, "problems": tuple(problems)}
    wanted = settings.focus_class
    return Result(
        **vars(next(iter(summaries.values()))) | of_all,
        models=summaries,
        total=total,
        settings=settings,
        reading=str(encoding),
        classes=encoding.classes,
        model_classes=encoding.model_classes,
        set_notices=encoding.notices,
        focus_class=encoding.default_focus if wanted is None else encoding.classes.find(wanted),
        edited=edited,
        subject=subject,
    )


def require_prediction(data: DataSet) -> None:
    if not data.models:
        raise InputError("There is nothing to score; give the prediction with `prediction`.")


def check_units(data: DataSet, settings: Settings, names: Iterable[str]) -> None:
    """Asks where scores would rest on lengths in different units."""
    if any(map(depends_on_pixel_size, names)):
        data.check_units(settings)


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
    check_units(data, settings, names)
    return result_of(
        rows.values(),
        data.models,
        names,
        settings,
        data.encoding,
        data.total,
        problems,
        subject=subject_of(data, settings),
    )
