import json
from functools import partial

import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from rasterio.control import GroundControlPoint

from inspector import AmbiguousInput
from inspector.core.colours import voc_colour
from inspector.core.sample import Patch
from inspector.files.dataset import DataSet
from inspector.files.encoding.encode import class_of, written_as
from inspector.files.inputs import Inputs
from inspector.reviewing.changes import Correction
from inspector.reviewing.corrections import save_corrected
from inspector.reviewing.labels import Labels, stroke_of
from tests.files.helpers import COLOURS, evaluate, paletted, save, u8

ROAD = np.zeros((32, 48), np.uint8)
ROAD[8:16] = 1
STROKES = (20, 4, np.ones((4, 20), bool), True), (0, 30, np.ones((32, 4), bool), False)
FIXED = ROAD.copy()
FIXED[20:24, 4:24], FIXED[:, 30:34] = 1, 0


def saved(data, edits, folder, whole_set=False, any_file=False):
    data.detect_from_all()
    label = partial(written_as, encoding=data.encoding)
    corrections = {
        sample: [
            Correction(
                sample=sample, tool="brush", strokes=(stroke_of(patch, label(patch.class_id)),)
            )
            for patch in patches
        ]
        for sample, patches in edits.items()
    }
    return save_corrected(Labels(data), corrections, folder, whole_set, lambda _: any_file)


def corrected(source, class_id=1, **options):
    data = DataSet(Inputs(source, **options))
    edits = tuple(Patch(*stroke, class_id) for stroke in STROKES)
    folder = data.truth_root.with_name(f"{data.truth_root.name}-out")
    [path] = saved(data, {data.entries[0].id: edits}, folder)
    return path


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("a.png", lambda m: m),
        ("a.png", lambda m: m * 255),
        ("a.png", lambda m: m > 0),
        ("a.png", lambda m: np.uint16(m) * 65535),
        ("a.png", lambda m: np.uint8([(68, 1, 84, 255), (253, 231, 37, 255)])[m]),
        ("a.bmp", lambda m: np.dstack([m * 255] * 3)),
        ("a.tif", lambda m: np.float32(m)),
        ("a.pgm", lambda m: m * 255),
        ("a.bmp", lambda m: m > 0),
    ],
)
def test_a_mask_keeps_its_encoding(tmp_path, name, encode):
    Image.fromarray(encode(ROAD)).save(tmp_path / name)
    values = np.asarray(Image.open(corrected(tmp_path / name)))
    assert values.dtype == encode(FIXED).dtype
    assert np.array_equal(values, encode(FIXED))


@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_palette_and_void_are_kept(tmp_path, suffix):
    ids, expected = ROAD * 15, FIXED * 15
    ids[:2] = expected[:2] = 3
    ids[:, 10] = expected[:, 10] = 255
    picture = Image.fromarray(ids)
    picture.putpalette([band for i in range(256) for band in voc_colour(i)])
    picture.save(tmp_path / f"a.{suffix}", optimize=False)
    saved = Image.open(corrected(tmp_path / f"a.{suffix}", 15))
    assert np.array_equal(saved, expected)
    assert saved.getpalette() == picture.getpalette()


def test_a_jpeg_becomes_a_clean_mask(tmp_path):
    Image.fromarray(ROAD * 255).rotate(1).save(tmp_path / "a.jpg", quality=70)
    expected = np.asarray(Image.open(tmp_path / "a.jpg")) > 127
    expected[20:24, 4:24], expected[:, 30:34] = True, False
    path = corrected(tmp_path / "a.jpg")
    assert path.suffix == ".png"
    assert np.array_equal(Image.open(path), expected * 255)


def test_georeference_and_the_other_channels_are_kept(tmp_path):
    grid = {"crs": "EPSG:32631", "transform": rasterio.Affine(0.3, 0, 500_000, 0, -0.5, 120)}
    with rasterio.open(
        tmp_path / "a.tif", "w", "GTiff", 48, 32, 2, dtype="uint8", compress="lzw", **grid
    ) as file:
        file.write(np.stack([ROAD[::-1] * 9, ROAD]))
    with rasterio.open(corrected(tmp_path / "a.tif", truth_channel=1)) as saved:
        assert saved.crs == grid["crs"]
        assert saved.transform == grid["transform"]
        assert saved.compression.name == "lzw"
        assert np.array_equal(saved.read(), [ROAD[::-1] * 9, FIXED])


def test_an_array_keeps_its_shape_and_type(tmp_path):
    np.save(tmp_path / "a.npy", ROAD[None, ..., None].astype(np.int64))
    saved = np.load(corrected(tmp_path / "a.npy"))
    assert saved.dtype == np.int64
    assert np.array_equal(saved, FIXED[None, ..., None])


def test_an_empty_tile_gets_the_value_that_its_set_uses(tmp_path):
    (folder := tmp_path / "labels").mkdir()
    for name, mask in (("a", ROAD * 0), ("b", ROAD)):
        Image.fromarray(mask).save(folder / f"{name}.png")
    assert np.asarray(Image.open(corrected(folder))).max() == 1


def test_an_empty_tile_is_painted_in_the_chosen_channel(tmp_path):
    (folder := tmp_path / "labels").mkdir()
    for name, mask in (("a", ROAD * 0), ("b", ROAD)):
        bands = [mask * 255, ROAD[::-1] * 9, ROAD * 0, ROAD * 0 + 255]
        Image.fromarray(np.dstack(bands)).save(folder / f"{name}.png")
    values = np.asarray(Image.open(corrected(folder, truth_channel=0)))
    assert np.array_equal(values[..., 0], (FIXED > ROAD) * 255)


def test_files_of_one_name_in_two_folders_stay_apart(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        Image.fromarray(ROAD).save(tmp_path / name / "m.png")
    data = DataSet(Inputs({name: tmp_path / name / "m.png" for name in "ab"}))
    edits = {f"{name}/m": (Patch(*stroke, 1),) for name, stroke in zip("ab", STROKES, strict=True)}
    paths = saved(data, edits, out := tmp_path.with_name(f"{tmp_path.name}-out"))
    assert paths == [out / "a/m.png", out / "b/m.png"]
    assert [np.asarray(Image.open(path)).sum() for path in paths] == [384 + 80, 384 - 32]


# The second sample has a class that the first gets only by a stroke.
FORMS = {
    "ids": (".png", u8, {}),
    "greys": (".png", lambda ids: u8([0, 128, 255])[ids], {}),
    "colours": (".png", lambda ids: COLOURS[ids], {}),
    "palette": (".gif", lambda ids: paletted(ids, COLOURS), {}),
    "one-hot": (".npy", lambda ids: u8(np.eye(3)[ids]), {}),
    "pages": (".tif", lambda ids: u8(np.eye(5)[ids]).transpose(2, 0, 1), {}),
    "renumbered": (".png", lambda ids: u8([7, 8, 11])[ids], {"renumber_truth": "7:0,8:1,11:2"}),
    "transposed": (
        ".png",
        lambda ids: u8(ids.T[::-1]),
        {"transpose": "truth", "flip_columns": "truth"},
    ),
    "red for blue": (".png", lambda ids: COLOURS[ids][..., ::-1], {"swap_red_blue": "truth"}),
    "CMYK": (".tif", lambda ids: Image.fromarray(COLOURS[ids]).convert("CMYK"), {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_encoding_makes_the_round_trip(tmp_path, form):
    suffix, stored, options = FORMS[form]
    painted = ROAD.copy()
    painted[20:24, 4:24] = 2
    for name, ids in (("a", ROAD), ("b", painted)):
        save(tmp_path / f"labels/{name}{suffix}", stored(ids))
    data = DataSet(Inputs(tmp_path / "labels", **options))
    data.detect_from_all()
    classes = data.encoding.classes.ids
    assert [class_of(written_as(i, data.encoding), data.encoding) for i in classes] == list(classes)
    saved(data, {"a": (Patch(*STROKES[0], classes[2]),)}, tmp_path / "out", whole_set=True)
    load = np.load if suffix == ".npy" else tifffile.imread if suffix == ".tif" else Image.open
    first, second = (load(tmp_path / f"out/{name}{suffix}") for name in "ab")
    if suffix == ".gif":
        first, second = first.convert("RGB"), second.convert("RGB")
    assert np.array_equal(first, second)


def test_a_boolean_tiff_is_not_inverted(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", ROAD > 0)
    assert np.array_equal(tifffile.imread(corrected(tmp_path / "a.tif")), FIXED > 0)


def test_a_mask_band_and_control_points_are_kept(tmp_path):
    points = [
        GroundControlPoint(row, col, 500_000 + col, 4e6 - row)
        for row, col in ((0, 0), (0, 48), (32, 0))
    ]
    profile = {"dtype": "uint8", "gcps": points, "crs": "EPSG:32631"}
    with rasterio.open(tmp_path / "a.tif", "w", "GTiff", 48, 32, 1, **profile) as file:
        file.write(ROAD, 1)
        file.write_mask(np.arange(48) < 44 + 0 * ROAD)
    with rasterio.open(corrected(tmp_path / "a.tif")) as copy:
        assert np.array_equal(copy.read(1), FIXED)
        assert len(copy.gcps[0]) == 3
        assert np.count_nonzero(copy.read_masks(1) == 0) == 4 * 32


def test_polygons_are_saved_as_a_mask(tmp_path):
    shape = {"label": "road", "points": [[0, 8], [47, 15]], "shape_type": "rectangle"}
    save(tmp_path / "a.json", json.dumps({"shapes": [shape], "imageHeight": 32, "imageWidth": 48}))
    assert evaluate(truth=corrected(tmp_path / "a.json"), prediction=FIXED)["iou"] == 1


def test_another_file_of_the_same_name_is_replaced_only_when_asked(tmp_path):
    data = DataSet(Inputs(save(tmp_path / "labels/a.png", ROAD)))
    other = save(tmp_path / "out/a.png", b"someone's work")
    edits = {"a": (Patch(*STROKES[0], 1),)}
    with pytest.raises(AmbiguousInput, match=r"a\.png"):
        saved(data, edits, other.parent)
    assert other.read_bytes() == b"someone's work"
    saved(data, edits, other.parent, any_file=True)
    assert np.asarray(Image.open(other)).sum() == 384 + 80
