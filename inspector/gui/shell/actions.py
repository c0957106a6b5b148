"""Every action, with its menu and its key."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDialog, QLabel, QMenu, QMessageBox, QToolBar

from inspector.core.version import __version__
from inspector.diagnosis.failures import KINDS
from inspector.gui.panels.review import KEYS
from inspector.gui.shell.preferences import preferences, recent
from inspector.gui.widgets.basic import button, row
from inspector.gui.widgets.theme import THEMES, apply_theme
from inspector.scores import SCORES

if TYPE_CHECKING:
    from inspector.gui.shell.window import Window

_TOOLBAR = (
    "Open",
    "|",
    "2 × 2",
    "Failures",
    "Curves",
    "Brush",
    "Compare",
    "|",
    "Review",
    "|",
    "Present",
    "Export",
)


class Actions:
    """Actions are known by their short name, which is what the toolbar shows."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        # For each switch: whether it is on now.
        self._states: dict[QAction, Callable[[], bool]] = {}
        self._conditions: dict[QAction, Callable[[], bool]] = {}
        for title, fill in (
            ("&File", self._file),
            ("&View", self._view),
            ("&Layers", self._layers),
            ("&Inspect", self._inspect),
            ("&Review", self._review),
            ("&Present", self._present),
            ("&Help", self._help),
        ):
            self._menu = window.menuBar().addMenu(title)
            self._menu.aboutToShow.connect(self.refresh)
            fill()
        self.toolbar = QToolBar("Toolbar", movable=False)
        self.toolbar.setObjectName("toolbar")
        for name in _TOOLBAR:
            self.toolbar.addSeparator() if name == "|" else self.toolbar.addAction(
                self.actions[name]
            )
        self._after_compare = self.toolbar.actions()[_TOOLBAR.index("Compare") + 1]
        window.addToolBar(self.toolbar)
        self._more_buttons()

    def add(
        self,
        text: str,
        keys: str,
        slot: Callable[..., object],
        name: str = "",
        on: Callable[[], bool] | None = None,
        when: Callable[[], bool] | None = None,
    ) -> QAction:
        """With `on` it is a switch, and `slot` is told the new state. Keys have spaces between."""
        action = self.actions[name or text] = self._menu.addAction(text)
        action.setIconText(name or text)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.setToolTip(text.rstrip("…") + f" ({action.shortcut().toString()})" * bool(keys))
        action.setCheckable(on is not None)
        self._states |= {action: on} if on else {}
        self._conditions |= {action: when} if when else {}
        action.triggered.connect(
            lambda: self._run(partial(slot, action.isChecked()) if on else slot)
        )
        # The keys must also work while the menu bar is hidden.
        self._window.addAction(action)
        return action

    def _run(self, slot: Callable[[], object]) -> None:
        self._window.guarded(slot)
        self.refresh()

    def refresh(self) -> None:
        for action, is_on in self._states.items():
            action.setChecked(is_on())
        for action, is_possible in self._conditions.items():
            action.setEnabled(is_possible())

    def _file(self) -> None:
        w, add = self._window, self.add
        add("Open…", "Ctrl+O", w.sources.ask, "Open")
        add("Open folder…", "Ctrl+Shift+O", w.sources.ask_folder)
        add("Open review…", "", w.sources.ask_review)
        menu = self.recent = self._menu.addMenu("Open recent")
        menu.aboutToShow.connect(partial(self._list_recent, menu))
        add("Reload", "F5", w.session.navigator.reopen)
        self._menu.addSeparator()
        add("Export figure…", "Ctrl+E", w.exports.figure, "Export")
        add("Export scores…", "", w.exports.scores)
        add(
            "Export failures…",
            "",
            lambda: w.exports.failures(KINDS[w.failures.kind.currentIndex()]),
        )
        add("Copy picture", "Ctrl+C", w.exports.copy_figure)
        add("Copy command", "Ctrl+Shift+C", w.exports.copy_command)
        self._menu.addSeparator()
        add("Save review as…", "Ctrl+Shift+S", w.exports.review_as)
        add("Quit", "Ctrl+Q", w.close)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for entry in recent():
            paths = (entry.get(role) for role in ("review", "pairs", "truth", "prediction"))
            names = (Path(*Path(p if isinstance(p, str) else p[0]).parts[-2:]) for p in paths if p)
            action = menu.addAction("  ·  ".join(map(str, names)).replace("&", "&&"))
            action.triggered.connect(
                lambda _=False, e=entry: self._run(partial(self._window.sources.open, e))
            )
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _view(self) -> None:
        w, add, session = self._window, self.add, self._window.session
        add("Fit", "F", partial(w.stage.show_region, None))
        add("Actual pixels", "Ctrl+0", partial(w.stage.zoom_to, 1))
        add("Zoom in", "+ =", partial(w.stage.zoom_by, 1.5))
        add("Zoom out", "-", partial(w.stage.zoom_by, 1 / 1.5))
        self._menu.addSeparator()
        self._layout("Four layers side by side", "Q", "four", "2 × 2", self._has_prediction)
        add(
            "Bare photo (hold)",
            "V",
            lambda on: session.set_style(bare=on),
            on=lambda: session.style.bare,
        ).setAutoRepeat(False)
        add("Legend", "G", lambda on: session.set_style(legend=on), on=lambda: session.style.legend)
        self._dock("Samples", "", "Samples")
        self._menu.addSeparator()
        add("Next sample", "D", partial(w.samples.step, 1))
        add("Previous sample", "A", partial(w.samples.step, -1))
        for name, lower, higher in (("threshold", ",", "."), ("radius", "[", "]")):
            add(f"Lower {name}", lower, partial(w.sliders.nudge, name, -1))
            add(f"Raise {name}", higher, partial(w.sliders.nudge, name, 1))
        self._menu.addSeparator()
        self._menu, group = self._menu.addMenu("Theme"), QActionGroup(w)
        for theme in THEMES:
            action = add(theme.capitalize(), "", partial(self._set_theme, theme))
            action.setCheckable(True)
            action.setChecked(preferences().value("theme", THEMES[0]) == theme)
            group.addAction(action)

    def _set_theme(self, theme: str) -> None:
        preferences().setValue("theme", theme)
        apply_theme(theme)

    def _has_prediction(self) -> bool:
        return self._window.session.opened.sample.prediction is not None

    def _has_second(self) -> bool:
        return self._window.session.opened.sample.second is not None

    def _layout(
        self, text: str, key: str, layout: str, name: str, when: Callable[[], bool]
    ) -> None:
        session = self._window.session
        self.add(
            text,
            key,
            lambda on: session.change(
                layout=layout if on else "single",
                layers=tuple(k for k in session.view.layers if k != "changes") or ("pixels",),
            ),
            name,
            lambda: session.view.layout == layout,
            when,
        )

    def _dock(self, text: str, key: str, name: str) -> None:
        docks = self._window.docks
        self.add(text, key, partial(docks.switch, name), name, partial(docks.is_up, name))

    def _layer(
        self, text: str, keys: str, key: str, when: Callable[[], bool] | None = None
    ) -> None:
        session = self._window.session
        self.add(
            text,
            keys,
            partial(session.switch_layer, key),
            f"layer {key}",
            lambda: key in session.request.layers,
            when,
        )

    def _layers(self) -> None:
        w, session = self._window, self._window.session
        for digit, (key, score) in enumerate(SCORES.items(), 1):
            self._layer(score.title, str(digit) * (digit < 10), key, self._has_prediction)
        self._layer("Truth alone", "", "truth")
        self._layer("Prediction alone", "", "prediction", self._has_prediction)
        self.add(
            "No layers", "0", lambda: session.change(layers=(), layout="single", explained=None)
        )
        self._menu.addSeparator()
        self.add(
            "Explain the score",
            "E",
            w.explain,
            on=lambda: session.view.explained is not None,
            when=self._has_prediction,
        )
        self._menu = self.more_scores = self._menu.addMenu("More scores")
        for key, score in SCORES.items():
            if score.optional:
                self.add(
                    score.title,
                    "",
                    partial(w.want_score, key),
                    f"score {key}",
                    partial(lambda k: k in session.request.cards, key),
                )

    def _inspect(self) -> None:
        w, add, session = self._window, self.add, self._window.session
        self._dock("Failures, costliest first", "", "Failures")
        add("Next failure", "N", partial(w.step_place, 1))
        add("Previous failure", "Shift+N", partial(w.step_place, -1))
        add("Mend this failure", "Shift+M", w.failures.mend)
        add("Show a long detour", "R", w.picking.show_example, when=self._has_prediction)
        add(
            "Scores against threshold",
            "C",
            w.sliders.curves.want,
            "Curves",
            lambda: w.sliders.curves.wanted,
            w.sliders.curves.is_possible,
        )
        self._menu.addSeparator()
        add("Brush: what if", "B", w.brush.activate, "Brush", lambda: w.brush.is_active)
        add("Swap adding and erasing", "X", w.brush.swap)
        add("Undo", "Ctrl+Z", w.brush.undo)
        add("Reset the edits", "", w.brush.reset, when=lambda: bool(session.view.edits))
        self._menu.addSeparator()
        add("Compare with a second model…", "", w.sources.ask_second, "Compare")
        add(
            "Flip to the second model",
            "T",
            lambda on: session.change(flipped=on),
            "Flip",
            lambda: session.view.flipped,
            self._has_second,
        )
        self._layout(
            "Both models side by side", "S", "side by side", "Side by side", self._has_second
        )
        add(
            "What the second mends and breaks",
            "W",
            lambda on: session.change(layers=("changes" if on else "pixels",), layout="single"),
            "Changes",
            lambda: "changes" in session.request.layers,
            self._has_second,
        )

    def _review(self) -> None:
        w = self._window
        self._dock("Review the labels", "Ctrl+R", "Review")
        for verdict, key in KEYS.items():
            self.add(
                verdict.capitalize(),
                key,
                partial(w.review.judge, verdict),
                when=partial(w.docks.is_up, "Review"),
            )
        self._menu.addSeparator()
        self.add("Export verdicts…", "", w.exports.verdicts)
        self.add("Save corrected labels…", "", w.exports.labels)

    def _present(self) -> None:
        w, add = self._window, self.add
        add("Present in full screen", "P F11", w.present, "Present", lambda: w.is_presenting)
        add(
            "Sweep a slider",
            "Space",
            w.sliders.play_button.setChecked,
            on=w.sliders.play_button.isChecked,
        )
        self._menu.addSeparator()
        self._dock("Saved views", "", "Views")
        add(
            "Save this view",
            "Ctrl+D",
            w.save_view,
        )
        add("Next view or sample", "PgDown", partial(w.turn_page, 1))
        add("Previous view or sample", "PgUp", partial(w.turn_page, -1))
        add("Leave, or clear what is picked", "Esc", w.escape)

    def _help(self) -> None:
        self.add("Tour: why IoU is not enough", "", self._window.start_tour, "Tour")
        self.add("Open the demo", "", self._window.sources.open_demo)
        self.add("Keys", "?", self._show_keys)
        about = f"segmentation-inspector {__version__}\nMIT licence. The demo scenes are synthetic."
        self.add("About", "", lambda: QMessageBox.about(self._window, "About", about))

    def _more_buttons(self) -> None:
        """Shortcuts to menu items, where the user is looking."""
        for text, name in (
            ("Export…", "Export verdicts…"),
            ("Save labels…", "Save corrected labels…"),
        ):
            self._window.review.more.addWidget(
                button(text, self.actions[name].trigger, name.rstrip("…"))
            )
        self._window.settings.add_menu_button(self.more_scores)

    def show_in_toolbar(self, name: str, shown: bool) -> None:
        self.toolbar.removeAction(self.actions[name])
        if shown:
            self.toolbar.insertAction(self._after_compare, self.actions[name])

    def _show_keys(self) -> None:
        native = QKeySequence.SequenceFormat.NativeText
        pairs = [
            ("wheel", "Zoom at the cursor"),
            ("drag", "Pan"),
            ("click", "Pick a control node or a seed"),
        ]
        pairs += [
            (a.shortcut().toString(native), a.text().rstrip("…"))
            for a in self.actions.values()
            if a.shortcuts()
        ]
        lines = [
            f'<tr><td align="right"><b>{escape(k)}</b>&nbsp;&nbsp;</td><td>{escape(t)}</td></tr>'
            for k, t in pairs
        ]
        third = -(-len(lines) // 3)
        dialog = QDialog(self._window)
        dialog.setWindowTitle("Keys")
        tables = (
            QLabel(f"<table>{''.join(lines[i : i + third])}</table>")
            for i in range(0, len(lines), third)
        )
        dialog.setLayout(row(*tables, margin=16, spacing=24))
        dialog.finished.connect(dialog.deleteLater)
        dialog.show()
