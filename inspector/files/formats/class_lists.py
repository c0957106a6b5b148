"""Files of class names."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import Classes, Colour
from inspector.core.words import bare_word
from inspector.files.conventions import CONVENTIONS
from inspector.files.formats.text import parse_table, read_json, read_text

_VOID_NAMES = ("void", "ignore", "__ignore__")
_COLUMNS = {
    "name": ("name", "classname", "class", "label"),
    "id": ("id", "classid", "labelid", "index", "value", "pixelvalue"),
    "colour": ("colour", "color", "rgb", "hex"),
}
# Keys under which JSON files keep their classes.
_WRAPPERS = ("id2label", "classes", "labels", "categories", "names")

_GAP = r"[\s,;:]++"
_RGB = rf"\d{{1,3}}{_GAP}\d{{1,3}}{_GAP}\d{{1,3}}"
_COLOUR = rf"(?P<colour>#\w{{6}}|{_RGB})"
_NAME = r"(?P<name>[^\s,;:].{0,200}?)"
# Lines with no header: CamVid's "r g b name", "id name colour", and CVAT's "name:r,g,b::".
_LINES = (
    rf"(?P<colour>{_RGB}){_GAP}(?=\D){_NAME}",
    rf"(?P<id>-?\d+){_GAP}{_NAME}(?:{_GAP}{_COLOUR})?",
    rf"{_NAME}{_GAP}{_COLOUR}:*",
)

# Name, id and colour as the file gives them; the last two may be empty.
Row = tuple[str, str, str]


def read_classes(source: Any) -> Classes | None:
    """From a data set's name, a file, a list of names, or a mapping between ids and names."""
    if source is None:
        return None
    if isinstance(source, str):
        return CONVENTIONS[source].classes
    if not isinstance(source, Path):
        return _classes("classes", _rows_of(source, "classes"))
    if source.suffix.lower() in (".yaml", ".yml"):
        return _of_yolo(source)
    if source.suffix.lower() == ".json":
        return _classes(str(source), _rows_of(read_json(source), str(source)))
    return _classes(str(source), _rows_of_text(source))


def with_background(listed: Classes) -> Classes:
    """Each class one id higher, for a list that starts with an object."""
    names = {0: "background"} | {i + 1: name for i, name in listed.names.items() if i >= 0}
    colours = {i + 1: colour for i, colour in listed.colours.items() if i in listed.ids}
    ids = (0, *(i + 1 for i in listed.ids))
    void = {i + 1 if i + 1 in names else i for i in listed.void if i >= 0} - set(ids)
    return Classes(ids, names, colours, frozenset(void))


def _of_yolo(path: Path) -> Classes:
    """YOLO's data.yaml, whose class 0 is an object."""
    import yaml

    try:
        # Every value stays text, so that a class called "no" does not become False.
        document = yaml.load(read_text(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"; the fault is at line {mark.line + 1}" if mark else ""
        raise InputError(f"{path} is not valid YAML{place}.") from None
    names = document.get("names") if isinstance(document, dict) else None
    values = names.values() if isinstance(names, dict) else names
    if not isinstance(names, dict | list) or not all(
        isinstance(name, str) for name in values or ()
    ):
        raise InputError(f'{path} needs "names": a list of the classes, or their names by id.')
    listed = _classes(str(path), _rows_of(names, str(path)))
    return listed if listed.is_zero_background and 0 in listed.ids else with_background(listed)


def _rows_of(listing: Any, name: str) -> list[Row]:
    if isinstance(listing, Mapping):
        for key in _WRAPPERS:
            if isinstance(listing.get(key), Mapping | list):
                return _rows_of(listing[key], name)
        return [_row_of_item(str(key), value) for key, value in listing.items()]
    if not isinstance(listing, list | tuple):
        raise InputError(f"{name} must list the class names, or map ids to names.")
    return [_row(entry if isinstance(entry, Mapping) else {"name": entry}) for entry in listing]


def _row_of_item(key: str, value: Any) -> Row:
    """An id with a name, a name with an id or a colour, or either with a record."""
    first, other = ("name", "id") if _whole(key) is None else ("id", "name")
    if isinstance(value, Mapping):
        return _row({first: key, **value})
    is_colour = isinstance(value, list | tuple) or str(value).startswith("#")
    return _row({"name": key, first: key, "colour" if is_colour else other: value})


def _row(record: Mapping[Any, Any]) -> Row:
    cells = {bare_word(str(key)): str(value) for key, value in record.items()}
    name, number, colour = (
        next((cells[alias] for alias in aliases if alias in cells), "")
        for aliases in _COLUMNS.values()
    )
    bands = [cells.get(band) or cells.get(band[0], "") for band in ("red", "green", "blue")]
    return " ".join(name.split()), number, colour or " ".join(bands).strip()


def _rows_of_text(path: Path) -> list[Row]:
    text = read_text(path)
    lines = [line.strip(" \t\xa0,;") for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    if len(lines) > 1 and bare_word(lines[0]) in _COLUMNS["id"] and _whole(lines[1]) is not None:
        raise InputError(f"{path} has a column of ids alone; add one of names.")
    for column in _COLUMNS["name"]:
        table = parse_table(path, text, column)
        if table == [] and len(lines) == 1:
            return []
        if table and _is_header(table[0][1].keys() - {""}, is_first=len(table) >= len(lines) - 1):
            return _rows_of_table(path, [cells for _, cells in table])
    return [_row_of_line(path, line) for line in lines]


def _is_header(columns: set[str], is_first: bool) -> bool:
    """A class may be called "label" too: it then has numbers beside it, or classes above it."""
    return not any(map(str.isdecimal, columns)) and (len(columns) > 1 or is_first)


def _rows_of_table(path: Path, records: list[dict[str, str]]) -> list[Row]:
    rows = [_row(record) for record in records]
    unknown = records[0].keys() - {"", "r", "g", "b", "red", "green", "blue", *_COLUMNS["colour"]}
    if any(number for _, number, _ in rows):
        return rows
    for column in sorted(unknown):
        if all(_whole(record[column]) is not None for record in records):
            raise InputError(f"{path} has numbers under {column!r}; if they are ids, name it id.")
    return rows


def _row_of_line(path: Path, line: str) -> Row:
    for pattern in _LINES:
        if found := re.fullmatch(pattern, line):
            cells = found.groupdict("")
            return cells["name"].strip('"'), cells.get("id", ""), cells.get("colour", "")
    if re.search(r"[,;\t]\s*[-#]?\d|\x00", line):
        raise InputError(f"{path} has columns but no header; name them id, name and colour.")
    return line.strip('"'), "", ""


def _whole(text: str) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"\+?(-?\d{1,9})(\.0*)?", text)) else None


def _colour(text: str, source: str) -> Colour:
    bands = [int(band) for band in re.findall(r"(?<![.\d])\d{1,9}", text)]
    if re.fullmatch(r"#?[0-9a-fA-F]{6}", text):
        bands = list(bytes.fromhex(text[-6:]))
    if len(bands) != 3 or max(bands) > 255 or re.search(r"\.\d*[1-9]", text):
        raise InputError(f"{source}: {text!r} is no colour; write #rrggbb or three numbers to 255.")
    return bands[0], bands[1], bands[2]


def _classes(source: str, rows: list[Row]) -> Classes:
    names: dict[int, str] = {}
    colours: dict[int, Colour] = {}
    # labelme lists its void first, as −1.
    first = -1 if rows and rows[0][0] == "__ignore__" else 0
    is_numbered = any(row[1] for row in rows)
    for position, (name, number, colour) in enumerate(rows, first):
        class_id = _whole(number) if is_numbered else position
        if class_id is None or class_id in names or not name:
            raise InputError(
                f"{source}: each class needs a name and a whole id of its own: {name!r}."
            )
        names[class_id] = name
        if colour:
            colours[class_id] = _colour(colour, source)
    void = frozenset(i for i, name in names.items() if name.lower() in _VOID_NAMES)
    ids = tuple(sorted(names.keys() - void))
    if not 0 < len(ids) <= limits.CLASSES:
        raise InputError(f"{source} must list from 1 to {limits.CLASSES} classes, not {len(ids)}.")
    return Classes(ids, names, colours, void)
