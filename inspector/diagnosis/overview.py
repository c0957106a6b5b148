"""What a sample adds to a set's overview: its costliest failures, and where its errors lie."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import cv2
import numpy as np

from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import Point
from inspector.core.metric import ratio
from inspector.diagnosis.failures import kind_for, list_failures
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap
from inspector.scores.pixels import confused, confusion, wrong_class
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, mask
from inspector.scores.steps.models import model_case

OTHER_CLASS = "other class"

_KEPT = 16
_MEASURED = 6
_CELLS = 96
# Models are run on patches of such sizes. A seam reaches so many pixels to each side.
_PATCHES = (128, 224, 256, 384, 512, 1024)
_SEAM = 8
# A seam is told of if errors are this much commoner there, among at least so many pixels.
_LEAST_SEAM_RATIO = 1.15
# Rare errors come in lumps, so chance alone makes them that much commoner.
_LEAST_EXCESS = 0.02
_LEAST_ON_SEAMS = 5000


@dataclass(frozen=True)
class Finding:
    """A failure, without the arrays that mending it needs."""

    sample: str
    shape: tuple[int, int]
    kind: str
    title: str
    class_id: int
    place: Point
    reach: float
    # What it is ranked by: its gain. Those that have none come last, the larger first.
    cost: float
    amount: str
    # Among many classes: the truth's, and the predicted.
    cell: tuple[int, int] | None = None


@dataclass(eq=False)
class Positions:
    """Wrong pixels, and those that could have been, by where they lie in their sample."""

    # (2, rows, columns), stretched over each sample.
    cells: Array = field(default_factory=lambda: np.zeros((2, _CELLS, _CELLS)))
    # By patch size: those within a seam's reach of its grid, and the rest.
    seams: Array = field(default_factory=lambda: np.zeros((len(_PATCHES), 2, 2)))

    @classmethod
    def of(cls, wrong: Bitmap, possible: Bitmap) -> Positions:
        found = cls()
        for i, pixels in enumerate((wrong, possible)):
            values = pixels.uint8()
            shares = cv2.resize(
                values * np.uint8(255), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA
            )
            found.cells[i] = shares * (values.size / 255 / _CELLS**2)
            for j, patch in enumerate(_PATCHES):
                rows, columns = (_near_seams(length, patch) for length in values.shape)
                near = np.count_nonzero(values[rows]) + np.count_nonzero(values[:, columns][~rows])
                found.seams[j, :, i] = near, pixels.count - near
        return found

    def __add__(self, other: Positions) -> Positions:
        return Positions(self.cells + other.cells, self.seams + other.seams)

    def seam(self) -> tuple[int, float, float] | None:
        """The patch size whose grid has errors most clearly, with their rate on it and off it."""
        best = 0.0
        found = None
        for patch, (near, rest) in zip(_PATCHES, self.seams.tolist(), strict=True):
            on = ratio(*near)
            off = ratio(*rest)
            # The true grid has the most pixels among those with such a rate.
            if (
                near[1] >= _LEAST_ON_SEAMS
                and on > max(_LEAST_SEAM_RATIO * off, off + _LEAST_EXCESS)
                and (on - off) * near[1] ** 0.5 > best
            ):
                best = (on - off) * near[1] ** 0.5
                found = (patch, on, off)
        return found


def _near_seams(length: int, patch: int) -> Array:
    at = np.arange(length) + _SEAM
    # One line alone is no grid.
    return (at % patch < 2 * _SEAM) & (at >= patch) & (length > 3 * patch)


@dataclass(frozen=True, eq=False)
class SampleOverview:
    findings: list[Finding]
    kinds: Counter[str]
    positions: Positions


def overview_of(model: str, subject: str, case: Case) -> SampleOverview | None:
    if case.sample.models[model] is None:
        return None
    case = model_case(case, model)
    if subject == "regions" and masks.has_many_classes(case):
        wrong = wrong_class(case)
        scored = masks.without_void(case, ~Bitmap.empty(wrong.shape))
        return SampleOverview(*_wrong_classes(case), Positions.of(wrong, scored))
    truth = mask(case, TRUTH)
    findings = []
    kinds: Counter[str] = Counter()
    with suppress(Unscorable):
        failures = list_failures(case, kind_for(subject), _MEASURED)
        kinds.update(failure.kind for failure in failures)
        for failure in failures[:_KEPT]:
            name = "apls" if failure.run else "iou"
            gain = failure.gains.get(name)
            amount = "" if gain is None else f"{'≈' if failure.is_estimate else ''}{gain:+.3f}"
            cost = -1 / max(1, failure.size) if gain is None else gain
            title = failure.title(masks.unit(case))
            findings.append(
                Finding(
                    case.sample.name,
                    case.sample.shape,
                    failure.kind,
                    title,
                    masks.focus(case),
                    *failure.circle,
                    cost,
                    amount,
                )
            )
    return SampleOverview(findings, kinds, Positions.of(truth - mask(case, PREDICTION), truth))


def _wrong_classes(case: Case) -> tuple[list[Finding], Counter[str]]:
    """The largest piece of each of the most confused pairs, with its cost in mIoU."""
    table = confusion(case)
    classes = case.sample.classes
    wrong = sorted(
        (cell for cell in table.cells if cell[0] != cell[1]), key=lambda cell: -table.cells[cell]
    )
    findings = []
    for real, guessed in wrong[:_KEPT]:
        pixels = confused(case, real, guessed)
        stats = cv2.connectedComponentsWithStats(pixels.uint8())[2][1:]
        left, top, across, down, area = stats[stats[:, cv2.CC_STAT_AREA].argmax()].tolist()
        gain = table.mended(real, guessed, area).miou - table.miou
        kind = (
            "missed region"
            if guessed == classes.background
            else "false region"
            if real == classes.background
            else OTHER_CLASS
        )
        title = f"{classes.name(real)} as {classes.name(guessed)}"
        place = left + across / 2, top + down / 2
        findings.append(
            Finding(
                case.sample.name,
                case.sample.shape,
                kind,
                title,
                real,
                place,
                max(across, down) / 2,
                gain,
                f"{gain:+.3f}",
                (real, guessed),
            )
        )
    return findings, Counter(finding.kind for finding in findings)
