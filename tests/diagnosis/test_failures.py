import numpy as np
import pytest
from scipy import ndimage

import inspector
from inspector.core.sample import patched
from inspector.diagnosis import failures
from inspector.diagnosis.failure import mend
from inspector.scores.steps.masks import PREDICTION, mask
from inspector.scores.steps.subject import is_of_lines
from tests.scenes import case_of, network, roads, two_towns


def bar(rows, columns, shape=(80, 200)):
    pixels = np.zeros(shape, bool)
    pixels[slice(*rows), slice(*columns)] = True
    return pixels


ROAD = bar((20, 27), (0, 200))


def kinds(truth, prediction, **options):
    return [failure.kind for failure in failures.find(case_of(truth, prediction, **options))]


def test_the_cut_bridge_comes_first_though_it_is_the_shortest():
    first, *others = failures.list_failures(case_of(*two_towns()))
    assert first.kind == "gap"
    assert first.size == 12
    assert len(others) == 4
    assert first.place == pytest.approx((260, 120), abs=1)
    assert all(
        other.size == 24 and first.gains["apls"] > 5 * other.gains["apls"] for other in others
    )


def test_a_gap_closes_at_the_threshold_and_radius_it_names():
    truth, prediction = two_towns()
    first, *others = failures.list_failures(case_of(truth, prediction))
    assert first.closing_threshold == 0.34
    assert first.closing_radius == 6
    assert others[0].closing_threshold is None
    for name, closed, still_open in (("threshold", 0.34, 0.35), ("radius", 6, 5)):
        apls = [
            inspector.evaluate(truth=truth, prediction=prediction, **{name: v}).apls
            for v in (closed, still_open)
        ]
        assert apls[0] > 0.85 > 0.7 > apls[1]


@pytest.mark.parametrize("seed", range(3))
def test_mending_changes_each_score_by_exactly_the_amount_listed(seed):
    truth, soft = roads(seed)
    case, before = case_of(truth, soft), inspector.evaluate(truth=truth, prediction=soft)
    listed = failures.list_failures(case, "network")
    assert len(listed) > 3
    for failure in listed:
        mended = patched(mask(case, PREDICTION), mend(case, failure)).array()
        changed = mended != (soft > 0.5)
        assert changed.any()
        assert np.array_equal(mended[changed], truth[changed])
        after = inspector.evaluate(truth=truth, prediction=mended)
        assert failure.gains == {
            name: after[name] - before[name] for name in ("apls", "connectivity", "iou")
        }


def test_the_four_kinds():
    other, link, spur = bar((60, 67), (0, 200)), bar((20, 67), (50, 57)), bar((0, 20), (150, 157))
    assert kinds(ROAD, ROAD & ~link) == ["gap"]
    assert kinds(ROAD | spur, ROAD) == ["missed line"]
    assert kinds(ROAD | other, ROAD | other | link) == ["false link"]
    assert kinds(ROAD, ROAD | other) == ["stray piece"]


def test_grazing_is_no_failure_but_a_hairline_cut_is():
    assert kinds(ROAD, ROAD & ~bar((20, 24), (60, 140))) == []
    assert kinds(ROAD, ROAD & ~bar((0, 80), (100, 101))) == ["gap"]


def test_the_ceiling_is_no_failure():
    close = ROAD | bar((33, 40), (0, 200))
    assert inspector.evaluate(truth=close, prediction=close, radius=4).completeness < 0.5
    assert kinds(close, close, radius=4) == []


def test_blobs_are_listed_as_regions_by_area():
    truth = bar((10, 40), (10, 40)) | bar((50, 70), (100, 120))
    prediction = ndimage.binary_erosion(truth) & ~bar((0, 80), (90, 200)) | bar((5, 10), (150, 160))
    listed = failures.list_failures(case_of(truth, prediction, pixel_size=2))
    assert [(f.kind, f.size) for f in listed] == [
        ("missed region", 1600),
        ("missed region", 464),
        ("false region", 200),
    ]
    assert listed[0].gains["iou"] == pytest.approx(400 / 1350)


def test_mending_among_several_classes_restores_the_true_class():
    truth = np.uint8(bar((10, 40), (10, 40)) + 2 * bar((50, 70), (100, 120)))
    [failure] = failures.list_failures(
        case_of(truth, np.minimum(truth, 1), prediction_kind="labels", as_is=True)
    )
    assert failure.gains["miou"] == pytest.approx(1 - (1 + 9 / 13) / 3)


def test_a_graph_prediction_is_listed_by_length_without_gains():
    listed = inspector.failures(
        truth=ROAD, prediction=network([(0, 23.5), (80, 23.5)], [(120, 23.5), (200, 23.5)])
    )
    assert [(row["kind"], row["length_m"], "apls_gain" in row) for row in listed] == [
        ("gap", 36, False)
    ]


def test_a_ragged_blob_with_holes_is_no_network():
    y, x = np.mgrid[-100:100, -100:100]
    leaf = np.hypot(x, y) < 68 + 5 * np.sin(25 * np.arctan2(y, x))
    leaf &= np.hypot(x % 40 - 20, y % 40 - 20) > 4
    assert not is_of_lines(case_of(leaf, leaf))
    assert is_of_lines(case_of(*two_towns()))


def test_wide_roads_are_lines_and_small_cells_are_not():
    road = np.zeros((4096, 4096), bool)
    road[2000:2160] = True
    assert is_of_lines(case_of(road))
    y, x = np.ogrid[:32, :32]
    cells = np.any([np.hypot(x - a, y - b) <= 7 for a, b in ((5, 5), (26, 9), (14, 27))], axis=0)
    assert is_of_lines(case_of(cells)) is False


def test_a_small_tile_of_a_road_is_not_taken_for_regions():
    road, corner, cells = np.zeros((3, 64, 64), bool)
    road[30:38] = corner[:8, :20] = cells[10:20, 10:20] = cells[40:50, 54:] = True
    assert [is_of_lines(case_of(mask)) for mask in (road, corner, cells)] == [True, None, False]
    assert is_of_lines(case_of(road | np.roll(road, 1, 0) | road.T | np.roll(road.T, 1, 1)))
