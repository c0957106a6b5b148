import csv
import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from inspector.reviewing.file import read_review
from tests.conftest import ROOT
from tests.gui import hands
from tests.gui.hands import press, until
from tests.scenes import two_towns


@pytest.fixture
def labels(tmp_path):
    (folder := tmp_path / "work/labels").mkdir(parents=True)
    for name in "ab":
        truth = two_towns()[0]
        truth[110:130, 226:236] = False
        truth[60:63, 60:63] = truth[160:163, 360:363] = True
        Image.fromarray(np.uint8(truth) * 255).save(folder / f"{name}.png")
    return folder


def reviewing(window):
    if not window.parts.is_reviewing:
        press(window, "Ctrl+R")
    until(lambda: window.session.queue.current and not window.session.queue.busy)
    window.wait()
    return window


def test_verdicts_notes_undo_and_export_on_labels_alone(view, labels, tmp_path, monkeypatch):
    window = reviewing(view(truth=labels))
    assert window.parts.review.status.text().startswith("6 of 6 places left")
    assert window.session.queue.current.kind == "stops short"
    window.parts.review.note.setFocus()
    QTest.keyClicks(window.parts.review.note, "=lum, x\r")
    press(window, "L", "M", "U", "U", "Ctrl+Z")
    window.set(threshold=0.9, radius=7)
    assert [row[1] for row in hands.cells(window.parts.review.table)] == [
        "label wrong",
        "unsure",
        "",
        "",
        "",
        "",
    ]
    assert window.session.queue.current == window.session.queue.places[2]
    hands.click_cell(window.parts.review.table, 1, 0)
    QTest.keyClicks(window.parts.review.note, "later\r")
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "v.csv"), "")
    )
    window.menus.by_id["export_verdicts"].trigger()
    until(lambda: not window.exports.worker.busy)
    rows = list(csv.DictReader((tmp_path / "v.csv").read_text().splitlines()))
    assert [(row["sample"], row["verdict"], row["note"]) for row in rows] == [
        ("a", "label wrong", "'=lum, x"),
        ("b", "unsure", "later"),
    ]
    window.close()
    assert reviewing(view(truth=labels)).parts.review.status.text().startswith("4 of 6")


def test_corrected_labels_equal_the_originals_outside_the_strokes(
    view, labels, tmp_path, monkeypatch
):
    original = (labels / "a.png").read_bytes()
    window = reviewing(view(truth=labels))
    press(window, "B")
    hands.drag(
        hands.surface(window), hands.on_canvas(window, 224, 120), hands.on_canvas(window, 238, 120)
    )
    for folder in (labels, tmp_path):
        monkeypatch.setattr(
            QFileDialog, "getExistingDirectory", lambda *_, folder=folder: str(folder)
        )
        window.menus.by_id["save_labels"].trigger()
        until(lambda: not window.exports.worker.busy)
        assert window.parts.banner.is_error == (folder == labels)
    assert (labels / "a.png").read_bytes() == original
    old, new = (np.asarray(Image.open(folder / "a.png")) for folder in (labels, tmp_path))
    assert (new[117:124, 226:236] == 255).all()
    assert not (old != new)[np.r_[:114, 126:240]].any()
    assert not (old != new)[:, np.r_[:218, 244:520]].any()


SESSION = """
import sys
from pathlib import Path
import inspector
from tests.gui import hands
from tests.gui.test_reviewing import reviewing
window = inspector.view(truth=sys.argv[1], radius=5, block=False)
window.session.store.save_as(Path(sys.argv[2]))
window.menus.by_id["review"].trigger()
reviewing(window)
window.session.brush.activate(True)
hands.click(window, 231, 120)
for verdict in ("label wrong", "unsure") * 1000:
    window.parts.review.judge(verdict)
    window.wait()
    print(len(window.session.store.review.verdicts), flush=True)
"""


@pytest.mark.parametrize("confirmed", [2, 6])
def test_a_killed_review_resumes_in_a_folder_that_has_moved(view, labels, tmp_path, confirmed):
    words = [sys.executable, "-c", SESSION, labels, labels.parent / "review.json"]
    with subprocess.Popen(words, cwd=ROOT, stdout=subprocess.PIPE) as process:
        while int(process.stdout.readline()) < confirmed:
            pass
        process.kill()
    window = view(labels.parent.rename(tmp_path / "moved") / "review.json")
    until(lambda: window.session.queue.places and not window.session.queue.busy)
    verdicts = [row[1] for row in hands.cells(window.parts.review.table)]
    assert all(verdicts[:confirmed])
    assert window.session.view.settings.radius == 5
    assert len(window.session.store.review.label_edits["a"]) == 1


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_a_verdict_that_cannot_be_saved_is_not_confirmed(view, labels, monkeypatch, fault):
    def fail(_):
        raise OSError(fault, os.strerror(fault))

    window = reviewing(view(truth=labels))
    press(window, "L")
    place = window.session.queue.current
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        press(window, "U")
    assert "Not saved" in window.parts.banner.question.text.text()
    assert (window.session.queue.current, window.parts.review.status.text()[:6]) == (
        place,
        "5 of 6",
    )
    assert len(read_review(window.session.store.path).verdicts) == 1
    press(window, "U")
    assert len(read_review(window.session.store.path).verdicts) == 2


def test_two_windows_keep_each_others_verdicts(view, labels):
    first, second = (reviewing(view(truth=labels)) for _ in range(2))
    second.session.queue.step(1)
    second.wait()
    first.parts.review.judge("label wrong")
    second.parts.review.judge("unsure")
    first.parts.views.save()
    kept = read_review(first.session.store.path)
    assert ([v.verdict for v in kept.verdicts], len(kept.views)) == (["label wrong", "unsure"], 1)


def test_another_tab_does_not_end_the_review(view, labels):
    window = reviewing(view(truth=labels, prediction=labels))
    press(window, "B")
    window.parts.docks.tabs.setCurrentWidget(window.parts.samples)
    hands.click(window, 231, 120)
    assert (list(window.session.store.review.label_edits), window.session.view.edits) == (["a"], ())
    assert window.scores.fn > 0
