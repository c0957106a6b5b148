"""A view as the options of a command, and back."""

import json
import os
import re
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from inspector.analysis.frames import LAYERS, layer_names
from inspector.core.errors import InputError
from inspector.core.options import (
    choice,
    flag,
    option,
    options_of,
    parse_fields,
    switch,
    to_numbers,
)
from inspector.core.settings import Settings
from inspector.core.view import LAYOUTS, View
from inspector.files.demo import DEMO_OPTIONS
from inspector.files.inputs import Inputs, split_options
from inspector.files.layouts import find_roles
from inspector.files.review import load_choices, read_review, stored_inputs
from inspector.scores import SCORES


def _region(given: Any) -> tuple[float, ...]:
    numbers = to_numbers(given)
    if len(numbers) != 4 or not all(abs(n) < 1e7 for n in numbers) or min(numbers[2:]) <= 0:
        raise ValueError("four numbers: left, top, width and height")
    return tuple(numbers)


def _choices(given: Any) -> Any:
    try:
        return load_choices(json.loads(given))
    except (LookupError, TypeError, ValueError, AttributeError):
        raise ValueError("the JSON that Copy command writes") from None


@dataclass(frozen=True)
class ViewOptions:
    sample: str | None = option(None, "The sample to show.", str)
    layers: Any = option(None, f"With commas between: {', '.join(LAYERS)}, all, none.", layer_names)
    region: Any = option(None, "Left, top, width and height to show, in pixels.", _region, words=4)
    layout: str | None = choice(None, LAYOUTS, "One picture, the first four layers, or two models.")
    explained: str | None = choice(None, SCORES, "The score whose formula to show.")
    caption: str | None = option(None, "Text to show over the picture.", str)
    choices: Any = option(
        None, "What is picked within the layers, as Copy command gives it.", _choices
    )
    flipped: bool = switch("Show the second prediction.")

    def __post_init__(self) -> None:
        parse_fields(self)


def is_review(source: str | os.PathLike[str] | None) -> bool:
    return source is not None and Path(source).suffix.lower() == ".json"


def resolve(
    source: str | os.PathLike[str] | None, options: dict[str, Any], demo: bool = False
) -> tuple[Inputs, View]:
    """Options, over what a folder's layout or a review file gives; or with neither, the demo's."""
    options = {name: value for name, value in options.items() if value is not None}
    settings = Settings()
    if source is not None and is_review(source):
        review = read_review(Path(source))
        options, settings = review.inputs | {"sample": review.sample} | options, review.settings
    elif source is not None:
        options = find_roles(Path(source), options) | options
        if "truth" not in options and "pairs" not in options:
            raise InputError(
                f"Nothing in {source} is named like a ground truth; give it with --truth."
            )
    elif demo and not {"truth", "prediction", "image", "pairs"} & options.keys():
        options = DEMO_OPTIONS | options
    shown = ViewOptions(
        **{name: options.pop(name) for name in options_of(ViewOptions) if name in options}
    )
    inputs, changes = split_options(options)
    given = {name: value for name, value in vars(shown).items() if value is not None}
    return Inputs(**inputs), View(settings=settings.changed(**changes), **given)


def view_command(inputs: Inputs, view: View, windows: bool = os.name == "nt") -> str:
    """The command line that shows this view: for a POSIX shell, or on Windows for PowerShell."""
    usual = Settings(protocol=view.settings.protocol)
    options = stored_inputs(inputs)
    options |= {n: v for n, v in asdict(view.settings).items() if v != getattr(usual, n)}
    options |= {"protocol": usual.protocol} if usual != Settings() else {}
    options |= {
        n: v for n in options_of(ViewOptions) if (v := getattr(view, n)) != getattr(View(), n)
    }
    words = ["inspector", "view"]
    declared = options_of(Inputs) | options_of(Settings) | options_of(ViewOptions)
    for name, value in options.items():
        if name == "choices":
            value = json.dumps({key: asdict(picked) for key, picked in value.items()})
        elif name == "region":
            value = [round(number, 1) for number in value]
        if value is True:
            words.append(flag(name))
        elif isinstance(value, list | tuple) and declared[name].words:
            words += [flag(name), *map(str, value)]
        else:
            text = (
                (",".join(map(str, value)) or "none")
                if isinstance(value, list | tuple)
                else str(value)
            )
            words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    if not windows:
        return shlex.join(words)
    quoted = ("'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'" for word in words)
    return " ".join(
        w if re.fullmatch(r"[\w-]+", w) else q for w, q in zip(words, quoted, strict=True)
    )
