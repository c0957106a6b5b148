"""What a file shows about the meaning of its values. Evidence adds up, in any order."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise

import numpy as np

from inspector.core import limits
from inspector.core.shapes import Shape, paint
from inspector.files.encoding.normalise import LOWEST_LEVEL_PEAK, Form, Normalised
from inspector.files.encoding.packing import pack
from inspector.files.encoding.soft_edges import (
    Greys,
    has_noise_at_both_ends,
    is_continuous,
    share_at_the_ends,
)
from inspector.files.encoding.strays import solid_values, stray_colours, stray_values
from inspector.files.formats.shapes import Label, ShapeFormat, ShapeList
from inspector.files.renumbering import VOID_MARKERS
from inspector.files.side_options import SideOptions
from inspector.geometry.raster.counting import count_values

# Resizing takes probabilities this far beyond 0 and 1.
OVERSHOOT = 0.25
# A picture with more colours than this is a photo or holds several maps, unless it is said not to.
FEW_COLOURS = 64
_MOST_COLOURS = 256
# In a prediction, whose every level may be meant, at most so many pixels are strays.
_MOST_STRAY_PREDICTIONS = 64
_HALF_WHITE = 128


class ValuePattern(Enum):
    """What the bulk of one file's pixels are. Each value completes "the file holds …"."""

    BLANK = "only 0"
    UNIT = "a 0/1 mask"
    FULL = "a 0/255 mask"
    BLURRED = "a mask with soft edges"
    MID_GREY = "broad areas of middle grey"
    FAINT = "lossy or blurred values with a low peak"
    IDS = "small whole numbers"
    HIGH_IDS = "flat areas of high numbers"
    GREYS = "evenly spaced greys"
    LEVELS = "continuous greys"
    PALETTE = "a palette of colours"
    COLOURS = "a few colours"
    PACKED = "continuous colour"
    SHARES = "fractions from 0 to 1"
    WIDE = "fractions from 0 to 255"
    LOGITS = "negative fractions"
    UNCLEAR = "fractions that pass 1"
    MASKS = "a mask for each class"
    SHAPES = "polygons or run lengths"


_COUNTERS = (
    "values",
    "colours",
    "strays",
    "palette",
    "holders",
    "peaks",
    "planes",
    "labels",
    "label_holders",
)
_SUMS = ("files", "with_blanks", "with_void", "one_bit_files", "overlap", "shapes", "boxes")


@dataclass
class Evidence:
    files: int = 0
    # Pixels by whole value and by packed colour, less the strays; and the stray values.
    values: Counter[int] = field(default_factory=Counter)
    colours: Counter[int] = field(default_factory=Counter)
    strays: Counter[int] = field(default_factory=Counter)
    # Pixels by (index, packed colour). Their indices are in `values` too.
    palette: Counter[tuple[int, int]] = field(default_factory=Counter)
    # Files by each value or colour that they have, by their peak, and by their number of planes.
    holders: Counter[int] = field(default_factory=Counter)
    peaks: Counter[float] = field(default_factory=Counter)
    planes: Counter[int] = field(default_factory=Counter)
    # Files with blank pixels, and files with a void marker beside small ids.
    with_blanks: int = 0
    with_void: int = 0
    low: float = math.inf
    # The first file by name: of all, of those with too many values, and by doubtful nodata.
    example: str = ""
    too_many_values: str = ""
    nodata: dict[int, str] = field(default_factory=dict)
    is_lossy: bool = False
    one_bit_files: int = 0
    # Of polygons and run lengths: pixels and files by label, and pixels that two labels share.
    labels: Counter[Label] = field(default_factory=Counter)
    label_holders: Counter[Label] = field(default_factory=Counter)
    overlap: int = 0
    # How many shapes there are, and how many of them are only boxes.
    shapes: int = 0
    boxes: int = 0
    has_confidences: bool = False
    shape_format: ShapeFormat | None = None
    possible_fields: frozenset[str] = frozenset()

    def add(self, other: Evidence) -> None:
        for name in _COUNTERS:
            if counts := getattr(other, name):
                getattr(self, name).update(counts)
        for name in _SUMS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.low = min(self.low, other.low)
        self.example = _first(self.example, other.example)
        self.too_many_values = _first(self.too_many_values, other.too_many_values)
        self.has_confidences |= other.has_confidences
        self.possible_fields |= other.possible_fields
        # A file with no class field has the shortest description, and says the least.
        formats = filter(None, (self.shape_format, other.shape_format))
        self.shape_format = max(formats, key=lambda found: found.description, default=None)
        self.is_lossy |= other.is_lossy
        for value, name in other.nodata.items():
            self.nodata[value] = _first(self.nodata.get(value, ""), name)

    @property
    def is_small_set(self) -> bool:
        """Whether the files are so few that a class in only one of them is nothing odd."""
        return self.files <= 3

    @property
    def high(self) -> float:
        return max(self.peaks, default=0)

    @property
    def greys(self) -> Counter[int]:
        """Pixels by value, in the files that have no palette."""
        greys = self.values.copy()
        for (index, _), pixels in self.palette.items():
            greys[index] -= pixels
        return +greys


def _first(*names: str) -> str:
    return min(filter(None, names), default="")


def total(parts: Iterable[Evidence]) -> Evidence:
    found = Evidence()
    for part in parts:
        found.add(part)
    return found


@dataclass(frozen=True, eq=False)
class FileEvidence:
    pattern: ValuePattern
    evidence: Evidence


# For a file whose encoding was declared.
NOT_LOOKED_AT = FileEvidence(ValuePattern.IDS, Evidence())


def are_spaced_greys(values: Iterable[int]) -> bool:
    steps = [b - a for a, b in pairwise(sorted(values))]
    return len(steps) > 1 and min(steps) >= 8 and max(steps) - min(steps) <= 2


def evidence_of(
    content: Normalised | ShapeList, options: SideOptions, has_colours: bool
) -> FileEvidence:
    """`has_colours` says that a list of classes gives theirs."""
    if isinstance(content, ShapeList):
        return FileEvidence(ValuePattern.SHAPES, _of_shapes(content, options))
    raster = content.raster
    found = Evidence(files=1, example=raster.name, is_lossy=raster.lossy)
    found.one_bit_files = int(raster.is_one_bit or raster.planes.dtype == bool)
    found.with_blanks = int(content.blank is not None)
    if content.doubtful_nodata is not None:
        found.nodata[content.doubtful_nodata] = raster.name
    found.planes[content.plane_count] = 1
    if content.form is Form.MASKS:
        found.values[0] = int(np.count_nonzero(~content.values.any(axis=0)))
        found.values.update({i: int(np.count_nonzero(p)) for i, p in enumerate(content.values, 1)})
        return FileEvidence(ValuePattern.MASKS, found)
    if content.form in (Form.COLOURS, Form.PACKED):
        pattern = _of_colours(found, content, has_colours or options.kind == "labels")
    elif content.values.dtype.kind == "f":
        pattern = _of_fractions(found, content, options)
    else:
        pattern = _of_integers(found, content, options)
    return FileEvidence(pattern, found)


def _of_shapes(content: ShapeList, options: SideOptions) -> Evidence:
    annotations = content.annotations
    found = Evidence(files=1, example=content.name, shapes=len(annotations), boxes=content.boxes)
    found.shape_format = content.format
    found.possible_fields = frozenset(content.possible_fields)
    found.has_confidences = any(annotation.confidence is not None for annotation in annotations)
    labels = list(dict.fromkeys(annotation.label for annotation in annotations))
    found.label_holders.update(labels)
    found.labels.update(dict.fromkeys([*content.listed, *labels], 0))
    if not options.is_truth:
        return found
    numbers = {label: number for number, label in enumerate(labels, 1)}
    shapes = [Shape(numbers[a.label], a.box, a.pixels) for a in annotations]
    if not content.format.is_ordered:
        shapes.sort(key=lambda shape: (-shape.area, str(labels[shape.class_id - 1])))
    painted = paint(shapes, content.shape)
    pixels = count_values(painted)
    found.values[0] = pixels[0]
    found.labels.update({label: pixels[number] for label, number in numbers.items()})
    if len(labels) > 1 and not content.format.is_ordered:
        found.overlap = sum(int((painted[s.box][s.pixels] != s.class_id).sum()) for s in shapes)
    return found


def _of_colours(found: Evidence, content: Normalised, are_classes: bool) -> ValuePattern:
    if content.form is Form.COLOURS:
        strays = stray_colours(content.values, content.counts)
        colours = {c: count for c, count in content.counts.items() if c not in strays}
        if len(colours) <= (_MOST_COLOURS if are_classes else FEW_COLOURS):
            found.colours.update(colours)
            found.holders.update(colours.keys())
            return ValuePattern.COLOURS
    # Enough of them to tell a heat map by.
    some = np.unique(content.values[:: 1 + len(content.values) // 16])
    found.colours.update(some[:: 1 + len(some) // FEW_COLOURS].tolist())
    return ValuePattern.PACKED


def _of_fractions(found: Evidence, content: Normalised, options: SideOptions) -> ValuePattern:
    values = content.values
    low, high = float(values.min()), float(values.max())
    few = min(_MOST_STRAY_PREDICTIONS, values.size // 500)
    # A glance spares most files of logits the count.
    glance = values[..., ::8, ::8]
    if low < -OVERSHOOT and all(np.count_nonzero(v < -OVERSHOOT) <= few for v in (glance, values)):
        low = 0
    if high > 1 + OVERSHOOT and all(
        np.count_nonzero(v > 1 + OVERSHOOT) <= few for v in (glance, values)
    ):
        high = 1
    found.low = low
    found.peaks[high] = 1
    if low < -OVERSHOOT:
        return ValuePattern.LOGITS
    if options.is_truth:
        if 1 + OVERSHOOT < high < LOWEST_LEVEL_PEAK or not math.isfinite(high):
            return ValuePattern.FAINT
        return (
            ValuePattern.MID_GREY
            if Greys.of(values, high).has_broad_middle
            else ValuePattern.BLURRED
        )
    if high <= 1 + OVERSHOOT:
        return ValuePattern.SHARES
    return ValuePattern.WIDE if _HALF_WHITE <= high <= 255 else ValuePattern.UNCLEAR


def _of_integers(found: Evidence, content: Normalised, options: SideOptions) -> ValuePattern:
    counts = content.counts
    if len(counts) > limits.CLASSES:
        found.too_many_values = content.name
        # Some of them and both ends tell as much, and cost less to send and add up.
        found.values.update([*sorted(counts)[:: len(counts) // 256], max(counts)])
        found.peaks[max(counts)] = 1
        return ValuePattern.LEVELS
    strays = _strays(content, options)
    found.strays.update({value: counts[value] for value in strays})
    found.values.update({value: count for value, count in counts.items() if value not in strays})
    found.holders.update(found.values.keys())
    values = found.values.keys() - (options.inputs.ignore if options.is_truth else ())
    peak = max(values, default=0)
    found.peaks[peak] = 1
    if content.form is Form.PALETTE and (palette := content.raster.palette):
        colours = {i: pack(palette.get(i, (0, 0, 0))) for i in counts}
        found.palette.update({(i, colours[i]): count for i, count in counts.items()})
    if values <= {0} and not found.palette:
        return ValuePattern.BLANK
    if content.form is Form.STACK:
        return ValuePattern.LOGITS if min(values) < 0 else ValuePattern.LEVELS
    ids = values - VOID_MARKERS
    found.with_void = int(ids < values and 0 < max(ids, default=0) < _HALF_WHITE)
    if found.palette:
        return ValuePattern.FULL if values == {0, 255} else ValuePattern.PALETTE
    if content.raster.lossy:
        return _of_lossy(content, peak) if options.is_truth else ValuePattern.LEVELS
    if values <= {0, 1}:
        return ValuePattern.UNIT
    if values <= {0, 255} or values <= {0, 65535} or _is_two_tone(values):
        return ValuePattern.FULL
    return _of_several_values(found, content, values, options.is_truth)


def _strays(content: Normalised, options: SideOptions) -> set[int]:
    counts = content.counts
    if content.form is Form.STACK or content.raster.lossy:
        return set()
    if options.is_truth:
        strays = stray_values(content.values, counts)
        # Beside small ids, a void marker is meant however few pixels have it.
        ids = counts.keys() - strays - VOID_MARKERS
        return strays - VOID_MARKERS if 0 < max(ids, default=0) < _HALF_WHITE else strays
    for mask in ((0, 1), (0, 255)):
        others = counts.keys() - set(mask)
        few = min(_MOST_STRAY_PREDICTIONS, content.values.size // 500)
        if mask[1] in counts and sum(counts[value] for value in others) <= few:
            return others & stray_values(content.values, counts) if others else others
    return set()


def _is_two_tone(values: set[int]) -> bool:
    """Nearly black and nearly white, as a GIF's palette often has them."""
    return len(values) == 2 and 0 <= min(values) <= 4 and 250 <= max(values) < 255


def _of_lossy(content: Normalised, peak: int) -> ValuePattern:
    if peak < LOWEST_LEVEL_PEAK:
        return ValuePattern.FAINT
    return (
        ValuePattern.MID_GREY
        if Greys.of(content.values, peak).has_broad_middle
        else ValuePattern.BLURRED
    )


def _of_several_values(
    found: Evidence, content: Normalised, values: set[int], is_truth: bool
) -> ValuePattern:
    peak = max(values)
    if is_truth and peak >= _HALF_WHITE and min(values) >= 0 and not _has_only_void_above(values):
        greys = Greys.of(content.values, peak)
        # A JPEG of three greys, saved again, has noise and a broad middle.
        if has_noise_at_both_ends(values) and greys.has_broad_middle:
            if share_at_the_ends(found.values) > 0.25:
                return ValuePattern.MID_GREY
        elif greys.are_edges(values):
            return ValuePattern.BLURRED
        if len(values) > 3 and are_spaced_greys(solid := solid_values(content.values)):
            for value in values - solid:
                found.strays[value] = found.values.pop(value)
            values = solid
    if peak >= _HALF_WHITE and are_spaced_greys(values):
        return ValuePattern.GREYS
    if is_continuous(content.values, len(values)):
        return ValuePattern.LEVELS
    is_high = not is_truth and max(values - VOID_MARKERS, default=0) >= LOWEST_LEVEL_PEAK
    return ValuePattern.HIGH_IDS if is_high else ValuePattern.IDS


def _has_only_void_above(values: set[int]) -> bool:
    """Small ids with 255, which is the usual case, and needs no look at the edges."""
    return max(values - {255}, default=0) < LOWEST_LEVEL_PEAK
