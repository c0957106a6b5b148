"""Small text files and tables."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.words import bare_word

# How far down a header is looked for.
_TITLE_ROWS = 20


@contextmanager
def file_errors(path: Path, most: float = float("inf")) -> Iterator[None]:
    """Checks that a file is there and not too large, and names it if it cannot be read."""
    try:
        if not path.is_file():
            raise InputError(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        if path.stat().st_size > most:
            raise InputError(f"{path} is larger than the limit of {most / 2**20:.0f} MB.")
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except MemoryError:
        raise InputError(f"{path} does not fit in memory.") from None


def read_text(path: Path, most: int = limits.TEXT_FILE_BYTES) -> str:
    with file_errors(path, most):
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8.") from None


def read_json(path: Path, most: int = limits.TEXT_FILE_BYTES) -> Any:
    text = read_text(path, most)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{path} is not valid JSON; the fault is at {place}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not valid JSON: it is too deep, or a number is too long."
        ) from None


def parse_table(path: Path, text: str, *required: str) -> list[tuple[int, dict[str, str]]] | None:
    """The rows under the header that has the `required` columns, with their line numbers.

    Column names are compared in lower case, letters and digits only. None if no header fits.
    """
    # A road's WKT can be longer than csv's limit, which is the whole process's.
    usual_limit = csv.field_size_limit(2**31 - 1)
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for row in islice(reader, _TITLE_ROWS):
                header = [bare_word(cell) for cell in row]
                if not set(required) <= set(header):
                    continue
                if twice := [name for name in header if name and header.count(name) > 1]:
                    raise InputError(f"{path} has two columns named {twice[0]}; keep one.")
                return [
                    (reader.line_num, _cells(path, reader.line_num, header, cells))
                    for cells in reader
                    if cells != row and any(cell.strip() for cell in cells)
                ]
    except csv.Error:
        raise InputError(
            f"{path} is not a readable table; check its quotes and line ends."
        ) from None
    finally:
        csv.field_size_limit(usual_limit)
    return None


def _cells(path: Path, line: int, header: list[str], cells: list[str]) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(header) :]):
        raise InputError(f"{path}, line {line}, has more cells than the header; check its quotes.")
    return dict.fromkeys(header, "") | dict(zip(header, map(str.strip, cells), strict=False))
