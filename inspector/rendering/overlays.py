"""What lies over a picture: title, caption, scores, legend and scale bar. Sizes are in points."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from inspector.core import layers
from inspector.rendering.formulas import paint_formulas
from inspector.rendering.legend import paint_legend
from inspector.rendering.roc_plot import paint_roc
from inspector.rendering.scene import Scene
from inspector.rendering.text import FAINT_INK, INK, MARGIN, chip, plate, width_of, write
from inspector.rendering.viewport import Viewport

_WARNING = QColor(24, 20, 8), QColor(*layers.PREDICTION)
_ROC_SIDE = 170


def paint_overlays(
    painter: QPainter, scene: Scene, width: float, height: float, view: Viewport
) -> None:
    room = QRectF(MARGIN, MARGIN, width - 2 * MARGIN, height - 2 * MARGIN)
    if scene.title:
        room.setTop(chip(painter, room, scene.title, 13, centred=False))
    if scene.style.scale_bar and not scene.style.bare and (view.reserved or not scene.formulas):
        _scale_bar(painter, room, scene, view.scale / view.unit)
    if view.reserved:
        return  # The side panel has the rest.
    if scene.scores:
        room.setTop(_scores(painter, room, scene))
        if view.is_close_up:
            room.setTop(chip(painter, room, "Scores of the whole picture", 11))
    if scene.caption:
        room.setTop(chip(painter, room, scene.caption, 14))
    if scene.warning:
        room.setTop(chip(painter, room, scene.warning, 13, colours=_WARNING))
    if scene.style.bare:
        return
    for note in (layer.note for layer in scene.layers if layer.note):
        room.setTop(chip(painter, room, note, 13))
    if scene.curve and (scene.scores or scene.formulas):
        paint_roc(
            painter, QRectF(room.right() - _ROC_SIDE, room.top(), _ROC_SIDE, _ROC_SIDE), scene.curve
        )
    if scene.formulas:
        room.setBottom(paint_formulas(painter, room, scene.formulas) - MARGIN / 2)
    marks = scene.legend(view)
    if scene.style.legend and marks and room.height() > 20:
        room.setTop(room.center().y())
        room.setWidth(0.62 * room.width())
        paint_legend(painter, room, marks)


def _scores(painter: QPainter, room: QRectF, scene: Scene) -> float:
    scores = scene.scores
    ink = FAINT_INK.darker(130) if scene.style.pending else INK
    widths = [max(width_of(name, 12), width_of(value, 22, True)) + 24 for name, value, *_ in scores]
    shrink = min(1, room.width() / sum(widths))
    painter.save()
    painter.translate(room.center().x() - sum(widths) * shrink / 2, room.top())
    painter.scale(shrink, shrink)
    plate(painter, QRectF(0, 0, sum(widths), 52))
    for (name, value, is_on, _), width in zip(scores, widths, strict=True):
        write(painter, (width - width_of(name, 12)) / 2, 14, name, 12, INK if is_on else FAINT_INK)
        write(painter, (width - width_of(value, 22, True)) / 2, 35, value, 22, ink, bold=True)
        painter.translate(width, 0)
    painter.restore()
    return room.top() + 52 * shrink + 6


def _scale_bar(painter: QPainter, room: QRectF, scene: Scene, zoom: float) -> None:
    """`zoom` is points for each pixel of the sample."""
    size = scene.metres_per_pixel or 1
    most = min(110, room.width() / 5) / zoom * size
    if most <= 0:
        return
    decade = 10 ** math.floor(math.log10(most))
    amount = max(n * decade for n in (1, 2, 5) if n * decade <= most * 1.001)
    length = amount / size * zoom
    text = f"{amount / 1000:g} km" if amount >= 1000 else f"{amount:g} m"
    text = text if scene.metres_per_pixel else f"{amount:g} px"
    width, height = max(length, width_of(text, 11)) + 16, 30
    box = QRectF(room.right() - width, room.bottom() - height, width, height)
    plate(painter, box)
    write(painter, box.center().x() - width_of(text, 11) / 2, box.top() + 11, text, 11)
    painter.fillRect(QRectF(box.center().x() - length / 2, box.top() + 21, length, 3), INK)
