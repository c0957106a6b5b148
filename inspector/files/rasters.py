"""Raster files into arrays."""

from __future__ import annotations

import math
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import Colour, Georeference
from inspector.files.georeference import georeference_of
from inspector.files.text import reading
from inspector.geometry import Array

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)

PICTURES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp", ".pgm", ".ppm"}
ARRAYS = {".npy", ".npz"}
CONVERSIONS = {
    ".pt": "numpy.save('out.npy', torch.load(path).cpu().numpy())",
    ".pth": "numpy.save('out.npy', torch.load(path).cpu().numpy())",
    ".mat": "numpy.save('out.npy', scipy.io.loadmat(path)['NAME'])",
    ".gpickle": "inspector.evaluate(truth=..., prediction=pickle.load(open(path, 'rb')))",
}

# GDAL has other drivers, which reach into other files or the network.
_DRIVERS = ["PNG", "JPEG", "GTiff", "GIF", "BMP", "WEBP", "PNM"]
_GDAL_OPTIONS = {
    # Without these two, a half-copied PNG or JPEG loads with no error.
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",
    "GDAL_ERROR_ON_LIBJPEG_WARNING": "TRUE",
    # Listing a folder of thousands for each file would take longer than decoding it.
    "GDAL_DISABLE_READDIR_ON_OPEN": "TRUE",
    # Each block is read once, so a large cache would only be a second copy of the picture.
    "GDAL_CACHEMAX": 32 * 2**20,
}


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
def open_picture(path: Path) -> Iterator[Any]:
    with reading(path):
        try:
            with (
                rasterio.Env(**_GDAL_OPTIONS),
                rasterio.DatasetReader(path.absolute(), driver=_DRIVERS) as picture,
            ):
                yield picture
        except (RasterioError, UnicodeError):
            raise InputError(
                f"{path} is damaged, cut short, or not a PNG, JPEG, TIFF, GIF, BMP or WebP picture."
            ) from None


def check_size(name: object, height: int, width: int, channels: int = 1) -> None:
    pixels = height * width
    if pixels > limits.PIXELS or max(height, width) > limits.SIDE:
        most = f"{limits.PIXELS:,} pixels and {limits.SIDE:,} a side"
        raise InputError(f"{name} is {width:,} × {height:,}; the limit is {most}. Cut it in tiles.")
    if pixels * channels > limits.VALUES:
        raise InputError(f"{name} holds more than {limits.VALUES:,} values. Cut it in tiles.")


def read_raster(
    source: Path | Array, role: str, size: tuple[int, int] | None = None, exif: bool = False
) -> Raster:
    """`size` is the one expected, and tells an array's channel axis from the other two."""
    if not isinstance(source, Path):
        return _of_array(f"the {role} array", source, size)
    if (line := CONVERSIONS.get(source.suffix.lower())) is not None:
        raise InputError(f"{source} is not read, as loading it is unsafe or ambiguous; use: {line}")
    if source.suffix.lower() in ARRAYS:
        return _of_array(str(source), _load_array(source), size)
    with open_picture(source) as picture:
        pages = picture.subdatasets
        check_size(source, picture.height, picture.width, picture.count * max(1, len(pages)))
        planes, bands = _read_pages(picture) if pages else picture.read(), picture.colorinterp
        if planes.dtype.kind == "c":
            raise InputError(f"{source} holds complex numbers.")
        structure = picture.tags(ns="IMAGE_STRUCTURE") if picture.driver != "PNG" else {}
        turn = picture.tags().get("EXIF_Orientation", "1") if exif else "1"
        return Raster(
            str(source),
            planes,
            is_picture=not pages,
            has_alpha=bands[-1] == ColorInterp.alpha,
            lossy=picture.driver == "JPEG"
            or "JPEG" in structure.get("COMPRESSION", "")
            or structure.get("COMPRESSION_REVERSIBILITY") == "LOSSY",
            palette=picture.colormap(1) if bands[0] == ColorInterp.palette else None,
            nodata=picture.nodata,
            georeference=georeference_of(picture),
            orientation=int(turn) if turn.isdecimal() else 1,
        )


def read_grid(source: Path | Array) -> tuple[tuple[int, int], Georeference | None]:
    """A photo's size and georeference, without decoding it."""
    if not isinstance(source, Path) or source.suffix.lower() in ARRAYS:
        return read_raster(source, "image").planes.shape[1:], None
    with open_picture(source) as picture:
        return picture.shape, georeference_of(picture)


def _read_pages(picture: Any) -> Array:
    pages = []
    for name in picture.subdatasets:
        with rasterio.DatasetReader(name, driver=["GTiff"]) as page:
            # A page of another size is a thumbnail.
            if page.shape == picture.shape:
                pages.append(page.read())
    return np.concatenate(pages)


def _load_array(path: Path) -> Array:
    with reading(path):
        try:
            # Mapped, so that the size is checked before anything is read.
            loaded = np.load(path, mmap_mode="r", allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                _check_shape(path, loaded.shape)
                return np.array(loaded)
            with loaded:
                if len(loaded.files) != 1:
                    names = ", ".join(loaded.files) or "none"
                    raise InputError(f"{path} must hold one array, but holds: {names}.")
                with loaded.zip.open(loaded.zip.namelist()[0]) as member:
                    np.lib.format.read_magic(member)
                    _check_shape(path, np.lib.format.read_array_header_1_0(member)[0])
                return loaded[loaded.files[0]]
        except InputError:
            raise
        except (
            ValueError,
            EOFError,
            SyntaxError,
            TokenError,
            NotImplementedError,
            zipfile.BadZipFile,
            zlib.error,
        ):
            raise InputError(f"{path} is damaged, or not a NumPy array of numbers.") from None


def _check_shape(name: object, shape: tuple[int, ...]) -> None:
    *channels, short, long = sorted((1, 1, *shape))
    check_size(name, short, long, math.prod(channels))


def _of_array(name: str, array: Array, size: tuple[int, int] | None) -> Raster:
    if array.dtype.kind not in "biuf" or array.ndim < 2 or not array.size:
        kind = f"{array.dtype} of shape {array.shape}"
        raise InputError(f"{name} is not a picture of numbers, but {kind}.")
    _check_shape(name, array.shape)
    while array.ndim > 3 and 1 in (array.shape[0], array.shape[-1]):
        array = array[0] if array.shape[0] == 1 else array[..., 0]
    if array.ndim > 3:
        raise volume_error(name, array.shape)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.ndim == 2:
        return Raster(name, array[None])
    first, last = array.shape[1:] == size, array.shape[:2] == size
    if first and last and len(array) > 1:
        raise InputError(f"{name} has shape {array.shape}: any axis could hold the classes.")
    if last or (not first and 1 < array.shape[0] >= array.shape[2]):
        return Raster(name, np.moveaxis(array, 2, 0))
    return Raster(name, array)


def volume_error(name: str, shape: tuple[int, ...]) -> InputError:
    return InputError(
        f"{name} is a volume or a batch of shape {shape}; save its slices as files: "
        "[numpy.save(f'{i}.npy', s) for i, s in enumerate(volume)]"
    )
