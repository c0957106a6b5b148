"""Saved views, which a clicker steps through."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.core.view import View
from inspector.gui.canvas.canvas import CanvasGrid
from inspector.gui.widgets.basic import Rows, Table, button, column, label, row
from inspector.review.file import Review, same_patch
from inspector.session.review_store import ReviewStore
from inspector.session.state import Session


def _position(review: Review, view: View) -> int:
    """Where a view is in the file now; another window may have added or removed some."""
    for i, other in enumerate(review.views):
        same_edits = len(other.edits) == len(view.edits) and all(
            map(same_patch, other.edits, view.edits)
        )
        if same_edits and replace(other, edits=()) == replace(view, edits=()):
            return i
    return len(review.views)


class Views(QWidget):
    def __init__(self, session: Session, stage: CanvasGrid, notebook: ReviewStore) -> None:
        super().__init__()
        self._session, self._stage, self._notebook = session, stage, notebook
        # The demo's tour takes the place of the user's own views while it runs.
        self.tour: tuple[View, ...] = ()
        self.position: int | None = None
        self.table = Table(Rows(self._cell), self.go)
        self.table.horizontalHeader().hide()
        self.caption = QLineEdit(placeholderText="Caption of the next view")
        self.caption.returnPressed.connect(self.save)
        self._editing = (
            button("Move up", lambda: self._move(-1)),
            button("Remove", lambda: self._move(None)),
        )
        hint = label(
            "A view keeps the sample, place, layers, settings and edits. "
            "When presenting, PgDn and PgUp step through them.",
            faint=True,
            wrap=True,
        )
        self.setLayout(
            column(
                (self.table, 1),
                self.caption,
                row(button("Save view", self.save, "Ctrl+D"), *self._editing),
                hint,
                margin=6,
            )
        )
        notebook.changed.connect(self._show)
        session.data_changed.connect(self.end_tour)

    @property
    def views(self) -> tuple[View, ...]:
        return self.tour or self._notebook.review.views

    def _cell(self, position: int, _: int) -> str:
        view = self.views[position]
        return f"{position + 1}. {view.caption or view.sample}"

    def _show(self) -> None:
        self.position = self.position if (self.position or 0) < len(self.views) else None
        self.table.rows.show(range(len(self.views)), ["View"])
        self.table.mark(self.position, reveal=True)
        for each in self._editing:
            each.setEnabled(self.position is not None and not self.tour)

    def start_tour(self, tour: tuple[View, ...]) -> None:
        self.tour = tour
        self.go(0)

    def end_tour(self) -> None:
        if self.tour:
            self.tour, self.position = (), None
            self._session.change(caption="", explained=None, edits=())
            self._show()

    def go(self, position: int) -> None:
        self.position, view = position, self.views[position]
        if self.tour:
            keys = "PgDn: next" if position + 1 < len(self.tour) else "Esc: explore"
            view = replace(
                view, caption=f"{view.caption}  ({position + 1}/{len(self.tour)}, {keys})"
            )
        self._session.set_style(ring=None)
        self._session.navigator.show(view)
        self._show()

    def step(self, by: int) -> None:
        self.go(
            0 if self.position is None else min(len(self.views) - 1, max(0, self.position + by))
        )

    def save(self) -> None:
        view = replace(
            self._session.view, region=self._stage.visible_region(), caption=self.caption.text()
        )
        if self._notebook.change(lambda review: replace(review, views=(*review.views, view))):
            self.tour, self.position = (), len(self._notebook.review.views) - 1
            self.caption.clear()
            self._stage.setFocus()
            self._show()

    def _move(self, by: int | None) -> None:
        """None removes the view."""
        assert self.position is not None
        view = self.views[self.position]

        def moved(review: Review) -> Review:
            views, at = list(review.views), _position(review, view)
            del views[at : at + 1]
            if by is not None:
                views.insert(max(0, at + by), view)
            return replace(review, views=tuple(views))

        if self._notebook.change(moved):
            self.position = None if by is None else max(0, self.position + by)
            self._show()
