"""The panels beside the picture."""

from __future__ import annotations

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


class Docks(QObject):
    """The scores on the right; on the left, a tab for each list that has been asked for."""

    changed = Signal()

    def __init__(self, window: QMainWindow, scores: QWidget, lists: dict[str, QWidget]) -> None:
        super().__init__(window)
        self._window, self._names, self._is_away = window, list(lists), False
        self.tabs = QTabWidget(documentMode=True, tabBarAutoHide=False, usesScrollButtons=False)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for name, widget in lists.items():
            self.tabs.setTabVisible(self.tabs.addTab(widget, name), False)
        self._left, self._right = (
            self._dock("lists", self.tabs, _LEFT),
            self._dock("scores", scores, _RIGHT),
        )
        self._left.hide()
        self.tabs.currentChanged.connect(self.changed)

    def _dock(self, name: str, widget: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(features=QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setObjectName(name)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(widget)
        self._window.addDockWidget(area, dock)
        return dock

    def size_for_first_use(self) -> None:
        self._window.resizeDocks([self._left, self._right], [250, 300], Qt.Orientation.Horizontal)

    def is_open(self, name: str) -> bool:
        return self.tabs.isTabVisible(self._names.index(name))

    def is_up(self, name: str) -> bool:
        return self.is_open(name) and self.tabs.currentIndex() == self._names.index(name)

    def switch(self, name: str, on: bool) -> None:
        index = self._names.index(name)
        self.tabs.setTabVisible(index, on)
        others = [i for i, other in enumerate(self._names) if self.is_open(other)]
        if on or (others and self.tabs.currentIndex() not in others):
            self.tabs.setCurrentIndex(index if on else others[0])
        self.put_away(self._is_away)
        if on and name == "Failures":
            self.widen()

    def widen(self) -> None:
        """Makes room for a table with three columns of numbers."""
        now = self._left.width() if self._window.isVisible() else 0
        width = max(now, self.tabs.fontMetrics().horizontalAdvance("0") * 41)
        self._window.resizeDocks([self._left], [width], Qt.Orientation.Horizontal)

    def put_away(self, away: bool) -> None:
        self._is_away = away
        self._left.setVisible(not away and any(map(self.is_open, self._names)))
        self._right.setVisible(not away)
        self.changed.emit()
