"""Starting Qt. When it cannot start it aborts the process, so that is found out first."""

import ctypes
import os
import re
import socket
import sys
from importlib import import_module
from pathlib import Path

from inspector.core.errors import InputError

_PACKAGES = (
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0 libegl1 libgl1 "
    "libfontconfig1 libdbus-1-3"
)
# Properties of an application that was started here, rather than by the host program.
IS_OURS = "started by the inspector"
_HAS_NO_DISPLAY = "has no display"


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


def _no_display() -> NoDisplay:
    return NoDisplay(
        "There is no display to open a window on. `inspector score` and `inspector render` need "
        "none; over SSH, connect with ssh -X."
    )


def _has_wayland() -> bool:
    """The socket's file can outlive its compositor."""
    path = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", ""))
    with socket.socket(socket.AF_UNIX) as connection:
        return path.is_socket() and connection.connect_ex(str(path)) == 0


def require_display() -> None:
    _load_qt()
    from PySide6.QtCore import QCoreApplication, QLibraryInfo

    if (application := QCoreApplication.instance()) is not None:
        if application.property(_HAS_NO_DISPLAY):
            raise _no_display()
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or platform not in ("", "xcb") or (not platform and _has_wayland()):
        return
    if not os.environ.get("DISPLAY"):
        raise _no_display()
    plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
    try:
        ctypes.CDLL(str(Path(plugins, "platforms", "libqxcb.so")))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise _missing(error) from None
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise _no_display()
    # Left open: an X server with no other client resets when its last one leaves.


def start_application(has_display: bool = True) -> None:
    """Unless the host program has its own."""
    from PySide6.QtWidgets import QApplication

    if QApplication.instance() is None:
        platform = [] if has_display else ["-platform", "offscreen"]
        application = QApplication(["segmentation-inspector", *platform])
        application.setProperty(IS_OURS, True)
        application.setProperty(_HAS_NO_DISPLAY, not has_display)


def start_for_drawing() -> None:
    """Qt for figures, which need fonts but no display. If there is one, a window may follow."""
    _load_qt()
    from PySide6.QtGui import QFontDatabase

    try:
        require_display()
    except NoDisplay:
        start_application(has_display=False)
    else:
        start_application()
    if not QFontDatabase.families():
        raise NoDisplay(
            "Figures need a font. On Debian or Ubuntu: sudo apt install fonts-dejavu-core."
        )
