"""What a file or a Python object says of itself is believed."""

import networkx as nx
import numpy as np
import pytest
from affine import Affine
from PIL import Image
from pytest import approx

from tests.files.helpers import (
    COLOURS,
    GUESS,
    GUESSED,
    IOU,
    LABELS,
    MIOU,
    SOFT,
    TRUTH,
    box,
    choices,
    class_scores,
    evaluate,
    geojson,
    iou,
    miou,
    paletted,
    refused,
    save,
    save_with_gdal,
    u8,
)
from tests.files.scenery import MASKS, SOFTS

NORTH_UP = {"crs": "EPSG:32611", "transform": Affine(1, 0, 500_000, 0, -1, 4e6)}


def test_a_south_up_prediction_is_laid_on_the_truth(tmp_path):
    south_up = NORTH_UP | {"transform": Affine(1, 0, 500_000, 0, 1, 4e6 - len(TRUTH))}
    truth = save_with_gdal(tmp_path / "t.tif", u8(TRUTH), **NORTH_UP)
    guess = save_with_gdal(tmp_path / "p.tif", SOFT[::-1], **south_up)
    assert evaluate(truth=truth, prediction=guess)["iou"] == approx(IOU)


def test_rasters_that_share_no_ground_are_refused(tmp_path):
    elsewhere = NORTH_UP | {"transform": Affine(1, 0, 600_000, 0, -1, 4e6)}
    truth = save_with_gdal(tmp_path / "t.tif", u8(TRUTH), **NORTH_UP)
    with refused(r"p\.tif"):
        evaluate(truth=truth, prediction=save_with_gdal(tmp_path / "p.tif", SOFT, **elsewhere))


def test_a_world_file_gives_the_pixel_size(tmp_path):
    save(tmp_path / "t.pgw", "0.5\n0\n0\n-0.5\n500000\n4000000\n")
    result = evaluate(truth=save(tmp_path / "t.png", u8(TRUTH)), prediction=GUESS)
    assert result.samples[0].pixel_size == (0.5, 0.5)


@pytest.mark.parametrize("name", ["text.pgm", "alpha.bmp"])
def test_a_sound_file_is_not_called_damaged(tmp_path, name):
    text = "P2 40 24 255 " + " ".join(map(str, u8(TRUTH * 255).ravel()))
    with_alpha = u8(np.dstack([TRUTH * 255] * 3 + [np.full(TRUTH.shape, 255)]))
    path = save(tmp_path / name, text if name == "text.pgm" else with_alpha)
    assert evaluate(truth=path, prediction=GUESS)["iou"] == approx(IOU)


def test_nan_among_class_scores_is_a_miss_and_not_class_0():
    scores = class_scores(GUESSED, 3)
    scores[:, :3] = np.nan
    guessed = np.where(box(0, 3, 0, 40), 9, GUESSED)
    assert evaluate(truth=LABELS, prediction=scores)["miou"] == approx(miou(LABELS, guessed, 9))


def test_a_missing_probability_among_several_classes_is_empty():
    truths = {"a": LABELS, "b": LABELS}
    absent = evaluate(truth=truths, prediction={"a": SOFT}, missing="empty")
    assert absent == evaluate(truth=truths, prediction={"a": SOFT, "b": SOFT * 0.1})


def test_a_masked_truth_is_void_there():
    truth = np.ma.masked_array(TRUTH, box(0, 7, 0, 40))
    assert evaluate(truth=truth, prediction=GUESS)["iou"] == approx(iou(TRUTH[7:], GUESS[7:]))


def test_a_pillow_palette_keeps_its_colours():
    guess = Image.fromarray(COLOURS[GUESSED])
    assert evaluate(truth=paletted(LABELS, COLOURS), prediction=guess)["miou"] == approx(MIOU)


@pytest.mark.parametrize("gather", [list, np.array])
def test_three_masks_are_three_samples(gather):
    result = evaluate(truth=gather(MASKS[:3]), prediction=gather(SOFTS[:3]))
    expected = [iou(mask, soft > 0.5) for mask, soft in zip(MASKS[:3], SOFTS, strict=False)]
    assert [sample["iou"] for sample in result.samples] == approx(expected)


def test_an_array_that_could_be_samples_or_colours_is_a_question():
    roles = {"truth": u8(MASKS[:3] * 255), "prediction": u8((SOFTS[:3] > 0.5) * 255)}
    assert len(evaluate(**roles, **choices(**roles)[0]).samples) == 3


class Tensor:
    """As PyTorch's: no array until it is detached, on the CPU and of a type that NumPy has."""

    def __init__(self, values, steps=()):
        self.values, self.steps, self.shape = values, steps, values.shape
        self.dtype = "torch.float32" if "float" in steps else "torch.bfloat16"

    def __getattr__(self, step):
        if step not in ("detach", "cpu", "float"):
            raise AttributeError(step)
        return lambda: Tensor(self.values, (*self.steps, step))

    def __array__(self, *_, **__):
        if len(set(self.steps)) < 3:
            raise RuntimeError("not yet")
        return self.values


def test_a_tensor_needs_no_preparing():
    assert evaluate(truth=TRUTH, prediction=Tensor(SOFT))["iou"] == approx(IOU)


def test_a_networkx_graph_in_lon_lat_is_measured_in_metres():
    def road(north):
        graph = nx.Graph([(0, 1)], crs="EPSG:4326")
        nx.set_node_attributes(graph, {i: {"x": 11 + i / 100, "y": 48 + north} for i in (0, 1)})
        return graph

    # One metre off, and eleven.
    found = [evaluate(truth=road(0), prediction=road(n), scores="apls").apls for n in (1e-5, 1e-4)]
    assert found == approx([1, 0], abs=0.01)


def test_graphs_across_the_antimeridian(tmp_path):
    def score(west):
        east = (west + 0.004 + 180) % 360 - 180
        lines = [[(west, -17), (east, -17)], [(east, -17), (east, -17.003)]]
        truth = save(tmp_path / f"t{west}.geojson", geojson(*lines))
        guess = save(tmp_path / f"p{west}.geojson", geojson(lines[0]))
        return evaluate(truth=truth, prediction=guess, scores="apls").apls

    assert 0 < score(179.998) == approx(score(179.9), abs=0.01)
