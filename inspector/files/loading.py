"""A sample's files into a `Sample`, by the set's encoding."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from operator import and_

import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import NO_CLASS, Classes, Sample, Side
from inspector.files import placing
from inspector.files.alignment import Warp
from inspector.files.encoding.decoding import as_it_is, decode
from inspector.files.encoding.evidence import ValuePattern
from inspector.files.encoding.inference import SetEncoding
from inspector.files.encoding.kinds import Encoding
from inspector.files.reader import Reader, SampleFiles
from inspector.files.sources import model_role
from inspector.geometry.raster.bitmap import Bitmap

# Noise does not overlap the truth this well.
_FAIR_IOU = 0.25
# But the faint trace of a short piece of road can, so fewer pixels than this must fit better.
_FEW_PIXELS = 2000
_FAIR_IOU_OF_FEW = 0.5


def assemble(reader: Reader, loaded: SampleFiles, encoding: SetEncoding) -> Sample:
    truth = _side(reader, loaded, "truth", encoding)
    if "truth_graph" in loaded.graphs:
        truth = _with_lines(truth, reader, loaded, "truth_graph")
    valid = _valid(reader, loaded, encoding.by_role["truth"])
    errors = dict(loaded.errors)
    models: dict[str, Side | None] = dict.fromkeys(reader.models)
    for name in (name for name in reader.models if name not in errors):
        role = model_role(name)
        if role in loaded.entry.sources or reader.inputs.missing == "empty":
            with reader.failing_alone(role, errors):
                side = _side(reader, loaded, role, encoding)
                _check_faint(loaded, role, encoding.by_role[role], truth)
                models[name] = replace(side, valid=_with_ground(valid, loaded, role))
    first = next(iter(models.values()), None)
    grid = loaded.grid
    pixel_size = grid.georeference.pixel_size if grid.georeference else None
    notices = truth.notices
    usual_size = next(filter(None, (graph.pixel_size for graph in loaded.graphs.values())), None)
    if pixel_size is None and usual_size:
        pixel_size = usual_size, usual_size
    return Sample(
        loaded.entry.name,
        grid.shape,
        truth,
        prediction=first,
        models=models,
        valid=first.valid if first else valid,
        classes=encoding.classes,
        default_focus=encoding.default_focus,
        georeference=grid.georeference,
        pixel_size=pixel_size,
        is_on_own_grid=grid.is_own,
        corner=grid.corner,
        notices=notices,
        errors=errors,
    )


def _side(reader: Reader, loaded: SampleFiles, role: str, set_encoding: SetEncoding) -> Side:
    encoding = set_encoding.by_role[role]
    options = reader.options(role, loaded)
    graph = loaded.graphs.get(role)
    # A map with nothing on it is of lines and of polygons alike.
    if graph is not None and (len(graph.segments) or encoding.kind == "graph"):
        notice = f"The {options.side} is a graph, drawn as wide as the line width for pixel scores."
        return _with_lines(
            Side(ids=encoding.foreground_ids, notices=(notice,)), reader, loaded, role
        )
    if (content := loaded.contents.get(role)) is None:
        side = _empty(loaded, encoding, set_encoding.classes)
        return (
            side
            if graph
            else replace(side, notices=("There is no prediction; it is scored as empty.",))
        )
    if encoding.kind == "graph":
        raise InputError(f"{content.name} is a raster among graphs.")
    fit = loaded.fits.get(role)
    side = decode(
        content, loaded.evidence[role], encoding, set_encoding.classes, options, fit or as_it_is
    )
    notices = [*side.notices, fit.notice] if fit else [*side.notices]
    if content.blank is not None and not content.raster.painted_from:
        meaning = "void" if options.is_truth else "not predicted"
        notices.append(
            f"{content.blank.sum():,} pixels of the {options.side} are NaN, nodata or masked, and "
            f"count as {meaning}."
        )
    return replace(side, notices=tuple(notices))


def _check_faint(loaded: SampleFiles, role: str, encoding: Encoding, truth: Side) -> None:
    """Among probabilities on a larger scale, a file up to 1 is faint, unless it fits the truth."""
    own = loaded.evidence.get(role)
    if not own or encoding.kind != "probability" or truth.mask is None or role in loaded.fits:
        return
    content = loaded.contents[role]
    are_fractions = content.raster.planes.dtype.kind in "fb"
    scale = encoding.fraction_scale if are_fractions else encoding.integer_scale
    if (
        own.pattern not in (ValuePattern.UNIT, ValuePattern.SHARES)
        or scale == 1
        or content.values.ndim > 2
    ):
        return
    if own.evidence.strays:
        return  # A few higher values are the peak of a faint trace.
    high = Bitmap.where(content.values, lambda values: values > 0.5)
    union = (high | truth.mask).count
    if (high & truth.mask).count > union * (_FAIR_IOU_OF_FEW if union < _FEW_PIXELS else _FAIR_IOU):
        raise InputError(
            f"{content.name} holds {own.pattern.value}, unlike the rest of its set "
            f"({encoding.description}); save it as they are."
        )


def _with_lines(side: Side, reader: Reader, loaded: SampleFiles, role: str) -> Side:
    shape = loaded.grid.shape
    lines = reader.segments_in_pixels(loaded.graphs[role], role, loaded)
    reader.check_overlap(lines, loaded.graphs[role], role, loaded)
    stored = placing.touching(lines, shape)
    is_clipped = loaded.has_raster and (bool(loaded.contents) or role in loaded.entry.shared)
    return replace(
        side, lines=placing.clip(stored, shape) if is_clipped else lines, stored_lines=stored
    )


def _valid(reader: Reader, loaded: SampleFiles, encoding: Encoding) -> Bitmap | None:
    parts = [] if loaded.valid is None else [loaded.valid]
    ignore = reader.inputs.ignore
    if (truth := loaded.contents.get("truth")) is not None:
        if truth.blank is not None:
            parts.append(Bitmap.where(~truth.blank))
        if ignore and encoding.kind == "mask":
            parts.append(Bitmap.where(truth.values, lambda v: ~np.isin(v, ignore)))
    return reduce(and_, parts) if parts else None


def _with_ground(valid: Bitmap | None, loaded: SampleFiles, role: str) -> Bitmap | None:
    fit = loaded.fits.get(role)
    if not isinstance(fit, Warp) or fit.ground.all():
        return valid
    return Bitmap.where(fit.ground) if valid is None else valid & Bitmap.where(fit.ground)


def _empty(loaded: SampleFiles, encoding: Encoding, classes: Classes) -> Side:
    shape = loaded.grid.shape
    ids = encoding.foreground_ids
    if not loaded.contents and encoding.kind == "graph":
        # A graph can span more than any raster could.
        return Side(ids=ids, lines=np.empty((0, 4)), stored_lines=np.empty((0, 4)))
    if not encoding.has_ids or classes.ids == (0, 1):
        if encoding.is_soft:
            # Or the scores of probabilities would leave the sample out.
            return Side(probability=np.zeros((1, *shape), np.uint8), ids=ids)
        return Side(mask=Bitmap.empty(shape), ids=ids)
    # Where class 0 is a thing like any other, an empty prediction does not predict it.
    is_background = 0 in classes.ids and classes.is_zero_background
    labels = np.zeros(shape, np.uint8) if is_background else np.full(shape, NO_CLASS, np.int8)
    if not encoding.is_soft:
        return Side(labels=labels)
    certain = np.array([255 * (is_background and i == 0) for i in classes.ids], np.uint8)
    planes = np.broadcast_to(certain[:, None, None], (len(certain), *shape))
    return Side(labels=labels, probability=planes, ids=classes.ids)
