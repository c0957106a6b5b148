"""Things done while something else is still under way."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

import inspector
from inspector.core.errors import InputError
from tests.gui import hands
from tests.gui.hands import press, until
from tests.scenes import network, two_towns, write_set

TRUTH, SOFT = two_towns()


def test_a_setting_changed_during_a_load_stands(view, tmp_path):
    window = view(write_set(tmp_path, "ab"))
    window.session.navigator.reopen(prediction=tmp_path / "truth")
    window.set(radius=7)
    window.session.navigator.go_to("a")
    assert window.scores.settings.radius == 7
    assert window.scores.iou == 1


def test_another_prediction_drops_the_edits_and_a_bad_one_raises(view):
    window = view(truth=TRUTH, prediction=SOFT)
    press(window, "B")
    hands.click(window, 60, 60)
    window.set(prediction=TRUTH)
    assert window.scores.iou == 1
    assert window.scores.edited is False
    for bad in ({"prediction": "nothing.png"}, {"focus_class": 99}):
        with pytest.raises(InputError):
            window.set(**bad)


def test_scores_after_closing_are_of_the_last_settings(view):
    window = view(truth=TRUTH, prediction=SOFT)
    window.set(threshold=0.3)
    window.close()
    assert window.scores == inspector.evaluate(truth=TRUTH, prediction=SOFT, threshold=0.3)


def test_a_view_at_another_pixel_size_lays_map_graphs_out_again(view):
    truth, prediction = (network([(3.0, y), (3.002, y)]) for y in (0.0, 0.00002))
    truth.graph["crs"] = prediction.graph["crs"] = "EPSG:4326"
    window = view(truth=truth, prediction=prediction, pixel_size=1)
    saved, before = window.session.view, window.scores
    window.set(pixel_size=0.25)
    assert window.scores.apls == pytest.approx(1)
    window.session.navigator.show(replace(saved))
    assert window.scores == before


def test_a_label_stroke_stays_on_its_sample_and_class(view):
    labels = np.uint8(TRUTH) + 2 * np.uint8(~TRUTH & (np.arange(520) > 510))
    window = view(truth={"a": labels, "b": labels}, prediction={"a": labels, "b": labels})
    press(window, "Ctrl+R", "B")
    until(lambda: not window.session.queue.busy)
    window.session.navigator.go_to("a")
    window.wait()
    window.session.tools.press((60, 60))
    window.session.navigator.go_to("b")
    assert not window.scores.edited
    window.session.tools.drag((80, 60))
    window.session.tools.lift()
    assert window.session.store.review.corrected_samples == ["a"]
    window.session.navigator.go_to("a")
    assert window.scores.fn == 80
    window.set(focus_class=2)
    assert window.scores.fn == 0
    assert window.scores.fp == 0
    window.set(focus_class=0)
    assert window.scores.fn == 0
    assert window.scores.fp == 80


def test_a_set_whose_scoring_crashed_has_no_summary(view, qtbot, tmp_path, monkeypatch):
    window = view(write_set(tmp_path, "ab"))
    until(lambda: window.summary)
    monkeypatch.setattr("inspector.session.set_scores.result_of", lambda *_, **__: 1 / 0)
    with qtbot.captureExceptions() as errors:
        window.set(threshold=0.9)
        until(lambda: errors)
    assert window.summary is None


def test_closing_waits_for_an_export_and_stays_if_it_fails(view, tmp_path, monkeypatch):
    def fail(*_):
        gate.wait(60)
        raise InputError("The disk is full.")

    window, gate = view(truth=TRUTH, prediction=SOFT), threading.Event()
    monkeypatch.setattr("inspector.export.documents.write_scores", fail)
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "s.csv"), "")
    )
    window.menus.by_id["export_scores"].trigger()
    assert not window.close()
    gate.set()
    until(lambda: window.parts.banner.is_error)
    assert window.isVisible()


def test_a_review_saved_elsewhere_is_the_one_found_again(view, tmp_path):
    window = view(write_set(tmp_path, "ab"))
    window.parts.views.save()
    window.session.store.save_as(tmp_path / "talk.json")
    window.parts.views.save()
    window.close()
    assert len(view(tmp_path).session.store.review.views) == 2
