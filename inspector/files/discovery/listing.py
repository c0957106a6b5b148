"""The samples that a source stands for, by name."""

# os.path answers for any path however long, and glob takes absolute patterns; pathlib does neither.
# ruff: noqa: PTH112, PTH113, PTH207

import glob
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.words import first_few, name_key
from inspector.files.formats.registry import SUFFIX_TIERS, samples_in
from inspector.files.side_options import SideOptions, question
from inspector.files.sources import Role

# Lists that lie among YOLO's labels, and files that belong to a picture.
_NO_SAMPLES = ("classes.txt", "labels.txt", "readme.txt", "license.txt", "labelmap.txt")
# Cityscapes keeps several forms of each label side by side. The first that is there is taken.
_CITYSCAPES = re.compile(r"_gt(?:Fine|Coarse)_(\w+)\.\w+$")
_CITYSCAPES_FORMS = ("labelIds", "labelTrainIds", "color")
# nnU-Net keeps each channel of a photo in a file of its own.
_LATER_CHANNEL = re.compile(r"_000[1-9]\.\w+$")


@dataclass(frozen=True, eq=False)
class Listing:
    samples: dict[str, Any]
    # It was given as one sample, so needs no name to pair by.
    is_single: bool = False
    # Every file that was looked at, taken or not.
    paths: list[Path] = field(default_factory=list)

    @property
    def first(self) -> Any:
        return next(iter(self.samples.values()))


def convention_of(truth: Any) -> str | None:
    """The data set that a truth's name tells of."""
    return "cityscapes" if isinstance(truth, Path) and _CITYSCAPES.search(truth.name) else None


def _data_files(paths: list[str], suffix: str = "") -> list[Path]:
    names = {path: os.path.basename(path).lower() for path in sorted(paths)}  # noqa: PTH119
    visible = [
        path
        for path, name in names.items()
        if not name.startswith(".") and name not in _NO_SAMPLES and name.endswith(suffix.lower())
    ]
    tiers = ([path for path in visible if names[path].endswith(tier)] for tier in SUFFIX_TIERS)
    return list(map(Path, next(filter(None, tiers), [])))


def files_in(folder: Path, suffix: str = "") -> list[Path]:
    try:
        return _data_files(
            [entry.path for entry in os.scandir(folder) if not entry.is_dir()], suffix
        )
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None


def _matching(folder: Path, pattern: str, suffix: str) -> list[Path]:
    paths = glob.glob(f"{glob.escape(str(folder))}/{pattern}", recursive=True)
    return _data_files([path for path in paths if not os.path.isdir(path)], suffix)


def _paths_of(source: Path | tuple[Path, ...], suffix: str) -> tuple[list[Path], Path]:
    """The files, and the folder from which their sub-folders count."""
    fault = "holds no masks, pictures or graphs"
    if isinstance(source, tuple):
        if folders := [path for path in source if os.path.isdir(path)]:
            raise InputError(
                f"{folders[0]} is a folder among several paths; give one folder or several files, "
                "and further models with `compare` or `models`."
            )
        if not (found := _data_files(list(map(str, source)), suffix)):
            raise InputError(
                f"{first_few(list(map(str, source)))} are no masks, pictures or graphs."
            )
        return found, Path(os.path.commonpath([path.parent for path in found]))
    if os.path.isfile(source):
        return [source], source.parent
    if os.path.isdir(source):
        voc = source / "SegmentationClass"
        root = voc if voc.is_dir() else source
        found = files_in(root, suffix)
        # Notes beside the sub-folders are not the set.
        if not found or not found[0].name.lower().endswith(SUFFIX_TIERS[0]):
            found = _matching(root, "**/*.*", suffix)
    else:
        # What exists is no pattern, and brackets are more often part of a name than of one.
        root = next((parent for parent in source.parents if os.path.isdir(parent)), source.parent)
        pattern = str(source.relative_to(root))
        found = _matching(root, pattern.replace("[", "[[]"), suffix) or _matching(
            root, pattern, suffix
        )
        fault = "matches no file" if "*" in pattern else "does not exist"
    if not found:
        raise InputError(f"{source} {fault}{f' that end in {suffix}' if suffix else ''}.")
    return found, root


def list_samples(
    source: Any, options: SideOptions, truths: dict[str, Any] | None = None
) -> Listing:
    """`truths` are the truth's samples, which name those of a file of COCO results."""
    if isinstance(source, dict):
        if not source:
            raise InputError(f"The {options.role} holds no samples.")
        return Listing(source, paths=[path for path in source.values() if isinstance(path, Path)])
    if not isinstance(source, Path | tuple):
        return Listing({"sample": source}, is_single=True)
    paths, root = _paths_of(source, options.suffix or "")
    samples = _named(_one_form(paths, options.role), root, options, truths or {})
    if not samples:
        raise InputError(f"{paths[0]} holds no samples.")
    return Listing(samples, paths == [source] and len(samples) == 1, paths)


def _one_form(paths: list[Path], role: Role) -> list[Path]:
    if role == "image" and any(path.stem.endswith("_0000") for path in paths[:1]):
        firsts = {path.stem.removesuffix("_0000") for path in paths if path.stem.endswith("_0000")}
        are_channels = all(path.stem[:-5] in firsts for path in paths) and len(firsts) > 1
        return [path for path in paths if not (are_channels and _LATER_CHANNEL.search(path.name))]
    if not _CITYSCAPES.search(paths[0].name):
        return paths
    forms = {path: found[1] for path in paths if (found := _CITYSCAPES.search(path.name))}
    wanted = next((form for form in _CITYSCAPES_FORMS if form in forms.values()), None)
    return [path for path in paths if forms.get(path) == wanted] if wanted else paths


def _folders(paths: list[Path], root: Path) -> list[tuple[str, ...]]:
    """Each file's sub-folders, less any last ones that all of them have, as in */masks/1.png."""
    folders = [path.parts[len(root.parts) : -1] for path in paths]
    while len(set(folders)) > 1 and len({folder[-1:] for folder in folders}) == 1:
        folders = [folder[:-1] for folder in folders]
    return folders


def _named(
    paths: list[Path], root: Path, options: SideOptions, truths: dict[str, Any]
) -> dict[str, Any]:
    named: dict[str, Any] = {}
    places: dict[str, str] = {}
    for path, folder in zip(paths, _folders(paths, root), strict=True):
        many = samples_in(path, truths, is_alone=len(paths) == 1)
        for name, item in (
            {"/".join([*folder, path.stem]): path} if many is None else many
        ).items():
            place = str(path) if many is None else f"{name} in {path}"
            if (other := places.setdefault(name_key(name), place)) != place:
                raise _ask_which(f"{other} and {place} have the same id", paths, options)
            named[name] = item
    return named


def _ask_which(cause: str, paths: list[Path], options: SideOptions) -> InputError:
    suffixes = Counter(path.suffix for path in paths)
    is_side = options.role not in ("image", "valid", "truth_graph")
    if len(suffixes) < 2 or not is_side:
        return InputError(f"{cause}; keep one, or use a pattern.")
    return question(
        f"{cause}; choose the kind with `{options.keyword('suffix')}`, or use a pattern.",
        {
            f"Take the {suffix} files": options.as_keywords(suffix=suffix)
            for suffix, _ in suffixes.most_common()
        },
    )
