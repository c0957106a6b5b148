import json
import pickle

import numpy as np
import pytest

import inspector
from tests.scenes import roads

TRUTHS, SOFT = map(np.array, zip(*map(roads, range(6)), strict=True))
NAMES = "miou,iou,apls,auroc,hd95"


def test_batches_and_processes_add_up_to_the_whole_set():
    logits = (SOFT[:, None] - 0.5) * 10
    parts = [inspector.Scorer(NAMES, prediction_kind="logits") for _ in range(3)]
    for scorer, rows in ((parts[1], [0, 1]), (parts[1], [2]), (parts[2], [3, 4, 5])):
        scorer.update(truth=TRUTHS[rows], prediction=logits[rows])
    result = sum(pickle.loads(pickle.dumps(own)) for own in parts).result()
    whole = inspector.evaluate(
        truth=TRUTHS,
        prediction=logits,
        scores=NAMES,
        prediction_kind="logits",
        first_axis="samples",
    )
    assert result == whole
    assert [row.name for row in result.samples] == [row.name for row in whole.samples]
    assert parts[1].result().total == 3
    parts[1].reset()
    with pytest.raises(inspector.InputError, match="nothing to score"):
        parts[1].result()


def test_batches_that_lack_classes_are_read_like_the_rest():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 5, (4, 20, 20))
    truth[0] = 0
    truth[1] = rng.choice([0, 255], (20, 20))
    truth[2] = rng.choice([0, 1], (20, 20))
    prediction = np.where(truth == 255, 0, np.roll(truth, 1, 1) % 255)
    options = {"scores": "miou", "truth_kind": "labels", "prediction_kind": "labels"}
    scorer = inspector.Scorer(**options)
    for i in range(4):
        scorer.update(truth[i : i + 1], prediction[i : i + 1])
    result = scorer.result()
    assert result == inspector.evaluate(
        truth=list(truth), prediction=list(prediction), **options, as_is=True
    )
    assert result.notices == ()
    assert len(pickle.dumps(scorer)) < 20_000


def test_a_result_turns_into_plain_forms():
    result = inspector.evaluate(truth=list(TRUTHS), models={"a<": list(SOFT), "b": list(TRUTHS)})
    assert json.loads(result.to_json())["summary"] == result.to_dict()["summary"] == dict(result)
    assert "<th>a&lt;<th>b<th>b: change" in result._repr_html_()
    assert result.to_pandas().loc[("b", result.samples[2].name), "iou"] == 1


@pytest.mark.parametrize("channels", [1, 2, 19])
@pytest.mark.parametrize("void_batch", [0, 2])
def test_a_batch_of_background_and_void_is_no_mask(channels, void_batch):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, max(2, channels), (3, 2, 24, 30))
    truth[void_batch] = 0
    truth[:, :, :5] = 255
    logits = rng.normal(size=(3, 2, channels, 24, 30))
    scorer = inspector.Scorer("accuracy", prediction_kind="logits")
    for labels, scores in zip(truth, logits, strict=True):
        scorer.update(labels, scores)
    guess = logits.argmax(axis=2) if channels > 1 else logits[:, :, 0] > 0
    assert scorer.result().accuracy == pytest.approx((guess == truth)[truth != 255].mean())


def test_masks_of_0_and_255_stay_masks():
    scorer = inspector.Scorer("iou", prediction_kind="probability")
    for truth in (np.zeros_like(TRUTHS), TRUTHS):
        scorer.update(truth * np.uint8(255), truth * 0.9)
    assert scorer.result().iou == 1


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_counted_batches_equal_those_that_are_read_in_full(dtype):
    rng = np.random.default_rng(0)
    choices = [[0, 1], [0, 1], [0, 1, 4], [4], [0, 1, 4, 255], [1, 255], [0, 2, 4], [0, 4, 2]]
    truth, prediction = (
        np.array([rng.choice(ids, (2, 9, 12)) for ids in choices], dtype) for _ in range(2)
    )
    options = {"scores": "miou,kappa", "truth_kind": "labels", "prediction_kind": "labels"}
    scorer = inspector.Scorer(**options)
    for pair in zip(truth, prediction, strict=True):
        scorer.update(*pair)
    whole = inspector.evaluate(
        truth=list(np.vstack(truth)), prediction=list(np.vstack(prediction)), as_is=True, **options
    )
    result = scorer.result()
    assert result == whole
    assert result.samples == whole.samples
    assert [row.name for row in result.samples] == [row.name for row in whole.samples]


IDS = np.random.default_rng(0).integers(0, 5, (4, 4, 4)).repeat(6, 1).repeat(6, 2)
LABELS = {"truth_kind": "labels", "prediction_kind": "labels"}


def result_of(truth, prediction, scores="miou", **options):
    scorer = inspector.Scorer(scores, **options)
    for i in range(len(truth)):
        scorer.update(truth[i : i + 1], prediction[i : i + 1])
    return scorer.result()


@pytest.mark.parametrize(
    ("truth", "prediction", "keyword"),
    [
        (TRUTHS, SOFT, "prediction_kind"),
        (TRUTHS, (SOFT * 255).astype(np.uint8), "prediction_kind"),
        (IDS, IDS, "focus_class"),
    ],
)
def test_what_type_and_shape_cannot_tell_is_asked_at_the_first_batch(truth, prediction, keyword):
    with pytest.raises(inspector.AmbiguousInput, match=keyword) as question:
        inspector.Scorer("dice").update(truth[:1], prediction[:1])
    answer = next(iter(question.value.choices.values()))
    assert result_of(truth, prediction, "dice", **answer).dice > 0.5


def test_a_faint_8_bit_tile_is_faint_in_any_batch():
    truth = np.ones((1, 8, 8), bool)
    assert (
        result_of(
            truth, np.ones((1, 8, 8), np.uint8), "recall", prediction_kind="probability"
        ).recall
        == 0
    )


@pytest.mark.parametrize(
    ("truth", "prediction", "options", "words"),
    [
        (IDS, IDS + 1, LABELS, "renumber_prediction='-1'"),
        (TRUTHS, ~TRUTHS, {}, "inverted"),
        (TRUTHS, SOFT, {"prediction_kind": "logits"}, "from 0 to 1"),
        (IDS, np.where(IDS == 0, 1, IDS), LABELS, "ignore=0"),
    ],
)
def test_a_doubt_is_a_warning_from_the_result(truth, prediction, options, words):
    with pytest.warns(inspector.NoticeWarning, match=words):
        result_of(truth, prediction, **options)
    assert result_of(truth, prediction, **options, as_is=True).notices == ()


def test_a_later_batch_never_ends_the_run_and_counts_in_the_total():
    scorer = inspector.Scorer("miou", **LABELS)
    scorer.update(IDS, IDS)
    scorer.update(IDS, IDS[:, :5])
    scorer.update(IDS, object())
    scorer.update(IDS[:1], IDS[:1])
    with pytest.warns(inspector.NotScoredWarning):
        result = scorer.result()
    assert result.miou == 1
    assert result.total == 13
    assert [row.name for row in result.samples] == ["0", "1", "2", "3", "12"]
    assert len(result.problems) == 8


def test_results_are_equal_only_if_every_model_is():
    def result(second):
        return inspector.evaluate(truth=TRUTHS, models={"a": SOFT, "b": second}, scores="iou")

    assert result(TRUTHS) == pickle.loads(pickle.dumps(result(TRUTHS)))
    assert result(TRUTHS) != result(SOFT)


def test_one_misread_sample_is_named_in_a_warning():
    prediction = IDS.copy()
    prediction[3] += 1
    with pytest.warns(inspector.NoticeWarning, match="prediction of 3 may be misread"):
        result_of(np.vstack([IDS, IDS]), np.vstack([prediction, IDS]), **LABELS)


def test_later_values_that_are_no_probabilities_are_not_scored():
    soft = np.array([SOFT[0], SOFT[1] * 255])
    with pytest.warns(inspector.NotScoredWarning, match="no probabilities"):
        result_of(TRUTHS[:2], soft, prediction_kind="probability")
