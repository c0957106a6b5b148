"""The banner over the picture, for notices, errors and questions."""

from __future__ import annotations

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.core import layers
from inspector.core.errors import AmbiguousInput, InputError
from inspector.gui.widgets.basic import row, tool_button
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.question import Question
from inspector.session.questions import Attempt
from inspector.session.services import Worker
from inspector.session.session import Session


class Banner(QWidget):
    def __init__(self, session: Session, worker: Worker) -> None:
        super().__init__()
        self._session = session
        self._worker = worker
        self._notices: tuple[str, ...] = ()
        self.question = Question()
        self.is_error = False
        close = tool_button("✕", "Dismiss")
        close.clicked.connect(self.hide)
        self.setLayout(layout := row((self.question, 1), close))
        layout.setAlignment(close, Qt.AlignmentFlag.AlignTop)
        layout.setContentsMargins(12, 3, 4, 3)
        self.hide()
        session.failed.connect(self.say)
        session.noticed.connect(self.say)
        session.remarked.connect(self._drop_error)
        session.data_changed.connect(self._reset)
        session.sample_changed.connect(self._show_notices)

    def _reset(self) -> None:
        self.hide()
        self._notices = ()

    def _show_notices(self) -> None:
        """A notice that was dismissed does not come back with every sample."""
        notices = self._session.opened.notices
        if notices != self._notices or self.is_error:
            self._notices = notices
            self.say("\n".join(notices))

    def _drop_error(self, _: str) -> None:
        """Something has gone well since."""
        if self.is_error:
            self.say("")

    def say(self, message: str | InputError, attempt: Attempt | None = None) -> None:
        def settle(options: dict[str, Any]) -> None:
            self.hide()
            self._worker.cancel()
            if attempt:
                attempt.retry(options)

        self.is_error = isinstance(message, InputError)
        self.question.ask(message, settle if attempt else None)
        self._worker.cancel()
        if attempt and isinstance(message, AmbiguousInput):
            self._worker.submit(partial(attempt.previews, message), self.question.show_preview)
        self.setVisible(bool(message))
        self.update()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        colour = layers.MISSED if self.is_error else layers.PREDICTION
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(*colour, 40))
            painter.fillRect(0, 0, 4, self.height(), QColor(*colour))
