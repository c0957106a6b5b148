"""Telling listeners of a change."""

from collections.abc import Callable
from typing import Any


class Event:
    """Calls its listeners at once, in the order in which they connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[..., object]] = []

    def connect(self, listener: Callable[..., object]) -> None:
        self._listeners.append(listener)

    def emit(self, *news: Any) -> None:
        for listener in self._listeners:
            listener(*news)

    def disconnect_all(self) -> None:
        self._listeners.clear()
