"""Opening the window."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from inspector.api.declaring import takes
from inspector.api.keywords import (
    PathName,
    ViewKeywords,
)
from inspector.core.errors import AmbiguousInput
from inspector.core.view import View
from inspector.files.opened_sample import OpenedSample, open_set
from inspector.rendering.application import NoDisplay, require_display
from inspector.reviewing.finding import LabelsMoved
from inspector.session.startup import Startup, resolve

if TYPE_CHECKING:
    from inspector.gui.shell.window import Window

T = TypeVar("T")


@takes(ViewKeywords)
def view(
    source: PathName | None = None,
    *,
    block: bool = True,
    ask: bool = False,
    **options: Unpack[ViewKeywords],
) -> Window:
    """Open the window; with no data, on the demo.

    Parameters
    ----------
    source : path, optional
        A folder whose parts have the usual names, or a review file. Keywords override it.
    block : bool, optional
        Return only when the window is closed. Otherwise something else must run Qt's event loop:
        your own application, ``%gui qt`` in IPython, or the window's `wait`.
    ask : bool, optional
        Where a file could mean several things, ask in a dialog rather than raise.

    Returns
    -------
    Window
        With `scores`, `summary`, `set`, `wait` and the signal `settled`.

    Examples
    --------
    >>> window = inspector.view(block=False)
    >>> window.set(threshold=0.3)
    >>> window.scores.apls > 0.9
    True
    >>> window.close()
    True
    """
    try:
        startup = resolve(source, dict(options), demo=True)
    except LabelsMoved as question:
        if not ask:
            raise
        startup = resolve(source, dict(options) | _found_again(question))
    try:
        opened, shown = _open_while_qt_loads(startup)
    except AmbiguousInput as question:
        if not (ask and question.choices):
            raise
        opened, shown = _open(_answered(question, startup))
    from inspector.gui.shell import app

    window = app.show(opened, shown, startup.review)
    if block:
        app.run_until_closed(window)
    return window


def _open(startup: Startup) -> tuple[OpenedSample, View]:
    data = startup.data_set()
    shown = startup.view(data)
    return open_set(data, startup.settings, shown.sample), shown


def _open_while_qt_loads(startup: Startup) -> tuple[OpenedSample, View]:
    """Bad input is told of before a missing display."""
    with ThreadPoolExecutor(1) as reader:
        opening = reader.submit(_open, startup)
        try:
            require_display()
            import inspector.gui.shell.app  # noqa: F401
        except NoDisplay:
            opening.result()
            raise
        return opening.result()


def _asked(question: AmbiguousInput, dialog: Callable[[ModuleType], T | None]) -> T:
    """The answer from one of the app's dialogs. With no display or no answer, it is raised."""
    try:
        require_display()
    except NoDisplay:
        raise question from None
    from inspector.gui.shell import app

    answer = dialog(app)
    if answer is None:
        raise question
    return answer


def _found_again(question: LabelsMoved) -> dict[str, Any]:
    return _asked(question, lambda app: app.ask_for_labels(question))


def _answered(question: AmbiguousInput, startup: Startup) -> Startup:
    inputs, settings = _asked(question, lambda app: app.ask(startup.inputs, startup.settings))
    return replace(startup, inputs=inputs, settings=settings)
