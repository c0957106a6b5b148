"""A raster without the accidents of how it was saved."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from inspector.core.errors import InputError
from inspector.files.encoding.colour_maps import undo_colour_map
from inspector.files.encoding.packing import pack_planes
from inspector.files.formats.arrays import volume_error
from inspector.files.formats.raster import Raster, upright
from inspector.files.side_options import Answer, SideOptions, question
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box
from inspector.geometry.raster.counting import count_values

# A picture with more colours than this in a few of its rows is a photo or holds several maps.
_MOST_COLOURS_IN_A_GLANCE = 2048
# Within this many levels, the bands of a palette or of a lossy picture count as equal.
_GREY_SLACK = 4
# Integers that peak below this are ids rather than levels of grey.
LOWEST_LEVEL_PEAK = 32
_SOFT_KINDS = ("probability", "logits", "log-probability")
# As often inherited from a photo's profile as meant, and classes' values too.
_DOUBTFUL_NODATA = (0, 1, 255, 65535)


class Form(Enum):
    INTEGERS = auto()
    PALETTE = auto()
    # 0xRRGGBB in each pixel.
    COLOURS = auto()
    FRACTIONS = auto()
    # A plane of scores for each class.
    STACK = auto()
    # A plane for each class, with 0 outside it. The classes may overlap.
    MASKS = auto()
    # Like `COLOURS`, but continuous.
    PACKED = auto()


@dataclass(frozen=True, eq=False)
class Normalised:
    raster: Raster
    form: Form
    values: Array
    # Where the file holds no number. `values` has 0 there.
    blank: Array | None = None
    # A declared nodata that is left among the values, as it could be a class.
    doubtful_nodata: int | None = None
    # The part of the upright raster that `values` holds.
    box: Box = field(default_factory=lambda: (slice(None), slice(None)))

    @property
    def name(self) -> str:
        return self.raster.name

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[-2], self.values.shape[-1]

    @property
    def plane_count(self) -> int:
        return len(self.values) if self.values.ndim > 2 else 1

    @cached_property
    def counts(self) -> dict[int, int]:
        """Pixels by value, less the blank ones."""
        counts = count_values(self.values.reshape(-1, self.shape[1]))
        if self.blank is not None:
            counts[0] -= int(self.blank.sum()) * (self.values.size // self.blank.size)
        return +counts

    def moved(self, move: Callable[[Array], Array]) -> Normalised:
        """With its pixels rearranged; `move` works on the last two axes."""

        def moved(values: Array) -> Array:
            return np.ascontiguousarray(move(values))

        blank = None if self.blank is None else moved(self.blank)
        return replace(self, values=moved(self.values), blank=blank)

    def cropped(self, box: Box) -> Normalised:
        return replace(self.moved(lambda values: values[..., *box]), box=box)


def oriented(values: Array, orientation: int, options: SideOptions) -> Array:
    """Upright, and then as the options turn it."""
    values = upright(values, orientation)
    if options.transpose:
        values = np.swapaxes(values, -2, -1)
    if options.flip_rows:
        values = values[..., ::-1, :]
    return values[..., ::-1] if options.flip_columns else values


def normalise(raster: Raster, options: SideOptions, is_declared: bool = False) -> Normalised:
    """Where the encoding `is_declared`, the values need not be narrowed for counting."""
    planes = _chosen(raster, options)
    blank, doubtful = _blanks(raster, planes, options)
    if raster.scale != 1 or raster.offset != 0:
        planes = planes * np.float32(raster.scale) + np.float32(raster.offset)
    if blank is not None:
        planes = np.where(blank, 0, planes)
    if options.nodata == "background":
        blank = None
    is_soft = options.kind in _SOFT_KINDS and not (options.is_truth or options.colour_map)
    if is_declared and is_soft and not raster.is_picture:
        planes = planes.astype(np.float32) if planes.dtype in (np.float16, np.bool_) else planes
        form, values = (Form.STACK, planes) if len(planes) > 1 else (Form.FRACTIONS, planes[0])
    else:
        are_ids = options.kind == "labels" and len(planes) == 1 and planes.dtype.kind in "iu"
        form, values = _form(
            raster, planes if is_declared and are_ids else _plain_numbers(planes), blank, options
        )
    if raster.orientation == 1 and not options.is_turned:
        return Normalised(raster, form, np.ascontiguousarray(values), blank, doubtful)
    content = Normalised(raster, form, values, blank, doubtful)
    return content.moved(lambda values: oriented(values, raster.orientation, options))


def as_stack(content: Normalised, options: SideOptions) -> Normalised:
    """For a tile so uniform or so certain that its class scores looked like something else."""
    raster = content.raster
    planes = oriented(_plain_numbers(np.nan_to_num(raster.planes)), raster.orientation, options)
    return replace(content, form=Form.STACK, values=planes[..., *content.box])


def _chosen(raster: Raster, options: SideOptions) -> Array:
    count = len(raster.planes)
    if options.channel is None or count == 1:
        return raster.planes
    if options.channel >= count:
        raise InputError(
            f"{raster.name} has {count} channels, so `{options.keyword('channel')}="
            f"{options.channel}` is past the last; they count from 0."
        )
    return raster.planes[options.channel : options.channel + 1]


def _blanks(raster: Raster, planes: Array, options: SideOptions) -> tuple[Array | None, int | None]:
    """Where there is no value; and the nodata that is left as a value, for want of an answer."""
    found: list[Any] = [] if raster.masked is None else [raster.masked]
    doubtful = None
    if planes.dtype.kind == "f" and np.isnan(planes.min()):
        found.append(np.isnan(planes).any(axis=0))
    nodata = None if options.nodata == "value" else raster.nodata
    if nodata is not None and (declared := _is_nodata(planes, nodata).all(axis=0)).any():
        if options.nodata or nodata not in _DOUBTFUL_NODATA:
            found.append(declared)
        elif 0 < np.nanmax(planes[:, ~declared], initial=0) < nodata / 2 - 1:
            found.append(declared)  # It lies far above all the other values.
        else:
            doubtful = int(nodata)
    return np.logical_or.reduce(found) if found else None, doubtful


def _is_nodata(planes: Array, nodata: float) -> Array:
    """The lowest and the highest float are often declared with too few digits."""
    if planes.dtype.kind == "f" and abs(nodata) > 1e38:
        return planes < -1e38 if nodata < 0 else planes > 1e38
    return planes == nodata


def _plain_numbers(planes: Array) -> Array:
    """Whole numbers in the smallest of three integer types, and others as floats."""
    if planes.dtype in (np.uint8, np.bool_):
        return planes.astype(np.uint8, copy=False)
    if planes.dtype == np.float16:
        planes = planes.astype(np.float32)
    low, high = planes.min().item(), planes.max().item()
    is_float = planes.dtype.kind == "f"
    if max(-low, high) >= 2**31:
        return planes if is_float else planes.astype(np.float64)
    if is_float and not (low % 1 == 0 == high % 1 and _is_whole(planes)):
        return planes
    if low < 0 or high > 65535:
        return planes.astype(np.int32, copy=False)
    return planes.astype(np.uint16 if high > 255 else np.uint8, copy=False)


def _is_whole(planes: Array) -> bool:
    return all((rows == np.rint(rows)).all() for p in planes for rows in np.array_split(p, 16))


def _form(
    raster: Raster, planes: Array, blank: Array | None, options: SideOptions
) -> tuple[Form, Array]:
    if len(planes) == 1:
        return _one_plane(raster, planes[0], options)
    if options.has_independent_planes:
        planes = _without_alpha(raster, planes, options) if raster.is_picture else planes
        if _are_masks(planes) and options.kind not in _SOFT_KINDS:
            return Form.MASKS, planes
        if planes.dtype.kind == "f" or not raster.is_picture:
            return Form.STACK, planes
    if is_one_hot(planes, blank):
        return Form.INTEGERS, planes.argmax(axis=0).astype(np.min_scalar_type(len(planes)))
    shown = _without_alpha(raster, planes, options)
    if _is_grey(shown, _GREY_SLACK if raster.lossy else 0):
        return _one_plane(raster, shown[len(shown) // 2], options)
    if _is_rgb(raster, shown, options):
        return _coloured(raster, pack_planes(shown), options)
    if options.is_truth and raster.is_picture:
        return Form.PACKED, planes[0]
    are_ids = planes.dtype.kind != "f" and planes.min() >= 0 and planes.max() < LOWEST_LEVEL_PEAK
    if options.is_truth or (are_ids and options.kind not in _SOFT_KINDS):
        if not _are_masks(planes):
            other_ways = f"choose one with `{options.keyword('channel')}`, give `first_axis`, or "
            raise volume_error(raster.name, planes.shape, other_ways)
        choices: dict[str, Answer] = {
            "Each plane is a class, and a pixel can be of several": {"multi_label": True},
            "Each plane is a class, and none is the background": options.as_keywords(
                no_background=True
            ),
        }
        other_ways = "if each plane is a class, give `multi_label` or `no_background`, or else "
        raise question(str(volume_error(raster.name, planes.shape, other_ways)), choices)
    return Form.STACK, planes


def _are_masks(planes: Array) -> bool:
    top = planes.max()
    is_two_valued = top in (0, 1, 255) and all(((p == 0) | (p == top)).all() for p in planes)
    return planes.dtype == np.uint8 and is_two_valued


def _one_plane(raster: Raster, values: Array, options: SideOptions) -> tuple[Form, Array]:
    if raster.palette is None:
        return Form.FRACTIONS if values.dtype.kind == "f" else Form.INTEGERS, values
    colours = np.array([colour[:3] for colour in raster.palette.values()], np.uint8)
    if options.colour_map or options.swap_red_blue:
        return _coloured(raster, pack_planes(colours.T).take(values, mode="clip"), options)
    if not _is_grey(colours.T, 2 * _GREY_SLACK):
        return Form.PALETTE, values
    if not colours.any():
        # Nobody filled the palette in, so only the indices say anything.
        return Form.INTEGERS, values
    return Form.INTEGERS, colours[:, 1].take(values, mode="clip")


def is_one_hot(planes: Array, blank: Array | None) -> bool:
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


def _without_alpha(raster: Raster, planes: Array, options: SideOptions) -> Array:
    if len(planes) not in (2, 4):
        return planes
    colour = planes[:-1]
    low, high = planes[-1].min(), planes[-1].max()
    if low == high and (high in (255, 65535) or (high == 1 and len(planes) == 4)):
        return colour
    # tifffile calls the last of any four planes alpha, also when they are class scores.
    if planes.dtype.kind == "f" or (planes.dtype == np.uint8 and _are_shares(planes)):
        return planes
    is_plain = not np.ptp(colour, axis=(1, 2)).any()
    if raster.has_alpha and is_plain and (low < high or (high == 0 and colour.any())):
        raise question(
            f"{raster.name} has its picture in the alpha channel alone; say so with "
            f"`{options.keyword('channel')}={len(colour)}`.",
            {"Read the alpha channel": options.as_keywords(channel=len(colour))},
        )
    return colour if raster.has_alpha or (raster.is_picture and len(colour) == 3) else planes


def _is_grey(planes: Array, slack: int) -> bool:
    if len(planes) != 3:
        return len(planes) == 1
    if not slack:
        return all(np.array_equal(planes[0], other) for other in planes[1:])
    return int(np.ptp(planes, axis=0).max()) <= slack


def _is_rgb(raster: Raster, planes: Array, options: SideOptions) -> bool:
    if len(planes) != 3 or planes.dtype != np.uint8 or planes.max() <= 1:
        return False
    if options.kind in _SOFT_KINDS and not options.colour_map:
        return False
    return raster.is_picture or not _are_shares(planes)


def _coloured(raster: Raster, packed: Array, options: SideOptions) -> tuple[Form, Array]:
    if options.swap_red_blue:
        packed = (packed & 0xFF) << 16 | packed & 0xFF00 | packed >> 16
    if options.colour_map:
        return Form.INTEGERS, undo_colour_map(raster.name, packed, options.colour_map)
    glance = np.unique(packed[:: 1 + len(packed) // 64])
    is_continuous = raster.lossy or len(glance) > _MOST_COLOURS_IN_A_GLANCE
    return Form.PACKED if is_continuous else Form.COLOURS, packed
