"""Figures, as files or in memory."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from inspector.api.declaring import takes
from inspector.api.keywords import (
    PathName,
    RenderKeywords,
)
from inspector.api.running import Workers, started, warn_of
from inspector.core.errors import InputError
from inspector.core.options import number_parser, parse_value, take_options
from inspector.evaluation.batch import Progress, survey_at_once
from inspector.export.figure_options import ANIMATIONS, FigureOptions
from inspector.export.targets import check_target
from inspector.export.view_options import ViewOptions
from inspector.rendering.application import start_for_drawing
from inspector.reviewing.file import existing_review
from inspector.reviewing.labels import Labels
from inspector.scores.registry import select
from inspector.session.request import Cards
from inspector.session.startup import resolve
from inspector.session.style import Style

if TYPE_CHECKING:
    from inspector.rendering.page import Figure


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
        A .png, .svg or .pdf; or a .gif or .webp of a sweep. With a review that has saved views,
        and no other view asked for, a .pdf is those as slides.
    worst : int, optional
        Write this many of the worst samples, in numbered files.
    by : str, optional
        The score that ranks them. Default: "apls".
    executor : concurrent.futures.Executor, optional
        Spreads the samples while they are read or ranked. Default: a thread for each core.
    progress : callable, optional
        Called with the number of samples done and the number in all.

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
    for name in ("sample", "rows"):
        if worst is not None and options.get(name) is not None:
            raise InputError(f"Give `{name}` or `worst`, not both.")
    if options.get("animate") and Path(output).suffix.lower() not in ANIMATIONS:
        raise InputError(f"`animate` needs an output that ends in {' or '.join(ANIMATIONS)}.")
    given = dict(options)
    figure = FigureOptions(**take_options(FigureOptions, given))
    startup = resolve(source, given, demo=True)
    data = startup.data_set()
    shown = startup.view(data)
    start_for_drawing()
    from inspector.rendering.samples import render_set
    from inspector.rendering.slides import write_slides

    views = existing_review(startup.review).review.views if startup.review else ()
    is_plain = startup.shown == ViewOptions() and not (worst or figure.is_for_a_paper)
    if views and is_plain and Path(output).suffix.lower() == ".pdf":
        check_target(Path(output), [".pdf"], data)
        with started(executor, len(data.entries)) as workers:
            survey_at_once(data, workers, progress)
        style = Style(opacity=figure.opacity, contrast=figure.high_contrast)
        labels = Labels(data)
        here = [labels.view_here(view, startup.settings) for view in views]
        write_slides(Path(output), data, here, style, Cards(), is_fitted=True)
        warn_of((), data.encoding.notices)
        return [Path(output)]
    with started(executor, len(data.entries)) as workers:
        paths, problems, notices = render_set(
            data, shown, figure, Path(output), worst, select(by or "apls")[0], workers, progress
        )
    warn_of(problems, notices)
    return paths


@takes(RenderKeywords)
def figure(source: PathName | None = None, **options: Unpack[RenderKeywords]) -> Figure:
    """Make the figure that `render` would write. It needs no display, and shows in a notebook.

    Parameters
    ----------
    source : path, optional
        A folder whose parts have the usual names, or a review file. Default: the demo.

    Returns
    -------
    Figure
        With `array()` for its RGB pixels, and `save(path)`.

    Examples
    --------
    >>> inspector.figure(truth=[[0, 1], [0, 1]], prediction=[[0, 1], [1, 1]]).array().shape
    (1600, 1600, 3)
    """
    if options.get("animate"):
        raise InputError("`animate` needs a file; use `render`.")
    given = dict(options)
    figure_options = FigureOptions(**take_options(FigureOptions, given))
    startup = resolve(source, given, demo=True)
    data = startup.data_set()
    start_for_drawing()
    from inspector.rendering.figures import figure_of, open_view
    from inspector.rendering.samples import chosen_sample

    shown = startup.view(data)
    shown = replace(shown, sample=chosen_sample(data, shown, figure_options))
    with started(None, len(data.entries)) as workers:
        survey_at_once(data, workers)
    opened, request = open_view(data, shown)
    warn_of((), opened.notices)
    return figure_of(opened, request, figure_options)
