"""Figures of a data set's samples, with no window."""

import math
import re
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from inspector.core.errors import InputError
from inspector.core.sample import Sample
from inspector.core.view import View
from inspector.evaluation import batch
from inspector.evaluation.result import score_set
from inspector.export.figure_options import ANIMATIONS, STILLS, FigureOptions
from inspector.export.targets import check_target
from inspector.files.dataset import DataSet
from inspector.files.discovery.pairing import Problem
from inspector.files.opened_sample import open_sample
from inspector.rendering.figures import write_figure
from inspector.scores.registry import METRICS
from inspector.session.request import Cards, Request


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
    entries = {entry.name: entry for entry in data.entries}
    problems: list[Problem] = []
    if worst is None:
        if len(entries) > 1:
            if view.sample not in entries:
                raise InputError(
                    f"There are {len(entries)} samples; choose with `sample` or `worst`."
                )
            # The figure's numbers must be those of the whole set's encoding.
            data.survey(data.entries)
        targets = {view.sample if len(entries) > 1 else data.entries[0].name: output}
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
        opened = open_sample(data, entries[name], view.settings)
        data.check_classes(view.settings, opened.encoding)
        shown = replace(view, sample=name, caption=view.caption or (name if worst else ""))
        subject = view.settings.subject or opened.subject
        request = Request(opened.sample, shown, Cards().of(shown, subject), subject=subject)
        _check_models(opened.sample, request)
        write_figure(path, opened, request, options)
        notices |= dict.fromkeys(opened.notices)
    return list(targets.values()), problems, list(notices)


def _check_models(sample: Sample, request: Request) -> None:
    for position in request.drawn_models if sample.models else ():
        name = request.model_names[position]
        if sample.models[name] is None:
            absent = InputError(f"Sample {sample.name} has no prediction of {name} to draw.")
            raise sample.errors.get(name, absent)


def _safe(name: str) -> str:
    """A sample's name may come from a CSV, and hold anything."""
    return re.sub(r"[^\w.-]+", "_", name)[:100]
