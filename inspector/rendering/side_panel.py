"""For a talk: the caption, scores and formula beside the picture, so that they cover none of it."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPicture

from inspector.core import layers
from inspector.rendering.formulas import paint_stacked
from inspector.rendering.legend import ROW, paint_legend
from inspector.rendering.roc_plot import paint_roc
from inspector.rendering.scene import Scene
from inspector.rendering.text import FAINT_INK, INK, font, width_of, write
from inspector.rendering.viewport import Viewport

# In points.
_MARGIN = 14
_GAP = 10
_SCORE_ROW = 21
_ROC_HEIGHT = 180
_ROC_HEIGHT_UNDER_FORMULAS = 110
_GROUND = QColor(14, 15, 18)
_STANDS_OUT = QColor(*layers.RAMP[-1])


def paint_side_panel(painter: QPainter, scene: Scene, box: QRectF, view: Viewport) -> None:
    """All of it shrinks if it would not fit."""
    painter.fillRect(box, _GROUND)
    room = box.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
    rows = (
        width_of(headline.label, 13, True) + width_of(headline.value, 17, True)
        for headline in scene.scores
    )
    width = max(room.width(), max(rows, default=0) + _GAP)
    nowhere = QPicture()
    with QPainter(nowhere) as measuring:
        height = _paint(measuring, scene, width, view)
    shrink = min(room.width() / width, room.height() / max(height, 1))
    painter.save()
    painter.translate(room.topLeft())
    painter.scale(shrink, shrink)
    _paint(painter, scene, max(width, room.width() / shrink**0.5), view)
    painter.restore()


def _paragraph(
    painter: QPainter, top: float, width: float, text: str, size: int, ink: QColor
) -> float:
    if not text:
        return top
    box = QFontMetricsF(font(size)).boundingRect(
        QRectF(0, top, width, 0), Qt.TextFlag.TextWordWrap, text
    )
    painter.setFont(font(size))
    painter.setPen(ink)
    painter.drawText(QRectF(0, top, width, box.height()), Qt.TextFlag.TextWordWrap, text)
    return box.bottom() + _GAP


def _paint(painter: QPainter, scene: Scene, width: float, view: Viewport) -> float:
    """Returns its height."""
    top = _paragraph(painter, 0, width, scene.caption, 15, INK)
    top = _paragraph(painter, top, width, scene.warning, 12, QColor(*layers.PREDICTION))
    # With a formula, the other scores would only distract.
    scores = [headline for headline in scene.scores if headline.is_layer_on or not scene.formulas]
    for headline in scores:
        is_bright = headline.is_layer_on or scene.style.contrast
        ink = INK if is_bright and not scene.style.pending else FAINT_INK
        ink = _STANDS_OUT if headline.has_moved else ink
        is_bold = headline.is_layer_on or headline.has_moved
        write(painter, 0, top + _SCORE_ROW / 2, headline.label, 13, ink, is_bold)
        write(
            painter,
            width - width_of(headline.value, 17, True),
            top + _SCORE_ROW / 2,
            headline.value,
            17,
            ink,
            True,
        )
        top += _SCORE_ROW
    if scores and view.is_close_up:
        top = (
            _paragraph(painter, top, width, "These are the whole picture's scores.", 10, FAINT_INK)
            - _GAP
        )
    top += _GAP
    for layer in scene.layers:
        top = _paragraph(painter, top, width, layer.note, 12, INK)
    if scene.formulas:
        top = paint_stacked(painter, top, width, scene.formulas) + _GAP / 2
    if curve := scene.curve:
        height = _ROC_HEIGHT_UNDER_FORMULAS if scene.formulas else _ROC_HEIGHT
        paint_roc(painter, QRectF(0, top, width, height), curve)
        top += height
    if scene.style.legend and (marks := scene.legend(view)):
        height = ROW * (len(marks) + 1)
        paint_legend(painter, QRectF(-8, top, width + 8, height), marks)
        top += height
    return top
