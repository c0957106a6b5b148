"""Kaggle's CSV of run lengths: starts and lengths, counted from 1 down the columns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inspector.core.errors import InputError
from inspector.files.formats.raster import Size
from inspector.files.formats.shapes import (
    RUN_LENGTHS,
    Annotation,
    Label,
    ShapeFile,
    ShapeFormat,
    ShapeList,
    of_runs,
)
from inspector.files.formats.text import parse_table

_RUN_COLUMNS = ("encodedpixels", "rlemask", "rle")
_NAME_COLUMNS = ("imageid", "id", "img", "image", "imageidclassid", "imagelabel", "filename")
_CLASS_COLUMNS = ("classid", "class", "label")
_EXTENSION = r"\.(?:jpe?g|png|tiff?|bmp|gif)"


@dataclass(frozen=True, eq=False)
class RunLengths(ShapeFile):
    """A review knows a truth of this kind by its fields, so they must stay as they are."""

    format = ShapeFormat(RUN_LENGTHS, is_ordered=False)

    # Each row's line number, class and runs.
    rows: list[tuple[int, str, str]]

    def read(self, size: Size, is_truth: bool) -> ShapeList:
        labels = tuple(Label.of(label) for _, label, _ in self.rows)
        # An empty row names its class too, unless the table has no classes or only this row.
        listed = labels if len(set(labels)) > 1 else ()
        return self.listing(size, self._annotations(size), listed=listed)

    def _annotations(self, size: Size) -> Iterator[Annotation]:
        height, width = size
        for line, label, text in self.rows:
            if text.lower() in ("", "-1", "nan"):
                continue
            if not re.fullmatch(r"\d{1,10}\s+\d{1,10}(\s+\d{1,10}\s+\d{1,10})*+", text):
                raise InputError(f"{self.path}, line {line}: expected pairs of start and length.")
            starts, lengths = np.array(text.split(), np.int64).reshape(-1, 2).T
            stops = starts - 1 + lengths
            if starts.min() < 1 or stops.max() > height * width or (np.diff(starts) < 0).any():
                raise InputError(
                    f"{self.path}, line {line}, has runs that do not rise from 1 within an image "
                    f"of {width} × {height}."
                )
            yield Annotation(Label.of(label), *of_runs(starts - 1, stops, height))


def run_length_samples(path: Path, text: str) -> dict[str, RunLengths] | None:
    """By their pictures' names; None for any other table."""
    tables = ((column, parse_table(path, text, column)) for column in _RUN_COLUMNS)
    runs, table = next(
        ((column, table) for column, table in tables if table is not None), ("", None)
    )
    if table is None:
        return None
    samples: dict[str, RunLengths] = {}
    for line, cells in table:
        name = next((cells[column] for column in _NAME_COLUMNS if column in cells), "")
        if not name:
            raise InputError(f"{path}, line {line}, has no ImageId.")
        # Some competitions write the class after the file's name, as in 0002.jpg_3.
        parts = re.fullmatch(rf"(?is)(.+?)(?:{_EXTENSION}(?:_(.+))?)?", name)
        assert parts is not None
        label = next((cells[column] for column in _CLASS_COLUMNS if cells.get(column)), parts[2])
        sample = samples.setdefault(parts[1], RunLengths(path, []))
        sample.rows.append((line, label or "1", cells[runs]))
    return samples
