"""How a figure is to be exported."""

from dataclasses import dataclass

from inspector.core.options import choice, number, parse_fields, switch

STILLS = (".png", ".svg", ".pdf")
ANIMATIONS = (".gif", ".webp")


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
    panels: bool = switch("A row for a paper: image, truth, prediction, errors.")
    no_legend: bool = switch("Leave out the legend.")
    no_scale_bar: bool = switch("Leave out the scale bar.")
    no_scores: bool = switch("Leave out the scores.")
    animate: str = choice("threshold", ("threshold", "radius"), "What a GIF or WebP sweeps.")

    def __post_init__(self) -> None:
        parse_fields(self)
