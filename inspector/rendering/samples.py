"""Figures of a data set's samples, with no window."""

import math
import re
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from inspector.core.errors import InputError
from inspector.core.view import View
from inspector.evaluation import batch
from inspector.evaluation.result import score_set
from inspector.export.figure_options import ANIMATIONS, STILLS, FigureOptions
from inspector.export.targets import check_target
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.rendering.figures import open_view, write_figure
from inspector.scores.registry import METRICS


def render_set(
    data: DataSet,
    view: View,
    options: FigureOptions,
    output: Path,
    worst: int | None,
    by: str,
    executor: Executor | None,
    progress: batch.Progress | None = None,
) -> tuple[list[Path], list[Problem], list[str]]:
    """The files written, the samples that could not be ranked, and the figures' notices."""
    check_target(output, STILLS + ANIMATIONS, data)
    problems: list[Problem] = []
    if worst is None:
        targets = {chosen_sample(data, view, options): output}
        batch.survey_at_once(data, executor, progress)
    else:
        result = score_set(data, view.settings, [by], executor, progress)
        problems = list(result.problems)
        rows = result.models[data.models[view.model]].samples
        known = [row for row in rows if not math.isnan(row[by])]
        known.sort(key=lambda row: METRICS[by].merit(row[by]))
        digits = len(str(worst))
        targets = {
            row.name: output.with_stem(f"{output.stem}-{rank:0{digits}}-{_safe(row.name)}")
            for rank, row in enumerate(known[:worst], 1)
        }
    notices: dict[str, None] = {}
    for name, path in targets.items():
        check_target(path, STILLS + ANIMATIONS, data)
        caption = view.caption or (f"Sample {name}" if worst else "")
        opened, request = open_view(data, replace(view, sample=name, caption=caption))
        write_figure(path, opened, request, options)
        notices |= dict.fromkeys(opened.notices)
    return list(targets.values()), problems, list(notices)


def chosen_sample(data: DataSet, view: View, options: FigureOptions) -> str:
    if len(data.entries) == 1:
        return data.entries[0].name
    name = options.rows[0] if options.rows else view.sample
    if not name:
        raise InputError(
            f"There are {len(data.entries)} samples; choose with `sample`, `rows` or `worst`."
        )
    return name


def _safe(name: str) -> str:
    """A sample's name may come from a CSV, and hold anything."""
    return re.sub(r"[^\w.-]+", "_", name)[:100]
