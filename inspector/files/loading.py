"""A sample's files into a `Sample`. The result depends only on the files and the encoding."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from inspector.core.errors import InputError
from inspector.core.sample import NO_CLASS, Classes, Sample, Side
from inspector.files.alignment import Warp
from inspector.files.encoding.decoding import as_it_is, decode
from inspector.files.encoding.evidence import ValuePattern
from inspector.files.encoding.kinds import Encoding, SetEncoding
from inspector.files.encoding.normalise import Normalised
from inspector.files.encoding.shape_classes import decode_shapes
from inspector.files.formats.shapes import ShapeList
from inspector.files.reader import Reader, SampleFiles
from inspector.files.sources import ModelRole, Role
from inspector.geometry.raster.bitmap import Bitmap

# Noise does not overlap the truth this well.
_FAIR_IOU = 0.25
# But the faint trace of a short piece of road can, so fewer pixels than this must fit better.
_FEW_PIXELS = 2000
_FAIR_IOU_OF_FEW = 0.5


def load(reader: Reader, files: SampleFiles, encoding: SetEncoding) -> Sample:
    labels = _labels_alone(reader, files, encoding)
    errors = dict(files.errors)
    alone: dict[str, Sample] = {}
    for model in reader.models:
        if misreading := encoding.misread.get((files.entry.name, model)):
            errors[model] = InputError(misreading)
        elif model not in errors and reader.has(files.entry, model):
            with reader.failing_alone(ModelRole(model), errors):
                own_files = files.alone.get(model, files)
                start = labels if own_files is files else _labels_alone(reader, own_files, encoding)
                alone[model] = _with_model(start, model, reader, own_files, encoding)
    if len(reader.models) == len(alone) == 1:
        return alone[reader.models[0]]
    models: dict[str, Side | None] = dict.fromkeys(reader.models)
    for model, sample in alone.items():
        is_on_the_grid = (sample.shape, sample.corner) == (labels.shape, labels.corner)
        models[model] = sample.prediction
        if not is_on_the_grid:
            models[model] = _side(reader, files, ModelRole(model), encoding, sample.classes)
    first = next(iter(models.values()), None)
    return replace(labels, prediction=first, models=models, alone=alone, errors=errors)


def _labels_alone(reader: Reader, files: SampleFiles, encoding: SetEncoding) -> Sample:
    truth = _side(reader, files, "truth", encoding, encoding.truth_classes)
    if (graph := files.lines.get("truth_graph")) is not None:
        truth = replace(truth, lines=graph.scored, stored_lines=graph.stored)
    valid = files.valid
    content = files.contents.get("truth")
    if isinstance(content, Normalised) and content.blank is not None:
        has_value = Bitmap.where(~content.blank)
        valid = has_value if valid is None else valid & has_value
    grid = files.grid
    return Sample(
        files.entry.name,
        grid.shape,
        truth,
        valid=valid,
        classes=encoding.classes,
        default_focus=encoding.default_focus,
        georeference=grid.georeference,
        pixel_size=grid.pixel_size,
        is_on_own_grid=not grid.has_raster and grid.georeference is not None,
        corner=grid.corner,
        notices=truth.notices,
    )


def _with_model(
    labels: Sample, model: str, reader: Reader, files: SampleFiles, encoding: SetEncoding
) -> Sample:
    role = ModelRole(model)
    classes = encoding.model_classes[model]
    truth = labels.truth
    prediction = _side(reader, files, role, encoding, classes)
    _check_faint(files, role, encoding.by_role[role], truth)
    if truth.is_graph_only and classes.ids != (0, 1):
        # A graph cannot say which of the prediction's many classes it is.
        truth = replace(truth, ids=None)
    valid = labels.valid
    fit = files.fits.get(role)
    if isinstance(fit, Warp) and not fit.ground.all():
        valid = Bitmap.where(fit.ground) if valid is None else valid & Bitmap.where(fit.ground)
    models: dict[str, Side | None] = {model: prediction}
    return replace(
        labels, truth=truth, prediction=prediction, models=models, valid=valid, classes=classes
    )


def _side(
    reader: Reader, files: SampleFiles, role: Role, of_set: SetEncoding, classes: Classes
) -> Side:
    encoding = of_set.by_role[role]
    options = reader.sides[role]
    graph = files.lines.get(role)
    # A map with nothing on it is of lines and of polygons alike.
    if graph is not None and (len(graph.stored) or len(graph.scored) or encoding.kind == "graph"):
        notice = f"The {options.side} is a graph, drawn as wide as the line width for pixel scores."
        ids = encoding.foreground_ids
        return Side(ids=ids, lines=graph.scored, stored_lines=graph.stored, notices=(notice,))
    if (content := files.contents.get(role)) is None:
        side = _empty(files, encoding, classes)
        if role in files.entry.sources:
            return side
        return replace(side, notices=("There is no prediction; it is scored as empty.",))
    if encoding.kind == "graph":
        raise InputError(f"{content.name} is a raster or has polygons, but the others are graphs.")
    fit = files.fits.get(role)
    if isinstance(content, ShapeList):
        side = decode_shapes(content, encoding, classes)
    else:
        side = decode(content, files.evidence[role], encoding, classes, options, fit or as_it_is)
    return replace(side, notices=(*side.notices, fit.notice)) if fit else side


def _check_faint(files: SampleFiles, role: Role, encoding: Encoding, truth: Side) -> None:
    """Among probabilities on a larger scale, a file up to 1 is faint, unless it fits the truth."""
    content = files.contents.get(role)
    if not isinstance(content, Normalised) or encoding.kind != "probability":
        return
    found = files.evidence[role]
    # A few higher values are the peak of a faint trace.
    if found.pattern not in (ValuePattern.UNIT, ValuePattern.SHARES) or found.evidence.strays:
        return
    are_fractions = content.raster.planes.dtype.kind in "fb"
    scale = encoding.fraction_scale if are_fractions else encoding.integer_scale
    if scale == 1 or truth.mask is None or role in files.fits or content.values.ndim > 2:
        return
    high = Bitmap.where(content.values, lambda values: values > 0.5)
    union = (high | truth.mask).count
    if (high & truth.mask).count > union * (_FAIR_IOU_OF_FEW if union < _FEW_PIXELS else _FAIR_IOU):
        raise encoding.unlike(content.name, found.pattern.value)


def _empty(files: SampleFiles, encoding: Encoding, classes: Classes) -> Side:
    shape = files.grid.shape
    ids = encoding.foreground_ids
    if encoding.is_of_shapes:
        return decode_shapes(ShapeList.empty(shape), encoding, classes)
    if not files.contents and encoding.kind == "graph":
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
