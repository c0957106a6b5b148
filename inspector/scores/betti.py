"""clDice (Shit et al., CVPR 2021) and the Betti errors. No dilation and no tolerance."""

from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core.evaluator import Case, step
from inspector.core.layers import FOUND, Area, Choice, Formula, Fraction, Layer, Quantity
from inspector.core.metric import Metric, Score, harmonic_mean, ratio
from inspector.geometry.raster.bitmap import Bitmap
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
class ClDice:
    sensitivity: float
    precision: float
    cldice: float


@dataclass(frozen=True)
class Betti:
    betti0_error: int
    betti1_error: int


@step
def _skeleton(case: Case, role: Role) -> Bitmap:
    from skimage.morphology import skeletonize  # Slow to import.

    return Bitmap.where(skeletonize(mask(case, role).array()))


@step
def cldice(case: Case) -> ClDice:
    a, b = (
        ratio((_skeleton(case, role) & mask(case, role.other)).count, _skeleton(case, role).count)
        for role in Role
    )
    one_is_empty = (mask(case, TRUTH).count == 0) != (mask(case, PREDICTION).count == 0)
    return ClDice(a, b, 0.0 if one_is_empty else harmonic_mean(a, b))


@step
def _numbers(case: Case, role: Role) -> tuple[int, int]:
    """Pieces and holes. The frame joins all the background that reaches the edge."""
    framed = np.pad(mask(case, role).array(), 1).view(np.uint8)
    pieces = cv2.connectedComponents(framed, connectivity=8)[0] - 1
    return pieces, cv2.connectedComponents(1 - framed, connectivity=4)[0] - 2


@step
def betti(case: Case) -> Betti:
    real, predicted = _numbers(case, TRUTH), _numbers(case, PREDICTION)
    return Betti(abs(real[0] - predicted[0]), abs(real[1] - predicted[1]))


def layer(case: Case, choice: Choice) -> Layer:
    pixels = np.ascontiguousarray(mask(case, PREDICTION).array()).view(np.uint8)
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


SCORE = Score(
    "topology",
    "clDice and Betti",
    "How well skeletons, pieces and holes agree.",
    (
        Metric("cldice", "clDice", cldice, "truth and prediction are empty", slow=True),
        Metric("betti0_error", "Betti 0 error", betti, slow=True, lower_is_better=True),
        Metric("betti1_error", "Betti 1 error", betti, slow=True, lower_is_better=True),
    ),
    layer,
    slow_layer=True,
    optional=True,
)
