import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import inspector
from inspector.core.layers import FOUND, MISSED
from inspector.scores.registry import SCORES
from inspector.session.view_results import ViewResults
from tests.gui.hands import cells, colour_at, headline, plain, press, until
from tests.scenes import roads, two_towns, write_set

TRUTH, SOFT = two_towns()
MODELS = {"gapped": SOFT, "<b>half</b>": SOFT * (np.arange(520) < 240), "whole": TRUTH * 0.6}


def test_one_picks_the_shown_model_and_the_other_or_sees_all(view):
    window = plain(view(truth=TRUTH, models=MODELS))
    alone = {
        name: inspector.evaluate(truth=TRUTH, prediction=prediction)
        for name, prediction in MODELS.items()
    }
    picker = window.parts.model_picker
    QTest.keyClick(picker.shown, Qt.Key.Key_End)
    assert colour_at(window, 260, 120) == FOUND
    assert headline(window, "apls") == f"{alone['whole'].apls:.3f}"
    assert [row[0] for row in window.parts.cards.cards["apls"].body.text.rows] == list(MODELS)[1:]
    window.parts.sliders.thresholds[2].box.setValue(0.7)
    assert [summary.tp > 0 for summary in window.scores.models.values()] == [True, True, False]
    press(window, "T")
    assert picker.shown.currentText() == "<b>half</b>"
    assert picker.against.currentText() == "whole"
    press(window, "S")
    assert [colour_at(window, 400, 120, i) for i in range(3)] == [FOUND, MISSED, MISSED]
    title = window.parts.grid.canvases[0].shown.title
    assert title == f"gapped · IoU  {alone['gapped'].iou:.3f}"


def test_the_table_has_each_model_and_sorts_worst_first_whichever_way_is_better(view):
    truths, softs = ({str(i): roads(i)[side] for i in range(4)} for side in (0, 1))
    models = {"soft": softs, "few": {name: truths[name] for name in "012"}}
    window = view(truth=truths, models=models)
    until(lambda: window.summary)
    table = window.parts.samples.table
    assert table.rows.headers[1:4] == ["IoU\nsoft", "IoU\nfew", "IoU\nchange"]
    assert [row[2] for row in cells(table)] == ["1.000", "1.000", "1.000", "none"]
    assert "few: IoU 1.000 (of 3)" in window.parts.samples.summary.text()


def test_a_distance_sorts_its_largest_first_and_stays_on_the_curves_axis(
    view, tmp_path, monkeypatch
):
    card = SCORES["topology"]
    monkeypatch.setitem(SCORES, "topology", replace(card, metrics=card.metrics[1:]))
    window = view(write_set(tmp_path, "abcd"), layers="topology")
    press(window, "C")
    until(lambda: window.summary and len(window.session.curves.points) == 50)
    assert window.parts.sliders.curves.lines[5].getData()[1].max() == 1
    assert max(point.betti0_error for point in window.session.curves.points.values()) > 1
    table = window.parts.samples.table
    column = table.rows.headers.index("Betti 0 error")
    table.horizontalHeader().setSortIndicator(column, Qt.SortOrder.AscendingOrder)
    errors = [int(row[column]) for row in cells(table)]
    assert errors == sorted(errors, reverse=True) != sorted(errors)


def test_a_model_is_added_in_the_dialog(view, tmp_path):
    window = view(write_set(tmp_path, "ab"))
    window.menus.by_id["add_model"].trigger()
    dialog = window.opening.dialog
    QTest.keyClicks(dialog.models[0].name, "oracle")
    QTest.keyClicks(dialog.models[0].path.edit, str(tmp_path / "truth"))
    until(lambda: dialog.inputs and dialog.inputs.models)
    dialog.open_button.click()
    assert window.scores.models["oracle"].iou == 1


def test_a_closed_window_frees_its_data_though_it_is_still_held(view, tmp_path):
    window = view(write_set(tmp_path, "ab"), image=tmp_path / "prediction", layers="all")
    press(window, "N", "C", "Q")
    until(lambda: window.summary and window.session.failures.found)
    opened = window.session.opened
    held = [
        weakref.ref(part)
        for part in (opened.data, opened.photo, opened.sample.prediction.probability)
    ]
    expected = window.scores
    del opened
    window.close()
    # A worker lets go at its next checkpoint.
    until(lambda: gc.collect() is not None and all(reference() is None for reference in held))
    assert window.scores == expected
    assert len(window.summary.samples) == 2


def test_a_figure_of_the_changes_shows_each_model_under_its_own_name(view):
    truth, soft = two_towns()
    window = view(truth=truth, models={"cut": soft, "whole": truth}, layers="changes")
    request = replace(window.session.request, view=replace(window.session.view, layout="panels"))
    results = ViewResults.of(request)
    first, second = ([mark.label for mark in results.layer(i, "changes").marks] for i in (0, 1))
    assert "FN, missed" in first
    assert not any("whole" in label for label in first)
    assert any("whole" in label for label in second)


def test_a_failure_that_the_overview_leads_to_can_be_mended(view):
    truth, soft = two_towns()
    window = view(truth=truth, prediction=soft)
    before = window.scores.apls
    press(window, "Ctrl+2")
    until(lambda: window.session.overview.findings)
    finding = window.session.overview.findings[0]
    window.session.overview.open(finding)
    press(window, "Shift+M")
    until(lambda: window.session.view.edits)
    assert window.scores.apls - before == pytest.approx(finding.cost)


def test_best_class_stands_for_no_threshold_and_there_is_a_way_back(view):
    truth = np.array([[0, 1, 1, 2]]).repeat(20, 0).repeat(20, 1)
    soft = np.array([[0.9, 0.3, 0.1, 0.1], [0.1, 0.4, 0.8, 0.1], [0, 0.3, 0.1, 0.8]])
    window = view(truth=truth, prediction=soft[:, None].repeat(20, 1).repeat(20, 2))
    row = window.parts.sliders.thresholds[0]
    assert row.best_class.isChecked()
    assert row.box.text() == "none"
    assert window.scores.iou == 1
    press(window, ".")
    assert not row.best_class.isChecked()
    assert row.box.text() == "0.51"
    assert window.scores.iou == 0.5
    row.best_class.click()
    window.wait()
    assert window.scores.iou == 1
    assert window.scores.threshold is None
