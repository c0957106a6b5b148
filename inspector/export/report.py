"""A result as one page that a co-author opens in a browser."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.errors import InputError, Unscorable
from inspector.core.evaluator import Case
from inspector.core.layers import CAUSES, CURVE_COLOURS, Area, Choice, Lines, Mark
from inspector.core.metric import format_value
from inspector.core.sample import Patch
from inspector.core.view import Region
from inspector.diagnosis.losses import main_fault, split
from inspector.diagnosis.overview import overview_of
from inspector.evaluation.curves import curves_of
from inspector.evaluation.result import Result
from inspector.export import crops
from inspector.export.pages import write_page
from inspector.export.paper_table import paper_table
from inspector.files.dataset import DataSet
from inspector.files.opened_sample import OpenedSample, open_sample
from inspector.reviewing.corrections import corrected
from inspector.scores import pixels
from inspector.scores.layers import outline_layer
from inspector.scores.registry import METRICS, SCORES, leading_names, main_names
from inspector.scores.steps.models import model_case

_WORST_SAMPLES = 9
_FAILURES_OF_A_SAMPLE = 2
# In pixels.
_SAMPLE_SIDE = 640
_FAILURE_SIDE = 300
# The pictures and the rows together stay under 20 MB.
_MOST_PICTURE_BYTES = 12_000_000
_MOST_CELLS = 150_000

Marks = dict[tuple[str, str], tuple[Mark, ...]]


def write_report(
    path: Path,
    result: Result,
    data: DataSet,
    has_sd: bool = False,
    corrections: dict[str, tuple[Patch, ...]] | None = None,
) -> None:
    names = main_names(result)
    leading = reversed(leading_names(result.subject, result.classes))
    metric = METRICS[next((name for name in leading if name in result), names[0])]
    known = [row for row in result.samples if not math.isnan(row[metric.name])]
    worst = sorted(known, key=lambda row: metric.merit(row[metric.name]))[:_WORST_SAMPLES]
    entries = {entry.name: entry for entry in data.entries}
    pictures: dict[str, list[dict[str, Any]]] = {"samples": [], "failures": []}
    legends: dict[str, dict[str, Any]] = {}
    size = 0
    for row in worst:
        opened = open_sample(data, entries[row.name], result.settings)
        case = Case(opened.sample, result.settings)
        case = corrected(case, (corrections or {}).get(row.name, ()))
        if row.margins:
            case = case.estimating()
        marks = _marks(case, result)
        for (_, layer), layer_marks in marks.items():
            drawn = (mark for mark in layer_marks if mark.label and isinstance(mark, Area | Lines))
            legends.setdefault(layer, {}).update({mark.label: mark.colour for mark in drawn})
        values = {
            model: f"{metric.label} {format_value(scored[metric.name])}"
            for model, summary in result.models.items()
            for scored in summary.samples
            if scored.name == row.name
        }
        for group, caption, region, side in _places(case, result, has_failures=not row.margins):
            urls = _urls(opened, marks, region, side)
            size += sum(map(len, urls.values()))
            if size <= _MOST_PICTURE_BYTES:
                pictures[group].append({"caption": caption, "urls": urls, "values": values})
    rows = [(row, model) for model, summary in result.models.items() for row in summary.samples]
    shown = rows[: _MOST_CELLS // (len(names) + 2)]
    write_page(
        path,
        "report.html",
        title=f"Segmentation results: {', '.join(result.models)}",
        table=paper_table(result, has_sd),
        models=list(result.models),
        faults={
            m: main_fault(summary, result.classes, result.subject)
            for m, summary in result.models.items()
        },
        losses={
            model: split(summary, "apls" if result.subject == "lines" else "errors")
            for model, summary in result.models.items()
        },
        cause_colours=CAUSES,
        plots=_plots(result),
        columns=[METRICS[name].title(result.settings, result.unit) for name in names],
        rows=[[row.name, model, *(format_value(row[n]) for n in names)] for row, model in shown],
        rows_left_out=len(rows) - len(shown),
        legends=legends,
        **pictures,
    )


def _marks(case: Case, result: Result) -> Marks:
    """By (model, layer)."""
    marks: Marks = {}
    for model in (name for name in result.models if case.sample.models[name]):
        of_model = model_case(case, model)
        marks[model, "Errors"] = pixels.layer(of_model, Choice()).marks
        marks[model, "Outlines"] = outline_layer(of_model, ("truth", "prediction")).marks
        if "apls" in result and result.subject == "lines":
            with suppress(Unscorable):
                marks[model, "Graphs"] = SCORES["apls"].layer(of_model, Choice()).marks
    return marks | {("", "Photo"): ()}


def _places(
    case: Case, result: Result, has_failures: bool
) -> Iterator[tuple[str, str, Region, int]]:
    """The whole sample, and the first model's costliest failures in it."""
    side = max(case.sample.shape)
    yield "samples", case.sample.name, (0, 0, side, side), _SAMPLE_SIDE
    if not has_failures:
        return  # Their gains would need the exact APLS, many times over.
    with suppress(InputError):
        overview = overview_of(result.model, result.subject, case)
        if not overview:
            return
        for finding in overview.findings[:_FAILURES_OF_A_SAMPLE]:
            caption = f"{finding.sample}: {finding.title} {finding.amount}"
            yield (
                "failures",
                caption,
                crops.region_around(finding.place, finding.reach),
                _FAILURE_SIDE,
            )


def _urls(opened: OpenedSample, marks: Marks, region: Region, side: int) -> dict[Any, str]:
    shape = opened.sample.shape
    region = crops.within(region, shape)
    return {
        key: crops.data_url(crops.crop(opened.photo, shape, region, side, layer_marks))
        for key, layer_marks in marks.items()
    }


def _plots(result: Result) -> list[dict[str, Any]]:
    def points(x: Any, y: Any) -> str:
        xy = np.column_stack([x, 1 - y])
        return " ".join(f"{a:.4f},{b:.4f}" for a, b in xy[:: max(1, len(xy) // 1000)].tolist())

    return [
        {
            "plot": plot,
            "lines": [
                (curve, points(curve.x, curve.y), CURVE_COLOURS[i % len(CURVE_COLOURS)])
                for i, curve in enumerate(plot.curves)
            ],
        }
        for plot in curves_of(result)
        if plot.curves
    ]
