"""One file that was saved in another way than the rest of its set: inverted, renumbered or turned.

A hard sample must never pass for one, because leaving it out would flatter the model. So these
tests are stricter than those for a whole set.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median
from typing import NamedTuple

from inspector.core.sample import NO_CLASS, Sample
from inspector.files.checking.agreement import GOOD_KAPPA, Cells, is_far_better, renumbered
from inspector.files.checking.alternatives import against_the_rest
from inspector.files.checking.subsample import Subsample, are_plain
from inspector.files.turns import TURNS
from inspector.scores.class_totals import kappa_of

# Every sample is compared at so many points a side.
_SIDE = 48
# Only below this kappa is a sample turned, which costs more.
_LOW_KAPPA = 0.25
# A class counts if it has so many points.
_FEWEST_POINTS = 10
# Read in the other way, a sample must agree nearly as well as the rest.
_NEARLY = 0.2
# Models do take two similar classes for each other. So an exchange counts only in a sample that is
# this many median deviations below the rest; a real set had an honest one at 3.3.
_EXCHANGED = "with some of its classes exchanged"
_DEVIATIONS = 6


class Agreement(NamedTuple):
    """Of one prediction with its truth."""

    kappa: float
    # How it agrees far better, as the end of a sentence; and the kappa that it then has.
    cause: str = ""
    best_kappa: float = 0.0
    file: str = ""


def agreement_of(sample: Sample, focus: int) -> Agreement | None:
    """None where there is nothing to tell by, as in a tile of one class."""
    if sample.prediction is None or sample.prediction.is_graph_only or sample.truth.is_graph_only:
        return None
    cells = _cells(sample, Subsample.of(sample, focus, _SIDE).cells, focus)
    found = agreement_of_cells(cells)
    if found is None or found.cause or found.kappa >= _LOW_KAPPA:
        return found
    subsample = Subsample.of(sample, focus)
    found = agreement_of_cells(_cells(sample, subsample.cells, focus)) or found
    if found.cause or are_plain([subsample]):
        return found
    turns = (turn for turn in TURNS if subsample.is_square or not turn.transposes)
    turned = {t.words: kappa_of(_cells(sample, subsample.cells_with(t.move), focus)) for t in turns}
    return _with_best(found.kappa, {f"when it is {words}": k for words, k in turned.items()})


def agreement_of_cells(cells: Cells) -> Agreement | None:
    if len({row for row, _ in cells}) < 2:
        return None
    if (kappa := kappa_of(cells)) >= GOOD_KAPPA:
        return Agreement(kappa)
    others = {cause: kappa_of(renumbered(cells, {}, ids)) for cause, ids in _numberings(cells)}
    return _with_best(kappa, others)


def misread(by_name: Mapping[str, Agreement]) -> dict[str, str]:
    """For the samples that agree far worse than the rest, and as well in another way: why."""
    sound = [agreement.kappa for agreement in by_name.values() if not agreement.cause]
    if not sound or 2 * len(sound) < len(by_name):
        return {}
    usual = median(sound)
    lowest_honest = usual - _DEVIATIONS * median(abs(kappa - usual) for kappa in sound)
    return {
        name: (
            f"{file} agrees with the ground truth far better {cause} (Cohen's kappa {best:.2f}, "
            f"against {kappa:.2f} as read), unlike the rest of its set"
        )
        for name, (kappa, cause, best, file) in by_name.items()
        if cause and is_far_better(usual, kappa) and best >= usual - _NEARLY
        if cause != _EXCHANGED or kappa < lowest_honest
    }


def _with_best(kappa: float, others: dict[str, float]) -> Agreement:
    cause = max(others, key=lambda cause: others[cause], default="")
    if cause and is_far_better(others[cause], kappa):
        return Agreement(kappa, cause, others[cause])
    return Agreement(kappa)


def _cells(sample: Sample, cells: Cells, focus: int) -> Cells:
    prediction = sample.prediction
    if prediction and prediction.labels is None and prediction.ids is None:
        return against_the_rest(cells, focus, focus)
    return cells


def _numberings(cells: Cells) -> Iterator[tuple[str, dict[int, int]]]:
    """Only what a model's own mistakes hardly ever look like."""
    ids = sorted({i for cell in cells for i in cell} - {NO_CLASS})
    if len(ids) == 2:
        yield "when it is inverted" if ids[0] <= 0 else _EXCHANGED, {ids[0]: ids[1], ids[1]: ids[0]}
        return
    by_prediction: dict[int, Counter[int]] = {}
    for (row, column), count in cells.items():
        by_prediction.setdefault(column, Counter())[row] = count
    mostly = {
        column: rows.most_common(1)[0][0]
        for column, rows in by_prediction.items()
        if column != NO_CLASS and rows.total() >= _FEWEST_POINTS
    }
    moved = {old: new for old, new in mostly.items() if old != new}
    if len(moved) < 2 or len(set(moved.values())) < len(moved):
        return
    is_an_exchange = set(moved) == set(moved.values())
    is_a_shift = len({new - old for old, new in mostly.items()}) == 1
    are_all_moved = len(moved) > 2 and mostly.keys() - moved.keys() <= {0}
    if is_a_shift or are_all_moved:
        yield "with its classes renumbered", moved
    elif is_an_exchange:
        yield _EXCHANGED, moved
