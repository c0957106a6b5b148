"""Whether the truth's files hold a mask or labels."""

from dataclasses import replace

from inspector.core.sample import Classes
from inspector.files.encoding import kinds
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import Encoding, ask
from inspector.files.encoding.normalise import Form


def truth_encoding(
    seen: Evidence, kind: str | None, ignore: tuple[int, ...], listed: Classes | None
) -> Encoding:
    values = set(seen.values) - set(ignore)
    peak = max(seen.high, max(values, default=0))
    if kind is not None:
        return _forced(seen, kind, values, peak)
    if Form.PALETTE in seen.traits and values != {0, 255}:
        if Form.INTEGERS in seen.traits:
            _check_one_convention(seen, values)
        return kinds.PALETTE
    if kinds.is_clean_mask(values) and not seen.has_fractions:
        are_ids = _are_ids(set(seen.values), ignore, listed)
        return kinds.LABELS if are_ids else kinds.clean_mask(values)
    if _is_soft(seen, values):
        _check_two_classes(seen, peak)
        return kinds.split_mask(peak)
    _check_one_convention(seen, values)
    if "countless" in seen.traits:
        raise ask("truth", seen.traits["countless"], "has too many values for classes", "mask")
    return (
        Encoding("labels", "greys as classes") if kinds.are_spaced_greys(values) else kinds.LABELS
    )


def _forced(seen: Evidence, kind: str, values: set[int], peak: float) -> Encoding:
    if kind == "labels":
        return kinds.LABELS
    if kind == "logits":
        return Encoding("mask", "logits, split at 0")
    if kind == "probability":
        return kinds.split_mask(1 if peak <= 1.25 else 255 if peak <= 255 else 65535)
    if _is_soft(seen, values) or (peak >= 128 and len(values) > 16):
        return replace(kinds.split_mask(peak), has_unit_files=_mixes_scales(seen, peak))
    return kinds.NONZERO


def _are_ids(values: set[int], ignore: tuple[int, ...], listed: Classes | None) -> bool:
    """Whether the options make class ids of what looks like a mask."""
    if values & set(ignore) and values - set(ignore) <= {0, 1}:
        return True
    if listed is None:
        return False
    return bool(values & listed.void) or (len(listed.ids) > 2 and values <= set(listed.ids))


def _check_one_convention(seen: Evidence, values: set[int]) -> None:
    tops = values - {0}
    if len(tops) > 1 and tops <= {1, 255, 65535} and "1 and 255" not in seen.traits:
        ways = " and others ".join(f"0/{top}" for top in sorted(tops))
        raise ask("truth", f"Beside {seen.example},", f"some files are {ways}", "mask", "labels")


def _check_two_classes(seen: Evidence, peak: float) -> None:
    """Asks where a split at half the peak could lose a class or whole files."""
    name = seen.traits.get("lossy", seen.example)
    if _mixes_scales(seen, peak):
        cause = f"peaks at 1, but other files at {peak:g}"
        raise ask("truth", seen.traits["peaks at 1"], cause, "mask")
    if seen.low < -0.25:
        raise ask("truth", name, "holds negative fractions", "mask", "logits")
    if _has_broad_middle(seen):
        raise ask("truth", name, "has broad areas of middle grey", "mask", "labels")
    if 1.25 < peak < 32:
        raise ask("truth", name, f"is lossy or blurred, and peaks at {peak:g}", "mask", "labels")


def _has_broad_middle(seen: Evidence) -> bool:
    return seen.tally["broad middle"] > 0.1 * seen.tally["bright"]


def _mixes_scales(seen: Evidence, peak: float) -> bool:
    # Among lossless soft masks, a file that peaks at 1 is only a nearly empty tile.
    has_other_formats = "lossy" in seen.traits or 0 < seen.high <= 1.25
    return peak >= 128 and "peaks at 1" in seen.traits and has_other_formats


def _is_soft(seen: Evidence, values: set[int]) -> bool:
    return "lossy" in seen.traits or seen.has_fractions or _looks_smoothed(seen, values)


def _looks_smoothed(seen: Evidence, values: set[int]) -> bool:
    """Whether the values between 0 and a high peak are a mask's soft edges or its noise."""
    peak = max(values, default=0)
    middle = seen.tally["middle"]
    if peak < 128 or Form.PALETTE in seen.traits or min(values) < 0:
        return False
    if kinds.is_two_tone(values):
        return True
    # A JPEG of three greys, saved again, has noise and a broad middle: that is asked about.
    at_ends = sum(n for value, n in seen.values.items() if min(value, peak - value) <= 5)
    if _has_noise_at_both_ends(values) and _has_broad_middle(seen):
        return 4 * at_ends > seen.values.total()
    # Classes fill areas, or if they are scattered, much of the picture.
    if seen.tally["flat middle"] > 0.1 * middle or middle > 0.25 * seen.tally["pixels"]:
        return False
    is_thin = seen.tally["broad middle"] <= 0.1 * middle
    if is_thin and (2 * seen.tally["fringe"] > middle or _has_noise_at_both_ends(values)):
        return True
    # Class ids seldom fill a range of 200 greys.
    return len(values) > 200 and 4 * seen.tally["fringe"] > middle


def _has_noise_at_both_ends(values: set[int]) -> bool:
    peak = max(values)
    # Noise spreads from black and from white, whereas high ids end anywhere.
    if not (250 <= peak <= 255 or peak >= 65000):
        return False
    reach = 5 if peak <= 255 else 5 * 257
    return any(0 < v <= reach for v in values) and any(0 < peak - v < reach for v in values)
