"""The doubts that confusion matrices alone can raise, where no pixels are kept."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from inspector.core.sample import NO_CLASS, REST
from inspector.core.words import first_few
from inspector.files.checking import doubts
from inspector.files.checking.agreement import (
    Alternative,
    Cells,
    inverted,
    renumbered,
    summed,
    truth_pixels,
)
from inspector.files.checking.numbering import numberings
from inspector.files.checking.outliers import agreement_of_cells, misread
from inspector.files.encoding.evidence import are_spaced_greys
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.side_options import SideOptions
from inspector.scores.class_totals import kappa_of


def doubts_about(
    by_name: Mapping[str, Cells], encoding: SetEncoding, truth: SideOptions, model: SideOptions
) -> Iterator[str]:
    """Each as a sentence, with the option that would mend it."""
    void = dict.fromkeys(encoding.classes.void, NO_CLASS)
    by_name = {name: renumbered(cells, void, void) for name, cells in by_name.items()}
    of_the_set = list(_about_the_set(list(by_name.values()), encoding, truth, model))
    if of_the_set:
        yield from of_the_set
        return
    agreements = {name: agreement_of_cells(cells) for name, cells in by_name.items()}
    odd = misread({name: a._replace(file="it") for name, a in agreements.items() if a})
    if odd:
        cause = next(iter(odd.values()))
        yield f"The prediction of {first_few(list(odd))} may be misread: {cause}."


def notices_about_255(cells: Cells, encoding: SetEncoding, truth: SideOptions) -> Iterator[str]:
    """Where the whole set would have shown that 255 is not void."""
    if 255 not in encoding.classes.void:
        return
    if {column for _, column in cells} - {0} == {255}:
        yield 'The prediction has only 0 and 255. If it is a mask, give `prediction_kind="mask"`.'
    elif are_spaced_greys({row for row, _ in cells} | {255}) and 255 not in truth.inputs.ignore:
        yield "255 is taken for void. If it is a class like the other greys, list it in `classes`."


def _about_the_set(
    by_sample: list[Cells], encoding: SetEncoding, truth: SideOptions, model: SideOptions
) -> Iterator[str]:
    cells = summed(by_sample)
    real = truth_pixels(cells)
    predicted = {column for _, column in cells}
    if real.keys() == {0} and encoding.by_role["truth"].kind == "labels" and predicted - {0, REST}:
        yield 'The truth has only class 0. If 255 is its foreground, give `truth_kind="mask"`.'
    if len(real) < 2:
        return
    classes = replace(encoding.classes, ids=tuple(sorted(real)))
    encoding = replace(encoding, truth_classes=classes, pixels={})
    alternatives: list[Alternative] = []
    if len(real.keys() | predicted - {NO_CLASS}) == 2:
        alternatives += inverted(cells, min(real), truth, model)
    elif encoding.by_role[model.role].has_ids:
        alternatives += numberings(by_sample, encoding, truth, model)
    kappa = kappa_of(cells)
    if better := doubts.better_than(kappa, alternatives):
        answer = ", ".join(f"`{key}={value!r}`" for key, value in (better[0].answer or {}).items())
        yield f"{doubts.doubt('The prediction', kappa, better[0])} If that is so, give {answer}."
    elif (class_id := doubts.probable_void(encoding, real, predicted, kappa)) is not None:
        yield (
            f"The truth has {classes.name(class_id)}, which alone is never predicted. If it is "
            f"void, give `ignore={class_id}`."
        )
