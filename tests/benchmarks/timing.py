"""Timing work, in this process or another, and reporting it against a baseline."""

import json
import os
import statistics
import subprocess
import sys
import time

import numpy as np
from PIL import Image
from skimage.morphology import dilation, disk, thin

from inspector.files.demo import DEMO

TILES = "roads-massachusetts-unet/samples"
FOLDERS = {"truth": "labels", "prediction": "predictions", "image": "images"}
TIMEOUT_SECONDS = 300


def real_tile(data):
    return {role: str(data / TILES / folder / "7.jpg") for role, folder in FOLDERS.items()}


def demo_tile():
    files = {"truth": "truth/{}.png", "prediction": "prediction/{}.npz", "image": "images/{}.jpg"}
    return {role: str(DEMO / name.format("1-small-gap")) for role, name in files.items()}


def median_time(work, repeats=3):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        check=True,
        timeout=TIMEOUT_SECONDS,
    ).stdout


def in_window(name, options, **environment):
    options = json.dumps(options, default=str)
    return json.loads(python("-m", "tests.benchmarks.window", name, options, **environment))


def launched(start_one, repeats=5):
    """Median seconds from the start of the process to each moment that it reports."""
    runs = []
    for _ in range(repeats):
        start = time.time()
        runs.append({name: moment - start for name, moment in start_one().items()})
    return {name: statistics.median(run[name] for run in runs) for name in runs[0]}


class Bench:
    def __init__(self, data, tile, has_targets=True):
        self.data = data
        self.tile = tile
        self.has_targets = has_targets
        self.misses = []
        truth = np.asarray(Image.open(tile["truth"]))
        dilated = dilation(truth > truth.max() / 2, disk(2))
        self.T = median_time(lambda: thin(dilated), 5)

    def print_heading(self):
        print(f"T = {self.T * 1000:.0f} ms\n")
        print("| | time | ratio | target | |\n| --- | ---: | ---: | ---: | --- |")

    def report(self, what, value, target=None, baseline=None, unit="T"):
        ratio = value / (baseline or self.T)
        goal = verdict = ""
        if target and self.has_targets:
            goal = _in_units(target, unit, ".4g" if target > 1 else ".2g")
            verdict = "met" if ratio <= target else "MISSED"
            if ratio > target:
                self.misses.append(what)
        amount = "" if unit == "MB" else f"{value * 1000:,.{1 if value < 0.01 else 0}f} ms"
        shown = _in_units(ratio, unit, ",.0f" if unit == "MB" else ".2f")
        print(f"| {what} | {amount} | {shown} | {goal} | {verdict} |", flush=True)


def _in_units(ratio, unit, form):
    if unit == "T" and ratio < 0.2:
        return f"T / {1 / ratio:,.{1 if ratio > 0.011 else 0}f}".removesuffix(".0")
    return f"{ratio:{form}} {unit}"
