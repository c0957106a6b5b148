"""Where a score goes, and the usual remedies."""

import numpy as np
import pytest

import inspector
from inspector.core.settings import PROTOCOLS
from inspector.diagnosis.overview import Positions
from inspector.geometry.raster.bitmap import Bitmap
from tests.scenes import network, roads, two_towns

CAUSES = ("missed", "cut", "invented", "joined", "length")
LEFT, RIGHT = [(0, 0), (30, 0)], [(40, 0), (70, 0)]


def lost(truth, prediction, **options):
    result = inspector.evaluate(truth=truth, prediction=prediction, scores="default", **options)
    return result.apls, {cause: result[f"apls_lost_{cause}"] for cause in CAUSES}


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("seed", range(4))
def test_the_parts_add_up_to_the_loss(protocol, seed):
    apls, parts = lost(*roads(seed, (600, 800)), protocol=protocol, as_is=True)
    assert 0 < apls < 1
    assert min(parts.values()) >= 0
    assert sum(parts.values()) == pytest.approx(1 - apls)


@pytest.mark.parametrize(
    ("cause", "truth", "prediction"),
    [
        ("missed", [LEFT, RIGHT], [LEFT]),
        ("invented", [LEFT], [LEFT, RIGHT]),
        ("cut", [[(0, 0), (70, 0)]], [[(0, 0), (20, 0)], [(22, 0), (70, 0)]]),
        ("joined", [[(0, 0), (20, 0)], [(22, 0), (70, 0)]], [[(0, 0), (70, 0)]]),
        ("length", [LEFT], [[(0, 0), (15, 3), (30, 0)]]),
    ],
)
def test_each_fault_has_its_own_part(cause, truth, prediction):
    apls, parts = lost(network(*truth), network(*prediction))
    assert apls < 1
    assert parts == pytest.approx(dict.fromkeys(CAUSES, 0) | {cause: 1 - apls})


def test_kinds_of_error_on_squares():
    truth, prediction = np.zeros((2, 200, 200), bool)
    truth[10:50, 10:50] = prediction[10:50, 10:51] = True
    truth[150:160, 150:160] = True
    truth[80:120, 10:110] = prediction[80:120, 10:60] = True
    result = inspector.evaluate(truth=truth, prediction=prediction, scores="errors,fp,fn")
    assert result.segment_errors == 100
    assert 40 <= result.boundary_errors < 150
    assert result.boundary_errors + result.extent_errors == 40 + 2000


def test_gaps_in_a_row_on_the_only_bridge_are_the_first_failure():
    truth, prediction = two_towns()
    prediction[117:124, 254:266] = 0.9
    for left in (230, 256, 282):
        prediction[110:130, left : left + 9] = 0
    first = inspector.failures(truth=truth, prediction=prediction)[0]
    assert first["kind"] == "gaps in a row"
    assert first["count"] == 3
    before = inspector.evaluate(truth=truth, prediction=prediction).apls
    prediction[110:130, 226:295] = truth[110:130, 226:295]
    after = inspector.evaluate(truth=truth, prediction=prediction).apls
    assert first["apls_gain"] == pytest.approx(after - before, abs=1e-3)


@pytest.mark.parametrize(
    ("setting", "counts"),
    [
        ({}, (30, 4)),
        ({"low_threshold": 0.3}, (0, 4)),
        ({"smallest_piece": 5}, (30, 0)),
        ({"smallest_piece": 4}, (30, 4)),
    ],
)
def test_post_processing_by_hand(setting, counts):
    truth = np.zeros((60, 200), bool)
    truth[20:23] = True
    soft = truth * 0.9
    soft[20:23, 95:105] = soft[50:52, 50:52] = 0.4
    soft[50:52, 150:152] = 0.9
    result = inspector.evaluate(truth=truth, prediction=soft, **setting)
    fn, fp = counts
    assert result.fn == fn
    assert result.fp == fp


def test_joining_closes_short_gaps_only_and_the_table_says_so(tmp_path):
    truth, soft = two_towns()
    path = tmp_path / "table.md"
    short, long = (
        inspector.evaluate(truth=truth, prediction=soft, join_gaps=length, output=path)
        for length in (4, 40)
    )
    assert short.apls_lost_cut > 0.2
    assert long.apls > 0.98
    assert "gaps up to 40 px joined" in path.read_text()


def test_seams_are_found_only_where_there_are_some():
    everywhere = ~Bitmap.empty((1500, 1500))
    wrong = np.random.default_rng(0).random((1500, 1500)) < 0.1
    assert Positions.of(Bitmap.where(wrong), everywhere).seam() is None
    wrong[255::256] = wrong[256::256] = wrong[:, 256::256] = wrong[:, 255::256] = True
    assert Positions.of(Bitmap.where(wrong), everywhere).seam()[0] == 256


def test_a_slight_excess_of_rare_errors_is_no_seam():
    positions = Positions()
    positions.seams[:] = (3500, 100_000), (27_000, 1_000_000)
    assert positions.seam() is None


def test_an_estimate_is_marked_and_holds_the_exact_value():
    across = [[(x, y), (x + 100, y)] for x in range(0, 5000, 100) for y in range(0, 5000, 100)]
    streets = across + [[point[::-1] for point in street] for street in across]
    pair = {
        "truth": network(*streets),
        "prediction": network(*streets[:-900:2], *streets[1::2]),
        "scores": "apls",
    }
    with pytest.warns(inspector.NoticeWarning, match="estimate"):
        (row,) = inspector.evaluate(**pair, estimate=True).samples
    assert 0 < abs(row.apls - inspector.evaluate(**pair).apls) < row.margins["apls"] < 0.02
