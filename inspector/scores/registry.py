"""Every score. One that is listed here has its card, layer, curve, column and name everywhere."""

from collections.abc import Iterable

from inspector.core.errors import InputError
from inspector.core.metric import ALIASES, Metric, Score
from inspector.core.options import to_list
from inspector.core.sample import Classes
from inspector.scores import (
    agreement,
    apls,
    betti,
    betti_matching,
    completeness,
    connectivity,
    error_kinds,
    outlines,
    pixels,
    ranking,
    topo,
    weighted_roc,
)

_IN_ORDER = (
    pixels.SCORE,
    completeness.SCORE,
    connectivity.SCORE,
    apls.SCORE,
    weighted_roc.SCORE,
    topo.SCORE,
    betti.SCORE,
    error_kinds.SCORE,
    outlines.SCORE,
    ranking.SCORE,
    betti_matching.SCORE,
    agreement.SCORE,
)

SCORES: dict[str, Score] = {score.key: score for score in _IN_ORDER}
METRICS: dict[str, Metric] = {m.name: m for score in _IN_ORDER for m in score.metrics}


def names_of(scores: Iterable[Score]) -> tuple[str, ...]:
    return tuple(metric.name for score in scores for metric in score.metrics)


def select(wanted: str | Iterable[str] | None = None, subject: str = "") -> tuple[str, ...]:
    """Metrics' names, from the names of metrics or of cards, `default` and `all`."""
    groups = {key: names_of([score]) for key, score in SCORES.items()}
    groups |= {name: (name,) for name in METRICS}
    groups |= {alias: (name,) for alias, name in ALIASES.items()}
    groups["all"] = tuple(METRICS)
    groups["default"] = names_of(
        score
        for score in SCORES.values()
        if not score.optional or (subject and score.subject == subject)
    )
    names: list[str] = []
    for word in to_list(wanted or "default"):
        if str(word).lower() not in groups:
            raise InputError(f"There is no score {word!r}; choose from {', '.join(groups)}.")
        names += groups[word.lower()]
    return tuple(dict.fromkeys(names))


def leading_names(subject: str, classes: Classes) -> tuple[str, ...]:
    """The metrics that tell most of a set; the last, most of all."""
    if subject == "lines":
        return "iou", "apls"
    return ("miou",) if classes.are_many else ("iou",)


def main_names(names: Iterable[str]) -> list[str]:
    """The metrics that were asked for; of a whole card, its headline and what papers print."""
    names = list(names)
    whole_cards = [score for score in SCORES.values() if set(names_of([score])) <= set(names)]
    minor = {
        m.name
        for score in whole_cards
        for m in score.metrics
        if m.cause or not (m.in_papers or m is score.headline)
    }
    return [name for name in names if name not in minor]
