"""Two models on the samples that both have, and how much of their difference is luck."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from inspector.core.metric import ratio
from inspector.evaluation.summary import SampleResult, Summary, have_other_units, pool
from inspector.geometry import Array
from inspector.scores.measuring import Scores
from inspector.scores.ranking import ranking
from inspector.scores.registry import METRICS

RESAMPLES = 1000
_SEED = 0
_ROUNDING = 1e-12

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
    p_values : dict of str to float
        Two-sided: how often, of 1,000 seeded swaps of the two models on random samples, the
        difference is as large. For AUROC, average precision and ODS, that of the samples' values.
    """

    model: Summary = field(repr=False)
    baseline: Summary = field(repr=False)
    # Compare means of the samples' values, also of scores that are otherwise pooled.
    is_of_means: bool = False

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        """By name, the samples that both were scored on."""
        others = {row.name: row for row in self.baseline.samples}
        return {r.name: (others[r.name], r) for r in self.model.samples if r.name in others}

    def _with_values(self, name: str) -> list[Pair]:
        pairs = [pair for pair in self.pairs.values() if not have_other_units(pair, name)]
        if self.is_of_means:
            return [pair for pair in pairs if not any(math.isnan(row[name]) for row in pair)]
        return [pair for pair in pairs if all(row.has_value(name) for row in pair)]

    def _is_pooled(self, name: str) -> bool:
        return METRICS[name].pooled and not self.is_of_means

    @cached_property
    def counts(self) -> dict[str, int]:
        return {name: len(self._with_values(name)) for name in self.model}

    @cached_property
    def difference(self) -> dict[str, float]:
        found = {}
        for name in self.model:
            pairs = self._with_values(name)
            if self.is_of_means:
                found[name] = ratio(math.fsum(b[name] - a[name] for a, b in pairs), len(pairs))
                continue
            before, after = (pool([pair[i] for pair in pairs], [name])[0][name] for i in (0, 1))
            found[name] = after - before
        return found

    @property
    def _testable(self) -> dict[str, list[Pair]]:
        found = {name: self._with_values(name) for name in self.model if not METRICS[name].is_count}
        return {
            name: pairs
            for name, pairs in found.items()
            if len(pairs) > 1 and not have_other_units((pair[0] for pair in pairs), name)
        }

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        found = {}
        for name, pairs in self._testable.items():
            evenly = np.full(len(pairs), 1 / len(pairs))
            draws = np.random.default_rng(_SEED).multinomial(len(pairs), evenly, RESAMPLES)
            before, after = (
                _resampled(rows, name, draws, self._is_pooled(name))
                for rows in zip(*pairs, strict=True)
            )
            differences = (after - before)[~np.isnan(after - before)]
            if len(differences):
                low, high = np.percentile(differences, (2.5, 97.5)).tolist()
                found[name] = low, high
        return found

    @cached_property
    def p_values(self) -> dict[str, float]:
        # Two models' probabilities are on scales of their own, so they cannot be pooled mixed.
        of_means = replace(self, is_of_means=True)
        found = {
            name: (of_means if METRICS[name].source is ranking else self)._p_value(name)
            for name in self._testable
        }
        return {name: chance for name, chance in found.items() if not math.isnan(chance)}

    def _p_value(self, name: str) -> float:
        pairs = self._with_values(name)
        if len(pairs) < 2:
            return math.nan
        swaps = np.random.default_rng(_SEED).integers(0, 2, (RESAMPLES, len(pairs)))
        swaps[0] = 0  # The samples as they are.
        rows = [pair[side] for side in (0, 1) for pair in pairs]
        draws = np.block([[swaps, 1 - swaps], [1 - swaps, swaps]])
        after, before = _resampled(rows, name, draws, self._is_pooled(name)).reshape(2, -1)
        sizes = np.abs(after - before)
        return math.nan if np.isnan(sizes[0]) else float(np.mean(~(sizes < sizes[0] - _ROUNDING)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "difference": self.difference,
            "difference_interval": self.intervals,
            "difference_p": self.p_values,
            "difference_counts": self.counts,
        }

    def of_sample(self, sample: str) -> dict[str, float]:
        """The differences on one sample; none if a model lacks it."""
        if sample not in self.pairs:
            return {}
        before, after = pair = self.pairs[sample]
        return {
            name: math.nan if have_other_units(pair, name) else after[name] - before[name]
            for name in after
        }


def _resampled(rows: Sequence[Scores], name: str, draws: Array, is_pooled: bool) -> Array:
    """The set's score in each resample; `draws` says how often that has each row."""
    metric = METRICS[name]
    if not is_pooled:
        return draws @ np.array([row[name] for row in rows], float) / draws.sum(axis=1)
    tallies = [row.tallies[metric.source] for row in rows]
    kind = type(tallies[0])
    # A tally that is more than a few counts has its own way.
    if hasattr(kind, "resampled"):
        return kind.resampled(tallies, draws.astype(float), name)
    sums = draws @ np.array([astuple(tally) for tally in tallies], float)
    return np.array([getattr(kind(*counts), name) for counts in sums.tolist()], float)
