"""Planes of probabilities or logits, on the sample's grid, into a prediction."""

from dataclasses import replace

import numpy as np

from inspector.core.sample import NO_CLASS, Side
from inspector.core.settings import USUAL_THRESHOLD
from inspector.core.softmax import Softmax, best_class, sigmoid
from inspector.files.encoding.kinds import Encoding
from inspector.geometry import Array
from inspector.scores.steps.masks import stored_threshold


def of_logits(logits: Array, encoding: Encoding, blank: Array | None) -> Side:
    """`blank` pixels have no value, and are not predicted."""
    is_independent = len(logits) == 1 or encoding.has_independent_planes
    if is_independent and encoding.is_logarithm:
        # Only the logarithm of 0 fails threshold 0.
        return of_probabilities(np.exp(logits.clip(-80, 0)) * (logits > -np.inf), encoding, blank)
    if not is_independent and len(logits) > 2:
        softmax = Softmax(logits)
        if blank is not None:
            return of_probabilities(
                np.array([softmax[i] for i in range(len(logits))]), encoding, blank
            )
        ids = encoding.plane_ids or tuple(range(len(logits)))
        return Side(labels=best_class(logits, ids)[0], probability=softmax, ids=ids)
    if not is_independent:
        logits = Softmax(logits).log_odds(1)[None]
        encoding = replace(encoding, foreground_id=encoding.foreground_id or 1)
    if encoding.is_inverted:
        logits = -logits
    if blank is not None:
        logits = np.where(blank, -np.inf, logits)
    probability = sigmoid(logits)
    side = of_probabilities(probability, replace(encoding, is_inverted=False), blank)
    return replace(side, logits=logits[-len(side.ids or [0]) :])


def of_probabilities(planes: Array, encoding: Encoding, blank: Array | None) -> Side:
    if encoding.is_inverted:
        planes = 1 - planes if planes.dtype.kind == "f" else ~planes
    if blank is not None:
        planes = planes * ~blank
    if len(planes) == 1:
        return Side(probability=np.ascontiguousarray(planes), ids=encoding.foreground_ids)
    if len(planes) == 2 and not encoding.has_independent_planes:
        return Side(probability=planes[1:].copy(), ids=encoding.foreground_ids or (1,))
    ids = encoding.plane_ids or tuple(range(len(planes)))
    if encoding.has_independent_planes and ids[0] == 0:
        planes, ids = planes[1:], ids[1:]
    labels, highest = best_class(planes, ids)
    if encoding.has_independent_planes:
        labels[highest <= stored_threshold(highest, USUAL_THRESHOLD)] = 0
    if blank is not None:
        labels = np.where(blank, np.int32(NO_CLASS), labels)
    return Side(
        labels=labels,
        probability=planes,
        ids=ids,
        has_implied_background=encoding.has_independent_planes,
    )
