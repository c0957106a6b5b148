"""The drawing tools: in a review on a copy of the labels, otherwise on one of the prediction."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any

from inspector.core.layers import Point
from inspector.core.sample import Patch
from inspector.diagnosis.failure import can_edit
from inspector.reviewing import drawing
from inspector.scores.steps.masks import PREDICTION, TRUTH, Role, focus
from inspector.session.corrections import Corrections
from inspector.session.events import Event
from inspector.session.services import Worker
from inspector.session.state import ViewState, Workspace

# Each with what to do with it.
TOOLS = {
    "line": "Click along the line; double-click or Enter ends it.",
    "polygon": "Click the corners; double-click or Enter closes it.",
    "fill": "Click a piece to give all of it the class, or to erase all of it.",
    "brush": "Drag to paint. The right button pans.",
    "model's shape": "Click where the model is right.",
    "flag": "Click a place to add it to the queue.",
}
_SAME_POINT = 0.5  # px


@dataclass
class _Stroke:
    sample: str
    # The what-if edits that were there before it.
    before: tuple[Patch, ...]
    points: list[Point] = field(default_factory=list)
    on_labels: tuple[Patch, ...] = ()


class Tools:
    def __init__(self, state: ViewState, compiler: Worker, corrections: Corrections) -> None:
        self._state = state
        self._compiler = compiler
        self._corrections = corrections
        self.changed = Event()
        # With the point that was clicked.
        self.flagged = Event()
        self.tool: str | None = None
        self.adds = True
        # In pixels.
        self.width = 10
        # None: the focus class.
        self._class: int | None = None
        self._stroke: _Stroke | None = None
        state.workspace_changed.connect(lambda: self.choose(None))
        state.sample_changed.connect(self.drop_sketch)
        state.data_changed.connect(lambda: self.set_class(None))

    @property
    def target(self) -> Role:
        return TRUTH if self._state.workspace is Workspace.REVIEW else PREDICTION

    @property
    def class_id(self) -> int:
        is_chosen = self._class is not None and self.target is TRUTH
        return (
            self._class
            if is_chosen and self._class is not None
            else focus(self._state.request.case())
        )

    def can_use(self, tool: str) -> bool:
        case = self._state.request.case()
        if self.target is PREDICTION:
            return tool == "brush" and can_edit(case, PREDICTION)
        if tool == "model's shape" and case.sample.prediction is None:
            return False
        return tool == "flag" or can_edit(case, TRUTH)

    @property
    def is_ready(self) -> bool:
        return self.tool is not None and self.can_use(self.tool)

    def choose(self, tool: str | None) -> None:
        self.lift()
        self.drop_sketch()
        self.tool = tool
        if tool:
            # So that the first stroke does not wait for its kernel.
            self._compiler.submit(_compile, lambda _: None)
        self.changed.emit()

    def set_mode(self, adds: bool) -> None:
        self.adds = adds
        self.changed.emit()

    def set_width(self, width: int) -> None:
        self.width = width
        self.changed.emit()

    def set_class(self, class_id: int | None) -> None:
        self._class = class_id
        self.changed.emit()

    def _patches(self, shape: drawing.Shape | None) -> tuple[Patch, ...]:
        return drawing.patches(self._state.request.case(), shape, self.class_id, self.adds)

    def press(self, point: Point) -> None:
        state = self._state
        if state.loading is not None:
            return  # The click was meant for the picture that is on its way out.
        case = state.request.case()
        sketch = state.style.sketch
        if self.tool == "brush":
            self._stroke = _Stroke(state.view.sample, state.view.edits)
            self.drag(point)
        elif self.tool == "fill":
            if self.adds and drawing.class_at(case, point) == self.class_id:
                state.remarked.emit("That piece has this class already.")
                return
            patches = self._patches(drawing.filled(case, point))
            if self._corrections.add("fill", patches):
                # The piece may reach far beyond the view.
                pixels = sum(int(patch.region.sum()) for patch in patches)
                verb = "Filled" if self.adds else "Erased"
                state.remarked.emit(f"{verb} the whole piece, {pixels:,} px. Ctrl+Z takes it back.")
        elif self.tool == "model's shape":
            patches = drawing.from_the_model(case, point)
            self._corrections.add(self.tool, patches)
            if not patches:
                state.remarked.emit("The model and the label agree there.")
        elif self.tool == "flag":
            self.choose(None)
            self.flagged.emit(point)
        elif not sketch or math.dist(sketch[-1], point) > _SAME_POINT:
            state.set_style(sketch=(*sketch, point))

    def drag(self, point: Point) -> None:
        state = self._state
        stroke = self._stroke
        # If the picture has changed under the brush, the stroke ends where it was.
        if stroke is None or stroke.sample != state.view.sample:
            return
        stroke.points.append(point)
        patches = self._patches(drawing.line(stroke.points, self.width, state.opened.sample.shape))
        if self.target is TRUTH:
            stroke.on_labels = patches
            self._corrections.show(patches)
        elif patches:
            edits = (*stroke.before, replace(patches[0], model=state.view.model))
            state.edit(edits, continues=state.view.edits != stroke.before)

    def lift(self) -> None:
        stroke = self._stroke
        self._stroke = None
        if stroke is not None and stroke.on_labels:
            self._corrections.add("brush", stroke.on_labels, stroke.sample)

    def finish_sketch(self) -> None:
        points = self._state.style.sketch
        if len(points) < 2:
            return
        case = self._state.request.case()
        shape = self._state.opened.sample.shape
        self.drop_sketch()
        if self.tool == "polygon":
            self._corrections.add("polygon", self._patches(drawing.polygon(points, shape)))
            return
        width = drawing.label_width(case, self.class_id, points) or self.width
        # An eraser of just the line's width would leave its edges behind.
        width *= 1 if self.adds else 2
        self._corrections.add("line", self._patches(drawing.line(points, width, shape)))

    def drop_sketch(self) -> None:
        if self._state.style.sketch:
            self._state.set_style(sketch=())

    def shift(self, x: int, y: int) -> None:
        self._corrections.add("shift", drawing.shifted(self._state.request.case(), x, y))

    def undo(self) -> None:
        if sketch := self._state.style.sketch:
            self._state.set_style(sketch=sketch[:-1])
        elif self.target is TRUTH:
            self._corrections.undo()
        else:
            self._state.undo_edit()

    def reset(self) -> None:
        if self._state.view.edits:
            self._state.edit(())


def _compile(checkpoint: Any) -> list[object]:
    return [drawing.line([(0, 0)], width=1, shape=(1, 1))]
