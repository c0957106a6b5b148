import numpy as np
import pytest
import rasterio
from PIL import Image

from inspector.core.colours import voc_colour
from inspector.core.sample import Patch
from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.reviewing.corrections import save_corrected

ROAD = np.zeros((32, 48), np.uint8)
ROAD[8:16] = 1
STROKES = (20, 4, np.ones((4, 20), bool), True), (0, 30, np.ones((32, 4), bool), False)
FIXED = ROAD.copy()
FIXED[20:24, 4:24], FIXED[:, 30:34] = 1, 0


def corrected(source, class_id=1, **options):
    (folder := source.parent / "out").mkdir()
    data = DataSet(Inputs(source, **options))
    edits = tuple(Patch(*stroke, class_id) for stroke in STROKES)
    # The strokes keep their class, whichever is in focus by now.
    [path] = save_corrected(data, {data.entries[0].name: edits}, Settings(focus_class=0), folder)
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
    ],
)
def test_a_mask_keeps_its_encoding(tmp_path, name, encode):
    Image.fromarray(encode(ROAD)).save(tmp_path / name)
    saved = np.asarray(Image.open(corrected(tmp_path / name)))
    assert saved.dtype == encode(FIXED).dtype
    assert np.array_equal(saved, encode(FIXED))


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


def test_a_jpeg_becomes_lossless_with_its_values_as_they_were(tmp_path):
    Image.fromarray(np.roll(ROAD, 3, 0) * 255).save(tmp_path / "a.jpg", quality=70)
    saved = corrected(tmp_path / "a.jpg")
    with rasterio.open(tmp_path / "a.jpg") as original:
        differs = np.asarray(Image.open(saved)) != original.read(1)
    assert saved.suffix == ".png"
    assert differs[20:24, 4:24].all()
    differs[20:24, 4:24] = differs[:, 30:34] = False
    assert not differs.any()


def test_georeference_and_the_other_channels_are_kept(tmp_path):
    grid = {"crs": "EPSG:32631", "transform": rasterio.Affine(0.3, 0, 500_000, 0, -0.5, 120)}
    with rasterio.open(
        tmp_path / "a.tif", "w", "GTiff", 48, 32, 2, dtype="uint8", compress="lzw", **grid
    ) as file:
        file.write(np.stack([ROAD[::-1] * 9, ROAD]))
    with rasterio.open(corrected(tmp_path / "a.tif", truth_channel=1)) as saved:
        assert (saved.crs, saved.transform, saved.compression.name) == (*grid.values(), "lzw")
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


def test_files_of_one_name_in_two_folders_stay_apart(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        Image.fromarray(ROAD).save(tmp_path / name / "m.png")
    data = DataSet(Inputs({name: tmp_path / name / "m.png" for name in "ab"}))
    edits = {name: (Patch(*stroke, 1),) for name, stroke in zip("ab", STROKES, strict=True)}
    paths = save_corrected(data, edits, Settings(), tmp_path / "out")
    assert paths == [tmp_path / "out/a/m.png", tmp_path / "out/b/m.png"]
    assert [np.asarray(Image.open(path)).sum() for path in paths] == [384 + 80, 384 - 32]
