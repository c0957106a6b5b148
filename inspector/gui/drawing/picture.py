"""Painting one whole picture."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from inspector.core.layers import HIGHLIGHT
from inspector.geometry import Array
from inspector.gui.drawing.furniture import paint_furniture
from inspector.gui.drawing.marks import draw_pixels, paint_marks
from inspector.gui.drawing.scene import Scene
from inspector.gui.drawing.viewport import Viewport

BACKDROP = QColor(14, 15, 18)
_NO_PHOTO = QColor(34, 37, 43)


class Picture:
    """Paints scenes in device pixels. It keeps the scaled photo, which a slider does not change."""

    def __init__(self) -> None:
        self._key: object = None
        self._photo: Array = np.empty(0)

    def paint(self, painter: QPainter, scene: Scene, view: Viewport, vector: bool = False) -> None:
        left, top, right, bottom = view.covered
        marks = [] if scene.look.bare else [m for layer in scene.layers for m in layer.marks]
        painter.fillRect(QRect(0, 0, view.width, view.height), BACKDROP)
        if scene.photo is None or view.is_empty:
            painter.fillRect(QRect(left, top, right - left, bottom - top), _NO_PHOTO)
        else:
            if self._key != (key := (scene.photo, view, bool(marks))):
                self._key, self._photo = key, view.photo(scene.photo, dimmed=bool(marks))
            draw_pixels(painter, left, top, self._photo, QImage.Format.Format_RGB32)
        painter.save()
        painter.setOpacity(scene.look.opacity)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, vector)
        paint_marks(painter, marks, view, vector)
        painter.setOpacity(1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if scene.look.ring:
            place, radius = scene.look.ring
            radius = radius * view.scale + 14 * view.unit
            painter.setPen(QPen(QColor(*HIGHLIGHT), 2.5 * view.unit))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*view.to_device(np.array([place]))[0]), radius, radius)
        painter.scale(view.unit, view.unit)
        paint_furniture(
            painter, scene, view.width / view.unit, view.height / view.unit, view.scale / view.unit
        )
        painter.restore()
