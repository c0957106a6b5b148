import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from inspector import InputError
from inspector.core.layers import Choice
from inspector.reviewing.file import Review, Verdict, change_review, read_review, write_review

FIRST_VERSION = Path(__file__).with_name("review-1.json")


def test_a_file_of_the_first_version_opens_whole(tmp_path):
    shutil.copy(FIRST_VERSION, path := tmp_path / "review.json")
    for _ in range(2):
        review = read_review(path)
        assert review.inputs == {
            "truth": tmp_path / "labels",
            "prediction": tmp_path.parent / "out/*_p.png",
            "classes": "voc",
            "ignore": 3,
        }
        assert (review.sample, review.settings.threshold, review.settings.pixel_size) == (
            "b",
            0.4,
            (0.3, 0.5),
        )
        assert review.verdicts == (
            Verdict("a", 2, "speck", (6.5, 7.5), "label wrong", "=路", (3.0, 0.5)),
        )
        [patch], [view] = review.label_edits["a"], review.views
        assert (patch.top, patch.left, patch.adds, patch.region.tolist()) == (
            2,
            70,
            False,
            np.eye(3, dtype=bool).tolist(),
        )
        assert patch.class_id == 2
        assert (view.caption, view.region, view.layers, view.settings.radius) == (
            "Look",
            (1, 2, 30, 40),
            ("apls",),
            5,
        )
        assert (view.choices, len(view.edits)) == ({"apls": Choice(1, ((1, 2), (3, 4)))}, 1)
        write_review(path, review)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
        (lambda text: text.replace("label wrong", "fine"), "damaged"),
        (lambda text: '{"type": "FeatureCollection"}', "not a review"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_as_it_is(tmp_path, spoil, message):
    (path := tmp_path / "review.json").write_text(text := spoil(FIRST_VERSION.read_text()))
    with pytest.raises(InputError, match=message):
        change_review(path, Review(), lambda review: review)
    assert path.read_text() == text


def test_any_value_in_the_wrong_place_gives_a_review_or_a_clear_error(tmp_path):
    rng, path, refused = np.random.default_rng(0), tmp_path / "review.json", 0
    odd = [None, True, -1, 10**30, 0.5, "x", [], [[]], {}, {"path": 3}, [1, 2, 3, 4]]
    for _ in range(600):
        node = stored = json.loads(FIRST_VERSION.read_text())
        while True:
            key = rng.choice(list(node)) if isinstance(node, dict) else rng.integers(len(node))
            if not (isinstance(node[key], dict | list) and node[key] and rng.random() < 0.85):
                break
            node = node[key]
        node[key] = odd[rng.integers(len(odd))]
        path.write_text(json.dumps(stored))
        try:
            assert isinstance(read_review(path), Review)
        except InputError as error:
            refused += "review.json" in str(error)
    assert refused > 300
