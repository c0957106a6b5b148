"""Road graphs in each format, and how they are put on a raster."""

import json
import os
import pickle

import networkx as nx
import numpy as np
import pytest
from pytest import approx
from rasterio.transform import Affine

from inspector.core.settings import Settings
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.files.opened_sample import open_set
from tests.files.helpers import (
    box,
    evaluate,
    geojson,
    has_notice,
    iou,
    refused,
    save,
    save_with_gdal,
    u8,
)

# Drawn 4 px wide and clipped to the raster, this line is ROAD.
LINE = np.array([(-10.0, 8.0), (200.0, 8.0)])
ROAD, GUESS = box(6, 10, 0, 40), box(7, 12, 3, 30)
IOU = iou(ROAD, GUESS)
VEGAS = Affine(2.7e-6, 0, -115.17, 0, -2.7e-6, 36.24)


def wkt(line):
    return "LINESTRING ({})".format(", ".join(f"{x} {y}" for x, y in line))


def spacenet(line):
    return f'ImageId,WKT_Pix\na,"{wkt(line)}"\n'


def roadtracer(line):
    return "".join(f"{x} {y}\n" for x, y in line) + "\n0 1\n1 0\n"


def sat2graph(line, number=float, protocol=2):
    a, b = ((number(y), number(x)) for x, y in line)
    return pickle.dumps({a: [b], b: [a]}, protocol)


def lonlat(line):
    return np.multiply(line, (VEGAS.a, VEGAS.e)) + np.array([VEGAS.c, VEGAS.f])


def lines_of(**options):
    return open_set(DataSet(Inputs(**options)), Settings()).sample.truth.lines


FORMATS = {
    "pixels.geojson": geojson(LINE),
    "third.geojson": geojson(np.c_[LINE, [5, 6]]),
    "multi.json": json.dumps({"type": "MultiLineString", "coordinates": [LINE.tolist()]}),
    "plain.csv": spacenet(LINE),
    "sheet.csv": f"\ufeffimageid;length_m;wkt_pix\r\n;;\r\na;1,5;{wkt(LINE)}\r\n\r\n",
    "plain.graph": roadtracer(LINE),
    "crlf.graph": roadtracer(LINE).replace("\n", "\r\n"),
    "plain.p": sat2graph(LINE, int),
    "scalars.pickle": sat2graph(LINE, np.float64),
    "new.pickle": sat2graph(LINE, np.int32, 5),
    # As Python 2 writes a NumPy scalar: its bytes are a str.
    "python2.p": b"(dp0\n(I8\nI-10\ntp1\n(lp2\n(I8\ncnumpy.core.multiarray\nscalar\n"
    b"(cnumpy\ndtype\n"
    b"(S'i4'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntbS'\\xc8\\x00\\x00\\x00'\ntRtas.",
}


@pytest.mark.parametrize("name", FORMATS)
def test_a_graph_on_either_side_is_drawn_and_clipped(tmp_path, name):
    path = save(tmp_path / name, FORMATS[name])
    for roles in ({"truth": path, "prediction": GUESS}, {"truth": GUESS, "prediction": path}):
        result = evaluate(**roles, pixel_size=1)
        assert result["iou"] == approx(IOU)
        assert has_notice(result, "is a graph")
    assert sorted(lines_of(truth=path, prediction=GUESS).reshape(2, 2).tolist()) == [
        [0, 8],
        [40, 8],
    ]


def test_networkx():
    graph = nx.MultiDiGraph([(0, 1), (1, 0)])
    with refused("needs the numbers x and y"):
        evaluate(truth=graph, prediction=GUESS)
    nx.set_node_attributes(graph, {i: {"x": x, "y": y} for i, (x, y) in enumerate(LINE)})
    assert evaluate(truth=graph, prediction=GUESS)["iou"] == approx(IOU)


def test_the_line_width_is_in_metres(tmp_path):
    path = save(tmp_path / "a.csv", spacenet(LINE))
    assert evaluate(truth=path, prediction=box(4, 12, 0, 40), line_width=8 * 0.31)["iou"] == 1
    assert evaluate(truth=path, prediction=box(4, 12, 0, 40), pixel_size=0.5)["iou"] == 1


def test_a_graphs_lines_are_its_skeleton(tmp_path):
    path = save(tmp_path / "a.csv", spacenet(LINE + 0.5))
    assert evaluate(truth=path, prediction=GUESS, scores="completeness")["completeness"] == approx(
        27 / 40
    )


def test_a_truth_graph_serves_connectivity_but_not_pixels(tmp_path):
    graph = save(tmp_path / "a.graph", roadtracer([(0, 20), (39, 20)]))
    options = {"truth": ROAD, "prediction": ROAD, "scores": "iou,connectivity,apls"}
    result = evaluate(**options, truth_graph=graph)
    assert result["iou"] == 1
    assert result["connectivity"] == 0
    assert result["apls"] == 0
    with refused(r"a\.png is given as `truth_graph`"):
        evaluate(**options, truth_graph=save(tmp_path / "a.png", ROAD))


@pytest.mark.parametrize("image", [None, ROAD])
def test_two_graphs_are_compared_whole(tmp_path, image):
    truth, guess = save(tmp_path / "t.csv", spacenet(LINE)), save(tmp_path / "p.p", sat2graph(LINE))
    assert np.ptp(lines_of(truth=truth, prediction=guess, image=image)[0, ::2]) == 210
    result = evaluate(truth=truth, prediction=guess, image=image, scores="iou,apls")
    assert (result["iou"], result["apls"]) == approx((1, 1))


def test_lonlat_goes_through_the_georeference(tmp_path):
    truth = save(tmp_path / "t.geojson", geojson(lonlat(LINE)))
    tiff = save_with_gdal(tmp_path / "p.tif", u8(GUESS), crs="EPSG:4326", transform=VEGAS)
    # The pixels are 0.243 m wide but 0.3 m high.
    assert evaluate(truth=truth, prediction=tiff, line_width=1.2)["iou"] == approx(IOU)
    assert evaluate(truth=truth, prediction=GUESS, image=tiff, line_width=1.2)["iou"] == approx(IOU)


def test_a_named_crs(tmp_path):
    transform = Affine(1, 0, 5e5, 0, -1, 4e6)
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32611"}}
    truth = save(tmp_path / "t.geojson", geojson(LINE * (1, -1) + (5e5, 4e6), crs=crs))
    tiff = save_with_gdal(tmp_path / "p.tif", u8(GUESS), crs="EPSG:32611", transform=transform)
    assert evaluate(truth=truth, prediction=tiff)["iou"] == approx(IOU)


def test_a_linked_crs_is_refused_but_a_link_road_is_not(tmp_path):
    document = json.loads(geojson(LINE))
    document["features"][0]["properties"] = {"type": "link"}
    path = save(tmp_path / "t.geojson", json.dumps(document))
    assert evaluate(truth=path, prediction=GUESS, origin=(0, 0))["iou"] == approx(IOU)
    crs = {"type": "link", "properties": {"href": str(tmp_path / "crs.wkt")}}
    document["features"][0]["geometry"]["crs"] = crs
    with refused("links to its CRS"):
        evaluate(truth=save(path, json.dumps(document)), prediction=GUESS, origin=(0, 0))


def test_lonlat_with_no_raster_goes_into_metres(tmp_path):
    path = save(tmp_path / "t.geojson", geojson(lonlat([(0, 0), (1000, 1000)])))
    x1, y1, x2, y2 = lines_of(truth=path, prediction=path)[0]
    assert np.hypot(x2 - x1, y2 - y1) == approx(np.hypot(243, 300), rel=0.005)


def test_lonlat_against_a_plain_raster(tmp_path):
    with refused(r"t\.geojson is in lon/lat.*`image`"):
        evaluate(truth=save(tmp_path / "t.geojson", geojson(lonlat(LINE))), prediction=GUESS)


def test_small_pixel_coordinates_are_not_taken_for_degrees(tmp_path):
    path = save(tmp_path / "t.geojson", geojson([(-10, 8), (50, 8)]))
    with refused(r"t\.geojson.*`origin=\(0, 0\)`"):
        evaluate(truth=path, prediction=path)
    tiff = save_with_gdal(tmp_path / "p.tif", u8(GUESS), crs="EPSG:4326", transform=VEGAS)
    for guess in (GUESS, tiff):
        assert evaluate(truth=path, prediction=guess, origin=(0, 0), pixel_size=1)["iou"] == approx(
            IOU
        )


def test_graphs_of_different_places(tmp_path):
    truth, guess = (save(tmp_path / f"{x}.geojson", geojson(lonlat(LINE) + x)) for x in (0, 1))
    with refused("cover different places"):
        evaluate(truth=truth, prediction=guess)


def test_a_graph_that_misses_the_raster(tmp_path):
    path = save(tmp_path / "far.graph", roadtracer(LINE - 4096))
    with refused(r"far\.graph lies wholly outside.*`origin`"):
        evaluate(truth=path, prediction=GUESS)
    assert evaluate(truth=path, prediction=GUESS, origin=(-4096, -4096))["iou"] == approx(IOU)


@pytest.mark.parametrize("city", ["paris", "aoi_2"])
def test_a_city_serves_its_tiles(tmp_path, city):
    save(tmp_path / f"gt/{city}.graph", roadtracer([(-50, -16), (90, -16)]))
    for tile in ("-1_-1", "1_-1", "0_0"):
        save(tmp_path / f"p/{city}_{tile}_fusion.png", GUESS)
    result = evaluate(truth=tmp_path / "gt", prediction=tmp_path / "p")
    scores = {
        sample.name.split("_", city.count("_") + 1)[-1]: sample["iou"] for sample in result.samples
    }
    assert scores == approx({"-1_-1_fusion": IOU, "1_-1_fusion": IOU, "0_0_fusion": 0})


def test_a_city_cannot_be_cut_without_the_tiles_size(tmp_path):
    city, tile = (save(tmp_path / f"{n}.graph", roadtracer(LINE)) for n in ("a", "a_1_0"))
    with refused(r"a\.graph, give the tile's `image`"):
        evaluate(truth=city, prediction=tile)


def test_flipped_rows(tmp_path):
    path = save(tmp_path / "t.p", sat2graph(LINE * (1, -1) + (0, 24)))
    assert evaluate(truth=path, prediction=GUESS, flip_rows="truth")["iou"] == approx(IOU)


def test_a_table_of_many_samples(tmp_path):
    rows = [f'{name},"{wkt(LINE)}"' for name in "abcd"]
    truth = save(tmp_path / "t.csv", "\n".join(["ImageId,WKT_Pix", *rows]))
    rows[1:] = "b,LINESTRING EMPTY", 'c,"LINESTRING (1 2, 3"'
    guess = save(tmp_path / "p.csv", "\n".join(["ImageId,WKT_Pix", *rows]))
    result = evaluate(truth=truth, prediction=guess, scores="apls", missing="empty")
    assert {s.name: s["apls"] for s in result.samples} == approx({"a": 1, "b": 0, "d": 0})
    assert "p.csv, line 4" in result.problems[0].message


def test_a_pickle_never_runs_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with refused(r"t\.p.*mkdir, which is not allowed"):
        evaluate(truth=save(tmp_path / "t.p", pickle.dumps(MakesFolder())), prediction=GUESS)
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,wkt\n1,2", "needs the columns ImageId and WKT_Pix"),
        ("a.csv", f"ImageId,WKT_Pix\na,{wkt(LINE)}", "line 2, has more cells"),
        ("a.csv", 'ImageId,WKT_Pix\na,"CIRCULARSTRING (0 0, 1 1, 2 0)"', "line 2"),
        ("a.csv", spacenet(LINE) + "A,LINESTRING EMPTY", "same id"),
        ("a.graph", "0 0\n1 1\n\n0 2\n", "line 4"),
        ("a.graph", "0 0\n1 1\n", "no edges"),
        ("a.graph", "0 0\nnan 1\n\n0 1\n", "not finite"),
        ("a.geojson", '{"type": "Point", "coordinates": [1, 2]}', "only points"),
        ("a.geojson", geojson(LINE).replace('"Feature"', "null"), "not valid GeoJSON"),
        ("a.geojson", "{", "not valid JSON"),
    ],
)
def test_files_that_are_no_graph(tmp_path, name, text, message):
    with refused(f"{name}.*{message}"):
        evaluate(truth=save(tmp_path / name, text), prediction=GUESS)
