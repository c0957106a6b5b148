"""Messages as a terminal shows them."""

import os
import re
from pathlib import Path

from inspector.core.options import as_flags


def printable(text: str) -> str:
    """With flags for keywords, and short paths. A file's name must not move the cursor."""
    here = Path.cwd()
    if here != here.parent:
        text = re.sub(rf"(?<![^\s'\"(]){re.escape(f'{here}{os.sep}')}", "", text)
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in as_flags(text))
