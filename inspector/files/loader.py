"""One sample's files into a `Sample`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_
from typing import Any

import numpy as np

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Classes, Sample, Side
from inspector.files import alignment
from inspector.files.alignment import Grid
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.decoding import decode, valid_area
from inspector.files.encoding.evidence import Evidence, evidence_of
from inspector.files.encoding.inference import SetEncoding
from inspector.files.encoding.normalise import Normalised, normalise
from inspector.files.formats.graphs import GraphFile, is_graph, read_graph
from inspector.files.formats.rasters import may_have_georeference, read_grid, read_raster
from inspector.files.inputs import SOURCE_OPTIONS, Inputs
from inspector.files.sources import model_of, model_role
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap


@dataclass(frozen=True, eq=False)
class Loaded:
    """A sample's files by role, read but not yet given a meaning."""

    entry: Entry
    contents: dict[str, Normalised]
    drawings: dict[str, GraphFile]
    evidence: dict[str, Evidence]
    # By name, the models whose file does not load.
    errors: dict[str, InputError]

    @property
    def has_raster(self) -> bool:
        return bool(self.contents) or "image" in self.entry.sources


def _size(shape: tuple[int, int]) -> str:
    return f"{shape[1]} × {shape[0]}"


def _kin(role: str) -> str:
    """Whose options apply to a role."""
    return "truth" if role.startswith("truth") else "prediction"


class Loader:
    """Small enough to send to a worker with each piece of work."""

    def __init__(self, inputs: Inputs, models: tuple[str, ...], classes: Classes | None) -> None:
        self.models = models
        self.sides = ("truth", *map(model_role, models))
        self.classes = classes
        no_sources: dict[str, Any] = dict.fromkeys(SOURCE_OPTIONS)
        self.inputs = replace(inputs, **no_sources)

    @contextmanager
    def _failing_alone(self, role: str, errors: dict[str, InputError]) -> Iterator[None]:
        """Among several models, one's bad file costs only its own row."""
        try:
            yield
        except InputError as error:
            if not model_of(role) or len(self.models) == 1:
                raise
            errors[model_of(role)] = error.with_traceback(None)

    def read(self, entry: Entry) -> Loaded:
        contents: dict[str, Normalised] = {}
        drawings = {}
        errors: dict[str, InputError] = {}
        for role in (*self.sides, "truth_graph"):
            if (source := entry.sources.get(role)) is None:
                continue
            with self._failing_alone(role, errors):
                if is_graph(source):
                    drawings[role] = read_graph(source)
                elif role == "truth_graph":
                    raise InputError(f"{source} is given as `truth_graph` but is not a graph file.")
                else:
                    contents[role] = self._content(
                        source, role, next(iter(contents.values()), None)
                    )
        evidence = {role: evidence_of(content, _kin(role)) for role, content in contents.items()}
        return Loaded(entry, contents, drawings, evidence, errors)

    def _content(self, source: Array, role: str, first: Normalised | None) -> Normalised:
        """`first` is the sample's first raster, which sets the size."""
        kin = _kin(role)
        channel, kind = (getattr(self.inputs, f"{kin}_{what}") for what in ("channel", "kind"))
        has_colours = bool(self.classes and self.classes.colours)
        raster = read_raster(source, kin, first.shape if first else None)
        content = normalise(raster, kin, channel, kind, has_colours)
        if first and content.shape != first.shape and not self.inputs.resize:
            raise AmbiguousInput(
                f"{raster.name} is {_size(content.shape)} but {first.raster.name} is "
                f"{_size(first.shape)}; `resize=True` scales the prediction.",
                {"Scale the prediction to fit": {"resize": True}},
            )
        return content

    def assemble(
        self, loaded: Loaded, set_encoding: SetEncoding, pixel_size: tuple[float, float] | None
    ) -> Sample:
        grid, notices = self._grid(loaded, pixel_size)
        truth = self._side(loaded, "truth", set_encoding, grid)
        if "truth_graph" in loaded.drawings:
            truth = self._with_lines(truth, loaded, "truth_graph", grid)
        models: dict[str, Side | None] = dict.fromkeys(self.models)
        errors = dict(loaded.errors)
        for name in (name for name in self.models if name not in errors):
            role = model_role(name)
            if role in loaded.entry.sources or self.inputs.missing == "empty":
                with self._failing_alone(role, errors):
                    models[name] = self._side(loaded, role, set_encoding, grid)
        return Sample(
            loaded.entry.name,
            grid.shape,
            truth,
            next(iter(models.values()), None),
            models,
            self._valid(loaded, set_encoding, grid.shape),
            set_encoding.classes,
            set_encoding.default_focus,
            grid.georeference,
            grid.corner,
            notices=(*notices, *truth.notices),
            errors=errors,
        )

    def _grid(
        self, loaded: Loaded, pixel_size: tuple[float, float] | None
    ) -> tuple[Grid, list[str]]:
        if not loaded.has_raster:
            drawings = list(loaded.drawings.values())
            in_pixels = self.inputs.origin is not None
            return alignment.bounding_grid(drawings, pixel_size, in_pixels), []
        rasters = [(c.shape, c.raster.georeference) for c in loaded.contents.values()]
        image = loaded.entry.sources.get("image")
        is_placed = any(found for _, found in rasters)
        if image is not None and not is_placed and (not rasters or may_have_georeference(image)):
            rasters.append(read_grid(image))
        return alignment.raster_grid(rasters)

    def _side(self, loaded: Loaded, role: str, set_encoding: SetEncoding, grid: Grid) -> Side:
        encoding = set_encoding.by_role[role]
        who = _kin(role)
        if role in loaded.drawings:
            notice = f"The {who} is a graph, drawn as wide as the line width for pixel scores."
            side = Side(ids=encoding.foreground_ids, notices=(notice,))
            return self._with_lines(side, loaded, role, grid)
        if (content := loaded.contents.get(role)) is None:
            side = _empty(loaded, encoding.foreground_ids, set_encoding.classes, grid.shape)
            return replace(side, notices=(f"There is no {who}; it is scored as empty.",))
        if encoding.kind == "graph":
            raise InputError(f"{content.raster.name} is a raster among graphs.")
        side, notices = decode(content, encoding, set_encoding.classes, grid.shape)
        return replace(side, notices=(*notices, *_accidents(content, who, grid.shape)))

    def _with_lines(self, side: Side, loaded: Loaded, role: str, grid: Grid) -> Side:
        lines = self._lines(loaded, role, grid)
        shared = loaded.entry.shared
        stored = alignment.touching(lines, grid.shape)
        inside = alignment.clip(stored, grid.shape) if loaded.has_raster else lines
        if len(lines) and not len(inside):
            # A tile of a larger map may well have no road.
            is_on_map = len(alignment.touching(alignment.extent(lines), grid.shape)) > 0
            if not (role in shared and (shared[role] or is_on_map)):
                raise InputError(
                    f"{loaded.drawings[role].name} lies wholly outside the {_size(grid.shape)} "
                    "raster; check its coordinates, or set `origin`."
                )
        is_clipped = bool(loaded.contents) or role in shared
        return replace(side, lines=inside if is_clipped else lines, stored_lines=stored)

    def _lines(self, loaded: Loaded, role: str, grid: Grid) -> Array:
        """A graph in the grid's pixels."""
        drawing = loaded.drawings[role]
        origin = self.inputs.origin
        tile = loaded.entry.shared.get(role)
        is_flipped = self.inputs.flip_rows in (_kin(role), "both")
        if not loaded.has_raster and (tile or is_flipped):
            purpose = "cut a tile from" if tile else "flip the rows of"
            raise InputError(f"To {purpose} {drawing.name}, give the tile's `image`.")
        corner = grid.corner
        if origin and loaded.has_raster:
            corner = origin
        elif tile:
            corner = tile[0] * grid.shape[1], tile[1] * grid.shape[0]
        lines = alignment.to_pixels(drawing, grid, corner, origin is not None)
        return alignment.flipped(lines, grid.shape[0]) if is_flipped else lines

    def _valid(
        self, loaded: Loaded, set_encoding: SetEncoding, shape: tuple[int, int]
    ) -> Bitmap | None:
        parts = []
        ignore = self.inputs.ignore
        if (source := loaded.entry.sources.get("valid")) is not None:
            area = normalise(read_raster(source, "valid", shape), "truth", None, None)
            parts.append(valid_area(area, shape))
        if (truth := loaded.contents.get("truth")) is not None:
            if truth.blank is not None:
                parts.append(Bitmap.where(~truth.blank))
            if ignore and set_encoding.by_role["truth"].kind == "mask":
                parts.append(Bitmap.where(truth.values, lambda v: ~np.isin(v, ignore)))
        return reduce(and_, parts) if parts else None


def _empty(
    loaded: Loaded, ids: tuple[int, ...] | None, classes: Classes, shape: tuple[int, int]
) -> Side:
    if not loaded.contents:
        # A graph can span more than any raster could.
        return Side(ids=ids, lines=np.empty((0, 4)), stored_lines=np.empty((0, 4)))
    if len(classes.ids) > 2 or classes.background != 0:
        return Side(labels=np.zeros(shape, np.uint8))
    return Side(mask=Bitmap.empty(shape), ids=ids)


def _accidents(content: Normalised, who: str, shape: tuple[int, int]) -> list[str]:
    notices = []
    if content.blank is not None and (count := int(content.blank.sum())):
        meaning = "void" if who == "truth" else "not predicted"
        notices.append(f"{count:,} pixels of the {who} are NaN or nodata, and count as {meaning}.")
    if content.shape != shape:
        notices.append(f"The {who} was scaled from {_size(content.shape)} to {_size(shape)}.")
    return notices
