"""How a figure is to be exported."""

from dataclasses import dataclass

from inspector.core.options import choice, number, parse_fields, switch

STILLS, ANIMATIONS = (".png", ".svg", ".pdf"), (".gif", ".webp")


@dataclass(frozen=True)
class FigureOptions:
    scale: float | None = number(
        None, 0.1, 20, 0.5, "×", "At 1 a picture is 800 pixels long. Default: 2, for animations 1."
    )
    opacity: float = number(0.9, 0, 1, 0.05, "", "How opaque the layers are.")
    panels: bool = switch("A row for a paper: image, truth, prediction, errors.")
    no_legend: bool = switch("Leave out the legend.")
    no_scale_bar: bool = switch("Leave out the scale bar.")
    no_scores: bool = switch("Leave out the scores.")
    animate: str = choice("threshold", ("threshold", "radius"), "What a GIF or WebP sweeps.")

    def __post_init__(self) -> None:
        parse_fields(self)
