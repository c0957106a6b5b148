from dataclasses import replace

import numpy as np
import pytest

from inspector.core.errors import InputError
from inspector.core.evaluator import Cache, Case
from inspector.core.sample import Patch
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import open_set
from inspector.scores import weighted_roc
from inspector.scores.apls.measure import control_nodes
from inspector.scores.measuring import measure
from inspector.scores.registry import select
from inspector.scores.steps import networks
from inspector.scores.steps.masks import PREDICTION, TRUTH
from tests.scenes import roads

CHANGES = {
    "threshold": [0, 0.3, 0.5, 0.7, 1],
    "radius": [0, 2, 4],
    "tolerance": [0, 2],
    "segment_length": [0, 7, 20],
    "pixel_size": [None, 0.5, (2, 1)],
    "snap": [2, 4],
    "spacing": [20, 50],
    "protocol": ["spacenet", "sat2graph-small"],
    "focus_class": [None, 0],
    "mean_over": [None, [1]],
}


def sample_of(seed):
    truth, soft = roads(seed)
    return open_set(
        DataSet(Inputs(truth, np.uint8(soft * 255) if seed else soft)), Settings()
    ).sample


@pytest.mark.parametrize("seed", range(3))
def test_cached_results_equal_fresh_ones_after_any_changes(seed):
    rng, sample, settings, cache = np.random.default_rng(seed), sample_of(seed), Settings(), Cache()
    for _ in range(80):
        name = rng.choice([*CHANGES, "prediction_edits", "truth_edits"])
        if name in CHANGES:
            settings = settings.changed(**{name: CHANGES[name][rng.integers(len(CHANGES[name]))]})
        else:
            patch = Patch(
                *rng.integers(0, 100, 2).tolist(), np.ones((20, 40), bool), rng.random() < 0.5, 1
            )
            sample = replace(sample, **{name: (patch,)[: rng.integers(2)]})
        names = rng.choice(select("all"), 8).tolist()
        assert measure(Case(sample, settings, cache, live=True), names) == measure(
            Case(sample, settings), names
        )


def test_a_threshold_redoes_nothing_of_the_truth():
    sample, cache = sample_of(0), Cache()
    first, second = (Case(sample, Settings(threshold=t), cache) for t in (0.5, 0.4))
    assert weighted_roc.weights(first) is weighted_roc.weights(second)
    for step in (networks.centreline, networks.routes, control_nodes):
        assert step(first, TRUTH) is step(second, TRUTH)
        assert step(first, PREDICTION) is not step(second, PREDICTION)


def test_scores_compute_only_what_they_need():
    sample, cache = sample_of(0), Cache()
    # The second finds it all in the cache.
    for case in (Case(sample, Settings(), cache), Case(sample, Settings(), cache)):
        measure(case, ["miou"])
        assert case.has_read("threshold")
        assert not case.has_read("radius")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("threshold", 1.5),
        ("threshold", "nan"),
        ("radius", 2.5),
        ("radius", -1),
        ("pixel_size", 0),
        ("protocol", "x"),
        ("spacing", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=f"`{name}`"):
        Settings(**{name: value})


def test_a_protocol_brings_its_snap_and_spacing_unless_they_are_given():
    assert Settings().snap == 4
    assert Settings().spacing == 50
    assert Settings().changed(protocol="sat2graph").spacing == 47
    assert Settings(protocol="sat2graph-small", spacing=19).changed(radius=1).spacing == 19
