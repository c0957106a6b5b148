"""How many planted label faults the review queue finds.

python -m tests.benchmarks.planted_faults DATA SEED [SEED ...]

Into the six Massachusetts labels go ten roads erased (a stretch of 40 to 100 px), ten invented
(60 to 140 px, branching off a real road) and ten junctions cut (8 to 14 px of one arm). Places are
drawn from the labels alone, whether or not the model sees the road there.

Into the labels of voc-rural-deeplab go ten swaps: an object of 400 px or more gets another class.
"""

import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from inspector.core.settings import Settings
from inspector.diagnosis.label_checks import check_labels
from inspector.evaluation import batch
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.files.roles import find_roles
from inspector.files.sources import model_of
from inspector.geometry.network.tracing import Skeleton, trace
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.thinning import thin
from inspector.reviewing.places import likeliest_first

FIRST, NEAR, ROAD_WIDTH = 60, 20, 7


def course(kind, graph, label, rng):
    """The polyline of one fault, or None if the drawn edge does not suit it."""
    edge = rng.choice(len(graph), p=graph.lengths / graph.lengths.sum())
    length = graph.lengths[edge]
    if kind == "junction cut":
        is_junction = (graph.ends == graph.ends[edge, 0]).sum() > 2
        return (
            graph.stretch(edge, 7, 7 + rng.uniform(8, 14)) if is_junction and length > 50 else None
        )
    size = rng.uniform(40, 100) if kind == "erased" else rng.uniform(60, 140)
    if kind == "erased":
        start = rng.uniform(0, 1) * (length - size - 20) + 10
        return graph.stretch(edge, start, start + size) if length > size + 20 else None
    start, angle = graph.stretch(edge, rng.uniform(0, length), length)[0], rng.uniform(0, 2 * np.pi)
    points = start + np.arange(size)[:, None] * (np.cos(angle), np.sin(angle))
    x, y = points.astype(int).T
    is_inside = (points > 0).all() and (points < label.shape[::-1]).all()
    return points[[0, -1]] if is_inside and label[y[10:], x[10:]].mean() < 0.1 else None


def plant(labels, rng):
    graphs = {name: trace(Skeleton.of(thin(Bitmap.where(label)))) for name, label in labels.items()}
    faulty, faults = {name: label.copy() for name, label in labels.items()}, []
    for kind in ("erased", "invented", "junction cut") * 10:
        while True:
            name = rng.choice(sorted(labels))
            line = course(kind, graphs[name], labels[name], rng)
            others = [xy for _, sample, xy in faults if sample == name]
            if line is not None and all(np.hypot(*(xy - line[0]).T).min() > 200 for xy in others):
                break
        along = np.vstack([np.linspace(a, b, 20) for a, b in zip(line, line[1:])])  # noqa: B905, RUF007
        if kind == "invented":
            cv2.polylines(faulty[name], [line.astype(np.int32)], False, 255, ROAD_WIDTH - 1)
        else:
            # Square across the road, so that the stretch is as long as it says.
            for a, b in zip(line, line[1:]):  # noqa: B905, RUF007
                across = (b - a)[::-1] * (1, -1) / max(np.hypot(*(b - a)), 1e-9) * ROAD_WIDTH
                corners = np.array([a + across, b + across, b - across, a - across])
                cv2.fillConvexPoly(faulty[name], corners.astype(np.int32), 0)
            for corner in line[1:-1]:
                cv2.circle(faulty[name], corner.astype(int).tolist(), ROAD_WIDTH, 0, -1)
        faults.append((kind, name, along))
    return faulty, faults


def swaps_found(data, seed):
    """Of ten, among the queue's first twenty places."""
    rng = np.random.default_rng(seed)
    found = find_roles(Path(data) / "voc-rural-deeplab")
    entries = DataSet(Inputs(**found)).entries
    labels = {e.name: np.array(Image.open(e.sources["truth"])) for e in entries}
    classes = sorted(set(np.unique(list(map(np.max, labels.values()))).tolist()) - {0, 255})
    objects = [
        (name, i, piece)
        for name, ids in labels.items()
        for i in set(np.unique(ids).tolist()) - {0, 255}
        for count, index in [cv2.connectedComponents(np.uint8(ids == i))]
        for piece in (index == n for n in range(1, count))
        if piece.sum() >= 400
    ]
    swapped = [objects[i] for i in rng.choice(len(objects), 10, replace=False)]
    for name, old, piece in swapped:
        labels[name][piece] = rng.choice([i for i in range(1, max(classes) + 1) if i != old])
    predictions = {
        e.name: next(source for role, source in e.sources.items() if model_of(role))
        for e in entries
    }
    places = batch.run(DataSet(Inputs(labels, predictions, as_is=True)), Settings(), check_labels)[
        0
    ]
    queue = likeliest_first((place for in_sample in places.values() for place in in_sample), {})[
        :20
    ]
    return sum(
        any(p.sample == name and piece[int(p.place[1]), int(p.place[0])] for p in queue)
        for name, _, piece in swapped
    )


def main(data, *seeds):
    tiles = Path(data) / "roads-massachusetts-unet/samples"
    labels = {
        p.stem: np.uint8(255) * (np.asarray(Image.open(p)) > 127)
        for p in (tiles / "labels").iterdir()
    }
    totals = []
    for seed in map(int, seeds):
        faulty, faults = plant(labels, np.random.default_rng(seed))
        found = batch.run(DataSet(Inputs(faulty, tiles / "predictions")), Settings(), check_labels)[
            0
        ]
        queue = likeliest_first((place for in_sample in found.values() for place in in_sample), {})
        hits = Counter(
            kind
            for kind, name, along in faults
            if any(
                d.sample == name and np.hypot(*(along - d.place).T).min() <= NEAR
                for d in queue[:FIRST]
            )
        )
        totals.append(hits.total())
        print(
            f"seed {seed}: {hits.total()} of 30 among the first {FIRST} of {len(queue)}",
            dict(sorted(hits.items())),
        )
    print(f"mean {np.mean(totals):.1f}, least {min(totals)}, most {max(totals)}")
    print(f"class swaps: {np.mean([swaps_found(data, int(seed)) for seed in seeds]):.1f} of 10")


if __name__ == "__main__":
    main(*sys.argv[1:])
