"""The check of a data set's encoding: which samples it looks at, and when it has seen enough."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress

from inspector.core.errors import InputError
from inspector.files.checking import doubts
from inspector.files.checking.graphs import GraphTrial, coarse_pair
from inspector.files.checking.rasters import RasterTrial, Reinterpret
from inspector.files.checking.subsample import Subsample
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.inference import SetEncoding
from inspector.files.loading import assemble
from inspector.files.placing import is_in_pixels
from inspector.files.reader import Reader, SampleFiles
from inspector.files.sources import model_of
from inspector.geometry import Array

# A doubt is raised only after this many samples, if the set has them.
SAMPLES = 6
# With no doubt, a look at many classes ends after this many pixels; one at two classes ends with
# the first samples that agree this well.
_ENOUGH_PIXELS = 3_000_000
_FAIR_KAPPA = 0.3


class Checker:
    def __init__(self, entries: Sequence[Entry], reader: Reader, focus: int | str | None) -> None:
        """`entries` are those to look at, in their order."""
        self._entries = entries
        self._loader = reader
        self._focus = focus
        # By sample; None for one with no rasters to compare.
        self._glimpses: dict[str, Subsample | None] = {}
        self._pixels: dict[str, int] = {}
        # Samples with graphs, until they are drawn; and then by model their coarse pictures.
        self._undrawn: dict[str, SampleFiles] = {}
        self._drawn: dict[tuple[str, str], tuple[tuple[Array, Array], str, str]] = {}

    def keep(self, loaded: SampleFiles) -> None:
        """Takes a glimpse of a sample that was read anyway, if it is one to look at."""
        name = loaded.entry.name
        if name in self._glimpses or all(entry.name != name for entry in self._entries):
            return
        # Graphs in map coordinates, and two graphs with no raster, cannot lie another way.
        in_pixels = [g for g in loaded.graphs.values() if is_in_pixels(g, loaded.grid)]
        if in_pixels and loaded.has_raster and not loaded.entry.shared:
            self._undrawn[name] = loaded
        self._pixels[name] = math.prod(loaded.grid.shape) if loaded.contents else 0
        has_pair = "truth" in loaded.contents and len(loaded.contents) > 1
        self._glimpses[name] = Subsample.of(loaded) if has_pair else None

    def check(
        self, encoding: SetEncoding, read: Callable[[Entry], object], reinterpret: Reinterpret
    ) -> dict[str, RasterTrial]:
        """Raises the question, if there is one. Returns each model's last trial, by its role."""
        trials = {}
        for role in list(encoding.by_role)[1:]:
            truth = encoding.by_role["truth"]
            own = encoding.by_role[role]
            is_unmatched = own.has_ids and truth.has_guessed_ids != own.has_guessed_ids
            is_unmatched &= not self._loader.sides[role].renumber
            for count, entry in enumerate(self._entries, 1):
                if entry.name not in self._glimpses:
                    read(entry)
                trial = self._trial(role, self._entries[:count], encoding, reinterpret)
                is_last = count == len(self._entries)
                if is_last or self._may_stop(trial, count):
                    better = doubts.better_readings(trial, is_unmatched)
                    if not better:
                        break
            if isinstance(trial, RasterTrial) and trial.pairs:
                if is_unmatched:
                    raise doubts.ask_about_unmatched_colours(trial.example, better)
                trials[role] = trial
            if better:
                raise doubts.ask_about_readings(trial, better)
        return trials

    def _may_stop(self, trial: doubts.Trial, count: int) -> bool:
        pixels = sum(self._pixels.get(entry.name, 0) for entry in self._entries[:count])
        is_of_graphs_alone = (
            self._entries[0].name in self._pixels and not pixels and not self._drawn
        )
        has_seen_enough = (
            pixels >= _ENOUGH_PIXELS if trial.has_many_classes else trial.kappa >= _FAIR_KAPPA
        )
        return is_of_graphs_alone or has_seen_enough

    def _trial(
        self, role: str, entries: Sequence[Entry], encoding: SetEncoding, reinterpret: Reinterpret
    ) -> GraphTrial | RasterTrial:
        self._draw(encoding)
        drawn = [lines for entry in entries if (lines := self._drawn.get((entry.name, role)))]
        if drawn:
            _, graph_role, name = drawn[0]
            return GraphTrial([pair for pair, _, _ in drawn], self._loader.sides[graph_role], name)
        glimpses = [own for entry in entries if (own := self._glimpses.get(entry.name))]
        focus = None if self._focus is None else encoding.classes.find(self._focus)
        return RasterTrial(glimpses, role, encoding, self._loader.sides, focus, reinterpret)

    def _draw(self, encoding: SetEncoding) -> None:
        for name, loaded in list(self._undrawn.items()):
            with suppress(InputError):
                sample = assemble(self._loader, loaded, encoding)
                for role in list(encoding.by_role)[1:]:
                    graph_role = role if role in loaded.graphs else "truth"
                    if graph_role in loaded.graphs and sample.models[model_of(role)]:
                        pair = coarse_pair(sample, model_of(role))
                        self._drawn[name, role] = pair, graph_role, loaded.graphs[graph_role].name
            self._undrawn.pop(name, None)
