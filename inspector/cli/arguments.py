"""The flags. Most come from the declared options, which also check their values."""

import argparse
from pathlib import Path
from typing import Any

from inspector.core.options import flag, options_of
from inspector.core.version import __version__

_COMMANDS = {
    "view": "Open the window; with no data, on the demo. This is the default.",
    "score": "Print the scores of a sample or a data set.",
    "sweep": "Score at many thresholds, and find the best for each score.",
    "render": "Write figures, with no display.",
}


def _add_declared(parser: argparse.ArgumentParser, title: str, declared: Any) -> None:
    group = parser.add_argument_group(title)
    for name, option in options_of(declared).items():
        default = getattr(declared, name)
        help = option.help + f" Default: {default}{f' {option.unit}'.rstrip()}." * (
            default is not None and option.words != 0
        )
        if option.words == 0:
            group.add_argument(flag(name), action="store_true", default=None, help=help)
            continue
        value = "|".join(option.choices) or (
            "PATH" if option.is_path else "N" if option.limits or option.words else "TEXT"
        )
        group.add_argument(flag(name), nargs=option.words, metavar=value, help=help)


def _add_options(command: str, parser: argparse.ArgumentParser) -> None:
    from inspector.core.settings import Settings
    from inspector.diagnosis.failures import KINDS
    from inspector.evaluation.sweep import DEFAULT_STEP
    from inspector.export.figure_options import FigureOptions
    from inspector.files.inputs import Inputs
    from inspector.scores import METRICS
    from inspector.session.startup import ViewOptions

    add = parser.add_argument
    add("source", nargs="?", help="A folder whose parts have the usual names, or a review file.")
    if command in ("score", "sweep"):
        add(
            "--scores",
            metavar="NAMES",
            help=f"With commas between: {', '.join(METRICS)}; or pixels, topo, default, all.",
        )
        add("--json", action="store_true", dest="as_json", help="Print only JSON.")
    if command == "score":
        add(
            "--output",
            type=Path,
            metavar="PATH",
            help="A .csv or .json with a row for each sample, or a .md or .tex table.",
        )
        add(
            "--failures",
            type=Path,
            metavar="PATH",
            help="A .geojson or .csv of every sample's failures.",
        )
        add(
            "--failure-kind",
            choices=KINDS,
            default=KINDS[0],
            help="Along centrelines, or error regions.",
        )
    if command == "sweep":
        add(
            "--step",
            type=float,
            default=DEFAULT_STEP,
            metavar="N",
            help=f"Between thresholds. Default: {DEFAULT_STEP}.",
        )
        add(
            "--output",
            type=Path,
            metavar="PATH",
            help="A .csv or .json with a row for each threshold.",
        )
        add("--plot", type=Path, metavar="PATH", help="A .png, .svg or .pdf of the curves.")
    if command == "render":
        add(
            "--output",
            type=Path,
            required=True,
            metavar="PATH",
            help="A .png, .svg or .pdf; or a .gif or .webp of a sweep.",
        )
        add(
            "--worst", type=int, metavar="N", help="Write this many of the worst samples, numbered."
        )
        add(
            "--by",
            default="apls",
            metavar="SCORE",
            help="The score that ranks them. Default: apls.",
        )
    if command != "view":
        add("--jobs", type=int, metavar="N", help="Processes to use. Default: one for each core.")
    _add_declared(parser, "files", Inputs)
    _add_declared(parser, "settings", Settings)
    if command in ("view", "render"):
        _add_declared(parser, "what to show", ViewOptions)
    if command == "render":
        _add_declared(parser, "figure", FigureOptions)


def parse(arguments: list[str]) -> tuple[str, dict[str, Any]]:
    parser = argparse.ArgumentParser(
        "inspector",
        description="See why a segmentation scores what it does.",
        epilog="Example: inspector score --truth labels/ --prediction predictions/",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    if not arguments or arguments[0] not in (*_COMMANDS, "-h", "--help", "--version"):
        is_typo = (
            arguments
            and not arguments[0].startswith("-")
            and arguments[0].isalpha()
            and not Path(arguments[0]).exists()
        )
        arguments = arguments if is_typo else ["view", *arguments]
    for name, help in _COMMANDS.items():
        command = commands.add_parser(
            name, help=help, description=help, usage=f"inspector {name} [FOLDER] [options]"
        )
        # Only the chosen command's options are built, as that loads the libraries.
        if name == arguments[0]:
            _add_options(name, command)
    options = vars(parser.parse_args(arguments))
    return options.pop("command"), options
