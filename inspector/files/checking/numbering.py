"""Other numberings of the classes, tried on the confusion matrix."""

from collections import Counter
from collections.abc import Iterator
from operator import sub

import numpy as np

from inspector.core.sample import NO_CLASS
from inspector.files.checking.agreement import GOOD_KAPPA, Alternative, Cells, renumbered, summed
from inspector.files.conventions import CONVENTIONS, Convention
from inspector.files.encoding.colours import table_of
from inspector.files.encoding.kinds import Encoding, SetEncoding
from inspector.files.encoding.packing import with_red_for_blue
from inspector.files.side_options import SideOptions
from inspector.files.sources import model_of
from inspector.scores.class_totals import kappa_of

# A convention that leaves less than this share of the truth to score is not the truth's.
_LEAST_KEPT = 0.5
# An id is moved only if it is right this seldom as it is, and mostly right once moved.
_SELDOM = 0.2
_GAIN_OF_A_SHIFT = 0.3
_GAIN_WITHOUT_GAPS = 0.02


def numberings(
    by_sample: list[Cells], encoding: SetEncoding, truth: SideOptions, options: SideOptions
) -> Iterator[Alternative]:
    """The plainest first. Classes that both sides name are never renumbered."""
    cells = summed(by_sample)
    of_truth = encoding.by_role["truth"]
    model = encoding.by_role[options.role]
    if model.is_matched_by_name:
        return
    yield from _conventions(cells, of_truth, model, truth)
    if model.by_colour:
        ids = dict(model.by_colour)
        swapped = {i: ids.get(with_red_for_blue(colour), NO_CLASS) for colour, i in ids.items()}
        yield Alternative(
            kappa_of(renumbered(cells, {}, swapped)),
            "with red and blue swapped, as OpenCV writes them",
            "Swap the prediction's red and blue",
            options.as_keywords(swap_red_blue=True),
        )
    if model.renumbering is not None or options.renumber:
        return
    # What no shape covers is background under any numbering.
    fixed = {0} if model.is_of_shapes else set()
    predicted = {column for _, column in cells} - {NO_CLASS} - fixed
    if model.is_of_shapes:
        predicted |= {i for _, i in model.by_label or () if i > 0}
    tried = []
    for cause, label, text, moved, gain in _plain_numberings(cells, predicted, encoding):
        if fixed & set(moved.values()):
            continue
        tried.append(moved)
        kappa = kappa_of(renumbered(cells, {}, moved))
        yield Alternative(kappa, cause, label, options.as_keywords(renumber=text), gain)
    if kappa_of(cells) >= GOOD_KAPPA:
        return
    pairs = {old: new for old, new in best_pairs(cells).items() if old not in fixed}
    is_unmatched = of_truth.has_guessed_ids != model.has_guessed_ids
    if pairs and pairs not in tried and (is_unmatched or _is_systematic(pairs, by_sample)):
        text = _as_text(_with_unseen(pairs, predicted, encoding, options))
        yield Alternative(
            kappa_of(renumbered(cells, {}, pairs)),
            "with its classes renumbered",
            f"Renumber the prediction ({text:.30}{'…' if len(text) > 30 else ''})",
            options.as_keywords(renumber=text),
        )


def _with_unseen(
    pairs: dict[int, int], seen: set[int], encoding: SetEncoding, options: SideOptions
) -> dict[int, int]:
    """An id whose place is taken gets a place that was left, so that no two classes merge."""
    ids = encoding.model_classes[model_of(options.role)].ids
    pushed_out = sorted(set(pairs.values()) - pairs.keys())
    left = sorted(pairs.keys() - set(pairs.values()))
    known = seen | set(encoding.pixels.get(options.role) or ids)
    return dict(
        sorted(
            (pairs | {a: b for a, b in zip(pushed_out, left, strict=True) if a in known}).items()
        )
    )


def _as_text(pairs: dict[int, int]) -> str:
    return ",".join(f"{old}:{new}" for old, new in pairs.items())


def _plain_numberings(
    cells: Cells, predicted: set[int], encoding: SetEncoding
) -> Iterator[tuple[str, str, str, dict[int, int], float]]:
    """Each with its cause, label, option, new ids, and the gain in kappa that tells."""
    if len({row for row, _ in cells}) > 2:
        for shift in (1, -1):
            cause = f"with its ids shifted by {shift:+}"
            label = f"Shift the prediction's ids by {shift:+}"
            yield cause, label, f"{shift:+}", {i: i + shift for i in predicted}, _GAIN_OF_A_SHIFT
    # Training often numbers the classes without gaps, where the labels have some.
    real = encoding.truth_classes.ids
    moved = {position: i for position, i in enumerate(real) if position != i}
    has_gaps = len(set(map(sub, moved.values(), moved))) > 1 or 0 not in moved
    if moved and has_gaps and len(real) > 2 and max(predicted, default=0) < len(real):
        cause = "if it numbers the truth's classes without gaps"
        label = "The prediction numbers the classes without gaps"
        yield cause, label, _as_text(moved), moved, _GAIN_WITHOUT_GAPS


def _conventions(
    cells: Cells, truth: Encoding, model: Encoding, options: SideOptions
) -> Iterator[Alternative]:
    """`options` are the truth's."""
    given = options.inputs.classes
    if isinstance(given, str) and CONVENTIONS[given].other_ids and truth.renumbering is None:
        table = {row: CONVENTIONS[given].other_ids.get(row, NO_CLASS) for row, _ in cells}
        found = renumbered(cells, table, {})
        if found.total() >= _LEAST_KEPT * cells.total() and not truth.by_colour:
            yield Alternative(
                kappa_of(found),
                f"if the truth has the other ids of {given}",
                f"The truth has the other ids of {given}, with 0 as void",
                options.as_keywords(renumber=given),
                _GAIN_OF_A_SHIFT,
            )
    if given is not None:
        return
    for name, convention in CONVENTIONS.items():
        tables = [
            _ids_under(convention, name, encoding, {cell[axis] for cell in cells})
            for axis, encoding in enumerate((truth, model))
        ]
        found = renumbered(cells, *tables)
        classes = {row for row, _ in found}
        if any(tables) and found.total() >= _LEAST_KEPT * cells.total() and len(classes) > 2:
            label = f"The classes are {name}'s"
            yield Alternative(
                kappa_of(found), f"as the classes of {name}", label, {"classes": name}
            )


def _ids_under(
    convention: Convention, name: str, encoding: Encoding, ids: set[int]
) -> dict[int, int]:
    """What a side's ids would become; empty if they would stay."""
    if encoding.by_colour:
        colours = table_of(convention.classes, name)
        return {i: colours.get(colour, NO_CLASS) for colour, i in encoding.by_colour}
    # An id just past the classes is too common to tell of one data set.
    if convention.has_other_ids(i for i in ids if i > max(convention.classes.ids) + 1):
        return {i: convention.other_ids.get(i, NO_CLASS) for i in ids}
    return {}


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
        old for old, new in wrong.items() if sum(part[new, old] > 0 for part in by_sample) > 1
    ]
    objects = predicted.keys() - ({0} - wrong.keys())
    is_most = len(wrong) >= 2 and len(wrong) > len(objects) / 2
    is_swap = any(wrong.get(wrong[old]) == old for old in repeated)
    return is_most or is_swap or (len(repeated) > 0 and len(repeated) >= len(objects) / 2)
