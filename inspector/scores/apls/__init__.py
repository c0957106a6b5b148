"""Average path length similarity."""

from functools import partial
from typing import Any

from inspector.core.metric import LayerBeside, Metric, Score
from inspector.scores.apls.layer import CAUSES, MODES, layer, long_detours, parts
from inspector.scores.apls.measure import apls

_NO_PAIRS = "there is no pair of control nodes to compare"


def _metric(name: str, label: str, **details: Any) -> Metric:
    return Metric(
        name, label, apls, _NO_PAIRS, slow=True, protocol_title=lambda p: p.title, **details
    )


SCORE = Score(
    "apls",
    "APLS",
    "How well the lengths of routes agree.",
    (
        _metric("apls", "APLS"),
        _metric("apls_truth_to_prediction", "truth→prediction"),
        _metric("apls_prediction_to_truth", "prediction→truth"),
        *(
            _metric(
                f"apls_lost_{name}",
                name,
                better="lower",
                cause=cause,
                for_noise=float(name == "invented"),
            )
            for name, cause in CAUSES.items()
        ),
    ),
    layer,
    slow_layer=True,
    layer_beside=LayerBeside("connectivity", partial(layer, with_truth=False)),
    parts=parts,
    modes=MODES,
    clicks=2,
    hint="Click two control nodes to see their routes, or press R for a long detour.",
    examples=long_detours,
    names_radius=True,
    subject="lines",
)
