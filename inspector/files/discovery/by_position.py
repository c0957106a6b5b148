"""The samples of one batch of a training loop."""

from dataclasses import replace
from typing import Any

import numpy as np

from inspector.files.discovery.pairing import Entry, Problem, pair
from inspector.files.inputs import Inputs
from inspector.files.sources import Model, ModelRole, Role

MODEL = "prediction"


def pair_batch(
    inputs: Inputs, truth: Any, prediction: Any, valid: Any
) -> tuple[list[Entry], list[Problem], int]:
    """The samples, those that did not pair, and how many there are in all.

    Arrays of one length pair by position, which spares the search for names.
    """
    given: dict[Role, Any] = {"truth": truth, ModelRole(MODEL): prediction, "valid": valid}
    given |= {"image": inputs.image, "truth_graph": inputs.truth_graph}
    given = {role: source for role, source in given.items() if source is not None}
    shared: dict[Role, Any] = {"valid": given.pop("valid")} if _axes(valid) == 2 else {}
    count, *others = {len(source) if _axes(source) > 2 else 0 for source in given.values()}
    if count and not others and inputs.first_axis == "samples" and inputs.ids is None:
        samples = ({role: source[i] for role, source in given.items()} for i in range(count))
        return [Entry(str(i), str(i), found | shared) for i, found in enumerate(samples)], [], count
    pairing = pair(replace(inputs, truth=truth, models=(Model(MODEL, prediction),), valid=valid))
    return pairing.entries, pairing.problems, pairing.total


def _axes(source: Any) -> int:
    return source.ndim if isinstance(source, np.ndarray) else 0
