"""Small scenes for tests."""

import subprocess
import sys

import cv2
import networkx as nx
import numpy as np
from PIL import Image

from inspector.core.evaluator import Case
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs, split_options
from inspector.files.opened_sample import open_set
from tests.conftest import ROOT


def roads(seed, shape=(150, 200)):
    """A random truth with crossings, rings and specks, and a soft, faulty prediction of it."""
    rng = np.random.default_rng(seed)
    truth, guess = np.zeros((2, *shape), np.uint8)
    for _ in range(8):
        ends, width = rng.integers(-10, shape[::-1], (2, 2)), int(rng.integers(1, 8))
        for canvas, shift in ((truth, 0), (guess, rng.integers(-2, 3, 2))):
            if rng.random() > 0.1:
                cv2.line(canvas, *(ends + shift).tolist(), 255, width)
    centre = rng.integers(0, shape[::-1]).tolist()
    for canvas in (truth, guess):
        cv2.circle(canvas, centre, int(rng.integers(14, 18)), 255, 3)
        canvas[rng.random(shape) < 0.0003] = 255
    wobble = cv2.resize(rng.random((12, 16)), shape[::-1])
    soft = cv2.GaussianBlur(guess / 255, (0, 0), 0.8) * (0.3 + wobble)
    return truth > 0, soft.clip(0, 1).astype(np.float32)


def two_towns():
    """Two street grids and one bridge. The bridge has a short gap; the grids have longer ones."""
    truth = np.zeros((240, 520), np.uint8)
    for left in (20, 300):
        for step in range(0, 201, 100):
            cv2.line(truth, (left, 20 + step), (left + 200, 20 + step), 255, 6)
            cv2.line(truth, (left + step, 20), (left + step, 220), 255, 6)
    cv2.line(truth, (220, 120), (300, 120), 255, 6)
    prediction = np.where(truth, 0.9, 0).astype(np.float32)
    prediction[110:130, 254:266] *= 0.35 / 0.9
    for x, y in ((70, 20), (170, 220), (350, 220), (450, 20)):
        prediction[y - 10 : y + 10, x - 12 : x + 12] = 0
    return truth > 0, prediction


def network(*lines):
    graph = nx.Graph()
    for line in lines:
        graph.add_nodes_from((point, {"x": point[0], "y": point[1]}) for point in line)
        nx.add_path(graph, line)
    return graph


def case_of(truth, prediction=None, **options):
    inputs, settings = split_options({"truth": truth, "prediction": prediction, **options})
    return Case(
        open_set(DataSet(Inputs(**inputs)), Settings(**settings)).sample, Settings(**settings)
    )


def write_set(folder, names, seed=0):
    for role in ("truth", "prediction"):
        (folder / role).mkdir(parents=True)
    for i, name in enumerate(names):
        for role, values in zip(("truth", "prediction"), roads(seed + i), strict=True):
            Image.fromarray(np.uint8(values * 255)).save(folder / role / f"{name}.png")
    return folder


def command(*arguments, **more):
    words = [sys.executable, ROOT / "main.py", *arguments]
    return subprocess.run(
        list(map(str, words)), capture_output=True, text=True, timeout=120, **more
    )
