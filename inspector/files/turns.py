"""The seven other ways in which a picture can lie."""

from dataclasses import dataclass

from inspector.files.side_options import Answer, SideOptions
from inspector.geometry import Array


@dataclass(frozen=True)
class Turn:
    words: str
    options: tuple[str, ...]

    @property
    def transposes(self) -> bool:
        return "transpose" in self.options

    def move(self, values: Array) -> Array:
        if self.transposes:
            values = values.T
        if "flip_rows" in self.options:
            values = values[::-1]
        return values[:, ::-1] if "flip_columns" in self.options else values

    def move_back(self, values: Array) -> Array:
        if "flip_columns" in self.options:
            values = values[:, ::-1]
        if "flip_rows" in self.options:
            values = values[::-1]
        return values.T if self.transposes else values

    def answer(self, options: SideOptions) -> Answer:
        """None for a side that is turned already, as the options do not add up."""
        if options.is_turned:
            return None
        return options.as_keywords(**dict.fromkeys(self.options, True))


TRANSPOSED = Turn("transposed", ("transpose",))
TURNS = (
    TRANSPOSED,
    Turn("flipped upside down", ("flip_rows",)),
    Turn("mirrored", ("flip_columns",)),
    Turn("turned by half", ("flip_rows", "flip_columns")),
    Turn("turned left", ("transpose", "flip_rows")),
    Turn("turned right", ("transpose", "flip_columns")),
    Turn("transposed and turned by half", ("transpose", "flip_rows", "flip_columns")),
)
