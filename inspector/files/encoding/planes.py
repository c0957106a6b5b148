"""Which classes a mask, a graph or planes of scores stand for."""

from collections.abc import Set
from dataclasses import replace

from inspector.core.sample import Classes
from inspector.files.encoding.evidence import ValuePattern, are_spaced_greys
from inspector.files.encoding.kinds import Encoding, TruthEncoding
from inspector.files.encoding.questions import ask_for_plane
from inspector.files.side_options import SideOptions


def with_independent_planes(
    encoding: Encoding, options: SideOptions, ids: Set[int] | None
) -> Encoding:
    """Each plane is a class's own mask or sigmoid. `ids` are the classes, where they are known."""
    if encoding.planes == 1 or not options.has_independent_planes:
        return encoding
    fronts = sorted((ids or set()) - {0})
    plane_ids = list(range(1, encoding.planes + 1))
    if len(fronts) == encoding.planes:
        plane_ids = fronts
    elif len(fronts) + 1 == encoding.planes and not options.no_background:
        plane_ids = [0, *fronts]
    description = encoding.description.replace("softmax", "a sigmoid for each class")
    if plane_ids[0]:
        description += ", no background plane"
    return replace(
        encoding, description=description, has_independent_planes=True, plane_ids=tuple(plane_ids)
    )


def listed_ids(listed: Classes | None) -> Set[int] | None:
    return None if listed is None else set(listed.ids)


def with_plane_classes(
    encoding: Encoding, name: str, options: SideOptions, truth: TruthEncoding
) -> Encoding:
    """`name` is that of one of the prediction's files."""
    fronts = truth.ids - {0}
    if not encoding.has_independent_planes:
        # The 1 of a 0/1 truth names a plane. A 255 or a graph does not.
        is_plain_mask = truth.majority.has(ValuePattern.FULL, ValuePattern.BLURRED)
        is_nameless = (
            is_plain_mask and truth.encoding.kind == "mask"
        ) or truth.encoding.kind == "graph"
        if encoding.planes > 2 and truth.ids == {0, 1} and is_nameless:
            raise ask_for_plane(name, options, encoding.planes)
        if 2 < encoding.planes == len(truth.ids) and are_spaced_greys(truth.ids):
            encoding = replace(encoding, plane_ids=tuple(sorted(truth.ids)))
        if len(fronts) == 1 and encoding.planes == 2 and encoding.kind == "labels":
            encoding = replace(encoding, plane_ids=(0, *fronts))
    encoding = with_renumbered_planes(encoding)
    if len(fronts) > 1 and not encoding.has_ids and encoding.planes == 1:
        encoding = replace(encoding, description=f"{encoding.description} of the focus class")
    if encoding.planes == len(truth.ids) == 2 and not encoding.has_ids:
        return replace(encoding, foreground_id=max(truth.ids))
    return replace(encoding, foreground_id=None if len(fronts) > 1 else max(fronts, default=1))


def with_renumbered_planes(encoding: Encoding) -> Encoding:
    if encoding.renumbering is None or encoding.planes == 1:
        return encoding
    ids = encoding.plane_ids or range(encoding.planes)
    table = encoding.renumbering.table(set(ids))
    return replace(encoding, plane_ids=tuple(table[i] for i in ids), renumbering=None)


def ids_of_planes(encoding: Encoding, truth_ids: Set[int]) -> set[int]:
    """The classes that can be predicted."""
    ids = set(encoding.plane_ids or range(encoding.planes if encoding.planes > 2 else 0))
    if encoding.has_independent_planes:
        ids.add(0)
    return ids if len(truth_ids - {0}) > 1 else ids | {0, encoding.foreground_id or 0}
