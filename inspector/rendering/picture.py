"""Painting one picture in device pixels: the photo with its layers, then what lies over it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from inspector.core.layers import HIGHLIGHT, Mark, Shading
from inspector.rendering import marks
from inspector.rendering.overlays import paint_overlays
from inspector.rendering.scene import Scene
from inspector.rendering.side_panel import paint_side_panel
from inspector.rendering.text import chip
from inspector.rendering.viewport import Viewport
from inspector.session.style import Style

_BACKDROPS = QColor(14, 15, 18), QColor(222, 225, 230)
_NO_PHOTO = QColor(34, 37, 43)
# Brightness and colour of the photo in high contrast.
_UNDER_HIGH_CONTRAST = 0.3, 0.0


def backdrop(style: Style) -> QColor:
    return _BACKDROPS[style.is_light and not style.is_talk]


class Picture:
    """Keeps what a slider leaves as it was: the scaled photo and the unchanged marks' strokes."""

    def __init__(self) -> None:
        self._ground_key: object = None
        self._ground = QImage()
        # For the right of a swipe.
        self._other: Picture | None = None
        self._strokes: dict[tuple[Mark, Viewport], list[marks.Stroke]] = {}

    def image(self, scene: Scene, view: Viewport) -> QImage:
        image = QImage(view.width, view.height, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self.paint(painter, scene, view)
        return image

    def paint(self, painter: QPainter, scene: Scene, view: Viewport, vector: bool = False) -> None:
        if scene.style.contrast:
            scene = replace(scene, style=replace(scene.style, opacity=1, outlines=False))
        if scene.right_layers is None:
            self._paint(painter, scene, view, vector)
            return
        self._other = self._other or Picture()
        self._paint(painter, scene, view, vector)
        painter.save()
        at = round(scene.swipe_at(view))
        painter.setClipRect(
            QRect(at, 0, view.width - at, view.height), Qt.ClipOperation.IntersectClip
        )
        self._other._paint(painter, replace(scene, layers=scene.right_layers), view, vector)
        painter.restore()

    def _paint(self, painter: QPainter, scene: Scene, view: Viewport, vector: bool) -> None:
        shown = [] if scene.style.bare else [mark for layer in scene.layers for mark in layer.marks]
        self._strokes = {
            (mark, view): self._strokes.get((mark, view)) or list(marks.strokes(mark, view, vector))
            for mark in shown
        }
        strokes = [each for own in self._strokes.values() for each in own if len(each.segments)]
        # Only the kernel's long calls go to another core: short ones would fight for the GIL.
        with ThreadPoolExecutor(1) as helper:
            lines = (
                helper.submit(marks.rasterise, strokes, view) if strokes and not vector else None
            )
            self._paint_rasters(painter, scene, shown, view, vector)
        pixels = lines.result() if lines else None
        if pixels is not None:
            marks.draw_pixels(painter, 0, 0, pixels, QImage.Format.Format_ARGB32_Premultiplied)
        for each in strokes if vector else ():
            marks.paint_vectors(painter, each, view)
        painter.setOpacity(1)

    def _paint_rasters(
        self, painter: QPainter, scene: Scene, shown: Sequence[Mark], view: Viewport, vector: bool
    ) -> None:
        painter.fillRect(QRect(0, 0, view.width, view.height), backdrop(scene.style))
        if not view.is_empty:
            painter.drawImage(*view.covered[:2], self._ground_of(scene, shown, view))
        painter.setOpacity(scene.style.opacity)
        if not view.is_empty:
            marks.paint_areas(painter, shown, view, vector, scene.style)

    def _ground_of(self, scene: Scene, shown: Sequence[Mark], view: Viewport) -> QImage:
        shadings = [mark for mark in shown if isinstance(mark, Shading)]
        is_alone = len(scene.layers) == 1
        tone = (
            _UNDER_HIGH_CONTRAST
            if scene.style.contrast
            else (scene.style.brightness, scene.style.colour)
        )
        tone = tone if shown else (1, 1)
        key = (
            scene.photo,
            view,
            tone,
            shadings,
            is_alone,
            bool(shadings) and scene.style.opacity,
        )
        if key != self._ground_key:
            left, top, right, bottom = view.covered
            self._ground_key = key
            self._ground = QImage(right - left, bottom - top, QImage.Format.Format_RGB32)
            with QPainter(self._ground) as painter:
                if scene.photo is None:
                    painter.fillRect(self._ground.rect(), _NO_PHOTO)
                else:
                    pixels = view.photo(scene.photo, *tone)
                    marks.draw_pixels(painter, 0, 0, pixels, QImage.Format.Format_RGB32)
                painter.setOpacity(scene.style.opacity * (1 if is_alone else 0.5))
                for shading in shadings:
                    marks.paint_shading(painter, shading, view)
        return self._ground


def paint_on_page(
    painter: QPainter, left: int, top: int, scene: Scene, view: Viewport, vector: bool
) -> None:
    """One of a page's pictures, with what lies over it."""
    painter.save()
    painter.translate(left, top)
    painter.setClipRect(0, 0, view.width, view.height)
    Picture().paint(painter, scene, view, vector)
    paint_over(painter, scene, view)
    painter.restore()


def paint_over(painter: QPainter, scene: Scene, view: Viewport) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if scene.style.ring:
        place, radius, line = scene.style.ring
        radius = radius * view.scale + 14 * view.unit
        painter.setPen(QPen(QColor(*HIGHLIGHT), 2.5 * view.unit))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QPointF(*view.to_device(np.array([place]))[0]), radius, radius)
        if line:
            painter.setPen(QPen(QColor(*HIGHLIGHT), line.width * view.unit))
            painter.drawLines([QLineF(*ends) for ends in view.to_device(line.segments).tolist()])
    if scene.style.sketch:
        points = [QPointF(*xy) for xy in view.to_device(np.array(scene.style.sketch)).tolist()]
        painter.setPen(QPen(QColor(*HIGHLIGHT), 1.5 * view.unit))
        painter.drawPolyline(points)
        painter.setPen(QPen(QColor(*HIGHLIGHT), 7 * view.unit, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(points)
    if scene.right_layers is not None and not scene.style.bare:
        _paint_swipe(painter, scene.swipe_at(view), view)
    painter.scale(view.unit, view.unit)
    width, height = (view.width - view.reserved) / view.unit, view.height / view.unit
    paint_overlays(painter, scene, width, height, view)
    if view.reserved:
        paint_side_panel(
            painter, scene, QRectF(width, 0, view.reserved / view.unit + 1, height + 1), view
        )
    painter.restore()


def _paint_swipe(painter: QPainter, x: float, view: Viewport) -> None:
    painter.setPen(QPen(QColor("white"), 2 * view.unit))
    painter.drawLine(QLineF(x, 0, x, view.height))
    painter.save()
    painter.translate(x, view.height / 6)
    painter.scale(view.unit, view.unit)
    chip(painter, QRectF(-114, -12, 260, 40), "truth  ◂ ▸  prediction", 13)
    painter.restore()
