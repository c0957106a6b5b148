"""Classes that are told by colour: one table for all sides."""

from collections import Counter

from inspector.core.colours import voc_colour
from inspector.core.errors import AmbiguousInput
from inspector.core.sample import Classes
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import Encoding
from inspector.files.encoding.normalise import GREY, brightness, pack

# Class ids by packed colour.
Table = dict[int, int]

_VOC = {pack(voc_colour(i)): i for i in (*range(21), 255)}
_REORDERED = "The palettes number their colours differently, so classes are matched by colour."


def colour_encodings(
    rasters: dict[str, Evidence], forced: dict[str, str | None], listed: Classes | None
) -> tuple[dict[str, Encoding], list[str]]:
    """The encodings of the sides whose colours, not numbers, tell the classes; and any notice."""
    encodings = {
        role: _all_but_darkest(_colours(seen))
        for role, seen in rasters.items()
        if seen.colours and forced[role] == "mask"
    }
    hard = {role: seen for role, seen in rasters.items() if forced[role] in (None, "labels")}
    is_reordered = _are_reordered(list(hard.values()))
    used = {
        role: set(_colours(seen))
        for role, seen in hard.items()
        if seen.colours or (seen.palette and is_reordered) or _are_listed_greys(seen, listed)
    }
    if not used:
        return encodings, []
    table = _known_table(used, hard, listed)
    if table is None and "labels" not in forced.values() and _are_masks(used):
        return encodings | {role: _two_colours(own, used) for role, own in used.items()}, []
    if table is None:
        used |= _joining(used, hard)
        order = sorted(_union(used), key=lambda colour: (brightness(colour), colour))
        table = {colour: i for i, colour in enumerate(order)}
    encoding = Encoding("labels", "colours as classes", by_colour=tuple(sorted(table.items())))
    return encodings | dict.fromkeys(used, encoding), [_REORDERED] * is_reordered


def pixels_by_id(seen: Evidence, encoding: Encoding | None) -> Counter[int]:
    if encoding is None or not encoding.by_colour:
        return Counter(seen.values)
    table = dict(encoding.by_colour)
    pixels = Counter[int]()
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


def _listed_table(listed: Classes | None) -> Table:
    return {pack(colour): i for i, colour in listed.colours.items()} if listed else {}


def _are_listed_greys(seen: Evidence, listed: Classes | None) -> bool:
    values = set(seen.values)
    if listed is None or seen.palette or seen.has_fractions or values <= set(listed.names):
        return False
    return {value * GREY for value in values} <= _listed_table(listed).keys()


def _known_table(
    used: dict[str, set[int]], sides: dict[str, Evidence], listed: Classes | None
) -> Table | None:
    """That of `classes`, of a side's palette or of PASCAL VOC, whichever has every colour."""
    every = _union(used)
    given = _listed_table(listed)
    is_many = len(every) > 2
    # A colour that `classes` lacks costs only the files that have it.
    if every <= given.keys() or (given and not _are_masks(used)):
        return given
    others = [seen for role, seen in sides.items() if role not in used]
    has_ids = any(len(seen.values) <= 32 and seen.values.keys() - {0, 1, 255} for seen in others)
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
    split = sum(map(brightness, pair)) / 2 if pair else brightness(127 * GREY)
    return Encoding("mask", "two colours, the brighter in front", split, by_colour=())


def _all_but_darkest(colours: Counter[int]) -> Encoding:
    split = min(map(brightness, colours)) if len(colours) > 1 else brightness(127 * GREY)
    return Encoding("mask", "mask, all but the darkest colour in front", split, by_colour=())


def _joining(used: dict[str, set[int]], sides: dict[str, Evidence]) -> dict[str, set[int]]:
    """The other sides that can be read as the same colours. Asks about those that cannot."""
    every = _union(used)
    joining = {}
    for role, seen in sides.items():
        if role in used or len(every) <= 2 or (seen.has_fractions and seen.planes == 1):
            continue
        own = set(_colours(seen))
        is_painted = seen.palette and 2 * len(own & every) > len(own)
        if seen.planes > 1 or not (is_painted or own - {0} <= every):
            raise AmbiguousInput(
                f"{sides[min(used)].example} has classes as colours and {seen.example} as "
                "numbers; match them with a `classes` file, or choose a channel with "
                "`truth_channel` or `prediction_channel`."
            )
        joining[role] = own
    return joining
