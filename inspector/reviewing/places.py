"""Suspect places with their verdicts, and the order to look at them in."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from inspector.diagnosis.suspects import SuspectPlace
from inspector.files.encoding.encode import class_of
from inspector.files.encoding.kinds import SetEncoding
from inspector.reviewing.changes import Verdict

# In pixels. A verdict still holds for a place that another prediction has moved a little.
_SAME_PLACE = 8
# A place counts less by this power of its rank within its kind.
_TURN_TAKING = 0.08
# A kind starts as if it had had so many verdicts, half of them "label wrong".
_VERDICTS_TO_START_WITH = 16

OPEN = "open"
DISAGREEMENT = "disagreement"

Judged = Mapping[SuspectPlace, Sequence[Verdict]]


def with_verdicts(
    name: str, found: Iterable[SuspectPlace], verdicts: Iterable[Verdict], encoding: SetEncoding
) -> dict[SuspectPlace, list[Verdict]]:
    """One sample's places. A verdict that is about none of those found is a place of its own."""
    places: dict[SuspectPlace, list[Verdict]] = {place: [] for place in found}
    for verdict in verdicts:
        alike = (place for place in places if place.kind == verdict.kind)
        place = min(
            alike, key=lambda candidate: math.dist(candidate.place, verdict.place), default=None
        )
        if place is None or math.dist(place.place, verdict.place) > _SAME_PLACE:
            class_id = class_of(verdict.label, encoding) or 0
            text = verdict.text or f"Marked as {verdict.kind}."
            place = SuspectPlace(
                name, class_id, verdict.kind, verdict.place, verdict.reach, 1, text
            )
        places.setdefault(place, []).append(verdict)
    return places


def status_of(verdicts: Sequence[Verdict]) -> str:
    """The one verdict that all give, or `OPEN` or `DISAGREEMENT`."""
    given = {verdict.verdict for verdict in verdicts if verdict.verdict}
    return DISAGREEMENT if len(given) > 1 else given.pop() if given else OPEN


def likeliest_first(places: Iterable[SuspectPlace], judged: Judged) -> list[SuspectPlace]:
    """Kinds take turns, and one whose places have proved to be label faults comes sooner."""
    outcomes = Counter(
        (place.kind, status_of(verdicts)) for place, verdicts in judged.items() if verdicts
    )

    def trust(kind: str) -> float:
        right = outcomes[kind, "label wrong"]
        wrong = outcomes[kind, "model wrong"] + outcomes[kind, "nothing wrong"]
        return (right + _VERDICTS_TO_START_WITH / 2) / (right + wrong + _VERDICTS_TO_START_WITH)

    ranks: Counter[str] = Counter()
    merits = {}
    for place in sorted(places, key=lambda place: -place.strength):
        merits[place] = trust(place.kind) * place.strength / (1 + ranks[place.kind]) ** _TURN_TAKING
        ranks[place.kind] += 1
    return sorted(merits, key=lambda place: -merits[place])
