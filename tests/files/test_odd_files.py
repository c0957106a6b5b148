"""One file never changes another's score."""

import numpy as np
import pytest
from pytest import approx

from tests.files.helpers import evaluate, has_notice, iou, paletted, save, u8
from tests.files.scenery import GUESSES, MASKS, SIDE, SOFTS, TRUTHS, write

COLOURS = u8([(0, 0, 0), (200, 30, 30), (30, 200, 30), (250, 250, 10), (10, 90, 250)])
SETS = {
    "masks": (u8(MASKS * 255), u8((SOFTS > 0.5) * 255), ".png"),
    "0/1 masks": (u8(MASKS), u8(SOFTS > 0.5), ".png"),
    "8 bits": (u8(MASKS * 255), u8(SOFTS * 255), ".png"),
    "floats": (u8(MASKS * 255), SOFTS, ".npy"),
    "logits": (u8(MASKS), np.log(SOFTS / (1 - SOFTS)), ".npy"),
    "ids": (TRUTHS, GUESSES, ".png"),
    "colours": (COLOURS[TRUTHS], COLOURS[GUESSES], ".png"),
}


def odd_files(usual, random):
    """Each with the suffix that can hold it."""
    speckled = usual.copy()
    speckled[tuple(random.integers(0, SIDE, (2, 3)))] = random.integers(2, 255)
    yield speckled, ".npy" if usual.dtype.kind == "f" else ".png"
    yield u8(random.integers(0, 256, (SIDE, SIDE, 3))), ".jpg"
    yield u8(random.integers(0, 256, (SIDE, SIDE))), ".png"
    yield random.integers(0, 65536, (SIDE, SIDE)).astype(np.uint16), ".png"
    yield np.full((SIDE, SIDE), random.choice([0, 1, 7, 128, 255]), np.uint8), ".png"
    yield u8(MASKS[0] * random.choice([1, 2, 100, 255])), ".png"
    yield u8(MASKS[0] * 255), ".jpg"
    yield TRUTHS[0] * u8(random.integers(1, 50)), ".png"
    yield u8(random.integers(0, 256, (5, 3)))[TRUTHS[0]], ".png"
    yield paletted(TRUTHS[0], random.integers(0, 256, (5, 3))), ".png"
    yield SOFTS[0] * random.choice([1, 3, 255, -9]), ".npy"
    yield random.random((3, SIDE, SIDE)), ".npy"
    yield np.full((SIDE, SIDE), np.nan), ".npy"
    yield usual[:50], ".npy" if usual.dtype.kind == "f" else ".png"
    yield b"no picture", ".png"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("role", ["truth", "prediction"])
@pytest.mark.parametrize("name", SETS)
def test_any_one_odd_file_changes_no_other_score(tmp_path, name, role, seed):
    random = np.random.default_rng([seed, len(name), len(role)])
    truths, guesses, suffix = SETS[name]
    roles = write(tmp_path, truths, guesses, (".png", suffix))
    # These classes are about as common, so any file at all could tip which is in focus.
    roles["focus_class"] = {"ids": 1, "colours": "#c81e1e"}.get(name)
    before = {sample.name: dict(sample) for sample in evaluate(**roles).samples}
    added = random.choice(["a", "s1b", "z"])
    if role == "truth":
        save(roles["prediction"] / f"{added}{suffix}", guesses[0])
    else:
        save(roles["truth"] / f"{added}.png", truths[0])
    usual = truths[0] if role == "truth" else guesses[0]
    for i, (content, own_suffix) in enumerate(odd_files(usual, random)):
        path = save(roles[role] / f"{added}{own_suffix}", content)
        result = evaluate(**roles)
        after = {sample.name: dict(sample) for sample in result.samples if sample.name != added}
        assert after == before, i
        assert all(path.name in problem.message for problem in result.problems), i
        path.unlink()


def test_stray_pixels_take_the_nearest_value_and_are_counted(tmp_path):
    truths = u8(MASKS * 255)
    truths[2][tuple(np.argwhere(MASKS[2])[0])] = 200
    result = evaluate(**write(tmp_path, truths, u8((SOFTS > 0.5) * 255)))
    assert result["iou"] == approx(iou(MASKS, SOFTS > 0.5))
    assert has_notice(result, "s2: The truth has 1 stray pixel")


@pytest.mark.parametrize(
    ("truths", "guesses", "odd", "suffix"),
    [(MASKS, SOFTS * 255, SOFTS[0], ".npy"), (TRUTHS, GUESSES, GUESSES[0] * 50, ".png")],
)
def test_a_file_on_another_scale_loses_its_row(tmp_path, truths, guesses, odd, suffix):
    result = evaluate(**write(tmp_path, truths, [odd, *guesses[1:]], (".png", suffix)))
    assert [problem.name for problem in result.problems] == ["s0"]
