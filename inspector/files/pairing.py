"""Which files belong together. Files pair by name, never by order."""

from __future__ import annotations

import glob
import os
import re
import unicodedata
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.options import flag
from inspector.files.graphs import GRAPHS, is_graph, read_table
from inspector.files.inputs import ROLES, Inputs
from inspector.files.rasters import ARRAYS, CONVERSIONS, PICTURES
from inspector.files.text import parse_table, read_text

# Folders of masks often hold notes in the later kinds, so those count only where they are alone.
_SUFFIXES = (PICTURES | ARRAYS | GRAPHS, {".csv", ".json", *CONVERSIONS})
_SEPARATOR = re.compile(r"(?<=[^\W_])[-_. ]")


@dataclass(frozen=True, eq=False)
class Entry:
    """The sources of one sample, by role."""

    name: str
    sources: dict[str, Any]
    # For each role that a graph of many tiles serves: this tile's (i, j), if its name tells.
    shared: dict[str, tuple[int, int] | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    name: str
    message: str


@dataclass(frozen=True, eq=False)
class Pairing:
    entries: list[Entry]
    problems: list[Problem]
    # How many samples there would be if all had paired.
    total: int


def natural_order(name: str) -> list[Any]:
    """Sorts 2 before 10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def data_files(paths: list[str]) -> list[Path]:
    visible = [p for p in map(Path, sorted(paths)) if not p.name.startswith(".")]
    tiers = ([p for p in visible if p.suffix.lower() in suffixes] for suffixes in _SUFFIXES)
    return next(filter(None, tiers), [])


def files_in(folder: Path) -> list[Path]:
    try:
        return data_files([entry.path for entry in os.scandir(folder) if not entry.is_dir()])
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None


def _paths(source: Path | tuple[Path, ...]) -> list[Path]:
    if isinstance(source, tuple):
        return data_files(list(map(str, source)))
    if os.path.isfile(source):  # noqa: PTH113 (it answers for any path, however long)
        return [source]
    if os.path.isdir(source):  # noqa: PTH112
        voc, nested = source / "SegmentationClass", f"{glob.escape(str(source))}/**/*.*"
        found = files_in(voc if voc.is_dir() else source)
        found = found or data_files(glob.glob(nested, recursive=True))  # noqa: PTH207
        fault = "holds no masks, pictures or graphs"
    else:
        # Brackets are far more often part of a folder's name than of a pattern.
        patterns = str(source).replace("[", "[[]"), str(source)
        matches = (data_files(glob.glob(p, recursive=True)) for p in patterns)  # noqa: PTH207
        found = next(filter(None, matches), [])
        fault = "matches no file" if "*" in str(source) else "does not exist"
    if not found:
        raise InputError(f"{source} {fault}.")
    return found


def _sources(source: Any) -> tuple[dict[str, Any], bool]:
    """A role's sources by name, and whether it was given as one single sample."""
    if not isinstance(source, Path | tuple):
        return (source, False) if isinstance(source, dict) else ({"sample": source}, True)
    paths, named = _paths(source), {}
    seen: dict[str, Path] = {}
    for path in paths:
        for name, item in (
            read_table(path) if path.suffix.lower() == ".csv" else {path.stem: path}
        ).items():
            if (other := seen.setdefault(_key(name), path)) != path or name in named:
                raise InputError(
                    f"{other} and {path} have the same id; keep one, or use a pattern."
                )
            named[name] = item
    if not named:
        raise InputError(f"{source} holds no samples.")
    return named, paths == [source] and len(named) == 1


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _trimmings(names: list[str]) -> list[tuple[str, str]]:
    """Each (prefix, suffix) that all the names share and that ends at a separator."""
    start = os.path.commonprefix(names)  # noqa: RUF071
    end = os.path.commonprefix([name[::-1] for name in names])[::-1]  # noqa: RUF071
    prefixes = ["", *(start[: found.end()] for found in _SEPARATOR.finditer(start))]
    suffixes = ["", *(end[found.start() :] for found in re.finditer(r"[-_. ]", end))]
    shortest = min(map(len, names))
    pairs = [pair for pair in product(prefixes, suffixes) if len("".join(pair)) < shortest]
    return sorted(pairs, key=lambda pair: len("".join(pair)))


def _differ_in_numbers(a: tuple[str, str], b: tuple[str, str]) -> bool:
    """city_0_ and city_1_ are parts of two ids, not the marks of two roles."""
    return any(
        x != y and len({re.sub(r"(?<![^\W_])-?\d+(?![^\W_])", "#", part) for part in (x, y)}) == 1
        for x, y in zip(a, b, strict=True)
    )


def match_names(own: list[str], other: list[str]) -> dict[str, tuple[str, str]]:
    """For each own name that pairs: the other name, and their common id.

    Of the ways to trim the two roles, the one that pairs most wins, so that a role that has only
    a few of the samples, and so shares more, still pairs.
    """
    keys = [{_key(name): name for name in names} for names in (own, other)]
    ways = [
        [
            ((prefix, suffix), {k[len(prefix) : len(k) - len(suffix)]: n for k, n in names.items()})
            for prefix, suffix in _trimmings(list(names))
        ]
        for names in keys
    ]
    best: dict[str, tuple[str, str]] = {}
    for (trim, ids), (other_trim, other_ids) in product(*ways):
        common = ids.keys() & other_ids.keys()
        if len(common) > len(best) and not _differ_in_numbers(trim, other_trim):
            start, stop = len(trim[0]), -len(trim[1]) or None
            best = {ids[i]: (other_ids[i], ids[i][start:stop]) for i in common}
    return best


def _tiles(names: list[str], graphs: dict[str, Any]) -> dict[str, tuple[str, tuple[int, int]]]:
    """For each name like city_i_j_*: the graph of that city, and (i, j)."""
    cities = {_key(name): name for name, source in graphs.items() if is_graph(source)}
    found = {}
    for name in names if cities else ():
        tile = re.match(r"(.+?)_(-?\d+)_(-?\d+)(?:_|$)", _key(name))
        if tile and tile[1] in cities:
            found[name] = cities[tile[1]], (int(tile[2]), int(tile[3]))
    return found


def pair(inputs: Inputs) -> Pairing:
    pairing = _from_table(inputs.pairs) if inputs.pairs else _by_name(inputs)
    if not pairing.entries:
        advice = " Where names do not pair, list the files with --pairs." * (not inputs.pairs)
        raise InputError(f"No sample is complete: {pairing.problems[0].message}{advice}")
    return pairing


def _by_name(inputs: Inputs) -> Pairing:
    if inputs.truth is None:
        raise InputError("Give the ground truth with --truth, a folder, or --pairs.")
    given = {role: getattr(inputs, role) for role in ROLES if getattr(inputs, role) is not None}
    roles = {role: _sources(source) for role, source in given.items()}
    lead = "truth"
    if "prediction" in roles:
        (truths, is_single), predictions = roles["truth"], roles["prediction"][0]
        is_map = is_single and _serves_many("truth", truths, predictions)
        lead = "prediction" if is_map or _tiles(list(predictions), truths) else lead
    leading, lead_is_single = roles.pop(lead)
    entries = {name: Entry(name, {lead: source}) for name, source in leading.items()}
    ids: dict[str, str] = {}
    spare: list[Problem] = []
    for role, (sources, is_single) in roles.items():
        matches, tiles = match_names(list(leading), list(sources)), _tiles(list(leading), sources)
        serves_all = is_single and (lead_is_single or _serves_many(role, sources, leading))
        for name, entry in entries.items():
            if name in tiles and matches.get(name, ("",))[0] != name:
                entry.sources[role], entry.shared[role] = sources[tiles[name][0]], tiles[name][1]
            elif serves_all:
                entry.sources[role] = next(iter(sources.values()))
                entry.shared.update({} if lead_is_single else {role: None})
            elif name in matches:
                entry.sources[role] = sources[matches[name][0]]
                ids.update({name: matches[name][1]} if role == "prediction" else {})
        if role == "prediction" and not (lead_is_single or serves_all or tiles):
            paired = {other for other, _ in matches.values()}
            spare = [
                Problem(name, f"{_describe(source, name)} has no truth.")
                for name, source in sources.items()
                if name not in paired
            ]
    problems = spare
    if inputs.ids is not None:
        entries, problems = _listed(entries, ids, inputs)
    total = len(entries) + (len(problems) if inputs.ids is not None else 0)
    complete = []
    for name in sorted(entries, key=natural_order):
        entry = entries[name]
        excused = {"image"} | ({"prediction", "compare"} if inputs.missing == "empty" else set())
        if lacking := [role for role in given if role not in entry.sources and role not in excused]:
            what = lacking[0] if lacking[0] in ROLES[:2] else f"{flag(lacking[0])} file"
            problems.append(Problem(name, f"{_describe(entry.sources[lead], name)} has no {what}."))
        else:
            complete.append(Entry(ids.get(name, name), entry.sources, entry.shared))
    if len({entry.name for entry in complete}) < len(complete):
        raise InputError(f"Two files of {inputs.truth} have the same id.")
    return Pairing(complete, problems[::-1] if not complete else problems, total)


def _serves_many(role: str, sources: dict[str, Any], others: dict[str, Any]) -> bool:
    """One mask of the valid area serves every sample, and one map of the roads every raster."""
    source, other = (next(iter(named.values())) for named in (sources, others))
    is_map = isinstance(source, Path) and source.suffix.lower() in (".geojson", ".json")
    return role == "valid" or (is_map and len(others) > 1 and not is_graph(other))


def _describe(source: Any, name: str) -> str:
    return str(source) if isinstance(source, Path) else f"Sample {name}"


def _listed(
    entries: dict[str, Entry], ids: dict[str, str], inputs: Inputs
) -> tuple[dict[str, Entry], list[Problem]]:
    """The entries that --ids names, by file name or by id; and the names that fit none."""
    lines = inputs.ids
    if isinstance(lines, Path):
        voc = Path(str(inputs.truth)).parent / "ImageSets" / "Segmentation" / f"{lines.stem}.txt"
        lines = read_text(voc if not lines.exists() and voc.exists() else lines).splitlines()
    known = {_key(alias): name for name in entries for alias in (ids.get(name, name), name)}
    chosen, problems = {}, []
    for line in dict.fromkeys(str(line).strip().strip(',;"\t') for line in lines):
        if not line or line.startswith("#"):
            continue
        # Lists also come as paths, and as a photo's and a label's path on each line.
        words = (line, *re.split(r"[\s,;]+", line))
        forms = [f for word in words for f in (word, Path(word.replace("\\", "/")).stem)]
        name = next((known[_key(form)] for form in forms if _key(form) in known), None)
        if name is None:
            problems.append(Problem(line, f"{line!r} is listed in --ids but has no truth."))
        else:
            chosen[name] = entries[name]
    if not chosen and not problems:
        raise InputError(f"--ids {inputs.ids} lists no samples.")
    return chosen, problems


def _from_table(path: Path) -> Pairing:
    table = parse_table(path, read_text(path), "truth")
    if not table:
        raise InputError(f"{path} needs a header with truth, prediction and maybe image, and rows.")
    entries: dict[str, Entry] = {}
    problems = []
    for line, cells in table:
        columns = {role: cells[key] for role in ROLES if (key := role.replace("_", "")) in cells}
        name = cells.get("name") or Path(cells["truth"].replace("\\", "/")).stem
        if lacking := [role for role, cell in columns.items() if not cell and role != "image"]:
            problems.append(Problem(name, f"{path}, line {line}, has no {lacking[0]}."))
            continue
        name = f"{name} (line {line})" if name in entries else name
        sources = {r: path.parent / cell.replace("\\", "/") for r, cell in columns.items() if cell}
        entries[name] = Entry(name, sources)
    return Pairing(list(entries.values()), problems, len(table))
