import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import morphology
from skimage.measure import label

from inspector.geometry.raster import thinning
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.counting import count_pairs, count_values, weigh
from inspector.geometry.raster.lines import bands, parts_within, stroke
from inspector.geometry.raster.regions import pieces_holding
from inspector.geometry.raster.skeletonizing import skeletonize
from inspector.geometry.raster.thinning import thin

SHAPES = [(1, 1), (1, 70), (70, 1), (33, 63), (40, 64), (21, 65), (90, 200)]


def blobs(seed, shape):
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 0.7, 2, 5]))
    return field >= np.quantile(field, rng.choice([0, 0.1, 0.5, 0.9]))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("words_in_a_call", [0, 10**9])
def test_thinning_equals_scikit_images(shape, words_in_a_call, monkeypatch):
    monkeypatch.setattr(thinning, "_WORDS_IN_A_CALL", words_in_a_call)
    for seed in range(25):
        mask = blobs(seed, shape)
        assert np.array_equal(thin(Bitmap.where(mask)).array(), morphology.thin(mask)), seed


@pytest.mark.parametrize("shape", SHAPES)
def test_skeletons_equal_scikit_images(shape):
    for seed in range(25):
        mask = blobs(seed, shape)
        found = skeletonize(Bitmap.where(mask)).array()
        assert np.array_equal(found, morphology.skeletonize(mask)), seed


def test_skeletons_of_every_four_by_four_shape():
    shapes = (np.arange(2**16)[:, None] >> np.arange(16) & 1).reshape(-1, 4, 4)
    mask = np.pad(shapes, ((0, 0), (0, 1), (0, 0))).reshape(-1, 4) > 0
    assert np.array_equal(skeletonize(Bitmap.where(mask)).array(), morphology.skeletonize(mask))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("radius", [0, 1, 2, 5, 30, 70])
def test_dilation_is_by_scikit_images_disk(shape, radius):
    mask = np.random.default_rng(radius).random(shape) < 0.002
    mask[-1, -1] = True
    expected = np.zeros(np.add(shape, 2 * radius), bool)
    for y, x in np.argwhere(mask):
        expected[y : y + 2 * radius + 1, x : x + 2 * radius + 1] |= morphology.disk(radius) > 0
    found = Bitmap.where(mask).dilated(radius)
    expected = expected[radius : radius + shape[0], radius : radius + shape[1]]
    assert np.array_equal(found.array(), expected)
    assert found.count == expected.sum()


def test_a_mask_that_is_large_enough_for_two_threads_is_packed_alike():
    values = np.random.default_rng(0).integers(0, 256, (4201, 4099), np.uint8)
    assert np.array_equal(Bitmap.where(values, lambda value: value > 99).array(), values > 99)


@pytest.mark.parametrize("shape", SHAPES)
def test_bitmap_acts_as_a_boolean_array(shape):
    a, b = blobs(1, shape), blobs(2, shape)
    x, y = Bitmap.where(a), Bitmap.where(b)
    for found, expected in (
        (x & y, a & b),
        (x | y, a | b),
        (x ^ y, a ^ b),
        (x - y, a & ~b),
        (~x, ~a),
    ):
        assert np.array_equal(found.array(), expected)
        assert found.count == expected.sum()
    assert np.array_equal(x.pixels(), np.nonzero(a))
    assert np.array_equal(Bitmap.of_pixels(*np.nonzero(a), shape).array(), a)
    assert np.array_equal(
        x.array((slice(0, 9), slice(shape[1] // 3, None))), a[:9, shape[1] // 3 :]
    )
    padded = np.pad(a, [(0, n % 2) for n in shape])
    assert np.array_equal(
        x.reduced(1).array(), padded.reshape(len(padded) // 2, 2, -1, 2).any(axis=(1, 3))
    )
    assert np.array_equal(x.reduced(3).array(), x.reduced(1).reduced(1).reduced(1).array())
    weights = np.random.default_rng(0).integers(0, 65536, shape, np.uint16)
    assert weigh(x, weights) == weights[a].sum(dtype=int)


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("u1", 0, 256), ("u2", 0, 3000), ("i4", -5, 10**7)]
)
def test_counts(dtype, low, high):
    rng = np.random.default_rng(0)
    a, b = rng.choice(rng.integers(low, high, 9), (2, 900, 700)).astype(dtype)
    a[:800] = np.sort(a[:800])
    assert count_values(a) == dict(zip(*np.unique(a, return_counts=True), strict=True))
    assert count_pairs(a, b) == {
        (i, j): ((a == i) & (b == j)).sum() for i in np.unique(a) for j in np.unique(b)
    }


def test_counts_stay_exact_past_float32():
    assert count_values(np.zeros((4099, 4099), np.uint8)) == {0: 4099**2}


def test_a_band_is_measured_in_metres_on_oblong_pixels():
    across = bands(np.array([[0, 20, 40, 20]]), 4, (40, 40), (0.25, 0.5))
    down = bands(np.array([[20, 0, 20, 40]]), 4, (40, 40), (0.25, 0.5))
    assert across[:, 10].sum() == 8
    assert down[10].sum() == 16


def test_parts_within_cut_at_void_and_keep_exact_ends():
    area = np.ones((10, 100), bool)
    area[:, 40:60] = False
    parts = parts_within(np.array([[0.0, 5, 100, 5], [3.3, 1.1, 9.7, 2.9]]), Bitmap.where(area))
    assert parts.tolist() == [[0, 5, 40, 5], [60, 5, 100, 5], [3.3, 1.1, 9.7, 2.9]]


def test_strokes_cover_their_area_and_stay_on_the_canvas():
    canvas = np.zeros((60, 80), np.uint32)
    stroke(
        canvas,
        np.array([[10, 10, 50, 40], [-900, -5, 900, -700], [1e6, 1e6, 1e6, 1e6]]),
        4,
        0xFF102030,
    )
    assert (canvas >> 24).sum() / 255 == pytest.approx(50 * 4 + np.pi * 4, rel=0.02)
    assert canvas[25, 30] == 0xFF102030


@pytest.mark.parametrize("shape", [(1, 300), (200, 1), (70, 64), (90, 201)])
@pytest.mark.parametrize("density", [0.2, 0.42, 0.99])
def test_the_pieces_that_hold_seeds_are_those_of_a_labelling(shape, density):
    rng = np.random.default_rng(0)
    mask, *seeds = (rng.random(shape) < share for share in (density, 0.01, 0.1))
    index = label(mask, connectivity=2)
    expected = mask & np.isin(index, np.intersect1d(index[seeds[0]], index[seeds[1]]))
    found = pieces_holding(Bitmap.where(mask), *map(Bitmap.where, seeds))
    assert np.array_equal(found.array(), expected)


def test_dilation_crosses_the_strips_of_a_large_mask():
    mask = np.random.default_rng(0).random((1100, 8200)) < 0.002
    expected = cv2.dilate(mask.view(np.uint8), morphology.disk(5))
    assert np.array_equal(Bitmap.where(mask).dilated(5).array(), expected)
