"""The sheet of keys, and the manual."""

from html import escape

from PySide6.QtCore import QUrl
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLabel, QMenu, QMenuBar, QTextBrowser, QWidget

from inspector.files.demo import MANUAL
from inspector.gui.widgets.basic import column, row

_MOUSE = {"wheel": "Zoom at the cursor", "drag": "Pan", "click": "Pick a control node or a seed"}
_COLUMNS = 3


def _shown(parent: QWidget, title: str, layout: object) -> QDialog:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLayout(layout)  # type: ignore[arg-type]
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()
    return dialog


def show_keys(parent: QWidget, menus: QMenuBar) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    groups = {"Mouse": _MOUSE}
    for menu in (menu for menu in menus.findChildren(QMenu) if menu.parent() is menus):
        keyed = (action for action in menu.actions() if action.shortcuts())
        keys = {action.shortcut().toString(native): action.text().rstrip("…") for action in keyed}
        groups[menu.title().replace("&", "")] = keys
    columns: list[list[str]] = [[] for _ in range(_COLUMNS)]
    for title, keys in sorted(groups.items(), key=lambda group: -len(group[1])):
        lines = min(columns, key=len)
        lines.append(
            f'<tr><td></td><td style="padding-top:8px"><big><b>{title}</b></big></td></tr>'
        )
        for key, text in keys.items():
            cell = f'<td align="right"><b>{escape(key)}</b>&nbsp;&nbsp;</td>'
            lines.append(f"<tr>{cell}<td>{escape(text)}</td></tr>")
    tables = (column(QLabel(f"<table>{''.join(lines)}</table>"), None) for lines in columns)
    _shown(parent, "Keys", row(*tables, margin=16, spacing=24))


def show_manual(parent: QWidget, page: str) -> None:
    browser = QTextBrowser(openExternalLinks=True)
    browser.document().setDocumentMargin(18)
    browser.setSource(QUrl.fromLocalFile(MANUAL / f"{page}.md"))
    _shown(parent, "Manual", column(browser)).resize(900, 660)
