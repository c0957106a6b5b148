"""The drawing tools' bar over the picture. It also shows while there are what-if edits."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QSizePolicy, QSpinBox, QWidget

from inspector.gui.widgets.basic import button, combo, label, row, tool_button
from inspector.scores.layers import outline_colour
from inspector.scores.steps.masks import TRUTH
from inspector.session.session import Session
from inspector.session.tools import TOOLS

TOOL_KEYS = dict(zip(TOOLS, ("I", "Y", "K", "B", "H", "J"), strict=True))


class ToolBar(QWidget):
    # How to use the tool in hand.
    hinted = Signal(str)

    def __init__(self, session: Session, give_back_keys: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        tools = session.tools
        self.title = label()
        self.buttons = {}
        for tool, hint in TOOLS.items():
            new_button = self.buttons[tool] = tool_button(
                tool.capitalize(), f"{hint} ({TOOL_KEYS[tool]})", checkable=True
            )
            new_button.clicked.connect(partial(self._choose, tool))
        self.mode = combo(["Add", "Erase"], lambda index: tools.set_mode(adds=index == 0))
        self.mode.setToolTip("X swaps them")
        self.class_box = combo([], lambda index: tools.set_class(self.class_box.itemData(index)))
        self.class_box.setToolTip("The class to draw")
        self.class_box.setMinimumContentsLength(10)
        self.size_box = QSpinBox(minimum=1, maximum=400, value=tools.width, suffix=" px")
        self.size_box.setKeyboardTracking(False)
        self.size_box.valueChanged.connect(tools.set_width)
        self.size_box.editingFinished.connect(give_back_keys)
        self.undo_button = button("Undo", tools.undo, "Ctrl+Z")
        self.redo_button = button(
            "Redo", partial(session.corrections.undo, redo=True), "Ctrl+Shift+Z"
        )
        self.revert_button = button(
            "Revert", session.corrections.revert, "Take back all of this sample's corrections"
        )
        self.reset_button = button("Reset", tools.reset, "Back to the real prediction")
        steps = self.undo_button, self.redo_button, self.revert_button, self.reset_button
        settings = self.class_box, self.mode, self.size_box
        self.setLayout(
            row(
                self.title,
                *self.buttons.values(),
                *settings,
                None,
                *steps,
                margin=5,
                spacing=4,
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        session.request_changed.connect(self._show)
        session.style_changed.connect(self._show)
        session.sample_changed.connect(self._list_classes)
        session.store.changed.connect(lambda _: self._show())
        tools.changed.connect(self._show)

    def _choose(self, tool: str, on: bool = True) -> None:
        tools = self._session.tools
        tools.choose(None if tools.tool == tool else tool)

    def _list_classes(self) -> None:
        classes = self._session.opened.sample.classes
        self.class_box.clear()
        for class_id in classes.ids:
            swatch = QPixmap(12, 12)
            swatch.fill(QColor(*outline_colour(classes, class_id)))
            self.class_box.addItem(QIcon(swatch), classes.name(class_id), class_id)

    def _show(self) -> None:
        session = self._session
        tools = session.tools
        is_review = tools.target is TRUTH
        has_edits = bool(session.view.edits)
        self.setVisible(is_review or bool(tools.tool) or (has_edits and not session.style.scores))
        if tools.tool and not tools.is_ready:
            self.hinted.emit(f"This tool needs a {tools.target.value} that is a mask.")
        else:
            self.hinted.emit(TOOLS.get(tools.tool or "", ""))
        if self.isHidden():
            return
        self.title.setVisible(not is_review)
        self.title.setText("What if: a copy of the prediction")
        for tool, switch in self.buttons.items():
            switch.setVisible(is_review)
            switch.setEnabled(tools.can_use(tool))
            switch.setChecked(tool == tools.tool)
        draws = tools.is_ready and tools.tool in ("line", "polygon", "fill", "brush")
        self.mode.setVisible(draws)
        self.mode.setCurrentIndex(0 if tools.adds else 1)
        self.size_box.setVisible(draws and tools.tool == "brush")
        self.class_box.setVisible(draws and is_review and self.class_box.count() > 2)
        self.class_box.setCurrentIndex(self.class_box.findData(tools.class_id))
        can_undo = session.style.sketch or session.corrections.next_to_undo()
        self.undo_button.setEnabled(not is_review or bool(can_undo))
        self.redo_button.setVisible(is_review)
        self.redo_button.setEnabled(session.corrections.next_to_undo(redo=True) is not None)
        self.revert_button.setVisible(is_review)
        self.revert_button.setEnabled(bool(session.request.truth_edits))
        self.reset_button.setVisible(not is_review)
