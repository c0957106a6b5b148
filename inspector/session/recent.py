"""The data sets and reviews that were opened last."""

import json
from typing import Any

from inspector.session.services import Preferences

_MOST_RECENT = 10


def recent(preferences: Preferences) -> list[dict[str, Any]]:
    """Each has the options of `Inputs`, or `review` with a path."""
    try:
        entries = json.loads(preferences.get("recent", "[]"))
        return [entry for entry in entries if entry and isinstance(entry, dict)]
    except (TypeError, ValueError):
        return []


def remember(preferences: Preferences, entry: dict[str, Any]) -> None:
    entry = json.loads(json.dumps(entry, default=str))
    others = [other for other in recent(preferences) if other != entry]
    preferences.set("recent", json.dumps([entry, *others][:_MOST_RECENT]))
