"""The one reading of a whole data set: what each role's values mean, and which classes there are."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from inspector.core import limits
from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.sample import Classes
from inspector.files import kinds
from inspector.files.classes import voc_colour
from inspector.files.content import Form, pack, unpack
from inspector.files.evidence import Evidence
from inspector.files.inputs import Inputs
from inspector.files.kinds import Code

SIDES = ("truth", "prediction", "compare")
GRAPH = Code("graph", "graph")
GREY = 0x010101

_VOC = {pack(voc_colour(i)): i for i in (*range(21), 255)}


@dataclass(frozen=True)
class Reading:
    codes: dict[str, Code]
    classes: Classes
    default_focus: int
    notices: tuple[str, ...]

    def __str__(self) -> str:
        return " · ".join(f"{role}: {code.words}" for role, code in self.codes.items())

    def scores_as(self, other: Reading, uses_focus: bool = True) -> bool:
        """Whether what was scored under `other` still holds. More classes alone change nothing."""
        return all(
            key(self) == key(other)
            for key in (
                lambda reading: reading.codes,
                lambda reading: (reading.classes.void, reading.classes.background),
                lambda reading: reading.default_focus if uses_focus else None,
            )
        )


def brightness(packed: int) -> int:
    red, green, blue = unpack(packed)
    return 299 * red + 587 * green + 114 * blue


def decide(seen: dict[str, Evidence], inputs: Inputs, listed: Classes | None) -> Reading:
    """`seen` has the evidence of each side that is given; that of graphs is empty."""
    rasters = {role: evidence for role, evidence in seen.items() if evidence.tally["files"]}
    _check_channels(rasters)
    codes = dict.fromkeys(seen, GRAPH)
    table = _colour_table(rasters, inputs, listed)
    # Pixels by class id, for the sides that are hard.
    counts = {role: Counter(evidence.values) for role, evidence in seen.items()}
    for role, evidence in rasters.items():
        if role in table:
            codes[role] = Code("labels", "colours as classes", by_colour=tuple(table[role].items()))
            counts[role] = Counter()
            for colour, pixels in _colours(evidence).items():
                counts[role][table[role][colour]] += pixels
        elif evidence.colours:
            tones = sorted(map(brightness, _colours(evidence)))
            split = (tones[0] + tones[-1]) / 2 if len(tones) > 1 else 127_500
            codes[role] = Code("mask", "two colours, the brighter in front", split, by_colour=())
        elif role == "truth":
            codes[role] = kinds.truth_code(evidence, inputs.truth_kind, inputs.ignore)

    is_clean = codes["truth"].kind == "mask" and not codes["truth"].split and not inputs.truth_kind
    has_more_classes = len(listed.ids) > 2 if listed else False
    if is_clean and has_more_classes and max(counts["truth"], default=0) <= 1:
        codes["truth"] = Code("labels", "class ids")
    truth_ids, void = {0, 1}, set(listed.void if listed else ())
    if codes["truth"].kind == "labels":
        void |= _void(set(counts["truth"]), listed) | ({inputs.ignore} - {None})  # type: ignore[arg-type]
        truth_ids = (set(counts["truth"]) | set(listed.ids if listed else ())) - void or {0}
    fronts = truth_ids - {0}

    ids = set(truth_ids)
    for role in seen.keys() - {"truth"}:
        if role in rasters and codes[role] is GRAPH:
            kind = inputs.prediction_kind
            codes[role] = kinds.prediction_code(seen[role], kind, codes["truth"], truth_ids)
        if codes[role].kind == "labels":
            _check_same_convention(seen[role], set(counts[role]), truth_ids, inputs)
            void |= _void(set(counts[role]) | truth_ids, listed) - truth_ids
            ids |= set(counts[role]) - void
        else:
            codes[role] = _with_classes(codes[role], seen[role], truth_ids, seen["truth"])
            planes = seen[role].planes
            ids |= set(codes[role].plane_ids or range(planes if planes > 2 else 0)) - void
            ids |= {0, codes[role].front or 0} if len(fronts) <= 1 else set()
    if len(ids) > limits.CLASSES:
        raise InputError(f"{seen['truth'].example}: more than {limits.CLASSES:,} classes.")
    if codes["truth"].kind != "labels":
        # A graph or a mask cannot say which of the prediction's many classes it is.
        is_unplaced = codes["truth"] is GRAPH and ids != {0, 1}
        codes["truth"] = replace(codes["truth"], front=None if is_unplaced else 1)

    classes = _classes(ids, void, listed, seen, table)
    focus = _default_focus(classes, fronts, counts["truth"])
    notices = [
        n
        for role in rasters
        if role != "truth"
        for n in _suspicions(role, codes, counts, seen, void)
    ]
    return Reading(codes, classes, focus, tuple(notices))


def _check_channels(rasters: dict[str, Evidence]) -> None:
    for role, evidence in rasters.items():
        if kinds.is_mostly_packed(evidence):
            name = evidence.traits[Form.PACKED]
            if "lossy" in evidence.traits:
                name = f"{name} is in colour and lossy, which blurs classes, or it"
            roles = {"truth" if role == "truth" else "prediction"}
            roles |= {"truth"} if rasters.get("truth", Evidence()).colours else set()
            raise kinds.ask_for_channels(name, sorted(roles))


def _colours(evidence: Evidence) -> Counter[int]:
    """Pixels by packed colour. Beside coloured files, a grey one is read as its greys."""
    colours = Counter(evidence.colours)
    indexed = {index for index, _ in evidence.palette}
    for index, colour in evidence.palette:
        colours[colour] += evidence.values[index]
    if Form.INTEGERS in evidence.traits:
        colours.update({v * GREY: n for v, n in evidence.values.items() if v not in indexed})
        colours.update({0: 1} if 0 in indexed else {})
    return colours


def _colour_table(
    rasters: dict[str, Evidence], inputs: Inputs, listed: Classes | None
) -> dict[str, dict[int, int]]:
    """For each side whose classes are told by colour, the class id of each colour."""
    entries = set().union(*(evidence.palette for evidence in rasters.values()))
    known = {colour: index for index, colour in sorted(entries, reverse=True)}
    # Optimised PNGs and GIFs each order their palette as they please.
    is_shuffled = any(
        len({index for index, c in entries if c == colour}) > 1 for colour in known if colour
    ) or any(len({i for i, _ in e.palette}) < len(e.palette) for e in rasters.values())
    given = {pack(colour): i for i, colour in listed.colours.items()} if listed else {}
    used = {
        role: set(_colours(evidence))
        for role, evidence in rasters.items()
        if evidence.colours
        or (evidence.palette and is_shuffled)
        or _are_listed_greys(evidence, given, listed)
    }
    if not used:
        return {}
    every = set().union(*used.values())
    others = [rasters[role] for role in rasters.keys() - used.keys()]
    has_ids = any(1 < len(e.values) <= 32 and set(e.values) - {0, 1, 255} for e in others)
    for table in (given, {} if is_shuffled else known, _VOC):
        if every <= table.keys() and (table is given or has_ids or len(every) > 2):
            return {role: {c: table[c] for c in sorted(table)} for role in used}
    forced = "labels" in (inputs.truth_kind, inputs.prediction_kind)
    if all(len(colours) <= 2 for colours in used.values()) and not forced:
        if not is_shuffled or all(rasters[role].colours for role in used):
            return {}
    elif given:
        stray = min(every - given.keys())
        name = next(rasters[role].example for role in used if stray in used[role])
        raise InputError(
            f"{name} or a file beside it has the colour #{stray:06x}, which --classes lacks."
        )
    for role in rasters.keys() - used.keys():
        if rasters[role].palette or set(rasters[role].values) <= {0, 255}:
            if len(every) > 2 and set(_colours(rasters[role])) - {0} <= every:
                used[role] = set(_colours(rasters[role]))
                continue
        if len(every) > 2 and (rasters[role].planes > 1 or not rasters[role].has_fractions):
            raise AmbiguousInput(
                f"{rasters[min(used)].example} has classes as colours and {rasters[role].example} "
                "as numbers; match them with a --classes file, or choose a channel with "
                "--truth-channel or --prediction-channel."
            )
    order = sorted(set().union(*used.values()), key=lambda colour: (brightness(colour), colour))
    return {role: {colour: i for i, colour in enumerate(order)} for role in used}


def _are_listed_greys(evidence: Evidence, given: dict[int, int], listed: Classes | None) -> bool:
    values = set(evidence.values)
    if listed is None or evidence.palette or evidence.has_fractions or values <= set(listed.names):
        return False
    return {value * GREY for value in values} <= given.keys()


def _void(values: set[int], listed: Classes | None) -> set[int]:
    if kinds.are_spaced_greys(values):
        return set()
    markers = {-1, -100, 65535} | (set() if any(255 < v < 65535 for v in values) else {255})
    return markers & values - set(listed.ids if listed else ())


def _check_same_convention(
    seen: Evidence, values: set[int], truth_ids: set[int], inputs: Inputs
) -> None:
    are_small_ids = 0 < max(values, default=0) < min(truth_ids - {0}, default=0)
    if kinds.are_spaced_greys(truth_ids) and are_small_ids and not inputs.prediction_kind:
        raise AmbiguousInput(
            f"{seen.example} has classes as ids but the truth has them as greys; match them with "
            "a --classes file that gives each id its grey as a colour.",
            {"Score the values as they are": {"prediction_kind": "labels"}},
        )


def _with_classes(code: Code, seen: Evidence, truth_ids: set[int], truth: Evidence) -> Code:
    """Says which classes a mask, a graph or planes of scores stand for."""
    fronts = truth_ids - {0}
    if (
        seen.planes > 2
        and truth_ids == {0, 1}
        and max(truth.values, default=255) > 1 >= len(fronts)
    ):
        if 1 not in truth.values or "lossy" in truth.traits or max(truth.values) < 255:
            raise kinds.ask_for_channels(seen.traits[Form.STACK], ["prediction"], seen.planes)
    if seen.planes > 2 and seen.planes == len(truth_ids) and kinds.are_spaced_greys(truth_ids):
        code = replace(code, plane_ids=tuple(sorted(truth_ids)))
    if len(fronts) > 1 and seen.planes == 1:
        code = replace(code, words=f"{code.words} of the focus class")
    return replace(code, front=None if len(fronts) > 1 else max(fronts, default=1))


def _classes(
    ids: set[int],
    void: set[int],
    listed: Classes | None,
    seen: dict[str, Evidence],
    table: dict[str, dict[int, int]],
) -> Classes:
    pairs = sorted(seen["truth"].palette) + [(i, c) for t in table.values() for c, i in t.items()]
    colours = {i: unpack(colour) for i, colour in pairs}
    names = {i: "#{:02x}{:02x}{:02x}".format(*colours[i]) for i in ids if table and i in colours}
    if listed and len(listed.ids) == 2 and ids == {0, 1}:
        names = {i: listed.names[given] for i, given in enumerate(listed.ids)}
    elif listed:
        names, colours = names | listed.names, colours | listed.colours
    elif ids == {0, 1}:
        names = {0: "background", 1: "foreground"}
    return Classes(tuple(sorted(ids)), names, colours, frozenset(void))


def _default_focus(classes: Classes, fronts: set[int], pixels: Counter[int]) -> int:
    if len(fronts) <= 1:
        return max(fronts, default=1)
    roads = [i for i in classes.ids if classes.name(i).lower() in ("road", "roads")]
    return roads[0] if roads else max(sorted(fronts), key=lambda i: pixels[i])


def _front_share(code: Code, seen: Evidence, pixels: Counter[int]) -> float | None:
    if seen.tally["seen"]:
        return seen.tally["front"] / seen.tally["seen"]
    if code.by_colour == () or seen.planes > 1 or not pixels or "countless" in seen.traits:
        return None
    split = code.scales[1] / 2 if code.kind == "probability" else code.split
    return sum(n for value, n in pixels.items() if value > split) / pixels.total()


def _suspicions(
    role: str,
    codes: dict[str, Code],
    counts: dict[str, Counter[int]],
    seen: dict[str, Evidence],
    void: set[int],
) -> list[str]:
    real, given = (set(counts[side]) - void for side in ("truth", role))
    who = "prediction" if role == "prediction" else "second prediction"
    if codes[role].kind == codes["truth"].kind == "labels" and len(real | given) > 2:
        if any({i + shift for i in real} == given for shift in (1, -1)):
            return [f"The {who}'s ids look shifted by one from the truth's; scored as given."]
        if min(len(real), len(given)) >= 4 and 2 * len(real & given) < len(real | given):
            return [
                f"The ids of truth and {who} barely overlap, as label ids and train ids do; "
                "scored as given."
            ]
        return []
    shares = [_front_share(codes[side], seen[side], counts[side]) for side in ("truth", role)]
    a, b = (0.5 if share is None else share for share in shares)
    if abs(a + b - 1) < 0.15 and abs(a - b) > 0.3 and 0 < a < 1 and 0 < b < 1:
        return [f"The {who} looks inverted ({b:.0%} in front, the truth {a:.0%}); scored as given."]
    return []
