"""Pixels as a file or an array holds them, with what it declares about them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import Colour, Georeference
from inspector.geometry import Array

# Height and width.
Size = tuple[int, int]

# For each EXIF orientation: quarter turns anticlockwise, then whether to mirror.
_TURNS = {
    2: (0, True),
    3: (2, False),
    4: (2, True),
    5: (3, True),
    6: (3, False),
    7: (1, True),
    8: (1, False),
}


class Extent(NamedTuple):
    """What one file says about the pixel grid."""

    name: str
    shape: Size
    georeference: Georeference | None = None


@dataclass(frozen=True, eq=False)
class Raster:
    name: str
    # (channels, height, width)
    planes: Array
    # The channels are a picture's bands, rather than pages or an array's axis.
    is_picture: bool = False
    has_alpha: bool = False
    lossy: bool = False
    is_one_bit: bool = False
    palette: dict[int, Colour] | None = None
    nodata: float | None = None
    # Where a mask band, or a masked array's mask, says that there is no value.
    masked: Array | None = None
    # A stored number means number × scale + offset.
    scale: float = 1.0
    offset: float = 0.0
    georeference: Georeference | None = None
    # As EXIF gives it. The planes are as stored.
    orientation: int = 1


def upright(values: Array, orientation: int) -> Array:
    turns, is_mirrored = _TURNS.get(orientation, (0, False))
    turned = np.rot90(values, turns, (-2, -1))
    return turned[..., ::-1] if is_mirrored else turned


def check_size(name: object, height: int, width: int, channels: int = 1) -> None:
    pixels = height * width
    if pixels > limits.PIXELS or max(height, width) > limits.SIDE:
        most = f"{limits.PIXELS:,} pixels and {limits.SIDE:,} a side"
        raise InputError(f"{name} is {width:,} × {height:,}; the limit is {most}, so cut it up.")
    if pixels * channels > limits.VALUES:
        raise InputError(f"{name} passes the limit of {limits.VALUES:,} values, so cut it up.")
