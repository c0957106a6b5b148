"""APLS as a picture: both graphs, the control nodes, and the two routes of a chosen pair."""

import math

import numpy as np

from inspector.core import layers
from inspector.core.errors import Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import (
    Area,
    Centreline,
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
from inspector.core.metric import format_value
from inspector.core.sample import Colour
from inspector.core.settings import PROTOCOLS
from inspector.geometry import Array
from inspector.geometry.network.graph import pieces
from inspector.geometry.network.paths import route_segments
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.lines import bands
from inspector.scores.apls.measure import Direction, apls, direction, landings
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, drawable_shape, mask, pixel_size
from inspector.scores.steps.networks import dilated, nearest, pixel_graph, routes, scored_centreline

CAUSES = {
    "missed": "true lines are not predicted",
    "cut": "gaps cut found lines apart",
    "invented": "predicted lines are not real",
    "joined": "false links join separate lines",
    "length": "routes are too long or too short",
}
MODES = (
    "Truth onto prediction",
    "Prediction onto truth",
    "Truth’s nodes by share of the loss",
    "Prediction’s nodes by share of the loss",
    *(f"Where it is lost: {name}" for name in CAUSES),
    "Snapping 1: control nodes on the truth",
    "Snapping 2: the reach of the prediction",
    "Snapping 3: which nodes land",
)
_FIRST_CAUSE = 4
_FIRST_STEP = _FIRST_CAUSE + len(CAUSES)
_FROM_THE_PREDICTION = (
    1,
    3,
    *(_FIRST_CAUSE + list(CAUSES).index(c) for c in ("invented", "joined")),
)
_STEP_NOTES = (
    "Control nodes lie on the truth's junctions and ends, and every {spacing:g} m between.",
    "A node may move up to {snap:g} m to reach the prediction: anywhere in this buffer.",
    "A node in the buffer lands. One outside it is missing, and loses all its routes.",
)
# Of a cause's nodes, those that lose less than this share of the most are not lit.
_LEAST_LIT = 0.25
# The search for detours: how many pairs it looks at and lists, and the least that is worth seeing.
_MOST_PAIRS = 4_000_000
_MOST_DETOURS = 12
_LEAST_DETOUR = 0.1
_COLOURS = {TRUTH: layers.TRUTH, PREDICTION: layers.PREDICTION}


def _role(choice: Choice) -> Role:
    return PREDICTION if choice.mode in _FROM_THE_PREDICTION else TRUTH


def layer(case: Case, choice: Choice, with_truth: bool = True) -> Layer:
    """`with_truth` is False where another layer draws the truth's lines."""
    if choice.mode >= _FIRST_STEP:
        return _snapping(case, choice.mode - _FIRST_STEP)
    role = _role(choice)
    size = np.array(pixel_size(case))
    at = landings(case, role)
    result = direction(case, role)
    xy = at.nodes.xy / size
    # With a pair chosen, the graphs step back so that its routes stand out.
    chosen = [nearest(xy, click) for click in choice.clicks] if len(xy) else []
    truth, prediction = _graphs(case, are_faded=len(chosen) == 2 or choice.mode >= _FIRST_CAUSE)
    marks = [truth, prediction] if with_truth else [prediction]
    if choice.mode < 2:
        if len(chosen) < 2:
            marks += _cut_off(case)
            if with_truth:
                marks += _lacking(case)
        marks += _landings(case, role)
    elif choice.mode < _FIRST_CAUSE:
        marks += _by_share(xy, result)
    else:
        marks += _of_a_cause(case, role, list(CAUSES)[choice.mode - _FIRST_CAUSE])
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


def _graphs(case: Case, are_faded: bool) -> list[Mark]:
    marks: list[Mark] = []
    for side, width in ((TRUTH, 1.2), (PREDICTION, 2.2)):
        colour = _faded(_COLOURS[side]) if are_faded else _COLOURS[side]
        marks.append(Lines(f"{side.value} graph", colour, pixel_graph(case, side).segments, width))
    return marks


def _landings(case: Case, role: Role) -> list[Mark]:
    size = np.array(pixel_size(case))
    at = landings(case, role)
    landed = at.nodes.xy[at.landed] / size
    missing = at.nodes.xy[~at.landed] / size
    return [
        Lines("", layers.FOUND, np.hstack([landed, at.places.xy[at.landed] / size]), 1.5),
        Dots("control nodes landed", layers.FOUND, landed, 6, amount=len(landed)),
        Dots("nodes missing", layers.MISSED, missing, 10, True, amount=len(missing)),
    ]


def _cut_off(case: Case) -> list[Mark]:
    graph = pixel_graph(case, PREDICTION)
    at = landings(case, TRUTH)
    piece_of_edge = pieces(graph.node_count, graph.ends)[graph.ends[:, 0]]
    landed_on = piece_of_edge[at.places.edge[at.landed]]
    # Of the nodes that the truth connects, those on the main piece lack the fewest routes.
    unrouted = direction(case, TRUTH).by_cause[1][at.landed]
    truth = routes(case, TRUTH).graph
    group = pieces(truth.node_count, truth.ends)[truth.ends[at.nodes.edge[at.landed], 0]]
    order = np.lexsort((unrouted, group))
    main = landed_on[order[np.unique(group[order], return_index=True)[1]]]
    is_cut_off = np.zeros(graph.node_count, bool)
    is_cut_off[landed_on] = True
    is_cut_off[main] = False
    segments = graph.segments[is_cut_off[piece_of_edge[graph.edge_of_point[graph.segment_starts]]]]
    return [Lines("predicted, but cut off", layers.RAMP[1], segments, 2.4)] if len(segments) else []


def _lacking(case: Case) -> list[Mark]:
    try:
        lacking = (scored_centreline(case, TRUTH) & mask(case, TRUTH)) - dilated(case, PREDICTION)
    except Unscorable:
        return []
    return [Centreline("truth that is not predicted", layers.MISSED, lacking, 4.0)]


def _of_a_cause(case: Case, role: Role, cause: str) -> list[Mark]:
    at = landings(case, role)
    if cause in ("missed", "invented"):
        lit = ~at.landed
    else:
        losses = direction(case, role).by_cause[2 if cause == "length" else 1]
        lit = losses > max(_LEAST_LIT * losses.max(initial=0), 1e-12)
    amount = format_value(getattr(apls(case), f"apls_lost_{cause}"))
    xy = at.nodes.xy[lit] / pixel_size(case)
    dots = Dots(f"{cause}: {CAUSES[cause]}", layers.CAUSES[cause], xy, 9, amount=amount)
    return [*_lacking(case), dots] if cause in ("missed", "cut") else [dots]


def _snapping(case: Case, step: int) -> Layer:
    settings = case.settings
    size = pixel_size(case)
    truth, prediction = _graphs(case, are_faded=False)
    nodes = landings(case, TRUTH).nodes.xy / size
    marks = [truth, Dots("control nodes", layers.TRUTH, nodes, 7, amount=len(nodes))]
    if step:
        lines = pixel_graph(case, PREDICTION).segments
        buffer = Bitmap.where(bands(lines, 2 * settings.snap, drawable_shape(case), size))
        marks[:0] = (
            Area(f"within {settings.snap:g} m of the prediction", layers.PREDICTION, buffer),
            prediction,
        )
    if step == 2:
        marks[-1:] = _landings(case, TRUTH)
    return Layer(
        tuple(marks), note=_STEP_NOTES[step].format(spacing=settings.spacing, snap=settings.snap)
    )


def parts(case: Case) -> tuple[Quantity, ...]:
    found = apls(case)
    if math.isnan(found.apls):
        return ()
    lost = (
        Quantity(name, getattr(found, f"apls_lost_{name}"), layers.CAUSES[name], mode)
        for mode, name in enumerate(CAUSES, _FIRST_CAUSE)
    )
    return Quantity("", found.apls, layers.FOUND), *lost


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
    route_length, other = lengths[role], lengths[role.other]
    start = f"{route_length:,.1f} m in the {role.value}"
    if role.other not in ends and (route_length < math.inf or protocol.missing_costs_all_pairs):
        return marks, f"An end has no place to land in the {role.other.value}: penalty 1."
    if route_length == math.inf:
        return marks, f"No route in the {role.value}, so this pair does not count."
    if route_length <= protocol.shortest_route_m:
        return marks, f"{start}: too short to count."
    if other == math.inf:
        return marks, f"{start}, no route in the {role.other.value}: penalty 1."
    penalty = min(1, abs(route_length - other) / route_length)
    working = f"min(1, |{route_length:,.1f} − {other:,.1f}| / {route_length:,.1f}) = {penalty:.3f}"
    return marks, f"{start}, {other:,.1f} m in the {role.other.value}: penalty {working}."


def _formulas(case: Case) -> tuple[Formula, ...]:
    formulas = []
    scores = []
    for role in Role:
        result = direction(case, role)
        name = f"{role.value} onto {role.other.value}"
        lost = float(result.shares.sum() * result.pairs)
        penalty = Quantity("sum of the routes’ errors, each 0 to 1", lost, layers.MISSED)
        mean = Fraction((penalty,), (Quantity("pairs of control nodes", result.pairs),))
        formulas.append(Formula(name, ("1 −", mean), result.score))
        scores.append(
            Quantity("truth’s" if role is TRUTH else "prediction’s", result.score, _COLOURS[role])
        )
    there, back = scores
    both = Fraction((there, "+", back), ("2",))
    if PROTOCOLS[case.settings.protocol].harmonic:
        both = Fraction(("2 ×", there, "×", back), (there, "+", back))
    return (*formulas, Formula("Average Path Length Similarity", (both,), apls(case).apls))


def long_detours(case: Case, choice: Choice) -> list[tuple[Point, ...]]:
    """Pairs of control nodes whose two routes differ most; then near ones with no route."""
    role = _role(choice)
    spacing = case.settings.spacing
    at = landings(case, role)
    nodes, places = at.nodes[at.landed], at.places[at.landed]
    if len(nodes) < 2:
        return []
    every = slice(None, None, 1 + len(nodes) ** 2 // _MOST_PAIRS)
    lengths = routes(case, role).between(nodes[every], nodes)
    other = routes(case, role.other).between(places[every], places)
    counts = (lengths > PROTOCOLS[case.settings.protocol].shortest_route_m) & np.isfinite(lengths)
    lengths = np.where(counts, lengths, 0)
    detour = abs(lengths - other) / (np.minimum(lengths, other) + 2 * spacing)
    worth = (
        np.where(np.isfinite(other), detour, _LEAST_DETOUR * (1 + spacing / (spacing + lengths)))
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
