"""Whether a prediction's files hold a mask, labels, probabilities or logits."""

from collections.abc import Set
from dataclasses import replace

from inspector.files.encoding import kinds
from inspector.files.encoding.colour_maps import colour_maps_of
from inspector.files.encoding.evidence import (
    FEW_COLOURS,
    OVERSHOOT,
    Evidence,
    ValuePattern,
    are_spaced_greys,
)
from inspector.files.encoding.kinds import Encoding, TruthEncoding, ask_for_kind, field_choices
from inspector.files.encoding.majority import (
    ByPattern,
    Family,
    Majority,
    commonest_pattern,
    is_more_than_odd,
    majority_of,
    majority_within,
    shapes_majority,
)
from inspector.files.encoding.normalise import LOWEST_LEVEL_PEAK
from inspector.files.encoding.planes import with_independent_planes
from inspector.files.encoding.questions import colour_map_choices
from inspector.files.encoding.truth import mask_encoding, masks_encoding
from inspector.files.renumbering import VOID_MARKERS
from inspector.files.side_options import Answer, SideOptions, question

_MASKS = (ValuePattern.FULL, ValuePattern.UNIT)
_FLAT = (ValuePattern.IDS, ValuePattern.HIGH_IDS, ValuePattern.GREYS, ValuePattern.PALETTE)
_FRACTIONS = (ValuePattern.SHARES, ValuePattern.WIDE, ValuePattern.LOGITS, ValuePattern.UNCLEAR)
# What else a probability is often saved out of.
_SCALES = (100, 1000, 1023, 4095, 10_000, 16_383, 32_767)


def prediction_majority(seen: ByPattern, options: SideOptions, has_two_classes: bool) -> Majority:
    if of_shapes := shapes_majority(seen):
        return of_shapes
    if options.kind or options.scale or options.colour_map:
        odd = _odd_among(options.kind) - {commonest_pattern(seen)}
        return majority_within(seen, "given", frozenset(ValuePattern) - odd)
    soft = [ValuePattern.SHARES, ValuePattern.WIDE]
    faint = [*_MASKS, ValuePattern.IDS, ValuePattern.LEVELS, ValuePattern.MASKS]
    if ValuePattern.WIDE in seen:
        faint.append(ValuePattern.UNCLEAR)
    if has_two_classes:
        ids = Family.of([ValuePattern.IDS, ValuePattern.PALETTE], _MASKS)
        families = {"mask": Family.of(_MASKS), "ids": ids}
        soft += [ValuePattern.LEVELS, ValuePattern.HIGH_IDS, ValuePattern.GREYS]
    else:
        families = {
            "ids": Family.of({*_FLAT, *_MASKS} - {ValuePattern.GREYS}),
            "greys": Family.of([ValuePattern.GREYS], [*_FLAT, *_MASKS]),
            "many ids": Family.of([ValuePattern.LEVELS], [*_FLAT, *_MASKS]),
        }
    if options.has_independent_planes and seen.keys() & {ValuePattern.LEVELS, *_FRACTIONS}:
        soft.append(ValuePattern.LEVELS)
    families |= {
        "masks": Family.of([ValuePattern.MASKS]),
        "probability": Family.of(soft, faint),
        "logits": Family.of([ValuePattern.LOGITS], [ValuePattern.UNCLEAR]),
        "unclear": Family.of([ValuePattern.UNCLEAR], [ValuePattern.SHARES]),
        "colours": Family.of([ValuePattern.COLOURS], [*_FLAT, *_MASKS]),
        "packed": Family.of([ValuePattern.PACKED], [ValuePattern.COLOURS, *_MASKS]),
    }
    return majority_of(seen, families, [ValuePattern.PACKED])


def _odd_among(kind: str | None) -> set[ValuePattern]:
    odd = {ValuePattern.PACKED, ValuePattern.COLOURS, ValuePattern.SHAPES}
    if kind == "mask":
        return odd | {ValuePattern.LOGITS, ValuePattern.LEVELS}
    if kind in ("labels", "objects"):
        return odd | set(_FRACTIONS)
    return odd if kind in ("logits", "log-probability") else odd | {ValuePattern.LOGITS}


def prediction_encoding(majority: Majority, options: SideOptions, truth: TruthEncoding) -> Encoding:
    if (
        commonest_pattern(majority.by_pattern) is ValuePattern.MASKS
        and majority.family != "probability"
    ):
        return masks_encoding(majority, options, truth.ids)
    return with_independent_planes(_by_kind(majority, options, truth), options, truth.ids)


def _by_kind(majority: Majority, options: SideOptions, truth: TruthEncoding) -> Encoding:
    seen = majority.evidence
    planes = _planes(majority, truth.ids)
    kind = options.kind or majority.family
    if majority.dispute:
        usual = {"ids": "labels", "greys": "labels", "many ids": "labels", "unclear": "logits"}
        in_order = dict.fromkeys([usual.get(kind, kind), "probability", "logits", "mask"])
        raise ask_for_kind(options, majority.dispute, *(k for k in in_order if k in kinds.NAMES))
    if kind in ("logits", "log-probability"):
        _check_for_probabilities(majority, options)
        return logits_encoding(kind, planes)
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
    if planes > 1 or majority.family == "given" or majority.has(*_FRACTIONS):
        return _probability(majority, options, planes)
    return _of_integers(majority, options, truth)


def logits_encoding(kind: str, planes: int) -> Encoding:
    if kind == "log-probability":
        return Encoding("logits", kind, planes=planes, is_logarithm=True)
    way = "softmax" if planes > 1 else "a sigmoid"
    return Encoding("logits", f"logits, through {way}", planes=planes)


def _check_for_probabilities(majority: Majority, options: SideOptions) -> None:
    """Asks where values that are said to be logits all lie from 0 to 1."""
    seen = majority.evidence
    are_shares = majority.has(ValuePattern.SHARES) and seen.low >= 0 and seen.high <= 1
    if are_shares and not options.inputs.as_is:
        raise question(
            f"{seen.example} is said to hold {options.kind}, but all values lie from 0 to 1, as "
            "probabilities do.",
            {
                "They are probabilities": options.as_correction(kind="probability"),
                "Score it as it is": {"as_is": True},
            },
        )


def scale_choices(options: SideOptions, peak: float) -> dict[str, Answer]:
    """The smallest usual scale that a peak reaches half of."""
    scale = next((scale for scale in _SCALES if scale / 2 < peak <= scale), None)
    return {f"Probabilities out of {scale:,}": options.as_keywords(scale=scale)} if scale else {}


def _planes(majority: Majority, truth_ids: Set[int]) -> int:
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
        evidence
        for pattern, evidence in majority.by_pattern.items()
        if pattern not in (*_FRACTIONS, ValuePattern.BLANK)
    ]
    deep = sum(
        files for evidence in integers for peak, files in evidence.peaks.items() if peak > 255
    )
    if deep and is_more_than_odd(deep, sum(evidence.files for evidence in integers)):
        encoding = replace(encoding, integer_scale=65535)
    elif all(evidence.high <= 1 for evidence in integers):
        encoding = replace(encoding, integer_scale=1)
    if not majority.has(*_FRACTIONS):
        bits = int(encoding.integer_scale).bit_length()
        return replace(encoding, description=f"{bits}-bit {description}")
    fractions = [
        evidence for pattern, evidence in majority.by_pattern.items() if pattern in _FRACTIONS
    ]
    high = [
        peak
        for evidence in fractions
        for peak in evidence.peaks.elements()
        if peak >= LOWEST_LEVEL_PEAK
    ]
    if high and is_more_than_odd(len(high), majority.files(*_FRACTIONS)):
        scale = 255 if min(high) <= 255 * (1 + OVERSHOOT) else 65535
        description = f"{description}, as value / {scale}"
        return replace(encoding, description=description, fraction_scale=scale, integer_scale=scale)
    return (
        replace(encoding, patterns=encoding.patterns - {ValuePattern.UNCLEAR})
        if majority.has(ValuePattern.WIDE)
        else encoding
    )


def _of_integers(majority: Majority, options: SideOptions, truth: TruthEncoding) -> Encoding:
    seen = majority.evidence
    values = set(seen.values)
    is_mask = truth.encoding.kind != "labels"
    if options.renumber or (
        not is_mask and values <= truth.ids and not _is_one_of_shapes(values, truth)
    ):
        return kinds.PALETTE if majority.has(ValuePattern.PALETTE) else kinds.LABELS
    if are_spaced_greys(truth.ids) and (near := _rounded_otherwise(values, truth.ids)):
        return Encoding("labels", "greys as classes", strays=near)
    if majority.by_pattern.keys() <= {ValuePattern.BLANK, *_MASKS}:
        return _of_masks(majority, options, truth)
    if majority.has(ValuePattern.PALETTE):
        return _of_palettes(seen, options, truth)
    # One tile of a many-class set may have one class in front, and a few high ids predicted.
    may_be_ids = not is_mask and 1 < max(truth.ids) < 128 and len(values) <= 16
    if majority.family == "probability" and min(values) >= 0 and (seen.is_lossy or not may_be_ids):
        return _probability(majority, options, planes=1)
    if is_mask:
        cause = f"holds whole numbers from {min(values)} to {max(values)}, but the truth is a mask"
        soft = "logits" if min(values) < 0 else "probability"
        fields = field_choices(truth.options, truth.evidence)
        raise ask_for_kind(
            options, f"{seen.example} {cause}", "objects", "labels", soft, first=fields
        )
    if seen.is_lossy or _are_out_of_range(values, truth.ids):
        raise ask_for_kind(
            options,
            f"{seen.example} holds values up to {max(values)} that are not the truth's ids, and no "
            "`classes` file gives them as colours",
            "probability",
            "labels",
            first=truth.as_one_class() if majority.has(ValuePattern.LEVELS) else None,
        )
    return kinds.LABELS


def _is_one_of_shapes(values: set[int], truth: TruthEncoding) -> bool:
    """A 0/1 mask against shapes of several classes more likely marks them all than the first."""
    has_several = truth.encoding.is_of_shapes and len(truth.ids) > 2 and truth.listed is None
    return has_several and values - {0} == {1}


def _of_masks(majority: Majority, options: SideOptions, truth: TruthEncoding) -> Encoding:
    seen = majority.evidence
    fronts = truth.ids - {0}
    if len(fronts) > 1 and seen.high <= 1 and not _is_one_of_shapes(set(seen.values), truth):
        return kinds.LABELS
    # Against a truth whose one class is a small id other than 1, a 1 may be the wrong class.
    if len(fronts) > 1 or (seen.high == 1 and 1 < max(fronts, default=0) < LOWEST_LEVEL_PEAK):
        cause = f"{seen.example} holds only 0 and {seen.high}, but the truth has other classes"
        raise ask_for_kind(options, cause, "mask", "labels", first=truth.as_one_class())
    return mask_encoding(majority)


def _of_palettes(seen: Evidence, options: SideOptions, truth: TruthEncoding) -> Encoding:
    values = set(seen.values)
    if truth.encoding.kind != "labels" and len(values) == 2 and 0 in values:
        return replace(kinds.OBJECTS, description="palette of two colours")
    if len(values) > FEW_COLOURS and _are_out_of_range(values, truth.ids):
        maps = colour_map_choices(options, colour_maps_of(colour for _, colour in seen.palette))
        cause = f"{seen.example} has a palette of {len(values)} colours, as a heat map does"
        raise ask_for_kind(options, cause, "probability", "objects", "labels", first=maps)
    return kinds.PALETTE


def _rounded_otherwise(values: set[int], greys: Set[int]) -> tuple[tuple[int, int], ...]:
    """Half of 255 is 127 to one program and 128 to another. Empty unless all values are greys."""
    nearest = {value: min(greys, key=lambda grey: abs(grey - value)) for value in sorted(values)}
    are_near = all(abs(value - grey) <= 2 for value, grey in nearest.items())
    if not are_near or len(set(nearest.values())) < len(values):
        return ()
    return tuple((value, grey) for value, grey in nearest.items() if value != grey)


def _are_out_of_range(values: set[int], truth_ids: Set[int]) -> bool:
    """Whether most values lie beyond the truth's ids, and further than another numbering would."""
    ids = values if are_spaced_greys(values) else values - VOID_MARKERS
    top = max(truth_ids)
    beyond = [value for value in ids if value > top]
    return len(beyond) > max(1, len(ids) / 2) and (max(beyond) > 2 * top + 1 or len(ids) > 128)
