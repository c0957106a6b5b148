"""One set of rectangles, written in every format. Each is (class, top, bottom, left, right)."""

import json

import numpy as np
from affine import Affine

from tests.files.helpers import COLOURS, SHAPE, box, paletted, save, save_with_gdal, u8

HEIGHT, WIDTH = SHAPE
NAMES = {1: "road", 2: "water", 3: "field"}
GRID = {"crs": "EPSG:32611", "transform": Affine(0.5, 0, 500_000, 0, -0.5, 4e6)}


def runs(mask):
    """Where the values change, down the columns."""
    return np.flatnonzero(np.diff(np.r_[0, mask.T.ravel(), 0]))


def coco_runs(mask):
    return {"size": list(SHAPE), "counts": np.diff(np.r_[0, runs(mask), mask.size]).tolist()}


def kaggle(mask):
    starts, stops = runs(mask).reshape(-1, 2).T
    return " ".join(f"{a + 1} {b - a}" for a, b in zip(starts, stops, strict=True))


def larger_first(shapes):
    return sorted(shapes, key=lambda shape: (-box(*shape[1:]).sum(), shape[0]))


def painted(shapes):
    ids = np.zeros(SHAPE, np.uint8)
    for class_id, *sides in larger_first(shapes):
        ids[box(*sides)] = class_id
    return ids


def corners(top, bottom, left, right):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def each_file(suffix, content):
    def write(folder, samples):
        for name, shapes in samples.items():
            save(folder / f"{name}{suffix}", content(shapes))
        return folder

    return write


def scores_of(shapes):
    """Probabilities whose best class is the painted one."""
    ids = painted(shapes)
    scores = np.random.default_rng(int(ids.sum())).random((4, *SHAPE))
    scores += 1.5 * (np.arange(4)[:, None, None] == ids)
    return (scores / scores.sum(axis=0)).astype(np.float32)


def labelme(shapes):
    listed = [
        {"label": NAMES[i], "points": corners(t, b - 1, left, r - 1), "shape_type": "polygon"}
        for i, t, b, left, r in larger_first(shapes)
    ]
    return json.dumps({"shapes": listed, "imageHeight": HEIGHT, "imageWidth": WIDTH})


def yolo(shapes):
    lines = []
    for i, top, bottom, left, right in shapes:
        points = np.divide(corners(top, bottom - 1, left, right - 1), (WIDTH, HEIGHT))
        lines.append(" ".join(map(str, [i - 1, *points.ravel().round(6)])) + "\n")
    return "".join(lines)


def polygons(shapes, properties, place, **members):
    features = []
    for i, *sides in larger_first(shapes):
        ring = [place(point) for point in corners(*sides)]
        geometry = {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
        features.append({"type": "Feature", "properties": properties(i), "geometry": geometry})
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def on_a_map(properties):
    crs = {"type": "name", "properties": {"name": GRID["crs"]}}
    return lambda shapes: polygons(shapes, properties, lambda xy: GRID["transform"] @ xy, crs=crs)


def qupath(shapes):
    def properties(i):
        return {"objectType": "annotation", "classification": {"name": NAMES[i]}}

    return polygons(shapes, properties, tuple)


def geotiff(folder, samples):
    folder.mkdir(parents=True)
    for name, shapes in samples.items():
        save_with_gdal(folder / f"{name}.tif", painted(shapes), **GRID)
    return folder


def coco(segmentation, first_id=1):
    def write(folder, samples):
        document = {
            "images": [
                {"id": 10 + n, "file_name": f"{name}.jpg", "height": HEIGHT, "width": WIDTH}
                for n, name in enumerate(samples)
            ],
            "annotations": [
                {
                    "image_id": 10 + n,
                    "category_id": i - 1 + first_id,
                    "segmentation": segmentation(sides),
                }
                for n, shapes in enumerate(samples.values())
                for i, *sides in shapes
            ],
            "categories": [{"id": i - 1 + first_id, "name": name} for i, name in NAMES.items()],
        }
        return save(folder / "set.json", json.dumps(document))

    return write


def ultralytics(folder, samples):
    results = [
        {"image_id": name, "category_id": i, "segmentation": coco_runs(box(*sides)), "score": 0.9}
        for name, shapes in samples.items()
        for i, *sides in shapes
    ]
    return save(folder / "predictions.json", json.dumps(results))


def run_lengths(folder, samples):
    rows = ["ImageId,ClassId,EncodedPixels"]
    for name, shapes in samples.items():
        rows += [f"{name}.jpg,{i},{kaggle(box(*sides))}" for i, *sides in shapes] or [f"{name},1,"]
    return save(folder / "set.csv", "\n".join(rows))


def images(folder, samples):
    return geotiff(folder, dict.fromkeys(samples, ()))


def class_list(folder):
    rows = [f"{i},{NAMES.get(i, 'background')},{r},{g},{b}" for i, (r, g, b) in enumerate(COLOURS)]
    return save(folder / "classes.csv", "\n".join(["id,name,r,g,b", *rows]))


TRUTHS = {
    "ids": each_file(".png", painted),
    "palette": each_file(".png", lambda shapes: paletted(painted(shapes), COLOURS)),
    "colours": each_file(".png", lambda shapes: COLOURS[painted(shapes)]),
    "array": each_file(".npy", lambda shapes: painted(shapes).astype(np.int64)),
    "geotiff": geotiff,
    "labelme": each_file(".json", labelme),
    "coco runs": coco(lambda sides: coco_runs(box(*sides))),
    "coco polygons": coco(lambda sides: [np.ravel(corners(*sides)).tolist()]),
    "yolo": each_file(".txt", yolo),
    "run lengths": run_lengths,
    "named map": each_file(".geojson", on_a_map(lambda i: {"class": NAMES[i]})),
    "numbered map": each_file(".geojson", on_a_map(lambda i: {"DN": i})),
    "qupath": each_file(".geojson", qupath),
}
PREDICTIONS = TRUTHS | {
    "ultralytics": ultralytics,
    "probabilities": each_file(".npy", scores_of),
    "8-bit probabilities": each_file(".npy", lambda shapes: u8(np.rint(scores_of(shapes) * 255))),
    "logits": each_file(".npy", lambda shapes: np.log(scores_of(shapes)) + 1),
}
