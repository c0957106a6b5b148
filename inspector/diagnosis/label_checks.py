"""Places where the label, more than the model, looks wrong.

The checks use their own fixed threshold and radius, so a place stays the same place, with the
same verdict, wherever the sliders stand.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.core.sample import Side
from inspector.diagnosis import line_checks, region_checks
from inspector.diagnosis.suspects import (
    MOST_OF_A_KIND,
    SuspectPlace,
    saturating,
    suspect_place,
)
from inspector.geometry import Array
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH, mask
from inspector.scores.steps.models import for_each_model
from inspector.scores.steps.subject import is_of_lines

# In pixels.
_SAME_PLACE = 16
_WIDEST_SHIFT = 20
_POINTS_FOR_A_SHIFT = 1500
# At most this share of the wrong pixels is left.
_WRONG_AFTER_A_SHIFT = 0.9


def check_labels(case: Case) -> list[SuspectPlace]:
    fixed = case.variant(
        threshold=None, radius=2, tolerance=0, compare_threshold=None, model_thresholds=None
    )
    case = _with_all_models(fixed.variant(prediction_edits=(), truth_edits=()))
    found: list[SuspectPlace] = []
    prediction = case.sample.prediction
    if prediction is not None and (shifted := _shift(case)):
        # What is left once the shift is mended, rather than the shift again at every line.
        assert shifted.shift is not None
        case = case.variant(prediction=_moved_back(case, shifted.shift))
        found.append(shifted)
    # A noisy prediction has no centreline to check, but earlier findings stand.
    with suppress(Unscorable):
        for check in _checks(case):
            found += sorted(check(case), key=lambda suspect: -suspect.strength)[:MOST_OF_A_KIND]
    shape = case.sample.shape
    return [replace(place, shape=shape) for place in _each_place_once(found)]


def _checks(case: Case) -> Iterator[Callable[[Case], Iterator[SuspectPlace]]]:
    yield region_checks.specks
    prediction = case.sample.prediction
    has_many = masks.has_many_classes(case)
    if has_many:
        yield region_checks.wrong_classes
    # A region with ragged edges can pass for lines, which among many classes it seldom is.
    may_be_lines = not has_many or "road" in case.sample.classes.name(masks.focus(case)).lower()
    has_lines = may_be_lines and is_of_lines(case)
    if has_lines:
        yield line_checks.short_stops
    if prediction and has_lines:
        yield from (line_checks.unlabelled, line_checks.unsupported)
    elif prediction and not has_many:
        yield region_checks.regions


def _with_all_models(case: Case) -> Case:
    """Several models are combined: by their mean, or among many classes by their majority."""
    cases = list(for_each_model(lambda of_model: of_model, case).values())
    if len(cases) < 2:
        return cases[0] if cases else case
    if all(masks.side(of_model, PREDICTION).labels is not None for of_model in cases):
        votes = [masks.labels(of_model, PREDICTION) for of_model in cases]
        agreed = masks.labels(case, TRUTH)
        for vote in votes:
            agreed = np.where(2 * sum(vote == other for other in votes) > len(votes), vote, agreed)
        return cases[0].variant(prediction=Side(labels=agreed))
    mean = sum(map(_probability, cases), np.zeros(case.sample.shape, np.float32)) / len(cases)
    return cases[0].variant(prediction=Side(probability=mean[None], ids=(masks.focus(case),)))


def _probability(case: Case) -> Array:
    stored = masks.focus_probability(case)
    if stored is None:
        return mask(case, PREDICTION).array().astype(np.float32)
    return stored.astype(np.float32) / masks.full_scale(stored)


def _moved_back(case: Case, shift: tuple[int, int]) -> Side:
    x, y = shift
    if masks.side(case, PREDICTION).labels is not None:
        return Side(labels=moved(masks.labels(case, PREDICTION), -x, -y))
    return Side(probability=moved(_probability(case), -x, -y)[None], ids=(masks.focus(case),))


def moved(values: Array, x: int, y: int) -> Array:
    """The edge's pixels fill what comes free."""
    height, width = values.shape
    rows, columns = (
        (np.arange(height) - y).clip(0, height - 1),
        (np.arange(width) - x).clip(0, width - 1),
    )
    return values[rows[:, None], columns]


def _each_place_once(found: list[SuspectPlace]) -> list[SuspectPlace]:
    """A cut road stops short from both sides, and is unlabelled between them."""
    kept: list[SuspectPlace] = []
    for suspect in sorted(found, key=lambda suspect: -suspect.strength):
        if suspect.kind == "shifted" or not any(
            other.kind != "shifted" and math.dist(suspect.place, other.place) < _SAME_PLACE
            for other in kept
        ):
            kept.append(suspect)
    return kept


def _mends(case: Case, x: int, y: int) -> bool:
    """Whether all the classes fit better once moved, and not only the one that suggests it."""
    if not masks.has_many_classes(case):
        return True
    truth, predicted = masks.labels(case, TRUTH), masks.labels(case, PREDICTION)
    before = np.count_nonzero(truth != predicted)
    after = np.count_nonzero(moved(truth, x, y) != predicted)
    return bool(after < _WRONG_AFTER_A_SHIFT * before)


def _shift(case: Case) -> SuspectPlace | None:
    truth = mask(case, TRUTH)
    prediction = mask(case, PREDICTION)
    far = min(_WIDEST_SHIFT, min(truth.shape) // 6)
    height, width = truth.shape
    rows, columns = truth.pixels()
    inner = (rows >= far) & (rows < height - far) & (columns >= far) & (columns < width - far)
    if inner.sum() < 100:
        return None
    some = np.random.default_rng(0).choice(np.flatnonzero(inner), _POINTS_FOR_A_SHIFT)
    dy, dx = np.mgrid[-far : far + 1, -far : far + 1].reshape(2, -1)
    overlap = prediction.at(rows[some] + dy[:, None], columns[some] + dx[:, None]).mean(axis=1)
    # Under a prediction that is too wide, many shifts fit equally well: take their middle.
    best = overlap >= overlap.max() - 0.01
    x = round(dx[best].mean())
    y = round(dy[best].mean())
    gain = overlap.max() - overlap[len(dx) // 2]
    if math.hypot(x, y) >= 2 and gain > 0.06 and overlap.max() > 0.4 and _mends(case, x, y):
        ways = ((x, "left of", "right of"), (y, "above", "below"))
        by = " and ".join(f"{abs(n)} px {a if n > 0 else b}" for n, a, b in ways if n)
        text = f"The whole label sits {by.replace(' of and', ' and')} the prediction."
        place = width / 2, height / 2
        size = f"{math.hypot(x, y):.0f} px"
        found = suspect_place(
            case, "shifted", place, max(place), saturating(gain, 0.04), text, size
        )
        return replace(found, shift=(x, y))
    return None
