"""Damaged and oversized files give a result or an InputError, never another exception."""

import io
import json
import pickle
import random
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pyogrio
import pytest
import shapely

from inspector import InputError
from inspector.core import limits
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from tests.files.helpers import GUESS, LABELS, SOFT, evaluate, geojson, refused, save

TOKENS = [
    *(bytes([byte]) for byte in b'\0\n\r",;\t-.#()[]{}:\\/ \xff'),
    *b"nan 1e999 null true 99999999999999999999 [] {} EMPTY".split(),
    "²٣\u2028".encode(),
    b"9" * 5000,
]
NEIGHBOURS = {(np.float64(1), 2): [(20, np.int64(30))], (20, 30): [(1, 2), (5, 9)]}
CRS = {"type": "name", "properties": {"name": "EPSG:32611"}}
TRIANGLE = [[0, 0], [3, 0], [3, 2], [0, 0]]
LABELME = {
    "shapes": [
        {"label": "road", "points": TRIANGLE, "shape_type": "polygon"},
        {"label": "car", "points": TRIANGLE[:2], "shape_type": "circle"},
    ],
    "imageHeight": 3,
    "imageWidth": 4,
}
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "height": 3, "width": 4}],
    "annotations": [
        {"image_id": 1, "category_id": 2, "segmentation": own}
        for own in (
            [[0, 0, 3, 0, 3, 2]],
            {"size": [3, 4], "counts": [2, 4, 6]},
            {"size": [3, 4], "counts": "246"},
        )
    ],
    "categories": [{"id": 2, "name": "road"}],
}
POLYGON = {"type": "Polygon", "coordinates": [(np.array(TRIANGLE) / 1e4 + 9).tolist()]}
FILES = {
    "labelme.json": ("truth", json.dumps(LABELME)),
    "coco.json": ("truth", json.dumps(COCO)),
    "yolo.txt": ("prediction", "0 0.1 0.1 0.9 0.1 0.9 0.8 0.75\n0 0 0 0.5 0 0.5 1 0.6\n"),
    "runs.csv": ("prediction", "ImageId,EncodedPixels\na.jpg,2 3 8 2\na.jpg,\n"),
    "polygons.geojson": (
        "truth",
        json.dumps({"type": "Feature", "properties": {}, "geometry": POLYGON}),
    ),
    "roads.csv": ("truth", 'ImageId,WKT_Pix\na,"LINESTRING (1 2, 30.5 20)"\na,LINESTRING EMPTY\n'),
    "lonlat.geojson": ("truth", geojson([(-115.1, 36.1), (-115.101, 36.101)])),
    "utm.geojson": ("truth", geojson([(5e5, 4e6), (500100, 4000100)], crs=CRS)),
    "city.graph": ("truth", "1 2\n30.5 20\n-4 9\n\n0 1\n1 0\n1 2\n2 1\n"),
    "text.p": ("truth", pickle.dumps(NEIGHBOURS, 0)),
    "binary.p": ("truth", pickle.dumps(NEIGHBOURS, 4)),
    "soft.npy": ("prediction", SOFT[:3, :4].astype(np.float32)),
    "soft.npz": ("prediction", SOFT[:3, :4]),
    "classes.csv": ("classes", 'id,name,colour\n0,soil,#000000\n1,road,"1,2,3"\n'),
    "classes.txt": ("classes", "0 soil 0 0 0\n1 road #ffffff\n"),
    "classes.json": ("classes", json.dumps({"a": {"id": 0, "color": [1, 2, 3]}, "b": 1})),
    "val.txt": ("ids", "a\nimages/a.jpg labels/a.png\n"),
    "pairs.csv": ("pairs", "name,truth,prediction\nx,a.npy,a.npy\n,a.npy,a.npy\n"),
}


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        put = rng.choice([b"", rng.randbytes(1), rng.choice(TOKENS), data[at // 2 : at]])
        data = data[:at] + put + data[at + rng.choice([0, 1, 1, len(put), 7, len(data)]) :]
    return data


@pytest.mark.parametrize("name", FILES)
def test_damage(tmp_path, name):
    option, content = FILES[name]
    whole, rng = save(tmp_path / name, content).read_bytes(), random.Random(name)
    mask = save(tmp_path / "a.npy", LABELS[3:6, 3:7])
    others = {} if option == "truth" else {"truth": mask}
    for i in range(150):
        data = damaged(whole, rng) if i else whole
        path = save(tmp_path / f"{i}-{name}", data)
        try:
            data_set = DataSet(Inputs(**others, **{option: path}))
            samples = [data_set.read_sample(entry, None)[0] for entry in data_set.entries]
        except InputError as error:
            assert i, error
            assert str(error).strip(), data
        else:
            assert samples and all(min(sample.shape) > 0 for sample in samples), data


@pytest.mark.parametrize("suffix", [".shp", ".gpkg"])
def test_damaged_maps(tmp_path, suffix):
    path = tmp_path / f"roads{suffix}"
    lines = shapely.to_wkb(
        [shapely.LineString([(5e5, 4e6), (500100, 4000100 + i)]) for i in (0, 9)]
    )
    pyogrio.raw.write(path, lines, [], [], geometry_type="LineString", crs="EPSG:32611")
    whole, rng, refusals = path.read_bytes(), random.Random(suffix), 0
    assert evaluate(truth=path, prediction=path, scores="apls")["apls"] == 1
    path.write_bytes(whole[:-10])
    with refused("cut short|cannot be read"):
        evaluate(truth=path, prediction=path)
    for _ in range(60):
        path.write_bytes(damaged(whole, rng))
        try:
            data_set = DataSet(Inputs(truth=path))
            assert data_set.read_sample(data_set.entries[0], None)[0].truth.lines is not None
        except InputError:
            refusals += 1
    assert refusals > 20


@pytest.mark.parametrize("counts", [[2, 4], [2, 4, 60], "24", "24o"])
def test_coco_runs_that_do_not_fill_their_picture(tmp_path, counts):
    cut = {**COCO["annotations"][0], "segmentation": {"size": [3, 4], "counts": counts}}
    with refused("do not fill an image of 4 × 3"):
        evaluate(
            truth=save(tmp_path / "a.json", json.dumps(COCO | {"annotations": [cut]})),
            prediction=np.zeros((3, 4), bool),
        )


def huge_png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", 50_000, 50_000, 8, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(bytes(99)))
        + chunk(b"IEND", b"")
    )


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


UNDER_A_LIMIT = """
import re, resource, sys
from pathlib import Path
from inspector import InputError
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
used = int(re.search(r"VmSize:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29,) * 2)
for path in sys.argv[1:]:
    try:
        data = DataSet(Inputs(truth=path))
        data.read(data.entries[0])
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and /proc")
def test_a_huge_claim_is_refused_before_allocating(tmp_path):
    with zipfile.ZipFile(tmp_path / "deep.npz", "w") as archive:
        archive.writestr("a.npy", npy_header((1000, 4000, 4000)))
    neighbours = [(0, 0)] * 5000
    expected = {
        save(tmp_path / "wide.png", huge_png()): "limit",
        save(tmp_path / "wide.npy", npy_header((50_000, 50_000))): "limit",
        tmp_path / "deep.npz": "limit",
        save(
            tmp_path / "dense.p", pickle.dumps({(i, 1): neighbours for i in range(5000)})
        ): "limit",
        save(tmp_path / "index.p", b"\x80\x02Nr\xff\xff\xff\x7f."): "is damaged",
        save(tmp_path / "under the limit.npy", npy_header((19_000, 19_000))): "fit in memory",
    }
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_LIMIT, *expected], capture_output=True, text=True, check=True
    )
    for line, (path, words) in zip(done.stdout.splitlines(), expected.items(), strict=True):
        assert path.name in line
        assert words in line.removeprefix(str(path))


def test_too_large_a_graph_file(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "GRAPH_FILE_BYTES", 10)
    with refused(r"a\.graph is larger than the limit"):
        evaluate(truth=save(tmp_path / "a.graph", FILES["city.graph"][1]), prediction=GUESS)


def test_too_many_classes():
    ids = np.random.default_rng(0).permutation(10_000).reshape(100, 100)
    for kind in (None, "labels"):
        with refused("the truth array.*classes"):
            evaluate(truth=ids, prediction=ids, truth_kind=kind, prediction_kind=kind)
