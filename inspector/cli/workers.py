"""The processes and the progress bar of a command."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from inspector.cli.process import prepare_for_many_samples
from inspector.core.errors import InputError
from inspector.evaluation.batch import Progress, core_count

# A process takes a second to start; threads are there at once, and nearly as good when few.
_SAMPLES_FOR_EACH_PROCESS = 16
# Windows allows no more.
_MOST_PROCESSES = 61


class _KillablePool(ProcessPoolExecutor):
    """No work is cancelled: Python 3.11 prints a traceback if a worker is then killed."""

    def submit(self, *arguments: Any, **keywords: Any) -> Future[Any]:
        future = super().submit(*arguments, **keywords)
        future.cancel = lambda: False  # type: ignore[method-assign]
        return future


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    prepare_for_many_samples()
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    """A command that is killed cannot stop its workers."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _start_method() -> str:
    """A fork saves each worker its imports, but is safe only on Linux and with no other thread."""
    is_alone = threading.active_count() == 1 and "PySide6" not in sys.modules
    return "fork" if sys.platform == "linux" and is_alone else "spawn"


@contextmanager
def workers(jobs: int | None, samples: int) -> Iterator[Executor | None]:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}.")
    count = min(jobs or core_count(), samples)
    if samples > 1:
        prepare_for_many_samples()
    if count == 1:
        yield None
        return
    pool: Executor = ThreadPoolExecutor(count)
    if samples >= 2 * _SAMPLES_FOR_EACH_PROCESS:
        count = min(count, _MOST_PROCESSES, samples // _SAMPLES_FOR_EACH_PROCESS)
        pool = _KillablePool(count, multiprocessing.get_context(_start_method()), _prepare_worker)
    try:
        yield pool
    except BrokenProcessPool:
        raise InputError(
            "A worker was killed, probably for lack of memory; try fewer --jobs."
        ) from None
    finally:
        # Workers hold nothing worth waiting for, whether the job is done or interrupted.
        for process in multiprocessing.active_children():
            process.kill()
        if isinstance(pool, ProcessPoolExecutor):
            # Or the pool would wait for ever for the rest of a result that was half sent.
            pool._result_queue._writer.close()  # type: ignore[attr-defined]
        pool.shutdown(wait=isinstance(pool, ProcessPoolExecutor), cancel_futures=True)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """It appears with the first news of a set, on a terminal only."""
    bar: Any = None

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and total > 1:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # Its thread would be running when workers are forked.
            bar = tqdm(total=total, unit=" samples", leave=False)
        if bar is not None:
            bar.update(done - bar.n)

    try:
        yield show if sys.stderr.isatty() else None
    finally:
        if bar is not None:
            bar.close()
