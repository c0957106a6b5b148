"""A saved view: all that it takes to show the same picture again."""

from dataclasses import dataclass, field

from inspector.core.frozen import freeze_dicts
from inspector.core.layers import Choice
from inspector.core.sample import Patch
from inspector.core.settings import Settings

# Left, top, width and height, in pixels.
Region = tuple[float, float, float, float]

LAYOUTS = ("single", "four", "side by side", "panels")


@dataclass(frozen=True)
class View:
    sample: str = ""
    # None: the whole sample.
    region: Region | None = None
    layers: tuple[str, ...] = ("pixels",)
    choices: dict[str, Choice] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)
    edits: tuple[Patch, ...] = ()
    caption: str = ""
    layout: str = "single"
    # The score whose formula is shown.
    explained: str | None = None
    # The positions of the model on show, and of the one that it is compared with.
    model: int = 0
    against: int = 1
    # In a saved view: the x, y and radius of a ring, and whether the curves are open.
    ring: tuple[float, float, float] | None = None
    has_curves: bool = False
    # In a saved view or a figure: the x of a swipe's line.
    swipe: float | None = None

    def __post_init__(self) -> None:
        freeze_dicts(self)
