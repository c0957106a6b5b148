"""Saved views as the pages of one PDF."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QPainter

from inspector.core.errors import InputError
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.view import View
from inspector.files.dataset import DataSet
from inspector.files.opened_sample import open_sample
from inspector.rendering.page import Figure, write_pdf
from inspector.rendering.picture import paint_on_page
from inspector.rendering.scene import Scene, scenes
from inspector.session.request import Cards, Request
from inspector.session.style import Style, ring_of
from inspector.session.view_results import ViewResults

# In points, 16:9.
_WIDTH = 960
_HEIGHT = 540


def write_slides(
    path: Path,
    data: DataSet,
    views: Sequence[View],
    style: Style,
    cards: Cards,
    checkpoint: Checkpoint = keep_going,
) -> None:
    write_pdf(path, list(_pages(data, views, style, cards, checkpoint)))


def _pages(
    data: DataSet, views: Sequence[View], style: Style, cards: Cards, checkpoint: Checkpoint
) -> Iterator[Figure]:
    entries = {name: entry for entry in data.entries for name in (entry.name, entry.id)}
    for view in views:
        if view.sample not in entries:
            raise InputError(f"A saved view is of {view.sample!r}, which this set lacks.")
        opened = open_sample(data, entries[view.sample], view.settings, checkpoint)
        subject = opened.subject_under(view.settings)
        request = Request(opened.sample, view, cards.of(view, subject), subject=subject)
        own = replace(style, scores=True, is_talk=True, is_light=False, size=1, ring=ring_of(view))
        yield _page(scenes(opened, request, ViewResults.of(request, checkpoint), own), view)


def _page(shown: list[Scene], view: View) -> Figure:
    def paint(painter: QPainter, scale: float, vector: bool) -> None:
        columns = len(shown) if len(shown) < 4 else 2
        rows = -(-len(shown) // columns)
        width, height = round(_WIDTH * scale / columns), round(_HEIGHT * scale / rows)
        for i, scene in enumerate(shown):
            row, column = divmod(i, columns)
            viewport = scene.viewport(view.region, width, height, scale)
            paint_on_page(painter, column * width, row * height, scene, viewport, vector)

    return Figure(_WIDTH, _HEIGHT, paint, {})
