"""A result as a table for a paper, with a row for each model."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from inspector.core.metric import LENGTH, Metric, format_change, format_interval, format_value
from inspector.core.options import as_flags
from inspector.core.settings import threshold_in_words, threshold_text
from inspector.core.version import __version__
from inspector.core.words import without_folders
from inspector.evaluation.comparison import RESAMPLES, Comparison
from inspector.evaluation.result import Result
from inspector.scores.measuring import Scores
from inspector.scores.registry import METRICS, main_names

_ARROWS = {"higher": "↑", "lower": "↓"}
# What a reader must be told of a score that papers define in several ways.
_CONVENTIONS = {
    "hd95": "HD95 is the larger of the two directions' percentiles.",
    "hd95_pooled": "HD95 pooled is the percentile of both directions joined.",
    "ods": "ODS is the best Dice of the summed counts.",
    "wroc": "Weighted ROC is of one threshold, and is not AUROC.",
}


class Cell(NamedTuple):
    text: str
    is_best: bool = False


@dataclass(frozen=True, eq=False)
class PaperTable:
    # The first is the head.
    rows: list[list[Cell]]
    caption: str
    # The head and the models have so many rows; the differences follow.
    scored_rows: int


def paper_table(result: Result, has_sd: bool = False, wanted: Sequence[str] = ()) -> PaperTable:
    """Of the `wanted` scores; by default, of all."""
    names = main_names(wanted or result)
    columns = [_score_column(result, name, has_sd) for name in names]
    columns += _class_columns(result, names, has_sd)
    rows = [list(row) for row in zip(map(Cell, ["Model", *result.models]), *columns, strict=True)]
    for original in result.comparisons.values():
        comparison = replace(original, is_of_means=True) if has_sd else original
        for row in _difference_rows(
            comparison, names, len(result.models) == 2 and original.baseline.model == result.model
        ):
            rows.append([*map(Cell, row), *[Cell("")] * (len(columns) - len(names))])
    return PaperTable(
        rows, " ".join(" ".join(_caption(result, names, has_sd)).split()), 1 + len(result.models)
    )


def _is_fair(result: Result, name: str) -> bool:
    """Whether the models that have a value were scored on the same samples."""
    scored = (summary for summary in result.models.values() if not math.isnan(summary[name]))
    return len({frozenset(row.name for row in summary.samples) for summary in scored}) == 1


def _column(
    title: str, metric: Metric, values: list[float], after: list[str], is_fair: bool
) -> list[Cell]:
    """Values that print alike are equally good."""
    known = [value for value in values if not math.isnan(value)]
    is_ranked = is_fair and len(known) > 1 and not (metric.is_count or metric.is_ceiling)
    best = format_value(max(known, key=metric.merit)) if is_ranked else None
    texts = zip(map(format_value, values), after, strict=True)
    head = Cell(f"{title} {_ARROWS[metric.better]}")
    return [head, *(Cell(text + more, text == best) for text, more in texts)]


def _score_column(result: Result, name: str, has_sd: bool, of_class: str = "") -> list[Cell]:
    metric = METRICS[name]
    title = f"{of_class} {metric.title(result.settings, result.unit)}".lstrip()
    values = [summary[name] for summary in result.models.values()]
    spreads = [""] * len(values)
    if has_sd:
        for i, summary in enumerate(result.models.values()):
            known = [row[name] for row in summary.samples if not math.isnan(row[name])]
            values[i] = statistics.fmean(known) if known else math.nan
            if len(known) > 1:
                spreads[i] = f" ± {statistics.stdev(known):.3f}"
    return _column(title, metric, values, spreads, _is_fair(result, name))


def _class_columns(result: Result, names: list[str], has_sd: bool) -> Iterator[list[Cell]]:
    def iou(scores: Scores, class_id: int) -> float:
        by_class = scores.class_counts
        return by_class[class_id].iou if class_id in by_class else math.nan

    if "miou" in result:
        for class_id in result.by_class:
            ious = [iou(summary, class_id) for summary in result.models.values()]
            yield _column(
                result.classes.name(class_id),
                METRICS["iou"],
                ious,
                [""] * len(ious),
                _is_fair(result, "miou"),
            )
    for name in names:
        for class_id, class_result in result.by_class.items():
            if name in class_result:
                yield _score_column(class_result, name, has_sd, result.classes.name(class_id))


def _difference_rows(comparison: Comparison, names: list[str], is_alone: bool) -> list[list[str]]:
    title = "Difference" if is_alone else f"{comparison.model.model} − {comparison.baseline.model}"
    rows = [[title, *(format_change(comparison.difference[name]) for name in names)]]
    if comparison.intervals:
        spans = (format_interval(comparison.intervals.get(name)) for name in names)
        chances = (format_value(comparison.p_values.get(name, math.nan)) for name in names)
        rows += [["95 % interval", *spans], ["p", *chances]]
    return rows


def _caption(result: Result, names: list[str], has_sd: bool) -> list[str]:
    settings = result.settings
    thresholds = {summary.threshold for summary in result.models.values() if summary.is_soft}
    cut = f"{threshold_in_words(*thresholds)}, " if len(thresholds) == 1 else ""
    sentences = [
        f"{len(result.samples)} of {result.total} samples; {cut}radius {settings.radius} px, "
        f"tolerance {settings.tolerance} px; segmentation-inspector {__version__}.",
        f"Two-class scores are of {result.classes.name(result.focus_class)}.",
        "Only the valid area (field of view) is scored."
        if any(row.has_valid_area for row in result.samples)
        else "The whole picture is scored.",
        _averaging(names, has_sd),
        result.tuning,
    ]
    if "miou" in names and result.by_class:
        sentences.append("A class's own column is its IoU, from the summed counts.")
    for model, summary in result.models.items():
        if summary.is_soft and len(thresholds) > 1:
            is_given = summary.threshold is not None
            sentences.append(
                f"The threshold of {model} is {threshold_text(summary.threshold)}."
                if is_given
                else f"{model} gives each pixel its best class."
            )
        if len(summary.samples) != len(result.samples):
            sentences.append(f"{model} has {len(summary.samples)} samples.")
        valued = {n: sum(not math.isnan(row[n]) for row in summary.samples) for n in names}
        if fewer := _fewer(valued if has_sd else summary.counts, names, len(summary.samples)):
            whose = f" for {model}" if result.comparisons else ""
            sentences.append(f"Samples with a value{whose}: {fewer}.")
    for model, comparison in result.comparisons.items():
        if fewer := _fewer(
            replace(comparison, is_of_means=has_sd).counts, names, len(result.samples)
        ):
            sentences.append(f"Samples in the difference of {model}: {fewer}.")
    if any(comparison.intervals for comparison in result.comparisons.values()):
        sentences.append(
            f"Intervals: paired bootstrap over the samples, {RESAMPLES} resamples. p: two-sided "
            "paired permutation test, not corrected for the number of tests."
        )
    if len({len(summary.samples) for summary in result.models.values()}) > 1:
        sentences.append("Nothing is bold where the models' samples differ.")
    sentences += [_CONVENTIONS[name] for name in names if name in _CONVENTIONS]
    if "surface_dice" in names:
        sentences.append(f"Surface Dice allows {settings.surface_tolerance:g} {result.unit}.")
    if any(METRICS[name].unit == LENGTH for name in names):
        sentences.append("Where one side is empty, a distance is the picture's diagonal.")
    sentences.append(settings.post_processing)
    if result.edited:
        sentences.append("Edited.")
    sentences.append(f"Read as {result.reading}.")
    return sentences + [without_folders(as_flags(notice)) for notice in result.notices]


def _averaging(names: list[str], has_sd: bool) -> str:
    pooled = ", ".join(METRICS[name].label for name in names if METRICS[name].pooled)
    if has_sd:
        return "Mean ± SD over the samples."
    return f"From all samples together: {pooled}; any other is a mean." if pooled else ""


def _fewer(counts: dict[str, int], names: list[str], usual: int) -> str:
    return ", ".join(f"{METRICS[n].label} {counts[n]}" for n in names if 0 < counts[n] < usual)
