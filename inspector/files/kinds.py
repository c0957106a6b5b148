"""Whether one role's files hold a mask, labels, probabilities or logits."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

from inspector.core.errors import AmbiguousInput
from inspector.core.options import flag
from inspector.files.content import Form
from inspector.files.evidence import Evidence


@dataclass(frozen=True)
class Code:
    """How to turn one role's values into classes or probabilities."""

    kind: str
    words: str = field(compare=False)
    # A mask's foreground is above this; for colours, by brightness.
    split: float = 0
    # What stands for probability 1 in files of fractions, and in files of whole numbers.
    scales: tuple[float, float] = (1, 255)
    # Class ids by packed colour, where colours rather than numbers tell the classes.
    by_colour: tuple[tuple[int, int], ...] | None = None
    # The class of a mask or a single probability. None: the focus class.
    front: int | None = 1
    # The class of each plane of scores, where it is not the plane's number.
    plane_ids: tuple[int, ...] | None = None
    # The value that a mask's foreground is written with.
    peak: float = field(default=255, compare=False)


_CHOICES = {
    "mask": "A two-class mask",
    "labels": "Class ids",
    "probability": "Probabilities",
    "logits": "Logits",
}


def ask(role: str, name: str, cause: str, *kinds: str) -> AmbiguousInput:
    option = f"{role}_kind"
    return AmbiguousInput(
        f"{name} {cause}; say what it is with {flag(option)} {' or '.join(kinds)}.",
        {_CHOICES[kind]: {option: kind} for kind in kinds},
    )


def ask_for_channels(name: str, roles: list[str], count: int = 3) -> AmbiguousInput:
    options = [f"{role}_channel" for role in roles]
    labels = ["red (0)", "green (1)", "blue (2)"] if count == 3 else range(min(count, 12))
    return AmbiguousInput(
        f"{name} holds different maps in its {count} channels; choose one with "
        "--truth-channel and --prediction-channel, which count from 0 (R 0, G 1, B 2).",
        {f"Channel {label}": dict.fromkeys(options, i) for i, label in enumerate(labels)},
    )


def is_mostly_packed(seen: Evidence) -> bool:
    """A stray photo among masks fails alone; it does not put the whole set in doubt."""
    return 2 * seen.tally[Form.PACKED] > seen.tally["files"]


def are_spaced_greys(values: set[int]) -> bool:
    steps = [b - a for a, b in pairwise(sorted(values))]
    return len(steps) > 1 and min(steps) >= 8 and max(steps) - min(steps) <= 2


def _is_clean_mask(values: set[int]) -> bool:
    return any(values <= {0, top} for top in (1, 255, 65535))


def _is_two_tone(values: set[int]) -> bool:
    """Nearly black and nearly white, as a GIF's palette often has them."""
    return len(values) == 2 and 0 < min(values) <= 4 and 250 <= max(values) < 255


def _mask(values: set[int]) -> Code:
    return Code("mask", f"0/{max(values | {1})} mask", peak=max(values - {0}, default=255))


def _split_mask(peak: float) -> Code:
    return Code("mask", f"mask, split at {peak / 2:g}", split=peak / 2, peak=peak)


def _check_one_convention(seen: Evidence, values: set[int], role: str) -> None:
    tops = values - {0}
    if len(tops) > 1 and tops <= {1, 255, 65535} and "1 and 255" not in seen.traits:
        ways = " and others ".join(f"0/{top}" for top in sorted(tops))
        raise ask(role, f"Beside {seen.example},", f"some files are {ways}", "mask", "labels")


def truth_code(seen: Evidence, kind: str | None, ignore: int | None) -> Code:
    values = set(seen.values) - {ignore}
    peak = max(seen.high, max(values, default=0))
    if kind == "logits":
        return Code("mask", "logits, split at 0")
    if kind == "probability":
        return _split_mask(1 if peak <= 1.25 else 255 if peak <= 255 else 65535)
    if kind == "labels" or seen.colours:
        return Code("labels", "class ids")
    is_lossy = "lossy" in seen.traits
    is_soft = is_lossy or seen.has_fractions or _looks_smoothed(seen, values)
    if kind == "mask":
        is_grey = peak >= 128 and (len(values) > 16 or "countless" in seen.traits)
        return _split_mask(peak) if is_soft or is_grey else Code("mask", "mask, all but 0 in front")
    if Form.PALETTE in seen.traits and values != {0, 255}:
        _check_one_convention(seen, values if Form.INTEGERS in seen.traits else set(), "truth")
        return Code("labels", "palette of classes")
    if _is_clean_mask(values) and not seen.has_fractions:
        return _mask(values)
    if not is_soft:
        _check_one_convention(seen, values, "truth")
    has_broad_middle = seen.tally["broad middle"] > 0.1 * seen.tally["bright"]
    if "countless" in seen.traits or (is_soft and (has_broad_middle or seen.low < -0.25)):
        name = seen.traits.get("lossy", seen.example)
        raise ask("truth", name, "has broad areas of middle grey", "mask", "labels")
    if is_soft:
        return _split_mask(peak)
    return Code("labels", "greys as classes" if are_spaced_greys(values) else "class ids")


def _looks_smoothed(seen: Evidence, values: set[int]) -> bool:
    """Whether the values between 0 and a high peak are a mask's soft edges or its noise."""
    peak = max(values, default=0)
    if peak < 128 or Form.PALETTE in seen.traits or min(values) < 0:
        return False
    if _is_two_tone(values):
        return True
    middle, level = seen.tally["middle"], peak // 255 + 1
    # Class ids fill no range of 200 greys in a row, and cluster at one end only.
    fills_range = peak <= 255 and len(values) > 200
    at_both_ends = all(values & set(range(a + 1, a + 3 * level)) for a in (0, peak - 3 * level))
    is_thin = seen.tally["broad middle"] <= 0.1 * middle
    is_fringe = middle > 0 and is_thin and 2 * seen.tally["fringe"] > middle
    return (
        is_fringe
        or (is_thin and at_both_ends)
        or (fills_range and 4 * seen.tally["fringe"] > middle)
    )


def prediction_code(seen: Evidence, kind: str | None, truth: Code, truth_ids: set[int]) -> Code:
    """`truth_ids` are the truth's classes, without void."""
    values = set(seen.values)
    peak, fronts = max(values, default=0), truth_ids - {0}
    if kind == "logits":
        return _logits(seen)
    if kind == "probability" or (kind is None and (seen.has_fractions or seen.planes > 1)):
        return _soft(seen, peak, is_forced=kind is not None)
    if kind == "labels" or seen.colours:
        return Code("labels", "class ids")
    if kind == "mask":
        is_soft = peak >= 128 and (
            len(values) > 16 or "lossy" in seen.traits or _is_two_tone(values)
        )
        if is_soft or seen.has_fractions:
            return _split_mask(max(peak, seen.high))
        return Code("mask", "mask, all but 0 in front")

    labels = Code("labels", "palette of classes" if Form.PALETTE in seen.traits else "class ids")
    if truth.kind == "labels" and values <= truth_ids:
        return labels
    if _is_clean_mask(values) or _is_two_tone(values):
        return _hard(seen, values, fronts) or labels
    if Form.PALETTE in seen.traits:
        return labels
    if len(fronts) <= 1 and values - {0} == {1, 255} and "lossy" not in seen.traits:
        if truth.kind == "labels" and "1 and 255" in seen.traits:
            return labels
        raise ask("prediction", seen.example, "holds only 0, 1 and 255", "mask", "labels")
    # One tile of a many-class set may have one class in front, and a few high ids predicted.
    few_ids = truth.kind == "labels" and 1 < max(fronts, default=0) < 128 and len(values) <= 16
    is_soft = min(values) >= 0 and ("lossy" in seen.traits or (peak >= 32 and not few_ids))
    if len(fronts) <= 1 and is_soft:
        return _soft(seen, peak)
    if truth.kind != "labels":
        cause = f"holds whole numbers from {min(values)} to {peak}, but the truth is a mask"
        raise ask("prediction", seen.example, cause, "probability", "labels", "mask")
    ids = values if are_spaced_greys(values) else values - {255, -1}
    beyond = [value for value in ids if value > max(truth_ids, default=0)]
    if is_soft and ("lossy" in seen.traits or (max(ids) >= 32 and 2 * len(beyond) > len(ids))):
        cause = (
            f"holds values up to {peak} that are not the truth's ids, and no --classes file gives "
            "them as colours"
        )
        raise ask("prediction", seen.example, cause, "probability", "labels")
    return labels


def _hard(seen: Evidence, values: set[int], fronts: set[int]) -> Code | None:
    """The mask that a two-valued prediction is, or None where its values are ids."""
    peak = max(values, default=0)
    if len(fronts) <= 1 and (peak != 1 or not 1 < max(fronts, default=0) < 32):
        return _split_mask(peak) if _is_two_tone(values) else _mask(values)
    if peak <= 1 and len(fronts) > 1:
        return None
    cause = f"holds only 0 and {peak}, but the truth has other classes"
    raise ask("prediction", seen.example, cause, "mask", "labels")


def _logits(seen: Evidence) -> Code:
    return Code("logits", "logits, through " + ("softmax" if seen.planes > 1 else "a sigmoid"))


def _soft(seen: Evidence, peak: int, is_forced: bool = False) -> Code:
    low = min(seen.low, min(seen.values, default=0))
    if low < -0.25 and not is_forced:
        return _logits(seen)
    whole = 1 if peak <= 1 else 255 if peak <= 255 else 65535
    each = " for each class" * (seen.planes > 1)
    if not seen.has_fractions:
        return Code("probability", f"{whole.bit_length()}-bit probability{each}", scales=(1, whole))
    if seen.high <= 1.25:
        return Code("probability", f"probability{each}", scales=(1, whole))
    if is_forced or (low >= 0 and 128 <= max(seen.high, peak) <= 255):
        return Code("probability", f"probability{each}, as value / 255", scales=(255, 255))
    cause = f"holds fractions from {low:.3g} to {seen.high:.3g}"
    raise ask("prediction", seen.example, cause, "logits", "probability")
