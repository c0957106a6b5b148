"""A reading that the truth speaks against is a question, and the answers work."""

import json

import cv2
import matplotlib
import numpy as np
import pytest
from pytest import approx

import inspector
from inspector.cli import main
from inspector.files.conventions import CONVENTIONS
from tests.files.helpers import choices, evaluate, first_answer, iou, miou, save, u8
from tests.files.scenery import GUESSES, MASKS, SOFTS, TRUTHS, labelled, masked, write

IOU = iou(MASKS, SOFTS > 0.5)
MIOU = miou(TRUTHS, GUESSES)
LEVELS = u8(np.rint(SOFTS * 255))
COLOURS = u8([(0, 0, 90), (200, 30, 30), (30, 30, 200), (250, 250, 10), (10, 250, 250)])
LABEL_IDS = u8([7, 8, 11, 21, 26])
TRAIN_IDS = u8([0, 1, 2, 8, 13])


def heat_map(name):
    return u8(matplotlib.colormaps[name](LEVELS)[..., :3] * 255)


def objects(masks):
    return [cv2.connectedComponents(u8(mask))[1].astype(np.uint16) for mask in masks]


MISREAD_CLASSES = {
    "shifted down": (TRUTHS + 1, GUESSES),
    "shifted up": (TRUTHS, GUESSES + 1),
    "permuted": (TRUTHS, u8([3, 0, 4, 1, 2])[GUESSES]),
    "label ids against train ids": (LABEL_IDS[TRUTHS], TRAIN_IDS[GUESSES]),
    "red for blue": (COLOURS[TRUTHS], COLOURS[GUESSES][..., ::-1]),
    "colours against ids": (COLOURS[TRUTHS], GUESSES),
    "upside down": (TRUTHS, GUESSES[:, ::-1]),
}
MISREAD_MASKS = {
    "inverted": 255 - LEVELS,
    "mirrored": LEVELS[..., ::-1],
    "transposed": LEVELS.swapaxes(1, 2),
    "turned": np.rot90(LEVELS, axes=(1, 2)),
    "per cent": u8(np.ceil(SOFTS * 100)),
    "numbered objects": objects(SOFTS > 0.5),
    "viridis": heat_map("viridis"),
    "jet": heat_map("jet"),
}


@pytest.mark.parametrize("name", MISREAD_CLASSES)
def test_misread_classes(tmp_path, name):
    roles = write(tmp_path, *MISREAD_CLASSES[name])
    assert evaluate(**roles, **first_answer(**roles))["miou"] == approx(MIOU)


@pytest.mark.parametrize("name", MISREAD_MASKS)
def test_misread_masks(tmp_path, name):
    roles = write(tmp_path, u8(MASKS * 255), MISREAD_MASKS[name])
    assert evaluate(**roles, **first_answer(**roles))["iou"] == approx(IOU, abs=0.003)


def test_one_plane_of_log_probabilities(tmp_path):
    roles = write(tmp_path, u8(MASKS * 255), np.log(SOFTS), (".png", ".npy"))
    assert first_answer(**roles) == {"prediction_kind": "log-probability"}
    logs = {"truth": [[1, 1, 1, 1]], "prediction": np.float32([[-np.inf, -200, -1.3, -1.1]])}
    found = [evaluate(**logs, **first_answer(**roles), threshold=t)["iou"] for t in (0, 0.3)]
    assert found == [3 / 4, 1 / 4]
    assert evaluate(**roles, **first_answer(**roles))["iou"] == approx(IOU)


@pytest.mark.parametrize("role", ["truth", "prediction"])
def test_run_lengths_along_the_rows_of_an_oblong(tmp_path, role):
    sides = {"truth": MASKS[..., :70], "prediction": SOFTS[..., :70] > 0.5}
    rows = ["ImageId,EncodedPixels"]
    for i, mask in enumerate(sides[role]):
        runs = np.flatnonzero(np.diff(mask.ravel(), prepend=0, append=0)) + 1
        runs[1::2] -= runs[::2]
        rows.append(f"s{i},{' '.join(map(str, runs))}")
    roles = write(tmp_path, *(u8(own * 255) for own in sides.values()))
    roles[role] = save(tmp_path / "runs.csv", "\n".join(rows))
    assert evaluate(**roles, **first_answer(**roles))["iou"] == approx(iou(*sides.values()))


def test_one_inverted_file_among_sound_ones_is_named(tmp_path):
    levels = LEVELS.copy()
    levels[2] = 255 - levels[2]
    result = evaluate(**write(tmp_path, u8(MASKS * 255), levels))
    [problem] = result.problems
    assert problem.name == "s2"
    assert "when it is inverted" in problem.message
    assert result["iou"] == approx(iou(MASKS[[0, 1, 3]], LEVELS[[0, 1, 3]] > 127))


def test_as_is_scores_what_was_read(tmp_path):
    roles = write(tmp_path, TRUTHS + 1, GUESSES)
    assert choices(**roles)[-1] == {"as_is": True}
    assert evaluate(**roles, as_is=True)["miou"] == approx(miou(TRUTHS + 1, GUESSES))


def test_a_class_that_alone_is_never_predicted_may_be_void(tmp_path):
    truths = np.where(MASKS, 0, TRUTHS + 1)
    roles = write(tmp_path, u8(truths), GUESSES + 1)
    assert first_answer(**roles) == {"ignore": [0]}
    assert evaluate(**roles, ignore=0)["miou"] == approx(miou(truths, GUESSES + 1, 0))


def test_a_letterbox_is_cut_off():
    truth, soft = MASKS[0, :48], SOFTS[0, :48]
    roles = {"truth": truth, "prediction": np.pad(soft, ((24, 24), (0, 0)))}
    answers = choices(**roles)
    assert {"resize": True} in answers[1:]
    assert evaluate(**roles, **answers[0])["iou"] == approx(iou(truth, soft > 0.5))


def test_padding_is_cut_off_by_either_answer():
    truth, soft = MASKS[0], SOFTS[0]
    for where, padding in (("corner", (0, 8)), ("centre", (4, 4))):
        roles = {"truth": truth, "prediction": np.pad(soft, padding)}
        assert (answer := {"letterbox": f"padded-{where}"}) in choices(**roles)
        assert evaluate(**roles, **answer)["iou"] == approx(iou(truth, soft > 0.5))


def test_a_certain_tile_among_class_scores_loses_its_bars_too():
    scores = np.eye(5, dtype=np.float32)[GUESSES].transpose(0, 3, 1, 2)
    scores[1:] = 0.1 + 0.5 * scores[1:]
    padded = np.pad(scores, ((0, 0), (0, 0), (8, 8), (0, 0)), "edge")
    result = evaluate(truth=list(TRUTHS), prediction=list(padded), letterbox="centre")
    assert result["miou"] == approx(MIOU)


def test_a_given_scale_holds_for_a_tile_that_looks_otherwise():
    levels = [LEVELS[0].astype(np.uint16) * 257, LEVELS[1], *(LEVELS[2:].astype(np.uint16) * 257)]
    result = evaluate(truth=list(MASKS), prediction=levels, prediction_scale=65535, as_is=True)
    assert result["iou"] == approx(iou(MASKS, np.array(levels) > 65535 / 2))


def test_an_answer_is_for_the_one_model_that_needs_it():
    options = {"truth": list(MASKS), "models": {"a": list(SOFTS), "b": list(1 - SOFTS)}}
    assert first_answer(**options) == {"invert": ["b"]}
    result = evaluate(**options, invert="b")
    assert [own["iou"] for own in result.models.values()] == approx([IOU, IOU])


@pytest.mark.parametrize("error", [1, 2, 50])
@pytest.mark.parametrize("seed", range(0, 40, 4))
def test_a_poor_model_is_no_reason_to_ask(seed, error):
    for count in (1, 3):
        truths, guesses = zip(*(labelled(seed + i, error=error) for i in range(count)), strict=True)
        found = evaluate(truth=list(truths), prediction=list(guesses))["miou"]
        assert found == approx(miou(np.array(truths), np.array(guesses)))
        masks, softs = zip(*(masked(seed + i, error) for i in range(count)), strict=True)
        found = evaluate(truth=list(masks), prediction=list(softs))["iou"]
        assert found == approx(iou(np.array(masks), np.array(softs) > 0.5))


def test_the_command_line_asks_in_json_and_its_arguments_work(tmp_path, capsys):
    write(tmp_path, TRUTHS, GUESSES + 1)
    words = ["score", str(tmp_path), "--scores", "miou", "--json"]
    assert main(words) == 2
    printed = capsys.readouterr()
    question = json.loads(printed.out)
    assert "s0.png" in question["question"]
    assert "--renumber-prediction=-1" in printed.err
    assert main(words + question["choices"][0]["arguments"]) == 0
    assert json.loads(capsys.readouterr().out)["summary"]["miou"] == approx(MIOU)


def test_cityscapes_is_known_by_its_names(tmp_path):
    colours = CONVENTIONS["cityscapes"].classes.colours
    truths = np.where(MASKS, u8(4), LABEL_IDS[TRUTHS])
    for i, (truth, guess) in enumerate(zip(truths, GUESSES, strict=True)):
        city = ("bonn", "ulm")[i % 2]
        stem = f"{city}_00000{i}_000019"
        for form in ("labelIds", "instanceIds", "color"):
            content = truth if form == "labelIds" else COLOURS[TRUTHS[i]]
            save(tmp_path / f"gtFine/val/{city}/{stem}_gtFine_{form}.png", content)
        painted = u8([colours[own] for own in TRAIN_IDS])[guess]
        save(tmp_path / f"results/{stem}_leftImg8bit.png", painted)
    result = evaluate(tmp_path)
    assert result["miou"] == approx(miou(np.where(MASKS, 255, TRUTHS), GUESSES, 255))
    assert result.classes.name(result.focus_class) == "road"
    assert result.taken == {"truth": "gtFine", "prediction": "results"}


@pytest.mark.parametrize("name", ["ade20k", "loveda"])
def test_conventions_whose_0_is_unlabelled(tmp_path, name):
    truths = u8(np.where(MASKS, 0, TRUTHS + 1))
    result = evaluate(**write(tmp_path, truths, GUESSES), classes=name)
    assert result["miou"] == approx(miou(truths, GUESSES + 1, 0))


def test_a_notice_is_a_warning_and_reaches_every_output(tmp_path):
    roles = write(tmp_path, u8(MASKS * 255), SOFTS * 1.2 - 0.1, (".png", ".npy"))
    outputs = [tmp_path / f"scores.{suffix}" for suffix in ("csv", "json", "md", "tex")]
    with pytest.warns(inspector.NoticeWarning, match="clipped"):
        inspector.evaluate(**roles, scores="iou", output=outputs)
    outputs += [tmp_path / "sweep.csv", tmp_path / "plot.svg", tmp_path / "figure.svg"]
    inspector.sweep(**roles, scores="iou", step=0.5, output=outputs[-3], plot=outputs[-2])
    inspector.render(**roles, sample="s0", output=outputs[-1])
    for path in outputs:
        assert "clipped" in path.read_text(), path
        assert "0/255 mask" in path.read_text(), path


def test_a_probability_of_class_2_against_a_truth_of_1_and_2():
    roles = {"truth": list(u8(MASKS) + 1), "prediction": list(SOFTS)}
    assert evaluate(**roles, **first_answer(**roles))["iou"] == approx(IOU)


def test_a_weak_model_whose_ids_are_shifted():
    truths, guesses = zip(*(labelled(seed, error=1.6) for seed in range(6)), strict=True)
    roles = {"truth": [truth + 1 for truth in truths], "prediction": list(guesses)}
    assert first_answer(**roles) == {"renumber_prediction": "+1"}
