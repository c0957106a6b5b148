"""Files of class names, and the PASCAL VOC classes."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import Classes, Colour
from inspector.files.text import parse_table, read_json, read_text

_VOC_NAMES = (
    "background aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse "
    "motorbike person pottedplant sheep sofa train tvmonitor"
)
_VOID_NAMES = ("void", "ignore", "__ignore__")
_COLUMNS = {
    "name": ("name", "classname", "class", "label"),
    "id": ("id", "classid", "index", "value"),
    "colour": ("colour", "color", "rgb"),
}

# Name, id and colour as the file gives them; the last two may be empty.
Row = tuple[str, str, str]


def voc_colour(class_id: int) -> Colour:
    """The id's bits, dealt out to red, green and blue from the top."""
    red, green, blue = (
        sum((class_id >> 3 * place + band & 1) << 7 - place for place in range(3))
        for band in range(3)
    )
    return red, green, blue


def read_classes(source: Any) -> Classes | None:
    """From `voc`, a file, a list of names, or a mapping between ids and names."""
    if source is None:
        return None
    if str(source).lower() == "voc":
        names = dict(enumerate(_VOC_NAMES.split()))
        colours = {i: voc_colour(i) for i in (*names, 255)}
        return Classes(tuple(names), names, colours, frozenset({255}))
    if not isinstance(source, Path):
        return _classes("classes", _rows_of(source, "classes"))
    if source.suffix.lower() == ".json":
        return _classes(str(source), _rows_of(read_json(source), str(source)))
    return _classes(str(source), _rows_of_text(source))


def _rows_of(listing: Any, name: str) -> list[Row]:
    if isinstance(listing, Mapping):
        pairs = [(str(key), str(value)) for key, value in listing.items()]
        return [(b, a, "") if _whole(a) is not None else (a, b, "") for a, b in pairs]
    if not isinstance(listing, list | tuple):
        raise InputError(f"{name} must list the class names, or map ids to names.")
    cells = (entry if isinstance(entry, Mapping) else {"name": entry} for entry in listing)
    return [_row({str(key).lower(): str(value) for key, value in c.items()}) for c in cells]


def _row(cells: dict[str, str]) -> Row:
    name, number, colour = (
        next((cells[alias] for alias in aliases if alias in cells), "")
        for aliases in _COLUMNS.values()
    )
    bands = [cells.get(band) or cells.get(band[0], "") for band in ("red", "green", "blue")]
    return name, number, colour or " ".join(bands).strip()


def _rows_of_text(path: Path) -> list[Row]:
    text = read_text(path)
    for column in _COLUMNS["name"]:
        if (table := parse_table(path, text, column)) is not None:
            return [_row(cells) for _, cells in table]
    rows = []
    for line in filter(None, (line.strip(" \t\xa0,;") for line in text.splitlines())):
        if numbered := re.fullmatch(r"(-?\d+)\s*[\s,;:]\s*(.+?)(?:[\s,;]+(#\w{6}))?", line):
            rows.append((numbered[2], numbered[1], numbered[3] or ""))
        elif re.search(r"[,;\t]\s*[-#]?\d|\x00", line):
            raise InputError(f"{path} has columns but no header; name them id, name and colour.")
        elif not line.startswith("#"):
            rows.append((line, "", ""))
    return rows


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
