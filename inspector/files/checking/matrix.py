"""The doubts that confusion matrices alone can raise, where no pixels are kept."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from inspector.core.sample import NO_CLASS, REST
from inspector.files.checking import doubts
from inspector.files.checking.agreement import Alternative, Cells, inverted, renumbered, summed
from inspector.files.checking.numbering import numberings
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.side_options import SideOptions
from inspector.scores.class_totals import kappa_of


def doubts_about(
    by_sample: list[Cells], encoding: SetEncoding, truth: SideOptions, model: SideOptions
) -> Iterator[str]:
    """Each as a sentence, with the option that would mend it."""
    void = dict.fromkeys(encoding.classes.void, NO_CLASS)
    by_sample = [renumbered(cells, void, void) for cells in by_sample]
    cells = summed(by_sample)
    real: Counter[int] = Counter()
    for (row, _), count in cells.items():
        real[row] += count
    predicted = {column for _, column in cells}
    if real.keys() == {0} and encoding.by_role["truth"].kind == "labels" and predicted - {0, REST}:
        yield 'The truth has only class 0. If 255 is its foreground, give `truth_kind="mask"`.'
    if len(real) < 2:
        return
    classes = replace(encoding.classes, ids=tuple(sorted(real)))
    encoding = replace(encoding, truth_classes=classes, pixels={"truth": real})
    alternatives: list[Alternative] = []
    if len(real.keys() | predicted - {NO_CLASS}) == 2:
        alternatives += inverted(cells, min(real), truth, model)
    elif encoding.by_role[model.role].has_ids:
        alternatives += numberings(by_sample, encoding, truth, model)
    kappa = kappa_of(cells)
    if better := doubts.better_than(kappa, alternatives):
        answer = ", ".join(f"`{key}={value!r}`" for key, value in (better[0].answer or {}).items())
        yield f"{doubts.doubt('The prediction', kappa, better[0])} If that is so, give {answer}."
    elif (class_id := doubts.probable_void(encoding, predicted, kappa)) is not None:
        yield (
            f"The truth has {classes.name(class_id)}, which alone is never predicted. If it is "
            f"void, give `ignore={class_id}`."
        )
