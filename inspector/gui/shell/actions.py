"""Making actions, and keeping their ticks and their availability up with the session."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from inspector.core.errors import InputError
from inspector.gui.canvas.tool_bar import TOOL_KEYS
from inspector.session.session import Session
from inspector.session.state import Workspace

Condition = Callable[[], bool]


class Actions:
    # Where new actions go.
    menu: QMenu

    def __init__(self, window: QMainWindow, session: Session) -> None:
        self._window = window
        self._session = session
        self.by_id: dict[str, QAction] = {}
        # For each switch, whether it is on now; for some actions, whether they are possible now.
        self._states: dict[QAction, Condition] = {}
        self._conditions: dict[QAction, Condition] = {}
        session.request_changed.connect(self._follow_request)
        session.tools.changed.connect(self.refresh)
        session.curves.changed.connect(self.refresh)

    def add(
        self,
        action_id: str,
        text: str,
        slot: Callable[..., object],
        keys: str = "",
        on: Condition | None = None,
        when: Condition | None = None,
    ) -> QAction:
        """With `on` it is a switch, and `slot` is told the new state. Keys have spaces between."""
        action = self.by_id[action_id] = self.menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        tip = text.rstrip("…")
        action.setToolTip(f"{tip} ({action.shortcut().toString()})" if keys else tip)
        if on:
            action.setCheckable(True)
            self._states[action] = on
            action.triggered.connect(lambda: self.run(partial(slot, action.isChecked())))
        else:
            action.triggered.connect(lambda: self.run(slot))
        if when:
            self._conditions[action] = when
        # The keys must also work while the menu bar is hidden.
        self._window.addAction(action)
        return action

    def run(self, slot: Callable[[], object]) -> None:
        try:
            slot()
        except InputError as error:
            self._session.fail(error)
        self.refresh()

    def _follow_request(self) -> None:
        if not self._session.is_sliding:
            self.refresh()

    def refresh(self) -> None:
        if self._session.is_closed:
            return
        for action, is_on in self._states.items():
            action.setChecked(is_on())
        for action, is_possible in self._conditions.items():
            action.setEnabled(is_possible())

    def add_style(self, name: str, text: str, keys: str) -> QAction:
        session = self._session
        return self.add(
            name,
            text,
            lambda on: session.set_style(**{name: on}),
            keys,
            on=lambda: getattr(session.style, name),
        )

    def add_layout(
        self, action_id: str, text: str, layout: str, keys: str, when: Condition
    ) -> None:
        session = self._session

        def switch(on: bool) -> None:
            layers = tuple(key for key in session.view.layers if key != "changes") or ("pixels",)
            session.change(layout=layout if on else "single", layers=layers)

        self.add(action_id, text, switch, keys, lambda: session.view.layout == layout, when)

    def add_layer(self, key: str, text: str, keys: str = "", when: Condition | None = None) -> None:
        session = self._session
        switch = partial(session.switch_layer, key)
        self.add(f"layer_{key}", text, switch, keys, lambda: key in session.request.layers, when)

    def add_workspace(
        self,
        action_id: str,
        text: str,
        workspace: Workspace,
        keys: str,
        when: Condition | None = None,
    ) -> None:
        session = self._session

        def switch(on: bool) -> None:
            session.set_workspace(workspace if on else Workspace.INSPECT)

        self.add(action_id, text, switch, keys, lambda: session.workspace is workspace, when)

    def add_tool(self, tool: str, text: str, when: Condition | None = None) -> None:
        tools = self._session.tools
        self.add(
            tool.replace("'s ", "_"),
            text,
            lambda on: tools.choose(tool if on else None),
            TOOL_KEYS[tool],
            lambda: tools.tool == tool,
            when,
        )
