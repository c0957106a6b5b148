"""When a trial is reason to stop and ask."""

import logging
import re
from collections.abc import Iterator
from typing import Protocol

from inspector.core.errors import InputError
from inspector.files.checking.agreement import Alternative, is_far_better
from inspector.files.encoding.inference import SetEncoding
from inspector.files.side_options import Answer, SideOptions, question

_log = logging.getLogger(__name__)

_AS_IS: dict[str, Answer] = {"Score it as it is": {"as_is": True}}
# Above this kappa no other reading can be far better; below the next a model is merely poor.
GOOD_KAPPA = 0.88
_POOR_KAPPA = 0.2
# Alternatives this close to the best keep their order, which is the plainest first.
_AS_GOOD = 0.03
_MOST_ALTERNATIVES = 4
_VOID_LIKE = re.compile(
    "(?i)unlab|void|ignor|unknown|undefined|no.?data|none|other|background|^#|^class "
)


class Trial(Protocol):
    @property
    def kappa(self) -> float: ...

    @property
    def example(self) -> str: ...

    @property
    def has_many_classes(self) -> bool: ...

    def alternatives(self) -> Iterator[Alternative]: ...


def better_readings(trial: Trial, is_unmatched: bool = False) -> list[Alternative]:
    """The likeliest first. Where the two sides' ids are unrelated, any gain counts."""
    if trial.kappa >= GOOD_KAPPA:
        return []
    found = []
    for other in trial.alternatives():
        _log.debug("Kappa is %.2f as read, and %.2f %s", trial.kappa, other.kappa, other.cause)
        is_enough = other.kappa - trial.kappa > (0 if is_unmatched else other.telling_gain)
        is_better = is_enough or is_far_better(other.kappa, trial.kappa)
        if other.answer and is_better:
            found.append(other)
    best = max((other.kappa for other in found), default=0)
    found = [other for other in found if not is_far_better(best, other.kappa)]
    return sorted(found, key=lambda other: -min(other.kappa, best - _AS_GOOD))[:_MOST_ALTERNATIVES]


def ask_about_readings(trial: Trial, better: list[Alternative]) -> InputError:
    return question(
        f"{trial.example} agrees with the other side far better {better[0].cause} (Cohen's kappa "
        f"{better[0].kappa:.2f}, against {trial.kappa:.2f} as read).",
        {other.label: other.answer for other in better} | _AS_IS,
    )


def ask_about_unmatched_colours(name: str, better: list[Alternative]) -> InputError:
    return question(
        f"{name} and the other side have their classes as colours and as numbers; match them with "
        "a `classes` file, or by how they agree.",
        {other.label: other.answer for other in better}
        | {"Number the colours from dark to bright": {"as_is": True}},
    )


def probable_void(encoding: SetEncoding, predicted: set[int], kappa: float) -> int | None:
    """The one class of the truth that is never predicted, if it is black, the first or the last."""
    classes = encoding.classes
    real = sorted(encoding.pixels["truth"].keys() - classes.void - encoding.lone)
    absent = set(real) - predicted
    if encoding.by_role["truth"].kind != "labels" or len(real) < 3 or len(absent) != 1:
        return None
    [class_id] = absent
    is_black = classes.colours.get(class_id) == (0, 0, 0)
    # Painted classes have no order but one that a list gives them.
    has_order = not encoding.by_role["truth"].has_guessed_ids
    is_placed_so = is_black or (has_order and class_id in (real[0], real[-1]))
    is_named_so = _VOID_LIKE.search(classes.name(class_id))
    return class_id if is_placed_so and is_named_so and kappa >= _POOR_KAPPA else None


def ask_about_void(
    name: str, class_id: int, encoding: SetEncoding, truth: SideOptions
) -> InputError:
    class_name = encoding.classes.name(class_id)
    # `ignore` is in the truth's own values.
    renumbering = encoding.by_role["truth"].renumbering
    stored = renumbering.reverse(class_id) if renumbering else class_id
    return question(
        f"The truth has {class_name}, which alone is never predicted (as in {name}), so it may be "
        f"void; say so with `ignore={stored}`.",
        {f"Do not score {class_name}: it is void": {"ignore": [*truth.inputs.ignore, stored]}}
        | _AS_IS,
    )
