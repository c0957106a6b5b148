"""What one picture holds, and which pictures a view consists of."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from inspector.core.layers import Formula, Layer, Lines, Point
from inspector.core.metric import format_change, format_value
from inspector.export.scores import label, model_names
from inspector.files.formats.photos import Photo
from inspector.files.opened_sample import OpenedSample
from inspector.scores import SCORES
from inspector.scores.measuring import Scores
from inspector.scores.steps.masks import pixel_size
from inspector.session.view_results import Request, ViewResults

PANELS = ("truth", "prediction", "pixels")
# From the bottom up: shadings, areas, thin lines, then graphs with their dots.
_DEPTH = {"wroc": -3, "truth": -2, "prediction": -2, "topology": -1, "changes": 0, "pixels": -1}


class Ring(NamedTuple):
    """A place to draw the eye to, and the very line in it that is meant."""

    place: Point
    radius: float
    line: Lines | None = None


@dataclass(frozen=True)
class Style:
    """How the pictures are dressed, whatever they show."""

    opacity: float = 0.9
    legend: bool = True
    scale_bar: bool = True
    scores: bool = False
    # The photo alone.
    bare: bool = False
    # The size of lines and text; larger for a talk.
    size: float = 1.0
    # The numbers are of older settings.
    pending: bool = False
    ring: Ring | None = None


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
    # Label, value, and whether its layer is on.
    scores: tuple[tuple[str, str, bool], ...] = ()
    formulas: tuple[Formula, ...] = ()
    metres_per_pixel: float = 1.0
    size_is_assumed: bool = False
    # Which prediction it shows: first or second.
    which: str = "first"

    def has_picture_of(self, other: Scene) -> bool:
        """Whether the two differ only in what lies over the photo and the layers."""
        a, b = ((s.photo, s.layers, s.style.opacity, s.style.bare) for s in (self, other))
        return a == b


def shown_value(numbers: Scores, name: str) -> str:
    return (
        "…"
        if name not in numbers
        else "≈" * (name in numbers.margins) + format_value(numbers[name])
    )


def _scene(
    opened: OpenedSample,
    request: Request,
    results: ViewResults,
    style: Style,
    which: str,
    keys: tuple[str, ...],
) -> Scene:
    view, sample = request.view, request.sample
    found = (results.layer(which, key) for key in sorted(keys, key=lambda key: _DEPTH.get(key, 1)))
    numbers, real, scores = results.numbers(which), results.numbers("real"), []
    headlines = [(key, SCORES[key].headline.name) for key in request.cards]
    if (confusion := numbers.confusion) and len(confusion.by_class) > 2:
        headlines.insert(0, ("pixels", "miou"))
    for key, name in headlines if style.scores and sample.prediction else ():
        text = shown_value(numbers, name)
        if which == "first" and name in real and request.is_edited:
            text += f" ({format_change(numbers[name] - real[name])})"
        scores.append((label(name, view.settings), text, key in keys))
    warnings = ["What if: prediction edited"] * bool(view.edits and which == "first")
    warnings += ["Labels corrected"] * bool(request.truth_edits)
    explained = results.layer(which, view.explained) if view.explained else None
    return Scene(
        sample.shape,
        opened.photo,
        tuple(layer for layer in found if layer),
        style,
        model_names(opened.data.inputs)[which == "second"] if sample.second else "",
        view.caption,
        " · ".join(warnings),
        tuple(scores),
        explained.formulas if explained else (),
        pixel_size(request.cases()["first"])[0],
        not (view.settings.pixel_size or sample.georeference),
        which,
    )


def scenes(
    opened: OpenedSample, request: Request, results: ViewResults, style: Style
) -> list[Scene]:
    """The pictures of the request's layout, in reading order."""
    keys, which = request.layers, request.shown
    if request.view.layout == "side by side" and request.sample.second:
        first, second = (
            _scene(opened, request, results, style, w, keys) for w in ("first", "second")
        )
        return [first, replace(second, caption="")]
    if request.view.layout != "four" or request.sample.prediction is None:
        return [_scene(opened, request, results, style, which, keys)]
    found: list[Scene] = []
    for key in keys:
        scene = _scene(opened, request, results, replace(style, scores=False), which, (key,))
        name = SCORES[key].headline.name
        value = "…" if style.pending else shown_value(results.numbers(which), name)
        title = f"{label(name, request.view.settings)}  {value}"
        found.append(
            replace(
                scene,
                title=" · ".join(filter(None, [scene.title, title])),
                caption="" if found else scene.caption,
                warning="" if found else scene.warning,
                formulas=scene.formulas if key == request.view.explained else (),
            )
        )
    return found


def panel_row(
    opened: OpenedSample, request: Request, results: ViewResults, style: Style
) -> list[Scene]:
    """Image, truth, prediction and errors, as papers set them."""
    plain = replace(style, legend=False, scores=False, scale_bar=False, ring=None)
    keys = tuple(key for key in request.layers if key not in PANELS[:2]) or PANELS[2:]
    contents = {"Image": (), "Truth": PANELS[:1], "Prediction": PANELS[1:2], "Errors": keys}
    row = []
    for title, layers in contents.items():
        own = (
            style if title == "Errors" else replace(plain, scale_bar=style.scale_bar and not layers)
        )
        scene = _scene(opened, request, results, own, request.shown, layers)
        warning = scene.warning if layers else ""
        row.append(replace(scene, title=title, caption="", formulas=(), warning=warning))
    return row if opened.photo else row[1:]
