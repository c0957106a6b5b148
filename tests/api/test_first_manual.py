"""A program that uses the names in the manual of version 0.1 keeps working."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import inspector
from tests.scenes import command, network, two_towns, write_set

MASK, PROBABILITY = two_towns()


def test_python(tmp_path, qapp):
    result = inspector.evaluate(truth=MASK, prediction=PROBABILITY, threshold=0.4)
    assert round(result["apls"], 3) == 0.511
    assert round(result.iou, 3) == 0.955
    assert len(result.samples) == 1
    assert result.total == 1
    assert result.counts["apls"] == 1
    assert result.reasons == {}
    assert result.notices == ()
    assert result.problems == ()
    assert result.settings.threshold == 0.4
    assert result.compared is None
    assert result.confusion.matrix.sum() == MASK.size
    both = inspector.evaluate(
        truth=MASK, prediction=PROBABILITY, compare=MASK, compare_threshold=0.2
    )
    assert both.compared["iou"] == both.compared.iou == 1
    road = network([(0, 0), (100, 0)])
    assert inspector.evaluate(truth={"a": road}, prediction={"a": road}, scores="apls").apls == 1

    write_set(tmp_path, "abc")
    (tmp_path / "prediction/c.png").unlink()
    files = {role: sorted((tmp_path / role).iterdir()) for role in ("truth", "prediction")}
    with ThreadPoolExecutor(2) as executor, pytest.warns(UserWarning, match="1 not scored"):
        assert inspector.evaluate(**files, executor=executor).problems[0].name == "c"
    with pytest.raises(inspector.InputError):
        inspector.evaluate(truth=MASK, prediction=tmp_path / "nothing.png")

    sweep = inspector.sweep(truth=MASK, prediction=PROBABILITY, thresholds=[0.3, 0.5], scores="iou")
    assert sweep.best["iou"] == (0.3, sweep.points[0.3]["iou"])
    assert inspector.failures(truth=MASK, prediction=PROBABILITY, kind="auto")[0]["kind"] == "gap"
    paths = inspector.render(
        tmp_path, ids=["a", "b"], output=tmp_path / "w.pdf", worst=1, by="apls"
    )
    assert paths[0].read_bytes().startswith(b"%PDF")


def test_the_window(qtbot):
    window = inspector.view(truth=MASK, prediction=PROBABILITY, image=MASK, block=False)
    seen = []
    window.settled.connect(lambda: seen.append(window.scores.apls))
    window.set(threshold=0.3)
    window.wait()
    assert seen == [window.scores.apls]
    window.set(prediction=MASK)
    assert window.scores.iou == 1
    assert window.summary is None
    window.settled.connect(window.close)
    window.set(radius=3)
    window.wait()
    assert not window.isVisible()
    assert window.scores.settings.radius == 3


def test_the_command_line(tmp_path):
    write_set(tmp_path, "ab")
    roles = "--truth", tmp_path / "truth", "--prediction", tmp_path / "prediction"
    done = command(
        "score", *roles, "--compare", tmp_path / "truth", "--json", "--output", tmp_path / "s.csv"
    )
    printed = json.loads(done.stdout)
    keys = (
        "version settings reading summary samples scored total counts undefined notices problems "
        "classes confusion compare difference difference_interval edited"
    )
    assert printed.keys() >= set(keys.split())
    assert printed["difference"]["iou"] == pytest.approx(1 - printed["summary"]["iou"])
    assert printed["samples"][0].keys() == {"name", "scores", "compare", "difference"}
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["iou_compare"]) for row in rows] == [("a", "1.0"), ("b", "1.0")]
