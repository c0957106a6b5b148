"""Whether Qt can start. When it cannot, it aborts the process, so this is found out first."""

import ctypes
import os
import re
import sys
from importlib import import_module
from pathlib import Path

from inspector.core.errors import InputError

_PACKAGES = (
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 libegl1 libgl1 "
    "libfontconfig1 libdbus-1-3"
)


class NoDisplay(InputError):
    pass


def _missing(error: Exception) -> NoDisplay:
    library = re.search(r"lib[\w.+-]+\.so[\d.]*", str(error))
    return NoDisplay(
        f"Qt needs the system library {library[0] if library else error}. On Debian or Ubuntu: "
        f"sudo apt install {_PACKAGES}. `inspector score` works without it."
    )


def _load_qt() -> None:
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise _missing(error) from None


def require_display() -> None:
    _load_qt()
    from PySide6.QtCore import QCoreApplication, QLibraryInfo

    platform = os.environ.get("QT_QPA_PLATFORM", "")
    is_wayland = not platform and "WAYLAND_DISPLAY" in os.environ
    if (
        QCoreApplication.instance()
        or sys.platform != "linux"
        or platform not in ("", "xcb")
        or is_wayland
    ):
        return
    no_display = NoDisplay(
        "There is no display to open a window on. `inspector score` and `inspector render` need "
        "none; over SSH, connect with ssh -X."
    )
    if not os.environ.get("DISPLAY"):
        raise no_display
    try:
        ctypes.CDLL(
            str(
                Path(
                    QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath),
                    "platforms",
                    "libqxcb.so",
                )
            )
        )
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise _missing(error) from None
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise no_display
    # Left open: an X server with no other client resets when its last one leaves.


def start_for_drawing(window_may_follow: bool) -> None:
    """Qt for figures, which need fonts but no display."""
    _load_qt()
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    if QApplication.instance() is not None:
        return
    is_offscreen = sys.platform == "linux"
    if window_may_follow:
        try:
            require_display()
            is_offscreen = False
        except NoDisplay:
            pass
    QApplication(["inspector", *["-platform", "offscreen"] * is_offscreen])
    if not QFontDatabase.families():
        raise NoDisplay(
            "Figures need a font. On Debian or Ubuntu: sudo apt install fonts-dejavu-core."
        )
