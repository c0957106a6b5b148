"""Results as JSON documents and as CSV rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from inspector.core.errors import AmbiguousInput
from inspector.core.options import answer_arguments, as_flags
from inspector.core.sample import Patch
from inspector.core.version import __version__
from inspector.evaluation.result import Result
from inspector.evaluation.summary import remarks
from inspector.evaluation.sweep import ModelSweep, Sweep
from inspector.export.paper_table import paper_table
from inspector.export.report import write_report
from inspector.export.typesetting import latex, markdown
from inspector.files.dataset import DataSet
from inspector.files.writing import to_json, write_csv, write_text

SCORE_FORMATS = (".csv", ".json", ".md", ".tex", ".html")
SWEEP_FORMATS = (".csv", ".json")

Document = dict[str, Any]


def question_document(question: AmbiguousInput) -> Document:
    choices = [
        {"label": label, "arguments": answer_arguments(answer)}
        for label, answer in question.choices.items()
    ]
    return {"question": as_flags(str(question)), "choices": choices}


def _score_rows(result: Result, models_in_columns: bool) -> list[Document]:
    """A row for each sample and model; or for each sample, with the second model beside."""
    shared = result.used_settings | {"version": __version__, "reading": result.reading}
    del shared["model_thresholds"]
    if result.edited:
        shared["edited"] = True
    by_class = _class_cells(result)
    rows: list[Document] = []
    for summary in list(result.models.values())[: 1 if models_in_columns else None]:
        for sample in summary.samples:
            row = {"name": sample.name, **sample, **by_class.get((summary.model, sample.name), {})}
            if models_in_columns:
                row |= _second_model_cells(result, sample.name)
            conditions = {"threshold": summary.threshold, "pixel_size": sample.pixel_size}
            notices = [*result.set_notices, *sample.notices]
            if models_in_columns:
                notices += _second_model_notices(result, sample.name)
            notes = {"notices": as_flags(" ".join(dict.fromkeys(notices)))}
            rows.append(row | {"model": summary.model} | shared | conditions | notes)
    for problem in result.problems:
        cells = {"name": problem.name, "model": problem.model, "problem": as_flags(problem.message)}
        rows.append(cells)
    return rows


def _class_cells(result: Result) -> dict[tuple[str, str], Document]:
    """By (model, sample): columns such as dice_class_2."""
    cells: dict[tuple[str, str], Document] = {}
    for class_id, each in result.by_class.items():
        for model, summary in each.models.items():
            for row in summary.samples:
                class_cells = {f"{name}_class_{class_id}": value for name, value in row.items()}
                cells.setdefault((model, row.name), {}).update(class_cells)
    return cells


def _second_model_cells(result: Result, sample: str) -> Document:
    comparison = result.second_against_first
    cells: Document = {}
    if pair := comparison.pairs.get(sample):
        cells |= {f"{name}_compare": value for name, value in pair[1].items()}
    for name, value in comparison.of_sample(sample).items():
        cells[f"{name}_difference"] = value
    return cells | {"model_compare": comparison.model.model}


def _second_model_notices(result: Result, sample: str) -> list[str]:
    comparison = result.second_against_first
    model = comparison.model.model
    first, second = comparison.pairs.get(sample, (result, result))
    return [f"{model}: {notice}" for notice in second.notices if notice not in first.notices]


def write_scores(
    path: Path,
    result: Result,
    data: DataSet,
    has_sd: bool = False,
    corrections: dict[str, tuple[Patch, ...]] | None = None,
    columns: Sequence[str] = (),
) -> None:
    """In a CSV, a lone `compare` has columns beside the first model's; other models have rows."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        write_text(path, to_json(result.to_dict()))
    elif suffix == ".csv":
        write_csv(path, _score_rows(result, len(result.models) == 2 and not data.inputs.models))
    elif suffix == ".html":
        write_report(path, result, data, has_sd, corrections)
    else:
        write_text(
            path, (latex if suffix == ".tex" else markdown)(paper_table(result, has_sd, columns))
        )


def _swept_settings(sweep: Sweep) -> Document:
    return {
        name: value for name, value in sweep.settings.given().items() if "threshold" not in name
    }


def _curves(model_sweep: ModelSweep) -> Document:
    return {
        "scored": model_sweep.scored,
        "best": {n: b and {"threshold": b[0], "value": b[1]} for n, b in model_sweep.best.items()},
        "points": [
            {
                "threshold": threshold,
                "scores": dict(point),
                "counts": point.counts,
                "undefined": point.reasons,
                "notices": [as_flags(notice) for notice in point.notices],
            }
            for threshold, point in model_sweep.points.items()
        ],
    }


def sweep_document(sweep: Sweep) -> Document:
    return {
        "version": __version__,
        "settings": _swept_settings(sweep),
        "reading": sweep.reading,
        "taken": sweep.taken,
        "total": sweep.total,
        **_curves(sweep),
        **remarks(sweep.notices, sweep.problems),
        "models": [
            {"name": name, **_curves(model_sweep)} for name, model_sweep in sweep.models.items()
        ],
    }


def write_sweep(path: Path, sweep: Sweep) -> None:
    if path.suffix.lower() == ".json":
        write_text(path, to_json(sweep_document(sweep)))
        return
    shared = _swept_settings(sweep) | {"version": __version__, "reading": sweep.reading}
    rows = [
        {"threshold": threshold, **point, "model": model, **shared}
        | {"scored": model_sweep.scored, "total": sweep.total}
        | {"notices": as_flags(" ".join(sweep.encoding_notices + point.notices))}
        for model, model_sweep in sweep.models.items()
        for threshold, point in model_sweep.points.items()
    ]
    write_csv(path, rows)
