"""Every layer, with those that belong to no score: the two sides as they are, and two models."""

import numpy as np

from inspector.core import layers
from inspector.core.colours import voc_colour
from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.layers import Layer, Mark, Shading
from inspector.core.options import to_list
from inspector.scores.pixels import area
from inspector.scores.registry import SCORES
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, labels, mask, side

LAYERS = (*SCORES, "truth", "prediction", "changes")
_CLASSES_IN_THE_LEGEND = 12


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
    keys = [Mark(classes.name(i), classes.colours.get(i, voc_colour(i % 256))) for i in named]
    return Layer((Shading("", colour, ids, table), *keys))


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
