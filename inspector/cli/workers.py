"""The processes and the progress bar of a command."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

import cv2
import numpy as np

from inspector.core.errors import InputError
from inspector.evaluation.batch import Progress, core_count

# A process takes a second to start; threads are there at once, and nearly as good when few.
_SAMPLES_FOR_EACH_PROCESS = 16


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _prepare_for_many_samples()


def _prepare_for_many_samples() -> None:
    # The samples already keep every core busy.
    cv2.setNumThreads(0)
    # Once glibc has seen a large block freed, it keeps freed memory instead of handing it back
    # to the kernel after every sample, which took a third of the time.
    np.empty(30 * 2**20, np.uint8)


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
        _prepare_for_many_samples()
    if count == 1:
        yield None
        return
    pool: Executor = ThreadPoolExecutor(count)
    if samples >= 2 * _SAMPLES_FOR_EACH_PROCESS:
        # Windows allows no more than 61.
        count = min(count, 61, samples // _SAMPLES_FOR_EACH_PROCESS)
        pool = ProcessPoolExecutor(
            count, multiprocessing.get_context(_start_method()), _prepare_worker
        )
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

    tqdm.monitor_interval = 0  # Its thread would be running when the workers are forked.
    with tqdm(total=samples, unit=" samples", leave=False) as bar:
        yield lambda done, _: bar.update(done - bar.n)
