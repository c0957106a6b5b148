"""How much of the difference between two models is the luck of the samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from inspector.evaluation.summary import Result
from inspector.geometry import Array
from inspector.scores import METRICS
from inspector.scores.measuring import Scores
from inspector.scores.pixels import Confusion

RESAMPLES = 1000


def intervals(result: Result, seed: int = 0) -> dict[str, tuple[float, float]]:
    """95 % percentile intervals of second minus first, both scored on the same resamples."""
    firsts = [row for row in result.samples if row.compared is not None]
    seconds = [row.compared for row in firsts if row.compared is not None]
    if len(firsts) < 2:
        return {}
    evenly = np.full(len(firsts), 1 / len(firsts))
    draws = np.random.default_rng(seed).multinomial(len(firsts), evenly, RESAMPLES)
    found = {}
    for name in result:
        if not METRICS[name].is_count:
            differences = _summaries(seconds, name, draws) - _summaries(firsts, name, draws)
            if len(differences := differences[~np.isnan(differences)]):
                low, high = np.percentile(differences, (2.5, 97.5)).tolist()
                found[name] = low, high
    return found


def _summaries(rows: Sequence[Scores], name: str, draws: Array) -> Array:
    """The summary of each resample; `draws` says how often it has each row."""
    value = METRICS[name]
    if not value.pooled:
        values = np.array([row[name] for row in rows], float)
        weights = draws @ ~np.isnan(values)
        return np.where(weights > 0, draws @ np.nan_to_num(values) / np.maximum(weights, 1), np.nan)
    tallies = {
        i: row.tallies[value.source] for i, row in enumerate(rows) if value.source in row.tallies
    }
    sums: dict[Any, Array] = {}
    for i, tally in tallies.items():
        for key, count in (tally.cells if isinstance(tally, Confusion) else vars(tally)).items():
            sums[key] = sums.get(key, 0) + draws[:, i] * count
    if not sums:
        return np.full(len(draws), np.nan)
    model, summaries = next(iter(tallies.values())), []
    for counts in np.array(list(sums.values())).T.tolist():
        parts = dict(zip(sums, counts, strict=True))
        if isinstance(model, Confusion):
            parts = {"cells": {cell: count for cell, count in parts.items() if count}}
        summaries.append(getattr(replace(model, **parts), name))
    return np.array(summaries, float)
