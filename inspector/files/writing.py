"""Writing files: whole or not at all, and with users' text kept as text."""

import csv
import io
import json
import math
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.files.scratch import scratch_in


def check_output(
    path: Path, suffixes: Iterable[str], is_input: Callable[[Path], bool] = lambda path: False
) -> None:
    """Refuses a bad target before any work is done."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path} must end in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: its folder does not exist.")
    if is_input(path):
        raise InputError(f"{path} is one of the inputs, which are never overwritten.")


def write_bytes(path: Path, data: bytes) -> None:
    """By way of a scratch file, which takes the place of `path` once it is safely on disk.

    A link stays one, and a file keeps its mode.
    """
    target = Path(os.path.realpath(path))
    try:
        scratch = scratch_in(target.parent)
        try:
            if is_replaced := target.exists():
                scratch.touch(0o600)
            with scratch.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if is_replaced:
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    write_bytes(path, text.encode(encoding, "backslashreplace"))


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _indented(value: Any, margin: str) -> str:
    """A list of whole numbers stays on one line: a confusion matrix may have millions."""
    inner = margin + "  "
    if isinstance(value, Mapping) and value:
        items = (f"{json.dumps(str(key))}: {_indented(item, inner)}" for key, item in value.items())
        return "{" + inner + f",{inner}".join(items) + margin + "}"
    if isinstance(value, list | tuple):
        if set(map(type, value)) <= {int}:
            return json.dumps(value)
        return (
            "[" + inner + f",{inner}".join(_indented(item, inner) for item in value) + margin + "]"
        )
    return json.dumps(_plain(value))


def to_json(document: Any, is_indented: bool = True) -> str:
    """An undefined number becomes null."""
    return (_indented(document, "\n") if is_indented else json.dumps(_plain(document))) + "\n"


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple):
        value = " ".join(map(str, value))
    # A spreadsheet would take these for a formula.
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value
    return _plain(value)


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]], columns: Iterable[str] = ()) -> None:
    text = io.StringIO()
    names = list(dict.fromkeys([*columns, *(name for row in rows for name in row)]))
    writer = csv.DictWriter(text, names)
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    # Excel needs the byte order mark to read anything but ASCII; scripts are happier without.
    write_text(path, text.getvalue(), "utf-8" if text.getvalue().isascii() else "utf-8-sig")
