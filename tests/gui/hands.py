"""Driving the window with mouse and key events, and reading what it shows."""

import time

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        QApplication.processEvents()
        time.sleep(0.002)


def pause(milliseconds):
    """QTest.qWait keeps the GIL, and with it the workers would stand still."""
    end = time.monotonic() + milliseconds / 1000
    QApplication.processEvents()
    until(lambda: time.monotonic() >= end)


def press(window, *keys):
    for key in keys:
        QTest.keySequence(window.focusWidget() or window, QKeySequence(key))
        window.wait()


def drag(widget, *points, release=True):
    QTest.mousePress(widget, LEFT, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(widget, point)
        # pyqtgraph passes on a hundred moves a second at most.
        pause(12)
    if release:
        QTest.mouseRelease(widget, LEFT, pos=points[-1])


def on_slider(slider, share):
    return QPoint(round(7 + share * (slider.width() - 15)), slider.height() // 2)


def on_canvas(window, x, y, index=0):
    return QPoint(
        *window.parts.grid.canvases[index]
        .view()
        .to_device(np.array([[x, y]]))[0]
        .astype(int)
        .tolist()
    )


def surface(window, index=0):
    return window.parts.grid.canvases[index].viewport()


def click(window, x, y):
    QTest.mouseClick(surface(window), LEFT, pos=on_canvas(window, x, y))
    window.wait()


def click_cell(table, row, column):
    QTest.mouseClick(
        table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, column)).center()
    )


def wheel(widget, at, notches):
    event = QWheelEvent(
        QPointF(at),
        QPointF(widget.mapToGlobal(at)),
        QPoint(),
        QPoint(0, 120 * notches),
        Qt.MouseButton.NoButton,
        NONE,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(widget, event)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    for kind, at in ((QDragEnterEvent, QPoint(9, 9)), (QDropEvent, QPointF(9, 9))):
        QApplication.sendEvent(window, kind(at, Qt.DropAction.CopyAction, data, LEFT, NONE))
    window.wait()


def screen(window, index=0):
    window.wait()
    image = surface(window, index).grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def colour_at(window, x, y, index=0):
    at = on_canvas(window, x, y, index)
    return tuple(screen(window, index)[at.y(), at.x()].tolist())


def has_colour_near(window, x, y, colour):
    at = on_canvas(window, x, y)
    return bool(
        (screen(window)[at.y() - 6 : at.y() + 7, at.x() - 6 : at.x() + 7] == colour)
        .all(axis=2)
        .any()
    )


def plain(window):
    """Opaque layers and no legend, so that colours can be read off."""
    window.parts.display.sliders["opacity"].setValue(100)
    window.session.set_style(legend=False, scale_bar=False, outlines=False)
    return window


def cells(table):
    model = table.model()
    return [
        [model.index(r, c).data() for c in range(model.columnCount())]
        for r in range(model.rowCount())
    ]


def headline(window, key):
    return window.parts.cards.cards[key].headline.text()
