"""The changes that a review is a log of. None is ever altered, so two logs merge as a union."""

import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from inspector.core import limits
from inspector.files.encoding.encode import WrittenClass

VERDICTS = ("label wrong", "model wrong", "unsure", "nothing wrong")

Pixels = Annotated[int, Meta(ge=0, le=limits.SIDE)]
Coordinate = Annotated[float, Meta(ge=-1e9, le=1e9)]


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Change(Struct, frozen=True, kw_only=True, tag=str.lower):
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class SampleChange(Change, frozen=True, kw_only=True):
    """What a reviewer did to one sample. It can be undone."""

    # `Entry.id`, and the digest that its truth had.
    sample: str
    digest: str = ""
    reviewer: str = ""
    time: str = field(default_factory=_now)
    # The ids of earlier work that no longer counts while this does.
    replaces: tuple[str, ...] = ()


class Verdict(SampleChange, frozen=True, kw_only=True):
    label: WrittenClass
    kind: str
    place: tuple[Coordinate, Coordinate]
    # Empty for a place that is only flagged.
    verdict: Literal["label wrong", "model wrong", "unsure", "nothing wrong", ""]
    note: str = ""
    reach: Coordinate = 10
    text: str = ""
    lonlat: tuple[float, float] | None = None


class Stroke(Struct, frozen=True):
    # Top, left, height and width.
    box: tuple[Pixels, Pixels, Pixels, Pixels]
    adds: bool
    label: WrittenClass
    # Packed, and compressed by zlib.
    bits: bytes


class Correction(SampleChange, frozen=True, kw_only=True):
    tool: str
    strokes: tuple[Stroke, ...] = ()


class Undo(Change, frozen=True, kw_only=True):
    target: str
    is_redo: bool = False


class Position(Change, frozen=True, kw_only=True):
    """Where the review is taken up again. What is None stays as it was."""

    inputs: dict[str, Any] | None = None
    settings: dict[str, Any] | None = None
    sample: str | None = None


class Views(Change, frozen=True, kw_only=True):
    """All the saved views, in their order."""

    views: list[dict[str, Any]]


class Saved(Change, frozen=True, kw_only=True):
    """Corrected label files, which a later save may replace."""

    digests: tuple[str, ...]


class Moved(Change, frozen=True, kw_only=True):
    """The work goes on in another file."""

    path: str


AnyChange = Verdict | Correction | Undo | Position | Views | Saved | Moved
