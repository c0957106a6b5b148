"""The files that a folder or a pattern stands for."""

# os.path answers for any path however long, and glob takes absolute patterns; pathlib does neither.
# ruff: noqa: PTH112, PTH113, PTH207

import glob
import os
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.files.discovery.names import key_of
from inspector.files.formats.graphs import GRAPHS, read_table
from inspector.files.formats.rasters import ARRAYS, CONVERSIONS, PICTURES

# Folders of masks often hold notes in the later kinds, so those count only where they are alone.
_SUFFIXES = ((*PICTURES, *ARRAYS, *GRAPHS), (".csv", ".json", *CONVERSIONS))


def _data_files(paths: list[str]) -> list[Path]:
    visible = [path for path in map(Path, sorted(paths)) if not path.name.startswith(".")]
    tiers = ([p for p in visible if p.name.lower().endswith(suffixes)] for suffixes in _SUFFIXES)
    return next(filter(None, tiers), [])


def files_in(folder: Path) -> list[Path]:
    try:
        return _data_files([entry.path for entry in os.scandir(folder) if not entry.is_dir()])
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None


def _matching(folder: Path, pattern: str) -> list[Path]:
    paths = glob.glob(f"{glob.escape(str(folder))}/{pattern}", recursive=True)
    return _data_files([path for path in paths if not os.path.isdir(path)])


def paths_of(source: Path | tuple[Path, ...]) -> list[Path]:
    if isinstance(source, tuple):
        found = _data_files(list(map(str, source)))
        fault = "holds no masks, pictures or graphs"
    elif os.path.isfile(source):
        return [source]
    elif os.path.isdir(source):
        voc = source / "SegmentationClass"
        found = files_in(voc if voc.is_dir() else source) or _matching(source, "**/*.*")
        fault = "holds no masks, pictures or graphs"
    else:
        # What exists is no pattern, and brackets are more often part of a name than of one.
        folder = next((parent for parent in source.parents if os.path.isdir(parent)), source.parent)
        pattern = str(source.relative_to(folder))
        found = _matching(folder, pattern.replace("[", "[[]")) or _matching(folder, pattern)
        fault = "matches no file" if "*" in pattern else "does not exist"
    if not found:
        raise InputError(f"{source} {fault}.")
    return found


def samples_of(source: Any) -> tuple[dict[str, Any], bool]:
    """A role's sources by name, and whether it was given as one single sample."""
    if isinstance(source, dict):
        named = source
    elif isinstance(source, Path | tuple):
        paths = paths_of(source)
        named = _named(paths)
        if paths == [source] and len(named) == 1:
            return named, True
    else:
        return {"sample": source}, True
    if not named:
        raise InputError(f"{source} holds no samples.")
    return named, False


def _named(paths: list[Path]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    places: dict[str, str] = {}
    for path in paths:
        is_table = path.suffix.lower() == ".csv"
        for name, item in (read_table(path) if is_table else {path.stem: path}).items():
            place = f"{name} in {path}" if is_table else str(path)
            if (other := places.setdefault(key_of(name), place)) != place:
                raise InputError(
                    f"{other} and {place} have the same id; keep one, or use a pattern."
                )
            named[name] = item
    return named
