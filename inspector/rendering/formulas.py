"""Setting formulas: once with their symbols, once with the picture's numbers."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from inspector.core.layers import Formula, Fraction, Quantity
from inspector.core.metric import format_value
from inspector.rendering.text import INK, plate, width_of, write

_SIZE = 15
_GAP = 5
_ROW = 48
# How far a stacked formula is scaled.
_SMALLEST = 0.62
_LARGEST = 0.8

# Text and its colour; or a fraction of two runs of those.
Word = tuple[str, QColor]
Item = Word | tuple[list[Word], list[Word]]


def _word(term: str | Quantity, as_number: bool) -> Word:
    if isinstance(term, str):
        return term, INK
    number = f"{term.value:,.0f}" if abs(term.value) >= 1000 else format_value(term.value)
    # The overlay's red and blue are too dark for text on a dark plate.
    colour = QColor(*term.colour).lighter(125) if term.colour else INK
    return number if as_number else term.symbol, colour


def _items(formula: Formula) -> list[Item]:
    items: list[Item] = []
    for as_number in (False, True):
        items.append(("=", INK))
        for term in formula.terms:
            if isinstance(term, Fraction):
                above, below = (
                    [_word(t, as_number) for t in part] for part in (term.above, term.below)
                )
                items.append((above, below))
            else:
                items.append(_word(term, as_number))
    return [*items, ("=", INK)]


def _width(items: Sequence[Item]) -> float:
    total: float = _GAP * (len(items) - 1)
    for item in items:
        match item:
            case (str(text), _):
                total += width_of(text, _SIZE)
            case (list(above), list(below)):
                total += max(_width(above), _width(below)) + 4
    return total


def _set(painter: QPainter, x: float, middle: float, items: Sequence[Item]) -> None:
    for item in items:
        width = _width([item])
        match item:
            case (str(text), QColor() as colour):
                write(painter, x, middle, text, _SIZE, colour)
            case (list(above), list(below)):
                _set(painter, x + (width - _width(above)) / 2, middle - 11, above)
                _set(painter, x + (width - _width(below)) / 2, middle + 11, below)
                painter.setPen(QPen(INK, 1))
                painter.drawLine(QLineF(x, middle, x + width, middle))
        x += width + _GAP


def paint_formulas(painter: QPainter, room: QRectF, formulas: Sequence[Formula]) -> float:
    """At the foot of `room`, smaller if need be. Returns where they begin."""
    rows = [(formula.name, _items(formula), format_value(formula.value)) for formula in formulas]
    indent = 14 + max(width_of(name, _SIZE, True) for name, _, _ in rows)
    width = (
        indent + max(_width(items) + width_of(value, _SIZE, True) for _, items, value in rows) + 24
    )
    height = _ROW * len(rows) + 8
    shrink = min(1, room.width() / width)
    painter.save()
    painter.translate(room.center().x() - width * shrink / 2, room.bottom() - height * shrink)
    painter.scale(shrink, shrink)
    plate(painter, QRectF(0, 0, width, height))
    for row, (name, items, value) in enumerate(rows):
        middle = 4 + _ROW * (row + 0.5)
        write(painter, indent - width_of(name, _SIZE, True), middle, name, _SIZE, bold=True)
        _set(painter, indent + _GAP, middle, items)
        write(painter, indent + 2 * _GAP + _width(items), middle, value, _SIZE, bold=True)
    painter.restore()
    return room.bottom() - height * shrink


def paint_stacked(
    painter: QPainter, top: float, width: float, formulas: Sequence[Formula]
) -> float:
    """For a narrow place: the name and value, then symbols and numbers. Returns where they end."""
    for formula in formulas:
        write(painter, 0, top + 8, f"{formula.name} = {format_value(formula.value)}", 12, bold=True)
        top += 17
        items = _items(formula)[:-1]
        half = len(items) // 2
        # On one line if that leaves them large enough.
        lines = [items] if _width(items) * _SMALLEST < width else [items[:half], items[half:]]
        for line in lines:
            shrink = min(_LARGEST, width / _width(line))
            height = shrink * (
                _ROW - 4 if any(isinstance(item[0], list) for item in line) else _ROW / 2
            )
            painter.save()
            painter.translate(0, top + height / 2)
            painter.scale(shrink, shrink)
            _set(painter, 0, 0, line)
            painter.restore()
            top += height
        top += 4
    return top
