"""See why a segmentation scores what it does.

    >>> import inspector
    >>> result = inspector.evaluate(truth=[[0, 1, 1]], prediction=[[0.2, 0.9, 0.4]], scores="iou")
    >>> result["iou"]
    0.5

`evaluate`, `sweep`, `failures` and, batch by batch, `Scorer` score; `view` opens the window;
`render` and `figure` make figures; and `review` exports and merges the work of annotators.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inspector.core.errors import AmbiguousInput, InputError, NoticeWarning, NotScoredWarning
from inspector.core.version import __version__

if TYPE_CHECKING:
    from inspector.api import (
        Comparison,
        ModelSweep,
        Problem,
        Result,
        ReviewResult,
        SampleResult,
        Scorer,
        Settings,
        Summary,
        Sweep,
        evaluate,
        failures,
        figure,
        render,
        review,
        sweep,
        view,
    )

__all__ = [
    "AmbiguousInput",
    "Comparison",
    "InputError",
    "ModelSweep",
    "NotScoredWarning",
    "NoticeWarning",
    "Problem",
    "Result",
    "ReviewResult",
    "SampleResult",
    "Scorer",
    "Settings",
    "Summary",
    "Sweep",
    "__version__",
    "evaluate",
    "failures",
    "figure",
    "render",
    "review",
    "sweep",
    "view",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    # On first use, so that the command line can answer --help without loading NumPy and GDAL.
    if name not in __all__:
        raise AttributeError(f"module 'inspector' has no attribute {name!r}")
    return getattr(import_module("inspector.api"), name)
