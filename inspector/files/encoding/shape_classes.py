"""Which class each shape is of: by name where both sides have names, and else by number."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from inspector.core.errors import InputError
from inspector.core.sample import BACKGROUND_NAMES, NO_CLASS, Classes, Side
from inspector.core.settings import USUAL_THRESHOLD
from inspector.core.shapes import Confidences, Shape, paint
from inspector.core.words import first_few, name_key, plural
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import Encoding, TruthEncoding, field_choices, kind_choices
from inspector.files.formats.shapes import Label, ShapeList
from inspector.files.formats.vectors import NO_FIELD
from inspector.files.renumbering import Renumbering
from inspector.files.side_options import SideOptions, question, together
from inspector.geometry.raster.bitmap import Bitmap

# Class ids by label.
Table = dict[Label, int]

# labelme's and QuPath's.
_VOID_NAMES = ("__ignore__", "ignore*")
_UNLABELLED = Label()
# Classes that share more of their pixels than this may be meant to overlap.
_SOME_OVERLAP = 0.03


def truth_of_shapes(seen: Evidence, options: SideOptions, listed: Classes | None) -> Encoding:
    _check_polygons(seen)
    table = _table(seen, options, listed, truth=None)
    fronts = set(table.values()) - {0, NO_CLASS}
    inputs = options.inputs
    overlap = seen.overlap / max(1, seen.labels.total())
    if len(fronts) > 1 and overlap > _SOME_OVERLAP and not (inputs.multi_label or inputs.as_is):
        raise question(
            f"The classes of {seen.example} overlap on {overlap:.0%} of their pixels; say whether "
            "a pixel can be of several classes with `multi_label=True`.",
            {
                "A pixel can be of several classes": {"multi_label": True},
                "Smaller shapes lie over larger ones": {"as_is": True},
            },
        )
    has_many_listed = listed is not None and len(listed.ids) > 2 and _has_classes(seen)
    is_mask = options.is_one_class or (fronts <= {1} and not has_many_listed)
    return _encoding("mask" if is_mask else "labels", seen, table)


def model_of_shapes(seen: Evidence, options: SideOptions, truth: TruthEncoding) -> Encoding:
    _check_polygons(seen)
    if truth.options.kind == "objects" and not options.kind:
        options = replace(options, kind="objects")
    table = _table(seen, options, truth.listed, truth)
    fronts = set(table.values()) - {0, NO_CLASS}
    real = truth.ids - {0}
    if not (options.kind or options.renumber or options.inputs.as_is):
        _check_against_truth(seen, table, options, truth)
    is_one_class = options.is_one_class or not _has_classes(seen)
    is_the_foreground = len(fronts) == len(real) == 1 and not truth.has_labelled_classes
    kind = "probability" if seen.has_confidences else "mask"
    if is_one_class or is_the_foreground or len(fronts | real) == 1:
        return _encoding(kind, seen, table)
    encoding = _encoding("probability" if seen.has_confidences else "labels", seen, table)
    return replace(
        encoding,
        planes=len({0, *fronts, *real}) if seen.has_confidences else 1,
        is_matched_by_name=all(
            _named_id(label, truth.names) is not None for label in _objects(seen)
        ),
    )


def _encoding(kind: str, seen: Evidence, table: Table) -> Encoding:
    assert seen.shape_format is not None
    description = seen.shape_format.description
    if seen.has_confidences:
        description += ", with confidences"
    by_label = tuple(sorted(table.items(), key=lambda item: _order(item[0])))
    return Encoding(kind, description, by_label=by_label, peak=1)


def _check_polygons(seen: Evidence) -> None:
    if seen.boxes and seen.boxes == seen.shapes:
        raise InputError(f"{seen.example} has only boxes, not polygons.")


def _has_classes(seen: Evidence) -> bool:
    return _objects(seen) != [_UNLABELLED]


def _order(label: Label) -> tuple[int, str, str]:
    return label.number or 0, name_key(label.name), label.name


def _no_object(label: Label, seen: Evidence) -> int | None:
    """The id of a label that stands for the background or for void."""
    if name_key(label.name) in _VOID_NAMES:
        return NO_CLASS
    is_zero = label.number == 0 and seen.shape_format and seen.shape_format.zero_is_object is False
    return 0 if is_zero or name_key(label.name) in BACKGROUND_NAMES else None


def _objects(seen: Evidence) -> list[Label]:
    return sorted((label for label in seen.labels if _no_object(label, seen) is None), key=_order)


def _named_id(label: Label, names: dict[int, str]) -> int | None:
    wanted = name_key(label.name)
    return next((i for i, name in names.items() if wanted and name_key(name) == wanted), None)


def _table(
    seen: Evidence, options: SideOptions, listed: Classes | None, truth: TruthEncoding | None
) -> Table:
    """A name that a list of classes lacks is left out, which costs only the files that have it."""
    objects = _objects(seen)
    others = {label: i for label in seen.labels if (i := _no_object(label, seen)) is not None}
    if options.is_one_class or not _has_classes(seen):
        return others | dict.fromkeys(objects, 1)
    names = listed.names if listed else truth.names if truth else {}
    if listed:
        others |= {x: i for x in others if (i := _named_id(x, names)) is not None}
    table = {label: i for label in objects if (i := _named_id(label, names)) is not None}
    # Where both sides have names, a name's number says nothing.
    numbered = [x for x in objects if x.number is not None and not (names and x.name)]
    table |= _by_number(numbered, seen, options, listed, truth)
    if not listed:
        rest = [label for label in objects if label not in table]
        taken = {0, *table.values(), *(truth.ids if truth and names else ())}
        table |= _by_alphabet(rest, seen, max(taken) + 1)
    if options.renumber:
        renumbered = Renumbering.of(options.renumber).table(set(table.values()))
        table = {label: renumbered[i] for label, i in table.items()}
    void = listed.void if listed else ()
    return {label: NO_CLASS if i in void else i for label, i in (others | table).items()}


def _by_alphabet(labels: list[Label], seen: Evidence, first: int) -> Table:
    """Names that differ only in letter case are one class."""
    holders: Counter[str] = Counter()
    for label in labels:
        holders[name_key(label.name)] += seen.label_holders[label]
    # In a large set, a name that only one file has is numbered last, so moves no other.
    is_large = not seen.is_small_set
    keys = sorted(holders, key=lambda key: (not key, is_large and holders[key] == 1, key))
    return {label: first + keys.index(name_key(label.name)) for label in labels}


def _by_number(
    labels: list[Label],
    seen: Evidence,
    options: SideOptions,
    listed: Classes | None,
    truth: TruthEncoding | None,
) -> Table:
    numbers = {label: label.number for label in labels if label.number is not None}
    used = set(numbers.values())
    assert seen.shape_format is not None
    if seen.shape_format.counts_from_zero:
        return {label: number + 1 for label, number in numbers.items()}
    known = truth.ids_by_number if truth and not options.renumber else {}
    if len(labels) == len(_objects(seen)) == 1 and not known and (labels[0].name or used == {255}):
        return {labels[0]: 1}
    if 0 in used and 0 not in known and _zero_is_object(used, seen, options, listed):
        if known and max(used) >= max(known):
            # The same numbering, with one class that the truth lacks.
            known = known | {0: max(*known.values(), *used) + 1}
        else:
            numbers = {label: number + 1 for label, number in numbers.items()}
    return {label: known.get(n, n + known.get(0, 0)) for label, n in numbers.items()}


def _zero_is_object(
    used: set[int], seen: Evidence, options: SideOptions, listed: Classes | None
) -> bool:
    assert seen.shape_format is not None
    if seen.shape_format.zero_is_object or used == {0}:
        return True
    if listed or options.renumber or options.inputs.as_is:
        return False
    raise question(
        f"{seen.example} has polygons of class 0, which could be an object or the background; say "
        f"which with `{options.keyword('renumber')}`.",
        {
            "Class 0 is an object, so each class is one higher": options.as_keywords(renumber="+1"),
            "Class 0 is the background": options.as_keywords(renumber="+0"),
        },
    )


def _check_against_truth(
    seen: Evidence, table: Table, options: SideOptions, truth: TruthEncoding
) -> None:
    """Asks where only one side has several classes, or a field could hold them."""
    fronts = set(table.values()) - {0, NO_CLASS}
    objects = kind_choices(options, "objects")
    all_of_truth = truth.as_one_class()
    if len(fronts) > 1 and len(truth.ids) <= 2 and not truth.has_labelled_classes:
        cause = f"has {len(fronts)} classes, but the ground truth has none"
        choices = (
            objects | field_choices(truth.options, truth.evidence) | kind_choices(options, "labels")
        )
    elif not _has_classes(seen) and len(truth.ids) > 2:
        cause = "has no classes, but the ground truth has several"
        of_focus = {"The shapes are of the focus class": options.as_keywords(kind="mask")}
        choices = field_choices(options, seen) | all_of_truth | of_focus
    elif shared := _shared_fields(seen, options, truth):
        cause = f"and the ground truth both have the field {shared[0]}, which could hold classes"
        sides = truth.options, options
        choices = {
            f"The field {name} holds the classes" if name != NO_FIELD else "There is one class": (
                together(*(side.as_keywords(field=name) for side in sides))
            )
            for name in (*shared[:4], NO_FIELD)
        }
        raise question(f"{seen.example} {cause}.", choices)
    elif truth.names and not truth.listed and fronts and not fronts & truth.ids:
        names = first_few([str(label) for label in _objects(seen)])
        cause = f"has the classes {names}, and the ground truth has none of these"
        both = together(*all_of_truth.values(), *objects.values())
        choices = {"All shapes are of one class": both, "They are other classes": {"as_is": True}}
    else:
        return
    raise question(f"{seen.example} {cause}.", choices)


def _shared_fields(seen: Evidence, options: SideOptions, truth: TruthEncoding) -> list[str]:
    if options.field or truth.options.field or truth.options.kind:
        return []
    return sorted(seen.possible_fields & truth.evidence.possible_fields)


def decode_shapes(content: ShapeList, encoding: Encoding, classes: Classes) -> Side:
    shapes = _in_order_of_painting(content, encoding)
    size = content.shape
    notices: tuple[str, ...] = ()
    if content.boxes:
        notices = (f"{plural(content.boxes, 'shape')} had only a box, which is filled.",)
    is_kept = [not encoding.is_soft or s.confidence > USUAL_THRESHOLD for s in shapes]
    ids = paint((shape for shape, kept in zip(shapes, is_kept, strict=True) if kept), size)
    side = Side(shapes=tuple(s for s in shapes if s.class_id != 0), notices=notices)
    if not encoding.has_ids:
        side = replace(side, ids=encoding.foreground_ids)
        if encoding.is_soft:
            fronts = [shape._replace(class_id=1) for shape in shapes if shape.class_id > 0]
            return replace(side, probability=Confidences(fronts, [1], size)[0][None])
        mask = Bitmap.where(ids, lambda values: values > 0)
        void = Bitmap.where(ids, lambda values: values < 0) if ids.dtype.kind == "i" else None
        return replace(side, mask=~mask if encoding.is_inverted else mask, void=void)
    side = replace(side, labels=ids, shapes=tuple(shapes))
    fronts_ids = tuple(i for i in classes.ids if i != 0)
    if encoding.is_soft:
        planes = Confidences(shapes, fronts_ids, size)
        return replace(side, probability=planes, ids=fronts_ids, has_implied_background=True)
    if classes.may_overlap:
        by_class = {i: [s for s in shapes if s.class_id == i] for i in {s.class_id for s in shapes}}
        masks = {
            i: Bitmap.where(paint(of_class, size)) for i, of_class in by_class.items() if i > 0
        }
        return replace(side, masks=masks)
    return side


def _in_order_of_painting(content: ShapeList, encoding: Encoding) -> list[Shape]:
    if encoding.by_label is None:
        raise encoding.unlike(content.name, content.format.description)
    table = dict(encoding.by_label)
    shapes = []
    for label, box, pixels, confidence in content.annotations:
        if label not in table:
            if label == _UNLABELLED:
                raise InputError(
                    f"{content.name} has a shape with no class; give it one of `classes`."
                )
            raise InputError(
                f"{content.name} has the class {str(label)!r}, which `classes` does not list."
            )
        shapes.append(Shape(table[label], box, pixels, 1.0 if confidence is None else confidence))
    if not content.format.is_ordered:
        shapes.sort(key=lambda shape: (-shape.area, shape.class_id))
    return shapes
