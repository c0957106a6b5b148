"""What the values of a truth and of a prediction are taken to mean."""

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from scipy.ndimage import gaussian_filter

from inspector.core.errors import AmbiguousInput
from tests.files.helpers import (
    COLOURS,
    GUESS,
    GUESSED,
    IOU,
    LABELS,
    MIOU,
    SHAPE,
    SOFT,
    TRUTH,
    box,
    class_scores,
    evaluate,
    first_answer,
    has_notice,
    iou,
    miou,
    paletted,
    refused,
    save,
    score,
    score_set,
    u8,
)

MASK = u8(TRUTH * 255)
GREYS = u8([0, 128, 255])


def test_the_reading_is_one_line(tmp_path):
    result = score(tmp_path, MASK, u8(SOFT * 255))
    assert result.reading == "truth: 0/255 mask · prediction: 8-bit probability"
    assert result["iou"] == approx(IOU)
    assert result.notices == ()


def test_a_grey_palette_is_read_as_its_greys(tmp_path):
    truth = paletted(~TRUTH, [(252, 254, 252), (4, 2, 4)])
    assert score(tmp_path, truth, GUESS)["iou"] == approx(IOU)


def test_a_mix_of_0_1_and_0_255_files_is_a_question_whose_answers_work(tmp_path):
    files = [u8(TRUTH), MASK], [GUESS, GUESS]
    with pytest.raises(AmbiguousInput, match=r"0\.png.*0/1.*0/255.*`truth_kind`") as asked:
        score_set(tmp_path, *files)
    mask, labels = (score_set(tmp_path, *files, **c) for c in asked.value.choices.values())
    assert mask["iou"] == approx(IOU)
    assert labels.classes.void == {255}


def test_one_file_with_both_1_and_255_makes_255_void(tmp_path):
    truths = [u8(TRUTH), MASK, u8(np.where(box(0, 8, 0, 40), 255, TRUTH))]
    result = score_set(tmp_path, truths, [GUESS] * 3)
    assert result["miou"] == approx(miou(np.array(truths), u8([GUESS] * 3), 255))


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_jpeg_truth_is_split_at_half_its_peak(tmp_path, saved_again):
    path = save(tmp_path / "t.jpg", MASK, quality=90)
    values = np.array(Image.open(path))
    assert len(np.unique(values)) > 4
    path = save(tmp_path / "t.png", values) if saved_again else path
    assert evaluate(truth=path, prediction=GUESS)["iou"] == approx(IOU)


@pytest.mark.parametrize(("peak", "dtype"), [(237, "u1"), (255, "u1"), (65535, "u2"), (1, "f4")])
def test_an_anti_aliased_truth_is_split_at_half_its_peak(peak, dtype):
    truth = (gaussian_filter(TRUTH * 1.0, 1) * peak).astype(dtype)
    result = evaluate(truth=truth, prediction=GUESS)
    assert result["iou"] == approx(iou(truth > truth.max() / 2, GUESS))


def test_noise_at_both_ends_is_a_mask():
    noise = np.random.default_rng(0).integers(0, 2, SHAPE)
    result = evaluate(truth=np.where(TRUTH, 255 - noise, noise), prediction=GUESS)
    assert result["iou"] == approx(IOU)


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (COLOURS[LABELS], "in colour.*`truth_channel`"),
        (GREYS[LABELS], "middle grey.*`truth_kind`"),
        (LABELS, "`truth_kind`"),
    ],
)
def test_a_lossy_truth_that_may_hold_classes_is_a_question(tmp_path, picture, message):
    with refused(rf"truth\.jpg.*{message}"):
        score(tmp_path, picture, GUESS, (".jpg", ".png"))


def test_a_jpeg_of_three_greys_saved_again_is_a_question(tmp_path):
    values = np.array(Image.open(save(tmp_path / "t.jpg", GREYS[LABELS])))
    with refused(r"truth\.png has broad areas of middle grey"):
        score(tmp_path, values, GUESS)


def test_a_0_1_file_among_jpegs_is_not_read_as_empty(tmp_path):
    save(tmp_path / "t/a.jpg", MASK, quality=95)
    save(tmp_path / "t/b.png", u8(TRUTH))
    roles = {"truth": tmp_path / "t", "prediction": {"a": GUESS, "b": GUESS}}
    with refused(r"b\.png holds a 0/1 mask.*`truth_kind`: mask"):
        evaluate(**roles)
    assert evaluate(**roles, truth_kind="mask")["iou"] == approx(IOU)


@pytest.mark.parametrize("void", [255, -1])
def test_void_beside_ids(void):
    truth = np.where(box(0, 7, 0, 40), void, LABELS.astype(int))
    guess = np.where(box(10, 12, 0, 40), void, GUESSED.astype(int))
    result = evaluate(truth=truth, prediction=guess)
    assert result["miou"] == approx(miou(truth, guess, void))
    assert result.classes.ids == (0, 1, 2)


def test_255_among_evenly_spaced_greys_is_a_class(tmp_path):
    result = score(tmp_path, GREYS[LABELS], GREYS[GUESSED])
    assert result["miou"] == approx(MIOU)
    assert result.classes.ids == (0, 128, 255)


@pytest.mark.parametrize("block", [1, 4])
@pytest.mark.parametrize(
    "ids", [range(20), range(150), range(200), [0, 128, 255], [0, 300, 700, 1000], [0, 7, 70000]]
)
def test_many_or_high_ids_are_not_taken_for_a_soft_mask(ids, block):
    drawn = np.random.default_rng(0).choice(ids, (2, *SHAPE))
    truth, other = drawn.repeat(block, 1).repeat(block, 2).astype(np.min_scalar_type(max(ids)))
    guess = np.where(np.arange(truth.shape[1]) % 3, truth, other)
    assert evaluate(truth=truth, prediction=guess)["miou"] == approx(miou(truth, guess))


def test_a_narrow_grey_class_beside_white_stays_a_class():
    truth = u8(np.where(box(8, 16, 8, 30), 255, box(5, 19, 5, 33) * 128))
    guess = np.roll(truth, 2, 1)
    assert evaluate(truth=truth, prediction=guess)["miou"] == approx(miou(truth, guess))


def test_a_predicted_id_that_the_truth_never_has():
    guess = np.where(box(0, 2, 0, 9), 7, GUESSED)
    assert evaluate(truth=LABELS, prediction=guess)["miou"] == approx(miou(LABELS, guess))


def test_whole_floats_are_integers():
    assert evaluate(truth=LABELS * 1.0, prediction=GUESSED * 1.0)["miou"] == approx(MIOU)


@pytest.mark.parametrize("threshold", [0.3, 0.5])
@pytest.mark.parametrize(
    ("dtype", "scale", "suffix"),
    [
        ("u1", 255, ".png"),
        ("u2", 65535, ".png"),
        ("u2", 65535, ".tif"),
        ("i8", 255, ".npy"),
        ("f2", 1, ".npy"),
        ("f2", 1, ".tif"),
        ("f4", 1, ".tif"),
        ("f8", 1, ".npz"),
        (">f4", 1, ".npy"),
        ("f4", 255, ".npy"),
    ],
)
def test_probabilities(tmp_path, dtype, scale, suffix, threshold):
    stored = (SOFT * scale).astype(dtype)
    result = score(tmp_path, MASK, stored, (".png", suffix), threshold=threshold)
    assert result["iou"] == approx(iou(TRUTH, stored.astype(float) / scale > threshold))


def test_16_bit_probabilities_that_reach_both_ends_are_no_mask():
    values = np.random.default_rng(0).integers(0, 65536, (100, 100)).astype(np.uint16)
    values[0, :2] = 0, 65535
    truth = values > 20000
    assert evaluate(truth=truth, prediction=values)["iou"] == approx(iou(truth, values > 32767))


def test_a_jpeg_prediction_is_a_probability_however_faint(tmp_path):
    result = score(tmp_path, MASK, u8(GUESS * 20), (".png", ".jpg"))
    assert result.reading.endswith("8-bit probability")
    assert result["iou"] == 0


def test_percentages_are_a_question():
    roles = {"truth": MASK, "prediction": u8(SOFT * 100)}
    assert first_answer(**roles) == {"prediction_scale": 100}
    assert evaluate(**roles, prediction_scale=100)["iou"] == approx(IOU)


def test_small_integers_against_a_mask_are_a_question(tmp_path):
    with refused(r"prediction\.png.*0 to 2.*`prediction_kind`"):
        score(tmp_path, MASK, GUESSED)
    assert score(tmp_path, MASK, GUESSED, prediction_kind="mask")["iou"] == approx(
        iou(TRUTH, GUESSED > 0)
    )
    assert score(tmp_path, MASK, GUESSED, prediction_kind="labels")["iou"] == approx(
        iou(TRUTH, GUESSED == 1)
    )
    assert score(tmp_path, MASK, GUESSED, prediction_kind="probability", as_is=True)["iou"] == 0


@pytest.mark.parametrize("guess", [u8(SOFT * 255), u8(SOFT * 20), GREYS[GUESSED]])
def test_values_beyond_the_truths_ids_are_a_question(tmp_path, guess):
    with refused(r"prediction\.png.*`prediction_kind`"):
        score(tmp_path, LABELS, guess)


def test_overshooting_floats_are_clipped_with_a_notice():
    result = evaluate(truth=MASK, prediction=SOFT * 1.4 - 0.2)
    assert result["iou"] == approx(IOU)
    assert has_notice(result, "clipped")


def test_one_channel_of_logits_goes_through_a_sigmoid():
    result = evaluate(truth=MASK, prediction=np.log(SOFT / (1 - SOFT)), threshold=0.3)
    assert result["iou"] == approx(iou(TRUTH, SOFT > 0.3))


def test_more_channels_of_logits_go_through_softmax():
    scores = class_scores(GUESSED, 3)
    result = evaluate(truth=LABELS, prediction=np.log(scores) - 3, threshold=0.2)
    best_other = np.where(scores[0] >= scores[2], 0, 2)
    assert result["miou"] == approx(miou(LABELS, np.where(scores[1] > 0.2, 1, best_other)))
    assert result["iou"] == approx(iou(LABELS == 1, scores[1] > 0.2))


def test_other_floats_are_a_question():
    with refused("fractions from.*`prediction_kind`"):
        evaluate(truth=MASK, prediction=SOFT * 3)
    logits = evaluate(truth=MASK, prediction=SOFT * 3, prediction_kind="logits")
    clipped = evaluate(truth=MASK, prediction=SOFT * 3, prediction_kind="probability")
    assert logits["iou"] == approx(TRUTH.mean())
    assert clipped["iou"] == approx(iou(TRUTH, SOFT * 3 > 0.5))


@pytest.mark.parametrize(
    ("kind", "truth"),
    [
        ("mask", u8(TRUTH) * (1 + u8(GUESS))),
        ("labels", u8(TRUTH)),
        ("probability", TRUTH * 0.4 + 0.3),
        ("logits", TRUTH - 0.5),
    ],
)
def test_the_truths_kind_can_be_given(kind, truth):
    assert evaluate(truth=truth, prediction=GUESS, truth_kind=kind)["iou"] == approx(IOU)


@pytest.mark.parametrize("guess", [SOFT, SOFT - 0.5, GUESS * 1.0])
def test_nan_is_not_predicted(guess):
    blank = box(0, 10, 0, 40)
    result = evaluate(truth=MASK, prediction=np.where(blank, np.nan, guess))
    assert result["iou"] == approx(iou(TRUTH, GUESS & ~blank))
    assert has_notice(result, "400 pixels")


def test_greys_that_were_rounded_otherwise_are_the_same_classes():
    result = evaluate(truth=GREYS[LABELS], prediction=u8([0, 127, 255])[GUESSED])
    assert result["miou"] == approx(MIOU)


@pytest.mark.parametrize("place", [0, 1, 13])
class TestOneOddFile:
    def with_one(self, place, usual, odd):
        return [odd if i == place else usual for i in range(14)]

    @pytest.mark.parametrize(
        ("truths", "guesses"),
        [
            ((MASK, MASK), (u8(GUESS), u8(SOFT * 255))),
            ((MASK, MASK), (SOFT, SOFT - 0.5)),
            ((MASK, LABELS), (u8(GUESS), u8(GUESS))),
        ],
    )
    def test_it_loses_its_row_and_the_others_keep_theirs(self, tmp_path, place, truths, guesses):
        result = score_set(tmp_path, self.with_one(place, *truths), self.with_one(place, *guesses))
        assert [sample["iou"] for sample in result.samples] == approx([IOU] * 13)
        assert [problem.name for problem in result.problems] == [str(place)]

    def test_a_new_colour_renumbers_the_classes(self, tmp_path, place):
        truths = np.array(self.with_one(place, 2 * TRUTH, LABELS))
        guesses = np.array(self.with_one(place, 2 * GUESS, GUESSED))
        result = score_set(tmp_path, COLOURS[truths], COLOURS[guesses])
        assert result["miou"] == approx(miou(truths, guesses))

    def test_a_palette_entry_settles_a_colour(self, tmp_path, place):
        truths = self.with_one(place, u8(TRUTH), LABELS)
        result = score_set(
            tmp_path, [paletted(t, COLOURS) for t in truths], [COLOURS[GUESSED]] * 14
        )
        assert result["miou"] == approx(miou(np.array(truths), np.array([GUESSED] * 14)))


def test_a_certain_float_tile_among_8_bit_ones(tmp_path):
    result = score_set(tmp_path, [MASK] * 3, [u8(SOFT * 255), SOFT, GUESS * 1.0])
    assert [sample["iou"] for sample in result.samples] == approx([IOU] * 3)


@pytest.mark.parametrize(
    ("truth", "usual", "stray", "expected"),
    [
        (LABELS, GUESSED, SOFT, MIOU),
        (MASK, u8(SOFT * 255), COLOURS[GUESSED], miou(TRUTH, GUESS)),
        (
            MASK,
            GUESS,
            u8(np.random.default_rng(0).integers(0, 256, (*SHAPE, 3))),
            miou(TRUTH, GUESS),
        ),
    ],
)
def test_a_file_of_another_kind_costs_only_its_row(tmp_path, truth, usual, stray, expected):
    result = score_set(tmp_path, [truth] * 4, [stray, usual, usual, usual])
    assert [problem.name for problem in result.problems] == ["0"]
    assert result["miou"] == approx(expected)


@pytest.mark.parametrize("void", [255, 9])
def test_ignore_makes_a_value_void_on_both_sides(void):
    truth = np.where(box(0, 7, 0, 40), void, TRUTH)
    guess = np.where(box(9, 11, 0, 40), void, GUESS)
    result = evaluate(truth=truth, prediction=guess, ignore=void)
    assert result["miou"] == approx(miou(truth, guess, void))


def test_ignore_in_a_0_255_mask():
    truth = np.where(box(0, 7, 0, 40), 128, MASK)
    result = evaluate(truth=truth, prediction=GUESS, ignore=128)
    assert result["iou"] == approx(iou(TRUTH[7:], GUESS[7:]))


def test_ignore_the_background():
    result = evaluate(truth=LABELS, prediction=GUESSED, ignore=0)
    assert result["miou"] == approx(miou(LABELS, GUESSED, 0))


@pytest.mark.parametrize("tones", [[0, 1], [0, 255], [(68, 1, 84), (253, 231, 36)]])
def test_only_the_valid_area_is_scored(tmp_path, tones):
    valid = save(tmp_path / "fov.png", u8(tones)[u8(box(7, 24, 0, 40))])
    result = score_set(tmp_path, [MASK] * 2, [GUESS] * 2, valid=valid)
    assert result["iou"] == approx(iou(TRUTH[7:], GUESS[7:]))


def test_a_valid_area_of_another_size(tmp_path):
    with refused(r"fov\.png must be a 40 × 24 mask"):
        score(tmp_path, MASK, GUESS, valid=save(tmp_path / "fov.png", MASK[1:]))


def test_a_tile_that_is_all_void_keeps_its_row_among_ids():
    labels = {name: np.uint8(LABELS) for name in "abcd"}
    void = np.full(LABELS.shape, 255, np.uint8)
    result = evaluate(
        truth=labels | {"e": void}, prediction=labels | {"e": 0 * void}, scores="miou"
    )
    assert len(result.samples) == 5
    assert result["miou"] == 1


def test_a_faint_trace_of_a_short_road_is_no_mask_among_probabilities():
    road = np.zeros((64, 64), bool)
    road[30:37] = True
    soft = np.uint8(np.arange(64) * 4)[None].repeat(64, 0) * road
    trace = np.zeros((64, 64), np.uint8)
    trace[24:44] = 1
    peaked = np.uint8(road)
    peaked[33, 9] = 2
    files = dict.fromkeys("abc", soft) | {"d": peaked, "e": trace}
    result = evaluate(truth=dict.fromkeys(files, road), prediction=files, scores="tp")
    assert len(result.samples) == 5
    assert result.samples[-1]["tp"] == 0
