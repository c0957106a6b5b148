"""The command line that shows a view, quoted safely."""

import json
import os
import re
import shlex
from dataclasses import asdict

from inspector.core.options import (
    flag,
    options_of,
)
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.inputs import Inputs
from inspector.review.file import stored_inputs
from inspector.session.startup import ViewOptions


def view_command(inputs: Inputs, view: View, windows: bool = os.name == "nt") -> str:
    """The command line that shows this view: for a POSIX shell, or on Windows for PowerShell."""
    usual = Settings(protocol=view.settings.protocol)
    options = stored_inputs(inputs)
    options |= {n: v for n, v in asdict(view.settings).items() if v != getattr(usual, n)}
    options |= {"protocol": usual.protocol} if usual != Settings() else {}
    options |= {
        n: v for n in options_of(ViewOptions) if (v := getattr(view, n)) != getattr(View(), n)
    }
    words = ["inspector", "view"]
    declared = options_of(Inputs) | options_of(Settings) | options_of(ViewOptions)
    for name, value in options.items():
        if name == "choices":
            value = json.dumps({key: asdict(picked) for key, picked in value.items()})
        elif name == "region":
            value = [round(number, 1) for number in value]
        if value is True:
            words.append(flag(name))
        elif isinstance(value, list | tuple) and declared[name].words:
            words += [flag(name), *map(str, value)]
        else:
            text = (
                (",".join(map(str, value)) or "none")
                if isinstance(value, list | tuple)
                else str(value)
            )
            words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    if not windows:
        return shlex.join(words)
    quoted = ("'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'" for word in words)
    return " ".join(
        w if re.fullmatch(r"[\w-]+", w) else q for w, q in zip(words, quoted, strict=True)
    )
