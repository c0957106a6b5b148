"""The settings that scores depend on."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from inspector.core.options import choice, number, option, parse_fields, to_list, to_numbers


@dataclass(frozen=True)
class Protocol:
    """The parameters in which the published forms of APLS and TOPO differ, in metres."""

    title: str
    spacing: float
    snap: float
    # Edges shorter than this many spacings get no control nodes of their own.
    midpoints_from: float
    shortest_route: float
    # The tile's side and the margin in which control nodes are left out.
    square: tuple[float, float] | None
    landings_apart: float
    missing_costs_all_pairs: bool
    harmonic: bool
    topo_reach: float

    @property
    def topo_title(self) -> str:
        """SpaceNet has no TOPO of its own, and borrows that of the city tiles."""
        return self.title if self.square else PROTOCOLS["sat2graph"].title


PROTOCOLS = {
    "spacenet": Protocol("SpaceNet", 50, 4, 0.75, 0.001, None, 0, False, True, 1000 / 3),
    "sat2graph": Protocol(
        "Sat2Graph-style, city", 47, 10, 1.5, 100, (2048, 100), 0.9, True, False, 1000 / 3
    ),
    "sat2graph-small": Protocol(
        "Sat2Graph-style, small tile", 28, 10, 1.5, 30, (352, 30), 0, True, False, 500 / 3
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
    return tuple(map(_class, to_list(given))) or None


@dataclass(frozen=True)
class Settings:
    threshold: float = number(
        0.5, 0, 1, 0.01, "", "A pixel is predicted where its probability is above this."
    )
    compare_threshold: float | None = number(
        None, 0, 1, 0.01, "", "The second prediction's threshold. Default: the first one's."
    )
    radius: int = number(
        2, 0, 100, 1, "px", "Both masks are dilated by this before thinning, which closes gaps."
    )
    tolerance: int = number(
        0, 0, 100, 1, "px", "A centreline pixel is covered when the other mask comes this close."
    )
    segment_length: int = number(
        20, 0, 10_000, 1, "px", "Length of a connectivity segment; 0 keeps whole (stored) edges."
    )
    pixel_size: tuple[float, float] | None = option(
        None,
        "Metres a pixel, as one number or as x and y. Default: from the georeference, else 1.",
        _pixel_size,
        unit="m",
        words="+",
    )
    snap: float = number(
        None, 0, 1000, 0.5, "m", "How far a control node may move to land. Default: the protocol's."
    )
    spacing: float = number(
        None, 1, 100_000, 5.0, "m", "Distance between control nodes. Default: the protocol's."
    )
    protocol: str = choice("spacenet", PROTOCOLS, "Whose form of APLS and TOPO to compute.")
    line_width: float = number(
        4.0, 0.01, 1000, 0.5, "m", "A graph with no mask is drawn this wide for the pixel scores."
    )
    focus_class: int | str | None = option(
        None,
        "The class, by id or name, that two-class scores look at. Default: the foreground, "
        "else the class named road, else the truth's commonest other than 0.",
        _class,
    )
    mean_over: tuple[int | str, ...] | None = option(
        None, "The classes that mIoU averages, with commas between. Default: all.", _classes
    )

    def __post_init__(self) -> None:
        parse_fields(self)
        for name in ("snap", "spacing"):
            if getattr(self, name) is None:
                object.__setattr__(self, name, float(getattr(PROTOCOLS[self.protocol], name)))

    def changed(self, **changes: Any) -> Settings:
        """A copy with changes. A new protocol brings its own snap and spacing."""
        if changes.get("protocol", self.protocol) != self.protocol:
            changes = {"snap": None, "spacing": None, **changes}
        return replace(self, **changes)
