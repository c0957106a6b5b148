"""A card for each score. It is also the switch of that score's layer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette, QPen
from PySide6.QtWidgets import QCheckBox, QScrollArea, QWidget

from inspector.core.layers import Choice
from inspector.core.metric import LENGTH, Metric, Score, format_change, format_margin
from inspector.gui.panels.card_body import CardBody, CardText
from inspector.gui.panels.charts import Matrix, RocPlot
from inspector.gui.widgets.basic import (
    FAINT,
    RIGHT,
    column,
    combo,
    label,
    resized,
    row,
    tool_button,
    tooltip,
)
from inspector.gui.widgets.overrides import called_by_qt
from inspector.gui.widgets.theme import ACCENT
from inspector.rendering.scene import shown_value
from inspector.scores.measuring import Scores
from inspector.scores.registry import METRICS, SCORES
from inspector.scores.steps.masks import has_pixel_size, unit
from inspector.session.session import Session


class Card(QWidget):
    def __init__(self, session: Session, score: Score) -> None:
        super().__init__()
        self._session = session
        self.score = score
        self.switch = QCheckBox(score.title)
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.switch.setFont(resized(self.font(), 1, bold=True))
        number = list(SCORES).index(score.key) + 1
        self.switch.setToolTip(f"Show this layer ({number})" if number < 10 else "Show this layer")
        self.switch.clicked.connect(lambda on: session.switch_layer(score.key, on))
        self.explain = tool_button("ƒ", "Show the formula (E)", checkable=True)
        self.explain.clicked.connect(self._explain)
        self.headline = label("…")
        self.body = CardBody()
        self.body.part_clicked.connect(self._light)
        self.headline.setFont(resized(self.font(), 1.45, bold=True))
        self.headline.setAlignment(RIGHT)
        widest = "0000.000" if score.headline.unit == LENGTH else "0.000"
        self.headline.setFixedSize(self.headline.fontMetrics().horizontalAdvance(widest) + 4, 24)
        self._name = label(faint=True)
        self._name.setMinimumWidth(1)
        self._about = label(score.about, faint=True, wrap=True)
        self._hint = label(score.hint, wrap=True)
        for small in (self._about, self._hint):
            small.setFont(resized(self.font(), 0.9))
        self.mode = combo(score.modes, lambda mode: session.choose(score.key, mode=mode))
        self.roc: RocPlot | None = None
        self.matrix: Matrix | None = None
        head = row(self.switch, self.explain, None, self._name, self.headline, spacing=2)
        self._layout = column(head, self._about, self.body, self.mode, self._hint, spacing=2)
        self._layout.setContentsMargins(10, 4, 10, 7)
        self.setLayout(self._layout)
        self._is_on = False

    @property
    def _headline(self) -> Metric:
        is_of_classes = self.score.key == "pixels" and self._session.leading_metric == "miou"
        return METRICS["miou"] if is_of_classes else self.score.headline

    @property
    def _is_comparing(self) -> bool:
        request = self._session.request
        return request.shows_edits or request.has_several_models

    def _light(self, mode: int) -> None:
        is_lit = self._is_on and self.mode.currentIndex() == mode
        self._session.choose(self.score.key, mode=0 if is_lit else mode)

    def _explain(self, on: bool) -> None:
        view = self._session.view
        key = self.score.key
        layers = (key,) if on and key not in view.layers else view.layers
        self._session.change(explained=key if on else None, layers=layers)

    @called_by_qt
    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.switch.click()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(self.palette().base())
            painter.setPen(QPen(ACCENT if self._is_on else self.palette().mid().color(), 1))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def show_view(self) -> None:
        request = self._session.request
        key = self.score.key
        if self._is_on != (key in request.layers):
            self._is_on = not self._is_on
            self.update()
        self.switch.setChecked(self._is_on)
        self.explain.setChecked(request.view.explained == key)
        self.mode.setVisible(self._is_on and bool(self.score.modes))
        self.mode.setCurrentIndex(request.view.choices.get(key, Choice()).mode)
        self._hint.setVisible(self._is_on and bool(self.score.hint))
        self._about.setVisible(not self._is_comparing)
        self.setEnabled(request.prediction is not None)

    def show_results(self) -> None:
        session = self._session
        key = self.score.key
        headline = self._headline
        name = headline.name
        scores = session.results.scores(session.view.model, key)
        is_pending = session.is_overdue and session.results.is_stale(session.request, key)
        is_estimate = name in scores.margins
        self.headline.setText(
            "" if self.score.headline.cause else shown_value(scores, name).lstrip("≈")
        )
        ink = FAINT if is_pending or is_estimate else QPalette.ColorRole.Text
        if ink != self.headline.foregroundRole():
            self.headline.setForegroundRole(ink)
        words = (
            word for word in headline.label.split() if word.lower() not in self.score.title.lower()
        )
        self._name.setText(
            ("" if headline.cause else " ".join(words)) + ("≈" if is_estimate else "")
        )
        parts = next((result.parts for result in session.results.all(key) if result.parts), ())
        is_partial = any(metric.name not in scores for metric in self.score.metrics)
        text = CardText(parts, self._rows(scores), self._notes(scores), is_pending, is_partial)
        self.body.show_text(text)
        self._show_charts(scores)

    def _rows(self, scores: Scores) -> tuple[tuple[str, ...], ...]:
        request = self._session.request
        results = self._session.results
        if request.prediction is None:
            return ()
        headline = self._headline
        others = [
            m for m in self.score.metrics if m is not headline and _is_worth_a_line(m, scores)
        ]
        if not self._is_comparing:
            return tuple((metric.label, shown_value(scores, metric.name)) for metric in others)
        # Three columns take room, so a card whose layer is off keeps to its headline.
        others = [metric for metric in others if self._is_on and not metric.is_ceiling]
        if request.shows_edits:
            unedited = results.unedited(request.view.model, self.score.key)
            return _columns([headline, *others], {"real": unedited, "edited": scores})
        names = request.model_names
        by_model = {names[m]: results.scores(m, self.score.key) for m in request.scored_models}
        pair = {names[model]: by_model[names[model]] for model in request.pair}
        baseline = by_model[names[request.pair[0]]]
        rows = tuple(
            (
                name,
                shown_value(model_scores, headline.name),
                "" if model_scores is baseline else _change(headline, baseline, model_scores),
            )
            for name, model_scores in by_model.items()
        )
        return rows + _columns(others, pair) if others else rows

    def _notes(self, scores: Scores) -> tuple[str, ...]:
        request = self._session.request
        settings = request.view.settings
        headline = self.score.headline
        conventions = [headline.protocol(settings)]
        sides = request.sample.truth, request.prediction
        if self.score.names_radius and not all(side and side.lines is not None for side in sides):
            conventions.append(f"radius {settings.radius} px")
        if headline.unit == LENGTH:
            conventions.append(f"distances in {unit(request.case())}")
        if conventions[0] and not has_pixel_size(request.case()):
            conventions.append("1 px as 1 m")
        notes = [", ".join(filter(None, conventions))]
        if headline.name in scores.margins:
            notes.append(f"estimate, {format_margin(scores.margins[headline.name])}")
        if scores.get(headline.name, 0) > 1:
            notes.append(headline.above_one)
        if not self._is_comparing and _passes_its_ceiling(self.score, scores):
            notes.append("the ceiling is only the truth’s own score")
        reasons = {
            m.label: scores.reasons[m.name] for m in self.score.metrics if m.name in scores.reasons
        }
        if reasons:
            notes.append(f"n/a: {next(iter(reasons.values()))}")
        else:
            notes += scores.notices
        explanations = [f"{label}: {why}" for label, why in reasons.items()]
        self.body.setToolTip(tooltip("\n".join([*explanations, *scores.notices])))
        return tuple(filter(None, notes))

    def _show_charts(self, scores: Scores) -> None:
        request = self._session.request
        layer = (
            self._session.results.layer(request.view.model, self.score.key) if self._is_on else None
        )
        if layer and layer.curve:
            if self.roc is None:
                self._layout.addWidget(roc := RocPlot(layer.curve))
                self.roc = roc
            self.roc.show_curve(layer.curve)
        if self.roc:
            self.roc.setVisible(bool(layer and layer.curve))
        confusion = scores.class_tally if request.sample.classes.are_many else None
        if confusion:
            if self.matrix is None:
                self._layout.addWidget(matrix := Matrix(self._session))
                self.matrix = matrix
            self.matrix.show_confusion(confusion)
        if self.matrix:
            self.matrix.setVisible(confusion is not None)


def _is_worth_a_line(metric: Metric, scores: Scores) -> bool:
    if metric.is_ceiling:
        return scores.get(metric.name, 1) < 1
    return not (metric.is_count or metric.cause)


def _passes_its_ceiling(score: Score, scores: Scores) -> bool:
    """As a prediction that is wider than the truth can."""
    shown = (m for m in score.metrics if m.is_ceiling and _is_worth_a_line(m, scores))
    return any(scores.get(score.headline.name, 0) > scores[ceiling.name] for ceiling in shown)


def _change(metric: Metric, before: Scores, after: Scores) -> str:
    if metric.name not in before or metric.name not in after:
        return "…"
    return format_change(after[metric.name] - before[metric.name])


def _columns(metrics: Sequence[Metric], pair: dict[str, Scores]) -> tuple[tuple[str, ...], ...]:
    """Two sets of scores under their titles, and the change from the first to the second."""
    before, after = pair.values()
    rows = (
        (
            m.label,
            shown_value(before, m.name),
            shown_value(after, m.name),
            _change(m, before, after),
        )
        for m in metrics
    )
    return (("", *pair, "change"), *rows)


class CardsPanel(QScrollArea):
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
        session.results_changed.connect(self._show_results)

    def _show_view(self) -> None:
        if self._session.is_sliding:
            return
        for key, card in self.cards.items():
            card.setVisible(key in self._session.request.cards)
            card.show_view()

    def _show_results(self) -> None:
        for key in self._session.request.cards:
            self.cards[key].show_results()
        layers = set(self._session.view.layers) & self.cards.keys()
        if self._session.is_settled and layers != self._on:
            if len(new := layers - self._on) == 1:
                # Once the card has unfolded.
                QTimer.singleShot(
                    30, self, partial(self.ensureWidgetVisible, self.cards[new.pop()], 0, 4)
                )
            self._on = layers
