"""Saved views, which a clicker steps through."""

from __future__ import annotations

from dataclasses import replace

from inspector.core.view import Region, View
from inspector.reviewing.file import Review, same_patch
from inspector.session.events import Event
from inspector.session.navigation import Navigator
from inspector.session.review_store import ReviewStore
from inspector.session.state import ViewState


def _position(review: Review, view: View) -> int:
    """Where a view is in the file now; another window may have added or removed some."""
    for i, other in enumerate(review.views):
        same_edits = len(other.edits) == len(view.edits) and all(
            map(same_patch, other.edits, view.edits)
        )
        if same_edits and replace(other, edits=()) == replace(view, edits=()):
            return i
    return len(review.views)


class SavedViews:
    def __init__(self, state: ViewState, navigator: Navigator, store: ReviewStore) -> None:
        self._state = state
        self._navigator = navigator
        self._store = store
        self.changed = Event()
        # The demo's tour takes the place of the user's own views while it runs.
        self.tour: tuple[View, ...] = ()
        self.position: int | None = None
        store.changed.connect(lambda: self._move_to(self.position))
        state.data_changed.connect(self.end_tour)

    @property
    def all(self) -> tuple[View, ...]:
        return self.tour or self._store.review.views

    def _move_to(self, position: int | None) -> None:
        self.position = position if (position or 0) < len(self.all) else None
        self.changed.emit()

    def start_tour(self, tour: tuple[View, ...]) -> None:
        self.tour = tour
        self.go(0)

    def end_tour(self) -> None:
        if self.tour:
            self.tour = ()
            self._state.change(caption="", explained=None, edits=())
            self._move_to(None)

    def go(self, position: int) -> None:
        view = self.all[position]
        if self.tour:
            keys = "PgDn: next" if position + 1 < len(self.tour) else "Esc: explore"
            caption = f"{view.caption}  ({position + 1}/{len(self.tour)}, {keys})"
            view = replace(view, caption=caption)
        self._state.set_style(ring=None)
        self._navigator.show(view)
        self._move_to(position)

    def step(self, by: int) -> None:
        wanted = 0 if self.position is None else self.position + by
        self.go(min(len(self.all) - 1, max(0, wanted)))

    def save(self, region: Region | None, caption: str = "") -> bool:
        view = replace(self._state.view, region=region, caption=caption)
        if not self._store.change(lambda review: replace(review, views=(*review.views, view))):
            return False
        self.tour = ()
        self._move_to(len(self.all) - 1)
        return True

    def move(self, by: int | None) -> None:
        """Moves the current view; None removes it."""
        position = self.position
        assert position is not None
        view = self.all[position]

        def moved(review: Review) -> Review:
            views = list(review.views)
            at = _position(review, view)
            del views[at : at + 1]
            if by is not None:
                views.insert(max(0, at + by), view)
            return replace(review, views=tuple(views))

        if self._store.change(moved):
            self._move_to(None if by is None else max(0, position + by))
