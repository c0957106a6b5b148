"""See why a segmentation scores what it does. The manual's API page describes these names."""

from typing import TYPE_CHECKING, Any

from inspector.core.errors import InputError
from inspector.core.version import __version__

if TYPE_CHECKING:
    from inspector.api import Result, evaluate, failures, render, sweep, view

__all__ = ["InputError", "Result", "__version__", "evaluate", "failures", "render", "sweep", "view"]


def __getattr__(name: str) -> Any:
    # On first use, so that the command line can answer --help without loading NumPy and GDAL.
    if name in __all__:
        from inspector import api

        return getattr(api, name)
    raise AttributeError(f"module 'inspector' has no attribute {name!r}")
