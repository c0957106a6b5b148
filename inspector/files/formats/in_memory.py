"""Python's own pictures: arrays, masked arrays, Pillow images and xarrays."""

from dataclasses import replace
from typing import Any

import numpy as np
from rasterio.transform import Affine

from inspector.core.errors import InputError
from inspector.files.formats.arrays import planes_of
from inspector.files.formats.georeference import georeference_from
from inspector.files.formats.raster import Raster, check_size
from inspector.files.sources import is_pillow, is_xarray
from inspector.geometry import Array

_ROWS = ("y", "lat", "latitude", "row", "rows", "height", "h", "northing")
_COLUMNS = ("x", "lon", "longitude", "col", "cols", "column", "columns", "width", "w", "easting")
_CHANNELS = ("band", "bands", "channel", "channels", "class", "classes", "c", "rgb")
EXIF_ORIENTATION = 0x0112


def of_object(name: str, source: Any, size: tuple[int, int] | None) -> Raster:
    if is_pillow(source):
        return of_pillow(name, source)
    if is_xarray(source):
        return _of_xarray(name, source, size)
    planes = planes_of(name, np.ma.getdata(source), size)
    if not np.ma.is_masked(source):
        return Raster(name, planes)
    masked = np.asarray(planes_of(name, source.mask, size).any(axis=0))
    return Raster(name, planes, masked=masked)


def of_pillow(name: str, picture: Any) -> Raster:
    check_size(name, picture.height, picture.width, len(picture.getbands()))
    lossy = picture.format == "JPEG"
    if picture.mode in ("CMYK", "YCbCr", "HSV", "LAB"):
        picture = picture.convert("RGB")
    pixels = np.asarray(picture)
    planes = pixels[None] if pixels.ndim == 2 else np.moveaxis(pixels, 2, 0)
    palette = None
    if picture.mode == "P":
        colours = np.reshape(picture.getpalette("RGB"), (-1, 3)).tolist()
        palette = {index: (red, green, blue) for index, (red, green, blue) in enumerate(colours)}
    return Raster(
        name,
        planes.astype(planes.dtype.newbyteorder("="), copy=False),
        is_picture=True,
        has_alpha=picture.getbands()[-1] == "A",
        lossy=lossy,
        palette=palette,
        orientation=picture.getexif().get(EXIF_ORIENTATION, 1),
    )


def _dimension(source: Any, names: tuple[str, ...]) -> Any:
    return next((name for name in source.dims if str(name).lower() in names), None)


def sample_dimension(source: Any) -> Any:
    """The dimension along which an xarray holds samples, if its names tell of one."""
    named = [_dimension(source, names) for names in (_ROWS, _COLUMNS, _CHANNELS)]
    others = [name for name in source.dims if name not in named and source.sizes[name] > 1]
    is_telling = None not in named[:2] and others and not str(others[0]).startswith("dim_")
    return others[0] if is_telling else None


def _of_xarray(name: str, source: Any, size: tuple[int, int] | None) -> Raster:
    rows, columns = _dimension(source, _ROWS), _dimension(source, _COLUMNS)
    if rows is None or columns is None:
        return of_object(name, np.asarray(source), size)
    values = np.asarray(source.transpose(..., rows, columns))
    if sum(length > 1 for length in values.shape[:-2]) > 1:
        raise InputError(f"{name} has the dimensions {source.dims}; select one sample of it.")
    planes = values.reshape(-1, *values.shape[-2:])
    # The class axis is known, so a cube is no question.
    planes_of(name, planes[0], None)
    raster = Raster(name, planes, nodata=source.attrs.get("_FillValue", source.attrs.get("nodata")))
    if rows not in source.coords or columns not in source.coords or min(planes.shape[1:]) < 2:
        return raster
    transform = _transform(*(np.asarray(source.coords[axis], float) for axis in (columns, rows)))
    crs = source.attrs.get("crs")
    if "spatial_ref" in source.coords:
        crs = source.coords["spatial_ref"].attrs.get("crs_wkt")
    elif str(rows).lower().startswith("lat"):
        crs = "EPSG:4326"
    return replace(raster, georeference=georeference_from(name, transform, crs, planes.shape[1:]))


def _transform(x: Array, y: Array) -> Any:
    """From the coordinates of the pixels' centres."""
    across, down = ((axis[-1] - axis[0]) / (len(axis) - 1) for axis in (x, y))
    return Affine(across, 0, x[0] - across / 2, 0, down, y[0] - down / 2)
