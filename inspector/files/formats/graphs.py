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
from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Georeference
from inspector.files.formats.georeference import LONLAT, unwrapped
from inspector.files.formats.pickles import UnsafePickle, load_plain
from inspector.files.formats.shapes import Label, ShapeFormat
from inspector.files.formats.text import file_errors, parse_table, read_text
from inspector.files.sources import is_networkx
from inspector.geometry import Array
from inspector.geometry.network.graph import polyline_segments

GRAPHS = {".graph", ".p", ".pickle", ".pkl"}
# As in the challenge's scorer.
SPACENET_PIXEL_M = 0.31
# Stands for the map of a raster that has a transform but no CRS.
_THE_RASTERS = object()
_WIDEST = 5  # degrees; a wider "road map" is more likely in pixels
_LINE = re.compile(r"(MULTI)?LINESTRING[^\0]*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Polygons:
    format: ShapeFormat
    # One Shapely geometry for each feature, and its class.
    geometries: Array
    labels: tuple[Label, ...]
    # Other fields that could hold classes.
    possible_fields: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class GraphFile:
    name: str
    # (x1, y1, x2, y2) rows, each stored edge once.
    segments: Array
    # None: pixels.
    crs: Any = None
    # A GeoJSON that names no CRS, or only the default one.
    crs_is_assumed: bool = False
    # Metres a pixel, where the format has its own.
    pixel_size: float | None = None
    # For a file of polygons. `segments` are then their edges.
    polygons: Polygons | None = None

    def __post_init__(self) -> None:
        if len(self.segments) > limits.GRAPH_SEGMENTS:
            raise InputError(f"{self.name} has more than {limits.GRAPH_SEGMENTS:,} segments.")
        if not (abs(self.segments) < 1e9).all():
            raise InputError(f"{self.name} has coordinates that are not finite or absurdly large.")

    def system(self, georeference: Georeference | None, in_pixels: bool) -> object:
        """The coordinate system that it is in beside a raster so placed; None for pixels.

        A GeoJSON that names none is in lon/lat, unless its numbers or `in_pixels` say otherwise.
        """
        if not self.crs_is_assumed or not len(self.segments):
            return self.crs
        if in_pixels and (georeference is None or self.is_too_wide_for_degrees):
            return None
        if (abs(self.segments) <= (180, 90, 180, 90)).all():
            return LONLAT
        return georeference.crs or _THE_RASTERS if georeference and not in_pixels else None

    @property
    def is_too_wide_for_degrees(self) -> bool:
        points = self.segments.reshape(-1, 2)
        return bool(np.ptp(unwrapped(points, points[0, 0]), axis=0).max() > _WIDEST)


def ask_if_pixels(drawing: GraphFile, cause: str) -> AmbiguousInput:
    return AmbiguousInput(
        f"{drawing.name} {cause}; give a GeoTIFF as `image`, or `origin=(0, 0)` if these "
        "are pixels.",
        {"The coordinates are pixels": {"origin": (0, 0)}},
    )


@dataclass(frozen=True)
class TableRows:
    """One sample of a SpaceNet CSV: its line numbers and WKT."""

    path: Path
    rows: tuple[tuple[int, str], ...]


def is_graph(source: Any) -> bool:
    if isinstance(source, Path):
        return source.suffix.lower() in GRAPHS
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
    return _read_roadtracer(path) if path.suffix.lower() == ".graph" else _read_sat2graph(path)


def _segments(lines: list[Array]) -> Array:
    return np.vstack([np.empty((0, 4)), *map(polyline_segments, lines)])


def _each_once(segments: Array) -> Array:
    """Without the second direction of edges that are stored in both."""
    x1, y1, x2, y2 = segments.T
    is_backward = (x1 > x2) | ((x1 == x2) & (y1 > y2))
    forward = np.where(is_backward[:, None], segments[:, [2, 3, 0, 1]], segments)
    return segments[np.sort(np.unique(forward, axis=0, return_index=True)[1])]


def spacenet_samples(path: Path, text: str) -> dict[str, TableRows] | None:
    """The samples of a SpaceNet CSV, by ImageId; None for any other table."""
    table = parse_table(path, text, "imageid", "wktpix")
    if table is None:
        return None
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
    return GraphFile(str(source.path), segments_of(shapes), pixel_size=SPACENET_PIXEL_M)


def segments_of(lines: Array) -> Array:
    """Of an array of Shapely lines."""
    import shapely

    points, part = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    return polyline_segments(points)[part[1:] == part[:-1]]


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
            raise InputError(f"{path} passes the limit of {limits.GRAPH_SEGMENTS:,} segments.")
        rows = [(*_xy(a)[::-1], *_xy(b)[::-1]) for a, others in neighbours.items() for b in others]
    except InputError:
        raise
    except UnsafePickle as error:
        raise InputError(f"{path} is not read, because {error}.") from None
    except Exception:  # A damaged pickle can raise nearly anything.
        raise InputError(
            f"{path} is damaged, or is no {{(row, col): [neighbours]}} graph."
        ) from None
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
    except ValueError:
        raise InputError(f"The networkx graph's crs, {graph.graph['crs']}, is unknown.") from None
    segments = _each_once(_segments(lines))
    if crs is None and _look_like_degrees(segments):
        return GraphFile("the networkx graph", segments, LONLAT, crs_is_assumed=True)
    return GraphFile("the networkx graph", segments, crs)


def _look_like_degrees(segments: Array) -> bool:
    """A graph in pixels that spanned less than one of them would be no graph."""
    return len(segments) > 0 and bool(np.ptp(segments.reshape(-1, 2), axis=0).max() < 1)
