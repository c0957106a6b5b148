"""The status bar: what is under the mouse, what is being done, and how the files are read."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStatusBar

from inspector.core.layers import Point
from inspector.gui.canvas.canvas import Canvas
from inspector.gui.widgets.basic import (
    FAINT,
    Line,
    label,
    thin_progress_bar,
)
from inspector.scores.steps import masks
from inspector.session.session import Session

# In the screen's pixels: how near the mouse must be to a line or a dot.
_HOVER_REACH = 7


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.under_cursor = Line()
        self.reading = Line(Qt.AlignmentFlag.AlignRight)
        self.reading.setForegroundRole(FAINT)
        self.busy = thin_progress_bar()
        self.busy.setRange(0, 0)
        self.busy.setMaximumWidth(90)
        self.doing = label(faint=True)
        self.addWidget(self.under_cursor, 5)
        self.hint = label()
        for widget, stretch in ((self.hint, 0), (self.doing, 0), (self.busy, 0), (self.reading, 4)):
            self.addPermanentWidget(widget, stretch)
        self.setContentsMargins(6, 0, 6, 0)
        self._has_settled = False
        session.results_changed.connect(self._show)
        for event in (session.sample_changed, session.workspace_changed):
            event.connect(lambda: self.under_cursor.setText(""))

    def _show(self) -> None:
        session = self._session
        self._has_settled |= session.is_settled
        doing = session.progress or (
            "Computing…"
            if self._has_settled
            else "Computing… A very first launch takes a few seconds more."
        )
        self.doing.setText("Loading…" if session.loading is not None else doing)
        self.doing.setVisible(session.is_overdue)
        self.busy.setVisible(session.is_overdue and not session.progress)
        self.reading.setText(str(session.opened.encoding))

    def describe(self, canvas: Canvas, point: Point | None) -> None:
        if self._session.is_closed:
            return
        height, width = self._session.opened.sample.shape
        if (
            point is None
            or canvas.shown is None
            or not (0 <= point[0] < width and 0 <= point[1] < height)
        ):
            self.under_cursor.setText("")
            return
        parts = [
            f"x {int(point[0])}, y {int(point[1])}",
            *self._values(canvas.shown.model, int(point[1]), int(point[0])),
        ]
        reach = max(1.0, _HOVER_REACH / canvas.view().scale)
        parts += [layer.describe(point, reach) for layer in canvas.shown.layers if layer.describe]
        self.under_cursor.setText(" · ".join(filter(None, parts)))

    def _values(self, model: int, row: int, column: int) -> list[str]:
        """As the files have them."""
        request = self._session.request
        if model not in request.all_models:
            return []
        case = request.case(model=model)
        sample = case.sample
        found = []
        if (probability := masks.focus_probability(case)) is not None:
            found.append(
                f"probability {probability[row, column] / masks.full_scale(probability):.3f}"
            )
        # The map that a threshold or post-processing makes is too slow to work out here.
        is_changed = masks.is_post_processed(case) or (
            probability is not None and not masks.uses_best_class(case)
        )
        predicted = "best class" if is_changed else "predicted"
        for name, side in (("truth", sample.truth), (predicted, sample.prediction)):
            if side is not None and side.labels is not None and sample.classes.may_overlap:
                if side.masks is not None:
                    ids = (i for i, mask in side.masks.items() if mask.has(row, column))
                    found.append(f"{name}: {', '.join(map(sample.classes.name, ids)) or 'none'}")
            elif side is not None and side.labels is not None:
                found.append(f"{name}: {sample.classes.name(int(side.labels[row, column]))}")
            elif side is not None and side.mask is not None:
                front = side.ids[0] if side.ids else masks.focus(case)
                shown = front if side.mask.has(row, column) else sample.classes.background
                found.append(f"{name}: {sample.classes.name(shown)}")
        if (scored := masks.scored(case)) is not None and not scored.has(row, column):
            found.append("not scored")
        return found
