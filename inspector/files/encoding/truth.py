"""Whether the truth's files hold a mask or labels."""

from dataclasses import replace

from inspector.core.sample import Classes
from inspector.files.encoding import kinds
from inspector.files.encoding.evidence import OVERSHOOT, ValuePattern, are_spaced_greys
from inspector.files.encoding.kinds import Encoding, ask_for_kind
from inspector.files.encoding.majority import (
    ByPattern,
    Family,
    Majority,
    commonest_pattern,
    count_files,
    majority_of,
    majority_within,
)
from inspector.files.encoding.packing import GREY
from inspector.files.side_options import SideOptions

_OUTLIERS = (ValuePattern.LEVELS, ValuePattern.PACKED)
_PAINTED = (
    ValuePattern.PALETTE,
    ValuePattern.FULL,
    ValuePattern.UNIT,
    ValuePattern.GREYS,
    ValuePattern.IDS,
)


def truth_majority(seen: ByPattern, options: SideOptions, listed: Classes | None) -> Majority:
    if options.kind is not None:
        odd = {*_OUTLIERS, ValuePattern.COLOURS} - {commonest_pattern(seen)}
        return majority_within(seen, "given", frozenset(ValuePattern) - odd)
    # A file of only 0 and 255 is background and void where others have that void beside their ids.
    has_void = sum(own.with_void for own in seen.values()) >= count_files(seen, [ValuePattern.FULL])
    is_declared = listed is not None and 255 in listed.void
    # Or else it has just the black and the white of the others' palette.
    has_white = any(colour == 255 * GREY for own in seen.values() for _, colour in own.palette)
    are_all_void = ValuePattern.FULL in seen and seen[ValuePattern.FULL].values.keys() == {255}
    fits_ids = (
        has_void or is_declared or are_all_void or (has_white and ValuePattern.PALETTE in seen)
    )
    void_tiles = [ValuePattern.FULL] if fits_ids else []
    families = {
        "mask": Family.of([ValuePattern.FULL, ValuePattern.BLURRED], [ValuePattern.FAINT]),
        "ids": Family.of([ValuePattern.UNIT, ValuePattern.IDS, ValuePattern.PALETTE], void_tiles),
        "greys": Family.of([ValuePattern.GREYS], [ValuePattern.FULL, ValuePattern.IDS]),
        "colours": Family.of([ValuePattern.COLOURS], _PAINTED),
        "mid grey": Family.of(
            [ValuePattern.MID_GREY, ValuePattern.FAINT, ValuePattern.LOGITS],
            [ValuePattern.FULL, ValuePattern.BLURRED],
        ),
        "many ids": Family.of([ValuePattern.LEVELS], [ValuePattern.UNIT, ValuePattern.IDS]),
        "packed": Family.of([ValuePattern.PACKED], [ValuePattern.COLOURS, *_PAINTED]),
    }
    return majority_of(seen, families, _OUTLIERS)


def truth_encoding(majority: Majority, options: SideOptions, listed: Classes | None) -> Encoding:
    seen = majority.evidence
    if options.kind is not None:
        return _given(majority, options.kind)
    if majority.dispute:
        raise ask_for_kind(options, majority.dispute, "mask", "labels")
    if majority.family == "mid grey":
        pattern = commonest_pattern(
            {
                k: v
                for k, v in majority.by_pattern.items()
                if k not in (ValuePattern.FULL, ValuePattern.BLURRED)
            }
        )
        other = "logits" if pattern is ValuePattern.LOGITS else "labels"
        raise ask_for_kind(
            options, f"{majority.by_pattern[pattern].example} has {pattern.value}", "mask", other
        )
    if seen.too_many_values:
        raise ask_for_kind(
            options, f"{seen.too_many_values} has too many values for classes", "mask", "objects"
        )
    if majority.family == "mask" and not _are_ids(majority, options, listed):
        return mask_encoding(majority)
    if majority.has(ValuePattern.PALETTE):
        return kinds.PALETTE
    if seen.values.keys() <= {0, 1} and not _are_ids(majority, options, listed):
        return mask_encoding(majority)
    return Encoding("labels", "greys as classes") if are_spaced_greys(seen.values) else kinds.LABELS


def _are_ids(majority: Majority, options: SideOptions, listed: Classes | None) -> bool:
    """Whether the options make class ids of what looks like a mask."""
    values = set(majority.evidence.values)
    ignored = set(options.inputs.ignore)
    if majority.has(ValuePattern.BLURRED):
        return False
    if options.renumber or (values & ignored and values - ignored <= {0, 1}):
        return True
    if listed is None:
        return False
    return bool(values & listed.void) or (len(listed.ids) > 2 and values <= set(listed.ids))


def mask_encoding(majority: Majority) -> Encoding:
    """Split at half the peak that the files share; where they share none, at half of each's."""
    peaks = majority.evidence.peaks.copy()
    del peaks[0]
    # Where all the objects are specks, those say what the foreground is.
    peak = max(
        peaks,
        key=lambda peak: (peaks[peak], peak),
        default=max(majority.evidence.strays, default=1),
    )
    if majority.has(ValuePattern.BLURRED, ValuePattern.MID_GREY, ValuePattern.LEVELS):
        is_shared = peaks[peak] > 1 or len(peaks) == 1
        encoding = kinds.mask_split_at(peak / 2, peak)
        if is_shared:
            return encoding
        return replace(encoding, description="mask, split at half its peak", splits_each_file=True)
    description = f"0/{peak:g} mask" if len(peaks) <= 1 else "mask"
    return Encoding("mask", description, split=peak / 2, splits_each_file=True, peak=peak)


def _given(majority: Majority, kind: str) -> Encoding:
    peak = majority.evidence.high
    if kind == "labels":
        return kinds.LABELS
    if kind == "objects":
        return replace(kinds.OBJECTS, peak=peak or 1)
    if kind == "logits":
        return Encoding("mask", "logits, split at 0")
    if kind == "probability":
        scale = 1 if peak <= 1 + OVERSHOOT else 255 if peak <= 255 else 65535
        return kinds.mask_split_at(scale / 2, scale)
    return mask_encoding(majority)
