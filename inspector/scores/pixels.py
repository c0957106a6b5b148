"""Pixel scores and mIoU."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from inspector.core import layers
from inspector.core.evaluator import Case, step
from inspector.core.layers import Area, Choice, Formula, Fraction, Layer, Quantity, share
from inspector.core.metric import Metric, Score
from inspector.core.sample import NO_CLASS, REST, Colour
from inspector.geometry import Array
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.counting import as_counter, count_pairs, table_of_pairs
from inspector.scores.steps import masks
from inspector.scores.steps.masks import (
    PREDICTION,
    TRUTH,
    Role,
    covered_by,
    focus,
    labels,
    mask,
    side,
)
from inspector.scores.tallies import Confusion, Counts, OverlappingClasses

_CLASSES_IN_A_FORMULA = 6


@step
def hits(case: Case) -> Bitmap:
    return mask(case, TRUTH) & mask(case, PREDICTION)


@step
def errors(case: Case, role: Role) -> Bitmap:
    """The pixels that only this side has."""
    return mask(case, role) ^ hits(case)


@step
def counts(case: Case) -> Counts:
    """TP, FP, FN and TN of the focus class, in scored pixels.

    IoU = TP / (TP + FP + FN), Dice = 2 TP / (2 TP + FP + FN), precision = TP / (TP + FP) and recall
    = TP / (TP + FN). Each is NaN where its divisor is 0.
    """
    return _counts_of(case, mask(case, TRUTH), mask(case, PREDICTION), hits(case))


def _counts_of(case: Case, real: Bitmap, predicted: Bitmap, both: Bitmap) -> Counts:
    tp = both.count
    fp = predicted.count - tp
    fn = real.count - tp
    return Counts(tp, fp, fn, masks.scored_count(case) - tp - fp - fn)


def _class_counts(case: Case, class_id: int) -> Counts:
    """Where classes may overlap. Post-processing and the brush are of the focus class."""
    if class_id == focus(case):
        return counts(case)
    real, predicted = (
        masks.without_void(case, masks.class_mask(case, role, class_id)) for role in Role
    )
    return _counts_of(case, real, predicted, real & predicted)


def _other_class(case: Case) -> int | None:
    """The one class beside the focus class, where two masks tell the whole confusion."""
    truth = side(case, TRUTH)
    prediction = side(case, PREDICTION)
    classes = case.sample.classes
    if any(given.labels is None and given.ids is None for given in (truth, prediction)):
        return REST
    if truth.labels is None and prediction.labels is None and truth.ids == prediction.ids:
        others = {classes.background, *(truth.ids or ())} - {focus(case)}
        return others.pop() if len(others) == 1 else None
    return None


@step
def confusion(case: Case) -> Confusion:
    """Scored pixels by (truth, prediction) class.

    A class's IoU is its diagonal cell over (row sum + column sum − diagonal). mIoU averages that
    over the classes that occur on either side, or over `mean_over`; accuracy is the diagonal over
    the total. Both are NaN where every pixel is void.
    """
    void, mean_over = _class_rules(case)
    if case.sample.classes.may_overlap:
        has_many = all(side(case, role).labels is not None for role in Role)
        ids = case.sample.classes.scored_ids if has_many else [focus(case)]
        return OverlappingClasses({}, void, mean_over, {i: _class_counts(case, i) for i in ids})
    if (other := _other_class(case)) is None:
        return _without_void(count_pairs(*_scored_labels(case)), void, mean_over)
    c = counts(case)
    front = focus(case)
    cells = {(other, other): c.tn, (other, front): c.fp, (front, other): c.fn, (front, front): c.tp}
    return _without_void(cells, void, mean_over)


def confusion_later(case: Case) -> Callable[[], Confusion]:
    """Counts the pixels now, and leaves the rest until the matrix is wanted. It can be pickled."""
    if case.sample.classes.may_overlap or _other_class(case) is not None:
        return partial(replace, confusion(case))
    return partial(_of_table, table_of_pairs(*_scored_labels(case)), *_class_rules(case))


def _class_rules(case: Case) -> tuple[frozenset[int], frozenset[int] | None]:
    """The ids that are void, and those that mIoU averages."""
    classes = case.sample.classes
    wanted = case.settings.mean_over
    return classes.void | {NO_CLASS}, frozenset(map(classes.find, wanted)) if wanted else None


def _scored_labels(case: Case) -> list[Array]:
    """Void ids stay, because their rows are dropped from the matrix."""
    pair = [labels(case, role) for role in Role]
    needs_mask = case.sample.valid is not None or side(case, TRUTH).void is not None
    if not needs_mask or (area := masks.scored(case)) is None:
        return pair
    kept = area.array()
    return [ids[kept][:, None] for ids in pair]


def _of_table(table: Array, void: frozenset[int], mean_over: frozenset[int] | None) -> Confusion:
    return _without_void(as_counter(table), void, mean_over)


def _without_void(
    cells: dict[tuple[int, int], int], void: frozenset[int], mean_over: frozenset[int] | None
) -> Confusion:
    scored = {cell: count for cell, count in cells.items() if count and cell[0] not in void}
    return Confusion(scored, void, mean_over)


def _class_pixels(case: Case, role: Role, class_id: int) -> Bitmap:
    if _other_class(case) is None:
        return Bitmap.where(labels(case, role), lambda ids: ids == class_id)
    return mask(case, role) if class_id == focus(case) else ~mask(case, role)


@step
def wrong_class(case: Case) -> Bitmap:
    return masks.without_void(case, Bitmap.where(labels(case, TRUTH) != labels(case, PREDICTION)))


def confused(case: Case, real: int, guessed: int) -> Bitmap:
    """The pixels of one cell of the matrix."""
    pixels = _class_pixels(case, TRUTH, real) & _class_pixels(case, PREDICTION, guessed)
    return masks.without_void(case, pixels)


def area(label: str, colour: Colour, pixels: Bitmap) -> Area:
    return Area(label, colour, pixels, amount=pixels.count)


def layer(case: Case, choice: Choice) -> Layer:
    truth = mask(case, TRUTH)
    prediction = mask(case, PREDICTION)
    c = counts(case)
    missed = errors(case, TRUTH)
    extra = errors(case, PREDICTION)
    marks = []
    if (scored := masks.scored(case)) is not None and scored.count < math.prod(scored.shape):
        marks.append(area("void, not scored", layers.VOID, ~scored))
    if len(confusion(case).by_class) > 2 and not case.sample.classes.may_overlap:
        elsewhere = wrong_class(case) - truth - prediction
        marks.append(area("errors among other classes", layers.RAMP[0], elsewhere))
    marks.append(Area("TP, found", layers.FOUND, hits(case), is_light=True, amount=c.tp))
    if tolerance := case.settings.tolerance:
        near = extra & covered_by(case, TRUTH), missed & covered_by(case, PREDICTION)
        marks.append(area(f"FP within {tolerance} px", layers.MUTED_EXTRA, near[0]))
        marks.append(area(f"FN within {tolerance} px", layers.MUTED_MISSED, near[1]))
        marks.append(area("FP, only predicted", layers.EXTRA, extra - near[0]))
        marks.append(area("FN, missed", layers.MISSED, missed - near[1]))
    else:
        marks.append(Area("FP, only predicted", layers.EXTRA, extra, amount=c.fp))
        marks.append(Area("FN, missed", layers.MISSED, missed, amount=c.fn))
    if choice.cell is not None:
        row, column = choice.cell
        name = case.sample.classes.name
        label = f"{name(row)} taken for {name(column)}" if row != column else f"{name(row)}, right"
        marks.append(area(label, layers.HIGHLIGHT, confused(case, row, column)))
    return Layer(tuple(marks), _formulas(case))


def parts(case: Case) -> tuple[Quantity, ...]:
    c = counts(case)
    return (
        Quantity("TP", c.tp, layers.FOUND),
        Quantity("FP", c.fp, layers.EXTRA),
        Quantity("FN", c.fn, layers.MISSED),
    )


def _formulas(case: Case) -> tuple[Formula, ...]:
    table = confusion(case)
    name = case.sample.classes.name
    ious = [Quantity(name(i), iou) for i, iou in table.averaged.items()]
    above: tuple[str | Quantity, ...] = tuple(term for iou in ious for term in ("+", iou))[1:]
    if not 0 < len(ious) <= _CLASSES_IN_A_FORMULA:
        above = (Quantity("sum of the classes’ IoU", math.fsum(table.averaged.values())),)
    mean = Fraction(above, (Quantity("classes", len(ious)),))
    iou = share(f"IoU of {name(focus(case))}", counts(case).iou, *parts(case))
    return iou, Formula("mIoU, the mean of each class’s IoU", (mean,), table.miou)


def _count(name: str, better: Literal["higher", "lower"]) -> Metric:
    return Metric(
        name,
        name.upper(),
        counts,
        range=(0, math.inf),
        unit="px",
        better=better,
        pooled=True,
        is_count=True,
    )


_BOTH_EMPTY = "the class is in neither truth nor prediction"

SCORE = Score(
    "pixels",
    "Pixels",
    "How much the two masks overlap.",
    (
        Metric("iou", "IoU", counts, _BOTH_EMPTY, pooled=True),
        Metric(
            "miou", "mIoU", confusion, "none of the classes occurs", pooled=True, in_papers=True
        ),
        Metric("dice", "Dice", counts, _BOTH_EMPTY, pooled=True, in_papers=True),
        Metric(
            "precision",
            "precision",
            counts,
            "nothing is predicted",
            pooled=True,
            has_best_threshold=False,
        ),
        Metric(
            "recall", "recall", counts, "the truth is empty", pooled=True, has_best_threshold=False
        ),
        Metric("accuracy", "accuracy", confusion, "every pixel is void", pooled=True),
        _count("tp", better="higher"),
        _count("fp", better="lower"),
        _count("fn", better="lower"),
        _count("tn", better="higher"),
    ),
    layer,
    depth=-1,
    parts=parts,
)
