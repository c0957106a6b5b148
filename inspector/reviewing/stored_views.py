"""Saved views and what-if edits, as a review file holds them."""

from __future__ import annotations

import base64
import json
import zlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from inspector.core.layers import Choice
from inspector.core.sample import Patch
from inspector.core.settings import USUAL_THRESHOLD, Settings
from inspector.core.view import LAYOUTS, View
from inspector.files.formats.raster import check_size
from inspector.geometry import Array
from inspector.scores.registry import SCORES


def packed(region: Array) -> bytes:
    return zlib.compress(np.packbits(region).tobytes())


def unpacked(bits: bytes, height: int, width: int) -> Array:
    check_size("An edit", height, width)
    if min(height, width) < 1:
        raise ValueError("an edit is empty")
    size = -(-height * width // 8)
    data = np.frombuffer(zlib.decompressobj().decompress(bits, size), np.uint8, size)
    return np.unpackbits(data, count=height * width).view(bool).reshape(height, width)


def _dump_patch(patch: Patch) -> dict[str, Any]:
    bits = base64.b64encode(packed(patch.region)).decode()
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


def load_patch(stored: dict[str, Any]) -> Patch:
    top, left, height, width = map(int, stored["box"])
    if min(top, left) < 0:
        raise ValueError("an edit lies outside the picture")
    region = unpacked(base64.b64decode(stored["bits"]), height, width)
    model = _position(stored.get("model", 0))
    return Patch(top, left, region, bool(stored["adds"]), _class(stored), model)


def dump_view(view: View) -> dict[str, Any]:
    """In JSON's own types, so that it equals what is read back."""
    edits = list(map(_dump_patch, view.edits))
    return json.loads(json.dumps(asdict(replace(view, edits=())) | {"edits": edits}))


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


def is_of_version_0_1(settings: dict[str, Any]) -> bool:
    return "best_class" not in settings


def load_settings(stored: dict[str, Any]) -> Settings:
    """Version 0.1 stored a threshold of 0.5 where none was given."""
    if is_of_version_0_1(stored) and stored.get("threshold") == USUAL_THRESHOLD:
        stored = stored | {"threshold": None}
    return Settings(**stored)


def load_view(stored: dict[str, Any]) -> View:
    return View(
        _text(stored["sample"]),
        stored["region"] and _numbers(stored["region"], 4),
        tuple(map(_text, stored["layers"])),
        load_choices(stored["choices"]),
        load_settings(stored["settings"]),
        tuple(map(load_patch, stored["edits"])),
        _text(stored["caption"]),
        _text(stored["layout"], *LAYOUTS),
        _text(stored["explained"], None, *SCORES),
        _position(stored.get("model", int(bool(stored.get("flipped"))))),
        _position(stored.get("against", int(not stored.get("flipped")))),
        stored.get("ring") and _numbers(stored["ring"], 3),
        bool(stored.get("has_curves")),
        None if stored.get("swipe") is None else _numbers([stored["swipe"]], 1)[0],
    )
