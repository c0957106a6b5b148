"""A raster without the accidents of how it was saved."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.options import flag
from inspector.core.sample import Colour
from inspector.files.rasters import Raster, volume_error
from inspector.geometry import Array
from inspector.geometry.counting import count_values

# A picture with more colours than this is a photo or holds several maps, not classes.
_FEW_COLOURS = 64


class Form(Enum):
    INTEGERS = auto()
    PALETTE = auto()
    # 0xRRGGBB in each pixel.
    COLOURS = auto()
    FRACTIONS = auto()
    # A plane of scores for each class.
    STACK = auto()
    # Red, green and blue differ and are continuous.
    PACKED = auto()


@dataclass(frozen=True, eq=False)
class Content:
    raster: Raster
    form: Form
    values: Array
    # Where the file holds no number. `values` has 0 there.
    blank: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[-2], self.values.shape[-1]

    @cached_property
    def counts(self) -> dict[int, int]:
        return count_values(self.values.reshape(-1, self.shape[1]))


def pack(colour: Colour) -> int:
    return colour[0] << 16 | colour[1] << 8 | colour[2]


def unpack(packed: int) -> Colour:
    return packed >> 16 & 255, packed >> 8 & 255, packed & 255


def content_of(
    raster: Raster, role: str, channel: int | None, kind: str | None, has_colours: bool = False
) -> Content:
    """`role` is truth or prediction. `has_colours` says that a file of classes lists theirs."""
    planes, option = raster.planes, f"{role}_channel"
    if channel is not None and len(planes) > 1:
        if channel >= len(planes):
            raise InputError(
                f"{raster.name} has {len(planes)} channels, so {flag(option)} {channel} is past "
                "the last; they count from 0."
            )
        planes = planes[channel : channel + 1]
    planes, blank = _numbers(planes, raster.nodata)
    if len(planes) > 1:
        shown = _visible(raster, planes, option)
        if _is_grey(shown, 4 * raster.lossy):
            planes = shown[len(shown) // 2][None]
        elif _is_rgb(raster, shown, kind):
            return _coloured(raster, shown, kind == "labels" or has_colours)
    if len(planes) > 1:
        return _stack(raster, planes, role, blank)
    values = np.ascontiguousarray(planes[0])
    if raster.palette is None:
        return Content(
            raster, Form.FRACTIONS if _is_float(values) else Form.INTEGERS, values, blank
        )
    colours = raster.palette.values()
    if any(max(colour[:3]) - min(colour[:3]) > 4 for colour in colours):
        return Content(raster, Form.PALETTE, values)
    greys = np.array([colour[1] for colour in colours], np.uint8)
    return Content(raster, Form.INTEGERS, greys.take(values, mode="clip"))


def _is_float(values: Array) -> bool:
    return values.dtype.kind == "f"


def _numbers(planes: Array, nodata: float | None) -> tuple[Array, Array | None]:
    """Whole numbers in the smallest of three integer types, others as floats; and the blanks."""
    if planes.dtype in (np.uint8, np.bool_):
        return planes.astype(np.uint8, copy=False), None
    if planes.dtype == np.float16:
        planes = planes.astype(np.float32)
    blank = None
    # A small nodata value is mostly inherited from the photo's profile, and is a class here.
    is_marker = nodata is not None and not 0 <= nodata <= 65535
    if is_marker or np.isnan(planes.min()):
        blank = np.isnan(planes) | (planes == nodata)
        planes, blank = np.where(blank, 0, planes), blank.any(axis=0)
    low, high = planes.min().item(), planes.max().item()
    if _is_float(planes) and not (
        low % 1 == 0 == high % 1 and max(-low, high) < 2**31 and _is_whole(planes)
    ):
        return planes, blank
    if max(-low, high) >= 2**31:
        return planes.astype(np.float64), blank
    dtype = np.int32 if low < 0 or high > 65535 else np.uint16 if high > 255 else np.uint8
    return planes.astype(dtype, copy=False), blank


def _is_whole(planes: Array) -> bool:
    return all((rows == np.rint(rows)).all() for p in planes for rows in np.array_split(p, 16))


def _visible(raster: Raster, planes: Array, option: str) -> Array:
    """The planes less any alpha."""
    if len(planes) not in (2, 4):
        return planes
    colour, last = planes[:-1], planes[-1]
    opaque = last.min() == last.max() > 0 and (len(planes) == 4 or last.max() >= 255)
    if raster.has_alpha and np.ptp(last) and not np.ptp(colour, axis=(1, 2)).any():
        raise AmbiguousInput(
            f"{raster.name} has its picture in the alpha channel alone; say so with "
            f"{flag(option)} {len(colour)}.",
            {"Read the alpha channel": {option: len(colour)}},
        )
    return (
        colour if raster.has_alpha or opaque or (raster.is_picture and len(colour) == 3) else planes
    )


def _is_grey(planes: Array, slack: int) -> bool:
    if len(planes) != 3:
        return len(planes) == 1
    if not slack:
        return all(np.array_equal(planes[0], other) for other in planes[1:])
    return int(np.ptp(planes, axis=0).max()) <= slack


def _is_rgb(raster: Raster, planes: Array, kind: str | None) -> bool:
    if len(planes) != 3 or planes.dtype != np.uint8 or planes.max() <= 1:
        return False
    if kind in ("probability", "logits"):
        return False
    # Three classes' probabilities add up to 1, and so do pure red, green and blue.
    total = planes.sum(axis=0, dtype=np.int16)
    is_soft = ((planes > 0) & (planes < 255)).any()
    return raster.is_picture or not (is_soft and total.min() >= 252 and total.max() <= 258)


def _coloured(raster: Raster, planes: Array, are_classes: bool) -> Content:
    red, green, blue = planes
    packed = (red.astype(np.int32) << 16) | (green.astype(np.int32) << 8) | blue
    most = 256 if are_classes else _FEW_COLOURS
    glimpse = np.unique(packed[:: 1 + len(packed) // 64])
    content = Content(raster, Form.COLOURS, packed)
    if raster.lossy or len(glimpse) > most or len(content.counts) > most:
        return Content(raster, Form.PACKED, packed)
    return content


def _stack(raster: Raster, planes: Array, role: str, blank: Array | None) -> Content:
    is_whole = not _is_float(planes) and planes.min() >= 0
    if is_whole and planes.max() <= 1 and planes.sum(axis=0).max() <= 1:
        ids = planes.argmax(axis=0)
        return Content(raster, Form.INTEGERS, ids.astype(np.min_scalar_type(len(planes))), blank)
    if role == "truth" and raster.is_picture:
        return Content(raster, Form.PACKED, planes)
    if role == "truth" or (is_whole and planes.max() < 32):
        error = volume_error(raster.name, planes.shape)
        raise InputError(f"{error}, or choose one with {flag(role + '_channel')}.")
    return Content(raster, Form.STACK, planes, blank)
