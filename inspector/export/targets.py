"""Where an output may go: never over an input, a review or another output."""

import os
from collections.abc import Iterable
from pathlib import Path

from inspector.core.errors import InputError
from inspector.files.dataset import DataSet
from inspector.files.writing import check_output
from inspector.reviewing.file import holds_a_review


def check_target(path: Path, suffixes: Iterable[str], data: DataSet) -> None:
    check_output(path, suffixes, data.is_input)
    if holds_a_review(path):
        raise InputError(f"{path} is a review, which is never overwritten.")


def check_distinct(paths: Iterable[Path]) -> None:
    seen = set()
    for path in paths:
        if (real := os.path.normcase(os.path.realpath(path))) in seen:
            raise InputError(f"{path} is given for two outputs; each needs a file of its own.")
        seen.add(real)
