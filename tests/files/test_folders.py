"""Pairing files by name, lists of ids and pairs, and finding the roles in a folder."""

import json
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from inspector.cli import main
from inspector.files.roles import find_roles
from tests.files.helpers import (
    GUESS,
    GUESSED,
    IOU,
    LABELS,
    MIOU,
    SHAPE,
    TRUTH,
    box,
    class_scores,
    evaluate,
    has_notice,
    iou,
    miou,
    refused,
    save,
    score_set,
    u8,
)

# Each has another score, so that a wrong pairing shows.
GUESSES = [np.roll(GUESS, shift, 0) for shift in range(3)]
IOUS = [iou(TRUTH, guess) for guess in GUESSES]


def write(folder, truth="truth/{}.png", prediction="prediction/{}.png", ids=("1", "2", "10")):
    for name, guess in zip(ids, GUESSES, strict=False):
        save(folder / truth.format(name), u8(TRUTH * 255))
        save(folder / prediction.format(name), u8(guess))
    return {"truth": (folder / truth).parent, "prediction": (folder / prediction).parent}


def ious(result):
    return [sample["iou"] for sample in result.samples]


@pytest.mark.parametrize(
    ("truth", "prediction", "ids"),
    [
        ("{}.png", "{}.tif", ("1", "2", "10")),
        ("Tile{}.PNG", "tile{}.png", ("1", "2", "10")),
        ("{}_mask.png", "{}_pred.npy", ("104", "105", "1040")),
        ("satImage_{}.png", "raw_satImage_{}.png", ("001", "002", "010")),
        ("{}_manual1.gif", "{}_test.tif", ("01", "02", "11")),
        ("city_{}_osm.png", "city_{}_fusion.png", ("0_-1", "0_-2", "1_1")),
        ("{}.png", "{}.pred.png", ("a.rf.1", "a.rf.2", "b.rf.1")),
        ("gt-{}.png", "out {}.png", ("图 a", "图 b", "图 c")),
        ("é{}.png", "e\u0301{}.png", ("1", "2", "3")),
    ],
)
def test_names_pair_in_natural_order(tmp_path, truth, prediction, ids):
    result = evaluate(**write(tmp_path, f"t/{truth}", f"p/{prediction}", ids))
    assert ious(result) == approx(IOUS)
    assert result.problems == ()


@pytest.mark.parametrize(
    ("truth", "prediction"),
    [
        ("a_mask", "b_mask"),
        ("tile_1_gt", "tile_2_pred"),
        ("2007_032_gt", "2007_033_pred"),
        ("x1_road", "x2_road"),
        ("city_0_1_osm", "city_1_1_fusion"),
    ],
)
def test_two_lone_files_with_other_ids_do_not_pair(tmp_path, truth, prediction):
    with refused("names do not pair.*`pairs`"):
        evaluate(**write(tmp_path, f"t/{truth}.png", f"p/{prediction}.png", ["_"]))


def test_files_never_pair_by_order(tmp_path):
    with refused("names do not pair.*`pairs`"):
        evaluate(**write(tmp_path, "t/a{}.png", "p/b{}.png"))


def test_a_role_with_one_of_the_samples(tmp_path):
    roles = write(tmp_path, "t/img_{}_gt.png", "p/img_{}_pred.png")
    for name in (1, 10):
        (tmp_path / f"p/img_{name}_pred.png").unlink()
    assert ious(evaluate(**roles)) == approx([IOUS[1]])


def test_two_files_with_one_id(tmp_path):
    roles = write(tmp_path)
    save(tmp_path / "truth/2.tif", TRUTH)
    with refused(r"2\.png and .*2\.tif have the same id"):
        evaluate(**roles)


def test_clutter_is_passed_over(tmp_path):
    roles = write(tmp_path)
    for name in (
        "README.md",
        ".DS_Store",
        "._1.png",
        "Thumbs.db",
        "1.png.aux.xml",
        "1.json",
        "log.csv",
        ".ipynb_checkpoints/1.png",
    ):
        save(tmp_path / "truth" / name, "")
    result = evaluate(**roles)
    assert ious(result) == approx(IOUS)
    assert result.problems == ()


@pytest.mark.parametrize(
    "name", ["my data", "道路 数据", "run [1]", "run#1", "what?", "wow!", "a%20b", "a.zip!b"]
)
def test_odd_characters_in_paths(tmp_path, name):
    if sys.platform == "win32" and "?" in name:
        pytest.skip("Windows has no such names")
    folder = tmp_path / name
    write(folder, name + " {}_gt.png", name + " {}_pred.tif")
    save(tmp_path / "whatX/9_gt.png", TRUTH)
    for result in (
        evaluate(folder),
        evaluate(truth=folder / "*_gt.png", prediction=folder / "*_pred.*"),
    ):
        assert ious(result) == approx(IOUS)
        assert result.problems == ()
    pages = save(folder / f"{name}.tif", class_scores(GUESSED, 5))
    assert evaluate(truth=LABELS, prediction=pages)["miou"] == approx(MIOU)


def test_what_did_not_pair_or_load_is_listed_and_the_rest_scored(tmp_path):
    roles = write(tmp_path)
    save(tmp_path / "truth/3.png", u8(TRUTH * 255))
    save(tmp_path / "prediction/4.png", GUESS)
    save(tmp_path / "prediction/1.png", b"half")
    result = evaluate(**roles)
    assert ious(result) == approx(IOUS[1:])
    assert result.total == 4
    messages = {problem.name: problem.message for problem in result.problems}
    assert messages.keys() == {"1", "3", "4"}
    assert "damaged" in messages["1"]
    assert "no prediction" in messages["3"]
    assert "no truth" in messages["4"]
    command = [sys.executable, "-m", "inspector", "score", tmp_path, "--scores", "iou"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 1
    assert "2 of 4" in done.stdout
    assert "truth: 0/" in done.stdout + done.stderr


@pytest.mark.parametrize(("truth", "guess"), [(TRUTH, GUESS), (LABELS, GUESSED)])
def test_a_missing_prediction_can_count_as_empty(tmp_path, truth, guess):
    result = score_set(tmp_path, [truth] * 2, [guess], missing="empty")
    assert result["iou"] == approx(
        iou(np.array([truth == 1] * 2), np.array([guess == 1, np.zeros(SHAPE, bool)]))
    )
    assert result.problems == ()
    assert has_notice(result, "scored as empty")


def test_an_empty_prediction_is_of_the_darkest_colour_even_if_that_is_not_black(tmp_path):
    viridis = np.uint8([(68, 1, 84), (33, 145, 140), (253, 231, 37)])
    result = score_set(tmp_path, [viridis[LABELS]] * 2, [viridis[GUESSED]], missing="empty")
    assert result["miou"] == approx(miou(np.array([LABELS] * 2), np.array([GUESSED, 0 * LABELS])))


@pytest.mark.parametrize(
    ("name", "message"),
    [("nowhere", "does not exist"), ("*.jpg", "matches no file"), ("", "holds no masks")],
)
def test_a_role_with_no_files(tmp_path, name, message):
    with refused(message):
        evaluate(truth=tmp_path / name, prediction=GUESS)


@pytest.mark.parametrize(
    "text",
    [
        "2\n10\n",
        "\ufeff10\r\n\r\n2\r\n2",
        "id\n2\n10",
        "# val\n2_gt.png\n10_gt",
        "a/2_p.png b/2_gt.png\na\\10_p.png",
        "2 1\n10 -1",
    ],
)
def test_ids_choose_samples(tmp_path, text):
    roles = write(tmp_path, "t/{}_gt.png", "p/{}_p.png")
    result = evaluate(**roles, ids=save(tmp_path / "val.txt", text))
    assert ious(result) == approx(IOUS[1:])
    assert result.total == 2
    assert result.problems == ()


def test_ids_without_a_suffix_that_both_roles_have(tmp_path):
    roles = write(tmp_path, "t/{}_mask.png", "p/{}_mask.png")
    assert ious(evaluate(**roles, ids=[2])) == approx([IOUS[1]])


def test_an_id_with_no_truth_is_a_problem(tmp_path):
    result = evaluate(**write(tmp_path), ids=["2", "99 1"])
    assert ious(result) == approx([IOUS[1]])
    assert result.total == 2
    assert "'99 1' is listed in `ids`" in result.problems[0].message


def test_pascal_voc(tmp_path):
    roles = write(tmp_path, "VOC2012/SegmentationClass/{}.png", "out/detection-results/{}.png")
    save(tmp_path / "VOC2012/ImageSets/Segmentation/val.txt", "2\n10\n")
    assert ious(evaluate(tmp_path)) == approx(IOUS[1:])
    for truth in (roles["truth"], tmp_path / "VOC2012"):
        assert ious(evaluate(**roles | {"truth": truth}, ids="val")) == approx(IOUS[1:])


@pytest.mark.parametrize(
    "text",
    [
        "truth,prediction\nt/a1.png,p/b1.png\nt/a2.png,p/b2.png",
        "\ufeffPrediction;Truth\r\np\\b1.png;t\\a1.png\r\n;\r\np\\b2.png;t\\a2.png",
    ],
)
def test_a_table_of_pairs(tmp_path, text):
    write(tmp_path, "t/a{}.png", "p/b{}.png")
    assert ious(evaluate(pairs=save(tmp_path / "pairs.csv", text))) == approx(IOUS[:2])
    assert ious(evaluate(tmp_path)) == approx(IOUS[:2])


def test_other_options_apply_to_pairs(tmp_path):
    write(tmp_path, "t/a{}.png", "p/b{}.png")
    pairs = save(
        tmp_path / "pairs.csv",
        "truth,prediction\nt/a1.png,p/b1.png\nt/a2.png,\nt/a10.png,p/gone.png",
    )
    result = evaluate(pairs=pairs)
    assert ious(result) == approx([IOU])
    assert result.total == 3
    assert len(result.problems) == 2
    assert ious(evaluate(pairs=pairs, missing="empty")) == approx([IOU, 0])
    assert evaluate(pairs=pairs, ids=["a1"]).total == 1
    assert evaluate(pairs=pairs, valid=box(7, 24, 0, 40))["iou"] == approx(
        iou(TRUTH[7:], GUESS[7:])
    )


def test_pairs_need_a_header(tmp_path):
    with refused(r"pairs\.csv needs a header"):
        evaluate(pairs=save(tmp_path / "pairs.csv", "a.png,b.png"))


@pytest.mark.parametrize(
    "names",
    [
        ("gt", "pred", "img"),
        ("Labels", "Predictions", "Images"),
        ("masks", "outputs", "rgb"),
        ("test_labels", "pred_masks", "test_images"),
        ("data/ground_truth", "runs/a/results", "data/images"),
        ("lab", "mask", "sat"),
    ],
)
def test_roles_by_folder(tmp_path, names):
    for name in names:
        save(tmp_path / name / "1.png", TRUTH)
    assert find_roles(tmp_path) == dict(
        zip(("truth", "prediction", "image"), (tmp_path / n for n in names), strict=True)
    )


def test_roles_that_share_a_folder(tmp_path):
    write(tmp_path, "{}_mask.png", "{}_pred_mask.png")
    assert ious(evaluate(tmp_path)) == approx(IOUS)


def test_truths_beside_a_folder_of_predictions(tmp_path):
    write(tmp_path, "{}_mask.png", "pred/{}_mask.png")
    assert ious(evaluate(tmp_path)) == approx(IOUS)


def test_predictions_named_mask_are_not_their_own_truth(tmp_path):
    write(tmp_path, "other/{}.png", "pred/{}_mask.png")
    with refused("`truth`"):
        evaluate(tmp_path)


def test_two_folders_for_one_role(tmp_path):
    write(tmp_path, prediction="a/pred/{}.png")
    write(tmp_path, prediction="b/pred/{}.png")
    with refused("could be the prediction; choose with `prediction`"):
        evaluate(tmp_path)
    assert ious(evaluate(tmp_path, prediction=tmp_path / "a/pred")) == approx(IOUS)


@pytest.mark.parametrize("guess", ["{video}/{frame}_pred.png", "{video}_{frame}.png"])
def test_sub_folders_are_part_of_the_id(tmp_path, guess):
    for video, frame, mask in (("v1", "1", GUESS), ("v2", "1", TRUTH), ("v2", "2", GUESS)):
        save(tmp_path / f"labels/{video}/{frame}.png", TRUTH)
        save(tmp_path / "predictions" / guess.format(video=video, frame=frame), mask)
    found = {sample.name: sample["iou"] for sample in evaluate(tmp_path).samples}
    assert found == approx({"v1/1": IOU, "v2/1": 1, "v2/2": IOU})
    assert [sample.name for sample in evaluate(tmp_path, ids=["v2/1.png"]).samples] == ["v2/1"]


def test_nnunets_folders(tmp_path):
    save(tmp_path / "dataset.json", '{"labels": {"background": 0, "vessel": 1}}')
    for case in ("eye_001", "eye_002"):
        save(tmp_path / f"labelsTs/{case}.png", u8(TRUTH))
        save(tmp_path / f"predictions/{case}.png", u8(GUESS))
        save(tmp_path / f"predictions/{case}.pkl", b"nnU-Net's notes")
        for channel in range(2):
            save(tmp_path / f"imagesTs/{case}_000{channel}.png", u8(TRUTH))
    result = evaluate(tmp_path)
    assert result["iou"] == approx(IOU)
    assert result.total == 2
    assert result.classes.name(1) == "vessel"
    assert result.taken["image"] == "imagesTs"


def test_many_truths_without_a_prediction_make_one_line(tmp_path, capsys):
    for i in range(40):
        save(tmp_path / f"truth/{i}.png", TRUTH)
    save(tmp_path / "prediction/3.png", GUESS)
    assert main(["score", str(tmp_path), "--scores", "iou", "--json"]) == 1
    printed = capsys.readouterr()
    [line] = printed.err.splitlines()
    assert "39 have no prediction" in line
    assert len(json.loads(printed.out)["problems"]) == 39
