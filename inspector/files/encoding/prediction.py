"""Whether a prediction's files hold a mask, labels, probabilities or logits."""

from dataclasses import replace

from inspector.core.errors import AmbiguousInput
from inspector.files.encoding import kinds
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import Encoding
from inspector.files.encoding.normalise import FEW_COLOURS, Form

# Integers that peak below this are taken for ids, not for a faint probability.
_FAINT = 32


def prediction_encoding(
    seen: Evidence, kind: str | None, truth: Encoding, truth_ids: set[int]
) -> Encoding:
    """`truth_ids` are the truth's classes, without void."""
    if kind == "logits":
        return _logits(seen)
    if kind == "probability":
        return _probability(seen)
    if kind == "labels":
        return replace(kinds.LABELS, planes=seen.planes)
    if kind == "mask":
        return _forced_mask(seen)
    if seen.has_fractions or seen.planes > 1:
        return _of_scores(seen)
    return _of_integers(seen, truth, truth_ids)


def _ask(seen: Evidence, cause: str, *choices: str) -> AmbiguousInput:
    return kinds.ask("prediction", seen.example, cause, *choices)


def _forced_mask(seen: Evidence) -> Encoding:
    values = set(seen.values)
    peak = max(values, default=0)
    is_grey = len(values) > 16 or "lossy" in seen.traits or kinds.is_two_tone(values)
    if seen.has_fractions or (peak >= 128 and is_grey):
        return kinds.split_mask(max(peak, seen.high))
    return kinds.NONZERO


def _of_scores(seen: Evidence) -> Encoding:
    low = min(seen.low, min(seen.values, default=0))
    high = max(seen.high, max(seen.values, default=0))
    if low < -0.25:
        return _logits(seen)
    if seen.high <= 1.25 or (low >= 0 and 128 <= high <= 255):
        return _probability(seen)
    raise _ask(seen, f"holds fractions from {low:.3g} to {high:.3g}", "logits", "probability")


def _logits(seen: Evidence) -> Encoding:
    way = "softmax" if seen.planes > 1 else "a sigmoid"
    return Encoding("logits", f"logits, through {way}", planes=seen.planes)


def _probability(seen: Evidence) -> Encoding:
    peak = max(seen.values, default=0)
    whole = 1 if peak <= 1 else 255 if peak <= 255 else 65535
    high = max(seen.high, peak)
    description = "probability" + " for each class" * (seen.planes > 1)
    if not seen.has_fractions:
        description = f"{whole.bit_length()}-bit {description}"
        scales = (whole, whole)
    elif seen.high <= 1.25 or high < _FAINT:
        scales = 1, whole if peak >= _FAINT else 1
    else:
        # Resizing overshoots a little.
        scale = 255 if high <= 1.25 * 255 else 65535
        description = f"{description}, as value / {scale}"
        scales = (scale, scale)
    return Encoding("probability", description, scales=scales, planes=seen.planes)


def _of_integers(seen: Evidence, truth: Encoding, truth_ids: set[int]) -> Encoding:
    values = set(seen.values)
    fronts = truth_ids - {0}
    labels = kinds.PALETTE if Form.PALETTE in seen.traits else kinds.LABELS
    if not values or (truth.kind == "labels" and values <= truth_ids):
        return labels
    if kinds.is_clean_mask(values) or kinds.is_two_tone(values):
        return _two_valued(seen, values, fronts) or labels
    if Form.PALETTE in seen.traits:
        return _of_palette(seen, values, truth, truth_ids)
    if len(fronts) <= 1 and values - {0} == {1, 255} and "lossy" not in seen.traits:
        if truth.kind == "labels" and "1 and 255" in seen.traits:
            return labels
        raise _ask(seen, "holds only 0, 1 and 255", "mask", "labels", "probability")
    if len(fronts) <= 1 and _look_like_shares(seen, values, truth, fronts):
        return _probability(seen)
    if truth.kind != "labels":
        cause = f"holds whole numbers from {min(values)} to {max(values)}, but the truth is a mask"
        raise _ask(seen, cause, "logits" if min(values) < 0 else "probability", "labels", "mask")
    if "lossy" in seen.traits or _are_out_of_range(values, truth_ids):
        cause = (
            f"holds values up to {max(values)} that are not the truth's ids, and no `classes` file "
            "gives them as colours"
        )
        raise _ask(seen, cause, "probability", "labels")
    return labels


def _two_valued(seen: Evidence, values: set[int], fronts: set[int]) -> Encoding | None:
    """The mask that a two-valued prediction is, or None where its values are ids."""
    peak = max(values)
    if len(fronts) > 1 and peak <= 1:
        return None
    # Against a truth whose one class is a small id other than 1, a 1 may be the wrong class.
    if len(fronts) > 1 or (peak == 1 and 1 < max(fronts, default=0) < _FAINT):
        cause = f"holds only 0 and {peak}, but the truth has other classes"
        raise _ask(seen, cause, "mask", "labels")
    return kinds.split_mask(peak) if kinds.is_two_tone(values) else kinds.clean_mask(values)


def _of_palette(seen: Evidence, values: set[int], truth: Encoding, truth_ids: set[int]) -> Encoding:
    if truth.kind != "labels" and len(values) == 2 and 0 in values:
        return kinds.clean_mask(values)
    if len(values) > FEW_COLOURS and _are_out_of_range(values, truth_ids):
        cause = f"has a palette of {len(values)} colours, as a heat map does"
        raise _ask(seen, cause, "probability", "labels")
    return kinds.PALETTE


def _look_like_shares(seen: Evidence, values: set[int], truth: Encoding, fronts: set[int]) -> bool:
    if min(values) < 0 or max(values) > 65535:
        return False
    # One tile of a many-class set may have one class in front, and a few high ids predicted.
    may_be_ids = truth.kind == "labels" and 1 < max(fronts, default=0) < 128 and len(values) <= 16
    return "lossy" in seen.traits or (max(values) >= _FAINT and not may_be_ids)


def _are_out_of_range(values: set[int], truth_ids: set[int]) -> bool:
    """Whether most values lie beyond the truth's ids, and further than another numbering would."""
    ids = values if kinds.are_spaced_greys(values) else values - {255, -1}
    top = max(truth_ids)
    beyond = [value for value in ids if value > top]
    return len(beyond) > max(1, len(ids) / 2) and (max(beyond) > 2 * top + 1 or len(ids) > 128)
