"""All tuning of the process. As a library, the inspector leaves its host as it found it."""

import gc
import io
import os
import sys

# Each block of a file is read once, so a large cache would only be a second copy of the picture.
_GDAL_CACHE_MB = 32
# The libraries make a million lasting objects, and the collector would keep going through them.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# Workers make many short NumPy calls, and after each would wait 5 ms for a busy UI thread.
_SWITCH_SECONDS = 0.0001


def prepare() -> None:
    """Before any library is loaded."""
    # Nothing here multiplies large matrices, and idle BLAS threads slow every process's start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("GDAL_CACHEMAX", str(_GDAL_CACHE_MB))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def log_to_terminal() -> None:
    import logging

    logging.basicConfig(format="%(relativeCreated)6.0f ms  %(name)s: %(message)s")
    logging.getLogger("inspector").setLevel(logging.DEBUG)


def prepare_for_a_window() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)


def freeze_gc() -> None:
    """Once they are loaded: going through their objects would stall a drag now and then."""
    gc.freeze()


def prepare_for_figures() -> None:
    """No window follows, so the display is left alone."""
    if sys.platform == "linux":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


def prepare_for_many_samples() -> None:
    import cv2
    import numpy as np

    # The samples already keep every core busy.
    cv2.setNumThreads(0)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Once glibc has seen a large block freed, it keeps freed memory instead of handing it back
    # to the kernel after every sample, which took a third of the time.
    np.empty(30 * 2**20, np.uint8)
