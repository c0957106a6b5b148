"""The Betti errors, and the card that they share with clDice."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core.evaluator import Case, step
from inspector.core.layers import FOUND, Area, Choice, Formula, Fraction, Layer, Quantity
from inspector.core.metric import Metric, Score
from inspector.geometry.raster.bitmap import Bitmap
from inspector.scores.cldice import cldice
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, mask

# None of them is near the green, red and blue that have a meaning.
_PIECE_COLOURS = (
    (0xFF, 0xFF, 0xFF),
    (0xFF, 0xC8, 0x45),
    (0xC7, 0x8B, 0xFF),
    (0xFF, 0x8F, 0xB8),
    (0xC9, 0xD8, 0x4B),
    (0xD9, 0x8A, 0x4E),
)


@dataclass(frozen=True)
class Betti:
    betti0_error: int
    betti1_error: int


@step
def _numbers(case: Case, role: Role) -> tuple[int, int]:
    """Pieces and holes. The frame joins all the background that reaches the edge."""
    framed = np.pad(mask(case, role).array(), 1).view(np.uint8)
    pieces = cv2.connectedComponents(framed, connectivity=8)[0] - 1
    return pieces, cv2.connectedComponents(1 - framed, connectivity=4)[0] - 2


@step
def betti(case: Case) -> Betti:
    """The absolute differences in the number of pieces (8-connected) and of holes (4-connected).

    An empty mask has none of either, so both errors always have a value.
    """
    real, predicted = _numbers(case, TRUTH), _numbers(case, PREDICTION)
    return Betti(abs(real[0] - predicted[0]), abs(real[1] - predicted[1]))


def layer(case: Case, choice: Choice) -> Layer:
    pixels = mask(case, PREDICTION).uint8()
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(pixels, connectivity=8)
    # The largest piece has the first colour, and the others take turns with the rest.
    shade = np.zeros(count, np.uint8)
    by_size = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA], kind="stable")
    shade[by_size] = 2 + np.arange(count - 1) % (len(_PIECE_COLOURS) - 1)
    shade[by_size[:1]] = 1
    shades = shade[pieces]
    legend = {
        1: ("largest predicted piece", None),
        2: ("other pieces, in changing colours", max(0, count - 2)),
    }
    marks = tuple(
        Area(label, colour, Bitmap.where(shades == i), amount=amount)
        for i, colour in enumerate(_PIECE_COLOURS, 1)
        for label, amount in [legend.get(i, ("", None))]
    )
    c = cldice(case)
    a = Quantity("truth skeleton covered", c.sensitivity, FOUND)
    b = Quantity("predicted covered", c.precision, FOUND)
    formulas = [Formula("clDice", (Fraction(("2 ×", a, "×", b), (a, "+", b)),), c.cldice)]
    for i, things in enumerate(("pieces", "holes")):
        real, predicted = (Quantity(f"{r.value} {things}", _numbers(case, r)[i]) for r in Role)
        error = abs(real.value - predicted.value)
        formulas.append(Formula(f"Betti {i} error", ("|", real, "−", predicted, "|"), error))
    return Layer(marks, tuple(formulas))


def _error(name: str, label: str, unit: str) -> Metric:
    return Metric(
        name,
        label,
        betti,
        range=(0, math.inf),
        unit=unit,
        better="lower",
        slow=True,
        in_papers=True,
    )


SCORE = Score(
    "topology",
    "clDice and Betti",
    "How well skeletons, pieces and holes agree.",
    (
        Metric("cldice", "clDice", cldice, "truth and prediction are empty", slow=True),
        _error("betti0_error", "Betti 0 error", unit="pieces"),
        _error("betti1_error", "Betti 1 error", unit="holes"),
    ),
    layer,
    slow_layer=True,
    depth=-1,
    optional=True,
)
