"""Whether the focus class is made of lines or of regions. It needs no compiled kernel."""

import cv2
import numpy as np

from inspector.core.evaluator import Case, step
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, mask

LINES = "lines"
REGIONS = "regions"

# Lines cover at most this share of a picture. Their width, as a share of its side, times their
# cover stays under `_BLOB`; and they are about `_SLENDER` times as long as wide, or more.
_MOST_COVER = 0.4
_BLOB = 0.03
_SLENDER = 9
_WIDEST_CUT_LINE = 16  # px
# In pixels. The middle of a larger picture tells as much.
_LOOKED_AT = 2048


@step
def is_of_lines(case: Case) -> bool | None:
    """By the truth, or else the prediction. None where there is too little to tell."""
    sides = [TRUTH] if case.sample.prediction is None else [TRUTH, PREDICTION]
    if case.sample.truth.lines is not None:
        return True
    role = next((role for role in sides if mask(case, role).count), None)
    if role is None or masks.side(case, role).lines is not None:
        return None if role is None else True
    whole = mask(case, role)
    cover = whole.count / masks.scored_count(case)
    rows, columns = (
        slice(max(0, (n - _LOOKED_AT) // 2), (n + _LOOKED_AT) // 2) for n in whole.shape
    )
    middle = whole.array((rows, slice(columns.start, min(columns.stop, whole.width))))
    if not middle.any():
        first = int(whole.words.any(axis=1).argmax())
        middle = whole.array((slice(first, first + _LOOKED_AT), slice(None)))
    pixels = np.ascontiguousarray(middle).view(np.uint8)
    area = np.count_nonzero(pixels)
    # A band's pixels lie a quarter of its width deep on average.
    width = (
        4 * cv2.sumElems(cv2.distanceTransform(pixels, cv2.DIST_L1, 3, dstType=cv2.CV_8U))[0] / area
        - 2
    )
    is_narrow = width < _WIDEST_CUT_LINE
    # Two narrow lines may cross in a small tile.
    blob = 2 * _BLOB if is_narrow else _BLOB
    if cover > _MOST_COVER or width / min(whole.shape) * cover > blob:
        return False
    # A piece is as long as its area over that width, which a ragged edge does not change.
    left, top, across, down, areas = cv2.connectedComponentsWithStats(pixels)[2][1:].T
    lengths = areas / width
    edges = sum([left == 0, top == 0, left + across == pixels.shape[1], top + down == len(pixels)])
    if is_narrow:
        # In a small tile, a line that comes in and goes out again is longer than is seen.
        lengths[edges >= 2] *= 2
    if np.average(lengths, weights=areas) > _SLENDER * width:
        return True
    return None if is_narrow and np.all(edges) else False
