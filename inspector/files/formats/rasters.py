"""Raster files into arrays."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError

from inspector.core.errors import InputError
from inspector.core.sample import Colour, Georeference
from inspector.files.formats.arrays import check_size as check_size
from inspector.files.formats.arrays import load_array, planes_of
from inspector.files.formats.georeference import georeference_of
from inspector.files.formats.text import file_errors
from inspector.geometry import Array

PICTURES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp"}
PICTURES |= {".jfif", ".pgm", ".ppm", ".pnm"}
ARRAYS = {".npy", ".npz"}
CONVERSIONS = {
    ".pt": "numpy.save('out.npy', torch.load(path).cpu().numpy())",
    ".pth": "numpy.save('out.npy', torch.load(path).cpu().numpy())",
    ".mat": "numpy.save('out.npy', scipy.io.loadmat(path)['NAME'])",
    ".gpickle": "inspector.evaluate(truth=..., prediction=pickle.load(open(path, 'rb')))",
    ".nii": "numpy.save('out.npy', nibabel.load(path).get_fdata()[:, :, SLICE])",
    ".nii.gz": "numpy.save('out.npy', nibabel.load(path).get_fdata()[:, :, SLICE])",
}

# GDAL has other drivers, which reach into other files or the network.
_DRIVERS = ["PNG", "JPEG", "GTiff", "GIF", "BMP", "WEBP", "PNM"]
_GDAL_OPTIONS = {
    # Without these two, a half-copied PNG or JPEG loads with no error.
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",
    "GDAL_ERROR_ON_LIBJPEG_WARNING": "TRUE",
    # Listing a folder of thousands for each file would take longer than decoding it.
    "GDAL_DISABLE_READDIR_ON_OPEN": "TRUE",
}
# Python's warning filters belong to the whole process, so one thread at a time changes them.
_filters_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Raster:
    name: str
    # (channels, height, width)
    planes: Array
    # The channels are a picture's bands, rather than pages or an array's axis.
    is_picture: bool = False
    has_alpha: bool = False
    lossy: bool = False
    palette: dict[int, Colour] | None = None
    nodata: float | None = None
    georeference: Georeference | None = None
    # The EXIF orientation, where it was asked for.
    orientation: int = 1


@contextmanager
def without_georeference_warning() -> Iterator[None]:
    """rasterio warns of every plain picture that it opens."""
    with _filters_lock, warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        yield


def _open(name: Path | str, drivers: list[str]) -> Any:
    with without_georeference_warning():
        return rasterio.DatasetReader(name, driver=drivers)


@contextmanager
def open_picture(path: Path) -> Iterator[Any]:
    with file_errors(path):
        try:
            with (
                rasterio.Env(**_GDAL_OPTIONS),
                _open(path.absolute(), _DRIVERS) as picture,
            ):
                yield picture
        except (RasterioError, CPLE_BaseError, CRSError, UnicodeError):
            raise InputError(
                f"{path} is damaged, cut short, or not a PNG, JPEG, TIFF, GIF, BMP or WebP picture."
            ) from None


def read_raster(
    source: Path | Array, role: str, size: tuple[int, int] | None = None, exif: bool = False
) -> Raster:
    """`size` is the one expected, and tells an array's channel axis from the other two."""
    if not isinstance(source, Path):
        name = f"the {role} array"
        return Raster(name, planes_of(name, source, size))
    name = str(source)
    for suffix, line in CONVERSIONS.items():
        if name.lower().endswith(suffix):
            raise InputError(f"{name} is not read, as that is unsafe or ambiguous; use: {line}")
    if source.suffix.lower() in ARRAYS:
        return Raster(name, planes_of(name, load_array(source), size))
    with open_picture(source) as picture:
        return _of_picture(name, picture, size, exif)


def read_grid(source: Path | Array) -> tuple[tuple[int, int], Georeference | None]:
    """A photo's size and georeference, without decoding it."""
    if not isinstance(source, Path) or source.suffix.lower() in ARRAYS:
        return read_raster(source, "image").planes.shape[1:], None
    with open_picture(source) as picture:
        return picture.shape, georeference_of(picture)


def may_have_georeference(source: Path | Array) -> bool:
    """Only a TIFF holds its own; other formats need GDAL's file beside them."""
    if not isinstance(source, Path):
        return False
    return source.suffix.lower() in (".tif", ".tiff") or os.path.isfile(f"{source}.aux.xml")  # noqa: PTH113


def _of_picture(name: str, picture: Any, size: tuple[int, int] | None, exif: bool) -> Raster:
    page_count = len(picture.subdatasets) if picture.driver == "GTiff" else 0
    check_size(name, picture.height, picture.width, picture.count * max(1, page_count))
    if picture.dtypes[0].startswith("complex"):
        raise InputError(f"{name} holds complex numbers.")
    pages = _read_pages(picture, page_count) if page_count else [picture.read()]
    planes = pages[0]
    if len(pages) > 1:
        # tifffile saves (H, W, C) as H pages of W × C.
        planes = planes_of(name, np.concatenate(pages), size)
    structure = picture.tags(ns="IMAGE_STRUCTURE") if picture.driver != "PNG" else {}
    bands = picture.colorinterp
    # tifffile marks booleans "min is white", for which GDAL makes up an inverting palette.
    has_palette = bands[0] == ColorInterp.palette and "MINISWHITE" not in structure
    turn = picture.tags().get("EXIF_Orientation", "1") if exif else "1"
    return Raster(
        name,
        planes,
        is_picture=len(pages) == 1,
        has_alpha=bands[-1] == ColorInterp.alpha,
        lossy=picture.driver == "JPEG"
        or "JPEG" in structure.get("COMPRESSION", "")
        or structure.get("COMPRESSION_REVERSIBILITY") == "LOSSY",
        palette=picture.colormap(1) if has_palette else None,
        nodata=picture.nodata,
        georeference=georeference_of(picture),
        orientation=int(turn) if turn.isdecimal() else 1,
    )


def _read_pages(picture: Any, count: int) -> list[Array]:
    pages = []
    for number in range(1, count + 1):
        with _open(f"GTIFF_DIR:{number}:{picture.name}", ["GTiff"]) as page:
            # A page of another size is a thumbnail.
            if (page.shape, page.count) == (picture.shape, picture.count):
                pages.append(page.read())
    return pages
