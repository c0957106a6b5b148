"""Everything that the window writes out: figures, scores, failures, verdicts and labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication, QFileDialog

from inspector.core.errors import InputError
from inspector.core.progress import Checkpoint
from inspector.core.words import plural
from inspector.export import documents, places
from inspector.export.command_line import view_command
from inspector.export.figure_options import ANIMATIONS, STILLS, FigureOptions
from inspector.export.review_report import REVIEW_FORMATS
from inspector.export.targets import check_target
from inspector.gui.canvas.grid import CanvasGrid
from inspector.gui.dialogs.figure import FigureDialog
from inspector.gui.dialogs.save_labels import SaveLabelsDialog
from inspector.gui.widgets.basic import run_dialog
from inspector.rendering.figures import figure_of, write_figure
from inspector.rendering.slides import write_slides
from inspector.reviewing.changes import Saved
from inspector.reviewing.corrections import (
    become_masks,
    corrections_in,
    may_replace,
    note_of,
    save_corrected,
)
from inspector.session.questions import Attempt
from inspector.session.request import Request
from inspector.session.services import Worker
from inspector.session.session import Session


class Exports:
    def __init__(self, session: Session, grid: CanvasGrid, worker: Worker) -> None:
        self._session = session
        self._grid = grid
        self.worker = worker
        self._show_message = session.remarked.emit
        self._options = FigureOptions()
        self._folder: Path | None = None

    def _ask_path(self, name: str, suffixes: Sequence[str]) -> Path | None:
        filters = [f"{suffix[1:].upper()} (*{suffix})" for suffix in suffixes]
        text, chosen = QFileDialog.getSaveFileName(
            self._grid,
            dir=str((self._folder or self._session.home) / name),
            filter=";;".join(filters),
        )
        if not text:
            return None
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            path = Path(text + suffixes[filters.index(chosen) if chosen in filters else 0])
            if path.exists():
                raise InputError(f"{path} exists; to replace it, give its name in full.")
        self._folder = path.parent
        check_target(path, suffixes, self._session.opened.data)
        return path

    def _run(
        self,
        work: Callable[[Checkpoint], Any],
        done: Callable[[Any], object],
        attempt: Attempt | None = None,
    ) -> None:
        if self.worker.busy:
            raise InputError("The last export is still being written.")
        self._show_message("Exporting…")
        self.worker.submit(
            lambda check: [work(check)],
            lambda result: self._show_message(str(done(result))),
            lambda error: self._session.failed.emit(error, attempt),
        )

    def _write(
        self, name: str, suffixes: Sequence[str], write: Callable[[Path, Checkpoint], object]
    ) -> None:
        if path := self._ask_path(name, suffixes):
            self._run(partial(write, path), lambda _: f"Saved {path}")

    def _request(self) -> Request:
        view = self._session.view_as_shown(self._grid.visible_region())
        return replace(self._session.request, view=view)

    def _as_styled(self) -> FigureOptions:
        style = self._session.style
        return replace(
            self._options,
            opacity=style.opacity,
            high_contrast=style.contrast,
            no_legend=not style.legend,
        )

    def figure(self) -> None:
        dialog = FigureDialog(self._grid, self._as_styled())
        if run_dialog(dialog):
            values = {name: editor.value() for name, editor in dialog.editors.items()}
            options = self._options = FigureOptions(**values)
            opened = self._session.opened
            request = self._request()
            self._write(
                "figure",
                STILLS + ANIMATIONS,
                lambda path, check: write_figure(path, opened, request, options, check),
            )

    def copy_figure(self) -> None:
        def copy(image: Any) -> str:
            QApplication.clipboard().setImage(image)
            return "The picture is on the clipboard."

        opened = self._session.opened
        request = self._request()
        options = self._as_styled()
        self._run(
            lambda check: figure_of(opened, request, options, check).image(options.scale or 2), copy
        )

    def slides(self) -> None:
        session = self._session
        if not session.views.all:
            raise InputError("There are no saved views yet; Ctrl+D saves one.")
        views = list(map(session.views.as_shown, session.views.all))
        arguments = session.opened.data, views, session.style, session.cards
        self._write("slides", [".pdf"], lambda path, check: write_slides(path, *arguments, check))

    def copy_command(self) -> None:
        request = self._request()
        command = view_command(self._session.opened.data.inputs, request.model_names, request.view)
        QApplication.clipboard().setText(command)
        message = "The command is on the clipboard."
        if request.is_edited:
            message += " It cannot hold the edits; a saved view does."
        self._show_message(message)

    def scores(self) -> None:
        opened = self._session.opened
        request = self._session.request
        scores = self._session.set_scores
        if not opened.data.models:
            raise InputError("There are no scores without a prediction.")
        if scores.is_a_set and not scores.is_complete:
            raise InputError("The set is not yet scored at these settings; export when it is.")
        summary = scores.summary

        def write(path: Path, checkpoint: Checkpoint) -> None:
            result = summary or request.result(opened.encoding, checkpoint)
            documents.write_scores(path, result, opened.data)

        self._write("scores", documents.SCORE_FORMATS, write)

    def failures(self) -> None:
        request = self._session.request
        kind = self._session.failures.listed_kind
        if request.prediction is None:
            raise InputError("There are no failures without a prediction.")
        model = request.model_names[request.view.model]
        encoding = self._session.opened.encoding

        def write(path: Path, checkpoint: Checkpoint) -> None:
            found = places.model_failures(kind, model, request.case(checkpoint).variant())
            places.write_features(path, found, request.view.settings, encoding)

        self._write("failures", places.FEATURE_FORMATS, write)

    def verdicts(self) -> None:
        queue = self._session.queue
        if queue.busy:
            raise InputError("The labels are still being checked; export when that is done.")
        if not (queue.verdicts or self._session.store.review.samples):
            raise InputError("There are no verdicts yet; open Review to give some.")
        self._write("verdicts", REVIEW_FORMATS, queue.report().write)

    def labels(self) -> None:
        store = self._session.store
        corrections = corrections_in(store.review, store.labels)
        if not corrections:
            raise InputError("No label is corrected yet; open Review and draw.")
        encoding = self._session.opened.encoding
        dialog = SaveLabelsDialog(
            self._grid, store.labels, len(corrections), become_masks(encoding)
        )
        if run_dialog(dialog):
            self.save_labels(dialog.folder, dialog.whole_set.isChecked())

    def save_labels(self, folder: Path, whole_set: bool, replace: bool = False) -> None:
        store = self._session.store
        corrections = corrections_in(store.review, store.labels)
        save = partial(
            save_corrected,
            store.labels,
            corrections,
            folder,
            whole_set,
            may_replace(store.review, replace),
        )

        def done(note: Saved) -> str:
            store.change(lambda: [note])
            return f"Saved {plural(len(note.digests), 'label file')} in {folder}"

        attempt = Attempt(lambda answer: self.save_labels(folder, whole_set, **answer))
        self._run(lambda check: note_of(save(check)), done, attempt)

    def review_as(self) -> None:
        path = self._ask_path("review", [".json"])
        if path and self._session.store.save_as(path):
            self._show_message(f"The review is now kept in {path}")
