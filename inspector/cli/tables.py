"""Results as text for a terminal."""

from collections.abc import Container, Sequence

from inspector.api.reviews import ReviewResult
from inspector.cli.terminal import printable
from inspector.core.metric import LENGTH, format_change, format_interval, format_value
from inspector.core.settings import BEST_CLASS, threshold_text
from inspector.core.words import first_few, plural
from inspector.diagnosis.losses import main_fault, split
from inspector.evaluation.comparison import Comparison
from inspector.evaluation.result import Result
from inspector.evaluation.sweep import Sweep
from inspector.files.discovery.pairing import Problem
from inspector.scores.registry import METRICS, SCORES, main_names

_LOSS_TITLES = {"apls": "APLS lost as", "errors": "wrong pixels"}
_MOST_NOTICES = 10
# More problems than this of one cause make one line.
_MOST_ALIKE = 5
_MOST_PROBLEMS = 20


def _table(rows: Sequence[Sequence[str]], text_columns: Container[int] = (0,)) -> str:
    """Numbers are set right. `text_columns` may count from the end."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for i, (cell, width) in enumerate(zip(row, widths, strict=True)):
            is_text = i in text_columns or i - len(row) in text_columns
            cells.append(cell.ljust(width) if is_text else cell.rjust(width))
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def _with_notices(parts: list[str], notices: Sequence[str]) -> str:
    lines = [f"Note: {notice}" for notice in notices[:_MOST_NOTICES]]
    if len(notices) > _MOST_NOTICES:
        lines.append(f"{len(notices) - _MOST_NOTICES} more notices are in --json.")
    return printable("\n\n".join(filter(None, [*parts, "\n".join(lines)])))


def problem_lines(problems: Sequence[Problem]) -> list[str]:
    alike: dict[tuple[str, str], list[str]] = {}
    for problem in problems:
        alike.setdefault((problem.cause, problem.model), []).append(problem.message)
    lines = []
    for (cause, _), messages in alike.items():
        if cause and len(messages) > _MOST_ALIKE:
            lines.append(f"{len(messages):,} have {cause} (--json lists them). One: {messages[0]}")
        else:
            lines += messages
    if len(lines) > _MOST_PROBLEMS:
        lines[_MOST_PROBLEMS:] = [f"{len(lines) - _MOST_PROBLEMS:,} more; --json lists them."]
    return lines


def _reading(result: Result | Sweep) -> str:
    taken = " · ".join(f"{role.replace('_', ' ')} from {at}" for role, at in result.taken.items())
    return "\n".join(filter(None, [taken, result.reading]))


def score_text(result: Result) -> str:
    parts = [_heading(result), _scores(result)]
    if len(result.models) > 2:
        parts += [_comparison(comparison) for comparison in result.comparisons.values()]
    parts += [_classes(result), _each_class(result), _losses(result)]
    return _with_notices(parts, result.notices)


def _heading(result: Result) -> str:
    used = result.used_settings
    size = used["pixel_size"]
    if size is None:
        size_text = "varies"
    else:
        sides = size if isinstance(size, tuple) else [size]
        size_text = " × ".join(f"{side:.4g}" for side in sides) + " m"
    if result.unit == "px":
        size_text = "unknown"
    thresholds = threshold_text(result.threshold)
    if len({summary.threshold for summary in result.models.values()}) > 1:
        thresholds = ", ".join(
            f"{threshold_text(summary.threshold)} for {name}"
            for name, summary in result.models.items()
            if summary.is_soft
        )
    settings = [
        thresholds if thresholds == BEST_CLASS else f"threshold {thresholds}",
        f"radius {used['radius']}",
        f"tolerance {used['tolerance']}",
        f"pixel size {size_text}",
        f"focus class {result.classes.names.get(result.focus_class, result.focus_class)}",
    ]
    if any(row.has_valid_area for row in result.samples):
        settings.append("only the valid area")
    if result.settings.mean_over:
        settings.append(f"mean over {', '.join(map(str, result.settings.mean_over))}")
    counts = {
        name: f"{len(summary.samples)} of {result.total} samples"
        for name, summary in result.models.items()
    }
    count = counts[result.model]
    if len(set(counts.values())) > 1:
        count = " · ".join(f"{name}: {text}" for name, text in counts.items())
    return "\n".join(
        [
            _reading(result),
            " · ".join(settings),
            *filter(None, [result.settings.post_processing, result.tuning]),
            count,
        ]
    )


def _scores(result: Result) -> str:
    """A lone comparison stands in the same table."""
    beside = list(result.comparisons.values()) if len(result.models) == 2 else []
    head = ["score", *(result.models if result.comparisons else ["value"])]
    for comparison in beside:
        head += _change_titles(comparison)
        if comparison.baseline.model != result.model:
            head[3] = f"{comparison.model.model} − {comparison.baseline.model}"
    rows = [[*head, ""]]
    for name in _in_order(result):
        cells = [name, *(format_value(summary[name]) for summary in result.models.values())]
        protocol = METRICS[name].protocol(result.settings)
        is_assumed = protocol and result.unit == "px"
        notes = [
            f"{protocol}, 1 px as 1 m (assumed)" if is_assumed else protocol,
            result.unit if METRICS[name].unit == LENGTH else "",
            *_notes(result, name),
        ]
        for comparison in beside:
            cells += _change_cells(comparison, name)
            notes.append(_shared_samples(comparison, name))
        rows.append([*cells, "; ".join(filter(None, notes))])
    return _table(rows, text_columns=(0, -1))


def _in_order(result: Result) -> list[str]:
    """Those for the subject first. The parts of a loss that is whole have a table of their own."""
    subjects = {m.name: card.subject for card in SCORES.values() for m in card.metrics}
    apart = {
        m.name for key in _LOSS_TITLES if split(result, key) for m in SCORES[key].metrics if m.cause
    }
    names = sorted(result, key=lambda name: subjects[name] not in ("", result.subject))
    if result.classes.are_many and result.subject == "regions":
        names.sort(key=lambda name: name != "miou")
    return [name for name in names if name not in apart]


def _losses(result: Result) -> str:
    tables = []
    for key, title in _LOSS_TITLES.items():
        by_model = {name: split(summary, key) for name, summary in result.models.items()}
        first = by_model[result.model]
        if not first or (key == "apls" and result.subject == "regions" and split(result, "errors")):
            continue
        is_of_one = result.classes.are_many
        of = f" ({result.classes.name(result.focus_class)})" if is_of_one else ""
        rows = [[title + of, *(by_model if result.comparisons else [""]), ""]]
        for i, part in enumerate(first):
            cells = (
                f"{format_value(losses[i].value)} ({losses[i].share:3.0%})" if losses else ""
                for losses in by_model.values()
            )
            rows.append([f"  {part.name}", *cells, part.cause])
        tables.append(_table(rows, text_columns=(0, -1)))
    fault = "" if result.comparisons else main_fault(result, result.classes, result.subject)
    return "\n\n".join(filter(None, [*tables, fault]))


def _notes(result: Result, name: str) -> list[str]:
    by_model = {}
    for model, summary in result.models.items():
        notes = [summary.reasons.get(name, "")]
        if 0 < summary.counts[name] < len(summary.samples):
            notes.append(f"{summary.counts[name]} of {len(summary.samples)} samples")
        if summary[name] > 1:
            notes.append(METRICS[name].above_one)
        by_model[model] = "; ".join(filter(None, notes))
    if len(set(by_model.values())) == 1:
        return [by_model[result.model]]
    return [f"{model}: {note}" for model, note in by_model.items() if note]


def _change_titles(comparison: Comparison) -> list[str]:
    return ["change", "95 % interval"] if comparison.intervals else ["change"]


def _change_cells(comparison: Comparison, name: str) -> list[str]:
    cells = [format_change(comparison.difference[name])]
    if comparison.intervals:
        cells.append(format_interval(comparison.intervals.get(name)))
    return cells


def _shared_samples(comparison: Comparison, name: str) -> str:
    count = comparison.counts[name]
    if count == comparison.model.counts[name] == comparison.baseline.counts[name]:
        return ""
    return f"change over the {count} that both have"


def _comparison(comparison: Comparison) -> str:
    title = f"{comparison.model.model} − {comparison.baseline.model}"
    rows = [[title, *_change_titles(comparison), ""]]
    for name in main_names(comparison.model):
        rows.append([name, *_change_cells(comparison, name), _shared_samples(comparison, name)])
    return _table(rows, text_columns=(0, -1))


def _classes(result: Result) -> str:
    """One model's classes in full; of several, each one's IoU."""
    by_model = {name: summary.class_counts for name, summary in result.models.items()}
    ids = sorted({i for by_class in by_model.values() for i in by_class})
    if len(ids) <= 2 and not (ids and result.classes.may_overlap):
        return ""
    if result.comparisons:
        rows = [["IoU of class", *by_model]]
        for i in ids:
            ious = (
                format_value(by_class[i].iou) if i in by_class else "n/a"
                for by_class in by_model.values()
            )
            rows.append([result.classes.name(i), *ious])
        return _table(rows)
    rows = [["class", "IoU", "Dice", "precision", "recall", "truth pixels"]]
    for i, counts in by_model[result.model].items():
        values = counts.iou, counts.dice, counts.precision, counts.recall, counts.tp + counts.fn
        rows.append([result.classes.name(i), *map(format_value, values)])
    return _table(rows)


def _each_class(result: Result) -> str:
    names = main_names(next(iter(result.by_class.values()), ()))
    rows = [["class", "model", *names]]
    for class_id, class_result in result.by_class.items():
        for model, summary in class_result.models.items():
            values = (format_value(summary[name]) for name in names)
            rows.append([result.classes.name(class_id), model, *values])
    return _table(rows, text_columns=(0, 1)) if names else ""


def review_text(review: ReviewResult) -> str:
    lines = [f"Review: {review.path}" if review.path else "These labels have no review yet."]
    if not review.path and (review.corrected or review.counts.keys() - {"open"}):
        lines = ["These labels start with the review of those that they are a copy of."]
    lines += review.merged
    if review.counts:
        lines.append(
            _table(
                [
                    ["verdict", "places"],
                    *([verdict, f"{n:,}"] for verdict, n in review.counts.items()),
                ]
            )
        )
    if review.corrected:
        lines.append(f"Corrected: {first_few(review.corrected)}")
    if review.saved:
        lines.append(f"Saved {plural(len(review.saved), 'label file')}.")
    return printable("\n".join(lines))


def sweep_text(sweep: Sweep) -> str:
    names = main_names(sweep.names)
    parts = [_reading(sweep), sweep.settings.post_processing]
    for model, model_sweep in sweep.models.items():
        rows = [["threshold", *names]]
        for threshold, point in model_sweep.points.items():
            rows.append([f"{threshold:g}", *(format_value(point[name]) for name in names)])
        title = f"{model}: " if len(sweep.models) > 1 else ""
        parts.append(f"{title}{model_sweep.scored} of {sweep.total} samples\n{_table(rows)}")
    best = [["score", "model", "best", "at threshold", ""]]
    for name in names:
        for model, model_sweep in sweep.models.items():
            if peak := model_sweep.best.get(name):
                protocol = METRICS[name].protocol(sweep.settings)
                best.append([name, model, format_value(peak[1]), f"{peak[0]:g}", protocol])
    parts.append(_table(best, text_columns=(0, 1, -1)))
    return _with_notices(parts, sweep.notices)
