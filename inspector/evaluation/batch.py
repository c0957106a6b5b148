"""Running one piece of work on every sample of a data set, under the set's one encoding."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from inspector.core.errors import Cancelled, InputError
from inspector.core.evaluator import Case
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Sample
from inspector.core.settings import Settings
from inspector.files.checking.outliers import Agreement, agreement_of
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Entry, Problem
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.formats.rasters import reading_pictures
from inspector.files.loading import load
from inspector.files.reader import Reader, SampleFiles
from inspector.files.sources import ModelRole
from inspector.files.survey import SampleEvidence

_log = logging.getLogger(__name__)

T = TypeVar("T")
# Called with the number of samples done and the number in all.
Progress = Callable[[int, int], object]

# A worker's share of what is left comes in this many chunks, each of at most so many samples.
_CHUNKS_FOR_EACH_WORKER = 8
_LARGEST_CHUNK = 64


class Restart:
    """Among outcomes: those so far no longer count, and every sample comes again."""


@dataclass(eq=False)
class Outcome(Generic[T]):
    name: str
    value: T | None = None
    # What did not load: by model, or under "" the sample as a whole.
    errors: dict[str, InputError] = field(default_factory=dict)
    uses_focus: bool = True
    evidence: SampleEvidence | None = None
    # By model, how well its file agrees with the truth.
    agreements: dict[str, Agreement] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Task(Generic[T]):
    """All that a worker needs besides the entries."""

    reader: Reader
    encoding: SetEncoding
    settings: Settings
    work: Callable[[Case], T]
    # The class to measure each file's agreement by; None if that is not wanted.
    checked_class: int | None = None

    def do(
        self,
        entry: Entry,
        checkpoint: Checkpoint = keep_going,
        read: Callable[[Entry, tuple[float, float] | None], SampleFiles] | None = None,
    ) -> Outcome[T]:
        outcome: Outcome[T] = Outcome(entry.name)
        try:
            files = (read or self.reader.read)(entry, self.settings.pixel_size)
            outcome.evidence = SampleEvidence.of(files)
            sample = load(self.reader, files, self.encoding)
            outcome.agreements = self._agreements(sample, files)
            del files
            outcome.errors = sample.errors
            case = Case(sample, self.settings, checkpoint=checkpoint)
            outcome.value = self.work(case)
            outcome.uses_focus = case.has_read("default_focus")
        except Cancelled:
            raise
        except Exception as error:
            outcome.errors = {"": as_input_error(error, entry.name)}
        return outcome

    def _agreements(self, sample: Sample, files: SampleFiles) -> dict[str, Agreement]:
        if self.checked_class is None:
            return {}
        found = {}
        for model, side in sample.models.items():
            content = files.alone.get(model, files).contents.get(ModelRole(model))
            if side is not None and content is not None:
                alone = sample.alone.get(model, sample)
                if agreement := agreement_of(alone, self.checked_class):
                    found[model] = agreement._replace(file=content.name)
        return found

    def do_all(self, entries: list[Entry]) -> list[Outcome[T]]:
        with reading_pictures():
            return [self.do(entry) for entry in entries]


def as_input_error(error: Exception, sample: str) -> InputError:
    """A fault of ours on one sample must not cost the user the rest."""
    if isinstance(error, InputError):
        return error.with_traceback(None)
    if isinstance(error, MemoryError):
        return InputError(f"Sample {sample} does not fit in memory.")
    _log.info("Sample %s failed", sample, exc_info=error)
    return InputError(f"Sample {sample} met a bug in the inspector; `verbose` shows where.")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def outcomes(
    data: DataSet,
    settings: Settings,
    work: Callable[[Case], T],
    executor: Executor | None = None,
    checkpoint: Checkpoint = keep_going,
) -> Iterator[Outcome[T] | Restart]:
    """Each sample's outcome, as it comes.

    Files are read once: the work starts from the encoding of a few, and every sample brings its
    evidence back. If all of it changes the encoding, the run starts again. This is the only place
    where that happens.
    """
    if len(data.entries) == 1:
        data.read(data.entries[0], settings.pixel_size, keep=True)
    data.survey(data.first_samples, checkpoint)
    done: dict[str, Outcome[T]] = {}
    while True:
        encoding = data.detect(checkpoint)
        _log.info("Working on %d samples as: %s", len(data.entries) - len(done), encoding)
        task = Task(data.reader, encoding, settings, work, data.class_to_check)
        waiting = [entry for entry in data.entries if entry.name not in done]
        for outcome in _work_on(waiting, task, data, executor, checkpoint):
            if outcome.evidence is not None:
                data.surveyed.add(outcome.name, outcome.evidence)
            done[outcome.name] = replace(outcome, evidence=None)
            yield done[outcome.name]
        done = _still_valid(done, task, data, checkpoint)
        if len(done) == len(data.entries):
            data.forget_files()
            return
        yield Restart()
        yield from done.values()


def _work_on(
    entries: list[Entry],
    task: Task[T],
    data: DataSet,
    executor: Executor | None,
    checkpoint: Checkpoint,
) -> Iterator[Outcome[T]]:
    if len(entries) > (1 if executor else len(data.first_samples)):
        data.forget_files()
    if executor is None or len(entries) == 1:
        return (task.do(entry, checkpoint, data.read) for entry in entries)
    return _spread(task, entries, executor)


def _still_valid(
    done: dict[str, Outcome[T]], task: Task[T], data: DataSet, checkpoint: Checkpoint
) -> dict[str, Outcome[T]]:
    """The outcomes that the encoding of the whole set does not change."""
    data.detect(checkpoint)
    data.survey_unpredicted(checkpoint)
    encoding = data.detect(checkpoint)
    is_alike = {uses: encoding.reads_as(task.encoding, uses) for uses in (True, False)}
    valid = {name: outcome for name, outcome in done.items() if is_alike[outcome.uses_focus]}
    if len(valid) == len(done) and task.checked_class is not None:
        encoding = data.leave_out_misread({name: o.agreements for name, o in done.items()})
    changed = {name for name, _ in encoding.misread.keys() ^ task.encoding.misread.keys()}
    return {name: outcome for name, outcome in valid.items() if name not in changed}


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
    done: dict[str, Outcome[T]] = {}
    for outcome in outcomes(data, settings, work, executor):
        if isinstance(outcome, Restart):
            done = {}
            continue
        done[outcome.name] = outcome
        if progress:
            progress(len(done), len(data.entries))
    check_something_loaded(data, done)
    data.check_classes(settings, data.encoding, is_final=True)
    return gather(data, done)


def survey_at_once(
    data: DataSet, executor: Executor | None, progress: Progress | None = None
) -> None:
    """Reads and checks every sample, with workers and progress.

    One sample's numbers are then those of the whole set's encoding.
    """
    if len(data.entries) > 1:
        run(data, Settings(), _nothing, executor, progress)


def _nothing(case: Case) -> None:
    pass


def check_something_loaded(data: DataSet, done: dict[str, Outcome[T]]) -> None:
    """Raises the first error of a model, or of the set, that has no sample at all."""
    for model in data.models or ("",):
        entries = (entry for entry in data.entries if data.reader.has(entry, model))
        errors = [done[e.name].errors.get("") or done[e.name].errors.get(model) for e in entries]
        if errors and errors[0] and all(errors):
            raise data.with_best_answer_first(errors[0])


def gather(data: DataSet, done: dict[str, Outcome[T]]) -> tuple[dict[str, T], list[Problem]]:
    ordered = [done[entry.name] for entry in data.entries if entry.name in done]
    values = {outcome.name: outcome.value for outcome in ordered if outcome.value is not None}
    failed = [
        Problem(outcome.name, str(error), model)
        for outcome in ordered
        for model, error in outcome.errors.items()
    ]
    return values, data.problems + failed
