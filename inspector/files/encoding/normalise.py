"""A raster without the accidents of how it was saved."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Colour
from inspector.files.formats.arrays import volume_error
from inspector.files.formats.rasters import Raster
from inspector.geometry import Array
from inspector.geometry.raster.counting import count_values

# A picture with more colours than this is a photo or holds several maps, not classes.
FEW_COLOURS = 64
# A grey level times this is its packed colour.
GREY = 0x010101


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
class Normalised:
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


def brightness(packed: int) -> int:
    red, green, blue = unpack(packed)
    return 299 * red + 587 * green + 114 * blue


def unpack(packed: int) -> Colour:
    return packed >> 16 & 255, packed >> 8 & 255, packed & 255


def normalise(
    raster: Raster, role: str, channel: int | None, kind: str | None, has_colours: bool = False
) -> Normalised:
    """`role` is truth or prediction. `has_colours` says that a file of classes lists theirs."""
    option = f"{role}_channel"
    planes, blank = _numbers(_chosen(raster, channel, option), raster.nodata)
    if len(planes) == 1:
        return _one_plane(raster, planes[0], blank)
    if _is_one_hot(planes, blank):
        ids = planes.argmax(axis=0).astype(np.min_scalar_type(len(planes)))
        return Normalised(raster, Form.INTEGERS, ids, blank)
    shown = _without_alpha(raster, planes, option)
    if _is_grey(shown, 4 * raster.lossy):
        return _one_plane(raster, shown[len(shown) // 2], blank)
    if _is_rgb(raster, shown, kind):
        return _coloured(raster, shown, kind == "labels" or has_colours)
    if role == "truth" and raster.is_picture:
        return Normalised(raster, Form.PACKED, planes)
    are_ids = not _is_float(planes) and planes.min() >= 0 and planes.max() < 32
    if role == "truth" or (are_ids and kind not in ("probability", "logits")):
        raise volume_error(raster.name, planes.shape, f"choose one with `{option}`, or ")
    return Normalised(raster, Form.STACK, planes, blank)


def as_stack(content: Normalised) -> Normalised:
    """For a tile so uniform or so certain that its class scores looked like something else."""
    raster = content.raster
    return Normalised(raster, Form.STACK, *_numbers(raster.planes, raster.nodata))


def _chosen(raster: Raster, channel: int | None, option: str) -> Array:
    count = len(raster.planes)
    if channel is None or count == 1:
        return raster.planes
    if channel >= count:
        raise InputError(
            f"{raster.name} has {count} channels, so `{option}={channel}` is past the last; "
            "they count from 0."
        )
    return raster.planes[channel : channel + 1]


def _one_plane(raster: Raster, plane: Array, blank: Array | None) -> Normalised:
    values = np.ascontiguousarray(plane)
    if raster.palette is None:
        form = Form.FRACTIONS if _is_float(values) else Form.INTEGERS
        return Normalised(raster, form, values, blank)
    colours = raster.palette.values()
    if any(abs(c[0] - c[1]) > 4 or abs(c[2] - c[1]) > 4 for c in colours):
        return Normalised(raster, Form.PALETTE, values)
    greys = np.array([colour[1] for colour in colours], np.uint8)
    if not greys.any() and values.any():
        # Nobody filled the palette in, so only the indices say anything.
        return Normalised(raster, Form.INTEGERS, values)
    return Normalised(raster, Form.INTEGERS, greys.take(values, mode="clip"))


def _is_float(values: Array) -> bool:
    return values.dtype.kind == "f"


def _numbers(planes: Array, nodata: float | None) -> tuple[Array, Array | None]:
    """Whole numbers in the smallest of three integer types, others as floats; and the blanks."""
    if planes.dtype in (np.uint8, np.bool_):
        return planes.astype(np.uint8, copy=False), None
    if planes.dtype == np.float16:
        planes = planes.astype(np.float32)
    blank = None
    if _is_marker(nodata, planes):
        blank = np.isnan(planes) | (planes == nodata)
    elif np.isnan(planes.min()):
        blank = np.isnan(planes)
    if blank is not None:
        planes = np.where(blank, 0, planes)
        blank = blank.any(axis=0)
    low, high = planes.min().item(), planes.max().item()
    if _is_float(planes) and not (
        low % 1 == 0 == high % 1 and max(-low, high) < 2**31 and _is_whole(planes)
    ):
        return planes, blank
    if max(-low, high) >= 2**31:
        return planes.astype(np.float64), blank
    dtype = np.int32 if low < 0 or high > 65535 else np.uint16 if high > 255 else np.uint8
    return planes.astype(dtype, copy=False), blank


def _is_marker(nodata: float | None, planes: Array) -> bool:
    """A small nodata value is mostly inherited from the photo's profile, and is a class here."""
    if nodata is None or not 0 <= nodata <= 65535:
        return nodata is not None
    if nodata <= 1 or not _is_float(planes):
        return False
    # Unless it lies far above probabilities.
    rest = planes[planes != nodata]
    return bool(rest.size and rest.max() <= 1.25 and (rest % 1).any())


def _is_whole(planes: Array) -> bool:
    return all((rows == np.rint(rows)).all() for p in planes for rows in np.array_split(p, 16))


def _is_one_hot(planes: Array, blank: Array | None) -> bool:
    if planes.dtype != np.uint8 or planes[-1].max() > 1 or planes.max() != 1:
        return False
    is_one = planes.sum(axis=0, dtype=np.uint16) == 1
    return bool((is_one if blank is None else is_one | blank).all())


def _are_shares(planes: Array) -> bool:
    """Whether 8-bit planes add up to 1, as class probabilities do, with some in between."""
    total = planes.sum(axis=0, dtype=np.int16)
    if total.min() < 255 - len(planes) or total.max() > 255 + len(planes):
        return False
    return bool(((planes > 0) & (planes < 255)).any())


def _without_alpha(raster: Raster, planes: Array, option: str) -> Array:
    if len(planes) not in (2, 4):
        return planes
    colour = planes[:-1]
    last = planes[-1]
    low, high = last.min(), last.max()
    if low == high and (high in (255, 65535) or (high == 1 and len(planes) == 4)):
        return colour
    # tifffile calls the last of any four planes alpha, also when they are class scores.
    if _is_float(planes) or (planes.dtype == np.uint8 and _are_shares(planes)):
        return planes
    is_plain = not np.ptp(colour, axis=(1, 2)).any()
    if raster.has_alpha and is_plain and (low < high or (high == 0 and colour.any())):
        raise AmbiguousInput(
            f"{raster.name} has its picture in the alpha channel alone; say so with "
            f"`{option}={len(colour)}`.",
            {"Read the alpha channel": {option: len(colour)}},
        )
    return colour if raster.has_alpha or (raster.is_picture and len(colour) == 3) else planes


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
    return raster.is_picture or not _are_shares(planes)


def _coloured(raster: Raster, planes: Array, are_classes: bool) -> Normalised:
    red, green, blue = planes
    packed = (red.astype(np.int32) << 16) | (green.astype(np.int32) << 8) | blue
    most = 256 if are_classes else FEW_COLOURS
    glimpse = np.unique(packed[:: 1 + len(packed) // 64])
    content = Normalised(raster, Form.COLOURS, packed)
    if raster.lossy or len(glimpse) > most or len(content.counts) > most:
        return Normalised(raster, Form.PACKED, packed)
    return content
