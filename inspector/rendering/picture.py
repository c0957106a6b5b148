"""Painting one picture in device pixels: the photo with its layers, then what lies over it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from inspector.core.layers import HIGHLIGHT, NO_PHOTO, Layer, Mark, Shading
from inspector.files.formats.photos import Photo
from inspector.rendering import marks
from inspector.rendering.overlays import paint_overlays
from inspector.rendering.scene import Scene
from inspector.rendering.side_panel import paint_side_panel
from inspector.rendering.text import chip
from inspector.rendering.viewport import Viewport
from inspector.session.style import Style

_BACKDROPS = QColor(14, 15, 18), QColor(222, 225, 230)
# Brightness and colour of the photo in high contrast.
_UNDER_HIGH_CONTRAST = 0.3, 0.0


def backdrop(style: Style) -> QColor:
    return _BACKDROPS[style.is_light and not style.is_talk]


class Picture:
    """Keeps what a change leaves as it was: the scaled photo, the areas and the lowest lines."""

    def __init__(self) -> None:
        self._ground_key: object = None
        self._ground = QImage()
        # The ground with the areas on it.
        self._rasters_key: object = None
        self._rasters = QImage()
        # The lines of these marks, for this view, in premultiplied ARGB.
        self._lines = np.zeros((0, 0), np.uint32)
        self._lines_view: Viewport | None = None
        self._lines_marks: list[Mark] = []
        self._has_lines = False
        # The layers of the last finished image.
        self._finished: tuple[Layer, ...] = ()
        # For the right of a swipe.
        self._other: Picture | None = None

    def begin(self, scene: Scene, view: Viewport) -> None:
        """Paints ahead the new layers of a scene whose upper layers are still being computed."""
        new = takewhile(lambda layer: layer not in self._finished, scene.layers)
        self._advance(_as_painted(scene), view, _marks_of(replace(scene, layers=tuple(new))))

    def image(self, scene: Scene, view: Viewport) -> QImage:
        scene = _as_painted(scene)
        self._advance(scene, view, _marks_of(scene))
        self._finished = scene.layers
        image = self._rasters.copy()
        with QPainter(image) as painter:
            if self._has_lines:
                painter.setOpacity(scene.style.opacity)
                form = QImage.Format.Format_ARGB32_Premultiplied
                marks.draw_pixels(painter, 0, 0, self._lines, form)
            if right := _right_of_the_swipe(painter, scene, view):
                self._other = self._other or Picture()
                painter.drawImage(0, 0, self._other.image(right, view))
        return image

    def paint_vectors(self, painter: QPainter, scene: Scene, view: Viewport) -> None:
        scene = _as_painted(scene)
        painter.save()
        self._paint_rasters(painter, scene, view, vector=True)
        for mark in _marks_of(scene):
            for each in marks.primitives(mark, view, vector=True):
                marks.paint_vectors(painter, each, view)
        if right := _right_of_the_swipe(painter, scene, view):
            self.paint_vectors(painter, right, view)
        painter.restore()

    def _advance(self, scene: Scene, view: Viewport, lowest: list[Mark]) -> None:
        """Brings the rasters up to the scene, and the lines up to its `lowest` marks."""
        shown = _marks_of(scene)
        is_complete = lowest == shown
        lowest = [mark for mark in lowest if marks.is_stroked(mark, view, vector=False)]
        if view != self._lines_view or lowest[: len(self._lines_marks)] != self._lines_marks:
            self._lines_marks = []
            self._has_lines = False
        added = lowest[len(self._lines_marks) :]
        style = scene.style
        fills = marks.fills(shown, view, False, style)
        key = _ground_key(scene, view), fills, style.opacity, style.outlines, backdrop(style)
        has_rasters = key == self._rasters_key
        # Nothing counts as painted until it is, in case of an error on the way.
        self._lines_view = self._rasters_key = None
        if has_rasters:
            self._add_lines(added, view)
        elif added and is_complete:
            # All is computed, so a second core is free.
            with ThreadPoolExecutor(1) as helper:
                lines = helper.submit(self._add_lines, added, view)
                self._repaint_rasters(scene, view)
                lines.result()
        else:
            self._repaint_rasters(scene, view)
            self._add_lines(added, view)
        self._lines_view = view
        self._lines_marks = lowest
        self._rasters_key = key

    def _repaint_rasters(self, scene: Scene, view: Viewport) -> None:
        if self._rasters.size() != QSize(view.width, view.height):
            self._rasters = QImage(view.width, view.height, QImage.Format.Format_RGB32)
        with QPainter(self._rasters) as painter:
            self._paint_rasters(painter, scene, view, vector=False)

    def _add_lines(self, added: list[Mark], view: Viewport) -> None:
        primitives = [each for mark in added for each in marks.primitives(mark, view, vector=False)]
        if primitives and not self._has_lines:
            self._has_lines = True
            if self._lines.shape != (view.height, view.width):
                self._lines = np.empty((view.height, view.width), np.uint32)
            self._lines.fill(0)
        marks.rasterise(self._lines, primitives, view)

    def _paint_rasters(self, painter: QPainter, scene: Scene, view: Viewport, vector: bool) -> None:
        """Leaves the painter at the layers' opacity."""
        painter.fillRect(QRect(0, 0, view.width, view.height), backdrop(scene.style))
        if not view.is_empty:
            painter.drawImage(*view.covered[:2], self._ground_of(scene, view))
        painter.setOpacity(scene.style.opacity)
        fills = marks.fills(_marks_of(scene), view, vector, scene.style)
        if fills and not view.is_empty:
            marks.paint_fills(painter, fills, view, scene.style)

    def _ground_of(self, scene: Scene, view: Viewport) -> QImage:
        key = _ground_key(scene, view)
        if key != self._ground_key:
            left, top, right, bottom = view.covered
            self._ground_key = None
            self._ground = QImage(right - left, bottom - top, QImage.Format.Format_RGB32)
            with QPainter(self._ground) as painter:
                if key.photo is None:
                    painter.fillRect(self._ground.rect(), QColor(*NO_PHOTO))
                else:
                    pixels = view.photo(key.photo, *key.tone)
                    marks.draw_pixels(painter, 0, 0, pixels, QImage.Format.Format_RGB32)
                painter.setOpacity(key.opacity)
                for shading in key.shadings:
                    marks.paint_shading(painter, shading, view)
            self._ground_key = key
        return self._ground


class _Ground(NamedTuple):
    """All that the photo and the shadings over it depend on."""

    photo: Photo | None
    view: Viewport
    # The photo's brightness and colour.
    tone: tuple[float, float]
    shadings: list[Shading]
    opacity: float


def _ground_key(scene: Scene, view: Viewport) -> _Ground:
    style = scene.style
    shown = _marks_of(scene)
    shadings = [mark for mark in shown if isinstance(mark, Shading)]
    tone = _UNDER_HIGH_CONTRAST if style.contrast else (style.brightness, style.colour)
    opacity = style.opacity if len(scene.layers) == 1 else style.opacity / 2
    return _Ground(
        scene.photo, view, tone if shown else (1, 1), shadings, opacity if shadings else 0
    )


def _marks_of(scene: Scene) -> list[Mark]:
    return [] if scene.style.bare else [mark for layer in scene.layers for mark in layer.marks]


def _as_painted(scene: Scene) -> Scene:
    if not scene.style.contrast:
        return scene
    return replace(scene, style=replace(scene.style, opacity=1, outlines=False))


def _right_of_the_swipe(painter: QPainter, scene: Scene, view: Viewport) -> Scene | None:
    """The scene there, if there is a swipe. The painter is made ready for it."""
    if scene.right_layers is None:
        return None
    at = round(scene.swipe_at(view))
    painter.setOpacity(1)
    painter.setClipRect(QRect(at, 0, view.width - at, view.height), Qt.ClipOperation.IntersectClip)
    return replace(scene, layers=scene.right_layers, right_layers=None)


def paint_on_page(
    painter: QPainter, left: int, top: int, scene: Scene, view: Viewport, vector: bool
) -> None:
    """One of a page's pictures, with what lies over it."""
    painter.save()
    painter.translate(left, top)
    painter.setClipRect(0, 0, view.width, view.height)
    if vector:
        Picture().paint_vectors(painter, scene, view)
    else:
        painter.drawImage(0, 0, Picture().image(scene, view))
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
