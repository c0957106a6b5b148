"""Results as JSON documents, CSV rows and tables for papers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from inspector.core.metric import format_change, format_value
from inspector.core.settings import Settings
from inspector.core.version import __version__
from inspector.evaluation.comparison import RESAMPLES, intervals
from inspector.evaluation.summary import Result, SampleResult
from inspector.evaluation.sweep import Sweep
from inspector.files.inputs import Inputs
from inspector.files.writing import to_json, write_csv, write_text
from inspector.scores import METRICS, SCORES
from inspector.scores.measuring import Scores

SCORE_FORMATS = (".csv", ".json", ".md", ".tex")


def label(name: str, settings: Settings) -> str:
    """A score's label, with the protocol where the number depends on it."""
    value = METRICS[name]
    return f"{value.label} ({title})" if (title := value.protocol(settings)) else value.label


def used_settings(result: Result) -> dict[str, Any]:
    """The settings, with what was left to the data filled in."""
    sizes = {row.pixel_size for row in result.samples}
    size = sizes.pop() if len(sizes) == 1 else None
    pixel_size = size[0] if size and size[0] == size[1] else size
    return asdict(result.settings) | {"focus_class": result.focus_class, "pixel_size": pixel_size}


def _comparison(first: Scores, second: Scores | None) -> dict[str, Any]:
    if second is None:
        return {}
    return {"compare": dict(second), "difference": {n: second[n] - first[n] for n in first}}


def document(result: Result) -> dict[str, Any]:
    found: dict[str, Any] = {
        "version": __version__,
        "settings": used_settings(result),
        "reading": result.reading,
        "summary": dict(result),
        **_comparison(result, result.compared),
        **({"difference_interval": intervals(result)} if result.compared else {}),
        "undefined": result.reasons,
        "scored": len(result.samples),
        "total": result.total,
        "counts": result.counts,
        "edited": result.edited,
        "notices": result.notices,
        "problems": [asdict(problem) for problem in result.problems],
    }
    if (confusion := result.confusion) is not None:
        found["classes"] = [
            {"id": i, "name": result.classes.name(i), "iou": counts.iou, **asdict(counts)}
            for i, counts in confusion.by_class.items()
        ]
        found["confusion"] = {"ids": confusion.ids, "matrix": confusion.matrix.tolist()}
    found["samples"] = [
        {"name": row.name, "scores": dict(row), **_comparison(row, row.compared)}
        for row in result.samples
    ]
    return found


def _row(row: SampleResult) -> dict[str, Any]:
    cells: dict[str, Any] = {"name": row.name, **row}
    for what, values in _comparison(row, row.compared).items():
        cells |= {f"{name}_{what}": value for name, value in values.items()}
    return cells


def model_names(inputs: Inputs) -> list[str]:
    """The last part of each prediction's path that tells the two apart."""
    paths = [
        inputs.prediction,
        *[inputs.compare] * (inputs.compare is not None or bool(inputs.pairs)),
    ]
    parts = [
        [p for p in s.parts if "*" not in p][::-1] if isinstance(s, Path) else [] for s in paths
    ]
    distinct = (list(names) for names in zip(*parts, strict=False) if len(set(names)) == len(names))
    return next(distinct, ["prediction", "compare"])


def write_scores(path: Path, result: Result, models: Sequence[str]) -> None:
    suffix = path.suffix.lower()
    if suffix == ".json":
        write_text(path, to_json(document(result)))
    elif suffix == ".csv":
        shared = used_settings(result) | {"version": __version__}
        shared |= {"edited": True} if result.edited else {}
        rows = [_row(row) | shared | {"pixel_size": row.pixel_size} for row in result.samples]
        rows += [{"name": problem.name, "problem": problem.message} for problem in result.problems]
        write_csv(path, rows)
    else:
        write_text(path, _paper_table(result, models, suffix == ".tex"))


def paper_names(names: Iterable[str]) -> list[str]:
    """The scores that were asked for; of a whole card, those that papers print."""
    names = list(names)
    printed = {"miou", "dice", "topo_precision", "topo_recall", "betti0_error", "betti1_error"}
    minor = {
        value.name
        for score in SCORES.values()
        if all(value.name in names for value in score.metrics)
        for value in score.metrics[1:]
    }
    return [name for name in names if name not in minor - printed]


def _paper_table(result: Result, models: Sequence[str], is_tex: bool) -> str:
    names, settings = paper_names(result), result.settings
    rows = [["Model", *(label(name, settings) for name in names)]]
    focus = f"Two-class scores are of {result.classes.name(result.focus_class)}. " * (
        len(result.classes.ids) > 2
    )
    for model, numbers in zip(models, (result, result.compared), strict=False):
        rows += [[model, *(format_value(numbers[name]) for name in names)]] if numbers else []
    note = focus.replace("\n", " ") + (
        f"{len(result.samples)} of {result.total} samples; threshold {settings.threshold:g}, "
        f"radius {settings.radius} px, tolerance {settings.tolerance} px; "
        f"segmentation-inspector {__version__}."
    )
    if result.compared:
        rows.append(["Difference", *(format_change(result.compared[n] - result[n]) for n in names)])
        if settings.compare_threshold is not None:
            note += f" The second model's threshold is {settings.compare_threshold:g}."
        if ranges := intervals(result):
            spans = (" to ".join(map(format_change, ranges.get(name, ()))) for name in names)
            rows.append(["95 % interval", *spans])
            note += f" Intervals: paired bootstrap over the samples, {RESAMPLES} resamples."
    fewer = [
        f"{METRICS[n].label} {result.counts[n]}"
        for n in names
        if result.counts[n] < len(result.samples)
    ]
    note += f" Samples with a value: {', '.join(fewer)}." * bool(fewer) + " Edited." * result.edited
    if not is_tex:
        lines = [
            " | ".join(re.sub(r"([\\|*_`<>\[\]])", r"\\\1", cell) for cell in row) for row in rows
        ]
        lines.insert(1, " | ".join(["---"] + ["---:"] * len(names)))
        return "".join(f"| {line} |\n" for line in lines) + f"\n{note}\n"
    head, *body = (" & ".join(map(_tex, row)) + r" \\" for row in rows)
    lines = [rf"\begin{{tabular}}{{l{'r' * len(names)}}}", r"\hline", head, r"\hline", *body]
    return "\n".join([f"% {note}", *lines, r"\hline", r"\end{tabular}", ""])


def _tex(text: str) -> str:
    words = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
    words |= {"<": "textless", ">": "textgreater", "|": "textbar"}
    table = {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"\\{word}{{}}" for c, word in words.items()}
    table |= {"−": "$-$", "±": r"$\pm$", "→": r"$\to$", "[": "{[}", "*": "{*}"}
    return text.translate(str.maketrans(table))


def sweep_document(sweep: Sweep) -> dict[str, Any]:
    return {
        "version": __version__,
        "settings": {k: v for k, v in asdict(sweep.settings).items() if k != "threshold"},
        "scored": sweep.scored,
        "total": sweep.total,
        "best": {n: b and {"threshold": b[0], "value": b[1]} for n, b in sweep.best.items()},
        "points": [{"threshold": t, "scores": dict(scores)} for t, scores in sweep.points.items()],
        "problems": [asdict(problem) for problem in sweep.problems],
    }


def write_sweep(path: Path, sweep: Sweep) -> None:
    content = sweep_document(sweep)
    if path.suffix.lower() == ".json":
        write_text(path, to_json(content))
    else:
        shared = content["settings"] | {"version": __version__}
        write_csv(
            path, [{"threshold": t, **scores, **shared} for t, scores in sweep.points.items()]
        )
