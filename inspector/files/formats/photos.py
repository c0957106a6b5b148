"""The photo behind the layers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from inspector.files.formats.rasters import read_raster
from inspector.geometry import Array

# For each EXIF orientation: quarter turns anticlockwise, then whether to mirror.
_TURNS = {2: (0, 1), 3: (2, 0), 4: (2, 1), 5: (3, 1), 6: (3, 0), 7: (1, 1), 8: (1, 0)}


@dataclass(frozen=True, eq=False)
class Photo:
    """8-bit red, green and blue planes, or one grey plane."""

    planes: tuple[Array, ...]
    notices: tuple[str, ...] = ()

    @cached_property
    def halved(self) -> Photo:
        size = [max(1, side // 2) for side in self.planes[0].shape[::-1]]
        return Photo(tuple(cv2.resize(p, size, interpolation=cv2.INTER_AREA) for p in self.planes))


def read_photo(source: Path | Array, shape: tuple[int, int]) -> Photo:
    raster = read_raster(source, "image", shape, exif=True)
    notices = []
    planes = raster.planes[:3] if len(raster.planes) >= 3 else raster.planes[:1]
    if raster.palette:
        table = np.array([colour[:3] for colour in raster.palette.values()], np.uint8)
        planes = table.T.take(planes[0], axis=1, mode="clip")
    if raster.orientation in _TURNS:
        turns, mirror = _TURNS[raster.orientation]
        upright = np.rot90(planes, turns, (1, 2))[:, :, :: -1 if mirror else 1]
        if planes.shape[1:] == shape != upright.shape[1:]:
            notices.append("The photo is not turned upright, as its masks fit it only unturned.")
        else:
            planes = upright
    if planes.shape[1:] != shape:
        size = "{2} × {1}".format(*planes.shape)
        notices.append(f"The photo is {size}, and is scaled to the masks for display.")
    photo = smaller = Photo(tuple(map(_eight_bit, planes)), tuple(notices))
    while max(smaller.planes[0].shape) > 1024:
        smaller = smaller.halved
    return photo


def _eight_bit(plane: Array) -> Array:
    if plane.dtype == np.uint8:
        return np.ascontiguousarray(plane)
    some = plane[:: 1 + len(plane) // 512, :: 1 + plane.shape[1] // 512].astype(float)
    some = some[np.isfinite(some)]
    low, high = np.percentile(some, (1, 99)) if len(some) else (0, 1)
    stretched = (plane.astype(np.float32) - np.float32(low)) * np.float32(255 / (high - low or 1))
    return np.ascontiguousarray(np.nan_to_num(stretched).clip(0, 255), np.uint8)
