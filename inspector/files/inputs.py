"""Where the data is, and how to read it."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.errors import InputError
from inspector.core.options import (
    choice,
    number,
    option,
    options_of,
    parse_fields,
    switch,
    to_numbers,
)
from inspector.core.settings import Settings

KINDS = ("mask", "labels", "probability", "logits")
ROLES = ("truth", "prediction", "image", "compare", "truth_graph", "valid")


def is_networkx(source: Any) -> bool:
    return hasattr(source, "is_multigraph")


def _source(given: Any) -> Any:
    """A path, a tuple of paths, a graph, an array, or a dict of these by sample name."""
    if isinstance(given, str | os.PathLike):
        return Path(os.path.expanduser(given)) if os.fspath(given) else None  # noqa: PTH111
    if isinstance(given, list | tuple) and given and isinstance(given[0], str | os.PathLike):
        return tuple(map(Path, given)) if len(given) > 1 else _source(given[0])
    if isinstance(given, Mapping):
        return {str(name): _source(source) for name, source in given.items()}
    try:
        return given if is_networkx(given) else np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"A {type(given).__name__} cannot be made an array: {error}") from None


def _role(help: str) -> Any:
    return option(None, help, _source, words="+", is_path=True)


def _listing(given: Any) -> Any:
    """A file's path, or what the file would list."""
    return _source(given) if isinstance(given, str | os.PathLike) else given


def _origin(given: Any) -> tuple[float, ...]:
    if len(xy := to_numbers(given)) != 2 or not all(map(math.isfinite, xy)):
        raise ValueError("two numbers, x and y")
    return tuple(xy)


@dataclass(frozen=True, eq=False)
class Inputs:
    truth: Any = _role("The ground truth: a file, a folder, a glob pattern or a many-sample CSV.")
    prediction: Any = _role("The prediction, in the same forms.")
    image: Any = _role("The photo to show behind the layers. It may also give the georeference.")
    compare: Any = _role("A second model's prediction.")
    truth_graph: Any = _role("A graph beside a truth mask, for connectivity and APLS.")
    valid: Any = _role("A mask of the area to score.")
    pairs: Path | None = option(
        None, "A CSV of paths, with columns truth, prediction, image.", _source, is_path=True
    )
    ids: Any = option(None, "A file that lists the samples to take.", _listing, is_path=True)
    classes: Any = option(
        None, "A file of class names, maybe with ids and colours; or voc.", _listing, is_path=True
    )
    truth_kind: str | None = choice(None, KINDS, "What the truth's values mean.")
    prediction_kind: str | None = choice(None, KINDS, "What the prediction's values mean.")
    truth_channel: int | None = number(None, 0, 9999, 1, "", "The truth's channel, from 0.")
    prediction_channel: int | None = number(
        None, 0, 9999, 1, "", "The prediction's channel, from 0."
    )
    ignore: int | None = number(None, -(2**15), 2**24, 1, "", "A truth value that is void.")
    resize: bool = switch("Scale the prediction to the truth's size.")
    missing: str = choice(
        "report",
        ("report", "empty"),
        "Report a truth that has no prediction, or score it as empty.",
    )
    origin: tuple[float, float] | None = option(
        None, "The raster's top left corner in a graph's pixel coordinates.", _origin, words=2
    )
    flip_rows: str | None = choice(
        None, ("truth", "prediction", "both"), "Whose graph counts its rows from the bottom."
    )

    def __post_init__(self) -> None:
        parse_fields(self)


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Keywords sorted into those of `Inputs` and those of `Settings`."""
    inputs, settings = options_of(Inputs), options_of(Settings)
    for name in options.keys() - inputs.keys() - settings.keys():
        raise TypeError(f"There is no option {name!r}; choose from {', '.join(inputs | settings)}.")
    return (
        {name: value for name, value in options.items() if name in inputs},
        {name: value for name, value in options.items() if name in settings},
    )
