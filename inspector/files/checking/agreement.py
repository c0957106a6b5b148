"""How well two label pictures agree, beyond chance."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from inspector.core.sample import NO_CLASS
from inspector.files.side_options import Answer

# Pixels by (truth, prediction) class.
Cells = Counter[tuple[int, int]]

# In a trial, ten misreadings gained 0.58 or more, and ten honest models at most 0.02. A misreading
# of only some classes gains less, so the bar is a share of the disagreement that is left.
_LEAST_KAPPA = 0.35
_LEAST_GAIN = 0.12
_LEAST_SHARE_MENDED = 1 / 3


class Alternative(NamedTuple):
    kappa: float
    # What is then the case, as the end of a sentence; and the same for a button.
    cause: str
    label: str
    answer: Answer
    # A gain that is enough by itself, for an alternative that chance seldom favours.
    telling_gain: float = math.inf


def kappa(cells: Cells) -> float:
    """Cohen's kappa; 0 where chance alone would agree everywhere."""
    real: Counter[int] = Counter()
    predicted: Counter[int] = Counter()
    for (row, column), count in cells.items():
        real[row] += count
        predicted[column] += count
    total = real.total()
    by_chance = sum(count * predicted[i] for i, count in real.items())
    agreeing = sum(count for (row, column), count in cells.items() if row == column)
    return (agreeing * total - by_chance) / (total**2 - by_chance) if by_chance < total**2 else 0.0


def summed(parts: Iterable[Cells]) -> Cells:
    cells: Cells = Counter()
    for part in parts:
        cells.update(part)
    return cells


def renumbered(cells: Cells, rows: Mapping[int, int], columns: Mapping[int, int]) -> Cells:
    """Ids that are not listed stay. Rows that become void are dropped."""
    found: Cells = Counter()
    for (row, column), count in cells.items():
        if (new := rows.get(row, row)) != NO_CLASS:
            found[new, columns.get(column, column)] += count
    return found


def is_far_better(other: float, now: float) -> bool:
    return other >= _LEAST_KAPPA and other - now >= max(
        _LEAST_GAIN, _LEAST_SHARE_MENDED * (1 - now)
    )
