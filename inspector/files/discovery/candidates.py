"""What in a folder could be given for each role, going by names and by the kinds of file."""

from __future__ import annotations

import glob
import os
import string
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.files.discovery.listing import files_in
from inspector.files.discovery.names import ROLE_WORDS, rank, shared_ends, words_of
from inspector.files.formats.coco_sets import is_coco
from inspector.files.formats.registry import samples_in
from inspector.files.formats.text import read_json

_DEPTH = 5
# A folder with more tables than this has one for each image, and none that holds a set.
_MOST_SET_FILES = 20
# These name a ground truth only outside a model's results, as in runs/predict/labels.
_NEUTRAL_WORDS = ("label", "lab", "annotation", "mask")

_TRAINING = ("train", "training")
_HELD_OUT = ("val", "valid", "validation", "test", "testing")

# A folder, a pattern, a file that holds a set, or some files.
Place = Path | tuple[Path, ...]


class Order(NamedTuple):
    """The surer a name and the less deep it lies, the smaller."""

    is_doubtful: bool = False
    is_one_of_its_words: bool = False
    word: int = 0
    depth: int = 0


Candidates = dict[str, dict[Place, Order]]


def role_of(path: Path) -> str | None:
    """The role that a word of the path's name, or else its folder's name, suggests."""
    return _role_of_name(path.stem) or _role_of_name(path.parent.name)


def _role_of_name(name: str) -> str | None:
    for words in ([name], words_of(name)):
        for role in ROLE_WORDS:
            if any(rank(role, word) is not None for word in words):
                return role
    return None


def subfolders(folder: Path) -> list[Path]:
    folders = []
    for parent, children, _ in os.walk(folder):
        is_deep = len(Path(parent).relative_to(folder).parts) >= _DEPTH
        children[:] = (
            [] if is_deep else sorted(c for c in children if not c.startswith((".", "__")))
        )
        folders += [Path(parent, child) for child in children]
    return folders


def named_folders(root: Path, folders: list[Path]) -> Candidates:
    found: Candidates = {role: _named(role, folders) for role in ROLE_WORDS}
    for folder in folders:
        if (order := found["truth"].get(folder)) and _may_be_a_models(folder, root):
            found["truth"][folder] = order._replace(is_doubtful=True)
            found["prediction"].setdefault(folder, order._replace(is_doubtful=True))
        # The connectivity method's authors keep their predictions in mask, beside lab.
        if folder.name == "mask" and folder.with_name("lab") in found["truth"]:
            found["prediction"].setdefault(folder, Order(is_doubtful=True))
    return found


def _named(role: str, folders: list[Path]) -> dict[Place, Order]:
    """A whole name beats a word, as in test_labels. Results stand for each folder within too."""
    found: dict[Place, Order] = {}
    for folder in folders:
        word = rank(role, folder.name)
        # "valid" is as often the validation split, so only the whole name counts.
        if word is None and (role == "valid" or _role_of_name(folder.name) != role):
            continue
        order = Order(False, word is None, word or 0, len(folder.parts))
        inner = [f for f in folders if folder in f.parents and files_in(f)]
        if inner or files_in(folder):
            found[folder] = order
        for child in inner:
            if role == "prediction" and _role_of_name(child.name) in (None, role):
                found.setdefault(child, order._replace(depth=len(child.parts)))
    return found


def _may_be_a_models(folder: Path, root: Path) -> bool:
    neutral = {rank("truth", word) for word in _NEUTRAL_WORDS}
    words = {rank("truth", word) for word in (folder.name, *words_of(folder.name))} - {None}
    above = folder.relative_to(root).parts[:-1]
    is_in_results = any(name == "runs" or _role_of_name(name) == "prediction" for name in above)
    return is_in_results and words <= neutral


def is_of_training(place: Place, root: Path) -> bool:
    path = place if isinstance(place, Path) else place[0]
    parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
    return any(word.lower() in _TRAINING for part in parts for word in words_of(part))


def without_training(places: dict[Place, Order]) -> dict[Place, Order]:
    """A folder that holds a training split stands for its other splits."""
    found: dict[Place, Order] = {}
    for place, order in places.items():
        children = sorted(place.iterdir()) if isinstance(place, Path) and place.is_dir() else []
        splits = [c for c in children if c.name.lower() in _HELD_OUT and c.is_dir()]
        if splits and any(child.name.lower() in _TRAINING for child in children):
            found |= dict.fromkeys(splits, order)
        else:
            found.setdefault(place, order)
    return found


def named_files(folders: list[Path]) -> Candidates:
    """Roles that share one folder, like 104_sat.jpg and 104_mask.png; and files that hold a set."""
    found: Candidates = {role: {} for role in ROLE_WORDS}
    for folder in folders:
        order = Order(is_one_of_its_words=True, depth=len(folder.parts))
        groups: dict[str, list[Path]] = {}
        for path in files_in(folder):
            groups.setdefault(_role_of_name(path.stem) or "", []).append(path)
        tables = [*files_in(folder, ".json"), *files_in(folder, ".csv")]
        # A training set's file can take long to read.
        tables = [path for path in tables if not is_of_training(path, folder)] or tables
        sets = {path: _role_of_set(path) for path in tables if len(tables) <= _MOST_SET_FILES}
        for path, role in sets.items():
            if role:
                found[role][path] = order
        for role, paths in groups.items():
            if role and (paths := [path for path in paths if not sets.get(path)]):
                found[role][_pattern(folder, paths)] = order
    return found


def _role_of_set(path: Path) -> str | None:
    with suppress(InputError):
        if path.suffix.lower() == ".csv" and samples_in(path, {}, is_alone=True):
            is_a_models = role_of(path) == "prediction"
            return "prediction" if is_a_models else "truth"
        if (document := read_json(path, limits.GRAPH_FILE_BYTES)) and is_coco(document):
            is_a_models = isinstance(document, list) or _role_of_name(path.stem) == "prediction"
            return "prediction" if is_a_models else "truth"
    return None


def _pattern(folder: Path, paths: list[Path]) -> Place:
    """The pattern that matches just these files, or else the files."""
    if len(paths) == 1:
        return paths[0]
    start, end = shared_ends([path.name for path in paths])
    # Ids that happen to begin alike are no part of the pattern.
    start = start.rstrip(string.digits)
    fits = sorted(folder.glob(f"{glob.escape(start)}*{glob.escape(end)}")) == paths
    return folder / f"{start}*{end}" if fits else tuple(paths)
