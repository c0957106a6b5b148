"""The review file: inputs, settings, verdicts, label edits and saved views."""

from __future__ import annotations

import base64
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.errors import InputError
from inspector.core.layers import Choice, Point
from inspector.core.sample import Patch
from inspector.core.settings import Settings
from inspector.core.view import LAYOUTS, View
from inspector.files.formats.raster import check_size
from inspector.files.formats.text import read_json
from inspector.files.inputs import Inputs
from inspector.files.writing import to_json, write_text
from inspector.scores.registry import SCORES

FORMAT = "segmentation-inspector review"
VERSION = 1
VERDICTS = ("label wrong", "model wrong", "unsure")


@dataclass(frozen=True)
class Verdict:
    sample: str
    class_id: int
    kind: str
    place: Point
    verdict: str
    note: str = ""
    lonlat: Point | None = None


@dataclass(frozen=True)
class Review:
    # Keywords of `Inputs`, with absolute paths.
    inputs: dict[str, Any] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    # The sample that was open.
    sample: str = ""
    verdicts: tuple[Verdict, ...] = ()
    label_edits: dict[str, tuple[Patch, ...]] = field(default_factory=dict)
    views: tuple[View, ...] = ()


def _relative(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_relative(item, folder) for item in value]
    if not isinstance(value, Path):
        return value
    # On Windows, no relative path leads to another drive.
    path = Path(os.path.relpath(value, folder)) if value.drive == folder.drive else value
    return {"path": path.as_posix()}


def _absolute(value: Any, folder: Path) -> Any:
    if isinstance(value, list):
        return [_absolute(item, folder) for item in value]
    if isinstance(value, dict) and value.keys() == {"path"}:
        return Path(os.path.normpath(folder / value["path"]))
    return value


def _dump_patch(patch: Patch) -> dict[str, Any]:
    bits = base64.b64encode(zlib.compress(np.packbits(patch.region).tobytes())).decode()
    return {
        "box": (patch.top, patch.left, *patch.region.shape),
        "adds": patch.adds,
        "class_id": patch.class_id,
        "bits": bits,
        **({"model": patch.model} if patch.model else {}),
    }


def _class(stored: dict[str, Any]) -> int:
    if not isinstance(stored["class_id"], int) or abs(stored["class_id"]) >= 2**31:
        raise ValueError(f"{stored['class_id']!r} is no class")
    return stored["class_id"]


def _position(stored: Any) -> int:
    if not isinstance(stored, int) or stored < 0:
        raise ValueError(f"{stored!r} is no model's position")
    return int(stored)


def _load_patch(stored: dict[str, Any]) -> Patch:
    top, left, height, width = map(int, stored["box"])
    check_size("An edit", height, width)
    if min(top, left, height - 1, width - 1) < 0:
        raise ValueError("an edit lies outside the picture")
    size = -(-height * width // 8)
    data = zlib.decompressobj().decompress(base64.b64decode(stored["bits"]), size)
    bits = np.unpackbits(np.frombuffer(data, np.uint8, size), count=height * width)
    return Patch(
        top,
        left,
        bits.view(bool).reshape(height, width),
        bool(stored["adds"]),
        _class(stored),
        _position(stored.get("model", 0)),
    )


def same_patch(a: Patch, b: Patch) -> bool:
    return (a.box, a.adds, a.class_id, a.model) == (
        b.box,
        b.adds,
        b.class_id,
        b.model,
    ) and np.array_equal(a.region, b.region)


def _dump_view(view: View) -> dict[str, Any]:
    edits = list(map(_dump_patch, view.edits))
    return asdict(replace(view, edits=())) | {"edits": edits, "flipped": view.model == 1}


def _numbers(stored: Any, count: int) -> Any:
    numbers = tuple(map(float, stored))
    if len(numbers) != count or not np.isfinite(numbers).all():
        raise ValueError(f"{stored} is not {count} numbers")
    return numbers


def _text(stored: Any, *allowed: Any) -> Any:
    if stored not in allowed if allowed else not isinstance(stored, str):
        raise ValueError(f"{stored!r} is not expected here")
    return stored


def load_choices(stored: dict[str, Any]) -> dict[str, Choice]:
    return {
        _text(key, *SCORES): Choice(
            _text(choice["mode"], *range(len(SCORES[key].modes) or 1)),
            tuple(_numbers(click, 2) for click in choice["clicks"])[: SCORES[key].clicks],
            choice["cell"] and (int(choice["cell"][0]), int(choice["cell"][1])),
        )
        for key, choice in stored.items()
    }


def _load_view(stored: dict[str, Any]) -> View:
    return View(
        _text(stored["sample"]),
        stored["region"] and _numbers(stored["region"], 4),
        tuple(map(_text, stored["layers"])),
        load_choices(stored["choices"]),
        Settings(**stored["settings"]),
        tuple(map(_load_patch, stored["edits"])),
        _text(stored["caption"]),
        _text(stored["layout"], *LAYOUTS),
        _text(stored["explained"], None, *SCORES),
        _position(stored.get("model", int(bool(stored["flipped"])))),
        _position(stored.get("against", int(not stored["flipped"]))),
    )


def _load_verdict(stored: dict[str, Any]) -> Verdict:
    return Verdict(
        _text(stored["sample"]),
        _class(stored),
        _text(stored["kind"]),
        _numbers(stored["place"], 2),
        _text(stored["verdict"], *VERDICTS),
        _text(stored["note"]),
        stored["lonlat"] and _numbers(stored["lonlat"], 2),
    )


def holds_a_review(path: Path) -> bool:
    """Sound or not."""
    with suppress(OSError):
        return path.is_file() and f'"{FORMAT}"'.encode() in path.read_bytes()
    return False


def read_review(path: Path) -> Review:
    stored = read_json(path, 2**30)
    folder = path.absolute().parent
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(f"{path} is not a review file.")
    if stored.get("version") != VERSION:
        raise InputError(
            f"{path} is a review of version {stored.get('version')}, which needs a newer inspector."
        )
    try:
        inputs = {name: _absolute(value, folder) for name, value in stored["inputs"].items()}
        Inputs(**inputs)
        return Review(
            inputs,
            Settings(**stored["settings"]),
            _text(stored["sample"]),
            tuple(map(_load_verdict, stored["verdicts"])),
            {name: tuple(map(_load_patch, edits)) for name, edits in stored["label_edits"].items()},
            tuple(map(_load_view, stored["views"])),
        )
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, zlib.error) as error:
        raise InputError(
            f"{path} is a damaged review file, and is left as it is: {error!r}."
        ) from None


def write_review(path: Path, review: Review) -> None:
    folder = path.absolute().parent
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "inputs": {name: _relative(value, folder) for name, value in review.inputs.items()},
        "settings": asdict(review.settings),
        "sample": review.sample,
        "verdicts": [vars(verdict) for verdict in review.verdicts],
        "label_edits": {n: list(map(_dump_patch, e)) for n, e in review.label_edits.items() if e},
        "views": list(map(_dump_view, review.views)),
    }
    write_text(path, to_json(stored, indent=1))


def change_review(path: Path, known: Review, change: Callable[[Review], Review]) -> Review:
    """Applies a change to what the file holds now, so that two windows keep each other's work.

    `known` stands in where there is no file. Once this returns, the change is on the disk.
    """
    from filelock import FileLock  # Slow to import, and only a review needs it.

    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=5):
            review = change(read_review(path) if path.exists() else known)
            write_review(path, review)
            return review
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
