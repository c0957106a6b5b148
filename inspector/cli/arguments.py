"""The flags. Most come from the declared options, which also check their values."""

import argparse
import re
from collections.abc import Container
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from inspector.core.options import flag, options_of
from inspector.core.version import __version__

_COMMANDS = {
    "view": "Open the window; with no data, on the demo. This is the default.",
    "score": "Print the scores of a sample or a data set.",
    "sweep": "Score at many thresholds, and find the best for each score.",
    "render": "Write figures, with no display.",
    "review": "List, export and merge the review of some labels, and save them corrected.",
}


class _Once(argparse.Action):
    """argparse would keep the last of several values, and say nothing."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: Any, values: Any, given: str | None = None
    ) -> None:
        if getattr(namespace, self.dest) not in (None, values):
            advice = ""
            if self.dest == "prediction":
                advice = " For further models, use --compare PATH or --model NAME=PATH."
            parser.exit(2, f"inspector: {given} is given twice, and takes one value.{advice}\n")
        setattr(namespace, self.dest, values)


def _add_declared(
    parser: argparse.ArgumentParser, title: str, declared: Any, wanted: Container[str]
) -> None:
    options = {name: option for name, option in options_of(declared).items() if name in wanted}
    group = parser.add_argument_group(title)
    for name, option in options.items():
        help = option.help_with(getattr(declared, name)).replace("%", "%%")
        if option.is_switch:
            group.add_argument(flag(name), action="store_true", default=None, help=help)
            continue
        group.add_argument(
            flag(name),
            dest=name,
            action="append" if option.repeats else _Once,
            nargs=option.words,
            metavar=option.placeholder or ("PATH" if option.is_path else "TEXT"),
            help=f"{help} May be repeated." if option.repeats else help,
        )


def _add_own(command: str, parser: argparse.ArgumentParser) -> None:
    from inspector.diagnosis.failures import KINDS
    from inspector.evaluation.sweep import DEFAULT_STEP
    from inspector.scores.registry import METRICS

    def add(name: str, value: str, help: str, action: Any = _Once, **more: Any) -> None:
        parser.add_argument(name, metavar=value, help=help, action=action, **more)

    def add_files(name: str, help: str) -> None:
        add(name, "PATH", f"{help} May be repeated.", "append", type=Path)

    def add_switch(name: str, help: str) -> None:
        parser.add_argument(name, action="store_true", help=help)

    parser.add_argument(
        "source", nargs="?", help="A folder whose parts have the usual names, or a review file."
    )
    if command in ("score", "sweep"):
        names = f"With commas between: {', '.join(METRICS)}; or pixels, topo, default, all."
        add("--scores", "NAMES", names, "append")
        parser.add_argument("--json", action="store_true", dest="as_json", help="Print only JSON.")
    if command == "score":
        add_files(
            "--output", "A .csv or .json of the samples, a .md or .tex table, an .html report."
        )
        add_files("--plot", "A .png, .svg or .pdf of the ROC and precision-recall curves.")
        add("--tune-for", "SCORE", "With --threshold best: the score to tune for. Default: dice.")
        add("--tune-ids", "PATH", "With --threshold best: a list of other samples to tune on.")
        add(
            "--baseline",
            "NAME",
            "The model that the others are tested against. Default: the first.",
        )
        add_switch("--each-class", "Also give the scores for each class.")
        add_switch("--estimate", "Estimate APLS, with its margin, where the exact value is slow.")
        add_switch("--sd", "In a table: the mean and standard deviation over the samples.")
        add_files("--failures", "A .geojson or .csv of every sample's failures.")
        add(
            "--failure-kind", "|".join(KINDS), "Along centrelines, or error regions.", choices=KINDS
        )
        add_switch("--corrected", "Apply the corrections that the labels' review has.")
    if command == "review":
        add_files("--merge", "Another review of the same labels, to add to this one.")
        add_files("--output", "A .csv or .geojson of the places, or a .html page with pictures.")
        add("--save-labels", "FOLDER", "Write the whole set's labels there, corrected.", type=Path)
        add_switch("--only-corrected", "Write only the labels that have corrections.")
        add_switch("--replace", "Replace other files of the same names in that folder.")
    if command == "sweep":
        add("--step", "N", f"Between thresholds. Default: {DEFAULT_STEP}.")
        add_files("--output", "A .csv or .json with a row for each threshold.")
        add_files("--plot", "A .png, .svg or .pdf of the curves.")
    if command == "render":
        add(
            "--output",
            "PATH",
            "A .png, .svg or .pdf; or a .gif or .webp of a sweep.",
            required=True,
        )
        add("--worst", "N", "Write this many of the worst samples, numbered.")
        add("--by", "SCORE", "The score that ranks them. Default: apls.")
    if command != "view":
        add("--jobs", "N", "Processes to use. Default: one for each core.", type=int)
    parser.add_argument(
        "--verbose", action="store_true", help="Log how the files are read, and what workers do."
    )


def _add_options(command: str, parser: argparse.ArgumentParser) -> None:
    from inspector.api import keywords
    from inspector.api.declaring import DECLARATIONS

    wanted = {
        "view": keywords.ViewKeywords,
        "score": keywords.ScoreKeywords,
        "sweep": keywords.SweepKeywords,
        "review": keywords.ScoreKeywords,
        "render": keywords.RenderKeywords,
    }[command].__annotations__
    _add_own(command, parser)
    for title, declared in zip(
        ("files", "settings", "what to show", "figure"), DECLARATIONS, strict=True
    ):
        _add_declared(parser, title, declared, wanted)


def _with_command(arguments: list[str]) -> list[str]:
    """With none it is `view`, unless the first word looks like a mistyped one."""
    first = arguments[0] if arguments else ""
    is_typo = first.isalpha() and not Path(first).exists()
    if first in (*_COMMANDS, "-h", "--help", "--version") or is_typo:
        return arguments
    return ["view", *arguments]


def parse(arguments: list[str]) -> tuple[str, dict[str, Any]]:
    parser = argparse.ArgumentParser(
        "inspector",
        description="See why a segmentation scores what it does.",
        epilog="Example: inspector score --truth labels/ --prediction predictions/",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    arguments = _with_command(arguments)
    for name, help in _COMMANDS.items():
        command = commands.add_parser(
            name, help=help, description=help, usage=f"inspector {name} [FOLDER] [options]"
        )
        # Only the chosen command's options are built, as that loads the libraries.
        if name == arguments[0]:
            _add_options(name, command)
    parsed, unknown = parser.parse_known_args(arguments)
    if unknown:
        flags = re.findall(r"--[a-z-]+", commands.choices[arguments[0]].format_help())
        close = get_close_matches(unknown[0], flags, n=1, cutoff=0.75)
        advice = f"; did you mean {close[0]}?" if close else "."
        parser.exit(2, f"inspector: {arguments[0]} does not take {' '.join(unknown)}{advice}\n")
    options = vars(parsed)
    return options.pop("command"), options
