"""A question about the files, with a small picture of what each answer would give."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import cv2
import numpy as np

from inspector.core import layers
from inspector.core.errors import AmbiguousInput, InputError, Unscorable
from inspector.core.evaluator import Case
from inspector.core.progress import Checkpoint
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs, split_options
from inspector.files.opened_sample import open_set
from inspector.geometry import Array
from inspector.scores.steps import masks
from inspector.scores.steps.masks import PREDICTION, TRUTH

PREVIEW_SIDE = 112  # px
_BACKGROUND = (24, 26, 30)

# Takes the keywords of the choice that was made.
Retry = Callable[[dict[str, Any]], None]


def answered(inputs: Inputs, settings: Settings, answer: dict[str, Any]) -> tuple[Inputs, Settings]:
    of_files, of_settings = split_options(answer)
    return replace(inputs, **of_files), settings.changed(**of_settings)


@dataclass(frozen=True)
class Attempt:
    """How to try again after an error, and what was being opened."""

    retry: Retry
    # Without these, the answers have no pictures.
    inputs: Inputs | None = None
    settings: Settings = field(default_factory=Settings)

    def previews(self, error: InputError, checkpoint: Checkpoint) -> Iterator[tuple[str, Array]]:
        """By label. A choice that leads to a further question has none."""
        choices = error.choices if isinstance(error, AmbiguousInput) and self.inputs else {}
        for label, answer in choices.items():
            assert self.inputs is not None
            with suppress(InputError, Unscorable):
                inputs, settings = answered(self.inputs, self.settings, answer | {"as_is": True})
                sample = open_set(DataSet(inputs), settings, "", checkpoint).sample
                yield label, _preview(Case(sample, settings))


def _preview(case: Case) -> Array:
    """In the colours of the pixel layer. Of many classes, each pixel is found or missed."""
    truth = masks.mask(case, TRUTH).array()
    predicted = truth if case.sample.prediction is None else masks.mask(case, PREDICTION).array()
    kinds = truth + 2 * predicted.view(np.uint8)
    if case.sample.prediction and case.sample.prediction.labels is not None:
        real = masks.labels(case, TRUTH)
        guessed = masks.labels(case, PREDICTION)
        kinds = np.where(real == guessed, 3, 1).astype(np.uint8)
    if (scored := masks.scored(case)) is not None:
        kinds[~scored.array()] = 4
    colours = np.array([_BACKGROUND, layers.MISSED, layers.EXTRA, layers.FOUND, layers.VOID])
    step = 1 + max(kinds.shape) // (8 * PREVIEW_SIDE)
    picture = colours.astype(np.uint8)[kinds[::step, ::step]]
    scale = PREVIEW_SIDE / max(picture.shape[:2])
    size = [max(1, round(length * scale)) for length in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
