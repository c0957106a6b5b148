"""What one picture holds, and which pictures a view consists of."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from inspector.core.layers import Formula, Layer
from inspector.core.metric import format_change, format_value
from inspector.files.formats.photos import Photo
from inspector.files.opened_sample import OpenedSample
from inspector.scores.measuring import Scores
from inspector.scores.registry import METRICS, SCORES
from inspector.scores.steps.masks import has_pixel_size, pixel_size
from inspector.session.request import Request
from inspector.session.style import Style
from inspector.session.view_results import ViewResults

PANELS = ("truth", "prediction", "pixels")
# From the bottom up: shadings, areas, thin lines, then graphs with their dots.
_DEPTH = {
    "probability": -4,
    "wroc": -3,
    "errors": -1,
    "truth": -2,
    "prediction": -2,
    "topology": -1,
    "changes": 0,
    "pixels": -1,
}


class Headline(NamedTuple):
    label: str
    value: str
    is_layer_on: bool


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
    metres_per_pixel: float = 1.0
    size_is_assumed: bool = False
    # The position of the model that it shows, and the keys of its layers.
    model: int = 0
    keys: tuple[str, ...] = ()

    def has_picture_of(self, other: Scene) -> bool:
        """Whether the two differ only in what lies over the photo and the layers."""
        a, b = (
            (s.photo, s.layers, s.style.opacity, s.style.bare, s.style.dims) for s in (self, other)
        )
        return a == b


def shown_value(scores: Scores, name: str) -> str:
    if name not in scores:
        return "…"
    text = format_value(scores[name])
    return f"≈{text}" if name in scores.margins else text


def columns_for(count: int) -> int:
    """How many pictures stand abreast."""
    return count if count <= 3 else math.ceil(math.sqrt(count))


def _headlines(
    request: Request, results: ViewResults, model: int, keys: tuple[str, ...]
) -> tuple[Headline, ...]:
    scores = results.scores(model)
    unedited = results.unedited(model)
    named = [
        (key, SCORES[key].headline.name)
        for key in request.cards
        if not SCORES[key].headline.is_count
    ]
    if (confusion := scores.confusion) and len(confusion.by_class) > 2:
        named.insert(0, ("pixels", "miou"))
    found = []
    for key, name in named:
        text = shown_value(scores, name)
        if request.shows_edits and name in unedited and name in scores:
            text += f" ({format_change(scores[name] - unedited[name])})"
        found.append(Headline(METRICS[name].title(request.view.settings), text, key in keys))
    return tuple(found)


def _scene(
    opened: OpenedSample,
    request: Request,
    results: ViewResults,
    style: Style,
    model: int,
    keys: tuple[str, ...],
) -> Scene:
    view = request.view
    layers = (results.layer(model, key) for key in sorted(keys, key=lambda key: _DEPTH.get(key, 1)))
    warnings = []
    if request.edits_of(model):
        warnings.append("What if: prediction edited")
    if request.truth_edits:
        warnings.append("Labels corrected")
    if view.settings.post_processing:
        warnings.append(view.settings.post_processing.rstrip("."))
    explained = results.layer(model, view.explained) if view.explained else None
    has_scores = style.scores and request.prediction_of(model) is not None
    return Scene(
        request.sample.shape,
        opened.photo,
        tuple(layer for layer in layers if layer),
        style,
        title=request.model_names[model] if request.has_several_models else "",
        caption=view.caption,
        warning=" · ".join(warnings),
        scores=_headlines(request, results, model, keys) if has_scores else (),
        formulas=explained.formulas if explained else (),
        metres_per_pixel=pixel_size(request.case())[0],
        size_is_assumed=not has_pixel_size(request.case()),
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
        outlined = _scene(opened, request, results, replace(style, dims=False), view.model, keys)
        outlined = replace(outlined, title="Label", caption="", formulas=(), scores=(), warning="")
        if request.truth_edits:
            outlined = replace(outlined, title="Label, corrected")
        bare = replace(outlined, title="Photo", layers=(), style=replace(style, scale_bar=False))
        return [bare, outlined] if opened.photo else [outlined]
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
            scene = replace(scene, caption="", warning="")
        found.append(_with_headline(scene, request, results, key))
    return found


def panel_row(
    opened: OpenedSample, request: Request, results: ViewResults, style: Style
) -> list[Scene]:
    """Image, truth, prediction and errors, as papers set them; of several models, the errors."""
    plain = replace(style, legend=False, scores=False, scale_bar=False, ring=None)
    errors = tuple(key for key in request.layers if key not in PANELS[:2]) or ("pixels",)

    def panel(title: str, own: Style, model: int, keys: tuple[str, ...]) -> Scene:
        scene = _scene(opened, request, results, own, model, keys)
        warning = scene.warning if keys else ""
        return replace(scene, title=title, caption="", formulas=(), warning=warning)

    row = [panel("Truth", plain, 0, ("truth",))]
    if opened.photo:
        row.insert(0, panel("Image", replace(plain, scale_bar=style.scale_bar), 0, ()))
    if request.has_several_models:
        return row + [panel(name, style, i, errors) for i, name in enumerate(request.model_names)]
    return [*row, panel("Prediction", plain, 0, ("prediction",)), panel("Errors", style, 0, errors)]
