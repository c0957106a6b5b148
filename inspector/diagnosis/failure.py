"""One error of a model, and the edits that mend it."""

from __future__ import annotations

from dataclasses import dataclass, field

import cv2
import numpy as np

from inspector.core.evaluator import Case, step
from inspector.core.layers import Point
from inspector.core.sample import Patch
from inspector.diagnosis.centreline_runs import CentrelineRun
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap, Box, box_around
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, covered_by, mask
from inspector.scores.steps.networks import centreline, scored_centreline


@dataclass(frozen=True, eq=False)
class Failure:
    kind: str
    # The side that has what the other lacks.
    role: Role
    place: Point
    box: Box
    # Metres of centreline, or square metres of a region.
    size: float
    # Its centreline; or for a region, its pixels within `box`.
    run: CentrelineRun | None = None
    region: Array | None = None
    # What mending it alone adds to each score. Empty until it is measured.
    gains: dict[str, float] = field(default_factory=dict)
    # For a gap: the highest threshold that covers it, and the smallest radius that bridges it.
    closing_threshold: float | None = None
    closing_radius: int | None = None
    # The gains are not measured, and have only APLS.
    is_estimate: bool = False
    # For gaps or links that count only together: each of them. `run` is then all of theirs.
    members: tuple[Failure, ...] = ()

    @property
    def circle(self) -> tuple[Point, float]:
        """The centre and radius of one around it."""
        rows, columns = self.box
        centre = (columns.start + columns.stop) / 2, (rows.start + rows.stop) / 2
        return centre, float(np.hypot(columns.stop - columns.start, rows.stop - rows.start)) / 2

    def title(self, unit: str) -> str:
        count = f"{len(self.members)} " if self.members else ""
        if self.run is None and unit == "m":
            unit = "m²"
        return f"{count}{self.kind} {self.size:,.0f} {unit}"


def can_edit(case: Case, role: Role = PREDICTION) -> bool:
    """A graph's routes do not come from its pixels, so painting them would mislead."""
    given = case.sample.truth if role is TRUTH else case.sample.prediction
    return given is not None and not given.is_graph_only


@step
def lost_centreline(case: Case, role: Role) -> Bitmap:
    return scored_centreline(case, role) - covered_by(case, role.other)


def distance_to(pixels: Array) -> Array:
    return cv2.distanceTransform((~pixels).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def mend(case: Case, failure: Failure) -> tuple[Patch, ...]:
    """Edits that make the prediction equal the truth on the pixels nearest to the failure."""
    if failure.members:
        return tuple(patch for member in failure.members for patch in mend(case, member))
    box = failure.box
    run = failure.run
    if run is None:
        assert failure.region is not None
        return (
            Patch(
                box[0].start, box[1].start, failure.region, failure.role is TRUTH, masks.focus(case)
            ),
        )
    margin = 24
    while True:
        box = box_around(run.rows, run.columns, 2 * margin, case.sample.shape)
        rivals = centreline(case, failure.role).array(box) | lost_centreline(
            case, failure.role.other
        ).array(box)
        run_mask = np.zeros_like(rivals)
        run_mask[run.rows - box[0].start, run.columns - box[1].start] = True
        distance = distance_to(run_mask)
        nearest = distance <= distance_to(rivals & ~run_mask)
        truth, prediction = (mask(case, role).array(box) for role in Role)
        # Only within the margin is it certain that no nearer rival lies outside the box.
        if (
            run_mask.shape == case.sample.shape
            or not (nearest & (truth != prediction))[distance > margin].any()
        ):
            break
        margin *= 2
    changes = ((nearest & truth & ~prediction, True), (nearest & prediction & ~truth, False))
    return tuple(
        Patch(box[0].start, box[1].start, *change, masks.focus(case))
        for change in changes
        if change[0].any()
    )
