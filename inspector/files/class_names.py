"""The classes of a set: from `classes`, or from the names in its annotations."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from inspector.core.errors import InputError
from inspector.core.sample import BACKGROUND_NAMES, Classes
from inspector.files.discovery.pairing import Entry
from inspector.files.formats.class_lists import read_classes
from inspector.files.formats.coco import CocoPicture
from inspector.files.formats.labelme import Labelme
from inspector.files.formats.registry import shapes_of
from inspector.files.formats.yolo import Yolo

# In a set of more files than this, a name that only one has is numbered last, so moves no other.
_SMALL_SET = 3


def classes_of(listing: object, entries: list[Entry]) -> Classes | None:
    listed = read_classes(listing)
    if listed is None:
        return _from_annotations(entries)
    # Lists for polygons often leave out the background, which is all that is not painted.
    has_background = 0 not in listed.ids or listed.is_zero_background
    if not has_background and any(map(_has_no_class_0, entries[0].sources.values())):
        moved = _numbered({i + 1: listed.name(i) for i in listed.ids})
        colours = {i + 1: colour for i, colour in listed.colours.items() if i in listed.ids}
        return replace(moved, colours=colours, void=listed.void - set(moved.ids))
    return listed


def _has_no_class_0(source: object) -> bool:
    with suppress(InputError):
        return isinstance(shapes_of(source), Yolo | Labelme | CocoPicture)
    return False


def _numbered(names: dict[int, str]) -> Classes:
    names = {0: "background"} | names
    return Classes(tuple(sorted(names)), names)


def _from_annotations(entries: Iterable[Entry]) -> Classes | None:
    """Names are numbered from 1 in the order of the alphabet, unless the files number them."""
    holders: Counter[str] = Counter()
    ids: dict[str, int | None] = {}
    files = 0
    for entry in entries:
        for role, source in entry.sources.items():
            # A file that cannot be read is told of when its sample is.
            with suppress(InputError):
                if role not in entry.shared and (shapes := shapes_of(source)):
                    holders.update(shapes.class_names().keys())
                    ids = shapes.class_names() | ids
                    files += 1
    by_key = {name.casefold(): name for name in sorted(ids, reverse=True)}
    names = [name for key, name in by_key.items() if key not in (*BACKGROUND_NAMES, "__ignore__")]
    if not names:
        return None
    numbers = [number for name in names if isinstance(number := ids[name], int)]
    if len(set(numbers)) == len(names) > 1:
        shift = max(0, 1 - min(numbers))
        return _numbered(
            {number + shift: name for number, name in zip(numbers, names, strict=True)}
        )
    names.sort(key=lambda name: (files > _SMALL_SET and holders[name] == 1, name.casefold()))
    return _numbered(dict(enumerate(names, 1)))
