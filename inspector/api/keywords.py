"""The options as typed keywords, for editors and type checkers.

Their meaning, defaults and checks are declared in `Inputs`, `Settings`, `ViewOptions` and
`FigureOptions`. A test holds the two together.
"""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, TypedDict

from numpy.typing import ArrayLike


class Graph(Protocol):
    """A networkx graph."""

    def is_multigraph(self) -> bool: ...


PathName = str | PathLike[str]
OneSample = PathName | ArrayLike | Graph
Source = OneSample | Iterable[OneSample] | Mapping[Any, OneSample]
Names = str | Iterable[str]
Kind = Literal["mask", "labels", "probability", "logits", "objects"]
PredictionKind = Literal[Kind, "log-probability"]
Nodata = Literal["void", "background", "value"]
Letterbox = Literal["centre", "corner", "padded-centre", "padded-corner"]
Renumbering = int | str | Mapping[int, int | None]


class FileKeywords(TypedDict, total=False):
    truth: Source | None
    prediction: Source | None
    image: Source | None
    compare: Source | None
    models: Mapping[str, Source] | Sequence[PathName] | None
    truth_graph: Source | None
    valid: Source | None
    pairs: PathName | None
    ids: PathName | Iterable[str | int] | None
    classes: PathName | Sequence[Any] | Mapping[Any, Any] | None
    truth_suffix: str | None
    prediction_suffix: str | Mapping[str, str] | None
    truth_layer: str | None
    prediction_layer: str | Mapping[str, str] | None
    truth_field: str | None
    prediction_field: str | Mapping[str, str] | None
    multi_label: bool | None
    no_background: Names | None
    first_axis: Literal["samples", "channels"] | None
    truth_kind: Kind | None
    prediction_kind: PredictionKind | Mapping[str, PredictionKind] | None
    truth_channel: int | None
    prediction_channel: int | Mapping[str, int] | None
    prediction_scale: float | Mapping[str, float] | None
    colour_map: str | Mapping[str, str] | None
    truth_nodata: Nodata | None
    prediction_nodata: Nodata | Mapping[str, Nodata] | None
    renumber_truth: Renumbering | None
    renumber_prediction: Renumbering | Mapping[str, Renumbering] | None
    ignore: int | Iterable[int] | None
    invert: Names | None
    swap_red_blue: Names | None
    transpose: Names | None
    flip_rows: Names | None
    flip_columns: Names | None
    resize: bool | None
    letterbox: Letterbox | Mapping[str, Letterbox] | None
    by_pixel: bool | None
    lengths_in_pixels: bool | None
    as_is: bool | None
    missing: Literal["report", "empty"] | None
    origin: Sequence[float] | None


class SweepKeywords(FileKeywords, total=False):
    low_threshold: float | None
    smallest_piece: int | None
    join_gaps: int | None
    subject: Literal["lines", "regions"] | None
    radius: int | None
    tolerance: int | None
    surface_tolerance: float | None
    segment_length: int | None
    pixel_size: float | Sequence[float] | None
    snap: float | None
    spacing: float | None
    protocol: Literal["spacenet", "sat2graph", "sat2graph-small"] | None
    line_width: float | None
    focus_class: int | str | None
    mean_over: int | str | Iterable[int | str] | None


class ScoreKeywords(SweepKeywords, total=False):
    threshold: float | Literal["best"] | None
    compare_threshold: float | None
    model_thresholds: Mapping[str, float] | None


class ViewKeywords(ScoreKeywords, total=False):
    sample: str | None
    layers: Names | None
    region: Sequence[float] | None
    layout: Literal["single", "four", "side by side", "panels"] | None
    explained: str | None
    caption: str | None
    choices: str | None
    show: str | None
    against: str | None
    flipped: bool | None


class RenderKeywords(ViewKeywords, total=False):
    scale: float | None
    opacity: float | None
    panels: bool | None
    rows: Names | None
    scores: Names | None
    inset: bool | None
    inset_region: Sequence[float] | None
    print_width: float | None
    high_contrast: bool | None
    no_legend: bool | None
    no_scale_bar: bool | None
    no_scores: bool | None
    animate: Literal["threshold", "radius"] | None
