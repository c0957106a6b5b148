"""The parts of the benchmark. Each takes the bench and a scratch folder."""

import json
import os
import shutil
import tempfile
from functools import partial

import numpy as np
from PIL import Image

import inspector
from inspector.core.evaluator import Case
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.files.roles import find_roles
from inspector.scores.measuring import measure
from tests.benchmarks.cliffs import cliffs
from tests.benchmarks.timing import FOLDERS, TILES, in_window, launched, median_time, python

USUAL_LOOP = """
import sys, os, numpy as np
from PIL import Image
matrix = np.zeros(9, np.int64)
for name in os.listdir(sys.argv[1]):
    t, p = (np.array(Image.open(os.path.join(folder, name))) for folder in sys.argv[1:])
    k = (t >= 0) & (t < 3)
    matrix += np.bincount(3 * t[k].astype(int) + p[k], minlength=9)
"""
EMPTY_WINDOW = """
import os, time, pyqtgraph as pg
class Empty(pg.GraphicsView):
    def paintEvent(self, event):
        print('{"picture": %f}' % time.time(), flush=True)
        os._exit(0)
app = pg.mkQApp(); window = Empty(); window.show(); app.exec()
"""


def copies(folder, sources, count):
    folder.mkdir(parents=True)
    originals = [
        shutil.copyfile(path, folder.with_name(f"{folder.name}-{path.name}")) for path in sources
    ]
    for i in range(count):
        os.link(originals[i % len(sources)], folder / f"{i}{sources[0].suffix}")
    return str(folder)


def live(bench, scratch):
    in_window("live", bench.tile)  # Fills the cache of compiled kernels.
    found = in_window("live", bench.tile)
    bench.report("new threshold, all five scores and layers painted", found["threshold"], 1 / 25)
    bench.report("new radius, the same", found["radius"], 1 / 15)
    bench.report("longest stall of the UI thread in a drag", found["stall"], 1 / 20)
    bench.report("between frames of that drag", found["frame"], 1 / 14)
    bench.report("peak memory", found["memory"], 390, 1, "MB")


def launch(bench, scratch):
    in_window("launch", bench.tile)  # Fills the cache of compiled kernels.
    empty = launched(lambda: json.loads(python("-c", EMPTY_WINDOW)))["picture"]
    usual = launched(lambda: in_window("launch", bench.tile))
    first = launched(
        lambda: in_window("launch", bench.tile, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=scratch)), 3
    )
    bench.report("launch to picture", usual["picture"], 2.2, empty, "× empty window")
    bench.report("launch to all scores", usual["scores"], 4, empty, "× empty window")
    bench.report("very first launch to picture", first["picture"], 2.5, empty, "× empty window")
    bench.report("very first launch to all scores", first["scores"], 25)
    bench.report("`inspector --help`", median_time(lambda: python("main.py", "--help")))
    pair = "--truth", bench.tile["truth"], "--prediction", bench.tile["prediction"]
    bench.report(
        "one `inspector score`, whole process",
        median_time(lambda: python("main.py", "score", *pair)),
    )


def explain(bench, scratch):
    found = in_window("explain", bench.tile)
    bench.report("curves of 50 thresholds", found["curves"], 3)
    bench.report("first rows of the failure list", found["first failures"], 1)
    bench.report("full failure list", found["failures"], 12)
    bench.report("a brush stroke scored and painted", found["brush"], 1 / 10)
    bench.report("new threshold while curves and failures run", found["threshold"], 1 / 15)
    bench.report("new radius while they run", found["radius"], 1 / 10)
    bench.report("longest stall of a drag while they run", found["stall"], 1 / 20)


def graphs(bench, scratch):
    def scoring(name, names, settings, **inputs):
        data = DataSet(Inputs(**inputs))
        sample = data.read_sample(next(e for e in data.entries if name in e.name), None)[0]
        return median_time(lambda: measure(Case(sample, settings), names), 7)

    tables = {role: bench.data / f"apls-pairs/{role}.csv" for role in ("truth", "prediction")}
    bench.report(
        "APLS of `large_s2g_full`, graphs read",
        scoring("large_s2g_full", ["apls"], Settings(pixel_size=1), **tables),
        1 / 8,
    )
    pair = {
        "truth": bench.data / "sat2graph-pairs/real_full.gt.p",
        "prediction": bench.data / "sat2graph-pairs/real_full.prop.p",
    }
    bench.report(
        "APLS and TOPO of `real_full`",
        scoring("", ["apls", "topo_f1"], Settings(protocol="sat2graph"), **pair),
        1,
    )


def sets(bench, scratch):
    def tiles(count, roles):
        return {
            r: copies(
                scratch / f"{r}{count}", sorted((bench.data / TILES / FOLDERS[r]).iterdir()), count
            )
            for r in roles
        }

    def score(truth, prediction, *more):
        return median_time(
            lambda: python("main.py", "score", "--truth", truth, "--prediction", prediction, *more)
        )

    bench.report(
        "all five scores of 200 tiles, whole process, for each 12",
        score(*tiles(200, ("truth", "prediction")).values()) * 12 / 200,
        1,
    )
    leaf = bench.data / "voc-leaf-deeplab"
    folders = leaf / "VOCdevkit/VOC2007/SegmentationClass", leaf / "miou_out/detection-results"
    pair = [copies(scratch / folder.name, sorted(folder.iterdir()), 2000) for folder in folders]
    usual = median_time(lambda: python("-c", USUAL_LOOP, *pair))
    bench.report(
        "`--scores miou` on 2,000 label pairs",
        score(*pair, "--scores", "miou"),
        0.5,
        usual,
        "× usual loop",
    )
    many = tiles(10_000, FOLDERS)
    one, all_of_them = (
        launched(lambda o=o: in_window("launch", o), 3)["picture"] for o in (bench.tile, many)
    )
    bench.report(
        "first picture of 10,000 samples, beyond that of one", all_of_them - one, 1, 1, "s"
    )
    for count, memory in in_window("long_set", many).items():
        bench.report(f"peak memory with {count} of them scored", memory, None, 1, "MB")


def reviewing(bench, scratch):
    def opening(**more):
        return median_time(lambda: DataSet(Inputs(**roles, **more)).detect(), 7)

    for name in ("roads-massachusetts-unet", "voc-rural-deeplab"):
        roles = find_roles(bench.data / name)
        bench.report(
            f"checking the reading of {name}", max(1e-4, opening() - opening(as_is=True)), 0.3
        )
    sources = {
        role: sorted((bench.data / TILES / folder).iterdir()) for role, folder in FOLDERS.items()
    }
    tiles = {role: copies(scratch / role, files, 60) for role, files in sources.items()}
    bench.report("a verdict after 5,000 others", in_window("verdict", tiles), 15, 0.001, "ms")


def causes(bench, scratch):
    data = DataSet(Inputs(**bench.tile))
    sample = data.read_sample(data.entries[0], None)[0]

    def scoring(names, **settings):
        return median_time(lambda: measure(Case(sample, Settings(**settings)), names), 7)

    split = scoring(["apls", "apls_lost_cut"]) - scoring(["apls"])
    bench.report("the split of APLS, beyond APLS", max(1e-4, split), 1 / 200)
    bench.report("kinds of error", scoring(["boundary_errors"]), 1 / 3)
    for name, value in (("low_threshold", 0.3), ("smallest_piece", 100), ("join_gaps", 20)):
        bench.report(f"post-processing by `{name}`", scoring(["tp"], **{name: value}), 1 / 10)
    grid = np.zeros((1280, 1280), bool)
    for start in range(14, 1280, 32):
        grid[start : start + 4] = grid[:, start : start + 4] = True
    broken = grid.copy()
    for row, column in np.random.default_rng(0).integers(0, 39, (600, 2)) * 32:
        broken[row + 12 : row + 20, column + 27 : column + 37] = False
    bench.report(
        "failure list of a 1280² grid with 500 gaps",
        median_time(lambda: inspector.failures(truth=grid, prediction=broken), 1),
        12,
    )
    found = in_window("overview", find_roles(bench.data / "roads-massachusetts-unet"))
    bench.report("Overview of the six tiles: first pictures", found["first"], 3)
    bench.report("Overview of the six tiles: complete", found["all"], 40)


def papers(bench, scratch):
    data = DataSet(Inputs(**bench.tile))
    sample = data.read_sample(data.entries[0], None)[0]
    for what, names, target in (
        ("AUROC and average precision, 8-bit", ["auroc", "average_precision"], 1 / 50),
        ("all outline distances", ["hausdorff", "hd95", "assd", "surface_dice"], 1 / 12),
        ("boundary IoU", ["boundary_iou"], None),
        ("Betti matching", ["betti0_matching_error"], 1 / 10),
    ):
        seconds = median_time(lambda names=names: measure(Case(sample, Settings()), names), 7)
        bench.report(what, seconds, target)
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 19, (8, 16, 16)).repeat(32, 1).repeat(32, 2)
    prediction = np.roll(truth, 5, (1, 2))
    with_void = np.where(np.arange(512) < 20, 255, truth)
    for words, labels, options in (
        ("", truth, {}),
        (", with `ignore`", with_void, {"ignore": 255}),
    ):
        scorer = inspector.Scorer("miou", truth_kind="labels", prediction_kind="labels", **options)
        bench.report(
            f"`Scorer.update` for mIoU, 8 × 512², 19 classes{words}",
            median_time(partial(scorer.update, labels, prediction), 9),
            0.5,
            median_time(
                lambda t=truth: np.bincount((19 * t + prediction).ravel(), minlength=361), 9
            ),
            "× `np.bincount`",
        )
    truth = rng.integers(0, 150, (200, 16, 16), np.uint8).repeat(8, 1).repeat(8, 2)
    models = {"a": np.roll(truth, 2, 1), "b": np.roll(truth, 3, 2)}

    def scoring():
        return inspector.evaluate(truth=truth, models=models, scores="miou", first_axis="samples")

    result = scoring()
    bench.report(
        "the bootstrap of 200 samples of 150 classes",
        median_time(lambda: result.compare("b", "a").intervals),
        1,
        median_time(scoring),
        "× scoring",
    )


def mosaic(bench, scratch, side):
    """The six tiles, mirrored at each seam of a row so that roads run on."""
    found = {}
    for role, folder in FOLDERS.items():
        tiles = [
            np.asarray(Image.open(path)) for path in sorted((bench.data / TILES / folder).iterdir())
        ]
        across = -(-side // 1500)
        rows = [
            np.hstack([tiles[r % 6][:, :: (-1) ** c] for c in range(across)]) for r in range(across)
        ]
        found[role] = str(scratch / f"{role}{side}.{'jpg' if role == 'image' else 'png'}")
        picture = np.vstack(rows)[:side, :side]
        picture = np.uint8(255) * (picture > 127) if role == "truth" else picture
        Image.fromarray(picture).save(found[role], compress_level=1)
    return found


def city(bench, scratch, side=8192):
    found = in_window("city", mosaic(bench, scratch, side))
    for what, name, target in (
        ("opened and all scores shown, APLS as an estimate", "open", None),
        ("a frame of pan or zoom, all layers on", "frame", 1 / 25),
        ("new threshold to pixels, weighted ROC and completeness", "quick", 1 / 15),
        ("to connectivity and the APLS estimate", "estimate", 2),
        ("to exact APLS", "exact", 25),
    ):
        bench.report(f"{side}²: {what}", found[name], target if side == 8192 else None)
    bench.report(f"{side}²: peak memory", found["memory"], 1300 if side == 8192 else None, 1, "MB")


def metropolis(bench, scratch):
    city(bench, scratch, 16384)


def odd(bench, scratch):
    """Kinds of input that nothing was tuned to."""
    rng, soft = np.random.default_rng(0), np.asarray(Image.open(bench.tile["prediction"]))
    classes = rng.integers(0, 150, (60, 60), np.uint8).repeat(25, 0).repeat(25, 1)
    arrays = {
        "float32": soft / np.float32(255),
        "blocky": soft[::12, ::12].repeat(12, 0).repeat(12, 1),
        "noise": rng.random(soft.shape, np.float32),
        "classes": classes,
        "shifted": np.roll(classes, 4, (0, 1)),
    }
    files = {name: str(scratch / f"{name}.npy") for name in arrays}
    for name, array in arrays.items():
        np.save(files[name], array)
    drive, cracks = bench.data / "vessels-drive", bench.data / "cracks-deepcrack/figures/deepcrack"
    for what, options in {
        "vessels, 565 × 584": {
            "truth": drive / "data/DRIVE/test/1st_manual/01_manual1.gif",
            "prediction": drive / "results/DRIVE/DRIU/01_test.png",
        },
        "cracks, 544 × 384": {
            "truth": cracks / "11129_label_viz.png",
            "prediction": cracks / "11129_fused.png",
        },
        "float32 probabilities": bench.tile | {"prediction": files["float32"]},
        "a blocky prediction": bench.tile | {"prediction": files["blocky"]},
        "150 classes": {"truth": files["classes"], "prediction": files["shifted"]},
        "pure noise": bench.tile | {"prediction": files["noise"]},
        "pure noise, radius 0": bench.tile | {"prediction": files["noise"], "radius": 0},
        "threshold 0": bench.tile | {"threshold": 0},
        "radius 30": bench.tile | {"radius": 30},
    }.items():
        bench.report(
            f"all scores and layers after a change: {what}",
            in_window("nudge", {k: str(v) for k, v in options.items()}),
        )


ALL = {
    part.__name__: part
    for part in (
        live,
        launch,
        explain,
        graphs,
        sets,
        reviewing,
        causes,
        papers,
        city,
        odd,
        cliffs,
        metropolis,
    )
}
SMOKE = ("live", "explain")
