"""A card for each score. It is also the switch of that score's layer."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QCheckBox, QScrollArea, QWidget

from inspector.core.layers import Choice, Quantity
from inspector.core.metric import Metric, Score, format_change, format_value
from inspector.gui.panels.charts import Matrix, RocPlot
from inspector.gui.widgets.basic import FAINT, RIGHT, column, combo, label, row, tool_button
from inspector.gui.widgets.theme import ACCENT
from inspector.render.scene import shown_value
from inspector.scores import SCORES
from inspector.scores.measuring import Scores
from inspector.session.state import Session

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def resized(font: QFont, factor: float, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setBold(bold)
    return font


@dataclass(frozen=True)
class CardText:
    """What a card says under its headline."""

    parts: tuple[Quantity, ...] = ()
    # A label and one or more columns of text; short rows go two abreast.
    rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    is_pending: bool = False
    # More is on its way, so the card keeps its height rather than jump.
    is_partial: bool = False


class _Painted(QWidget):
    """Painted rather than built of labels, as it changes with every frame of a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.figures = CardText()
        self._line = self.fontMetrics().height()
        self.setFont(resized(self.font(), 0.9))

    def _is_abreast(self) -> bool:
        half = self.width() / 2 - 12
        rows = self.figures.rows
        return all(
            len(r) == 2 and self.fontMetrics().horizontalAdvance(f"{r[0]}0.000") <= half
            for r in rows
        )

    def show_figures(self, figures: CardText) -> None:
        if figures != self.figures:
            self.figures = figures
            self._fit()
            self.update()

    def _fit(self) -> None:
        f = self.figures
        lines = math.ceil(len(f.rows) / (1 + self._is_abreast())) + len(f.notes)
        height = lines * self._line + (self._line + 8) * bool(f.parts)
        self.setFixedHeight(max(height, self.minimumHeight() * f.is_partial))

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        f, width, line, top = self.figures, self.width(), self._line, 0.0
        faint = self.palette().color(FAINT)
        strong = faint if f.is_pending else self.palette().color(QPalette.ColorRole.Text)
        with QPainter(self) as painter:
            if f.parts:
                self._paint_parts(painter, faint)
                top += line + 8
            across = 1 + self._is_abreast()
            cell, digits = (
                (width - 14 * (across - 1)) / across,
                self.fontMetrics().horizontalAdvance("+0.000  "),
            )
            for i, (name, *values) in enumerate(f.rows):
                box = QRectF(i % across * (cell + 14), top + i // across * line, cell, line)
                painter.setPen(faint)
                painter.drawText(box, LEFT, name)
                painter.setPen(strong if name else faint)
                for place, value in enumerate(reversed(values)):
                    painter.drawText(box.adjusted(0, 0, -place * digits, 0), RIGHT, value)
            top += math.ceil(len(f.rows) / across) * line
            painter.setPen(faint)
            for i, note in enumerate(f.notes):
                text = self.fontMetrics().elidedText(note, Qt.TextElideMode.ElideRight, width)
                painter.drawText(QRectF(0, top + i * line, width, line), LEFT, text)

    def _paint_parts(self, painter: QPainter, ink: QColor) -> None:
        parts, left = self.figures.parts, 0.0
        total = sum(part.value for part in parts) or 1
        for part in parts:
            width = self.width() * part.value / total
            painter.fillRect(QRectF(left, 2, width, 4), QColor(*part.colour or (0, 0, 0)))
            left += width
        texts = [f"{part.symbol} {format_value(part.value)}" for part in parts]
        if self.fontMetrics().horizontalAdvance("  ".join(texts)) > self.width():
            texts = [texts[0], texts[-1]]
        widths = [self.fontMetrics().horizontalAdvance(text) for text in texts]
        gap, left = (self.width() - sum(widths)) / (len(texts) - 1), 0.0
        painter.setPen(ink)
        for text, width in zip(texts, widths, strict=True):
            painter.drawText(QRectF(left, 7, width + 2, self._line), LEFT, text)
            left += width + gap


class Card(QWidget):
    def __init__(self, session: Session, score: Score) -> None:
        super().__init__()
        self._session, self.score = session, score
        self.switch = QCheckBox(score.title)
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.switch.setFont(resized(self.font(), 1, bold=True))
        self.switch.setToolTip(f"Show this layer ({list(SCORES).index(score.key) + 1})")
        self.switch.clicked.connect(lambda on: session.switch_layer(score.key, on))
        self.explain = tool_button("ƒ", "Show the formula (E)", checkable=True)
        self.explain.clicked.connect(self._explain)
        self.headline, self.painted = label("…"), _Painted()
        self.headline.setFont(resized(self.font(), 1.45, bold=True))
        self.headline.setAlignment(RIGHT)
        self.headline.setFixedSize(self.headline.fontMetrics().horizontalAdvance("0.000") + 4, 24)
        name = score.headline.label
        self._name = label(name if name.lower() not in score.title.lower() else "", faint=True)
        self._about = label(score.about, faint=True, wrap=True)
        self._hint = label(score.hint, wrap=True)
        for small in (self._about, self._hint):
            small.setFont(resized(self.font(), 0.9))
        self.mode = combo(score.modes, lambda mode: session.choose(score.key, mode=mode))
        self.roc: RocPlot | None = None
        self.matrix: Matrix | None = None
        head = row(self.switch, self.explain, None, self._name, self.headline, spacing=2)
        self._layout = column(head, self._about, self.painted, self.mode, self._hint, spacing=2)
        self._layout.setContentsMargins(10, 4, 10, 7)
        self.setLayout(self._layout)
        self._is_on = False

    def _explain(self, on: bool) -> None:
        view, key = self._session.view, self.score.key
        self._session.change(
            explained=key if on else None,
            layers=(key,) if on and key not in view.layers else view.layers,
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.switch.click()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(self.palette().base())
            painter.setPen(QPen(ACCENT if self._is_on else self.palette().mid().color(), 1))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def show_view(self) -> None:
        request, key = self._session.request, self.score.key
        if self._is_on != (key in request.layers):
            self._is_on = not self._is_on
            self.update()
        self.switch.setChecked(self._is_on)
        self.explain.setChecked(request.view.explained == key)
        self.mode.setVisible(self._is_on and bool(self.score.modes))
        self.mode.setCurrentIndex(request.view.choices.get(key, Choice()).mode)
        self._hint.setVisible(self._is_on and bool(self.score.hint))
        self._about.setVisible(not (request.is_edited or request.sample.second))
        self.setEnabled(request.sample.prediction is not None)

    def show_frame(self) -> None:
        session, key, name = self._session, self.score.key, self.score.headline.name
        pieces, request = session.results.pieces(key), session.request
        numbers = session.results.numbers(request.shown, key)
        is_pending = session.is_overdue and session.results.is_stale(request, key)
        self.headline.setText(shown_value(numbers, name).lstrip("≈"))
        self.headline.setForegroundRole(
            FAINT if is_pending or name in numbers.margins else QPalette.ColorRole.Text
        )
        self._name.setText(self._name.text().rstrip("≈") + "≈" * (name in numbers.margins))
        parts = next((piece.parts for piece in pieces if piece.parts), ())
        is_partial = any(value.name not in numbers for value in self.score.metrics)
        figures = CardText(parts, self._rows(numbers), self._notes(numbers), is_pending, is_partial)
        self.painted.show_figures(figures)
        self._show_charts(numbers)

    def _rows(self, numbers: Scores) -> tuple[tuple[str, ...], ...]:
        request, frame, key = self._session.request, self._session.results, self.score.key
        values = [value for value in self.score.metrics if _is_worth_a_line(value, numbers)]
        if request.sample.prediction is None:
            return ()
        if request.is_edited and request.shown == "first":
            titles, pair = ("real", "edited"), (frame.numbers("real", key), numbers)
        elif request.sample.second:
            titles, pair = (
                ("first", "second"),
                (frame.numbers("first", key), frame.numbers("second", key)),
            )
        else:
            return tuple((value.label, shown_value(numbers, value.name)) for value in values[1:])
        # Three columns take room, so a card whose layer is off keeps to its headline.
        values = [v for v in values if "ceiling" not in v.name] if self._is_on else values[:1]
        return (("", *titles, "change"), *(_compared(value, pair) for value in values))

    def _notes(self, numbers: Scores) -> tuple[str, ...]:
        sample, settings = self._session.request.sample, self._session.view.settings
        value, name = self.score.headline, self.score.headline.name
        is_traced = not all(s and s.lines is not None for s in (sample.truth, sample.prediction))
        radius = f"radius {settings.radius} px" * (self.score.names_radius and is_traced)
        reasons = {
            v.label: numbers.reasons[v.name]
            for v in self.score.metrics
            if v.name in numbers.reasons
        }
        self.painted.setToolTip("\n".join(f"{label}: {why}" for label, why in reasons.items()))
        notes = (
            ", ".join(filter(None, [value.protocol(settings), radius])),
            f"estimate, ±{numbers.margins[name]:.3f}" if name in numbers.margins else "",
            value.above_one * (numbers.get(name, 0) > 1),
            f"n/a: {next(iter(reasons.values()))}" if reasons else "",
        )
        return tuple(filter(None, notes))

    def _show_charts(self, numbers: Scores) -> None:
        request = self._session.request
        layer = self._session.results.layer(request.shown, self.score.key) if self._is_on else None
        if layer and layer.curve:
            if self.roc is None:
                self._layout.addWidget(roc := RocPlot())
                self.roc = roc
            self.roc.show_curve(layer.curve)
        if self.roc:
            self.roc.setVisible(bool(layer and layer.curve))
        confusion = numbers.confusion if len(request.sample.classes.ids) > 2 else None
        if confusion:
            if self.matrix is None:
                self._layout.addWidget(matrix := Matrix(self._session))
                self.matrix = matrix
            self.matrix.show_confusion(confusion)
        if self.matrix:
            self.matrix.setVisible(confusion is not None)


def _is_worth_a_line(value: Metric, numbers: Scores) -> bool:
    is_full_ceiling = value.name.endswith("_ceiling") and not numbers.get(value.name, 1) < 1
    return not value.is_count and not is_full_ceiling


def _compared(value: Metric, pair: Sequence[Scores]) -> tuple[str, ...]:
    first, second = (numbers.get(value.name) for numbers in pair)
    change = "…" if first is None or second is None else format_change(second - first)
    return value.label, *(shown_value(numbers, value.name) for numbers in pair), change


class Cards(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._session = session
        self.cards = {key: Card(session, score) for key, score in SCORES.items()}
        self.setWidget(inner := QWidget())
        inner.setLayout(column(*self.cards.values(), None, margin=6, spacing=5))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("prediction→truth") + 190)
        self._on: set[str] = set()
        session.request_changed.connect(self._show_view)
        session.results_changed.connect(self._show_frame)

    def _show_view(self) -> None:
        for key, card in self.cards.items():
            card.setVisible(key in self._session.request.cards)
            card.show_view()

    def _show_frame(self) -> None:
        for key in self._session.request.cards:
            self.cards[key].show_frame()
        layers = set(self._session.view.layers) & self.cards.keys()
        if self._session.is_settled and layers != self._on:
            if len(new := layers - self._on) == 1:
                # Once the card has unfolded.
                QTimer.singleShot(
                    30, self, partial(self.ensureWidgetVisible, self.cards[new.pop()], 0, 4)
                )
            self._on = layers
