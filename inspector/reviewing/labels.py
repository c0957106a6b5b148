"""The labels that a review is of: which sample is which, and whether they have changed."""

from __future__ import annotations

import hashlib
import pickle
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.sample import Patch
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.core.words import name_key
from inspector.files.dataset import DataSet
from inspector.files.discovery.names import bare_ids
from inspector.files.encoding.encode import WrittenClass, class_of
from inspector.files.encoding.kinds import SetEncoding
from inspector.reviewing.changes import Correction, Stroke
from inspector.reviewing.stored_views import packed, unpacked

# Labels that have moved are known again by so many samples, of which this share must be the same.
_SKETCHED = 8
_SAME_SHARE = 0.75
# Of a file with more pieces than this, only so many are read.
_PIECE = 2**18  # bytes
_MOST_PIECES = 16


def short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def digest_of(source: Any) -> str:
    """Empty for a file that cannot be read."""
    if not isinstance(source, Path):
        if isinstance(source, np.ndarray):
            return short_hash(source[..., :: 1 + source.size // _PIECE, :].tobytes())
        is_part_of_a_file = hasattr(source, "path")
        parts = vars(source) | {"path": None, "name": None} if is_part_of_a_file else source
        return short_hash(repr(parts).encode() if is_part_of_a_file else pickle.dumps(parts))
    with suppress(OSError), source.open("rb") as file:
        size = source.stat().st_size
        pieces = [str(size).encode()]
        for start in range(0, size, max(_PIECE, size // _MOST_PIECES)):
            file.seek(start)
            pieces.append(file.read(_PIECE))
        return short_hash(b"".join(pieces))
    return ""


class Labels:
    """A review knows a sample by its id; the rest of the program knows it by its name."""

    def __init__(self, data: DataSet) -> None:
        self.data = data
        # The real folder or file; None for labels in memory.
        self.root = data.truth_root
        self.entries = {entry.id: entry for entry in data.labelled}
        self._ids = {entry.name: entry.id for entry in data.entries}
        self._names = {entry.id: entry.name for entry in reversed(data.entries)}
        self._digests: dict[str, str] = {}

    def id_of(self, name: str) -> str:
        return self._ids.get(name, name)

    def name_of(self, sample: str) -> str | None:
        """None for a sample that is not open."""
        return self._names.get(sample)

    def view_here(self, view: View, settings: Settings) -> View:
        """A stored view, with its sample's name, and a pixel size that has been given since."""
        pixel_size = view.settings.pixel_size or settings.pixel_size
        return replace(
            view,
            sample=self.name_of(view.sample) or view.sample,
            settings=view.settings.changed(pixel_size=pixel_size),
        )

    def find(self, name: str) -> str | None:
        """The id of a sample by any name that it may have had."""
        return name if name in self.entries else self._other_names.get(name_key(name))

    @cached_property
    def _other_names(self) -> dict[str, str]:
        return bare_ids(self.entries) | {
            name_key(name): sample_id for name, sample_id in self._ids.items()
        }

    def digest(self, sample: str) -> str:
        if sample not in self._digests and sample in self.entries:
            self._digests[sample] = digest_of(self.entries[sample].sources["truth"])
        return self._digests.get(sample, "")

    @cached_property
    def sketch(self) -> dict[str, str]:
        """The digests of a few samples. More samples in the set seldom change which."""
        chosen = sorted(self.entries, key=lambda sample: short_hash(ascii(sample).encode()))
        return {sample: self.digest(sample) for sample in chosen[:_SKETCHED]}

    def resemble(self, sketch: dict[str, str]) -> bool:
        same = sum(self.digest(sample) == digest for sample, digest in sketch.items())
        return bool(sketch) and same >= _SAME_SHARE * len(sketch)


def stroke_of(patch: Patch, label: WrittenClass) -> Stroke:
    height, width = patch.region.shape
    return Stroke((patch.top, patch.left, height, width), patch.adds, label, packed(patch.region))


def patches_of(corrections: list[Correction], encoding: SetEncoding) -> tuple[Patch, ...]:
    """Less those of a class that the truth, as it is read now, cannot hold."""
    patches = []
    for stroke in (stroke for correction in corrections for stroke in correction.strokes):
        top, left, height, width = stroke.box
        if (class_id := class_of(stroke.label, encoding)) is not None:
            region = unpacked(stroke.bits, height, width)
            patches.append(Patch(top, left, region, stroke.adds, class_id))
    return tuple(patches)
