"""Classes back into a truth's own values: the reverse of `decoding`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import Colour
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.encoding.normalise import Form, Normalised, is_one_hot, oriented
from inspector.files.encoding.packing import GREY, brightness, pack, unpack, with_red_for_blue
from inspector.files.formats.raster import Raster
from inspector.files.side_options import SideOptions
from inspector.geometry import Array

# Of more pixels than this, an even choice tells the commonest value.
_ENOUGH_EXAMPLES = 10_000
# The name of the one class of shapes that are read without their classes.
ALL_SHAPES = "foreground"


@dataclass(frozen=True)
class WrittenClass:
    """A class as the truth's files write it. Its id, unlike this, can depend on the predictions."""

    value: int | None = None
    # As 0xRRGGBB.
    colour: int | None = None
    # In polygons.
    name: str | None = None


def written_as(class_id: int, encoding: SetEncoding) -> WrittenClass:
    truth = encoding.by_role["truth"]
    if truth.is_of_shapes:
        return WrittenClass(class_id, name=encoding.classes.names.get(class_id))
    if truth.kind != "labels":
        is_high = (class_id != 0) != truth.is_inverted
        if truth.tones:
            return WrittenClass(colour=truth.tones[is_high])
        return WrittenClass(round(truth.peak) if is_high else 0)
    value = truth.renumbering.reverse(class_id) if truth.renumbering else class_id
    if truth.by_colour:
        # Of several colours for one class, the one that it is shown in.
        tables = (side.by_colour or () for side in encoding.by_role.values())
        colours = next(filter(None, ([c for c, i in table if i == value] for table in tables)), [])
        shown = [c for c in colours if unpack(c) == encoding.classes.colours.get(value)]
        return WrittenClass(colour=next(iter(shown or colours), None))
    colour = None if truth.renumbering else encoding.classes.colours.get(value)
    return WrittenClass(value, None if colour is None else pack(colour))


def class_of(written: WrittenClass, encoding: SetEncoding) -> int | None:
    """None for a class that the truth, as it is read now, cannot hold."""
    truth = encoding.by_role["truth"]
    value = written.value
    colour = written.colour
    names = encoding.classes.names.values()
    if written.name == ALL_SHAPES and truth.kind == "labels" and ALL_SHAPES not in names:
        return None
    if written.name is not None:
        value = next((i for i, n in encoding.classes.names.items() if n == written.name), value)
    if truth.kind != "labels":
        if colour is not None and truth.tones:
            is_high = brightness(colour) > truth.split
            return int(is_high != truth.is_inverted) if colour in truth.tones else None
        is_high = bool(colour if value is None else value)
        return int(is_high != truth.is_inverted)
    if truth.by_colour:
        sides = reversed(encoding.by_role.values())
        table = {colour: i for side in sides for colour, i in side.by_colour or ()}
        value = table.get(colour if colour is not None else (value or 0) * GREY)
    elif value is None:
        value = next((i for i, c in encoding.classes.colours.items() if pack(c) == colour), None)
    if value is None or truth.renumbering is None:
        return value
    return truth.renumbering.table({value})[value]


def encode(
    old: Array,
    new: Array,
    scored: Array,
    content: Normalised,
    encoding: SetEncoding,
    options: SideOptions,
) -> Raster:
    """A file's raster as stored, with the `scored` pixels whose class changed rewritten."""
    raster = content.raster
    planes = raster.planes.copy()
    palette = dict(raster.palette or {})
    channel = options.channel
    chosen = planes if channel is None or len(planes) == 1 else planes[channel : channel + 1]
    pixels = chosen.reshape(len(chosen), -1)
    # Where each pixel of the sample lies in the file.
    places = oriented(
        np.arange(pixels.shape[1]).reshape(chosen.shape[1:]), raster.orientation, options
    )
    changed = (old != new) & scored
    values = {}
    for class_id in np.unique(new[changed]).tolist():
        examples = places[(old == class_id) & scored]
        examples = examples[:: 1 + len(examples) // _ENOUGH_EXAMPLES]
        if len(examples):
            kinds, counts = np.unique(pixels[:, examples], axis=1, return_counts=True)
            values[class_id] = kinds[:, counts.argmax()]
        else:
            written = written_as(class_id, encoding)
            if options.swap_red_blue and written.colour is not None:
                written = replace(written, colour=with_red_for_blue(written.colour))
            if palette:
                taken = {*np.unique(pixels).tolist(), *(int(value[0]) for value in values.values())}
                values[class_id] = np.array([_index(written, palette, taken, content)])
            else:
                values[class_id] = _new_value(written, chosen, content)
    for class_id, value in values.items():
        pixels[:, places[changed & (new == class_id)]] = value[:, None]
    return replace(raster, planes=planes, palette=palette or None)


def _index(
    written: WrittenClass, palette: dict[int, Colour], taken: set[int], content: Normalised
) -> int:
    """That of a class which this file does not have yet. The palette gains its colour."""
    colour = unpack((written.value or 0) * GREY if written.colour is None else written.colour)
    # A palette of greys stands for those, and any other for its indices.
    is_by_index = content.form is Form.PALETTE or not any(
        any(entry[:3]) for entry in palette.values()
    )
    if written.value is not None and is_by_index:
        if written.colour is not None:
            palette[written.value] = colour
        return written.value
    if written.value is not None:
        colour = unpack(written.value * GREY)
    same = (i for i, entry in palette.items() if entry[:3] == colour)
    index = next(chain(same, (i for i in count() if i not in taken)))
    palette[index] = colour
    return index


def _new_value(written: WrittenClass, planes: Array, content: Normalised) -> Array:
    """One pixel of a class that this file does not have yet."""
    raster = content.raster
    pixel = planes[:, 0, 0].copy()
    value = written.value
    colour = written.colour
    if len(planes) > 1 and value is not None and is_one_hot(planes.astype(np.uint8), content.blank):
        return np.arange(len(planes)) == value
    if value is None and len(pixel) >= 3:
        pixel[:3] = unpack(colour or 0)
    else:
        stored = (unpack(colour or 0)[0] if value is None else value - raster.offset) / raster.scale
        if pixel.dtype.kind in "iu" and stored > np.iinfo(pixel.dtype).max:
            raise InputError(f"{raster.name} cannot hold the value {stored:g}.")
        pixel[: max(1, len(pixel) - raster.has_alpha)] = stored
    return pixel
