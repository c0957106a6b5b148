"""The pictures in the middle of the window, with linked pan and zoom."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from inspector.core.layers import Point
from inspector.core.view import Region
from inspector.gui.workers.latest_only import LatestOnlyWorker
from inspector.render.picture import BACKDROP, Picture, paint_over
from inspector.render.scene import Scene, scenes
from inspector.render.viewport import Viewport
from inspector.session.state import Session


class Canvas(pg.GraphicsView):
    """pyqtgraph's ViewBox pans and zooms. A worker renders what it has in view."""

    def __init__(self, stage: CanvasGrid) -> None:
        super().__init__(stage, background=None)
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.setCentralItem(self.box)
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 90)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # What is to be shown; and what was last rendered, for which view.
        self._wanted: tuple[Scene, Viewport] | None = None
        self._rendered: tuple[Scene, Viewport, QImage] | None = None
        self.lane = LatestOnlyWorker(self, grace_seconds=math.inf)
        self._stage, self._picture = stage, Picture()
        self._pressed: QPointF | None = None
        self._cursor: QPointF | None = None
        self._is_painting = False
        self.box.sigRangeChangedManually.connect(lambda: stage.show_region(self.region))

    @property
    def region(self) -> Region:
        (left, right), (top, bottom) = self.box.viewRange()
        return left, top, right - left, bottom - top

    def view(self, ratio: float = 1.0) -> Viewport:
        """With the screen's device pixel `ratio` in its pixels; else in Qt's."""
        session = self._stage.session
        size = round(self.width() * ratio), round(self.height() * ratio)
        shape, unit = session.opened.sample.shape, ratio * session.style.size
        view = Viewport.showing(shape, self._stage.region or (0, 0, *shape[::-1]), *size, unit)
        return replace(view, boldness=1.5 if session.style.size > 1 else 1)

    def to_sample(self, position: QPointF) -> Point:
        view = self.view()
        return view.left + position.x() / view.scale, view.top + position.y() / view.scale

    def follow(self) -> None:
        view = self.view()
        self.box.setRange(
            QRectF(view.left, view.top, view.width / view.scale, view.height / view.scale)
        )
        self.box.updateMatrix()
        self.present(self.shown)
        self.viewport().update()

    @property
    def shown(self) -> Scene | None:
        return self._wanted[0] if self._wanted else None

    def present(self, scene: Scene | None) -> None:
        before, view = self._wanted, self.view(self.devicePixelRatioF())
        # When a new sample comes, its region is known a moment before its scene.
        if scene is None or scene.shape != view.shape or not (view.width and view.height):
            self._wanted = self._rendered = None
            self.lane.cancel()
        elif before and before[1] == view and scene.has_picture_of(before[0]):
            self._wanted = scene, view
            if scene != before[0]:
                self.viewport().update()
        else:
            self._wanted = scene, view
            self.lane.submit(
                lambda _: [(scene, view, self._picture.image(scene, view))], self._take
            )

    def _take(self, rendered: tuple[Scene, Viewport, QImage]) -> None:
        self._rendered = rendered
        self.viewport().update()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if hasattr(self, "_stage"):
            self.follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        with QPainter(self.viewport()) as painter:
            painter.scale(1 / ratio, 1 / ratio)
            view = self.view(ratio)
            if self._rendered is None or self._rendered[1] != view:
                painter.fillRect(0, 0, view.width + 1, view.height + 1, BACKDROP)
            if self._rendered is None:
                return
            # Until the new view is rendered, the last one is moved and scaled into its place.
            scene, old, image = self._rendered
            scene = self.shown if self.shown and self.shown.has_picture_of(scene) else scene
            x, y = view.to_device(np.array([[old.left, old.top]]))[0]
            factor = view.scale / old.scale
            painter.drawImage(QRectF(x, y, old.width * factor, old.height * factor), image)
            paint_over(painter, scene, view)
            if self._stage.brush_radius and self._cursor is not None:
                radius = self._stage.brush_radius * view.scale
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for shade, width in ((0, 3), (255, 1.3)):
                    painter.setPen(QPen(QColor(shade, shade, shade), width * ratio))
                    painter.drawEllipse(self._cursor * ratio, radius, radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = event.position() if is_left else None
        self._is_painting = is_left and bool(self._stage.brush_radius)
        if self._is_painting:
            self._stage.brushed.emit(self.to_sample(event.position()))
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        previous, self._cursor = self._cursor, event.position()
        point = self.to_sample(event.position())
        if self._is_painting:
            self._stage.brushed.emit(point)
        elif event.buttons() & Qt.MouseButton.RightButton and previous is not None:
            # The left button may be busy painting, so the right one pans too.
            (x, y), (left, top, width, height) = self.to_sample(previous), self.region
            self._stage.show_region((left + x - point[0], top + y - point[1], width, height))
        else:
            super().mouseMoveEvent(event)
        if self._stage.brush_radius:
            self.viewport().update()
        self._stage.hovered.emit(self, point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_painting:
            self._is_painting = False
            self._stage.brush_lifted.emit()
            return
        super().mouseReleaseEvent(event)
        moved = (event.position() - self._pressed).manhattanLength() if self._pressed else 1e9
        if moved < QApplication.startDragDistance() / 2:
            self._stage.clicked.emit(self, self.to_sample(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = None
        self._stage.hovered.emit(self, None)
        if self._stage.brush_radius:
            self.viewport().update()

    def keyPressEvent(self, event: QEvent) -> None:
        event.ignore()

    def keyReleaseEvent(self, event: QEvent) -> None:
        event.ignore()


class CanvasGrid(QWidget):
    """One, two or four canvases that show the same region."""

    # The canvas, and the point of the sample.
    hovered = Signal(object, object)
    clicked = Signal(object, object)
    brushed = Signal(object)
    brush_lifted = Signal()
    rendered = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # None: the whole sample, whatever the window's size.
        self.region: Region | None = session.view.region
        # In pixels; 0 while the brush is away.
        self.brush_radius = 0.0
        # Shown where the view has no caption of its own.
        self.caption = ""
        self._grid = QGridLayout(self)
        self._grid.setSpacing(2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.canvases: list[Canvas] = []
        self.refresh()
        self.setFocusProxy(self.canvases[0])
        session.results_changed.connect(self.refresh)
        session.style_changed.connect(self.refresh)
        session.region_wanted.connect(self.show_region)

    def refresh(self) -> None:
        session = self.session
        pending = session.is_overdue and session.results.is_stale(session.request)
        style = replace(session.style, pending=pending)
        shown = scenes(session.opened, session.request, session.results, style)
        if len(shown) == 1 and not shown[0].caption:
            shown[0] = replace(shown[0], caption=self.caption)
        while len(self.canvases) < len(shown):
            self._grid.addWidget(canvas := Canvas(self), *divmod(len(self.canvases), 2))
            self.canvases.append(canvas)
            canvas.lane.idle.connect(self.rendered)
        for i, canvas in enumerate(self.canvases):
            canvas.setVisible(i < len(shown))
        self._grid.activate()
        for canvas, scene in zip_longest(self.canvases, shown):
            canvas.present(scene)

    @property
    def is_rendered(self) -> bool:
        return not any(canvas.lane.busy for canvas in self.canvases)

    def show_region(self, region: Region | None) -> None:
        longest = max(self.session.opened.sample.shape)
        # Zooming stops at a few pixels, and at a speck of the sample.
        if region is None or 2 <= max(region[2:]) <= 20 * longest + 4000:
            self.region = region
        for canvas in self.canvases:
            canvas.follow()

    def zoom_to(self, scale: float) -> None:
        """So many of the screen's pixels for each of the sample's, about the centre."""
        canvas = self.canvases[0]
        (left, top, across, down), view = canvas.region, canvas.view(canvas.devicePixelRatioF())
        width, height = view.width / scale, view.height / scale
        self.show_region((left + (across - width) / 2, top + (down - height) / 2, width, height))

    def zoom_by(self, factor: float) -> None:
        self.zoom_to(factor * self.canvases[0].view(self.devicePixelRatioF()).scale)

    def visible_region(self) -> Region | None:
        """The part of the sample that is in view; None if that is all of it, or none."""
        left, top, across, down = self.canvases[0].region
        height, width = self.session.opened.sample.shape
        x, y = max(left, 0), max(top, 0)
        region = x, y, min(left + across, width) - x, min(top + down, height) - y
        return None if self.region is None or min(region[2:]) < 1 else region


def region_around(place: Point, reach: float) -> Region:
    """A place with enough of its surroundings to judge it by."""
    half = max(70.0, 1.15 * reach + 45)
    return place[0] - half, place[1] - half, 2 * half, 2 * half
