import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import inspector
from tests.gui import hands
from tests.gui.hands import cells, press, until
from tests.scenes import roads, write_set


def test_the_table_sorts_filters_follows_and_opens(view, tmp_path):
    window = view(write_set(tmp_path, ["10", "2", "x1", "x3"]), layers="apls")
    until(lambda: window.summary)
    expected, table = inspector.evaluate(tmp_path), window.parts.samples.table
    assert window.summary == expected
    assert [row[:3] for row in cells(table)] == [
        [r.name, f"{r.iou:.3f}", f"{r.apls:.3f}"] for r in expected.samples
    ]
    header = table.horizontalHeader()
    QTest.mouseClick(
        header.viewport(), hands.LEFT, pos=QPoint(header.sectionViewportPosition(2) + 20, 5)
    )
    worst = sorted(expected.samples, key=lambda row: row.apls)
    assert [row[0] for row in cells(table)] == [row.name for row in worst]
    hands.click_cell(table, 0, 0)
    assert window.scores == worst[0]
    press(window, "D")
    assert window.scores == worst[1]
    assert window.session.view.layers == ("apls",)

    plot = window.parts.samples.scatter.plot
    dot = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(worst[3].iou, worst[3].apls)))
    QTest.mouseClick(plot.viewport(), hands.LEFT, pos=dot)
    assert window.scores == worst[3]

    window.set(threshold=0.3)
    assert window.summary is None
    assert table.model().index(0, 1).data(Qt.ItemDataRole.ForegroundRole) is not None
    until(lambda: window.summary)
    assert window.summary == inspector.evaluate(tmp_path, threshold=0.3)
    assert table.model().index(0, 1).data(Qt.ItemDataRole.ForegroundRole) is None
    QTest.keyClicks(window.parts.samples.filter, "X")
    assert sorted(row[0] for row in cells(table)) == ["x1", "x3"]


def test_scoring_can_be_cancelled_and_a_bad_file_costs_its_row(view, tmp_path):
    write_set(tmp_path, "abc")
    (tmp_path / "prediction/a.png").write_bytes(b"")
    window = view(tmp_path)
    assert window.scores.samples[0].name == "b"
    window.set(radius=3)
    window.parts.samples.stop.click()
    assert not window.session.set_scores.busy
    window.parts.samples.stop.click()
    until(lambda: window.summary)
    assert cells(window.parts.samples.table)[0][:2] == ["a", "failed"]
    assert window.parts.samples.summary.text().startswith("2 of 3 samples, 1 left out")


def test_names_stay_text(view):
    truth, soft = roads(0)
    names = ["<b>bold</b>", "=cmd"]
    window = view(truth=dict.fromkeys(names, truth), prediction=dict.fromkeys(names, soft))
    until(lambda: window.summary)
    assert [row[0] for row in cells(window.parts.samples.table)] == names
    assert "&lt;b&gt;" in window.parts.samples.table.model().index(0, 0).data(
        Qt.ItemDataRole.ToolTipRole
    )
    assert window.parts.banner.question.text.textFormat() == Qt.TextFormat.PlainText


def test_later_files_change_the_reading_and_the_window_says_so(view):
    truth, soft = roads(0)
    # Every other file is looked at first, and those could be masks.
    guesses = [np.uint8(truth * 255), np.uint8(soft * 255)] * 6
    window = view(truth=[truth] * 12, prediction=guesses)
    until(lambda: window.summary)
    assert window.scores.reading == window.summary.reading
    assert window.summary.reading.endswith("8-bit probability")
    assert "changed the reading" in window.parts.banner.question.text.text()
    assert not window.parts.banner.isHidden()


def test_dropping_a_folder_or_files(view, tmp_path):
    window = view()
    hands.drop(window, write_set(tmp_path, "ab"))
    assert window.session.opened.data.total == 2
    hands.drop(window, tmp_path / "prediction/b.png", tmp_path / "truth/b.png")
    assert window.scores == inspector.evaluate(tmp_path).samples[1]
    assert window.session.opened.data.total == 1


def test_the_dialog_shows_the_pairing_and_settles_a_question_on_the_spot(view, tmp_path):
    write_set(tmp_path, "ab")
    for path in (tmp_path / "prediction").iterdir():
        Image.open(path).resize((100, 75)).save(path)
    window = view()
    press(window, "Ctrl+O")
    dialog = window.opening.dialog
    for role in ("truth", "prediction"):
        QTest.keyClicks(dialog.paths[role].edit, str(tmp_path / role))
    until(lambda: dialog.question.choices)
    assert "100 × 75" in dialog.question.text.text()
    assert not dialog.open_button.isEnabled()
    [choice] = dialog.question.choices.values()
    until(lambda: not choice.icon().isNull())
    choice.click()
    until(dialog.open_button.isEnabled)
    assert cells(dialog.table) == [["a", "a.png", "a.png"], ["b", "b.png", "b.png"]]
    assert "8-bit probability" in dialog.question.text.text()
    dialog.open_button.click()
    assert window.scores == inspector.evaluate(tmp_path, resize=True).samples[0]
