"""The command line that shows a view, quoted safely."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from inspector.core.errors import InputError
from inspector.core.options import arguments
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.inputs import Inputs, file_arguments


def view_command(
    inputs: Inputs, models: Sequence[str], view: View, windows: bool = os.name == "nt"
) -> str:
    """For a POSIX shell, or on Windows for PowerShell."""
    if inputs.labels_path is None:
        raise InputError("The data came as arrays, which no command line can name.")
    words = ["inspector", "view", *file_arguments(inputs)]
    for name, value in (_settings(view.settings) | _picture(view, models)).items():
        words += arguments(name, value)
    return " ".join(map(_for_powershell, words)) if windows else shlex.join(words)


def _settings(settings: Settings) -> dict[str, Any]:
    usual = Settings(protocol=settings.protocol).given() | {"protocol": Settings.protocol}
    options = {name: value for name, value in settings.given().items() if value != usual[name]}
    if settings.mean_over:
        options["mean_over"] = ",".join(map(str, settings.mean_over))
    return options


def _picture(view: View, models: Sequence[str]) -> dict[str, Any]:
    usual = View()
    options: dict[str, Any] = {
        name: getattr(view, name)
        for name in ("sample", "layout", "explained", "caption")
        if getattr(view, name) != getattr(usual, name)
    }
    if view.layers != usual.layers:
        options["layers"] = ",".join(view.layers) or "none"
    if view.region:
        options["region"] = tuple(round(number, 1) for number in view.region)
    if view.choices:
        options["choices"] = json.dumps(
            {key: asdict(choice) for key, choice in view.choices.items()}
        )
    if (view.model, view.against) != (usual.model, usual.against):
        options |= {"show": models[view.model], "against": models[view.against]}
    return options


def _for_powershell(word: str) -> str:
    if re.fullmatch(r"[\w-]+", word):
        return word
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
