"""Seeded sets that are large enough for a reading to be checked against the truth."""

import cv2
import numpy as np
from scipy.special import expit

from tests.files.helpers import save, u8

SIDE = 96


def blobs(seed, count=2):
    """Class scores that vary smoothly."""
    noise = np.random.default_rng(seed).normal(size=(count, SIDE, SIDE))
    smooth = np.stack([cv2.GaussianBlur(plane, (0, 0), 4) for plane in noise])
    return smooth / smooth.std()


def labelled(seed, count=5, error=0.35):
    """A truth's ids, and an honest model's."""
    scores = blobs(seed, count)
    return u8(scores.argmax(0)), u8((scores + error * blobs(seed + 1000, count)).argmax(0))


def masked(seed, error=0.35):
    """A truth's mask, and an honest model's probability."""
    score = blobs(seed)[0] - 0.8
    return score > 0, expit(4 * (score + error * blobs(seed + 1000)[0]))


def write(folder, truths, predictions, suffixes=(".png", ".png")):
    for role, files, suffix in zip(
        ("truth", "prediction"), (truths, predictions), suffixes, strict=True
    ):
        for i, content in enumerate(files):
            save(folder / role / f"s{i}{suffix}", content)
    return {"truth": folder / "truth", "prediction": folder / "prediction"}


TRUTHS, GUESSES = map(np.array, zip(*map(labelled, range(4)), strict=True))
MASKS, SOFTS = map(np.array, zip(*map(masked, range(4)), strict=True))
