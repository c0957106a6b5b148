"""Every layer, with those that belong to no score: the two sides as they are, and two models."""

import cv2
import numpy as np

from inspector.core import layers
from inspector.core.colours import voc_colour
from inspector.core.errors import InputError, Unscorable
from inspector.core.evaluator import Case, step
from inspector.core.layers import Area, Centreline, Choice, Layer, Lines, Shading
from inspector.core.options import to_list
from inspector.core.sample import NO_CLASS, Classes, Colour
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.counting import count_values
from inspector.geometry.raster.outlines import outline
from inspector.geometry.raster.regions import rim
from inspector.scores.pixels import area, confused, wrong_class
from inspector.scores.pixels import layer as pixel_layer
from inspector.scores.registry import SCORES
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, labels, mask, side
from inspector.scores.steps.models import model_case

LAYERS = (*SCORES, "truth", "prediction", "probability", "changes", "outline")
_CLASS_ALPHA = 200
_OUTLINE_WIDTH = 1.2
_SLIVER = 3  # px


def layer_names(given: object) -> tuple[str, ...]:
    names = [str(name).lower() for name in to_list(given)]
    groups = {"all": [key for key, score in SCORES.items() if not score.optional], "none": []}
    known = (*LAYERS, *groups)
    for name in names:
        if name not in known:
            raise InputError(f"There is no layer {name!r}; choose from {', '.join(known)}.")
    return tuple(key for name in names for key in groups.get(name, [name]))


def side_layer(case: Case, role: Role) -> Layer:
    classes = case.sample.classes
    colour = layers.TRUTH if role is TRUTH else layers.PREDICTION
    if side(case, role).labels is None or not classes.are_many:
        return Layer((area(role.value, colour, mask(case, role)),))
    ids = labels(case, role).astype(np.uint8, copy=False)
    table = np.array([(*class_colour(classes, i), _CLASS_ALPHA) for i in range(256)], np.uint8)
    is_background = classes.is_zero_background
    hidden = {*classes.void, NO_CLASS, *([0] if is_background else [])}
    table[[i % 256 for i in hidden], 3] = 0
    names = {i % 256: classes.name(i) for i in classes.ids if i not in hidden}
    if is_background and 0 not in classes.void:
        names[0] = f"{classes.name(0)}, not filled"
    return Layer((Shading("", colour, ids, table, names),))


@step
def _class_outlines(case: Case) -> dict[int, Array]:
    ids = labels(case, TRUTH)
    present = count_values(ids).keys() - case.sample.classes.void - {0}
    return {i: outline(ids == i) for i in sorted(present)}


def outline_layer(case: Case, names: tuple[str, str]) -> Layer:
    """The label's edge, and where the two sides part by more than a sliver. `names` are theirs."""
    classes = case.sample.classes
    if side(case, TRUTH).labels is not None and classes.are_many:
        return Layer(
            tuple(
                Lines(classes.name(i), outline_colour(classes, i), edges, _OUTLINE_WIDTH)
                for i, edges in _class_outlines(case).items()
            )
        )
    truth = mask(case, TRUTH)
    areas = [(names[0], layers.TRUTH, truth)]
    if case.sample.prediction is not None:
        predicted = mask(case, PREDICTION)
        areas.append((f"{names[0]} only", layers.MISSED, _beyond(truth, predicted)))
        areas.append((f"{names[1]} only", layers.EXTRA, _beyond(predicted, truth)))
    return Layer(
        tuple(
            Lines(name, colour, outline(area.array()), _OUTLINE_WIDTH)
            for name, colour, area in areas
        )
    )


def _beyond(area: Bitmap, other: Bitmap) -> Bitmap:
    return (area - other.dilated(_SLIVER)).dilated(_SLIVER) & (area - other)


def class_colour(classes: Classes, class_id: int) -> Colour:
    return classes.colours.get(class_id, voc_colour(class_id % 256))


def outline_colour(classes: Classes, class_id: int) -> Colour:
    """Lighter than the class's own, as a thin dark line would be lost on a photo."""
    colour = class_colour(classes, class_id)
    red, green, blue = (round(70 + 185 * band / max(*colour, 1)) for band in colour)
    return red, green, blue


@step
def _probability_shading(case: Case) -> Shading:
    probability = masks.focus_probability(case)
    if probability is None:
        raise Unscorable("the prediction has no probabilities")
    codes = cv2.convertScaleAbs(probability, alpha=255 / masks.full_scale(probability))
    stops = np.linspace(0, 255, len(layers.RAMP))
    bands = [np.interp(range(256), stops, band) for band in zip(*layers.RAMP, strict=True)]
    opacity = np.interp(range(256), (0, 4, 40), (0, 0, 255))
    table = np.column_stack([*bands, opacity]).astype(np.uint8)
    return Shading("probability", layers.RAMP[-1], codes, table, amount="0 to 1")


def probability_layer(case: Case) -> Layer:
    shading = _probability_shading(case)
    probability = masks.focus_probability(case)
    assert probability is not None
    threshold = case.settings.threshold
    contour = rim(masks.above(probability, threshold))
    return Layer(
        (shading, Centreline("threshold", layers.TRUTH, contour, 1.0, amount=f"{threshold:g}"))
    )


def errors_layer(case: Case, model: str, subject: str, cell: tuple[int, int] | None) -> Layer:
    """For a small picture: one cell of the matrix, or all of a model's errors."""
    case = model_case(case, model)
    is_many = subject == "regions" and masks.has_many_classes(case)
    if cell is None and not is_many:
        return pixel_layer(case, Choice())
    pixels = wrong_class(case) if cell is None else confused(case, *cell)
    return Layer(
        (
            Area("", layers.MISSED, pixels, is_light=True),
            Lines("", layers.MISSED, outline(pixels.array()), 1),
        )
    )


def changes_layer(baseline: Case, model: Case, name: str) -> Layer:
    """What the model called `name` mends of the baseline's errors, and what it newly breaks."""
    truth = mask(model, TRUTH)
    before, after = mask(baseline, PREDICTION), mask(model, PREDICTION)
    gained, lost = after - before, before - after
    both_wrong = (truth - before - after) | ((before & after) - truth)
    return Layer(
        (
            area("both wrong", layers.NEUTRAL, both_wrong),
            area(f"{name} mends", layers.FOUND, (gained & truth) | (lost - truth)),
            area(f"{name} newly adds", layers.EXTRA, gained - truth),
            area(f"{name} newly misses", layers.MISSED, lost & truth),
        )
    )
