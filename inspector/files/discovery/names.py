"""Which names stand for the same sample."""

import os
import re
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from inspector.core.words import bare_word, name_key

# The usual names of each role, the surest first.
ROLE_WORDS = {
    "prediction": "prediction pred predict predicted detectionresults probability probabilities "
    "prob proposal prop output result fused fusion inferts submission",
    "truth": "truth groundtruth gt segmentationclass gtfine gtcoarse 1stmanual label labelsts "
    "labelstr lab annotation anndir target mask",
    "image": "image jpegimages leftimg8bit imagests imagestr img imgdir sat photo rgb",
    "truth_graph": "truthgraph graphgt",
    "valid": "valid fov",
}

_AFTER_WORD = re.compile(r"(?<=[^\W_])[-_. ]")
_NUMBER = re.compile(r"(?<![^\W_])-?\d+(?![^\W_])")

# A prefix and a suffix.
Trim = tuple[str, str]
# From a name to the sub-folders that count, and the part that may be trimmed.
Split = Callable[[str], tuple[str, str]]


def rank(role: str, word: str) -> int | None:
    """How sure a name of the role this word is, from 0; None if it is not one."""
    names = ROLE_WORDS[role].split()
    word = bare_word(word)
    return next((i for i, name in enumerate(names) if word in (name, name + "s")), None)


def words_of(name: str) -> list[str]:
    return re.split(r"[-_. ]", name)


def natural_order(name: str) -> list[Any]:
    """Sorts 2 before 10."""
    parts = re.split(r"(\d{1,100})", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def shared_ends(names: list[str]) -> Trim:
    start = os.path.commonprefix(names)  # noqa: RUF071
    return start, os.path.commonprefix([name[::-1] for name in names])[::-1]  # noqa: RUF071


def _trims(keys: list[str]) -> list[Trim]:
    """Each prefix and suffix that all the names share and that ends at a separator."""
    start, end = shared_ends(keys)
    prefixes = ["", *(start[: found.end()] for found in _AFTER_WORD.finditer(start))]
    suffixes = ["", *(end[found.start() :] for found in re.finditer(r"[-_. ]", end))]
    shortest = min(map(len, keys))
    trims = [trim for trim in product(prefixes, suffixes) if len("".join(trim)) < shortest]
    return sorted(trims, key=lambda trim: len("".join(trim)))


def _trimmed(name: str, trim: Trim) -> str:
    return name[len(trim[0]) : len(name) - len(trim[1])]


def _within_folder(name: str) -> tuple[str, str]:
    folder, slash, base = name_key(name).rpartition("/")
    return folder + slash, base


def _without_folder(name: str) -> tuple[str, str]:
    return "", _within_folder(name)[1]


def _joined_to_folder(name: str) -> tuple[str, str]:
    return "", name_key(name).replace("/", "_")


def _ways(names: Iterable[str], split: Split) -> dict[Trim, dict[str, str]]:
    """For each way to trim a role's file names, its names by id. Empty if ids would clash."""
    parts = {name: split(name) for name in names}
    if len(set(parts.values())) < len(parts):
        return {}
    return {
        trim: {folder + _trimmed(base, trim): name for name, (folder, base) in parts.items()}
        for trim in _trims([base for _, base in parts.values()])
    }


def bare_ids(names: Iterable[str]) -> dict[str, str]:
    """Names by what is left of them without all that they share, with or without sub-folders."""
    ids: dict[str, str] = {}
    for split in (_without_folder, _within_folder):
        for by_id in _ways(names, split).values():
            ids |= by_id
    return ids


def _differ_in_numbers(a: Trim, b: Trim) -> bool:
    """city_0_ and city_1_ are parts of two ids, not the marks of two roles."""
    return any(
        x != y and _NUMBER.sub("#", x) == _NUMBER.sub("#", y) for x, y in zip(a, b, strict=True)
    )


def _is_no_id(left: str, a: Trim, b: Trim) -> bool:
    """A lone name shares all of itself, so its id may have been trimmed away with the rest."""
    if any(rank(role, left) is not None for role in ROLE_WORDS):
        return True
    numbers = [_NUMBER.findall(" ".join(trim)) for trim in (a, b)]
    if all(numbers) and numbers[0] != numbers[1]:
        return True
    return not re.search(r"\d", left) and all(re.search(r"\d", "".join(t)) for t in (a, b))


def match_names(first: list[str], other: list[str]) -> dict[str, tuple[str, str]]:
    """For each of the first names that pairs: the other name, and their common id.

    Of the ways to trim the two roles, the one that pairs most wins, so that a role that has only
    a few of the samples, and so shares more, still pairs.
    """
    folders = [{_within_folder(name)[0] for name in names} for names in (first, other)]
    # One role may lie flat where the other has a folder for each city or video.
    splits = [_within_folder] if folders[0] & folders[1] else [_without_folder, _joined_to_folder]
    return max((_best_match(first, other, split) for split in splits), key=len)


def _best_match(first: list[str], other: list[str], split: Split) -> dict[str, tuple[str, str]]:
    best: dict[str, tuple[str, str]] = {}
    is_lone = 1 in (len(first), len(other))
    ways = product(_ways(first, split).items(), _ways(other, split).items())
    for (a, ids), (b, other_ids) in ways:
        common = ids.keys() & other_ids.keys()
        if len(common) <= len(best) or _differ_in_numbers(a, b):
            continue
        if not (is_lone and a != b and _is_no_id(min(common).rpartition("/")[2], a, b)):
            best = {ids[i]: (other_ids[i], _common_id(ids[i], a, split)) for i in common}
    return best


def _common_id(name: str, trim: Trim, split: Split) -> str:
    folder, slash, base = ("", "", name) if split is _joined_to_folder else name.rpartition("/")
    return folder + slash + _trimmed(base, trim)


def match_tiles(names: list[str], cities: list[str]) -> dict[str, tuple[str, tuple[int, int]]]:
    """For each name like city_i_j_*: that city, and (i, j)."""
    by_key = {_within_folder(city)[1]: city for city in cities}
    if not cities:
        return {}
    found = {}
    for name in names:
        key = _within_folder(name)[1]
        for tile in re.finditer(r"(?=_(-?\d{1,9})_(-?\d{1,9})(?:_|$))", key):
            if (city := by_key.get(key[: tile.start()])) is not None:
                found[name] = city, (int(tile[1]), int(tile[2]))
    return found
