"""The main window: it lays out the parts, and is what `inspector.view` returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from inspector.core.errors import InputError
from inspector.core.layers import Choice
from inspector.core.view import View
from inspector.evaluation.summary import Result
from inspector.files import demo
from inspector.files.inputs import split_options
from inspector.files.opened_sample import OpenedSample, open_set
from inspector.gui.canvas.brush_bar import Brush
from inspector.gui.canvas.canvas import CanvasGrid
from inspector.gui.canvas.picking import Picking
from inspector.gui.panels.cards import Cards
from inspector.gui.panels.controls import MoreSettings, Sliders
from inspector.gui.panels.failures import Failures
from inspector.gui.panels.messages import Banner, Status
from inspector.gui.panels.review import ReviewQueue
from inspector.gui.panels.samples import Samples
from inspector.gui.panels.views import Views
from inspector.gui.shell.actions import Actions
from inspector.gui.shell.docks import Docks
from inspector.gui.shell.exports import Exports
from inspector.gui.shell.preferences import preferences
from inspector.gui.shell.sources import Sources
from inspector.gui.widgets.basic import column
from inspector.gui.workers.latest_only import LatestOnlyWorker
from inspector.review.file import read_review
from inspector.scores import SCORES
from inspector.session.review_store import ReviewStore
from inspector.session.set_scores import SetScores
from inspector.session.state import Session


class Window(QMainWindow):
    # Every score card and layer is up to date, and painted.
    settled = Signal()
    closed = Signal()

    def __init__(self, opened: OpenedSample, view: View, review: Path | None = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(demo.RESOURCES / "icon.svg")))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.is_presenting = self._is_closed = self._owes_settled = False
        self._closes_after_export = False
        self._notices: tuple[str, ...] = ()
        optional = str(preferences().value("more_scores", "")).split()
        session = self.session = Session(self, opened, view, tuple(optional))
        self.banner, self.stage, self.status = Banner(), CanvasGrid(session), Status(session)
        session.failed.connect(self.banner.say)
        session.remarked.connect(self.banner.remark)
        self.notebook, self.set_scores = ReviewStore(session), SetScores(session)
        self.sources, self.picking = (
            Sources(self, session, self.notebook),
            Picking(session, self.stage),
        )
        self.exports = Exports(session, self.stage, self.set_scores, self.notebook)
        self.brush = Brush(session, self.stage, self.notebook)
        self.sliders = Sliders(session, self.stage.setFocus)
        self.cards, self.settings = Cards(session), MoreSettings(session, self.stage.setFocus)
        self.samples, self.failures = Samples(session, self.set_scores), Failures(session)
        self.review, self.views = (
            ReviewQueue(session, self.notebook),
            Views(session, self.stage, self.notebook),
        )

        middle, right = QWidget(), QWidget()
        middle.setLayout(column(self.banner, self.brush, (self.stage, 1), self.sliders, spacing=0))
        right.setLayout(column((self.cards, 1), self.settings, spacing=0))
        self.setCentralWidget(middle)
        self.setStatusBar(self.status)
        lists = {
            "Samples": self.samples,
            "Failures": self.failures,
            "Review": self.review,
            "Views": self.views,
        }
        self.docks = Docks(self, right, lists)
        self.menus = Actions(self)
        self._restore_layout()

        self.stage.hovered.connect(self.status.describe)
        self.set_scores.reread.connect(self.banner.say)
        self.sources.review_opened.connect(self._show_review)
        self.exports.lane.idle.connect(self._follow_export)
        self.docks.changed.connect(self._follow_docks)
        session.data_changed.connect(self._follow_data)
        session.sample_changed.connect(self._follow_sample)
        session.request_changed.connect(self.menus.refresh)
        session.settled.connect(self._owe_settled)
        self.stage.rendered.connect(self._announce_settled)
        session.begin()
        if review is not None:
            self.sources.resume(review)
        self.stage.setFocus()

    def set(self, **options: Any) -> None:
        """Changes settings as if their controls were moved. Options of the files reopen them."""
        inputs, settings = split_options(options)
        session = self.session
        if not inputs:
            session.set(**settings)
            return
        view = replace(
            session.view, settings=session.view.settings.changed(**settings), edits=(), region=None
        )
        # At once, so that a bad file is the caller's error and no later score is of the old one.
        opened = open_set(replace(session.opened.data.inputs, **inputs), view.settings, view.sample)
        session.navigator.cancel()
        session.set_sample(opened, view)

    def wait(self) -> None:
        """Returns once the window has settled."""
        while not (self._is_closed or (self.session.is_settled and self.stage.is_rendered)):
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    @property
    def scores(self) -> Result:
        """The shown sample's scores, as from `evaluate`. It waits rather than give old ones."""
        self.wait()
        return self.session.request.result(self.session.opened.encoding)

    @property
    def summary(self) -> Result | None:
        """The whole data set's scores, once every sample is scored at the current settings."""
        return self.set_scores.summary if self.set_scores.is_complete else None

    def guarded(self, action: Callable[[], object]) -> None:
        try:
            action()
        except InputError as error:
            self.banner.say(error)

    def _owe_settled(self) -> None:
        self._owes_settled = True
        self._announce_settled()

    def _announce_settled(self) -> None:
        if self.session.is_settled and self.stage.is_rendered:
            self.session.end_throttle()
            # A card that has grown asks for room, and then its panel does.
            for _ in range(3):
                QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            QCoreApplication.sendPostedEvents(self, QEvent.Type.UpdateRequest)
            owed, self._owes_settled = self._owes_settled, False
            if owed:
                self.settled.emit()

    def _follow_data(self) -> None:
        data = self.session.opened.data
        if not self.docks.is_up("Review") or data.total == 1:
            self.docks.switch("Samples", data.total > 1 or bool(data.problems))
        for name in ("Flip", "Side by side", "Changes"):
            self.menus.show_in_toolbar(name, "compare" in data.sides)
        if "compare" in data.sides:
            self.docks.widen()
        self.banner.hide()
        self._notices = ()

    def _follow_sample(self) -> None:
        opened, is_demo = self.session.opened, self.sources.is_demo
        self.setWindowTitle(
            f"{opened.entry.name}{' (synthetic demo)' * is_demo} – Segmentation inspector"
        )
        self.stage.caption = (
            f"{demo.lessons()[opened.entry.name]}\nA synthetic scene. D shows the next."
            if is_demo
            else ""
        )
        if not self.docks.is_up("Review"):
            self.session.set_style(ring=None)
        # A notice that was dismissed does not come back with every sample.
        if opened.notices != self._notices or self.banner.is_error:
            self._notices = opened.notices
            self.banner.say("\n".join(opened.notices))

    def _follow_docks(self) -> None:
        if self.brush.is_reviewing != self.docks.is_up("Review"):
            self.brush.set_reviewing(self.docks.is_up("Review"))
        self.menus.refresh()

    def _show_review(self) -> None:
        review = self.notebook.review
        if review.views:
            self.docks.switch("Views", True)
        if review.verdicts or review.label_edits or not review.views:
            self.docks.switch("Review", True)

    def want_score(self, key: str, wanted: bool) -> None:
        session = self.session
        session.optional = tuple(k for k in session.optional if k != key) + (key,) * wanted
        preferences().setValue("more_scores", " ".join(session.optional))
        session.change(
            layers=tuple(k for k in session.view.layers if wanted or k != key), explained=None
        )

    def explain(self, on: bool) -> None:
        """The formula of the layer that was switched on last."""
        key = next((key for key in reversed(self.session.view.layers) if key in SCORES), "pixels")
        self.session.change(explained=key if on else None)

    def step_place(self, by: int) -> None:
        if self.docks.is_up("Review"):
            self.review.step(by)
        else:
            self.docks.switch("Failures", True)
            self.failures.step(by)

    def turn_page(self, by: int) -> None:
        has_views = self.views.tour or (
            self.views.views and (self.is_presenting or self.docks.is_up("Views"))
        )
        (self.views if has_views else self.samples).step(by)

    def save_view(self) -> None:
        self.views.save()
        self.docks.switch("Views", True)

    def start_tour(self) -> None:
        self.sources.open_demo(lambda: self.views.start_tour(read_review(demo.TOUR).views))

    def present(self, on: bool) -> None:
        if on == self.is_presenting:
            return
        self.is_presenting = on
        if on:
            self._save_layout()
            self.banner.hide()
        for widget in (self.menuBar(), self.menus.toolbar, self.status):
            widget.setVisible(not on)
        self.docks.put_away(on)
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        size = max(1.4, self.screen().size().height() / 520) if on else 1.0
        self.sliders.enlarge(size)
        self.session.set_style(scores=on, size=size)
        self.stage.setFocus()

    def escape(self) -> None:
        """Steps back by one: from a text box, the talk, the tour, what is picked, the brush."""
        view = self.session.view
        is_picked = (
            any(c.clicks or c.cell for c in view.choices.values()) or self.session.style.ring
        )
        if not self.stage.isAncestorOf(self.focusWidget()):
            self.stage.setFocus()
        elif self.is_presenting:
            self.present(False)
        elif self.views.tour:
            self.views.end_tour()
        elif is_picked or view.explained or view.caption:
            self.session.set_style(ring=None)
            modes = {key: Choice(choice.mode) for key, choice in view.choices.items()}
            self.session.change(choices=modes, explained=None, caption="")
        else:
            self.brush.activate(False)
            self.banner.hide()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_V and not event.isAutoRepeat():
            self.session.set_style(bare=False)
            self.menus.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.guarded(lambda: self.sources.drop(paths))

    def _restore_layout(self) -> None:
        saved = preferences()
        # The title bar needs room too.
        self.resize((self.screen().availableSize() - QSize(0, 32)).boundedTo(QSize(1560, 960)))
        self.docks.size_for_first_use()
        if saved.contains("geometry"):
            self.restoreGeometry(saved.value("geometry"))
            self.restoreState(saved.value("state"))
            self.settings.opacity.setValue(int(str(saved.value("opacity", 90))))

    def _save_layout(self) -> None:
        saved = preferences()
        saved.setValue("geometry", self.saveGeometry())
        saved.setValue("state", self.saveState())
        saved.setValue("opacity", self.settings.opacity.value())

    def _follow_export(self) -> None:
        closes, self._closes_after_export = self._closes_after_export, False
        if closes and not self.banner.is_error:
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.exports.lane.busy and not self._closes_after_export:
            self._closes_after_export = True
            self.banner.say("The window closes when the export is written. Close again to drop it.")
            event.ignore()
        elif not self._is_closed:
            self._is_closed = True
            if not self.is_presenting:
                self._save_layout()
            self.notebook.save_position()
            self.hide()
            lanes = self.findChildren(LatestOnlyWorker)
            for lane in lanes:
                lane.close()
            for lane in lanes:
                lane.join()
            self.closed.emit()
