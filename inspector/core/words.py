"""Small pieces of sentences."""

import re
import unicodedata
from collections.abc import Sequence


def plural(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def without_folders(text: str) -> str:
    """For what is published: a path keeps only its file's name."""
    return re.sub(r"(?<![^\s'\"(])(?:[A-Za-z]:)?[/\\](?:[^/\\\n]+[/\\])+", "", text)


def name_key(name: str) -> str:
    """The same for any letter case, and for both of Unicode's ways to write an accent."""
    return unicodedata.normalize("NFC", name).casefold()


def bare_word(text: str) -> str:
    """To compare by: "Class ID" and "class_id" are one word."""
    return re.sub(r"[\W_]", "", name_key(text))


def first_few(names: Sequence[str], most: int = 3) -> str:
    text = ", ".join(names[:most])
    return f"{text} and {len(names) - most:,} more" if len(names) > most else text
