"""Weighted ROC (Feng, Shen, Chen and Zhang, Signal Processing 119, 2016)."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np

from inspector.core import layers
from inspector.core.evaluator import Case, step
from inspector.core.layers import (
    Area,
    Choice,
    Curve,
    Formula,
    Fraction,
    Layer,
    Point,
    Quantity,
    Shading,
)
from inspector.core.metric import LayerBeside, Metric, Score, ratio
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, strips
from inspector.geometry.raster.counting import weigh
from inspector.geometry.raster.distances import manhattan_distances
from inspector.scores.pixels import area, errors, hits
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, mask

# Red, green, blue and alpha, from the lowest weight to the highest.
_SHADES = ((8, 8, 10, 190), (30, 30, 34, 170), (110, 110, 116, 130), (235, 235, 240, 150))
_HEAVY = 0.5


@dataclass(frozen=True, eq=False)
class Region:
    """The truth's object or its background. A pixel at depth D weighs `top` − D."""

    pixels: Bitmap
    top: int
    total: int


@dataclass(frozen=True, eq=False)
class Weights:
    # Manhattan distance to the region's own rim, which is D − 1.
    depth: Array
    inside: Region
    outside: Region

    def of(self, region: Region, part: Bitmap) -> int:
        return region.top * part.count - weigh(part, self.depth)


@dataclass(frozen=True)
class Rates:
    """Sums of weights: found of the object's, and wrongly predicted of the background's.

    wTPR = found / inside and wFPR = extra / outside, each NaN where its region is empty. The score
    is 1 − d / √2, with d the distance from (wFPR, wTPR) to the perfect (0, 1).
    """

    found: int
    inside: int
    extra: int
    outside: int

    @property
    def wtpr(self) -> float:
        return ratio(self.found, self.inside)

    @property
    def wfpr(self) -> float:
        return ratio(self.extra, self.outside)

    @property
    def distance(self) -> float:
        return math.hypot(self.wfpr, 1 - self.wtpr)

    @property
    def wroc(self) -> float:
        return 1 - self.distance / math.sqrt(2)


def _depth(truth: Bitmap) -> Array:
    """(height, width) uint16: Manhattan distance to the nearest rim pixel; 0 if there is no rim."""
    background = ~truth
    rims = truth.dilated(1) & background.dilated(1)
    if not rims.count:
        return np.zeros(truth.shape, np.uint16)
    return manhattan_distances(rims)


@step
def weights(case: Case) -> Weights:
    """Each scored pixel's weight: its region's largest depth, less its own.

    Depth is the Manhattan distance in pixels to the truth's other region; the picture's edge is no
    boundary. So pixels along an edge weigh most.
    """
    truth = mask(case, TRUTH)
    depth = _depth(truth)
    regions = []
    for pixels in (truth, masks.without_void(case, ~truth)):
        deepest = max(
            int((depth[rows] * pixels.array((rows, slice(None)))).max())
            for rows in strips(depth.shape)
        )
        # Where all of a region's weights would be 0, they are all 1.
        top = max(deepest, 1)
        regions.append(Region(pixels, top, top * pixels.count - weigh(pixels, depth)))
    return Weights(depth, *regions)


@step
def _passing(case: Case) -> Array | None:
    """The object's and the background's weight above each of the thresholds 0/255 to 255/255."""
    probability = masks.focus_probability(case)
    w = weights(case)
    if probability is None:
        return None
    scale = 255 / masks.full_scale(probability)
    histograms = np.zeros((2, 257), np.int64)
    for region, histogram in zip((w.inside, w.outside), histograms, strict=True):
        for rows in strips(probability.shape):
            # Probability 0 passes no threshold, and most pixels have it.
            some = region.pixels.array((rows, slice(None))) & (probability[rows] > 0)
            values = probability[rows][some]
            levels = values if scale == 1 else np.ceil(values * scale).astype(np.uint8)
            histogram += np.bincount(levels, region.top - w.depth[rows][some], 257).astype(np.int64)
            case.checkpoint()
    return np.cumsum(histograms[:, :0:-1], axis=1)[:, ::-1]


@step
def rates(case: Case) -> Rates:
    w = weights(case)
    probability = masks.focus_probability(case)
    # 8-bit probabilities have no thresholds but the table's, so a slider needs only a look-up.
    is_8_bit = probability is not None and probability.dtype == np.uint8
    is_changed = masks.edits(case, PREDICTION) or masks.is_post_processed(case)
    is_plain = not (is_changed or masks.uses_best_class(case))
    table = _passing(case) if is_8_bit and is_plain and case.is_live else None
    if table is not None and probability is not None:
        level = int(masks.stored_threshold(probability, case.settings.threshold))
        found, extra = table[:, level].tolist()
    else:
        found = w.of(w.inside, hits(case))
        extra = w.of(w.outside, errors(case, PREDICTION))
    return Rates(found, w.inside.total, extra, w.outside.total)


@step
def _curve(case: Case) -> tuple[Array, Array] | None:
    """wFPR and wTPR, from the highest threshold to the lowest."""
    table = _passing(case)
    w = weights(case)
    if table is None or not (w.inside.total and w.outside.total):
        return None
    return np.r_[table[1, ::-1] / w.outside.total, 1], np.r_[table[0, ::-1] / w.inside.total, 1]


@step
def _shading(case: Case) -> Shading:
    w = weights(case)
    codes = np.zeros(w.depth.shape, np.uint8)
    for region in (w.inside, w.outside):
        # Most pixels are near an edge, so the shades are spent there.
        shades = (255 - 254 * np.log1p(np.arange(region.top + 1)) / np.log1p(region.top)).astype(
            np.uint8
        )
        for rows in strips(codes.shape):
            where = region.pixels.array((rows, slice(None)))
            np.copyto(codes[rows], shades.take(w.depth[rows], mode="clip"), where=where)
    stops = np.linspace(1, 255, len(_SHADES))
    table = np.column_stack(
        [np.interp(range(256), stops, band) for band in zip(*_SHADES, strict=True)]
    )
    table[0] = 0
    return Shading("weight, low to high", _SHADES[-1][:3], codes, table.astype(np.uint8))


@step
def _heavy(case: Case) -> Bitmap:
    """The pixels that have more than `_HEAVY` of their region's highest weight."""
    w = weights(case)
    parts = (
        region.pixels & Bitmap.where(w.depth <= (1 - _HEAVY) * region.top)
        for region in (w.inside, w.outside)
    )
    return reduce(or_, parts)


def _errors(case: Case) -> tuple[Area, ...]:
    heavy = _heavy(case)
    marks = []
    for name, pixels, strong, muted in (
        ("FP", errors(case, PREDICTION), layers.EXTRA, layers.MUTED_EXTRA),
        ("FN", errors(case, TRUTH), layers.MISSED, layers.MUTED_MISSED),
    ):
        near = pixels & heavy
        marks.append(
            Area(
                f"{name} far from an edge: weighs little",
                muted,
                pixels,
                amount=pixels.count - near.count,
            )
        )
        marks.append(area(f"{name} near an edge: weighs much", strong, near))
    return tuple(marks)


def layer(case: Case, choice: Choice) -> Layer:
    bare = weights_layer(case)
    return replace(bare, marks=bare.marks + _errors(case))


def weights_layer(case: Case) -> Layer:
    """Without the errors, for where another layer shows them."""
    w = weights(case)
    r = rates(case)
    points = _curve(case)
    x, y = points or (np.array([0, r.wfpr, 1]), np.array([0, r.wtpr, 1]))

    def describe(point: Point, reach: float) -> str:
        pixel = int(point[1]), int(point[0])
        regions = [region for region in (w.inside, w.outside) if region.pixels.has(*pixel)]
        return "".join(f"weight {region.top - int(w.depth[pixel])}" for region in regions)

    found = Quantity("weight of TP", r.found, layers.FOUND)
    extra = Quantity("weight of FP", r.extra, layers.EXTRA)
    distance = Quantity("d, the distance to perfect", r.distance)
    formulas = (
        Formula(
            "wTPR, the rate found",
            (Fraction((found,), (Quantity("weight of object", r.inside),)),),
            r.wtpr,
        ),
        Formula(
            "wFPR, the false rate",
            (Fraction((extra,), (Quantity("weight of background", r.outside),)),),
            r.wfpr,
        ),
        Formula("weighted ROC", ("1 −", Fraction((distance,), ("√2",))), r.wroc),
    )
    curve = None if math.isnan(r.wroc) else Curve(x, y, (r.wfpr, r.wtpr))
    return Layer((_shading(case),), formulas, curve=curve, describe=describe)


SCORE = Score(
    "wroc",
    "Weighted ROC",
    "One threshold, edges weigh most. Not AUROC.",
    (
        Metric("wroc", "weighted ROC", rates, "the truth is empty or full"),
        Metric("wtpr", "wTPR", rates, "the truth is empty", has_best_threshold=False),
        Metric(
            "wfpr",
            "wFPR",
            rates,
            "the truth has no background",
            better="lower",
            has_best_threshold=False,
        ),
    ),
    layer,
    depth=-3,
    layer_beside=LayerBeside("pixels", lambda case, choice: weights_layer(case)),
)
