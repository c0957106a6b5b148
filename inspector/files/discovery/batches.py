"""Arrays whose first axis may be samples."""

from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.errors import AmbiguousInput
from inspector.files.formats.arrays import load_array
from inspector.files.formats.in_memory import sample_dimension
from inspector.files.formats.rasters import ARRAYS
from inspector.files.sources import Role, is_xarray, model_of

# An array of 8-bit values with so many planes, some of them this high, may be one picture.
_COLOUR_PLANES = (3, 4)
_LOWEST_COLOUR = 32


def split_batches(sources: dict[Role, Any], first_axis: str | None) -> dict[Role, Any]:
    """By role; each batch becomes a dict of its samples, named by their positions."""
    sources = {role: _along_named_axis(source) for role, source in sources.items()}
    if first_axis == "samples":
        for role, source in sources.items():
            if isinstance(source, Path) and source.suffix.lower() in ARRAYS:
                sources[role] = load_array(source)
            elif isinstance(source, dict) and all(np.ndim(batch) > 2 for batch in source.values()):
                sources[role] = {
                    f"{name}_{i}": sample
                    for name, batch in source.items()
                    for i, sample in enumerate(batch)
                }
    count = _sample_count(sources, first_axis)
    return {
        role: {str(i): sample for i, sample in enumerate(source)}
        if _is_stack_of(source, count)
        else source
        for role, source in sources.items()
    }


def _along_named_axis(source: Any) -> Any:
    if not is_xarray(source) or (dimension := sample_dimension(source)) is None:
        return source
    return {str(i): source.isel({dimension: i}) for i in range(source.sizes[dimension])}


def _is_stack_of(source: Any, count: int | None) -> bool:
    return isinstance(source, np.ndarray) and source.ndim > 2 and len(source) == count


def _sample_count(sources: dict[Role, Any], first_axis: str | None) -> int | None:
    truth = sources["truth"]
    predictions = [source for role, source in sources.items() if model_of(role)]
    if first_axis == "channels":
        return None
    if isinstance(truth, dict):
        return len(truth) if len(truth) > 1 else None
    if not isinstance(truth, np.ndarray) or truth.ndim < 3 or len(truth) == 1:
        return None
    count = len(truth)
    if first_axis == "samples" or any(
        isinstance(given, dict) and len(given) == count for given in predictions
    ):
        return count
    # With its channels last, a picture's first axis is its rows.
    has_channels_last = (
        truth.ndim == 3
        and truth.shape[2] < min(truth.shape[:2])
        and (truth.shape[2] <= max(_COLOUR_PLANES) or _is_one_hot(truth, axis=2))
    )
    if has_channels_last or not all(_is_stack_of(given, count) for given in predictions):
        return None
    if truth.ndim > 3 or any(given.ndim > 3 for given in predictions):
        return count
    if _is_one_hot(truth, axis=0):
        return None
    if count in _COLOUR_PLANES and truth.dtype.kind in "iu" and truth.max() >= _LOWEST_COLOUR:
        raise AmbiguousInput(
            f"The truth has shape {truth.shape}, so could be {count} samples or one colour "
            "picture; say which with `first_axis`, or give a list of samples.",
            {
                f"{count} samples": {"first_axis": "samples"},
                "One colour picture": {"first_axis": "channels"},
            },
        )
    return count


def _is_one_hot(array: Any, axis: int) -> bool:
    return bool(array.max() == 1 and (array.sum(axis=axis) == 1).all())
