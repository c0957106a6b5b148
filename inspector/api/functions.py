"""The public functions that score. The command line calls these."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Unpack

from inspector.api.declaring import takes
from inspector.api.keywords import (
    Names,
    PathName,
    ScoreKeywords,
    SweepKeywords,
)
from inspector.api.running import Outputs, Workers, checked_outputs, review_file, started, warn_of
from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.options import choice_parser, parse_value
from inspector.core.sample import Patch
from inspector.core.settings import Settings
from inspector.core.words import plural
from inspector.diagnosis.failures import KINDS, kind_for
from inspector.evaluation import batch
from inspector.evaluation.batch import Progress
from inspector.evaluation.curves import CURVE_SCORES, Plot, curves_of, sweep_plots
from inspector.evaluation.each_class import score_each_class
from inspector.evaluation.result import Result, require_prediction, sample_scorer, score_set
from inspector.evaluation.sweep import Sweep, sweep_set, thresholds_by
from inspector.evaluation.tuning import tuned
from inspector.export import documents, places
from inspector.export.figure_options import STILLS
from inspector.files.dataset import DataSet
from inspector.files.sources import ModelRole
from inspector.files.subject import subject_of
from inspector.rendering.application import start_for_drawing
from inspector.reviewing.corrections import (
    corrections_in,
    notices_of,
    settled_patches,
    with_corrections,
)
from inspector.reviewing.labels import Labels
from inspector.scores.registry import METRICS, select
from inspector.session.startup import Startup, resolve


@takes(ScoreKeywords)
def evaluate(
    source: PathName | None = None,
    *,
    scores: Names | None = None,
    corrected: bool = False,
    tune_for: str | None = None,
    tune_ids: PathName | Iterable[str | int] | None = None,
    baseline: str | None = None,
    each_class: bool = False,
    sd: bool = False,
    estimate: bool = False,
    output: Outputs | None = None,
    plot: Outputs | None = None,
    executor: Workers | None = None,
    progress: Progress | None = None,
    **options: Unpack[ScoreKeywords],
) -> Result:
    """Score one sample or a data set, for any number of models.

    Parameters
    ----------
    source : path, optional
        A folder whose parts have the usual names, or a review file. Keywords override it.
    scores : str or list of str, optional
        Compute only these: names such as "apls", or "pixels", "topo", "topology", "default", "all".
    corrected : bool, optional
        Score against the labels with the corrections that their review has.
    tune_for : str, optional
        With ``threshold="best"``: the score that each model is tuned for. Default: "dice".
    tune_ids : path or list, optional
        With ``threshold="best"``: the samples to tune on. Default: those that are scored.
    baseline : str, optional
        The model that the others are compared with. Default: the first.
    each_class : bool, optional
        Also compute the two-class scores for each class.
    sd : bool, optional
        In a table or a report, give the mean and standard deviation over the samples.
    estimate : bool, optional
        Estimate APLS where a sample has over 6,000 landed control nodes. A notice gives the margin.
    output : path or list of paths, optional
        Write the result as .csv or .json, its table as .md or .tex, or a report as .html.
    plot : path or list of paths, optional
        Draw the ROC and precision-recall curves as .png, .svg or .pdf.
    executor : concurrent.futures.Executor, optional
        Spreads the samples. Default: a thread for each core.
    progress : callable, optional
        Called with the number of samples done and the number in all.

    Returns
    -------
    Result
        A mapping from each score's name to the first model's value; the others are in `models`.

    Raises
    ------
    InputError
        For bad input; `AmbiguousInput`, with its `choices`, where a file could mean two things.

    Examples
    --------
    >>> truth = np.array([[0, 1, 1, 1]])
    >>> unet = np.array([[0.1, 0.9, 0.8, 0.3]])
    >>> inspector.evaluate(truth=truth, prediction=unet, scores="recall", threshold=0.2)["recall"]
    1.0
    >>> result = inspector.evaluate(truth=truth, models={"unet": unet, "perfect": truth})
    >>> round(result.comparisons["perfect"].difference["iou"], 3)
    0.333
    """
    select(scores)  # A mistyped name is told of before any file is read.
    given: dict[str, Any] = dict(options)
    is_tuned = isinstance(given.get("threshold"), str) and given["threshold"] == "best"
    if is_tuned:
        del given["threshold"]
    elif tune_for is not None or tune_ids is not None:
        raise InputError('`tune_for` and `tune_ids` need `threshold` to be "best".')
    startup = resolve(source, given, is_for_scores=not corrected)
    data = startup.data_set()
    require_prediction(data)
    paths = checked_outputs(output, documents.SCORE_FORMATS, data)
    plots = checked_outputs(plot, STILLS, data)
    if baseline is not None:
        data.find_model(baseline)
    names = columns = select(scores, subject_of(data, startup.settings))
    has_report = any(path.suffix.lower() == ".html" for path in paths)
    if plots or (has_report and scores is None and _has_probabilities(data)):
        names = select([*names, *CURVE_SCORES])
    patches, notices = _corrections(startup, data, corrected)
    if is_tuned and patches:
        raise InputError("Thresholds are tuned on the files; save the corrected labels first.")
    work = partial(with_corrections, patches, sample_scorer(names, estimate))
    settings = startup.settings
    tuning = ""
    with started(executor, len(data.entries)) as workers:
        if is_tuned:
            settings, tuning = _tuned(
                startup, data, tune_for or "dice", tune_ids, workers, progress
            )
        result = score_set(data, settings, names, workers, progress, work)
        if each_class:
            prepare = partial(with_corrections, patches, Case.variant)
            result = replace(
                result, by_class=score_each_class(data, result, prepare, workers, progress)
            )
    result = replace(
        result.with_notices(notices),
        taken=startup.taken,
        edited=bool(patches),
        baseline=baseline or "",
        tuning=tuning,
    )
    for path in paths:
        documents.write_scores(path, result, data, sd, patches, columns)
    for path in plots:
        _plot(path, curves_of(result), result)
    warn_of(result.problems, result.notices)
    return result


def _has_probabilities(data: DataSet) -> bool:
    return any(data.detect().by_role[ModelRole(model)].is_soft for model in data.models)


def _tuned(
    startup: Startup,
    data: DataSet,
    score: str,
    ids: Any,
    workers: Executor | None,
    progress: Progress | None,
) -> tuple[Settings, str]:
    """The settings, and a sentence that says where they come from."""
    name = select(score)[0]
    settings = startup.settings
    if ids is None:
        thresholds, samples = tuned(data, settings, name, workers, progress)
    else:
        # Both sets must look at one class, and the scored set says which.
        if settings.focus_class is None and data.detect().classes.are_many:
            batch.survey_at_once(data, workers, progress)
        on_ids = replace(
            startup,
            inputs=replace(startup.inputs, ids=ids),
            settings=settings.changed(focus_class=_focus_in_any_part(data, settings)),
        )
        thresholds, samples = tuned(on_ids.data_set(), on_ids.settings, name, workers, progress)
    shared = len(samples & {entry.name for entry in data.entries})
    where = "these same samples, which flatters the scores"
    if ids is not None:
        where = f"{plural(len(samples), 'sample')}, {shared or 'none'} of them among those scored"
    sentence = f"Thresholds are tuned for {METRICS[name].label} on {where}."
    return settings.changed(model_thresholds=thresholds), sentence


def _focus_in_any_part(data: DataSet, settings: Settings) -> int | str | None:
    """The focus class. By name if it has one, because ids can differ between parts of a set."""
    encoding = data.detect()
    if settings.focus_class is not None:
        return settings.focus_class
    if encoding.by_role["truth"].kind != "labels":
        return None
    return encoding.classes.names.get(encoding.default_focus, encoding.default_focus)


def _plot(path: Path, plots: list[Plot], source: Result | Sweep) -> None:
    start_for_drawing()
    from inspector.rendering.plots import plot_figure

    plot_figure(plots, source).save(path)


def _corrections(
    startup: Startup, data: DataSet, are_wanted: bool
) -> tuple[dict[str, tuple[Patch, ...]], tuple[str, ...]]:
    """By sample's name; and what to say of them."""
    if not (are_wanted or startup.review):
        return {}, ()
    labels = Labels(data)
    review = review_file(startup, labels).review
    corrections = corrections_in(review, labels)
    if not are_wanted:
        notice = "The review's corrections are not applied; `corrected` applies them."
        return {}, (notice,) if corrections else ()
    if not corrections:
        return {}, ("These labels have no corrections, and are scored as they are.",)
    patches = settled_patches(data, corrections)
    by_name = {entry.name: patches[entry.id] for entry in data.entries if entry.id in patches}
    notice = f"The labels of {plural(len(by_name), 'sample')} are scored as corrected."
    return by_name, (notice, *notices_of(review, labels, list(corrections)))


@takes(SweepKeywords)
def sweep(
    source: PathName | None = None,
    *,
    thresholds: Iterable[float] | None = None,
    step: float | None = None,
    scores: Names | None = None,
    output: Outputs | None = None,
    plot: Outputs | None = None,
    executor: Workers | None = None,
    progress: Progress | None = None,
    **options: Unpack[SweepKeywords],
) -> Sweep:
    """Score at many thresholds, and find the best for each score and model.

    Parameters
    ----------
    source : path, optional
        A folder whose parts have the usual names, or a review file. Keywords override it.
    thresholds : list of float, optional
        Where to score.
    step : float, optional
        In place of `thresholds`: score at every such step up to 1. Default: 0.02.
    scores : str or list of str, optional
        Compute only these, as for `evaluate`.
    output : path or list of paths, optional
        Write the points as .csv or .json.
    plot : path or list of paths, optional
        Draw the curves as .png, .svg or .pdf.
    executor : concurrent.futures.Executor, optional
        Spreads the samples. Default: a thread for each core.
    progress : callable, optional
        Called with the number of samples done and the number in all.

    Returns
    -------
    Sweep
        The first model's `points` and `best`; the others are in `models`.

    Examples
    --------
    >>> truth = np.array([[0, 1, 1, 1]])
    >>> unet = np.array([[0.1, 0.9, 0.8, 0.3]])
    >>> inspector.sweep(truth=truth, prediction=unet, step=0.25, scores="iou").best["iou"]
    (0.25, 1.0)
    """
    if thresholds is None:
        thresholds = thresholds_by() if step is None else thresholds_by(step)
    elif step is not None:
        raise InputError("Give `thresholds` or `step`, not both.")
    names = select(scores)
    startup = resolve(source, dict(options), is_for_scores=True)
    data = startup.data_set()
    tables = checked_outputs(output, documents.SWEEP_FORMATS, data)
    plots = checked_outputs(plot, STILLS, data)
    if plots:
        start_for_drawing()
    with started(executor, len(data.entries)) as workers:
        result = sweep_set(data, startup.settings, names, thresholds, workers, progress)
    result = replace(result, taken=startup.taken)
    for path in tables:
        documents.write_sweep(path, result)
    for path in plots:
        _plot(path, sweep_plots(result), result)
    warn_of(result.problems, result.notices)
    return result


@takes(ScoreKeywords)
def failures(
    source: PathName | None = None,
    *,
    kind: Literal["auto", "network", "regions"] = "auto",
    output: Outputs | None = None,
    executor: Workers | None = None,
    progress: Progress | None = None,
    **options: Unpack[ScoreKeywords],
) -> list[dict[str, Any]]:
    """List each sample's failures, costliest first, with what mending each would gain.

    Parameters
    ----------
    source : path, optional
        A folder whose parts have the usual names, or a review file. Keywords override it.
    kind : {"auto", "network", "regions"}, optional
        Failures along centrelines, or error regions. Default: by the shape of the truth.
    output : path or list of paths, optional
        Write them as .geojson or .csv.
    executor : concurrent.futures.Executor, optional
        Spreads the samples. Default: a thread for each core.
    progress : callable, optional
        Called with the number of samples done and the number in all.

    Returns
    -------
    list of dict
        One for each failure: its sample, rank, kind, size, place and gains; of several models,
        also its model.

    Examples
    --------
    >>> road = np.zeros((40, 200), bool)
    >>> road[18:23] = True
    >>> cut = road & (abs(np.arange(200) - 100) > 7)
    >>> [(row["kind"], row["length_m"]) for row in inspector.failures(truth=road, prediction=cut)]
    [('gap', 15.0)]
    """
    chosen = parse_value("kind", choice_parser(KINDS), kind)
    startup = resolve(source, dict(options), is_for_scores=True)
    data = startup.data_set()
    require_prediction(data)
    paths = checked_outputs(output, places.FEATURE_FORMATS, data)
    if chosen == "auto":
        chosen = kind_for(subject_of(data, startup.settings))
    work = partial(places.sample_failures, chosen)
    with started(executor, len(data.entries)) as workers:
        by_sample, problems = batch.run(data, startup.settings, work, workers, progress)
    data.check_units(startup.settings)
    features = [feature for of_sample in by_sample.values() for feature in of_sample]
    for path in paths:
        places.write_features(path, features, startup.settings, data.encoding)
    warn_of(problems, data.encoding.notices)
    return [feature.properties for feature in features]
