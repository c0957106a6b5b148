"""Messages as a terminal shows them."""

import os
import re
import shlex
import sys
from pathlib import Path

from inspector.core.errors import InputError
from inspector.core.options import answer_arguments, as_flags


def printable(text: str) -> str:
    """With flags for keywords, and short paths. A file's name must not move the cursor."""
    here = Path.cwd()
    if here != here.parent:
        text = re.sub(rf"(?<![^\s'\"(]){re.escape(f'{here}{os.sep}')}", "", text)
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in as_flags(text))


def choices_text(error: InputError) -> str:
    """Lines to follow a question: the flags to add for each answer."""
    choices = getattr(error, "choices", {})
    flags = {label: shlex.join(answer_arguments(answer)) for label, answer in choices.items()}
    if len(flags) == 1 and all(words in as_flags(str(error)) for words in flags.values()):
        return ""
    width = max(map(len, flags), default=0)
    return printable("".join(f"\n  {label:{width}}  {words}" for label, words in flags.items()))


def print_result(text: str) -> None:
    """A reader that has had enough, such as `head`, is no error; a full disk is."""
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"The result cannot be printed: {error.strerror}.") from None
