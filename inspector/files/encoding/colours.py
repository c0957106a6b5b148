"""Classes that are told by colour: one table for all sides."""

from collections import Counter

from inspector.core.sample import NO_CLASS, Classes
from inspector.files.conventions import CONVENTIONS
from inspector.files.encoding.evidence import Evidence, ValuePattern
from inspector.files.encoding.kinds import Encoding
from inspector.files.encoding.majority import Majority
from inspector.files.encoding.packing import GREY, brightness, pack
from inspector.files.encoding.questions import check_colours_against_a_mask, check_listed_colours
from inspector.files.side_options import SideOptions

# Class ids by packed colour.
Table = dict[int, int]

_REORDERED = "The palettes number their colours differently, so classes are matched by colour."
_SOFT = (
    ValuePattern.SHARES,
    ValuePattern.WIDE,
    ValuePattern.LOGITS,
    ValuePattern.UNCLEAR,
    ValuePattern.BLURRED,
    ValuePattern.MID_GREY,
)
_MID_GREY = brightness(127 * GREY)
# A side with more values than this holds levels, not ids.
_MOST_IDS = 32


def table_of(classes: Classes | None, convention: object = None) -> Table:
    """With the name of a `convention`, also the colours that it leaves unscored."""
    void = CONVENTIONS[convention].void_colours if isinstance(convention, str) else ()
    listed = {pack(colour): i for i, colour in classes.colours.items()} if classes else {}
    return dict.fromkeys(map(pack, void), NO_CLASS) | listed


_VOC = table_of(CONVENTIONS["voc"].classes)


def colour_encodings(
    majorities: dict[str, Majority], sides: dict[str, SideOptions], listed: Classes | None
) -> tuple[dict[str, Encoding], list[str]]:
    """The encodings of the sides whose colours, not numbers, tell the classes; and any notice."""
    kinds = {role: sides[role].kind for role in majorities}
    encodings = {
        role: _all_but_darkest(_colours(majority.evidence))
        for role, majority in majorities.items()
        if majority.evidence.colours and kinds[role] in ("mask", "objects")
    }
    hard = {
        role: majority.evidence
        for role, majority in majorities.items()
        if kinds[role] in (None, "labels") and not majority.has(*_SOFT)
    }
    given = table_of(listed, sides["truth"].inputs.classes)
    is_reordered = _are_reordered(list(hard.values()))
    used = {
        role: set(_colours(seen))
        for role, seen in hard.items()
        if seen.colours or (seen.palette and is_reordered) or _are_listed_greys(seen, listed)
    }
    if not used:
        return encodings, []
    table = _known_table(used, hard, given)
    if table is None and "labels" not in kinds.values() and _are_masks(used):
        return encodings | {role: _two_colours(own, used) for role, own in used.items()}, []
    if table is given:
        check_listed_colours(used, given, majorities, sides)
    is_guessed = table is None
    if table is None:
        check_colours_against_a_mask(used, majorities, sides)
        used |= _joining(used, hard)
        order = sorted(_union(used), key=lambda colour: (brightness(colour), colour))
        table = {colour: i for i, colour in enumerate(order)}
    encoding = Encoding(
        "labels",
        "colours as classes",
        by_colour=tuple(sorted(table.items())),
        has_guessed_ids=is_guessed,
    )
    return encodings | dict.fromkeys(used, encoding), [_REORDERED] if is_reordered else []


def pixels_by_id(seen: Evidence, encoding: Encoding) -> Counter[int]:
    table = dict(encoding.by_colour or ())
    pixels: Counter[int] = Counter()
    for colour, count in _colours(seen).items():
        if colour in table:
            pixels[table[colour]] += count
    return pixels


def _colours(seen: Evidence) -> Counter[int]:
    """Pixels by packed colour. Beside coloured files, a grey one is read as its greys."""
    colours = seen.colours + Counter({grey * GREY: n for grey, n in seen.greys.items()})
    for (_, colour), count in seen.palette.items():
        colours[colour] += count
    return colours


def _union(used: dict[str, set[int]]) -> set[int]:
    return set().union(*used.values())


def _palette(seen: Evidence) -> Table | None:
    """The palette that all of a side's files share, if they do."""
    if len({index for index, _ in seen.palette}) < len(seen.palette):
        return None
    table = {colour: index for index, colour in sorted(seen.palette, reverse=True)}
    # A tile with only grey classes may have been saved with only those in its palette.
    indices = set(table.values())
    return None if any(g * GREY in table and g not in indices for g in seen.greys) else table


def _are_reordered(sides: list[Evidence]) -> bool:
    """Optimised PNGs and GIFs each order their palette as they please."""
    palettes = [_palette(seen) for seen in sides if seen.palette]
    tables = [table for table in palettes if table is not None]
    if len(tables) < len(palettes):
        return True
    # Classes that share a colour can only be told by index.
    if sum(map(len, tables)) < sum(len(seen.palette) for seen in sides):
        return False
    # With other colours, it is only another way to paint the same indices.
    return any(a.keys() <= b.keys() and not a.items() <= b.items() for a in tables for b in tables)


def _are_listed_greys(seen: Evidence, listed: Classes | None) -> bool:
    values = set(seen.values)
    if listed is None or seen.palette or values <= set(listed.names):
        return False
    return {value * GREY for value in values} <= table_of(listed).keys()


def _known_table(
    used: dict[str, set[int]], sides: dict[str, Evidence], given: Table
) -> Table | None:
    """That of `classes`, of a side's palette or of PASCAL VOC, whichever has every colour."""
    every = _union(used)
    is_many = len(every) > 2
    # A colour that `classes` lacks costs only the files that have it.
    if every <= given.keys() or (given and not _are_masks(used)):
        return given
    others = [seen for role, seen in sides.items() if role not in used]
    has_ids = any(
        len(seen.values) <= _MOST_IDS and seen.values.keys() - {0, 1, 255} for seen in others
    )
    palettes = [_palette(seen) or {} for seen in sides.values()]
    for table in (*palettes, _VOC):
        # Two colours alone are a mask, unless the other side has ids or that palette.
        is_wanted = is_many or has_ids or any(_palette(seen) == table for seen in others)
        if every <= table.keys() and is_wanted:
            return table
    return None


def _are_masks(used: dict[str, set[int]]) -> bool:
    """Two colours a side, and none that is in front on one side and behind on another."""
    if any(len(own) > 2 for own in used.values()):
        return False
    pairs = [sorted(own, key=brightness) for own in used.values() if len(own) == 2]
    return not {dark for dark, _ in pairs} & {bright for _, bright in pairs}


def _two_colours(own: set[int], used: dict[str, set[int]]) -> Encoding:
    # A side that is all one colour takes the other's word for which that is.
    pair = next((both for both in used.values() if len(both) == 2 and own <= both), None)
    split = sum(map(brightness, pair)) / 2 if pair else _MID_GREY
    tones = tuple(sorted(pair or (), key=brightness))
    description = "two colours, the brighter in front"
    return Encoding("mask", description, split=split, by_colour=(), tones=tones)


def _all_but_darkest(colours: Counter[int]) -> Encoding:
    split = min(map(brightness, colours)) if len(colours) > 1 else _MID_GREY
    return Encoding("mask", "mask, all but the darkest colour in front", split=split, by_colour=())


def _joining(used: dict[str, set[int]], sides: dict[str, Evidence]) -> dict[str, set[int]]:
    """The other sides that can be read as the same colours."""
    every = _union(used)
    joining = {}
    for role, seen in sides.items():
        own = set(_colours(seen))
        is_painted = seen.palette and 2 * len(own & every) > len(own)
        is_flat = max(seen.planes, default=1) == 1
        if role not in used and len(every) > 2 and is_flat and (is_painted or own - {0} <= every):
            joining[role] = own
    return joining
