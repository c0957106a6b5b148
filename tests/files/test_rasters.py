"""The same content gives the same scores in any raster format."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from pytest import approx
from rasterio.transform import Affine

from tests.files.helpers import (
    COLOURS,
    GUESS,
    GUESSED,
    IOU,
    LABELS,
    MIOU,
    SHAPE,
    SOFT,
    TRUTH,
    VOC,
    box,
    choices,
    class_scores,
    evaluate,
    first_answer,
    has_notice,
    iou,
    miou,
    paletted,
    refused,
    save,
    save_with_gdal,
    score,
    score_set,
    u8,
)

OPAQUE = np.full(SHAPE, 255)
MASKS = {
    "bool.npy": lambda m: m,
    "bool.tif": lambda m: m,
    "1-bit.png": lambda m: m,
    "1-bit.bmp": lambda m: m,
    "1-bit Pillow.tiff": lambda m: m,
    "0-1.png": u8,
    "0-255.png": lambda m: u8(m * 255),
    "0-255.gif": lambda m: u8(m * 255),
    "0-255.bmp": lambda m: u8(m * 255),
    "0-255.pgm": lambda m: u8(m * 255),
    "0-65535.png": lambda m: (m * 65535).astype(np.uint16),
    "int64.tif": lambda m: m.astype(np.int64),
    "float.tif": lambda m: m.astype(np.float32),
    "float 255.npz": lambda m: m * 255.0,
    "rgb.png": lambda m: u8(np.dstack([m * 255] * 3)),
    "rgb 0-1.png": lambda m: u8(np.dstack([m] * 3)),
    "rgba.png": lambda m: u8(np.dstack([m * 255] * 3 + [OPAQUE])),
    "clear background.png": lambda m: u8(np.dstack([m * 255] * 4)),
    "float rgba.npy": lambda m: np.dstack([m] * 3 + [OPAQUE / 255]),
    "grey alpha.png": lambda m: u8(np.dstack([m * 255, OPAQUE])),
    "1hw.npy": lambda m: m[None],
    "hw1.npy": lambda m: m[..., None],
    "11hw.npy": lambda m: m[None, None],
    "fortran.npy": np.asfortranarray,
    "one-hot.npy": lambda m: np.stack([~m, m]),
    "palette.png": lambda m: paletted(m, COLOURS),
    "web palette.png": lambda m: Image.fromarray(m).convert("RGB").convert("P"),
    "viridis.png": lambda m: u8([(68, 1, 84, 255), (253, 231, 36, 255)])[u8(m)],
    "red.png": lambda m: u8([(0, 0, 0), (255, 0, 0)])[u8(m)],
}


@pytest.mark.parametrize("name", MASKS)
def test_a_mask_however_it_is_saved(tmp_path, name):
    truth = save(tmp_path / "t" / name, MASKS[name](TRUTH))
    guess = save(tmp_path / "p" / name, MASKS[name](GUESS))
    for pair in ((truth, guess), (truth, u8(GUESS)), (u8(TRUTH * 255), guess), (truth, SOFT)):
        result = evaluate(truth=pair[0], prediction=pair[1])
        assert (result["iou"], result["miou"]) == approx((IOU, miou(TRUTH, GUESS)))


def test_lossless_webp(tmp_path):
    truth = save(tmp_path / "t.webp", VOC[LABELS], lossless=True)
    assert evaluate(truth=truth, prediction=GUESSED)["miou"] == approx(MIOU)


@pytest.mark.parametrize("suffix", [".png", ".npy", ".tif"])
def test_one_pixel(tmp_path, suffix):
    assert score(tmp_path, u8([[255]]), u8([[200]]), (suffix, suffix))["iou"] == 1
    assert score(tmp_path, u8([[255]]), u8([[0]]), (suffix, suffix))["iou"] == 0


def test_the_format_goes_by_content(tmp_path):
    truth = save(tmp_path / "t.png", u8(TRUTH * 255), format="GIF")
    assert evaluate(truth=truth, prediction=GUESS)["iou"] == approx(IOU)


def test_a_virtual_raster_is_not_followed(tmp_path):
    source = save(tmp_path / "real.png", u8(TRUTH))
    text = (
        '<VRTDataset rasterXSize="40" rasterYSize="24"><VRTRasterBand dataType="Byte" band="1">'
        f"<SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )
    with refused(r"truth\.tif is damaged"):
        score(tmp_path, text, GUESS, (".tif", ".png"))


@pytest.mark.parametrize("share", [0, 0.8])
@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".gif", ".bmp", ".npy", ".npz"])
def test_a_half_copied_file_fails(tmp_path, suffix, share):
    data = save(tmp_path / f"whole{suffix}", u8(np.tile(SOFT, (3, 3)) * 255)).read_bytes()
    with refused(rf"prediction\{suffix} is damaged"):
        score(tmp_path, np.tile(TRUTH, (3, 3)), data[: int(share * len(data))], (".png", suffix))


def test_a_transparent_index_0_is_not_void(tmp_path):
    png = save(tmp_path / "t.png", paletted(LABELS, COLOURS), transparency=0)
    assert evaluate(truth=png, prediction=GUESSED)["miou"] == approx(MIOU)


def test_nodata_0_is_a_masks_background_and_among_classes_a_question(tmp_path):
    mask = save_with_gdal(tmp_path / "m.tif", u8(TRUTH), nodata=0)
    assert evaluate(truth=mask, prediction=GUESS)["iou"] == approx(IOU)
    roles = {"truth": save_with_gdal(tmp_path / "t.tif", LABELS, nodata=0), "prediction": GUESSED}
    void, value = (evaluate(**roles, **answer)["miou"] for answer in choices(**roles))
    scored = LABELS > 0
    assert (void, value) == approx((miou(LABELS[scored], GUESSED[scored]), MIOU))


@pytest.mark.parametrize("nodata", [-9999, 255, np.nan])
def test_nodata_among_probabilities_is_not_predicted(tmp_path, nodata):
    blank = box(0, 10, 0, 40)
    path = save_with_gdal(tmp_path / "p.tif", np.where(blank, nodata, SOFT), nodata=nodata)
    assert evaluate(truth=TRUTH, prediction=path)["iou"] == approx(iou(TRUTH, GUESS & ~blank))


def test_a_mask_in_the_alpha_channel_is_a_question(tmp_path):
    truth = u8(np.dstack([OPAQUE] * 3 + [TRUTH * 255]))
    with refused(r"truth\.png.*`truth_channel=3`"):
        score(tmp_path, truth, GUESS)
    assert score(tmp_path, truth, GUESS, truth_channel=3)["iou"] == approx(IOU)


@pytest.mark.parametrize("suffix", [".png", ".gif", ".tiff"])
def test_palette_indices_are_classes_and_keep_their_colours(tmp_path, suffix):
    result = score(tmp_path, paletted(LABELS, COLOURS), GUESSED, (suffix, ".png"))
    assert result["miou"] == approx(MIOU)
    assert result.classes.colours[2] == (40, 220, 90)


@pytest.mark.parametrize(
    "colours",
    [
        VOC,
        [(9, 9, 200), COLOURS[2], (1, 200, 200)],
        [(0, 0, 0), COLOURS[1], COLOURS[1]],
        [(0, 0, 0)] * 3,
    ],
    ids=["other colours", "one shared by chance", "two classes alike", "never filled in"],
)
def test_another_palette_paints_the_same_indices(tmp_path, colours):
    result = score(tmp_path, paletted(LABELS, COLOURS), paletted(GUESSED, colours))
    assert result["miou"] == approx(MIOU)


def test_reordered_palettes_match_by_colour_with_a_notice(tmp_path):
    result = score(tmp_path, paletted(LABELS, COLOURS), paletted(2 - GUESSED, COLOURS[2::-1]))
    assert result["miou"] == approx(MIOU)
    assert has_notice(result, "matched by colour")


def test_a_tile_whose_palette_was_cut_down_to_black_and_white(tmp_path):
    colours = u8([(0, 0, 0), (200, 0, 0), (255, 255, 255)])
    truths = [paletted(LABELS, colours), paletted(TRUTH, colours[::2])]
    result = score_set(tmp_path, truths, [colours[GUESSED], colours[2 * GUESS]])
    assert result["miou"] == approx(miou(u8([LABELS, 2 * TRUTH]), u8([GUESSED, 2 * GUESS])))


def test_a_paletted_heat_map_is_a_question(tmp_path):
    ramp = [(i, 0, 255 - i) for i in range(256)]
    with refused(r"prediction\.png.*heat map.*`prediction_kind`"):
        score(tmp_path, TRUTH, paletted(SOFT * 255, ramp))
    result = score(tmp_path, TRUTH, paletted(SOFT * 255, ramp), prediction_kind="probability")
    assert result["iou"] == approx(IOU)


@pytest.mark.parametrize(
    "guess", [GUESSED, 2 * GUESS, np.where(GUESSED == 1, 3, GUESSED), 0 * GUESSED]
)
def test_one_colour_table_serves_both_sides(tmp_path, guess):
    assert score(tmp_path, COLOURS[LABELS], COLOURS[guess])["miou"] == approx(miou(LABELS, guess))


def test_a_colour_is_not_in_front_on_one_side_and_behind_on_the_other(tmp_path):
    truth, guess = u8(TRUTH), np.where(GUESS, 1, 2)
    assert score(tmp_path, COLOURS[truth], COLOURS[guess])["miou"] == approx(miou(truth, guess))


def test_a_side_that_is_all_the_front_colour(tmp_path):
    result = score(tmp_path, COLOURS[u8(TRUTH)], COLOURS[np.ones(SHAPE, int)])
    assert result["iou"] == approx(TRUTH.mean())


def test_colours_forced_to_be_a_mask(tmp_path):
    result = score(tmp_path, COLOURS[LABELS], GUESS, truth_kind="mask")
    assert result["iou"] == approx(iou(LABELS > 0, GUESS))


@pytest.mark.parametrize(
    ("truth", "guess"),
    [
        (paletted(LABELS, COLOURS), COLOURS[GUESSED]),
        (COLOURS[LABELS], paletted(GUESSED, COLOURS)),
        (VOC[LABELS], GUESSED),
        (LABELS, VOC[GUESSED]),
    ],
)
def test_colours_meet_ids_through_a_palette_or_pascal_voc(tmp_path, truth, guess):
    assert score(tmp_path, truth, guess)["miou"] == approx(MIOU)


@pytest.mark.parametrize("table", [COLOURS[:3], u8([[0] * 3, [128] * 3, [255] * 3])])
@pytest.mark.parametrize("side", ["truth", "prediction"])
def test_other_colours_meet_ids_only_through_classes(tmp_path, table, side):
    files = (table[LABELS], GUESSED) if side == "truth" else (LABELS, table[GUESSED])
    with refused(r"\.png.*(`classes`|without gaps)"):
        score(tmp_path, *files)
    rows = "".join(f"c{i},{r},{g},{b}\n" for i, (r, g, b) in enumerate(table))
    classes = save(tmp_path / "classes.csv", "name,r,g,b\n" + rows)
    assert score(tmp_path, *files, classes=classes)["miou"] == approx(MIOU)


def test_a_colour_that_the_classes_lack_costs_only_its_row(tmp_path):
    classes = [{"name": str(i), "colour": c.tolist()} for i, c in enumerate(COLOURS[:3])]
    result = score_set(tmp_path, COLOURS[[LABELS + 1, LABELS]], [GUESSED] * 2, classes=classes)
    assert result["miou"] == approx(MIOU)
    assert "0.png has the colour #fafa0a" in result.problems[0].message


def test_maps_packed_in_channels(tmp_path):
    truth = u8(np.dstack([GUESS, ~GUESS, TRUTH]) * 255)
    guess = u8(np.dstack([SOFT[::-1], SOFT / 2, SOFT]) * 255)
    with refused(r"prediction\.png.*`truth_channel` and `prediction_channel`.*R 0, G 1, B 2"):
        score(tmp_path, truth, guess)
    assert score(tmp_path, truth, guess, truth_channel=2, prediction_channel=2)["iou"] == approx(
        IOU
    )
    with refused("`truth_channel=3` is past the last"):
        score(tmp_path, truth, guess, truth_channel=3, prediction_channel=2)


@pytest.mark.parametrize("suffix", [".npy", ".tif"])
@pytest.mark.parametrize("layout", ["chw", "hwc", "1chw"])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 30])
def test_class_scores_in_any_layout(tmp_path, count, layout, suffix):
    truth, guess = (np.where(x == 2, count - 1, x) for x in (LABELS, GUESSED))
    scores = class_scores(guess, count)
    stored = {"chw": scores, "hwc": np.moveaxis(scores, 0, 2), "1chw": scores[None]}[layout]
    assert score(tmp_path, u8(truth), stored, (".png", suffix))["miou"] == approx(
        miou(truth, guess)
    )


def test_8_bit_class_scores_in_a_tiff_keep_their_fourth_plane(tmp_path):
    truth, guess = (u8(np.where(x == 2, 3, x)) for x in (LABELS, GUESSED))
    stored = u8(np.rint(class_scores(guess, 4) * 255))
    assert score(tmp_path, truth, stored, (".png", ".tif"))["miou"] == approx(MIOU)


@pytest.mark.parametrize("certain", [GUESSED, np.zeros(SHAPE, int), np.full(SHAPE, 3)])
def test_a_certain_tile_among_class_scores(tmp_path, certain):
    one_hot = (np.arange(4)[:, None, None] == certain).astype(np.float32)
    result = score_set(tmp_path, [LABELS] * 2, [class_scores(GUESSED, 4), one_hot])
    assert result["miou"] == approx(miou(u8([LABELS] * 2), u8([GUESSED, certain])))


def test_many_planes_against_a_mask_are_a_question():
    planes = np.stack([SOFT / 2, SOFT / 3, SOFT])
    with refused("`prediction_channel`"):
        evaluate(truth=u8(TRUTH * 255), prediction=planes)
    assert evaluate(truth=u8(TRUTH * 255), prediction=planes, prediction_channel=2)[
        "iou"
    ] == approx(IOU)


def test_planes_that_lack_a_class_are_a_question():
    roles = {"truth": LABELS + 1, "prediction": class_scores(GUESSED, 3)}
    assert evaluate(**roles, **first_answer(**roles))["miou"] == approx(MIOU)


def test_a_cube_has_no_class_axis():
    with refused("any axis"):
        evaluate(truth=LABELS[:5, :5], prediction=class_scores(GUESSED[:5, :5], 5))


def test_a_thumbnail_page_is_no_class(tmp_path):
    with tifffile.TiffWriter(tmp_path / "t.tif") as file:
        file.write(VOC[LABELS])
        file.write(VOC[LABELS][::2, ::2])
    assert evaluate(truth=tmp_path / "t.tif", prediction=GUESSED)["miou"] == approx(MIOU)


def test_sizes_that_differ(tmp_path):
    small = GUESSED[::2, ::2]
    with refused(r"prediction\.png is 20 × 12 but .*truth\.png is 40 × 24; `resize=True`"):
        score(tmp_path, LABELS, small)
    result = score(tmp_path, LABELS, small, resize=True)
    assert result["miou"] == approx(miou(LABELS, small.repeat(2, 0).repeat(2, 1)))
    assert has_notice(result, "scaled from 20 × 12 to 40 × 24")


def test_probabilities_are_resized_too():
    result = evaluate(truth=TRUTH, prediction=SOFT.repeat(2, 0).repeat(2, 1), resize=True)
    assert result["iou"] == approx(IOU)


@pytest.mark.parametrize(
    ("suffix", "line"),
    [
        (".pt", "torch.load"),
        (".pth", "torch.load"),
        (".gpickle", "pickle.load"),
        (".mat", "loadmat"),
        (".nii.gz", "nibabel"),
    ],
)
def test_formats_that_need_converting(tmp_path, suffix, line):
    with refused(rf"prediction\{suffix}.*{line}"):
        score(tmp_path, TRUTH, b"anything", (".png", suffix))


@pytest.mark.parametrize(
    "volume",
    [
        np.stack([TRUTH, GUESS] * 3),
        np.stack([LABELS == 1, LABELS == 2] + [LABELS == 9] * 3),
        np.zeros((2, 3, *SHAPE)),
    ],
)
@pytest.mark.parametrize("suffix", [".npy", ".tif"])
def test_a_volume(tmp_path, volume, suffix):
    volume = (
        volume
        if suffix == ".npy"
        else np.resize(u8(volume) + u8(TRUTH), (5, *SHAPE)) * u8([1, 0, 1, 1, 1])[:, None, None]
    )
    with refused(rf"truth\{suffix} is a volume.*numpy\.save"):
        score(tmp_path, volume, GUESS, (suffix, ".png"))


def test_an_archive_of_several_arrays(tmp_path):
    np.savez(tmp_path / "p.npz", mask=GUESS, soft=SOFT)
    with refused(r"p\.npz must hold one array, but holds mask, soft"):
        evaluate(truth=TRUTH, prediction=tmp_path / "p.npz")


@pytest.mark.parametrize("array", [np.array([[{}]]), np.arange(5), np.zeros((0, 4)), SOFT * 1j])
def test_an_array_that_is_no_picture(tmp_path, array):
    with refused(r"prediction\.npy is not a picture"):
        score(tmp_path, TRUTH, array, (".png", ".npy"))


@pytest.mark.parametrize(
    ("crs", "transform", "metres"),
    [
        ("EPSG:32611", Affine(0.5, 0, 5e5, 0, -2, 4e6), (0.5, 2)),
        ("EPSG:4326", Affine(2.7e-6, 0, -115.17, 0, -2.7e-6, 36.24), (0.243, 0.300)),
        ("EPSG:3857", Affine(2, 0, 1e6, 0, -2, 8399738), (1, 1)),
    ],
)
@pytest.mark.parametrize("role", ["truth", "prediction", "image"])
def test_the_pixel_size_comes_from_any_georeference(tmp_path, crs, transform, metres, role):
    path = save_with_gdal(tmp_path / "geo.tif", u8(TRUTH), crs=crs, transform=transform)
    result = evaluate(**{"truth": TRUTH, "prediction": GUESS, role: path})
    assert result.samples[0].pixel_size == approx(metres, rel=0.005)


def test_only_the_ground_that_two_georeferences_share_is_scored(tmp_path):
    truth, guess = (
        save_with_gdal(
            tmp_path / f"{x}.tif",
            u8(TRUTH),
            crs="EPSG:32611",
            transform=Affine(1, 0, x, 0, -1, 4e6),
        )
        for x in (500_000, 500_010)
    )
    result = evaluate(truth=truth, prediction=guess)
    assert result["iou"] == approx(iou(TRUTH[:, 10:], TRUTH[:, :-10]))
    assert evaluate(truth=truth, prediction=guess, by_pixel=True)["iou"] == 1
