"""Any number of models, each with its own summary."""

import csv
import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.cli import main
from inspector.files.sources import Model, name_models, to_source
from inspector.scores.registry import METRICS
from tests.scenes import roads, two_towns, write_set

TRUTHS, SOFTS = ({str(i): roads(i)[side] for i in range(5)} for side in (0, 1))
NOTHING = np.zeros_like(TRUTHS["0"])


def large(values):
    return np.pad(values, ((0, 900 - len(values)), (0, 900 - values.shape[1])))


def test_a_speckled_model_loses_and_a_noisy_threshold_is_not_best():
    truth, good = map(large, two_towns())
    poor = good * (np.arange(900) < 150)
    speckled = np.maximum(poor, 0.6 * (np.random.default_rng(0).random(truth.shape) < 0.5))
    options = {"truth": {"a": truth, "b": truth}, "radius": 0, "scores": "apls"}
    models = {"clean": {"a": good, "b": poor}, "speckled": {"a": good, "b": speckled}}
    result = inspector.evaluate(**options, models=models)
    clean, noisy = result.models.values()
    assert noisy.apls == clean.samples[0].apls / 2 < clean.apls
    assert noisy.counts == result.comparisons["speckled"].counts == {"apls": 2}
    assert result.comparisons["speckled"].intervals["apls"][1] <= 0
    assert clean.notices == ()
    assert noisy.notices[0][:3] == "b: "
    assert result.notices == (f"speckled: {noisy.notices[0]}",)
    sweep = inspector.sweep(**options, prediction=models["speckled"], thresholds=[0.5, 0.7])
    assert sweep.best["apls"] == (0.7, clean.apls)
    assert sweep.notices[0].startswith("at 0.5: b: ")


def test_each_model_scores_as_it_does_alone_at_its_own_threshold():
    models = {"a": SOFTS, "b": SOFTS, "c": SOFTS, "hard": TRUTHS}
    thresholds = {"threshold": 0.6, "compare_threshold": 0.4, "model_thresholds": {"c": 0.2}}
    result = inspector.evaluate(truth=TRUTHS, models=models, **thresholds)
    for (name, summary), threshold in zip(result.models.items(), (0.6, 0.4, 0.2, 0.4), strict=True):
        assert summary == inspector.evaluate(
            truth=TRUTHS, prediction=models[name], threshold=threshold
        )
        assert summary.threshold == threshold
    assert (
        result.compare("b", "c").difference["iou"]
        == result.models["b"].iou - result.models["c"].iou
    )


@pytest.mark.filterwarnings("ignore:.*not scored")
def test_a_difference_is_over_the_samples_that_both_have():
    fewer = {name: SOFTS[name] for name in "012"} | {"3": SOFTS["3"][:9]}
    result = inspector.evaluate(truth=TRUTHS, models={"all": SOFTS, "fewer": fewer})
    alone = inspector.evaluate(truth=TRUTHS, prediction=SOFTS)
    assert dict(result) == dict(alone)
    assert result != alone
    assert [(p.name, p.model) for p in result.problems] == [("4", "fewer"), ("3", "fewer")]
    assert result.models["all"].problems == ()
    assert result.models["fewer"].counts["iou"] == 3
    comparison = result.comparisons["fewer"]
    assert result.iou != result.compared.iou
    assert set(comparison.difference.values()) == {0}
    assert set(comparison.counts.values()) == {3}


def test_a_sample_without_a_value_leaves_the_difference_on_both_sides():
    result = inspector.evaluate(truth=TRUTHS, prediction=SOFTS, compare=SOFTS | {"0": NOTHING})
    comparison = result.comparisons["compare"]
    assert math.isnan(result.compared.samples[0].correctness)
    assert comparison.difference["correctness"] == 0
    assert comparison.counts["correctness"] == 4


def test_the_interval_of_a_mean_is_that_of_the_paired_resamples():
    result = inspector.evaluate(
        truth=TRUTHS, prediction=SOFTS, compare=SOFTS, compare_threshold=0.3
    )
    changes = [
        b.apls - a.apls for a, b in zip(result.samples, result.compared.samples, strict=True)
    ]
    draws = np.random.default_rng(0).multinomial(5, [0.2] * 5, 1000)
    means = [np.mean(np.repeat(changes, times)) for times in draws]
    interval = result.comparisons["compare"].intervals["apls"]
    assert interval == pytest.approx(np.percentile(means, (2.5, 97.5)))
    assert min(changes) <= interval[0] < interval[1] <= max(changes)


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        ("runs/unet/pred runs/dlink/pred", "unet dlink"),
        ("out/pred_unet out/pred_dlink", "unet dlink"),
        ("run_1 run_2 run_3", "run_1 run_2 run_3"),
        ("a/x/p a/y/p b/x/p", "a/x a/y b/x"),
        ("p/*_unet.png p/*_dlink.png", "unet dlink"),
        ("unet/*.png dlink/*.npy", "unet dlink"),
        ("a/7.png b/7.png", "a b"),
        ("results/DRIU test/2nd_manual", "DRIU 2nd_manual"),
        ("unet/*.png", "unet"),
    ],
)
def test_default_names_are_the_part_of_the_paths_that_differs(paths, names):
    assert (
        list(name_models([Model("", to_source(path)) for path in paths.split()])) == names.split()
    )


def test_the_same_path_twice_gives_two_names():
    assert list(name_models([Model("", Path("/a/p"))] * 2)) == ["p", "p 2"]


@pytest.fixture
def three(tmp_path, monkeypatch):
    write_set(tmp_path, "abc")
    for name, shift in (("near", 1), ("far", 3)):
        (tmp_path / name).mkdir()
        for path in (tmp_path / "prediction").iterdir():
            Image.fromarray(np.roll(Image.open(path), shift, 0)).save(tmp_path / name / path.name)
    monkeypatch.chdir(tmp_path)
    return {
        name: inspector.evaluate(truth="truth", prediction=name)
        for name in ("prediction", "near", "far")
    }


def test_every_output_has_each_model_by_name(three, capsys, qapp):
    named = ["--truth", "truth", *(f"--model={name}!={name}" for name in three)]
    outputs = ["--output", "s.csv", "--output", "t.md", "--failures", "f.csv"]
    assert main(["score", *named, *outputs, "--json"]) == 0
    models = json.loads(capsys.readouterr().out)["models"]
    assert [(m["name"], m["summary"], m["counts"], m["notices"]) for m in models] == [
        (f"{name}!", dict(alone), alone.counts, []) for name, alone in three.items()
    ]
    assert models[2]["difference"]["iou"] == three["far"].iou - three["prediction"].iou
    rows = list(csv.DictReader(Path("s.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["model"], float(row["iou"])) for row in rows] == [
        (f"{name}!", sample.iou) for name, alone in three.items() for sample in alone.samples
    ]
    assert f"| far! | {three['far'].iou:.3f} |" in Path("t.md").read_text("utf-8")
    assert "near!" in Path("f.csv").read_text("utf-8")
    assert main(["sweep", *named, "--step", "0.5", "--scores", "iou", "--plot", "p.svg"]) == 0
    assert "far!: 3 of 3 samples" in capsys.readouterr().out
    assert main(["render", *named, "--sample", "a", "--panels", "--output", "r.svg"]) == 0
    for figure in ("p.svg", "r.svg"):
        assert all(f">{name}!<" in Path(figure).read_text("utf-8") for name in three)


def test_no_repeated_flag_is_dropped(three, capsys):
    assert (
        main(
            [
                "score",
                ".",
                "--compare",
                "near",
                "--compare",
                "far",
                "--scores",
                "iou",
                "--scores",
                "fp",
            ]
        )
        == 0
    )
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["score", *three] in lines
    assert ["fp", *(f"{alone.fp:,}" for alone in three.values())] in lines
    with pytest.raises(SystemExit, match="2"):
        main(["score", ".", "--radius", "1", "--radius", "3"])
    assert "--radius is given twice" in capsys.readouterr().err


def test_sorting_and_best_values_follow_a_metrics_direction(three, qapp):
    by_errors = sorted(three["far"].samples, key=lambda row: -row.fp)
    paths = inspector.render(
        truth="truth", prediction="far", worst=3, by="fp", output="w.png", scale=0.2
    )
    assert [path.stem[-1] for path in paths] == [row.name for row in by_errors]
    distance = replace(METRICS["iou"], range=(0, math.inf), better="lower")
    assert distance.axis([3, 48.9, math.nan]) == (0, 48.9)
    assert distance.worst == math.inf
    assert METRICS["iou"].axis([0.4]) == (0, 1)
