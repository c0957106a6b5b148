"""Where a model's score goes, in plain words."""

from __future__ import annotations

import math
from typing import NamedTuple

from inspector.core.sample import Classes
from inspector.scores.measuring import Scores
from inspector.scores.registry import METRICS, SCORES
from inspector.scores.tallies import Confusion


class Part(NamedTuple):
    name: str
    value: float
    # Of the whole loss.
    share: float
    cause: str


def split(scores: Scores, card: str) -> list[Part]:
    """The parts that a card's loss is made of, in their order; none unless all have a value."""
    metrics = [metric for metric in SCORES[card].metrics if metric.cause]
    values = [scores.get(metric.name, math.nan) for metric in metrics]
    total = sum(values)
    if not total > 0:
        return []
    return [Part(m.label, v, v / total, m.cause) for m, v in zip(metrics, values, strict=True)]


def confused_pairs(confusion: Confusion) -> list[tuple[int, int, float]]:
    """(truth, prediction, share of all wrong pixels), the largest first."""
    wrong = {cell: count for cell, count in confusion.cells.items() if cell[0] != cell[1]}
    total = sum(wrong.values())
    return [(*cell, wrong[cell] / total) for cell in sorted(wrong, key=lambda cell: -wrong[cell])]


def main_fault(scores: Scores, classes: Classes, subject: str) -> str:
    """Empty where the scores do not tell."""
    confusion = scores.confusion
    if subject == "regions" and confusion and len(confusion.by_class) > 2:
        for real, predicted, share in confused_pairs(confusion)[:1]:
            weakest = min(confusion.by_class, key=lambda i: confusion.by_class[i].iou)
            return (
                f"It most often takes {classes.name(real)} for {classes.name(predicted)}: "
                f"{share:.0%} of its wrong pixels. Its weakest class is {classes.name(weakest)}, "
                f"with an IoU of {confusion.by_class[weakest].iou:.2f}."
            )
    card = "apls" if subject == "lines" else "errors"
    if not (parts := split(scores, card)):
        return ""
    largest = max(parts, key=lambda part: part.share)
    whole = f"what it loses in {METRICS['apls'].label}" if card == "apls" else "its wrong pixels"
    lead = "Mostly" if largest.share > 0.5 else "Most of all"
    return f"{lead}, {largest.cause}: {largest.share:.0%} of {whole}."
