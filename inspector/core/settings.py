"""The settings that scores depend on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from inspector.core.frozen import freeze_dicts
from inspector.core.options import (
    choice,
    number,
    option,
    parse_fields,
    to_float,
    to_list,
    to_numbers,
)

USUAL_THRESHOLD = 0.5
# What stands in the place of a threshold where none is used.
BEST_CLASS = "best class"


def threshold_text(threshold: float | None) -> str:
    return BEST_CLASS if threshold is None else f"{threshold:g}"


def threshold_in_words(threshold: float | None) -> str:
    return BEST_CLASS if threshold is None else f"threshold {threshold:g}"


@dataclass(frozen=True)
class Square:
    """The tile that a protocol expects, and the margin in which control nodes are left out."""

    side_m: float
    margin_m: float


@dataclass(frozen=True)
class Protocol:
    """The parameters in which the published forms of APLS and TOPO differ."""

    title: str
    spacing_m: float
    snap_m: float
    # Edges shorter than this many spacings get no control nodes of their own.
    midpoints_from: float
    shortest_route_m: float
    square: Square | None
    landings_apart_m: float
    missing_costs_all_pairs: bool
    harmonic: bool
    topo_reach_m: float

    @property
    def topo_title(self) -> str:
        """SpaceNet has no TOPO of its own, and borrows that of the city tiles."""
        return self.title if self.square else PROTOCOLS["sat2graph"].title


PROTOCOLS = {
    "spacenet": Protocol(
        "SpaceNet",
        spacing_m=50,
        snap_m=4,
        midpoints_from=0.75,
        shortest_route_m=0.001,
        square=None,
        landings_apart_m=0,
        missing_costs_all_pairs=False,
        harmonic=True,
        topo_reach_m=1000 / 3,
    ),
    "sat2graph": Protocol(
        "Sat2Graph-style, city",
        spacing_m=47,
        snap_m=10,
        midpoints_from=1.5,
        shortest_route_m=100,
        square=Square(side_m=2048, margin_m=100),
        landings_apart_m=0.9,
        missing_costs_all_pairs=True,
        harmonic=False,
        topo_reach_m=1000 / 3,
    ),
    "sat2graph-small": Protocol(
        "Sat2Graph-style, small tile",
        spacing_m=28,
        snap_m=10,
        midpoints_from=1.5,
        shortest_route_m=30,
        square=Square(side_m=352, margin_m=30),
        landings_apart_m=0,
        missing_costs_all_pairs=True,
        harmonic=False,
        topo_reach_m=500 / 3,
    ),
}


def _pixel_size(given: Any) -> tuple[float, float]:
    sizes = to_numbers(given)
    if len(sizes) not in (1, 2) or not all(1e-4 <= size <= 1000 for size in sizes):
        raise ValueError("one or two numbers of metres from 0.0001 to 1000")
    return sizes[0], sizes[-1]


def _class(given: Any) -> int | str:
    text = str(given).strip()
    return int(text) if text.removeprefix("-").isdecimal() else text


def _classes(given: Any) -> tuple[int | str, ...] | None:
    # In a tuple, a name may hold a comma.
    return tuple(map(_class, given if isinstance(given, tuple) else to_list(given))) or None


def _model_thresholds(given: Any) -> dict[str, float] | None:
    if isinstance(given, Mapping):
        pairs = [(str(name), to_float(value)) for name, value in given.items()]
    else:
        items = (str(item).rpartition("=") for item in to_list(given))
        pairs = [(name, to_float(value)) for name, _, value in items]
    if len(dict(pairs)) < len(pairs) or not all(name and 0 <= value <= 1 for name, value in pairs):
        raise ValueError("a number from 0 to 1 for each model's name, as in unet=0.4")
    return dict(pairs) or None


@dataclass(frozen=True)
class Settings:
    threshold: float = number(
        None,
        "A pixel is predicted where its probability is above this. Default: 0.5; with "
        "probabilities for three or more classes, the best class.",
        low=0,
        high=1,
        step=0.01,
    )
    compare_threshold: float | None = number(
        None,
        "The threshold of the models after the first. Default: the first one's.",
        low=0,
        high=1,
        step=0.01,
    )
    model_thresholds: dict[str, float] | None = option(
        None,
        "A threshold of its own for a model, by name.",
        _model_thresholds,
        takes="dict of str to float",
        placeholder="NAME=N",
        repeats=True,
    )
    low_threshold: float | None = number(
        None,
        "Hysteresis: also predict what is above this and touches a predicted pixel.",
        low=0,
        high=1,
        step=0.01,
    )
    smallest_piece: int = number(
        0, "Drop predicted pieces of fewer pixels than this.", low=0, high=10**7, unit="px"
    )
    join_gaps: int = number(
        0,
        "Join the prediction's dead ends across gaps this long, by the most probable path.",
        low=0,
        high=200,
        unit="px",
    )
    radius: int = number(
        2,
        "Both masks are dilated by this before thinning, which closes gaps.",
        low=0,
        high=100,
        unit="px",
    )
    tolerance: int = number(
        0,
        "A centreline pixel is covered when the other mask comes this close.",
        low=0,
        high=100,
        unit="px",
    )
    surface_tolerance: float = number(
        2.0,
        "Of surface Dice: in metres where the pixel size is known, else in pixels.",
        low=0,
        high=10_000,
        step=0.5,
    )
    segment_length: int = number(
        20,
        "Length of a connectivity segment; 0 keeps whole (stored) edges.",
        low=0,
        high=10_000,
        unit="px",
    )
    pixel_size: tuple[float, float] | None = option(
        None,
        "Metres a pixel, as one number or as x and y. Default: from the georeference; "
        "0.31 for a SpaceNet CSV; else 1.",
        _pixel_size,
        takes="float or (float, float)",
        unit="m",
        words="+",
        placeholder="N",
    )
    snap: float = number(
        None,
        "How far a control node may move to land. Default: the protocol's.",
        low=0,
        high=1000,
        step=0.5,
        unit="m",
    )
    spacing: float = number(
        None,
        "Distance between control nodes. Default: the protocol's.",
        low=1,
        high=100_000,
        step=5.0,
        unit="m",
    )
    protocol: str = choice("spacenet", PROTOCOLS, "Whose form of APLS and TOPO to compute.")
    line_width: float = number(
        4.0,
        "A graph with no mask is drawn this wide for the pixel scores.",
        low=0.01,
        high=1000,
        step=0.5,
        unit="m",
    )
    focus_class: int | str | None = option(
        None,
        "The class, by id or name, that two-class scores look at. Default: the foreground, "
        "else the class named road, else the truth's commonest other than 0.",
        _class,
        takes="int or str",
    )
    mean_over: tuple[int | str, ...] | None = option(
        None,
        "The classes that mIoU averages, with commas between. Default: all.",
        _classes,
        takes="str, or list of int or str",
        repeats=True,
    )

    subject: str | None = choice(
        None, ("lines", "regions"), "What comes first. Default: by the truth's shapes."
    )

    # No threshold was given. Among many classes, each pixel then takes its best class.
    best_class: bool = False

    def __post_init__(self) -> None:
        parse_fields(self)
        freeze_dicts(self)
        if self.threshold is None:
            object.__setattr__(self, "threshold", USUAL_THRESHOLD)
            object.__setattr__(self, "best_class", True)
        protocol = PROTOCOLS[self.protocol]
        for name, usual in (("snap", protocol.snap_m), ("spacing", protocol.spacing_m)):
            if getattr(self, name) is None:
                object.__setattr__(self, name, float(usual))

    def changed(self, **changes: Any) -> Settings:
        """A copy with changes. A new protocol brings its own snap and spacing."""
        if "threshold" in changes:
            changes = {"best_class": False, **changes}
        if changes.get("protocol", self.protocol) != self.protocol:
            changes = {"snap": None, "spacing": None, **changes}
        return replace(self, **changes)

    @property
    def named_classes(self) -> list[int | str]:
        return [c for c in (self.focus_class, *(self.mean_over or ())) if c is not None]

    @property
    def post_processing(self) -> str:
        """A sentence that names what is on, in the order in which it is done."""
        steps = []
        if self.low_threshold is not None:
            steps.append(f"hysteresis from {self.low_threshold:g}")
        if self.smallest_piece:
            steps.append(f"pieces under {self.smallest_piece} px dropped")
        if self.join_gaps:
            steps.append(f"gaps up to {self.join_gaps} px joined")
        return f"Post-processed: {', '.join(steps)}." if steps else ""

    def given(self) -> dict[str, Any]:
        """By option. A threshold that was not given is None."""
        options = vars(self).copy()
        if options.pop("best_class"):
            options["threshold"] = None
        return options

    def given_threshold(self, models: Sequence[str], name: str) -> float | None:
        """The threshold that was given for one of a set's `models`."""
        if self.model_thresholds and name in self.model_thresholds:
            return self.model_thresholds[name]
        if self.compare_threshold is not None and name in models[1:]:
            return self.compare_threshold
        return None if self.best_class else self.threshold

    def threshold_of(self, models: Sequence[str], name: str) -> float:
        given = self.given_threshold(models, name)
        return USUAL_THRESHOLD if given is None else given

    def with_threshold(self, models: Sequence[str], name: str, value: float | None) -> Settings:
        """A copy with one model's threshold moved. Models that follow the first go with it.

        None takes the model's threshold away, and with it any that the model would fall back on.
        """
        by_name = dict(self.model_thresholds or {})
        if value is None and name in (*by_name, *models[1:]):
            kept = {other: self.given_threshold(models, other) for other in models if other != name}
            by_name = {other: given for other, given in kept.items() if given is not None}
            return self.without_thresholds().changed(model_thresholds=by_name)
        if name not in by_name and name not in models[1:]:
            return self.changed(threshold=value)
        if name not in by_name and len(models) == 2:
            return self.changed(compare_threshold=value)
        return self.changed(model_thresholds={**by_name, name: value})

    def without_thresholds(self) -> Settings:
        return self.changed(threshold=None, compare_threshold=None, model_thresholds=None)
