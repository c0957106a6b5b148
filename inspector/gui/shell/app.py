"""Starting Qt: for a window, or for drawing with no display."""

from __future__ import annotations

import atexit
import gc
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication, QMessageBox
from shiboken6 import isValid

from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import OpenedSample
from inspector.gui.dialogs.open_data import OpenDialog
from inspector.gui.shell.preferences import preferences
from inspector.gui.shell.window import Window
from inspector.gui.widgets.theme import THEMES, apply_theme
from inspector.review.file import stored_inputs

# Windows that nobody else holds on to stay open all the same.
_windows: list[Window] = []


@atexit.register
def _close_windows() -> None:
    """A script may end with its window open; the workers must stop before Qt is taken down."""
    for window in filter(isValid, _windows.copy()):
        window.exports.lane.cancel()
        window.close()


def _start() -> None:
    if QApplication.instance() is None:
        QApplication(["segmentation-inspector"])
        apply_theme(str(preferences().value("theme", THEMES[0])))
        sys.excepthook = _show_crash


def ask(inputs: Inputs, settings: Settings) -> Inputs | None:
    """The open dialog by itself, for files that could mean several things."""
    _start()
    dialog = OpenDialog(None, stored_inputs(inputs), settings)
    return dialog.inputs if dialog.exec() else None


def show(opened: OpenedSample, view: View, review: Path | None, block: bool) -> Window:
    _start()
    # Workers make many short NumPy calls, and after each would wait 5 ms for a busy UI thread.
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.0001))
    window = Window(opened, view, review)
    _windows.append(window)
    window.closed.connect(lambda: _windows.remove(window))
    # Going through the libraries' million objects would stall a drag for 50 ms now and then.
    window.settled.connect(gc.freeze, Qt.ConnectionType.SingleShotConnection)
    window.show()
    if block:
        loop = QEventLoop()
        window.closed.connect(loop.quit)
        loop.exec()
    return window


def _show_crash(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """An unexpected error gets a message that can be copied, and the window lives on."""
    sys.__excepthook__(kind, error, trace)
    if (
        _windows
        and isinstance(error, Exception)
        and not _windows[-1].findChild(QMessageBox, "crash")
    ):
        box = QMessageBox(_windows[-1], textFormat=Qt.TextFormat.PlainText)
        box.setObjectName("crash")
        box.setWindowTitle("Unexpected error")
        box.setText(f"Something went wrong. Your files are untouched.\n\n{kind.__name__}: {error}")
        box.setDetailedText("".join(traceback.format_exception(kind, error, trace)))
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setModal(False)
        box.show()
