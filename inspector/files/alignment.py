"""Graphs onto a sample's pixel grid."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from rasterio.transform import Affine

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Georeference
from inspector.files.formats.georeference import LONLAT, apply, reproject, utm_zone
from inspector.files.formats.graphs import GraphFile
from inspector.geometry import Array

_MARGIN = 16  # px around two graphs, so that their drawn width fits
_WIDEST = 5  # degrees; a wider "road map" is more likely in pixels


@dataclass(frozen=True, eq=False)
class Grid:
    shape: tuple[int, int]
    georeference: Georeference | None = None
    # The top left corner in the graphs' own pixel coordinates.
    corner: tuple[float, float] = (0, 0)


def raster_grid(
    rasters: list[tuple[tuple[int, int], Georeference | None]],
) -> tuple[Grid, list[str]]:
    """The first raster's grid, with the first georeference that any has; and any notice."""
    shape = rasters[0][0]
    placed = [_rescaled(found, own, shape) for own, found in rasters if found is not None]
    if not placed:
        return Grid(shape), []
    corners = np.array([(0, 0), shape[::-1]])
    first = placed[0]
    for other in placed[1:]:
        there = apply(~first.transform, apply(other.transform, corners))
        if other.crs != first.crs or abs(there - corners).max() > 1:
            notice = "Truth and prediction have different georeferences; scored as given."
            return Grid(shape, first), [notice]
    return Grid(shape, first), []


def _rescaled(
    georeference: Georeference, own: tuple[int, int], shape: tuple[int, int]
) -> Georeference:
    """The georeference of a raster of size `own`, for the same ground at another size."""
    x, y = own[1] / shape[1], own[0] / shape[0]
    a, b, c, d, e, f = tuple(georeference.transform)[:6]
    size = georeference.pixel_size[0] * x, georeference.pixel_size[1] * y
    return Georeference(Affine(a * x, b * y, c, d * x, e * y, f), georeference.crs, size)


def _crs(drawing: GraphFile, georeference: Georeference | None, in_pixels: bool) -> object:
    """A GeoJSON with no CRS of its own is in lon/lat, unless its numbers or the user say not."""
    if not drawing.crs_is_assumed or not len(drawing.segments):
        return drawing.crs
    if in_pixels and (georeference is None or _is_too_wide(drawing)):
        return None
    if (abs(drawing.segments) <= (180, 90, 180, 90)).all():
        return LONLAT
    return georeference.crs if georeference and not in_pixels else None


def _is_too_wide(drawing: GraphFile) -> bool:
    return bool(np.ptp(drawing.segments.reshape(-1, 2), axis=0).max() > _WIDEST)


def _ask_if_pixels(drawing: GraphFile, cause: str) -> AmbiguousInput:
    return AmbiguousInput(
        f"{drawing.name} {cause}; give a GeoTIFF as `image`, or `origin=(0, 0)` if these "
        "are pixels.",
        {"The coordinates are pixels": {"origin": (0, 0)}},
    )


def bounding_grid(
    drawings: list[GraphFile], pixel_size: tuple[float, float] | None, in_pixels: bool
) -> Grid:
    """A grid around graphs that come with no raster."""
    systems = {d: _crs(d, None, in_pixels) for d in drawings if len(d.segments)}
    if not systems:
        return Grid((2 * _MARGIN, 2 * _MARGIN))
    if all(systems.values()):
        return _utm_grid(systems, pixel_size or (1.0, 1.0))
    points = [drawing.segments.reshape(-1, 2) for drawing, crs in systems.items() if not crs]
    return _grid_around(np.vstack(points))


def _grid_around(points: Array) -> Grid:
    low = np.floor(points.min(axis=0)) - _MARGIN
    width, height = np.ceil(points.max(axis=0) + _MARGIN - low).astype(int).tolist()
    return Grid((height, width), corner=(low[0], low[1]))


def _utm_grid(systems: dict[GraphFile, object], size: tuple[float, float]) -> Grid:
    def points(drawing: GraphFile, crs: object) -> Array:
        return reproject(drawing.segments.reshape(-1, 2), systems[drawing], crs, drawing.name)

    drawings = list(systems)
    for drawing in drawings:
        if drawing.crs_is_assumed and _is_too_wide(drawing):
            raise _ask_if_pixels(drawing, f"spans more than {_WIDEST}° if it is in lon/lat")
    zone = utm_zone(points(drawings[0], LONLAT))
    metres = [points(drawing, zone) for drawing in drawings]
    gap = np.max([m.min(axis=0) for m in metres], 0) - np.min([m.max(axis=0) for m in metres], 0)
    if gap.max() > 1000:
        raise InputError(f"{drawings[0].name} and {drawings[-1].name} cover different places.")
    box = _grid_around(np.vstack(metres) / size)
    x, y = size
    transform = Affine(x, 0, box.corner[0] * x, 0, -y, (box.corner[1] + box.shape[0]) * y)
    return Grid(box.shape, Georeference(transform, zone, size))


def to_pixels(
    drawing: GraphFile, grid: Grid, corner: tuple[float, float], in_pixels: bool
) -> Array:
    crs = _crs(drawing, grid.georeference, in_pixels)
    points = drawing.segments.reshape(-1, 2)
    if crs is None or not len(points):
        return (points - corner).reshape(-1, 4)
    if grid.georeference is None:
        cause = "is in lon/lat or map coordinates, but what it is compared with has no georeference"
        raise _ask_if_pixels(drawing, cause)
    on_map = reproject(points, crs, grid.georeference.crs, drawing.name)
    return apply(~grid.georeference.transform, on_map).reshape(-1, 4)


def flipped(segments: Array, height: int) -> Array:
    return segments * (1, -1, 1, -1) + (0, height, 0, height)


def extent(segments: Array) -> Array:
    """The diagonal of the segments' bounding box, as one segment."""
    points = segments.reshape(-1, 2)
    return np.r_[points.min(axis=0), points.max(axis=0)][None]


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
