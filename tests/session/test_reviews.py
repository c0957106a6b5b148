"""A review loses nothing, however its labels are opened and whoever else works on it."""

import csv
import hashlib
import json
import os
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.cli import main
from inspector.diagnosis.suspects import SuspectPlace
from inspector.files.encoding.encode import WrittenClass
from inspector.reviewing.changes import Verdict
from inspector.reviewing.file import ReviewFile, own_folder
from inspector.reviewing.places import likeliest_first
from inspector.scores.steps import masks
from inspector.session.state import Workspace
from tests.files.helpers import COLOURS, LABELS, box, save, u8
from tests.reviewing.helpers import cut_roads, first_version
from tests.scenes import two_towns, write_set


@pytest.fixture
def labels(tmp_path):
    return cut_roads(tmp_path / "work")


@pytest.fixture
def review(start):
    def review(*source, **options):
        session = start(*source, **options)
        session.set_workspace(Workspace.REVIEW)
        session.run()
        return session

    return review


def draw(session, tool, *points):
    session.tools.choose(tool)
    for point in points:
        session.tools.press(point)
    session.tools.lift()
    session.tools.finish_sketch()
    session.run()


def work_on(session):
    draw(session, "brush", (231, 120))
    session.queue.judge("label wrong", "cut")
    session.run()


def has_that_work(session):
    session.navigator.go_to(session.opened.data.entries[0].name)
    session.run()
    return session.queue.counts["label wrong"] == 1 and len(session.request.truth_edits) == 1


def test_the_review_is_found_however_the_labels_are_named(review, labels, tmp_path):
    work_on(review(truth=labels))
    (tmp_path / "link").symlink_to(labels)
    for truth in (
        labels / "../labels",
        tmp_path / "link",
        labels / "*.png",
        labels / "104_mask.png",
    ):
        assert has_that_work(review(truth=truth)), truth
    with_model = review(truth=labels, prediction=labels.parent / "model")
    assert with_model.opened.data.entries[0].name == "104"
    assert has_that_work(with_model)
    copy = shutil.copytree(labels, tmp_path / "copy")
    assert not review(truth=copy).store.review.verdicts
    assert has_that_work(review(truth=labels.rename(tmp_path / "moved")))


def test_a_review_beside_the_data_is_found_on_another_machine(review, labels, tmp_path):
    session = review(truth=labels)
    work_on(session)
    session.store.save_as(labels.parent / "review.json")
    shutil.rmtree(own_folder())
    assert has_that_work(review(shutil.copytree(labels.parent, tmp_path / "theirs")))


def test_labels_in_memory_keep_their_review_through_a_reload(review):
    truth = two_towns()[0]
    truth[110:130, 226:236] = False
    session = review(truth={"a": truth}, classes=[{"name": "field"}, {"name": "road"}])
    work_on(session)
    session.navigator.reopen()
    session.run()
    assert has_that_work(session)
    assert ReviewFile(session.store.path).inputs["classes"][1] == {"name": "road"}


def test_labels_that_have_moved_are_offered_and_changed_ones_told_of(review, labels, tmp_path):
    session = review(truth=labels)
    work_on(session)
    session.store.save_as(path := tmp_path / "mine.json")
    new = labels.parent.rename(tmp_path / "renamed") / "labels"
    with pytest.raises(inspector.AmbiguousInput, match="no longer at") as question:
        inspector.review(path)
    assert list(question.value.choices.values()) == [{"truth": new}]
    assert inspector.review(path, truth=new).notices == ()
    save(new / "104_mask.png", u8(two_towns()[0]) * 255)
    assert "104_mask has changed" in inspector.review(path, truth=new).notices[0]


def test_first_versions_in_the_default_folder_are_found_and_joined(review, labels, tmp_path):
    def default_path(spelling):
        name = hashlib.sha256(json.dumps(str(spelling)).encode()).hexdigest()[:12]
        return own_folder() / f"review-{name}.json"

    cut = "104", "stops short", [231, 120], "label wrong"
    model = labels.parent / "model"
    first_version(
        default_path(labels), [cut], {"104": (118, 228, 6, 1)}, truth=labels, prediction=model
    )
    speck = "105_mask", "speck", [62.5, 61.5]
    stale = first_version(
        default_path(labels / "*.png"), [(*speck, "model wrong")], truth=labels / "*.png"
    )
    moved = first_version(
        tmp_path / "else where/é.json", [(*speck, "unsure")], truth=labels / "*.png"
    )
    preferences = Path(os.environ["XDG_CONFIG_HOME"], "segmentation-inspector/window.ini")
    save(preferences, f"[moved]\n{stale.stem}={moved}\n")
    for _ in range(2):
        session = review(truth=labels)
        assert has_that_work(session)
        assert +session.queue.counts == {"label wrong": 1, "unsure": 1, "open": 4}
        assert session.store.change(list)


def test_a_stroke_keeps_its_colour_once_a_prediction_is_open(review, tmp_path):
    green, red = COLOURS[2], COLOURS[1]
    palette = u8([(0, 0, 0), green, COLOURS[3]])
    truth = save(tmp_path / "labels/a.png", palette[LABELS])
    session = review(truth=truth)
    session.tools.set_class(1)
    draw(session, "brush", (36, 20))
    guess = save(tmp_path / "a.png", np.where(box(0, 3, 0, 9)[..., None], red, palette[LABELS]))
    [path] = inspector.review(truth=truth, prediction=guess, save_labels=tmp_path / "out").saved
    assert Image.open(path).getpixel((36, 20)) == tuple(green)


def test_two_windows_see_each_other_and_keep_both_verdicts(review, labels, tmp_path):
    first, second = review(truth=labels), review(truth=labels)
    place = first.queue.current
    first.queue.judge("label wrong")
    second.queue.judge("nothing wrong")
    first.store.refresh()
    assert [own.queue.counts["disagreement"] for own in (first, second)] == [1, 1]
    assert len(first.queue.verdicts[place]) == 2
    first.store.save_as(tmp_path / "team.json")
    second.run()
    second.queue.judge("unsure")
    assert second.store.path == tmp_path / "team.json"
    assert len(ReviewFile(tmp_path / "team.json").review.verdicts) == 3


def test_undo_shows_what_it_changes_and_outlasts_a_restart(review, labels):
    session = review(truth=labels)
    draw(session, "brush", (231, 120))
    session.navigator.go_to("105_mask")
    session.run()
    session.tools.undo()
    session.run()
    assert (session.view.sample, session.request.truth_edits) == ("104_mask", ())
    later = review(truth=labels)
    later.corrections.undo(redo=True)
    assert len(later.request.truth_edits) == 1
    later.corrections.revert()
    assert later.request.truth_edits == ()
    later.tools.undo()
    assert len(later.request.truth_edits) == 1


def test_polygon_fill_and_the_models_shape(review):
    truth = np.kron(LABELS, np.ones((8, 8), np.uint8))
    guess = np.where(truth == 2, 1, truth)
    guess[:8, :8] = 2
    session = review(truth=truth, prediction=guess, as_is=True)
    [place] = session.queue.places
    assert place.text == "Labelled class 2, the model says class 1."

    def now():
        return masks.labels(session.request.case(), masks.TRUTH)

    session.set(focus_class=2)
    assert session.queue.current == place
    draw(session, "model's shape", place.place)
    assert np.array_equal(now(), np.minimum(truth, 1))
    session.tools.set_class(2)
    draw(session, "fill", place.place)
    assert np.array_equal(now(), truth)
    draw(session, "polygon", (0, 0), (8, 0), (8, 8), (0, 8))
    assert np.array_equal(now() != truth, box(0, 1, 0, 1).repeat(8, 0).repeat(8, 1))


def test_a_shifted_tile_is_one_place_and_one_step_mends_it(review):
    roads = two_towns()[0]
    session = review(truth=np.roll(roads, (7, 12), (0, 1)), prediction=roads)
    [place] = session.queue.places
    session.tools.shift(*place.shift)
    session.run()
    before, after = session.corrected_scores.scores
    assert before["iou"] < 0.3 < 0.97 < after["iou"]


def test_flags_and_filters(review, labels):
    session = review(truth=labels)
    queue = session.queue
    draw(session, "flag", (20, 20))
    queue.judge("unsure", "a shadow?")
    queue.set_filter("verdict", "unsure")
    assert [place.kind for place in queue.places] == ["flagged"]
    queue.set_filter("verdict", "")
    queue.set_filter("sample", "105")
    queue.sort_by("kind")
    assert [place.kind for place in queue.places] == ["speck", "speck", "stops short"]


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
            own.id
            for own in session.store.review.log.values()
            if type(own).__name__ in ("Verdict", "Correction", "Undo")
        }
        assert confirmed <= opened("c").store.review.log.keys(), (step, action)
    assert len(confirmed) > 20


def test_verdicts_lower_a_kind_and_models_must_agree():
    places = [
        SuspectPlace("a", 1, kind, (i, 0), 1, 0.8, "") for kind in ("x", "y") for i in range(9)
    ]
    assert [place.kind for place in likeliest_first(places, {})[:4]] == list("xyxy")
    no = [
        Verdict(sample="a", label=WrittenClass(1), kind="x", place=(0, 0), verdict="nothing wrong")
    ]
    assert likeliest_first(places, dict.fromkeys(places[:5], no))[2].kind == "y"
    road = two_towns()[0]
    further = road.copy()
    further[200:206, 100:300] = True
    for other, expected in ((road, set()), (further, {"unlabelled"})):
        found = inspector.review(truth=road, models={"a": further, "b": other}).places
        assert {place["kind"] for place in found} == expected


def test_a_backup_that_is_opened_first_does_not_keep_the_work(review, labels, tmp_path):
    work_on(review(truth=labels))
    backup = shutil.copytree(labels, tmp_path / "backup")
    moved = labels.rename(tmp_path / "moved")
    review(truth=backup).queue.judge("unsure")
    session = review(truth=moved)
    assert has_that_work(session)
    session.queue.judge("nothing wrong")
    assert has_that_work(review(truth=moved))
    assert not review(truth=backup).queue.counts["nothing wrong"]


def test_a_note_is_kept_without_a_verdict(review, labels):
    session = review(truth=labels)
    session.queue.keep_note("ask the vendor")
    rows = inspector.review(truth=labels).places
    assert [(row["verdict"], row["note"]) for row in rows if row["note"]] == [
        ("", "ask the vendor")
    ]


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


def test_a_review_that_is_renamed_is_found_and_one_that_is_gone_is_missed(review, labels, tmp_path):
    session = review(truth=labels)
    session.queue.judge("unsure")
    (outbox := tmp_path / "elsewhere/outbox").mkdir(parents=True)
    session.store.save_as(outbox / "mine.json")
    session.run()
    session.queue.judge("unsure")
    sent = (outbox / "mine.json").rename(outbox / "sent.json")
    found = inspector.review(truth=labels)
    assert (found.path, found.counts["unsure"], found.notices) == (sent, 2, ())
    sent = sent.rename(tmp_path / "elsewhere/sent.json")
    assert "mine.json, which is no longer there" in inspector.review(truth=labels).notices[0]
    merged = inspector.review(truth=labels, merge=sent)
    assert (merged.counts["unsure"], merged.notices) == (2, ())
    assert merged.merged == ("Merged sent.json: 1 verdict and 0 corrections were new.",)


def test_a_lead_settles_a_disagreement_and_can_undo_that(review, labels):
    session = review(truth=labels)
    place = session.queue.current
    for reviewer, verdict in (("first", "unsure"), ("second", "label wrong"), ("lead", "unsure")):
        session.store.set_reviewer(reviewer)
        session.queue.go(place)
        session.run()
        session.queue.judge(verdict, settles=reviewer == "lead")
    assert [own.reviewer for own in session.queue.verdicts[place]] == ["lead"]
    session.corrections.undo()
    assert session.queue.counts["disagreement"] == 1


def test_corrected_labels_do_not_go_among_the_predictions(labels):
    model = labels.with_name("model")
    with pytest.raises(inspector.InputError, match="inputs"):
        inspector.review(truth=labels, prediction=model, save_labels=model)
    assert len(list(model.iterdir())) == 2


def test_the_scores_before_corrections_are_at_the_models_own_threshold(review, tmp_path):
    folder = write_set(tmp_path / "set", "ab")
    options = {"models": {"net": folder / "prediction"}, "model_thresholds": {"net": 0.8}}
    session = review(truth=folder / "truth", **options)
    draw(session, "brush", (50, 50))
    session.run()
    expected = inspector.evaluate(truth=folder / "truth", **options)["iou"]
    assert session.corrected_scores.scores[0]["iou"] == expected


def test_a_flag_takes_its_note_before_the_checks_have_run(start, labels):
    session = start(truth=labels)
    session.set_workspace(Workspace.REVIEW)
    session.queue.flag((30, 30))
    session.queue.keep_note("early")
    assert [own.note for own in session.store.review.verdicts] == ["early"]
