"""Lines and polygons in any coordinates, onto a sample's pixel grid."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from rasterio.crs import CRS
from rasterio.transform import Affine

from inspector.core.errors import InputError
from inspector.files.formats.georeference import LONLAT, apply, reproject, unwrapped
from inspector.files.formats.graphs import GraphFile, ask_if_pixels
from inspector.files.formats.raster import Size, check_size
from inspector.files.formats.rasters import without_georeference_warning
from inspector.files.formats.shapes import Annotation, ShapeList, box_of
from inspector.files.grids import Grid, size_text
from inspector.files.side_options import SideOptions
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Box


class Lines(NamedTuple):
    """A graph on the grid, as (x1, y1, x2, y2) rows."""

    name: str
    scored: Array
    stored: Array
    # Its file is in pixels and has a raster beside it, so it could be meant another way up.
    could_be_turned: bool


@dataclass(frozen=True, eq=False)
class Placement:
    """One file of lines or polygons, and where it goes."""

    drawing: GraphFile
    grid: Grid
    options: SideOptions
    # The file serves many samples; and this one's (i, j) among its tiles, if its name tells.
    is_shared: bool = False
    tile: tuple[int, int] | None = None

    def lines(self) -> Lines:
        segments = self._segments()
        stored = _touching(segments, self.grid.shape)
        is_clipped = self.grid.clips_graphs or (self.grid.has_raster and self.is_shared)
        in_pixels = self.drawing.system(self.grid.georeference, in_pixels=False) is None
        return Lines(
            self.drawing.name,
            _clipped(stored, self.grid.shape) if is_clipped else segments,
            stored,
            could_be_turned=in_pixels and self.grid.has_raster and not self.is_shared,
        )

    def shapes(self) -> ShapeList:
        """Polygons cover the pixels whose centres they hold."""
        import shapely

        polygons = self.drawing.polygons
        assert polygons is not None
        size = self.grid.shape
        check_size(self.drawing.name, *size)
        geometries = shapely.transform(polygons.geometries, self._in_pixels)
        corners = shapely.bounds(geometries)
        self._check_overlap(corners, is_whole_map=True)
        near = np.flatnonzero(_meet(corners, size))
        annotations = (
            Annotation(polygons.labels[i], box, pixels)
            for i, (box, pixels) in zip(near, _burnt(geometries[near], size), strict=True)
        )
        return ShapeList(
            self.drawing.name,
            polygons.format,
            size,
            tuple(annotations),
            listed=tuple(set(polygons.labels)),
            possible_fields=polygons.possible_fields,
        )

    def _segments(self) -> Array:
        segments = self._in_pixels(self.drawing.segments.reshape(-1, 2)).reshape(-1, 4)
        self._check_overlap(segments, is_whole_map=self.is_shared)
        return segments

    def _in_pixels(self, points: Array) -> Array:
        grid = self.grid
        options = self.options
        if not grid.has_raster and (self.tile or options.is_turned):
            purpose = "cut a tile from" if self.tile else "flip"
            raise InputError(f"To {purpose} {self.drawing.name}, give the tile's `image`.")
        origin = options.inputs.origin
        crs = self.drawing.system(grid.georeference, in_pixels=origin is not None)
        if crs is not None and len(points):
            points = self._from_the_map(points, crs)
        elif origin and grid.has_raster:
            points = points - origin
        elif self.tile:
            points = points - np.multiply(self.tile, grid.shape[::-1])
        else:
            points = points - grid.corner
        if options.transpose:
            points = points[:, ::-1]
        if options.flip_rows:
            points = points * (1, -1) + (0, grid.shape[0])
        return points * (-1, 1) + (grid.shape[1], 0) if options.flip_columns else points

    def _from_the_map(self, points: Array, crs: object) -> Array:
        georeference = self.grid.georeference
        if georeference is None or (
            georeference.crs is None and georeference.pixel_size and crs == LONLAT
        ):
            if not self.drawing.crs_is_assumed:
                raise InputError(
                    f"{self.drawing.name} is in map coordinates, but the other side has no "
                    "georeference; give a GeoTIFF as `image`."
                )
            raise ask_if_pixels(
                self.drawing,
                "is in lon/lat or map coordinates, but the other side has no georeference",
            )
        if georeference.crs is not None:
            points = reproject(points, crs, georeference.crs, self.drawing.name)
            if CRS.from_user_input(georeference.crs).is_geographic:
                points = unwrapped(points, georeference.transform.c)
        return apply(~georeference.transform, points)

    def _check_overlap(self, segments: Array, is_whole_map: bool) -> None:
        """A tile of a larger map may well be empty, but other shapes must meet their raster."""
        size = self.grid.shape
        if not len(segments) or not self.grid.has_raster or self.tile:
            return
        if is_whole_map:
            points = segments.reshape(-1, 2)
            near = _touching(np.r_[points.min(axis=0), points.max(axis=0)][None], size)
        else:
            near = _clipped(_touching(segments, size), size)
        if not len(near) and self.options.role == "valid":
            raise InputError(
                f"The sample lies wholly outside the area to score, {self.drawing.name}."
            )
        if not len(near):
            raise InputError(
                f"{self.drawing.name} lies wholly outside the {size_text(size)} raster; check its "
                "coordinates, or set `origin`."
            )


def _burnt(polygons: Array, size: Size) -> Iterator[tuple[Box, Array]]:
    """Each polygon's pixels. All are burnt at once, and only those that overlap again alone."""
    import shapely
    from rasterio.enums import MergeAlg
    from rasterio.features import rasterize

    def burn(shapes: Any, box: Box, **options: Any) -> Array:
        rows, columns = box
        shape = rows.stop - rows.start, columns.stop - columns.start
        corner = Affine.translation(columns.start, rows.start)
        with without_georeference_warning():
            return rasterize(shapes, shape, transform=corner, dtype="int32", **options)

    if not len(polygons):
        return
    whole = slice(0, size[0]), slice(0, size[1])
    outlines = [polygon.__geo_interface__ for polygon in polygons]
    overlaps = burn(outlines, whole, merge_alg=MergeAlg.add) > 1
    numbers = burn(zip(outlines, range(1, len(outlines) + 1), strict=True), whole)
    for i, corners in enumerate(shapely.bounds(polygons)):
        box = box_of(corners.reshape(2, 2), 0, size)
        yield box, burn([outlines[i]], box) > 0 if overlaps[box].any() else numbers[box] == i + 1


def _meet(segments: Array, size: Size) -> Array:
    """Whether each segment's bounding box meets the raster."""
    ends = segments.reshape(-1, 2, 2)
    return ((ends.max(axis=1) > -1) & (ends.min(axis=1) <= size[::-1])).all(axis=1)


def _touching(segments: Array, size: Size) -> Array:
    return segments[_meet(segments, size)]


def _clipped(segments: Array, size: Size) -> Array:
    import shapely

    is_inside = ((segments >= 0) & (segments <= np.tile(size[::-1], 2))).all(axis=1)
    crossing = shapely.linestrings(segments[~is_inside].reshape(-1, 2, 2))
    parts = shapely.intersection(crossing, shapely.box(0, 0, *size[::-1]))
    cut = shapely.get_coordinates(parts[shapely.length(parts) > 0]).reshape(-1, 4)
    return np.vstack([segments[is_inside], cut])
