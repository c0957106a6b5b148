"""Distances between the two masks' outlines, and boundary IoU."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inspector.core import layers
from inspector.core.evaluator import Case, step
from inspector.core.layers import Centreline, Choice, Formula, Fraction, Layer, Mark, Quantity
from inspector.core.metric import LENGTH, Metric, Score, ratio
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.distances import distances_to
from inspector.geometry.raster.regions import rim
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, mask

# As a share of the picture's diagonal.
_RIM_WIDTH = 0.02
# In pixels: void that the truth labels is filled from the scored pixels this near to it.
_VOID_REACH = 5
# In surface tolerances: where the layer's colours change.
_FAR = (4, 16)


@dataclass(frozen=True)
class Distances:
    assd: float
    hausdorff: float
    hd95: float
    hd95_pooled: float


@dataclass(frozen=True)
class SurfaceDice:
    surface_dice: float


@dataclass(frozen=True)
class BoundaryIou:
    boundary_iou: float


@step
def _near_void(case: Case) -> tuple[Array, Array] | None:
    """The (2, n) places of void near a scored pixel, and of the nearest scored pixel to each."""
    void = masks.labelled_void(case)
    scored = masks.scored(case)
    if void is None or scored is None or not (void.count and scored.count):
        return None
    from scipy.ndimage import distance_transform_edt  # Slow to import.

    near = void & scored.dilated(_VOID_REACH)
    if case.sample.valid is not None:
        near &= case.sample.valid
    nearest = distance_transform_edt(~scored.array(), return_distances=False, return_indices=True)
    places = np.array(near.pixels())
    return places, nearest[:, *places]


@step
def _filled(case: Case, role: Role) -> Bitmap:
    """The mask, carried on into a thin rim of void, which both outlines would else follow."""
    pixels = mask(case, role)
    if (near := _near_void(case)) is None:
        return pixels
    places, nearest = near
    rows, columns = places[:, pixels.at(*nearest)]
    return pixels | Bitmap.of_pixels(rows, columns, pixels.shape)


@step
def _outline(case: Case, role: Role) -> Bitmap:
    """The pixels that have a 4-neighbour outside the mask or off the picture."""
    pixels = _filled(case, role)
    edge = np.ones(pixels.shape, bool)
    edge[1:-1, 1:-1] = False
    return rim(pixels) | pixels & Bitmap.where(edge)


def _diagonal(case: Case) -> float:
    return math.hypot(*np.multiply(case.sample.shape[::-1], masks.pixel_size(case)))


@step
def _to_the_other(case: Case, role: Role) -> Array:
    """For each pixel of an outline, in reading order; the diagonal where there is no other."""
    outline, other = _outline(case, role), _outline(case, role.other)
    if not other.count:
        return np.full(outline.count, _diagonal(case))
    return distances_to(other, *outline.pixels(), masks.pixel_size(case))


def _joined(case: Case) -> Array:
    return np.concatenate([_to_the_other(case, role) for role in Role])


@step
def distances(case: Case) -> Distances:
    """The mean, largest and 95th percentile of the distances from each outline to the other.

    `hd95` is the larger of the two directions' percentiles, and `hd95_pooled` that of both joined.
    With one side empty all are the picture's diagonal; with both, NaN.
    """
    both = _joined(case)
    if not len(both):
        return Distances(*[math.nan] * 4)
    lists = (_to_the_other(case, role) for role in Role)
    hd95 = max(np.percentile(one_way, 95) for one_way in lists if len(one_way))
    return Distances(*map(float, (both.mean(), both.max(), hd95, np.percentile(both, 95))))


@step
def surface_dice(case: Case) -> SurfaceDice:
    """The share of both outlines within `surface_tolerance` of the other. 0 if one is empty."""
    both = _joined(case)
    has_both = all(_outline(case, role).count for role in Role)
    near = int(np.count_nonzero(both <= case.settings.surface_tolerance)) if has_both else 0
    return SurfaceDice(ratio(near, len(both)))


@step
def _wide_rim(case: Case, role: Role) -> Bitmap:
    pixels = _filled(case, role)
    width = max(1, round(_RIM_WIDTH * math.hypot(*pixels.shape)))
    side = 2 * width + 1
    values = pixels.uint8()
    # A box sum takes the same time at any width, unlike an erosion.
    sums = cv2.boxFilter(
        values, cv2.CV_32S, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT
    )
    return pixels & Bitmap.where(sums, lambda total: total < side**2)


@step
def boundary_iou(case: Case) -> BoundaryIou:
    """The IoU of the masks' rims, which are 2 % of the diagonal wide. NaN if both are empty."""
    real, predicted = _wide_rim(case, TRUTH), _wide_rim(case, PREDICTION)
    return BoundaryIou(ratio((real & predicted).count, (real | predicted).count))


def layer(case: Case, choice: Choice) -> Layer:
    unit = masks.unit(case)
    limits = [case.settings.surface_tolerance]
    limits += [times * max(limits[0], min(masks.pixel_size(case))) for times in _FAR]
    labels = [f"outline within {limit:g} {unit} of the other" for limit in limits] + ["farther"]
    colours = layers.FOUND, layers.RAMP[3], layers.RAMP[2], layers.MISSED
    rows, columns = np.hstack([_outline(case, role).pixels() for role in Role])
    both = _joined(case)
    bands = np.searchsorted(limits, both)
    marks: list[Mark] = []
    for band, (label, colour) in enumerate(zip(labels, colours, strict=True)):
        within = bands == band
        pixels = Bitmap.of_pixels(rows[within], columns[within], case.sample.shape)
        marks.append(Centreline(label, colour, pixels, 1 + band / 2, amount=int(within.sum())))
    mean = Fraction(
        (Quantity(f"distances to the other outline, in {unit}", float(both.sum())),),
        (Quantity("pixels of both outlines", len(both)),),
    )
    name = "ASSD, the average symmetric surface distance"
    return Layer(tuple(marks), (Formula(name, (mean,), distances(case).assd),))


_BOTH_EMPTY = "truth and prediction are empty"


def _distance(name: str, label: str, in_papers: bool = True) -> Metric:
    return Metric(
        name,
        label,
        distances,
        _BOTH_EMPTY,
        range=(0, math.inf),
        unit=LENGTH,
        better="lower",
        slow=True,
        in_papers=in_papers,
    )


SCORE = Score(
    "outlines",
    "Outlines",
    "How far the two outlines lie apart.",
    (
        _distance("assd", "ASSD"),
        _distance("hausdorff", "Hausdorff"),
        _distance("hd95", "HD95"),
        _distance("hd95_pooled", "HD95 pooled", in_papers=False),
        Metric(
            "surface_dice", "surface Dice", surface_dice, _BOTH_EMPTY, slow=True, in_papers=True
        ),
        Metric(
            "boundary_iou", "boundary IoU", boundary_iou, _BOTH_EMPTY, slow=True, in_papers=True
        ),
    ),
    layer,
    slow_layer=True,
    optional=True,
)
