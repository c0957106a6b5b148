"""Between map coordinates, pixels and metres."""

import math
from typing import Any

import numpy as np
from rasterio.crs import CRS

from inspector.core.errors import InputError
from inspector.core.sample import Georeference
from inspector.geometry import Array

LONLAT = "EPSG:4326"


def apply(transform: Any, xy: Array) -> Array:
    a, b, c, d, e, f = tuple(transform)[:6]
    return np.stack([a * xy[:, 0] + b * xy[:, 1] + c, d * xy[:, 0] + e * xy[:, 1] + f], axis=1)


def reproject(xy: Array, source: Any, target: Any, name: str = "The map") -> Array:
    from rasterio._err import CPLE_BaseError
    from rasterio.warp import transform  # Slow to import, and most rasters have no georeference.

    if not len(xy) or CRS.from_user_input(source) == CRS.from_user_input(target):
        return xy
    try:
        moved = np.array(transform(source, target, xy[:, 0], xy[:, 1])).T
    except (CPLE_BaseError, SystemError):
        moved = np.array(np.nan)
    if not np.isfinite(moved).all():
        raise InputError(f"{name} has coordinates that cannot be taken from {source} to {target}.")
    return moved


def utm_zone(lonlat: Array) -> str:
    lon, lat = lonlat.mean(axis=0)
    return f"EPSG:{(32601 if lat >= 0 else 32701) + int((lon + 180) // 6) % 60}"


def georeference_of(picture: Any) -> Georeference | None:
    transform = picture.transform
    if transform.is_identity or transform.is_degenerate:
        return None
    crs = picture.crs
    if crs is None or not (crs.is_projected or crs.is_geographic):
        return None
    centre = np.array([[0, 0], [1, 0], [0, 1]]) + np.array(picture.shape[::-1]) / 2
    corners = apply(transform, centre)
    lonlat = reproject(corners, crs, LONLAT, picture.name)
    true = _steps(reproject(lonlat, LONLAT, utm_zone(lonlat), picture.name))
    if crs.is_projected:
        a, b, _, d, e, _ = (value * crs.linear_units_factor[1] for value in tuple(transform)[:6])
        nominal = math.hypot(a, d), math.hypot(b, e)
        # Web Mercator's metres are too long by up to half; those of other maps can be trusted.
        if np.allclose(nominal, true, rtol=0.01):
            return Georeference(transform, crs, nominal)
    return Georeference(transform, crs, true)


def _steps(corners: Array) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[0], corners[2])
