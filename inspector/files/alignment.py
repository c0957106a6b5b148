"""A prediction's raster onto the truth's grid: by georeference, by scaling, or less its bars."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import cv2
import numpy as np
from rasterio.transform import Affine

from inspector.core.errors import InputError
from inspector.core.sample import Georeference
from inspector.files.encoding.normalise import Normalised
from inspector.files.formats.georeference import apply
from inspector.files.formats.raster import Extent, Size
from inspector.files.formats.shapes import ShapeList
from inspector.files.grids import size_text
from inspector.files.side_options import Answer, SideOptions, question
from inspector.files.turns import TURNS
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box

# In pixels. Tools disagree on whether a transform is of a pixel's corner or of its centre.
_SAME_GRID = 0.51
# Models pad a picture to a multiple of their stride, which is at most this.
_WIDEST_PADDING = 128
# Rasters with a transform but no CRS are taken to share this one.
_ANY_CRS = "EPSG:3857"


@dataclass(frozen=True, eq=False)
class Resize:
    shape: Size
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
    source_shape: Size
    target: Georeference
    shape: Size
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


def _is_same_grid(a: Georeference, b: Georeference, shape: Size) -> bool:
    corners = np.array([(0, 0), (shape[1], 0), shape[::-1]])
    moved = apply(~a.transform, apply(b.transform, corners))
    is_same_map = a.crs is None or b.crs is None or a.crs == b.crs
    return is_same_map and abs(moved - corners).max() <= _SAME_GRID


def fitted(
    content: Normalised | ShapeList, base: Extent, options: SideOptions
) -> tuple[Normalised | ShapeList, Resize | Warp | None]:
    """The content less any bars, and what takes it onto the grid of `base`.

    Shapes are put there at once.
    """
    source = content.raster.georeference if isinstance(content, Normalised) else None
    if source and base.georeference and not (options.inputs.by_pixel or options.is_turned):
        return content, _warp(content.name, source, content.shape, base)
    if options.letterbox:
        content = content.cropped(_picture_within(content, base.shape, options.letterbox))
    if content.shape == base.shape:
        return content, None
    if not (options.letterbox or options.inputs.resize):
        raise _ask_about_size(content, base, options)
    sizes = f"from {size_text(content.shape)} to {size_text(base.shape)}"
    resize = Resize(base.shape, f"The prediction was scaled {sizes}.")
    if isinstance(content, ShapeList):
        content = content.moved(partial(resize, smooth=False))
    return content, resize


def _warp(name: str, source: Georeference, shape: Size, base: Extent) -> Warp | None:
    assert base.georeference is not None
    if shape == base.shape and _is_same_grid(source, base.georeference, shape):
        return None
    warp = Warp(source, shape, base.georeference, base.shape)
    if not warp.ground.any():
        raise InputError(
            f"{name} and {base.name} share no ground by their georeferences; `by_pixel=True` lays "
            "them on each other all the same."
        )
    return warp


def _picture_within(content: Normalised | ShapeList, shape: Size, letterbox: str) -> Box:
    canvas = np.array(content.shape)
    scale = 1 if letterbox.startswith("padded") else (canvas / shape).min()
    picture = np.maximum(1, np.rint(scale * np.array(shape))).astype(int)
    if (picture > canvas).any():
        raise InputError(f"{content.name} is smaller than the truth, so is not padded.")
    top, left = (canvas - picture) // 2 if letterbox.endswith("centre") else (0, 0)
    return slice(top, top + picture[0]), slice(left, left + picture[1])


def _has_same_aspect(a: Size, b: Size) -> bool:
    """To within the rounding of each side to a model's stride."""
    return abs(a[0] * b[1] / (a[1] * b[0]) - 1) <= max(0.03, 0.5 / min(a))


def _ask_about_size(
    content: Normalised | ShapeList, base: Extent, options: SideOptions
) -> InputError:
    choices: dict[str, Answer] = {}
    if content.shape == base.shape[::-1]:
        turns = [turn for turn in TURNS if turn.transposes]
        choices |= {f"It is to be {turn.words}": turn.answer(options) for turn in turns}
    choices["Scale the prediction to fit"] = {"resize": True}
    bars = {}
    if content.shape != base.shape[::-1] and not _has_same_aspect(content.shape, base.shape):
        bars["centre"] = "Cut off the bars on both sides"
        bars["corner"] = "Cut off a bar at the right or the bottom"
    padding = np.subtract(content.shape, base.shape)
    if padding.min() > 0 and padding.max() < _WIDEST_PADDING:
        bars["padded-corner"] = "Cut off padding at the right and the bottom"
        bars["padded-centre"] = "Cut off padding all round"
    choices |= {label: options.as_keywords(letterbox=where) for where, label in bars.items()}
    return question(
        f"{content.name} is {size_text(content.shape)} but {base.name} is {size_text(base.shape)}; "
        "`resize=True` stretches the prediction to fit, and `letterbox` cuts off its bars.",
        choices,
        can_be_tried=True,
    )
