"""What each command does. Each returns its exit code."""

import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inspector import api
from inspector.cli.tables import printable, score_text, sweep_text
from inspector.cli.workers import progress_bar, workers
from inspector.core.errors import AmbiguousInput
from inspector.core.options import options_of
from inspector.core.view import View
from inspector.evaluation import batch
from inspector.evaluation.summary import score_set
from inspector.evaluation.sweep import sweep_set, thresholds
from inspector.export import places as features
from inspector.export import scores as reports
from inspector.export.figure_options import STILLS, FigureOptions
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import open_set
from inspector.files.writing import check_output, to_json
from inspector.render.application import NoDisplay, require_display, start_for_drawing
from inspector.review.file import read_review
from inspector.scores import select
from inspector.session.startup import is_review, resolve


def _report(problems: Sequence[Problem]) -> int:
    for problem in problems:
        print(printable(f"inspector: not scored: {problem.message}"), file=sys.stderr)
    return 1 if problems else 0


def _check_outputs(
    source: str | None, data: DataSet, *targets: tuple[Path | None, Sequence[str]]
) -> None:
    for path, suffixes in targets:
        if path is not None:
            check_output(path, suffixes, {*data.paths(), Path(source or ".")})


def _view_after_asking(question: AmbiguousInput, inputs: Inputs, shown: View) -> None:
    try:
        require_display()
    except NoDisplay:
        raise question from None
    from inspector.gui.shell import app

    print(f"inspector: {question}", file=sys.stderr)
    if answered := app.ask(inputs, shown.settings):
        app.show(open_set(answered, shown.settings, shown.sample), shown, None, block=True)


def view(source: str | None, **options: Any) -> int:
    # Qt's event loop would hold on to a KeyboardInterrupt. All work is already on the disk.
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        api.view(source, **options)
    except AmbiguousInput as question:
        # What a file means is asked on the spot. A wrong size is more often a wrong file.
        if not question.choices or any("resize" in choice for choice in question.choices.values()):
            raise
        _view_after_asking(question, *resolve(source, options))
    finally:
        signal.signal(signal.SIGINT, usual)
    return 0


def score(
    source: str | None,
    scores: str | None,
    as_json: bool,
    output: Path | None,
    failures: Path | None,
    failure_kind: str,
    jobs: int | None,
    **options: Any,
) -> int:
    names, (inputs, shown) = select(scores), resolve(source, options)
    data = DataSet(inputs)
    _check_outputs(
        source, data, (output, reports.SCORE_FORMATS), (failures, features.FEATURE_FORMATS)
    )
    with workers(jobs, len(data.entries)) as pool, progress_bar(len(data.entries)) as progress:
        result = score_set(data, shown.settings, names, pool, progress)
        problems = dict.fromkeys(result.problems)
        if failures:
            work = partial(features.sample_failures, failure_kind)
            found, more = batch.run(data, shown.settings, work, pool, progress)
            problems |= dict.fromkeys(more)
            features.write_features(
                failures, [f for own in found.values() for f in own], shown.settings
            )
    if is_review(source) and read_review(Path(str(source))).label_edits:
        note = (
            "The review's label edits are not applied; save the corrected labels and score those."
        )
        result = replace(result, notices=(*result.notices, note))
    if output:
        reports.write_scores(output, result, reports.model_names(inputs))
    print(to_json(reports.document(result)).rstrip() if as_json else score_text(result, inputs))
    return _report(list(problems))


def sweep(
    source: str | None,
    scores: str | None,
    as_json: bool,
    step: float,
    output: Path | None,
    plot: Path | None,
    jobs: int | None,
    **options: Any,
) -> int:
    names, (inputs, shown) = select(scores), resolve(source, options)
    data = DataSet(inputs)
    _check_outputs(source, data, (output, (".csv", ".json")), (plot, STILLS))
    if plot:
        start_for_drawing(window_may_follow=False)
    with workers(jobs, len(data.entries)) as pool, progress_bar(len(data.entries)) as progress:
        result = sweep_set(data, shown.settings, names, thresholds(step), pool, progress)
    if output:
        reports.write_sweep(output, result)
    if plot:
        from inspector.render.sweep_plot import sweep_figure

        sweep_figure(result).save(plot, 2)
    print(to_json(reports.sweep_document(result)).rstrip() if as_json else sweep_text(result))
    return _report(result.problems)


def render(
    source: str | None, output: Path, worst: int | None, by: str, jobs: int | None, **options: Any
) -> int:
    figure = FigureOptions(**{name: options.pop(name) for name in options_of(FigureOptions)})
    inputs, shown = resolve(source, options, demo=True)
    data = DataSet(inputs)
    start_for_drawing(window_may_follow=False)
    from inspector.render.samples import render_set

    samples = len(data.entries) if worst else 1
    with workers(jobs, samples) as pool, progress_bar(samples) as progress:
        paths, problems = render_set(data, shown, figure, output, worst, by, pool, progress)
    print(*paths, sep="\n")
    return _report(problems)
