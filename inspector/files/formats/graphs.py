"""Road graph files into line segments."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.crs import CRS

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.files.formats.georeference import LONLAT
from inspector.files.formats.pickles import load_plain
from inspector.files.formats.text import file_errors, parse_table, read_json, read_text
from inspector.files.sources import is_networkx
from inspector.geometry import Array
from inspector.geometry.network.graph import polyline_segments

GRAPHS = {".geojson", ".graph", ".p", ".pickle", ".pkl"}
_LINE = re.compile(r"(MULTI)?LINESTRING[^\0]*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class GraphFile:
    name: str
    # (x1, y1, x2, y2) rows, each stored edge once.
    segments: Array
    # None: pixels.
    crs: Any = None
    # A GeoJSON that names no CRS, or only the default one.
    crs_is_assumed: bool = False

    def __post_init__(self) -> None:
        if len(self.segments) > limits.GRAPH_SEGMENTS:
            raise InputError(f"{self.name} has more than {limits.GRAPH_SEGMENTS:,} segments.")
        if not (abs(self.segments) < 1e9).all():
            raise InputError(f"{self.name} has coordinates that are not finite or absurdly large.")


@dataclass(frozen=True)
class TableRows:
    """One sample of a SpaceNet CSV: its line numbers and WKT."""

    path: Path
    rows: tuple[tuple[int, str], ...]


def is_graph(source: Any) -> bool:
    if isinstance(source, Path):
        return source.suffix.lower() in GRAPHS | {".json"}
    return isinstance(source, TableRows) or is_networkx(source)


def read_graph(source: Any) -> GraphFile:
    if isinstance(source, TableRows):
        return _of_wkt(source)
    if not isinstance(source, Path):
        return _of_networkx(source)
    with file_errors(source, limits.GRAPH_FILE_BYTES):
        return _read_file(source, source.stat().st_mtime_ns, source.stat().st_size)


# A city's graph serves tile after tile.
@lru_cache(maxsize=3)
def _read_file(path: Path, *_version: int) -> GraphFile:
    readers = {".geojson": _read_geojson, ".json": _read_geojson, ".graph": _read_roadtracer}
    return readers.get(path.suffix.lower(), _read_sat2graph)(path)


def _segments(lines: list[Array]) -> Array:
    return np.vstack([np.empty((0, 4)), *map(polyline_segments, lines)])


def _each_once(segments: Array) -> Array:
    """Without the second direction of edges that are stored in both."""
    x1, y1, x2, y2 = segments.T
    is_backward = (x1 > x2) | ((x1 == x2) & (y1 > y2))
    forward = np.where(is_backward[:, None], segments[:, [2, 3, 0, 1]], segments)
    return segments[np.sort(np.unique(forward, axis=0, return_index=True)[1])]


def read_table(path: Path) -> dict[str, TableRows]:
    """The samples of a SpaceNet CSV, by ImageId."""
    table = parse_table(path, read_text(path, limits.GRAPH_FILE_BYTES), "imageid", "wktpix")
    if table is None:
        raise InputError(f"{path} needs the columns ImageId and WKT_Pix.")
    samples: dict[str, list[tuple[int, str]]] = {}
    for line, cells in table:
        if not cells["imageid"]:
            raise InputError(f"{path}, line {line}, has no ImageId.")
        samples.setdefault(cells["imageid"], []).append((line, cells["wktpix"]))
    return {name: TableRows(path, tuple(rows)) for name, rows in samples.items()}


def _of_wkt(source: TableRows) -> GraphFile:
    import shapely

    # Shapely raises on curved types rather than ignoring them, and stops reading at a NUL.
    texts = [" ".join(text.split()) if _LINE.fullmatch(text) else "" for _, text in source.rows]
    with np.errstate(all="ignore"):
        shapes = shapely.from_wkt(texts, on_invalid="ignore")
    kinds = shapely.GeometryType.LINESTRING, shapely.GeometryType.MULTILINESTRING
    for index in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), kinds)):
        line, text = source.rows[index]
        raise InputError(f"{source.path}, line {line}: {text[:40]!r} is not a whole LINESTRING.")
    points, part = shapely.get_coordinates(shapely.get_parts(shapes), return_index=True)
    return GraphFile(str(source.path), polyline_segments(points)[part[1:] == part[:-1]])


def _read_geojson(path: Path) -> GraphFile:
    document = read_json(path, limits.GRAPH_FILE_BYTES)
    lines = []
    others = set()
    try:
        waiting = [document]
        while waiting:
            item = waiting.pop()
            kind = item["type"]
            if kind in ("FeatureCollection", "GeometryCollection"):
                waiting += item["features" if kind[0] == "F" else "geometries"][::-1]
            elif kind == "Feature":
                waiting += [item["geometry"]] if item["geometry"] else []
            elif kind in ("LineString", "MultiLineString"):
                parts = [item["coordinates"]] if kind == "LineString" else item["coordinates"]
                lines += [np.array([_xy(point) for point in part]) for part in parts if part]
            else:
                others.add(str(kind))
        named = (document.get("crs") or {}).get("properties", {}).get("name", "")
        is_default = not named or "CRS84" in named or named.endswith(":4326")
        crs = LONLAT if is_default else CRS.from_epsg(int(named.rsplit(":", 1)[-1]))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is not a GeoJSON of lines: {error!r}.") from None
    if others - {"Point", "MultiPoint"} or (others and not lines):
        raise InputError(f"{path} holds {', '.join(sorted(others))}, but a road graph is lines.")
    return GraphFile(str(path), _segments(lines), crs, is_default)


def _xy(point: Any) -> tuple[float, float]:
    if isinstance(point, str):
        raise TypeError(f"{point!r} is not a position")
    return float(point[0]), float(point[1])


def _read_roadtracer(path: Path) -> GraphFile:
    vertices: list[tuple[float, float]] = []
    links: list[tuple[int, int]] = []
    in_links = False
    for number, line in enumerate(read_text(path, limits.GRAPH_FILE_BYTES).split("\n"), 1):
        words = line.split()
        if not words:
            in_links = bool(vertices)
            continue
        try:
            first, second = words
            if not in_links:
                vertices.append((float(first), float(second)))
                continue
            links.append((int(first), int(second)))
            if not 0 <= min(links[-1]) <= max(links[-1]) < len(vertices):
                raise ValueError
        except ValueError:
            wanted = f"two vertex numbers under {len(vertices)}" if in_links else "x and y"
            raise InputError(
                f"{path}, line {number}: expected {wanted}, not {line[:40]!r}."
            ) from None
    if vertices and not links:
        raise InputError(f"{path} has vertices but no edges, which follow after an empty line.")
    ends = np.array(links, np.int64).reshape(-1, 2)
    return GraphFile(str(path), _each_once(np.array(vertices).reshape(-1, 2)[ends].reshape(-1, 4)))


def _read_sat2graph(path: Path) -> GraphFile:
    data = path.read_bytes()
    try:
        neighbours = load_plain(data)
        # Nodes can share one list, so a small file can hold any number of edges.
        if sum(map(len, neighbours.values())) > 2 * limits.GRAPH_SEGMENTS:
            raise ValueError(f"it passes the limit of {limits.GRAPH_SEGMENTS:,} segments")
        rows = [(*_xy(a)[::-1], *_xy(b)[::-1]) for a, others in neighbours.items() for b in others]
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise InputError(f"{path} is not a {{(row, col): [neighbours]}} graph: {error}.") from None
    return GraphFile(str(path), _each_once(np.array(rows).reshape(-1, 4)))


def _of_networkx(graph: Any) -> GraphFile:
    """Nodes need `x` and `y`; an edge may have a Shapely `geometry`, the graph a `crs` (OSMnx)."""
    try:
        xy = {node: (float(data["x"]), float(data["y"])) for node, data in graph.nodes(data=True)}
    except (KeyError, TypeError, ValueError):
        raise InputError("Every node of a networkx graph needs the numbers x and y.") from None
    lines = [
        np.array(getattr(geometry, "coords", [xy[a], xy[b]]))[:, :2]
        for a, b, geometry in graph.edges(data="geometry")
    ]
    try:
        crs = CRS.from_user_input(graph.graph["crs"]) if graph.graph.get("crs") else None
    except ValueError as error:
        raise InputError(f"The networkx graph's crs is unknown: {error}.") from None
    return GraphFile("the networkx graph", _each_once(_segments(lines)), crs)
