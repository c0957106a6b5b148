"""Layers that belong to no score: the two sides as they are, and two models against each other."""

from collections.abc import Callable

import numpy as np

from inspector.core import layers
from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import Choice, Layer, Shading
from inspector.evaluation.summary import second_case
from inspector.files.formats.class_lists import voc_colour
from inspector.scores.pixels import area
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, labels, mask, side


def _plain(case: Case, role: Role) -> Layer:
    classes, colour = case.sample.classes, layers.TRUTH if role is TRUTH else layers.PREDICTION
    if side(case, role).labels is None or len(classes.ids) <= 2:
        return Layer((area(role.value, colour, mask(case, role)),))
    ids = labels(case, role).astype(np.uint8, copy=False)
    table = np.array([(*classes.colours.get(i, voc_colour(i)), 255) for i in range(256)], np.uint8)
    table[[i % 256 for i in (0, *classes.void)], 3] = 0
    # Each further line of the legend has no pixels of its own to draw.
    keys = [
        layers.Mark(classes.name(i), classes.colours.get(i, voc_colour(i % 256)))
        for i in classes.ids[:13]
        if i
    ]
    return Layer((Shading("", colour, ids, table), *keys))


def changes(case: Case, choice: Choice) -> Layer:
    if case.sample.second is None:
        raise Unscorable("there is no second prediction")
    truth = mask(case, TRUTH)
    first, second = mask(case, PREDICTION), mask(second_case(case), PREDICTION)
    gained, lost = second - first, first - second
    return Layer(
        (
            area("both wrong", layers.NEUTRAL, (truth - first - second) | (first & second) - truth),
            area("the second mends", layers.FOUND, (gained & truth) | (lost - truth)),
            area("the second newly adds", layers.EXTRA, gained - truth),
            area("the second newly misses", layers.MISSED, lost & truth),
        )
    )


EXTRA_LAYERS: dict[str, Callable[[Case, Choice], Layer]] = {
    "truth": lambda case, choice: _plain(case, TRUTH),
    "prediction": lambda case, choice: _plain(case, PREDICTION),
    "changes": changes,
}
