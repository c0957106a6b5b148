import gc
import threading
import weakref

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest
from shiboken6 import isValid

import inspector
from inspector.core import layers
from inspector.core.layers import EXTRA, FOUND, MISSED
from inspector.gui.widgets.basic import FAINT
from inspector.scores.registry import SCORES
from inspector.scores.steps import networks
from tests.gui import hands
from tests.gui.hands import colour_at, has_colour_near, headline, plain, press, until
from tests.scenes import roads, two_towns

TRUTH, SOFT = two_towns()
SOFT[60:80, 60:80] = 0.7
PAIR = {"truth": TRUTH, "prediction": SOFT}


def test_scores_follow_during_a_drag_and_equal_the_apis(view):
    window = plain(view(**PAIR))
    slider = window.parts.sliders.thresholds[0].slider
    assert [colour_at(window, *at) for at in ((260, 120), (240, 120), (70, 70))] == [
        MISSED,
        FOUND,
        EXTRA,
    ]
    hands.drag(
        slider, *(hands.on_slider(slider, share) for share in (0.5, 0.4, 0.25)), release=False
    )
    assert slider.isSliderDown()
    assert slider.value() == pytest.approx(25, abs=1)
    expected = inspector.evaluate(**PAIR, threshold=slider.value() / 100)
    assert window.scores == expected
    assert colour_at(window, 260, 120) == FOUND
    for key in window.session.request.cards:
        assert headline(window, key) == f"{expected[SCORES[key].headline.name]:.3f}"
    QTest.mouseRelease(slider, hands.LEFT)


def test_every_control_reaches_the_scores(view, qtbot):
    truth, soft = roads(1)
    window = view(truth=truth, prediction=soft)
    slider = window.parts.sliders.radius.slider
    hands.drag(slider, hands.on_slider(slider, 2 / 30), hands.on_slider(slider, 6 / 30))
    QTest.mouseClick(window.parts.settings.fold, hands.LEFT)
    typed = {
        "tolerance": 2,
        "segment_length": 9,
        "pixel_size": 0.5,
        "snap": 2.5,
        "spacing": 12,
        "threshold": 0.333,
    }
    for name, value in typed.items():
        box = (
            window.parts.sliders.thresholds[0].box
            if name == "threshold"
            else window.parts.settings.editors[name].control
        )
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, f"{value}\r")
    assert window.scores == inspector.evaluate(truth=truth, prediction=soft, radius=6, **typed)
    press(window, ".", "[")
    assert window.scores.settings.threshold == 0.343
    assert window.scores.settings.radius == 5
    with qtbot.waitSignal(window.settled, timeout=60_000):
        window.set(threshold=0.4)
    assert window.parts.sliders.thresholds[0].box.text() == "0.40"
    assert (
        headline(window, "pixels")
        == f"{inspector.evaluate(truth=truth, prediction=soft, threshold=0.4).iou:.3f}"
    )


def test_quick_scores_do_not_wait_and_old_values_look_pending(view, monkeypatch):
    window, gate, trace = view(**PAIR), threading.Event(), networks.trace
    before = headline(window, "apls")
    monkeypatch.setattr(networks, "trace", lambda skeleton: gate.wait(60) and trace(skeleton))
    window.set(threshold=0.3)
    expected = inspector.evaluate(**PAIR, threshold=0.3, scores="iou").iou
    until(lambda: headline(window, "pixels") == f"{expected:.3f}" and window.session.is_overdue)
    until(lambda: window.parts.cards.cards["apls"].headline.foregroundRole() == FAINT)
    assert headline(window, "apls") == before
    gate.set()
    assert f"{window.scores.apls:.3f}" == headline(window, "apls") != before
    assert window.parts.cards.cards["apls"].headline.foregroundRole() != FAINT


def test_each_layer_draws_its_colours(view):
    window = plain(view(**PAIR, tolerance=2))
    assert colour_at(window, 254.9, 120) == layers.MUTED_MISSED
    for digit in "23":
        press(window, "0", digit)
        assert has_colour_near(window, 70, 20, MISSED)
        assert has_colour_near(window, 120, 60, FOUND)
        assert not has_colour_near(window, 70, 70, EXTRA)
    press(window, "0", "4")
    assert has_colour_near(window, 70, 20, MISSED)
    assert has_colour_near(window, 120, 120, FOUND)
    card = window.parts.cards.cards["apls"]
    QTest.keyClicks(card.mode, "T")
    assert card.mode.currentText().endswith("share of the loss")
    assert not has_colour_near(window, 70, 20, MISSED)
    press(window, "0")
    QTest.mouseClick(window.parts.cards.cards["wroc"], hands.LEFT)
    assert sum(colour_at(window, 24.5, 70)) > 2 * sum(colour_at(window, 170, 170))
    assert colour_at(window, 70, 70) == layers.MUTED_EXTRA
    assert window.parts.cards.cards["wroc"].roc.curve.point == (
        window.scores.wfpr,
        window.scores.wtpr,
    )


def test_every_small_error_stays_visible_zoomed_out(view):
    truth, prediction = np.ones((2, 4100, 4100), bool)
    truth[0, 0] = False
    prediction[103::200, 57::200] = False
    window = plain(view(truth=truth, prediction=prediction))
    assert (hands.screen(window) == MISSED).all(axis=2).sum() == window.scores.fn == 420


def test_zoomed_in_pixels_are_crisp_and_the_photo_shows_while_v_is_held(view):
    window = plain(
        view(
            **PAIR,
            image=np.full((240, 520, 3), (200, 150, 100), np.uint8),
            region=(250, 110, 20, 20),
        )
    )
    assert len(np.unique(hands.screen(window).reshape(-1, 3), axis=0)) == 3
    assert colour_at(window, 253.9, 120) == FOUND
    assert colour_at(window, 254.1, 120) == MISSED
    QTest.keyPress(window.focusWidget(), Qt.Key.Key_V)
    assert colour_at(window, 260, 120) == (200, 150, 100)
    QTest.keyRelease(window.focusWidget(), Qt.Key.Key_V)
    assert colour_at(window, 260, 120) == MISSED


def test_four_views_pan_and_zoom_together(view):
    window = view(**PAIR)
    press(window, "Q")
    canvases, at = window.parts.grid.canvases, hands.on_canvas(window, 260, 120, 3)
    assert [canvas.shown.title.split()[0] for canvas in canvases] == [
        "IoU",
        "completeness",
        "connectivity",
        "APLS",
    ]
    scale = canvases[0].view().scale
    hands.wheel(hands.surface(window, 3), at, 3)
    assert canvases[0].view().scale > 1.5 * scale
    assert (hands.on_canvas(window, 260, 120, 0) - at).manhattanLength() <= 3
    hands.drag(hands.surface(window, 1), at, at + QPoint(20, 10), at + QPoint(60, 30))
    assert (hands.on_canvas(window, 260, 120, 2) - at - QPoint(60, 30)).manhattanLength() <= 4
    press(window, "Ctrl+0")
    assert canvases[0].view().scale == pytest.approx(1)
    press(window, "F")
    assert canvases[0].view().scale == scale


def test_the_values_under_the_cursor(view):
    window = view(**PAIR, layers="connectivity")
    window.parts.grid.hovered.emit(window.parts.grid.canvases[0], (260.5, 120.5))
    text = window.parts.status.under_cursor.text()
    assert text.startswith("x 260, y 120 · probability 0.350 · truth: foreground")
    assert "broken segment, 20 px, weakest pixel 0.350" in text


def test_a_cell_of_the_matrix_lights_its_pixels_and_the_focus_can_change(view):
    truth = np.arange(90).reshape(1, -1).repeat(60, 0) // 30
    window = plain(view(truth=truth, prediction=np.roll(truth, 10, 1)))
    assert not window.parts.sliders.thresholds[0].box.isEnabled()
    assert "no probabilities" in window.parts.sliders.why_not.text()
    matrix = window.parts.cards.cards["pixels"].matrix
    assert hands.cells(matrix.table)[2] == ["0.500", "·", "600", "1k"]
    hands.pause(20)
    hands.click_cell(matrix.table, 2, 2)
    assert colour_at(window, 65, 30) == layers.HIGHLIGHT
    assert colour_at(window, 35, 30) == MISSED
    QTest.keyClick(matrix.focus, Qt.Key.Key_Down)
    assert window.scores.focus_class == 2
    assert colour_at(window, 80, 30) == FOUND


def test_reload_reads_again_and_a_bad_file_keeps_the_view(view, tmp_path):
    path = tmp_path / "p.png"
    Image.fromarray(SOFT > 0.5).save(path)
    window = view(truth=TRUTH, prediction=path)
    before = window.scores
    path.write_bytes(b"half a file")
    press(window, "F5")
    assert "p.png" in window.parts.banner.question.text.text()
    assert window.scores == before
    Image.fromarray(TRUTH).save(path)
    press(window, "F5")
    assert window.scores.iou == 1
    assert window.parts.banner.isHidden()


@pytest.mark.parametrize("shape", [(1, 1), (3, 500)])
def test_tiny_and_empty_samples_show_every_layer(view, shape):
    window = view(
        truth=np.zeros(shape, bool), prediction=np.zeros(shape, bool), layers=list(SCORES)
    )
    press(window, "E", "Q", "N", "R")
    assert headline(window, "apls") == "n/a"
    assert "n/a: there is no pair" in window.parts.cards.cards["apls"].body.text.notes[1]


def test_more_scores_layout_and_recent_files_are_remembered(view, tmp_path):
    np.save(tmp_path / "t.npy", TRUTH)
    window = view(truth=tmp_path / "t.npy", prediction=tmp_path / "t.npy")
    assert "topo_f1" not in window.scores
    window.menus.by_id["score_topo"].trigger()
    window.parts.display.sliders["opacity"].setValue(40)
    window.close()
    window = view()
    assert "topo_f1" in window.scores
    assert window.session.style.opacity == 0.4
    window.menus.recent.aboutToShow.emit()
    window.menus.recent.actions()[0].trigger()
    assert window.scores.iou == 1


@pytest.mark.usefixtures("view")  # Only for its preferences, as it holds on to its windows.
def test_a_closed_window_leaves_no_qt_object_to_the_garbage_collector():
    # The collector can run while Qt holds a lock that such an object's destructor needs.
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        window = inspector.view(block=False, layers="all")
        window.wait()
        window.close()
        gone = weakref.ref(window)
        del window
        for _ in range(3):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            gc.collect()
        left = [
            found for found in gc.garbage if issubclass(type(found), QObject) and isValid(found)
        ]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert gone() is None
    assert [type(found).__name__ for found in left] == []
