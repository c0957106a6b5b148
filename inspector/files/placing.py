"""Graphs onto a sample's pixel grid."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from rasterio.transform import Affine

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Georeference
from inspector.files.georeference import LONLAT, apply, reproject, utm_zone
from inspector.files.graphs import Drawing
from inspector.geometry import Array

_MARGIN = 16  # px around two graphs, so that their drawn width fits


@dataclass(frozen=True, eq=False)
class Grid:
    shape: tuple[int, int]
    georeference: Georeference | None = None
    # The top left corner in the graphs' own pixel coordinates.
    corner: tuple[float, float] = (0, 0)


def _crs(drawing: Drawing, georeference: Georeference | None, in_pixels: bool) -> object:
    """A GeoJSON with no CRS of its own is in lon/lat, unless its numbers or the user say not."""
    if not drawing.crs_is_assumed:
        return drawing.crs
    if in_pixels and georeference is None:
        return None
    if (abs(drawing.segments) <= (180, 90, 180, 90)).all():
        return LONLAT
    return georeference.crs if georeference and not in_pixels else None


def bounding_grid(
    drawings: list[Drawing], pixel_size: tuple[float, float] | None, in_pixels: bool
) -> Grid:
    """A grid around graphs that come with no raster. Map coordinates go into UTM."""
    drawings = [drawing for drawing in drawings if len(drawing.segments)]
    if not drawings:
        return Grid((2 * _MARGIN, 2 * _MARGIN))
    systems = [_crs(drawing, None, in_pixels) for drawing in drawings]
    points = [drawing.segments.reshape(-1, 2) for drawing in drawings]
    size, zone = np.ones(2), None
    if all(systems):
        zone = utm_zone(reproject(points[0], systems[0], LONLAT))
        points = [reproject(xy, crs, zone) for xy, crs in zip(points, systems, strict=True)]
        size = np.array(pixel_size or (1.0, 1.0))
    else:
        points = [xy for xy, crs in zip(points, systems, strict=True) if not crs]
    spans = np.array([(xy.min(axis=0), xy.max(axis=0)) for xy in points]) / size
    low, high = np.floor(spans[:, 0].min(axis=0)) - _MARGIN, spans[:, 1].max(axis=0) + _MARGIN
    if zone and (spans[:, 0].max(axis=0) - spans[:, 1].min(axis=0) > 1000 / size).any():
        raise InputError(f"{drawings[0].name} and {drawings[-1].name} cover different places.")
    width, height = np.ceil(high - low).astype(int).tolist()
    if zone is None:
        return Grid((height, width), corner=(low[0], low[1]))
    sx, sy = size.tolist()
    transform = Affine(sx, 0, low[0] * sx, 0, -sy, (low[1] + height) * sy)
    return Grid((height, width), Georeference(transform, zone, (sx, sy)))


def to_pixels(drawing: Drawing, grid: Grid, corner: tuple[float, float], in_pixels: bool) -> Array:
    crs, points = _crs(drawing, grid.georeference, in_pixels), drawing.segments.reshape(-1, 2)
    if crs is None or not len(points):
        return (points - corner).reshape(-1, 4)
    if grid.georeference is None:
        raise AmbiguousInput(
            f"{drawing.name} is in lon/lat or map coordinates, but what it is compared with has no "
            "georeference; give a GeoTIFF as --image, or --origin 0 0 if these are pixels.",
            {"The coordinates are pixels": {"origin": (0, 0)}},
        )
    on_map = reproject(points, crs, grid.georeference.crs)
    return apply(~grid.georeference.transform, on_map).reshape(-1, 4)


def touching(segments: Array, shape: tuple[int, int]) -> Array:
    """The segments whose bounding boxes meet the raster."""
    ends = segments.reshape(-1, 2, 2)
    return segments[((ends.max(axis=1) > -1) & (ends.min(axis=1) <= shape[::-1])).all(axis=1)]


def clip(segments: Array, shape: tuple[int, int]) -> Array:
    import shapely

    is_inside = ((segments >= 0) & (segments <= np.tile(shape[::-1], 2))).all(axis=1)
    crossing = shapely.linestrings(segments[~is_inside].reshape(-1, 2, 2))
    parts = shapely.intersection(crossing, shapely.box(0, 0, *shape[::-1]))
    cut = shapely.get_coordinates(parts[shapely.length(parts) > 0]).reshape(-1, 4)
    return np.vstack([segments[is_inside], cut])
