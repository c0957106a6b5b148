"""APLS as a picture: both graphs, the control nodes, and the two routes of a chosen pair."""

import math

import numpy as np

from inspector.core import layers
from inspector.core.evaluator import Case
from inspector.core.layers import (
    Choice,
    Dots,
    Formula,
    Fraction,
    Layer,
    Lines,
    Mark,
    Point,
    Quantity,
)
from inspector.core.sample import Colour
from inspector.core.settings import PROTOCOLS
from inspector.geometry import Array
from inspector.geometry.network.paths import route_segments
from inspector.scores.apls.measure import Direction, apls, direction, landings
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, pixel_size
from inspector.scores.steps.networks import nearest, pixel_graph, routes

MODES = (
    "Truth onto prediction",
    "Prediction onto truth",
    "Truth’s nodes by share of the loss",
    "Prediction’s nodes by share of the loss",
)
# The search for detours: how many pairs it looks at and lists, and the least that is worth seeing.
_MOST_PAIRS = 4_000_000
_MOST_DETOURS = 12
_LEAST_DETOUR = 0.1
_COLOURS = {TRUTH: layers.TRUTH, PREDICTION: layers.PREDICTION}


def _role(choice: Choice) -> Role:
    return PREDICTION if choice.mode % 2 else TRUTH


def layer(case: Case, choice: Choice) -> Layer:
    role = _role(choice)
    size = np.array(pixel_size(case))
    at = landings(case, role)
    result = direction(case, role)
    xy = at.nodes.xy / size
    landed_xy = at.places.xy / size
    # With a pair chosen, the graphs step back so that its routes stand out.
    chosen = [nearest(xy, click) for click in choice.clicks] if len(xy) else []
    marks: list[Mark] = [
        Lines(f"{side.value} graph", colour, pixel_graph(case, side).segments, width)
        for side, width in ((PREDICTION, 2.2), (TRUTH, 1.2))
        for colour in [_faded(_COLOURS[side]) if len(chosen) == 2 else _COLOURS[side]]
    ]
    if choice.mode < 2:
        landed = xy[at.landed]
        missing = xy[~at.landed]
        marks.append(Lines("", layers.FOUND, np.hstack([landed, landed_xy[at.landed]]), 1.5))
        marks.append(Dots("control nodes landed", layers.FOUND, landed, 6, amount=len(landed)))
        marks.append(Dots("nodes missing", layers.MISSED, missing, 10, True, amount=len(missing)))
    else:
        marks += _by_share(xy, result)
    note = "Click a second control node." if chosen else ""
    if len(chosen) == 2:
        courses, note = _pair(case, role, np.array(chosen))
        marks += courses
    if chosen:
        marks.append(Dots("", layers.HIGHLIGHT, xy[np.array(chosen)], 18, True))

    def describe(point: Point, reach: float) -> str:
        node = nearest(xy, point, reach)
        if node is None:
            return ""
        moved = math.dist(at.nodes.xy[node], at.places.xy[node])
        state = f"landed {moved:.1f} m away" if at.landed[node] else "missing"
        return f"control node, {state}, {_roughly(result)}{result.shares[node]:.4f} lost"

    return Layer(tuple(marks), _formulas(case), note, describe=describe)


def parts(case: Case) -> tuple[Quantity, ...]:
    landed = landings(case, TRUTH).landed
    return (
        Quantity("truth’s nodes landed", int(landed.sum()), layers.FOUND),
        Quantity("missing", int((~landed).sum()), layers.MISSED),
    )


def _roughly(result: Direction) -> str:
    return "≈" if result.margin else ""


def _faded(colour: Colour) -> Colour:
    return colour[0] * 2 // 3, colour[1] * 2 // 3, colour[2] * 2 // 3


def _by_share(xy: Array, result: Direction) -> list[Mark]:
    """The nodes in four equal bands of loss. The bands' sums add up to 1 − the score."""
    top = result.shares.max(initial=1e-12)
    band = np.minimum(result.shares / top * 4, 3).astype(int)
    names = ("least", "little", "much", "most")
    return [
        Dots(
            f"{(band == i).sum():,} nodes that lose {name}",
            layers.RAMP[i],
            xy[band == i],
            5 + 2 * i,
            amount=f"{_roughly(result)}{result.shares[band == i].sum():.3f}",
        )
        for i, name in enumerate(names)
    ]


def _pair(case: Case, role: Role, pair: Array) -> tuple[list[Mark], str]:
    at = landings(case, role)
    protocol = PROTOCOLS[case.settings.protocol]
    ends = {role: at.nodes[pair]}
    if at.landed[pair].all():
        ends[role.other] = at.places[pair]
    marks: list[Mark] = []
    lengths = {role.other: math.inf}
    for side, width in ((PREDICTION, 6.0), (TRUTH, 3.0)):
        if side in ends:
            network = routes(case, side)
            length = lengths[side] = network.between(ends[side][:1], ends[side][1:])[0, 0]
            course = route_segments(network.graph, ends[side]) / np.tile(pixel_size(case), 2)
            amount = f"{length:,.0f} m" if length < math.inf else "none"
            label = f"route in the {side.value}"
            marks.append(Lines(label, _COLOURS[side], course, width, amount=amount))
    own, other = lengths[role], lengths[role.other]
    start = f"{own:,.1f} m in the {role.value}"
    if role.other not in ends and (own < math.inf or protocol.missing_costs_all_pairs):
        return marks, f"An end has no place to land in the {role.other.value}: penalty 1."
    if own == math.inf:
        return marks, f"No route in the {role.value}, so this pair does not count."
    if own <= protocol.shortest_route_m:
        return marks, f"{start}: too short to count."
    if other == math.inf:
        return marks, f"{start}, no route in the {role.other.value}: penalty 1."
    penalty = min(1, abs(own - other) / own)
    working = f"min(1, |{own:,.1f} − {other:,.1f}| / {own:,.1f}) = {penalty:.3f}"
    return marks, f"{start}, {other:,.1f} m in the {role.other.value}: penalty {working}."


def _formulas(case: Case) -> tuple[Formula, ...]:
    formulas = []
    scores = []
    for role in Role:
        result = direction(case, role)
        name = f"{role.value[0].upper()}→{role.other.value[0].upper()}"
        lost = float(result.shares.sum() * result.pairs)
        penalty = Quantity("Σ min(1, |d − d′| / d)", lost, layers.MISSED)
        mean = Fraction((penalty,), (Quantity("pairs of nodes", result.pairs),))
        formulas.append(Formula(name, ("1 −", mean), result.score))
        scores.append(Quantity(name, result.score, _COLOURS[role]))
    there, back = scores
    both = Fraction((there, "+", back), ("2",))
    if PROTOCOLS[case.settings.protocol].harmonic:
        both = Fraction(("2 ×", there, "×", back), (there, "+", back))
    return (*formulas, Formula("APLS", (both,), apls(case).apls))


def long_detours(case: Case, choice: Choice) -> list[tuple[Point, ...]]:
    """Pairs of control nodes whose two routes differ most; then near ones with no route."""
    role = _role(choice)
    spacing = case.settings.spacing
    at = landings(case, role)
    nodes, places = at.nodes[at.landed], at.places[at.landed]
    if len(nodes) < 2:
        return []
    every = slice(None, None, 1 + len(nodes) ** 2 // _MOST_PAIRS)
    own = routes(case, role).between(nodes[every], nodes)
    other = routes(case, role.other).between(places[every], places)
    counts = (own > PROTOCOLS[case.settings.protocol].shortest_route_m) & np.isfinite(own)
    own = np.where(counts, own, 0)
    detour = abs(own - other) / (np.minimum(own, other) + 2 * spacing)
    worth = (
        np.where(np.isfinite(other), detour, _LEAST_DETOUR * (1 + spacing / (spacing + own)))
        * counts
    )
    found: list[Array] = []
    for source in np.argsort(-worth.max(axis=1), kind="stable"):
        pair = np.array([nodes.xy[every][source], nodes.xy[worth[source].argmax()]])
        if worth[source].max() < _LEAST_DETOUR or len(found) == _MOST_DETOURS:
            break
        if all(math.dist(pair.mean(axis=0), seen.mean(axis=0)) > 2 * spacing for seen in found):
            found.append(pair)
    return [tuple((x, y) for x, y in (pair / pixel_size(case)).tolist()) for pair in found]
