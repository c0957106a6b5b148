"""The main window, which is what `inspector.view` returns."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QMainWindow
from shiboken6 import isValid

from inspector.core.errors import InputError
from inspector.core.view import View
from inspector.evaluation.result import Result
from inspector.files import demo
from inspector.files.opened_sample import OpenedSample
from inspector.gui.shell.exports import Exports
from inspector.gui.shell.menus import Menus
from inspector.gui.shell.opening import Opening
from inspector.gui.shell.parts import Parts
from inspector.gui.shell.preferences import Preferences
from inspector.gui.widgets.basic import single_shot
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.workers.latest_only import WorkerPool
from inspector.gui.workers.live import LiveResults
from inspector.session.session import Session

_SAVE_POSITION_MS = 800
# How often the review file is looked at, for the work of other windows.
_REFRESH_MS = 400
# A card that has grown asks for room, then its panel does, and then the window.
_LAYOUT_ROUNDS = 3


class Window(QMainWindow):
    """The inspector's window. Once closed it keeps its `scores` and `summary`, and nothing else.

    Attributes
    ----------
    settled : Signal
        Every card and layer is up to date, and painted.
    closed : Signal
        The window has closed.
    """

    settled = Signal()
    closed = Signal()

    def __init__(self, opened: OpenedSample, view: View, review: Path | None = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(demo.RESOURCES / "icon.svg")))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._last_scores: Callable[[], Result] | None = None
        self._is_signal_pending = False
        self._closes_after_export = False

        self._pool = WorkerPool(self)
        session = self.session = Session(opened, view, self._pool, Preferences(self))
        self._live = LiveResults(session, self._pool)
        self.parts = Parts(self, session, self._pool)
        self.opening = Opening(self, session)
        self.exports = Exports(session, self.parts.grid, self._pool.create("export"))
        self.menus = Menus(self, session, self.parts, self.opening, self.exports)
        self.parts.restore_layout()

        save_soon = single_shot(self, _SAVE_POSITION_MS, session.store.save_position)
        session.request_changed.connect(save_soon.start)
        refresher = QTimer(self, interval=_REFRESH_MS)
        refresher.timeout.connect(self._follow_the_disk)
        refresher.start()
        session.sample_changed.connect(self._show_title)
        session.settled.connect(self._request_settled_signal)
        self.parts.grid.rendered.connect(self._live.note_drawn)
        self.parts.grid.rendered.connect(self._announce_settled)
        self.exports.worker.finished.connect(self._follow_export)
        session.begin(review)
        self.parts.grid.setFocus()

    def __del__(self) -> None:
        """The garbage collector may run while Qt holds a lock that the destructor needs."""
        if isValid(self):
            self.deleteLater()

    def _follow_the_disk(self) -> None:
        if not self.session.is_closed:
            self.session.store.refresh()
            self.session.watch.check()

    def set(self, **options: Any) -> None:
        """Change settings as if their controls were moved. Options of the files open them again.

        Parameters
        ----------
        **options
            Any setting or file option of `inspector.evaluate`.
        """
        if self.session.is_closed:
            raise InputError("The window is closed.")
        self.session.set_options(**options)

    def wait(self) -> None:
        """Run Qt's events until the window has settled."""
        while not (self.session.is_closed or self._is_settled):
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    @property
    def scores(self) -> Result:
        """The shown sample's scores, as from `evaluate`. It waits rather than give old ones."""
        self.wait()
        if self._last_scores:
            return self._last_scores()
        return self.session.request.result(self.session.opened.encoding)

    @property
    def summary(self) -> Result | None:
        """The whole data set's scores, once every sample is scored at the current settings."""
        scores = self.session.set_scores
        return scores.summary if scores.is_complete else None

    @property
    def _is_settled(self) -> bool:
        return self.session.is_settled and self.parts.grid.is_rendered

    def _request_settled_signal(self) -> None:
        self._is_signal_pending = True
        self._announce_settled()

    def _announce_settled(self) -> None:
        if not self._is_settled:
            return
        self._live.end_throttle()
        for _ in range(_LAYOUT_ROUNDS):
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        QCoreApplication.sendPostedEvents(self, QEvent.Type.UpdateRequest)
        if self._is_signal_pending:
            self._is_signal_pending = False
            self.settled.emit()

    def _show_title(self) -> None:
        name = self.session.view.sample
        root = self.session.opened.data.truth_root
        if self.session.is_demo:
            name += " (synthetic demo)"
        elif root is not None:
            name += f" in {root.parent.name}/{root.name}"
        self.setWindowTitle(f"{name} – Segmentation inspector")

    @called_by_qt
    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_V and not event.isAutoRepeat() and not self.session.is_closed:
            self.session.set_style(bare=False)
            self.menus.actions.refresh()

    @called_by_qt
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    @called_by_qt
    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.menus.actions.run(lambda: self.opening.drop(paths))

    def _follow_export(self) -> None:
        closes = self._closes_after_export
        self._closes_after_export = False
        if closes and not self.parts.banner.is_error:
            self.close()

    @called_by_qt
    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.is_closed:
            return
        if self.exports.worker.busy and not self._closes_after_export:
            self._closes_after_export = True
            self.session.noticed.emit(
                "The window closes when the export is written. Close again to drop it."
            )
            event.ignore()
            return
        self.parts.save_layout()
        self.hide()
        self._pool.close()
        self._let_go()
        self.closed.emit()

    def _let_go(self) -> None:
        """The data goes at once. The widgets go when Qt can, as one may be closing the window."""
        for timer in self.findChildren(QTimer):
            timer.stop()
        self._last_scores = cache(self.session.close())
        for canvas in self.parts.grid.canvases:
            canvas.release()
        self.opening.close_dialog()
        for child in self.findChildren(QObject, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if child is not self.layout():
                child.deleteLater()
