"""When a trial is reason to stop and ask."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from typing import TypeVar

from inspector.files.checking.agreement import (
    GOOD_KAPPA,
    Alternative,
    is_far_better,
    summed,
    truth_pixels,
)
from inspector.files.checking.alternatives import Trial
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.side_options import Answer, SideOptions, question
from inspector.files.sources import Role

_log = logging.getLogger(__name__)

T = TypeVar("T")

_AS_IS: dict[str, Answer] = {"Score it as it is": {"as_is": True}}
# Below this kappa a model is merely poor.
_POOR_KAPPA = 0.2
# Answers this close to the best keep their order, which is the plainest first.
_AS_GOOD = 0.03
_MOST_ALTERNATIVES = 4
# A class that is never predicted may be void if it holds this share of the truth.
_LEAST_VOID_SHARE = 0.01
_VOID_LIKE = re.compile(
    "(?i)unlab|void|ignor|unknown|undefined|no.?data|none|other|background|^#|^class "
)


def by_agreement(answers: list[T], kappa: Callable[[T], float]) -> list[T]:
    best = max(map(kappa, answers), default=0)
    return sorted(answers, key=lambda answer: -min(kappa(answer), best - _AS_GOOD))


def better_than(
    kappa: float, alternatives: Iterable[Alternative], any_gain: bool = False
) -> list[Alternative]:
    """The alternatives that are reason to doubt a reading of this kappa, the likeliest first."""
    if kappa >= GOOD_KAPPA and not any_gain:
        alternatives = (other for other in alternatives if other.is_telling)
    found = []
    for other in alternatives:
        _log.debug("Kappa is %.2f as read, and %.2f %s", kappa, other.kappa, other.cause)
        is_enough = other.kappa - kappa > (0 if any_gain else other.telling_gain)
        if other.answer and (is_enough or is_far_better(other.kappa, kappa)):
            found.append(other)
    best = max((other.kappa for other in found), default=0)
    found = [other for other in found if not is_far_better(best, other.kappa)]
    return by_agreement(found, lambda other: other.kappa)[:_MOST_ALTERNATIVES]


def better_readings(trial: Trial) -> list[Alternative]:
    """Where the two sides' ids are unrelated, any gain counts."""
    if trial.kappa >= GOOD_KAPPA and not trial.has_many_classes:
        return []
    alternatives = trial.alternatives() if trial.kappa < GOOD_KAPPA else trial.other_numberings()
    return better_than(trial.kappa, alternatives, has_unmatched_colours(trial))


def has_unmatched_colours(trial: Trial) -> bool:
    """One side's colours are numbered only from dark to bright, and the other has real ids."""
    model = trial.of_model
    is_one_guessed = trial.encoding.by_role["truth"].has_guessed_ids != model.has_guessed_ids
    is_open = bool(trial.pairs) and not trial.sides[trial.role].renumber
    return trial.has_many_classes and is_one_guessed and is_open


def check_trial(trial: Trial, better: list[Alternative]) -> None:
    """Raises the question, if there is one; `better` is the trial's `better_readings`."""
    choices = {other.label: other.answer for other in better}
    if has_unmatched_colours(trial):
        raise question(
            f"{trial.example} and the other side have their classes as colours and as numbers; "
            "match them with a `classes` file, or by how they agree.",
            choices | {"Number the colours from dark to bright": {"as_is": True}},
        )
    if better:
        message = doubt(trial.example, trial.kappa, better[0])
        sides = trial.encoding.by_role["truth"], trial.of_model
        has_names = any(label.name for side in sides for label, _ in side.by_label or ())
        if has_names and trial.has_many_classes and trial.sides["truth"].inputs.classes is None:
            message += " A list of `classes` would give each name its id."
        raise question(message, choices | _AS_IS)


def doubt(name: str, kappa: float, better: Alternative) -> str:
    return (
        f"{name} agrees with the other side far better {better.cause} (Cohen's kappa "
        f"{better.kappa:.2f}, against {kappa:.2f} as read)."
    )


def check_void(
    encoding: SetEncoding, trials: dict[Role, Trial], truth: SideOptions, complete: Container[Role]
) -> None:
    """Asks about a class that no model predicts. The `complete` models have every sample."""
    of_many = [trial for trial in trials.values() if trial.has_many_classes and trial.pairs]
    absent = set()
    for trial in of_many:
        real = encoding.pixels["truth"]
        predicted = set(encoding.pixels.get(trial.role, ()))
        if not predicted or trial.role not in complete:
            cells = summed(trial.by_sample)
            real = truth_pixels(cells)
            predicted |= {column for _, column in cells}
        absent.add(probable_void(encoding, real, predicted, trial.kappa))
    if len(absent) != 1 or (class_id := absent.pop()) is None:
        return
    class_name = encoding.classes.name(class_id)
    # `ignore` is in the truth's own values.
    renumbering = encoding.by_role["truth"].renumbering
    stored = renumbering.reverse(class_id) if renumbering else class_id
    raise question(
        f"The truth has {class_name}, which alone is never predicted (as in {of_many[0].example}), "
        f"so it may be void; say so with `ignore={stored}`.",
        {f"Do not score {class_name}: it is void": {"ignore": [*truth.inputs.ignore, stored]}}
        | _AS_IS,
    )


def probable_void(
    encoding: SetEncoding, pixels: Counter[int], predicted: set[int], kappa: float
) -> int | None:
    """The one class of the truth that is never predicted, if it is black, the first or the last."""
    classes = encoding.truth_classes
    truth = encoding.by_role["truth"]
    if classes.may_overlap:
        return None
    real = sorted(pixels.keys() - classes.void - encoding.lone)
    absent = set(real) - predicted
    if truth.kind != "labels" or truth.is_of_shapes or len(real) < 3 or len(absent) != 1:
        return None
    [class_id] = absent
    is_black = classes.colours.get(class_id) == (0, 0, 0)
    # Painted classes have no order but one that a list gives them.
    is_placed_so = is_black or (not truth.has_guessed_ids and class_id in (real[0], real[-1]))
    is_named_so = _VOID_LIKE.search(classes.name(class_id))
    is_large = pixels[class_id] >= _LEAST_VOID_SHARE * pixels.total()
    return class_id if is_placed_so and is_named_so and is_large and kappa >= _POOR_KAPPA else None
