"""A data set: its paired files, and the encoding that they add up to."""

from __future__ import annotations

import logging
import math
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Sample
from inspector.core.settings import Settings
from inspector.files.checking import doubts
from inspector.files.checking.checker import SAMPLES, Checker
from inspector.files.checking.rasters import RasterTrial
from inspector.files.class_names import classes_of
from inspector.files.discovery.pairing import Entry, pair
from inspector.files.encoding.evidence import Evidence, FileEvidence
from inspector.files.encoding.inference import SetEncoding, infer_encoding
from inspector.files.encoding.majority import ByPattern
from inspector.files.formats.rasters import side_files
from inspector.files.inputs import Inputs
from inspector.files.loading import assemble
from inspector.files.reader import Reader, SampleFiles
from inspector.files.side_options import SideOptions, check_model_names
from inspector.files.sources import model_role

_log = logging.getLogger(__name__)

# A question that so many samples have not settled is asked, unless it rests on a few odd files.
_ENOUGH = 64


def evenly_spaced(entries: list[Entry], at_most: int) -> list[Entry]:
    return entries[:: math.ceil(len(entries) / at_most)]


class DataSet:
    """Opening one only lists files. Evidence comes in as samples are read, from any thread."""

    def __init__(self, inputs: Inputs, focus_class: int | str | None = None) -> None:
        """`focus_class` says which class a prediction of just one is checked against."""
        pairing = pair(inputs)
        if inputs.classes is None and pairing.convention:
            inputs = replace(inputs, classes=pairing.convention)
        self.inputs = inputs
        self.entries = pairing.entries
        self.labelled = pairing.labelled
        self.truth_root = pairing.truth_root
        self.problems = pairing.problems
        self.total = pairing.total
        self.models = pairing.models
        self._listed_paths = pairing.paths
        check_model_names(inputs, self.models)
        self.reader = Reader(inputs, self.models, classes_of(inputs.classes, self.entries))
        self.first_look = evenly_spaced(self.entries, at_most=SAMPLES)
        self._checker = Checker([] if inputs.as_is else self.first_look, self.reader, focus_class)
        # The encoding that has passed the check, and the trials that it passed.
        self._checked: tuple[SetEncoding, dict[str, RasterTrial]] | None = None
        self._seen: dict[str, ByPattern] = {role: {} for role in self.reader.sides}
        # By focus class, once `subject_of` has looked.
        self.subjects: dict[int | str | None, str] = {}
        self._surveyed: set[str] = set()
        # The last sound encoding, and how many samples had given their evidence for it.
        self._latest: tuple[int, SetEncoding] | None = None
        # By pixel size: the files of a set's only sample, from `peek` until they are next read.
        self._peeked: dict[tuple[float, float] | None, SampleFiles] = {}
        self._lock = threading.Lock()
        _log.info("%d of %d samples pair; models: %s", len(self.entries), self.total, self.models)

    def note(self, name: str, evidence: dict[str, FileEvidence]) -> None:
        with self._lock:
            if name not in self._surveyed:
                self._surveyed.add(name)
                for role, own in evidence.items():
                    self._seen[role].setdefault(own.pattern, Evidence()).add(own.evidence)

    def read(self, entry: Entry, pixel_size: tuple[float, float] | None = None) -> SampleFiles:
        loaded = self._peeked.pop(pixel_size, None) or self.reader.read(entry, pixel_size)
        self.note(entry.name, loaded.evidence)
        self._checker.keep(loaded)
        return loaded

    def survey(self, entries: list[Entry], checkpoint: Checkpoint = keep_going) -> None:
        """Takes the evidence of those entries that have not given it yet."""
        for entry in (entry for entry in entries if entry.name not in self._surveyed):
            self._read_if_sound(entry, checkpoint)

    def _read_if_sound(self, entry: Entry, checkpoint: Checkpoint) -> None:
        checkpoint()
        # An error is reported when the sample is scored.
        with suppress(InputError):
            self.read(entry)

    def encoding(self, checkpoint: Checkpoint = keep_going) -> SetEncoding:
        """By the evidence so far. It asks only when more files do not settle the matter."""
        waiting = None
        batch = 1
        while True:
            count = len(self._surveyed)
            if (latest := self._latest) and latest[0] == count:
                return latest[1]
            if count or waiting == []:
                try:
                    latest = self._latest = count, self._sound_encoding(checkpoint)
                    return latest[1]
                except AmbiguousInput:
                    if waiting == [] or batch > _ENOUGH:
                        raise
            if waiting is None:
                waiting = [entry for entry in self.entries if entry.name not in self._surveyed]
            self.survey(waiting[:batch], checkpoint)
            waiting = waiting[batch:]
            batch *= 2

    def _inferred(self, sides: dict[str, SideOptions]) -> SetEncoding:
        with self._lock:
            return infer_encoding(self._seen, sides, self.reader.classes)

    def _reinterpret(self, options: dict[str, Any]) -> tuple[SetEncoding, dict[str, SideOptions]]:
        sides = Reader(replace(self.reader.inputs, **options), self.models, None).sides
        return self._inferred(sides), sides

    def _sound_encoding(self, checkpoint: Checkpoint) -> SetEncoding:
        encoding = self._inferred(self.reader.sides)
        if self.inputs.as_is:
            return encoding
        while self._checked is None or not encoding.scores_as(self._checked[0], uses_focus=False):
            known = len(self._surveyed)
            try:
                trials = self._checker.check(
                    encoding,
                    lambda entry: self._read_if_sound(entry, checkpoint),
                    self._reinterpret,
                )
            except AmbiguousInput:
                if len(self._surveyed) == known:
                    raise
            else:
                _log.info("Read as %s", encoding)
                self._checked = encoding, trials
            # The files that the check has read may have changed the encoding.
            encoding = self._inferred(self.reader.sides)
        self._check_void(encoding, self._checked[1])
        return encoding

    def _check_void(self, encoding: SetEncoding, trials: dict[str, RasterTrial]) -> None:
        """Asks about a class that no model predicts; for scores, in the samples looked at."""
        absent = set()
        for role, trial in trials.items():
            predicted = set(
                encoding.pixels.get(role) or {c for own in trial.by_sample for _, c in own}
            )
            if trial.has_many_classes:
                absent.add(doubts.probable_void(encoding, predicted, trial.kappa))
        if len(absent) == 1 and (class_id := absent.pop()) is not None:
            raise doubts.ask_about_void(
                trial.example, class_id, encoding, self.reader.sides["truth"]
            )

    def load(
        self,
        entry: Entry,
        pixel_size: tuple[float, float] | None,
        checkpoint: Checkpoint = keep_going,
    ) -> tuple[Sample, SetEncoding]:
        loaded = self.read(entry, pixel_size)
        encoding = self.encoding(checkpoint)
        return assemble(self.reader, loaded, encoding), encoding

    def peek(
        self, entry: Entry, pixel_size: tuple[float, float] | None, checkpoint: Checkpoint
    ) -> Sample:
        """As `load`, ahead of the work on a set. A lone sample is then not read twice."""
        loaded = self.read(entry, pixel_size)
        if len(self.entries) == 1:
            self._peeked = {pixel_size: loaded}
        return assemble(self.reader, loaded, self.encoding(checkpoint))

    def check_classes(
        self, settings: Settings, encoding: SetEncoding, is_final: bool = False
    ) -> None:
        """Refuses a class that the set lacks. An id may yet turn up in files not read so far."""
        classes = encoding.classes
        is_surveyed = is_final or len(self._surveyed) >= len(self.entries)
        for wanted in (settings.focus_class, *(settings.mean_over or ())):
            if wanted is not None and classes.find(wanted) not in classes.ids and is_surveyed:
                raise classes.unknown(wanted)

    def has(self, entry: Entry, model: str) -> bool:
        """Whether a model is to be scored on a sample."""
        return not model or model_role(model) in entry.sources or self.inputs.missing == "empty"

    def find_sample(self, name: str) -> Entry:
        for entry in self.entries:
            if entry.name == name:
                return entry
        raise InputError(f"There is no sample {name!r}; the first is {self.entries[0].name!r}.")

    def find_model(self, name: str) -> int:
        if name not in self.models:
            known = f"the models are {', '.join(self.models)}" if self.models else "none is given"
            raise InputError(f"There is no model {name!r}; {known}.")
        return self.models.index(name)

    def check_thresholds(self, options: Mapping[str, Any]) -> None:
        """Refuses a threshold for a model that is not there."""
        if options.get("compare_threshold") is not None and len(self.models) < 2:
            raise InputError("`compare_threshold` needs a further model; give it with `compare`.")
        named = Settings(model_thresholds=options.get("model_thresholds")).model_thresholds
        for name in named or ():
            self.find_model(name)

    def is_input(self, path: Path) -> bool:
        """Whether a file was named or listed, paired or not, or belongs to one that was."""
        if not path.exists():
            return False
        given = (self.inputs.pairs, self.inputs.ids, self.inputs.classes)
        listed = {*self._listed_paths, *(own for own in given if isinstance(own, Path))}
        stem = path.name.partition(".")[0]
        beside = (
            side
            for own in listed
            if own.name.startswith(stem)
            for side in side_files(own, with_tables=True)
        )
        return any(own.exists() and path.samefile(own) for own in (*listed, *beside))
