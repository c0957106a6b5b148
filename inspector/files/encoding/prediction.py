"""Whether a prediction's files hold a mask, labels, probabilities or logits."""

from dataclasses import replace

from inspector.core.errors import InputError
from inspector.files.encoding import kinds
from inspector.files.encoding.bulk import (
    Bulk,
    ByLook,
    Family,
    bulk_of,
    bulk_within,
    commonest_look,
    is_more_than_odd,
)
from inspector.files.encoding.colour_maps import colour_maps_of
from inspector.files.encoding.evidence import FEW_COLOURS, OVERSHOOT, Look, are_spaced_greys
from inspector.files.encoding.kinds import Encoding, ask_for_kind
from inspector.files.encoding.normalise import LOWEST_LEVEL_PEAK
from inspector.files.encoding.truth import mask_encoding
from inspector.files.renumbering import VOID_MARKERS
from inspector.files.side_options import Answer, SideOptions

_MASKS = (Look.FULL, Look.UNIT)
_FLAT = (Look.IDS, Look.HIGH_IDS, Look.GREYS, Look.PALETTE)
_FRACTIONS = (Look.SHARES, Look.WIDE, Look.LOGITS, Look.UNCLEAR)
# What else a probability is often saved out of.
_SCALES = (100, 1000, 1023, 4095, 10_000, 16_383, 32_767)


def prediction_bulk(seen: ByLook, options: SideOptions, has_two_classes: bool) -> Bulk:
    if options.kind or options.scale or options.colour_map:
        odd = {Look.PACKED, Look.COLOURS}
        if options.kind in ("mask", "labels", "objects"):
            odd |= {Look.LOGITS, Look.LEVELS} if options.kind == "mask" else set(_FRACTIONS)
        elif options.kind not in ("logits", "log-probability"):
            odd.add(Look.LOGITS)
        return bulk_within(seen, "given", frozenset(Look) - (odd - {commonest_look(seen)}))
    soft = [Look.SHARES, Look.WIDE]
    faint = [*_MASKS, Look.IDS, *([Look.UNCLEAR] if Look.WIDE in seen else [])]
    if has_two_classes:
        hard = {"mask": Family.of(_MASKS), "ids": Family.of([Look.IDS, Look.PALETTE], _MASKS)}
        soft += [Look.LEVELS, Look.HIGH_IDS, Look.GREYS]
    else:
        hard = {
            "ids": Family.of([Look.IDS, Look.HIGH_IDS, Look.PALETTE, *_MASKS]),
            "greys": Family.of([Look.GREYS], [*_FLAT, *_MASKS]),
            "many ids": Family.of([Look.LEVELS], [*_FLAT, *_MASKS]),
        }
    families = hard | {
        "probability": Family.of(soft, [Look.LEVELS, *faint]),
        "logits": Family.of([Look.LOGITS], [Look.UNCLEAR]),
        "unclear": Family.of([Look.UNCLEAR], [Look.SHARES]),
        "confidences": Family.of([Look.CONFIDENCES]),
        "colours": Family.of([Look.COLOURS], [*_FLAT, *_MASKS]),
        "packed": Family.of([Look.PACKED], [Look.COLOURS, *_MASKS]),
    }
    return bulk_of(seen, families, [Look.PACKED])


def prediction_encoding(
    bulk: Bulk, options: SideOptions, truth: SideOptions, is_mask: bool, truth_ids: set[int]
) -> Encoding:
    """`is_mask` says that the truth is one; `truth_ids` are its classes, without void."""
    seen = bulk.evidence
    planes = _planes(bulk, truth_ids)
    kind = options.kind or ("probability" if options.scale or options.colour_map else bulk.family)
    if bulk.dispute:
        usual = {"ids": "labels", "greys": "labels", "many ids": "labels", "unclear": "logits"}.get(
            kind, kind
        )
        kinds_in_order = dict.fromkeys([usual, "probability", "logits", "mask"])
        raise ask_for_kind(options, bulk.dispute, *(k for k in kinds_in_order if k in kinds.NAMES))
    if kind == "logits":
        way = "softmax" if planes > 1 else "a sigmoid"
        return Encoding("logits", f"logits, through {way}", planes=planes)
    if kind == "log-probability":
        return Encoding("logits", kind, planes=planes, is_logarithm=True)
    if kind == "confidences":
        return Encoding("probability", "confidences", planes=max(1, len(truth_ids - {0})))
    if kind == "unclear":
        cause = f"{seen.example} holds fractions from {seen.low:.3g} to {seen.high:.3g}"
        scales = scale_choices(options, seen.high) if planes == 1 else {}
        raise ask_for_kind(options, cause, "logits", "probability", first=scales)
    if kind == "objects":
        return kinds.OBJECTS
    if kind == "labels":
        return replace(kinds.LABELS, planes=planes)
    if options.kind == "mask":
        return mask_encoding(bulk)
    if planes > 1 or options.kind or bulk.family == "given" or bulk.has(*_FRACTIONS):
        return _probability(bulk, options, planes)
    return _of_integers(bulk, options, truth, is_mask, truth_ids)


def scale_choices(options: SideOptions, peak: float) -> dict[str, Answer]:
    """The smallest usual scale that a peak reaches half of."""
    scale = next((scale for scale in _SCALES if scale / 2 < peak <= scale), None)
    return {f"Probabilities out of {scale:,}": options.saying(scale=scale)} if scale else {}


def _planes(bulk: Bulk, truth_ids: set[int]) -> int:
    """Files of two planes may stand among files of many, for the first two classes alone."""
    files = bulk.evidence.planes
    stacks = {count: files[count] for count in sorted(files) if count > 1}
    if not stacks or not is_more_than_odd(sum(stacks.values()), files.total()):
        return 1
    if len(truth_ids) > 2 and len(stacks) > 1:
        stacks.pop(2, None)
    return max(stacks, key=lambda count: stacks[count])


def _probability(bulk: Bulk, options: SideOptions, planes: int) -> Encoding:
    description = "probability for each class" if planes > 1 else "probability"
    encoding = Encoding("probability", description, planes=planes)
    if options.colour_map:
        return replace(encoding, description=f"probability in {options.colour_map}")
    if options.scale:
        return replace(
            encoding,
            description=f"{description}, as value / {options.scale:g}",
            fraction_scale=options.scale,
            integer_scale=options.scale,
        )
    integers = [own for look, own in bulk.by_look.items() if look not in (*_FRACTIONS, Look.BLANK)]
    deep = sum(files for own in integers for peak, files in own.peaks.items() if peak > 255)
    if deep and is_more_than_odd(deep, sum(own.files for own in integers)):
        encoding = replace(encoding, integer_scale=65535)
    elif all(own.high <= 1 for own in integers):
        encoding = replace(encoding, integer_scale=1)
    if not bulk.has(*_FRACTIONS):
        bits = int(encoding.integer_scale).bit_length()
        return replace(encoding, description=f"{bits}-bit {description}")
    fractions = [own for look, own in bulk.by_look.items() if look in _FRACTIONS]
    high = [peak for own in fractions for peak in own.peaks.elements() if peak >= LOWEST_LEVEL_PEAK]
    if high and is_more_than_odd(len(high), bulk.files(*_FRACTIONS)):
        scale = 255 if min(high) <= 255 * (1 + OVERSHOOT) else 65535
        description = f"{description}, as value / {scale}"
        return replace(encoding, description=description, fraction_scale=scale, integer_scale=scale)
    return (
        replace(encoding, looks=encoding.looks - {Look.UNCLEAR})
        if bulk.has(Look.WIDE)
        else encoding
    )


def _of_integers(
    bulk: Bulk, options: SideOptions, truth: SideOptions, is_mask: bool, truth_ids: set[int]
) -> Encoding:
    seen = bulk.evidence
    values = set(seen.values)
    fronts = truth_ids - {0}
    labels = kinds.PALETTE if bulk.has(Look.PALETTE) else kinds.LABELS

    def ask(cause: str, *choices: str, first: dict[str, Answer] | None = None) -> InputError:
        return ask_for_kind(options, f"{seen.example} {cause}", *choices, first=first)

    # What may settle it from the other side, where the truth has several values.
    as_objects = {"The truth's values are all foreground": truth.saying(kind="objects")}
    if options.renumber or (not is_mask and values <= truth_ids):
        return labels
    if are_spaced_greys(truth_ids) and (near := _rounded_otherwise(values, truth_ids)):
        return Encoding("labels", "greys as classes", strays=near)
    if bulk.by_look.keys() <= {Look.BLANK, *_MASKS}:
        if len(fronts) > 1 and seen.high <= 1:
            return labels
        # Against a truth whose one class is a small id other than 1, a 1 may be the wrong class.
        if len(fronts) > 1 or (seen.high == 1 and 1 < max(fronts, default=0) < LOWEST_LEVEL_PEAK):
            cause = f"holds only 0 and {seen.high}, but the truth has other classes"
            raise ask(cause, "mask", "labels", first=as_objects)
        return mask_encoding(bulk)
    if bulk.has(Look.PALETTE):
        if is_mask and len(values) == 2 and 0 in values:
            return replace(kinds.OBJECTS, description="palette of two colours")
        if len(values) > FEW_COLOURS and _are_out_of_range(values, truth_ids):
            maps = colour_maps_of(colour for _, colour in seen.palette)
            cause = f"has a palette of {len(values)} colours, as a heat map does"
            raise ask(
                cause, "probability", "objects", "labels", first=colour_map_choices(options, maps)
            )
        return labels
    # One tile of a many-class set may have one class in front, and a few high ids predicted.
    may_be_ids = not is_mask and 1 < max(fronts, default=0) < 128 and len(values) <= 16
    if bulk.family == "probability" and min(values) >= 0 and (seen.is_lossy or not may_be_ids):
        return _probability(bulk, options, planes=1)
    if is_mask:
        cause = f"holds whole numbers from {min(values)} to {max(values)}, but the truth is a mask"
        raise ask(cause, "objects", "labels", "logits" if min(values) < 0 else "probability")
    if seen.is_lossy or _are_out_of_range(values, truth_ids):
        cause = (
            f"holds values up to {max(values)} that are not the truth's ids, and no `classes` file "
            "gives them as colours"
        )
        raise ask(
            cause, "probability", "labels", first=as_objects if bulk.has(Look.LEVELS) else None
        )
    return labels


def _rounded_otherwise(values: set[int], greys: set[int]) -> tuple[tuple[int, int], ...]:
    """Half of 255 is 127 to one program and 128 to another. Empty unless all values are greys."""
    nearest = {value: min(greys, key=lambda grey: abs(grey - value)) for value in sorted(values)}
    are_near = all(abs(value - grey) <= 2 for value, grey in nearest.items())
    if not are_near or len(set(nearest.values())) < len(values):
        return ()
    return tuple((value, grey) for value, grey in nearest.items() if value != grey)


def colour_map_choices(options: SideOptions, maps: list[str]) -> dict[str, Answer]:
    return {f"A heat map in {name}": options.saying(colour_map=name) for name in maps[:2]}


def _are_out_of_range(values: set[int], truth_ids: set[int]) -> bool:
    """Whether most values lie beyond the truth's ids, and further than another numbering would."""
    ids = values if are_spaced_greys(values) else values - VOID_MARKERS
    top = max(truth_ids)
    beyond = [value for value in ids if value > top]
    return len(beyond) > max(1, len(ids) / 2) and (max(beyond) > 2 * top + 1 or len(ids) > 128)
