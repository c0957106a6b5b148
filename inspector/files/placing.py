"""Graphs and polygons onto a sample's pixel grid."""

from __future__ import annotations

from typing import Any

import numpy as np
from rasterio.crs import CRS
from rasterio.transform import Affine

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Classes, Georeference
from inspector.files.alignment import Grid
from inspector.files.formats.georeference import LONLAT, apply, reproject, unwrapped, utm_zone
from inspector.files.formats.graphs import GraphFile
from inspector.files.formats.raster import Raster, check_size
from inspector.files.formats.rasters import without_georeference_warning
from inspector.files.formats.shapes import Instance, class_id, painted
from inspector.files.side_options import SideOptions
from inspector.geometry import Array

_MARGIN = 16  # px around two graphs, so that their drawn width fits
# Stands for the map of a raster that has a transform but no CRS.
_THE_RASTERS = object()
_FARTHEST_APART = 1000  # m
_WIDEST = 5  # degrees; a wider "road map" is more likely in pixels


def _crs(drawing: GraphFile, georeference: Georeference | None, in_pixels: bool) -> object:
    """A GeoJSON with no CRS of its own is in lon/lat, unless its numbers or the user say not."""
    if not drawing.crs_is_assumed or not len(drawing.segments):
        return drawing.crs
    if in_pixels and (georeference is None or _is_too_wide(drawing)):
        return None
    if (abs(drawing.segments) <= (180, 90, 180, 90)).all():
        return LONLAT
    return georeference.crs or _THE_RASTERS if georeference and not in_pixels else None


def is_in_pixels(drawing: GraphFile, grid: Grid) -> bool:
    return _crs(drawing, grid.georeference, in_pixels=False) is None


def _is_too_wide(drawing: GraphFile) -> bool:
    points = drawing.segments.reshape(-1, 2)
    return bool(np.ptp(unwrapped(points, points[0, 0]), axis=0).max() > _WIDEST)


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
    if gap.max() > _FARTHEST_APART:
        raise InputError(f"{drawings[0].name} and {drawings[-1].name} cover different places.")
    box = _grid_around(np.vstack(metres) / size)
    x, y = size
    transform = Affine(x, 0, box.corner[0] * x, 0, -y, (box.corner[1] + box.shape[0]) * y)
    return Grid(box.shape, Georeference(transform, zone, size), is_own=True)


def to_pixels(
    points: Array, drawing: GraphFile, grid: Grid, corner: tuple[float, float], in_pixels: bool
) -> Array:
    """(n, 2) points of a drawing."""
    georeference = grid.georeference
    crs = _crs(drawing, georeference, in_pixels)
    if crs is None or not len(points):
        return points - corner
    if georeference is None or (
        georeference.crs is None and georeference.pixel_size and crs == LONLAT
    ):
        cause = "is in lon/lat or map coordinates, but what it is compared with has no georeference"
        raise _ask_if_pixels(drawing, cause)
    if georeference.crs is not None:
        points = reproject(points, crs, georeference.crs, drawing.name)
        if CRS.from_user_input(georeference.crs).is_geographic:
            points = unwrapped(points, georeference.transform.c)
    return apply(~georeference.transform, points)


def turned(points: Array, shape: tuple[int, int], options: SideOptions) -> Array:
    if options.transpose:
        points = points[:, ::-1]
    if options.flip_rows:
        points = points * (1, -1) + (0, shape[0])
    return points * (-1, 1) + (shape[1], 0) if options.flip_columns else points


def burnt(drawing: GraphFile, polygons: Array, grid: Grid, classes: Classes | None) -> Raster:
    """Polygons in pixels, by pixel centre. Named classes count if `classes` lists them."""
    from rasterio.features import rasterize

    check_size(drawing.name, *grid.shape)
    names = {name.casefold() for name in classes.names.values()} if classes else set()
    by_class: dict[int, list[Any]] = {}
    for polygon, label in zip(polygons, drawing.labels or [1] * len(polygons), strict=True):
        if isinstance(label, int | float) and label % 1 == 0:
            own = int(label)
        elif len(names) > 2 or str(label).casefold() in names:
            own = class_id(drawing.name, str(label), classes)
        else:
            own = 1
        by_class.setdefault(own, []).append(polygon)
    with without_georeference_warning():
        instances = [
            Instance(
                own,
                (slice(None), slice(None)),
                rasterize(shapes, grid.shape, dtype="uint8").view(bool),
            )
            for own, shapes in by_class.items()
        ]
    return painted(drawing.name, "polygons", grid.shape, instances)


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
