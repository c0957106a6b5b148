"""A result as a Markdown or LaTeX table, with a row for each model."""

import re

from inspector.core.metric import format_change, format_value
from inspector.core.options import as_flags
from inspector.core.version import __version__
from inspector.core.words import without_folders
from inspector.evaluation.comparison import RESAMPLES
from inspector.evaluation.result import Result
from inspector.scores.registry import METRICS, main_names


def paper_table(result: Result, is_tex: bool) -> str:
    names = main_names(result)
    rows = [["Model", *(METRICS[name].title(result.settings) for name in names)]]
    for model, summary in result.models.items():
        rows.append([model, *(format_value(summary[name]) for name in names)])
    for model, comparison in result.comparisons.items():
        title = "Difference" if len(result.models) == 2 else f"{model} − {result.model}"
        rows.append([title, *(format_change(comparison.difference[name]) for name in names)])
        if comparison.intervals:
            spans = (format_interval(comparison.intervals.get(name)) for name in names)
            rows.append(["95 % interval", *spans])
    caption = " ".join(" ".join(_caption(result, names)).split())
    return _latex(rows, caption) if is_tex else _markdown(rows, caption)


def format_interval(interval: tuple[float, float] | None) -> str:
    return " to ".join(map(format_change, interval or ()))


def _caption(result: Result, names: list[str]) -> list[str]:
    settings = result.settings
    sentences = []
    if len(result.classes.ids) > 2:
        sentences.append(f"Two-class scores are of {result.classes.name(result.focus_class)}.")
    sentences.append(
        f"{len(result.samples)} of {result.total} samples; threshold {result.threshold:g}, "
        f"radius {settings.radius} px, tolerance {settings.tolerance} px; "
        f"segmentation-inspector {__version__}."
    )
    for model, summary in result.models.items():
        if summary.threshold != result.threshold:
            sentences.append(f"The threshold of {model} is {summary.threshold:g}.")
        if len(summary.samples) != len(result.samples):
            sentences.append(f"{model} has {len(summary.samples)} samples.")
        if fewer := _fewer(summary.counts, names, len(summary.samples)):
            whose = f" for {model}" if result.comparisons else ""
            sentences.append(f"Samples with a value{whose}: {fewer}.")
    for model, comparison in result.comparisons.items():
        if fewer := _fewer(comparison.counts, names, len(result.samples)):
            sentences.append(f"Samples in the difference of {model}: {fewer}.")
    if any(comparison.intervals for comparison in result.comparisons.values()):
        sentences.append(f"Intervals: paired bootstrap over the samples, {RESAMPLES} resamples.")
    sentences.append(settings.post_processing)
    if result.edited:
        sentences.append("Edited.")
    sentences.append(f"Read as {result.reading}.")
    sentences += [without_folders(as_flags(notice)) for notice in result.notices]
    return sentences


def _fewer(counts: dict[str, int], names: list[str], usual: int) -> str:
    return ", ".join(f"{METRICS[n].label} {counts[n]}" for n in names if counts[n] < usual)


def _markdown(rows: list[list[str]], caption: str) -> str:
    lines = [" | ".join(map(_markdown_text, row)) for row in rows]
    lines.insert(1, " | ".join(["---"] + ["---:"] * (len(rows[0]) - 1)))
    return "".join(f"| {line} |\n" for line in lines) + f"\n{_markdown_text(caption)}\n"


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\|*_`<>\[\]])", r"\\\1", text)


def _latex(rows: list[list[str]], caption: str) -> str:
    head, *body = (" & ".join(map(_tex, row)) + r" \\" for row in rows)
    columns = "l" + "r" * (len(rows[0]) - 1)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body]
    return "\n".join([f"% {caption.replace(' · ', '; ')}", *lines, r"\hline", r"\end{tabular}", ""])


def _tex(text: str) -> str:
    words = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"}
    words |= {"<": "textless", ">": "textgreater", "|": "textbar"}
    table = {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"\\{word}{{}}" for c, word in words.items()}
    table |= {"−": "$-$", "±": r"$\pm$", "→": r"$\to$", "[": "{[}", "*": "{*}"}
    return text.translate(str.maketrans(table))
