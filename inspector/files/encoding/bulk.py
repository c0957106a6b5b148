"""The bulk decides: which family of looks a role's files have, and which files are odd."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from inspector.files.encoding.evidence import Evidence, Look, total

# One role's evidence, by the look of the files that gave it.
ByLook = dict[Look, Evidence]

# Odd files lose their rows if there is one, or they are at most this share, and at least so many
# others agree. More of them are a question.
_ODD_SHARE = 0.05
_LEAST_BULK = 3


@dataclass(frozen=True)
class Family:
    # Looks that speak for it, and looks that only fit in.
    telling: frozenset[Look]
    fitting: frozenset[Look]

    @classmethod
    def of(cls, telling: Iterable[Look], fitting: Iterable[Look] = ()) -> Family:
        return cls(frozenset(telling), frozenset({Look.BLANK, *telling, *fitting}))


@dataclass(frozen=True, eq=False)
class Bulk:
    family: str
    looks: frozenset[Look]
    evidence: Evidence
    by_look: ByLook
    # If too many files are of another kind to be just odd: a sentence that names one.
    dispute: str = ""

    def has(self, *looks: Look) -> bool:
        return any(look in self.by_look for look in looks)

    def files(self, *looks: Look) -> int:
        return count_files(self.by_look, looks)


def count_files(seen: ByLook, looks: Iterable[Look]) -> int:
    return sum(seen[look].files for look in looks if look in seen)


def is_more_than_odd(some: int, among: int) -> bool:
    return some >= 2 or some > among / (_LEAST_BULK + 1)


def commonest_look(seen: ByLook) -> Look:
    telling = [look for look in Look if look in seen and look is not Look.BLANK]
    return max(telling, key=lambda look: seen[look].files, default=Look.BLANK)


def bulk_within(seen: ByLook, family: str, looks: frozenset[Look], dispute: str = "") -> Bulk:
    fitting = {look: evidence for look, evidence in seen.items() if look in looks}
    return Bulk(family, looks, total(fitting.values()), fitting, dispute)


def bulk_of(seen: ByLook, families: Mapping[str, Family], strangers: Iterable[Look]) -> Bulk:
    """The family that most files fit; of equal ones, the first.

    Files with the look of `strangers`, such as photos, are odd however many they are.
    """
    telling = count_files(seen, set(seen) - {Look.BLANK})
    possible = [
        name
        for name, family in families.items()
        if is_more_than_odd(count_files(seen, family.telling), telling)
    ]
    name = max(possible or families, key=lambda name: count_files(seen, families[name].fitting))
    looks = families[name].fitting
    others = [look for look in Look if look in seen and look not in {*looks, *strangers}]
    agreeing = count_files(seen, looks - {Look.BLANK})
    are_odd = agreeing >= _LEAST_BULK and count_files(seen, others) <= max(1, _ODD_SHARE * telling)
    if not others or are_odd:
        return bulk_within(seen, name, looks)
    usual = commonest_look({look: seen[look] for look in seen if look in looks})
    dispute = f"{seen[others[0]].example} holds {others[0].value}, but others {usual.value}"
    return bulk_within(seen, name, looks, dispute)
