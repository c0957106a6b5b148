"""Everything that the window writes out: figures, scores, failures, verdicts and labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QWidget,
)

from inspector.core.errors import InputError
from inspector.core.options import options_of
from inspector.export import places as features
from inspector.export import scores as reports
from inspector.export.command_line import view_command
from inspector.export.figure_options import ANIMATIONS, STILLS, FigureOptions
from inspector.files.writing import check_output
from inspector.gui.canvas.canvas import CanvasGrid
from inspector.gui.widgets.basic import column, label
from inspector.gui.widgets.editors import add_editors
from inspector.gui.workers.latest_only import Checkpoint, LatestOnlyWorker
from inspector.render.figures import figure_of, write_figure
from inspector.review.corrections import save_corrected
from inspector.review.file import stored_inputs
from inspector.session.review_store import ReviewStore
from inspector.session.set_scores import SetScores
from inspector.session.state import Session
from inspector.session.view_results import Request


class FigureDialog(QDialog):
    def __init__(self, parent: QWidget, options: FigureOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        form = QFormLayout()
        self.editors = add_editors(form, options_of(FigureOptions), FigureOptions())
        for name, editor in self.editors.items():
            editor.set_value(getattr(options, name))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label(
            "PNG, SVG and PDF keep the view as it is.\nGIF and WebP sweep a slider.", faint=True
        )
        self.setLayout(column(form, hint, buttons, margin=14, spacing=10))


class Exports(QObject):
    def __init__(
        self, session: Session, stage: CanvasGrid, scores: SetScores, notebook: ReviewStore
    ) -> None:
        super().__init__(session)
        self._session, self._stage, self._scores, self._notebook = session, stage, scores, notebook
        self._say = session.remarked.emit
        self.lane = LatestOnlyWorker(self)
        self._options, self._folder = FigureOptions(), Path.cwd()

    def _ask_path(self, name: str, suffixes: Sequence[str]) -> Path | None:
        filters = [f"{suffix[1:].upper()} (*{suffix})" for suffix in suffixes]
        text, chosen = QFileDialog.getSaveFileName(
            self._stage, dir=str(self._folder / name), filter=";;".join(filters)
        )
        if not text:
            return None
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            path = Path(text + suffixes[filters.index(chosen) if chosen in filters else 0])
            if path.exists():
                raise InputError(f"{path} exists; to replace it, give its name in full.")
        self._folder = path.parent
        check_output(path, suffixes, {*self._session.opened.data.paths(), self._notebook.path})
        return path

    def _run(self, work: Callable[[Checkpoint], Any], done: Callable[[Any], object]) -> None:
        if self.lane.busy:
            raise InputError("The last export is still being written.")
        self._say("Exporting…")
        self.lane.submit(
            lambda check: [work(check)],
            lambda result: self._say(str(done(result))),
            self._session.fail,
        )

    def _write(
        self, name: str, suffixes: Sequence[str], write: Callable[[Path, Checkpoint], object]
    ) -> None:
        if path := self._ask_path(name, suffixes):
            self._run(partial(write, path), lambda _: f"Saved {path}")

    def _request(self) -> Request:
        view = replace(self._session.view, region=self._stage.visible_region())
        return replace(self._session.request, view=view)

    def figure(self) -> None:
        dialog = FigureDialog(
            self._stage, replace(self._options, opacity=self._session.style.opacity)
        )
        is_accepted = dialog.exec()
        values = {name: editor.value() for name, editor in dialog.editors.items()}
        dialog.deleteLater()
        if is_accepted:
            options = self._options = FigureOptions(**values)
            opened, request = self._session.opened, self._request()
            self._write(
                "figure",
                STILLS + ANIMATIONS,
                lambda path, check: write_figure(path, opened, request, options, check),
            )

    def copy_figure(self) -> None:
        def copy(image: Any) -> str:
            QApplication.clipboard().setImage(image)
            return "The picture is on the clipboard."

        opened, request = self._session.opened, self._request()
        options = replace(self._options, opacity=self._session.style.opacity)
        self._run(
            lambda check: figure_of(opened, request, options, check).image(options.scale or 2), copy
        )

    def copy_command(self) -> None:
        inputs, request = self._session.opened.data.inputs, self._request()
        if not {"truth", "pairs"} & stored_inputs(inputs).keys():
            raise InputError("The data came as arrays, which no command line can name.")
        QApplication.clipboard().setText(view_command(inputs, request.view))
        self._say(
            "The command is on the clipboard."
            + " It cannot hold the edits; a saved view does." * request.is_edited
        )

    def scores(self) -> None:
        opened, request, summary = self._session.opened, self._session.request, self._scores.summary
        if "prediction" not in opened.data.sides:
            raise InputError("There are no scores without a prediction.")
        if self._scores.is_wanted and not self._scores.is_complete:
            raise InputError("The set is not yet scored at these settings; export when it is.")

        def write(path: Path, checkpoint: Checkpoint) -> None:
            result = summary or request.result(opened.encoding, checkpoint)
            reports.write_scores(path, result, reports.model_names(opened.data.inputs))

        self._write("scores", reports.SCORE_FORMATS, write)

    def failures(self, kind: str) -> None:
        request = self._session.request
        model = reports.model_names(self._session.opened.data.inputs)[request.shown == "second"]

        def write(path: Path, checkpoint: Checkpoint) -> None:
            found = features.sample_failures(
                kind, request.cases(checkpoint)[request.shown].variant()
            )
            for feature in found if request.sample.second else ():
                feature.properties["model"] = model
            features.write_features(path, found, request.view.settings)

        self._write("failures", features.FEATURE_FORMATS, write)

    def verdicts(self) -> None:
        found, settings = (
            features.verdict_features(self._notebook.review.verdicts),
            self._session.view.settings,
        )
        if not found:
            raise InputError("There are no verdicts yet; open Review to give some.")
        self._write(
            "verdicts",
            features.FEATURE_FORMATS[::-1],
            lambda path, _: features.write_features(path, found, settings),
        )

    def labels(self) -> None:
        data, settings, edits = (
            self._session.opened.data,
            self._session.view.settings,
            self._notebook.review.label_edits,
        )
        if not any(edits.values()):
            raise InputError("No label is edited yet; open Review and use the brush.")
        if folder := QFileDialog.getExistingDirectory(
            self._stage, "A folder for the corrected labels", str(self._folder)
        ):
            self._run(
                lambda _: save_corrected(data, edits, settings, Path(folder)),
                lambda paths: (
                    f"Saved {len(paths)} corrected label file{'s' * (len(paths) != 1)} in {folder}"
                ),
            )

    def review_as(self) -> None:
        if path := self._ask_path("review", [".json"]):
            self._notebook.save_as(path)
            self._say(f"The review is now kept in {path}")
