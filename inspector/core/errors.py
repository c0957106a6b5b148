"""The errors and warnings that are part of normal use."""

from collections.abc import Sequence
from typing import Any

_MOST_CHOICES = 5


class InputError(ValueError):
    """Bad input. The message is one sentence for the user, and names the file or setting."""


class AmbiguousInput(InputError):
    """A file that could mean several things.

    Attributes
    ----------
    choices : dict of str to dict
        For each meaning, the likeliest first, the keywords that say it: call again with them.
    """

    def __init__(self, message: str, choices: dict[str, dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.all_choices = choices or {}
        self.choices = dict(list(self.all_choices.items())[:_MOST_CHOICES])


class OpenReading(AmbiguousInput):
    """A question whose best answer is the one that agrees best with the ground truth."""


class Unscorable(Exception):
    """A score has no value for this sample. The message says why."""


class Noise(Unscorable):
    """The prediction is too noisy to make a graph of, which is a total failure."""


class Cancelled(Exception):
    """Nobody wants the result of this work any more."""


class NoticeWarning(UserWarning):
    """Something to know about the scores. The result has it too, in `notices`."""


class NotScoredWarning(UserWarning):
    """Some samples did not pair or load. `problems` has each with its name and message."""

    def __init__(self, problems: Sequence[Any]) -> None:
        super().__init__(problems)
        self.problems = tuple(problems)

    def __str__(self) -> str:
        return f"{len(self.problems)} not scored, such as: {self.problems[0].message}"
