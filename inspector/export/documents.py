"""Results as JSON documents and as CSV rows."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from inspector.core.errors import AmbiguousInput
from inspector.core.options import answer_arguments, as_flags
from inspector.core.sample import Classes
from inspector.core.version import __version__
from inspector.evaluation.comparison import Comparison
from inspector.evaluation.result import Result
from inspector.evaluation.summary import Summary
from inspector.evaluation.sweep import ModelSweep, Sweep
from inspector.export.paper_table import paper_table
from inspector.files.discovery.pairing import Problem
from inspector.files.writing import to_json, write_csv, write_text

SCORE_FORMATS = (".csv", ".json", ".md", ".tex")
SWEEP_FORMATS = (".csv", ".json")

Document = dict[str, Any]


def used_settings(result: Result) -> Document:
    """The settings, with what was left to the data filled in."""
    sizes = {row.pixel_size for row in result.samples}
    size = sizes.pop() if len(sizes) == 1 else None
    pixel_size = size[0] if size and size[0] == size[1] else size
    return asdict(result.settings) | {"focus_class": result.focus_class, "pixel_size": pixel_size}


def _remarks(notices: Iterable[str], problems: Iterable[Problem]) -> Document:
    return {
        "notices": [as_flags(notice) for notice in notices],
        "problems": [asdict(p) | {"message": as_flags(p.message)} for p in problems],
    }


def question_document(question: AmbiguousInput) -> Document:
    choices = [
        {"label": label, "arguments": answer_arguments(answer)}
        for label, answer in question.choices.items()
    ]
    return {"question": as_flags(str(question)), "choices": choices}


def _sample_difference(comparison: Comparison, sample: str) -> dict[str, float]:
    if sample not in comparison.pairs:
        return {}
    before, after = comparison.pairs[sample]
    return {name: after[name] - before[name] for name in after}


def _summary(summary: Summary, classes: Classes) -> Document:
    found = {
        "summary": dict(summary),
        "undefined": summary.reasons,
        "scored": len(summary.samples),
        "counts": summary.counts,
        **_remarks(summary.notices, summary.problems),
    }
    if (confusion := summary.confusion) is not None:
        found["classes"] = [
            {"id": i, "name": classes.name(i), "iou": counts.iou, **asdict(counts)}
            for i, counts in confusion.by_class.items()
        ]
        found["confusion"] = {"ids": confusion.ids, "matrix": confusion.matrix.tolist()}
    found["samples"] = [{"name": row.name, "scores": dict(row)} for row in summary.samples]
    return found


def _differences(comparison: Comparison) -> Document:
    return {
        "difference": comparison.difference,
        "difference_interval": comparison.intervals,
        "difference_counts": comparison.counts,
    }


def score_document(result: Result) -> Document:
    """The first model at the top, with the second as `compare`; and every model under `models`."""
    found: Document = {
        "version": __version__,
        "settings": used_settings(result),
        "reading": result.reading,
        "taken": result.taken,
        "subject": result.subject,
        "unit": result.unit,
        "total": result.total,
        "edited": result.edited,
        **_summary(result, result.classes),
    }
    if result.compared is not None:
        second = result.comparisons[result.compared.model]
        found |= {"compare": dict(second.model), **_differences(second)}
        for sample in found["samples"]:
            if pair := second.pairs.get(sample["name"]):
                sample["compare"] = dict(pair[1])
                sample["difference"] = _sample_difference(second, sample["name"])
    found["models"] = []
    for name, summary in result.models.items():
        model = {"name": name, "threshold": summary.threshold, **_summary(summary, result.classes)}
        if comparison := result.comparisons.get(name):
            model |= {"baseline": comparison.baseline.model, **_differences(comparison)}
        found["models"].append(model)
    return found


def _score_rows(result: Result, models_in_columns: bool) -> list[Document]:
    """A row for each sample and model; or for each sample, with the second model beside."""
    shared = used_settings(result) | {"version": __version__, "reading": result.reading}
    of_samples = {n for own in result.models.values() for row in own.samples for n in row.notices}
    of_the_set = [n for n in result.notices if not any(map(n.endswith, of_samples))]
    del shared["model_thresholds"]
    if result.edited:
        shared["edited"] = True
    rows: list[Document] = []
    for summary in list(result.models.values())[: 1 if models_in_columns else None]:
        for sample in summary.samples:
            row = {"name": sample.name, **sample}
            if models_in_columns:
                row |= _second_model_cells(result, sample.name)
            own = {"threshold": summary.threshold, "pixel_size": sample.pixel_size}
            notices = [*of_the_set, *sample.notices]
            if models_in_columns:
                notices += _second_model_notices(result, sample.name)
            notes = {"notices": as_flags(" ".join(dict.fromkeys(notices)))}
            rows.append(row | {"model": summary.model} | shared | own | notes)
    for problem in result.problems:
        cells = {"name": problem.name, "model": problem.model, "problem": as_flags(problem.message)}
        rows.append(cells)
    return rows


def _second_model_cells(result: Result, sample: str) -> Document:
    [comparison] = result.comparisons.values()
    cells: Document = {}
    if pair := comparison.pairs.get(sample):
        cells |= {f"{name}_compare": value for name, value in pair[1].items()}
    for name, value in _sample_difference(comparison, sample).items():
        cells[f"{name}_difference"] = value
    return cells | {"model_compare": comparison.model.model}


def _second_model_notices(result: Result, sample: str) -> list[str]:
    [(model, comparison)] = result.comparisons.items()
    first, second = comparison.pairs.get(sample, (result, result))
    return [f"{model}: {notice}" for notice in second.notices if notice not in first.notices]


def write_scores(path: Path, result: Result, has_named_models: bool) -> None:
    """In a CSV, a lone `compare` has columns beside the first model's; other models have rows."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        write_text(path, to_json(score_document(result)))
    elif suffix == ".csv":
        write_csv(path, _score_rows(result, len(result.models) == 2 and not has_named_models))
    else:
        write_text(path, paper_table(result, is_tex=suffix == ".tex"))


def _swept_settings(sweep: Sweep) -> Document:
    return {
        name: value for name, value in asdict(sweep.settings).items() if "threshold" not in name
    }


def _curves(own: ModelSweep) -> Document:
    return {
        "scored": own.scored,
        "best": {n: b and {"threshold": b[0], "value": b[1]} for n, b in own.best.items()},
        "points": [
            {
                "threshold": threshold,
                "scores": dict(point),
                "counts": point.counts,
                "undefined": point.reasons,
                "notices": [as_flags(notice) for notice in point.notices],
            }
            for threshold, point in own.points.items()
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
        **_remarks(sweep.notices, sweep.problems),
        "models": [{"name": name, **_curves(own)} for name, own in sweep.models.items()],
    }


def write_sweep(path: Path, sweep: Sweep) -> None:
    if path.suffix.lower() == ".json":
        write_text(path, to_json(sweep_document(sweep)))
        return
    shared = _swept_settings(sweep) | {"version": __version__, "reading": sweep.reading}
    rows = [
        {"threshold": threshold, **point, "model": model, **shared}
        | {"scored": own.scored, "total": sweep.total}
        | {"notices": as_flags(" ".join(sweep.encoding_notices + point.notices))}
        for model, own in sweep.models.items()
        for threshold, point in own.points.items()
    ]
    write_csv(path, rows)
