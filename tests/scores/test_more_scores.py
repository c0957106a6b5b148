"""The scores that papers print, on shapes worked by hand and against plain versions."""

import math
import tracemalloc

import numpy as np
import pytest
from scipy import ndimage, special, stats

import inspector
from inspector.scores.weighted_roc import weights
from tests.scenes import case_of, roads

pytestmark = pytest.mark.filterwarnings("ignore::inspector.NoticeWarning")


def scores(truth, prediction, names, **options):
    return inspector.evaluate(
        truth=truth, prediction=prediction, scores=names, as_is=True, **options
    )


def square(top, left, side):
    pixels = np.zeros((30, 40), bool)
    pixels[top : top + side, left : left + side] = True
    return pixels


def test_scores_of_the_counts():
    truth = np.array([[1, 1, 1, 1, 0, 0, 0, 0, 0, 0]], bool)
    prediction = np.array([[1, 1, 1, 0, 1, 1, 0, 0, 0, 0]], bool)
    found = scores(truth, prediction, "agreement,f1,sensitivity")
    assert dict(found) == pytest.approx(
        {
            "specificity": 4 / 6,
            "mcc": 10 / math.sqrt(5 * 4 * 6 * 5),
            "kappa": 0.4,
            "mean_accuracy": (3 / 4 + 4 / 6) / 2,
            "fwiou": 0.4 * 3 / 6 + 0.6 * 4 / 7,
            "dice": 2 / 3,
            "recall": 3 / 4,
        }
    )
    assert found.f1 == found.dice
    assert found["sensitivity"] == found.recall


def test_ranking_with_a_tie_and_with_void():
    truth = np.array([[0, 0, 1, 1, 0]], bool)
    soft = np.array([[0.1, 0.4, 0.4, 0.8, 0.9]])
    found = scores(truth, soft, "ranking", valid=np.array([[1, 1, 1, 1, 0]], bool))
    expected = {"auroc": 3.5 / 4, "average_precision": (1 + 2 / 3) / 2, "ods": 0.8, "ois": 0.8}
    assert dict(found) == pytest.approx(expected)


def test_ods_shares_one_threshold_and_ois_does_not():
    truth = np.array([[0, 1]], bool)
    found = scores([truth, truth], [np.array([[0.1, 0.3]]), np.array([[0.5, 0.9]])], "ods,ois")
    assert found.ods == 0.8
    assert found.ois == 1


@pytest.mark.parametrize("spread", [0.001, 1, 8])
def test_auroc_of_a_set_of_floats_is_near_the_exact_one(spread):
    rng = np.random.default_rng(0)
    truth = rng.random((6, 150, 150)) < 0.1
    soft = np.float32(1 / (1 + np.exp(-spread * (rng.normal(size=truth.shape) + 2 * truth - 1))))
    found = scores(list(truth), list(soft), "auroc", prediction_kind="probability")

    def exact(real, values):
        wins = stats.mannwhitneyu(values[real].astype(float), values[~real].astype(float)).statistic
        return wins / real.sum() / (~real).sum()

    assert found.auroc == pytest.approx(exact(truth, soft), abs=1e-4)
    assert found.samples[0].auroc == pytest.approx(exact(truth[0], soft[0]), abs=1e-9)


def test_outlines_of_a_square_and_a_dot():
    found = scores(square(5, 5, 3), square(6, 10, 1), "outlines", surface_tolerance=3)
    far = [3, 5, *np.hypot([3, 3, 4, 4, 5, 5], 1)]
    assert found.hausdorff == pytest.approx(math.sqrt(26))
    assert found.assd == pytest.approx((sum(far) + 3) / 9)
    assert found.surface_dice == 2 / 9
    assert found.boundary_iou == 0
    # Rims are 1 px wide here. Of 36 pixels each, 2 × 9 are shared.
    assert scores(square(5, 5, 10), square(5, 6, 10), "boundary_iou").boundary_iou == 18 / 54


@pytest.mark.parametrize("seed", range(3))
def test_distances_equal_a_distance_transform(seed):
    truth, soft = roads(seed)
    a, b = (mask & ~ndimage.binary_erosion(mask) for mask in (truth, soft > 0.5))
    there, back = (ndimage.distance_transform_edt(~x, (2, 0.5))[y] for x, y in ((a, b), (b, a)))
    found = scores(truth, soft, "outlines", pixel_size=(0.5, 2))
    assert found.hd95 == pytest.approx(
        max(np.percentile(distances, 95) for distances in (there, back))
    )
    assert found.hd95_pooled == pytest.approx(np.percentile([*there, *back], 95))
    assert found.hausdorff == pytest.approx(max(*there, *back))


def test_betti_matching_minds_the_place():
    here, there = (square(5, left, 7) & ~square(7, left + 2, 3) for left in (5, 25))
    names = "matching,betti0_error,betti1_error"
    assert list(scores(here, there, names).values()) == [2, 2, 0, 0]
    assert list(scores(here, np.roll(here, 1, 1), names).values()) == [0, 0, 0, 0]
    assert list(scores(here, square(5, 5, 7), names).values()) == [0, 1, 0, 1]


def test_empty_and_void():
    nothing = square(0, 0, 0)
    found = scores(square(5, 5, 3), nothing, "outlines,matching")
    assert list(found.values()) == [50, 50, 50, 50, 0, 0, 1, 0]
    names = "outlines,ranking,mcc,kappa"
    assert all(
        map(
            math.isnan,
            scores(nothing, nothing * 0.3, names, prediction_kind="probability").values(),
        )
    )
    void = scores(square(5, 5, 3), square(5, 6, 3) * 0.9, f"{names},agreement", valid=nothing)
    assert all(map(math.isnan, void.values()))


def test_weights_far_from_any_edge_equal_a_distance_transform():
    truth = np.zeros((700, 1100), bool)
    truth[20:26, 30:200] = truth[650, 1000] = True
    depth = weights(case_of(truth, truth)).depth
    plain = sum(ndimage.distance_transform_cdt(mask, "taxicab") for mask in (truth, ~truth))
    assert np.array_equal(depth, plain - 1)


def test_many_logits_are_never_copied_and_give_the_softmax():
    logits = 3 * np.random.default_rng(0).standard_normal((100, 200, 200), np.float32)
    truth = logits.argmax(axis=0)
    tracemalloc.start()
    found = scores(truth, logits, "miou,iou", focus_class=7, threshold=0.3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * logits.nbytes
    assert found == scores(
        truth, special.softmax(logits, 0), "miou,iou", focus_class=7, threshold=0.3
    )


def test_a_missing_prediction_of_many_classes_counts_in_auroc():
    truth = np.arange(90).reshape(1, -1).repeat(60, 0) // 30
    soft = np.eye(3)[truth].transpose(2, 0, 1) * 0.7 + 0.1
    found = scores({"a": truth, "b": truth}, {"a": soft}, "auroc,iou,wroc", missing="empty")
    assert [row.auroc for row in found.samples] == [1, 0.5]
    assert found.iou == 0.5
