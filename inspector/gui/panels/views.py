"""The list of saved views."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.gui.canvas.grid import CanvasGrid
from inspector.gui.widgets.basic import button, column, label, row
from inspector.gui.widgets.tables import Rows, Table
from inspector.session.session import Session


class ViewsPanel(QWidget):
    def __init__(self, session: Session, grid: CanvasGrid) -> None:
        super().__init__()
        views = self._views = session.views
        self._grid = grid
        self.table = Table(Rows(self._cell), views.go)
        self.table.horizontalHeader().hide()
        self.caption = QLineEdit(placeholderText="Caption")
        # The position of the view whose caption is in the box.
        self._renamed: int | None = None
        self.caption.returnPressed.connect(
            lambda: self._rename() if self._is_renaming else self.save()
        )
        self._editing = (
            button("Rename", self._rename, "Give the chosen view the caption above"),
            button(
                "Update", lambda: views.update(grid.visible_region()), "Make it what is on show"
            ),
            button("Remove", lambda: views.move(None)),
            button("Move up", lambda: views.move(-1)),
            button("Move down", lambda: views.move(1)),
        )
        self.restore = button("Restore", views.restore, "Bring back the view removed last")
        self.more = row(button("Save view", self.save, "Ctrl+D"))
        hint = label(
            "A view keeps the sample, place, layers, settings and edits. "
            "When presenting, the arrow keys step through them.",
            faint=True,
            wrap=True,
        )
        rows = row(*self._editing[:3]), row(*self._editing[3:], self.restore)
        self.setLayout(column((self.table, 1), self.caption, self.more, *rows, hint, margin=6))
        views.changed.connect(self._show)

    def _cell(self, position: int, _: int) -> str:
        view = self._views.all[position]
        return f"{position + 1}. {view.caption or f'Sample {view.sample}'}"

    def _show(self) -> None:
        views = self._views
        self.table.rows.show(range(len(views.all)), ["View"])
        self.table.mark(views.position, reveal=True)
        self.restore.setEnabled(bool(views.removed) and not views.tour)
        for each in self._editing:
            each.setEnabled(views.position is not None and not views.tour)

    @property
    def _is_renaming(self) -> bool:
        return self._renamed is not None and self._renamed == self._views.position

    def _rename(self) -> None:
        if self.caption.text() or self._is_renaming:
            self._views.rename(self.caption.text())
            self.caption.clear()
            self._renamed = None
            self._grid.setFocus()
        else:
            self._renamed = self._views.position
            self.caption.setText(self._views.all[self._views.position or 0].caption)
            self.caption.setFocus()

    def save(self) -> None:
        self._renamed = None
        if self._views.save(self._grid.visible_region(), self.caption.text()):
            self.caption.clear()
            self._grid.setFocus()
