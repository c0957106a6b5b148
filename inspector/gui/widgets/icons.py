"""Icons in the theme's ink."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from inspector.files.demo import RESOURCES

_SIDE = 48  # px


def icon(name: str) -> QIcon:
    ink = QApplication.palette().color(QPalette.ColorRole.ButtonText).name()
    drawing = (RESOURCES / f"icons/{name}.svg").read_bytes().replace(b"currentColor", ink.encode())
    pixmap = QPixmap(_SIDE, _SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter)
    return QIcon(pixmap)
