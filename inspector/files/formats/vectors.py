"""GeoJSON, shapefiles and GeoPackages, of lines or of polygons."""

from __future__ import annotations

import json
import re
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.words import bare_word, name_key
from inspector.files.formats.georeference import LONLAT
from inspector.files.formats.graphs import GraphFile, Polygons, segments_of
from inspector.files.formats.rasters import filters_lock
from inspector.files.formats.shapes import Label, ShapeFormat
from inspector.files.formats.text import file_errors, read_json
from inspector.geometry import Array

VECTORS = {".geojson", ".shp", ".gpkg"}
# GDAL goes by content, and has other drivers, which reach into other files or the network.
_FIRST_BYTES = {".shp": b"\x00\x00\x27\x0a", ".gpkg": b"SQLite format 3"}
# Fields that hold a polygon's class, the surest first.
_CLASS_FIELDS = ("classification", "classname", "classid", "class", "label", "category")
# In these, which tools write when they turn a raster into polygons, 0 is the background.
_RASTER_FIELDS = ("dn", "rasterval", "gridcode", "value")
_OTHER_FIELDS = re.compile(r"objecttype|islocked|.*id|.*(area|len|length|score|conf|confidence)")
_MOST_POSSIBLE_CLASSES = 32
NO_FIELD = "none"
_LONLAT_NAMES = ("EPSG:4326", "EPSG:4979", "OGC:CRS84")


class SeveralLayers(InputError):
    def __init__(self, message: str, layers: list[str]) -> None:
        super().__init__(message)
        self.layers = layers


def read_vectors(path: Path, layer: str | None = None, field: str | None = None) -> GraphFile:
    """`field` is the one that holds the polygons' classes."""
    with file_errors(path, limits.GRAPH_FILE_BYTES):
        return _read(path, layer, field, path.stat().st_mtime_ns, path.stat().st_size)


# One map serves tile after tile.
@lru_cache(maxsize=3)
def _read(path: Path, layer: str | None, field: str | None, *_version: int) -> GraphFile:
    import shapely

    is_geojson = path.suffix.lower() not in _FIRST_BYTES
    document = read_json(path, limits.GRAPH_FILE_BYTES) if is_geojson else None
    if isinstance(document, list):  # QuPath can leave out the collection around its features.
        document = {"type": "FeatureCollection", "features": document}
    source = _checked_geojson(path, document) if is_geojson else _checked(path)
    features, crs, columns = _features(path, source, layer)
    # GDAL passes over a shape that it does not understand, with no word.
    if is_geojson and shapely.get_num_coordinates(features).sum() != _count_positions(document):
        raise InputError(f"{path} has a shape whose type or coordinates are not valid GeoJSON.")
    parts, feature = shapely.get_parts(features, return_index=True)
    parts, part = shapely.get_parts(parts, return_index=True)
    dimensions = np.where(shapely.is_empty(parts), -1, shapely.get_dimensions(parts))
    is_line = dimensions == 1
    is_polygon = dimensions == 2
    if is_line.any() and is_polygon.any():
        raise InputError(f"{path} holds both lines and polygons; save them as two files.")
    if dimensions.max(initial=-1) == 0:
        raise InputError(f"{path} holds only points; it needs lines or polygons.")
    # A GeoJSON is in lon/lat by default, but is often written in other units without a word.
    is_assumed = crs is None or (is_geojson and crs in _LONLAT_NAMES)
    crs = LONLAT if is_assumed else crs
    if is_assumed and columns.keys() & {"objectType", "isLocked"}:  # QuPath's are in pixels.
        crs = None
        is_assumed = False
    if not is_polygon.any():
        return GraphFile(str(path), segments_of(parts[is_line]), crs, is_assumed)
    kept, positions = np.unique(feature[part][is_polygon], return_inverse=True)
    geometries = shapely.multipolygons(parts[is_polygon], indices=positions)
    polygons = _with_classes(path, geometries, {k: v[kept] for k, v in columns.items()}, field)
    edges = segments_of(shapely.get_rings(parts[is_polygon]))
    return GraphFile(str(path), edges, crs, is_assumed, polygons=polygons)


def _with_classes(
    path: Path, geometries: Array, columns: dict[str, Array], field: str | None
) -> Polygons:
    names = {bare_word(name): name for name in columns}
    wanted = (*_CLASS_FIELDS, *_RASTER_FIELDS) if field is None else (bare_word(field),)
    key = next((key for key in wanted if key in names), None)
    if key is None and field not in (None, NO_FIELD):
        raise InputError(f"{path} has no field {field}; it has {', '.join(columns) or 'none'}.")
    if key is None:
        possible = [name for name in columns if _could_be_classes(name, columns[name])]
        plain = ShapeFormat("polygons", is_ordered=True)
        return Polygons(plain, geometries, (Label(),) * len(geometries), tuple(possible))
    labels = tuple(map(_label, columns[names[key]].tolist()))
    description = f"polygons, classes from the field {names[key]}"
    zero_is_object = False if key in _RASTER_FIELDS else None
    return Polygons(ShapeFormat(description, True, zero_is_object), geometries, labels, ())


def _label(value: Any) -> Label:
    """QuPath's class is an object with a name, or with the names of a class and its subclass."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        value = value.get("name") or ": ".join(map(str, value.get("names") or ()))
    return Label.of(value)


def _could_be_classes(name: str, values: Array) -> bool:
    if _OTHER_FIELDS.fullmatch(bare_word(name)) or values.dtype.kind not in "iuO":
        return False
    return 1 < len(set(map(str, values.tolist()))) <= _MOST_POSSIBLE_CLASSES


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


def _features(
    path: Path, source: Path | bytes, layer: str | None
) -> tuple[Array, Any, dict[str, Array]]:
    """The geometries, their CRS, and their fields by name."""
    import pyogrio
    import shapely

    try:
        # GDAL only warns of a geometry that it drops.
        with filters_lock, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            chosen = _layer(path, layer) if path.suffix.lower() == ".gpkg" else None
            about, _, geometries, columns = pyogrio.raw.read(source, chosen, force_2d=True)
        messages = [str(warning.message) for warning in caught]
        if all(re.search("same id|Measured|Could not parse column", m) for m in messages):
            fields = dict(zip(about["fields"], columns, strict=True))
            return np.atleast_1d(shapely.from_wkb(geometries)), about["crs"], fields
    except InputError:
        raise
    except (RuntimeError, ValueError, TypeError, shapely.errors.ShapelyError):
        pass
    raise InputError(f"{path} cannot be read: it is damaged, or has a shape that is not valid.")


def _layer(path: Path, wanted: str | None) -> str:
    """A table with no geometry, such as QGIS's styles, is no layer."""
    import pyogrio

    layers = [name for name, kind in pyogrio.list_layers(path.absolute()) if kind]
    fitting = [name for name in layers if wanted is None or name_key(name) == name_key(wanted)]
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        lack = "no shapes" if wanted is None else f"no layer {wanted}, only {', '.join(layers)}"
        raise InputError(f"{path} has {lack}.")
    raise SeveralLayers(f"{path} has the layers {', '.join(layers)}", layers)
