"""Finding the roles in a folder, or among dropped files, by their usual names."""

import glob
import os
import re
from collections.abc import Container
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.files.pairing import files_in

# The surest names first.
_NAMES = {
    "prediction": "prediction pred detectionresults probability probabilities prob proposal prop "
    "output result fused fusion",
    "truth": "truth groundtruth gt segmentationclass gtfine 1stmanual label lab annotation "
    "target mask",
    "image": "image jpegimages leftimg8bit img sat photo rgb",
    "truth_graph": "truthgraph graphgt",
    "valid": "valid fov",
}
_DEPTH = 4


def _rank(role: str, word: str) -> int | None:
    names, word = _NAMES[role].split(), re.sub(r"[\W_]", "", word).lower()
    return next((i for i, name in enumerate(names) if word in (name, name + "s")), None)


def role_of(path: Path) -> str | None:
    """The role that a word of the path's name, or else its folder's name, suggests."""
    for words in ([path.stem, *re.split(r"[-_. ]", path.stem)], [path.parent.name]):
        for role in _NAMES:
            if any(_rank(role, word) is not None for word in words):
                return role
    return None


def find_roles(folder: Path, given: Container[str] = ()) -> dict[str, Any]:
    """The options that open a folder. They lack the roles whose names are not usual ones."""
    if not folder.is_dir():
        raise InputError(f"{folder} {'is not a folder' if folder.exists() else 'does not exist'}.")
    folders = []
    for parent, children, _ in os.walk(folder):
        depth = len(Path(parent).relative_to(folder).parts)
        children[:] = sorted(
            c for c in children if not c.startswith((".", "__")) and depth < _DEPTH
        )
        folders += [Path(parent, child) for child in children]
    found = _in_subfolders(folders, given)
    for place in [folder, *folders] if "truth" not in found else []:
        if "truth" in (patterns := _in_names(place)):
            found = patterns
            break
    places = [folder, *([found["truth"].parent] if isinstance(found.get("truth"), Path) else [])]
    extras = {
        "ids": ("ImageSets/Segmentation/val.txt",),
        "classes": ("classes.csv", "classes.txt", "class_names.txt"),
    }
    for option, names in extras.items():
        existing = [place / name for place in places for name in names if (place / name).is_file()]
        found |= {option: existing[0]} if existing else {}
    return found


def _in_subfolders(folders: list[Path], given: Container[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for role in (role for role in _NAMES if role not in given):
        named = [(rank, f) for f in folders if (rank := _rank(role, f.name)) is not None]
        named = sorted((rank, len(f.parts), f) for rank, f in named if files_in(f))  # type: ignore[misc]
        if len(named) > 1 and named[0][:2] == named[1][:2] and role in ("truth", "prediction"):
            raise InputError(
                f"Both {named[0][-1]} and {named[1][-1]} could be the {role}; choose with --{role}."
            )
        found |= {role: named[0][-1]} if named else {}
    # The connectivity method's authors keep their predictions in mask, beside lab.
    if (
        "truth" in found
        and found["truth"].name == "lab"
        and found["truth"].with_name("mask").is_dir()
    ):
        found.setdefault("prediction", found["truth"].with_name("mask"))
    return found


def _in_names(folder: Path) -> dict[str, Any]:
    """Patterns for roles that share one folder, like 104_sat.jpg and 104_mask.png."""
    groups: dict[str, list[Path]] = {}
    for path in files_in(folder):
        groups.setdefault(role_of(Path(path.name)) or "", []).append(path)
    found: dict[str, Any] = {}
    for role, paths in groups.items():
        start = os.path.commonprefix([p.name for p in paths])  # noqa: RUF071
        end = os.path.commonprefix([p.name[::-1] for p in paths])[::-1]  # noqa: RUF071
        pattern = f"{start}*{end}"
        fits = sorted(folder.glob(f"{glob.escape(start)}*{glob.escape(end)}")) == paths
        if role:
            found[role] = (
                paths[0] if len(paths) == 1 else folder / pattern if fits else tuple(paths)
            )
    return found
