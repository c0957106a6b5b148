"""The cached evaluator.

A step is a function of a `Case`. While it runs, the case notes which settings and which parts of
the sample it reads, itself or through other steps, and its result is kept under just those. So a
new threshold never redoes the truth's skeleton, and no list of dependencies can go stale.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Sample
from inspector.core.settings import Settings

T = TypeVar("T")
P = ParamSpec("P")
# The value that was read, by (group, field).
Reads = dict[tuple[str, str], Any]


class Cache:
    """The latest result of each step for one sample. Safe to share between threads.

    A child sees its parent's results but never displaces them.
    """

    def __init__(self, parent: Cache | None = None) -> None:
        self._parent = parent
        self.entries: dict[Hashable, tuple[Reads, Any]] = {}

    def candidates(self, key: Hashable) -> Iterator[tuple[Reads, Any]]:
        if (entry := self.entries.get(key)) is not None:
            yield entry
        if self._parent:
            yield from self._parent.candidates(key)


class _Reader(tuple["Case", str]):
    """(case, group). It stands in for the case's sample or settings, and notes what is read."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        case, group = self
        value = getattr(getattr(case, group), name)
        case._reads[group, name] = value
        case._used.add(name)
        return value


class Case:
    """One sample under one set of settings, evaluated by one thread.

    A `live` case follows a slider: tables that serve every threshold pay off, and a score that
    would take seconds may answer with a marked estimate.
    """

    def __init__(
        self,
        sample: Sample,
        settings: Settings,
        cache: Cache | None = None,
        checkpoint: Checkpoint = keep_going,
        live: bool = False,
    ) -> None:
        self._sample = sample
        self._settings = settings
        self._mode = SimpleNamespace(live=live)
        self._cache = cache or Cache()
        self._done: dict[Hashable, tuple[Reads, Any]] = {}
        self.checkpoint = checkpoint
        # What the running step has read so far.
        self._reads: Reads = {}
        self._used: set[str] = set()

    @property
    def sample(self) -> Sample:
        return cast(Sample, _Reader((self, "_sample")))

    @property
    def settings(self) -> Settings:
        return cast(Settings, _Reader((self, "_settings")))

    @property
    def is_live(self) -> bool:
        # Noted only when true, so that an exact result serves a live case too.
        return self._mode.live and _Reader((self, "_mode")).live

    def estimating(self) -> Case:
        """This case, live."""
        case = Case(self._sample, self._settings, self._cache, self.checkpoint, live=True)
        case._used = self._used
        return case

    def of_sample(self, sample: Sample, cache: Cache) -> Case:
        """Another sample under this case's settings."""
        case = Case(sample, self._settings, cache, self.checkpoint, self._mode.live)
        case._used = self._used
        return case

    def has_read(self, name: str) -> bool:
        """Whether this case or any variant of it has used a setting or a part of the sample."""
        return name in self._used

    def variant(self, cache: Cache | None = None, **changes: Any) -> Case:
        """This case with other settings or sample parts. It reuses what they do not affect."""
        parts = {name: changes.pop(name) for name in list(changes) if hasattr(self._sample, name)}
        sample = replace(self._sample, **parts)
        settings = self._settings
        if not changes.items() <= settings.given().items():
            settings = settings.changed(**changes)
        cache = cache or Cache(self._cache)
        variant = Case(sample, settings, cache, self.checkpoint, self._mode.live)
        variant._used = self._used
        return variant

    def _result(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        key = function, arguments
        if entry := self._done.get(key):
            self._reads.update(entry[0])
            return entry[1]
        entry = next(filter(self._fits, self._cache.candidates(key)), None)
        if entry is not None:
            self._used.update(name for _, name in entry[0])
        else:
            self.checkpoint()
            outer = self._reads
            self._reads = {}
            try:
                entry = self._reads, function(self, *arguments)
            finally:
                outer.update(self._reads)
                self._reads = outer
            self._cache.entries[key] = entry
        self._done[key] = entry
        self._reads.update(entry[0])
        return entry[1]

    def _fits(self, entry: tuple[Reads, Any]) -> bool:
        return all(
            getattr(getattr(self, group), name) == value
            for (group, name), value in entry[0].items()
        )


def step(function: Callable[Concatenate[Case, P], T]) -> Callable[Concatenate[Case, P], T]:
    """Cache `function(case, *arguments)` by its arguments and by what it reads of the case."""

    @functools.wraps(function)
    def cached(case: Case, /, *arguments: Any) -> T:
        return case._result(function, arguments)

    return cast(Callable[Concatenate[Case, P], T], cached)
