"""Every layer, with those that belong to no score: the two sides as they are, and two models."""

import numpy as np

from inspector.core import layers
from inspector.core.colours import voc_colour
from inspector.core.errors import InputError
from inspector.core.evaluator import Case, step
from inspector.core.layers import Layer, Lines, Mark, Shading
from inspector.core.options import to_list
from inspector.core.sample import Classes, Colour
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.counting import count_values
from inspector.geometry.raster.outlines import outline
from inspector.scores.pixels import area
from inspector.scores.registry import SCORES
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, labels, mask, side

LAYERS = (*SCORES, "truth", "prediction", "changes", "outline")
_CLASSES_IN_THE_LEGEND = 12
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
    if side(case, role).labels is None or len(classes.ids) <= 2:
        return Layer((area(role.value, colour, mask(case, role)),))
    ids = labels(case, role).astype(np.uint8, copy=False)
    table = np.array([(*classes.colours.get(i, voc_colour(i)), 255) for i in range(256)], np.uint8)
    table[[i % 256 for i in (0, *classes.void)], 3] = 0
    # Each further line of the legend has no pixels of its own to draw.
    named = [i for i in classes.ids if i][:_CLASSES_IN_THE_LEGEND]
    keys = [Mark(classes.name(i), class_colour(classes, i)) for i in named]
    return Layer((Shading("", colour, ids, table), *keys))


@step
def _class_outlines(case: Case) -> dict[int, Array]:
    ids = labels(case, TRUTH)
    present = count_values(ids).keys() - case.sample.classes.void - {0}
    return {i: outline(ids == i) for i in sorted(present)}


def outline_layer(case: Case, names: tuple[str, str]) -> Layer:
    """The label's edge, and where the two sides part by more than a sliver. `names` are theirs."""
    classes = case.sample.classes
    if side(case, TRUTH).labels is not None and len(classes.ids) > 2:
        return Layer(
            tuple(
                Lines(classes.name(i), _lightened(class_colour(classes, i)), edges, _OUTLINE_WIDTH)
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
            Lines(name, colour, outline(own.array()), _OUTLINE_WIDTH) for name, colour, own in areas
        )
    )


def _beyond(own: Bitmap, other: Bitmap) -> Bitmap:
    return (own - other.dilated(_SLIVER)).dilated(_SLIVER) & (own - other)


def class_colour(classes: Classes, class_id: int) -> Colour:
    return classes.colours.get(class_id, voc_colour(class_id % 256))


def _lightened(colour: Colour) -> Colour:
    """A thin dark line would be lost on a photo."""
    red, green, blue = (round(70 + 185 * band / max(*colour, 1)) for band in colour)
    return red, green, blue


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
