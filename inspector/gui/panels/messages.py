"""The banner over the picture, and the status bar under it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QStatusBar, QWidget

from inspector.core import layers
from inspector.core.errors import InputError
from inspector.core.layers import Point
from inspector.gui.canvas.canvas import Canvas
from inspector.gui.widgets.basic import (
    FAINT,
    Line,
    button,
    column,
    label,
    row,
    thin_progress_bar,
    tool_button,
)
from inspector.scores.steps import masks
from inspector.session.state import Session, single_shot

Retry = Callable[[dict[str, Any]], None]


class Question(QWidget):
    """A message, and a button for each way to settle it."""

    def __init__(self) -> None:
        super().__init__()
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.choices: list[QPushButton] = []
        self._buttons = row(None)
        self.setLayout(column(self.text, self._buttons, spacing=4))

    def ask(self, message: str | InputError, retry: Retry | None = None) -> None:
        # A long path has no spaces to wrap at.
        self.text.setText(
            str(message).replace("/", "/\u200b") if len(str(message)) > 90 else str(message)
        )
        for old in self.choices:
            old.hide()
            old.deleteLater()
        options = getattr(message, "choices", {}) if retry else {}
        self.choices = [
            button(title, partial(retry, choice)) for title, choice in options.items() if retry
        ]
        for i, choice in enumerate(self.choices):
            self._buttons.insertWidget(i, choice)


class Banner(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.question, self.is_error = Question(), False
        close = tool_button("✕", "Dismiss")
        close.clicked.connect(self.hide)
        self.setLayout(layout := row((self.question, 1), close))
        layout.setContentsMargins(12, 3, 4, 3)
        self._fade_soon = single_shot(self, 6000, self.hide)
        self.hide()

    def remark(self, message: str) -> None:
        """It goes away by itself."""
        self.say(message)
        self._fade_soon.start()

    def say(self, message: str | InputError, retry: Retry | None = None) -> None:
        def settle(options: dict[str, Any]) -> None:
            self.hide()
            if retry:
                retry(options)

        self._fade_soon.stop()
        self.is_error = isinstance(message, InputError)
        self.question.ask(message, settle if retry else None)
        self.setVisible(bool(message))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = layers.MISSED if self.is_error else layers.PREDICTION
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(*colour, 40))
            painter.fillRect(0, 0, 4, self.height(), QColor(*colour))


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.under_cursor, self.reading = Line(), Line(Qt.AlignmentFlag.AlignRight)
        self.reading.setForegroundRole(FAINT)
        self.busy = thin_progress_bar()
        self.busy.setRange(0, 0)
        self.busy.setMaximumWidth(90)
        self.doing = label(faint=True)
        self.addWidget(self.under_cursor, 5)
        for widget, stretch in ((self.doing, 0), (self.busy, 0), (self.reading, 4)):
            self.addPermanentWidget(widget, stretch)
        self.setContentsMargins(6, 0, 6, 0)
        self._has_settled = False
        session.results_changed.connect(self._show)

    def _show(self) -> None:
        session = self._session
        self._has_settled |= session.is_settled
        doing = (
            "Computing…"
            if self._has_settled
            else "Computing… The first launch compiles its kernels."
        )
        self.doing.setText("Loading…" if session.navigator.loading is not None else doing)
        self.doing.setVisible(session.is_overdue)
        self.busy.setVisible(session.is_overdue)
        self.reading.setText(str(session.opened.encoding))

    def describe(self, canvas: Canvas, point: Point | None) -> None:
        height, width = self._session.opened.sample.shape
        if (
            point is None
            or canvas.shown is None
            or not (0 <= point[0] < width and 0 <= point[1] < height)
        ):
            self.under_cursor.setText("")
            return
        parts = [
            f"x {int(point[0])}, y {int(point[1])}",
            *self._values(canvas.shown.which, int(point[1]), int(point[0])),
        ]
        reach = max(1.0, 7 / canvas.view().scale)
        parts += [layer.describe(point, reach) for layer in canvas.shown.layers if layer.describe]
        self.under_cursor.setText(" · ".join(filter(None, parts)))

    def _values(self, which: str, row: int, column: int) -> list[str]:
        """As the files have them."""
        case = self._session.request.cases().get(which)
        if case is None:
            return []
        sample, found = case.sample, []
        if (probability := masks.focus_probability(case)) is not None:
            found.append(
                f"probability {probability[row, column] / masks.full_scale(probability):.3f}"
            )
        for name, side in (("truth", sample.truth), ("predicted", sample.prediction)):
            if side is not None and side.labels is not None:
                found.append(f"{name}: {sample.classes.name(int(side.labels[row, column]))}")
            elif side is not None and side.mask is not None:
                front = side.ids[0] if side.ids else masks.focus(case)
                shown = front if side.mask.has(row, column) else sample.classes.background
                found.append(f"{name}: {sample.classes.name(shown)}")
        return found + ["not scored"] * (
            sample.valid is not None and not sample.valid.has(row, column)
        )
