"""Which part of a sample is in view, and sampling rasters for just that part."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from inspector.core.view import Region
from inspector.files.formats.photos import Photo
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, unpack


@dataclass(frozen=True)
class Viewport:
    shape: tuple[int, int]
    # The sample's point at the device's top left corner.
    left: float
    top: float
    # Device pixels for each pixel of the sample.
    scale: float
    width: int
    height: int
    # Device pixels for each point of line width and text size.
    unit: float = 1.0
    # Lines are this much wider still, for the back row.
    boldness: float = 1.0
    # The device pixels at the right that are kept for words.
    reserved: int = 0
    # Zoomed out, areas keep their size, though a small error may then vanish.
    has_true_areas: bool = False

    @classmethod
    def showing(
        cls, shape: tuple[int, int], region: Region, width: int, height: int, unit: float = 1.0
    ) -> Viewport:
        left, top, across, down = region
        scale = min(width / across, height / down)
        left, top = left + (across - width / scale) / 2, top + (down - height / scale) / 2
        return cls(shape, left, top, scale, width, height, unit)

    def to_device(self, xy: Array) -> Array:
        """For rows of one point, or of two."""
        # As complex numbers, because NumPy is slow along rows as short as these.
        points = np.ascontiguousarray(xy, float).view(complex)
        return (points - complex(self.left, self.top)).view(float) * self.scale

    @cached_property
    def covered(self) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the device pixels that the sample covers."""
        corners = self.to_device(np.array([[0, 0, *self.shape[::-1]]]))[0]
        left, top, right, bottom = np.clip(corners.round(), 0, (self.width, self.height) * 2)
        return int(left), int(top), int(right), int(bottom)

    @property
    def is_empty(self) -> bool:
        left, top, right, bottom = self.covered
        return left == right or top == bottom

    @property
    def is_close_up(self) -> bool:
        left, top, right, bottom = self.covered
        seen = (min(right, self.width - self.reserved) - left) * (bottom - top)
        return seen < 0.9 * math.prod(self.shape) * self.scale**2

    def codes(self, masks: Sequence[Bitmap]) -> Array:
        """For each covered device pixel, the number of the last mask that has any pixel under it.

        So, zoomed out, an error is never lost to its neighbours.
        """
        level = 0 if self.has_true_areas else max(0, math.floor(-math.log2(self.scale)))
        up, down = _spans(self, 0, level)
        first, last = _spans(self, 1, level)
        left, right = int(first[0]), int(max(first[-1], last[-1])) + 1
        codes = np.zeros((len(up), right - left), np.uint8)
        # A pixel is in as many of these unions as its number.
        union = np.uint64(0)
        for mask in reversed(masks):
            words = mask.reduced(level).words
            union = union | words.take(up, axis=0) | words.take(down, axis=0)
            codes += unpack(union, left, right).view(np.uint8)
        # Rows are picked several times as fast as columns.
        columns = cv2.transpose(codes)
        picked = np.maximum(columns.take(first - left, axis=0), columns.take(last - left, axis=0))
        return cv2.transpose(picked)

    def nearest(self, values: Array) -> Array:
        return values.take(_spans(self, 0, 0)[0], axis=0).take(_spans(self, 1, 0)[0], axis=1)

    def photo(self, photo: Photo, brightness: float, colour: float) -> Array:
        """The covered device pixels as BGRA."""
        photo = photo.for_width(self.scale * self.shape[1])
        left, top, right, bottom = self.covered
        size = np.array(photo.planes[0].shape[::-1])
        stretch = size / self.shape[::-1]
        step = stretch / self.scale
        start = ((left + 0.5, top + 0.5) * step) + (self.left, self.top) * stretch - 0.5
        low = np.clip(start - 1, 0, size - 1).astype(int)
        high = (start + step * (right - left, bottom - top)).astype(int) + 3
        matrix = np.column_stack([np.diag(step), start - low])
        how = cv2.WARP_INVERSE_MAP | (
            cv2.INTER_NEAREST if step[0] * self.unit < 0.2 else cv2.INTER_LINEAR
        )
        planes = [
            cv2.warpAffine(
                plane[low[1] : high[1], low[0] : high[0]],
                matrix,
                (right - left, bottom - top),
                flags=how,
                borderMode=cv2.BORDER_REPLICATE,
            )
            for plane in photo.planes[::-1]
        ]
        pixels = cv2.merge(planes * (3 // len(planes)))
        if (brightness, colour) != (1, 1):
            pixels = cv2.transform(pixels, brightness * (colour * np.eye(3) + (1 - colour) / 3))
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)


@lru_cache(maxsize=16)
def _spans(view: Viewport, axis: int, level: int) -> tuple[Array, Array]:
    """The first and last row (axis 0) or column under each device pixel, at a halving level."""
    start, stop = view.covered[1 - axis :: 2]
    # Each of the sample's pixels belongs to the device pixel that holds its centre.
    edges = ((view.left if axis else view.top) + np.arange(start, stop + 1) / view.scale) / 2**level
    count = -(-view.shape[axis] // 2**level)
    if view.scale >= 1 or view.has_true_areas:
        only = ((edges[:-1] + edges[1:]) / 2).astype(np.intp).clip(0, count - 1)
        return only, only
    bounds = np.ceil(edges - 0.5).astype(np.intp)
    bounds[0], bounds[-1] = max(bounds[0], 0), min(bounds[-1], count)
    return bounds[:-1].clip(0, count - 1), (bounds[1:] - 1).clip(0, count - 1)
