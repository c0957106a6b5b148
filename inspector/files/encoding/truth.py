"""Whether the truth's files hold a mask or labels."""

from collections.abc import Set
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
    shapes_majority,
)
from inspector.files.encoding.packing import GREY
from inspector.files.encoding.planes import listed_ids, with_independent_planes
from inspector.files.side_options import SideOptions

_FULL = ValuePattern.FULL
_UNIT = ValuePattern.UNIT
_IDS = ValuePattern.IDS
_BLURRED = ValuePattern.BLURRED
# Photos have these, however many of them lie among the labels.
OUTLIERS = (ValuePattern.LEVELS, ValuePattern.PACKED)
_NUMBERED = (_IDS, ValuePattern.HIGH_IDS, ValuePattern.GREYS, ValuePattern.PALETTE)
_PAINTED = (ValuePattern.PALETTE, _FULL, _UNIT, ValuePattern.GREYS, _IDS)


def truth_majority(seen: ByPattern, options: SideOptions, listed: Classes | None) -> Majority:
    if of_shapes := shapes_majority(seen):
        return of_shapes
    if options.kind is not None:
        odd = {*OUTLIERS, ValuePattern.COLOURS} - {commonest_pattern(seen)}
        return majority_within(seen, "given", frozenset(ValuePattern) - odd - {ValuePattern.SHAPES})
    # A 1-bit file is a 0/1 mask and a 0/255 mask alike.
    are_bits = _UNIT in seen and seen[_UNIT].one_bit_files == seen[_UNIT].files
    bits = [_UNIT] if are_bits else []
    void_tiles = [_FULL] if _are_void_tiles(seen, listed) else []
    families = {
        "mask": Family.of([_FULL, _BLURRED], [ValuePattern.FAINT, *bits]),
        "ids": Family.of([_UNIT, _IDS, ValuePattern.PALETTE], void_tiles),
        "greys": Family.of([ValuePattern.GREYS], [_FULL, _IDS]),
        "colours": Family.of([ValuePattern.COLOURS], _PAINTED),
        "mid grey": Family.of(
            [ValuePattern.MID_GREY, ValuePattern.FAINT, ValuePattern.LOGITS], [_FULL, _BLURRED]
        ),
        "many ids": Family.of([ValuePattern.LEVELS], [_UNIT, _IDS]),
        "packed": Family.of([ValuePattern.PACKED], [ValuePattern.COLOURS, *_PAINTED]),
        "masks": Family.of([ValuePattern.MASKS]),
    }
    if are_bits and _FULL in seen and not void_tiles:
        families["mask"] = Family.of([_FULL, _BLURRED, _UNIT], [ValuePattern.FAINT])
    return majority_of(seen, families, OUTLIERS)


def _are_void_tiles(seen: ByPattern, listed: Classes | None) -> bool:
    """Whether files of only 0 and 255 belong among class ids."""
    with_void = sum(evidence.with_void for evidence in seen.values())
    if with_void >= count_files(seen, [_FULL]) or (listed is not None and 255 in listed.void):
        return True
    # Or they have just the black and the white of the others' palette.
    colours = {colour for evidence in seen.values() for _, colour in evidence.palette}
    has_white = ValuePattern.PALETTE in seen and 255 * GREY in colours
    return has_white or seen[_FULL].values.keys() == {255}


def truth_encoding(majority: Majority, options: SideOptions, listed: Classes | None) -> Encoding:
    seen = majority.evidence
    if majority.has(ValuePattern.MASKS):
        return masks_encoding(majority, options, listed_ids(listed))
    if options.kind is not None:
        return _given(majority, options.kind)
    if majority.dispute:
        raise ask_for_kind(options, majority.dispute, "mask", "labels")
    if majority.family == "mid grey":
        unclear = {p: e for p, e in majority.by_pattern.items() if p not in (_FULL, _BLURRED)}
        pattern = commonest_pattern(unclear)
        other = "logits" if pattern is ValuePattern.LOGITS else "labels"
        raise ask_for_kind(
            options, f"{unclear[pattern].example} has {pattern.value}", "mask", other
        )
    if seen.too_many_values:
        cause = f"{seen.too_many_values} has too many values for classes"
        raise ask_for_kind(options, cause, "mask", "objects")
    if majority.family == "mask" and not _are_ids(majority, options, listed):
        return mask_encoding(majority)
    if majority.has(ValuePattern.PALETTE):
        return kinds.PALETTE
    if seen.values.keys() <= {0, 1} and not _are_ids(majority, options, listed):
        return mask_encoding(majority)
    if not are_spaced_greys(seen.values):
        return kinds.LABELS
    # Greys are painted, so a stray one takes the nearest. Among ids, a rare one is a class.
    strays = sorted(seen.strays.keys() - seen.values.keys() - set(listed.names if listed else ()))
    nearest = ((v, min(sorted(seen.values), key=lambda grey: abs(grey - v))) for v in strays)
    return Encoding("labels", "greys as classes", strays=tuple(nearest))


def masks_encoding(majority: Majority, options: SideOptions, ids: Set[int] | None) -> Encoding:
    """For files with a plane for each class, whose ids are given where they are known."""
    planes = majority.by_pattern[ValuePattern.MASKS].planes
    count = max(sorted(planes), key=lambda count: planes[count])
    encoding = Encoding("labels", "a mask for each class", planes=count)
    return with_independent_planes(encoding, options, ids)


def _are_ids(majority: Majority, options: SideOptions, listed: Classes | None) -> bool:
    """Whether the options make class ids of what looks like a mask."""
    values = set(majority.evidence.values)
    ignored = set(options.inputs.ignore)
    if majority.has(_BLURRED):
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
    of_specks = max(majority.evidence.strays, default=1)
    peak = max(peaks, key=lambda peak: (peaks[peak], peak), default=of_specks)
    if majority.has(_BLURRED, ValuePattern.MID_GREY, ValuePattern.LEVELS):
        encoding = kinds.mask_split_at(peak / 2, peak)
        if peaks[peak] > 1 or len(peaks) == 1:
            return encoding
        return replace(encoding, description="mask, split at half its peak", splits_each_file=True)
    if majority.has(*_NUMBERED):
        return Encoding("mask", "mask, all but 0 in front", peak=peak)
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
