"""Average path length similarity."""

from inspector.core.metric import Metric, Score
from inspector.scores.apls.layer import MODES, layer, long_detours, parts
from inspector.scores.apls.measure import apls

_NO_PAIRS = "there is no pair of control nodes to compare"

SCORE = Score(
    "apls",
    "APLS",
    "How well the lengths of routes agree.",
    tuple(
        Metric(name, label, apls, _NO_PAIRS, slow=True, protocol_title=lambda p: p.title)
        for name, label in (
            ("apls", "APLS"),
            ("apls_truth_to_prediction", "truth→prediction"),
            ("apls_prediction_to_truth", "prediction→truth"),
        )
    ),
    layer,
    slow_layer=True,
    parts=parts,
    modes=MODES,
    clicks=2,
    hint="Click two control nodes to see their routes, or press R for a long detour.",
    examples=long_detours,
    names_radius=True,
)
