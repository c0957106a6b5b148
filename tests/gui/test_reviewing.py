import csv
import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from inspector import InputError
from inspector.gui.dialogs.save_labels import SaveLabelsDialog
from inspector.reviewing.file import ReviewFile
from inspector.reviewing.places import status_of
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


def statuses(window):
    queue = window.session.queue
    return [status_of(queue.verdicts[place]) for place in queue.places]


def test_verdicts_notes_undo_and_export_on_labels_alone(view, labels, tmp_path, monkeypatch):
    window = reviewing(view(truth=labels))
    assert window.parts.review.status.text().startswith("6 of 6 places left")
    assert window.session.queue.current.kind == "stops short"
    window.parts.review.note.setFocus()
    QTest.keyClicks(window.parts.review.note, "=lum, x\r")
    press(window, "L", "M", "U", "U", "Ctrl+Z")
    window.set(threshold=0.9, radius=7)
    assert statuses(window) == ["label wrong", "unsure"] + ["open"] * 4
    assert window.session.queue.current == window.session.queue.places[2]
    hands.click_cell(window.parts.review.list, 1, 0)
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
        *[("a", "", "")] * 2,
        *[("b", "", "")] * 2,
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
            SaveLabelsDialog, "exec", lambda dialog, to=folder: dialog.path.setText(str(to)) or True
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
window.session.tools.choose("brush")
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
    assert len(statuses(window)) - statuses(window).count("open") >= confirmed
    assert window.session.view.settings.radius == 5
    assert len(window.session.store.review.corrections_of("a")) == 1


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
    assert window.session.queue.current == place
    assert window.parts.review.status.text()[:6] == "5 of 6"
    assert len(ReviewFile(window.session.store.path).review.verdicts) == 1
    press(window, "U")
    assert len(ReviewFile(window.session.store.path).review.verdicts) == 2


def test_two_windows_keep_each_others_verdicts(view, labels):
    first, second = (reviewing(view(truth=labels)) for _ in range(2))
    second.session.queue.step(1)
    second.wait()
    first.parts.review.judge("label wrong")
    second.parts.review.judge("unsure")
    first.parts.views.save()
    kept = ReviewFile(first.session.store.path).review
    assert [v.verdict for v in kept.verdicts] == ["label wrong", "unsure"]
    assert len(kept.views) == 1


def test_another_tab_does_not_end_the_review(view, labels):
    window = reviewing(view(truth=labels, prediction=labels))
    press(window, "B")
    window.parts.docks.tabs.setCurrentWidget(window.parts.samples)
    hands.click(window, 231, 120)
    assert window.session.store.review.corrected_samples == ["a"]
    assert window.session.view.edits == ()
    assert window.scores.fn > 0


def test_a_line_is_drawn_by_clicks_and_the_photo_stays_bare_and_bright(view, labels):
    photo = np.full((*two_towns()[0].shape, 3), 200, np.uint8)
    window = reviewing(view(truth=labels, image={"a": photo, "b": photo}))
    assert not window.parts.cards.isVisible()
    window.session.clear_ring()
    window.session.set_style(legend=False)
    assert [hands.colour_at(window, 210, 120, i) for i in (0, 1)] == [(200, 200, 200)] * 2
    press(window, "I")
    hands.click(window, 222, 120)
    hands.click(window, 240, 120)
    press(window, "Return")
    [patch] = window.session.request.truth_edits
    truth = two_towns()[0]
    assert patch.region.sum(axis=0).max() == pytest.approx(truth[100:140, 215].sum(), abs=1)
    press(window, "Ctrl+Z")
    assert window.session.request.truth_edits == ()
    press(window, "Ctrl+Shift+Z")
    assert len(window.session.request.truth_edits) == 1


def test_a_verdict_keeps_an_unfinished_line_and_takes_the_keys_from_the_note(view, labels):
    window = reviewing(view(truth=labels))
    panel, tools = window.parts.review, window.session.tools
    tools.choose("line")
    for point in ((222, 120), (240, 120)):
        tools.press(point)
    panel.note.setFocus()
    QTest.mouseClick(panel.buttons["label wrong"], hands.LEFT)
    assert window.session.store.review.corrected_samples == ["a"]
    assert window.focusWidget() is panel.list
    window.wait()
    before = window.parts.grid.geometry()
    press(window, "Ctrl+Z")
    assert window.parts.toast.text().startswith("Undone")
    assert window.parts.grid.geometry() == before


def test_the_right_button_does_not_lose_a_stroke(view, labels):
    window = reviewing(view(truth=labels))
    window.session.tools.choose("brush")
    surface = hands.surface(window)
    middle = surface.rect().center()
    QTest.mousePress(surface, hands.LEFT, pos=middle)
    QTest.mouseClick(surface, Qt.MouseButton.RightButton, pos=middle)
    QTest.mouseRelease(surface, hands.LEFT, pos=middle)
    assert window.session.store.review.corrected_samples == ["a"]


def test_a_fill_that_is_not_saved_leaves_its_error_up(view, labels, monkeypatch):
    def refuse(*_):
        raise InputError("The disk is full.")

    window = reviewing(view(truth=labels))
    monkeypatch.setattr(ReviewFile, "change", refuse)
    window.session.tools.choose("fill")
    window.session.tools.press((70, 70))
    assert "Not saved" in window.parts.banner.question.text.text()
    assert window.parts.toast.isHidden()
