"""The panels beside the picture."""

from __future__ import annotations

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

# In pixels, and for a table with three columns of numbers, in digits.
_LISTS_WIDTH = 250
_SCORES_WIDTH = 300
_WIDE_TABLE_DIGITS = 46


class Docks(QObject):
    """The scores on the right; on the left, a tab for each list that has been asked for."""

    changed = Signal()

    def __init__(self, window: QMainWindow, scores: QWidget, titles: dict[QWidget, str]) -> None:
        super().__init__(window)
        self._window = window
        self._panels = list(titles)
        self._is_away = False
        self._has_scores = True
        self.tabs = QTabWidget(documentMode=True, tabBarAutoHide=False, usesScrollButtons=False)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for panel, title in titles.items():
            self.tabs.setTabVisible(self.tabs.addTab(panel, title), False)
        self._left = self._dock("lists", self.tabs, Qt.DockWidgetArea.LeftDockWidgetArea)
        self._right = self._dock("scores", scores, Qt.DockWidgetArea.RightDockWidgetArea)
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
        widths = [_LISTS_WIDTH, _SCORES_WIDTH]
        self._window.resizeDocks([self._left, self._right], widths, Qt.Orientation.Horizontal)

    def is_open(self, panel: QWidget) -> bool:
        return self.tabs.isTabVisible(self.tabs.indexOf(panel))

    def is_in_front(self, panel: QWidget) -> bool:
        return self.is_open(panel) and self.tabs.currentWidget() is panel

    def switch(self, panel: QWidget, on: bool) -> None:
        self.tabs.setTabVisible(self.tabs.indexOf(panel), on)
        open_panels = list(filter(self.is_open, self._panels))
        if on:
            self.tabs.setCurrentWidget(panel)
        elif open_panels and self.tabs.currentWidget() not in open_panels:
            self.tabs.setCurrentWidget(open_panels[0])
        self.put_away(self._is_away)

    def widen(self) -> None:
        """Makes room for a table with three columns of numbers."""
        now = self._left.width() if self._window.isVisible() else 0
        width = max(now, self.tabs.fontMetrics().horizontalAdvance("0") * _WIDE_TABLE_DIGITS)
        self._window.resizeDocks([self._left], [width], Qt.Orientation.Horizontal)

    def show_scores(self, on: bool) -> None:
        self._has_scores = on
        self.put_away(self._is_away)

    def put_away(self, away: bool) -> None:
        self._is_away = away
        self._left.setVisible(not away and any(map(self.is_open, self._panels)))
        self._right.setVisible(self._has_scores and not away)
        self.changed.emit()
