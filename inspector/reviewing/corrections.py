"""Corrected labels, written in the encoding of their originals."""

from __future__ import annotations

import math
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import RasterioError

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.sample import Patch
from inspector.core.settings import Settings
from inspector.files.assembly import assemble
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.inference import SetEncoding
from inspector.files.encoding.packing import unpack
from inspector.files.formats.raster import Raster
from inspector.files.formats.rasters import (
    ARRAYS,
    open_picture,
    without_georeference_warning,
)
from inspector.files.writing import check_output, replacing
from inspector.geometry import Array
from inspector.scores.steps.masks import TRUTH, labels, scored


def save_corrected(
    data: DataSet, edits: dict[str, tuple[Patch, ...]], settings: Settings, folder: Path
) -> list[Path]:
    """Writes the truth of each edited sample into `folder`, and returns the new files."""
    entries = {entry.name: entry for entry in data.entries}
    for name in (name for name in edits if edits[name] and name not in entries):
        raise InputError(f"Sample {name} has edits but is not in the open set; open it with that.")
    # Only the whole set tells how a class is written that one file lacks.
    data.survey(data.entries)
    targets = {name: _target(data, entries[name], folder) for name in edits if edits[name]}
    if len(set(targets.values())) < len(targets):
        raise InputError(f"Two of the edited samples would be the same file in {folder}.")
    for name, target in targets.items():
        _save(data, entries[name], edits[name], settings, target)
    return list(targets.values())


def _target(data: DataSet, entry: Entry, folder: Path) -> Path:
    """Subfolders are kept, as files in different ones may have the same name."""
    source = entry.sources["truth"]
    content = data.read(entry).contents.get("truth")
    if not isinstance(source, Path) or content is None:
        raise InputError(
            f"The truth of {entry.name} is no raster file, so has no encoding to keep."
        )
    root = os.path.commonpath(
        [
            str(e.sources["truth"].absolute().parent)
            for e in data.entries
            if isinstance(e.sources["truth"], Path)
        ]
    )
    if folder.exists() and folder.samefile(root):
        raise InputError(f"{folder} holds the originals; choose another folder.")
    target = folder / source.absolute().relative_to(root)
    if content.raster.lossy and not content.raster.georeference:
        target = target.with_suffix(".png")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{target.parent} cannot be made: {error.strerror}.") from None
    check_output(target, [target.suffix.lower()], data.is_input)
    return target


def _save(
    data: DataSet, entry: Entry, edits: tuple[Patch, ...], settings: Settings, target: Path
) -> None:
    source = entry.sources["truth"]
    loaded = data.read(entry)
    set_encoding = data.encoding()
    raster = loaded.contents["truth"].raster
    case = Case(assemble(data.loader, loaded, set_encoding), settings)
    old, new = labels(case, TRUTH), labels(case.variant(truth_edits=edits), TRUTH)
    real = np.ones(old.shape, bool) if (area := scored(case)) is None else area.array()
    planes = raster.planes.copy()
    channel = data.inputs.truth_channel
    own = planes if channel is None or len(planes) == 1 else planes[channel : channel + 1]
    changed = (old != new) & real
    for class_id in np.unique(new[changed]).tolist():
        examples = own[:, (old == class_id) & real]
        value = (
            _commonest(examples)
            if examples.size
            else _by_reading(class_id, raster, own, set_encoding)
        )
        own[:, changed & (new == class_id)] = value[:, None]

    if source.suffix.lower() in ARRAYS:
        _write_array(source, target, planes)
    else:
        _write_picture(source, target, raster, planes)


def _commonest(pixels: Array) -> Array:
    values, counts = np.unique(
        pixels[:, :: 1 + pixels.shape[1] // 10_000], axis=1, return_counts=True
    )
    return values[:, counts.argmax()]


def _by_reading(class_id: int, raster: Raster, planes: Array, set_encoding: SetEncoding) -> Array:
    """How a class that this file does not have yet would be written in it."""
    encoding = set_encoding.by_role["truth"]
    value = planes[:, 0, 0].copy()
    colours = {i: unpack(colour) for colour, i in encoding.by_colour or ()}
    level = class_id if encoding.kind == "labels" else encoding.peak * (class_id != 0)
    if raster.palette and (encoding.by_colour is not None or encoding.kind == "mask"):
        wanted = colours.get(class_id, (level,) * 3)
        distances = {i: math.dist(colour[:3], wanted) for i, colour in raster.palette.items()}
        value[0] = min(distances, key=lambda i: distances[i])
    elif len(value) >= 3 and class_id in colours:
        value[:3] = colours[class_id]
    else:
        value[: len(value) - raster.has_alpha] = colours.get(class_id, (level,))[0]
    return value


def _write_array(source: Path, target: Path, planes: Array) -> None:
    original = np.load(source)
    name = None if isinstance(original, np.ndarray) else original.files[0]
    original = original[name] if name else original
    is_last = len(planes) > 1 and original.squeeze().shape != planes.squeeze().shape
    array = (np.moveaxis(planes, 0, 2) if is_last else planes).reshape(original.shape)
    with replacing(target) as scratch, scratch.open("wb") as file:
        if name:
            np.savez_compressed(file, **{name: array.astype(original.dtype)})  # type: ignore[arg-type]
        else:
            np.save(file, array.astype(original.dtype))


def _write_picture(source: Path, target: Path, raster: Raster, planes: Array) -> None:
    with open_picture(source) as picture:
        profile: dict[str, Any] = dict(
            picture.profile if picture.driver == "GTiff" else picture.meta
        )
        tags = picture.tags()
        bits = picture.tags(1, ns="IMAGE_STRUCTURE").get("NBITS")
    profile |= {"count": len(planes)} | ({"nbits": bits} if bits else {})
    if raster.lossy:
        profile.pop("photometric", None)
        is_tiff = raster.georeference is not None
        profile |= {"driver": "GTiff", "compress": "deflate"} if is_tiff else {"driver": "PNG"}
    elif profile["driver"] == "WEBP":
        profile["lossless"] = True
    if profile["transform"].is_identity:
        del profile["transform"]
    try:
        # Some formats keep their georeference in a second file.
        with tempfile.TemporaryDirectory() as scratch:
            with (
                without_georeference_warning(),
                rasterio.open(Path(scratch, target.name), "w", **profile) as copy,
            ):
                if raster.palette:
                    copy.write_colormap(1, raster.palette)
                copy.write(planes)
                copy.update_tags(**tags if profile["driver"] == "GTiff" else {})
            for written in Path(scratch).iterdir():
                with replacing(target.with_name(written.name)) as part:
                    part.write_bytes(written.read_bytes())
    except (RasterioError, OSError) as error:
        raise InputError(f"{target} cannot be written: {error}.") from None
