"""What the options, and the convention of a well-known data set, add to an encoding."""

from dataclasses import replace

from inspector.core.sample import NO_CLASS
from inspector.files.conventions import CONVENTIONS
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import Encoding
from inspector.files.renumbering import VOID_MARKERS, Renumbering
from inspector.files.side_options import SideOptions


def with_options(encoding: Encoding, options: SideOptions, usual: str | None = None) -> Encoding:
    """The description then names every step. `usual` is the data set's own renumbering."""
    renumber = options.renumber or usual
    steps = {
        f"channel {options.channel}": options.channel is not None,
        f"renumbered {renumber or '':.24}": bool(renumber),
        "inverted": options.invert,
        "red and blue swapped": options.swap_red_blue,
        "transposed": options.transpose,
        "rows flipped": options.flip_rows,
        "columns flipped": options.flip_columns,
        "bars cut off": bool(options.letterbox),
    }
    taken = [step for step, is_taken in steps.items() if is_taken]
    if options.invert and encoding.has_ids:
        renumber = "0:1,1:0"
    # The classes of shapes are renumbered already, in their table.
    renumbering = Renumbering.of(renumber) if renumber and not encoding.is_of_shapes else None
    if renumbering and options.is_truth:
        ignored = tuple((value, NO_CLASS) for value in options.inputs.ignore)
        renumbering = replace(renumbering, pairs=renumbering.pairs + ignored)
    return replace(
        encoding,
        description=", ".join([encoding.description, *taken]),
        renumbering=renumbering,
        is_inverted=options.invert and not encoding.has_ids,
    )


def usual_renumbering(encoding: Encoding, seen: Evidence, options: SideOptions) -> str | None:
    """Where `classes` names a data set whose files come in two numberings, which one these have."""
    name = options.inputs.classes
    if not isinstance(name, str) or encoding.by_colour is not None or encoding.is_of_shapes:
        return None
    if not encoding.has_ids or encoding.has_independent_planes:
        return None
    convention = CONVENTIONS[name]
    has_planes = encoding.planes > 2
    used = set(range(encoding.planes)) if has_planes else seen.values.keys() - VOID_MARKERS
    if convention.other_ids:
        is_named_so = seen.example.endswith("labelIds.png")
        return name if is_named_so or convention.has_other_ids(used) else None
    # Models are trained without the unlabelled 0, and so count their classes from 0.
    classes = convention.classes
    counts_from_0 = 0 in classes.void and 0 in used and max(classes.ids) not in used
    if options.is_truth or not counts_from_0:
        return None
    return "+1" if has_planes or seen.values[0] > 0.01 * seen.values.total() else None
