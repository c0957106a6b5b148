"""Where the data is, and how to read it."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from inspector.core.errors import InputError
from inspector.core.options import (
    arguments,
    by_model,
    choice,
    number,
    number_parser,
    option,
    options_of,
    parse_fields,
    switch,
    take_options,
    to_list,
    to_numbers,
)
from inspector.core.settings import Settings
from inspector.files.conventions import CONVENTIONS
from inspector.files.renumbering import to_renumbering
from inspector.files.sources import (
    Model,
    as_given,
    is_path,
    to_further_models,
    to_models,
    to_source,
)

KINDS = ("mask", "labels", "probability", "logits", "objects")
PREDICTION_KINDS = (*KINDS, "log-probability")
NODATA = ("void", "background", "value")
# The options that give a file for each sample; and of those, the ones that give predictions.
SOURCE_OPTIONS = ("truth", "prediction", "image", "compare", "models", "truth_graph", "valid")
MODEL_OPTIONS = ("prediction", "compare", "models")


def _source(help: str) -> Any:
    return option(None, help, to_source, takes="source", words="+", is_path=True)


def _file(help: str, parse: Any, takes: str = "path") -> Any:
    return option(None, help, parse, takes=takes, is_path=True)


def _path(given: Any) -> Any:
    if not is_path(given):
        raise ValueError("a path")
    return to_source(given)


def _listing(given: Any) -> Any:
    """A file's path, or what the file would list."""
    if is_path(given):
        return to_source(given)
    if not isinstance(given, Iterable):
        raise ValueError("a path or a list")
    return given if isinstance(given, Mapping) else list(given)


def _class_list(given: Any) -> Any:
    return str(given).lower() if str(given).lower() in CONVENTIONS else _listing(given)


def _values(given: Any) -> tuple[int, ...]:
    whole = number_parser(-(2**15), 2**24, whole=True)
    return tuple(sorted({int(whole(value)) for value in to_list(given)}))


def _renumbering(whose: str) -> Any:
    help = f"Change {whose} ids: a shift (+1), pairs (7:0,8:void), cityscapes or isprs."
    return option(None, help, to_renumbering, takes="int, str or dict", placeholder="HOW")


def _sides(action: str) -> Any:
    def parse(given: Any) -> tuple[str, ...]:
        names = to_list(given) if isinstance(given, str) else given
        if not isinstance(names, list | tuple) or not all(isinstance(n, str) for n in names):
            raise ValueError("truth, prediction, both, or a model's name")
        return tuple(dict.fromkeys(names))

    help = f"{action}: of truth, prediction, both, or a model by name."
    return option((), help, parse, takes="str, or list of str", placeholder="WHOSE", repeats=True)


def _origin(given: Any) -> tuple[float, ...]:
    if len(xy := to_numbers(given)) != 2 or not all(map(math.isfinite, xy)):
        raise ValueError("two numbers, x and y")
    return tuple(xy)


@dataclass(frozen=True, eq=False)
class Inputs:
    truth: Any = _source("The ground truth: a file, a folder, a glob pattern or a many-sample CSV.")
    prediction: Any = _source("The first model's prediction, in the same forms.")
    image: Any = _source("The photo to show behind the layers. It may also give the georeference.")
    compare: tuple[Model, ...] = option(
        (),
        "The prediction of a further model.",
        to_further_models,
        takes="source, or list of folders",
        words="+",
        repeats=True,
        is_path=True,
    )
    models: tuple[Model, ...] = option(
        (),
        "Any number of models, each with its name and its prediction.",
        to_models,
        takes="dict of str to source",
        placeholder="NAME=PATH",
        repeats=True,
        is_path=True,
    )
    truth_graph: Any = _source("A graph beside a truth mask, for connectivity and APLS.")
    valid: Any = _source("A mask of the area to score.")
    pairs: Path | None = _file("A CSV of paths, with columns truth, prediction, image.", _path)
    ids: Any = _file("A file that lists the samples to take.", _listing, "path, or list of str")
    classes: Any = _file(
        "A file of class names, maybe with ids and colours; YOLO's data.yaml; or "
        f"{', '.join(CONVENTIONS)}.",
        _class_list,
        "path, str, list or dict",
    )
    truth_suffix: str | None = option(None, "Take only the truth's files that end so.", str)
    prediction_suffix: Any = by_model(option(None, "Take only the predictions that end so.", str))
    truth_layer: str | None = option(None, "The layer of the truth's GeoPackage.", str)
    prediction_layer: Any = by_model(option(None, "The layer of the prediction's GeoPackage.", str))
    truth_field: str | None = option(
        None, "The field that holds the classes of the truth's polygons, or none.", str
    )
    prediction_field: Any = by_model(option(None, "The same for the prediction's polygons.", str))
    multi_label: bool = switch("Classes may overlap, and each is scored on its own mask.")
    no_background: tuple[str, ...] = _sides("The first plane is class 1, not the background")
    first_axis: str | None = choice(
        None, ("samples", "channels"), "What an array of three or more dimensions begins with."
    )
    truth_kind: str | None = choice(None, KINDS, "What the truth's values mean.")
    prediction_kind: Any = by_model(
        choice(None, PREDICTION_KINDS, "What the prediction's values mean.")
    )
    truth_channel: int | None = number(None, "The truth's channel, from 0.", low=0, high=9999)
    prediction_channel: Any = by_model(
        number(None, "The prediction's channel, from 0.", low=0, high=9999)
    )
    prediction_scale: Any = by_model(
        number(
            None,
            "The value that stands for probability 1, such as 100.",
            low=1e-6,
            high=1e9,
            step=1.0,
        )
    )
    colour_map: Any = by_model(
        option(
            None,
            "The matplotlib colour map that a probability was saved through.",
            str,
            placeholder="NAME",
        )
    )
    truth_nodata: str | None = choice(
        None, NODATA, "Whether the truth's nodata is void, background, or a value like any other."
    )
    prediction_nodata: Any = by_model(
        choice(None, NODATA, "The same for the prediction; void and background are not predicted.")
    )
    renumber_truth: str | None = _renumbering("the truth's")
    renumber_prediction: Any = by_model(_renumbering("the prediction's"))
    ignore: tuple[int, ...] = option(
        (),
        "Truth values that are void.",
        _values,
        takes="int, or list of int",
        placeholder="N",
        repeats=True,
    )
    invert: tuple[str, ...] = _sides("Swap foreground and background")
    swap_red_blue: tuple[str, ...] = _sides("Swap the red and blue of the classes' colours")
    transpose: tuple[str, ...] = _sides("Swap rows and columns, before any flip")
    flip_rows: tuple[str, ...] = _sides("Turn upside down (a graph, if there is one)")
    flip_columns: tuple[str, ...] = _sides("Mirror left and right")
    resize: bool = switch("Scale the prediction to the truth's size.")
    letterbox: Any = by_model(
        choice(
            None,
            ("centre", "corner", "padded-centre", "padded-corner"),
            "Cut off the prediction's bars: where its picture lies, scaled to fit or only padded.",
        )
    )
    by_pixel: bool = switch(
        "Lay rasters on each other pixel by pixel, whatever their georeference."
    )
    lengths_in_pixels: bool = switch("Do not take the pixel size from the files.")
    as_is: bool = switch("Score as read, though another reading would agree far better.")
    missing: str = choice(
        "report",
        ("report", "empty"),
        "Report a truth that has no prediction, or score it as empty.",
    )
    origin: tuple[float, float] | None = option(
        None,
        "The raster's top left corner in a graph's pixel coordinates.",
        _origin,
        takes="(float, float)",
        words=2,
        placeholder="N",
    )

    def __post_init__(self) -> None:
        parse_fields(self)

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults, less arrays and graphs in memory."""
        found = {}
        for name, declared in options_of(Inputs).items():
            value = getattr(self, name)
            if name == "compare":
                sources = [source for model in value if (source := as_given(model.source))]
                lists = [source if isinstance(source, list) else [source] for source in sources]
                value = sources[0] if len(sources) == 1 else lists
            elif name == "models":
                value = [
                    [model.name, source] for model in value if (source := as_given(model.source))
                ]
            elif name in SOURCE_OPTIONS:
                value = as_given(value)
            is_absent = not value if declared.is_path else value == getattr(Inputs, name)
            if not is_absent:
                found[name] = value
        return found

    @property
    def labels_path(self) -> Path | list[Path] | None:
        """Where the labels are, unless they are in memory."""
        return self.pairs or as_given(self.truth)


def file_arguments(inputs: Inputs) -> list[str]:
    """The words of a command line that opens the same files."""
    words = []
    for name, value in inputs.given().items():
        if name == "models":
            if not all(isinstance(source, Path) for _, source in value):
                raise InputError("A command line cannot give a named model as a list of files.")
            value = [f"{model}={source}" if model else source for model, source in value]
        elif name in ("ids", "classes") and isinstance(value, list | Mapping):
            raise InputError(f"A command line cannot give `{name}` as a list.")
        elif name == "compare" and isinstance(value, list) and isinstance(value[0], list):
            value = [tuple(files) for files in value]
        elif name in SOURCE_OPTIONS and isinstance(value, list):
            value = tuple(value)
        elif options_of(Inputs)[name].repeats and isinstance(value, tuple):
            value = list(value)
        words += arguments(name, value)
    return words


def refuse_unknown(options: Iterable[str], known: Collection[str], where: str) -> None:
    for name in options:
        if name not in known:
            close = get_close_matches(name, known, n=1, cutoff=0.75)
            advice = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(known)}."
            raise TypeError(f"{where} has no option {name!r}; {advice}")


def split_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Keywords sorted into those of `Inputs` and those of `Settings`."""
    refuse_unknown(options, options_of(Inputs) | options_of(Settings), "The inspector")
    settings = dict(options)
    return take_options(Inputs, settings), settings
