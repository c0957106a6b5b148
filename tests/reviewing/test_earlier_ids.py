"""Reviews of version 0.1 whose classes are numbered in another way today."""

import numpy as np
from pytest import approx

from inspector.core.sample import Patch
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.files.dataset import DataSet
from inspector.files.encoding.encode import WrittenClass
from inspector.files.inputs import Inputs
from inspector.reviewing.changes import Correction, Views
from inspector.reviewing.file import ReviewFile
from inspector.reviewing.labels import Labels, stroke_of
from inspector.reviewing.stored_views import dump_view
from tests.files import writers
from tests.files.helpers import COLOURS, evaluate, refused, save, u8

SHAPES = [(1, 1, 8, 2, 14), (2, 10, 20, 3, 12)]


def earlier_review(path, roles, settings, *changes):
    file = ReviewFile(path, Labels(DataSet(Inputs(**roles))))
    file.change(lambda: [*file.position(settings, ""), *changes])
    text = path.read_text().replace(', "best_class": true', "")
    assert "best_class" not in text
    return save(path, text)


def test_painted_classes_keep_their_colours(tmp_path):
    ids = writers.painted(SHAPES)
    painted = COLOURS[ids]
    painted[22:] = u8([0, 0, 90])  # Darker than the truth's classes, so it was class 1.
    roles = {"truth": save(tmp_path / "t.png", COLOURS[ids])}
    roles["prediction"] = save(tmp_path / "p.png", painted)
    view = View("t", edits=(Patch(0, 0, np.ones((1, 1), bool), True, 3),))
    path = earlier_review(
        tmp_path / "r.json", roles, Settings(focus_class=2), Views(views=[dump_view(view)])
    )
    result = evaluate(path)
    assert result.classes.name(result.focus_class) == "#c81e1e"
    assert result.classes.name(ReviewFile(path).review.views[0].edits[0].class_id) == "#28dc5a"


def test_strokes_on_a_map_that_was_read_as_one_class_still_apply(tmp_path):
    roles = {"truth": writers.TRUTHS["named map"](tmp_path / "t", {"a": SHAPES})}
    roles["prediction"] = writers.TRUTHS["named map"](tmp_path / "p", {"a": SHAPES})
    roles["image"] = writers.images(tmp_path / "i", "a")
    erased = stroke_of(
        Patch(1, 2, np.ones((7, 12), bool), False, 1), WrittenClass(1, name="foreground")
    )
    correction = Correction(sample="a", tool="brush", strokes=(erased,))
    path = earlier_review(tmp_path / "r.json", roles, Settings(), correction)
    assert evaluate(path, corrected=True).iou == approx(90 / (90 + 84))
    with refused("a class that its labels lack"):
        evaluate(path, corrected=True, truth_kind="labels")
