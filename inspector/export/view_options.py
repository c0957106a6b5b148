"""A view as the options of a command or a call."""

import json
from dataclasses import dataclass
from typing import Any

from inspector.core.errors import InputError
from inspector.core.frozen import freeze_dicts
from inspector.core.layers import Choice
from inspector.core.options import choice, option, parse_fields, switch
from inspector.core.settings import Settings
from inspector.core.view import LAYOUTS, Region, View
from inspector.export.figure_options import parse_region
from inspector.files.dataset import DataSet
from inspector.reviewing.stored_views import load_choices
from inspector.scores.layers import LAYERS, layer_names
from inspector.scores.registry import SCORES


def _choices(given: Any) -> Any:
    try:
        return load_choices(json.loads(given))
    except (LookupError, TypeError, ValueError, AttributeError):
        raise ValueError("the JSON that Copy command writes") from None


@dataclass(frozen=True)
class ViewOptions:
    sample: str | None = option(None, "The sample to show.", str)
    layers: tuple[str, ...] | None = option(
        None,
        f"With commas between: {', '.join(LAYERS)}, all, none.",
        layer_names,
        takes="str, or list of str",
        repeats=True,
    )
    region: Region | None = option(
        None,
        "Left, top, width and height to show, in pixels.",
        parse_region,
        takes="4 floats",
        words=4,
        placeholder="N",
    )
    layout: str | None = choice(
        None, LAYOUTS, "One picture, four layers, all models, or the sides apart."
    )
    explained: str | None = choice(None, SCORES, "The score whose formula to show.")
    caption: str | None = option(None, "Text to show over the picture.", str)
    choices: dict[str, Choice] | None = option(
        None, "What is picked within the layers, as Copy command gives it.", _choices
    )
    show: str | None = option(
        None, "The model to show. Default: the first.", str, placeholder="NAME"
    )
    against: str | None = option(
        None, "The model to compare it with. Default: the first other.", str, placeholder="NAME"
    )
    flipped: bool = switch("Show the model that is compared with.")

    def __post_init__(self) -> None:
        parse_fields(self)
        freeze_dicts(self)

    def view(self, settings: Settings, data: DataSet) -> View:
        """Refuses a sample or a model that the set does not have."""
        if self.sample:
            data.find_sample(self.sample)
        if len(data.models) < 2 and (self.flipped or self.against):
            raise InputError("There is no other model to compare with; give one with `compare`.")
        model = data.find_model(self.show) if self.show else 0
        against = data.find_model(self.against) if self.against else int(model == 0)
        if model == against:
            raise InputError(f"{self.against} is the model on show, so cannot be `against` too.")
        if self.flipped:
            model, against = against, model
        as_given = ("sample", "layers", "region", "layout", "explained", "caption", "choices")
        given = {name: value for name in as_given if (value := getattr(self, name)) is not None}
        return View(settings=settings, model=model, against=against, **given)
