"""The curves that a result or a sweep is plotted as."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from inspector.core.layers import Point
from inspector.evaluation.result import Result
from inspector.evaluation.sweep import ModelSweep, Sweep
from inspector.geometry import Array
from inspector.scores.measuring import Scores
from inspector.scores.pixels import counts
from inspector.scores.ranking import ranking
from inspector.scores.registry import METRICS, main_names


class ModelCurve(NamedTuple):
    label: str
    x: Array
    y: Array
    # A point to mark, and words for the key.
    dot: Point | None
    note: str


class Plot(NamedTuple):
    """Its x runs from 0 to 1."""

    title: str
    x_axis: str
    curves: list[ModelCurve]
    y_range: tuple[float, float] = (0, 1)


# What `curves_of` needs.
CURVE_SCORES = ("auroc", "average_precision", "precision", "recall")


def curves_of(result: Result) -> list[Plot]:
    """ROC and precision–recall, with a dot at each model's threshold. A hard one is that dot."""
    roc = Plot("ROC: true positive rate", "false positive rate", [])
    precision = Plot("Precision", "recall", [])
    for model, summary in result.models.items():
        dots: list[Point | None] = [None, None]
        if c := summary.tallies.get(counts):
            points = (1 - c.specificity, c.recall), (c.recall, c.precision)
            dots = [None if math.isnan(sum(point)) else point for point in points]
        if ranked := summary.tallies.get(ranking):
            lines = ranked.roc, ranked.precision_recall
            notes = f"AUROC {ranked.auroc:.3f}", f"AP {ranked.average_precision:.3f}"
            for plot, (x, y), dot, note in zip((roc, precision), lines, dots, notes, strict=True):
                plot.curves.append(ModelCurve(model, x, y, dot, note))
            continue
        for plot, dot in zip((roc, precision), dots, strict=True):
            if dot:
                plot.curves.append(ModelCurve(model, np.array(dot[:1]), np.array(dot[1:]), dot, ""))
    return [roc, precision]


def sweep_plots(sweep: Sweep) -> list[Plot]:
    """A plot for each score of several models, or for each unit of one model's scores."""
    groups: dict[str, list[tuple[str, ModelSweep, str]]] = {}
    for name in main_names(sweep.names):
        title = METRICS[name].title(sweep.settings)
        if len(sweep.models) > 1:
            groups[title] = [(model, part, name) for model, part in sweep.models.items()]
        else:
            groups.setdefault(METRICS[name].unit, []).append((title, sweep, name))
    sizes = sorted({part.scored for part in sweep.models.values()})
    scored = sizes[0] if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]}"
    axis = f"threshold ({scored} of {sweep.total} samples) {sweep.settings.post_processing}"
    plots = []
    for title, group in groups.items():
        curves = [
            swept(label, part.points, name, part.best.get(name)) for label, part, name in group
        ]
        values = [value for curve in curves for value in curve.y.tolist()]
        ends = [end for *_, name in group for end in METRICS[name].axis(values)]
        plots.append(Plot(title, axis.rstrip(), curves, (min(ends), max(ends))))
    return plots


def swept(label: str, points: Mapping[float, Scores], name: str, peak: Point | None) -> ModelCurve:
    known = [(t, scores[name]) for t, scores in points.items() if not math.isnan(scores[name])]
    x, y = np.reshape(known, (-1, 2)).T
    return ModelCurve(label, x, y, peak, f"{peak[1]:.3f} at {peak[0]:g}" if peak else "")
