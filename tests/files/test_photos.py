"""The photo is for display only."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import open_set
from tests.files.helpers import (
    COLOURS,
    GUESS,
    IOU,
    LABELS,
    SOFT,
    TRUTH,
    evaluate,
    has_notice,
    paletted,
    refused,
    save,
    save_with_gdal,
    u8,
)


def opened(image, truth=TRUTH):
    return open_set(DataSet(Inputs(truth=truth, image=image)), Settings())


def turned_photo(folder, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return save(folder / "photo.jpg", u8(LABELS * 100), exif=exif, quality=95)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_upright(tmp_path, orientation):
    path = turned_photo(tmp_path, orientation)
    upright = np.array(ImageOps.exif_transpose(Image.open(path)))
    shown = opened(path, upright > 50)
    np.testing.assert_allclose(shown.photo.planes[0], upright.astype(int), atol=1)
    assert shown.notices == ()


def test_a_photo_whose_masks_fit_only_unturned(tmp_path):
    shown = opened(turned_photo(tmp_path, 6))
    assert shown.photo.planes[0].shape == TRUTH.shape
    assert has_notice(shown, "not turned upright")


def test_16_bits_and_many_bands_are_stretched(tmp_path):
    bands = np.stack([SOFT * 2000 + 300] * 8).astype(np.uint16)
    planes = opened(save_with_gdal(tmp_path / "photo.tif", bands)).photo.planes
    assert [(plane.dtype, plane.max()) for plane in planes] == [(np.uint8, 255)] * 3
    # In proportion, so that hues are kept.
    assert np.allclose(
        planes[0], (255 * bands[0].astype(float) / np.percentile(bands, 99)).clip(0, 255), atol=1
    )


def test_a_fourth_band_hides_nothing(tmp_path):
    bands = u8(np.stack([SOFT * 255] * 3 + [TRUTH]))
    planes = opened(save_with_gdal(tmp_path / "photo.tif", bands)).photo.planes
    assert np.array_equal(planes, bands[:3])


def test_a_paletted_photo(tmp_path):
    planes = opened(save(tmp_path / "photo.png", paletted(LABELS, COLOURS))).photo.planes
    assert np.array_equal(np.dstack(planes), COLOURS[LABELS])


def test_a_photo_of_another_size_changes_no_score(tmp_path):
    path = save(tmp_path / "photo.png", COLOURS[LABELS][::2, ::2])
    assert has_notice(opened(path), "20 × 12")
    assert evaluate(truth=TRUTH, prediction=GUESS, image=path)["iou"] == pytest.approx(IOU)


def test_no_photo():
    assert opened(None).photo is None


def test_a_damaged_photo_cannot_be_shown(tmp_path):
    with refused(r"photo\.jpg is damaged"):
        opened(save(tmp_path / "photo.jpg", b"half"))
