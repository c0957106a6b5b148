"""The pixel grid that a ground truth and one model are compared on."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from rasterio.transform import Affine

from inspector.core.errors import InputError
from inspector.core.sample import Georeference
from inspector.files.formats.georeference import LONLAT, reproject, utm_zone
from inspector.files.formats.graphs import GraphFile, ask_if_pixels
from inspector.files.formats.raster import Extent, Size
from inspector.geometry import Array

_MARGIN = 16  # px around two graphs, so that their drawn width fits
_FARTHEST_APART = 1000  # m


@dataclass(frozen=True)
class Grid:
    shape: Size
    georeference: Georeference | None = None
    # The top left corner in the graphs' own pixel coordinates.
    corner: tuple[float, float] = (0, 0)
    # In metres, where a file tells it.
    pixel_size: tuple[float, float] | None = None
    # A file gives the size. Otherwise the grid is laid around lines and polygons.
    has_raster: bool = False
    # A side has pixels, so that graphs are cut at the grid's edge.
    clips_graphs: bool = False
    # There is nothing to lay it around, so it says nothing about lengths.
    is_blank: bool = False
    # The file that gives the size, with that file's own georeference.
    source: Extent | None = field(default=None, compare=False)


def size_text(shape: Size) -> str:
    return f"{shape[1]} × {shape[0]}"


def grid_of(
    truth: Extent | None, image: Callable[[], Extent | None], model: Extent | None
) -> Grid | None:
    """What the truth lacks comes from the image, or else from the model. None if none has a size.

    `image` is called only where it is needed.
    """
    photo = None if truth and truth.georeference else image()
    if truth is None and photo and model and model.georeference and not photo.georeference:
        photo = None  # A map can be placed only on the model's grid.
    extents = [extent for extent in (truth, photo, model) if extent]
    if not extents:
        return None
    shape = extents[0].shape
    placed = (_rescaled(e.georeference, e.shape, shape) for e in extents if e.georeference)
    georeference = next(placed, None)
    pixel_size = georeference.pixel_size if georeference else None
    return Grid(shape, georeference, pixel_size=pixel_size, has_raster=True, source=extents[0])


def _rescaled(georeference: Georeference, old: Size, new: Size) -> Georeference:
    """The georeference of a raster, for the same ground at another size."""
    x, y = old[1] / new[1], old[0] / new[0]
    size = georeference.pixel_size
    transform = georeference.transform @ Affine.scale(x, y)
    return Georeference(transform, georeference.crs, size and (size[0] * x, size[1] * y))


def with_usual_pixel_size(grid: Grid, drawings: Iterable[GraphFile]) -> Grid:
    """A format may have a pixel size of its own, for a grid that has none."""
    usual = next((drawing.pixel_size for drawing in drawings if drawing.pixel_size), None)
    return replace(grid, pixel_size=(usual, usual)) if usual and not grid.pixel_size else grid


def grid_around(
    drawings: list[GraphFile], pixel_size: tuple[float, float] | None, in_pixels: bool
) -> Grid:
    """For lines and polygons that come with no raster."""
    systems = {d: d.system(None, in_pixels) for d in drawings if len(d.segments)}
    if not systems:
        return Grid((2 * _MARGIN, 2 * _MARGIN), is_blank=True)
    if all(systems.values()):
        return _utm_grid(systems, pixel_size or (1.0, 1.0))
    points = [drawing.segments.reshape(-1, 2) for drawing, crs in systems.items() if not crs]
    return _around_points(np.vstack(points))


def _around_points(points: Array) -> Grid:
    low = np.floor(points.min(axis=0)) - _MARGIN
    width, height = np.ceil(points.max(axis=0) + _MARGIN - low).astype(int).tolist()
    return Grid((height, width), corner=(low[0], low[1]))


def _utm_grid(systems: dict[GraphFile, object], size: tuple[float, float]) -> Grid:
    def points(drawing: GraphFile, crs: object) -> Array:
        return reproject(drawing.segments.reshape(-1, 2), systems[drawing], crs, drawing.name)

    drawings = list(systems)
    for drawing in drawings:
        if drawing.crs_is_assumed and drawing.is_too_wide_for_degrees:
            raise ask_if_pixels(drawing, "spans several degrees if it is in lon/lat")
    zone = utm_zone(points(drawings[0], LONLAT))
    metres = [points(drawing, zone) for drawing in drawings]
    gap = np.max([m.min(axis=0) for m in metres], 0) - np.min([m.max(axis=0) for m in metres], 0)
    if gap.max() > _FARTHEST_APART:
        raise InputError(f"{drawings[0].name} and {drawings[-1].name} cover different places.")
    box = _around_points(np.vstack(metres) / size)
    x, y = size
    transform = Affine(x, 0, box.corner[0] * x, 0, -y, (box.corner[1] + box.shape[0]) * y)
    return Grid(box.shape, Georeference(transform, zone, size), pixel_size=size)
