"""Inputs whose cost could be out of all proportion to their size."""

import cv2
import numpy as np
from PIL import Image

import inspector
from inspector.core.evaluator import Case
from inspector.core.sample import Sample, Side
from inspector.core.settings import Settings
from inspector.scores.measuring import measure
from tests.benchmarks.timing import median_time, python

BLOCK = 80  # m


def streets(side, removed):
    """A grid of `side`² junctions, a little out of true, less a share of its edges."""
    rng = np.random.default_rng(0)
    xy = BLOCK * (1 + np.mgrid[:side, :side].T) + rng.uniform(-10, 10, (side, side, 2))
    xy += rng.uniform(-1, 1, xy.shape) * bool(removed)
    pairs = (xy[:, :-1], xy[:, 1:]), (xy[:-1], xy[1:])
    segments = np.vstack([np.dstack(pair).reshape(-1, 4) for pair in pairs])
    return Side(lines=segments[rng.random(len(segments)) >= removed])


def apls_of_a_grid(side, is_estimate=False):
    sample = Sample("grid", (BLOCK * (side + 2),) * 2, streets(side, 0), streets(side, 0.03))
    return median_time(lambda: measure(Case(sample, Settings(), live=is_estimate), ["apls"]), 1)


def cliffs(bench, scratch):
    def scoring(truth, prediction, scores):
        return median_time(
            lambda: inspector.evaluate(truth=truth, prediction=prediction, scores=scores)
        )

    def command(folder, *more):
        return median_time(lambda: python("main.py", "score", folder, *more), 1)

    def save(folder, name, truth, prediction):
        for role, values in (("truth", truth), ("prediction", prediction)):
            (scratch / folder / role).mkdir(parents=True, exist_ok=True)
            Image.fromarray(values).save(scratch / folder / role / f"{name}.png")

    road = np.zeros((8192, 8192), bool)
    road[100:107, 100:400] = True
    bench.report("weighted ROC of one short road at 8192²", scoring(road, road, "wroc"), 1.5)
    rng = np.random.default_rng(0)
    land = cv2.resize(rng.random((12, 12), np.float32), (6400, 6400), interpolation=cv2.INTER_CUBIC)
    bench.report("clDice of land cover at 6400²", scoring(land > 0.45, land > 0.5, "cldice"), 8)

    truth, soft = (np.asarray(Image.open(bench.tile[role])) for role in ("truth", "prediction"))
    corners = np.mgrid[:1472:32, :1472:32].reshape(2, -1).T
    for i, (top, left) in enumerate(corners):
        box = np.s_[top : top + 64, left : left + 64]
        save("small", i, np.uint8(255) * (truth[box] > 127), soft[box])
    each = command(scratch / "small") / len(corners)
    bench.report(f"a 64² tile in a set of {len(corners):,}, whole process", each, 1.5, 0.001, "ms")

    apls_of_a_grid(5)  # Loads the kernels.
    bench.report("APLS of a street grid with 20,000 edges", apls_of_a_grid(100), 8)
    bench.report("the same with 200,000, as an estimate", apls_of_a_grid(317, True), 30, 1, "s")

    ids = rng.permutation(4096).reshape(64, 64).clip(0, 3999).astype(np.uint16)
    ids = ids.repeat(16, 0).repeat(16, 1)
    save("classes", "a", ids, np.roll(ids, 3, (0, 1)))
    bench.report(
        "`--json` with 4,000 classes, whole process", command(scratch / "classes", "--json")
    )
