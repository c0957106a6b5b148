"""The canvases in the middle of the window, which all show the same region."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import zip_longest

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.core.view import Region
from inspector.files import demo
from inspector.gui.canvas.canvas import Canvas
from inspector.gui.workers.latest_only import WorkerPool
from inspector.rendering.scene import Scene, columns_for, scenes
from inspector.session.events import Event
from inspector.session.session import Session


class CanvasGrid(QWidget):
    # A canvas, and the point of the sample.
    hovered = Signal(object, object)

    def __init__(self, session: Session, pool: WorkerPool) -> None:
        super().__init__()
        self._session = session
        self._pool = pool
        self.rendered = Event()
        # Shown where the view has no caption of its own.
        self._lesson = ""
        self._grid = QGridLayout(self)
        self._grid.setSpacing(2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.canvases: list[Canvas] = []
        self._in_use = 0
        self._show_scenes()
        self.setFocusProxy(self.canvases[0])
        session.sample_changed.connect(self._find_lesson)
        session.results_begun.connect(self._prepare_scenes)
        session.results_changed.connect(self._show_scenes)
        session.style_changed.connect(self._show_scenes)
        session.region_changed.connect(self._follow_region)
        session.request_changed.connect(self._follow_brush)
        session.tools.changed.connect(self._follow_brush)

    def _find_lesson(self) -> None:
        self._lesson = ""
        if self._session.is_demo:
            lesson = demo.lessons()[self._session.view.sample]
            self._lesson = f"{lesson}\nA synthetic scene."

    def _scenes(self) -> list[Scene]:
        session = self._session
        is_pending = session.is_overdue and session.results.is_stale(session.request)
        is_light = QGuiApplication.palette().window().color().lightness() > 128
        style = replace(
            session.style, pending=is_pending, is_light=is_light and not session.style.is_talk
        )
        return scenes(session.opened, session.request, session.results, style)

    def _prepare_scenes(self) -> None:
        # With several pictures the other core is busy enough.
        if self._in_use == 1 and len(ahead := self._scenes()) == 1:
            self.canvases[0].prepare(ahead[0])

    def _show_scenes(self) -> None:
        session = self._session
        shown = self._scenes()
        if len(shown) == 1 and not (shown[0].caption or session.request.is_review):
            hint = " D shows the next." if self._lesson and not session.style.is_talk else ""
            shown[0] = replace(shown[0], caption=self._lesson + hint)
        if len(shown) != self._in_use:
            self._arrange(len(shown))
        for canvas, scene in zip_longest(self.canvases, shown):
            is_rearranged = (
                scene and canvas.shown and scene.style.is_talk != canvas.shown.style.is_talk
            )
            canvas.present(scene)
            if is_rearranged:
                canvas.follow()

    def _arrange(self, count: int) -> None:
        self._in_use = count
        while len(self.canvases) < count:
            worker = self._pool.create("picture", grace_seconds=math.inf)
            worker.finished.connect(self.rendered.emit)
            canvas = Canvas(self, self._session, worker)
            canvas.hovered.connect(self.hovered)
            self.canvases.append(canvas)
        for i, canvas in enumerate(self.canvases):
            self._grid.removeWidget(canvas)
            if i < count:
                self._grid.addWidget(canvas, *divmod(i, columns_for(count)))
            canvas.setVisible(i < count)
        self._grid.activate()
        self._follow_brush()

    def _follow_region(self) -> None:
        for canvas in self.canvases:
            canvas.follow()

    def _follow_brush(self) -> None:
        tools = self._session.tools
        radius = tools.width / 2 if tools.is_ready and tools.tool == "brush" else 0
        for canvas in self.canvases:
            canvas.brush_radius = radius
        self.setCursor(Qt.CursorShape.CrossCursor if tools.is_ready else Qt.CursorShape.ArrowCursor)

    @property
    def is_rendered(self) -> bool:
        return not any(canvas.worker.busy for canvas in self.canvases)

    def zoom_to(self, scale: float) -> None:
        """So many of the screen's pixels for each of the sample's, about the centre."""
        canvas = self.canvases[0]
        left, top, across, down = canvas.region
        view = canvas.view(canvas.devicePixelRatioF())
        width, height = (view.width - view.reserved) / scale, view.height / scale
        corner = left + (across - width) / 2, top + (down - height) / 2
        self._session.show_region((*corner, width, height))

    def zoom_by(self, factor: float) -> None:
        self.zoom_to(factor * self.canvases[0].view(self.devicePixelRatioF()).scale)

    def visible_region(self) -> Region | None:
        """The part of the sample that is in view; None if that is all of it, or none."""
        left, top, across, down = self.canvases[0].region
        height, width = self._session.opened.sample.shape
        x, y = max(left, 0), max(top, 0)
        region = x, y, min(left + across, width) - x, min(top + down, height) - y
        return None if self._session.region is None or min(region[2:]) < 1 else region
