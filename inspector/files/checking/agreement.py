"""How well two label pictures agree, beyond chance."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from inspector.core.sample import NO_CLASS
from inspector.files.side_options import Answer, SideOptions
from inspector.scores.class_totals import kappa_of

# Pixels by (truth, prediction) class.
Cells = Counter[tuple[int, int]]

# In a trial, ten misreadings gained 0.58 or more, and ten honest models at most 0.02. A misreading
# of only some classes gains less, so the bar is a share of the disagreement that is left.
_LEAST_KAPPA = 0.35
_LEAST_GAIN = 0.12
_LEAST_SHARE_MENDED = 1 / 3
# Above this kappa no other reading can be far better.
GOOD_KAPPA = 0.88


class Alternative(NamedTuple):
    kappa: float
    # What is then the case, as the end of a sentence; and the same for a button.
    cause: str
    label: str
    answer: Answer
    # A gain that is enough by itself, for an alternative that chance seldom favours.
    telling_gain: float = math.inf

    @property
    def is_telling(self) -> bool:
        return self.telling_gain < math.inf


def summed(parts: Iterable[Cells]) -> Cells:
    cells: Cells = Counter()
    for part in parts:
        cells.update(part)
    return cells


def truth_pixels(cells: Cells) -> Counter[int]:
    pixels: Counter[int] = Counter()
    for (row, _), count in cells.items():
        pixels[row] += count
    return pixels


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


def inverted(
    cells: Cells, background: int, truth: SideOptions, model: SideOptions
) -> Iterator[Alternative]:
    """The side to invert is likelier the one whose foreground is the larger part."""
    rows = {row: int(row != background) for row, _ in cells}
    columns = {column: int(column == background) for _, column in cells}
    kappa = kappa_of(renumbered(cells, rows, columns))
    in_front = sum(count for (row, _), count in cells.items() if rows[row])
    for options in (truth, model) if in_front > cells.total() / 2 else (model, truth):
        cause = f"when the {options.side} is inverted"
        label = f"Invert the {options.side}"
        yield Alternative(kappa, cause, label, options.as_keywords(invert=True))
