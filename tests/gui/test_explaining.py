import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import inspector
from inspector.core import layers
from inspector.diagnosis.failures import PartialListing
from inspector.files.demo import TOUR
from inspector.reviewing.file import ReviewFile
from tests.gui import hands
from tests.gui.hands import colour_at, headline, plain, press, until
from tests.scenes import two_towns

TRUTH, SOFT = two_towns()
PAIR = {"truth": TRUTH, "prediction": SOFT}


def test_n_flies_to_the_costliest_gap_and_mending_gains_what_was_listed(view):
    window = view(**PAIR)
    before = window.scores
    press(window, "N")
    until(lambda: window.session.failures.found and not window.session.failures.busy)
    assert window.session.style.ring[0] == pytest.approx((260, 120), abs=1)
    assert window.session.region[2] < 200
    assert (
        "Threshold 0.34 closes it. Radius 6 px bridges it." in window.parts.failures.details.text()
    )
    press(window, "N")
    assert window.session.style.ring[0] != pytest.approx((260, 120), abs=1)
    press(window, "Shift+N")
    listed = window.session.failures.current.gains["apls"]
    press(window, "Shift+M")
    until(lambda: window.session.view.edits)
    assert window.scores.edited
    assert window.scores.apls - before.apls == listed
    assert window.parts.cards.cards["apls"].body.text.rows[1][-1] == f"+{listed:.3f}"
    assert window.parts.grid.canvases[0].shown.warning == "What if: prediction edited"


@pytest.mark.parametrize(
    "act",
    [
        lambda session: session.show_region((0, 0, 50, 50)),
        lambda session: session.choose("apls", clicks=((100, 120),)),
    ],
    ids=["pan", "click"],
)
def test_n_goes_on_to_a_failure_that_turns_out_costlier_until_the_user_acts(view, act):
    session = view(**PAIR).session
    listed = session.failures
    listed.step(1)
    until(lambda: listed.current and not listed.busy)
    first = listed.current

    def measure_another(gain, is_estimate=False):
        gains = first.gains | {"apls": gain}
        other = replace(first, place=(gain, gain), gains=gains, is_estimate=is_estimate)
        listed.add(PartialListing([*listed.found, other], 0))
        return listed.current is other

    assert not measure_another(0.99, is_estimate=True)
    assert measure_another(0.9)
    act(session)
    assert not measure_another(0.95)


def test_unfinished_curves_name_no_best(view):
    window = view(**PAIR)
    press(window, "C")
    curves = window.session.curves
    until(lambda: not curves.busy)
    key = window.parts.sliders.curves.key
    assert " at 0." in key.text()
    curves.points = dict(list(curves.points.items())[:10])
    curves.changed.emit()
    assert " at 0." not in key.text()
    assert "20%" in key.text()


def test_the_readout_follows_the_view_under_a_resting_mouse(view):
    window = view(**PAIR)
    canvas = window.parts.grid.canvases[0]
    QTest.mouseMove(canvas.viewport(), canvas.rect().center())
    window.session.show_region((10.5, 20.5, 20, 20))
    window.wait()
    assert window.parts.status.under_cursor.text().startswith("x 20, y 30")


def test_the_brush_adds_erases_undoes_and_resets(view):
    window = plain(view(**PAIR))
    before = window.scores
    press(window, "B")
    hands.drag(
        hands.surface(window), hands.on_canvas(window, 250, 120), hands.on_canvas(window, 270, 120)
    )
    assert colour_at(window, 260, 120) == layers.FOUND
    added = window.scores
    assert added.apls > before.apls + 0.2
    press(window, "X")
    hands.click(window, 120, 170)
    assert colour_at(window, 120, 170) == layers.MISSED
    press(window, "Ctrl+Z")
    assert window.scores == added
    window.parts.tool_bar.reset_button.click()
    assert window.scores == before
    assert not window.scores.edited
    press(window, "Ctrl+Z")
    assert window.scores == added
    assert np.array_equal(SOFT, two_towns()[1])


def test_clicking_two_nodes_and_the_key_for_a_detour(view):
    window = view(**PAIR, layers="apls")
    hands.click(window, 120, 120)
    hands.click(window, 400, 120)
    assert (
        "no route in the prediction: penalty 1"
        in window.parts.grid.canvases[0].shown.layers[0].note
    )
    press(window, "Esc", "R")
    until(lambda: window.session.view.choices["apls"].clicks)
    window.wait()
    assert window.parts.grid.canvases[0].shown.layers[0].note.endswith("= 1.000.")


def test_curves_equal_the_scores_and_a_click_goes_there(view):
    window = view(**PAIR)
    press(window, "C")
    curves = window.parts.sliders.curves
    until(lambda: len(window.session.curves.points) == 50)
    for threshold in (0.1, 0.34, 0.36, 0.92):
        point = window.session.curves.points[threshold]
        assert point == inspector.evaluate(**PAIR, threshold=threshold, scores=list(point))
    slider = window.parts.sliders.thresholds[0].slider
    under = curves.mapFromGlobal(slider.mapToGlobal(hands.on_slider(slider, 0.7)))
    QTest.mouseClick(curves, hands.LEFT, pos=QPoint(under.x(), curves.height() - 3))
    assert window.scores.settings.threshold == pytest.approx(0.7, abs=0.011)


def test_two_models(view):
    second = np.where(TRUTH, 0.6, 0)
    second[:, 480:] = 0
    window = plain(view(**PAIR, compare=second, compare_threshold=0.55))
    alone = inspector.evaluate(truth=TRUTH, prediction=second, threshold=0.55)
    first = window.scores
    assert first.compared == alone
    row = window.parts.cards.cards["apls"].body.text.rows
    assert row == (
        ("prediction", f"{first.apls:.3f}", ""),
        ("compare", f"{alone.apls:.3f}", f"+{alone.apls - first.apls:.3f}"),
    )
    press(window, "W")
    assert colour_at(window, 260, 120) == layers.FOUND
    assert colour_at(window, 500, 70) == layers.MISSED
    press(window, "W", "T")
    assert headline(window, "apls") == f"{alone.apls:.3f}"
    assert colour_at(window, 260, 120) == layers.FOUND
    press(window, "S")
    assert [colour_at(window, 260, 120, i) for i in (0, 1)] == [layers.MISSED, layers.FOUND]


def test_a_formula_has_the_live_numbers(view):
    window = view(**PAIR)
    press(window, "E")
    window.set(threshold=0.3)
    scores, formula = window.scores, window.parts.grid.canvases[0].shown.formulas[0]
    assert [term.value for term in formula.terms[0].below[::2]] == [scores.tp, scores.fp, scores.fn]
    assert formula.value == scores.iou


def test_the_demo_teaches_its_lessons(view):
    window = view()
    assert "synthetic" in window.windowTitle()
    until(lambda: window.summary)
    assert window.parts.banner.isHidden()
    gap, link, wide, _, several = window.summary.samples
    assert gap.iou > 0.9 > 0.7 > gap.apls
    assert link.iou > 0.9 > 0.85 > link.apls
    assert wide.apls > 0.9 > 0.6 > wide.iou
    assert len(several.confusion.by_class) == 5


def test_the_tour_in_presentation_mode(view):
    window = view(**PAIR)
    window.menus.by_id["tour"].trigger()
    window.wait()
    press(window, "P")
    assert window.isFullScreen()
    assert not window.parts.cards.isVisible()
    assert window.parts.sliders.isVisible()
    for step in ReviewFile(TOUR).review.views:
        assert window.parts.grid.canvases[0].shown.caption.startswith(step.caption)
        assert window.scores.samples[0].name == step.sample
        assert window.scores.edited == bool(step.edits)
        press(window, "PgDown")
    press(window, "Esc")
    assert window.parts.cards.isVisible()


def test_saved_views_come_back_whole_and_play_sweeps(view):
    window = view(**PAIR, layers="apls", threshold=0.3, region=(200, 80, 100, 80))
    press(window, "B")
    hands.click(window, 240, 100)
    saved = window.scores
    press(window, "Ctrl+D", "Ctrl+Z", "F", "0", "Space")
    until(lambda: window.session.view.settings.threshold > 0.32)
    press(window, "Space", "PgDown")
    assert window.scores == saved
    assert window.session.view.layers == ("apls",)
    press(window, "Ctrl+Z")
    assert not window.scores.edited
    assert window.session.region[3] == pytest.approx(80, abs=10)


def test_exports_are_exact_and_say_when_they_are_edited(view, tmp_path, monkeypatch):
    window = view(**PAIR)
    press(window, "B")
    hands.click(window, 260, 120)
    monkeypatch.setattr("inspector.gui.shell.exports.FigureDialog.exec", lambda self: True)
    for action, name in (
        ("export_scores", "s.json"),
        ("export_figure", "f.png"),
        ("export_failures", "f.csv"),
    ):
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *_, name=name, **__: (str(tmp_path / name), "")
        )
        window.set(threshold=0.41)
        window.menus.by_id[action].trigger()
        until(lambda: not window.exports.worker.busy)
    written = json.loads((tmp_path / "s.json").read_text())
    assert written["edited"] is True
    assert written["summary"] == dict(window.scores)
    assert json.loads(Image.open(tmp_path / "f.png").text["Description"])["edited"]
    assert "edited" in (tmp_path / "f.csv").read_text()
    press(window, "Ctrl+C")
    until(lambda: not window.exports.worker.busy)
    assert QApplication.clipboard().image().width() == 1600
    QApplication.clipboard().clear()


@pytest.mark.parametrize("key", ["completeness", "connectivity"])
def test_a_score_above_its_ceiling_is_explained(view, key):
    truth = np.zeros((80, 200), bool)
    truth[20:27] = truth[33:40] = True
    soft = truth.astype(np.float32)
    soft[27:33] = 0.3
    window = view(truth=truth, prediction=soft, radius=4)
    body = window.parts.cards.cards[key].body
    assert window.scores[key] == window.scores[f"{key}_ceiling"] < 1
    assert not any("ceiling" in note for note in body.text.notes)
    window.set(threshold=0.2)
    assert window.scores[key] > window.scores[f"{key}_ceiling"]
    assert "the ceiling is only the truth’s own score" in body.text.notes
