"""Which files belong together. Files pair by name, never by order."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.words import first_few
from inspector.files.discovery.batches import split_batches
from inspector.files.discovery.listing import Listing, convention_of, list_samples
from inspector.files.discovery.names import match_names, match_tiles, natural_order
from inspector.files.discovery.subsets import listed_names
from inspector.files.formats.graphs import is_graph
from inspector.files.formats.registry import is_labelme, is_map
from inspector.files.formats.text import parse_table, read_text
from inspector.files.inputs import Inputs
from inspector.files.side_options import SideOptions
from inspector.files.sources import Model, ModelRole, Role, model_of, name_models

_NO_TRUTH = "no truth"


@dataclass(frozen=True, eq=False)
class Entry:
    """The sources of one sample, by role."""

    # What its files' names have in common, which depends on the predictions.
    name: str
    # By which a review knows it: its truth's place among the labels, however those were named.
    id: str
    sources: dict[Role, Any]
    # For each role that a graph of many tiles serves: this tile's (i, j), if its name tells.
    shared: dict[Role, tuple[int, int] | None] = field(default_factory=dict)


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
    # The samples that were asked for, but that no model has.
    unpredicted: list[Entry]
    notices: tuple[str, ...]


@dataclass(eq=False)
class _Draft:
    """Samples under the names of the leading role's files, as the other roles join them."""

    entries: dict[str, Entry]
    # By role, its source; in a table of pairs, its column.
    roles: dict[Role, Any]
    lead: Role = "truth"
    is_single: bool = False
    # Predictions that have no truth.
    unpaired: list[Problem] = field(default_factory=list)
    # The same, where only a part of a model's files was asked for.
    unused: list[Problem] = field(default_factory=list)
    # By role, the name of one of its samples.
    examples: dict[Role, str] = field(default_factory=dict)
    paths: set[Path] = field(default_factory=set)

    @property
    def models(self) -> tuple[str, ...]:
        return _models(self.roles)

    def join(self, role: Role, listing: Listing) -> None:
        self.paths.update(listing.paths)
        sources = listing.samples
        self.examples[role] = min(sources, key=natural_order)
        matches = match_names(list(self.entries), list(sources))
        tiles = _tiles(list(self.entries), sources)
        serves_all = self._is_for_all(role, listing)
        used = set()
        for name, entry in self.entries.items():
            other, common_id = matches.get(name, (None, name))
            if name in tiles and other != name:
                other, entry.shared[role] = tiles[name]
            elif serves_all:
                other = next(iter(sources))
                if not self.is_single:
                    entry.shared[role] = None
            elif other is not None and model_of(role) in self.models[:1]:
                self.entries[name] = replace(entry, name=common_id)
            if other is not None:
                entry.sources[role] = sources[other]
                used.add(other)
        if model := model_of(role):
            (self.unused if self.is_single or tiles else self.unpaired).extend(
                Problem(name, f"{_describe(source, name)} has no truth.", model, _NO_TRUTH)
                for name, source in sources.items()
                if name not in used
            )

    def _is_for_all(self, role: Role, listing: Listing) -> bool:
        """Whether one file serves every sample, whatever its name."""
        if not listing.is_single:
            return False
        if self.is_single or role == "valid":
            return True
        leading = next(iter(self.entries.values())).sources.get(self.lead)
        return len(self.entries) > 1 and _is_one_map(listing.first, leading)


def pair(inputs: Inputs) -> Pairing:
    draft = _from_table(inputs) if inputs.pairs else _from_names(inputs)
    root = _give_ids(draft.entries)
    for name, entry in draft.entries.items():
        draft.entries[name] = replace(entry, name=unicodedata.normalize("NFC", entry.name))
    entries, problems, unused = draft.entries, draft.unpaired, draft.unused
    total = len(entries)
    if inputs.ids is not None:
        entries, problems = _listed_in_ids(entries, inputs)
        total = len(entries) + len(problems)
        listed = {problem.name for problem in problems}
        unused = unused + [problem for problem in draft.unpaired if problem.name not in listed]
    usable, incomplete = _complete(entries, draft, inputs)
    _check_every_role_pairs(usable, incomplete or problems, draft, inputs)
    if len({entry.name for entry in usable}) < len(usable):
        raise InputError(f"Two files of {inputs.pairs or inputs.truth} have the same id.")
    labelled = [entry for entry in draft.entries.values() if "truth" in entry.sources]
    unscored = set(entries.values()) - set(usable)
    return Pairing(
        usable,
        problems + incomplete,
        total,
        draft.models,
        draft.paths,
        convention_of(usable[0].sources["truth"]),
        labelled,
        root,
        [_truth_alone(entry) for entry in labelled if entry in unscored],
        _notices_of(unused),
    )


def _listed_in_ids(
    entries: dict[str, Entry], inputs: Inputs
) -> tuple[dict[str, Entry], list[Problem]]:
    chosen, unknown = listed_names({name: _names_of(e) for name, e in entries.items()}, inputs)
    problems = [
        Problem(line, f"{line!r} is listed in `ids` but has no truth.", cause=_NO_TRUTH)
        for line in unknown
    ]
    return {name: entry for name, entry in entries.items() if name in chosen}, problems


def _needed_roles(draft: _Draft, inputs: Inputs) -> list[Role]:
    roles = [role for role in draft.roles if role != "image"]
    return [role for role in roles if not model_of(role) or inputs.missing != "empty"]


def _complete(
    entries: dict[str, Entry], draft: _Draft, inputs: Inputs
) -> tuple[list[Entry], list[Problem]]:
    """The samples that can be scored, and what each sample lacks."""
    needed = _needed_roles(draft, inputs)
    usable: list[Entry] = []
    problems = []
    for name, entry in entries.items():
        lacking = [role for role in needed if role not in entry.sources]
        common = [role for role in lacking if not model_of(role)]
        # A sample that one model lacks is still scored for the others.
        if not lacking or (not common and len(lacking) < len(draft.models)):
            usable.append(entry)
        for role in common[:1] or lacking:
            where = _describe(entry.sources.get(draft.lead), name)
            if inputs.pairs:
                where += f" in {inputs.pairs}"
            cause = f"no {_role_in_words(role, draft.models)}"
            message = f"{where} has {cause}."
            if model_of(role) and _is_yolo(role, usable or entries.values()):
                message += ' YOLO writes no file where it finds nothing: `missing="empty"`.'
            problems.append(Problem(name if common else entry.name, message, model_of(role), cause))
    return usable, problems


def _check_every_role_pairs(
    usable: list[Entry], problems: list[Problem], draft: _Draft, inputs: Inputs
) -> None:
    """With `missing="empty"` too: a model none of whose files pairs has not predicted nothing."""
    unpaired = {problem.model for problem in draft.unpaired}
    roles = [*_needed_roles(draft, inputs), *map(ModelRole, sorted(unpaired))]
    absent = [role for role in roles if not any(role in entry.sources for entry in usable)]
    if not absent:
        return
    for role in draft.examples:
        has_paired = any(role in entry.sources for entry in draft.entries.values())
        if role in absent and not (has_paired or inputs.pairs):
            raise InputError(_why_no_names_pair(role, draft))
    models = [model_of(role) for role in absent]
    causes = [p for p in problems + draft.unpaired if not usable or p.model in models]
    raise InputError(f"No sample is complete: {(causes or problems)[0].message}")


def _why_no_names_pair(role: Role, draft: _Draft) -> str:
    sides = []
    for side in (draft.lead, role):
        source = draft.roles[side]
        place = f" in {source}" if isinstance(source, Path) else ""
        sides.append(
            f"the {_role_in_words(side, draft.models)}{place} has {draft.examples[side]!r}"
        )
    return (
        f"No sample is complete, because the names do not pair: {sides[0]}, and {sides[1]}. List "
        "the files with `pairs`."
    )


def _truth_alone(entry: Entry) -> Entry:
    return replace(entry, sources={r: s for r, s in entry.sources.items() if not model_of(r)})


def _notices_of(unused: list[Problem]) -> tuple[str, ...]:
    names = list(dict.fromkeys(problem.name for problem in unused))
    if not names:
        return ()
    return (f"These predictions have no truth, and are not scored: {first_few(names)}.",)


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
    within = {folder: Path(path).relative_to(root).parts for folder, path in real.items()}
    for name, file in files.items():
        entries[name] = replace(entries[name], id="/".join([*within[file.parent], file.stem]))
    return root


def _is_yolo(role: Role, entries: Iterable[Entry]) -> bool:
    source = next(iter(entries)).sources.get(role)
    return isinstance(source, Path) and source.suffix.lower() == ".txt"


def _names_of(entry: Entry) -> list[str]:
    sources = (source for role, source in entry.sources.items() if role not in entry.shared)
    return [*(source.stem for source in sources if isinstance(source, Path)), entry.name]


def _role_in_words(role: Role, models: tuple[str, ...]) -> str:
    if model_of(role):
        return str(role) if len(models) > 1 else "prediction"
    return "truth" if role == "truth" else f"`{role}` file"


def _sources(inputs: Inputs, columns: Container[str] = ()) -> dict[Role, Any]:
    """By role. Where the table of pairs has a column for a role, its name stands for the source."""

    def source(name: str) -> Any:
        column = name.replace("_", "")
        return column if column in columns else getattr(inputs, name)

    first = [] if source("prediction") is None else [Model("", source("prediction"))]
    further = [Model("", "compare")] if "compare" in columns else []
    if not first and not inputs.models and (further or inputs.compare):
        raise InputError("`compare` is a further prediction; give the first with `prediction`.")
    models = name_models([*first, *inputs.models, *further, *inputs.compare])
    found: dict[Role, Any] = {"truth": source("truth")}
    found |= {ModelRole(name): given for name, given in models.items()}
    found |= {name: source(name) for name in ("image", "truth_graph", "valid")}
    return {role: given for role, given in found.items() if given is not None}


def _models(roles: Iterable[Role]) -> tuple[str, ...]:
    return tuple(filter(None, map(model_of, roles)))


def _from_names(inputs: Inputs) -> _Draft:
    if inputs.truth is None:
        raise InputError("Give the ground truth with `truth`, a folder, or `pairs`.")
    sources = split_batches(_sources(inputs), inputs.first_axis)
    listings: dict[Role, Listing] = {}
    for role, source in sources.items():
        options = SideOptions.of(role, inputs, _models(sources))
        truths = listings["truth"].samples if listings else None
        listings[role] = list_samples(source, options, truths)
    lead = _lead(listings)
    leading = listings.pop(lead)
    names = sorted(leading.samples, key=natural_order)
    entries = {name: Entry(name, name, {lead: leading.samples[name]}) for name in names}
    draft = _Draft(entries, sources, lead, leading.is_single, examples={lead: names[0]})
    draft.paths.update(leading.paths)
    for role, listing in listings.items():
        draft.join(role, listing)
    return draft


def _lead(roles: dict[Role, Listing]) -> Role:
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


def _from_table(inputs: Inputs) -> _Draft:
    """The rows of `pairs`. Roles that it has no column for join by name."""
    path = inputs.pairs
    assert path is not None
    table = parse_table(path, read_text(path), "truth")
    if not table:
        raise InputError(f"{path} needs a header with truth, prediction and maybe image, and rows.")
    roles = _sources(inputs, table[0][1])
    columns = {role: column for role, column in roles.items() if isinstance(column, str)}
    draft = _Draft({}, roles)
    for line, cells in table:
        sources = {role: _located(cells[key], path) for role, key in columns.items() if cells[key]}
        name = cells.get("name") or (sources["truth"].stem if "truth" in sources else "")
        if not name or name in draft.entries:
            name = f"{name} (line {line})".lstrip()
        draft.entries[name] = Entry(name, name, sources)
        draft.paths.update(sources.values())
    for role in (role for role in roles if role not in columns):
        draft.join(role, list_samples(roles[role], SideOptions.of(role, inputs, draft.models)))
    return draft


def _located(cell: str, table: Path) -> Path:
    """Relative to the table, or if it is only there, to the working folder."""
    text = cell.replace("\\", "/")
    # The table and the disk may write an accent in different ways.
    forms = [text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)]
    places = [home / form for home in (table.parent, Path.cwd()) for form in forms]
    return next(filter(os.path.exists, places), places[0])
