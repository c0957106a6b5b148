"""How long work hears that it should stop, and tells how far it is."""

import logging
import time
from collections.abc import Callable
from typing import Protocol

_log = logging.getLogger(__name__)

# Work is silent for this long, and then speaks at most so many times.
_SILENT_SECONDS = 2.0
_MOST_REPORTS = 25


class Checkpoint(Protocol):
    """Called between pieces of work, perhaps with a line of news. It may wait, or raise
    `Cancelled`."""

    def __call__(self, news: str = "", /) -> None: ...


def keep_going(news: str = "", /) -> None:
    """The checkpoint of work that nobody cancels."""
    if news:
        _log.warning("%s", news)  # The lowest level that Python shows unasked.


def reporter(
    what: str, checkpoint: Checkpoint, part: int = 0, parts: int = 1
) -> Callable[[float], None]:
    """A checkpoint that takes the share done of one of the work's equal `parts`."""
    start = time.monotonic()
    due = start + _SILENT_SECONDS

    def report(share: float) -> None:
        nonlocal due
        now = time.monotonic()
        if now < due or not share:
            checkpoint()
            return
        whole = (now - start) / share * parts
        due = now + max(_SILENT_SECONDS, whole / _MOST_REPORTS)
        done = (part + share) / parts
        checkpoint(f"{what}: {done:.0%} done, about {_duration(whole * (1 - done))} left")

    return report


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds > 100 else f"{max(1, seconds):.0f} s"
