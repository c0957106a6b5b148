"""For each model, a bar of the parts that its loss is made of."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from inspector.core import layers
from inspector.core.metric import format_value
from inspector.diagnosis.losses import Part, split
from inspector.evaluation.result import Result
from inspector.gui.widgets.basic import FAINT, LEFT, RIGHT, resized
from inspector.gui.widgets.overrides import called_by_qt

_BAR = 14  # px
_SWATCH = 10  # px


class LossBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.by_model: dict[str, list[Part]] = {}
        self._line = self.fontMetrics().height() + 3

    def show_result(self, result: Result | None, subject: str) -> None:
        card = "apls" if subject == "lines" else "errors"
        models = result.models if result else {}
        self.by_model = {
            name: parts for name, summary in models.items() if (parts := split(summary, card))
        }
        self.title = "Where APLS is lost"
        if result and card == "errors":
            self.title = f"Kinds of error of {result.classes.name(result.focus_class)}"
        parts = next(iter(self.by_model.values()), [])
        lines = 1.5 + len(self.by_model) + len(parts)
        self.setFixedHeight(
            round(lines * self._line + len(self.by_model) * (_BAR + 6)) if parts else 0
        )
        self.update()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.by_model:
            return
        ink = self.palette().color(QPalette.ColorRole.Text)
        faint = self.palette().color(FAINT)
        line = QRectF(0, self._line / 2, self.width(), self._line)
        totals = {name: sum(part.value for part in parts) for name, parts in self.by_model.items()}
        with QPainter(self) as painter:
            painter.setFont(resized(self.font(), 1, bold=True))
            painter.drawText(line, LEFT, self.title)
            painter.setFont(self.font())
            for name, parts in self.by_model.items():
                line.translate(0, self._line)
                painter.drawText(
                    line,
                    LEFT,
                    self.fontMetrics().elidedText(
                        name, Qt.TextElideMode.ElideMiddle, self.width() // 2
                    ),
                )
                painter.drawText(line, RIGHT, f"{format_value(totals[name])} in all")
                left = 0.0
                for part in parts:
                    width = self.width() * part.value / max(totals.values())
                    painter.fillRect(
                        QRectF(left, line.bottom(), width, _BAR), QColor(*layers.CAUSES[part.name])
                    )
                    left += width
                line.translate(0, _BAR + 6)
            for part in parts:
                line.translate(0, self._line)
                swatch = QRectF(0, line.center().y() - _SWATCH / 2, _SWATCH, _SWATCH)
                painter.fillRect(swatch, QColor(*layers.CAUSES[part.name]))
                painter.setPen(ink)
                painter.drawText(line.adjusted(_SWATCH + 6, 0, 0, 0), LEFT, part.name)
                painter.drawText(
                    line, RIGHT, f"{part.share:.0%}" if len(self.by_model) == 1 else ""
                )
                painter.setPen(faint)
                room = line.adjusted(_SWATCH + 74, 0, -32, 0)
                painter.drawText(
                    room,
                    LEFT,
                    self.fontMetrics().elidedText(
                        part.cause, Qt.TextElideMode.ElideRight, int(room.width())
                    ),
                )
