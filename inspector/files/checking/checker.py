"""The check of an encoding: which samples it looks at, and when it has seen enough."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from inspector.core.errors import AmbiguousInput, InputError, OpenReading
from inspector.core.progress import Checkpoint
from inspector.core.sample import Classes, Side
from inspector.files.checking import doubts
from inspector.files.checking.alternatives import Pair, Trial
from inspector.files.checking.subsample import Subsample
from inspector.files.discovery.pairing import Entry
from inspector.files.encoding.detection import detect_set
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.encoding.majority import ByPattern, add_files
from inspector.files.loading import load
from inspector.files.reader import Reader, SampleFiles
from inspector.files.sources import ModelRole, Role, model_of

# A doubt is raised only after this many samples, if the set has them.
SAMPLES = 6
# With no doubt, a look at many classes ends after this many pixels; one at two classes ends with
# the first samples that agree this well.
_ENOUGH_PIXELS = 3_000_000
_FAIR_KAPPA = 0.3
# Before a question about the classes, the look goes on up to these limits.
_MOST_SAMPLES = 64
_MOST_PIXELS = 60_000_000
# The answers to a question are tried on so many samples.
_SAMPLES_FOR_ANSWERS = 2
_MOST_ANSWERS_TRIED = 12


def evenly_spaced(entries: Sequence[Entry], at_most: int = SAMPLES) -> list[Entry]:
    return list(entries[:: max(1, math.ceil(len(entries) / at_most))])


@dataclass(frozen=True, eq=False)
class Checker:
    """It loads samples, and changes nothing."""

    reader: Reader
    entries: Sequence[Entry]
    listed: Classes | None
    focus_class: int | str | None
    checkpoint: Checkpoint

    def check(
        self, encoding: SetEncoding, read: Callable[[Entry], SampleFiles]
    ) -> dict[Role, Trial]:
        """Raises the question, if there is one. Returns each model's last trial."""
        pairs: dict[str, dict[str, Pair]] = {}
        pixels: dict[str, int] = {}

        def pairs_of(entry: Entry) -> dict[str, Pair]:
            if entry.name not in pairs:
                self.checkpoint()
                pairs[entry.name] = {}
                with suppress(InputError):  # It is told of when the sample is scored.
                    files = read(entry)
                    pixels[entry.name] = math.prod(files.grid.shape)
                    pairs[entry.name] = self._pairs(self.reader, files, encoding)
            return pairs[entry.name]

        def found_in(entries: Iterable[Entry], model: str) -> list[Pair]:
            return [pair for entry in entries if (pair := pairs_of(entry).get(model))]

        def last_trial(model: str) -> Trial | None:
            entries = self._entries_of(model)
            if not entries:
                return None
            for count in range(1, len(entries) + 1):
                found = found_in(entries[:count], model)
                trial = self._trial(self.reader, ModelRole(model), found, encoding, entries[:count])
                seen = sum(pixels.get(entry.name, 0) for entry in entries[:count])
                can_stop = count < len(entries) and _has_seen_enough(trial, seen)
                if can_stop and not doubts.better_readings(trial):
                    return trial
            better = doubts.better_readings(trial)
            if better and trial.has_many_classes:
                # An answer must be right for the rare classes too.
                at_most = min(_MOST_SAMPLES, _MOST_PIXELS * len(entries) // max(1, seen))
                more = dict.fromkeys([*entries, *self._entries_of(model, max(1, at_most))])
                trial = replace(trial, pairs=found_in(more, model))
                better = doubts.better_readings(trial)
            doubts.check_trial(trial, better)
            return trial

        trials: dict[Role, Trial] = {}
        for model in self.reader.models:
            role = ModelRole(model)
            if {encoding.by_role[side].kind for side in ("truth", role)} == {"graph"}:
                continue  # Two graphs cannot be read in another way.
            if trial := last_trial(model):
                trials[role] = trial
        return trials

    def with_best_answer_first(self, question: AmbiguousInput) -> AmbiguousInput:
        """Where its answers can be tried, in the order of their agreement with the truth."""
        if not isinstance(question, OpenReading) or not self.reader.models:
            return question
        kappas = dict.fromkeys(question.all_choices, 0.0)
        entries = evenly_spaced(self.entries, _SAMPLES_FOR_ANSWERS)
        for label, answer in list(question.all_choices.items())[:_MOST_ANSWERS_TRIED]:
            trials = (self._reread(ModelRole(m), entries, answer) for m in self.reader.models)
            kappas[label] = sum(trial.kappa for trial in trials if trial)
        order = doubts.by_agreement(list(kappas), lambda label: kappas[label])
        return AmbiguousInput(
            str(question), {label: question.all_choices[label] for label in order}
        )

    def agreement(self) -> float | None:
        """The first model's kappa on a few samples; None if they cannot be compared."""
        entries = evenly_spaced(self.entries, _SAMPLES_FOR_ANSWERS)
        trial = self._reread(ModelRole(self.reader.models[0]), entries, {})
        return None if trial is None else trial.kappa

    def _entries_of(self, model: str, at_most: int = SAMPLES) -> list[Entry]:
        entries = [entry for entry in self.entries if ModelRole(model) in entry.sources]
        return evenly_spaced(entries, at_most)

    def focus(self, encoding: SetEncoding) -> int:
        if self.focus_class is not None:
            with suppress(InputError):
                return encoding.classes.find(self.focus_class)
        return encoding.default_focus

    def _pairs(self, reader: Reader, files: SampleFiles, encoding: SetEncoding) -> dict[str, Pair]:
        """By model. Lines in map coordinates cannot lie another way, so they are not compared."""
        sample = load(reader, files, encoding)
        pairs = {}
        for model in reader.models:
            role = ModelRole(model)
            alone = sample.alone.get(model, sample)
            of_model = files.alone.get(model, files)
            if sample.models[model] is None or role not in files.entry.sources:
                continue
            sides: dict[Role, Side | None] = {role: alone.prediction, "truth": alone.truth}
            graph = next((r for r, side in sides.items() if side and side.is_graph_only), None)
            if graph is not None and not of_model.lines[graph].could_be_turned:
                continue
            if file := of_model.lines.get(graph or role) or of_model.contents.get(role):
                subsample = Subsample.of(alone, self.focus(encoding))
                pairs[model] = Pair(subsample, of_model.evidence, file.name, graph)
        return pairs

    def _trial(
        self,
        reader: Reader,
        role: Role,
        pairs: list[Pair],
        encoding: SetEncoding,
        entries: list[Entry],
    ) -> Trial:
        reread = partial(self._reread, role, entries)
        is_given = self.focus_class is not None
        return Trial(role, pairs, encoding, reader.sides, self.focus(encoding), is_given, reread)

    def _reread(self, role: Role, entries: list[Entry], answer: dict[str, Any]) -> Trial | None:
        """One model on these samples alone, with the keywords of an answer."""
        model = model_of(role)
        inputs = replace(replace(self.reader.inputs, **answer), as_is=True)
        reader = Reader.of(inputs, self.reader.models, self.reader.has_listed_colours)
        sides = {side: reader.sides[side] for side in ("truth", role)}
        reader = replace(reader, models=(model,), sides=sides)
        seen: dict[Role, ByPattern] = {side: {} for side in sides}
        read = []
        for entry in entries:
            self.checkpoint()
            with suppress(InputError):
                read.append(files := reader.read(entry))
                add_files(seen, files.evidence)
        try:
            encoding = detect_set(seen, sides, self.listed)
            pairs = [pair for f in read for pair in self._pairs(reader, f, encoding).values()]
        except InputError:
            return None
        return self._trial(reader, role, pairs, encoding, entries) if pairs else None


def _has_seen_enough(trial: Trial, pixels: int) -> bool:
    if doubts.has_unmatched_colours(trial):
        return False
    are_many = trial.has_many_classes or trial.encoding.truth_classes.are_many
    return pixels >= _ENOUGH_PIXELS if are_many else trial.kappa >= _FAIR_KAPPA
