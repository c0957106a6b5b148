"""One picture, with pan and zoom."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from inspector.core.layers import Point
from inspector.core.progress import Checkpoint
from inspector.core.view import Region
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.workers.latest_only import LatestOnlyWorker
from inspector.rendering.picture import Picture, backdrop, paint_over
from inspector.rendering.scene import Scene, viewport_for
from inspector.rendering.viewport import Viewport
from inspector.session.session import Session

_SWIPE_REACH = 40  # px
# Where a new view takes longer to render, the old picture is moved into its place meanwhile.
_ONE_FRAME_SECONDS = 0.016


class Canvas(pg.GraphicsView):
    """pyqtgraph's ViewBox pans and zooms. A worker renders what it has in view."""

    # The canvas, and the point of the sample; None when the mouse leaves.
    hovered = Signal(object, object)

    def __init__(self, parent: QWidget, session: Session, worker: LatestOnlyWorker) -> None:
        super().__init__(parent, background=None)
        self.box = pg.ViewBox(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.setCentralItem(self.box)
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 90)
        # So that a grid of them shares its room out evenly.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        # What is to be shown; and what was last rendered, for which view.
        self._wanted: tuple[Scene, Viewport] | None = None
        self._rendered: tuple[Scene, Viewport, QImage] | None = None
        self.worker = worker
        self._session = session
        self._picture = Picture()
        # In pixels; 0 while the brush is away.
        self.brush_radius = 0.0
        self._pressed: QPointF | None = None
        self._cursor: QPointF | None = None
        self._is_painting = False
        self._is_swiping = False
        self.box.sigRangeChangedManually.connect(lambda: session.show_region(self.region))

    @property
    def region(self) -> Region:
        (left, right), (top, bottom) = self.box.viewRange()
        view = self.view()
        return left, top, (right - left) * (1 - view.reserved / max(1, view.width)), bottom - top

    def view(self, ratio: float = 1.0, scene: Scene | None = None) -> Viewport:
        """With the screen's device pixel `ratio` in its pixels; else in Qt's."""
        session = self._session
        size = round(self.width() * ratio), round(self.height() * ratio)
        scene = scene or self.shown
        style = scene.style if scene else session.style
        shape = session.opened.sample.shape
        return viewport_for(shape, style, session.region, *size, ratio * session.style.size)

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
        if self.worker.last_seconds > _ONE_FRAME_SECONDS:
            self.viewport().update()

    @property
    def shown(self) -> Scene | None:
        return self._wanted[0] if self._wanted else None

    def present(self, scene: Scene | None) -> None:
        before = self._wanted
        view = self.view(self.devicePixelRatioF(), scene)
        # When a new sample comes, its region is known a moment before its scene.
        if scene is None or scene.shape != view.shape or not (view.width and view.height):
            self._wanted = self._rendered = None
            self.worker.cancel()
        elif before and before[1] == view and scene.has_picture_of(before[0]):
            self._wanted = scene, view
            if scene != before[0]:
                self.viewport().update()
        else:
            self._wanted = scene, view
            self.worker.submit(
                lambda _: [(scene, view, self._picture.image(scene, view))], self._take
            )

    def prepare(self, scene: Scene) -> None:
        """Starts on a scene that is about to get its last layers."""
        if self._wanted and not self.worker.has_waiting:
            view = self._wanted[1]

            def begin(_: Checkpoint) -> tuple[()]:
                self._picture.begin(scene, view)
                return ()

            self.worker.submit(begin, self._take)

    def release(self) -> None:
        self._wanted = self._rendered = None
        self._picture = Picture()

    def _take(self, rendered: tuple[Scene, Viewport, QImage]) -> None:
        self._rendered = rendered
        self.viewport().update()
        if self._cursor is not None:
            # A key may have changed what lies under the resting mouse.
            self.hovered.emit(self, self.to_sample(self._cursor))

    @called_by_qt
    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if hasattr(self, "_session"):
            self.follow()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        with QPainter(self.viewport()) as painter:
            painter.scale(1 / ratio, 1 / ratio)
            view = self.view(ratio)
            if self._rendered is None or self._rendered[1] != view:
                painter.fillRect(
                    0, 0, view.width + 1, view.height + 1, backdrop(self._session.style)
                )
            if self._rendered is None:
                return
            # Until the new view is rendered, the last one is moved and scaled into its place.
            scene, old, image = self._rendered
            scene = self.shown if self.shown and self.shown.has_picture_of(scene) else scene
            x, y = view.to_device(np.array([[old.left, old.top]]))[0]
            factor = view.scale / old.scale
            painter.drawImage(QRectF(x, y, old.width * factor, old.height * factor), image)
            paint_over(painter, scene, view)
            if self.brush_radius and self._cursor is not None:
                radius = self.brush_radius * view.scale
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for shade, width in ((0, 3), (255, 1.3)):
                    painter.setPen(QPen(QColor(shade, shade, shade), width * ratio))
                    painter.drawEllipse(self._cursor * ratio, radius, radius)

    @called_by_qt
    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_left = event.button() == Qt.MouseButton.LeftButton
        if not is_left and (self._is_painting or self._is_swiping):
            return
        self._pressed = event.position() if is_left else None
        self._is_painting = is_left and self._session.tools.is_ready
        self._is_swiping = is_left and not self._is_painting and self._is_on_the_swipe(event)
        if self._is_painting:
            self._session.tools.press(self.to_sample(event.position()))
        elif not self._is_swiping:
            super().mousePressEvent(event)

    def _is_on_the_swipe(self, event: QMouseEvent) -> bool:
        scene = self.shown
        if scene is None or scene.right_layers is None:
            return False
        return abs(event.position().x() - scene.swipe_at(self.view())) < _SWIPE_REACH

    @called_by_qt
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._session.style.sketch:
            self._session.tools.finish_sketch()
        else:
            self.mousePressEvent(event)

    @called_by_qt
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        previous = self._cursor
        self._cursor = event.position()
        point = self.to_sample(event.position())
        if self._is_painting:
            self._session.tools.drag(point)
        elif self._is_swiping:
            self._session.set_style(swipe=point[0])
        elif event.buttons() & Qt.MouseButton.RightButton and previous is not None:
            # The left button may be busy painting, so the right one pans too.
            x, y = self.to_sample(previous)
            left, top, width, height = self.region
            self._session.show_region((left + x - point[0], top + y - point[1], width, height))
        else:
            super().mouseMoveEvent(event)
        if self.brush_radius:
            self.viewport().update()
        self.hovered.emit(self, point)

    @called_by_qt
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_painting or self._is_swiping:
            if event.button() == Qt.MouseButton.LeftButton:
                self._is_painting = self._is_swiping = False
                self._session.tools.lift()
            return
        super().mouseReleaseEvent(event)
        if self._pressed is None or self.shown is None:
            return
        if (
            event.position() - self._pressed
        ).manhattanLength() < QApplication.startDragDistance() / 2:
            self._session.picking.click(self.to_sample(event.position()), self.shown.keys)

    @called_by_qt
    def leaveEvent(self, event: QEvent) -> None:
        self._cursor = None
        self.hovered.emit(self, None)
        if self.brush_radius:
            self.viewport().update()

    @called_by_qt
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._session.tools.finish_sketch()
        event.ignore()

    @called_by_qt
    def keyReleaseEvent(self, event: QEvent) -> None:
        event.ignore()
