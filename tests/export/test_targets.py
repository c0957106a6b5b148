"""No output destroys work."""

import json
import stat

import pytest
import shapely

import inspector
from inspector.cli import main
from tests.files.helpers import GUESS, TRUTH, box, evaluate, refused, save
from tests.reviewing.helpers import first_version
from tests.scenes import network

ARRAYS = {"truth": TRUTH, "prediction": GUESS}


def test_any_review_is_refused(tmp_path):
    first_version(tmp_path / "old.json")
    with refused("is a review"):
        evaluate(**ARRAYS, output=tmp_path / "old.json")


def test_an_input_that_ids_leaves_out_is_refused(tmp_path):
    for name in "ab":
        save(tmp_path / f"truth/{name}.png", TRUTH)
    with refused("one of the inputs"):
        inspector.render(truth=tmp_path / "truth", ids=["a"], output=tmp_path / "truth/b.png")


def test_two_outputs_cannot_share_a_path(tmp_path, capsys):
    path = str(tmp_path / "all.csv")
    truth = str(save(tmp_path / "t.png", TRUTH))
    words = ["score", "--truth", truth, "--prediction", truth, "--output", path]
    assert main([*words, "--failures", path]) == 2
    assert "two outputs" in capsys.readouterr().err


def test_a_replaced_file_keeps_its_mode_and_a_link_stays_one(tmp_path):
    real = save(tmp_path / "real.json", "old")
    real.chmod(0o640)
    (tmp_path / "link.json").symlink_to(real)
    evaluate(**ARRAYS, output=tmp_path / "link.json")
    assert (tmp_path / "link.json").is_symlink()
    assert "summary" in json.loads(real.read_text())
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_failures_of_two_pixel_graphs_lie_where_the_graphs_do():
    whole = network([(500, 700), (900, 700)])
    cut = network([(500, 700), (690, 700)], [(710, 700), (900, 700)])
    [gap] = inspector.failures(truth=whole, prediction=cut)
    assert gap["x"] == pytest.approx(700, abs=1)
    assert gap["y"] == pytest.approx(700, abs=1)


def test_region_outlines_are_valid_and_enclose_their_pixels(tmp_path):
    guess = TRUTH | box(20, 21, 3, 4) | box(20, 21, 10, 30)
    inspector.failures(truth=TRUTH, prediction=guess, kind="regions", output=tmp_path / "f.geojson")
    features = json.loads((tmp_path / "f.geojson").read_text())["features"]
    outlines = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert shapely.is_valid(outlines).all()
    assert [shapely.build_area(outline).area for outline in outlines] == [20, 1]
