"""Raster files into arrays."""

from __future__ import annotations

import os
import struct
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError
from rasterio.transform import from_gcps

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import Georeference
from inspector.files.formats.arrays import load_array, planes_of, volume_error
from inspector.files.formats.georeference import georeference_from
from inspector.files.formats.in_memory import EXIF_ORIENTATION, of_object, of_pillow
from inspector.files.formats.raster import Extent, Raster, check_size, upright
from inspector.files.formats.text import file_errors, read_text
from inspector.files.sources import is_xarray
from inspector.geometry import Array

PICTURES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp"}
PICTURES |= {".jfif", ".pbm", ".pgm", ".ppm", ".pnm"}
# GDAL reads only some forms of these: neither text PNM nor a BMP with alpha.
FOR_PILLOW = {".bmp", ".pbm", ".pgm", ".ppm", ".pnm"}
_QUARTER_TURNS = (5, 6, 7, 8)
_BIG_TIFF = 43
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
filters_lock = threading.Lock()


@contextmanager
def without_georeference_warning() -> Iterator[None]:
    """rasterio warns of every plain picture that it opens."""
    with filters_lock, warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        yield


def _open(name: Path | str, drivers: list[str]) -> Any:
    with without_georeference_warning():
        return rasterio.DatasetReader(name, driver=drivers)


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is damaged, cut short, or not a PNG, JPEG, TIFF, GIF, BMP, WebP or PNM picture."
    )


def reading_pictures() -> AbstractContextManager[object]:
    """GDAL's options. Setting them is as slow as reading a small file, so files may share this."""
    are_set = rasterio.env.hasenv() and _GDAL_OPTIONS.items() <= rasterio.env.getenv().items()
    return nullcontext() if are_set else rasterio.Env(**_GDAL_OPTIONS)


@contextmanager
def open_picture(path: Path) -> Iterator[Any]:
    with file_errors(path):
        try:
            with reading_pictures(), _open(path.absolute(), _DRIVERS) as picture:
                yield picture
        except (RasterioError, CPLE_BaseError, CRSError, UnicodeError):
            raise _damaged(path) from None


def read_raster(source: Any, role: str, size: tuple[int, int] | None = None) -> Raster:
    """`size` is the one expected, and tells an array's channel axis from the other two."""
    if not isinstance(source, Path):
        return of_object(f"the {role} array", source, size)
    name = str(source)
    for suffix, line in CONVERSIONS.items():
        if name.lower().endswith(suffix):
            raise InputError(f"{name} is not read, as that is unsafe or ambiguous; use: {line}")
    if source.suffix.lower() in ARRAYS:
        return Raster(name, planes_of(name, load_array(source), size))
    if source.suffix.lower() in FOR_PILLOW:
        return _with_pillow(source)
    with open_picture(source) as picture:
        return _of_picture(source, picture, size)


def _with_pillow(path: Path) -> Raster:
    from PIL import Image

    with file_errors(path), path.open("rb") as file:
        try:
            picture = Image.open(file, formats=["BMP", "PPM", "PNG", "JPEG", "GIF"])
            return of_pillow(str(path), picture)
        except InputError:
            raise
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            raise _damaged(path) from None


def read_extent(source: Any) -> Extent:
    """A photo's size and georeference, where possible without decoding it."""
    if not isinstance(source, Path) or source.suffix.lower() in ARRAYS | FOR_PILLOW:
        raster = read_raster(source, "image")
        height, width = upright(raster.planes, raster.orientation).shape[1:]
        return Extent(raster.name, (height, width), raster.georeference)
    with open_picture(source) as picture:
        is_on_its_side = _orientation(source, picture) in _QUARTER_TURNS
        shape = picture.shape[::-1] if is_on_its_side else picture.shape
        return Extent(str(source), shape, _georeference(source, picture))


def side_files(path: Path, with_tables: bool = False) -> list[Path]:
    """Where a picture's georeference may lie; or also its CRS, and a shapefile's other parts."""
    letters = path.suffix[1:2] + path.suffix[-1:]
    suffixes = (f"{path.suffix}.aux.xml", f".{letters}w", f"{path.suffix}w", ".wld")
    tables = (".prj", f"{path.suffix}.msk", ".shx", ".dbf", ".cpg") if with_tables else ()
    return [path.with_name(path.stem + suffix) for suffix in (*suffixes, *tables)]


def may_have_georeference(source: Any) -> bool:
    """Only a TIFF holds its own; other formats need a file beside them."""
    if not isinstance(source, Path):
        return is_xarray(source)
    return source.suffix.lower() in (".tif", ".tiff") or any(
        map(os.path.isfile, side_files(source))
    )


def _georeference(path: Path, picture: Any) -> Georeference | None:
    transform = picture.transform
    crs = picture.crs
    if transform.is_identity and picture.driver == "GTiff" and len(picture.gcps[0]) >= 3:
        transform = from_gcps(picture.gcps[0])
        crs = picture.gcps[1]
    if transform.is_identity:
        return None
    # GDAL reads a picture's world file, but not the CRS beside it.
    if crs is None and (beside := path.with_suffix(".prj")).is_file():
        try:
            crs = CRS.from_wkt(read_text(beside))
        except CRSError:
            raise InputError(f"{beside} is not the WKT of a coordinate system.") from None
    return georeference_from(str(path), transform, crs, picture.shape)


def _orientation(path: Path, picture: Any) -> int:
    turn = "1"
    if picture.driver == "JPEG":
        turn = picture.tags().get("EXIF_Orientation", turn)
    elif picture.driver == "PNG" and picture.transform.is_identity:
        turn = str(_png_tags(path).get(EXIF_ORIENTATION, turn))
    elif picture.driver == "GTiff" and picture.transform.is_identity:
        from PIL import TiffImagePlugin

        # GDAL keeps this tag to itself.
        with path.open("rb") as file:
            start = file.read(16)
            tags = TiffImagePlugin.ImageFileDirectory_v2(
                start if start[2] == _BIG_TIFF else start[:8]
            )
            file.seek(tags.next)
            tags.load(file)
        turn = str(tags.get(EXIF_ORIENTATION, turn))
    return int(turn) if turn.isdecimal() else 1


def _png_tags(path: Path) -> Mapping[int, Any]:
    """The EXIF tags that stand before the pixels, as the standard asks. GDAL reads none."""
    with path.open("rb") as file:
        before, pixels, _ = file.read(4096).partition(b"IDAT")
    if pixels and b"eXIf" not in before:
        return {}
    from PIL import Image, PngImagePlugin

    tags = Image.Exif()
    with suppress(SyntaxError, ValueError, struct.error), PngImagePlugin.PngImageFile(path) as png:
        tags.load(png.info.get("exif", b""))
    return tags


def _of_picture(path: Path, picture: Any, size: tuple[int, int] | None) -> Raster:
    name = str(path)
    page_count = len(picture.subdatasets) if picture.driver == "GTiff" else 0
    check_size(name, picture.height, picture.width, picture.count * max(1, page_count))
    if picture.dtypes[0].startswith("complex"):
        raise InputError(f"{name} holds complex numbers.")
    pages = _read_pages(path, picture, page_count) if page_count else [picture.read()]
    planes = pages[0]
    if len(pages) > 1:
        # tifffile saves (H, W, C) as H pages of W × C.
        planes = planes_of(name, np.concatenate(pages), size)
    raster = Raster(
        name, planes, is_picture=len(pages) == 1, georeference=_georeference(path, picture)
    )
    bands = picture.colorinterp
    structure = picture.tags(ns="IMAGE_STRUCTURE") if picture.driver != "PNG" else {}
    # tifffile marks booleans "min is white", for which GDAL makes up an inverting palette.
    has_palette = bands[0] == ColorInterp.palette and "MINISWHITE" not in structure
    is_tiff = picture.driver == "GTiff"
    has_mask_band = is_tiff and picture.mask_flag_enums[0] == [MaskFlags.per_dataset]
    return replace(
        raster,
        has_alpha=bands[-1] == ColorInterp.alpha,
        lossy=picture.driver == "JPEG"
        or "JPEG" in structure.get("COMPRESSION", "")
        or structure.get("COMPRESSION_REVERSIBILITY") == "LOSSY",
        is_one_bit=picture.tags(1, ns="IMAGE_STRUCTURE").get("NBITS") == "1",
        palette=picture.colormap(1) if has_palette else None,
        # A PNG's or GIF's transparent value is called nodata too, but is only how it is shown.
        nodata=picture.nodata if is_tiff or raster.georeference else None,
        masked=picture.read_masks(1) == 0 if has_mask_band else None,
        scale=picture.scales[0] if is_tiff else 1.0,
        offset=picture.offsets[0] if is_tiff else 0.0,
        orientation=_orientation(path, picture),
    )


def _read_pages(path: Path, picture: Any, count: int) -> list[Array]:
    if count > limits.PAGES:
        raise volume_error(str(path), (count, *picture.shape))
    pages = []
    for number in range(1, count + 1):
        with _open(f"GTIFF_DIR:{number}:{picture.name}", ["GTiff"]) as page:
            # A page of another size is a thumbnail.
            if (page.shape, page.count) == (picture.shape, picture.count):
                pages.append(page.read())
    return pages
