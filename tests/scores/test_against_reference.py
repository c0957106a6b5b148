"""Seeded property tests: every score equals the plain implementation of its definition."""

import numpy as np
import pytest

import inspector
from tests import reference
from tests.scenes import network, roads


def assert_equal(result, expected):
    assert {name: result[name] for name in expected} == pytest.approx(
        expected, abs=1e-9, nan_ok=True
    )


@pytest.mark.parametrize("seed", range(24))
def test_masks(seed):
    rng = np.random.default_rng(seed)
    truth, probability = roads(seed)
    valid = np.ones_like(truth)
    valid[40:70, 90:140] = seed % 3 > 0
    settings = {
        "threshold": round(rng.uniform(0.1, 0.8), 3),
        "radius": int(rng.integers(0, 5)),
        "tolerance": int(rng.choice([0, 0, 1, 3])),
        "segment_length": int(rng.integers(5, 40)),
        "pixel_size": (1.0, 1.0) if seed % 2 else tuple(rng.uniform(0.3, 2, 2)),
        "snap": float(rng.choice([2, 4, 9])),
        "spacing": float(rng.choice([20, 50])),
    }
    result = inspector.evaluate(
        truth=truth, prediction=probability, valid=valid, scores="all", **settings
    )
    assert_equal(result, reference.mask_scores(truth, probability, valid, **settings))


def streets(seed, jitter):
    """A bent grid with streets missing, loops and a ring."""
    layout, noise = np.random.default_rng(seed), np.random.default_rng([seed, jitter])
    grid = np.mgrid[:4, :4].transpose(1, 2, 0) * 45 + layout.uniform(0, 15, (4, 4, 2))
    grid += noise.uniform(-jitter, jitter, grid.shape)
    at = {(i, j): tuple(grid[i, j].tolist()) for i in range(4) for j in range(4)}
    lines = [[at[a], at[b]] for a in at for b in ((a[0] + 1, a[1]), (a[0], a[1] + 1)) if b in at]
    ring = [(200.0 + jitter, 0.0), (240.0, 3.0), (221.0, 50.0), (200.0 + jitter, 0.0)]
    return network(ring, *(line for line in lines if noise.random() > 0.2))


@pytest.mark.parametrize("seed", range(6))
def test_graphs(seed):
    truth, prediction = streets(seed, 0), streets(seed, 4)
    edges = reference.edges_of(truth), reference.edges_of(prediction)
    assert_equal(
        inspector.evaluate(truth=truth, prediction=prediction), reference.apls(*edges, 4, 50)
    )
    result = inspector.evaluate(
        truth=truth, prediction=prediction, scores="topo", protocol="sat2graph-small"
    )
    assert_equal(result, reference.topo(*edges, 500 / 3))


@pytest.mark.parametrize("seed", range(4))
def test_several_classes_with_void(seed):
    rng = np.random.default_rng(seed)
    truth, prediction = (
        rng.choice([0, 1, 2, 5, 255], (2, 12, 12)).repeat(4, 1).repeat(4, 2).astype(np.uint8)
    )
    result, kept = (
        inspector.evaluate(truth=truth, prediction=prediction, focus_class=2),
        truth != 255,
    )
    expected = reference.pixel_scores(truth == 2, prediction == 2, kept)
    expected["miou"] = reference.mean_iou(truth[kept], prediction[kept], [255])
    expected["accuracy"] = (truth == prediction)[kept].mean()
    assert_equal(result, expected | reference.weighted_roc(truth == 2, prediction == 2, kept))


def test_weights_deeper_than_a_byte():
    truth = np.zeros((700, 90), bool)
    truth[:9] = True
    prediction = np.random.default_rng(0).random(truth.shape) < np.linspace(0.9, 0, 700)[:, None]
    result = inspector.evaluate(truth=truth, prediction=prediction, scores="wtpr,wfpr,wroc")
    assert_equal(result, reference.weighted_roc(truth, prediction, np.ones_like(truth)))
