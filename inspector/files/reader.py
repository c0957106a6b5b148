"""Reading one sample's files onto their grid, before their values are given a meaning."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from inspector.core.errors import InputError
from inspector.core.shapes import Shape, paint
from inspector.files.alignment import Resize, Warp, fitted
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.decoding import valid_area
from inspector.files.encoding.evidence import NOT_LOOKED_AT, FileEvidence, evidence_of
from inspector.files.encoding.normalise import Form, Normalised, normalise, oriented
from inspector.files.formats.graphs import GraphFile
from inspector.files.formats.raster import Extent
from inspector.files.formats.rasters import may_have_georeference, read_extent, read_raster
from inspector.files.formats.registry import read_geometry
from inspector.files.formats.shapes import Label, ShapeFile, ShapeList
from inspector.files.formats.vectors import SeveralLayers
from inspector.files.grids import Grid, grid_around, grid_of, with_usual_pixel_size
from inspector.files.inputs import SOURCE_OPTIONS, Inputs
from inspector.files.placing import Lines, Placement
from inspector.files.side_options import SideOptions, question
from inspector.files.sources import ModelRole, Role, model_of
from inspector.geometry.raster.bitmap import Bitmap

# A file that has been opened. Shapes have their size by now, unless their file gives none.
Opened = Normalised | ShapeList | ShapeFile | GraphFile
PixelSize = tuple[float, float] | None


@dataclass(eq=False)
class SampleFiles:
    """A sample's files by role, on one grid."""

    entry: Entry
    grid: Grid
    contents: dict[Role, Normalised | ShapeList] = field(default_factory=dict)
    lines: dict[Role, Lines] = field(default_factory=dict)
    evidence: dict[Role, FileEvidence] = field(default_factory=dict)
    # What takes a file onto the grid. A raster needs it still, as logits are scaled as logits.
    fits: dict[Role, Resize | Warp] = field(default_factory=dict)
    valid: Bitmap | None = None
    # By name, the models whose file does not load.
    errors: dict[str, InputError] = field(default_factory=dict)
    # Where the models' grids differ: by name, the files on each model's own.
    alone: dict[str, SampleFiles] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Reader:
    """Small enough to send to a worker with each piece of work."""

    # Without the sources, which each entry brings along.
    inputs: Inputs
    models: tuple[str, ...]
    sides: dict[Role, SideOptions]
    # A list of classes gives their colours, so that a picture may have many.
    has_listed_colours: bool = False
    # What the values mean is known, so nothing is concluded from them.
    is_declared: bool = False

    @classmethod
    def of(cls, inputs: Inputs, models: tuple[str, ...], has_listed_colours: bool) -> Reader:
        no_sources: dict[str, Any] = dict.fromkeys(SOURCE_OPTIONS)
        inputs = replace(inputs, **no_sources)
        roles: list[Role] = ["truth", *map(ModelRole, models)]
        sides = {role: SideOptions.of(role, inputs, models) for role in roles}
        return cls(inputs, models, sides, has_listed_colours)

    def has(self, entry: Entry, model: str) -> bool:
        """Whether a model is to be scored on a sample."""
        return not model or ModelRole(model) in entry.sources or self.inputs.missing == "empty"

    def options(self, role: Role, entry: Entry) -> SideOptions:
        """Where the truth has a graph beside its mask, only the graph's rows are flipped."""
        if role == "valid":
            return SideOptions(role, self.inputs)
        if role == "truth_graph":
            return replace(self.sides["truth"], layer=None, field=None)
        if role == "truth" and "truth_graph" in entry.sources:
            return replace(self.sides[role], flip_rows=False)
        return self.sides[role]

    @contextmanager
    def failing_alone(self, role: Role, errors: dict[str, InputError]) -> Iterator[None]:
        """Among several models, one's bad file costs only that model's score."""
        try:
            yield
        except InputError as error:
            if not model_of(role) or len(self.models) == 1:
                raise
            errors[model_of(role)] = error.with_traceback(None)

    def read(self, entry: Entry, pixel_size: PixelSize = None) -> SampleFiles:
        """`pixel_size` is that of the grid for shapes in map coordinates that have no raster."""
        errors: dict[str, InputError] = {}
        opened: dict[Role, Opened] = {}
        for role in (*self.sides, "truth_graph", "valid"):
            if role in entry.sources:
                with self.failing_alone(role, errors):
                    opened[role] = self._open(role, entry, _extent(opened.get("truth")))
        grid_for = partial(self._grid, _image_reader(entry, opened["truth"]), pixel_size)
        if len(self.models) < 2:
            return self._placed(entry, opened, grid_for(opened), errors)
        grids = {}
        for model in self.models:
            if self.has(entry, model) and model not in errors:
                with self.failing_alone(ModelRole(model), errors):
                    grids[model] = grid_for(_with_models(opened, [model]))
        if len(set(grids.values())) > 1:
            return self._on_several_grids(entry, opened, grids, grid_for, errors)
        opened = _with_models(opened, list(grids))
        grid = next(iter(grids.values()), None) or grid_for(opened)
        return self._placed(entry, opened, grid, errors)

    def _on_several_grids(
        self,
        entry: Entry,
        opened: dict[Role, Opened],
        grids: dict[str, Grid],
        grid_for: Callable[[dict[Role, Opened]], Grid],
        errors: dict[str, InputError],
    ) -> SampleFiles:
        """Each model is scored on its own grid. The common one is only for showing them."""
        alone = {}
        for model, grid in grids.items():
            with self.failing_alone(ModelRole(model), errors):
                alone[model] = self._placed(entry, _with_models(opened, [model]), grid, errors)
        if not alone:
            raise next(iter(errors.values()))
        common = max((files.grid for files in alone.values()), key=lambda grid: grid.has_raster)
        opened = _with_models(opened, list(alone))
        if not common.has_raster:
            with suppress(InputError):
                common = grid_for(opened)
        scaling = Reader.of(replace(self.inputs, resize=True), self.models, self.has_listed_colours)
        files = scaling._placed(entry, opened, common, errors={})
        for model, of_model in alone.items():
            if (evidence := of_model.evidence.get(ModelRole(model))) is not None:
                files.evidence[ModelRole(model)] = evidence
        return replace(files, alone=alone, errors=errors)

    def _open(self, role: Role, entry: Entry, truth: Extent | None) -> Opened:
        source = entry.sources[role]
        options = self.options(role, entry)
        try:
            geometry = read_geometry(source, options.layer, options.field)
        except SeveralLayers as several:
            raise _ask_for_layer(several, options) from None
        if role == "truth_graph" and (not isinstance(geometry, GraphFile) or geometry.polygons):
            raise InputError(f"{source} is given as `truth_graph` but is not a graph file.")
        if geometry is None:
            name = role if role == "valid" else options.side
            raster = read_raster(source, str(name), truth.shape if truth else None)
            return normalise(raster, options, self.is_declared)
        if isinstance(geometry, ShapeFile) and (size := geometry.size()):
            return _turned(geometry.read(size, options.is_truth), options)
        return geometry

    def _grid(
        self, image: Callable[[], Extent | None], pixel_size: PixelSize, opened: dict[Role, Opened]
    ) -> Grid:
        sides = {role: file for role, file in opened.items() if role != "valid"}
        drawings = [file for file in sides.values() if isinstance(file, GraphFile)]
        model = next((_extent(file) for role, file in sides.items() if model_of(role)), None)
        grid = grid_of(_extent(opened["truth"]), image, model)
        if grid is None:
            grid = grid_around(drawings, pixel_size, self.inputs.origin is not None)
        elif len(drawings) < len(sides) or any(drawing.polygons for drawing in drawings):
            grid = replace(grid, clips_graphs=True)
        if self.inputs.lengths_in_pixels:
            return replace(grid, pixel_size=None)
        return with_usual_pixel_size(grid, drawings)

    def _placed(
        self, entry: Entry, opened: dict[Role, Opened], grid: Grid, errors: dict[str, InputError]
    ) -> SampleFiles:
        files = SampleFiles(entry, grid, errors=errors)
        for role, file in opened.items():
            with self.failing_alone(role, errors):
                options = self.options(role, entry)
                content = _in_pixels(file, role, entry, grid, options)
                if role == "valid":
                    files.valid = _area(content, grid)
                elif isinstance(content, Lines):
                    files.lines[role] = content
                else:
                    self._add(role, content, files, options)
        return files

    def _add(
        self, role: Role, content: Normalised | ShapeList, files: SampleFiles, options: SideOptions
    ) -> None:
        if model_of(role) and files.grid.source is not None:
            content, fit = fitted(content, files.grid.source, options)
            if fit is not None:
                files.fits[role] = fit
        files.contents[role] = content
        is_known = (
            self.is_declared and isinstance(content, Normalised) and _is_plain(content, options)
        )
        files.evidence[role] = (
            NOT_LOOKED_AT if is_known else evidence_of(content, options, self.has_listed_colours)
        )


def _is_plain(content: Normalised, options: SideOptions) -> bool:
    """Whether its declared kind says all. A mask's values say where it is to be split."""
    if content.form in (Form.PALETTE, Form.COLOURS, Form.PACKED, Form.MASKS):
        return False
    return options.kind not in (None, "mask") or content.raster.planes.dtype == bool


def _with_models(opened: dict[Role, Opened], models: list[str]) -> dict[Role, Opened]:
    return {role: file for role, file in opened.items() if model_of(role) in ("", *models)}


def _extent(file: Opened | None) -> Extent | None:
    if isinstance(file, Normalised):
        return Extent(file.name, file.shape, file.raster.georeference)
    return Extent(file.name, file.shape) if isinstance(file, ShapeList) else None


def _image_reader(entry: Entry, truth: Opened) -> Callable[[], Extent | None]:
    """Beside a truth that has a size, the image can only add a georeference."""
    image = entry.sources.get("image")
    if image is None or (_extent(truth) and not may_have_georeference(image)):
        return lambda: None
    return cache(lambda: read_extent(image))


def _turned(shapes: ShapeList, options: SideOptions) -> ShapeList:
    if not options.is_turned:
        return shapes
    return shapes.moved(partial(oriented, orientation=1, options=options))


def _in_pixels(
    file: Opened, role: Role, entry: Entry, grid: Grid, options: SideOptions
) -> Normalised | ShapeList | Lines:
    if isinstance(file, GraphFile):
        placement = Placement(file, grid, options, role in entry.shared, entry.shared.get(role))
        return placement.shapes() if file.polygons else placement.lines()
    if not isinstance(file, ShapeFile):
        return file
    if not grid.has_raster:
        raise InputError(f"{file.path} does not say how large its image is; give the `image`.")
    size = grid.shape[::-1] if options.transpose else grid.shape
    return _turned(file.read(size, options.is_truth), options)


def _area(content: Normalised | ShapeList | Lines, grid: Grid) -> Bitmap:
    if isinstance(content, Normalised):
        return valid_area(content, grid.shape)
    if isinstance(content, Lines) or content.shape != grid.shape:
        raise InputError(f"{content.name} must be a mask or polygons on the truth's grid.")
    background = Label(number=0) if content.format.zero_is_object is False else None
    inside = (a for a in content.annotations if a.label != background)
    return Bitmap.where(paint((Shape(1, a.box, a.pixels) for a in inside), grid.shape))


def _ask_for_layer(several: SeveralLayers, options: SideOptions) -> InputError:
    if options.role in ("valid", "truth_graph"):
        return InputError(f"{several}; save the one for `{options.role}` as a file of its own.")
    return question(
        f"{several}; choose one with `{options.keyword('layer')}`.",
        {f"The layer {name}": options.as_keywords(layer=name) for name in several.layers},
        can_be_tried=True,
    )
