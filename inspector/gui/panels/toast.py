"""A passing remark. It floats, so that the picture does not move under the mouse."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QLabel, QWidget

from inspector.gui.widgets.basic import single_shot
from inspector.session.session import Session

_SHOWN_MS = 6000
# In pixels.
_MARGIN = 44
_PADDING = 10
# Below the pictures' titles.
_TOP = 84


class Toast(QLabel):
    def __init__(self, session: Session, over: QWidget) -> None:
        super().__init__(over, textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=_PADDING)
        self._over = over
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet("background: #1d6b50; color: white; border-radius: 6px")
        self._hide_soon = single_shot(self, _SHOWN_MS, self.hide)
        self.hide()
        session.remarked.connect(self.say)
        session.failed.connect(lambda *_: self.hide())

    def say(self, message: str) -> None:
        self.setText(message)
        room = QRect(0, 0, self._over.width() - 2 * _MARGIN, 0)
        text = self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, message)
        width = min(room.width(), text.width() + 2 * _PADDING + 8)
        self.setGeometry((self._over.width() - width) // 2, _TOP, width, self.heightForWidth(width))
        self.raise_()
        self.show()
        self._hide_soon.start()
