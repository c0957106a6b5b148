"""What a whole set is of, which decides what is shown first."""

from collections import Counter
from contextlib import suppress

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
        votes: Counter[bool | None] = Counter()
        for entry in data.first_look:
            with suppress(InputError):
                is_known = known is not None and known.name == entry.name
                sample = (
                    known
                    if known and is_known
                    else data.peek(entry, settings.pixel_size, checkpoint)
                )
                votes[is_of_lines(Case(sample, Settings(focus_class=settings.focus_class)))] += 1
            if max(votes[True], votes[False]) >= _VOTES_TO_WIN:
                break
        data.subjects[settings.focus_class] = REGIONS if votes[False] > votes[True] else LINES
    return data.subjects[settings.focus_class]
