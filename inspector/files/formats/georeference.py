"""Between map coordinates, pixels and metres."""

import math
import os
from typing import Any

import numpy as np
from rasterio.crs import CRS
from rasterio.env import PROJDataFinder, set_proj_data_search_path

from inspector.core.errors import InputError
from inspector.core.sample import Georeference
from inspector.geometry import Array

LONLAT = "EPSG:4326"
# With no CRS, a smaller step is taken to be in degrees.
_LEAST_METRES = 0.01

# Another program's PROJ database, which conda or PostGIS may have named, is of another version.
if {"PROJ_LIB", "PROJ_DATA"} & os.environ.keys() and (_bundled := PROJDataFinder().search_wheel()):
    set_proj_data_search_path(_bundled)


def apply(transform: Any, xy: Array) -> Array:
    a, b, c, d, e, f = tuple(transform)[:6]
    return np.stack([a * xy[:, 0] + b * xy[:, 1] + c, d * xy[:, 0] + e * xy[:, 1] + f], axis=1)


def reproject(xy: Array, source: Any, target: Any, name: str = "The map") -> Array:
    from rasterio.warp import transform  # Slow to import, and most rasters have no georeference.

    if not len(xy) or CRS.from_user_input(source) == CRS.from_user_input(target):
        return xy
    try:
        moved = np.array(transform(source, target, xy[:, 0], xy[:, 1])).T
    except MemoryError:
        raise
    except Exception:  # GDAL's errors have no public class.
        moved = np.array(np.nan)
    if not np.isfinite(moved).all():
        raise InputError(f"{name} has coordinates that cannot be taken from {source} to {target}.")
    return moved


def unwrapped(lonlat: Array, near: float) -> Array:
    """With each longitude within 180° of `near`, so that nothing breaks at the antimeridian."""
    turns = np.round((lonlat[:, 0] - near) / 360)
    return np.column_stack([lonlat[:, 0] - 360 * turns, lonlat[:, 1]])


def utm_zone(lonlat: Array) -> str:
    lon, lat = unwrapped(lonlat, lonlat[0, 0]).mean(axis=0)
    return f"EPSG:{(32601 if lat >= 0 else 32701) + int((lon + 180) // 6) % 60}"


def georeference_from(
    name: str, transform: Any, crs: Any, shape: tuple[int, ...]
) -> Georeference | None:
    if transform.is_identity or transform.is_degenerate:
        return None
    a, b, _, d, e, _ = tuple(transform)[:6]
    nominal = np.array([math.hypot(a, d), math.hypot(b, e)])
    crs = CRS.from_user_input(crs) if crs else None
    if crs is None or not (crs.is_projected or crs.is_geographic):
        # Steps of exactly 1 are as often just the pixels' numbers.
        are_metres = nominal.min() >= _LEAST_METRES and (nominal != 1).any()
        return Georeference(transform, None, _pair(nominal) if are_metres else None)
    centre = np.array([[0, 0], [1, 0], [0, 1]]) + np.array(shape[::-1]) / 2
    lonlat = reproject(apply(transform, centre), crs, LONLAT, name)
    true = _steps(reproject(lonlat, LONLAT, utm_zone(lonlat), name))
    if crs.is_projected:
        nominal *= crs.linear_units_factor[1]
        # Web Mercator's metres are too long by up to half; those of other maps can be trusted.
        if np.allclose(nominal, true, rtol=0.01):
            return Georeference(transform, crs, _pair(nominal))
    return Georeference(transform, crs, true)


def _pair(sizes: Array) -> tuple[float, float]:
    return float(sizes[0]), float(sizes[1])


def _steps(corners: Array) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[0], corners[2])
