"""The processes and the progress bar of a command."""

import multiprocessing
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

import cv2

from inspector.analysis.batch import Progress, core_count
from inspector.core.errors import InputError

# A process takes a second to start; threads are there at once, and nearly as good when few.
_SAMPLES_FOR_EACH_PROCESS = 16


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    cv2.setNumThreads(0)


@contextmanager
def workers(jobs: int | None, samples: int) -> Iterator[Executor | None]:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {jobs}.")
    count = min(jobs or core_count(), samples)
    if count == 1:
        yield None
        return
    pool: Executor = ThreadPoolExecutor(count)
    if samples >= 2 * _SAMPLES_FOR_EACH_PROCESS:
        # Windows allows no more than 61.
        count = min(count, 61, samples // _SAMPLES_FOR_EACH_PROCESS)
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare_worker)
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
        pool.shutdown(wait=isinstance(pool, ProcessPoolExecutor), cancel_futures=True)


@contextmanager
def progress_bar(samples: int) -> Iterator[Progress | None]:
    if samples == 1 or not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=samples, unit=" samples", leave=False) as bar:
        yield lambda done, _: bar.update(done - bar.n) and None
