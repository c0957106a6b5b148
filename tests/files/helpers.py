"""Small files for the tests, and their scores worked out with NumPy."""

import json
import warnings

import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image

import inspector

SHAPE = (24, 40)


def box(top, bottom, left, right):
    mask = np.zeros(SHAPE, bool)
    mask[top:bottom, left:right] = True
    return mask


def u8(values):
    return np.asarray(values).astype(np.uint8)


def iou(truth, prediction):
    return np.sum(truth & prediction) / np.sum(truth | prediction)


def miou(truth, prediction, void=None):
    kept = truth != void
    truth, prediction = truth[kept], prediction[kept]
    ids = (set(truth.tolist()) | set(prediction.tolist())) - {void}
    return np.mean([iou(truth == i, prediction == i) for i in ids])


TRUTH, GUESS = box(4, 14, 5, 30), box(6, 17, 8, 33)
IOU = iou(TRUTH, GUESS)
LABELS = u8(np.where(box(15, 23, 2, 20), 2, TRUTH))
GUESSED = u8(np.where(box(14, 21, 4, 26), 2, GUESS))
MIOU = miou(LABELS, GUESSED)
# Above a half just where GUESS is.
SOFT = np.random.default_rng(0).uniform(0.01, 0.45, SHAPE) + 0.54 * GUESS

COLOURS = u8([(0, 0, 0), (200, 30, 30), (40, 220, 90), (250, 250, 10)])
VOC = u8([(0, 0, 0), (128, 0, 0), (0, 128, 0)])


def class_scores(labels, count):
    scores = np.random.default_rng(1).random((count, *labels.shape))
    scores += 2 * (np.arange(count)[:, None, None] == labels)
    return (scores / scores.sum(axis=0)).astype(np.float32)


def paletted(indices, colours):
    picture = Image.fromarray(u8(indices))
    picture.putpalette(u8(colours).ravel().tolist())
    return picture


def save(path, content, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str | bytes):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif isinstance(content, Image.Image):
        content.save(path, **options)
    elif path.suffix == ".npy":
        np.save(path, content)
    elif path.suffix == ".npz":
        np.savez_compressed(path, content)
    elif path.suffix == ".tif":
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            tifffile.imwrite(path, content, **options)
    else:
        Image.fromarray(content).save(path, **options)
    return path


def save_with_gdal(path, planes, **profile):
    planes = planes.reshape(-1, *planes.shape[-2:])
    count, height, width = planes.shape
    profile = {"driver": "GTiff", "dtype": planes.dtype} | profile
    with rasterio.open(path, "w", count=count, height=height, width=width, **profile) as file:
        file.write(planes)
    return path


def geojson(*lines, **members):
    geometries = [{"type": "LineString", "coordinates": np.asarray(x).tolist()} for x in lines]
    features = [{"type": "Feature", "properties": {}, "geometry": g} for g in geometries]
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def evaluate(*source, scores="iou,miou", **options):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"\d+ not scored")
        return inspector.evaluate(*source, scores=scores, **options)


def score(folder, truth, prediction, suffixes=(".png", ".png"), **options):
    return evaluate(
        truth=save(folder / f"truth{suffixes[0]}", truth),
        prediction=save(folder / f"prediction{suffixes[1]}", prediction),
        **options,
    )


def score_set(folder, truths, predictions, **options):
    """Floats are saved as .npy, the rest as .png."""
    for role, contents in (("truth", truths), ("prediction", predictions)):
        for i, content in enumerate(contents):
            is_float = isinstance(content, np.ndarray) and content.dtype.kind == "f"
            save(folder / role / f"{i}.{'npy' if is_float else 'png'}", content)
    return evaluate(truth=folder / "truth", prediction=folder / "prediction", **options)


def choices(*source, **options):
    with pytest.raises(inspector.AmbiguousInput) as question:
        evaluate(*source, **options)
    assert 1 <= len(question.value.choices) <= 5
    return list(question.value.choices.values())


def first_answer(*source, **options):
    return choices(*source, **options)[0]


def refused(pattern):
    return pytest.raises(inspector.InputError, match=pattern)


def has_notice(result, words):
    return any(words in notice for notice in result.notices)
