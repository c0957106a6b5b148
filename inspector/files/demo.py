"""The built-in scenes. They are synthetic, drawn by resources/make_demo.py."""

from pathlib import Path
from typing import Any

from inspector.files.formats.text import read_json

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout has them beside.
RESOURCES = (
    _PACKAGE / "_resources" if (_PACKAGE / "_resources").is_dir() else _PACKAGE.parent / "resources"
)
MANUAL = _PACKAGE / "_docs" if (_PACKAGE / "_docs").is_dir() else _PACKAGE.parent / "docs"
DEMO = RESOURCES / "demo"
TOUR = DEMO / "tour.json"

DEMO_OPTIONS: dict[str, Any] = {
    "truth": DEMO / "truth",
    "prediction": DEMO / "prediction",
    "image": DEMO / "images",
    "classes": DEMO / "classes.csv",
    "pixel_size": 0.5,
}


def lessons() -> dict[str, str]:
    return {name: entry["lesson"] for name, entry in read_json(DEMO / "lessons.json").items()}
