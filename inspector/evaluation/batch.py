"""Running one piece of work on every sample of a data set, under the set's one reading."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from typing import Generic, TypeVar

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Entry, Problem
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.inference import SetEncoding
from inspector.files.loader import Loaded, Loader

T = TypeVar("T")
# Called with the number of samples done and the number in all.
Progress = Callable[[int, int], object]

_FIRST_LOOK = 6


@dataclass(eq=False)
class Outcome(Generic[T]):
    name: str
    value: T | None = None
    error: InputError | None = None
    uses_focus: bool = True
    evidence: dict[str, Evidence] | None = None


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """All that a worker needs besides the entries."""

    loader: Loader
    set_encoding: SetEncoding
    settings: Settings
    work: Callable[[Case], T]

    def do(
        self,
        entry: Entry,
        checkpoint: Callable[[], None] = lambda: None,
        loaded: Loaded | None = None,
    ) -> Outcome[T]:
        outcome: Outcome[T] = Outcome(entry.name)
        try:
            loaded = loaded or self.loader.read(entry)
            outcome.evidence = loaded.evidence
            sample = self.loader.assemble(loaded, self.set_encoding, self.settings.pixel_size)
            del loaded
            case = Case(sample, self.settings, checkpoint=checkpoint)
            outcome.value = self.work(case)
            outcome.uses_focus = case.has_read("default_focus")
        except InputError as error:
            outcome.error = error.with_traceback(None)
        except MemoryError:
            outcome.error = InputError(f"Sample {entry.name} does not fit in memory.")
        return outcome

    def do_all(self, entries: list[Entry]) -> list[Outcome[T]]:
        return [self.do(entry) for entry in entries]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def outcomes(
    data: DataSet,
    settings: Settings,
    work: Callable[[Case], T],
    executor: Executor | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> Iterator[Outcome[T]]:
    """Each sample's outcome, as it comes.

    Files are read once: the work starts from the reading of a few, and every sample brings its
    evidence back. If all of it changes the reading, the samples that this affects come again.
    """
    waiting, loaded = data.entries, None
    if len(waiting) == 1:
        loaded = data.read(waiting[0])
    else:
        data.survey(waiting[:: -(-len(waiting) // _FIRST_LOOK)], checkpoint)
    set_encoding = data.encoding(checkpoint)
    while waiting:
        job, uses_focus = Job(data.loader, set_encoding, settings, work), {}
        serial = (job.do(entry, checkpoint, loaded) for entry in waiting)
        for outcome in _spread(job, waiting, executor) if executor and not loaded else serial:
            if outcome.evidence is not None:
                data.note(outcome.name, outcome.evidence)
                uses_focus[outcome.name], outcome.evidence = outcome.uses_focus, None
            yield outcome
        set_encoding = data.encoding(checkpoint)
        stale = {uses: not set_encoding.scores_as(job.set_encoding, uses) for uses in (True, False)}
        waiting = [e for e in waiting if e.name in uses_focus and stale[uses_focus[e.name]]]


def _spread(job: Job[T], entries: list[Entry], executor: Executor) -> Iterator[Outcome[T]]:
    # Large pieces first, to save on messages; small ones last, so that all finish together.
    futures, start, workers = set(), 0, core_count()
    while start < len(entries):
        size = min(64, 1 + (len(entries) - start) // (8 * workers))
        futures.add(executor.submit(job.do_all, entries[start : start + size]))
        start += size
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
    """The values in the set's order, and what did not pair or load. Raises if nothing did."""
    done: dict[str, Outcome[T]] = {}
    for count, outcome in enumerate(outcomes(data, settings, work, executor)):
        done[outcome.name] = outcome
        if progress:
            progress(count % len(data.entries) + 1, len(data.entries))
    values, problems = gather(data, done)
    if not values and (error := done[data.entries[0].name].error):
        raise error
    data.check_classes(settings, data.encoding(), is_final=True)
    return values, problems


def gather(data: DataSet, done: dict[str, Outcome[T]]) -> tuple[dict[str, T], list[Problem]]:
    ordered = [done[entry.name] for entry in data.entries if entry.name in done]
    values = {o.name: o.value for o in ordered if o.value is not None}
    return values, data.problems + [Problem(o.name, str(o.error)) for o in ordered if o.error]
