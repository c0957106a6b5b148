"""The Python interface.

Every function takes a folder or review file as `source`, or `truth=` and `prediction=`, and as
further keywords the command line's flags with underscores: `threshold=0.4`, `truth_channel=2`.
Bad input raises `InputError`.
"""

from __future__ import annotations

import gc
import os
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspector.core.options import options_of
from inspector.evaluation import batch
from inspector.evaluation.summary import Result, require_prediction, score_set
from inspector.evaluation.sweep import Sweep, sweep_set
from inspector.evaluation.sweep import thresholds as default_thresholds
from inspector.export.figure_options import FigureOptions
from inspector.export.places import sample_failures
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.files.opened_sample import open_set
from inspector.render.application import require_display, start_for_drawing
from inspector.scores import select
from inspector.session.startup import is_review, resolve

if TYPE_CHECKING:
    from inspector.gui.shell.window import Window

__all__ = ["Result", "evaluate", "failures", "render", "sweep", "view"]

Source = str | os.PathLike[str] | None
Names = str | Iterable[str] | None


def _warn(problems: Sequence[Problem]) -> None:
    if problems:
        warnings.warn(f"{len(problems)} not scored, such as: {problems[0].message}", stacklevel=3)


def evaluate(
    source: Source = None, *, scores: Names = None, executor: Executor | None = None, **options: Any
) -> Result:
    """Score one sample or a data set. `executor` spreads the samples; the default is threads."""
    inputs, shown = resolve(source, options)
    with ThreadPoolExecutor(batch.core_count()) as threads:
        result = score_set(DataSet(inputs), shown.settings, select(scores), executor or threads)
    _warn(result.problems)
    return result


def sweep(
    source: Source = None,
    *,
    thresholds: Iterable[float] | None = None,
    scores: Names = None,
    executor: Executor | None = None,
    **options: Any,
) -> Sweep:
    """The summary at each threshold, as `.points`, and each score's `.best` (threshold, value)."""
    inputs, shown = resolve(source, options)
    at = default_thresholds() if thresholds is None else thresholds
    with ThreadPoolExecutor(batch.core_count()) as threads:
        result = sweep_set(DataSet(inputs), shown.settings, select(scores), at, executor or threads)
    _warn(result.problems)
    return result


def failures(
    source: Source = None, *, kind: str = "auto", executor: Executor | None = None, **options: Any
) -> list[dict[str, Any]]:
    """Each sample's failures, costliest first, as the rows that `--failures` writes."""
    inputs, shown = resolve(source, options)
    require_prediction(data := DataSet(inputs))
    with ThreadPoolExecutor(batch.core_count()) as threads:
        found, problems = batch.run(
            data, shown.settings, partial(sample_failures, kind), executor or threads
        )
    _warn(problems)
    return [feature.properties for features in found.values() for feature in features]


def view(source: Source = None, *, block: bool = True, **options: Any) -> Window:
    """Open the window; with no data, on the demo. With `block`, return when it is closed."""
    # The libraries make a million lasting objects, and the collector would keep going through them.
    gc.set_threshold(max(gc.get_threshold()[0], 20_000))
    inputs, shown = resolve(source, options, demo=True)
    with ThreadPoolExecutor(1) as reader:
        # The files are decoded while Qt is imported.
        opening = reader.submit(open_set, inputs, shown.settings, shown.sample)
        try:
            require_display()
            from inspector.gui.shell.app import show
        finally:
            opened = opening.result()
    return show(opened, shown, Path(source) if source and is_review(source) else None, block)


def render(
    source: Source = None,
    *,
    output: str | os.PathLike[str],
    worst: int | None = None,
    by: str = "apls",
    executor: Executor | None = None,
    **options: Any,
) -> list[Path]:
    """Write a figure of one sample, or of the `worst` ones `by` a score. Returns the files."""
    figure = FigureOptions(**{n: options.pop(n) for n in options_of(FigureOptions) if n in options})
    inputs, shown = resolve(source, options, demo=True)
    start_for_drawing(window_may_follow=True)
    from inspector.render.samples import render_set

    with ThreadPoolExecutor(batch.core_count()) as threads:
        paths, problems = render_set(
            DataSet(inputs), shown, figure, Path(output), worst, by, executor or threads
        )
    _warn(problems)
    return paths
