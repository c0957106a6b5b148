"""What a user can give as a truth or a prediction, and what the models are called.

A source is a path, a tuple of paths, an array, a Pillow image, an xarray, a networkx graph, or a
dict of these by sample name.
Paths are absolute, so that workers find them whatever their working folder is.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from inspector.core.errors import InputError


class ModelRole(NamedTuple):
    """The role of one model's predictions."""

    model: str

    def __str__(self) -> str:
        return f"prediction of {self.model}"


# What a file is given as: "truth", "image", "truth_graph", "valid", or a model's prediction.
Role = str | ModelRole


@dataclass(frozen=True)
class Model:
    # Empty until `name_models` gives it one.
    name: str
    source: Any


def model_of(role: Role) -> str:
    """The name of the model that a role belongs to; empty for any other role."""
    return role.model if isinstance(role, ModelRole) else ""


def is_networkx(source: Any) -> bool:
    return hasattr(source, "is_multigraph")


def is_pillow(source: Any) -> bool:
    return hasattr(source, "getpalette")


def is_xarray(source: Any) -> bool:
    return hasattr(source, "dims") and hasattr(source, "coords")


def is_path(given: Any) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(given, str | os.PathLike)


def listed_once(given: Any) -> Any:
    """A generator, a set or an array of paths as a list. Anything else stays as it is."""
    is_of_numbers = getattr(getattr(given, "dtype", None), "kind", "i") not in "OU"
    is_array = hasattr(given, "__array__") or hasattr(given, "shape")
    if isinstance(given, str | bytes | list | tuple | Mapping) or (is_array and is_of_numbers):
        return given
    if not isinstance(given, Iterable) or is_networkx(given) or getattr(given, "ndim", 1) != 1:
        return given
    return list(given)


def to_source(given: Any) -> Any:
    given = listed_once(given)
    if is_path(given):
        # Path.expanduser raises for a name such as ~backup.png.
        return Path(os.path.expanduser(given)).absolute() if os.fspath(given) else None  # noqa: PTH111
    if isinstance(given, list | tuple) and given and all(map(is_path, given)):
        return tuple(map(to_source, given)) if len(given) > 1 else to_source(given[0])
    if isinstance(given, Mapping):
        return {str(name): to_source(source) for name, source in given.items()}
    if isinstance(given, list | tuple) and given and _is_whole_sample(given[0]):
        return {str(i): to_source(source) for i, source in enumerate(given)}
    if is_networkx(given) or is_pillow(given) or is_xarray(given):
        return given
    try:
        return _to_array(given)
    except (ValueError, TypeError, RuntimeError):
        raise InputError(
            f"A {type(given).__name__} was given that is not an array of numbers with rows of "
            "equal length."
        ) from None


def _is_whole_sample(item: Any) -> bool:
    """Rather than a row of a picture that is written as nested lists."""
    if isinstance(item, list | tuple):
        return bool(item) and isinstance(item[0], list | tuple | np.ndarray)
    return (
        is_path(item) or is_networkx(item) or is_pillow(item) or len(getattr(item, "shape", ())) > 1
    )


def _to_array(given: Any) -> Any:
    """A masked array keeps its mask."""
    if hasattr(given, "detach"):  # PyTorch
        given = given.detach().cpu()
        if "bfloat16" in str(given.dtype) or "float8" in str(given.dtype):
            given = given.float()
    elif hasattr(given, "__cuda_array_interface__") and hasattr(given, "get"):  # CuPy
        given = given.get()
    array = given if np.ma.isMaskedArray(given) else np.asarray(given)
    return array.astype(np.float32) if "bfloat16" in str(array.dtype) else array


def as_given(source: Any) -> Path | list[Path] | None:
    """A source as a command line or a file can hold it."""
    if isinstance(source, tuple):
        return list(source)
    return source if isinstance(source, Path) else None


def to_further_models(given: Any) -> tuple[Model, ...]:
    """A list of files is one model's. A list of folders, patterns or lists of files is several."""

    def is_whole_model(item: Any) -> bool:
        if is_path(item):
            return os.path.isdir(item) or "*" in os.fspath(item)  # noqa: PTH112
        return isinstance(item, Model) or (isinstance(item, list) and all(map(is_path, item)))

    given = listed_once(given)
    is_several = isinstance(given, list | tuple) and all(map(is_whole_model, given))
    models = (
        item if isinstance(item, Model) else Model("", to_source(item))
        for item in (given if is_several else [given])
    )
    return tuple(model for model in models if model.source is not None)


def to_models(given: Any) -> tuple[Model, ...]:
    """From a mapping by name; or from a list of NAME=PATH, of paths, or of (name, source)."""
    if isinstance(given, Mapping):
        given = given.items()
    given = listed_once(given)
    models = tuple(map(_to_model, given if isinstance(given, list | tuple) else [given]))
    names = [model.name for model in models if model.name]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two models are called {name!r}; give each a name of its own.")
    return models


def _to_model(item: Any) -> Model:
    if isinstance(item, Model):
        return item
    name: Any = ""
    source: Any = None
    # A folder such as runs/lr=0.1 has no name before it.
    if isinstance(item, str) and "=" in item and not os.path.exists(item):  # noqa: PTH110
        name, source = item.split("=", 1)
    elif is_path(item):
        source = item
    elif isinstance(item, list | tuple) and len(item) == 2:
        name, source = item
    if source is None or (source := to_source(source)) is None:
        raise ValueError("a prediction for each name")
    return Model(" ".join(str(name).split()), source)


def name_models(models: Sequence[Model]) -> dict[str, Any]:
    """Sources by name. A model that has none is called by the part of its path that differs."""
    paths = {i: path for i, model in enumerate(models) if (path := _home(model.source))}
    by_path = dict(zip(paths, _differing_parts(list(paths.values())), strict=True))
    taken = {model.name for model in models}
    named: dict[str, Any] = {}
    for i, model in enumerate(models):
        name = model.name
        if not name:
            name = stem = by_path.get(i) or ("compare" if i else "prediction")
            number = 1
            while name in taken:
                number += 1
                name = f"{stem} {number}"
            taken.add(name)
        named[name] = model.source
    return named


def _home(source: Any) -> Path | None:
    """The path of a source; for several files, the pattern that they share."""
    if isinstance(source, tuple):
        ending = os.path.commonprefix([path.name[::-1] for path in source])[::-1]  # noqa: RUF071
        return Path(os.path.normpath(source[0].with_name(f"*{ending}")))
    return Path(os.path.normpath(source)) if isinstance(source, Path) else None


def _differing_parts(paths: list[Path]) -> list[str]:
    parts = [[_plain(part) for part in path.parts[1:]] for path in paths]
    # The files of a pattern often differ only in type; then the folder tells more.
    parts = [[part for part in items if part] or [""] for items in parts]
    if len(set(paths)) < 2:
        folders = (path.parent if "*" in path.name else path for path in paths)
        return [_plain(folder.name) for folder in folders]
    parts = _without_shared_ends(parts)
    for names in zip(*map(reversed, parts), strict=False):
        if len(set(names)) == len(set(paths)):
            return _without_shared_words(names)
    return ["/".join(items) for items in parts]


def _plain(part: str) -> str:
    """Without a file's extension and a pattern's stars."""
    stem = re.sub(r"\.(\*|[a-zA-Z]{1,7})$", "", part)
    return re.sub(r"\*+", "", stem).strip("_-. ")


def _without_shared_ends(sequences: list[list[str]]) -> list[list[str]]:
    """Each keeps at least one item."""
    for end in (0, -1):
        while min(map(len, sequences)) > 1 and len({items[end] for items in sequences}) == 1:
            sequences = [items[1:] if end == 0 else items[:-1] for items in sequences]
    return sequences


def _without_shared_words(names: Sequence[str]) -> list[str]:
    """pred_unet and pred_dlink are unet and dlink, but run_1 and run_2 stay as they are."""
    words = _without_shared_ends([re.split(r"([-_ ])", name) for name in names])
    short = ["".join(kept).strip("-_ ") for kept in words]
    is_telling = all(re.search(r"[^\W\d]{2}", name) for name in short)
    return short if is_telling else list(names)
