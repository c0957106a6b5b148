"""The brush's bar over the picture. It also shows while there are edits, to undo or reset them."""

from collections.abc import Callable

from PySide6.QtWidgets import QSpinBox, QWidget

from inspector.gui.widgets.basic import button, combo, label, row
from inspector.scores.steps.masks import PREDICTION, TRUTH
from inspector.session.session import Session

_TITLES = {TRUTH: "Correct a copy of the labels", PREDICTION: "What if: a copy of the prediction"}


class BrushBar(QWidget):
    def __init__(self, session: Session, give_back_keys: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        brush = session.brush
        self.title = label()
        self.mode = combo(["Add", "Erase"], lambda index: brush.set_mode(adds=index == 0))
        self.mode.setToolTip("X swaps them")
        self.size_box = QSpinBox(minimum=1, maximum=400, value=brush.width, suffix=" px")
        self.size_box.setKeyboardTracking(False)
        self.size_box.valueChanged.connect(brush.set_width)
        self.size_box.editingFinished.connect(give_back_keys)
        self.reset_button = button("Reset", brush.reset, "Back to the real prediction")
        self._tools = QWidget()
        self._tools.setLayout(row(self.mode, self.size_box, label("right button pans", faint=True)))
        undo = button("Undo", brush.undo, "Ctrl+Z")
        self.setLayout(row(self.title, self._tools, None, undo, self.reset_button, margin=5))
        session.request_changed.connect(self._show)
        session.style_changed.connect(self._show)
        brush.changed.connect(self._show)

    def _show(self) -> None:
        brush = self._session.brush
        has_edits = bool(self._session.view.edits)
        is_talk = self._session.style.scores
        self.setVisible(brush.is_active or (has_edits and not is_talk))
        if self.isHidden():
            return
        can_paint = brush.can_paint
        if brush.is_active and not can_paint:
            self.title.setText(f"The brush needs a {brush.target.value} that is a mask.")
        else:
            self.title.setText(_TITLES[brush.target])
        self._tools.setVisible(can_paint)
        self.mode.setCurrentIndex(0 if brush.adds else 1)
        self.reset_button.setVisible(has_edits or brush.target is PREDICTION)
