"""Cases in which one file, model or part of a set once changed another's numbers."""

import math

import numpy as np
import pytest
from affine import Affine
from pytest import approx

from tests.files.helpers import (
    GUESS,
    TRUTH,
    box,
    choices,
    class_scores,
    evaluate,
    miou,
    save,
    save_with_gdal,
    u8,
)
from tests.files.scenery import labelled, write
from tests.files.writers import GRID


def test_a_rivals_pixel_size_is_not_borrowed(tmp_path):
    shifted = np.roll(TRUTH, 6, 1)
    rival = save_with_gdal(tmp_path / "b.tif", u8(shifted), **GRID)
    roles = {"truth": TRUTH, "models": {"a": shifted, "b": rival}, "scores": "hausdorff"}
    assert choices(**roles) == [
        {"pixel_size": (0.5,)},
        {"lengths_in_pixels": True},
        {"as_is": True},
    ]
    result = evaluate(**roles, as_is=True)
    assert result.models["a"].hausdorff == 6
    assert result.models["b"].hausdorff == 3
    assert math.isnan(result.comparisons["b"].difference["hausdorff"])
    assert evaluate(**roles, lengths_in_pixels=True).models["b"].hausdorff == 6


def test_a_mean_of_metres_and_pixels_is_refused(tmp_path):
    (tmp_path / "p").mkdir()
    save_with_gdal(tmp_path / "p/a.tif", u8(GUESS), **GRID)
    save(tmp_path / "p/b.png", u8(GUESS))
    roles = {"truth": {"a": TRUTH, "b": TRUTH}, "prediction": tmp_path / "p"}
    assert choices(**roles, scores="hd95")
    assert "metres" in evaluate(**roles, scores="hd95", as_is=True).reasons["hd95"]
    assert evaluate(**roles, scores="iou").iou > 0


def test_an_empty_prediction_is_as_far_as_the_diagonal_with_oblong_pixels():
    result = evaluate(
        truth=TRUTH, prediction=TRUTH & False, scores="hausdorff", pixel_size=(2, 0.5)
    )
    assert result.hausdorff == approx(math.hypot(40 * 2, 24 * 0.5))


def test_class_ids_are_warped_without_mixing_them(tmp_path):
    ids = u8(np.where(box(0, 24, 0, 20), 1, 9))
    ids[:6] = 5
    coarse = GRID | {"transform": GRID["transform"] @ Affine.scale(2)}
    truth = save_with_gdal(tmp_path / "t.tif", ids, **GRID)
    prediction = save_with_gdal(tmp_path / "p.tif", ids[::2, ::2], **coarse)
    assert evaluate(truth=truth, prediction=prediction).miou == 1


def test_thresholds_are_tuned_for_the_focus_class_of_the_scored_set(tmp_path):
    truths = {"a": u8(box(0, 20, 0, 30) + 2 * box(21, 24, 0, 9))}
    truths["b"] = u8(np.choose(truths["a"], [0, 2, 1]))
    soft = {name: np.array([ids == 0, ids == 1, ids == 2], float) for name, ids in truths.items()}
    for planes in soft.values():
        planes[1] = 0.1 + 0.1 * planes[1]
    roles = {"truth": truths, "prediction": soft, "ids": ["a"], "as_is": True, "scores": "dice"}
    result = evaluate(**roles, threshold="best", tune_ids=["b"])
    assert result.focus_class == 1
    assert result.dice == 1


def test_post_processing_changes_the_map_that_miou_is_of():
    truth = u8(box(2, 12, 2, 30) + 2 * box(14, 22, 2, 30))
    specked = truth.copy()
    specked[18, 10:12] = 1
    scores = class_scores(specked, 3)
    scores[2, 18, 10:12] = scores[0, 18, 10:12] + 0.01
    assert evaluate(truth=truth, prediction=scores, focus_class=1).miou < 1
    assert evaluate(truth=truth, prediction=scores, focus_class=1, smallest_piece=5).miou == 1


@pytest.mark.parametrize("numbering", [(1, 2, 3, 4, 5), (0, 2, 1, 3, 4), (4, 3, 2, 1, 0)])
def test_one_renumbered_file_is_named_and_not_scored(tmp_path, numbering):
    truths, guesses = map(np.array, zip(*map(labelled, range(10)), strict=True))
    files = guesses.copy()
    files[7] = u8(numbering)[guesses[7]]
    result = evaluate(**write(tmp_path, u8(truths), u8(files)), scores="miou")
    assert [problem.name for problem in result.problems] == ["s7"]
    assert result.miou == approx(miou(np.delete(truths, 7, 0), np.delete(guesses, 7, 0)))
    assert list(result.class_counts) == [0, 1, 2, 3, 4]


def test_truths_that_a_model_lacks_still_show_what_255_is(tmp_path):
    void_only = u8(box(0, 5, 0, 40) * 255)
    truths = {
        "a": void_only,
        "b": u8(void_only + box(8, 20, 2, 30) * 2),
        "c": u8(void_only + GUESS),
    }
    options = {"truth": truths, "scores": "accuracy", "as_is": True}
    partial = {"a": u8(GUESS)}
    alone = evaluate(prediction=partial, **options)
    assert alone.accuracy == approx(1 - GUESS[5:].mean())
    assert evaluate(models={"a": partial, "b": truths}, **options).accuracy == alone.accuracy


def test_two_planes_stand_for_the_truths_two_classes():
    planes = np.array([~GUESS, GUESS]) * 0.8 + 0.1
    assert evaluate(truth=u8(TRUTH + 1), prediction=planes).miou == approx(miou(TRUTH, GUESS))
