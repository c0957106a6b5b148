"""Whether a prediction's files hold a mask, labels, probabilities or logits."""

from dataclasses import replace

from inspector.core.errors import InputError
from inspector.files.encoding import kinds
from inspector.files.encoding.colour_maps import colour_maps_of
from inspector.files.encoding.evidence import FEW_COLOURS, OVERSHOOT, ValuePattern, are_spaced_greys
from inspector.files.encoding.kinds import Encoding, ask_for_kind
from inspector.files.encoding.majority import (
    ByPattern,
    Family,
    Majority,
    commonest_pattern,
    is_more_than_odd,
    majority_of,
    majority_within,
)
from inspector.files.encoding.normalise import LOWEST_LEVEL_PEAK
from inspector.files.encoding.truth import mask_encoding
from inspector.files.renumbering import VOID_MARKERS
from inspector.files.side_options import Answer, SideOptions

_MASKS = (ValuePattern.FULL, ValuePattern.UNIT)
_FLAT = (ValuePattern.IDS, ValuePattern.HIGH_IDS, ValuePattern.GREYS, ValuePattern.PALETTE)
_FRACTIONS = (ValuePattern.SHARES, ValuePattern.WIDE, ValuePattern.LOGITS, ValuePattern.UNCLEAR)
# What else a probability is often saved out of.
_SCALES = (100, 1000, 1023, 4095, 10_000, 16_383, 32_767)


def prediction_majority(seen: ByPattern, options: SideOptions, has_two_classes: bool) -> Majority:
    if options.kind or options.scale or options.colour_map:
        odd = {ValuePattern.PACKED, ValuePattern.COLOURS}
        if options.kind in ("mask", "labels", "objects"):
            odd |= (
                {ValuePattern.LOGITS, ValuePattern.LEVELS}
                if options.kind == "mask"
                else set(_FRACTIONS)
            )
        elif options.kind not in ("logits", "log-probability"):
            odd.add(ValuePattern.LOGITS)
        return majority_within(
            seen, "given", frozenset(ValuePattern) - (odd - {commonest_pattern(seen)})
        )
    soft = [ValuePattern.SHARES, ValuePattern.WIDE]
    faint = [
        *_MASKS,
        ValuePattern.IDS,
        *([ValuePattern.UNCLEAR] if ValuePattern.WIDE in seen else []),
    ]
    if has_two_classes:
        hard = {
            "mask": Family.of(_MASKS),
            "ids": Family.of([ValuePattern.IDS, ValuePattern.PALETTE], _MASKS),
        }
        soft += [ValuePattern.LEVELS, ValuePattern.HIGH_IDS, ValuePattern.GREYS]
    else:
        hard = {
            "ids": Family.of(
                [ValuePattern.IDS, ValuePattern.HIGH_IDS, ValuePattern.PALETTE, *_MASKS]
            ),
            "greys": Family.of([ValuePattern.GREYS], [*_FLAT, *_MASKS]),
            "many ids": Family.of([ValuePattern.LEVELS], [*_FLAT, *_MASKS]),
        }
    families = hard | {
        "probability": Family.of(soft, [ValuePattern.LEVELS, *faint]),
        "logits": Family.of([ValuePattern.LOGITS], [ValuePattern.UNCLEAR]),
        "unclear": Family.of([ValuePattern.UNCLEAR], [ValuePattern.SHARES]),
        "confidences": Family.of([ValuePattern.CONFIDENCES]),
        "colours": Family.of([ValuePattern.COLOURS], [*_FLAT, *_MASKS]),
        "packed": Family.of([ValuePattern.PACKED], [ValuePattern.COLOURS, *_MASKS]),
    }
    return majority_of(seen, families, [ValuePattern.PACKED])


def prediction_encoding(
    majority: Majority, options: SideOptions, truth: SideOptions, is_mask: bool, truth_ids: set[int]
) -> Encoding:
    """`is_mask` says that the truth is one; `truth_ids` are its classes, without void."""
    seen = majority.evidence
    planes = _planes(majority, truth_ids)
    kind = options.kind or (
        "probability" if options.scale or options.colour_map else majority.family
    )
    if majority.dispute:
        usual = {"ids": "labels", "greys": "labels", "many ids": "labels", "unclear": "logits"}.get(
            kind, kind
        )
        kinds_in_order = dict.fromkeys([usual, "probability", "logits", "mask"])
        raise ask_for_kind(
            options, majority.dispute, *(k for k in kinds_in_order if k in kinds.NAMES)
        )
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
        return mask_encoding(majority)
    if planes > 1 or options.kind or majority.family == "given" or majority.has(*_FRACTIONS):
        return _probability(majority, options, planes)
    return _of_integers(majority, options, truth, is_mask, truth_ids)


def scale_choices(options: SideOptions, peak: float) -> dict[str, Answer]:
    """The smallest usual scale that a peak reaches half of."""
    scale = next((scale for scale in _SCALES if scale / 2 < peak <= scale), None)
    return {f"Probabilities out of {scale:,}": options.as_keywords(scale=scale)} if scale else {}


def _planes(majority: Majority, truth_ids: set[int]) -> int:
    """Files of two planes may stand among files of many, for the first two classes alone."""
    files = majority.evidence.planes
    stacks = {count: files[count] for count in sorted(files) if count > 1}
    if not stacks or not is_more_than_odd(sum(stacks.values()), files.total()):
        return 1
    if len(truth_ids) > 2 and len(stacks) > 1:
        stacks.pop(2, None)
    return max(stacks, key=lambda count: stacks[count])


def _probability(majority: Majority, options: SideOptions, planes: int) -> Encoding:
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
    integers = [
        own
        for pattern, own in majority.by_pattern.items()
        if pattern not in (*_FRACTIONS, ValuePattern.BLANK)
    ]
    deep = sum(files for own in integers for peak, files in own.peaks.items() if peak > 255)
    if deep and is_more_than_odd(deep, sum(own.files for own in integers)):
        encoding = replace(encoding, integer_scale=65535)
    elif all(own.high <= 1 for own in integers):
        encoding = replace(encoding, integer_scale=1)
    if not majority.has(*_FRACTIONS):
        bits = int(encoding.integer_scale).bit_length()
        return replace(encoding, description=f"{bits}-bit {description}")
    fractions = [own for pattern, own in majority.by_pattern.items() if pattern in _FRACTIONS]
    high = [peak for own in fractions for peak in own.peaks.elements() if peak >= LOWEST_LEVEL_PEAK]
    if high and is_more_than_odd(len(high), majority.files(*_FRACTIONS)):
        scale = 255 if min(high) <= 255 * (1 + OVERSHOOT) else 65535
        description = f"{description}, as value / {scale}"
        return replace(encoding, description=description, fraction_scale=scale, integer_scale=scale)
    return (
        replace(encoding, patterns=encoding.patterns - {ValuePattern.UNCLEAR})
        if majority.has(ValuePattern.WIDE)
        else encoding
    )


def _of_integers(
    majority: Majority, options: SideOptions, truth: SideOptions, is_mask: bool, truth_ids: set[int]
) -> Encoding:
    seen = majority.evidence
    values = set(seen.values)
    fronts = truth_ids - {0}
    labels = kinds.PALETTE if majority.has(ValuePattern.PALETTE) else kinds.LABELS

    def ask(cause: str, *choices: str, first: dict[str, Answer] | None = None) -> InputError:
        return ask_for_kind(options, f"{seen.example} {cause}", *choices, first=first)

    # What may settle it from the other side, where the truth has several values.
    as_objects = {"The truth's values are all foreground": truth.as_keywords(kind="objects")}
    if options.renumber or (not is_mask and values <= truth_ids):
        return labels
    if are_spaced_greys(truth_ids) and (near := _rounded_otherwise(values, truth_ids)):
        return Encoding("labels", "greys as classes", strays=near)
    if majority.by_pattern.keys() <= {ValuePattern.BLANK, *_MASKS}:
        if len(fronts) > 1 and seen.high <= 1:
            return labels
        # Against a truth whose one class is a small id other than 1, a 1 may be the wrong class.
        if len(fronts) > 1 or (seen.high == 1 and 1 < max(fronts, default=0) < LOWEST_LEVEL_PEAK):
            cause = f"holds only 0 and {seen.high}, but the truth has other classes"
            raise ask(cause, "mask", "labels", first=as_objects)
        return mask_encoding(majority)
    if majority.has(ValuePattern.PALETTE):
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
    if majority.family == "probability" and min(values) >= 0 and (seen.is_lossy or not may_be_ids):
        return _probability(majority, options, planes=1)
    if is_mask:
        cause = f"holds whole numbers from {min(values)} to {max(values)}, but the truth is a mask"
        raise ask(cause, "objects", "labels", "logits" if min(values) < 0 else "probability")
    if seen.is_lossy or _are_out_of_range(values, truth_ids):
        cause = (
            f"holds values up to {max(values)} that are not the truth's ids, and no `classes` file "
            "gives them as colours"
        )
        raise ask(
            cause,
            "probability",
            "labels",
            first=as_objects if majority.has(ValuePattern.LEVELS) else None,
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
    return {f"A heat map in {name}": options.as_keywords(colour_map=name) for name in maps[:2]}


def _are_out_of_range(values: set[int], truth_ids: set[int]) -> bool:
    """Whether most values lie beyond the truth's ids, and further than another numbering would."""
    ids = values if are_spaced_greys(values) else values - VOID_MARKERS
    top = max(truth_ids)
    beyond = [value for value in ids if value > top]
    return len(beyond) > max(1, len(ids) / 2) and (max(beyond) > 2 * top + 1 or len(ids) > 128)
