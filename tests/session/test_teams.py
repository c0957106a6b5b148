"""A review loses nothing, whoever else works on it."""

import csv
import json
from collections import Counter

import numpy as np
import pytest

import inspector
from inspector.cli import main
from inspector.reviewing.file import ReviewFile
from tests.reviewing.helpers import first_version
from tests.session.helpers import draw


def test_two_windows_see_each_other_and_keep_both_verdicts(review, labels, tmp_path):
    first, second = review(truth=labels), review(truth=labels)
    place = first.queue.current
    first.queue.judge("label wrong")
    second.queue.judge("nothing wrong")
    first.store.refresh()
    assert [session.queue.counts["disagreement"] for session in (first, second)] == [1, 1]
    assert len(first.queue.verdicts[place]) == 2
    first.store.save_as(tmp_path / "team.json")
    second.run()
    second.queue.judge("unsure")
    assert second.store.path == tmp_path / "team.json"
    assert len(ReviewFile(tmp_path / "team.json").review.verdicts) == 3


def test_merging_exporting_saving_and_scoring_with_no_window(review, labels, tmp_path, capsys):
    session = review(truth=labels)
    session.store.set_reviewer("first reviewer")
    draw(session, "line", (222, 120), (240, 120))
    session.queue.judge("label wrong", "<script>=1</script>")
    verdicts = [("104", "stops short", [231, 120], "unsure"), ("105", "speck", [62, 61], "unsure")]
    theirs = first_version(labels.parent / "theirs.json", verdicts, truth=labels)
    outputs = [f"--output={tmp_path}/places.{suffix}" for suffix in ("csv", "geojson", "html")]
    words = ["review", str(labels.parent), "--merge", str(theirs), *outputs]
    for _ in range(2):
        assert main([*words, "--save-labels", str(tmp_path / "out")]) == 0
    rows = list(csv.DictReader((tmp_path / "places.csv").read_text().splitlines()))
    assert Counter(row["verdict"] for row in rows) == {"label wrong": 1, "unsure": 2, "": 4}
    assert [row["reviewer"] for row in rows if row["disagreement"] == "True"] == [
        "",
        "first reviewer",
    ]
    assert len(json.loads((tmp_path / "places.geojson").read_text())["features"]) == 7
    page = (tmp_path / "places.html").read_text()
    assert "&lt;script&gt;" in page
    assert "104_mask.png" in page
    assert 'alt="Correction"' in page
    options = {"prediction": labels.parent / "model", "scores": "iou"}
    after = inspector.evaluate(truth=labels, corrected=True, **options)
    assert after == inspector.evaluate(truth=tmp_path / "out", **options)
    assert after.iou > inspector.evaluate(truth=labels, **options).iou


@pytest.mark.parametrize("seed", range(4))
def test_random_work_in_two_windows_loses_nothing(review, labels, tmp_path, seed):
    random = np.random.default_rng(seed)
    home = labels.parent

    def opened(name):
        truth = home / random.choice(["labels", "labels/*.png", "model/../labels"])
        session = review(truth=truth, prediction=home / "model" if random.random() < 0.5 else None)
        session.store.set_reviewer(name)
        session.failed.connect(lambda error, _: pytest.fail(str(error)))
        return session

    windows = {name: opened(name) for name in "ab"}
    confirmed = set()
    for step in range(60):
        name = random.choice(list(windows))
        session = windows[name]
        action = random.choice(
            ["judge", "draw", "undo", "redo", "step", "kill", "save", "move"],
            p=[0.3, 0.2, 0.1, 0.05, 0.15, 0.1, 0.05, 0.05],
        )
        if action == "judge":
            session.queue.judge(str(random.choice(["label wrong", "unsure"])), f"note {step}")
        elif action == "draw":
            draw(session, "brush", tuple(random.uniform(20, 200, 2)))
        elif action in ("undo", "redo"):
            session.corrections.undo(redo=action == "redo")
        elif action == "step":
            session.queue.step(1)
        elif action == "kill":
            windows[name] = opened(name)
        elif action == "save":
            session.store.save_as(random.choice([home, tmp_path]) / f"saved-{step}.json")
        else:
            home = home.rename(tmp_path / f"home-{step}")
            windows = {name: opened(name) for name in "ab"}
        session.run() if action != "move" else None
        confirmed |= {
            change.id
            for change in session.store.review.log.values()
            if type(change).__name__ in ("Verdict", "Correction", "Undo")
        }
        assert confirmed <= opened("c").store.review.log.keys(), (step, action)
    assert len(confirmed) > 20


def test_corrections_that_cover_each_other_are_told_of(review, labels):
    session = review(truth=labels)
    for reviewer, point in (("first", (231, 120)), ("second", (231, 121))):
        session.store.set_reviewer(reviewer)
        draw(session, "brush", point)
    assert inspector.review(truth=labels).notices == ()
    session.tools.adds = False
    draw(session, "brush", (231, 120))
    (notice,) = inspector.review(truth=labels).notices
    assert "by second covers a different one by first" in notice


def test_two_courses_of_one_road_are_told_of(review, labels):
    session = review(truth=labels)
    for reviewer, y in (("first", 120), ("second", 124)):
        session.store.set_reviewer(reviewer)
        draw(session, "line", (222, y), (240, y))
    (notice,) = inspector.review(truth=labels).notices
    assert "by first and second overlap" in notice


def test_a_lead_settles_a_disagreement_and_can_undo_that(review, labels):
    session = review(truth=labels)
    place = session.queue.current
    for reviewer, verdict in (("first", "unsure"), ("second", "label wrong"), ("lead", "unsure")):
        session.store.set_reviewer(reviewer)
        session.queue.go(place)
        session.run()
        session.queue.judge(verdict, settles=reviewer == "lead")
    assert [verdict.reviewer for verdict in session.queue.verdicts[place]] == ["lead"]
    session.corrections.undo()
    assert session.queue.counts["disagreement"] == 1
