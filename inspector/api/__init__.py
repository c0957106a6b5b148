"""The public functions and the types that they return."""

from inspector.api.functions import evaluate, failures, render, sweep, view
from inspector.api.reviews import ReviewResult, review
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
    "Settings",
    "Summary",
    "Sweep",
    "evaluate",
    "failures",
    "render",
    "review",
    "sweep",
    "view",
]
