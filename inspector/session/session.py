"""The whole state of one window."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from inspector.core.view import View
from inspector.evaluation.result import Result
from inspector.files import demo
from inspector.files.inputs import Inputs, split_options
from inspector.files.opened_sample import OpenedSample
from inspector.reviewing.file import ReviewFile
from inspector.reviewing.finding import LabelsMoved
from inspector.session.corrected_scores import CorrectedScores
from inspector.session.corrections import Corrections
from inspector.session.curves import Curves
from inspector.session.events import Event
from inspector.session.failure_list import FailureList
from inspector.session.label_queue import LabelQueue
from inspector.session.navigation import Navigator, without_picks
from inspector.session.overview import Overview
from inspector.session.picking import Picking
from inspector.session.questions import Attempt
from inspector.session.recent import remember
from inspector.session.request import Caches, Cards
from inspector.session.review_store import ReviewStore
from inspector.session.saved_views import SavedViews
from inspector.session.services import Preferences, WorkerFactory
from inspector.session.set_scores import SetScores
from inspector.session.startup import Startup, resolve
from inspector.session.state import ViewState, Workspace
from inspector.session.thumbnails import Thumbnails
from inspector.session.tools import Tools
from inspector.session.view_results import ViewResults
from inspector.session.watching import FileWatch


def _stored_cards(preferences: Preferences) -> Cards:
    """Stored as words such as lines:topo, and -regions:wroc for a card that is hidden."""
    words = (word.partition(":") for word in preferences.get("cards").split())
    return Cards(
        {(subject.lstrip("-"), key): not subject.startswith("-") for subject, _, key in words}
    )


class Session(ViewState):
    """The view's state with the parts that work on it. Widgets show it, and ask it for changes."""

    def __init__(
        self, opened: OpenedSample, view: View, workers: WorkerFactory, preferences: Preferences
    ) -> None:
        super().__init__(opened, view, _stored_cards(preferences))
        self.preferences = preferences
        self.review_opened = Event()
        self.navigator = Navigator(self, workers.create("loading"))
        # For the pictures on a question's buttons.
        self.previews = workers.create("previews")
        self.store = ReviewStore(self, preferences)
        self.corrections = Corrections(self, self.navigator, self.store)
        self.tools = Tools(self, workers.create("tools"), self.corrections)
        self.picking = Picking(self, workers.create("examples"))
        self.set_scores = SetScores(self, workers.create("set", background=True), self.navigator)
        self.curves = Curves(self, workers.create("curves", background=True))
        self.views = SavedViews(self, self.navigator, self.store, self.curves)
        self.failures = FailureList(self, workers)
        self.queue = LabelQueue(self, workers, self.navigator, self.store)
        self.thumbnails = Thumbnails(self, workers.create("thumbnails", background=True))
        self.corrected_scores = CorrectedScores(
            self, workers.create("corrected", background=True), self.store, self.set_scores
        )
        self.overview = Overview(self, workers.create("overview", background=True), self.navigator)
        self.watch = FileWatch(self, self.navigator)
        for job in (self.set_scores, self.overview, self.queue, self.corrected_scores):
            self.watch.rewritten.connect(job.restart)
        self.watch.rewritten.connect(self.thumbnails.forget)
        self.tools.changed.connect(self._stop_queue_leading)
        self.corrections.verdict_revisited.connect(self.queue.go_to_verdict)
        self.tools.flagged.connect(self.queue.flag)
        self.data_changed.connect(self._note_recent)
        self.data_changed.connect(self._announce_review)
        self.sample_changed.connect(self._drop_ring)

    def begin(self, review: Path | None = None) -> None:
        """Starts on what the session was made with, once all the widgets are listening."""
        self.set_sample(self.opened, self.view, is_first=True)
        if review is not None:
            self.resume(review)

    @property
    def is_demo(self) -> bool:
        return self.opened.data.inputs.labels_path == demo.DEMO_OPTIONS["truth"]

    @property
    def home(self) -> Path:
        """Where dialogs start: beside the labels."""
        root = self.opened.data.truth_root
        return Path.cwd() if root is None or self.is_demo else root.parent

    @property
    def set_result(self) -> Result | None:
        """The set's scores so far. A lone sample is its own set."""
        if self.set_scores.is_a_set:
            return self.set_scores.summary
        return self.request.result(self.opened.encoding) if self.is_settled else None

    def set_options(self, **options: Any) -> None:
        """Changes settings. Options of the files open them again."""
        inputs, settings = split_options(options)
        if inputs:
            self.navigator.open_now(replace(self.opened.data.inputs, **inputs), settings)
        else:
            self.set(**settings)

    def open(
        self, inputs: Inputs, then: Callable[[], None] = lambda: None, **settings: Any
    ) -> None:
        """With the same layers and sliders; what belonged to other labels is left behind."""
        view = replace(self.view, edits=(), region=None)
        labels = inputs.labels_path
        if labels is None or labels != self.opened.data.inputs.labels_path:
            tied_to_labels = (
                "pixel_size",
                "focus_class",
                "mean_over",
                "subject",
                "compare_threshold",
                "model_thresholds",
            )
            view = View(
                layers=view.layers, settings=view.settings.changed(**dict.fromkeys(tied_to_labels))
            )
        self.navigator.open(inputs, replace(view, settings=view.settings.changed(**settings)), then)

    def open_demo(self, then: Callable[[], None] = lambda: None) -> None:
        self._start(resolve(None, {}, demo=True), then)

    def open_review(self, path: Path, **inputs: Any) -> None:
        """Raises `LabelsMoved` if there is no place to offer for labels that are gone."""
        try:
            self._start(resolve(path, inputs), partial(self.resume, path))
        except LabelsMoved as question:
            if not question.choices:
                raise
            attempt = Attempt(lambda found: self.open_review(path, **found))
            self.failed.emit(question, attempt)

    def start_tour(self) -> None:
        self.open_demo(lambda: self.views.start_tour(ReviewFile(demo.TOUR).review.views))

    def _start(self, startup: Startup, then: Callable[[], None]) -> None:
        view = View(sample=startup.last_sample, settings=startup.settings)
        self.navigator.open(startup.inputs, view, then)

    def resume(self, path: Path) -> None:
        self.store.attach(path)
        remember(self.preferences, {"review": path.absolute()})
        review = self.store.review
        if review.verdicts or review.corrected_samples or not review.views:
            self.set_workspace(Workspace.REVIEW)
        self.review_opened.emit()

    def _note_recent(self) -> None:
        inputs = self.opened.data.inputs
        if inputs.labels_path is not None and not self.is_demo:
            remember(self.preferences, inputs.given())

    def _announce_review(self) -> None:
        review = self.store.review
        if (review.verdicts or review.corrected_samples) and not self.store.is_in_use:
            self.remarked.emit("These labels have a review. Ctrl+R takes it up again.")

    def _stop_queue_leading(self) -> None:
        if self.tools.tool:
            self.queue.stop_leading()

    def _drop_ring(self) -> None:
        walked = self.overview.current
        if self.workspace is not Workspace.REVIEW and not (
            walked and walked.sample == self.view.sample
        ):
            self.restore_ring(self.view)

    def want_score(self, key: str, wanted: bool) -> None:
        """Shows or hides a score's card for this subject, now and at later launches."""
        self.cards = Cards({**self.cards.choices, (self.subject, key): wanted})
        words = (
            f"{'' if on else '-'}{subject}:{score_key}"
            for (subject, score_key), on in self.cards.choices.items()
        )
        self.preferences.set("cards", " ".join(words))
        layers = tuple(other for other in self.view.layers if wanted or other != key)
        self.change(layers=layers, explained=None)

    @property
    def has_picks(self) -> bool:
        view = self.view
        is_picked = any(choice.clicks or choice.cell for choice in view.choices.values())
        return bool(is_picked or self.style.ring or view.explained or view.caption)

    def clear_picks(self) -> None:
        self.overview.stop_walking()
        self.clear_ring()
        self.change(choices=without_picks(self.view.choices), explained=None, caption="")

    def close(self) -> Callable[[], Result]:
        """Lets go of the pictures and the files. Returns what gives the last view's scores."""
        self.store.save_position()
        self.is_closed = True
        request = self.request
        encoding = self.opened.encoding
        is_all_known = request.scored_models == request.all_models and request.subject == "lines"
        if self.is_settled and is_all_known:
            result = request.result(encoding)
            last_scores: Callable[[], Result] = lambda: result  # noqa: E731
        else:
            last_scores = partial(replace(request, caches=Caches()).result, encoding)
        for event in vars(self).values():
            if isinstance(event, Event):
                event.disconnect_all()
        for job in (
            self.set_scores,
            self.curves,
            self.failures,
            self.queue,
            self.corrected_scores,
            self.overview,
        ):
            job.release()
        self.store.release()
        self.results = ViewResults()
        del self.opened, self.request
        return last_scores
