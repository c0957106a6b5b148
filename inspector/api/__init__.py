"""The public functions and the types that they return."""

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

__all__ = [
    "Comparison",
    "ModelSweep",
    "Problem",
    "Result",
    "ReviewResult",
    "SampleResult",
    "Scorer",
    "Settings",
    "Summary",
    "Sweep",
    "evaluate",
    "failures",
    "figure",
    "render",
    "review",
    "sweep",
    "view",
]
