"""Paths in a review file, which are relative to it so that both can move together."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np


def relative(value: Any, file: Path) -> Any:
    """Any option's value in JSON's own types."""
    if isinstance(value, list | tuple):
        return [relative(item, file) for item in value]
    if isinstance(value, Mapping):
        return {str(key): relative(item, file) for key, item in value.items()}
    if not isinstance(value, Path):
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    folder = file.parent
    if ".." in value.parts or not value.is_relative_to(folder) or file.is_symlink():
        # ".." leads out of where a link points, not out of the link.
        value = Path(os.path.realpath(value))
        folder = Path(os.path.realpath(file)).parent
    # On Windows, no relative path leads to another drive.
    path = Path(os.path.relpath(value, folder)) if value.drive == folder.drive else value
    return {"path": path.as_posix()}


def absolute(value: Any, file: Path) -> Any:
    if isinstance(value, list):
        return [absolute(item, file) for item in value]
    if not (isinstance(value, dict) and value.keys() == {"path"}):
        return value
    # Version 1 counted from the folder as it was spelled.
    folders = Path(os.path.realpath(file)).parent, file.parent
    paths = [Path(os.path.normpath(folder / value["path"])) for folder in folders]
    return next(filter(is_there, paths), paths[0])


def is_there(source: Path) -> bool:
    """For a pattern, whether its folder is."""
    fixed = next(path for path in (source, *source.parents) if "*" not in str(path))
    return os.path.exists(fixed)  # noqa: PTH110
