"""A file's content into classes or probabilities, by the data set's reading."""

from __future__ import annotations

import cv2
import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import Classes, Side
from inspector.files.encoding.kinds import Encoding, ask_for_channels
from inspector.files.encoding.normalise import GREY, Form, Normalised, as_stack, brightness, pack
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap


def decode(
    content: Normalised, encoding: Encoding, classes: Classes, shape: tuple[int, int]
) -> tuple[Side, list[str]]:
    """The side, scaled to `shape` if it has another, and any notices."""
    if content.form is not Form.STACK and len(content.raster.planes) == encoding.planes > 1:
        content = as_stack(content)
    if content.form is Form.PACKED:
        raise ask_for_channels(content.raster.name, [])
    if encoding.kind in ("probability", "logits"):
        return _soft(content, encoding, shape)
    values = _nearest(_hard_values(content, encoding), shape)
    if encoding.kind == "mask":
        split = 0.5 if encoding.has_unit_files and values.max() <= 1.25 else encoding.split
        # Against a whole number, NumPy compares integers without widening them.
        split = split if values.dtype.kind == "f" else int(split)
        return Side(mask=Bitmap.where(values, lambda v: v > split), ids=encoding.foreground_ids), []
    are_plain_ids = encoding.by_colour is None and content.form is not Form.STACK
    if len(classes.ids) == 2 and are_plain_ids and content.counts.keys() <= set(classes.ids):
        # Two classes are counted far faster as bits.
        top = classes.ids[1]
        return Side(mask=Bitmap.where(values, lambda v: v == top), ids=(top,)), []
    return Side(labels=values), []


def valid_area(content: Normalised, shape: tuple[int, int]) -> Bitmap:
    """A mask of the area to score. Having one class, it needs no reading of the set."""
    if content.shape != shape or content.form in (Form.PACKED, Form.STACK):
        size = f"{shape[1]} × {shape[0]}"
        raise InputError(f"{content.raster.name} must be a {size} mask, like the truth.")
    values = content.values
    if content.form is Form.COLOURS:
        values = _by_colour(content, {})
        low, high = values.min(), values.max()
        split = (low + high) / 2 if low < high else brightness(64 * GREY)
    else:
        peak = values.max()
        is_soft = content.form is Form.FRACTIONS or (peak >= 128 and content.form is Form.INTEGERS)
        split = peak / 2 if is_soft else 0
    return Bitmap.where(values, lambda v: v > split)


def _unlike_the_set(content: Normalised, encoding: Encoding) -> InputError:
    return InputError(
        f"{content.raster.name} does not fit the reading of its set ({encoding.description}); "
        "save it as the other files are, or set `truth_kind` or `prediction_kind`."
    )


def _hard_values(content: Normalised, encoding: Encoding) -> Array:
    if content.form is Form.STACK and encoding.planes > 1:
        return _best_class(content.values, encoding.plane_ids)
    if content.form is Form.STACK:
        raise _unlike_the_set(content, encoding)
    if content.form is Form.FRACTIONS and (
        encoding.kind != "mask" or encoding.by_colour is not None
    ):
        raise _unlike_the_set(content, encoding)
    if encoding.by_colour is not None:
        return _by_colour(content, dict(encoding.by_colour))
    if content.form is Form.COLOURS:
        raise _unlike_the_set(content, encoding)
    return content.values


def _nearest(values: Array, shape: tuple[int, int]) -> Array:
    """Scaled, by taking the source pixel under each new pixel's centre."""
    if values.shape == shape:
        return values
    rows, columns = (
        (2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(shape, values.shape, strict=True)
    )
    return values[np.ix_(rows, columns)]


def _by_colour(content: Normalised, table: dict[int, int]) -> Array:
    """Class ids by the colour table, or with an empty table, brightness."""
    values = np.array(sorted(content.counts))
    colours = values.tolist()
    if content.form is Form.PALETTE and (palette := content.raster.palette):
        colours = [pack(palette.get(index, (0, 0, 0))) for index in colours]
    elif content.form is not Form.COLOURS:
        colours = [grey * GREY for grey in colours]
    table = table or {colour: brightness(colour) for colour in colours}
    if strays := set(colours) - table.keys():
        raise InputError(
            f"{content.raster.name} has the colour #{min(strays):06x}, which is no class's; list "
            "it in `classes`."
        )
    ids = np.array([table[colour] for colour in colours], np.int32)
    ids = ids.astype(np.uint8) if ids.min() >= 0 and ids.max() < 256 else ids
    return ids[np.searchsorted(values.astype(content.values.dtype), content.values)]


def _soft(
    content: Normalised, encoding: Encoding, shape: tuple[int, int]
) -> tuple[Side, list[str]]:
    planes = content.values.reshape(-1, *content.shape)
    notices = []
    # Scores for the first two classes alone still say which classes they are of.
    is_two_of_many = len(planes) == 2 < encoding.planes and encoding.plane_ids is None
    if content.form is Form.COLOURS or (len(planes) != encoding.planes and not is_two_of_many):
        raise _unlike_the_set(content, encoding)
    if encoding.kind == "logits":
        planes = _from_logits(planes if planes.dtype.kind == "f" else planes.astype(np.float32))
    else:
        planes = _as_shares(planes, content, encoding)
    if planes.dtype.kind == "f" and (planes.min() < 0 or planes.max() > 1):
        notices.append("Probabilities outside 0 to 1 were clipped.")
        planes = planes.clip(0, 1)
    if content.blank is not None:
        planes = planes * ~content.blank
    if content.shape != shape:
        planes = np.stack([cv2.resize(np.ascontiguousarray(p), shape[::-1]) for p in planes])
    if len(planes) > 2:
        ids = encoding.plane_ids or tuple(range(len(planes)))
        return Side(labels=_best_class(planes, ids), probability=planes, ids=ids), notices
    if len(planes) == 2:
        return Side(probability=planes[1:].copy(), ids=encoding.foreground_ids or (1,)), notices
    return Side(probability=np.ascontiguousarray(planes), ids=encoding.foreground_ids), notices


def _as_shares(planes: Array, content: Normalised, encoding: Encoding) -> Array:
    """Floats on which 1 is certain, or unsigned integers on which their type's maximum is."""
    for_floats, for_integers = encoding.scales
    if planes.dtype.kind == "f":
        return planes if for_floats == 1 else planes / for_floats
    stored = content.raster.planes.dtype
    if stored == np.uint8 and for_integers > 1:
        return planes
    # Floats that are all 0 or 1 are a certain tile, not a faint 8-bit one.
    if (for_integers == 1 or (stored.kind == "f" and for_floats == 1)) and planes.max() <= 1:
        return planes.astype(np.float32)
    if for_integers == 1:
        raise _unlike_the_set(content, encoding)
    if planes.dtype == np.int32:
        return planes / for_integers
    return planes.astype(np.min_scalar_type(for_integers), copy=False)


def _from_logits(logits: Array) -> Array:
    logits = logits.clip(-1e30, 1e30)
    if len(logits) == 1:
        # The exponent stays in range, and however low the logit, it passes threshold 0.
        return 1 / (1 + np.exp(-logits.clip(-80, 80)))
    logits -= logits.max(axis=0)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=0)
    return logits


def _best_class(planes: Array, ids: tuple[int, ...] | None) -> Array:
    """The argmax, plane by plane: NumPy's would first copy the whole stack."""
    ids = ids or tuple(range(len(planes)))
    best = planes[0].copy()
    labels = np.full(planes.shape[1:], ids[0], np.min_scalar_type(max(ids)))
    for class_id, plane in zip(ids[1:], planes[1:], strict=True):
        labels[plane > best] = class_id
        np.maximum(best, plane, out=best)
    return labels
