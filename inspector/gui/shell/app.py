"""Showing a window, and keeping it open."""

from __future__ import annotations

import atexit
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication, QMessageBox
from shiboken6 import isValid

from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import OpenedSample
from inspector.gui.dialogs.open_data import OpenDialog
from inspector.gui.shell.preferences import Preferences
from inspector.gui.shell.window import Window
from inspector.gui.widgets.basic import run_dialog
from inspector.gui.widgets.theme import THEMES, apply_theme
from inspector.rendering.application import IS_OURS, start_application
from inspector.reviewing.finding import LabelsMoved

# Windows that nobody else holds on to stay open all the same.
_windows: list[Window] = []


@atexit.register
def _close_windows() -> None:
    """A script may end with its window open; the workers must stop before Qt is taken down."""
    for window in filter(isValid, _windows.copy()):
        window.exports.worker.cancel()
        window.close()


def _start() -> None:
    """A host program's own application keeps its look."""
    start_application()
    application = QApplication.instance()
    if application and application.property(IS_OURS) and not _windows:
        apply_theme(Preferences().get("theme", THEMES[0]))


def ask(inputs: Inputs, settings: Settings) -> tuple[Inputs, Settings] | None:
    """The open dialog by itself, for files that could mean several things."""
    _start()
    if QApplication.platformName() == "offscreen":
        return None  # Nobody could answer.
    dialog = OpenDialog(None, inputs.given(), settings)
    return (dialog.inputs, dialog.settings) if run_dialog(dialog) and dialog.inputs else None


def ask_for_labels(question: LabelsMoved) -> dict[str, Any] | None:
    """The open dialog by itself, for a review whose labels have moved. Gives all the inputs."""
    _start()
    if QApplication.platformName() == "offscreen":
        return None
    dialog = OpenDialog(
        None, question.inputs | next(iter(question.choices.values()), {}), Settings()
    )
    dialog.setWindowTitle(
        "The review's labels have moved. Are these they?"
        if question.choices
        else "The review's labels have moved. Where are they?"
    )
    return dialog.inputs.given() if run_dialog(dialog) and dialog.inputs else None


def show(opened: OpenedSample, view: View, review: Path | None) -> Window:
    _start()
    window = Window(opened, view, review)
    _windows.append(window)
    window.closed.connect(lambda: _windows.remove(window), Qt.ConnectionType.SingleShotConnection)
    window.show()
    return window


def once_settled(window: Window, slot: Callable[[], object]) -> None:
    window.settled.connect(slot, Qt.ConnectionType.SingleShotConnection)


def run_until_closed(window: Window) -> None:
    loop = QEventLoop()
    window.closed.connect(loop.quit)
    loop.exec()


def show_crash(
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
