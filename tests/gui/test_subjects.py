"""The window fits what it shows, and explains it."""

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

import inspector
from inspector.core.layers import MISSED, PREDICTION
from inspector.core.metric import format_value
from inspector.gui.shell.preferences import Preferences
from inspector.gui.shell.toolbar import MainToolBar
from inspector.session.state import Workspace
from tests.gui import hands
from tests.gui.hands import colour_at, has_colour_near, headline, plain, press, until
from tests.scenes import two_towns, write_set

CLASSES = np.arange(300).reshape(1, -1).repeat(200, 0) // 100
REGIONS = {"truth": CLASSES, "prediction": np.roll(CLASSES, 30, 1)}


def legend(window):
    canvas = window.parts.grid.canvases[0]
    return [mark.label for mark in canvas.shown.legend(canvas.view())]


def test_regions_lead_with_miou_and_let_the_photo_through(view):
    window = view(**REGIONS, image=np.full((200, 300, 3), 200, np.uint8))
    assert "apls" not in window.session.request.cards
    assert headline(window, "pixels") == f"{window.scores.miou:.3f}"
    assert window.scores.subject == "regions"
    assert window.scores.unit == "px"
    assert min(colour_at(window, 115, 100)) > 60
    window.set(subject="lines")
    window.wait()
    assert "apls" in window.session.request.cards


def test_the_legend_lists_the_classes_in_view(view):
    window = view(**REGIONS, layers="truth", region=(240, 80, 20, 20))
    assert legend(window) == ["class 2"]


def test_truth_and_prediction_are_swiped_and_never_blended(view):
    truth, soft = two_towns()
    window = plain(view(truth=truth, prediction=soft, layers="truth,prediction"))
    assert colour_at(window, 400, 120) == PREDICTION != colour_at(window, 120, 120)
    assert colour_at(window, 450, 20) == colour_at(window, 450, 60)
    assert colour_at(window, 70, 20) == colour_at(window, 120, 120)


def test_the_apls_layer_shows_a_gap_where_every_node_lands(view):
    truth = two_towns()[0]
    cut = truth.copy()
    cut[:, 234:246] = False
    window = plain(view(truth=truth, prediction=cut, layers="apls"))
    assert window.scores.apls_lost_missed == 0
    assert has_colour_near(window, 240, 120, MISSED)


def test_the_overview_leads_to_the_sets_failures(view, tmp_path):
    window = view(write_set(tmp_path, "abc"))
    press(window, "Ctrl+2")
    pictures = window.parts.overview.grid
    until(lambda: not window.session.overview.busy and pictures.model().rowCount())
    first = window.session.overview.findings[0]
    at = pictures.visualRect(pictures.model().index(0, 0)).center()
    QTest.mouseClick(pictures.viewport(), hands.LEFT, pos=at)
    until(lambda: window.session.style.ring)
    assert window.session.workspace is Workspace.INSPECT
    assert window.session.view.sample == first.sample


def test_views_are_renamed_stepped_by_arrows_and_exported(view, tmp_path, monkeypatch):
    window = view(write_set(tmp_path, "ab"))
    press(window, "Ctrl+D", "D", "Ctrl+D")
    window.session.views.rename("Second")
    window.session.views.move(-1)
    assert [view.caption for view in window.session.views.all] == ["Second", ""]
    press(window, "P", "Right")
    assert window.session.view.sample == "a"
    press(window, "Esc")
    path = tmp_path / "talk.pdf"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), ""))
    window.exports.slides()
    until(path.exists)
    assert path.read_bytes().count(b"/MediaBox [0 0 960") == 2


def test_the_window_opens_with_damaged_preferences(view):
    saved = Preferences()
    for key in ("geometry", "state", "opacity", "recent", "cards", "theme"):
        saved.set(key, "[3]" if key == "recent" else "junk")
    assert view(**REGIONS).scores.miou < 1


def test_every_optional_card_shows_what_the_api_gives(view):
    pair = dict(zip(("truth", "prediction"), two_towns(), strict=True))
    window = view(**pair)
    for key in ("outlines", "ranking", "matching", "agreement"):
        window.session.want_score(key, True)
        window.session.switch_layer(key, True)
        window.set(threshold=0.3)
        window.wait()
        expected = inspector.evaluate(**pair, threshold=0.3, scores=key)
        assert headline(window, key) == format_value(next(iter(expected.values())))
        assert window.session.results.layer(0, key).marks


def test_the_truths_lines_are_drawn_by_one_layer(view):
    truth, soft = two_towns()
    window = view(truth=truth, prediction=soft, layers="completeness,apls", threshold=0.6)
    repeats = {"centreline found", "truth graph", "truth that is not predicted"}
    assert repeats <= set(legend(window))
    window.session.switch_layer("connectivity", True)
    window.wait()
    assert not repeats & set(legend(window))
    assert {"centreline missing", "segments connected", "prediction graph"} <= set(legend(window))


def test_a_narrow_toolbar_keeps_its_last_button(view):
    truth, soft = two_towns()
    window = view(truth=truth, models={"a": soft, "b": truth})
    toolbar = window.findChild(MainToolBar)
    export = toolbar.widgetForAction(toolbar.actions()[-1])
    wide = export.width()
    toolbar.setFixedWidth(toolbar.sizeHint().width() - 200)
    QTest.qWait(20)
    assert export.isVisible()
    assert export.width() < wide
