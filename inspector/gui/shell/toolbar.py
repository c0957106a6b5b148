"""The toolbar: the workspaces, and then what the present one offers."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget, QWidgetAction

from inspector.gui.widgets.icons import icon
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.theme import ACCENT
from inspector.session.session import Session
from inspector.session.state import Workspace

# Each action's id, and its short title here.
_WORKSPACES = {
    "inspect": "Inspect",
    "overview": "Overview",
    "review": "Review",
    "present": "Present",
}
_FOR_INSPECTING = {
    "failures": "Failures",
    "curves": "Curves",
    "brush": "What if",
    "four": "2 × 2",
    "panels": "Apart",
    "flip": "Flip",
    "side_by_side": "All models",
    "changes": "Changes",
}
_FOR_SEVERAL_MODELS = ("flip", "side_by_side", "changes")
_FILES = {"open": "Open", "add_model": "Compare", "export_figure": "Export"}
_STYLE = f"""
QToolBar {{ border: none; border-bottom: 1px solid palette(mid); padding: 3px 4px; spacing: 1px }}
QToolButton {{ padding: 3px 5px; border: none; border-radius: 5px; color: palette(button-text) }}
QToolButton:disabled {{ color: palette(placeholder-text) }}
QToolButton:hover, QToolButton:checked {{ background: palette(mid) }}
QToolButton[workspace=true] {{ font-weight: bold; padding: 3px 8px }}
QToolButton[workspace=true]:checked {{ background: #6e{ACCENT.name()[1:]} }}
QToolButton::menu-indicator {{ image: none }}
"""


class MainToolBar(QToolBar):
    def __init__(self, session: Session, actions: dict[str, QAction], display: QWidget) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(17, 17))
        self._session = session
        self._actions = actions
        # The toolbar's own copies can be hidden without leaving the menus.
        self._buttons = {name: self._add(name, title) for name, title in _WORKSPACES.items()}
        self._divider = self.addSeparator()
        self._buttons |= {name: self._add(name, title) for name, title in _FOR_INSPECTING.items()}
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self.display_button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.display_button.setText("Display")
        self.display_button.setToolTip("Opacity, outlines, and the photo's brightness and colour")
        self.display_button.setToolButtonStyle(self.toolButtonStyle())
        self.display_button.setMenu(menu := QMenu(self))
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(display)
        menu.addAction(holder)
        self.addWidget(self.display_button)
        self._buttons |= {name: self._add(name, title) for name, title in _FILES.items()}
        self.follow_theme()
        session.data_changed.connect(self._follow)
        session.workspace_changed.connect(self._follow)

    def _add(self, name: str, title: str) -> QAction:
        action = self._actions[name]
        action.setIconText(title)
        action.setIconVisibleInMenu(False)
        button = QToolButton(toolButtonStyle=self.toolButtonStyle())
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setIconSize(self.iconSize())
        button.setProperty("workspace", name in _WORKSPACES)
        button.setDefaultAction(action)
        return self.addWidget(button)

    def follow_theme(self) -> None:
        # A style sheet keeps the colours that the palette had when it was set.
        self.setStyleSheet("")
        self.setStyleSheet(_STYLE)
        self.display_button.setIcon(icon("display"))
        for name in self._buttons:
            self._actions[name].setIcon(icon(name))

    def _follow(self) -> None:
        session = self._session
        is_inspecting = session.workspace is Workspace.INSPECT
        has_models = len(session.models) > 1
        self._divider.setVisible(is_inspecting)
        for name in _FOR_INSPECTING:
            self._buttons[name].setVisible(
                is_inspecting and (has_models or name not in _FOR_SEVERAL_MODELS)
            )
        self._buttons["four"].setVisible(
            is_inspecting and session.subject == "lines" and not has_models
        )
        self._buttons["add_model"].setVisible(not has_models)
        self._fit()

    @called_by_qt
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Where the room runs out, buttons lose their words, from the right."""
        widgets = [self.widgetForAction(action) for action in self.actions()]
        buttons = [widget for widget in widgets if isinstance(widget, QToolButton)]
        for button in buttons:
            button.setToolButtonStyle(self.toolButtonStyle())
        while buttons and self.sizeHint().width() > self.width():
            buttons.pop().setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
