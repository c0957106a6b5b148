"""Names for scratch files and folders. Those that a killed process left are cleared away."""

import os
import platform
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

# A folder may be shared with other machines, whose processes cannot be seen from here.
_PREFIX = f".inspector-{zlib.crc32(platform.node().encode()):08x}-"


def scratch_in(folder: Path) -> Path:
    _clear_leftovers(folder)
    return folder / f"{_PREFIX}{os.getpid()}-{secrets.token_hex(4)}"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = scratch_in(Path(tempfile.gettempdir()))
    folder.mkdir(0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@cache  # Once is enough, and a folder of labels may be long to list.
def _clear_leftovers(folder: Path) -> None:
    for path in folder.glob(f"{_PREFIX}*-*"):
        with suppress(OSError, ValueError, OverflowError):
            if _has_ended(int(path.name.removeprefix(_PREFIX).partition("-")[0])):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()


def _has_ended(process: int) -> bool:
    if os.name != "posix":
        return False  # There, the signal below would end it.
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return True
    return False
