"""Small shapes whose scores can be worked out by hand, and the edge cases."""

import math

import networkx as nx
import numpy as np
import pytest

import inspector
from inspector.core import layers, limits
from inspector.core.evaluator import Case
from inspector.core.layers import Choice
from inspector.scores.apls import measure as apls
from inspector.scores.measuring import measure
from inspector.scores.registry import SCORES
from inspector.scores.steps.masks import PREDICTION, TRUTH
from tests.scenes import case_of, network, roads, two_towns


def scores(truth, prediction, names="all", **options):
    return inspector.evaluate(truth=truth, prediction=prediction, scores=names, **options)


def line(*spans):
    mask = np.zeros((21, 120), bool)
    for start, stop in spans:
        mask[10, start:stop] = True
    return mask


def test_a_class_iou_is_its_diagonal_over_row_and_column():
    matrix = np.array([[20, 2, 1, 2], [3, 9, 0, 0], [1, 0, 9, 0], [1, 0, 0, 9]])
    truth, prediction = (np.repeat(ids.ravel(), matrix.ravel())[None] for ids in np.mgrid[:4, :4])
    result = scores(truth, prediction, "miou", mean_over=[0])
    assert result.confusion.matrix.tolist() == matrix.tolist()
    assert result.miou == pytest.approx(2 / 3)


def test_the_threshold_is_strict_and_floats_are_not_rounded():
    truth = np.array([[1, 1, 1, 0]], bool)
    assert scores(truth, np.uint8([[51, 52, 200, 0]]), "tp", threshold=0.2).tp == 2
    assert scores(truth, np.array([[0.5, 0.5000001, 0.4999999, 0]]), "tp").tp == 1


def test_three_classes_make_one_label_map_with_or_without_a_threshold():
    truth = np.array([[0, 1, 1, 2]]).repeat(5, 0)
    soft = np.array([[[0.9, 0.3, 0.1, 0.1]], [[0.1, 0.4, 0.8, 0.1]], [[0, 0.3, 0.1, 0.8]]]).repeat(
        5, 1
    )
    result = scores(truth, soft, "miou,recall")
    assert result.miou == 1
    assert result.recall == 1
    assert result.focus_class == 1
    assert result.threshold is None
    result = scores(truth, soft, "miou,recall", threshold=0.5)
    assert result.recall == 0.5
    assert result.miou == pytest.approx((1 / 2 + 1 / 2 + 1) / 3)


def test_a_gap_in_one_of_five_segments():
    result = scores(line((10, 111)), line((10, 55), (65, 111)), radius=0)
    assert result.completeness == 91 / 101
    assert result.correctness == 1
    assert result.connected_share == 4 / 5
    assert result.connectivity == 2 * 81 / (101 + 91)
    assert result.cldice == pytest.approx(2 * 91 / (101 + 91))
    assert result.betti0_error == 1
    assert result.betti1_error == 0
    # Thin lines weigh 1 everywhere.
    assert result.wtpr == 91 / 101


def test_radius_closes_gaps_but_only_tolerance_is_slack():
    shifted = np.roll(line((10, 111)), 2, 0)
    assert scores(line((10, 111)), shifted, radius=5).completeness == 0
    assert scores(line((10, 111)), shifted, radius=0, tolerance=2).completeness == 1
    gapped = line((10, 40), (44, 111))
    # Four control nodes; the gap cuts the first off, and with it half of the pairs.
    result = scores(line((10, 111)), gapped, radius=1)
    assert result.apls_truth_to_prediction == pytest.approx(0.5, abs=0.01)
    assert scores(line((10, 111)), gapped, radius=2).apls > 0.99


def test_an_opened_ring_loses_a_hole():
    ring = np.zeros((30, 30), bool)
    ring[5:25, 5:25] = True
    ring[8:22, 8:22] = False
    opened = ring.copy()
    opened[:, 15] &= np.arange(30) > 15
    result = scores(ring, opened, "topology")
    assert result.betti0_error == 0
    assert result.betti1_error == 1


def test_apls_of_a_road_cut_in_the_middle():
    # Control nodes at 0, 50, 100 and 150: four of the six pairs cross the cut.
    result = scores(network([(0, 0), (150, 0)]), network([(0, 0), (70, 0)], [(80, 0), (150, 0)]))
    assert result.apls_truth_to_prediction == pytest.approx(1 / 3)
    assert result.apls_prediction_to_truth == 1
    assert result.apls == pytest.approx(0.5)


def test_sat2graph_charges_a_missing_node_for_every_pair_and_averages():
    road, stray = [(200, 200), (341, 200)], [(200, 900), (210, 900)]
    result = scores(network(road, stray), network(road), "default", protocol="sat2graph")
    # Four nodes land, and only their pair 141 m apart counts; nine pairs have a missing end.
    assert result.apls_truth_to_prediction == pytest.approx(1 / 10)
    assert result.apls == pytest.approx(0.55)


def test_a_scene_larger_than_the_square_is_not_cropped_in_silence():
    road = network([(100, 100), (900, 100), (900, 900)])
    result = scores(road, road, "apls", protocol="sat2graph-small")
    assert "reach beyond" in result.notices[-1]


def test_topo_of_half_a_road():
    # One seed, at 50 m, listed twice. Of 18 holes, the 11 marbles fill 11.
    result = scores(network([(0, 0), (100, 0)]), network([(0, 0), (60, 0)]), "topo")
    assert result.topo_precision == 1
    assert result.topo_recall == pytest.approx(11 / 18)


def test_apls_does_not_depend_on_the_order_of_nodes():
    rng, grid = np.random.default_rng(0), nx.grid_2d_graph(6, 6)
    edges = [[(30 * x, 30 * y) for x, y in edge] for edge in grid.edges]
    moved = [[(x + 2, y + 2) for x, y in edge] for edge in edges if rng.random() > 0.2]
    found = {
        scores(network(*edges[::a]), network(*moved[::b]), "apls").apls
        for a in (1, -1)
        for b in (1, -1)
    }
    assert len(found) == 1


def test_stored_edges_count_shared_ends_twice():
    graph = network([(10.9, 10.2), (60, 10), (110, 10)], [(110, 10), (300, 10)])
    mask = line((10, 111))
    result = scores(mask, mask, "default", truth_graph=graph, segment_length=0, radius=0)
    assert result.connectivity == 2 * 102 / (102 + 101)


EMPTY, ROAD = np.zeros((21, 120), bool), line((10, 111))
TOTAL = ("quality", "connectivity", "cldice", "apls", "topo_f1")


@pytest.mark.parametrize("pair", [(ROAD, EMPTY), (EMPTY, ROAD)])
def test_one_empty_side_is_a_total_failure(pair):
    assert [scores(*pair)[name] for name in TOTAL] == [0] * 5


def test_two_empty_sides_are_undefined_with_reasons():
    result = scores(EMPTY, EMPTY)
    for name in (*TOTAL, "iou", "completeness", "wroc"):
        assert math.isnan(result[name])
        assert result.reasons[name]
    assert result.miou == 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (40, 70)])
@pytest.mark.parametrize(("threshold", "iou"), [(0, 1), (1, 0)])
def test_full_masks_at_the_extreme_thresholds(shape, threshold, iou):
    result = scores(np.ones(shape, bool), np.full(shape, 0.6), threshold=threshold)
    assert result.iou == iou
    assert result.completeness == iou
    assert result.wtpr == iou
    assert math.isnan(result.wroc)


def test_noise_is_a_total_failure_for_graph_scores_and_keeps_the_rest():
    noise = np.random.default_rng(0).random((900, 900))
    result = scores(np.pad(ROAD, ((0, 879), (0, 780))), noise, radius=0)
    assert result.apls == 0
    assert result.topo_f1 == 0
    assert result.counts["apls"] == 1
    assert "the prediction is noise" in result.notices[-1]
    assert 0.3 < result.completeness < 0.7


def test_past_the_limit_a_prediction_as_dense_as_its_truth_is_no_noise(monkeypatch):
    truth, prediction = two_towns()
    expected = scores(truth, prediction, "apls").apls
    # The truth has 10 junctions, and the prediction 10 ends more.
    monkeypatch.setattr(limits, "traced_nodes", lambda pixels: 12)
    assert scores(truth, prediction, "apls").apls == expected > 0.5
    monkeypatch.setattr(limits, "traced_nodes", lambda pixels: 5)
    assert "the truth is noise" in scores(truth, prediction, "apls").reasons["apls"]


def test_the_shares_of_the_loss_add_up():
    case = case_of(*roads(3))
    for role in (TRUTH, PREDICTION):
        result = apls.direction(case, role)
        assert 0 < result.shares.sum() == pytest.approx(1 - result.score)


def test_an_estimate_is_marked_and_near_and_never_the_final_figure(monkeypatch):
    monkeypatch.setattr(apls, "ESTIMATE_FROM", 600)
    exact = case_of(*two_towns(), spacing=2)
    rough = Case(exact._sample, exact._settings, exact._cache, live=True)
    estimate, final = measure(rough, ["apls"]), measure(exact, ["apls"])
    assert 0 < abs(estimate.apls - final.apls) < 2 * estimate.margins["apls"] < 0.02
    assert not final.margins


@pytest.mark.parametrize("tolerance", [0, 2])
def test_what_is_drawn_adds_up_to_what_is_counted(tolerance):
    case = case_of(*roads(1), tolerance=tolerance, radius=4)
    numbers = measure(case, [value.name for score in SCORES.values() for value in score.metrics])
    marks = {key: score.layer(case, Choice()).marks for key, score in SCORES.items()}

    def drawn(key, *colours):
        return sum(
            m.mask.count
            for m in marks[key]
            if hasattr(m, "mask") and (m.colour in colours or not colours)
        )

    assert drawn("pixels", layers.FOUND) == numbers.tp
    assert drawn("pixels", layers.EXTRA, layers.MUTED_EXTRA) == numbers.fp
    assert drawn("pixels", layers.MISSED, layers.MUTED_MISSED) == numbers.fn
    assert drawn("completeness", layers.FOUND) / drawn("completeness") == numbers.completeness
    assert drawn("completeness", layers.NEUTRAL) > 0
    assert drawn("connectivity") == drawn("completeness")
    amounts = [mark.amount for mark in marks["connectivity"] if mark.label]
    assert amounts[0] / sum(amounts) == numbers.connected_share
    dots = [len(mark.xy) for mark in marks["apls"] if isinstance(mark, layers.Dots)]
    assert sum(dots) == len(apls.control_nodes(case, TRUTH))
    assert drawn("topology") == numbers.tp + numbers.fp


def test_a_pair_of_nodes_shows_both_routes_and_its_penalty():
    straight, bent = [(0, 0), (30, 0)], [(0, 0), (15, 20), (30, 0)]
    case = case_of(network(straight), network(bent))
    clicks = tuple(map(tuple, np.subtract(straight, case.sample.corner)))
    layer = SCORES["apls"].layer(case, Choice(clicks=clicks))
    assert "30.0 m in the truth, 50.0 m in the prediction" in layer.note
    assert layer.note.endswith("= 0.667.")
    assert [mark.amount for mark in layer.marks if "route" in mark.label] == ["50 m", "30 m"]


def test_the_roc_curve_passes_through_the_current_point():
    truth, soft = roads(2)
    curve = (
        SCORES["wroc"].layer(case_of(truth, np.uint8(soft * 255), threshold=0.4), Choice()).curve
    )
    assert np.hypot(curve.x - curve.point[0], curve.y - curve.point[1]).min() < 1e-12


def test_void_across_a_road_breaks_nothing():
    road = np.zeros((40, 200), np.uint8)
    road[17:24] = 1
    truth = road.copy()
    truth[:, 100:102] = 255
    result = inspector.evaluate(truth=truth, prediction=road, segment_length=0)
    assert result.connectivity == 1
    assert result.connected_share == 1
    assert result.completeness == 1
