"""Small pieces of sentences."""

import re
from collections.abc import Sequence


def plural(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def without_folders(text: str) -> str:
    """For what is published: a path keeps only its file's name."""
    return re.sub(r"(?<![^\s'\"(])(?:[A-Za-z]:)?[/\\](?:[^/\\\n]+[/\\])+", "", text)


def bare_word(text: str) -> str:
    """To compare by: "Class ID" and "class_id" are one word."""
    return re.sub(r"[\W_]", "", text).lower()


def first_few(names: Sequence[str], most: int = 3) -> str:
    text = ", ".join(names[:most])
    return f"{text} and {len(names) - most:,} more" if len(names) > most else text
