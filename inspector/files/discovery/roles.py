"""Finding the roles in a folder, or among dropped files, by their usual names."""

import glob
import os
import string
from collections.abc import Container
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.files.discovery.listing import files_in
from inspector.files.discovery.names import ROLE_WORDS, rank, shared_ends, words_of

_DEPTH = 4
_BESIDE = {
    "ids": ("ImageSets/Segmentation/val.txt",),
    "classes": ("classes.csv", "classes.txt", "class_names.txt"),
}


def role_of(path: Path) -> str | None:
    """The role that a word of the path's name, or else its folder's name, suggests."""
    return _role_of_name(path.stem) or _role_of_name(path.parent.name)


def _role_of_name(name: str) -> str | None:
    for words in ([name], words_of(name)):
        for role in ROLE_WORDS:
            if any(rank(role, word) is not None for word in words):
                return role
    return None


def find_roles(folder: Path, given: Container[str] = ()) -> dict[str, Any]:
    """The options that open a folder. They lack the roles whose names are not usual ones."""
    if not folder.is_dir():
        raise InputError(f"{folder} {'is not a folder' if folder.exists() else 'does not exist'}.")
    folders = _subfolders(folder)
    found = _in_subfolders(folders, given)
    if "truth" not in found:
        places = (place for place in [folder, *folders] if place not in found.values())
        found = next((p for p in map(_in_names, places) if "truth" in p), {}) | found
    if "truth" not in found and "truth" not in given and (folder / "pairs.csv").is_file():
        found = {"pairs": folder / "pairs.csv"}
    homes = [folder, *([found["truth"].parent] if isinstance(found.get("truth"), Path) else [])]
    for option, names in _BESIDE.items():
        existing = [home / name for home in homes for name in names if (home / name).is_file()]
        found |= {option: existing[0]} if existing else {}
    return found


def _subfolders(folder: Path) -> list[Path]:
    folders = []
    for parent, children, _ in os.walk(folder):
        is_deep = len(Path(parent).relative_to(folder).parts) >= _DEPTH
        children[:] = (
            [] if is_deep else sorted(c for c in children if not c.startswith((".", "__")))
        )
        folders += [Path(parent, child) for child in children]
    return folders


def _in_subfolders(folders: list[Path], given: Container[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for role in (role for role in ROLE_WORDS if role not in given):
        best = _likeliest(role, folders)
        if len(best) > 1 and role in ("truth", "prediction"):
            raise InputError(
                f"Both {best[0]} and {best[1]} could be the {role}; choose with `{role}`."
            )
        beside = [f for f in best if "truth" in found and f.parent == found["truth"].parent]
        found |= {role: (beside or best)[0]} if best else {}
    # The connectivity method's authors keep their predictions in mask, beside lab.
    truth = found.get("truth")
    if truth and truth.name == "lab" and truth.with_name("mask").is_dir():
        found.setdefault("prediction", truth.with_name("mask"))
    return found


def _likeliest(role: str, folders: list[Path]) -> list[Path]:
    """The folders that tie for a role. A whole name beats a word, as in test_labels."""
    keys = {}
    for folder in folders:
        place = rank(role, folder.name)
        # "valid" is as often the validation split, so only the whole name counts.
        by_word = role != "valid" and _role_of_name(folder.name) == role
        if (place is not None or by_word) and files_in(folder):
            keys[folder] = place is None, place or 0, len(folder.parts)
    return sorted(folder for folder, key in keys.items() if key == min(keys.values()))


def _in_names(folder: Path) -> dict[str, Any]:
    """Patterns for roles that share one folder, like 104_sat.jpg and 104_mask.png."""
    groups: dict[str, list[Path]] = {}
    for path in files_in(folder):
        groups.setdefault(_role_of_name(path.stem) or "", []).append(path)
    return {role: _pattern(folder, paths) for role, paths in groups.items() if role}


def _pattern(folder: Path, paths: list[Path]) -> Path | tuple[Path, ...]:
    """The pattern that matches just these files, or else the files."""
    if len(paths) == 1:
        return paths[0]
    start, end = shared_ends([path.name for path in paths])
    # Ids that happen to begin alike are no part of the pattern.
    start = start.rstrip(string.digits)
    fits = sorted(folder.glob(f"{glob.escape(start)}*{glob.escape(end)}")) == paths
    return folder / f"{start}*{end}" if fits else tuple(paths)
