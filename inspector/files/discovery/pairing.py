"""Which files belong together. Files pair by name, never by order."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.files.discovery.listing import samples_of
from inspector.files.discovery.names import (
    bare_ids,
    key_of,
    match_names,
    match_tiles,
    natural_order,
)
from inspector.files.formats.graphs import is_graph
from inspector.files.formats.text import parse_table, read_text
from inspector.files.inputs import Inputs
from inspector.files.sources import Model, model_of, model_role, name_models

# A role's sources by name, and whether it was given as one single sample.
Listing = tuple[dict[str, Any], bool]


@dataclass(frozen=True, eq=False)
class Entry:
    """The sources of one sample, by role."""

    name: str
    sources: dict[str, Any]
    # For each role that a graph of many tiles serves: this tile's (i, j), if its name tells.
    shared: dict[str, tuple[int, int] | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Problem:
    """A sample that did not pair or load, and why."""

    name: str
    message: str
    # The one model that it concerns, where the others may still have their scores.
    model: str = ""


@dataclass(frozen=True, eq=False)
class Pairing:
    entries: list[Entry]
    problems: list[Problem]
    # How many samples there would be if all had paired.
    total: int
    models: tuple[str, ...]


@dataclass(eq=False)
class _Draft:
    """Samples under the names of the leading role's files, as the other roles join them."""

    entries: dict[str, Entry]
    models: tuple[str, ...]
    lead: str = "truth"
    is_single: bool = False
    # Predictions that have no truth.
    spare: list[Problem] = field(default_factory=list)

    def join(self, role: str, sources: dict[str, Any], is_single: bool) -> None:
        names = list(self.entries)
        matches = match_names(names, list(sources))
        tiles = _tiles(names, sources)
        leading = self.entries[names[0]].sources.get(self.lead)
        serves_all = is_single and (
            self.is_single or role == "valid" or (len(names) > 1 and _is_map(sources, leading))
        )
        for name, entry in self.entries.items():
            other, common_id = matches.get(name, (None, name))
            if name in tiles and other != name:
                city, entry.shared[role] = tiles[name]
                entry.sources[role] = sources[city]
            elif serves_all:
                entry.sources[role] = _first(sources)
                if not self.is_single:
                    entry.shared[role] = None
            elif other is not None:
                entry.sources[role] = sources[other]
                if model_of(role) in self.models[:1]:
                    self.entries[name] = replace(entry, name=common_id)
        if model_of(role) and not (self.is_single or serves_all or tiles):
            paired = {other for other, _ in matches.values()}
            self.spare += [
                Problem(name, f"{_describe(source, name)} has no truth.", model_of(role))
                for name, source in sources.items()
                if name not in paired
            ]


def pair(inputs: Inputs) -> Pairing:
    draft, roles = _from_table(inputs) if inputs.pairs else _from_names(inputs)
    entries = draft.entries
    problems = draft.spare
    total = len(entries)
    if inputs.ids is not None:
        entries, problems = _listed(entries, inputs)
        total = len(entries) + len(problems)
    needed = [role for role in roles if role != "image"]
    if inputs.missing == "empty":
        needed = [role for role in needed if not model_of(role)]
    usable = []
    incomplete = []
    for name, entry in entries.items():
        lacking = [role for role in needed if role not in entry.sources]
        shared = [role for role in lacking if not model_of(role)]
        # A sample that one model lacks is still scored for the others.
        if not lacking or (not shared and len(lacking) < len(draft.models)):
            usable.append(entry)
        for role in shared[:1] or lacking:
            where = _describe(entry.sources.get(draft.lead), name)
            if inputs.pairs:
                where += f" in {inputs.pairs}"
            message = f"{where} has no {_role_in_words(role, draft.models)}."
            incomplete.append(
                Problem(name if role in shared else entry.name, message, model_of(role))
            )
    absent = [
        model_of(role) for role in needed if not any(role in entry.sources for entry in usable)
    ]
    if absent:
        causes = [problem for problem in incomplete if not usable or problem.model in absent]
        advice = "" if inputs.pairs else "; where names do not pair, list the files with `pairs`"
        cause = (causes or problems)[0].message.removesuffix(".")
        raise InputError(f"No sample is complete: {cause}{advice}.")
    if len({entry.name for entry in usable}) < len(usable):
        raise InputError(f"Two files of {inputs.pairs or inputs.truth} have the same id.")
    return Pairing(usable, problems + incomplete, total, draft.models)


def _role_in_words(role: str, models: tuple[str, ...]) -> str:
    if model_of(role):
        return role if len(models) > 1 else "prediction"
    return role if role == "truth" else f"`{role}` file"


def _sources(inputs: Inputs, columns: Container[str] = ()) -> dict[str, Any]:
    """By role. Where the table of pairs has a column for a role, its name stands for the source."""

    def source(name: str) -> Any:
        column = name.replace("_", "")
        return column if column in columns else getattr(inputs, name)

    first = [] if source("prediction") is None else [Model("", source("prediction"))]
    further = [Model("", "compare")] if "compare" in columns else []
    if not first and not inputs.models and (further or inputs.compare):
        raise InputError("`compare` is a further prediction; give the first with `prediction`.")
    models = name_models([*first, *inputs.models, *further, *inputs.compare])
    found = {"truth": source("truth")} | {model_role(name): own for name, own in models.items()}
    found |= {name: source(name) for name in ("image", "truth_graph", "valid")}
    return {role: own for role, own in found.items() if own is not None}


def _models(roles: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(model_of, roles)))


def _from_names(inputs: Inputs) -> tuple[_Draft, list[str]]:
    if inputs.truth is None:
        raise InputError("Give the ground truth with `truth`, a folder, or `pairs`.")
    roles = {role: samples_of(source) for role, source in _sources(inputs).items()}
    lead = _lead(roles)
    leading, is_single = roles[lead]
    entries = {
        name: Entry(name, {lead: leading[name]}) for name in sorted(leading, key=natural_order)
    }
    draft = _Draft(entries, _models(roles), lead, is_single)
    for role in (role for role in roles if role != lead):
        draft.join(role, *roles[role])
    return draft, list(roles)


def _lead(roles: dict[str, Listing]) -> str:
    """The role that has one file for each sample: the truth, unless it is a map of many tiles."""
    first = next(filter(model_of, roles), None)
    if first is None:
        return "truth"
    truths, is_single = roles["truth"]
    predictions = roles[first][0]
    is_map = is_single and len(predictions) > 1 and _is_map(truths, _first(predictions))
    return first if is_map or _tiles(list(predictions), truths) else "truth"


def _is_map(sources: dict[str, Any], other: Any) -> bool:
    """One GeoJSON can serve many rasters, as each knows where it lies."""
    source = _first(sources)
    is_geojson = isinstance(source, Path) and source.suffix.lower() in (".geojson", ".json")
    return is_geojson and not is_graph(other)


def _tiles(names: list[str], sources: dict[str, Any]) -> dict[str, tuple[str, tuple[int, int]]]:
    return match_tiles(names, [name for name, source in sources.items() if is_graph(source)])


def _first(sources: dict[str, Any]) -> Any:
    return next(iter(sources.values()))


def _describe(source: Any, name: str) -> str:
    return str(source) if isinstance(source, Path) else f"Sample {name}"


def _from_table(inputs: Inputs) -> tuple[_Draft, list[str]]:
    """The rows of `pairs`. Roles that it has no column for join by name."""
    path = inputs.pairs
    assert path is not None
    table = parse_table(path, read_text(path), "truth")
    if not table:
        raise InputError(f"{path} needs a header with truth, prediction and maybe image, and rows.")
    roles = _sources(inputs, table[0][1])
    columns = {role: column for role, column in roles.items() if isinstance(column, str)}
    draft = _Draft({}, _models(roles))
    for line, cells in table:
        sources = {role: _located(cells[key], path) for role, key in columns.items() if cells[key]}
        name = cells.get("name") or (sources["truth"].stem if "truth" in sources else "")
        if not name or name in draft.entries:
            name = f"{name} (line {line})".lstrip()
        draft.entries[name] = Entry(name, sources)
    for role in (role for role in roles if role not in columns):
        draft.join(role, *samples_of(roles[role]))
    return draft, list(roles)


def _located(cell: str, table: Path) -> Path:
    """Relative to the table, or if it is only there, to the working folder."""
    path = Path(cell.replace("\\", "/"))
    beside = table.parent / path
    return path.absolute() if not os.path.exists(beside) and os.path.exists(path) else beside  # noqa: PTH110


def _listed(entries: dict[str, Entry], inputs: Inputs) -> tuple[dict[str, Entry], list[Problem]]:
    """The entries that `ids` names, by id or by any of their files; and the names that fit none."""
    known = bare_ids(entries)
    for name, entry in entries.items():
        own = (source for role, source in entry.sources.items() if role not in entry.shared)
        known |= {key_of(source.stem): name for source in own if isinstance(source, Path)}
    known |= {key_of(entry.name): name for name, entry in entries.items()}
    known |= {key_of(name): name for name in entries}
    chosen = set()
    problems = []
    for line in _id_lines(inputs):
        if found := [known[key] for key in map(key_of, _spellings(line)) if key in known]:
            chosen.add(found[0])
        elif re.sub(r"[\W_]", "", line).lower() not in ("id", "ids", "imageid", "name", "filename"):
            problems.append(Problem(line, f"{line!r} is listed in `ids` but has no truth."))
    if not chosen and not problems:
        raise InputError(f"`ids` {inputs.ids} lists no samples.")
    return {name: entry for name, entry in entries.items() if name in chosen}, problems


def _id_lines(inputs: Inputs) -> list[str]:
    lines = inputs.ids
    if isinstance(lines, Path):
        # The name of a PASCAL VOC split will do.
        truth = Path(str(inputs.truth))
        splits = [
            home / "ImageSets/Segmentation" / f"{lines.stem}.txt" for home in (truth, truth.parent)
        ]
        lines = read_text(next(filter(os.path.isfile, [lines, *splits]), lines)).splitlines()
    stripped = dict.fromkeys(str(line).strip().strip(',;"\t').strip() for line in lines)
    return [line for line in stripped if line and not line.startswith("#")]


def _spellings(line: str) -> list[str]:
    """Lists also come as paths, as an id and a flag, and as a photo's and a label's path."""
    first, *others = re.split(r"[\s,;]+", line)
    words = [line, first, *(word for word in others if re.search(r"[/\\.]", word))]
    return [form for word in words for form in (word, Path(word.replace("\\", "/")).stem)]
