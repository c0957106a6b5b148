"""Finding the review of some labels, and the labels of a review."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.words import plural
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.reviewing.changes import AnyChange, Correction, Verdict, Views
from inspector.reviewing.file import FORMAT, ReviewFile, existing_review, own_folder
from inspector.reviewing.first_version import saved_elsewhere
from inspector.reviewing.labels import Labels, short_hash
from inspector.reviewing.stored_paths import absolute, is_there

# A review beside the data lies so many folders above the labels at most, among so many JSON files.
_LEVELS_UP = 3
_MOST_LOOKED_AT = 50
_FIRST_LINE = 2**16  # bytes
_MOST_FOLDERS_SEARCHED = 2000
_UNREADABLE = (OSError, ValueError, LookupError, TypeError)


class LabelsMoved(AmbiguousInput):
    """A review's labels are not where it says. The choices are places that have them."""

    # The review's own, as they were.
    inputs: dict[str, Any]


def review_of(labels: Labels, others: Collection[Path] = ()) -> ReviewFile:
    """The review that these labels have, or a new one. `others` are known not to be it.

    Where the user has several, the first takes over the work of the rest.
    """
    moved = saved_elsewhere()
    # Version 1 left the old file behind, and it is out of date.
    candidates = [
        path for path in sorted(own_folder().glob("review-*.json")) if path.stem not in moved
    ]
    for stem, path in moved.items():
        candidates.append(path if path.is_file() else own_folder() / f"{stem}.json")
    excluded = {os.path.realpath(path) for path in others}
    beside = [path for path in _beside(labels.root) if os.path.realpath(path) not in excluded]
    found = _opened(candidates, labels)
    found += [target for file in found if (target := _renamed(file, labels))]
    # A file that was saved beside the data has moved with it. One of another name may be a
    # colleague's, so serves only where there is nothing else.
    names = {"review.json", *(Path(file.review.moved_to).name for file in found)}
    usual = _opened([path for path in beside if path.name in names], labels)
    found = list({os.path.realpath(file.path): file for file in (*usual, *found)}.values())
    found = found or _opened(beside, labels)[:1]
    if not found:
        return _new_review(labels, candidates)
    first, *rest = sorted(
        found, key=lambda file: (bool(file.review.moved_to), is_in_own_folder(file))
    )
    for other in rest:
        first.absorb(other)
    return first


def _renamed(file: ReviewFile, labels: Labels) -> ReviewFile | None:
    """Where the file that a review went on in is gone: one in its folder with all the work."""
    if not file.review.moved_to:
        return None
    folder = absolute({"path": file.review.moved_to}, file.path).parent
    with suppress(OSError, InputError):
        newest_first = sorted(folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)
        for other in _opened(newest_first[:_MOST_LOOKED_AT], labels):
            missing = file.review.work_missing_from(other.review)
            if not other.review.moved_to and all(isinstance(change, Views) for change in missing):
                return other
    return None


def _new_review(labels: Labels, others: list[Path]) -> ReviewFile:
    """When labels have moved, a backup of them may be opened first. It must not keep the work."""
    new = ReviewFile(new_path(labels), labels)
    for path in others:
        with suppress(*_UNREADABLE):
            head = _head(path)
            if head and head.get("has_moved") and labels.resemble(head["digests"]):
                new.copy_work_of(ReviewFile(path))
    return new


def _head(path: Path) -> dict[str, Any] | None:
    """All but the log. Empty if that is not on the first line; None for a file of another kind."""
    with path.open("rb") as opened:
        start = opened.read(_FIRST_LINE)
    if FORMAT.encode() not in start:
        return None
    first_line = start.partition(b"\n")[0]
    return json.loads(first_line + b"]}") if first_line.endswith(b'"log": [') else {}


def is_in_own_folder(file: ReviewFile) -> bool:
    return os.path.realpath(file.path.parent) == os.path.realpath(own_folder())


def new_path(labels: Labels) -> Path:
    """Two windows on the same labels come to the same name."""
    names = (short_hash(ascii((str(labels.root or labels.sketch), i)).encode()) for i in count())
    paths = (own_folder() / f"review-{name}.json" for name in names)
    return next(path for path in paths if not path.exists() or _is_of(path, labels))


def _beside(root: Path | None) -> Iterator[Path]:
    """The nearest folder's first, and the newest."""
    if root is None:
        return
    for folder in (root, *root.parents[:_LEVELS_UP]):
        with suppress(OSError):
            named = list(folder.glob("*review*.json"))
            # Among labelme's files, only those that are named so.
            paths = (
                named
                if folder == root
                else {*named, *islice(folder.glob("*.json"), _MOST_LOOKED_AT)}
            )
            yield from sorted(paths, key=lambda path: -path.stat().st_mtime)


def _opened(paths: list[Path], labels: Labels) -> list[ReviewFile]:
    files: dict[str, ReviewFile] = {}
    for path in (path for path in dict.fromkeys(paths) if _is_of(path, labels)):
        file = ReviewFile(path, labels)
        file.follow()
        file.by_others.clear()
        files.setdefault(os.path.realpath(file.path), file)
    return list(files.values())


def _is_of(path: Path, labels: Labels) -> bool:
    """Labels that are still where a review had them are not these, however like them."""
    with suppress(*_UNREADABLE):
        if (head := _head(path)) is None:
            return False
        if head:
            root = absolute(head["labels"], path)
            sketch = head["digests"]
        else:
            file = ReviewFile(path)
            if not file.sketch:
                return _is_first_version_of(file, labels)
            root = file.root
            sketch = file.sketch
        if root is not None and root.exists():
            return labels.root is not None and root.samefile(labels.root)
        return labels.resemble(sketch)
    return False


def _is_first_version_of(file: ReviewFile, labels: Labels) -> bool:
    """It has no digests, so labels that have moved are known by their folder's name and samples."""
    where = Inputs(**file.inputs).labels_path
    first = where[0] if isinstance(where, list) else where
    if first is None or labels.root is None:
        return False
    if is_there(first):
        return _labels_of(file.inputs).root == labels.root
    samples = file.review.samples
    return labels.root.name in first.parts[-2:] and bool(samples) and all(map(labels.find, samples))


def _labels_of(inputs: dict[str, Any]) -> Labels:
    kept = ("truth", "pairs", "truth_suffix")
    return Labels(DataSet(Inputs(**{name: inputs[name] for name in kept if name in inputs})))


def check_labels_are_there(file: ReviewFile) -> None:
    """If not, offers the places near the review, or near where they were, that have them."""
    where = Inputs(**file.inputs).labels_path
    first = where[0] if isinstance(where, list) else where
    if first is None or is_there(first):
        return
    choices = {}
    for old, new in _moves(first, file.path):
        inputs = {name: _moved(value, old, new) for name, value in file.inputs.items()}
        with suppress(InputError):
            labels = _labels_of(inputs)
            if labels.resemble(file.sketch) if file.sketch else _is_first_version_of(file, labels):
                changed = {
                    name: value for name, value in inputs.items() if value != file.inputs[name]
                }
                choices[f"They are in {labels.root}"] = changed
    question = LabelsMoved(
        f"The labels of {file.path} are no longer at {first}; say where they are with `truth`.",
        choices,
    )
    question.inputs = file.inputs
    raise question


def _moves(old: Path, review: Path) -> Iterator[tuple[Path, Path]]:
    """A folder that is gone, and one nearby that it may have become."""
    gone = [path for path in (old, *old.parents) if not is_there(path) and "*" not in str(path)]
    for home in dict.fromkeys([review.parent, gone[-1].parent]):
        for parent, children, _ in islice(os.walk(home), _MOST_FOLDERS_SEARCHED):
            children[:] = [child for child in children if not child.startswith(".")]
            for child in children:
                # Renamed where it was, or moved under its own name.
                is_renamed = Path(parent) == gone[-1].parent
                for path in (path for path in gone if child == path.name):
                    yield path, Path(parent, child)
                if is_renamed:
                    yield gone[-1], Path(parent, child)


def _moved(value: Any, old: Path, new: Path) -> Any:
    """A path that is gone goes along: with the folder, or as its neighbour."""
    if isinstance(value, list):
        return [_moved(item, old, new) for item in value]
    if not isinstance(value, Path) or is_there(value) or not value.is_relative_to(old.parent):
        return value
    if value.is_relative_to(old):
        return new / value.relative_to(old)
    return new.parent / value.relative_to(old.parent)


def to_merge(path: Path, labels: Labels) -> ReviewFile:
    """Another review, which must be of these labels or of a copy."""
    other = existing_review(path, labels)
    samples = other.review.samples
    known = [sample for sample in samples if sample in labels.entries]
    shared = [sample for sample in other.sketch if sample in labels.entries]
    is_alike = not shared or any(labels.digest(sample) == other.sketch[sample] for sample in shared)
    is_here = other.root is not None and other.root == labels.root
    if (samples and not known) or not (is_alike or is_here):
        raise InputError(f"{path} is a review of other labels.")
    return other


def merge_words(path: Path, added: Sequence[AnyChange]) -> str:
    verdicts = plural(sum(isinstance(change, Verdict) for change in added), "verdict")
    corrections = plural(sum(isinstance(change, Correction) for change in added), "correction")
    return f"Merged {path.name}: {verdicts} and {corrections} were new."


def save_as(file: ReviewFile, path: Path) -> ReviewFile:
    """The new file, which is from now on the one that is found."""
    assert file.labels is not None
    if path.exists():
        raise InputError(f"{path} exists and may hold other work; choose a new name.")
    target = ReviewFile(path, file.labels)
    review = file.review
    target.change(
        lambda: [
            *target.position(review.settings, review.sample),
            *review.changes_of_views,
            *review.work_missing_from(target.review),
        ]
    )
    # The old file may be one that cannot be written, which is a reason to save it elsewhere.
    with suppress(InputError):
        file.hand_over(target)
    if not is_in_own_folder(file):
        with suppress(InputError):
            ReviewFile(new_path(file.labels), file.labels).hand_over(target)
    return target
