import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from inspector import InputError
from inspector.core.layers import Choice
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.reviewing.changes import Position
from inspector.reviewing.file import ReviewFile
from inspector.reviewing.labels import Labels, patches_of
from inspector.reviewing.stored_views import load_settings
from tests.files.helpers import LABELS, save

VERSIONS = [Path(__file__).with_name(f"review-{version}.json") for version in (1, 2)]


@pytest.fixture
def labels(tmp_path):
    for name in "ab":
        save(tmp_path / f"labels/{name}.png", LABELS)
    return Labels(DataSet(Inputs(tmp_path / "labels")))


@pytest.mark.parametrize("stored", VERSIONS)
def test_a_file_of_each_version_opens_whole(tmp_path, labels, stored):
    shutil.copy(stored, path := tmp_path / "review.json")
    for _ in range(2):
        file = ReviewFile(path, labels)
        review = file.review
        assert file.inputs == {
            "truth": tmp_path / "labels",
            "prediction": tmp_path.parent / "out/*_p.png",
            "classes": "voc",
            "ignore": 3,
        }
        settings = review.settings
        assert review.sample == "b"
        assert settings.threshold == 0.4
        assert settings.pixel_size == (0.3, 0.5)
        [verdict] = review.verdicts
        assert verdict.sample == "a"
        assert verdict.label.value == 2
        assert verdict.kind == "speck"
        assert verdict.place == (6.5, 7.5)
        assert verdict.verdict == "label wrong"
        assert verdict.note == "=路"
        assert verdict.lonlat == (3.0, 0.5)
        [patch] = patches_of(review.corrections_of("a"), labels.data.detect())
        assert patch.top == 2
        assert patch.left == 70
        assert patch.adds is False
        assert patch.class_id == 2
        assert np.array_equal(patch.region, np.eye(3))
        [view] = review.views
        assert view.caption == "Look"
        assert view.region == (1, 2, 30, 40)
        assert view.layers == ("apls",)
        assert view.settings.radius == 5
        assert view.choices == {"apls": Choice(1, ((1, 2), (3, 4)))}
        assert len(view.edits) == 1
        file.change(lambda: [Position()])
        assert json.loads(path.read_text())["version"] == 2


@pytest.mark.parametrize("stored", VERSIONS)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:600], "not valid JSON"),
        (lambda text: text.replace('"version": ', '"version": 3'), "newer"),
        (lambda text: text.replace("label wrong", "fine"), "damaged"),
        (lambda text: '{"type": "FeatureCollection"}', "not a review"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_as_it_is(
    tmp_path, labels, stored, spoil, message
):
    file = ReviewFile(path := tmp_path / "review.json", labels)
    path.write_text(text := spoil(stored.read_text()))
    with pytest.raises(InputError, match=message):
        file.change(lambda: [Position()])
    assert path.read_text() == text


def test_a_change_that_was_broken_off_costs_nothing_else(tmp_path, labels):
    shutil.copy(VERSIONS[1], path := tmp_path / "review.json")
    whole = path.read_bytes()[:-4]
    save(tmp_path / ".review.json.adding", str(len(whole)))
    path.write_bytes(whole + b',\n{"type": "verd')
    ReviewFile(path, labels).change(lambda: [Position(sample="a")])
    review = ReviewFile(path).review
    assert len(review.verdicts) == 1
    assert review.sample == "a"
    assert json.loads(path.read_text())


@pytest.mark.parametrize("version", VERSIONS)
def test_any_value_in_the_wrong_place_gives_a_review_or_a_clear_error(tmp_path, version):
    rng, path, refused = np.random.default_rng(0), tmp_path / "review.json", 0
    odd = [None, True, -1, 10**30, 0.5, "x", [], [[]], {}, {"path": 3}, [1, 2, 3, 4]]
    for _ in range(600):
        node = stored = json.loads(version.read_text())
        while True:
            key = rng.choice(list(node)) if isinstance(node, dict) else rng.integers(len(node))
            if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
                break
            node = node[key]
        node[key] = odd[rng.integers(len(odd))]
        path.write_text(json.dumps(stored))
        try:
            ReviewFile(path)
        except InputError as error:
            refused += "review.json" in str(error)
    assert refused > 300


def test_a_stored_threshold_of_a_half_counts_as_not_given_unless_it_says_so():
    assert load_settings({"threshold": 0.5}) == Settings()
    assert load_settings({"threshold": 0.4}) == Settings(threshold=0.4)
    for settings in (Settings(), Settings(threshold=0.5)):
        assert load_settings(asdict(settings)) == settings
