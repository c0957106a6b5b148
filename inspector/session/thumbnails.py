"""Small pictures of places anywhere in the set, drawn in the background as lists ask for them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from inspector.core.errors import InputError, Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import Layer, Point
from inspector.core.progress import Checkpoint
from inspector.core.settings import Settings
from inspector.core.view import Region
from inspector.export import crops
from inspector.files.dataset import DataSet
from inspector.files.opened_sample import open_sample
from inspector.geometry import Array
from inspector.session.events import Event
from inspector.session.services import Worker
from inspector.session.state import ViewState

_MOST_KEPT = 400
_MOST_WAITING = 60


class Thumbnail(NamedTuple):
    sample: str
    # None: all of it.
    region: Region | None
    side: int
    # The layer is made by `draw(case, *arguments)`.
    draw: Callable[..., Layer]
    arguments: tuple[Hashable, ...]
    settings: Settings
    # The centre and reach of a place to mark.
    ring: tuple[Point, float] | None = None


def _draw(
    data: DataSet, wanted: list[Thumbnail], checkpoint: Checkpoint
) -> Iterator[tuple[Thumbnail, Array | None]]:
    entries = {entry.name: entry for entry in data.entries}
    groups: dict[tuple[str, Settings], list[Thumbnail]] = {}
    for thumbnail in wanted:
        groups.setdefault((thumbnail.sample, thumbnail.settings), []).append(thumbnail)
    for (name, settings), pending in groups.items():
        with suppress(InputError, Unscorable, KeyError):
            opened = open_sample(data, entries[name], settings, checkpoint)
            shape = opened.sample.shape
            case = Case(opened.sample, settings, checkpoint=checkpoint)
            layers: dict[Hashable, Layer] = {}
            while pending:
                thumbnail = pending[0]
                if (key := (thumbnail.draw, thumbnail.arguments)) not in layers:
                    layers[key] = thumbnail.draw(case, *thumbnail.arguments)
                region = crops.within(thumbnail.region or (0, 0, max(shape), max(shape)), shape)
                ring = [crops.ring(*thumbnail.ring)] if thumbnail.ring else []
                yield (
                    pending.pop(0),
                    crops.crop(
                        opened.photo, shape, region, thumbnail.side, (*layers[key].marks, *ring)
                    ),
                )
        yield from ((thumbnail, None) for thumbnail in pending)


class Thumbnails:
    def __init__(self, state: ViewState, worker: Worker) -> None:
        self._state = state
        self._worker = worker
        self.changed = Event()
        self._drawn: dict[Thumbnail, Array | None] = {}
        self._waiting: dict[Thumbnail, None] = {}
        state.data_changed.connect(self.forget)
        worker.finished.connect(self._start)

    def forget(self) -> None:
        self._worker.cancel()
        self._drawn = {}
        self._waiting = {}

    def get(self, wanted: Thumbnail) -> Array | None:
        """None until it is drawn, which `changed` tells of."""
        if wanted not in self._drawn and wanted not in self._waiting:
            self._waiting[wanted] = None
            self._start()
        return self._drawn.get(wanted)

    def _start(self) -> None:
        if self._waiting and not self._worker.busy:
            # Those that were asked for long ago have scrolled out of view.
            wanted = list(self._waiting)[-_MOST_WAITING:]
            self._waiting = dict.fromkeys(wanted)
            self._worker.submit(partial(_draw, self._state.opened.data, wanted), self._take)

    def _take(self, drawn: tuple[Thumbnail, Array | None]) -> None:
        self._waiting.pop(drawn[0], None)
        self._drawn[drawn[0]] = drawn[1]
        if len(self._drawn) > _MOST_KEPT:
            del self._drawn[next(iter(self._drawn))]
        self.changed.emit()
