import threading

import pytest
from PySide6.QtCore import QSettings

import inspector


@pytest.fixture
def view(qtbot, tmp_path_factory):
    """Opens real windows, and checks that closing them leaves no thread behind."""
    folder = str(tmp_path_factory.mktemp("preferences"))
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    windows = []

    def open_window(*source, **options):
        windows.append(window := inspector.view(*source, block=False, **options))
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.activateWindow()
        window.wait()
        return window

    yield open_window
    for window in windows:
        window.close()
        window.deleteLater()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("inspector")]
