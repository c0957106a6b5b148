"""Class ids in reviews of version 0.1, which numbered painted classes over all sides together."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from inspector.core.errors import InputError
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.dataset import DataSet
from inspector.files.encoding.packing import brightness
from inspector.files.inputs import Inputs


def ids_now(inputs: dict[str, Any]) -> dict[int, int]:
    """Today's id by the earlier one, where they differ. `inputs` are the review's own."""
    with suppress(InputError):
        data = DataSet(replace(Inputs(**inputs), as_is=True))
        truth = data.detect().by_role["truth"]
        if not (truth.has_guessed_ids or truth.tones):
            return {}
        sides = data.detect_from_all().by_role
        today = {colour: i for side in sides.values() for colour, i in side.by_colour or ()}
        today |= {colour: i for i, colour in enumerate(sides["truth"].tones)}
        today |= dict(sides["truth"].by_colour or ())
        in_order = sorted(today, key=lambda colour: (brightness(colour), colour))
        return {old: today[colour] for old, colour in enumerate(in_order) if old != today[colour]}
    return {}


def names_class_ids(view: View) -> bool:
    has_ids = any(isinstance(wanted, int) for wanted in view.settings.named_classes)
    return bool(has_ids or view.edits or any(choice.cell for choice in view.choices.values()))


def settings_with(ids: dict[Any, int], settings: Settings) -> Settings:
    return settings.changed(
        focus_class=ids.get(settings.focus_class, settings.focus_class),
        mean_over=tuple(ids.get(wanted, wanted) for wanted in settings.mean_over or ()),
    )


def view_with(ids: dict[int, int], view: View) -> View:
    choices = dict(view.choices)
    for key, choice in choices.items():
        if choice.cell:
            real, predicted = (ids.get(i, i) for i in choice.cell)
            choices[key] = replace(choice, cell=(real, predicted))
    edits = tuple(
        replace(edit, class_id=ids.get(edit.class_id, edit.class_id)) for edit in view.edits
    )
    return replace(view, settings=settings_with(ids, view.settings), choices=choices, edits=edits)
