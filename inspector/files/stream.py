"""How the batches of a training loop are read. It is decided once, at the first batch.

Only what holds for any batch counts: the options, and the type and shape of the arrays.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import NO_CLASS, Classes
from inspector.files.discovery.by_position import MODEL
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.detection import TWO_CLASS_NAMES, detect_set, road_class
from inspector.files.encoding.evidence import ValuePattern
from inspector.files.encoding.kinds import Encoding, SetEncoding, kind_choices
from inspector.files.encoding.majority import ByPattern, add_files, commonest_pattern
from inspector.files.encoding.normalise import Form, Normalised
from inspector.files.formats.class_lists import read_classes
from inspector.files.inputs import Inputs
from inspector.files.reader import Reader, SampleFiles
from inspector.files.renumbering import VOID_MARKERS
from inspector.files.side_options import question
from inspector.files.sources import ModelRole, Role

_SOFT_EDGES = (ValuePattern.BLURRED, ValuePattern.MID_GREY, ValuePattern.SHARES)
_LIKELIEST_KIND = {
    ValuePattern.UNIT: "mask",
    ValuePattern.FULL: "mask",
    ValuePattern.IDS: "labels",
    ValuePattern.LOGITS: "logits",
    ValuePattern.UNCLEAR: "logits",
}


@dataclass(frozen=True, eq=False)
class Stream:
    reader: Reader
    # By the truth's kind. A truth of 0 and 255 is a mask, or else background and void, and only
    # other samples can tell. Until then there are two.
    encodings: dict[str, SetEncoding]
    focus: int

    @classmethod
    def of(
        cls, inputs: Inputs, entries: list[Entry], focus_class: int | str | None, needs_focus: bool
    ) -> Stream:
        """Asks what it cannot tell. Without `needs_focus`, only each pixel's best class counts."""
        listed = read_classes(inputs.classes)
        reader = Reader.of(replace(inputs, as_is=True), (MODEL,), bool(listed and listed.colours))
        role = ModelRole(MODEL)
        first = _readable(reader, entries)
        seen = _evidence(reader, first)
        kind = _prediction_kind(reader, first[0], seen[role], needs_focus)
        reader = _with_options(reader, **reader.sides[role].as_correction(kind=kind))
        # With its kind known, a file may be taken apart in another way.
        first = _readable(reader, entries)
        seen = _evidence(reader, first)
        detected = {
            kind or "": detect_set(seen, _with_options(reader, truth_kind=kind).sides, listed)
            for kind in _truth_kinds(reader, first[0], seen)
        }
        focus = _focus(next(iter(detected.values())), role, focus_class, needs_focus)
        encodings = {
            kind: _for_any_batch(encoding, first[0], focus, inputs)
            for kind, encoding in detected.items()
        }
        stream = cls(replace(reader, is_declared=True), encodings, focus)
        return stream if len(encodings) > 1 else stream.with_truth(next(iter(encodings)))

    def with_truth(self, kind: str) -> Stream:
        reader = _with_options(self.reader, truth_kind=kind or None)
        return Stream(reader, {kind: self.encodings[kind]}, self.focus)

    def kinds_for(self, files: SampleFiles) -> list[str]:
        """The kinds that one sample's truth may be of."""
        if len(self.encodings) == 1:
            return list(self.encodings)
        pattern = files.evidence["truth"].pattern
        if pattern is ValuePattern.FULL:
            return ["labels", "mask"]
        return ["mask" if pattern in _SOFT_EDGES else "labels"]

    def after(self, files: SampleFiles) -> Stream:
        """With the truth's kind settled, if this sample can only hold class ids."""
        if len(self.encodings) == 1:
            return self
        found = files.evidence["truth"]
        is_of_two = found.pattern in (ValuePattern.BLANK, ValuePattern.UNIT, ValuePattern.FULL)
        is_open = found.pattern in _SOFT_EDGES or (is_of_two and not found.evidence.with_void)
        return self if is_open else self.with_truth("labels")

    def has_logits_from_0_to_1(self, files: SampleFiles) -> bool:
        content = _numbers(files, ModelRole(MODEL))
        if content is None or self.reader.sides[ModelRole(MODEL)].kind != "logits":
            return False
        return bool(content.values.min() >= 0 and content.values.max() <= 1)


def with_ids(classes: Classes, ids: set[int]) -> Classes:
    names = {} if classes.names == TWO_CLASS_NAMES else dict(classes.names)
    if ids == {0, 1} and not names:
        names = TWO_CLASS_NAMES
    return replace(classes, ids=tuple(sorted(ids)), names=names)


def _with_options(reader: Reader, **options: Any) -> Reader:
    changed = Reader.of(replace(reader.inputs, **options), reader.models, reader.has_listed_colours)
    return replace(changed, is_declared=reader.is_declared)


def _readable(reader: Reader, entries: list[Entry]) -> list[SampleFiles]:
    found = []
    errors = []
    for entry in entries:
        try:
            found.append(reader.read(entry))
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def _evidence(reader: Reader, samples: list[SampleFiles]) -> dict[Role, ByPattern]:
    seen: dict[Role, ByPattern] = {role: {} for role in reader.sides}
    for files in samples:
        add_files(seen, files.evidence)
    return seen


def _numbers(files: SampleFiles, role: Role) -> Normalised | None:
    """A side's content, unless it is colours, shapes or lines, which say what they are."""
    content = files.contents.get(role)
    if not isinstance(content, Normalised):
        return None
    return content if content.form in (Form.INTEGERS, Form.FRACTIONS, Form.STACK) else None


def _prediction_kind(
    reader: Reader, files: SampleFiles, seen: ByPattern, needs_focus: bool
) -> str | None:
    options = reader.sides[ModelRole(MODEL)]
    content = _numbers(files, options.role)
    if options.kind or options.colour_map or content is None:
        return options.kind
    planes = content.raster.planes
    if options.scale:
        return "probability"
    if planes.dtype == bool:
        return "mask" if len(planes) == 1 else "labels"
    could_be_a_mask = seen.keys() & {ValuePattern.FULL, *_SOFT_EDGES} or seen.keys() == {
        ValuePattern.BLANK
    }
    if planes.dtype.kind == "i" and not could_be_a_mask:
        return "labels"
    usual = "labels" if planes.dtype.kind == "i" else "probability"
    likeliest = _LIKELIEST_KIND.get(commonest_pattern(seen), usual)
    if len(planes) > 2 and not (needs_focus or options.has_independent_planes):
        return "logits"  # The best class is the same either way.
    kinds = ("probability", "logits") if planes.dtype.kind == "f" else ("probability", "labels")
    in_order = dict.fromkeys([likeliest, *kinds, "mask"])
    raise question(
        f"One batch cannot tell what a prediction of type {planes.dtype} holds; give the Scorer "
        f"`prediction_kind`: {', '.join(in_order)}.",
        kind_choices(options, *in_order),
    )


def _truth_kinds(
    reader: Reader, files: SampleFiles, seen: dict[Role, ByPattern]
) -> list[str | None]:
    options = reader.sides["truth"]
    content = _numbers(files, "truth")
    if options.kind or content is None:
        return [options.kind]
    if content.raster.planes.dtype == bool and len(content.raster.planes) == 1:
        return ["mask"]
    if seen["truth"].keys() & _SOFT_EDGES:
        return ["mask"]
    planes = max(
        count for side in seen.values() for found in side.values() for count in found.planes
    )
    has_ids = planes > 2 or options.renumber or 255 in options.inputs.ignore
    return ["labels"] if has_ids else ["labels", "mask"]


def _focus(encoding: SetEncoding, role: Role, given: int | str | None, is_needed: bool) -> int:
    classes = encoding.classes
    if given is not None:
        return classes.find(given)
    if (road := road_class(classes)) is not None:
        return road
    is_needed = is_needed or not encoding.by_role[role].has_ids
    if not is_needed or set(classes.ids) <= {0, 1}:
        return 1
    fronts = sorted(set(classes.ids) - {0}, key=lambda i: -encoding.pixels["truth"][i])
    raise AmbiguousInput(
        "There are several classes, and one batch cannot tell which the two-class scores are to "
        "be of; give the Scorer `focus_class`.",
        {f"Score {classes.name(i)}": {"focus_class": i} for i in fronts},
    )


def _for_any_batch(
    encoding: SetEncoding, files: SampleFiles, focus: int, inputs: Inputs
) -> SetEncoding:
    """Without what the first batch's values brought into it."""
    truth = encoding.by_role["truth"]
    has_named_shapes = any(label.name for label, _ in truth.by_label or ())
    has_planes = any(side.has_independent_planes for side in encoding.by_role.values())
    needs_list = has_named_shapes or (
        inputs.multi_label and truth.kind == "labels" and not has_planes
    )
    if truth.has_guessed_ids or (needs_list and inputs.classes is None):
        raise InputError("One batch may lack some of the classes; give the Scorer `classes`.")
    by_role = {role: _any_values(side, files, role) for role, side in encoding.by_role.items()}
    classes = encoding.classes
    if truth.kind == "labels" and _numbers(files, "truth"):
        void = {NO_CLASS, *VOID_MARKERS} - set(classes.ids)
        void |= set() if truth.renumbering else set(inputs.ignore)
        # Class 0 may come in a later batch, unless two planes stand for the two classes so far.
        is_whole = len(classes.ids) == by_role[ModelRole(MODEL)].planes == 2
        ids = {*classes.ids} if is_whole else {0, *classes.ids}
        classes = replace(classes, ids=tuple(sorted(ids - void)), void=classes.void | void)
        for role in by_role.keys() - {"truth"}:
            # One plane is of the focus class, whatever further classes the truth may bring.
            front: int | None = by_role[role].foreground_id or 1
            if by_role[role].planes == 1:
                front = None if focus else 1
            description = by_role[role].description.removesuffix(" of the focus class")
            by_role[role] = replace(by_role[role], foreground_id=front, description=description)
    return replace(
        encoding,
        by_role=by_role,
        truth_classes=classes,
        model_classes=dict.fromkeys(encoding.model_classes, classes),
        classes=classes,
        default_focus=focus,
    )


def _any_values(encoding: Encoding, files: SampleFiles, role: Role) -> Encoding:
    if (content := _numbers(files, role)) is None:
        return encoding
    first, comma, steps = encoding.description.partition(", ")
    if encoding.kind == "mask" and not first.startswith(("objects", "logits")):
        return replace(encoding, description="mask", split=0.5, splits_each_file=True)
    if encoding.kind != "probability" or encoding.fraction_scale != 1:
        return encoding
    dtype = content.raster.planes.dtype
    scale = max(encoding.integer_scale, 65535 if dtype == np.uint16 else 255)
    bits = "" if dtype.kind in "fb" else f"{int(scale).bit_length()}-bit "
    description = bits + first.rpartition("-bit ")[2] + comma + steps
    return replace(encoding, description=description, integer_scale=scale)
