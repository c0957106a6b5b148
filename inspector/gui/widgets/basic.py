"""Small shared widgets. Text that may come from a file is always shown as plain text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from inspector.gui.widgets.overrides import called_by_qt

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
FAINT = QPalette.ColorRole.PlaceholderText


def tooltip(text: str) -> str:
    return f"<qt>{escape(text)}</qt>".replace("\n", "<br>") if text else ""


def label(text: str = "", faint: bool = False, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if faint:
        widget.setForegroundRole(FAINT)
    if wrap:
        widget.setSizePolicy(QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred))
        widget.setWordWrap(True)
    return widget


def heading(text: str) -> QLabel:
    widget = label(text)
    widget.setFont(resized(widget.font(), 1, bold=True))
    widget.setContentsMargins(0, 8, 0, 0)
    return widget


def set_or_hide(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


class Line(QWidget):
    """One line that is cut short rather than widen the window, and changes without a relayout."""

    def __init__(
        self,
        align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
        elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
    ) -> None:
        super().__init__()
        self._elide = elide
        self._text = ""
        self._align = align | Qt.AlignmentFlag.AlignVCenter
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setToolTip(tooltip(text))
            self.update()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            text = self.fontMetrics().elidedText(self._text, self._elide, self.width())
            painter.drawText(self.rect(), self._align, text)


def button(text: str, slot: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tooltip(tip))
    # A click leaves the keys with the picture.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: slot())
    return widget


def tool_button(text: str, tip: str = "", checkable: bool = False) -> QToolButton:
    widget = QToolButton(autoRaise=True)
    widget.setText(text)
    widget.setToolTip(tip)
    widget.setCheckable(checkable)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def thin_progress_bar() -> QProgressBar:
    widget = QProgressBar(textVisible=False)
    widget.setMaximumHeight(6)
    return widget


def combo(items: Sequence[str], picked: Callable[[int], object]) -> QComboBox:
    widget = QComboBox(minimumContentsLength=4)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.addItems(items)
    widget.activated.connect(lambda index: picked(index))
    return widget


Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def _filled(layout: QBoxLayout, items: Sequence[Item], margin: int, spacing: int) -> Any:
    """An item may come with its stretch; None is empty space."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for entry in items:
        item, stretch = entry if isinstance(entry, tuple) else (entry, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*items: Item, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def single_shot(parent: QObject, milliseconds: int, slot: Callable[[], object]) -> QTimer:
    timer = QTimer(parent, singleShot=True, interval=milliseconds)
    timer.timeout.connect(lambda: slot())
    return timer


def resized(font: QFont, factor: float, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setBold(bold)
    return font


def run_dialog(dialog: QDialog) -> bool:
    """Whether it is accepted. Its fields can be read until the event loop next turns."""
    answer = dialog.exec()
    dialog.deleteLater()
    return bool(answer)
