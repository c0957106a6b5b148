"""The public functions. The command line calls these."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from inspector.api.declaring import takes
from inspector.api.keywords import (
    Names,
    PathName,
    RenderKeywords,
    ScoreKeywords,
    SweepKeywords,
    ViewKeywords,
)
from inspector.api.running import Outputs, Workers, checked_outputs, review_file, started, warn_of
from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.options import choice_parser, number_parser, parse_value, take_options
from inspector.core.sample import Patch
from inspector.core.view import View
from inspector.core.words import plural
from inspector.diagnosis.failures import KINDS
from inspector.evaluation import batch
from inspector.evaluation.batch import Progress
from inspector.evaluation.result import Result, require_prediction, sample_scorer, score_set
from inspector.evaluation.sweep import Sweep, sweep_set, thresholds_by
from inspector.export import documents, places
from inspector.export.figure_options import ANIMATIONS, STILLS, FigureOptions
from inspector.files.dataset import DataSet
from inspector.files.opened_sample import OpenedSample, open_set
from inspector.files.subject import subject_of
from inspector.rendering.application import NoDisplay, require_display, start_for_drawing
from inspector.reviewing.corrections import (
    corrections_in,
    notices_of,
    settled_patches,
    with_corrections,
)
from inspector.reviewing.finding import LabelsMoved
from inspector.reviewing.labels import Labels
from inspector.scores.registry import select
from inspector.session.startup import Startup, resolve

if TYPE_CHECKING:
    from inspector.gui.shell.window import Window


@takes(ScoreKeywords)
def evaluate(
    source: PathName | None = None,
    *,
    scores: Names | None = None,
    corrected: bool = False,
    output: Outputs | None = None,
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
    output : path or list of paths, optional
        Write the result as .csv or .json, or its table as .md or .tex.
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
    startup = resolve(source, dict(options))
    data = startup.data_set()
    paths = checked_outputs(output, documents.SCORE_FORMATS, data)
    names = select(scores, subject_of(data, startup.settings))
    patches, notices = _corrections(startup, data, corrected)
    work = partial(with_corrections, patches, sample_scorer(names))
    with started(executor, len(data.entries)) as workers:
        result = score_set(data, startup.settings, names, workers, progress, work)
    result = replace(
        result, taken=startup.taken, edited=bool(patches), notices=result.notices + notices
    )
    for path in paths:
        documents.write_scores(path, result, has_named_models=bool(data.inputs.models))
    warn_of(result.problems, result.notices)
    return result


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
    startup = resolve(source, dict(options))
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
        from inspector.rendering.plots import sweep_figure

        sweep_figure(result).save(path, scale=2)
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
    startup = resolve(source, dict(options))
    data = startup.data_set()
    require_prediction(data)
    paths = checked_outputs(output, places.FEATURE_FORMATS, data)
    if chosen == "auto":
        chosen = "network" if subject_of(data, startup.settings) == "lines" else "regions"
    work = partial(places.sample_failures, chosen)
    with started(executor, len(data.entries)) as workers:
        by_sample, problems = batch.run(data, startup.settings, work, workers, progress)
    features = [feature for own in by_sample.values() for feature in own]
    for path in paths:
        places.write_features(path, features, startup.settings, data.encoding())
    warn_of(problems, data.encoding().notices)
    return [feature.properties for feature in features]


@takes(ViewKeywords)
def view(
    source: PathName | None = None,
    *,
    block: bool = True,
    ask: bool = False,
    **options: Unpack[ViewKeywords],
) -> Window:
    """Open the window; with no data, on the demo.

    Parameters
    ----------
    source : path, optional
        A folder whose parts have the usual names, or a review file. Keywords override it.
    block : bool, optional
        Return only when the window is closed. Otherwise something else must run Qt's event loop:
        your own application, ``%gui qt`` in IPython, or the window's `wait`.
    ask : bool, optional
        Where a file could mean several things, ask in a dialog rather than raise.

    Returns
    -------
    Window
        With `scores`, `summary`, `set`, `wait` and the signal `settled`.

    Examples
    --------
    >>> window = inspector.view(block=False)
    >>> window.set(threshold=0.3)
    >>> window.scores.apls > 0.9
    True
    >>> window.close()
    True
    """
    try:
        startup = resolve(source, dict(options), demo=True)
    except LabelsMoved as question:
        if not ask:
            raise
        startup = resolve(source, dict(options) | _found_again(question))
    try:
        opened, shown = _open_while_qt_loads(startup)
    except AmbiguousInput as question:
        if not (ask and question.choices):
            raise
        opened, shown = _open(_answered(question, startup))
    from inspector.gui.shell import app

    window = app.show(opened, shown, startup.review)
    if block:
        app.run_until_closed(window)
    return window


def _open(startup: Startup) -> tuple[OpenedSample, View]:
    data = startup.data_set()
    shown = startup.view(data)
    return open_set(data, startup.settings, shown.sample), shown


def _open_while_qt_loads(startup: Startup) -> tuple[OpenedSample, View]:
    """Bad input is told of before a missing display."""
    with ThreadPoolExecutor(1) as reader:
        opening = reader.submit(_open, startup)
        try:
            require_display()
            import inspector.gui.shell.app  # noqa: F401
        except NoDisplay:
            opening.result()
            raise
        return opening.result()


def _found_again(question: LabelsMoved) -> dict[str, Any]:
    try:
        require_display()
    except NoDisplay:
        raise question from None
    from inspector.gui.shell import app

    answer = app.ask_for_labels(question)
    if answer is None:
        raise question
    return answer


def _answered(question: AmbiguousInput, startup: Startup) -> Startup:
    try:
        require_display()
    except NoDisplay:
        raise question from None
    from inspector.gui.shell import app

    answer = app.ask(startup.inputs, startup.settings)
    if answer is None:
        raise question
    return replace(startup, inputs=answer[0], settings=answer[1])


@takes(RenderKeywords)
def render(
    source: PathName | None = None,
    *,
    output: PathName,
    worst: int | None = None,
    by: str | None = None,
    executor: Workers | None = None,
    progress: Progress | None = None,
    **options: Unpack[RenderKeywords],
) -> list[Path]:
    """Write a figure of one sample, or of the worst ones. It needs no display.

    Parameters
    ----------
    source : path, optional
        A folder whose parts have the usual names, or a review file. Default: the demo.
    output : path
        A .png, .svg or .pdf; or a .gif or .webp of a sweep.
    worst : int, optional
        Write this many of the worst samples, in numbered files.
    by : str, optional
        The score that ranks them. Default: "apls".
    executor : concurrent.futures.Executor, optional
        Spreads the samples while they are ranked. Default: a thread for each core.
    progress : callable, optional
        Called with the number of samples ranked and the number in all.

    Returns
    -------
    list of pathlib.Path
        The files written.

    Examples
    --------
    >>> [path.name for path in inspector.render(worst=1, layers="apls", output="worst.png")]
    ['worst-1-1-small-gap.png']
    """
    if worst is not None:
        worst = int(parse_value("worst", number_parser(1, 100_000, whole=True), worst))
    if worst is None and by is not None:
        raise InputError("`by` ranks the worst samples; say how many with `worst`.")
    if worst is not None and options.get("sample") is not None:
        raise InputError("Give `sample` or `worst`, not both.")
    if options.get("animate") and Path(output).suffix.lower() not in ANIMATIONS:
        raise InputError(f"`animate` needs an output that ends in {' or '.join(ANIMATIONS)}.")
    given = dict(options)
    figure = FigureOptions(**take_options(FigureOptions, given))
    startup = resolve(source, given, demo=True)
    data = startup.data_set()
    shown = startup.view(data)
    start_for_drawing()
    from inspector.rendering.samples import render_set

    with started(executor, len(data.entries) if worst else 1) as workers:
        paths, problems, notices = render_set(
            data, shown, figure, Path(output), worst, select(by or "apls")[0], workers, progress
        )
    warn_of(problems, notices)
    return paths
