"""The kinds of pixel error of regions (Bernhard et al., WACV 2024)."""

from __future__ import annotations

import math
from dataclasses import dataclass

from inspector.core import layers
from inspector.core.evaluator import Case, step
from inspector.core.layers import Choice, Formula, Layer, Quantity
from inspector.core.metric import Metric, Score, added
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.regions import pieces_holding
from inspector.scores.pixels import area, hits
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, mask, without_void

# Each with what it is.
KINDS = {
    "boundary": "the edge is a little off",
    "extent": "a found region is too large or too small",
    "segment": "a whole region is missed or invented",
}
_COLOURS = [layers.CAUSES[name] for name in KINDS]
_NEAR_IN_DIAGONALS = 0.01
# The squared distance to a diagonal neighbour.
_TOUCHING = 2


@dataclass(frozen=True)
class ErrorKinds:
    boundary_errors: int
    extent_errors: int
    segment_errors: int

    def __add__(self, other: ErrorKinds) -> ErrorKinds:
        return added(self, other)


@step
def _by_kind(case: Case) -> tuple[Bitmap, ...]:
    radius = round(_NEAR_IN_DIAGONALS * math.hypot(*case.sample.shape))
    # Nearer than radius + ½.
    near = radius**2 + radius
    found = hits(case)
    rest = without_void(case, ~(mask(case, TRUTH) | mask(case, PREDICTION)))
    between = found.within(near) & rest.within(near)
    touching = found.within(_TOUCHING), rest.within(_TOUCHING)
    boundary = extent = segment = Bitmap.empty(found.shape)
    for role in Role:
        wrong = mask(case, role) - found
        at_edges = pieces_holding(wrong & (wrong & between).within(near), *touching)
        apart = wrong - pieces_holding(wrong, touching[0])
        boundary |= at_edges
        extent |= wrong - at_edges - apart
        segment |= apart
    return boundary, extent, segment


@step
def error_kinds(case: Case) -> ErrorKinds:
    """FP and FN pixels in three kinds, which add up to FP + FN.

    Near is within 1 % of the diagonal. Seeds are wrong pixels near both a TP and a TN pixel; a run
    of wrong pixels near a seed that touches both is a boundary error. Any other is an extent error
    if its piece holds a TP pixel, and else a segment error.
    """
    return ErrorKinds(*(pixels.count for pixels in _by_kind(case)))


def parts(case: Case) -> tuple[Quantity, ...]:
    kinds = zip(KINDS, _by_kind(case), _COLOURS, strict=True)
    return tuple(
        Quantity(name, pixels.count, colour, mode)
        for mode, (name, pixels, colour) in enumerate(kinds, 1)
    )


def layer(case: Case, choice: Choice) -> Layer:
    kinds = zip(KINDS.items(), _by_kind(case), _COLOURS, strict=True)
    marks = [area(f"{name}: {words}", colour, pixels) for (name, words), pixels, colour in kinds]
    a, b, c = parts(case)
    total = Formula("FP + FN", (a, "+", b, "+", c), a.value + b.value + c.value)
    return Layer(tuple(marks[choice.mode - 1 : choice.mode] if choice.mode else marks), (total,))


SCORE = Score(
    "errors",
    "Kinds of error",
    "What sort of mistake the wrong pixels are.",
    tuple(
        Metric(
            f"{name}_errors",
            name,
            error_kinds,
            range=(0, math.inf),
            unit="px",
            better="lower",
            pooled=True,
            slow=True,
            is_count=True,
            cause=words,
        )
        for name, words in KINDS.items()
    ),
    layer,
    slow_layer=True,
    depth=-1,
    parts=parts,
    modes=("All three", *(f"Only {name} errors" for name in KINDS)),
    optional=True,
    subject="regions",
)
