"""Betti matching (Stucki et al., 2023): the pieces and holes that have no partner in place."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core import layers
from inspector.core.evaluator import Case, step
from inspector.core.layers import Choice, Dots, Formula, Layer, Mark, Quantity
from inspector.core.metric import Metric, Score
from inspector.geometry import Array
from inspector.scores import pixels
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, mask

_COLOURS = {TRUTH: layers.MISSED, PREDICTION: layers.EXTRA}
# By side, a flat index into the framed picture for each thing without a partner.
Unmatched = dict[Role, Array]


@dataclass(frozen=True)
class BettiMatching:
    betti0_matching_error: int
    betti1_matching_error: int


@step
def _framed(case: Case, role: Role) -> Array:
    return np.pad(mask(case, role).array(), 1, constant_values=True)


def _numbered(area: Array, connectivity: int) -> Array:
    return cv2.connectedComponents(area.view(np.uint8), connectivity=connectivity)[1].ravel()


def _corners(area: Array) -> Array:
    """The pixels with none to the right or below. The last pixel of any piece is among them."""
    corners = area.copy()
    corners[:-1] &= ~area[1:]
    corners[:, :-1] &= ~area[:, 1:]
    return np.flatnonzero(corners)


def _last_of_each(numbers: Array, places: Array) -> Array:
    return places[::-1][np.unique(numbers[places[::-1]], return_index=True)[1]]


@step
def _unmatched_pieces(case: Case) -> Unmatched:
    """In each piece of the union that has both sides, the longest piece of each is matched."""
    union = _numbered(_framed(case, TRUTH) | _framed(case, PREDICTION), 8)
    places = {}
    for role in Role:
        numbers = _numbered(_framed(case, role), 8)
        corners = _corners(_framed(case, role))
        last_corners = _last_of_each(numbers, corners)
        places[role] = last_corners[
            np.argsort(np.bincount(numbers[corners])[numbers[last_corners]], kind="stable")
        ]
    shared = np.intersect1d(union[places[TRUTH]], union[places[PREDICTION]])
    return {
        role: np.setdiff1d(
            role_places, _last_of_each(union, role_places[np.isin(union[role_places], shared)])
        )
        for role, role_places in places.items()
    }


@step
def _unmatched_holes(case: Case) -> Unmatched:
    """Each hole claims its last pixel that is background on both sides; equal claims match."""
    open_to_both = _corners(~(_framed(case, TRUTH) | _framed(case, PREDICTION)))
    numbers = {role: _numbered(~_framed(case, role), 4) for role in Role}
    claims = [_last_of_each(role_numbers, open_to_both) for role_numbers in numbers.values()]
    matched = np.intersect1d(claims[0], claims[1])
    unmatched = {}
    for role, role_numbers in numbers.items():
        holes = _last_of_each(role_numbers, _corners(~_framed(case, role)))
        unmatched[role] = holes[~np.isin(role_numbers[holes], role_numbers[matched])]
    return unmatched


@step
def betti_matching(case: Case) -> BettiMatching:
    """The pieces (8-connected), and the holes (4-connected), of either side with no partner.

    Both masks are framed with a pixel of foreground, so both errors always have a value.
    """
    kinds = _unmatched_pieces(case), _unmatched_holes(case)
    return BettiMatching(*(sum(map(len, by_role.values())) for by_role in kinds))


def layer(case: Case, choice: Choice) -> Layer:
    marks: list[Mark] = []
    formulas = []
    kinds = {"pieces": _unmatched_pieces(case), "holes": _unmatched_holes(case)}
    for number, (things, unmatched) in enumerate(kinds.items()):
        terms = []
        for role, places in unmatched.items():
            xy = np.column_stack(np.divmod(places, case.sample.shape[1] + 2)[::-1]) - 0.5
            label = f"{things} only in the {role.value}"
            marks.append(
                Dots(label, _COLOURS[role], xy, 9 + 5 * number, bool(number), amount=len(xy))
            )
            terms.append(Quantity(label, len(xy), _COLOURS[role]))
        total = terms[0].value + terms[1].value
        formulas.append(Formula(f"Betti {number} matching error", (terms[0], "+", terms[1]), total))
    return Layer((*pixels.layer(case, Choice()).marks, *marks), tuple(formulas))


SCORE = Score(
    "matching",
    "Betti matching",
    "Pieces and holes with no partner in place.",
    tuple(
        Metric(
            f"betti{number}_matching_error",
            f"β{number} matching",
            betti_matching,
            range=(0, math.inf),
            unit=things,
            better="lower",
            slow=True,
            in_papers=True,
        )
        for number, things in enumerate(("pieces", "holes"))
    ),
    layer,
    slow_layer=True,
    optional=True,
)
