"""Two models on the samples that both have, and how much of their difference is luck."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from inspector.evaluation.summary import SampleResult, Summary, pool
from inspector.geometry import Array
from inspector.scores.measuring import Scores
from inspector.scores.pixels import Confusion
from inspector.scores.registry import METRICS

RESAMPLES = 1000
_SEED = 0

# A sample's scores for the baseline, and for the model.
Pair = tuple[SampleResult, SampleResult]


@dataclass(frozen=True, eq=False)
class Comparison:
    """A model against a baseline, each score over the samples where both have a value.

    Attributes
    ----------
    model, baseline : Summary
        The two that are compared.
    difference : dict of str to float
        The model's score minus the baseline's.
    counts : dict of str to int
        How many samples each difference rests on.
    intervals : dict of str to (float, float)
        The 95 % interval of each difference that rests on two samples or more: the percentiles
        of 1,000 seeded resamples, with both models summed up over the same resample.
    """

    model: Summary = field(repr=False)
    baseline: Summary = field(repr=False)

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        """By name, the samples that both were scored on."""
        others = {row.name: row for row in self.baseline.samples}
        return {r.name: (others[r.name], r) for r in self.model.samples if r.name in others}

    def _with_values(self, name: str) -> list[Pair]:
        return [pair for pair in self.pairs.values() if all(row.has_value(name) for row in pair)]

    @cached_property
    def counts(self) -> dict[str, int]:
        return {name: len(self._with_values(name)) for name in self.model}

    @cached_property
    def difference(self) -> dict[str, float]:
        found = {}
        for name in self.model:
            pairs = self._with_values(name)
            before, after = (pool([pair[i] for pair in pairs], [name])[0][name] for i in (0, 1))
            found[name] = after - before
        return found

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        found = {}
        for name in self.model:
            pairs = self._with_values(name)
            if METRICS[name].is_count or len(pairs) < 2:
                continue
            evenly = np.full(len(pairs), 1 / len(pairs))
            draws = np.random.default_rng(_SEED).multinomial(len(pairs), evenly, RESAMPLES)
            before, after = (_resampled(rows, name, draws) for rows in zip(*pairs, strict=True))
            differences = (after - before)[~np.isnan(after - before)]
            if len(differences):
                low, high = np.percentile(differences, (2.5, 97.5)).tolist()
                found[name] = low, high
        return found


def _resampled(rows: Sequence[Scores], name: str, draws: Array) -> Array:
    """The set's score in each resample; `draws` says how often that has each row."""
    metric = METRICS[name]
    if not metric.pooled:
        return draws @ np.array([row[name] for row in rows], float) / len(rows)
    tallies = [row.tallies[metric.source] for row in rows]
    is_matrix = isinstance(tallies[0], Confusion)
    sums: dict[Any, Array] = {}
    for tally, times in zip(tallies, draws.T, strict=True):
        for key, count in (tally.cells if is_matrix else vars(tally)).items():
            sums[key] = sums.get(key, 0) + times * count
    if not sums:
        return np.full(len(draws), np.nan)
    scores = []
    for counts in np.array(list(sums.values())).T.tolist():
        parts = dict(zip(sums, counts, strict=True))
        if is_matrix:
            parts = {"cells": {cell: count for cell, count in parts.items() if count}}
        scores.append(getattr(replace(tallies[0], **parts), name))
    return np.array(scores, float)
