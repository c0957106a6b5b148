"""Running one piece of work on every sample of a data set, under the set's one encoding."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from inspector.core.errors import Cancelled, InputError
from inspector.core.evaluator import Case
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Entry, Problem
from inspector.files.encoding.evidence import FileEvidence
from inspector.files.encoding.inference import SetEncoding
from inspector.files.formats.rasters import reading_pictures
from inspector.files.loading import assemble
from inspector.files.reader import Reader, SampleFiles

_log = logging.getLogger(__name__)

T = TypeVar("T")
# Called with the number of samples done and the number in all.
Progress = Callable[[int, int], object]

# A worker's share of what is left comes in this many chunks, each of at most so many samples.
_CHUNKS_FOR_EACH_WORKER = 8
_LARGEST_CHUNK = 64


@dataclass(eq=False)
class Outcome(Generic[T]):
    name: str
    value: T | None = None
    # What did not load: by model, or under "" the sample as a whole.
    errors: dict[str, InputError] = field(default_factory=dict)
    uses_focus: bool = True
    evidence: dict[str, FileEvidence] | None = None


@dataclass(frozen=True, eq=False)
class Task(Generic[T]):
    """All that a worker needs besides the entries."""

    reader: Reader
    encoding: SetEncoding
    settings: Settings
    work: Callable[[Case], T]

    def do(
        self, entry: Entry, checkpoint: Checkpoint = keep_going, loaded: SampleFiles | None = None
    ) -> Outcome[T]:
        outcome: Outcome[T] = Outcome(entry.name)
        try:
            loaded = loaded or self.reader.read(entry, self.settings.pixel_size)
            outcome.evidence = loaded.evidence
            sample = assemble(self.reader, loaded, self.encoding)
            del loaded
            outcome.errors = sample.errors
            case = Case(sample, self.settings, checkpoint=checkpoint)
            outcome.value = self.work(case)
            outcome.uses_focus = case.has_read("default_focus")
        except InputError as error:
            outcome.errors = {"": error.with_traceback(None)}
        except MemoryError:
            outcome.errors = {"": InputError(f"Sample {entry.name} does not fit in memory.")}
        except Cancelled:
            raise
        except Exception as error:
            # A fault of ours on one sample must not cost the user the rest.
            _log.info("Sample %s failed", entry.name, exc_info=True)
            message = f"Sample {entry.name} met a bug ({error!r}); `verbose` shows where."
            outcome.errors = {"": InputError(message)}
        return outcome

    def do_all(self, entries: list[Entry]) -> list[Outcome[T]]:
        with reading_pictures():
            return [self.do(entry) for entry in entries]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def outcomes(
    data: DataSet,
    settings: Settings,
    work: Callable[[Case], T],
    executor: Executor | None = None,
    checkpoint: Checkpoint = keep_going,
) -> Iterator[Outcome[T]]:
    """Each sample's outcome, as it comes.

    Files are read once: the work starts from the encoding of a few, and every sample brings its
    evidence back. If all of it changes the encoding, the samples that this affects come again.
    """
    waiting = data.entries
    loaded = None
    if len(waiting) == 1:
        loaded = data.read(waiting[0], settings.pixel_size)
    else:
        data.survey(data.first_look, checkpoint)
    encoding = data.encoding(checkpoint)
    while waiting:
        _log.info("Working on %d samples as: %s", len(waiting), encoding)
        task = Task(data.reader, encoding, settings, work)
        uses_focus = {}
        serial = (task.do(entry, checkpoint, loaded) for entry in waiting)
        for outcome in _spread(task, waiting, executor) if executor and not loaded else serial:
            if outcome.evidence is not None:
                data.note(outcome.name, outcome.evidence)
                uses_focus[outcome.name] = outcome.uses_focus
                outcome.evidence = None
            yield outcome
        encoding = data.encoding(checkpoint)
        stale = {uses: not encoding.scores_as(task.encoding, uses) for uses in (True, False)}
        waiting = [e for e in waiting if e.name in uses_focus and stale[uses_focus[e.name]]]


def _spread(task: Task[T], entries: list[Entry], executor: Executor) -> Iterator[Outcome[T]]:
    # Large chunks first, to save on messages; small ones last, so that all finish together.
    chunks = _CHUNKS_FOR_EACH_WORKER * core_count()
    futures = set()
    start = 0
    while start < len(entries):
        size = min(_LARGEST_CHUNK, 1 + (len(entries) - start) // chunks)
        futures.add(executor.submit(task.do_all, entries[start : start + size]))
        start += size
    _log.info("%d chunks go to a %s", len(futures), type(executor).__name__)
    try:
        for future in as_completed(futures):
            futures.remove(future)
            yield from future.result()
    finally:
        for future in futures:
            future.cancel()


def run(
    data: DataSet,
    settings: Settings,
    work: Callable[[Case], T],
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> tuple[dict[str, T], list[Problem]]:
    """The values in the set's order, and what did not pair or load."""
    found = _told(outcomes(data, settings, work, executor), len(data.entries), progress)
    done = {outcome.name: outcome for outcome in found}
    check_something_loaded(data, done)
    data.check_classes(settings, data.encoding(), is_final=True)
    return gather(data, done)


def _told(found: Iterator[T], total: int, progress: Progress | None) -> Iterator[T]:
    for count, outcome in enumerate(found):
        yield outcome
        if progress:
            progress(count % total + 1, total)


def survey_at_once(
    data: DataSet, executor: Executor | None, progress: Progress | None = None
) -> None:
    """Takes every sample's evidence, as `DataSet.survey` does, but with workers and progress.

    One sample's numbers are then those of the whole set's encoding.
    """
    if len(data.entries) > len(data.first_look):
        list(_told(outcomes(data, Settings(), _nothing, executor), len(data.entries), progress))
    elif len(data.entries) > 1:
        data.survey(data.entries)


def _nothing(case: Case) -> None:
    pass


def check_something_loaded(data: DataSet, done: dict[str, Outcome[T]]) -> None:
    """Raises the first error of a model, or of the set, that has no sample at all."""
    for model in data.models or ("",):
        own = (done[entry.name].errors for entry in data.entries if data.has(entry, model))
        errors = [found.get("") or found.get(model) for found in own]
        if errors and errors[0] and all(errors):
            raise errors[0]


def gather(data: DataSet, done: dict[str, Outcome[T]]) -> tuple[dict[str, T], list[Problem]]:
    ordered = [done[entry.name] for entry in data.entries if entry.name in done]
    values = {outcome.name: outcome.value for outcome in ordered if outcome.value is not None}
    failed = [
        Problem(outcome.name, str(error), model)
        for outcome in ordered
        for model, error in outcome.errors.items()
    ]
    return values, data.problems + failed
