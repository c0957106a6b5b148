"""A prediction's raster onto the truth's grid: by georeference, by scaling, or less its bars."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from rasterio.transform import Affine

from inspector.core.errors import InputError
from inspector.core.sample import Georeference
from inspector.files.encoding.normalise import Normalised
from inspector.files.formats.georeference import apply
from inspector.files.side_options import Answer, SideOptions, question
from inspector.files.turns import TURNS
from inspector.geometry import Array

# In pixels. Tools disagree on whether a transform is of a pixel's corner or of its centre.
_SAME_GRID = 0.51
# Models pad a picture to a multiple of their stride, which is at most this.
_WIDEST_PADDING = 128
# Rasters with a transform but no CRS are taken to share this one.
_ANY_CRS = "EPSG:3857"

Shape = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Grid:
    shape: Shape
    georeference: Georeference | None = None
    # The top left corner in the graphs' own pixel coordinates.
    corner: tuple[float, float] = (0, 0)
    # It was made for shapes in map coordinates, at the settings' pixel size.
    is_own: bool = False


def size_text(shape: Shape) -> str:
    return f"{shape[1]} × {shape[0]}"


def rescaled(georeference: Georeference, own: Shape, shape: Shape) -> Georeference:
    """The georeference of a raster of size `own`, for the same ground at another size."""
    x, y = own[1] / shape[1], own[0] / shape[0]
    size = georeference.pixel_size
    transform = georeference.transform @ Affine.scale(x, y)
    return Georeference(transform, georeference.crs, size and (size[0] * x, size[1] * y))


@dataclass(frozen=True, eq=False)
class Resize:
    shape: Shape
    notice: str

    def __call__(self, values: Array, smooth: bool) -> Array:
        if smooth:
            return np.stack([cv2.resize(np.ascontiguousarray(p), self.shape[::-1]) for p in values])
        # The source pixel under each new pixel's centre.
        rows, columns = (
            (2 * np.arange(new) + 1) * old // (2 * new)
            for new, old in zip(self.shape, values.shape[-2:], strict=True)
        )
        return values[..., rows[:, None], columns]


@dataclass(frozen=True, eq=False)
class Warp:
    source: Georeference
    source_shape: Shape
    target: Georeference
    shape: Shape
    notice = (
        "The prediction is warped onto the truth's grid, and the ground that they share is scored."
    )

    def __call__(self, values: Array, smooth: bool) -> Array:
        from rasterio.warp import Resampling, reproject  # Slow to import.

        source = values.view(np.uint8) if values.dtype == bool else values
        warped = np.zeros((*values.shape[:-2], *self.shape), source.dtype)
        reproject(
            source,
            warped,
            src_transform=_movable(self.source.transform),
            src_crs=self.source.crs or self.target.crs or _ANY_CRS,
            dst_transform=_movable(self.target.transform),
            dst_crs=self.target.crs or self.source.crs or _ANY_CRS,
            resampling=Resampling.bilinear if smooth else Resampling.nearest,
        )
        return warped.view(values.dtype)

    @cached_property
    def ground(self) -> Array:
        """Which pixels of the grid the file covers."""
        return self(np.ones(self.source_shape, bool), smooth=False)


def _movable(transform: Any) -> Any:
    """GDAL takes pixels of size 1 from the origin for no georeference at all."""
    is_trivial = (transform.a, abs(transform.e), transform.c, transform.f) == (1, 1, 0, 0)
    return Affine.translation(1e-6, 1e-6) @ transform if is_trivial else transform


def _is_same_grid(a: Georeference, b: Georeference, shape: Shape) -> bool:
    corners = np.array([(0, 0), (shape[1], 0), shape[::-1]])
    moved = apply(~a.transform, apply(b.transform, corners))
    is_same_map = a.crs is None or b.crs is None or a.crs == b.crs
    return is_same_map and abs(moved - corners).max() <= _SAME_GRID


def fitted(
    content: Normalised, base: Normalised, options: SideOptions
) -> tuple[Normalised, Resize | Warp | None]:
    """The content less any bars, and what takes it onto the grid of `base`."""
    own = content.raster.georeference
    target = base.raster.georeference
    shape = base.shape
    if own and target and not (options.inputs.by_pixel or options.is_turned):
        if content.shape == shape and _is_same_grid(own, target, shape):
            return content, None
        warp = Warp(own, content.shape, target, shape)
        if not warp.ground.any():
            raise InputError(
                f"{content.name} and {base.name} share no ground by their georeferences; "
                "`by_pixel=True` lays them on each other all the same."
            )
        return content, warp
    if options.letterbox:
        content = content.cropped(_picture_within(content, shape, options.letterbox))
    if content.shape == shape:
        return content, None
    if not (options.letterbox or options.inputs.resize):
        raise _ask_about_size(content, base, options)
    sizes = f"from {size_text(content.shape)} to {size_text(shape)}"
    return content, Resize(shape, f"The prediction was scaled {sizes}.")


def _picture_within(content: Normalised, shape: Shape, letterbox: str) -> tuple[slice, slice]:
    canvas = np.array(content.shape)
    scale = 1 if letterbox.startswith("padded") else (canvas / shape).min()
    picture = np.maximum(1, np.rint(scale * np.array(shape))).astype(int)
    if (picture > canvas).any():
        raise InputError(f"{content.name} is smaller than the truth, so is not padded.")
    top, left = (canvas - picture) // 2 if letterbox.endswith("centre") else (0, 0)
    return slice(top, top + picture[0]), slice(left, left + picture[1])


def _has_same_aspect(a: Shape, b: Shape) -> bool:
    """To within the rounding of each side to a model's stride."""
    return abs(a[0] * b[1] / (a[1] * b[0]) - 1) <= max(0.03, 0.5 / min(a))


def _ask_about_size(content: Normalised, base: Normalised, options: SideOptions) -> InputError:
    own = content.shape
    shape = base.shape
    choices: dict[str, Answer] = {}
    padding = np.subtract(own, shape)
    if own == shape[::-1]:
        turns = [turn for turn in TURNS if "transpose" in turn.options]
        choices |= {f"It is to be {turn.words}": turn.answer(options) for turn in turns}
    elif _has_same_aspect(own, shape):
        choices["Scale the prediction to fit"] = {"resize": True}
    else:
        choices["Cut off the bars on both sides"] = options.as_keywords(letterbox="centre")
        choices["Cut off a bar at the right or the bottom"] = options.as_keywords(
            letterbox="corner"
        )
    if (
        padding.min() >= 0
        and 0 < padding.min() < _WIDEST_PADDING
        and padding.max() < _WIDEST_PADDING
    ):
        choices["Cut off padding at the right and the bottom"] = options.as_keywords(
            letterbox="padded-corner"
        )
        choices["Cut off padding all round"] = options.as_keywords(letterbox="padded-centre")
    return question(
        f"{content.name} is {size_text(own)} but {base.name} is {size_text(shape)}; `resize=True` "
        "stretches the prediction to fit, and `letterbox` cuts off its bars.",
        choices,
    )
