"""Writing a label file like its original, with other pixels."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import Resampling

from inspector.core.sample import Georeference
from inspector.files.formats.raster import Raster
from inspector.files.formats.rasters import (
    ARRAYS,
    FOR_PILLOW,
    open_picture,
    side_files,
    without_georeference_warning,
)
from inspector.geometry import Array


def copy_with_side_files(source: Path, target: Path) -> None:
    pairs = zip(
        side_files(source, with_tables=True), side_files(target, with_tables=True), strict=True
    )
    for old, new in ((source, target), *pairs):
        if old.is_file():
            shutil.copyfile(old, new)


def write_like(source: Path, target: Path, raster: Raster) -> None:
    """`target` has been copied from `source`."""
    planes = raster.planes
    suffix = source.suffix.lower()
    if suffix in ARRAYS:
        _write_array(source, target, planes)
        return
    if suffix in FOR_PILLOW:
        _write_with_pillow(source, target, raster)
        return
    with open_picture(source) as picture:
        profile: dict[str, Any] = dict(picture.meta)
        is_cmyk = picture.tags(ns="IMAGE_STRUCTURE").get("SOURCE_COLOR_SPACE") == "CMYK"
        bits = picture.tags(1, ns="IMAGE_STRUCTURE").get("NBITS")
    if is_cmyk or not raster.is_picture:
        _write_with_pillow(source, target, raster)
    elif profile["driver"] == "GTiff":
        _update_tiff(target, raster)
    else:
        del profile["transform"], profile["crs"]
        if bits and planes.max() < 2 ** int(bits):
            profile["nbits"] = bits
        if profile["driver"] == "WEBP":
            profile["lossless"] = True
        with without_georeference_warning(), rasterio.Env(GDAL_PAM_ENABLED="NO"):
            # GDAL would delete the side files along with a file that it writes over.
            target.unlink()
            with rasterio.open(target, "w", **profile) as copy:
                if raster.palette:
                    copy.write_colormap(1, raster.palette)
                copy.write(planes)


def _update_tiff(target: Path, raster: Raster) -> None:
    """In place, which keeps every tag, the mask band and the control points."""
    with (
        without_georeference_warning(),
        rasterio.open(target, "r+", driver="GTiff", IGNORE_COG_LAYOUT_BREAK="YES") as copy,
    ):
        copy.write(raster.planes)
        if raster.palette and raster.palette != copy.colormap(1):
            copy.write_colormap(1, raster.palette)
        if factors := copy.overviews(1):
            copy.build_overviews(factors, Resampling.nearest)


def _write_with_pillow(source: Path, target: Path, raster: Raster) -> None:
    from PIL import Image

    planes = raster.planes
    with Image.open(source) as original:
        if getattr(original, "n_frames", 1) > 1:
            first, *others = map(Image.fromarray, planes)
            first.save(target, original.format, save_all=True, append_images=others)
            return
        pixels = np.array(original)
        new = np.moveaxis(planes, 0, 2)
        if original.mode == "CMYK":
            changed = (new[..., :3] != np.asarray(original.convert("RGB"))).any(axis=2)
            pixels[changed] = np.pad(255 - new[changed][:, :3], ((0, 0), (0, 1)))
            copy = Image.frombytes("CMYK", original.size, pixels.tobytes())
        else:
            copy = Image.fromarray(new.reshape(pixels.shape).astype(pixels.dtype))
        if palette := raster.palette:
            colours = (palette.get(i, (0, 0, 0))[:3] for i in range(max(palette) + 1))
            copy.putpalette([band for colour in colours for band in colour])
        copy.save(target, original.format)


def _write_array(source: Path, target: Path, planes: Array) -> None:
    original = np.load(source)
    name = None if isinstance(original, np.ndarray) else original.files[0]
    original = original[name] if name else original
    is_last = len(planes) > 1 and original.squeeze().shape != planes.squeeze().shape
    array = (np.moveaxis(planes, 0, 2) if is_last else planes).reshape(original.shape)
    with target.open("wb") as file:
        if name:
            np.savez_compressed(file, **{name: array.astype(original.dtype)})  # type: ignore[arg-type]
        else:
            np.save(file, array.astype(original.dtype))


def write_mask(target: Path, values: Array, georeference: Georeference | None) -> None:
    """A PNG, or with a georeference a TIFF."""
    profile: dict[str, Any] = {"driver": "PNG"}
    if georeference:
        profile = {"driver": "GTiff", "compress": "deflate"}
        profile |= {"crs": georeference.crs, "transform": georeference.transform}
    height, width = values.shape
    with (
        without_georeference_warning(),
        rasterio.open(
            target, "w", width=width, height=height, count=1, dtype=values.dtype, **profile
        ) as file,
    ):
        file.write(values, 1)
