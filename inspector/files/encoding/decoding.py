"""A file's values into classes or probabilities, by the data set's encoding."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import NO_CLASS, Classes, Side
from inspector.core.softmax import Softmax
from inspector.core.words import plural
from inspector.files.encoding.evidence import FileEvidence, ValuePattern
from inspector.files.encoding.kinds import Encoding
from inspector.files.encoding.normalise import Form, Normalised, as_stack
from inspector.files.encoding.packing import GREY, brightness, nearest_colours, pack, unpack_all
from inspector.files.side_options import SideOptions
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap

# In levels of red, green and blue: a colour this near to a class's is that class's.
_NEARLY = 8
# Under a mask's encoding, all but 0 is foreground in these.
_NUMBERED = (
    ValuePattern.IDS,
    ValuePattern.HIGH_IDS,
    ValuePattern.GREYS,
    ValuePattern.PALETTE,
    ValuePattern.UNIT,
)


class Fit(Protocol):
    """Takes a file's pixels onto the sample's grid."""

    def __call__(self, values: Array, smooth: bool) -> Array: ...


def as_it_is(values: Array, smooth: bool) -> Array:
    return values


def decode(
    content: Normalised,
    own: FileEvidence,
    encoding: Encoding,
    classes: Classes,
    options: SideOptions,
    fit: Fit = as_it_is,
) -> Side:
    """`own` is the file's evidence. Raises if the file does not fit its set."""
    is_plain_tile = content.form not in (Form.STACK, Form.CONFIDENCES)
    if is_plain_tile and len(content.raster.planes) == encoding.planes > 1:
        content = as_stack(content, options)
    elif own.pattern not in encoding.patterns or own.pattern is ValuePattern.PACKED:
        raise _unlike_the_set(content, own, encoding)
    blank = None if content.blank is None else fit(content.blank.view(np.uint8), False) > 0
    if (
        ValuePattern.CONFIDENCES in encoding.patterns
        and own.evidence.painted_from
        and encoding.is_soft
    ):
        return _confidences(content, encoding, fit)
    if encoding.is_soft:
        return _soft(content, own, encoding, options, fit, blank)
    if (content.form is Form.STACK) != (encoding.planes > 1):
        raise _unlike_the_set(content, own, encoding)
    if encoding.kind == "mask":
        return _mask(content, own, encoding, options, fit, blank)
    ids, strays = _ids(content, own, encoding)
    ids = fit(ids, False)
    if blank is not None and not options.is_truth:
        ids = _with_no_class(ids, blank, classes)
    notices = _stray_notices(strays, options)
    is_plain = ids is content.values and content.counts.keys() <= set(classes.ids)
    if len(classes.ids) == 2 and is_plain:
        # Two classes are counted far faster as bits.
        top = classes.ids[1]
        return Side(mask=Bitmap.where(ids, lambda v: v == top), ids=(top,), notices=notices)
    return Side(labels=ids, notices=notices)


def _unlike_the_set(content: Normalised, own: FileEvidence, encoding: Encoding) -> InputError:
    what = f"{len(content.values)} planes" if content.form is Form.STACK else own.pattern.value
    return InputError(
        f"{content.name} holds {what}, unlike the rest of its set ({encoding.description}); save "
        "it as they are."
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


def mask_split(content: Normalised, own: FileEvidence, encoding: Encoding) -> float:
    """The value that a mask's foreground is above, in one file."""
    if encoding.by_colour is not None or encoding.split == 0:
        return encoding.split
    if own.pattern in _NUMBERED:
        return 0.5
    peak = own.evidence.high
    # A tile with only a faint corner of an object has no peak of its own.
    is_of_another_scale = peak > 4 * encoding.split
    is_clear = encoding.splits_each_file and (
        own.pattern is ValuePattern.FULL or peak > encoding.split
    )
    return peak / 2 if is_of_another_scale or is_clear else encoding.split


def _mask(
    content: Normalised,
    own: FileEvidence,
    encoding: Encoding,
    options: SideOptions,
    fit: Fit,
    blank: Array | None,
) -> Side:
    values = content.values
    if encoding.by_colour is not None:
        values = _looked_up(content, {v: brightness(c) for v, c in _colours(content).items()})
    elif content.form is Form.COLOURS:
        raise _unlike_the_set(content, own, encoding)
    split = mask_split(content, own, encoding)
    # Against a whole number, NumPy compares integers without widening them.
    split = split if values.dtype.kind == "f" else int(split)
    pixels = Bitmap.where(fit(values, False), lambda v: v > split)
    if encoding.is_inverted:
        pixels = ~pixels
    if blank is not None:
        pixels -= Bitmap.where(blank)
    strays = sum(n for value, n in own.evidence.strays.items() if value not in (0, encoding.peak))
    notices = _stray_notices(
        strays if encoding.split and own.pattern is not ValuePattern.BLURRED else 0, options
    )
    return Side(mask=pixels, ids=encoding.foreground_ids, notices=notices)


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
    if content.values.dtype == np.uint8:
        by_value = np.zeros(256, new.dtype)
        by_value[old] = new
        return by_value[content.values]
    return new[np.searchsorted(old.astype(content.values.dtype), content.values)]


def ids_by_value(
    content: Normalised, own: FileEvidence, encoding: Encoding
) -> tuple[dict[int, int], set[int]]:
    """The class of each value in a file of labels, and which values are strays."""
    if encoding.by_colour is not None:
        table, strays = _ids_by_colour(content, own, dict(encoding.by_colour))
    else:
        nearest = dict(encoding.strays)
        table = {value: nearest.get(value, value) for value in (0, *content.counts)}
        strays = nearest.keys() & content.counts.keys()
    if encoding.renumbering is not None:
        renumbered = encoding.renumbering.table(set(table.values()))
        table = {value: renumbered[old] for value, old in table.items()}
    return table, strays


def _ids(content: Normalised, own: FileEvidence, encoding: Encoding) -> tuple[Array, int]:
    """Each pixel's class, and how many of them were strays."""
    if content.form is Form.STACK:
        return _best_class(content.values, encoding.plane_ids), 0
    if content.form is Form.FRACTIONS or (
        content.form is Form.COLOURS and encoding.by_colour is None
    ):
        raise _unlike_the_set(content, own, encoding)
    table, strays = ids_by_value(content, own, encoding)
    if content.form is not Form.COLOURS and all(value == new for value, new in table.items()):
        return content.values, 0
    return _looked_up(content, table), sum(content.counts.get(value, 0) for value in strays)


def _ids_by_colour(
    content: Normalised, own: FileEvidence, known: dict[int, int]
) -> tuple[dict[int, int], set[int]]:
    colours = _colours(content)
    table = {value: known[colour] for value, colour in colours.items() if colour in known}
    unknown = [value for value in colours if value not in table]
    index, distances = nearest_colours(unpack_all(colours[v] for v in unknown), unpack_all(known))
    ids = list(known.values())
    sound = own.evidence.colours if content.form is Form.COLOURS else own.evidence.values
    for value, nearest, distance in zip(unknown, index.tolist(), distances, strict=True):
        if value in sound and distance > _NEARLY:
            raise InputError(
                f"{content.name} has the colour #{colours[value]:06x}, which is no class's; list "
                "it in `classes`."
            )
        table[value] = ids[nearest]
    return table, set(unknown)


def _confidences(content: Normalised, encoding: Encoding, fit: Fit) -> Side:
    """The background's probability is what the most confident shape leaves."""
    planes = fit(content.values.reshape(-1, *content.shape).astype(float, copy=False), False)
    highest = planes.max(axis=0, keepdims=True)
    if encoding.planes == 1:
        return Side(probability=highest, ids=encoding.foreground_ids)
    ids = (0, *(content.raster.plane_ids or ()))
    planes = np.concatenate([1 - highest, planes])[: len(ids)]
    return Side(labels=_best_class(planes, ids), probability=planes, ids=ids)


def _soft(
    content: Normalised,
    own: FileEvidence,
    encoding: Encoding,
    options: SideOptions,
    fit: Fit,
    blank: Array | None,
) -> Side:
    planes = content.values.reshape(-1, *content.shape)
    # Scores for the first two classes alone still say which classes they are of.
    is_two_of_many = len(planes) == 2 < encoding.planes and encoding.plane_ids is None
    if content.form is Form.COLOURS or (len(planes) != encoding.planes and not is_two_of_many):
        raise _unlike_the_set(content, own, encoding)
    notices: tuple[str, ...] = ()
    if encoding.kind == "logits":
        logits = fit(planes if planes.dtype.kind == "f" else planes.astype(np.float32), True)
        if len(logits) > 2 and blank is None and not encoding.is_inverted:
            ids = encoding.plane_ids or tuple(range(len(logits)))
            return Side(labels=_best_class(logits, ids), probability=Softmax(logits), ids=ids)
        planes = _from_logits(logits, encoding.is_logarithm)
    else:
        if options.scale is None:
            planes = _as_shares(planes, content, own, encoding)
        elif planes.dtype.kind != "u" or np.iinfo(planes.dtype).max != options.scale:
            planes = planes / options.scale
        if planes.dtype.kind == "f" and (planes.min() < 0 or planes.max() > 1):
            notices = ("Probabilities outside 0 to 1 were clipped.",)
            planes = planes.clip(0, 1)
        planes = fit(planes, True)
    if encoding.is_inverted:
        planes = 1 - planes if planes.dtype.kind == "f" else ~planes
    if blank is not None:
        planes = planes * ~blank
    if len(planes) > 2:
        ids = encoding.plane_ids or tuple(range(len(planes)))
        labels = _best_class(planes, ids)
        if blank is not None:
            labels = np.where(blank, np.int32(NO_CLASS), labels)
        return Side(labels=labels, probability=planes, ids=ids, notices=notices)
    side = Side(
        probability=np.ascontiguousarray(planes), ids=encoding.foreground_ids, notices=notices
    )
    if len(planes) == 2:
        return replace(side, probability=planes[1:].copy(), ids=encoding.foreground_ids or (1,))
    return side


def _as_shares(planes: Array, content: Normalised, own: FileEvidence, encoding: Encoding) -> Array:
    """Floats on which 1 is certain, or unsigned integers on which their type's maximum is."""
    if planes.dtype.kind == "f":
        scale = encoding.fraction_scale
        if scale == 1 and own.pattern is ValuePattern.WIDE:
            scale = 255
        return planes if scale == 1 else planes / scale
    scale = encoding.integer_scale
    stored = content.raster.planes.dtype
    is_unit = own.evidence.high <= 1
    # Floats or booleans that are all 0 or 1 are a certain tile, not a faint 8-bit one.
    if is_unit and (scale == 1 or (stored.kind in "fb" and encoding.fraction_scale == 1)):
        return planes.astype(np.float32)
    if scale in (1, 255, 65535):
        is_8_bit = stored == np.uint8 or (scale < 65535 and own.evidence.high <= 255)
        scale = 255 if is_8_bit else 65535
        if planes.dtype != np.int32 and (planes.dtype == np.uint8 or not is_8_bit):
            return planes.astype(np.uint8 if is_8_bit else np.uint16, copy=False)
    return planes / scale


def _from_logits(logits: Array, is_logarithm: bool) -> Array:
    if len(logits) == 1 and is_logarithm:
        # Only the logarithm of 0 fails threshold 0.
        return np.exp(logits.clip(-80, 0)) * (logits > -np.inf)
    if len(logits) == 1:
        # The exponent stays in range, and however low the logit, it passes threshold 0.
        return 1 / (1 + np.exp(-logits.clip(-80, 80)))
    softmax = Softmax(logits)
    return np.array([softmax[i] for i in range(len(logits))])


def _best_class(planes: Array, ids: tuple[int, ...] | None) -> Array:
    """The argmax, plane by plane: NumPy's would first copy the whole stack."""
    ids = ids or tuple(range(len(planes)))
    best = planes[0].copy()
    labels = np.full(best.shape, ids[0], np.int32 if min(ids) < 0 else np.min_scalar_type(max(ids)))
    for class_id, plane in zip(ids[1:], planes[1:], strict=True):
        labels[plane > best] = class_id
        np.maximum(best, plane, out=best)
    return labels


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
