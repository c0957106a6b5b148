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
    from inspector.api.figures import figure, render
    from inspector.api.functions import evaluate, failures, sweep
    from inspector.api.reviews import ReviewResult, review
    from inspector.api.scorer import Scorer
    from inspector.api.viewing import view
    from inspector.core.settings import Settings
    from inspector.evaluation.comparison import Comparison
    from inspector.evaluation.result import Result
    from inspector.evaluation.summary import SampleResult, Summary
    from inspector.evaluation.sweep import ModelSweep, Sweep
    from inspector.files.discovery.pairing import Problem

_NAMES_BY_MODULE = {
    "api.figures": ("figure", "render"),
    "api.functions": ("evaluate", "failures", "sweep"),
    "api.reviews": ("ReviewResult", "review"),
    "api.scorer": ("Scorer",),
    "api.viewing": ("view",),
    "core.settings": ("Settings",),
    "evaluation.comparison": ("Comparison",),
    "evaluation.result": ("Result",),
    "evaluation.summary": ("SampleResult", "Summary"),
    "evaluation.sweep": ("ModelSweep", "Sweep"),
    "files.discovery.pairing": ("Problem",),
}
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
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"inspector.{module}"), name)
    raise AttributeError(f"module 'inspector' has no attribute {name!r}")
