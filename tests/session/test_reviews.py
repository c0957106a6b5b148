"""A review loses nothing, however its labels are opened."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.diagnosis.suspects import SuspectPlace
from inspector.files.encoding.encode import WrittenClass
from inspector.reviewing.changes import Verdict
from inspector.reviewing.file import ReviewFile, own_folder
from inspector.reviewing.places import likeliest_first
from inspector.scores.steps import masks
from inspector.session.state import Workspace
from tests.files.helpers import COLOURS, LABELS, box, save, u8
from tests.reviewing.helpers import first_version
from tests.scenes import two_towns, write_set
from tests.session.helpers import draw, has_that_work, work_on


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


def test_undo_shows_what_it_changes_and_outlasts_a_restart(review, labels):
    session = review(truth=labels)
    draw(session, "brush", (231, 120))
    session.navigator.go_to("105_mask")
    session.run()
    session.tools.undo()
    session.run()
    assert session.view.sample == "104_mask"
    assert session.request.truth_edits == ()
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


def test_a_review_that_is_renamed_is_found_and_one_that_is_gone_is_missed(review, labels, tmp_path):
    session = review(truth=labels)
    session.queue.judge("unsure")
    (outbox := tmp_path / "elsewhere/outbox").mkdir(parents=True)
    session.store.save_as(outbox / "mine.json")
    session.run()
    session.queue.judge("unsure")
    sent = (outbox / "mine.json").rename(outbox / "sent.json")
    found = inspector.review(truth=labels)
    assert found.path == sent
    assert found.counts["unsure"] == 2
    assert found.notices == ()
    sent = sent.rename(tmp_path / "elsewhere/sent.json")
    assert "mine.json, which is no longer there" in inspector.review(truth=labels).notices[0]
    merged = inspector.review(truth=labels, merge=sent)
    assert merged.counts["unsure"] == 2
    assert merged.notices == ()
    assert merged.merged == ("Merged sent.json: 1 verdict and 0 corrections were new.",)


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
    assert [verdict.note for verdict in session.store.review.verdicts] == ["early"]
