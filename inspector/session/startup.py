"""From the options of a command or a call to what is to be opened and shown."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.options import take_options
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.export.view_options import ViewOptions
from inspector.files.dataset import DataSet
from inspector.files.demo import DEMO_OPTIONS
from inspector.files.inputs import MODEL_OPTIONS, Inputs, split_options
from inspector.files.roles import find_roles, roles_in_words
from inspector.files.sources import is_path, listed_once, to_source
from inspector.reviewing.file import existing_review
from inspector.reviewing.finding import check_labels_are_there
from inspector.reviewing.labels import Labels


@dataclass(frozen=True, eq=False)
class Startup:
    inputs: Inputs
    settings: Settings
    shown: ViewOptions
    # The settings that were asked for, rather than stored or left at their defaults.
    given_settings: dict[str, Any]
    # The review file that it all came from, and the sample that was open in it.
    review: Path | None = None
    last_sample: str = ""
    # By role, what was found in the folder that was given.
    taken: dict[str, str] = field(default_factory=dict)

    def data_set(self) -> DataSet:
        data = DataSet(self.inputs, self.settings.focus_class)
        data.check_thresholds(self.given_settings)
        return data

    def view(self, data: DataSet) -> View:
        view = self.shown.view(self.settings, data)
        return replace(
            view, sample=view.sample or Labels(data).name_of(self.last_sample) or self.last_sample
        )


def is_review(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def resolve(
    source: str | os.PathLike[str] | None,
    options: dict[str, Any],
    demo: bool = False,
    is_for_scores: bool = False,
) -> Startup:
    """Options, over what a folder's layout or a review file gives; or with neither, the demo's."""
    if source is not None and not is_path(source):
        raise InputError(
            "The first argument is a folder or a review file; give arrays as `truth` and "
            "`prediction`."
        )
    options = {name: listed_once(value) for name, value in options.items() if value is not None}
    if isinstance(options.get("threshold"), str) and options["threshold"] == "best":
        raise InputError("Only scoring finds the best `threshold`; give the number that it finds.")
    shown = ViewOptions(**take_options(ViewOptions, options))
    inputs, given_settings = split_options(options)
    path = None if source is None else to_source(source) or Path.cwd()
    settings = Settings()
    review_path = None
    last_sample = ""
    found: dict[str, Any] = {}
    taken = {}
    if path is not None and is_review(path) and not path.is_dir():
        file = existing_review(path)
        if not {"truth", "pairs"} & inputs.keys():
            check_labels_are_there(file)
        found = file.inputs
        settings = file.review.settings
        review_path = path
        last_sample = file.review.sample
    elif path is not None:
        found = find_roles(path, inputs, is_for_scores)
        taken = roles_in_words(found, path)
        if not {"truth", "pairs"} & {*found, *inputs}:
            raise InputError(
                f"Nothing in {path} is named like a ground truth; give it with `truth`."
            )
    elif demo and not {"truth", "prediction", "models", "image", "pairs"} & inputs.keys():
        found, demo_settings = split_options(DEMO_OPTIONS)
        settings = Settings(**demo_settings)
    if "models" in inputs:
        found = {name: value for name, value in found.items() if name not in MODEL_OPTIONS}
    settings = settings.changed(**given_settings)
    return Startup(
        Inputs(**found | inputs), settings, shown, given_settings, review_path, last_sample, taken
    )
