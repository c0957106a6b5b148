"""From the options of a command or a call to what is to be opened and shown."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.options import (
    choice,
    option,
    options_of,
    parse_fields,
    switch,
    to_numbers,
)
from inspector.core.settings import Settings
from inspector.core.view import LAYOUTS, View
from inspector.files.demo import DEMO_OPTIONS
from inspector.files.discovery.roles import find_roles
from inspector.files.inputs import Inputs, split_options
from inspector.review.file import load_choices, read_review
from inspector.scores import SCORES
from inspector.session.view_results import LAYERS, layer_names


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
