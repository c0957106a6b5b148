"""The sheet of keys."""

import math
from collections.abc import Iterable
from html import escape

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from inspector.gui.widgets.basic import row

_MOUSE = {"wheel": "Zoom at the cursor", "drag": "Pan", "click": "Pick a control node or a seed"}
_COLUMNS = 3


def show_keys(parent: QWidget, actions: Iterable[QAction]) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    keys = {a.shortcut().toString(native): a.text().rstrip("…") for a in actions if a.shortcuts()}
    lines = [
        f'<tr><td align="right"><b>{escape(key)}</b>&nbsp;&nbsp;</td><td>{escape(text)}</td></tr>'
        for key, text in (_MOUSE | keys).items()
    ]
    length = math.ceil(len(lines) / _COLUMNS)
    tables = (
        QLabel(f"<table>{''.join(lines[i : i + length])}</table>")
        for i in range(0, len(lines), length)
    )
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keys")
    dialog.setLayout(row(*tables, margin=16, spacing=24))
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()
