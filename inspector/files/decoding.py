"""A file's content into classes or probabilities, by the data set's reading."""

from __future__ import annotations

import cv2
import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import Classes, Side
from inspector.files.content import Content, Form, pack
from inspector.files.kinds import Code, ask_for_channels
from inspector.files.reading import GREY, brightness
from inspector.geometry import Array
from inspector.geometry.bitmap import Bitmap


def decode(
    content: Content, code: Code, classes: Classes, shape: tuple[int, int]
) -> tuple[Side, list[str]]:
    """The side, scaled to `shape` if it has another, and any notices."""
    if content.form is Form.PACKED:
        raise ask_for_channels(content.raster.name, [])
    front = None if code.front is None else (code.front,)
    if code.kind in ("probability", "logits"):
        return _soft(content, code, shape)
    if content.form is Form.STACK:
        values = _best_class(content.values, code.plane_ids)
    elif code.by_colour is not None:
        values = _by_colour(content, code)
    elif content.form is Form.COLOURS or (content.form is Form.FRACTIONS and code.kind != "mask"):
        raise InputError(f"{content.raster.name} does not hold {code.words}.")
    else:
        values = content.values
    if values.shape != shape:
        # The source pixel under each new pixel's centre.
        rows, columns = (
            (2 * np.arange(n) + 1) * m // (2 * n) for n, m in zip(shape, values.shape, strict=True)
        )
        values = values[rows][:, columns]
    if code.kind == "mask":
        split = code.split if values.dtype.kind == "f" else int(code.split)
        return Side(mask=Bitmap.where(values, lambda v: v > split), ids=front), []
    if len(classes.ids) == 2 and code.by_colour is None and content.form is not Form.STACK:
        if content.counts.keys() <= set(classes.ids):
            # Two classes are counted far faster as bits.
            top = classes.ids[1]
            return Side(mask=Bitmap.where(values, lambda v: v == top), ids=(top,)), []
    return Side(labels=values), []


def _by_colour(content: Content, code: Code) -> Array:
    """Class ids by the colour table, or with an empty table, brightness."""
    values = np.array(sorted(content.counts))
    colours = values.tolist()
    if content.form is Form.PALETTE and (palette := content.raster.palette):
        colours = [pack(palette[index]) for index in colours]
    elif content.form is not Form.COLOURS:
        colours = [grey * GREY for grey in colours]
    table = dict(code.by_colour or ()) or {colour: brightness(colour) for colour in colours}
    if strays := set(colours) - table.keys():
        raise InputError(f"{content.raster.name} has the colour #{min(strays):06x} of no class.")
    ids = np.array([table[colour] for colour in colours], np.int32)
    ids = ids.astype(np.uint8) if ids.min() >= 0 and ids.max() < 256 else ids
    return ids[np.searchsorted(values.astype(content.values.dtype), content.values)]


def _soft(content: Content, code: Code, shape: tuple[int, int]) -> tuple[Side, list[str]]:
    if content.form in (Form.COLOURS, Form.PALETTE):
        raise InputError(f"{content.raster.name} has colours, not {code.words}.")
    planes, notices = content.values.reshape(-1, *content.shape), []
    is_whole = planes.dtype.kind != "f"
    if code.kind == "logits":
        planes = _from_logits(planes.astype(np.float32) if is_whole else planes)
    elif is_whole and planes.dtype == np.uint8 and code.scales[1] == 65535 and planes.max() > 1:
        # An 8-bit file among 16-bit ones, or a 16-bit one that is nearly empty.
        planes = planes if content.raster.planes.dtype == np.uint8 else planes.astype(np.uint16)
    elif is_whole and code.scales[1] > 1:
        planes = planes.clip(0, code.scales[1]) if planes.dtype == np.int32 else planes
        planes = planes.astype(np.min_scalar_type(int(code.scales[1])), copy=False)
    else:
        planes = planes.astype(np.float32) if is_whole else planes
        planes = planes / code.scales[0] if code.scales[0] != 1 else planes
        if planes.min() < 0 or planes.max() > 1:
            notices.append("Probabilities outside 0 to 1 were clipped.")
            planes = planes.clip(0, 1)
    if content.blank is not None:
        planes = planes * ~content.blank
    if content.shape != shape:
        planes = np.stack([cv2.resize(np.ascontiguousarray(p), shape[::-1]) for p in planes])
    if len(planes) > 2:
        ids = code.plane_ids or tuple(range(len(planes)))
        return Side(labels=_best_class(planes, ids), probability=planes, ids=ids), notices
    front = code.front or (1 if len(planes) == 2 else None)
    own = planes[1:].copy() if len(planes) == 2 else np.ascontiguousarray(planes)
    return Side(probability=own, ids=None if front is None else (front,)), notices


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
    best, labels = planes[0].copy(), np.full(planes.shape[1:], ids[0], np.min_scalar_type(max(ids)))
    for class_id, plane in zip(ids[1:], planes[1:], strict=True):
        labels[plane > best] = class_id
        np.maximum(best, plane, out=best)
    return labels
