"""Notices about a prediction that is scored as given, but may not be what was meant."""

from collections import Counter

from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import Encoding, are_spaced_greys


def suspicions(
    role: str,
    by_role: dict[str, Encoding],
    pixels: dict[str, Counter[int]],
    seen: dict[str, Evidence],
    void: set[int],
) -> list[str]:
    encoding = by_role[role]
    truth = by_role["truth"]
    who = "prediction" if len(by_role) == 2 else role
    real, given = (set(pixels[side]) - void for side in ("truth", role))
    if truth.kind == "labels" and encoding.planes > 2:
        found = [_missing_planes(who, real, encoding)]
    elif encoding.kind == truth.kind == "labels" and len(real | given) > 2:
        found = [_other_ids(who, real, given)]
    else:
        shares = (_front_share(by_role[s], seen[s], pixels[s], void) for s in ("truth", role))
        found = [_inverted(who, *shares), _faint(who, encoding, seen[role])]
    return [f"{suspicion}; scored as given." for suspicion in found if suspicion]


def _missing_planes(who: str, real: set[int], encoding: Encoding) -> str | None:
    lacking = real - set(encoding.plane_ids or range(encoding.planes))
    if not lacking:
        return None
    return f"The {who} has no plane for class {min(lacking)}, so its ids may be shifted"


def _other_ids(who: str, real: set[int], given: set[int]) -> str | None:
    if any({i + shift for i in real} == given for shift in (1, -1)):
        return f"The {who}'s ids look shifted by one from the truth's"
    if min(len(real), len(given)) >= 4 and 2 * len(real & given) < len(real | given):
        return f"The ids of truth and {who} barely overlap, as label ids and train ids do"
    if are_spaced_greys(real) and given - real:
        return f"The {who} has the grey {min(given - real)}, which the truth does not"
    if real - {0} and given - {0} and not (real & given) - {0}:
        return f"The ids of truth and {who} barely overlap: they share no class in front"
    return None


def _front_share(
    encoding: Encoding, seen: Evidence, pixels: Counter[int], void: set[int]
) -> float | None:
    if seen.tally["seen"]:
        return seen.tally["front"] / seen.tally["seen"]
    if encoding.by_colour == () or encoding.planes > 1:
        return None
    counts = {v: n for v, n in pixels.items() if encoding.kind != "labels" or v not in void}
    if not counts or "countless" in seen.traits:
        return None
    split = encoding.scales[1] / 2 if encoding.kind == "probability" else encoding.split
    return sum(n for value, n in counts.items() if value > split) / sum(counts.values())


def _inverted(who: str, real: float | None, given: float | None) -> str | None:
    if real is None or given is None or not (0 < real < 1 and 0 < given < 1):
        return None
    if abs(real + given - 1) < 0.15 and abs(real - given) > 0.3:
        return f"The {who} looks inverted ({given:.0%} in front, the truth {real:.0%})"
    return None


def _faint(who: str, encoding: Encoding, seen: Evidence) -> str | None:
    """Percentages and 12-bit values would pass for a model that finds nothing."""
    peak = max(seen.values, default=0)
    scale = encoding.scales[1]
    if encoding.kind != "probability" or seen.has_fractions or not 0 < peak < scale / 2:
        return None
    return f"The {who} peaks at {peak} of {scale}, so it may be on another scale"
