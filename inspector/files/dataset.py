"""A data set: its paired files, and the encoding that they add up to."""

from __future__ import annotations

import logging
import math
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Sample
from inspector.core.settings import Settings
from inspector.files.checking import doubts
from inspector.files.checking.alternatives import Trial
from inspector.files.checking.checker import Checker, evenly_spaced
from inspector.files.checking.outliers import Agreement, misread
from inspector.files.discovery.pairing import Entry, pair
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.encoding.truth import OUTLIERS
from inspector.files.formats.class_lists import read_classes
from inspector.files.formats.rasters import side_files
from inspector.files.inputs import Inputs
from inspector.files.loading import load
from inspector.files.reader import PixelSize, Reader, SampleFiles
from inspector.files.side_options import check_model_names
from inspector.files.sources import Role
from inspector.files.survey import SampleEvidence, Survey

_log = logging.getLogger(__name__)

# Before a question is asked, so many more samples are read, which may settle it.
_BEFORE_ASKING = 64
# A set of 0/255 masks can have no further class, so only so many of its other truths are read.
_TO_CONFIRM_A_MASK = 32
# The first samples are kept for their next use, up to so many pixels but at least one.
_KEPT_PIXELS = 8_000_000


class DataSet:
    """Opening one only lists files. `detect` reads a few, and `encoding` is then known."""

    def __init__(self, inputs: Inputs, focus_class: int | str | None = None) -> None:
        """`focus_class` says which class a prediction of just one is checked against."""
        pairing = pair(inputs)
        if inputs.classes is None and pairing.convention:
            inputs = replace(inputs, classes=pairing.convention)
        self.inputs = inputs
        self.entries = pairing.entries
        self.labelled = pairing.labelled
        self.unpredicted = pairing.unpredicted
        self.truth_root = pairing.truth_root
        self.problems = pairing.problems
        self.total = pairing.total
        self.models = pairing.models
        self._listed_paths = pairing.paths
        self._notices = pairing.notices
        check_model_names(inputs, self.models)
        self.listed = read_classes(inputs.classes)
        self.reader = Reader.of(inputs, self.models, bool(self.listed and self.listed.colours))
        self.first_samples = evenly_spaced(self.entries)
        self.surveyed = Survey(self.reader.sides, self.listed)
        # By focus class, once `subject_of` has looked.
        self.subjects: dict[int | str | None, str] = {}
        self._focus_class = focus_class
        # The latest encoding, and how many samples it was detected from.
        self._detected: tuple[SetEncoding, int] | None = None
        # An encoding that has passed the check, and the trials that it passed.
        self._checked: tuple[SetEncoding, dict[Role, Trial]] | None = None
        # By (sample, model), why a file is not scored. None until every file has been checked.
        self._misread: dict[tuple[str, str], str] | None = None
        self._kept: dict[str, SampleFiles] = {}
        _log.info("%d of %d samples pair; models: %s", len(self.entries), self.total, self.models)

    @property
    def encoding(self) -> SetEncoding:
        """What `detect` last returned."""
        assert self._detected is not None, "The encoding is not detected yet."
        return self._detected[0]

    def detect(self, checkpoint: Checkpoint = keep_going) -> SetEncoding:
        """Detects and checks the encoding, from all samples that have been read, or else the first.

        Raises
        ------
        AmbiguousInput
            Where a file could mean several things, and further files do not settle it.
        """
        if not self.surveyed.names:
            self._read_the_first(checkpoint)
        has_read_more = False
        while self._detected is None or self._detected[1] != len(self.surveyed.names):
            count = len(self.surveyed.names)
            try:
                self._detected = self._checked_encoding(checkpoint), count
            except AmbiguousInput as question:
                if not has_read_more:
                    has_read_more = True
                    self._read_more(checkpoint)
                if len(self.surveyed.names) == count:
                    raise self.with_best_answer_first(question, checkpoint) from None
        return self.encoding

    def _checker(self, checkpoint: Checkpoint) -> Checker:
        return Checker(self.reader, self.entries, self.listed, self._focus_class, checkpoint)

    def agreement(self) -> float | None:
        return self._checker(keep_going).agreement()

    def with_best_answer_first(
        self, error: InputError, checkpoint: Checkpoint = keep_going
    ) -> InputError:
        if not isinstance(error, AmbiguousInput):
            return error
        return self._checker(checkpoint).with_best_answer_first(error)

    def _checked_encoding(self, checkpoint: Checkpoint) -> SetEncoding:
        encoding = self.surveyed.encoding()
        encoding = replace(encoding, notices=(*encoding.notices, *self._notices))
        if self.inputs.as_is:
            return encoding
        if not self.inputs.resize:
            self.surveyed.grids.check_grids()
        checked = self._checked
        if checked is None or not encoding.reads_as(checked[0], uses_focus=False):
            trials = self._checker(checkpoint).check(encoding, partial(self.read, keep=True))
            checked = self._checked = encoding, trials
            self._misread = None
            _log.info("Read as %s", encoding)
        labelled = [*self.entries, *self.unpredicted]
        complete = [role for role in checked[1] if all(role in e.sources for e in labelled)]
        doubts.check_void(encoding, checked[1], self.reader.sides["truth"], complete)
        return replace(encoding, misread=self._misread or {})

    @property
    def class_to_check(self) -> int | None:
        """The class by which each file's agreement is to be measured; None if there is no need."""
        if self.inputs.as_is or len(self.entries) < 2 or self._misread is not None:
            return None
        return self._checker(keep_going).focus(self.encoding)

    def leave_out_misread(self, agreements: dict[str, dict[str, Agreement]]) -> SetEncoding:
        """`agreements` are by sample and model. A misread file loads as an error from now on."""
        assert self._detected is not None
        advice = "save it in the same way as the others, or give `as_is=True`"
        found: dict[tuple[str, str], str] = {}
        for model in self.models:
            by_name = {name: of[model] for name, of in agreements.items() if model in of}
            found |= {(name, model): f"{why}; {advice}." for name, why in misread(by_name).items()}
        self._misread = found
        self._detected = replace(self.encoding, misread=found), self._detected[1]
        return self.encoding

    def _read_the_first(self, checkpoint: Checkpoint) -> None:
        """The first sample that can be read. If several ask a question instead, the set does."""
        errors = []
        for entry in self.entries:
            checkpoint()
            try:
                self.read(entry, keep=True)
                return
            except InputError as error:
                errors.append(error.with_traceback(None))
            if len(errors) > _BEFORE_ASKING and isinstance(errors[0], AmbiguousInput):
                break
        raise self.with_best_answer_first(errors[0], checkpoint)

    def _read_more(self, checkpoint: Checkpoint) -> None:
        unread = [entry for entry in self.entries if entry.name not in self.surveyed.names]
        count = len(unread) if self.surveyed.has_class_names else _BEFORE_ASKING
        self.survey(unread[:count], checkpoint)

    def read(self, entry: Entry, pixel_size: PixelSize = None, keep: bool = False) -> SampleFiles:
        """Adds the sample to the survey. With `keep`, the next call may get the same files."""
        files = self._kept.pop(entry.name, None)
        if files is None or (pixel_size and not files.grid.has_raster):
            files = self.reader.read(entry, pixel_size)
            self.surveyed.add(entry.name, SampleEvidence.of(files))
        if keep and (files.grid.has_raster or pixel_size is None):
            pixels = sum(
                math.prod(kept.grid.shape) for kept in [files, *self._kept.copy().values()]
            )
            if not self._kept or pixels * len(self.reader.sides) <= 2 * _KEPT_PIXELS:
                self._kept[entry.name] = files
        return files

    def forget_files(self) -> None:
        """Frees the files that were kept."""
        self._kept = {}

    def survey(self, entries: Sequence[Entry], checkpoint: Checkpoint = keep_going) -> None:
        """Reads those entries that have not given their evidence yet."""
        for entry in (entry for entry in entries if entry.name not in self.surveyed.names):
            checkpoint()
            # An error is reported when the sample is scored.
            with suppress(InputError):
                self.read(entry, keep=entry in self.first_samples)

    def survey_unpredicted(self, checkpoint: Checkpoint = keep_going) -> None:
        """The truth's classes must not depend on which samples the models happen to have."""
        if self.encoding.by_role["truth"].kind == "graph":
            return
        self._survey_truths(evenly_spaced(self.unpredicted, _TO_CONFIRM_A_MASK), checkpoint)
        truth = self.detect(checkpoint).by_role["truth"]
        if truth.kind != "mask" or truth.peak <= 1:
            self._survey_truths(self.unpredicted, checkpoint)

    def _survey_truths(self, entries: Sequence[Entry], checkpoint: Checkpoint) -> None:
        for entry in (entry for entry in entries if entry.id not in self.surveyed.names):
            checkpoint()
            with suppress(InputError):
                evidence = self.reader.read(entry).evidence
                if all(file.pattern not in OUTLIERS for file in evidence.values()):
                    self.surveyed.add(entry.id, SampleEvidence(evidence))

    def detect_from_all(self, checkpoint: Checkpoint = keep_going) -> SetEncoding:
        self.survey(self.entries, checkpoint)
        self.detect(checkpoint)
        self.survey_unpredicted(checkpoint)
        return self.detect(checkpoint)

    def read_sample(
        self,
        entry: Entry,
        pixel_size: PixelSize = None,
        checkpoint: Checkpoint = keep_going,
        keep: bool = False,
    ) -> tuple[Sample, SetEncoding]:
        """One sample, under the encoding that its own files are part of."""
        files = self.read(entry, pixel_size, keep=True)
        encoding = self.detect(checkpoint)
        if not keep:
            self._kept.pop(entry.name, None)
        return load(self.reader, files, encoding), encoding

    def check_units(self, settings: Settings) -> None:
        """Asks where some lengths would be in metres and others in pixels."""
        if not (settings.pixel_size or self.inputs.as_is):
            self.surveyed.grids.check_units()

    def check_classes(
        self, settings: Settings, encoding: SetEncoding, is_final: bool = False
    ) -> None:
        """Refuses a class that the set lacks. One may yet turn up in files not read so far."""
        classes = encoding.classes
        for wanted in settings.named_classes:
            if classes.find(wanted) in classes.ids:
                continue
            if is_final or all(entry.name in self.surveyed.names for entry in self.entries):
                raise classes.unknown(wanted)

    def find_names(self, settings: Settings, checkpoint: Checkpoint = keep_going) -> None:
        """Reads on where the settings name a class that the files so far do not have."""
        classes = self.detect(checkpoint).classes
        try:
            for wanted in settings.named_classes:
                classes.find(wanted)
        except InputError:
            self.detect_from_all(checkpoint)

    def find_sample(self, name: str) -> Entry:
        for entry in self.entries:
            if unicodedata.normalize("NFC", name) == entry.name:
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
        listed = {*self._listed_paths, *(file for file in given if isinstance(file, Path))}
        stem = path.name.partition(".")[0]
        beside = (
            side
            for file in listed
            if file.name.startswith(stem)
            for side in side_files(file, with_tables=True)
        )
        return any(file.exists() and path.samefile(file) for file in (*listed, *beside))
