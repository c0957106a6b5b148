"""GeoJSON, shapefiles and GeoPackages, of lines or of polygons."""

from __future__ import annotations

import json
import re
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.words import bare_word
from inspector.files.formats.georeference import LONLAT
from inspector.files.formats.graphs import GraphFile, segments_of
from inspector.files.formats.rasters import filters_lock
from inspector.files.formats.text import file_errors, read_json
from inspector.geometry import Array

VECTORS = {".geojson", ".shp", ".gpkg"}
# GDAL goes by content, and has other drivers, which reach into other files or the network.
_FIRST_BYTES = {".shp": b"\x00\x00\x27\x0a", ".gpkg": b"SQLite format 3"}
_CLASS_FIELDS = ("classid", "class", "classname", "label", "category")
_LONLAT_NAMES = ("EPSG:4326", "EPSG:4979", "OGC:CRS84")


def read_vectors(path: Path) -> GraphFile:
    with file_errors(path, limits.GRAPH_FILE_BYTES):
        return _read(path, path.stat().st_mtime_ns, path.stat().st_size)


# One map serves tile after tile.
@lru_cache(maxsize=3)
def _read(path: Path, *_version: int) -> GraphFile:
    import shapely

    is_geojson = path.suffix.lower() not in _FIRST_BYTES
    document = read_json(path, limits.GRAPH_FILE_BYTES) if is_geojson else None
    source = _checked_geojson(path, document) if is_geojson else _checked(path)
    shapes, crs, labels = _features(path, source)
    # GDAL passes over a shape that it does not understand, with no word.
    if is_geojson and shapely.get_num_coordinates(shapes).sum() != _count_positions(document):
        raise InputError(f"{path} has a shape whose type or coordinates are not valid GeoJSON.")
    shapes, feature = shapely.get_parts(shapes, return_index=True)
    shapes, part = shapely.get_parts(shapes, return_index=True)
    dimensions = shapely.get_dimensions(shapes)
    is_line = dimensions == 1
    is_polygon = dimensions == 2
    if is_line.any() and is_polygon.any():
        raise InputError(f"{path} holds both lines and polygons; save them as two files.")
    if len(shapes) and not (is_line.any() or is_polygon.any()):
        raise InputError(f"{path} holds only points; it needs lines or polygons.")
    # A GeoJSON is in lon/lat by default, but is often written in other units without a word.
    is_assumed = crs is None or (is_geojson and crs in _LONLAT_NAMES)
    crs = LONLAT if is_assumed else crs
    if not is_polygon.any():
        return GraphFile(str(path), segments_of(shapes[is_line]), crs, is_assumed)
    polygons = shapes[is_polygon]
    return GraphFile(
        str(path),
        segments_of(shapely.get_rings(polygons)),
        crs,
        is_assumed,
        polygons=polygons,
        labels=None if labels is None else tuple(labels[feature[part][is_polygon]].tolist()),
    )


def _checked(path: Path) -> Path:
    start = _FIRST_BYTES[path.suffix.lower()]
    with path.open("rb") as file:
        header = file.read(28)
    if not header.startswith(start):
        raise InputError(f"{path} is damaged, or is not what its name says.")
    # GDAL drops the shapes that are missing, with no word. The header has the length, halved.
    length = 2 * int.from_bytes(header[24:]) if path.suffix.lower() == ".shp" else 0
    if path.stat().st_size < length:
        raise InputError(f"{path} is cut short.")
    return path.absolute()


def _count_positions(part: Any) -> int:
    if isinstance(part, dict):
        keys = ("features", "geometry", "geometries", "coordinates")
        return sum(_count_positions(part.get(key)) for key in keys)
    if not isinstance(part, list) or not part:
        return 0
    return sum(map(_count_positions, part)) if isinstance(part[0], list | dict) else 1


def _checked_geojson(path: Path, document: Any) -> bytes:
    if not isinstance(document, dict) or not isinstance(document.get("type"), str):
        raise InputError(f"{path} is none of GeoJSON, labelme's JSON and COCO's.")
    text = json.dumps({"type": document["type"], **document})
    # GDAL would fetch a CRS that is given as a link.
    for member in re.finditer(r'(?i)"crs": ', text):
        end = json.JSONDecoder().raw_decode(text, member.end())[1]
        if re.search(r'(?i)"type": "(link|url)', text[member.end() : end]):
            raise InputError(f"{path} links to its CRS; name it instead, as in EPSG:32611.")
    return text.encode()


def _features(path: Path, source: Path | bytes) -> tuple[Array, Any, Array | None]:
    """The geometries, their CRS, and the column that holds their classes."""
    import pyogrio
    import shapely

    try:
        # GDAL only warns of a geometry that it drops, and of further layers.
        with filters_lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            about, _, geometries, columns = pyogrio.raw.read(source, force_2d=True)
        for message in (str(warning.message) for warning in caught):
            if "same id" not in message and "Measured" not in message:
                raise ValueError(message.split(". ")[0])
        shapes = shapely.from_wkb(geometries)
    except (RuntimeError, ValueError, TypeError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path} cannot be read as one layer of shapes: {error}") from None
    names = (bare_word(name) for name in about["fields"])
    by_name = dict(zip(names, columns, strict=True))
    labels = next((by_name[name] for name in _CLASS_FIELDS if name in by_name), None)
    return np.atleast_1d(shapes), about["crs"], labels
