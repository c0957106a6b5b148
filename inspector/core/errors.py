"""The errors that are part of normal use."""


class InputError(ValueError):
    """Bad input. The message is one sentence for the user, and names the file or setting."""


class AmbiguousInput(InputError):
    """A file that could mean several things. Each choice has the options that say so."""

    def __init__(self, message: str, choices: dict[str, dict[str, object]] | None = None) -> None:
        super().__init__(message)
        self.choices = choices or {}


class Unscorable(Exception):
    """A score has no value for this sample. The message says why."""


class Cancelled(Exception):
    """Nobody wants the result of this work any more."""
