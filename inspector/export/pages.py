"""HTML pages that need no other file. Whatever a user wrote stays text."""

from pathlib import Path
from typing import Any

from inspector.core.version import __version__
from inspector.files.demo import RESOURCES
from inspector.files.writing import write_text


def write_page(path: Path, template: str, **values: Any) -> None:
    import jinja2  # Slow to import.

    loader = jinja2.FileSystemLoader(RESOURCES / "pages")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    write_text(path, pages.get_template(template).render(version=__version__, **values))
