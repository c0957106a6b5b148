"""Probabilities that were saved as heat maps."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from inspector.core.errors import InputError
from inspector.files.encoding.packing import nearest_colours, unpack_all
from inspector.geometry import Array

_USUAL = ("viridis", "jet", "turbo", "magma", "inferno", "plasma", "hot", "coolwarm", "cividis")
# In levels of red, green and blue: how far most of a picture's colours may lie from a map's. It
# leaves room for JPEG, and for OpenCV's own form of a map.
_NEAR = 20
_MOST_COLOURS = 200_000


@cache
def _colours(name: str) -> Array:
    """(256, 3), from probability 0 to 1."""
    import matplotlib  # Slow to import.

    if name not in matplotlib.colormaps:
        raise InputError(f"There is no colour map {name!r}; the usual are {', '.join(_USUAL)}.")
    colours = matplotlib.colormaps[name](np.linspace(0, 1, 256))[:, :3]
    return (255 * colours).astype(np.float32)


def colour_maps_of(packed: Iterable[int]) -> list[str]:
    """The usual maps that these colours lie on, the closest first."""
    colours = unpack_all(packed)
    distances = {name: nearest_colours(colours, _colours(name))[1] for name in _USUAL}
    fitting = [name for name in _USUAL if np.percentile(distances[name], 80) <= _NEAR]
    return sorted(fitting, key=lambda name: distances[name].mean())


def undo_colour_map(file: str, packed: Array, name: str) -> Array:
    """The levels, from 0 to 255."""
    known = _colours(name)
    colours, index, counts = np.unique(packed, return_inverse=True, return_counts=True)
    if len(colours) <= _MOST_COLOURS:
        levels, distances = nearest_colours(unpack_all(colours), known)
        if counts[distances <= _NEAR].sum() >= 0.8 * packed.size:
            return levels.astype(np.uint8)[index].reshape(packed.shape)
    raise InputError(f"{file} is not in the colours of {name}.")
