"""Which of a folder's parts are taken for each role."""

import numpy as np
from pytest import approx

from tests.files import writers
from tests.files.helpers import (
    GUESS,
    IOU,
    SHAPE,
    TRUTH,
    box,
    choices,
    evaluate,
    has_notice,
    iou,
    refused,
    save,
    u8,
)

PHOTO = u8(np.random.default_rng(0).integers(0, 256, (*SHAPE, 3)))
SAMPLES = {"a": [(1, 4, 14, 5, 30)], "b": [(1, 4, 14, 5, 30)]}
GUESSES = {"a": [(1, 6, 17, 8, 33)], "b": [(1, 6, 17, 8, 33)]}


def write(root, **folders):
    for folder, content in folders.items():
        for name in "ab":
            save(root / folder.replace("__", "/") / f"{name}.png", content)


def test_a_folder_named_valid_is_the_area_only_if_it_is_a_mask(tmp_path):
    write(tmp_path, gt=TRUTH, pred=GUESS, valid=PHOTO)
    assert evaluate(tmp_path)["iou"] == approx(IOU)
    write(tmp_path, valid=box(0, 24, 0, 20))
    assert evaluate(tmp_path)["iou"] == approx(iou(TRUTH[:, :20], GUESS[:, :20]))


def test_masks_among_the_results_are_not_the_truth(tmp_path):
    write(tmp_path, data__test__masks=TRUTH, results__labels=GUESS, results__overlays=PHOTO)
    assert evaluate(tmp_path).taken == {"truth": "data/test/masks", "prediction": "results/labels"}


def test_the_candidates_that_agree_best_are_offered_first(tmp_path):
    write(tmp_path, gt=TRUTH, results__a=box(8, 20, 12, 36), results__b=GUESS, results__c=PHOTO)
    assert choices(tmp_path) == [{"prediction": str(tmp_path / "results" / n)} for n in "ba"]


def test_a_prediction_with_no_usual_name_is_offered(tmp_path):
    write(tmp_path, gt=TRUTH, unet=GUESS, tiles=PHOTO)
    assert choices(tmp_path) == [{"prediction": str(tmp_path / "unet")}]


def test_a_coco_truth_and_its_results_are_found(tmp_path):
    writers.TRUTHS["coco runs"](tmp_path / "annotations", SAMPLES)
    train = writers.TRUTHS["coco runs"](tmp_path, {name: [(1, 0, 3, 0, 3)] for name in "abc"})
    train.rename(tmp_path / "annotations/a_other.json")
    writers.ultralytics(tmp_path / "runs" / "val", GUESSES)
    result = evaluate(tmp_path)
    assert result.taken == {
        "truth": "annotations/set.json",
        "prediction": "runs/val/predictions.json",
    }
    assert result["iou"] == approx(IOU)


def test_a_yolo_project(tmp_path):
    write(tmp_path, valid__images=PHOTO)
    writers.TRUTHS["yolo"](tmp_path / "valid/labels", SAMPLES)
    writers.TRUTHS["yolo"](tmp_path / "train/labels", {"c": SAMPLES["a"]})
    writers.TRUTHS["yolo"](tmp_path / "runs/segment/predict/labels", GUESSES)
    save(tmp_path / "data.yaml", "names: [crack]\n")
    result = evaluate(tmp_path)
    assert result.taken["truth"] == "valid/labels"
    assert result["iou"] == approx(IOU)
    assert result.classes.name(result.focus_class) == "crack"


def test_a_message_says_which_folders_were_taken_and_why_they_do_not_pair(tmp_path):
    write(tmp_path, gt=TRUTH)
    save(tmp_path / "pred/1.png", GUESS)
    save(tmp_path / "pred/2.png", GUESS)
    with refused("the truth in .*gt has 'a', and the prediction in .*pred has '1'"):
        evaluate(tmp_path)
    with refused("names do not pair"):
        evaluate(tmp_path, missing="empty")


def test_unpaired_predictions_are_always_named(tmp_path):
    write(tmp_path, gt=TRUTH, pred=GUESS)
    save(tmp_path / "pred/z.png", GUESS)
    assert [problem.name for problem in evaluate(tmp_path).problems] == ["z"]
    assert has_notice(evaluate(tmp_path, ids=["a"]), "not scored: z.")
    assert has_notice(evaluate(truth=tmp_path / "gt/a.png", prediction=tmp_path / "pred"), "b, z.")


def test_the_training_split_is_left_out(tmp_path):
    write(tmp_path, labels__test=TRUTH, preds__test=GUESS)
    for name in "cde":
        save(tmp_path / f"labels/train/{name}.png", TRUTH)
        save(tmp_path / f"preds/train/{name}.png", TRUTH)
    assert evaluate(tmp_path).taken == {"truth": "labels/test", "prediction": "preds/test"}
