"""The widgets of the window, and where they lie. A new panel is added here."""

from __future__ import annotations

from contextlib import suppress

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget, QToolBar, QWidget

from inspector.gui.canvas.grid import CanvasGrid
from inspector.gui.canvas.tool_bar import ToolBar
from inspector.gui.panels.banner import Banner
from inspector.gui.panels.cards import CardsPanel
from inspector.gui.panels.display import DisplayPanel
from inspector.gui.panels.failures import FailuresPanel
from inspector.gui.panels.models import ModelPicker
from inspector.gui.panels.overview import OverviewPanel
from inspector.gui.panels.review import ReviewPanel
from inspector.gui.panels.samples import SamplesPanel
from inspector.gui.panels.settings import MoreSettings
from inspector.gui.panels.sliders import Sliders
from inspector.gui.panels.status import Status
from inspector.gui.panels.toast import Toast
from inspector.gui.panels.views import ViewsPanel
from inspector.gui.shell.docks import Docks
from inspector.gui.shell.preferences import Preferences
from inspector.gui.widgets.basic import column
from inspector.gui.workers.latest_only import WorkerPool
from inspector.session.session import Session
from inspector.session.state import Workspace

# In a talk, lines and text grow by the screen's height over this, and by this much at least.
_TALK_HEIGHT = 520
_LEAST_TALK_SIZE = 1.4
_FIRST_SIZE = QSize(1560, 960)
_LEAST_MIDDLE = QSize(480, 300)
_TITLE_BAR = QSize(0, 32)


class Parts:
    def __init__(self, window: QMainWindow, session: Session, pool: WorkerPool) -> None:
        self._window = window
        self._session = session
        self.is_presenting = False
        self.banner = Banner(session, session.previews)
        self.grid = CanvasGrid(session, pool)
        self.tool_bar = ToolBar(session, self.grid.setFocus)
        self.sliders = Sliders(session, self.grid.setFocus)
        self.status = Status(session)
        self.tool_bar.hinted.connect(self.status.hint.setText)
        self.model_picker = ModelPicker(session)
        self.cards = CardsPanel(session)
        self.settings = MoreSettings(session, self.grid.setFocus)
        self.display = DisplayPanel(session)
        self.samples = SamplesPanel(session)
        self.failures = FailuresPanel(session)
        self.review = ReviewPanel(session)
        self.views = ViewsPanel(session, self.grid)

        picture = QWidget()
        picture.setLayout(column(self.tool_bar, (self.grid, 1), self.sliders, spacing=0))
        self.overview = OverviewPanel(session)
        self._pages = QStackedWidget()
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._pages.setMinimumSize(_LEAST_MIDDLE)
        self._pages.addWidget(picture)
        self._pages.addWidget(self.overview)
        self.toast = Toast(session, self._pages)
        middle = QWidget()
        middle.setLayout(column(self.banner, (self._pages, 1), spacing=0))
        window.setCentralWidget(middle)
        window.setStatusBar(self.status)
        scores = QWidget()
        scores.setLayout(column(self.model_picker, (self.cards, 1), self.settings, spacing=0))
        lists: dict[QWidget, str] = {
            self.samples: "Samples",
            self.failures: "Failures",
            self.review: "Review",
            self.views: "Views",
        }
        self.docks = Docks(window, scores, lists)

        self.grid.hovered.connect(self.status.describe)
        session.data_changed.connect(self._follow_data)
        session.workspace_changed.connect(self._follow_workspace)
        session.review_opened.connect(self._show_review)

    @property
    def is_reviewing(self) -> bool:
        return self._session.workspace is Workspace.REVIEW

    def _follow_data(self) -> None:
        data = self._session.opened.data
        if self._session.workspace is Workspace.OVERVIEW and not data.models:
            self._session.set_workspace(Workspace.INSPECT)
        if not self.is_reviewing or data.total == 1:
            self.docks.switch(self.samples, data.total > 1 or bool(data.problems))
        if len(data.models) > 1:
            self.docks.widen()

    def _follow_workspace(self) -> None:
        self.docks.switch(self.review, self.is_reviewing)
        if self.is_reviewing:
            self.docks.switch(self.failures, False)
        self.docks.show_scores(not self.is_reviewing)
        self.sliders.setVisible(not self.is_reviewing)
        is_overview = self._session.workspace is Workspace.OVERVIEW
        self._pages.setCurrentIndex(int(is_overview))
        self.docks.put_away(is_overview)
        (self.overview.grid if is_overview else self.grid).setFocus()
        if self.is_reviewing:
            self.docks.widen()

    def _show_review(self) -> None:
        if self._session.views.all:
            self.docks.switch(self.views, True)
        self._follow_workspace()

    def show_failures(self, on: bool) -> None:
        self._session.overview.stop_walking()
        if on:
            self._session.set_workspace(Workspace.INSPECT)
        self.docks.switch(self.failures, on)
        if on:
            self.docks.widen()
        else:
            self._session.clear_ring()

    def step_place(self, by: int) -> None:
        if self.is_reviewing:
            self.docks.switch(self.review, True)
            self._session.queue.step(by)
        elif self._session.overview.current is not None:
            self._session.overview.step(by)
        else:
            self.show_failures(True)
            self._session.failures.step(by)

    def mend(self) -> None:
        """The failure that is picked, or the one that the Overview has led to."""
        walked = self._session.overview.current
        if walked and not walked.cell and walked.sample == self._session.view.sample:
            self._session.failures.mend_at(walked.place)
        else:
            self._session.failures.mend()

    def turn_page(self, by: int) -> None:
        views = self._session.views
        is_at_views = self.is_presenting or self.docks.is_in_front(self.views)
        if views.tour or (views.all and is_at_views):
            self.sliders.play_button.setChecked(False)
            self.grid.setFocus()
            views.step(by)
        else:
            self.samples.step(by)

    def save_view(self) -> None:
        self.views.save()
        self.docks.switch(self.views, True)

    def present(self, on: bool) -> None:
        if on == self.is_presenting:
            return
        window = self._window
        if on:
            self._session.set_workspace(Workspace.INSPECT)
            self.save_layout()
            self.banner.hide()
            views = self._session.views
            if views.all and views.position is None and self.docks.is_in_front(self.views):
                views.go(0)
        self.is_presenting = on
        for widget in (window.menuBar(), *window.findChildren(QToolBar), self.status):
            widget.setVisible(not on)
        self.docks.put_away(on)
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)
        size = max(_LEAST_TALK_SIZE, window.screen().size().height() / _TALK_HEIGHT) if on else 1.0
        self.sliders.enlarge(size)
        self._session.set_style(scores=on, is_talk=on, size=size)
        self.grid.setFocus()

    def escape(self) -> None:
        """Steps back by one: from a text box, the talk, the tour, what is picked, the brush."""
        session = self._session
        if not self.grid.isAncestorOf(self._window.focusWidget()):
            self.grid.setFocus()
        elif self.is_presenting:
            self.present(False)
        elif session.views.tour:
            session.views.end_tour()
        elif session.style.sketch:
            session.tools.drop_sketch()
        elif session.tools.tool and self.is_reviewing:
            session.tools.choose(None)
        elif session.has_picks:
            session.clear_picks()
        else:
            session.tools.choose(None)
            self.banner.hide()

    def restore_layout(self) -> None:
        window = self._window
        saved = Preferences()
        window.resize((window.screen().availableSize() - _TITLE_BAR).boundedTo(_FIRST_SIZE))
        self.docks.size_for_first_use()
        if saved.contains("geometry"):
            with suppress(TypeError, ValueError, OverflowError):  # The file may be damaged.
                window.restoreGeometry(saved.value("geometry"))
                window.restoreState(saved.value("state"))
                self.display.sliders["opacity"].setValue(int(saved.get("opacity", "90")))

    def save_layout(self) -> None:
        if not self.is_presenting:
            saved = Preferences()
            saved.setValue("geometry", self._window.saveGeometry())
            saved.setValue("state", self._window.saveState())
            saved.setValue("opacity", self.display.sliders["opacity"].value())
