"""Reading one sample's files, before their values are given a meaning."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.core.errors import InputError
from inspector.core.sample import Classes
from inspector.files import placing
from inspector.files.alignment import Grid, Resize, Warp, fitted, rescaled, size_text
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.decoding import valid_area
from inspector.files.encoding.evidence import FileEvidence, evidence_of
from inspector.files.encoding.normalise import Normalised, normalise
from inspector.files.formats.graphs import GraphFile
from inspector.files.formats.raster import Raster
from inspector.files.formats.rasters import may_have_georeference, read_grid, read_raster
from inspector.files.formats.registry import geometry_of, shapes_of
from inspector.files.formats.run_lengths import RunLengths
from inspector.files.formats.shapes import Shapes
from inspector.files.inputs import SOURCE_OPTIONS, Inputs
from inspector.files.side_options import SideOptions
from inspector.files.sources import model_of, model_role
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap


@dataclass(eq=False)
class SampleFiles:
    """A sample's files by role."""

    entry: Entry
    grid: Grid = field(default_factory=lambda: Grid((0, 0)))
    contents: dict[str, Normalised] = field(default_factory=dict)
    evidence: dict[str, FileEvidence] = field(default_factory=dict)
    # For the contents that are not on the grid.
    fits: dict[str, Resize | Warp] = field(default_factory=dict)
    graphs: dict[str, GraphFile] = field(default_factory=dict)
    valid: Bitmap | None = None
    # By name, the models whose file does not load.
    errors: dict[str, InputError] = field(default_factory=dict)
    # The grid is a raster's or a photo's, rather than laid around shapes.
    has_raster: bool = False


class Reader:
    """Small enough to send to a worker with each piece of work."""

    def __init__(self, inputs: Inputs, models: tuple[str, ...], classes: Classes | None) -> None:
        self.models = models
        self.classes = classes
        no_sources: dict[str, Any] = dict.fromkeys(SOURCE_OPTIONS)
        self.inputs = replace(inputs, **no_sources)
        roles = ("truth", *map(model_role, models))
        self.sides = {role: SideOptions.of(role, self.inputs, models) for role in roles}

    @contextmanager
    def failing_alone(self, role: str, errors: dict[str, InputError]) -> Iterator[None]:
        """Among several models, one's bad file costs only its own row."""
        try:
            yield
        except InputError as error:
            if not model_of(role) or len(self.models) == 1:
                raise
            errors[model_of(role)] = error.with_traceback(None)

    def options(self, role: str, loaded: SampleFiles) -> SideOptions:
        """Rows are flipped in the named sides' graphs; if none has one, in their rasters."""
        options = self.sides.get(role, self.sides["truth"])
        graphs = (self.sides.get(own, self.sides["truth"]) for own in loaded.graphs)
        if role not in loaded.graphs and any(own.flip_rows for own in graphs):
            return replace(options, flip_rows=False)
        return options

    def read(self, entry: Entry, pixel_size: tuple[float, float] | None = None) -> SampleFiles:
        """`pixel_size` is that of the grid for shapes in map coordinates that have no raster."""
        loaded = SampleFiles(entry)
        rasters: dict[str, Raster] = {}
        # What is painted once the grid is known.
        shapes: dict[str, Shapes | GraphFile] = {}
        for role in (role for role in (*self.sides, "truth_graph") if role in entry.sources):
            with self.failing_alone(role, loaded.errors):
                self._read_file(role, loaded, rasters, shapes)
        contents = {}
        for role, raster in rasters.items():
            with self.failing_alone(role, loaded.errors):
                contents[role] = normalise(raster, self.options(role, loaded))
        loaded.grid = self._grid(loaded, contents, shapes, pixel_size)
        for role, own in shapes.items():
            with self.failing_alone(role, loaded.errors):
                contents[role] = self._painted(role, own, loaded)
        for role in (role for role in self.sides if role in contents):
            with self.failing_alone(role, loaded.errors):
                self._add(role, contents[role], loaded)
        if (source := entry.sources.get("valid")) is not None:
            shape = loaded.grid.shape
            area = normalise(read_raster(source, "valid", shape), SideOptions("valid", self.inputs))
            loaded.valid = valid_area(area, shape)
        return loaded

    def _read_file(
        self,
        role: str,
        loaded: SampleFiles,
        rasters: dict[str, Raster],
        shapes: dict[str, Shapes | GraphFile],
    ) -> None:
        source = loaded.entry.sources[role]
        annotations = shapes_of(source)
        geometry = None if annotations else geometry_of(source)
        if geometry and geometry.polygons is None:
            loaded.graphs[role] = geometry
        elif role == "truth_graph":
            raise InputError(f"{source} is given as `truth_graph` but is not a graph file.")
        elif geometry:
            shapes[role] = geometry
        elif annotations and not annotations.has_size:
            shapes[role] = annotations
        elif annotations:
            rasters[role] = annotations.paint(None, self.classes)
        else:
            first = next(iter(rasters.values()), None)
            size = (first.planes.shape[1], first.planes.shape[2]) if first else None
            rasters[role] = read_raster(source, self.sides[role].side, size)

    def _grid(
        self,
        loaded: SampleFiles,
        contents: dict[str, Normalised],
        shapes: dict[str, Shapes | GraphFile],
        pixel_size: tuple[float, float] | None,
    ) -> Grid:
        """The first raster's, with the first georeference that any has."""
        grids = [(own.shape, own.raster.georeference) for own in contents.values()]
        image = loaded.entry.sources.get("image")
        # Run lengths are of the photo, whatever size a model has predicted at.
        needs_photo = not grids or isinstance(shapes.get("truth"), RunLengths)
        is_placed = any(georeference for _, georeference in grids)
        if image is not None and (needs_photo or (not is_placed and may_have_georeference(image))):
            grids.insert(0 if needs_photo else len(grids), read_grid(image))
        loaded.has_raster = bool(grids)
        if not grids:
            maps = [
                own
                for own in (*loaded.graphs.values(), *shapes.values())
                if isinstance(own, GraphFile)
            ]
            return placing.bounding_grid(maps, pixel_size, self.inputs.origin is not None)
        shape = grids[0][0]
        placed = (rescaled(found, own, shape) for own, found in grids if found)
        return Grid(shape, next(placed, None))

    def _painted(self, role: str, shapes: Shapes | GraphFile, loaded: SampleFiles) -> Normalised:
        options = self.options(role, loaded)
        shape = loaded.grid.shape
        if isinstance(shapes, Shapes):
            size = shape[::-1] if options.transpose else shape
            return normalise(
                shapes.paint(size if loaded.has_raster else None, self.classes), options
            )
        import shapely

        polygons = shapely.transform(
            shapes.polygons, lambda xy: self.in_pixels(xy, shapes, role, loaded)
        )
        self.check_overlap(self.segments_in_pixels(shapes, role, loaded), shapes, role, loaded)
        raster = placing.burnt(shapes, polygons, loaded.grid, self.classes)
        return normalise(raster, SideOptions(role, self.inputs))

    def _add(self, role: str, content: Normalised, loaded: SampleFiles) -> None:
        options = self.sides[role]
        if base := next(iter(loaded.contents.values()), None):
            content, fit = fitted(content, base, options)
            if fit is not None:
                loaded.fits[role] = fit
        has_colours = bool(self.classes and self.classes.colours)
        loaded.evidence[role] = evidence_of(content, options, has_colours)
        loaded.contents[role] = content

    def in_pixels(self, points: Array, drawing: GraphFile, role: str, loaded: SampleFiles) -> Array:
        """(n, 2) points of a graph or of polygons, on the sample's grid."""
        grid = loaded.grid
        origin = self.inputs.origin
        tile = loaded.entry.shared.get(role)
        options = self.sides.get(role, self.sides["truth"])
        if not loaded.has_raster and (tile or options.is_turned):
            purpose = "cut a tile from" if tile else "flip"
            raise InputError(f"To {purpose} {drawing.name}, give the tile's `image`.")
        corner = grid.corner
        if origin and loaded.has_raster:
            corner = origin
        elif tile:
            corner = tile[0] * grid.shape[1], tile[1] * grid.shape[0]
        points = placing.to_pixels(points, drawing, grid, corner, origin is not None)
        return placing.turned(points, grid.shape, options)

    def segments_in_pixels(self, drawing: GraphFile, role: str, loaded: SampleFiles) -> Array:
        return self.in_pixels(drawing.segments.reshape(-1, 2), drawing, role, loaded).reshape(-1, 4)

    def check_overlap(
        self, segments: Array, drawing: GraphFile, role: str, loaded: SampleFiles
    ) -> None:
        """A tile of a larger map may well be empty, but other shapes must meet their raster."""
        shape = loaded.grid.shape
        shared = loaded.entry.shared
        if not len(segments) or not loaded.has_raster or shared.get(role):
            return
        is_whole_map = role in shared or drawing.polygons is not None
        near = placing.touching(placing.extent(segments) if is_whole_map else segments, shape)
        if not len(near if is_whole_map else placing.clip(near, shape)):
            raise InputError(
                f"{drawing.name} lies wholly outside the {size_text(shape)} raster; check its "
                "coordinates, or set `origin`."
            )
