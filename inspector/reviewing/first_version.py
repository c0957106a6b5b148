"""Review files of version 1, which held the state where version 2 has a log."""

from __future__ import annotations

import configparser
import json
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_config_path

from inspector.core.errors import InputError
from inspector.files.dataset import DataSet
from inspector.files.encoding.encode import WrittenClass, written_as
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.inputs import Inputs
from inspector.reviewing.changes import AnyChange, Correction, Position, Verdict, Views
from inspector.reviewing.earlier_ids import ids_now
from inspector.reviewing.labels import Labels, short_hash, stroke_of
from inspector.reviewing.stored_views import dump_view, load_patch, load_view


def migrated(stored: dict[str, Any], inputs: Inputs, labels: Labels | None) -> list[AnyChange]:
    """Ids come from the content, so that a file is the same work however often it is read.

    Without `labels`, samples keep their old names and classes their old ids.
    """
    has_work = stored["verdicts"] or stored["label_edits"]
    encoding = _encoding_then(inputs, labels) if labels and has_work else None
    ids = ids_now(vars(inputs)) if encoding else {}

    def sample(name: str) -> str:
        name = msgspec.convert(name, str)
        return (labels and labels.find(name)) or name

    def label(class_id: int) -> WrittenClass:
        class_id = msgspec.convert(class_id, int)
        return (
            written_as(ids.get(class_id, class_id), encoding)
            if encoding
            else WrittenClass(class_id)
        )

    def id_of(*content: Any) -> str:
        return short_hash(json.dumps(content, sort_keys=True).encode())

    views = [view | {"sample": sample(view["sample"])} for view in stored["views"]]
    # Their settings stay as they were, which shows that they are of version 0.1.
    views = [dump_view(load_view(view)) | {"settings": view["settings"]} for view in views]
    position = stored["inputs"], stored["settings"], sample(stored["sample"])
    log: list[AnyChange] = [
        Position(id=id_of(position), inputs=position[0], settings=position[1], sample=position[2]),
        Views(id=id_of(stored["views"]), views=views),
    ]
    for old in stored["verdicts"]:
        kept = {key: old[key] for key in ("kind", "place", "verdict", "note", "lonlat")}
        kept["sample"] = sample(old["sample"])
        new = {"id": id_of(kept), "time": "", "label": vars(label(old["class_id"]))}
        log.append(msgspec.convert(kept | new, Verdict))
    for name, edits in stored["label_edits"].items():
        for i, edit in enumerate(edits):
            patch = load_patch(edit)
            stroke = stroke_of(patch, label(patch.class_id))
            correction_id = id_of(sample(name), i, edit)
            log.append(
                Correction(
                    id=correction_id, sample=sample(name), time="", tool="brush", strokes=(stroke,)
                )
            )
    return log


def _encoding_then(inputs: Inputs, labels: Labels) -> SetEncoding:
    """That of the files then open, which may have had colours that the labels lack."""
    data = labels.data
    if data.detect().by_role["truth"].by_colour is None:
        return data.encoding
    encoding = data.detect_from_all()
    with suppress(InputError):
        encoding = DataSet(replace(inputs, as_is=True)).detect_from_all()
    return encoding


def saved_elsewhere() -> dict[str, Path]:
    """Where Save review as put each file of the default folder. The window's preferences had it."""
    folder = user_config_path("segmentation-inspector", appauthor=False, roaming=True)
    if sys.platform == "darwin":
        folder = Path.home() / ".config/segmentation-inspector"
    preferences = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, UnicodeError):
        preferences.read(folder / "window.ini", "utf-8")
    moved = preferences["moved"] if preferences.has_section("moved") else {}
    return {stem: Path(text.strip('"').replace("\\\\", "\\")) for stem, text in moved.items()}
