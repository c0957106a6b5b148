"""A review for others: a row for each verdict and open place, or a page with pictures."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core import layers
from inspector.core.errors import InputError
from inspector.core.evaluator import Case
from inspector.core.layers import Area, Point
from inspector.core.progress import Checkpoint, keep_going
from inspector.core.sample import Classes, Colour, Patch
from inspector.core.settings import Settings
from inspector.core.words import first_few
from inspector.diagnosis.label_checks import check_labels
from inspector.diagnosis.suspects import SuspectPlace
from inspector.export import crops
from inspector.export.pages import write_page
from inspector.export.places import Feature, lonlat_of, on_map, position_cells, write_features
from inspector.files.encoding.kinds import SetEncoding
from inspector.files.opened_sample import open_sample
from inspector.geometry.raster.bitmap import Bitmap
from inspector.reviewing.changes import Verdict
from inspector.reviewing.corrections import Corrections, corrected, corrections_in, notices_of
from inspector.reviewing.labels import Labels, patches_of
from inspector.reviewing.places import DISAGREEMENT, OPEN, likeliest_first, status_of, with_verdicts
from inspector.reviewing.review import Review
from inspector.scores.layers import outline_colour, outline_layer
from inspector.scores.steps import masks

REVIEW_FORMATS = (".csv", ".geojson", ".html")

_COLUMNS = ("sample", "class", "kind", "verdict", "note", "x", "y")
_CORRECTED = "corrected"
_HEADINGS = {
    "label wrong": "The label is wrong",
    _CORRECTED: "Further corrections",
    DISAGREEMENT: "Reviewers disagree",
    "unsure": "Unsure",
    "model wrong": "The label is right, the model wrong",
    "nothing wrong": "Nothing wrong",
    OPEN: "Not yet judged",
}
_MOST_OPEN_ON_A_PAGE = 30
_PICTURE_SIDE = 320  # px


def located_places(case: Case) -> dict[SuspectPlace, Point | None]:
    """Each suspect place of a sample, with its lon/lat."""
    return {place: lonlat_of(place.place, case.sample.georeference) for place in check_labels(case)}


def _colour(classes: Classes, class_id: int) -> Colour:
    """Of pixels that were corrected to this class."""
    if classes.are_many:
        return outline_colour(classes, class_id)
    return layers.MISSED if class_id == classes.background else layers.FOUND


def _shows(place: SuspectPlace, centre: Point, reach: float) -> bool:
    side = crops.region_around(place.place, place.reach)[2]
    return bool(np.abs(np.subtract(centre, place.place)).max() + reach <= side / 2)


def queue_settings(settings: Settings, encoding: SetEncoding) -> Settings:
    """Among many classes, one queue serves whichever is in focus."""
    is_of_one_class = any(side.is_of_focus_class for side in encoding.by_role.values())
    focus = settings.focus_class if is_of_one_class or not encoding.classes.are_many else None
    return Settings(
        focus_class=focus, pixel_size=settings.pixel_size, line_width=settings.line_width
    )


@dataclass(frozen=True, eq=False)
class ReviewReport:
    labels: Labels
    settings: Settings
    # By sample's name; and by its id.
    found: Mapping[str, Mapping[SuspectPlace, Point | None]]
    verdicts: Mapping[str, Sequence[Verdict]]
    corrections: Corrections
    notices: list[str]

    @classmethod
    def of(
        cls,
        review: Review,
        labels: Labels,
        settings: Settings,
        found: Mapping[str, Mapping[SuspectPlace, Point | None]],
    ) -> ReviewReport:
        """As the review is now. Later work does not reach it."""
        notices = notices_of(review, labels, review.samples)
        if unknown_samples := [sample for sample in review.samples if sample not in labels.entries]:
            notices.append(
                f"The review has work on {first_few(unknown_samples)}, which these labels lack."
            )
        verdicts = {sample: review.verdicts_of(sample) for sample in review.samples}
        return cls(labels, settings, dict(found), verdicts, corrections_in(review, labels), notices)

    def places(self) -> dict[SuspectPlace, list[Verdict]]:
        """Those that have verdicts, in the set's order; then the open ones, likeliest first."""
        encoding = self.labels.data.encoding
        names = {sample: self.labels.name_of(sample) or sample for sample in self.verdicts}
        names |= {self.labels.id_of(name): name for name in self.found}
        places: dict[SuspectPlace, list[Verdict]] = {}
        for sample in sorted(names):
            found = self.found.get(names[sample], {})
            places |= with_verdicts(names[sample], found, self.verdicts.get(sample, ()), encoding)
        still_open = likeliest_first((place for place in places if not places[place]), places)
        return {place: given for place, given in places.items() if given} | {
            place: [] for place in still_open
        }

    def _file(self, sample: str) -> str:
        entry = self.labels.entries.get(sample)
        source = entry.sources["truth"] if entry and "truth" not in entry.shared else None
        return sample + source.suffix if isinstance(source, Path) else sample

    def features(self) -> list[Feature]:
        classes = self.labels.data.encoding.classes
        features = []
        for place, verdicts in self.places().items():
            sample = self.labels.id_of(place.sample)
            for verdict in verdicts or [None]:  # type: ignore[list-item]
                at = verdict.place if verdict else place.place
                lonlat = verdict.lonlat if verdict else self.found[place.sample][place]
                cells = {"sample": sample, "class": place.class_id, "kind": place.kind}
                cells |= {key: getattr(verdict, key, "") for key in ("verdict", "note")}
                cells |= position_cells(at, lonlat)
                cells |= {key: getattr(verdict, key, "") for key in ("reviewer", "time")}
                cells |= {
                    "disagreement": status_of(verdicts) == DISAGREEMENT,
                    "class_name": classes.name(place.class_id),
                    "size": place.size,
                    "description": place.text,
                    "file": self._file(sample),
                }
                point = lonlat or on_map(np.array([at]), None)[0]
                features.append(Feature(cells, {"type": "Point", "coordinates": point}))
        return features

    def write(self, path: Path, checkpoint: Checkpoint = keep_going) -> None:
        if path.suffix.lower() != ".html":
            write_features(
                path, self.features(), self.settings, self.labels.data.encoding, _COLUMNS
            )
            return
        places = self.places()
        left_out = [place for place in places if not places[place]][_MOST_OPEN_ON_A_PAGE:]
        for place in left_out:
            del places[place]
        places |= {place: [] for place in self._further_corrections(places)}
        groups: dict[str, list[dict[str, Any]]] = {heading: [] for heading in _HEADINGS.values()}
        by_sample = groupby(
            sorted(places, key=lambda place: place.sample), lambda place: place.sample
        )
        for name, sample_corrections in by_sample:
            for place, pictures in self._pictures(
                self.labels.id_of(name), list(sample_corrections), checkpoint
            ).items():
                status = _CORRECTED if place.kind == _CORRECTED else status_of(places[place])
                x, y = map(round, place.place)
                file = self._file(self.labels.id_of(name))
                shown = {"file": file, "x": x, "y": y, "text": place.text, "pictures": pictures}
                groups[_HEADINGS[status]].append(shown | {"verdicts": places[place]})
        root = self.labels.root
        classes = self.labels.data.encoding.classes
        write_page(
            path,
            "review.html",
            title=f"Review of {root.parent.name}/{root.name}" if root else "Review of the labels",
            groups={heading: members for heading, members in groups.items() if members},
            left_out={_HEADINGS[OPEN]: len(left_out)},
            classes={classes.name(i): _colour(classes, i) for i in classes.ids},
            notices=self.notices,
        )

    def _patches(self, sample: str) -> tuple[Patch, ...]:
        return patches_of(self.corrections.get(sample, []), self.labels.data.encoding)

    def _further_corrections(
        self, places: Mapping[SuspectPlace, Sequence[Verdict]]
    ) -> Iterator[SuspectPlace]:
        """Those that are in the picture of no place whose label is wrong or disputed."""
        encoding = self.labels.data.encoding
        faulty = [
            place for place in places if status_of(places[place]) in ("label wrong", DISAGREEMENT)
        ]
        for sample, corrections in self.corrections.items():
            name = self.labels.name_of(sample) or sample
            shown = [place for place in faulty if place.sample == name]
            for correction in corrections:
                for patch in patches_of([correction], encoding):
                    centre, reach = patch.circle
                    if any(_shows(place, centre, reach) for place in shown):
                        continue
                    text = f"{correction.reviewer or 'Someone'} redrew the label here"
                    if patch.adds and encoding.classes.are_many:
                        text += f", as {encoding.classes.name(patch.class_id)}"
                    place = SuspectPlace(
                        name, patch.class_id, _CORRECTED, centre, reach, 1, f"{text}."
                    )
                    shown.append(place)
                    yield place

    def _pictures(
        self, sample: str, places: list[SuspectPlace], checkpoint: Checkpoint
    ) -> dict[SuspectPlace, dict[str, str]]:
        """By caption. A sample that cannot be opened has none."""
        with suppress(InputError, KeyError):
            opened = open_sample(
                self.labels.data, self.labels.entries[sample], self.settings, checkpoint
            )
            before = Case(opened.sample, self.settings).variant(prediction=None)
            after = corrected(before, self._patches(sample))
            marks = {"Photo": ()} if opened.photo else {}
            layered = marks | {"Label": outline_layer(before, ("", "")).marks}
            if after is not before:
                old, new = (masks.labels(case, masks.TRUTH) for case in (before, after))
                changes = (
                    Area(
                        "",
                        _colour(opened.sample.classes, i),
                        Bitmap.where((old != new) & (new == i)),
                    )
                    for i in np.unique(new[old != new]).tolist()
                )
                layered["Correction"] = (*changes, *outline_layer(after, ("", "")).marks)
            shape = opened.sample.shape
            regions = {
                place: crops.region_around(place.place, place.reach, shape) for place in places
            }
            return {
                place: {
                    caption: crops.data_url(
                        crops.crop(
                            opened.photo,
                            shape,
                            region,
                            _PICTURE_SIDE,
                            (*marks, crops.ring(place.place, place.reach)),
                        )
                    )
                    for caption, marks in layered.items()
                }
                for place, region in regions.items()
            }
        return {place: {} for place in places}
