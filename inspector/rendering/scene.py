"""What one picture holds, and which pictures a view consists of."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from inspector.core.layers import FOUND, Centreline, Curve, Formula, Layer, Mark, Shading
from inspector.core.metric import format_change, format_value
from inspector.core.view import Region
from inspector.files.formats.photos import Photo
from inspector.files.opened_sample import OpenedSample
from inspector.rendering.viewport import Viewport
from inspector.scores.measuring import Scores
from inspector.scores.registry import METRICS, SCORES
from inspector.scores.steps.masks import focus, has_pixel_size, pixel_size, unit
from inspector.session.request import Request
from inspector.session.style import Style
from inspector.session.view_results import ViewResults

_SIDES = ("truth", "prediction")
# From the bottom up: shadings, areas, thin lines, then graphs with their dots.
_DEPTH = {
    "probability": -4,
    "truth": -2,
    "prediction": -2,
    "changes": 0,
    **{key: score.depth for key, score in SCORES.items()},
}
# The parts of a style that need no new picture.
_OVER_THE_PICTURE: dict[str, Any] = dict.fromkeys(
    ("legend", "scale_bar", "scores", "pending", "ring", "sketch")
)
_MATTERS = 0.05
_SIDE_PANEL_SHARE = 0.34
_MOST_CLASSES_NAMED = 14
# The same layer each time, so that an unchanged picture is not painted again.
_BESIDE_ANOTHER: WeakKeyDictionary[Layer, Layer] = WeakKeyDictionary()


class Headline(NamedTuple):
    label: str
    value: str
    is_layer_on: bool
    # An edit has changed it by enough to matter.
    has_moved: bool = False


@dataclass(frozen=True)
class Scene:
    shape: tuple[int, int]
    photo: Photo | None
    layers: tuple[Layer, ...] = ()
    style: Style = field(default_factory=Style)
    title: str = ""
    caption: str = ""
    # Says that the picture is not of the files as they are.
    warning: str = ""
    scores: tuple[Headline, ...] = ()
    formulas: tuple[Formula, ...] = ()
    metres_per_pixel: float | None = None
    # With a swipe: the layers to its right.
    right_layers: tuple[Layer, ...] | None = None
    # The position of the model that it shows, and the keys of its layers.
    model: int = 0
    keys: tuple[str, ...] = ()

    def has_picture_of(self, other: Scene) -> bool:
        """Whether the two differ only in what lies over the photo and the layers."""
        a, b = (
            (
                scene.photo,
                scene.layers,
                scene.right_layers,
                replace(scene.style, **_OVER_THE_PICTURE),
            )
            for scene in (self, other)
        )
        return a == b

    def viewport(self, region: Region | None, width: int, height: int, unit: float) -> Viewport:
        return viewport_for(self.shape, self.style, region, width, height, unit)

    def swipe_at(self, view: Viewport) -> float:
        """In device pixels, and always in view."""
        width = view.width - view.reserved
        if self.style.swipe is None:
            return width / 2
        return min(width, max(0, (self.style.swipe - view.left) * view.scale))

    @property
    def curve(self) -> Curve | None:
        return next((layer.curve for layer in self.layers if layer.curve), None)

    def legend(self, view: Viewport) -> list[Mark]:
        """Of two layers that draw the same thing, the upper one has the line."""
        marks: list[Mark] = []
        for mark in (
            mark for layer in (*self.layers, *(self.right_layers or ())) for mark in layer.marks
        ):
            marks += (
                _classes_in_view(mark, view) if isinstance(mark, Shading) and mark.names else [mark]
            )
        return list({mark.label: mark for mark in marks if mark.label}.values())


def viewport_for(
    shape: tuple[int, int],
    style: Style,
    region: Region | None,
    width: int,
    height: int,
    unit: float,
) -> Viewport:
    reserved = round(width * _SIDE_PANEL_SHARE) if style.is_talk else 0
    view = Viewport.showing(
        shape, region or (0, 0, *shape[::-1]), max(1, width - reserved), height, unit
    )
    boldness = 2.0 if style.contrast else 1.5 if style.size > 1 else 1.0
    return replace(view, width=width, reserved=reserved, boldness=boldness)


def _classes_in_view(shading: Shading, view: Viewport) -> list[Mark]:
    """Of many, the commonest."""
    if view.is_empty or shading.names is None:
        return []
    coarse = replace(
        view,
        scale=view.scale / 4,
        width=view.width // 4 + 1,
        height=view.height // 4 + 1,
        has_true_areas=True,
    )
    counts = np.bincount(coarse.nearest(shading.codes).ravel(), minlength=256)
    codes = sorted((code for code in shading.names if counts[code]), key=lambda code: -counts[code])
    return [
        Mark(shading.names[code], tuple(shading.colours[code, :3].tolist()))
        for code in sorted(codes[:_MOST_CLASSES_NAMED])
    ]


def shown_value(scores: Scores, name: str) -> str:
    if name not in scores:
        return "…"
    text = format_value(scores[name])
    return f"≈{text}" if name in scores.margins else text


def columns_for(count: int) -> int:
    """How many pictures stand side by side."""
    return count if count <= 3 else math.ceil(math.sqrt(count))


def _has_many_classes(scores: Scores) -> bool:
    return len(scores.class_counts) > (1 if scores.confusion is None else 2)


def _headlines(
    request: Request, results: ViewResults, model: int, keys: tuple[str, ...]
) -> tuple[Headline, ...]:
    scores = results.scores(model)
    unedited = results.unedited(model)
    named = [(key, metric.name) for key, metric in request.headlines.items()]
    if _has_many_classes(scores):
        named.insert(0, ("pixels", "miou"))
    found = []
    for key, name in named:
        text = shown_value(scores, name)
        change = 0.0
        if request.shows_edits and name in unedited and name in scores:
            change = scores[name] - unedited[name]
            text += f" ({format_change(change)})"
        title = METRICS[name].title(request.view.settings, unit(request.case()))
        if scores.get(name, 0) > 1 and METRICS[name].above_one:
            title += " (can pass 1)"
        found.append(Headline(title, text, key in keys, abs(change) >= _MATTERS))
    return tuple(found)


def _as_a_band(layer: Layer) -> Layer:
    """What is not found, wider and darker, so that another layer's lines can lie within it.

    A band along all that is found would bury the pixels' errors.
    """
    marks = (
        replace(mark, width=mark.width + 5, colour=tuple(band * 3 // 5 for band in mark.colour))  # type: ignore[arg-type]
        for mark in layer.marks
        if isinstance(mark, Centreline) and mark.colour != FOUND
    )
    return _BESIDE_ANOTHER.setdefault(layer, replace(layer, marks=tuple(marks)))


def _scene(
    opened: OpenedSample,
    request: Request,
    results: ViewResults,
    style: Style,
    model: int,
    keys: tuple[str, ...],
) -> Scene:
    view = request.view
    case = request.case()

    def layers_of(wanted: set[str]) -> tuple[Layer, ...]:
        in_order = sorted(
            (key for key in keys if key in wanted), key=lambda key: _DEPTH.get(key, 1)
        )
        found = {key: layer for key in in_order if (layer := results.layer(model, key))}
        return tuple(
            _as_a_band(layer) if key in SCORES and SCORES[key].band_under in found else layer
            for key, layer in found.items()
        )

    # Laid over each other, the two sides would blend into a picture that flatters the model.
    is_swiped = set(_SIDES) <= set(keys)
    warnings = []
    if request.edits_of(model):
        warnings.append("What if: prediction edited")
    if request.truth_edits:
        warnings.append("Labels corrected")
    if view.settings.post_processing:
        warnings.append(view.settings.post_processing.rstrip("."))
    explained = results.layer(model, view.explained) if view.explained else None
    has_scores = style.scores and request.prediction_of(model) is not None
    titles = [request.model_names[model]] if request.has_several_models else []
    if has_scores and _has_many_classes(results.scores(model)):
        titles.append(f"in focus: {request.sample.classes.name(focus(case))}")
    return Scene(
        request.sample.shape,
        opened.photo,
        layers_of(set(keys) - {"prediction"} if is_swiped else set(keys)),
        style,
        title=" · ".join(titles),
        caption=view.caption,
        warning=" · ".join(warnings),
        scores=_headlines(request, results, model, keys) if has_scores else (),
        formulas=explained.formulas if explained else (),
        metres_per_pixel=pixel_size(case)[0] if has_pixel_size(case) else None,
        right_layers=layers_of(set(keys) - {"truth"}) if is_swiped else None,
        model=model,
        keys=keys,
    )


def _with_headline(scene: Scene, request: Request, results: ViewResults, key: str) -> Scene:
    metric = SCORES[key].headline
    value = "…" if scene.style.pending else shown_value(results.scores(scene.model), metric.name)
    headline = f"{metric.title(request.view.settings)}  {value}"
    return replace(scene, title=" · ".join(filter(None, [scene.title, headline])))


def scenes(
    opened: OpenedSample, request: Request, results: ViewResults, style: Style
) -> list[Scene]:
    """The pictures of the request's layout, in reading order."""
    view = request.view
    keys = request.layers
    if request.is_review:
        outlined = _scene(
            opened,
            request,
            results,
            replace(style, brightness=1, colour=1, contrast=False),
            view.model,
            keys,
        )
        outlined = replace(outlined, title="Label", caption="", formulas=(), scores=(), warning="")
        if request.truth_edits:
            outlined = replace(outlined, title="Label, corrected")
        bare = replace(outlined, title="Photo", layers=(), style=replace(style, scale_bar=False))
        return [bare, outlined] if opened.photo else [outlined]
    if view.layout == "panels" and request.prediction is not None:
        return panel_row(opened, request, results, replace(style, is_talk=False), view.caption)
    if view.layout != "single":
        style = replace(style, is_talk=False)
    if view.layout == "side by side" and request.has_several_models:
        found = [_scene(opened, request, results, style, m, keys) for m in request.all_models]
        if not style.scores:
            key = next((key for key in reversed(view.layers) if key in SCORES), "pixels")
            found = [_with_headline(scene, request, results, key) for scene in found]
        return [found[0], *(replace(scene, caption="") for scene in found[1:])]
    if view.layout != "four" or request.prediction is None:
        return [_scene(opened, request, results, style, view.model, keys)]
    found = []
    for key in keys:
        scene = _scene(opened, request, results, replace(style, scores=False), view.model, (key,))
        if key != view.explained:
            scene = replace(scene, formulas=())
        if found:
            without_scale_bar = replace(scene.style, scale_bar=False)
            scene = replace(scene, caption="", warning="", style=without_scale_bar)
        found.append(_with_headline(scene, request, results, key))
    return found


def panel_row(
    opened: OpenedSample, request: Request, results: ViewResults, style: Style, caption: str = ""
) -> list[Scene]:
    """Image, truth, prediction and errors, as papers set them; of several models, the errors."""
    plain = replace(style, legend=False, scores=False, scale_bar=False, ring=None)
    errors = tuple(key for key in request.view.layers if key not in _SIDES) or ("pixels",)

    def panel(title: str, panel_style: Style, model: int, keys: tuple[str, ...]) -> Scene:
        scene = _scene(opened, request, results, panel_style, model, keys)
        warning = scene.warning if keys else ""
        return replace(scene, title=title, caption="", formulas=(), warning=warning)

    row = [
        replace(panel("Truth", replace(plain, legend=style.legend), 0, ("truth",)), caption=caption)
    ]
    if opened.photo:
        row.insert(0, panel("Image", replace(plain, scale_bar=style.scale_bar), 0, ()))
    if request.has_several_models:
        return row + [panel(name, style, i, errors) for i, name in enumerate(request.model_names)]
    return [
        *row,
        panel("Prediction", replace(plain, legend=style.legend), 0, ("prediction",)),
        panel("Errors", style, 0, errors),
    ]
