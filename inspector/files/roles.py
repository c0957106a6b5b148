"""Finding the roles in a folder, or among dropped files, by their usual names."""

import glob
import os
import string
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.options import to_list
from inspector.core.words import first_few
from inspector.files.discovery.listing import files_in, list_samples
from inspector.files.discovery.names import ROLE_WORDS, match_names, rank, shared_ends, words_of
from inspector.files.formats.class_lists import read_classes
from inspector.files.formats.text import read_text
from inspector.files.inputs import Inputs
from inspector.files.side_options import SideOptions
from inspector.files.sources import to_source

_DEPTH = 4
_SPLIT = "ImageSets/Segmentation/val.txt"
_CLASS_LISTS = ("classes.csv", "classes.txt", "class_names.txt", "labelmap.txt", "class_dict.csv")
# nnU-Net's, which is of use only where its labels are plain ids.
_DATA_SET_FILE = "dataset.json"

# The surer a folder's name and the less deep it lies, the smaller.
Order = tuple[bool, int, int]


def role_of(path: Path) -> str | None:
    """The role that a word of the path's name, or else its folder's name, suggests."""
    return _role_of_name(path.stem) or _role_of_name(path.parent.name)


def _role_of_name(name: str) -> str | None:
    for words in ([name], words_of(name)):
        for role in ROLE_WORDS:
            if any(rank(role, word) is not None for word in words):
                return role
    return None


def find_roles(folder: Path, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The options that open a folder, less those `given` and those whose names are not usual."""
    if not folder.is_dir():
        raise InputError(f"{folder} {'is not a folder' if folder.exists() else 'does not exist'}.")
    given = given or {}
    folders = _subfolders(folder)
    found = _in_subfolders(folders, given)
    if "truth" not in found and "truth" not in given:
        places = (place for place in [folder, *folders] if place not in found.values())
        found = next((p for p in map(_in_names, places) if "truth" in p), {}) | found
        if "truth" not in found and (folder / "pairs.csv").is_file():
            found = {"pairs": folder / "pairs.csv"}
    homes = [found["truth"].parent, folder] if isinstance(found.get("truth"), Path) else [folder]
    if split := _first_file(homes, [_SPLIT]):
        found["ids"] = split
    if listing := _first_file(homes, _CLASS_LISTS):
        found["classes"] = listing
    elif listing := _first_file(homes, [_DATA_SET_FILE]):
        with suppress(InputError):
            read_classes(listing)
            found["classes"] = listing
    has_models = "models" in given
    return {
        k: v for k, v in found.items() if k not in given and not (has_models and k == "prediction")
    }


def roles_in_words(found: Mapping[str, Any], folder: Path) -> dict[str, str]:
    """Each role's place within the folder."""
    return {
        role: first_few([Path(os.path.relpath(own, folder)).as_posix() for own in to_list(paths)])
        for role, paths in found.items()
    }


def _first_file(homes: list[Path], names: Any) -> Path | None:
    return next((home / name for home in homes for name in names if (home / name).is_file()), None)


def _subfolders(folder: Path) -> list[Path]:
    folders = []
    for parent, children, _ in os.walk(folder):
        is_deep = len(Path(parent).relative_to(folder).parts) >= _DEPTH
        children[:] = (
            [] if is_deep else sorted(c for c in children if not c.startswith((".", "__")))
        )
        folders += [Path(parent, child) for child in children]
    return folders


def _in_subfolders(folders: list[Path], given: Mapping[str, Any]) -> dict[str, Any]:
    candidates = {role: _candidates(role, folders) for role in ROLE_WORDS}
    # The connectivity method's authors keep their predictions in mask, beside lab.
    for truth in list(candidates["truth"]):
        if (
            truth.name == "lab"
            and not candidates["prediction"]
            and truth.with_name("mask").is_dir()
        ):
            candidates["prediction"][truth.with_name("mask")] = False, 0, 0
    if "models" in given:
        candidates["prediction"] = {}
    for role in ("truth", "prediction"):
        if isinstance(source := to_source(given.get(role, "")), Path):
            candidates[role] = {source: (False, 0, 0)}
    found = _best_pair(candidates["truth"], candidates["prediction"])
    for role in ("image", "truth_graph", "valid"):
        if options := candidates[role]:
            found[role] = _beside(found.get("truth"), options)
    return found


def _beside(truth: Path | None, folders: dict[Path, Order]) -> Path:
    """The folder that pairs most with the truth; then the surest name; then its neighbour."""
    if len(folders) == 1 or truth is None:
        return min(folders, key=lambda folder: folders[folder])
    return min(folders, key=lambda f: (-_pairs(truth, f), folders[f], f.parent != truth.parent))


def _candidates(role: str, folders: list[Path]) -> dict[Path, Order]:
    """A whole name beats a word, as in test_labels. A folder of folders stands for each too."""
    found: dict[Path, Order] = {}
    for folder in folders:
        place = rank(role, folder.name)
        # "valid" is as often the validation split, so only the whole name counts.
        is_by_word = role != "valid" and _role_of_name(folder.name) == role
        if place is None and not is_by_word:
            continue
        inner = (
            [] if files_in(folder) else [f for f in folders if folder in f.parents and files_in(f)]
        )
        if inner or files_in(folder):
            found[folder] = place is None, place or 0, len(folder.parts)
        for own in inner if role == "prediction" else ():
            found.setdefault(own, (place is None, place or 0, len(own.parts)))
    return found


def _names(folder: Path) -> list[str]:
    try:
        return list(list_samples(folder, SideOptions("truth", Inputs())).samples)
    except InputError:
        return list({path.stem for path in files_in(folder)}) if folder.is_dir() else []


def _pairs(truth: Path | None, other: Path) -> int:
    """How many samples two folders have in common, within the truth's split if it has one."""
    names = _names(truth) if truth else []
    if truth and (split := truth.parent / _SPLIT).is_file():
        listed = set(read_text(split).split())
        names = [name for name in names if name in listed] or names
    others = _names(other)
    return len(match_names(names, others)) if names and others else 0


def _best_pair(truths: dict[Path, Order], predictions: dict[Path, Order]) -> dict[str, Any]:
    """Of several folders with a role's name, those that pair most; then the surest names."""
    if not truths or not predictions:
        role, folders = ("truth", truths) if truths else ("prediction", predictions)
        best = [folder for folder in folders if folders[folder] == min(folders.values())]
        return {role: _only(role, best)} if best else {}
    pairs = [(t, p) for t, p in product(truths, predictions) if p not in (t, *t.parents)] or [
        (min(truths), min(predictions))
    ]
    keys = {
        (t, p): (-_pairs(t, p) if len(pairs) > 1 else 0, truths[t], predictions[p])
        for t, p in pairs
    }
    tied = [pair for pair in pairs if keys[pair] == min(keys.values())]
    return {
        role: _only(role, list(dict.fromkeys(folders)))
        for role, folders in zip(("truth", "prediction"), zip(*tied, strict=True), strict=True)
    }


def _only(role: str, folders: list[Path]) -> Path:
    if len(folders) == 1:
        return folders[0]
    root = os.path.commonpath(folders)
    choices: dict[str, dict[str, Any]] = {
        f"The {role} is {folder.relative_to(root)}": {role: str(folder)} for folder in folders
    }
    raise AmbiguousInput(
        f"Both {folders[0]} and {folders[1]} could be the {role}; choose with `{role}`.", choices
    )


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
