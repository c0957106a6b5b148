"""The majority decides: which family of patterns a role's files have, and which files are odd."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from inspector.files.encoding.evidence import Evidence, FileEvidence, ValuePattern, total
from inspector.files.sources import Role

# One role's evidence, by the pattern of the files that gave it.
ByPattern = dict[ValuePattern, Evidence]

# Odd files are reported and not scored if there is one, or they are at most this share,
# and at least so many others agree. More of them are a question.
_ODD_SHARE = 0.05
_LEAST_MAJORITY = 3


@dataclass(frozen=True)
class Family:
    # Patterns that speak for it, and patterns that only fit in.
    telling: frozenset[ValuePattern]
    fitting: frozenset[ValuePattern]

    @classmethod
    def of(cls, telling: Iterable[ValuePattern], fitting: Iterable[ValuePattern] = ()) -> Family:
        return cls(frozenset(telling), frozenset({ValuePattern.BLANK, *telling, *fitting}))


@dataclass(frozen=True, eq=False)
class Majority:
    family: str
    patterns: frozenset[ValuePattern]
    evidence: Evidence
    by_pattern: ByPattern
    # If too many files are of another kind to be just odd: a sentence that names one.
    dispute: str = ""

    def has(self, *patterns: ValuePattern) -> bool:
        return any(pattern in self.by_pattern for pattern in patterns)

    def files(self, *patterns: ValuePattern) -> int:
        return count_files(self.by_pattern, patterns)


def count_files(seen: ByPattern, patterns: Iterable[ValuePattern]) -> int:
    return sum(seen[pattern].files for pattern in patterns if pattern in seen)


def is_more_than_odd(some: int, among: int) -> bool:
    return some >= 2 or some > among / (_LEAST_MAJORITY + 1)


def add_files(seen: dict[Role, ByPattern], files: Mapping[Role, FileEvidence]) -> None:
    """Adds one sample's evidence to that of each role."""
    for role, file in files.items():
        seen[role].setdefault(file.pattern, Evidence()).add(file.evidence)


def commonest_pattern(seen: ByPattern) -> ValuePattern:
    telling = [
        pattern for pattern in ValuePattern if pattern in seen and pattern is not ValuePattern.BLANK
    ]
    return max(telling, key=lambda pattern: seen[pattern].files, default=ValuePattern.BLANK)


def majority_within(
    seen: ByPattern, family: str, patterns: frozenset[ValuePattern], dispute: str = ""
) -> Majority:
    fitting = {pattern: evidence for pattern, evidence in seen.items() if pattern in patterns}
    return Majority(family, patterns, total(fitting.values()), fitting, dispute)


def shapes_majority(seen: ByPattern) -> Majority | None:
    """Where most files hold polygons or run lengths."""
    if commonest_pattern(seen) is not ValuePattern.SHAPES:
        return None
    return majority_within(seen, "shapes", frozenset([ValuePattern.SHAPES]))


def majority_of(
    seen: ByPattern, families: Mapping[str, Family], outliers: Iterable[ValuePattern]
) -> Majority:
    """The family that most files fit; of equal ones, the first.

    Files with a pattern of `outliers`, such as photos, are odd however many they are.
    """
    telling = count_files(seen, set(seen) - {ValuePattern.BLANK})
    possible = [
        name
        for name, family in families.items()
        if is_more_than_odd(count_files(seen, family.telling), telling)
    ]
    name = max(possible or families, key=lambda name: count_files(seen, families[name].fitting))
    patterns = families[name].fitting
    others = [
        pattern
        for pattern in ValuePattern
        if pattern in seen and pattern not in {*patterns, *outliers}
    ]
    agreeing = count_files(seen, patterns - {ValuePattern.BLANK})
    are_odd = agreeing >= _LEAST_MAJORITY and count_files(seen, others) <= max(
        1, _ODD_SHARE * telling
    )
    if not others or are_odd:
        return majority_within(seen, name, patterns)
    usual = commonest_pattern({pattern: seen[pattern] for pattern in seen if pattern in patterns})
    dispute = f"{seen[others[0]].example} holds {others[0].value}, but others {usual.value}"
    return majority_within(seen, name, patterns, dispute)
