"""The benchmark: python -m tests.benchmarks DATA [PART ...]

DATA holds roads-massachusetts-unet, apls-pairs, sat2graph-pairs and voc-leaf-deeplab. The window
is a real one, so run it on a display or under xvfb-run. Every figure is a ratio to a baseline
from the same run; docs/speed.md explains them.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.morphology import dilation, disk, thin

from inspector.core.evaluator import Case
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.scores.measuring import measure

DATA = Path(sys.argv[1]).absolute()
TILES = DATA / "roads-massachusetts-unet/samples"
FOLDERS = {"truth": "labels", "prediction": "predictions", "image": "images"}
TILE = {role: str(TILES / folder / "7.jpg") for role, folder in FOLDERS.items()}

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


def median_time(work, repeats=3):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=True)
    return done.stdout


def in_window(name, options, **environment):
    return json.loads(
        python("-m", "tests.benchmarks.window", name, json.dumps(options), **environment)
    )


def launched(start_one, repeats=5):
    """Median seconds from the start of the process to each moment that it reports."""
    runs = []
    for _ in range(repeats):
        start = time.time()
        runs.append({name: moment - start for name, moment in start_one().items()})
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


def report(what, value, target=None, baseline=None, unit="T"):
    ratio = value / (baseline or T)
    amount = f"{value * 1000:,.0f} ms" if unit != "MB" else ""
    shown = (
        f"T / {1 / ratio:.1f}"
        if unit == "T" and ratio < 0.2
        else f"{ratio:,.{0 if unit == 'MB' else 2}f} {unit}"
    )
    goal = (
        ""
        if not target
        else f"T / {1 / target:.0f}"
        if unit == "T" and target < 0.2
        else f"{target:.4g} {unit}"
    )
    verdict = "" if not target else "met" if ratio <= target else "MISSED"
    print(f"| {what} | {amount} | {shown} | {goal} | {verdict} |", flush=True)


def copies(folder, sources, count):
    folder.mkdir(parents=True)
    originals = [
        shutil.copyfile(path, folder.with_name(f"{folder.name}-{path.name}")) for path in sources
    ]
    for i in range(count):
        os.link(originals[i % len(sources)], folder / f"{i}{sources[0].suffix}")
    return str(folder)


def live(scratch):
    found = in_window("live", TILE)
    report("new threshold, all five scores and layers painted", found["threshold"], 1 / 15)
    report("new radius, the same", found["radius"], 1 / 10)
    report("longest stall of the UI thread in a drag", found["stall"], 1 / 20)
    report("between frames of that drag", found["frame"], 0.04 / T)
    report("peak memory", found["memory"], 400, 1, "MB")


def launch(scratch):
    in_window("launch", TILE)  # Fills the cache of compiled kernels.
    empty = launched(lambda: json.loads(python("-c", EMPTY_WINDOW)))["picture"]
    usual = launched(lambda: in_window("launch", TILE))
    first = launched(
        lambda: in_window("launch", TILE, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=scratch)), 3
    )
    report("launch to picture", usual["picture"], 2.5, empty, "× empty window")
    report("launch to all scores", usual["scores"], 4, empty, "× empty window")
    report("very first launch to picture", first["picture"], 2.5, empty, "× empty window")
    report("very first launch to all scores", first["scores"], 25)
    report("`inspector --help`", median_time(lambda: python("main.py", "--help")))
    pair = "--truth", TILE["truth"], "--prediction", TILE["prediction"]
    report(
        "one `inspector score`, whole process",
        median_time(lambda: python("main.py", "score", *pair)),
    )


def explain(scratch):
    found = in_window("explain", TILE)
    report("curves of 50 thresholds", found["curves"], 3)
    report("first rows of the failure list", found["first failures"], 1)
    report("full failure list", found["failures"], 12)
    report("a brush stroke scored and painted", found["brush"], 1 / 10)
    report("new threshold while curves and failures run", found["threshold"], 1 / 15)
    report("new radius while they run", found["radius"], 1 / 10)
    report("longest stall of a drag while they run", found["stall"], 1 / 20)


def graphs(scratch):
    def scoring(name, names, settings, **inputs):
        data = DataSet(Inputs(**inputs))
        sample = data.load(next(e for e in data.entries if name in e.name), None)[0]
        return median_time(lambda: measure(Case(sample, settings), names), 7)

    tables = {role: DATA / f"apls-pairs/{role}.csv" for role in ("truth", "prediction")}
    report(
        "APLS of `large_s2g_full`, graphs read",
        scoring("large_s2g_full", ["apls"], Settings(), **tables),
        1 / 8,
    )
    pair = {
        "truth": DATA / "sat2graph-pairs/real_full.gt.p",
        "prediction": DATA / "sat2graph-pairs/real_full.prop.p",
    }
    report(
        "APLS and TOPO of `real_full`",
        scoring("", ["apls", "topo_f1"], Settings(protocol="sat2graph"), **pair),
        1,
    )


def sets(scratch):
    def tiles(count, roles):
        return {
            r: copies(scratch / f"{r}{count}", sorted((TILES / FOLDERS[r]).iterdir()), count)
            for r in roles
        }

    def score(truth, prediction, *more):
        return median_time(
            lambda: python("main.py", "score", "--truth", truth, "--prediction", prediction, *more)
        )

    report(
        "all five scores of 200 tiles, whole process, for each 12",
        score(*tiles(200, ("truth", "prediction")).values()) * 12 / 200,
        1,
    )
    leaf = DATA / "voc-leaf-deeplab"
    folders = leaf / "VOCdevkit/VOC2007/SegmentationClass", leaf / "miou_out/detection-results"
    pair = [copies(scratch / folder.name, sorted(folder.iterdir()), 2000) for folder in folders]
    usual = median_time(lambda: python("-c", USUAL_LOOP, *pair))
    report(
        "`--scores miou` on 2,000 label pairs",
        score(*pair, "--scores", "miou"),
        0.5,
        usual,
        "× usual loop",
    )
    many = tiles(10_000, FOLDERS)
    one, all_of_them = (
        launched(lambda o=o: in_window("launch", o), 3)["picture"] for o in (TILE, many)
    )
    report("first picture of 10,000 samples, beyond that of one", all_of_them - one, 1, 1, "s")
    for count, memory in in_window("long_set", many).items():
        report(f"peak memory with {count} of them scored", memory, None, 1, "MB")


def mosaic(scratch, side):
    """The six tiles, mirrored at each seam of a row so that roads run on."""
    found = {}
    for role, folder in FOLDERS.items():
        tiles = [np.asarray(Image.open(path)) for path in sorted((TILES / folder).iterdir())]
        across = -(-side // 1500)
        rows = [
            np.hstack([tiles[r % 6][:, :: (-1) ** c] for c in range(across)]) for r in range(across)
        ]
        found[role] = str(scratch / f"{role}{side}.{'jpg' if role == 'image' else 'png'}")
        picture = np.vstack(rows)[:side, :side]
        picture = np.uint8(255) * (picture > 127) if role == "truth" else picture
        Image.fromarray(picture).save(found[role], compress_level=1)
    return found


def city(scratch, side=8192):
    found = in_window("city", mosaic(scratch, side))
    for what, name, target in (
        ("opened and all scores shown, APLS as an estimate", "open", None),
        ("a frame of pan or zoom, all layers on", "frame", 1 / 20),
        ("new threshold to pixels, weighted ROC and completeness", "quick", 1 / 15),
        ("to connectivity and the APLS estimate", "estimate", 2),
        ("to exact APLS", "exact", 25),
    ):
        report(f"{side}²: {what}", found[name], target if side == 8192 else None)
    report(f"{side}²: peak memory", found["memory"], 1300 if side == 8192 else None, 1, "MB")


def metropolis(scratch):
    city(scratch, 16384)


def odd(scratch):
    """Kinds of input that nothing was tuned to."""
    rng, soft = np.random.default_rng(0), np.asarray(Image.open(TILE["prediction"]))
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
    drive, cracks = DATA / "vessels-drive", DATA / "cracks-deepcrack/figures/deepcrack"
    for what, options in {
        "vessels, 565 × 584": {
            "truth": drive / "data/DRIVE/test/1st_manual/01_manual1.gif",
            "prediction": drive / "results/DRIVE/DRIU/01_test.png",
        },
        "cracks, 544 × 384": {
            "truth": cracks / "11129_label_viz.png",
            "prediction": cracks / "11129_fused.png",
        },
        "float32 probabilities": TILE | {"prediction": files["float32"]},
        "a blocky prediction": TILE | {"prediction": files["blocky"]},
        "150 classes": {"truth": files["classes"], "prediction": files["shifted"]},
        "pure noise": TILE | {"prediction": files["noise"]},
        "pure noise, radius 0": TILE | {"prediction": files["noise"], "radius": 0},
        "threshold 0": TILE | {"threshold": 0},
        "radius 30": TILE | {"radius": 30},
    }.items():
        report(
            f"all scores and layers after a change: {what}",
            in_window("nudge", {k: str(v) for k, v in options.items()}),
        )


PARTS = {
    part.__name__: part for part in (live, launch, explain, graphs, sets, city, odd, metropolis)
}

dilated = dilation(np.asarray(Image.open(TILE["truth"])) > 127, disk(2))
T = median_time(lambda: thin(dilated), 5)
print(f"T = {T * 1000:.0f} ms\n\n| | time | ratio | target | |\n| --- | ---: | ---: | ---: | --- |")
for name in sys.argv[2:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = folder
        PARTS[name](Path(folder))
