"""Each command calls its function of the API, and prints what that returns."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import inspector
from inspector.cli import process
from inspector.cli.tables import problem_lines, review_text, score_text, sweep_text
from inspector.cli.terminal import print_result, printable
from inspector.cli.workers import progress_bar, workers
from inspector.core.errors import AmbiguousInput, InputError, NoticeWarning, NotScoredWarning
from inspector.export.documents import question_document, sweep_document
from inspector.export.places import FEATURE_FORMATS
from inspector.export.targets import check_distinct
from inspector.files.discovery.pairing import Problem
from inspector.files.writing import check_output, to_json


def run(command: str, options: dict[str, Any]) -> int:
    """Returns the exit code."""
    commands: dict[str, Callable[..., str]] = {
        "score": _score,
        "sweep": _sweep,
        "render": _render,
        "review": _review,
    }
    executor = partial(workers, options.pop("jobs"))
    try:
        with warnings.catch_warnings(record=True) as caught, progress_bar() as progress:
            warnings.simplefilter("always", NotScoredWarning)
            # The tables of scores show their notices themselves.
            warnings.simplefilter(
                "always" if command in ("render", "review") else "ignore", NoticeWarning
            )
            text = commands[command](executor=executor, progress=progress, **options)
    except AmbiguousInput as question:
        if options.get("as_json"):
            print_result(to_json(question_document(question)).rstrip())
        raise
    print_result(text)
    problems: dict[Problem, None] = {}
    for warning in caught:
        if isinstance(warning.message, NotScoredWarning):
            problems |= dict.fromkeys(warning.message.problems)
        elif isinstance(warning.message, NoticeWarning):
            print(printable(f"inspector: note: {warning.message}"), file=sys.stderr)
        else:
            warnings.showwarning(
                warning.message, warning.category, warning.filename, warning.lineno
            )
    for line in problem_lines(list(problems)):
        print(printable(f"inspector: not scored: {line}"), file=sys.stderr)
    return 1 if problems else 0


def _score(
    scores: list[str] | None,
    as_json: bool,
    output: list[Path] | None,
    failures: list[Path] | None,
    failure_kind: Any,
    corrected: bool,
    plot: list[Path] | None,
    **options: Any,
) -> str:
    if failure_kind and not failures:
        raise InputError("`failure_kind` needs `failures`, the file to list them in.")
    if failures and corrected:
        raise InputError("`failures` are of the labels as they are; save the corrected ones first.")
    for path in failures or ():
        check_output(path, FEATURE_FORMATS)
    check_distinct([*(output or ()), *(failures or ()), *(plot or ())])
    process.prepare_for_figures()
    evaluation_options = {
        name: options.pop(name)
        for name in ("tune_for", "tune_ids", "baseline", "each_class", "sd", "estimate")
    }
    result = inspector.evaluate(
        scores=scores,
        output=output,
        plot=plot,
        corrected=corrected,
        **evaluation_options,
        **options,
    )
    text = result.to_json().rstrip() if as_json else score_text(result)
    if failures:
        if result.tuning:
            options |= {"threshold": None, "model_thresholds": result.settings.model_thresholds}
        try:
            inspector.failures(kind=failure_kind or "auto", output=failures, **options)
        except KeyboardInterrupt:
            print_result(text)  # The scores are finished, and may have taken long.
            raise
    return text


def _sweep(as_json: bool, **options: Any) -> str:
    process.prepare_for_figures()
    result = inspector.sweep(**options)
    return to_json(sweep_document(result)).rstrip() if as_json else sweep_text(result)


def _review(**options: Any) -> str:
    return review_text(inspector.review(**options))


def _render(**options: Any) -> str:
    process.prepare_for_figures()
    return "\n".join(map(str, inspector.render(**options)))
