"""Saved views, which a clicker steps through."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from inspector.core.view import Region, View
from inspector.reviewing.changes import Views
from inspector.reviewing.stored_views import dump_view
from inspector.session.curves import Curves
from inspector.session.events import Event
from inspector.session.navigation import Navigator
from inspector.session.review_store import ReviewStore
from inspector.session.state import ViewState

Stored = dict[str, Any]


class SavedViews:
    def __init__(
        self, state: ViewState, navigator: Navigator, store: ReviewStore, curves: Curves
    ) -> None:
        self._state = state
        self._navigator = navigator
        self._store = store
        self._curves = curves
        self.changed = Event()
        # The demo's tour takes the place of the user's own views while it runs.
        self.tour: tuple[View, ...] = ()
        self.position: int | None = None
        # Each with the position that it had.
        self.removed: list[tuple[int, Stored]] = []
        store.changed.connect(lambda _: self._move_to(self.position))
        state.data_changed.connect(self.end_tour)
        state.data_changed.connect(self.removed.clear)

    @property
    def all(self) -> tuple[View, ...]:
        return self.tour or self._store.review.views

    def as_shown(self, view: View) -> View:
        return self._store.labels.view_here(view, self._state.view.settings)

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
            hint = "" if self._state.style.is_talk else f", {keys}"
            view = replace(view, caption=f"{view.caption}  ({position + 1}/{len(self.tour)}{hint})")
        else:
            view = self.as_shown(view)
        self._state.restore_ring(view)
        self._state.set_style(swipe=view.swipe)
        self._navigator.show(view)
        self._curves.want(view.has_curves)
        self._move_to(position)

    def step(self, by: int) -> None:
        wanted = 0 if self.position is None else self.position + by
        self.go(min(len(self.all) - 1, max(0, wanted)))

    def _store_views(self, change: Callable[[list[Stored]], list[Stored]]) -> bool:
        """The change is to what the file holds now, as another window may have added some."""
        return self._store.change(lambda: [Views(views=change(self._store.review.stored_views))])

    def _current(self, region: Region | None, caption: str) -> Stored:
        view = self._state.view_as_shown(region)
        sample = self._store.labels.id_of(view.sample)
        has_curves = self._curves.is_wanted
        return dump_view(replace(view, sample=sample, caption=caption, has_curves=has_curves))

    def update(self, region: Region | None) -> None:
        """The current view becomes what is on show, and keeps its caption."""
        assert self.position is not None
        self._replace(self._current(region, self.all[self.position].caption))

    def rename(self, caption: str) -> None:
        assert self.position is not None
        self._replace(self._store.review.stored_views[self.position] | {"caption": caption})
        self._state.change(caption=caption)

    def _replace(self, new: Stored) -> None:
        assert self.position is not None
        old = self._store.review.stored_views[self.position]
        self._store_views(
            lambda views: (
                [new if saved is old else saved for saved in views]
                if any(saved is old for saved in views)
                else [*views, new]
            )
        )

    def save(self, region: Region | None, caption: str = "") -> bool:
        stored = self._current(region, caption)
        if not self._store_views(lambda views: [*views, stored]):
            return False
        self.tour = ()
        if caption:
            self._state.change(caption=caption)
        self._move_to(len(self.all) - 1)
        return True

    def move(self, by: int | None) -> None:
        """Moves the current view; None removes it."""
        position = self.position
        assert position is not None
        view = self._store.review.stored_views[position]

        def moved(views: list[Stored]) -> list[Stored]:
            at = views.index(view) if view in views else len(views)
            others = views[:at] + views[at + 1 :]
            if by is not None:
                others.insert(max(0, at + by), view)
            return others

        if self._store_views(moved):
            if by is None:
                self.removed.append((position, view))
            self._move_to(None if by is None else max(0, position + by))

    def restore(self) -> None:
        """The view that was removed last."""
        at, view = self.removed[-1]
        if self._store_views(lambda views: [*views[:at], view, *views[at:]]):
            self.removed.pop()
            self._move_to(at)
