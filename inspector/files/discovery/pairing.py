"""Which files belong together. Files pair by name, never by order."""

from __future__ import annotations

import os
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.files.discovery.batches import split_batches
from inspector.files.discovery.listing import Listing, convention_of, list_samples
from inspector.files.discovery.names import (
    match_names,
    match_tiles,
    natural_order,
)
from inspector.files.discovery.subsets import listed_names
from inspector.files.formats.graphs import is_graph
from inspector.files.formats.registry import is_labelme, is_map
from inspector.files.formats.text import parse_table, read_text
from inspector.files.inputs import Inputs
from inspector.files.side_options import SideOptions
from inspector.files.sources import Model, model_of, model_role, name_models

_NO_TRUTH = "no truth"


@dataclass(frozen=True, eq=False)
class Entry:
    """The sources of one sample, by role."""

    # What its files' names have in common, which depends on the predictions.
    name: str
    # By which a review knows it: its truth's place among the labels, however those were named.
    id: str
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
    # What many samples may have in common, so that one line can tell of them all.
    cause: str = ""


@dataclass(frozen=True, eq=False)
class Pairing:
    entries: list[Entry]
    problems: list[Problem]
    # How many samples there would be if all had paired.
    total: int
    models: tuple[str, ...]
    # Every file that was listed, whether it paired or not.
    paths: set[Path]
    # The data set that the truth's names tell of.
    convention: str | None
    # Every sample that has a truth, complete or not; and the real folder or file that holds them.
    labelled: list[Entry]
    truth_root: Path | None


@dataclass(eq=False)
class _Draft:
    """Samples under the names of the leading role's files, as the other roles join them."""

    entries: dict[str, Entry]
    models: tuple[str, ...]
    lead: str = "truth"
    is_single: bool = False
    # Predictions that have no truth.
    spare: list[Problem] = field(default_factory=list)
    paths: set[Path] = field(default_factory=set)

    def join(self, role: str, listing: Listing) -> None:
        self.paths.update(listing.paths)
        sources = listing.samples
        names = list(self.entries)
        matches = match_names(names, list(sources))
        tiles = _tiles(names, sources)
        leading = self.entries[names[0]].sources.get(self.lead)
        serves_all = listing.is_single and (
            self.is_single
            or role == "valid"
            or (len(names) > 1 and _is_one_map(listing.first, leading))
        )
        for name, entry in self.entries.items():
            other, common_id = matches.get(name, (None, name))
            if name in tiles and other != name:
                city, entry.shared[role] = tiles[name]
                entry.sources[role] = sources[city]
            elif serves_all:
                entry.sources[role] = listing.first
                if not self.is_single:
                    entry.shared[role] = None
            elif other is not None:
                entry.sources[role] = sources[other]
                if model_of(role) in self.models[:1]:
                    self.entries[name] = replace(entry, name=common_id)
        if model_of(role) and not (self.is_single or serves_all or tiles):
            paired = {other for other, _ in matches.values()}
            self.spare += [
                Problem(name, f"{_describe(source, name)} has no truth.", model_of(role), _NO_TRUTH)
                for name, source in sources.items()
                if name not in paired
            ]


def pair(inputs: Inputs) -> Pairing:
    draft, roles = _from_table(inputs) if inputs.pairs else _from_names(inputs)
    root = _give_ids(draft.entries)
    entries = draft.entries
    problems = draft.spare
    total = len(entries)
    if inputs.ids is not None:
        own_files = {name: _own_names(entry) for name, entry in entries.items()}
        chosen, unknown = listed_names(own_files, inputs)
        entries = {name: entry for name, entry in entries.items() if name in chosen}
        problems = [
            Problem(line, f"{line!r} is listed in `ids` but has no truth.", cause=_NO_TRUTH)
            for line in unknown
        ]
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
            cause = f"no {_role_in_words(role, draft.models)}"
            message = f"{where} has {cause}."
            if model_of(role) and any(_is_yolo(own.sources.get(role)) for own in usable[:1]):
                message += ' YOLO writes no file where it finds nothing: `missing="empty"`.'
            own_name = name if role in shared else entry.name
            incomplete.append(Problem(own_name, message, model_of(role), cause))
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
    convention = convention_of(usable[0].sources["truth"])
    labelled = [entry for entry in draft.entries.values() if "truth" in entry.sources]
    problems += incomplete
    return Pairing(usable, problems, total, draft.models, draft.paths, convention, labelled, root)


def _give_ids(entries: dict[str, Entry]) -> Path | None:
    """Returns the root that they count from. Samples that share a file keep their names."""
    truths = {name: e.sources["truth"] for name, e in entries.items() if "truth" in e.sources}
    files = {name: getattr(source, "path", source) for name, source in truths.items()}
    if not files or not all(isinstance(file, Path) for file in files.values()):
        return None
    if any(files[name] is not truths[name] or "truth" in entries[name].shared for name in truths):
        return Path(os.path.commonpath([os.path.realpath(file) for file in set(files.values())]))
    real = {folder: os.path.realpath(folder) for folder in {file.parent for file in files.values()}}
    root = Path(os.path.commonpath(list(real.values())))
    within = {folder: Path(own).relative_to(root).parts for folder, own in real.items()}
    for name, file in files.items():
        entries[name] = replace(entries[name], id="/".join([*within[file.parent], file.stem]))
    return root


def _is_yolo(source: Any) -> bool:
    return isinstance(source, Path) and source.suffix.lower() == ".txt"


def _own_names(entry: Entry) -> list[str]:
    own = (source for role, source in entry.sources.items() if role not in entry.shared)
    return [*(source.stem for source in own if isinstance(source, Path)), entry.name]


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
    sources = split_batches(_sources(inputs), inputs.first_axis)
    roles: dict[str, Listing] = {}
    for role, source in sources.items():
        options = SideOptions.of(role, inputs, _models(sources))
        roles[role] = list_samples(source, options, roles["truth"].samples if roles else None)
    lead = _lead(roles)
    leading = roles[lead].samples
    entries = {
        name: Entry(name, name, {lead: leading[name]})
        for name in sorted(leading, key=natural_order)
    }
    draft = _Draft(entries, _models(roles), lead, roles[lead].is_single)
    draft.paths.update(roles[lead].paths)
    for role in (role for role in roles if role != lead):
        draft.join(role, roles[role])
    return draft, list(roles)


def _lead(roles: dict[str, Listing]) -> str:
    """The role that has one file for each sample: the truth, unless it is a map of many tiles."""
    first = next(filter(model_of, roles), None)
    if first is None:
        return "truth"
    truths = roles["truth"]
    names = list(roles[first].samples)
    is_map = truths.is_single and len(names) > 1 and _is_one_map(truths.first, roles[first].first)
    return first if is_map or _tiles(names, truths.samples) else "truth"


def _is_one_map(source: Any, other: Any) -> bool:
    """One map of shapes can serve many rasters, as each knows where it lies."""
    return is_map(source) and not is_labelme(source) and not (is_graph(other) or is_map(other))


def _tiles(names: list[str], sources: dict[str, Any]) -> dict[str, tuple[str, tuple[int, int]]]:
    return match_tiles(names, [name for name, source in sources.items() if is_graph(source)])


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
        draft.entries[name] = Entry(name, name, sources)
        draft.paths.update(sources.values())
    for role in (role for role in roles if role not in columns):
        draft.join(role, list_samples(roles[role], SideOptions.of(role, inputs, draft.models)))
    return draft, list(roles)


def _located(cell: str, table: Path) -> Path:
    """Relative to the table, or if it is only there, to the working folder."""
    path = Path(cell.replace("\\", "/"))
    beside = table.parent / path
    return path.absolute() if not os.path.exists(beside) and os.path.exists(path) else beside  # noqa: PTH110
