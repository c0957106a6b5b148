"""Classes that are told by colour. The truth's table comes first, and a model's goes on from it."""

from collections import Counter

from inspector.core.sample import Classes
from inspector.files.conventions import CONVENTIONS
from inspector.files.encoding.evidence import Evidence, ValuePattern, total
from inspector.files.encoding.kinds import Encoding, TruthEncoding
from inspector.files.encoding.majority import ByPattern, Majority
from inspector.files.encoding.packing import GREY, brightness, pack
from inspector.files.encoding.questions import check_colours_against_a_mask, check_listed_colours
from inspector.files.renumbering import VOID_MARKERS
from inspector.files.side_options import SideOptions

# Class ids by packed colour.
Table = dict[int, int]

_SOFT = (
    ValuePattern.SHARES,
    ValuePattern.WIDE,
    ValuePattern.LOGITS,
    ValuePattern.UNCLEAR,
    ValuePattern.BLURRED,
    ValuePattern.MID_GREY,
)
_MID_GREY = brightness(127 * GREY)


def table_of(classes: Classes | None, convention: object = None) -> Table:
    """With the name of a `convention`, also its further colours."""
    others = CONVENTIONS[convention].other_colours if isinstance(convention, str) else {}
    listed = {pack(colour): i for i, colour in classes.colours.items()} if classes else {}
    # The list's ids may have moved up, to make room for a background.
    shift = 0
    if classes and isinstance(convention, str):
        shift = max(classes.ids) - max(CONVENTIONS[convention].classes.ids)
    return {pack(colour): i + shift if i >= 0 else i for colour, i in others.items()} | listed


VOC = table_of(CONVENTIONS["voc"].classes)


def truth_by_colour(
    majority: Majority, options: SideOptions, listed: Classes | None
) -> Encoding | None:
    """None where numbers tell the classes."""
    seen = majority.evidence
    if seen.colours and options.is_one_class:
        return _all_but_darkest(seen)
    has_mixed_palettes = palette_of(seen) is None
    is_painted = seen.colours or has_mixed_palettes or _are_listed_greys(seen, listed)
    if not (is_painted and _is_hard(majority, options)):
        return None
    used = set(colours_of(seen))
    given = table_of(listed, options.inputs.classes)
    # A colour that `classes` lacks costs only the files that have it.
    if used <= given.keys() or (given and len(used) > 2):
        check_listed_colours(used, given, seen.example, options)
        return _by_table(given)
    if len(used) > 2 and used <= (palette := palette_of(seen) or {}).keys():
        return _by_table(palette)
    if used <= VOC.keys() and (len(used) > 2 or 0 in used):
        return _by_table(VOC)
    if len(used) <= 2 and options.kind != "labels":
        return _two_colours(used)
    return _by_table(_continued({}, used, 0), is_guessed=True)


def model_by_colour(
    majority: Majority, options: SideOptions, truth: TruthEncoding
) -> Encoding | None:
    """None where numbers tell the classes."""
    seen = majority.evidence
    if seen.colours and options.is_one_class:
        return _all_but_darkest(seen)
    if not (_is_hard(majority, options) and _is_painted(seen, truth)):
        return None
    used = set(colours_of(seen))
    given = table_of(truth.listed, options.inputs.classes)
    if used <= given.keys() or (given and len(used) > 2):
        check_listed_colours(used, given, seen.example, options)
        return _by_table(given)
    known = _truths_table(truth)
    is_guessed = truth.encoding.has_guessed_ids
    is_like_voc = (
        truth.encoding.kind == "labels" and not is_guessed and known.items() <= VOC.items()
    )
    if used <= VOC.keys() and not used <= known.keys() and is_like_voc:
        return _by_table(VOC)
    if options.kind != "labels" and _is_a_mask(used, known, truth):
        return _two_colours(set(known) if used <= known.keys() else used)
    if truth.encoding.kind == "mask" or not known:
        check_colours_against_a_mask(used, seen.example, options, truth)
    if truth.encoding.by_colour is not None or 2 * len(used & known.keys()) > len(used):
        first_free = max({*truth.ids, *known.values()} - VOID_MARKERS, default=0) + 1
        return _by_table(_continued(known, used, first_free), is_guessed)
    if used <= VOC.keys():
        return _by_table(VOC)
    return _by_table(_continued({}, used, 0), is_guessed=True)


def is_reordered(seen: ByPattern, truth: TruthEncoding) -> bool:
    return _is_reordered(total(seen.values()), truth.evidence)


def pixels_by_id(seen: Evidence, encoding: Encoding) -> Counter[int]:
    table = dict(encoding.by_colour or ())
    pixels: Counter[int] = Counter()
    for colour, count in colours_of(seen).items():
        if colour in table:
            pixels[table[colour]] += count
    return pixels


def colours_of(seen: Evidence) -> Counter[int]:
    """Pixels by packed colour. Beside coloured files, a grey one is read as its greys."""
    colours = seen.colours + Counter({grey * GREY: n for grey, n in seen.greys.items()})
    for (_, colour), count in seen.palette.items():
        colours[colour] += count
    return colours


def palette_of(seen: Evidence) -> Table | None:
    """The palette that all of a side's files share; None if they have different ones."""
    if len({index for index, _ in seen.palette}) < len(seen.palette):
        return None
    table = {colour: index for index, colour in sorted(seen.palette, reverse=True)}
    # A tile with only grey classes may have been saved with only those in its palette.
    indices = set(table.values())
    return None if any(g * GREY in table and g not in indices for g in seen.greys) else table


def _by_table(table: Table, is_guessed: bool = False) -> Encoding:
    by_colour = tuple(sorted(table.items()))
    return Encoding("labels", "colours as classes", by_colour=by_colour, has_guessed_ids=is_guessed)


def _continued(known: Table, used: set[int], first_free: int) -> Table:
    """Further colours are numbered from dark to bright."""
    new = sorted(used - known.keys(), key=lambda colour: (brightness(colour), colour))
    return known | {colour: i for i, colour in enumerate(new, first_free)}


def _truths_table(truth: TruthEncoding) -> Table:
    encoding = truth.encoding
    if encoding.tones:
        return {colour: i for i, colour in enumerate(encoding.tones)}
    if encoding.by_colour:
        return dict(encoding.by_colour)
    if truth.evidence.palette:
        return palette_of(truth.evidence) or {}
    are_greys = truth.majority.has(ValuePattern.GREYS)
    return {grey * GREY: grey for grey in truth.ids} if are_greys else {}


def _is_hard(majority: Majority, options: SideOptions) -> bool:
    return options.kind in (None, "labels") and not majority.has(*_SOFT, ValuePattern.MASKS)


def _is_painted(seen: Evidence, truth: TruthEncoding) -> bool:
    """Beside a painted truth, a palette or a few greys may be its colours too."""
    if seen.colours or _is_reordered(seen, truth.evidence) or _are_listed_greys(seen, truth.listed):
        return True
    if truth.encoding.by_colour is None or max(seen.planes, default=1) > 1:
        return False
    used = set(colours_of(seen))
    real = set(colours_of(truth.evidence))
    if seen.palette:
        return 2 * len(used & real) > len(used)
    return len(real) > 2 and used - {0} <= real


def _is_reordered(seen: Evidence, truth: Evidence) -> bool:
    """Optimised PNGs and GIFs each order their palette as they please."""
    palette = palette_of(seen)
    other = palette_of(truth)
    if palette is None or other is None:
        return bool(seen.palette)
    # Classes that share a colour can only be told by index.
    if not (palette and other) or len(palette) + len(other) < len(seen.palette) + len(
        truth.palette
    ):
        return False
    # With other colours, it is only another way to paint the same indices.
    pairs = (palette, other), (other, palette)
    return any(a.keys() <= b.keys() and not a.items() <= b.items() for a, b in pairs)


def _are_listed_greys(seen: Evidence, listed: Classes | None) -> bool:
    values = set(seen.values)
    if listed is None or seen.palette or values <= set(listed.names):
        return False
    return {value * GREY for value in values} <= table_of(listed).keys()


def _is_a_mask(used: set[int], known: Table, truth: TruthEncoding) -> bool:
    """Two colours, and none that is in front on one side and behind on the other."""
    if len(used) > 2:
        return False
    if known and not truth.encoding.tones:
        return len(truth.ids) <= 2 and not used <= known.keys()
    pairs = [sorted(colours, key=brightness) for colours in (used, known) if len(colours) == 2]
    return not {dark for dark, _ in pairs} & {bright for _, bright in pairs}


def _two_colours(colours: set[int]) -> Encoding:
    tones = tuple(sorted(colours, key=brightness)) if len(colours) == 2 else ()
    split = sum(map(brightness, tones)) / 2 if tones else _MID_GREY
    description = "two colours, the brighter in front"
    return Encoding("mask", description, split=split, by_colour=(), tones=tones)


def _all_but_darkest(seen: Evidence) -> Encoding:
    colours = colours_of(seen)
    split = min(map(brightness, colours)) if len(colours) > 1 else _MID_GREY
    return Encoding("mask", "mask, all but the darkest colour in front", split=split, by_colour=())
