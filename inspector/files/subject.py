"""What a whole set is of, which decides what is shown first."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Sample
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.scores.steps.subject import LINES, REGIONS, is_of_lines

_VOTES_TO_WIN = 2


def subject_of(
    data: DataSet,
    settings: Settings,
    known: Sample | None = None,
    checkpoint: Checkpoint = keep_going,
) -> str:
    """By the first samples that have the focus class. `known` is one that is loaded already."""
    if settings.subject:
        return settings.subject
    if settings.focus_class not in data.subjects:
        data.find_names(settings, checkpoint)
        votes: Counter[bool | None] = Counter()
        for entry in data.first_samples:
            with suppress(InputError):
                sample = known
                if sample is None or sample.name != entry.name:
                    sample, _ = data.read_sample(entry, settings.pixel_size, checkpoint, keep=True)
                if len(sample.models) > 1:
                    # The scores that a model gets must not depend on which model comes first.
                    sample = replace(sample, prediction=None)
                votes[is_of_lines(Case(sample, Settings(focus_class=settings.focus_class)))] += 1
            if max(votes[True], votes[False]) >= _VOTES_TO_WIN:
                break
        data.subjects[settings.focus_class] = REGIONS if votes[False] > votes[True] else LINES
    return data.subjects[settings.focus_class]
