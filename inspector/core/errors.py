"""The errors and warnings that are part of normal use."""

from collections.abc import Sequence
from typing import Any


class InputError(ValueError):
    """Bad input. The message is one sentence for the user, and names the file or setting."""


class AmbiguousInput(InputError):
    """A file that could mean several things. Each choice has the options that say so."""

    def __init__(self, message: str, choices: dict[str, dict[str, object]] | None = None) -> None:
        super().__init__(message)
        self.choices = choices or {}


class Unscorable(Exception):
    """A score has no value for this sample. The message says why."""


class Noise(Unscorable):
    """The prediction is too noisy to make a graph of, which is a total failure."""


class Cancelled(Exception):
    """Nobody wants the result of this work any more."""


class NotScoredWarning(UserWarning):
    """Some samples did not pair or load. `problems` has each with its name and message."""

    def __init__(self, problems: Sequence[Any]) -> None:
        super().__init__(problems)
        self.problems = tuple(problems)

    def __str__(self) -> str:
        return f"{len(self.problems)} not scored, such as: {self.problems[0].message}"
