"""The one reading of a data set: what each role's values mean, and which classes there are."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace

from inspector.core import limits
from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Classes
from inspector.files.encoding import colours, kinds
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.kinds import GRAPH, Encoding
from inspector.files.encoding.normalise import FEW_COLOURS, GREY, Form, unpack
from inspector.files.encoding.prediction import prediction_encoding
from inspector.files.encoding.suspicions import suspicions
from inspector.files.encoding.truth import truth_encoding
from inspector.files.inputs import Inputs
from inspector.files.sources import model_of


@dataclass(frozen=True)
class SetEncoding:
    by_role: dict[str, Encoding]
    classes: Classes
    default_focus: int
    notices: tuple[str, ...]

    def __str__(self) -> str:
        has_one_model = len(self.by_role) == 2
        names = (
            ("truth", "prediction") if has_one_model else (model_of(r) or r for r in self.by_role)
        )
        pairs = zip(names, self.by_role.values(), strict=True)
        return " · ".join(f"{name}: {encoding.description}" for name, encoding in pairs)

    def scores_as(self, other: SetEncoding, uses_focus: bool = True) -> bool:
        """Whether what was scored under `other` still holds. More classes alone change nothing."""
        return all(
            key(self) == key(other)
            for key in (
                lambda reading: reading.by_role,
                lambda reading: (reading.classes.void, reading.classes.background),
                lambda reading: reading.default_focus if uses_focus else None,
            )
        )


def infer_encoding(
    seen: dict[str, Evidence], inputs: Inputs, listed: Classes | None
) -> SetEncoding:
    """`seen` has the evidence of each side that is given; that of graphs is empty."""
    seen = {role: _without_strays(evidence) for role, evidence in seen.items()}
    rasters = {role: evidence for role, evidence in seen.items() if evidence.tally["files"]}
    _check_channels(rasters)
    forced = {r: inputs.truth_kind if r == "truth" else inputs.prediction_kind for r in seen}
    coloured, notices = colours.colour_encodings(rasters, forced, listed)
    pixels = {role: colours.pixels_by_id(seen[role], coloured.get(role)) for role in seen}

    truth = coloured.get("truth", GRAPH)
    if truth is GRAPH and "truth" in rasters:
        truth = truth_encoding(seen["truth"], inputs.truth_kind, inputs.ignore, listed)
    truth_ids, void = _truth_classes(truth, set(pixels["truth"]), inputs.ignore, listed)

    encodings = {"truth": truth}
    ids = set(truth_ids)
    for role in (role for role in seen if role != "truth"):
        encoding = coloured.get(role, GRAPH)
        if encoding is GRAPH and role in rasters:
            encoding = prediction_encoding(seen[role], forced[role], truth, truth_ids)
        if encoding.kind == "labels" and encoding.planes == 1:
            predicted = set(pixels[role])
            _check_same_convention(seen[role], predicted, truth_ids, forced[role])
            void |= _void(predicted | truth_ids, listed) - truth_ids
        else:
            encoding = _with_classes(encoding, seen[role], truth_ids, seen["truth"])
            predicted = _ids_of(encoding, truth_ids)
        encodings[role] = encoding
        ids |= predicted - void
    _check_count(ids, [seen[role] for role in seen if encodings[role].kind == "labels"])
    if truth is GRAPH and ids != {0, 1}:
        # A graph cannot say which of the prediction's many classes it is.
        encodings["truth"] = replace(truth, foreground_id=None)

    classes = _classes(ids, void, listed, seen["truth"], list(coloured.values()))
    for role in (role for role in rasters if role != "truth"):
        notices += suspicions(role, encodings, pixels, seen, void)
    focus = _default_focus(classes, truth_ids - {0}, pixels["truth"])
    return SetEncoding(encodings, classes, focus, tuple(notices))


def _without_strays(seen: Evidence) -> Evidence:
    """Less what a few odd files show. They then fail alone, and the rest are read as ever."""
    has_many_values = seen.has_fractions or seen.planes > 1 or len(seen.values) > FEW_COLOURS
    if seen.colours and has_many_values and (seen.is_rare(Form.COLOURS) or seen.planes > 1):
        seen = replace(seen, colours=Counter())
    are_ids = 1 < max(seen.values.keys() - {255}, default=0) < 32
    if seen.has_fractions and are_ids and seen.is_rare(Form.FRACTIONS) and seen.planes == 1:
        seen = replace(seen, low=math.inf, high=-math.inf)
    return seen


def _check_channels(rasters: dict[str, Evidence]) -> None:
    for role, evidence in rasters.items():
        # A stray photo among masks does not put the whole set in doubt.
        if 2 * evidence.tally[Form.PACKED] > evidence.tally["files"]:
            name = evidence.traits[Form.PACKED]
            if "lossy" in evidence.traits:
                name = f"{name} is in colour and lossy, which blurs classes, or it"
            roles = {"truth" if role == "truth" else "prediction"}
            roles |= {"truth"} if rasters.get("truth", Evidence()).colours else set()
            raise kinds.ask_for_channels(name, sorted(roles))


def _check_count(ids: set[int], labelled: list[Evidence]) -> None:
    for seen in labelled:
        if len(ids) > limits.CLASSES or "countless" in seen.traits:
            name = seen.traits.get("countless", seen.example)
            raise InputError(
                f"With {name}, the set passes the limit of {limits.CLASSES:,} classes."
            )


def _truth_classes(
    encoding: Encoding, values: set[int], ignore: tuple[int, ...], listed: Classes | None
) -> tuple[set[int], set[int]]:
    """The ids of the truth's classes, and those that are void."""
    void = set(listed.void if listed else ())
    if encoding.kind != "labels":
        return {0, 1}, void - {0, 1}
    void |= _void(values, listed)
    for value in ignore:
        # Among colours, a value that is no id stands for its grey.
        table = dict(encoding.by_colour or ())
        void.add(value if value in values else table.get(value * GREY, value))
    return (values | set(listed.ids if listed else ())) - void or {0}, void


def _void(values: set[int], listed: Classes | None) -> set[int]:
    if kinds.are_spaced_greys(values):
        return set()
    markers = {-1, -100, 65535}
    # Where ids run on past it, 255 is one of them.
    if not any(255 < value < 65535 for value in values):
        markers.add(255)
    return markers & values - set(listed.ids if listed else ())


def _check_same_convention(
    seen: Evidence, values: set[int], truth_ids: set[int], kind: str | None
) -> None:
    lowest = min(truth_ids - {0}, default=0)
    are_greys = kinds.are_spaced_greys(truth_ids) or (len(truth_ids) > 2 and lowest >= 25)
    if are_greys and 0 < max(values, default=0) < lowest and not kind:
        raise AmbiguousInput(
            f"{seen.example} has classes as ids but the truth has them as greys; match them with "
            "a `classes` file that gives each id its grey as a colour.",
            {"Score the values as they are": {"prediction_kind": "labels"}},
        )


def _with_classes(
    encoding: Encoding, seen: Evidence, truth_ids: set[int], truth: Evidence
) -> Encoding:
    """Says which classes a mask, a graph or planes of scores stand for."""
    fronts = truth_ids - {0}
    # The 1 of a 0/1 truth names a plane. A 255 or a graph does not.
    names_a_plane = "lossy" not in truth.traits and bool(
        1 in truth.values or truth.values.keys() == {0}
    )
    if encoding.planes > 2 and truth_ids == {0, 1} and not names_a_plane:
        raise kinds.ask_for_channels(seen.traits[Form.STACK], ["prediction"], encoding.planes)
    if 2 < encoding.planes == len(truth_ids) and kinds.are_spaced_greys(truth_ids):
        encoding = replace(encoding, plane_ids=tuple(sorted(truth_ids)))
    if len(fronts) == 1 and encoding.planes == 2 and encoding.kind == "labels":
        encoding = replace(encoding, plane_ids=(0, *fronts))
    if len(fronts) > 1 and encoding.planes == 1:
        encoding = replace(encoding, description=f"{encoding.description} of the focus class")
    return replace(encoding, foreground_id=None if len(fronts) > 1 else max(fronts, default=1))


def _ids_of(encoding: Encoding, truth_ids: set[int]) -> set[int]:
    """The classes that a mask, a graph or planes of scores can predict."""
    ids = set(encoding.plane_ids or range(encoding.planes if encoding.planes > 2 else 0))
    return ids if len(truth_ids - {0}) > 1 else ids | {0, encoding.foreground_id or 0}


def _classes(
    ids: set[int], void: set[int], listed: Classes | None, truth: Evidence, coloured: list[Encoding]
) -> Classes:
    tabled = {i: colour for encoding in coloured for colour, i in encoding.by_colour or ()}
    shown = {i: unpack(colour) for i, colour in (dict(sorted(truth.palette)) | tabled).items()}
    names = {i: f"#{tabled[i]:06x}" for i in ids if i in tabled}
    if listed and len(listed.ids) == 2 and listed.ids[0] == 0 and ids == {0, 1}:
        # A mask's foreground is class 1, whatever value it was saved and listed with.
        names = {i: listed.names[given] for i, given in enumerate(listed.ids)}
    elif listed:
        names = names | listed.names
        shown = shown | listed.colours
    elif ids == {0, 1}:
        names = {0: "background", 1: "foreground"}
    return Classes(tuple(sorted(ids)), names, shown, frozenset(void))


def _default_focus(classes: Classes, fronts: set[int], pixels: Counter[int]) -> int:
    if len(fronts) <= 1:
        return max(fronts, default=1)
    roads = [i for i in classes.ids if classes.name(i).lower() in ("road", "roads")]
    return roads[0] if roads else max(sorted(fronts), key=lambda i: pixels[i])
