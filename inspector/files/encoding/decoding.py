"""A file's values into classes or probabilities, by the data set's encoding."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import NO_CLASS, Classes, Side
from inspector.core.shapes import Shape, paint
from inspector.core.softmax import best_class
from inspector.core.words import plural
from inspector.files.encoding.class_scores import of_logits, of_probabilities
from inspector.files.encoding.evidence import NOT_LOOKED_AT, OVERSHOOT, FileEvidence, ValuePattern
from inspector.files.encoding.kinds import Encoding
from inspector.files.encoding.normalise import Form, Normalised, as_stack
from inspector.files.encoding.packing import GREY, brightness, nearest_colours, pack, unpack_all
from inspector.files.side_options import SideOptions
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap

# In levels of red, green and blue: a colour this near to a class's is that class's.
_NEARLY = 8
# So large a share of probabilities may lie far outside 0 to 1, and be clipped.
_FEW_STRAYS = 0.002


class Fit(Protocol):
    """Takes a file's pixels onto the sample's grid."""

    def __call__(self, values: Array, smooth: bool) -> Array: ...


def as_it_is(values: Array, smooth: bool) -> Array:
    return values


def decode(
    content: Normalised,
    found: FileEvidence,
    encoding: Encoding,
    classes: Classes,
    options: SideOptions,
    fit: Fit = as_it_is,
) -> Side:
    """`found` is the file's evidence. Raises if the file does not fit its set."""
    if content.values.ndim == 2 and len(content.raster.planes) == encoding.planes > 1:
        content = as_stack(content, options)
    elif found.pattern not in encoding.patterns or content.form is Form.PACKED:
        raise _unlike_the_set(content, found, encoding)
    blank = None if content.blank is None else fit(content.blank.view(np.uint8), False) > 0
    if encoding.is_soft:
        side = _soft(content, found, encoding, options, fit, blank)
    elif content.plane_count != encoding.planes:
        raise _unlike_the_set(content, found, encoding)
    elif encoding.kind == "mask":
        side = _mask(content, found, encoding, options, fit, blank)
    elif encoding.has_independent_planes:
        side = _masks(fit(content.values, False), encoding, classes)
    else:
        side = _labels(content, found, encoding, classes, options, fit, blank)
    if content.blank is None:
        return side
    meaning = "void" if options.is_truth else "not predicted"
    notice = (
        f"{content.blank.sum():,} pixels of the {options.side} are NaN, nodata or masked, and "
        f"count as {meaning}."
    )
    return replace(side, notices=(*side.notices, notice))


def _labels(
    content: Normalised,
    found: FileEvidence,
    encoding: Encoding,
    classes: Classes,
    options: SideOptions,
    fit: Fit,
    blank: Array | None,
) -> Side:
    ids, strays = _ids(content, found, encoding)
    ids = fit(ids, False)
    if blank is not None and not options.is_truth:
        ids = _with_no_class(ids, blank, classes)
    notices = _stray_notices(strays, options)
    are_counted = found is not NOT_LOOKED_AT and ids is content.values
    is_of_two = len(classes.ids) == 2 and classes.background == 0
    if is_of_two and are_counted and content.counts.keys() <= {*classes.ids}:
        # Two classes are counted far faster as bits.
        top = classes.ids[1]
        return Side(mask=Bitmap.where(ids, lambda v: v == top), ids=(top,), notices=notices)
    return Side(labels=ids, notices=notices)


def _masks(planes: Array, encoding: Encoding, classes: Classes) -> Side:
    """Where masks overlap, the label is that of the smaller, as among shapes."""
    by_class = {i: Bitmap.where(p) for i, p in zip(encoding.plane_ids or (), planes, strict=True)}
    whole = slice(None), slice(None)
    larger_first = sorted(by_class.keys() - {0}, key=lambda i: (-by_class[i].count, i))
    labels = paint((Shape(i, whole, by_class[i].array()) for i in larger_first), planes.shape[1:])
    return Side(labels=labels, masks=by_class if classes.may_overlap else None)


def _unlike_the_set(content: Normalised, found: FileEvidence, encoding: Encoding) -> InputError:
    count = content.plane_count
    if found is NOT_LOOKED_AT and count == encoding.planes:
        return InputError(
            f"{content.name} holds fractions, but is said to hold {encoding.description}."
        )
    is_by_planes = count != encoding.planes and content.form not in (Form.COLOURS, Form.PACKED)
    return encoding.unlike(
        content.name, plural(count, "plane") if is_by_planes else found.pattern.value
    )


def _stray_notices(count: int, options: SideOptions) -> tuple[str, ...]:
    if not count:
        return ()
    return (f"The {options.side} has {plural(count, 'stray pixel')}, taken for the nearest class.",)


def _with_no_class(ids: Array, blank: Array, classes: Classes) -> Array:
    """Of two classes, not predicted is background. Of more, it is a miss whatever the truth is."""
    if not classes.are_many:
        return np.where(blank, ids.dtype.type(classes.background), ids)
    return np.where(blank, np.int32(NO_CLASS), ids)


def _mask_split(found: FileEvidence, encoding: Encoding) -> float:
    """The value that a mask's foreground is above, in one file."""
    if encoding.by_colour is not None or encoding.split == 0:
        return encoding.split
    if found.pattern in (ValuePattern.UNIT, ValuePattern.PALETTE):
        return 0.5
    peak = found.evidence.high
    # A tile with only a faint corner of an object has no peak of its own.
    is_of_another_scale = peak > 4 * encoding.split
    is_clear = found.pattern is ValuePattern.FULL or peak > encoding.split
    if is_of_another_scale or (encoding.splits_each_file and is_clear):
        return peak / 2
    return encoding.split


def _mask(
    content: Normalised,
    found: FileEvidence,
    encoding: Encoding,
    options: SideOptions,
    fit: Fit,
    blank: Array | None,
) -> Side:
    values = content.values
    if encoding.by_colour is not None:
        values = _looked_up(content, {v: brightness(c) for v, c in _colours(content).items()})
    elif content.form is Form.COLOURS:
        raise _unlike_the_set(content, found, encoding)
    split = _mask_split(found, encoding)
    notices = []
    if split != encoding.split and not encoding.splits_each_file:
        notices.append(f"The {options.side} has another scale, and is split at {split:g}.")
    # Against a whole number, NumPy compares integers without widening them.
    limit = split if values.dtype.kind == "f" else int(split)
    values = fit(values, False)
    pixels = Bitmap.where(values, lambda v: v > limit)
    if encoding.is_inverted:
        pixels = ~pixels
    if blank is not None:
        pixels -= Bitmap.where(blank)
    void = None
    if options.is_truth and (ignore := options.inputs.ignore):
        void = Bitmap.where(content.values, lambda v: np.isin(v, ignore))
    if encoding.split and found.pattern is not ValuePattern.BLURRED:
        strays = found.evidence.strays
        count = sum(strays[value] for value in strays.keys() - {0, encoding.peak})
        notices += _stray_notices(count, options)
    return Side(mask=pixels, ids=encoding.foreground_ids, void=void, notices=tuple(notices))


def _colours(content: Normalised) -> dict[int, int]:
    """The packed colour of each value in a file."""
    values = {0, *content.counts} if content.blank is not None else content.counts
    if content.form is Form.PALETTE and (palette := content.raster.palette):
        return {index: pack(palette.get(index, (0, 0, 0))) for index in values}
    return {value: value if content.form is Form.COLOURS else value * GREY for value in values}


def _looked_up(content: Normalised, table: dict[int, int]) -> Array:
    """`table` has every value of the file."""
    old = np.array(sorted(table))
    new = np.array([table[value] for value in old.tolist()], np.int32)
    if new.min() >= 0 and new.max() < 256:
        new = new.astype(np.uint8)
    if old[0] >= 0 and old[-1] < 256:
        by_value = np.zeros(256, new.dtype)
        by_value[old] = new
        return by_value.take(content.values)
    return new[np.searchsorted(old.astype(content.values.dtype), content.values)]


def _ids_by_value(
    content: Normalised, found: FileEvidence, encoding: Encoding
) -> tuple[dict[int, int], set[int]]:
    """The class of each value in a file of labels, and which values are strays."""
    if encoding.by_colour:
        table, strays = _ids_by_colour(content, found, dict(encoding.by_colour))
    else:
        nearest = dict(encoding.strays)
        table = {value: nearest.get(value, value) for value in (0, *content.counts)}
        strays = nearest.keys() & content.counts.keys()
    if encoding.renumbering is not None:
        renumbered = encoding.renumbering.table(set(table.values()))
        table = {value: renumbered[old] for value, old in table.items()}
    return table, strays


def _ids(content: Normalised, found: FileEvidence, encoding: Encoding) -> tuple[Array, int]:
    """Each pixel's class, and how many of them were strays."""
    if content.form is Form.STACK:
        return best_class(content.values, encoding.plane_ids or range(encoding.planes))[0], 0
    if content.form is Form.FRACTIONS or (
        content.form is Form.COLOURS and encoding.by_colour is None
    ):
        raise _unlike_the_set(content, found, encoding)
    if encoding.by_colour is None and not (encoding.strays or encoding.renumbering):
        return content.values, 0
    table, strays = _ids_by_value(content, found, encoding)
    if content.form is not Form.COLOURS and all(value == new for value, new in table.items()):
        return content.values, 0
    return _looked_up(content, table), sum(content.counts.get(value, 0) for value in strays)


def _ids_by_colour(
    content: Normalised, found: FileEvidence, known: dict[int, int]
) -> tuple[dict[int, int], set[int]]:
    colours = _colours(content)
    table = {value: known[colour] for value, colour in colours.items() if colour in known}
    unknown = [value for value in colours if value not in table]
    index, distances = nearest_colours(unpack_all(colours[v] for v in unknown), unpack_all(known))
    ids = list(known.values())
    sound = found.evidence.colours if content.form is Form.COLOURS else found.evidence.values
    for value, nearest, distance in zip(unknown, index.tolist(), distances, strict=True):
        if value in sound and distance > _NEARLY:
            raise InputError(
                f"{content.name} has the colour #{colours[value]:06x}, which is no class's; list "
                "it in `classes`."
            )
        table[value] = ids[nearest]
    return table, set(unknown)


def _soft(
    content: Normalised,
    found: FileEvidence,
    encoding: Encoding,
    options: SideOptions,
    fit: Fit,
    blank: Array | None,
) -> Side:
    planes = content.values.reshape(-1, *content.shape)
    # Scores for the first two classes alone still say which classes they are of.
    is_two_of_many = len(planes) == 2 < encoding.planes and encoding.plane_ids is None
    if content.form is Form.COLOURS or (len(planes) != encoding.planes and not is_two_of_many):
        raise _unlike_the_set(content, found, encoding)
    if encoding.kind == "logits":
        logits = fit(planes if planes.dtype.kind == "f" else planes.astype(np.float32), True)
        return of_logits(logits, encoding, blank)
    if content.form is Form.MASKS:
        planes = (planes > 0).astype(np.float32)
    elif options.scale is None:
        planes = _as_shares(planes, content, found, encoding)
    elif planes.dtype.kind != "u" or np.iinfo(planes.dtype).max != options.scale:
        planes = (
            planes if planes.dtype.kind == "f" and options.scale == 1 else planes / options.scale
        )
    notices: tuple[str, ...] = ()
    if planes.dtype.kind == "f" and (planes.min() < 0 or planes.max() > 1):
        if found is NOT_LOOKED_AT and np.mean(abs(planes - 0.5) > 0.5 + OVERSHOOT) > _FEW_STRAYS:
            raise InputError(
                f"{content.name} holds values from {planes.min():.3g} to {planes.max():.3g}, which "
                "are no probabilities; see `prediction_kind` and `prediction_scale`."
            )
        notices = ("Probabilities outside 0 to 1 were clipped.",)
        planes = planes.clip(0, 1)
    return replace(of_probabilities(fit(planes, True), encoding, blank), notices=notices)


def _as_shares(
    planes: Array, content: Normalised, found: FileEvidence, encoding: Encoding
) -> Array:
    """Floats on which 1 is certain, or unsigned integers on which their type's maximum is."""
    if planes.dtype.kind == "f":
        scale = encoding.fraction_scale
        if scale == 1 and found.pattern is ValuePattern.WIDE:
            scale = 255
        return planes if scale == 1 else planes / scale
    scale = encoding.integer_scale
    stored = content.raster.planes.dtype
    is_unit = found.evidence.high <= 1
    # Floats or booleans that are all 0 or 1 are a certain tile, not a faint 8-bit one.
    if is_unit and (scale == 1 or (stored.kind in "fb" and encoding.fraction_scale == 1)):
        return planes.astype(np.float32)
    if scale in (1, 255, 65535):
        is_8_bit = stored == np.uint8 or (scale < 65535 and found.evidence.high <= 255)
        scale = 255 if is_8_bit else 65535
        if planes.dtype != np.int32 and (planes.dtype == np.uint8 or not is_8_bit):
            return planes.astype(np.uint8 if is_8_bit else np.uint16, copy=False)
    return planes / scale


def valid_area(content: Normalised, shape: tuple[int, int]) -> Bitmap:
    """A mask of the area to score. Having one class, it needs no encoding of the set."""
    if content.shape != shape or content.form in (Form.PACKED, Form.STACK):
        raise InputError(f"{content.name} must be a {shape[1]} × {shape[0]} mask, like the truth.")
    values = content.values
    if content.form is Form.COLOURS:
        values = _looked_up(content, {v: brightness(c) for v, c in _colours(content).items()})
        low, high = values.min(), values.max()
        split = (low + high) / 2 if low < high else brightness(64 * GREY)
    elif content.form is Form.FRACTIONS:
        split = values.max() / 2
    else:
        bright = sum(count for value, count in content.counts.items() if value >= 128)
        is_soft = content.form is Form.INTEGERS and bright > content.counts.get(1, 0)
        split = values.max() / 2 if is_soft else 0
    return Bitmap.where(values, lambda v: v > split)
