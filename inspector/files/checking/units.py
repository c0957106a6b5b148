"""Whether all models are scored on the same grid, and all lengths in the same unit."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from inspector.files.grids import Grid, size_text
from inspector.files.reader import PixelSize, SampleFiles
from inspector.files.side_options import Answer, question

_AS_IS = {"as_is": True}


@dataclass
class Grids:
    """What samples show about their grids. It adds up, like their evidence."""

    # By whether it is known: a pixel size, and in words whose it is.
    pixel_sizes: dict[bool, tuple[PixelSize, str]] = field(default_factory=dict)
    # In words: two models that give one sample different pixel sizes, or different grids.
    other_pixel_sizes: str = ""
    other_grids: str = ""

    @classmethod
    def of(cls, files: SampleFiles) -> Grids:
        name = files.entry.name
        grids = {f"model {model}": alone.grid for model, alone in files.alone.items()}
        found = cls()
        for whose, grid in (grids or {f"sample {name}": files.grid}).items():
            if not grid.is_blank:
                found.pixel_sizes.setdefault(bool(grid.pixel_size), (grid.pixel_size, whose))
        first, *others = grids or [""]
        for other in others:
            a, b = grids[first], grids[other]
            if _are_other_grids(a, b):
                sizes = f"{first} has {_in_words(a)} and {other} has {_in_words(b)}"
                found.other_grids = f"The ground truth of {name} has no grid, and {sizes}"
            if a.pixel_size and b.pixel_size and not _are_alike(a.pixel_size, b.pixel_size):
                found.other_pixel_sizes = (
                    f"{first} and {other} have different pixel sizes in {name}"
                )
        return found

    def add(self, other: Grids) -> None:
        self.pixel_sizes = other.pixel_sizes | self.pixel_sizes
        self.other_pixel_sizes = self.other_pixel_sizes or other.other_pixel_sizes
        self.other_grids = self.other_grids or other.other_grids

    def check_grids(self) -> None:
        if self.other_grids:
            raise question(
                f"{self.other_grids}; give the `image`, whose grid all models then share.",
                {"Score each model on its own grid": _AS_IS},
            )

    def check_units(self) -> None:
        if len(self.pixel_sizes) < 2 and not self.other_pixel_sizes:
            return
        size, whose = self.pixel_sizes[True]
        assert size is not None
        cause = self.other_pixel_sizes
        if not cause:
            cause = f"only {whose} has a pixel size, and {self.pixel_sizes[False][1]} has none"
        sides = tuple(float(f"{side:.6g}") for side in dict.fromkeys(size))
        choices: dict[str, Answer] = {
            f"Every pixel is {' × '.join(map(str, sides))} m": {"pixel_size": sides},
            "Measure all lengths in pixels": {"lengths_in_pixels": True},
            "Keep each unit, and neither average nor compare across them": _AS_IS,
        }
        raise question(
            f"Lengths would be in different units: {cause}; give `pixel_size`, or "
            "`lengths_in_pixels=True`.",
            choices,
        )


def _are_alike(a: tuple[float, float], b: tuple[float, float]) -> bool:
    return all(math.isclose(x, y, rel_tol=0.01) for x, y in zip(a, b, strict=True))


def _are_other_grids(a: Grid, b: Grid) -> bool:
    """Graphs alone are compared whole, so the grids around them need not agree."""
    if a.source == b.source or not (a.has_raster or b.has_raster):
        return False
    is_elsewhere = a.georeference and b.georeference and a.georeference != b.georeference
    return a.has_raster != b.has_raster or a.shape != b.shape or bool(is_elsewhere)


def _in_words(grid: Grid) -> str:
    if not grid.has_raster:
        return "none either"
    place = "" if grid.georeference is None else " from x = {0.c:.10g}, y = {0.f:.10g}"
    return size_text(grid.shape) + place.format(grid.georeference and grid.georeference.transform)
