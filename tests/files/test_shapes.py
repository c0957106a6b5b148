"""What all formats of shapes share: classes, overlaps and limits."""

import json
import unicodedata

import numpy as np
import pyogrio
import pytest
import shapely
from PIL import Image
from pytest import approx

from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from tests.files import writers
from tests.files.helpers import (
    GUESS,
    GUESSED,
    IOU,
    LABELS,
    MIOU,
    TRUTH,
    box,
    choices,
    evaluate,
    first_answer,
    iou,
    miou,
    refused,
    save,
    save_with_gdal,
    u8,
)
from tests.files.writers import GRID, TRUTHS, coco_runs

APART = [(1, 1, 8, 2, 14), (2, 10, 20, 3, 12), (3, 5, 18, 20, 35)]
NESTED = [(1, 2, 22, 2, 30), (2, 8, 16, 10, 20)]


def on_the_map(top, bottom, left, right):
    return shapely.Polygon(
        [GRID["transform"] @ xy for xy in writers.corners(top, bottom, left, right)]
    )


def save_layer(path, polygons, layer=None, **fields):
    columns = [
        np.array(values, object if isinstance(values[0], str) else None)
        for values in fields.values()
    ]
    pyogrio.raw.write(
        path,
        shapely.to_wkb(polygons),
        columns,
        list(fields),
        layer=layer,
        geometry_type="Polygon",
        crs=GRID["crs"],
    )
    return path


def raster(folder, values):
    return save_with_gdal(folder / "p.tif", u8(values), **GRID)


@pytest.mark.parametrize("name", ["named map", "qupath", "labelme", "coco runs"])
def test_two_swapped_classes_that_both_sides_name_are_wrong(tmp_path, name):
    swapped = [({1: 2, 2: 1}.get(i, i), *sides) for i, *sides in APART]
    result = evaluate(
        truth=TRUTHS[name](tmp_path / "t", {"a": APART}),
        prediction=TRUTHS[name](tmp_path / "p", {"a": swapped}),
        image=writers.images(tmp_path / "i", "a"),
    )
    assert result["miou"] == 0.5


def test_the_background_of_a_polygonised_raster_is_no_object(tmp_path):
    front = on_the_map(4, 14, 5, 30)
    rest = on_the_map(0, 24, 0, 40).difference(front)
    truth = save_layer(tmp_path / "t.gpkg", [front, rest], DN=[1, 0])
    result = evaluate(truth=truth, prediction=raster(tmp_path, GUESS))
    assert result["iou"] == approx(IOU)
    assert "field DN" in result.reading


def test_an_island_in_a_lake_is_kept(tmp_path):
    land = on_the_map(2, 22, 2, 38).difference(on_the_map(6, 18, 8, 30))
    truth = save_layer(tmp_path / "t.gpkg", [on_the_map(10, 14, 12, 20), land], name=["a", "b"])
    pixels = box(2, 22, 2, 38) & ~box(6, 18, 8, 30) | box(10, 14, 12, 20)
    assert evaluate(truth=truth, prediction=raster(tmp_path, pixels))["iou"] == 1


def test_a_layer_is_chosen_by_name(tmp_path):
    path = save_layer(tmp_path / "t.gpkg", [on_the_map(0, 3, 0, 3)], "lakes", name=["a"])
    save_layer(path, [on_the_map(4, 14, 5, 30)], "roads", name=["a"])
    roles = {"truth": path, "prediction": raster(tmp_path, GUESS)}
    assert first_answer(**roles) == {"truth_layer": "roads"}
    assert evaluate(**roles, truth_layer="roads")["iou"] == approx(IOU)
    with refused("no layer rivers"):
        evaluate(**roles, truth_layer="rivers")


def test_a_polygon_is_the_area_to_score(tmp_path):
    valid = save_layer(tmp_path / "v.gpkg", [on_the_map(0, 24, 0, 20)], name=["a"])
    truth = save_with_gdal(tmp_path / "t.tif", u8(TRUTH), **GRID)
    result = evaluate(truth=truth, prediction=GUESS, valid=valid)
    assert result["iou"] == approx(iou(TRUTH[:, :20], GUESS[:, :20]))


def test_overlapping_classes_are_a_question_and_then_each_is_scored_alone(tmp_path):
    roles = {
        "truth": TRUTHS["coco runs"](tmp_path / "t", {"a": NESTED}),
        "prediction": TRUTHS["coco runs"](tmp_path / "p", {"a": [NESTED[0], (2, 8, 16, 10, 15)]}),
    }
    assert choices(**roles) == [{"multi_label": True}, {"as_is": True}]
    result = evaluate(**roles, multi_label=True)
    assert result["miou"] == (1 + 0.5) / 2
    assert result.confusion is None
    assert result.class_counts[2].fn == 40


def test_sigmoid_planes_need_no_background_plane():
    planes = np.array([GUESSED == 1, GUESSED == 2]) * 8.0 - 3.5
    result = evaluate(truth=LABELS, prediction=planes, no_background="prediction")
    assert result["miou"] == approx(MIOU)


def test_planes_of_classes_that_overlap():
    truth = np.array([box(*sides) for _, *sides in NESTED])
    result = evaluate(
        truth=truth,
        prediction=np.array([TRUTH, GUESS]) * 0.8 + 0.1,
        multi_label=True,
        first_axis="channels",
        as_is=True,
    )
    assert result["miou"] == approx((iou(truth[0], TRUTH) + iou(truth[1], GUESS)) / 2)


def test_each_shape_keeps_its_identity(tmp_path):
    touching = [(1, 2, 10, 2, 10), (1, 2, 10, 10, 20), (1, 5, 15, 5, 15)]
    data = DataSet(Inputs(TRUTHS["coco runs"](tmp_path, {"a": touching})))
    shapes = data.read_sample(data.entries[0])[0].truth.shapes
    assert [shape.area for shape in shapes] == [100, 80, 64]


def test_a_score_in_a_coco_truth_is_ignored(tmp_path):
    path = TRUTHS["coco runs"](tmp_path, {"a": APART})
    document = json.loads(path.read_text())
    document["annotations"][0]["score"] = 0.1
    save(path, json.dumps(document))
    assert evaluate(truth=path, prediction=writers.painted(APART))["miou"] == 1


@pytest.mark.parametrize("with_names", [True, False])
def test_ultralytics_results_go_by_the_files_numbers(tmp_path, with_names):
    samples = {"011": APART[:1], "010": [(1, 10, 20, 15, 30)]}
    results = [
        {
            "image_id": int(name),
            "category_id": 1,
            "score": 0.8,
            "segmentation": coco_runs(box(*sides)),
        }
        | ({"file_name": f"{name}.jpg"} if with_names else {})
        for name, [(_, *sides)] in samples.items()
    ]
    truth = TRUTHS["coco runs"](tmp_path, samples)
    prediction = save(tmp_path / "predictions.json", json.dumps(results))
    assert evaluate(truth=truth, prediction=prediction)["iou"] == 1


def test_yolos_data_yaml_names_the_classes_and_a_box_row_is_a_rectangle(tmp_path):
    rows = writers.yolo(APART[:1]) + f"1 {7 / 40} {14.5 / 24} {8 / 40} {9 / 24}\n"
    classes = save(tmp_path / "data.yaml", "path: x\nnc: 2\nnames:\n  0: road\n  1: water\n")
    truth = save(tmp_path / "a.txt", rows)
    result = evaluate(truth=truth, prediction=writers.painted(APART[:2]), classes=classes)
    assert result["miou"] == 1
    assert result.classes.names == {0: "background", 1: "road", 2: "water"}


ABSURD = {
    "far.json": {"shapes": [{"label": "a", "points": [[0, 0], [1e12, 5], [3, 1e12]]}]},
    "circle.json": {
        "shapes": [{"label": "a", "points": [[0, 0], [1e9, 0]], "shape_type": "circle"}]
    },
    "nameless.json": {"shapes": [{"points": [[0, 0], [5, 5], [0, 5]]}]},
    "coco.json": {
        "images": [{"id": 1, "height": 24, "width": 40}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "segmentation": [[0, 0, 4e9, 0, 0, 4e9]]}
        ],
    },
    "runs.json": {
        "images": [{"id": 1, "height": 24, "width": 40}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "segmentation": {"size": [10**6] * 2, "counts": "0"}}
        ],
    },
    "category.json": {"images": [{"id": 1}], "annotations": [], "categories": [{"id": 1}]},
}


@pytest.mark.parametrize("name", ABSURD)
def test_an_absurd_or_incomplete_shape_is_refused_in_plain_words(tmp_path, name):
    path = save(tmp_path / name, json.dumps({"imageHeight": 24, "imageWidth": 40} | ABSURD[name]))
    with refused(name) as error:
        evaluate(truth=path, prediction=GUESS)
    assert "Error" not in str(error.value).replace(str(path), "")


def test_mmsegmentations_isprs_ids_have_0_as_void():
    truth = u8(np.where(box(0, 2, 0, 40), 0, LABELS + 1))
    truth[20:, 30:] = 6
    result = evaluate(truth=truth, prediction=GUESSED, classes="isprs")
    assert result["miou"] == approx(miou(np.where(truth == 0, 255, truth - 1), GUESSED, 255))


def test_camvids_original_colours_are_grouped():
    road, lane, wall, building = (128, 64, 128), (128, 0, 192), (64, 192, 0), (128, 0, 0)
    truth = u8([road, lane, wall])[LABELS]
    prediction = u8([road, road, building])[LABELS]
    assert evaluate(truth=truth, prediction=prediction, classes="camvid")["miou"] == 1


def test_a_pngs_orientation_tag_is_applied(tmp_path):
    tags = Image.Exif()
    tags[0x0112] = 6
    truth = save(tmp_path / "t.png", Image.fromarray(u8(np.rot90(TRUTH) * 255)), exif=tags)
    assert evaluate(truth=truth, prediction=GUESS)["iou"] == approx(IOU)


def test_names_in_either_unicode_form_and_any_iterable_of_paths(tmp_path):
    names = ["Zürich", "São"]
    for name in names:
        save(tmp_path / "t" / f"{unicodedata.normalize('NFD', name)}.png", TRUTH)
        save(tmp_path / "p" / f"{name}.png", GUESS)
    result = evaluate(
        truth=(tmp_path / "t").glob("*.png"),
        prediction=set((tmp_path / "p").iterdir()),
        ids=iter(names),
    )
    assert [row.name for row in result.samples] == sorted(names)
    table = save(tmp_path / "pairs.csv", "truth,prediction\nt/Zürich.png,p/Zürich.png\n")
    assert evaluate(pairs=table)["iou"] == approx(IOU)


def test_results_that_count_from_1_against_a_truth_that_counts_from_0(tmp_path):
    samples = dict.fromkeys("abc", APART)
    truth = writers.coco(lambda sides: coco_runs(box(*sides)), first_id=0)(tmp_path, samples)
    roles = {"truth": truth, "prediction": writers.ultralytics(tmp_path, samples)}
    assert evaluate(**roles, **first_answer(**roles))["miou"] == 1


@pytest.mark.parametrize("name", ["ids", "yolo"])
def test_the_first_answer_is_right_for_a_rare_class_too(tmp_path, name):
    samples = {f"s{i}": APART[1:] for i in range(20)} | {"s7": APART}
    roles = {"truth": TRUTHS["labelme"](tmp_path / "t", samples)}
    roles["prediction"] = TRUTHS[name](tmp_path / "p", samples)
    assert evaluate(**roles, **first_answer(**roles))["miou"] == 1


def test_overlapping_planes_in_another_order_are_a_question():
    truth = np.array([box(2, 14, 2, 22), box(6, 20, 12, 30), box(4, 22, 24, 38)])
    roles = {"truth": truth, "prediction": truth[[1, 2, 0]] * 0.8 + 0.1}
    roles |= {"multi_label": True, "first_axis": "channels"}
    assert evaluate(**roles, **first_answer(**roles))["miou"] == 1


def test_a_name_that_only_one_model_has_is_a_class_of_its_own(tmp_path):
    def drawn(*names):
        shapes = [{"label": n, "points": [[9 * i, 1], [9 * i + 5, 9]]} for i, n in enumerate(names)]
        shapes = [shape | {"shape_type": "rectangle"} for shape in shapes]
        document = {"shapes": shapes, "imageHeight": 24, "imageWidth": 40}
        return save(tmp_path / f"{names[-1]}.json", json.dumps(document))

    models = {"a": drawn("cat", "dog", "boat"), "b": drawn("cat", "dog", "car")}
    result = evaluate(truth=drawn("cat", "dog"), models=models, mean_over="cat,boat")
    assert [result.classes.name(i) for i in result.models["a"].class_counts][-1] == "boat"
    assert [result.classes.name(i) for i in result.models["b"].class_counts][-1] == "car"
    assert [summary.miou for summary in result.models.values()] == [0.5, 1]
