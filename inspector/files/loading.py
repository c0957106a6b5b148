"""One sample's files into a `Sample`."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from rasterio.transform import Affine

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Classes, Georeference, Sample, Side
from inspector.files import placing
from inspector.files.content import Content, Form, content_of
from inspector.files.decoding import decode
from inspector.files.evidence import Evidence, evidence_of
from inspector.files.georeference import apply
from inspector.files.graphs import Drawing, is_graph, read_graph
from inspector.files.inputs import Inputs
from inspector.files.pairing import Entry
from inspector.files.placing import Grid
from inspector.files.rasters import read_grid, read_raster
from inspector.files.reading import Reading
from inspector.geometry import Array
from inspector.geometry.bitmap import Bitmap


@dataclass(frozen=True, eq=False)
class Loaded:
    """A sample's files by role, read but not yet given a meaning."""

    entry: Entry
    contents: dict[str, Content]
    drawings: dict[str, Drawing]
    evidence: dict[str, Evidence]


def _size(shape: tuple[int, int]) -> str:
    return f"{shape[1]} × {shape[0]}"


def _kin(role: str) -> str:
    """Whose options apply to a role."""
    return "truth" if role.startswith("truth") else "prediction"


class Loader:
    """Small enough to send to a worker with each piece of work."""

    def __init__(self, inputs: Inputs, sides: tuple[str, ...], classes: Classes | None) -> None:
        self.sides, self.classes = sides, classes
        self.inputs = replace(
            inputs,
            truth=None,
            prediction=None,
            image=None,
            compare=None,
            truth_graph=None,
            valid=None,
        )

    def read(self, entry: Entry) -> Loaded:
        contents: dict[str, Content] = {}
        drawings = {}
        for role in (*self.sides, "truth_graph"):
            source = entry.sources.get(role)
            if source is not None and is_graph(source):
                drawings[role] = read_graph(source)
            elif source is not None and role == "truth_graph":
                raise InputError(f"{source} is given as --truth-graph but is not a graph file.")
            elif source is not None:
                first = next(iter(contents.values()), None)
                contents[role] = self.read_content(source, role, first.shape if first else None)
                if first:
                    self._check_size(contents[role], first)
        evidence = {role: evidence_of(content, _kin(role)) for role, content in contents.items()}
        return Loaded(entry, contents, drawings, evidence)

    def read_content(self, source: Array, role: str, shape: tuple[int, int] | None) -> Content:
        kin = _kin(role)
        channel, kind = (getattr(self.inputs, f"{kin}_{what}") for what in ("channel", "kind"))
        has_colours = bool(self.classes and self.classes.colours)
        return content_of(read_raster(source, role, shape), kin, channel, kind, has_colours)

    def _check_size(self, content: Content, first: Content) -> None:
        if content.shape != first.shape and not self.inputs.resize:
            raise AmbiguousInput(
                f"{content.raster.name} is {_size(content.shape)} but {first.raster.name} is "
                f"{_size(first.shape)}; --resize scales the prediction.",
                {"Scale the prediction to fit": {"resize": True}},
            )

    def assemble(
        self, loaded: Loaded, reading: Reading, pixel_size: tuple[float, float] | None
    ) -> Sample:
        notices: list[str] = []
        grid = self._grid(loaded, pixel_size, notices)
        sides: dict[str, Side] = {}
        for role in self.sides:
            code, who = reading.codes[role], "second prediction" if role == "compare" else role
            front = None if code.front is None else (code.front,)
            if (content := loaded.contents.get(role)) is not None:
                if code.kind == "graph":
                    raise InputError(f"{content.raster.name} is a raster among graphs.")
                sides[role], more = decode(content, code, reading.classes, grid.shape)
                notices += more + _accidents(content, who, grid.shape)
            elif role in loaded.drawings:
                sides[role] = self._placed(Side(ids=front), loaded, role, grid)
                notices.append(
                    f"The {who} is a graph, drawn as wide as the line width for pixel scores."
                )
            else:
                sides[role] = Side(mask=Bitmap.empty(grid.shape), ids=front)
                if len(reading.classes.ids) > 2:
                    sides[role] = Side(labels=np.zeros(grid.shape, np.uint8))
                notices.append(f"There is no {who}; it is scored as empty.")
        if "truth_graph" in loaded.drawings:
            sides["truth"] = self._placed(sides["truth"], loaded, "truth_graph", grid)
        return Sample(
            loaded.entry.name,
            grid.shape,
            sides["truth"],
            sides.get("prediction"),
            sides.get("compare"),
            self._valid(loaded, reading, grid.shape),
            reading.classes,
            reading.default_focus,
            grid.georeference,
            grid.corner,
            notices=tuple(dict.fromkeys(notices)),
        )

    def _grid(
        self, loaded: Loaded, pixel_size: tuple[float, float] | None, notices: list[str]
    ) -> Grid:
        grids = [(c.shape, c.raster.georeference) for c in loaded.contents.values()]
        image = loaded.entry.sources.get("image")
        if image is not None and not any(georeference for _, georeference in grids):
            grids.append(read_grid(image))
        if not grids:
            drawings = list(loaded.drawings.values())
            return placing.bounding_grid(drawings, pixel_size, self.inputs.origin is not None)
        shape = grids[0][0]
        placed = [_rescaled(g, own, shape) for own, g in grids if g is not None]
        corners = np.array([(0, 0), shape[::-1]])
        for other in placed[1:]:
            there = apply(~placed[0].transform, apply(other.transform, corners))
            if other.crs != placed[0].crs or abs(there - corners).max() > 1:
                notices.append(
                    "Truth and prediction have different georeferences; scored as given."
                )
        return Grid(shape, placed[0] if placed else None)

    def _placed(self, side: Side, loaded: Loaded, role: str, grid: Grid) -> Side:
        drawing, origin, tile = (
            loaded.drawings[role],
            self.inputs.origin,
            loaded.entry.shared.get(role),
        )
        has_raster = bool(loaded.contents) or "image" in loaded.entry.sources
        corner = grid.corner
        if has_raster:
            corner = origin or (tuple(np.multiply(tile, grid.shape[::-1])) if tile else corner)
        lines = placing.to_pixels(drawing, grid, corner, origin is not None)
        if self.inputs.flip_rows in (_kin(role), "both"):
            if not has_raster:
                raise InputError(f"To flip the rows of {drawing.name}, give the tile's --image.")
            lines = lines * (1, -1, 1, -1) + np.array([0, 1, 0, 1]) * grid.shape[0]
        stored = placing.touching(lines, grid.shape)
        inside = placing.clip(stored, grid.shape) if has_raster else lines
        # A tile of a larger map may well have no road.
        extent = (
            np.r_[lines.reshape(-1, 2).min(0), lines.reshape(-1, 2).max(0)] if len(lines) else None
        )
        if extent is not None and not len(inside) and not tile:
            if role not in loaded.entry.shared or not len(
                placing.touching(extent[None], grid.shape)
            ):
                raise InputError(
                    f"{drawing.name} lies wholly outside the {_size(grid.shape)} raster; check its "
                    "coordinates, or set --origin."
                )
        is_clipped = bool(loaded.contents) or role in loaded.entry.shared
        return replace(side, lines=inside if is_clipped else lines, stored_lines=stored)

    def _valid(self, loaded: Loaded, reading: Reading, shape: tuple[int, int]) -> Bitmap | None:
        parts = []
        if (source := loaded.entry.sources.get("valid")) is not None:
            area = content_of(read_raster(source, "valid", shape), "truth", None, None)
            if area.shape != shape or area.form in (Form.PACKED, Form.STACK):
                raise InputError(
                    f"{area.raster.name} must be a {_size(shape)} mask, like the truth."
                )
            peak = area.values.max()
            is_soft = area.form is Form.FRACTIONS or (peak >= 128 and area.form is Form.INTEGERS)
            parts.append(Bitmap.where(area.values, lambda v: v > (peak / 2 if is_soft else 0)))
        if (truth := loaded.contents.get("truth")) is not None:
            if truth.blank is not None:
                parts.append(Bitmap.where(~truth.blank))
            if self.inputs.ignore is not None and reading.codes["truth"].kind == "mask":
                parts.append(Bitmap.where(truth.values, lambda v: v != self.inputs.ignore))
        while len(parts) > 1:
            parts.append(parts.pop() & parts.pop())
        return parts[0] if parts else None


def _accidents(content: Content, who: str, shape: tuple[int, int]) -> list[str]:
    notices = []
    if content.blank is not None and (count := int(content.blank.sum())):
        meaning = "void" if who == "truth" else "not predicted"
        notices.append(f"{count:,} pixels of the {who} are NaN or nodata, and count as {meaning}.")
    if content.shape != shape:
        notices.append(f"The {who} was scaled from {_size(content.shape)} to {_size(shape)}.")
    return notices


def _rescaled(
    georeference: Georeference, own: tuple[int, int], shape: tuple[int, int]
) -> Georeference:
    """The georeference of a raster of size `own`, for the same ground at another size."""
    x, y = own[1] / shape[1], own[0] / shape[0]
    a, b, c, d, e, f = tuple(georeference.transform)[:6]
    size = georeference.pixel_size[0] * x, georeference.pixel_size[1] * y
    return Georeference(Affine(a * x, b * y, c, d * x, e * y, f), georeference.crs, size)
