"""Results as text for a terminal."""

from collections.abc import Sequence

from inspector.core.metric import format_change, format_value
from inspector.evaluation.comparison import intervals
from inspector.evaluation.summary import Result
from inspector.evaluation.sweep import Sweep
from inspector.export.scores import model_names, paper_names, used_settings
from inspector.files.inputs import Inputs
from inspector.scores import METRICS


def printable(text: str) -> str:
    """A name from a file must not move the cursor or recolour the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def _table(rows: Sequence[Sequence[str]], has_notes: bool = False) -> str:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    left = {0, len(widths) - 1} if has_notes else {0}
    lines = (
        "  ".join(
            c.ljust(w) if i in left else c.rjust(w)
            for i, (c, w) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def score_text(result: Result, inputs: Inputs) -> str:
    second, ranges, scored = result.compared, intervals(result), len(result.samples)
    head = ["score", *([*model_names(inputs), "change"] if second else ["value"])]
    rows = [[*head, *["95 % interval"] * bool(ranges), ""]]
    for name, value in result.items():
        cells = [name, format_value(value)]
        cells += [format_value(second[name]), format_change(second[name] - value)] if second else []
        cells += [" to ".join(map(format_change, ranges.get(name, ())))] * bool(ranges)
        fewer = f"{result.counts[name]} of {scored} samples" * (0 < result.counts[name] < scored)
        notes = (
            METRICS[name].protocol(result.settings),
            fewer,
            METRICS[name].above_one * (value > 1),
            result.reasons.get(name, ""),
        )
        rows.append([*cells, "; ".join(filter(None, notes))])
    used = used_settings(result)
    size = used["pixel_size"]
    size = (
        "varies"
        if size is None
        else " × ".join(f"{n:.4g}" for n in (size if isinstance(size, tuple) else [size])) + " m"
    )
    is_assumed = result.settings.pixel_size is None and used["pixel_size"] == 1
    used |= {
        "focus_class": result.classes.names.get(result.focus_class, result.focus_class),
        "pixel_size": size + " (assumed)" * is_assumed,
    }
    shown = (
        "threshold",
        "compare_threshold",
        "radius",
        "tolerance",
        "pixel_size",
        "focus_class",
        "mean_over",
    )
    settings = " · ".join(
        f"{name.replace('_', ' ')} {used[name]}" for name in shown if used[name] is not None
    )
    parts = [
        f"{result.reading}\n{settings}\n{scored} of {result.total} samples",
        _table(rows, has_notes=True),
    ]
    if (confusion := result.confusion) is not None and len(confusion.by_class) > 2:
        classes = [["class", "IoU", "Dice", "precision", "recall", "truth pixels"]]
        for i, c in confusion.by_class.items():
            classes.append(
                [
                    result.classes.name(i),
                    *map(format_value, (c.iou, c.dice, c.precision, c.recall, c.tp + c.fn)),
                ]
            )
        parts.append(_table(classes))
    notices = [
        *result.notices[:10],
        *[f"{len(result.notices) - 10} more notices are in --json."] * (len(result.notices) > 10),
    ]
    return printable(
        "\n\n".join(filter(None, [*parts, "\n".join(f"Note: {notice}" for notice in notices)]))
    )


def sweep_text(sweep: Sweep) -> str:
    names = paper_names(sweep.names)
    rows = [["threshold", *names]]
    rows += [
        [f"{t:g}", *(format_value(numbers[n]) for n in names)]
        for t, numbers in sweep.points.items()
    ]
    best = [["score", "best", "at threshold", ""]]
    for name in names:
        if peak := sweep.best.get(name):
            best.append(
                [
                    name,
                    format_value(peak[1]),
                    f"{peak[0]:g}",
                    METRICS[name].protocol(sweep.settings),
                ]
            )
    count = f"{sweep.scored} of {sweep.total} samples"
    return "\n\n".join([_table(rows), _table(best, has_notes=True), count])
