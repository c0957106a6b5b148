"""What the window remembers between launches."""

import json
from typing import Any

from PySide6.QtCore import QSettings

_MOST_RECENT = 10


def preferences() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "segmentation-inspector", "window"
    )


def recent() -> list[dict[str, Any]]:
    """Each has the options of `Inputs`, or `review` with a path."""
    try:
        return list(json.loads(str(preferences().value("recent", "[]"))))
    except ValueError:
        return []


def remember(entry: dict[str, Any]) -> None:
    entry = json.loads(json.dumps(entry, default=str))
    others = [other for other in recent() if other != entry]
    preferences().setValue("recent", json.dumps([entry, *others][:_MOST_RECENT]))
