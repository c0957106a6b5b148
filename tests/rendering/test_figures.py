"""What a figure shows, read back from its pixels and its text."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage, QPainter

import inspector
from inspector.core.layers import (
    EXTRA,
    FOUND,
    HIGHLIGHT,
    MISSED,
    PREDICTION,
    Choice,
    Fraction,
    Quantity,
)
from inspector.rendering.picture import paint_over
from inspector.rendering.scene import Scene
from inspector.rendering.viewport import Viewport
from inspector.scores.registry import SCORES
from inspector.session.style import Ring, Style
from tests.scenes import case_of, roads, two_towns, write_set

PAIR = dict(zip(("truth", "prediction"), two_towns(), strict=True))
pytestmark = pytest.mark.usefixtures("qapp")


def texts(folder, **options):
    [path] = inspector.render(**PAIR | options, output=folder / "f.svg")
    return [text.text for text in ElementTree.parse(path).findall(".//{*}text") if text.text]


def pixels(folder, **options):
    [path] = inspector.render(**PAIR | options, output=folder / "f.png", scale=1, opacity=1)
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


@pytest.mark.parametrize(("pixel_size", "metres"), [(0.5, 20), (2, 100)])
def test_the_scale_bar_is_as_long_as_it_says(tmp_path, pixel_size, metres):
    assert f"{metres} m" in texts(tmp_path, pixel_size=pixel_size)
    corner = pixels(tmp_path, pixel_size=pixel_size, layers="none")[-30:, 500:]
    length = (corner > 230).all(axis=2).sum(axis=1).max()
    assert length == pytest.approx(metres / pixel_size * 800 / 520, abs=2)


def test_the_legend_names_each_colour_with_its_count(tmp_path):
    result, found = inspector.evaluate(**PAIR), texts(tmp_path)
    for label, count in (("TP, found", result.tp), ("FN, missed", result.fn)):
        assert found[found.index(label) + 1] == f"{count:,}"
    assert "TP, found" not in texts(tmp_path, no_legend=True)
    # Nothing is only predicted, so that colour is the legend's alone.
    assert (pixels(tmp_path) == EXTRA).all(axis=2).any()


def test_the_scores_and_the_caption_are_written(tmp_path):
    result, found = inspector.evaluate(**PAIR), texts(tmp_path, caption="Look here")
    assert found[found.index("APLS (SpaceNet)") + 1] == f"{result.apls:.3f}"
    assert "Look here" in found


def test_a_formula_is_set_with_symbols_and_with_numbers(tmp_path):
    result, found = inspector.evaluate(**PAIR), texts(tmp_path, explained="pixels")
    assert {"TP", "FN", f"{result.tp:,}", f"{result.fn:,}"} <= set(found)


def worked_out(terms):
    """The value of a formula's terms, by Python's own arithmetic."""
    signs = str.maketrans({"×": "*", "−": "-"})
    words = []
    for term in terms:
        if isinstance(term, Fraction):
            words.append(f"({worked_out(term.above)}) / ({worked_out(term.below)})")
        elif isinstance(term, Quantity):
            words.append(repr(float(term.value)))
        else:
            words.append(term.translate(signs).replace("√2", "2**0.5"))
    if words[0] == "|":
        words = ["abs(", *words[1:-1], ")"]
    return eval(" ".join(words))


@pytest.mark.parametrize("protocol", ["spacenet", "sat2graph-small"])
@pytest.mark.parametrize("key", SCORES)
def test_every_formula_works_out_to_its_value_and_one_to_the_score(key, protocol):
    case = case_of(*roads(3), protocol=protocol, tolerance=1)
    formulas = SCORES[key].layer(case, Choice()).formulas
    for formula in formulas:
        assert worked_out(formula.terms) == pytest.approx(formula.value), formula.name
    headline = SCORES[key].headline
    # A card of causes shows their sum, and has no headline.
    shown = SCORES[key].metrics if headline.cause else [headline]
    assert sum(getattr(metric.source(case), metric.name) for metric in shown) in [
        formula.value for formula in formulas
    ]


def test_a_region_shows_just_that_part(tmp_path):
    picture = pixels(tmp_path, region=(250, 110, 20, 20), no_legend=True, no_scores=True)
    # The gap on the bridge runs from 254 to 266.
    assert [tuple(picture[400, x]) for x in (150, 170, 630, 650)] == [FOUND, MISSED, MISSED, FOUND]


def test_a_score_with_a_unit_gets_its_own_axis_in_a_sweep(tmp_path):
    sweep = inspector.sweep(**PAIR, thresholds=[0.3, 0.5], scores="iou,fn", plot=tmp_path / "p.svg")
    found = [text.text for text in ElementTree.parse(tmp_path / "p.svg").findall(".//{*}text")]
    assert {"px", f"{sweep.points[0.5].fn:.3g}", "0.8"} <= set(found)


def test_an_edit_is_warned_of_and_a_ring_is_drawn_at_its_place():
    scene = Scene(
        (100, 300), None, warning="Edited", style=Style(ring=Ring((150, 70), 6), scale_bar=False)
    )
    image = QImage(300, 100, QImage.Format.Format_RGBX8888)
    image.fill(0)
    with QPainter(image) as painter:
        paint_over(painter, scene, Viewport.showing((100, 300), (0, 0, 300, 100), 300, 100, 1))
    painted = np.array(image.constBits()).reshape(100, 300, 4)[..., :3]
    assert np.argwhere((painted == HIGHLIGHT).all(axis=2)).mean(axis=0) == pytest.approx(
        (70, 150), abs=1
    )
    assert (painted[:40] == PREDICTION).all(axis=2).sum() > 300


def test_the_areas_of_a_vector_figure_are_one_image_with_no_seams(tmp_path):
    square = np.pad(np.ones((700, 700), bool), 100)
    inspector.render(truth=square, prediction=np.roll(square, 9), output=tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text().count("<image") == 2  # With the ground.


def test_a_figure_of_one_sample_tells_how_far_the_set_is_read(tmp_path):
    done = []
    folder = write_set(tmp_path, "abcdefgh")
    inspector.render(
        folder, sample="b", output=tmp_path / "b.png", progress=lambda *counts: done.append(counts)
    )
    assert done == [(count, 8) for count in range(1, 9)]
