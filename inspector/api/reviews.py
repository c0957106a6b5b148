"""A review with no window: merging, exporting and saving the corrected labels."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from inspector.api.declaring import takes
from inspector.api.keywords import PathName, ScoreKeywords
from inspector.api.running import (
    Outputs,
    Workers,
    as_paths,
    checked_outputs,
    review_file,
    started,
    warn_of,
)
from inspector.core.errors import InputError
from inspector.evaluation import batch
from inspector.evaluation.batch import Progress
from inspector.export.review_report import (
    REVIEW_FORMATS,
    ReviewReport,
    located_places,
    queue_settings,
)
from inspector.reviewing.corrections import (
    become_masks,
    save_and_note,
)
from inspector.reviewing.file import ReviewFile
from inspector.reviewing.finding import merge_words, to_merge
from inspector.reviewing.labels import Labels
from inspector.reviewing.places import status_of
from inspector.session.startup import Startup, resolve


@dataclass(frozen=True, eq=False)
class ReviewResult:
    """The state of a review.

    Attributes
    ----------
    path : pathlib.Path or None
        The review file; None if the labels have none yet.
    places : list of dict
        A row for each verdict and each open place, as the CSV has them.
    counts : dict of str to int
        Places by their verdict, "disagreement" or "open".
    corrected : list of str
        The samples that have corrections.
    saved : list of pathlib.Path
        The label files written.
    notices : tuple of str
        What to know about it.
    merged : tuple of str
        For each merged file, what it added.
    """

    path: Path | None
    places: list[dict[str, Any]] = field(repr=False)
    counts: dict[str, int]
    corrected: list[str]
    saved: list[Path] = field(repr=False)
    notices: tuple[str, ...]
    merged: tuple[str, ...]


@takes(ScoreKeywords)
def review(
    source: PathName | None = None,
    *,
    merge: Outputs | None = None,
    output: Outputs | None = None,
    save_labels: PathName | None = None,
    only_corrected: bool = False,
    replace: bool = False,
    executor: Workers | None = None,
    progress: Progress | None = None,
    **options: Unpack[ScoreKeywords],
) -> ReviewResult:
    """List the places where the labels look wrong, with the verdicts that their review has.

    Parameters
    ----------
    source : path, optional
        A review file, or a folder whose review is found as the window finds it.
    merge : path or list of paths, optional
        Other reviews of the same labels, whose work is added to this one.
    output : path or list of paths, optional
        Write the places as .csv or .geojson, or with pictures as .html.
    save_labels : path, optional
        A folder to write the whole set's labels to, with the corrections.
    only_corrected : bool, optional
        Write only the labels that have corrections.
    replace : bool, optional
        Replace other files of the same names in that folder.
    executor : concurrent.futures.Executor, optional
        Spreads the samples. Default: a thread for each core.
    progress : callable, optional
        Called with the number of samples checked and the number in all.

    Returns
    -------
    ReviewResult
        With the rows in `places`, and their `counts`.

    Examples
    --------
    >>> road = np.zeros((60, 200), bool)
    >>> road[28:33, :90] = road[28:33, 100:] = True
    >>> [place["kind"] for place in inspector.review(truth=road).places]
    ['stops short']
    """
    if (only_corrected or replace) and save_labels is None:
        raise InputError("`only_corrected` and `replace` need `save_labels`.")
    startup = resolve(source, dict(options))
    data = startup.data_set()
    paths = checked_outputs(output, REVIEW_FORMATS, data)
    labels = Labels(data)
    file = review_file(startup, labels, as_paths(merge))
    others = [to_merge(path, labels) for path in as_paths(merge)]
    data.survey(data.first_samples)
    settings = queue_settings(startup.settings, data.detect())
    with started(executor, len(data.entries)) as workers:
        found, problems = batch.run(data, settings, located_places, workers, progress)
    merged = tuple(_merge(file, other, startup) for other in others)
    report = ReviewReport.of(file.review, labels, settings, found)
    notices = report.notices
    saved = []
    if save_labels is not None:
        saved = save_and_note(file, Path(save_labels), not only_corrected, replace)
        if become_masks(data.encoding):
            notices.append("The labels were polygons or run lengths, and are saved as masks.")
    for path in paths:
        report.write(path)
    warn_of(problems, notices)
    return ReviewResult(
        file.path if file.path.exists() else None,
        [feature.properties for feature in report.features()],
        dict(Counter(map(status_of, report.places().values()))),
        list(report.corrections),
        saved,
        tuple(notices),
        merged,
    )


def _merge(file: ReviewFile, other: ReviewFile, startup: Startup) -> str:
    # A review that exists keeps its own files and settings.
    position = [] if file.review.log else file.position(startup.settings, "")
    words = merge_words(other.path, other.review.work_missing_from(file.review))
    file.change(lambda: [*position, *other.review.work_missing_from(file.review)])
    return words
