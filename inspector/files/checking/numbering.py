"""Other numberings of the classes, tried on the confusion matrix."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from inspector.core.sample import NO_CLASS
from inspector.files.checking.agreement import Alternative, Cells, kappa, renumbered, summed
from inspector.files.conventions import CONVENTIONS
from inspector.files.encoding.colours import table_of
from inspector.files.encoding.kinds import Encoding
from inspector.files.encoding.packing import with_red_for_blue
from inspector.files.side_options import Answer, SideOptions, together

# A convention that leaves less than this share of the truth to score is not the truth's.
_LEAST_KEPT = 0.5
# An id is moved only if it is right this seldom as it is, and mostly right once moved.
_SELDOM = 0.2
_GAIN_OF_A_SHIFT = 0.3


def numberings(
    by_sample: list[Cells], truth: tuple[Encoding, SideOptions], model: tuple[Encoding, SideOptions]
) -> Iterator[Alternative]:
    """The plainest first."""
    cells = summed(by_sample)
    options = model[1]
    real = {row for row, _ in cells}
    predicted = {column for _, column in cells} - {NO_CLASS}
    if options.inputs.classes is None:
        yield from _conventions(cells, truth[0], model[0])
    if model[0].by_colour:
        ids = dict(model[0].by_colour)
        swapped = {i: ids.get(with_red_for_blue(colour), NO_CLASS) for colour, i in ids.items()}
        yield Alternative(
            kappa(renumbered(cells, {}, swapped)),
            "with red and blue swapped, as OpenCV writes them",
            "Swap the prediction's red and blue",
            options.as_keywords(swap_red_blue=True),
        )
    if model[0].renumbering is not None or options.renumber:
        return
    for shift in (1, -1) if len(real) > 2 else ():
        moved = {i: i + shift for i in predicted}
        yield Alternative(
            kappa(renumbered(cells, {}, moved)),
            f"with its ids shifted by {shift:+}",
            f"Shift the prediction's ids by {shift:+}",
            options.as_keywords(renumber=f"{shift:+}"),
            _GAIN_OF_A_SHIFT,
        )
    pairs = best_pairs(cells)
    shifts = {new - old for old, new in pairs.items()}
    if len(real) > 2 and shifts in ({1}, {-1}) and len(pairs) == len(predicted):
        return
    if _is_systematic(pairs, by_sample) or truth[0].has_guessed_ids != model[0].has_guessed_ids:
        text = ",".join(f"{old}:{new}" for old, new in pairs.items())
        yield Alternative(
            kappa(renumbered(cells, {}, pairs)),
            "with its classes renumbered",
            f"Renumber the prediction ({text:.30}{'…' if len(text) > 30 else ''})",
            options.as_keywords(renumber=text) if pairs else None,
        )


def _conventions(cells: Cells, truth: Encoding, model: Encoding) -> Iterator[Alternative]:
    for name, convention in CONVENTIONS.items():
        colours = table_of(convention.classes, name)
        tables = []
        for axis, encoding in enumerate((truth, model)):
            ids = {cell[axis] for cell in cells}
            if encoding.by_colour:
                table = {i: colours.get(colour, NO_CLASS) for colour, i in encoding.by_colour}
            elif convention.other_ids and max(ids) > max(convention.classes.ids) + 1:
                table = {i: convention.other_ids.get(i, NO_CLASS) for i in ids}
            else:
                table = {}
            tables.append(table)
        found = renumbered(cells, *tables)
        classes = {row for row, _ in found}
        if any(tables) and found.total() >= _LEAST_KEPT * cells.total() and len(classes) > 2:
            answer: Answer = together({"classes": name})
            yield Alternative(
                kappa(found), f"as the classes of {name}", f"The classes are {name}'s", answer
            )


def best_pairs(cells: Cells) -> dict[int, int]:
    """For the predicted ids that the best one-to-one assignment moves, the truth's id."""
    from scipy.optimize import linear_sum_assignment  # Slow to import.

    real = sorted({row for row, _ in cells})
    predicted = sorted({column for _, column in cells} - {NO_CLASS})
    row_of = {class_id: i for i, class_id in enumerate(real)}
    column_of = {class_id: j for j, class_id in enumerate(predicted)}
    # Of equally good assignments, the one that moves nothing.
    matrix = np.where(np.equal.outer(real, predicted), 0.5, 0)
    for (row, column), count in cells.items():
        if column != NO_CLASS:
            matrix[row_of[row], column_of[column]] += count
    rows, columns = linear_sum_assignment(matrix, maximize=True)
    pairs = {predicted[j]: real[i] for i, j in zip(rows, columns, strict=True) if real[i] >= 0}
    return {old: new for old, new in sorted(pairs.items()) if old != new and cells[new, old]}


def _is_systematic(pairs: dict[int, int], by_sample: list[Cells]) -> bool:
    """A poor model confuses a class here and there. A wrong numbering does so wherever it can."""
    cells = summed(by_sample)
    predicted: Counter[int] = Counter()
    for (_, column), count in cells.items():
        predicted[column] += count
    wrong = {
        old: new
        for old, new in pairs.items()
        if cells[old, old] <= _SELDOM * predicted[old] and cells[new, old] > predicted[old] / 2
    }
    repeated = [
        old for old, new in wrong.items() if sum(own[new, old] > 0 for own in by_sample) > 1
    ]
    objects = predicted.keys() - ({0} - wrong.keys())
    is_most = len(wrong) >= 2 and len(wrong) > len(objects) / 2
    is_swap = any(wrong.get(wrong[old]) == old for old in repeated)
    return is_most or is_swap or (len(repeated) > 0 and len(repeated) >= len(objects) / 2)
