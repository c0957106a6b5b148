"""The costliest failures of the whole set, and where its errors lie, for the model on show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial

from inspector.core.layers import Choice
from inspector.core.progress import Checkpoint
from inspector.core.settings import Settings
from inspector.diagnosis.overview import Finding, Positions, SampleOverview, overview_of
from inspector.evaluation.batch import Outcome, Restart, outcomes
from inspector.export.crops import region_around
from inspector.files.dataset import DataSet
from inspector.session.job import Job
from inspector.session.navigation import Navigator
from inspector.session.services import Work, Worker, outcome_batches
from inspector.session.state import ViewState, Workspace

_MOST_FINDINGS = 2000

Batch = list[Outcome[SampleOverview | None]]


def _survey(
    data: DataSet, settings: Settings, model: str, subject: str, checkpoint: Checkpoint
) -> Iterator[Batch | Restart]:
    work = partial(overview_of, model, subject)
    return outcome_batches(outcomes(data, settings, work, checkpoint=checkpoint), 0.3)


class Overview(Job):
    def __init__(self, state: ViewState, worker: Worker, navigator: Navigator) -> None:
        super().__init__(state, worker)
        self._navigator = navigator
        self.done: set[str] = set()
        self._findings: list[Finding] = []
        self.kinds: Counter[str] = Counter()
        self.positions = Positions()
        # None lets all pass.
        self.kind: str | None = None
        self.class_id: int | None = None
        # Those that N walks through since one was opened, and the one on show.
        self._walk: list[Finding] = []
        self.current: Finding | None = None
        state.workspace_changed.connect(lambda: self.want(state.workspace is Workspace.OVERVIEW))
        state.sample_changed.connect(self._ring)
        state.data_changed.connect(self.stop_walking)

    def inputs(self) -> tuple[DataSet, Settings, str, str] | None:
        state = self.state
        if not state.models:
            return None
        return state.opened.data, state.view.settings, state.models[state.view.model], state.subject

    def clear(self) -> None:
        self.done = set()
        self._findings = []
        self.kinds = Counter()
        self.positions = Positions()

    def work(self) -> Work:
        inputs = self.inputs()
        assert inputs is not None
        return partial(_survey, *inputs)

    def add(self, news: Batch) -> None:
        for outcome in news:
            self.done.add(outcome.name)
            if (overview := outcome.value) is not None:
                self._findings += overview.findings
                self.kinds += overview.kinds
                self.positions += overview.positions
        self._findings = sorted(self._findings, key=lambda finding: -finding.cost)[:_MOST_FINDINGS]

    @property
    def findings(self) -> list[Finding]:
        """Those that pass the filters, costliest first."""
        return [
            finding
            for finding in self._findings
            if self.kind in (None, finding.kind)
            and self.class_id in (None, *(finding.cell or (finding.class_id,)))
        ]

    def set_filter(self, kind: str | None, class_id: int | None) -> None:
        self.kind = kind
        self.class_id = class_id
        self.changed.emit()

    def open(self, finding: Finding) -> None:
        self._walk = self.findings
        self.state.set_workspace(Workspace.INSPECT)
        self._go(finding)

    def step(self, by: int) -> None:
        assert self.current is not None
        self._go(self._walk[(self._walk.index(self.current) + by) % len(self._walk)])

    def stop_walking(self) -> None:
        self.current = None

    def _go(self, finding: Finding) -> None:
        self.current = finding
        choices = {"pixels": Choice(cell=finding.cell)} if finding.cell else {}
        region = region_around(finding.place, finding.reach, finding.shape)
        self._navigator.go_to(finding.sample, region, choices=choices)
        self._ring()
        place = f"{self._walk.index(finding) + 1} of the set's costliest"
        self.state.remarked.emit(f"{place}: {finding.title}, {finding.amount}. N shows the next.")

    def _ring(self) -> None:
        if (
            (finding := self.current)
            and finding.sample == self.state.view.sample
            and not finding.cell
        ):
            self.state.show_ring(finding.place, finding.reach)
