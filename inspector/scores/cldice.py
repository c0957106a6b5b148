"""clDice (Shit et al., CVPR 2021). Its card is that of the Betti errors."""

from dataclasses import dataclass

from inspector.core.evaluator import Case, step
from inspector.core.metric import harmonic_mean, ratio
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.skeletonizing import skeletonize
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, mask


@dataclass(frozen=True)
class ClDice:
    sensitivity: float
    precision: float
    cldice: float


@step
def _skeleton(case: Case, role: Role) -> Bitmap:
    return skeletonize(mask(case, role), case.checkpoint)


@step
def cldice(case: Case) -> ClDice:
    """The harmonic mean of the shares of each side's skeleton that lie in the other's mask.

    Skeletons are `skimage.morphology.skeletonize`, with no dilation and no tolerance. It is 0 where
    just one side is empty, and NaN where both are.
    """
    a, b = (
        ratio((_skeleton(case, role) & mask(case, role.other)).count, _skeleton(case, role).count)
        for role in Role
    )
    one_is_empty = (mask(case, TRUTH).count == 0) != (mask(case, PREDICTION).count == 0)
    return ClDice(a, b, 0.0 if one_is_empty else harmonic_mean(a, b))
