"""The photo behind the layers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from inspector.files.formats.raster import upright
from inspector.files.formats.rasters import read_raster
from inspector.geometry import Array

# Floats that reach no further are plain colours from 0 to 1.
_PLAIN_FLOATS = 1.25
_MUCH_REDDER = 1.4
_SMALLEST_HALF = 512  # px


@dataclass(frozen=True, eq=False)
class Photo:
    """8-bit red, green and blue planes, or one grey plane."""

    planes: tuple[Array, ...]
    notices: tuple[str, ...] = ()

    @property
    def is_red(self) -> bool:
        """As a retina is."""
        red, *others = (plane[::16, ::16].mean() for plane in self.planes)
        return bool(others and red > _MUCH_REDDER * max(others))

    def for_width(self, width: float) -> Photo:
        """Halved as often as leaves it at least so wide."""
        is_too_wide = self.planes[0].shape[1] >= 2 * max(1, width)
        return self._halved.for_width(width) if is_too_wide else self

    @cached_property
    def _halved(self) -> Photo:
        size = [max(1, side // 2) for side in self.planes[0].shape[::-1]]
        return Photo(tuple(cv2.resize(p, size, interpolation=cv2.INTER_AREA) for p in self.planes))


def read_photo(source: Path | Array, shape: tuple[int, int]) -> Photo:
    raster = read_raster(source, "image", shape)
    notices = []
    planes = raster.planes[:3] if len(raster.planes) >= 3 else raster.planes[:1]
    if raster.palette:
        table = np.array([colour[:3] for colour in raster.palette.values()], np.uint8)
        planes = table.T.take(planes[0], axis=1, mode="clip")
    turned = upright(planes, raster.orientation)
    if planes.shape[1:] == shape != turned.shape[1:]:
        notices.append("The photo is not turned upright, as its masks fit it only unturned.")
    else:
        planes = turned
    if planes.shape[1:] != shape:
        size = "{2} × {1}".format(*planes.shape)
        notices.append(f"The photo is {size}, and is scaled to the masks for display.")
    photo = Photo(_eight_bit(planes), tuple(notices))
    photo.for_width(_SMALLEST_HALF)  # Now, so that the first picture need not wait for it.
    return photo


def _eight_bit(planes: Array) -> tuple[Array, ...]:
    """One stretch serves all the bands, so that hues are kept."""
    if planes.dtype == np.uint8:
        return tuple(map(np.ascontiguousarray, planes))
    some = planes[:, :: 1 + planes.shape[1] // 512, :: 1 + planes.shape[2] // 512].astype(float)
    some = some[np.isfinite(some)]
    low, high = np.percentile(some, (1, 99)) if len(some) else (0, 1)
    if planes.dtype.kind == "f" and low >= 0 and high <= _PLAIN_FLOATS:
        low, high = 0, 1
    elif len(planes) > 1 or low == high:
        low = min(low, 0)
    gain = np.float32(255 / (high - low or 1))
    stretched = ((plane.astype(np.float32) - np.float32(low)) * gain + 0.5 for plane in planes)
    return tuple(np.ascontiguousarray(np.nan_to_num(p).clip(0, 255), np.uint8) for p in stretched)
