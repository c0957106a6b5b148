"""From evidence to encodings: the ground truth's by itself, and then each model's alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from inspector.core import limits
from inspector.core.errors import InputError
from inspector.core.sample import NO_CLASS, Classes
from inspector.files.encoding import colours, shape_classes
from inspector.files.encoding.evidence import Evidence, ValuePattern, are_spaced_greys
from inspector.files.encoding.kinds import GRAPH, Encoding, SetEncoding, TruthEncoding, label_names
from inspector.files.encoding.majority import ByPattern, Majority, commonest_pattern
from inspector.files.encoding.nodata import check_nodata
from inspector.files.encoding.options import usual_renumbering, with_options
from inspector.files.encoding.packing import GREY, unpack
from inspector.files.encoding.planes import ids_of_planes, with_plane_classes
from inspector.files.encoding.prediction import prediction_encoding, prediction_majority
from inspector.files.encoding.questions import ask_about_continuous_colour
from inspector.files.encoding.truth import truth_encoding, truth_majority
from inspector.files.formats.class_lists import with_background
from inspector.files.renumbering import VOID_MARKERS
from inspector.files.side_options import SideOptions
from inspector.files.sources import Role, model_of

T = TypeVar("T")

TWO_CLASS_NAMES = {0: "background", 1: "foreground"}
_REORDERED = "The palettes number their colours differently, so classes are matched by colour."


class ModelEncoding(NamedTuple):
    encoding: Encoding
    classes: Classes
    # For labels: its pixels by class in the files seen so far.
    pixels: Counter[int]


def detect_set(
    seen: dict[Role, ByPattern], sides: dict[Role, SideOptions], listed: Classes | None
) -> SetEncoding:
    """`seen` has the evidence of each side. That of graphs is empty."""
    truth = detect_truth(seen["truth"], sides["truth"], _class_list(listed, seen))
    roles = [role for role in seen if model_of(role)]
    models = {role: detect_model(seen[role], sides[role], truth) for role in roles}
    models = _with_shared_ids(models, truth)
    truth_classes = classes_of(truth, truth.ids, truth.void)
    by_role: dict[Role, Encoding] = {"truth": truth.encoding}
    by_role |= {role: model.encoding for role, model in models.items()}
    notices = list(_list_notices(truth))
    if any(colours.is_reordered(seen[role], truth) for role in seen if by_role[role].by_colour):
        notices.append(_REORDERED)
    lone = _lone_classes(truth)
    return SetEncoding(
        by_role,
        truth_classes,
        {model_of(role): model.classes for role, model in models.items()},
        _joined([truth_classes, *(model.classes for model in models.values())]),
        _default_focus(truth, truth_classes, lone),
        tuple(notices),
        {"truth": truth.pixels} | {role: model.pixels for role, model in models.items()},
        lone,
    )


def detect_truth(seen: ByPattern, options: SideOptions, listed: Classes | None) -> TruthEncoding:
    majority = truth_majority(seen, options, listed)
    evidence = majority.evidence
    if not seen:
        encoding = GRAPH
    elif majority.family == "shapes":
        encoding = shape_classes.truth_of_shapes(evidence, options, listed)
    elif majority.has(ValuePattern.PACKED):
        raise ask_about_continuous_colour(majority, options)
    else:
        by_colour = colours.truth_by_colour(majority, options, listed)
        encoding = by_colour or truth_encoding(majority, options, listed)
    encoding = _finished(encoding, majority, options)
    pixels = _pixels(encoding, evidence)
    ids, void = _truth_classes(encoding, set(pixels), options, listed)
    _check_count(ids, encoding, evidence)
    if not encoding.is_of_shapes:
        check_nodata(evidence, encoding, options, ids, void)
    return TruthEncoding(
        encoding, options, majority, listed, frozenset(ids), frozenset(void), pixels
    )


def detect_model(seen: ByPattern, options: SideOptions, truth: TruthEncoding) -> ModelEncoding:
    majority = prediction_majority(seen, options, has_two_classes=len(truth.ids | {0}) <= 2)
    evidence = majority.evidence
    if not seen:
        encoding = GRAPH
    elif majority.family == "shapes":
        encoding = shape_classes.model_of_shapes(evidence, options, truth)
    elif majority.has(ValuePattern.PACKED):
        raise ask_about_continuous_colour(majority, options, truth)
    else:
        by_colour = colours.model_by_colour(majority, options, truth)
        encoding = by_colour or prediction_encoding(majority, options, truth)
    encoding = _finished(encoding, majority, options)
    pixels: Counter[int] = Counter()
    if encoding.has_ids and (encoding.planes == 1 or encoding.is_of_shapes):
        pixels = _pixels(encoding, evidence)
        predicted = set(pixels)
        void = truth.void | (_void(predicted | truth.ids, truth.listed) - truth.ids - {NO_CLASS})
    else:
        encoding = with_plane_classes(encoding, evidence.example, options, truth)
        predicted = ids_of_planes(encoding, truth.ids)
        void = truth.void
    ids = truth.ids | (predicted - void - {NO_CLASS})
    _check_count(ids, encoding, evidence)
    check_nodata(evidence, encoding, options, truth.ids, void)
    return ModelEncoding(encoding, classes_of(truth, ids, void, encoding), pixels)


def _with_shared_ids(
    models: dict[Role, ModelEncoding], truth: TruthEncoding
) -> dict[Role, ModelEncoding]:
    """Each model numbers the names that the truth lacks by itself. One name is to have one id.

    No score depends on those ids.
    """
    if len(models) < 2 or truth.listed:
        return models
    further = {
        role: {i: model.classes.names.get(i) for i in model.classes.ids if i and i not in truth.ids}
        for role, model in models.items()
    }
    used = {(i, name) for names in further.values() for i, name in names.items()}
    names = sorted({name for _, name in used if name})
    ids = {name: i for i, name in used if name}
    if len({i for i, _ in used}) < len(used) or len(names) < sum(bool(name) for _, name in used):
        first = max({*truth.ids, *(i for i, name in used if not name)}) + 1
        ids = {name: i for i, name in enumerate(names, first)}
    return {
        role: _moved(model, {i: ids[name] for i, name in further[role].items() if name}, ids)
        for role, model in models.items()
    }


def _moved(model: ModelEncoding, moves: dict[int, int], ids: dict[str, int]) -> ModelEncoding:
    """With the names of all models' `ids`, so that the settings can name any of them."""
    encoding, classes, pixels = model
    if encoding.by_label is None and not encoding.by_colour:
        moves = {}

    def table(pairs: Any) -> Any:
        return pairs and tuple((key, moves.get(i, i)) for key, i in pairs)

    def by_id(values: Mapping[int, T]) -> dict[int, T]:
        return {moves.get(i, i): value for i, value in values.items()}

    classes = replace(
        classes,
        ids=tuple(sorted(moves.get(i, i) for i in classes.ids)),
        names={i: name for name, i in ids.items()} | by_id(classes.names),
        colours=by_id(classes.colours),
    )
    encoding = replace(
        encoding, by_label=table(encoding.by_label), by_colour=table(encoding.by_colour)
    )
    return ModelEncoding(encoding, classes, Counter(by_id(pixels)))


def _class_list(listed: Classes | None, seen: dict[Role, ByPattern]) -> Classes | None:
    """Lists for shapes often leave out the background, which is all that is not painted."""
    if listed is None or 0 not in listed.ids or listed.is_zero_background:
        return listed
    truth, *models = (_has_no_class_0(by_pattern) for by_pattern in seen.values())
    if not truth and any(models) and not all(models):
        raise InputError(
            f"The `classes` start with {listed.name(0)}, which is class 0 for a raster but class 1 "
            "for polygons; put the background first, or give each class its id."
        )
    return with_background(listed) if truth or any(models) else listed


def _has_no_class_0(seen: ByPattern) -> bool:
    pattern = commonest_pattern(seen)
    if pattern is not ValuePattern.SHAPES:
        return pattern is ValuePattern.MASKS
    # A map's class numbers may well be those of a raster.
    evidence = seen[pattern]
    assert evidence.shape_format is not None
    has_names = any(label.name for label in evidence.labels)
    return has_names or bool(evidence.shape_format.zero_is_object)


def _list_notices(truth: TruthEncoding) -> Iterable[str]:
    """A list that is one name short, and starts with a thing, may lack the background."""
    if (listed := truth.listed) is None or listed.is_zero_background:
        return
    count = len(listed.ids)
    if listed.ids == tuple(range(count)) and truth.ids == set(range(count + 1)):
        yield (
            f"The `classes` name {count} of the truth's {count + 1} classes, and 0 is taken for "
            f"{listed.name(0)}. If 0 is the background, put that first."
        )


def _finished(encoding: Encoding, majority: Majority, options: SideOptions) -> Encoding:
    if encoding is GRAPH:
        return encoding
    evidence = majority.evidence
    has_many_ids = not evidence.values.keys() - VOID_MARKERS <= {0, 1} or encoding.is_of_shapes
    if options.invert and encoding.has_ids and (has_many_ids or options.renumber):
        raise InputError(f"{evidence.example} has several classes, so cannot be inverted.")
    if options.renumber and not (encoding.has_ids or encoding.is_of_shapes):
        raise InputError(f"{evidence.example} has no ids to renumber ({encoding.description}).")
    encoding = replace(encoding, patterns=encoding.patterns & majority.patterns)
    return with_options(encoding, options, usual_renumbering(encoding, evidence, options))


def _pixels(encoding: Encoding, seen: Evidence) -> Counter[int]:
    """By class id."""
    if encoding.by_label is not None:
        pixels = Counter({0: seen.values[0]})
        for label, class_id in encoding.by_label:
            pixels[class_id] += seen.labels[label]
        return pixels
    if encoding.by_colour:
        pixels = colours.pixels_by_id(seen, encoding)
    elif encoding.has_independent_planes and encoding.plane_ids:
        by_plane = {i: seen.values[plane] for plane, i in enumerate(encoding.plane_ids, 1)}
        pixels = Counter({0: seen.values[0]} | by_plane)
    else:
        strays = dict(encoding.strays)
        pixels = seen.values + Counter({v: n for v, n in seen.strays.items() if v not in strays})
    if encoding.renumbering is None:
        return pixels
    renumbered: Counter[int] = Counter()
    for old, new in encoding.renumbering.table(set(pixels)).items():
        renumbered[new] += pixels[old]
    return renumbered


def _check_count(ids: Iterable[int], encoding: Encoding, seen: Evidence) -> None:
    if encoding.kind == "labels" and (len(set(ids)) > limits.CLASSES or seen.too_many_values):
        name = seen.too_many_values or seen.example
        raise InputError(f"With {name}, the set passes the limit of {limits.CLASSES:,} classes.")


def _truth_classes(
    encoding: Encoding, values: set[int], options: SideOptions, listed: Classes | None
) -> tuple[set[int], set[int]]:
    """The ids of the truth's classes, and those that are void."""
    void = set(listed.void if listed else ())
    if encoding.kind != "labels":
        return {0, 1}, void - {0, 1}
    void |= _void(values, listed)
    if encoding.renumbering is None:
        # Among colours, a value that is no id stands for its grey.
        table = dict(encoding.by_colour or ())
        void |= {v if v in values else table.get(v * GREY, v) for v in options.inputs.ignore}
    return (values | set(listed.ids if listed else ())) - void or {0}, void


def _void(values: set[int], listed: Classes | None) -> set[int]:
    markers = {NO_CLASS, *VOID_MARKERS}
    # Where ids run on past it, or the classes are greys, 255 is one of them.
    if are_spaced_greys(values - {NO_CLASS}) or any(255 < value < 65535 for value in values):
        markers.remove(255)
    return markers & values - set(listed.ids if listed else ())


def classes_of(
    truth: TruthEncoding, ids: frozenset[int], void: frozenset[int], model: Encoding = GRAPH
) -> Classes:
    """With their names and colours, from the list of classes, the truth and that model."""
    listed = truth.listed
    plain = [encoding for encoding in (model, truth.encoding) if encoding.renumbering is None]
    tabled = {i: colour for encoding in plain for colour, i in encoding.by_colour or ()}
    palette = dict(sorted(truth.evidence.palette)) if truth.encoding.renumbering is None else {}
    shown = {i: unpack(colour) for i, colour in (palette | tabled).items()}
    names = {i: f"#{tabled[i]:06x}" for i in ids if i in tabled}
    if listed and len(listed.ids) == 2 and listed.ids[0] == 0 and ids == {0, 1}:
        # A mask's foreground is class 1, whatever value it was saved and listed with.
        names = {i: listed.names[given] for i, given in enumerate(listed.ids)}
    elif listed:
        names |= listed.names
        shown |= listed.colours
    elif named := (label_names(model) if model.has_ids else {}) | truth.names:
        names |= {0: "background"} | named
    elif ids == {0, 1}:
        names = TWO_CLASS_NAMES
    return Classes(tuple(sorted(ids)), names, shown, void, truth.options.inputs.multi_label)


def _joined(parts: list[Classes]) -> Classes:
    """The first is the truth's, whose names count only where there is no model."""
    if len(parts) <= 2:
        return parts[-1]
    ids = {i for classes in parts for i in classes.ids}
    fullest_last = sorted(parts[1:], key=lambda classes: len(classes.ids))
    return Classes(
        tuple(sorted(ids)),
        {i: name for classes in fullest_last for i, name in classes.names.items()},
        {i: colour for classes in fullest_last for i, colour in classes.colours.items()},
        frozenset(i for classes in parts for i in classes.void) - ids,
        parts[0].may_overlap,
    )


def _lone_classes(truth: TruthEncoding) -> frozenset[int]:
    seen = truth.evidence
    if seen.is_small_set:
        return frozenset()
    files = Evidence(values=seen.holders, labels=seen.label_holders)
    holders = _pixels(truth.encoding, Evidence(colours=seen.holders) if seen.colours else files)
    return frozenset(i for i, count in holders.items() if count == 1)


def road_class(classes: Classes) -> int | None:
    return next((i for i in classes.ids if classes.name(i).lower() in ("road", "roads")), None)


def _default_focus(truth: TruthEncoding, classes: Classes, lone: frozenset[int]) -> int:
    fronts = truth.ids - {0}
    if len(fronts) <= 1:
        return max(fronts, default=1)
    if (road := road_class(classes)) is not None:
        return road
    return max(sorted(fronts - lone or fronts), key=lambda i: truth.pixels[i])
