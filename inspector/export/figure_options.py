"""How a figure is to be exported."""

from dataclasses import dataclass
from typing import Any

from inspector.core.options import choice, number, option, parse_fields, switch, to_list, to_numbers
from inspector.scores.registry import select

STILLS = (".png", ".svg", ".pdf")
ANIMATIONS = (".gif", ".webp")
# In pixels; Qt's coordinates overflow some way beyond.
_FARTHEST = 1e7


def parse_region(given: Any) -> tuple[float, ...]:
    numbers = to_numbers(given)
    if len(numbers) != 4 or not all(abs(n) < _FARTHEST for n in numbers) or min(numbers[2:]) <= 0:
        raise ValueError("four numbers: left, top, width and height")
    return tuple(numbers)


def _names(given: Any) -> tuple[str, ...]:
    # In a tuple, a name may hold a comma.
    return tuple(map(str, given if isinstance(given, tuple) else to_list(given)))


@dataclass(frozen=True)
class FigureOptions:
    scale: float | None = number(
        None,
        "At 1 a picture is 800 pixels long. Default: 2, for animations 1.",
        low=0.1,
        high=20,
        step=0.5,
        unit="×",
    )
    opacity: float = number(0.9, "How opaque the layers are.", low=0, high=1, step=0.05)
    panels: bool = switch("For a paper: image, truth, and each model, with the words outside.")
    rows: tuple[str, ...] | None = option(
        None,
        "Samples to set as rows of panels, with commas between.",
        _names,
        takes="str, or list of str",
        placeholder="NAMES",
    )
    scores: tuple[str, ...] | None = option(
        None,
        "The scores under each model's panel. Default: those that suit the subject.",
        select,
        takes="str, or list of str",
        placeholder="NAMES",
    )
    inset: bool = switch("In each panel, enlarge the place where the models differ most.")
    inset_region: tuple[float, float, float, float] | None = option(
        None,
        "Left, top, width and height of a place to enlarge instead.",
        parse_region,
        takes="4 floats",
        words=4,
        placeholder="N",
    )
    print_width: float = number(
        180.0,
        "Of the panels on paper, where their type is 8 pt.",
        low=40,
        high=2000,
        step=5.0,
        unit="mm",
    )
    high_contrast: bool = switch("For a washed-out projector.")
    no_legend: bool = switch("Leave out the legend.")
    no_scale_bar: bool = switch("Leave out the scale bar.")
    no_scores: bool = switch("Leave out the scores.")
    animate: str = choice("threshold", ("threshold", "radius"), "What a GIF or WebP sweeps.")

    def __post_init__(self) -> None:
        parse_fields(self)

    @property
    def is_for_a_paper(self) -> bool:
        return bool(self.panels or self.rows or self.inset or self.inset_region or self.scores)
