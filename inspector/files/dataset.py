"""A data set: its paired files, and the reading that they add up to."""

from __future__ import annotations

import logging
import math
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.evaluator import Checkpoint, keep_going
from inspector.core.sample import Sample
from inspector.core.settings import Settings
from inspector.files.discovery.listing import paths_of
from inspector.files.discovery.pairing import Entry, pair
from inspector.files.encoding.evidence import Evidence
from inspector.files.encoding.inference import SetEncoding, infer_encoding
from inspector.files.formats.class_lists import read_classes
from inspector.files.inputs import Inputs
from inspector.files.loader import Loaded, Loader
from inspector.files.sources import model_role

_log = logging.getLogger(__name__)

_ENOUGH = 64


def evenly_spaced(entries: list[Entry], at_most: int) -> list[Entry]:
    return entries[:: math.ceil(len(entries) / at_most)]


class DataSet:
    """Opening one only lists files. Evidence comes in as samples are read, from any thread."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        pairing = pair(inputs)
        self.entries = pairing.entries
        self.problems = pairing.problems
        self.total = pairing.total
        self.models = pairing.models
        self.loader = Loader(inputs, self.models, read_classes(inputs.classes))
        self._seen = {role: Evidence() for role in self.loader.sides}
        _log.info("%d of %d samples pair; models: %s", len(self.entries), self.total, self.models)
        self._surveyed: set[str] = set()
        self._lock = threading.Lock()

    def note(self, name: str, evidence: dict[str, Evidence]) -> None:
        with self._lock:
            if name not in self._surveyed:
                self._surveyed.add(name)
                for role, more in evidence.items():
                    self._seen[role].add(more)

    def read(self, entry: Entry) -> Loaded:
        loaded = self.loader.read(entry)
        self.note(entry.name, loaded.evidence)
        return loaded

    def encoding(self, checkpoint: Checkpoint = keep_going) -> SetEncoding:
        """The reading by the evidence so far. It asks only when the other files cannot tell."""
        waiting = None
        batch = 1
        while True:
            try:
                with self._lock:
                    if self._surveyed or waiting == []:
                        return infer_encoding(self._seen, self.inputs, self.loader.classes)
            except AmbiguousInput as question:
                # Reading a whole set of packed maps would not tell which one is meant.
                options = {option for choice in question.choices.values() for option in choice}
                is_about_channels = any(option.endswith("_channel") for option in options)
                if waiting == [] or (is_about_channels and len(self._surveyed) >= _ENOUGH):
                    raise
            if waiting is None:
                waiting = [entry for entry in self.entries if entry.name not in self._surveyed]
            self.survey(waiting[:batch], checkpoint)
            waiting = waiting[batch:]
            batch = 2 * batch

    def survey(self, entries: list[Entry], checkpoint: Checkpoint = keep_going) -> None:
        """Takes the evidence of those entries that have not given it yet."""
        for entry in (entry for entry in entries if entry.name not in self._surveyed):
            checkpoint()
            try:
                self.read(entry)
            except InputError:
                continue  # It is reported when the sample is scored.

    def load(
        self,
        entry: Entry,
        pixel_size: tuple[float, float] | None,
        checkpoint: Checkpoint = keep_going,
    ) -> tuple[Sample, SetEncoding]:
        loaded = self.read(entry)
        set_encoding = self.encoding(checkpoint)
        return self.loader.assemble(loaded, set_encoding, pixel_size), set_encoding

    def check_classes(
        self, settings: Settings, set_encoding: SetEncoding, is_final: bool = False
    ) -> None:
        """Refuses a class that the set lacks. An id may yet turn up in files not read so far."""
        classes = set_encoding.classes
        is_surveyed = is_final or len(self._surveyed) == len(self.entries)
        for wanted in (settings.focus_class, *(settings.mean_over or ())):
            if wanted is not None and classes.find(wanted) not in classes.ids and is_surveyed:
                raise classes.unknown(wanted)

    def has(self, entry: Entry, model: str) -> bool:
        """Whether a model is to be scored on a sample."""
        return not model or model_role(model) in entry.sources or self.inputs.missing == "empty"

    def find_model(self, name: str) -> int:
        if name not in self.models:
            known = f"the models are {', '.join(self.models)}" if self.models else "none is given"
            raise InputError(f"There is no model {name!r}; {known}.")
        return self.models.index(name)

    def check_thresholds(self, options: Mapping[str, Any]) -> None:
        """Refuses a threshold for a model that is not there."""
        if options.get("compare_threshold") is not None and len(self.models) < 2:
            raise InputError("`compare_threshold` needs a further model; give it with `compare`.")
        for name in (
            Settings(model_thresholds=options.get("model_thresholds")).model_thresholds or ()
        ):
            self.find_model(name)

    def paths(self) -> set[Path]:
        """Every file that was named or listed, paired or not, so that none is ever written."""
        sources = [s for entry in self.entries for s in entry.sources.values()]
        sources += [self.inputs.pairs, self.inputs.ids, self.inputs.classes]
        models = [model.source for model in (*self.inputs.models, *self.inputs.compare)]
        for given in [
            *(
                getattr(self.inputs, name)
                for name in ("truth", "prediction", "image", "truth_graph", "valid")
            ),
            *models,
        ]:
            with suppress(InputError):
                sources += paths_of(given) if isinstance(given, Path | tuple) else []
        paths = (getattr(source, "path", source) for source in sources)
        return {path for path in paths if isinstance(path, Path)}
