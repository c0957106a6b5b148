"""Finding the roles in a folder. Names suggest the candidates; pairing and agreement decide."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inspector.core.errors import AmbiguousInput, InputError
from inspector.core.options import to_list
from inspector.core.words import first_few
from inspector.files.dataset import DataSet
from inspector.files.discovery.candidates import (
    Candidates,
    Order,
    Place,
    is_of_training,
    named_files,
    named_folders,
    subfolders,
    without_training,
)
from inspector.files.discovery.listing import files_in, list_samples
from inspector.files.discovery.names import match_names
from inspector.files.formats.class_lists import read_classes
from inspector.files.formats.rasters import read_raster
from inspector.files.formats.registry import is_labelme, is_map
from inspector.files.formats.text import read_text
from inspector.files.inputs import MODEL_OPTIONS, Inputs
from inspector.files.side_options import SideOptions
from inspector.files.sources import to_source

_SPLIT = "ImageSets/Segmentation/val.txt"
_CLASS_LISTS = ("classes.csv", "classes.txt", "class_names.txt", "labelmap.txt", "class_dict.csv")
# nnU-Net's and YOLO's, which are of use only where they list plain classes.
_DATA_SET_FILES = ("dataset.json", "data.yaml", "dataset.yaml")
# So many pairs of candidates are read, of those that pair best.
_MOST_TRIED = 16
_FAIR_KAPPA = 0.1
# An area to score covers at least this share of its image, and is nearly all black and white.
_LEAST_AREA = 0.3
_LEAST_CLEAN = 0.9


class _Pair(NamedTuple):
    truth: Place
    prediction: Place
    samples: int
    orders: tuple[Order, Order]


class _Search:
    def __init__(self, folder: Path, given: Mapping[str, Any]) -> None:
        self.folder = folder
        self.given = given
        self.folders = subfolders(folder)
        self.samples = cache(_samples)
        self.shared = cache(self._shared)
        self.kappa = cache(self._kappa)
        # Shapes may need an image for their size.
        self._images: dict[Place, Order] = {}

    def _shared(self, truth: Place, other: Place) -> int:
        """How many samples two places have in common, within the truth's split if it has one."""
        names = list(self.samples(truth))
        if isinstance(truth, Path) and (split := truth.parent / _SPLIT).is_file():
            listed = set(read_text(split).split())
            names = [name for name in names if name in listed] or names
        others = list(self.samples(other) or _samples(other, self.samples(truth)))
        if len(names) == len(others) == 1 and all(map(_is_file, (truth, other))):
            return 1
        return len(match_names(names, others)) if names and others else 0

    def candidates(self) -> Candidates:
        """Files are looked into only where the folders' names are not enough."""
        found = self._with_given(named_folders(self.folder, self.folders))
        if not any(pair.samples for pair in self.pairs(found["truth"], found["prediction"])):
            has_truth = bool(found["truth"])
            taken = {place for places in found.values() for place in places}
            for role, places in named_files([self.folder, *self.folders]).items():
                for place, order in places.items():
                    is_set = _is_file(place) and len(self.samples(place)) != 1
                    is_among_results = role == "prediction" and _home(place) not in found["truth"]
                    if is_set or is_among_results or not (has_truth or _home(place) in taken):
                        found[role].setdefault(place, order)
        return self._with_given(found)

    def _with_given(self, found: Candidates) -> Candidates:
        if "models" in self.given:
            found["prediction"] = {}
        for role in ("truth", "prediction"):
            if isinstance(source := to_source(self.given.get(role, "")), Path):
                found[role] = {source: Order()}
        return found

    def pairs(self, truths: dict[Place, Order], predictions: dict[Place, Order]) -> list[_Pair]:
        """Those that pair most come first, and then the surest names."""
        found = [
            _Pair(t, p, self.shared(t, p), (truths[t], predictions[p]))
            for t, p in product(truths, predictions)
            if p != t and not (isinstance(t, Path) and p in t.parents)
        ]
        return sorted(found, key=lambda pair: (-pair.samples, pair.orders))

    def _kappa(self, truth: Place, prediction: Place) -> float | None:
        """None where the two cannot be read as they are."""
        image = self.beside(truth, self._images)
        try:
            data = DataSet(Inputs(truth, prediction, image, resize=True, as_is=True))
            if (kappa := data.agreement()) is None:
                data.read_sample(data.entries[0])
        except InputError:
            return None
        return kappa or 0.0

    def _fit(self, pair: _Pair) -> int:
        """0 if the two agree, 1 if they are at least read as masks, and else 2."""
        kappa = self.kappa(pair.truth, pair.prediction)
        return 2 if kappa is None else int(kappa < _FAIR_KAPPA)

    def _rank(self, pair: _Pair) -> tuple[Any, ...]:
        """The better a pair, the smaller."""
        is_training = is_of_training(pair.truth, self.folder)
        return pair.orders[0].is_doubtful, self._fit(pair), is_training, -pair.samples, pair.orders

    def best_pair(self, candidates: Candidates) -> dict[str, Place]:
        self._images = candidates["image"]
        pairs = self.pairs(candidates["truth"], candidates["prediction"])
        if not pairs:
            role = "truth" if candidates["truth"] else "prediction"
            best = min(candidates[role].values(), default=None)
            places = [place for place, order in candidates[role].items() if order == best]
            return {role: self._only(role, places)} if places else {}
        pairs = [pair for pair in pairs if pair.samples][:_MOST_TRIED] or pairs[:1]
        if len(pairs) > 1:
            keys = {pair: self._rank(pair) for pair in pairs}
            pairs = self.by_agreement(pair for pair in pairs if keys[pair] == min(keys.values()))
        return {
            "truth": self._only("truth", [pair.truth for pair in pairs]),
            "prediction": self._only("prediction", [pair.prediction for pair in pairs]),
        }

    def by_agreement(self, pairs: Iterable[_Pair]) -> list[_Pair]:
        return sorted(pairs, key=lambda p: -(self.kappa(p.truth, p.prediction) or 0))

    def _only(self, role: str, places: list[Place]) -> Place:
        places = list(dict.fromkeys(places))
        if len(places) > 1:
            names = [_in_words(place, self.folder) for place in places]
            raise self.ask(f"both {names[0]} and {names[1]} could be the {role}", role, places)
        return places[0]

    def ask(self, cause: str, role: str, places: list[Place]) -> AmbiguousInput:
        choices: dict[str, dict[str, Any]] = {}
        for place in places:
            source = str(place) if isinstance(place, Path) else list(map(str, place))
            choices[f"The {role} is {_in_words(place, self.folder)}"] = {role: source}
        return AmbiguousInput(f"In {self.folder}, {cause}; choose with `{role}`.", choices)

    def ask_among_the_rest(self, role: str, found: dict[str, Place]) -> None:
        """Where nothing with a usual name pairs with the other side, but other folders do."""
        truth, prediction = found.get("truth"), found.get("prediction")
        if truth and prediction and self.shared(truth, prediction):
            return
        rest: dict[Place, Order] = {
            folder: Order()
            for folder in self.folders
            if folder not in found.values() and files_in(folder)
        }
        other = "prediction" if role == "truth" else "truth"
        sides = {role: rest, other: {found[other]: Order()} if other in found else {}}
        pairs = [pair for pair in self.pairs(sides["truth"], sides["prediction"]) if pair.samples]
        pairs = self.by_agreement(p for p in pairs[:_MOST_TRIED] if self._fit(p) < 2)
        if pairs:
            places = [getattr(pair, role) for pair in pairs]
            raise self.ask(f"nothing that pairs is named like a {role}", role, places)

    def beside(self, truth: Place | None, places: dict[Place, Order]) -> Place | None:
        """The place that pairs most with the truth; then the surest name; then its neighbour."""
        if truth is None:
            return min(places, key=lambda place: places[place], default=None)
        keys = {
            place: (-self.shared(truth, place), order, _home(place).parent != _home(truth).parent)
            for place, order in places.items()
        }
        return min(places, key=lambda place: keys[place], default=None)

    def is_an_area(self, place: Place, truth: Place | None) -> bool:
        """Rather than the photos or the labels of the validation split."""
        if truth is None or not (_is_file(place) or self.shared(truth, place)):
            return False
        if isinstance(place, Path) and _home(truth).is_relative_to(place):
            return False
        source = next(iter(self.samples(place).values()), None)
        if is_map(source):
            return not is_labelme(source)
        with suppress(InputError):
            values = read_raster(source, "valid").planes[0].astype(np.float32)
            inside = np.mean(values > 0.8 * values.max())
            outside = np.mean(values <= 0.2 * values.max())
            return bool(inside >= _LEAST_AREA and inside + outside >= _LEAST_CLEAN)
        return False


def find_roles(
    folder: Path, given: Mapping[str, Any] | None = None, is_for_scores: bool = False
) -> dict[str, Any]:
    """The options that open a folder, less those that are `given`.

    Scores need a prediction, and leave out a training split. A review is of all the labels.
    """
    if not folder.is_dir():
        raise InputError(f"{folder} {'is not a folder' if folder.exists() else 'does not exist'}.")
    given = given or {}
    search = _Search(folder, given)
    candidates = search.candidates()
    if is_for_scores:
        for role in {"truth", "prediction"} - given.keys():
            candidates[role] = without_training(candidates[role])
    found: dict[str, Any] = search.best_pair(candidates)
    if "truth" not in found and "truth" not in given and (folder / "pairs.csv").is_file():
        return {"pairs": folder / "pairs.csv"} | _lists(folder, None, given)
    areas = candidates["valid"].items()
    candidates["valid"] = {
        p: order for p, order in areas if search.is_an_area(p, found.get("truth"))
    }
    for role in ("image", "truth_graph", "valid"):
        if (place := search.beside(found.get("truth"), candidates[role])) is not None:
            found[role] = place
    if not {"truth", "pairs"} & {*found, *given}:
        search.ask_among_the_rest("truth", found)
    elif is_for_scores and not {"pairs", *MODEL_OPTIONS} & {*given}:
        search.ask_among_the_rest("prediction", found)
    lists = _lists(folder, found.get("truth"), given)
    return {role: place for role, place in found.items() if role not in given} | lists


def roles_in_words(found: Mapping[str, Any], folder: Path) -> dict[str, str]:
    """Each role's place within the folder."""
    return {role: _in_words(place, folder) for role, place in found.items()}


def _in_words(place: Place, folder: Path) -> str:
    return first_few([Path(os.path.relpath(path, folder)).as_posix() for path in to_list(place)])


def _is_file(place: Place) -> bool:
    return isinstance(place, Path) and place.is_file()


def _home(place: Place) -> Path:
    """The folder that holds a place's files."""
    first = place if isinstance(place, Path) else place[0]
    return first if first.is_dir() else first.parent


def _samples(place: Place, truths: dict[str, Any] | None = None) -> dict[str, Any]:
    try:
        return list_samples(place, SideOptions("truth", Inputs()), truths).samples
    except InputError:
        is_folder = isinstance(place, Path) and place.is_dir()
        return {path.stem: path for path in files_in(_home(place))} if is_folder else {}


def _lists(folder: Path, truth: Place | None, given: Mapping[str, Any]) -> dict[str, Path]:
    """The lists of samples and of classes that lie beside the truth, or above it."""
    homes = [folder]
    if isinstance(truth, Path):
        homes = [truth.parent, *(home for home in truth.parents if folder in home.parents), folder]

    def files(names: Iterable[str]) -> list[Path]:
        return [home / name for home in homes for name in names if (home / name).is_file()]

    found = {"ids": files([_SPLIT]), "classes": files(_CLASS_LISTS)}
    for path in files(_DATA_SET_FILES):
        with suppress(InputError):
            read_classes(path)
            found["classes"].append(path)
    return {name: paths[0] for name, paths in found.items() if paths and name not in given}
