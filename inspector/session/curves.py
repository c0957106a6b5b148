"""The headline scores of the sample on show, against threshold."""

from collections.abc import Iterator
from functools import partial

from inspector.core.progress import Checkpoint
from inspector.evaluation import sweep
from inspector.scores.measuring import Scores
from inspector.session.job import Job
from inspector.session.request import Request
from inspector.session.services import Work, Worker, in_batches
from inspector.session.state import ViewState

Points = list[tuple[float, Scores]]


def _points(request: Request, names: list[str], checkpoint: Checkpoint) -> Iterator[Points]:
    at = sweep.coarse_first(sweep.thresholds_by())
    found = sweep.sample_points(names, at, request.case(checkpoint).variant())
    return in_batches(zip(at, found, strict=True), 0.15)


class Curves(Job):
    def __init__(self, state: ViewState, worker: Worker) -> None:
        super().__init__(state, worker)
        self.points: dict[float, Scores] = {}

    @property
    def is_possible(self) -> bool:
        prediction = self.state.request.prediction
        return prediction is not None and prediction.probability is not None

    @property
    def names(self) -> list[str]:
        return [metric.name for metric in self.state.request.headlines.values()]

    @property
    def share_done(self) -> float:
        return len(self.points) / len(sweep.thresholds_by())

    def inputs(self) -> object:
        if not (self.is_wanted and self.is_possible):
            return None
        request = self.state.request
        view = self.state.view
        settings = view.settings.without_thresholds()
        return request.sample, view.model, settings, view.edits, request.truth_edits, request.cards

    def clear(self) -> None:
        self.points = {}

    def work(self) -> Work:
        return partial(_points, self.state.request, self.names)

    def add(self, news: Points) -> None:
        self.points = dict(sorted((self.points | dict(news)).items()))
