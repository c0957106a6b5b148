"""What the public functions share: workers, outputs and warnings."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path

from inspector.api.keywords import PathName
from inspector.core.errors import InputError, NoticeWarning, NotScoredWarning
from inspector.evaluation.batch import core_count
from inspector.export.targets import check_distinct, check_target
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.reviewing.file import ReviewFile, existing_review
from inspector.reviewing.finding import review_of
from inspector.reviewing.labels import Labels
from inspector.session.startup import Startup

# An executor; or what makes one, or None for no threads at all, for so many samples.
Workers = Executor | Callable[[int], AbstractContextManager[Executor | None]]
Outputs = PathName | Iterable[PathName]

# From the warning to the user's call: this module, the public function, and its check of keywords.
_CALLERS_LEVEL = 4


def started(workers: Workers | None, samples: int) -> AbstractContextManager[Executor | None]:
    if workers is None:
        return ThreadPoolExecutor(core_count())
    if callable(workers):
        return workers(samples)
    if not hasattr(workers, "submit"):
        raise InputError(f"`executor` must be a concurrent.futures.Executor, not {workers!r}.")
    return nullcontext(workers)


def as_paths(given: Outputs | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else list(map(Path, given or ()))


def review_file(startup: Startup, labels: Labels, others: Sequence[Path] = ()) -> ReviewFile:
    """The one that was named, or else the one that the window would find."""
    return existing_review(startup.review, labels) if startup.review else review_of(labels, others)


def checked_outputs(outputs: Outputs | None, suffixes: Sequence[str], data: DataSet) -> list[Path]:
    """Refuses a bad target before any work is done."""
    paths = as_paths(outputs)
    check_distinct(paths)
    for path in paths:
        check_target(path, suffixes, data)
    return paths


def warn_of(problems: Sequence[Problem], notices: Sequence[str]) -> None:
    if notices:
        warnings.warn(NoticeWarning("\n".join(notices)), stacklevel=_CALLERS_LEVEL)
    if problems:
        warnings.warn(NotScoredWarning(problems), stacklevel=_CALLERS_LEVEL)
