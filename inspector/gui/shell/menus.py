"""Every action, with its id, its menu and its key."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMainWindow, QMessageBox, QWidget

from inspector.core.version import __version__
from inspector.gui.canvas.tool_bar import TOOL_KEYS
from inspector.gui.dialogs.keys import show_keys, show_manual
from inspector.gui.panels.review import KEYS
from inspector.gui.shell.actions import Actions
from inspector.gui.shell.exports import Exports
from inspector.gui.shell.opening import Opening
from inspector.gui.shell.parts import Parts
from inspector.gui.shell.toolbar import MainToolBar
from inspector.gui.widgets.basic import button
from inspector.gui.widgets.theme import THEMES, apply_theme
from inspector.scores.registry import SCORES
from inspector.session.recent import recent
from inspector.session.session import Session
from inspector.session.state import Workspace

_MANUAL = {
    "inspecting": "from a number to its cause",
    "reviewing": "checking labels",
    "papers": "tables, figures and reports",
    "presenting": "talks and figures",
    "scores": "the scores",
    "inputs": "files",
}
_ZOOM_STEP = 1.5


class Menus:
    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        parts: Parts,
        opening: Opening,
        exports: Exports,
    ) -> None:
        self._window = window
        self._session = session
        self._parts = parts
        self._opening = opening
        self._exports = exports
        self.actions = Actions(window, session)
        self.by_id = self.actions.by_id
        for title, fill in (
            ("&File", self._file),
            ("&View", self._view),
            ("&Layers", self._layers),
            ("&Inspect", self._inspect),
            ("&Review", self._review),
            ("&Present", self._present),
            ("&Help", self._help),
        ):
            self.actions.menu = window.menuBar().addMenu(title)
            self.actions.menu.aboutToShow.connect(self.actions.refresh)
            fill()
        self.toolbar = MainToolBar(session, self.by_id, parts.display)
        window.addToolBar(self.toolbar)
        self._add_buttons_to_panels()
        parts.docks.changed.connect(self.actions.refresh)

    def _has_prediction(self) -> bool:
        return self._session.request.prediction is not None and not self._parts.is_reviewing

    def _has_models(self) -> bool:
        return self._session.request.has_several_models

    def _file(self) -> None:
        add = self.actions.add
        opening = self._opening
        exports = self._exports
        add("open", "Open…", opening.ask, "Ctrl+O")
        add("open_folder", "Open folder…", opening.ask_folder, "Ctrl+Shift+O")
        add("open_review", "Open review…", opening.ask_review)
        self.recent = self.actions.menu.addMenu("Open recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add("reopen", "Reopen the last work", opening.open_last, "Ctrl+Shift+T")
        add("reload", "Reload", self._session.navigator.reopen, "F5")
        self.actions.menu.addSeparator()
        add("export_figure", "Export figure…", exports.figure, "Ctrl+E")
        add("export_scores", "Export scores…", exports.scores)
        add("export_failures", "Export failures…", exports.failures)
        add("copy_picture", "Copy picture", exports.copy_figure, "Ctrl+C")
        add("copy_command", "Copy command", exports.copy_command, "Ctrl+Shift+C")
        self.actions.menu.addSeparator()
        add("save_review_as", "Save review as…", exports.review_as, "Ctrl+Shift+S")
        add("quit", "Quit", self._window.close, "Ctrl+Q")

    def _list_recent(self) -> None:
        self.recent.clear()
        for entry in recent(self._session.preferences):
            action = self.recent.addAction(_recent_title(entry))
            reopen = partial(self._opening.open, entry)
            action.triggered.connect(lambda _=False, reopen=reopen: self.actions.run(reopen))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _view(self) -> None:
        add = self.actions.add
        session = self._session
        parts = self._parts
        add("fit", "Fit", partial(session.show_region, None), "F")
        add("actual_pixels", "Actual pixels", partial(parts.grid.zoom_to, 1), "Ctrl+0")
        add("zoom_in", "Zoom in", partial(parts.grid.zoom_by, _ZOOM_STEP), "+ =")
        add("zoom_out", "Zoom out", partial(parts.grid.zoom_by, 1 / _ZOOM_STEP), "-")
        self.actions.menu.addSeparator()
        self.actions.add_layout(
            "four", "Four layers side by side", "four", "Q", self._has_prediction
        )
        self.actions.add_layout(
            "panels",
            "Photo, truth, prediction and errors apart",
            "panels",
            "Shift+Q",
            self._has_prediction,
        )
        self.actions.add_style("outlines", "Outlines with light fills", "Shift+O")
        self.actions.add_style("contrast", "High contrast", "Shift+H")
        self.actions.add_style("bare", "Bare photo (hold)", "V").setAutoRepeat(False)
        self.actions.add_style("legend", "Legend", "G")
        self._add_panel("samples", "Samples", parts.samples)
        self.actions.menu.addSeparator()
        add("next_sample", "Next sample", partial(parts.samples.step, 1), "D")
        add("previous_sample", "Previous sample", partial(parts.samples.step, -1), "A")
        for name, lower, higher in (("threshold", ",", "."), ("radius", "[", "]")):
            add(f"lower_{name}", f"Lower {name}", partial(parts.sliders.nudge, name, -1), lower)
            add(f"raise_{name}", f"Raise {name}", partial(parts.sliders.nudge, name, 1), higher)
        add("best_class", "Best class, with no threshold", parts.sliders.take_best_class)
        self.actions.menu.addSeparator()
        self.actions.menu = self.actions.menu.addMenu("Theme")
        group = QActionGroup(self._window)
        for theme in THEMES:
            action = add(f"theme_{theme}", theme.capitalize(), partial(self._set_theme, theme))
            action.setCheckable(True)
            action.setChecked(session.preferences.get("theme", THEMES[0]) == theme)
            group.addAction(action)

    def _set_theme(self, theme: str) -> None:
        self._session.preferences.set("theme", theme)
        apply_theme(theme)
        for toolbar in self._window.findChildren(MainToolBar):
            toolbar.follow_theme()
        self._session.set_style()

    def _add_panel(self, action_id: str, text: str, panel: QWidget) -> None:
        docks = self._parts.docks
        self.actions.add(
            action_id, text, partial(docks.switch, panel), on=partial(docks.is_in_front, panel)
        )

    def _layers(self) -> None:
        session = self._session
        for digit, (key, score) in enumerate(SCORES.items(), 1):
            self.actions.add_layer(
                key, score.title, str(digit) if digit < 10 else "", self._has_prediction
            )
        self.actions.add_layer("truth", "Truth alone")
        self.actions.add_layer("prediction", "Prediction alone", when=self._has_prediction)
        self.actions.add_layer(
            "probability", "Probability", "Shift+P", lambda: session.curves.is_possible
        )
        no_layers = partial(session.change, layers=(), layout="single", explained=None)
        self.actions.add("no_layers", "No layers", no_layers, "0")
        self.actions.menu.addSeparator()
        self.actions.add(
            "explain",
            "Explain the score",
            session.explain,
            "E",
            on=lambda: session.view.explained is not None,
            when=self._has_prediction,
        )
        self.actions.menu = self._more_scores = self.actions.menu.addMenu("More scores")
        for key, score in SCORES.items():
            want = partial(session.want_score, key)
            self.actions.add(f"score_{key}", score.title, want, on=partial(self._has_card, key))

    def _has_card(self, key: str) -> bool:
        return key in self._session.request.cards

    def _inspect(self) -> None:
        add = self.actions.add
        session = self._session
        parts = self._parts
        tools = session.tools
        curves = session.curves
        self.actions.add_workspace("inspect", "Inspect a sample", Workspace.INSPECT, "Ctrl+1")
        self.actions.add_workspace(
            "overview",
            "Overview of the set",
            Workspace.OVERVIEW,
            "Ctrl+2",
            lambda: bool(session.models),
        )
        self.actions.menu.addSeparator()
        is_in_front = partial(parts.docks.is_in_front, parts.failures)
        add("failures", "Failures, costliest first", parts.show_failures, on=is_in_front)
        add("next_failure", "Next failure", partial(parts.step_place, 1), "N")
        add("previous_failure", "Previous failure", partial(parts.step_place, -1), "Shift+N")
        add("mend", "Mend this failure", parts.mend, "Shift+M")
        add(
            "detour",
            "Show a long detour",
            session.picking.show_example,
            "R",
            when=self._has_prediction,
        )
        add(
            "curves",
            "Scores against threshold",
            curves.want,
            "C",
            on=lambda: curves.is_wanted,
            when=lambda: curves.is_possible,
        )
        self.actions.menu.addSeparator()
        self.actions.add_tool("brush", "Brush")
        add("swap_brush", "Swap adding and erasing", lambda: tools.set_mode(not tools.adds), "X")
        add("undo", "Undo", tools.undo, "Ctrl+Z")
        add("reset_edits", "Reset the edits", tools.reset, when=lambda: bool(session.view.edits))
        self.actions.menu.addSeparator()
        add("add_model", "Compare with another model…", self._opening.ask_for_a_model)
        add(
            "flip",
            "Flip to the model compared with",
            lambda: session.show_model(session.view.against),
            "T",
            when=self._has_models,
        )
        self.actions.add_layout(
            "side_by_side", "All models side by side", "side by side", "S", self._has_models
        )
        add(
            "changes",
            "What the later model mends and breaks",
            lambda on: session.change(layers=("changes" if on else "pixels",), layout="single"),
            "W",
            on=lambda: "changes" in session.request.layers,
            when=self._has_models,
        )

    def _review(self) -> None:
        add = self.actions.add
        parts = self._parts
        self.actions.add_workspace("review", "Review the labels", Workspace.REVIEW, "Ctrl+R")
        is_in_front = partial(parts.docks.is_in_front, parts.review)
        for verdict, key in KEYS.items():
            judge = partial(parts.review.judge, verdict)
            add(verdict.replace(" ", "_"), verdict.capitalize(), judge, key, when=is_in_front)
        self.actions.menu.addSeparator()
        session = self._session
        for tool in (tool for tool in TOOL_KEYS if tool != "brush"):
            self.actions.add_tool(tool, tool.capitalize(), partial(session.tools.can_use, tool))
        redo = partial(session.corrections.undo, redo=True)
        add("redo", "Redo", redo, "Ctrl+Shift+Z Ctrl+Y", when=lambda: parts.is_reviewing)
        add(
            "revert",
            "Revert this sample",
            session.corrections.revert,
            when=lambda: bool(session.request.truth_edits),
        )
        self.actions.menu.addSeparator()
        add("merge_review", "Merge another review…", self._opening.ask_to_merge)
        add("export_verdicts", "Export verdicts…", self._exports.verdicts)
        add("save_labels", "Save corrected labels…", self._exports.labels)

    def _present(self) -> None:
        add = self.actions.add
        parts = self._parts
        play = parts.sliders.play_button
        add(
            "present",
            "Present in full screen",
            parts.present,
            "P F11",
            on=lambda: parts.is_presenting,
        )
        add("play", "Sweep a slider", play.setChecked, "Space", on=play.isChecked)
        self.actions.menu.addSeparator()
        self._add_panel("views", "Saved views", parts.views)
        add("save_view", "Save this view", parts.save_view, "Ctrl+D")
        add("next_page", "Next view or sample", partial(parts.turn_page, 1), "PgDown")
        add("previous_page", "Previous view or sample", partial(parts.turn_page, -1), "PgUp")
        for name, key, by in (("forward", "Right Down", 1), ("back", "Left Up", -1)):
            add(
                name,
                f"{name.capitalize()}, when presenting",
                partial(parts.turn_page, by),
                key,
                when=lambda: parts.is_presenting or bool(self._session.views.tour),
            )
        add("export_slides", "Export the views as slides…", self._exports.slides)
        add("escape", "Leave, or clear what is picked", parts.escape, "Esc")

    def _help(self) -> None:
        add = self.actions.add
        for page, title in _MANUAL.items():
            add(
                f"manual_{page}",
                f"Manual: {title}",
                partial(show_manual, self._window, page),
                "F1" if page == "inspecting" else "",
            )
        self.actions.menu.addSeparator()
        add("tour", "Tour: the five scores", self._session.start_tour)
        add("demo", "Open the demo", self._session.open_demo)
        add("keys", "Keys", lambda: show_keys(self._window, self._window.menuBar()), "?")
        about = f"segmentation-inspector {__version__}\nMIT licence. The demo scenes are synthetic."
        add("about", "About", lambda: QMessageBox.about(self._window, "About", about))

    def _add_buttons_to_panels(self) -> None:
        """Shortcuts to menu items, where the user is looking."""
        for text, action_id in (("Export…", "export_verdicts"), ("Save labels…", "save_labels")):
            action = self.by_id[action_id]
            self._parts.review.more.addWidget(button(text, action.trigger, action.toolTip()))
        self._parts.views.more.addWidget(
            button("Slides…", self.by_id["export_slides"].trigger, "All the views as one 16:9 PDF")
        )
        self._parts.settings.add_menu_button(self._more_scores)


def _recent_title(entry: dict[str, Any]) -> str:
    names = []
    for option in ("review", "pairs", "truth", "prediction"):
        if source := entry.get(option):
            path = Path(source if isinstance(source, str) else source[0])
            names.append(str(Path(*path.parts[-2:])))
    return "  ·  ".join(names).replace("&", "&&")
