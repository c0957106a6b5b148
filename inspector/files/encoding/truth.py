"""Whether the truth's files hold a mask or labels."""

from dataclasses import replace

from inspector.core.sample import Classes
from inspector.files.encoding import kinds
from inspector.files.encoding.bulk import (
    Bulk,
    ByLook,
    Family,
    bulk_of,
    bulk_within,
    commonest_look,
    count_files,
)
from inspector.files.encoding.evidence import OVERSHOOT, Look, are_spaced_greys
from inspector.files.encoding.kinds import Encoding, ask_for_kind
from inspector.files.encoding.packing import GREY
from inspector.files.side_options import SideOptions

_STRANGERS = (Look.LEVELS, Look.PACKED)
_PAINTED = (Look.PALETTE, Look.FULL, Look.UNIT, Look.GREYS, Look.IDS)


def truth_bulk(seen: ByLook, options: SideOptions, listed: Classes | None) -> Bulk:
    if options.kind is not None:
        odd = {*_STRANGERS, Look.COLOURS} - {commonest_look(seen)}
        return bulk_within(seen, "given", frozenset(Look) - odd)
    # A file of only 0 and 255 is background and void where others have that void beside their ids.
    has_void = sum(own.with_void for own in seen.values()) >= count_files(seen, [Look.FULL])
    is_declared = listed is not None and 255 in listed.void
    # Or else it has just the black and the white of the others' palette.
    has_white = any(colour == 255 * GREY for own in seen.values() for _, colour in own.palette)
    are_all_void = Look.FULL in seen and seen[Look.FULL].values.keys() == {255}
    fits_ids = has_void or is_declared or are_all_void or (has_white and Look.PALETTE in seen)
    void_tiles = [Look.FULL] if fits_ids else []
    families = {
        "mask": Family.of([Look.FULL, Look.BLURRED], [Look.FAINT]),
        "ids": Family.of([Look.UNIT, Look.IDS, Look.PALETTE], void_tiles),
        "greys": Family.of([Look.GREYS], [Look.FULL, Look.IDS]),
        "colours": Family.of([Look.COLOURS], _PAINTED),
        "muddy": Family.of([Look.MUDDY, Look.FAINT, Look.LOGITS], [Look.FULL, Look.BLURRED]),
        "many ids": Family.of([Look.LEVELS], [Look.UNIT, Look.IDS]),
        "packed": Family.of([Look.PACKED], [Look.COLOURS, *_PAINTED]),
    }
    return bulk_of(seen, families, _STRANGERS)


def truth_encoding(bulk: Bulk, options: SideOptions, listed: Classes | None) -> Encoding:
    seen = bulk.evidence
    if options.kind is not None:
        return _given(bulk, options.kind)
    if bulk.dispute:
        raise ask_for_kind(options, bulk.dispute, "mask", "labels")
    if bulk.family == "muddy":
        look = commonest_look(
            {k: v for k, v in bulk.by_look.items() if k not in (Look.FULL, Look.BLURRED)}
        )
        other = "logits" if look is Look.LOGITS else "labels"
        raise ask_for_kind(options, f"{bulk.by_look[look].example} has {look.value}", "mask", other)
    if seen.countless:
        raise ask_for_kind(
            options, f"{seen.countless} has too many values for classes", "mask", "objects"
        )
    if bulk.family == "mask" and not _are_ids(bulk, options, listed):
        return mask_encoding(bulk)
    if bulk.has(Look.PALETTE):
        return kinds.PALETTE
    if seen.values.keys() <= {0, 1} and not _are_ids(bulk, options, listed):
        return mask_encoding(bulk)
    return Encoding("labels", "greys as classes") if are_spaced_greys(seen.values) else kinds.LABELS


def _are_ids(bulk: Bulk, options: SideOptions, listed: Classes | None) -> bool:
    """Whether the options make class ids of what looks like a mask."""
    values = set(bulk.evidence.values)
    ignored = set(options.inputs.ignore)
    if bulk.has(Look.BLURRED):
        return False
    if options.renumber or (values & ignored and values - ignored <= {0, 1}):
        return True
    if listed is None:
        return False
    return bool(values & listed.void) or (len(listed.ids) > 2 and values <= set(listed.ids))


def mask_encoding(bulk: Bulk) -> Encoding:
    """Split at half the peak that the files share; where they share none, at half of each's."""
    peaks = bulk.evidence.peaks.copy()
    del peaks[0]
    # Where all the objects are specks, those say what the foreground is.
    peak = max(
        peaks, key=lambda peak: (peaks[peak], peak), default=max(bulk.evidence.strays, default=1)
    )
    if bulk.has(Look.BLURRED, Look.MUDDY, Look.LEVELS):
        is_shared = peaks[peak] > 1 or len(peaks) == 1
        encoding = kinds.mask_split_at(peak / 2, peak)
        if is_shared:
            return encoding
        return replace(encoding, description="mask, split at half its peak", splits_each_file=True)
    description = f"0/{peak:g} mask" if len(peaks) <= 1 else "mask"
    return Encoding("mask", description, split=peak / 2, splits_each_file=True, peak=peak)


def _given(bulk: Bulk, kind: str) -> Encoding:
    peak = bulk.evidence.high
    if kind == "labels":
        return kinds.LABELS
    if kind == "objects":
        return replace(kinds.OBJECTS, peak=peak or 1)
    if kind == "logits":
        return Encoding("mask", "logits, split at 0")
    if kind == "probability":
        scale = 1 if peak <= 1 + OVERSHOOT else 255 if peak <= 255 else 65535
        return kinds.mask_split_at(scale / 2, scale)
    return mask_encoding(bulk)
