"""The one encoding of a data set: what each role's values mean, and which classes there are."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import NO_CLASS, Classes
from inspector.files.conventions import CONVENTIONS
from inspector.files.encoding import colours
from inspector.files.encoding.evidence import Evidence, ValuePattern, are_spaced_greys
from inspector.files.encoding.kinds import GRAPH, Encoding
from inspector.files.encoding.majority import ByPattern, Majority
from inspector.files.encoding.nodata import check_nodata
from inspector.files.encoding.packing import GREY, unpack
from inspector.files.encoding.prediction import prediction_encoding, prediction_majority
from inspector.files.encoding.questions import ask_about_continuous_colour, ask_for_plane
from inspector.files.encoding.truth import truth_encoding, truth_majority
from inspector.files.renumbering import VOID_MARKERS, Renumbering
from inspector.files.side_options import SideOptions
from inspector.files.sources import model_of

_SMALL_SET = 3  # files


@dataclass(frozen=True)
class SetEncoding:
    by_role: dict[str, Encoding]
    classes: Classes
    default_focus: int
    notices: tuple[str, ...]
    # For each role that holds labels, its pixels by class in the files seen so far.
    pixels: dict[str, Counter[int]] = field(default_factory=dict, compare=False)
    # The classes that only one truth of a larger set has. They decide nothing.
    lone: frozenset[int] = field(default=frozenset(), compare=False)

    def __str__(self) -> str:
        has_one_model = len(self.by_role) == 2
        names = (
            ("truth", "prediction") if has_one_model else (model_of(r) or r for r in self.by_role)
        )
        pairs = zip(names, self.by_role.values(), strict=True)
        return " · ".join(f"{name}: {encoding.description}" for name, encoding in pairs)

    def scores_as(self, other: SetEncoding, uses_focus: bool = True) -> bool:
        """Whether what was scored under `other` still holds, as after one more of many classes."""
        return (
            self.by_role == other.by_role
            and self.classes.void == other.classes.void
            and self.classes.background == other.classes.background
            and self.classes.are_many == other.classes.are_many
            and (not uses_focus or self.default_focus == other.default_focus)
        )


def infer_encoding(
    seen: dict[str, ByPattern], sides: dict[str, SideOptions], listed: Classes | None
) -> SetEncoding:
    """`seen` has the evidence of each side, the truth first; that of graphs is empty."""
    truth_options = sides["truth"]
    majorities = {"truth": truth_majority(seen["truth"], truth_options, listed)}
    is_many = _count_classes(majorities["truth"], truth_options, listed) > 2
    for role in list(seen)[1:]:
        majorities[role] = prediction_majority(seen[role], sides[role], has_two_classes=not is_many)
    rasters = {role: majority for role, majority in majorities.items() if seen[role]}
    for role, majority in rasters.items():
        if majority.has(ValuePattern.PACKED):
            raise ask_about_continuous_colour(role, rasters, sides)
    painted, notices = colours.colour_encodings(rasters, sides, listed)

    truth = painted.get("truth", GRAPH)
    if truth is GRAPH and "truth" in rasters:
        truth = truth_encoding(majorities["truth"], truth_options, listed)
    truth = _with_strays(truth, majorities, listed)
    by_role = {"truth": _finished(truth, majorities["truth"], truth_options)}
    pixels = {"truth": _pixels(by_role["truth"], majorities["truth"].evidence)}
    truth_ids, void = _truth_classes(by_role["truth"], set(pixels["truth"]), truth_options, listed)
    ids = set(truth_ids)
    for role in list(seen)[1:]:
        encoding = painted.get(role, GRAPH)
        if encoding is GRAPH and role in rasters:
            is_mask = truth.kind != "labels"
            encoding = prediction_encoding(
                majorities[role], sides[role], truth_options, is_mask, truth_ids
            )
        encoding = _finished(encoding, majorities[role], sides[role])
        if encoding.kind == "labels" and encoding.planes == 1:
            pixels[role] = _pixels(encoding, majorities[role].evidence)
            predicted = set(pixels[role])
            void |= _void(predicted | truth_ids, listed) - truth_ids - {NO_CLASS}
        else:
            encoding = _with_classes(
                encoding, majorities[role], sides[role], truth_ids, majorities["truth"]
            )
            predicted = _ids_of(encoding, majorities[role], truth_ids)
        by_role[role] = encoding
        ids |= predicted - void - {NO_CLASS}
    _check_count(
        ids, [majorities[role].evidence for role in rasters if by_role[role].kind == "labels"]
    )
    if truth is GRAPH and ids != {0, 1}:
        # A graph cannot say which of the prediction's many classes it is.
        by_role["truth"] = replace(truth, foreground_id=None)
    for role, majority in rasters.items():
        check_nodata(majority.evidence, by_role[role], sides[role], truth_ids, void)
    classes = _classes(ids, void, listed, majorities["truth"].evidence, by_role)
    if listed and _lacks_the_background(listed, truth_ids):
        notices.append(
            f"The `classes` name {len(listed.ids)} of the truth's {len(truth_ids)} classes, and 0 "
            f"is taken for {listed.name(0)}. If 0 is the background, put that first."
        )
    lone = _lone_classes(by_role["truth"], majorities["truth"].evidence)
    focus = _default_focus(classes, truth_ids - {0}, pixels["truth"], lone)
    return SetEncoding(by_role, classes, focus, tuple(notices), pixels, lone)


def _lacks_the_background(listed: Classes, truth_ids: set[int]) -> bool:
    """As a list does that is one name short, and starts with a thing."""
    count = len(listed.ids)
    is_one_short = listed.ids == tuple(range(count)) and truth_ids == set(range(count + 1))
    return is_one_short and not listed.is_zero_background


def _count_classes(truth: Majority, options: SideOptions, listed: Classes | None) -> int:
    """Roughly, before the truth's encoding is known; background is always counted."""
    if options.kind not in (None, "labels") or truth.family in ("mask", "mid grey"):
        return 2
    seen = truth.evidence
    if seen.colours:
        return len(seen.colours)
    void = _void(set(seen.values), listed) | set(options.inputs.ignore)
    return len({0, *seen.values, *(listed.ids if listed else ())} - (void - {0}))


def _with_strays(
    truth: Encoding, majorities: dict[str, Majority], listed: Classes | None
) -> Encoding:
    """A value that is only ever a stray in the truth becomes the nearest class."""
    seen = majorities["truth"].evidence
    if truth.kind != "labels" or truth.by_colour is not None or not seen.values:
        return truth
    are_greys = are_spaced_greys(seen.values)
    ids = sorted(seen.values if are_greys else seen.values.keys() - VOID_MARKERS or seen.values)
    meant = {*seen.values, *(listed.names if listed else ())}
    if not are_greys:
        meant |= VOID_MARKERS.union(*(majority.evidence.values for majority in majorities.values()))
        # Among many classes, a rare id in line with the others is one of them.
        meant |= set(range(ids[0], min(ids[-1], limits.CLASSES) + 2)) if len(ids) > 2 else set()
    strays = sorted(seen.strays.keys() - meant)
    return replace(truth, strays=tuple((v, min(ids, key=lambda i: abs(i - v))) for v in strays))


def _finished(encoding: Encoding, majority: Majority, options: SideOptions) -> Encoding:
    """With what the options and a data set's convention add, and all of it said."""
    if encoding is GRAPH:
        return encoding
    renumber = options.renumber or _usual_renumbering(encoding, majority, options)
    encoding = replace(encoding, is_of_shapes=bool(majority.evidence.painted_from))
    if options.invert and encoding.has_ids:
        if not majority.evidence.values.keys() - VOID_MARKERS <= {0, 1} or renumber:
            raise InputError(
                f"{majority.evidence.example} has several classes, so cannot be inverted."
            )
        renumber = "0:1,1:0"
    if options.renumber and not encoding.has_ids:
        raise InputError(
            f"{majority.evidence.example} has no ids to renumber ({encoding.description})."
        )
    renumbering = Renumbering.of(renumber) if renumber else None
    if renumbering and options.is_truth:
        ignored = tuple((value, NO_CLASS) for value in options.inputs.ignore)
        renumbering = replace(renumbering, pairs=renumbering.pairs + ignored)
    steps = {
        f"renumbered {renumber:.24}" if renumber else "": bool(renumber) and not options.invert,
        "inverted": options.invert,
        "red and blue swapped": options.swap_red_blue,
        "transposed": options.transpose,
        "rows flipped": options.flip_rows,
        "columns flipped": options.flip_columns,
        "bars cut off": bool(options.letterbox),
    }
    first = majority.evidence.painted_from or encoding.description
    return replace(
        encoding,
        description=", ".join([first, *(step for step, is_taken in steps.items() if is_taken)]),
        patterns=encoding.patterns & majority.patterns,
        renumbering=renumbering,
        is_inverted=options.invert and not encoding.has_ids,
    )


def _usual_renumbering(encoding: Encoding, majority: Majority, options: SideOptions) -> str | None:
    """Where `classes` names a data set whose files come in two numberings, which one these have."""
    name = options.inputs.classes
    if not isinstance(name, str) or encoding.by_colour is not None:
        return None
    convention = CONVENTIONS[name]
    top = max(convention.classes.ids)
    values = majority.evidence.values
    if encoding.planes > 2:
        used = set(range(encoding.planes))
    elif encoding.kind == "labels":
        used = values.keys() - VOID_MARKERS
    else:
        return None
    if convention.other_ids:
        is_named_so = majority.evidence.example.endswith("labelIds.png")
        is_beyond = any(top + 1 < value <= max(convention.other_ids) for value in used)
        return name if is_named_so or is_beyond else None
    # Models are trained without the unlabelled 0, and so count their classes from 0.
    counts_from_0 = 0 in convention.classes.void and 0 in used and top not in used
    if options.is_truth or not counts_from_0:
        return None
    return "+1" if encoding.planes > 2 or values[0] > 0.01 * values.total() else None


def _pixels(encoding: Encoding, seen: Evidence) -> Counter[int]:
    if encoding.by_colour:
        pixels = colours.pixels_by_id(seen, encoding)
    else:
        strays = dict(encoding.strays)
        pixels = seen.values + Counter({v: n for v, n in seen.strays.items() if v not in strays})
    if encoding.renumbering is None:
        return pixels
    renumbered: Counter[int] = Counter()
    for old, new in encoding.renumbering.table(set(pixels)).items():
        renumbered[new] += pixels[old]
    return renumbered


def _check_count(ids: set[int], labelled: list[Evidence]) -> None:
    for seen in labelled:
        if len(ids) > limits.CLASSES or seen.too_many_values:
            name = seen.too_many_values or seen.example
            raise InputError(
                f"With {name}, the set passes the limit of {limits.CLASSES:,} classes."
            )


def _truth_classes(
    encoding: Encoding, values: set[int], options: SideOptions, listed: Classes | None
) -> tuple[set[int], set[int]]:
    """The ids of the truth's classes, and those that are void."""
    void = set(listed.void if listed else ())
    if encoding.kind != "labels":
        return {0, 1}, void - {0, 1}
    void |= _void(values, listed)
    # Among colours, a value that is no id stands for its grey.
    table = dict(encoding.by_colour or ())
    for value in options.inputs.ignore if encoding.renumbering is None else ():
        void.add(value if value in values else table.get(value * GREY, value))
    return (values | set(listed.ids if listed else ())) - void or {0}, void


def _void(values: set[int], listed: Classes | None) -> set[int]:
    markers = {NO_CLASS, *VOID_MARKERS}
    # Where ids run on past it, or the classes are greys, 255 is one of them.
    if are_spaced_greys(values - {NO_CLASS}) or any(255 < value < 65535 for value in values):
        markers.remove(255)
    return markers & values - set(listed.ids if listed else ())


def _with_classes(
    encoding: Encoding,
    majority: Majority,
    options: SideOptions,
    truth_ids: set[int],
    truth: Majority,
) -> Encoding:
    """Says which classes a mask, a graph or planes of scores stand for."""
    fronts = truth_ids - {0}
    foreground_id = None if len(fronts) > 1 else max(fronts, default=1)
    if majority.has(ValuePattern.CONFIDENCES):
        return replace(encoding, foreground_id=foreground_id)
    # The 1 of a 0/1 truth names a plane. A 255 or a graph does not.
    names_a_plane = bool(truth.by_pattern) and not truth.has(
        ValuePattern.FULL, ValuePattern.BLURRED
    )
    if encoding.planes > 2 and truth_ids == {0, 1} and not names_a_plane:
        raise ask_for_plane(majority.evidence.example, options, encoding.planes)
    if 2 < encoding.planes == len(truth_ids) and are_spaced_greys(truth_ids):
        encoding = replace(encoding, plane_ids=tuple(sorted(truth_ids)))
    if len(fronts) == 1 and encoding.planes == 2 and encoding.kind == "labels":
        encoding = replace(encoding, plane_ids=(0, *fronts))
    if encoding.renumbering:
        ids = encoding.plane_ids or range(encoding.planes)
        table = encoding.renumbering.table(set(ids))
        encoding = replace(encoding, plane_ids=tuple(table[i] for i in ids), renumbering=None)
    if len(fronts) > 1 and encoding.planes == 1:
        encoding = replace(encoding, description=f"{encoding.description} of the focus class")
    return replace(encoding, foreground_id=foreground_id)


def _ids_of(encoding: Encoding, majority: Majority, truth_ids: set[int]) -> set[int]:
    """The classes that a mask, a graph or planes of scores can predict."""
    if majority.has(ValuePattern.CONFIDENCES) and encoding.planes > 1:
        return {0, *majority.evidence.values}
    ids = set(encoding.plane_ids or range(encoding.planes if encoding.planes > 2 else 0))
    return ids if len(truth_ids - {0}) > 1 else ids | {0, encoding.foreground_id or 0}


def _classes(
    ids: set[int],
    void: set[int],
    listed: Classes | None,
    truth: Evidence,
    by_role: dict[str, Encoding],
) -> Classes:
    plain = [own for own in by_role.values() if own.renumbering is None]
    tabled = {i: colour for encoding in plain for colour, i in encoding.by_colour or ()}
    palette = dict(sorted(truth.palette)) if by_role["truth"].renumbering is None else {}
    shown = {i: unpack(colour) for i, colour in (palette | tabled).items()}
    names = {i: f"#{tabled[i]:06x}" for i in ids if i in tabled}
    if listed and len(listed.ids) == 2 and listed.ids[0] == 0 and ids == {0, 1}:
        # A mask's foreground is class 1, whatever value it was saved and listed with.
        names = {i: listed.names[given] for i, given in enumerate(listed.ids)}
    elif listed:
        names |= listed.names
        shown |= listed.colours
    elif ids == {0, 1}:
        names = {0: "background", 1: "foreground"}
    return Classes(tuple(sorted(ids)), names, shown, frozenset(void))


def _lone_classes(encoding: Encoding, seen: Evidence) -> frozenset[int]:
    files = Evidence(colours=seen.holders) if seen.colours else Evidence(values=seen.holders)
    holders = _pixels(encoding, files) if seen.files > _SMALL_SET else {}
    return frozenset(i for i, count in holders.items() if count == 1)


def _default_focus(
    classes: Classes, fronts: set[int], pixels: Counter[int], lone: frozenset[int]
) -> int:
    if len(fronts) <= 1:
        return max(fronts, default=1)
    if roads := [i for i in classes.ids if classes.name(i).lower() in ("road", "roads")]:
        return roads[0]
    return max(sorted(fronts - lone or fronts), key=lambda i: pixels[i])
