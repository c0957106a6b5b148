"""What must hold for any files and options. That any use survives is in gui/test_stress.py."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import product

import numpy as np
import pytest

import inspector
from inspector.scores.measuring import Scores
from tests.files import writers
from tests.files.helpers import box, evaluate, save, u8
from tests.files.writers import PREDICTIONS, TRUTHS

SCORES = "miou,iou,accuracy,hausdorff,auroc,cldice,apls"


def rectangles(random, classes=(1, 2, 3)):
    shapes = []
    for class_id in classes:
        top, left = random.integers(1, 13), random.integers(1, 24)
        height, width = random.integers(4, 10), random.integers(5, 14)
        shapes.append(tuple(map(int, (class_id, top, top + height, left, left + width))))
    return shapes


def moved(random, samples):
    def nearby(class_id, *sides):
        down, right = random.integers(-1, 2, 2).tolist()
        return class_id, *np.add(sides, (down, down, right, right)).tolist()

    return {name: [nearby(*shape) for shape in shapes] for name, shapes in samples.items()}


def shuffled(random, items):
    return [items[i] for i in random.permutation(len(items))]


def pick(random, items):
    return list(items)[random.integers(len(items))]


def numbers(summary):
    rows = {row.name: (row, row.unit) for row in summary.samples}
    return Scores(dict(summary)), summary.counts, summary.class_counts, rows


def some_settings(random):
    options = {
        "threshold": 0.3,
        "smallest_piece": 30,
        "low_threshold": 0.2,
        "radius": 1,
        "pixel_size": 2,
        "mean_over": [1],
        "valid": ~box(0, 5, 0, 9),
        "missing": "empty",
    }
    return {name: value for name, value in options.items() if random.random() < 0.25}


@pytest.mark.parametrize(("truth", "prediction"), list(product(TRUTHS, PREDICTIONS)))
def test_the_same_shapes_score_perfectly_in_any_two_formats(tmp_path, truth, prediction):
    random = np.random.default_rng([list(TRUTHS).index(truth), list(PREDICTIONS).index(prediction)])
    samples = {name: rectangles(random) for name in "abc"} | {"empty": []}
    reordered = {name: shuffled(random, samples[name]) for name in shuffled(random, list(samples))}
    result = evaluate(
        truth=TRUTHS[truth](tmp_path / "t", samples),
        prediction=PREDICTIONS[prediction](tmp_path / "p", reordered),
        image=writers.images(tmp_path / "i", samples),
        classes=writers.class_list(tmp_path),
        as_is=True,
    )
    assert len(result.samples) == 4
    assert result["miou"] == 1
    assert result["iou"] == 1
    assert list(result.class_counts) == [0, 1, 2, 3]


@pytest.mark.parametrize("name", TRUTHS)
def test_a_format_scores_perfectly_against_itself_with_no_list_of_classes(tmp_path, name):
    random = np.random.default_rng(len(name))
    samples = {sample: rectangles(random, (1, 2, 3, 2, 1)) for sample in "abc"}
    reordered = {sample: shuffled(random, shapes) for sample, shapes in samples.items()}
    roles = {"truth": TRUTHS[name](tmp_path / "t", samples)}
    roles["prediction"] = TRUTHS[name](tmp_path / "p", reordered)
    result = evaluate(**roles, image=writers.images(tmp_path / "i", samples), as_is=True)
    assert result["miou"] == 1
    assert len(result.class_counts) == 4


@pytest.mark.parametrize("seed", range(40))
def test_other_models_and_workers_change_nothing_in_a_models_scores(tmp_path, seed):
    random = np.random.default_rng(seed)
    samples = {f"s{i}": rectangles(random, (1, 2)) for i in range(random.integers(1, 9))}
    samples[pick(random, samples)].append((3, 20, 22, 30, 35))
    options = some_settings(random) | {"scores": SCORES, "as_is": seed % 2 == 0}
    options["truth"] = TRUTHS[pick(random, TRUTHS)](tmp_path / "t", samples)
    if random.random() < 0.6:
        options["image"] = writers.images(tmp_path / "i", samples)
    else:
        options["focus_class"] = 1  # On grids of their own, models count other pixels.
    if random.random() < 0.5:
        options["classes"] = writers.class_list(tmp_path)
    models = {}
    alone = {}
    thresholds = {"b": 0.4}
    for name in "abc":
        predicted = moved(random, samples)
        if random.random() < 0.5:
            predicted = {n: [s for s in shapes if s[0] != 3] for n, shapes in predicted.items()}
        if len(samples) > 2 and random.random() < 0.3:
            del predicted[pick(random, predicted)]
        source = PREDICTIONS[pick(random, PREDICTIONS)](tmp_path / name, predicted)
        its_own = {"threshold": thresholds[name]} if name in thresholds else {}
        try:
            alone[name] = evaluate(prediction=source, **options | its_own)
            models[name] = source
        except inspector.InputError:
            continue  # Such as polygons that have no size.
    workers = pick(random, [ThreadPoolExecutor, lambda count: nullcontext()])
    try:
        together = models and evaluate(
            models=dict(shuffled(random, list(models.items()))),
            model_thresholds={name: thresholds[name] for name in thresholds.keys() & models.keys()},
            executor=workers,
            **options,
        )
    except inspector.AmbiguousInput:
        # Models that bring different grids or units are not compared without an answer.
        assert "image" not in options
        assert not options["as_is"]
        return
    for name in models:
        assert numbers(together.models[name]) == numbers(alone[name]), name


ARRAYS = {
    "labels": writers.painted,
    "probability": writers.scores_of,
    "logits": lambda shapes: np.log(writers.scores_of(shapes)),
    "faint probability": lambda shapes: u8(
        (writers.painted(shapes) == 1) * 200 if len(shapes) > 1 else box(20, 24, 0, 9)
    ),
    "one logit": lambda shapes: (writers.scores_of(shapes)[1] - 0.4) * 9,
    "mask": lambda shapes: writers.painted(shapes) == 1,
}


@pytest.mark.parametrize("seed", range(36))
def test_a_scorer_gives_what_evaluate_gives_in_any_batches(seed):
    random = np.random.default_rng(seed)
    classes = [(1,), (), *(pick(random, [(1,), (1, 2), (1, 2, 3)]) for _ in range(5)), (1, 2, 3)]
    is_binary = seed % 3 == 0
    samples = {
        i: rectangles(random, (1,) * len(c) if is_binary else c) for i, c in enumerate(classes)
    }
    name = list(ARRAYS)[seed // 6 % 6]
    kind = {"faint probability": "probability", "one logit": "logits"}.get(name, name)
    truths = np.array([writers.painted(shapes) for shapes in samples.values()])
    truths = truths.astype(pick(random, [np.uint8, np.int64, np.float32]))
    predictions = np.array([ARRAYS[name](shapes) for shapes in moved(random, samples).values()])
    if random.random() < 0.5:
        truths[random.integers(8), :3] = 255
    options = some_settings(random) | {"prediction_kind": kind, "focus_class": 1, "scores": SCORES}
    whole = evaluate(
        truth=list(truths), prediction=list(predictions), truth_kind="labels", as_is=True, **options
    )
    for size in (1, 3, 8):
        scorers = inspector.Scorer(**options), inspector.Scorer(**options)
        for start in range(0, 8, size):
            scorers[start > 2].update(
                truths[start : start + size], predictions[start : start + size]
            )
        with warnings.catch_warnings(action="ignore"):
            result = sum(pickle.loads(pickle.dumps(scorers))).result()
        assert numbers(result) == numbers(whole), size


def test_a_rare_class_stays_a_class_whatever_the_models_find(tmp_path):
    truth = u8(box(2, 20, 2, 30))
    truth[22, :8] = 7
    missed = np.where(truth == 7, 0, truth)
    files = {
        name: save(tmp_path / f"{name}.png", ids) for name, ids in (("a", missed), ("b", truth))
    }
    alone = evaluate(truth=truth, prediction=files["a"])
    background = (truth == 0).sum() / (missed == 0).sum()
    assert alone["miou"] == pytest.approx((background + 1 + 0) / 3)
    assert evaluate(truth=truth, models=files)["miou"] == alone["miou"]
