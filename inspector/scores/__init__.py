"""One module for each score: its values, its layer, and how it pools over a data set."""

from collections.abc import Iterable

from inspector.core.errors import InputError
from inspector.core.metric import Metric, Score
from inspector.core.options import to_list
from inspector.scores import apls, betti, completeness, connectivity, pixels, topo, weighted_roc

_LIST = (
    pixels.SCORE,
    completeness.SCORE,
    connectivity.SCORE,
    apls.SCORE,
    weighted_roc.SCORE,
    topo.SCORE,
    betti.SCORE,
)

SCORES: dict[str, Score] = {score.key: score for score in _LIST}
METRICS: dict[str, Metric] = {value.name: value for score in _LIST for value in score.metrics}


def names_of(scores: Iterable[Score]) -> tuple[str, ...]:
    return tuple(value.name for score in scores for value in score.metrics)


def select(wanted: str | Iterable[str] | None = None) -> tuple[str, ...]:
    """Metric names, from names of values or of cards, `default` and `all`."""
    groups = {key: names_of([score]) for key, score in SCORES.items()}
    groups |= {name: (name,) for name in METRICS}
    groups |= {"all": tuple(METRICS), "default": names_of(s for s in _LIST if not s.optional)}
    names: list[str] = []
    for word in to_list(wanted or "default"):
        if str(word).lower() not in groups:
            raise InputError(f"There is no score {word!r}; choose from {', '.join(groups)}.")
        names += groups[word.lower()]
    return tuple(dict.fromkeys(names))
