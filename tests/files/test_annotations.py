"""Polygons and run lengths."""

import json

import cv2
import numpy as np
import pyogrio
import pytest
import shapely
from affine import Affine
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask
from pytest import approx

from tests.files.helpers import (
    GUESS,
    IOU,
    SHAPE,
    TRUTH,
    box,
    evaluate,
    iou,
    miou,
    refused,
    save,
    save_with_gdal,
    u8,
)
from tests.files.writers import coco_runs, kaggle

HEIGHT, WIDTH = SHAPE
GRID = {"crs": "EPSG:32611", "transform": Affine(1, 0, 500_000, 0, -1, 4e6)}


def labelme(*shapes):
    listed = [
        {"label": label, "points": points, "shape_type": "rectangle"} for label, points in shapes
    ]
    return json.dumps({"shapes": listed, "imageHeight": HEIGHT, "imageWidth": WIDTH})


def test_labelme_paints_in_order_with_the_outline_and_has_void(tmp_path):
    shapes = ("road", [[5, 4], [29, 13]]), ("__ignore__", [[0, 0], [39, 6]])
    result = evaluate(truth=save(tmp_path / "a.json", labelme(*shapes)), prediction=GUESS)
    assert result["iou"] == approx(iou(TRUTH[7:], GUESS[7:]))
    assert result.classes.name(result.focus_class) == "road"


def test_coco_results_are_named_by_the_truth_and_thresholded_by_confidence(tmp_path):
    polygon = [[5, 4, 30, 4, 30, 14, 5, 14]]
    truth = {
        "images": [{"id": 7, "file_name": "a.jpg", "height": HEIGHT, "width": WIDTH}],
        "annotations": [{"image_id": 7, "category_id": 3, "segmentation": polygon}],
        "categories": [{"id": 3, "name": "scratch"}],
    }
    doubtful = box(20, 23, 0, 9)
    results = [
        {"image_id": 7, "category_id": 3, "segmentation": coco_runs(mask), "score": score}
        for mask, score in ((GUESS, 0.9), (doubtful, 0.3))
    ]
    roles = {
        "truth": save(tmp_path / "truth.json", json.dumps(truth)),
        "prediction": save(tmp_path / "results.json", json.dumps(results)),
    }
    assert evaluate(**roles)["iou"] == approx(IOU)
    assert evaluate(**roles, threshold=0.2)["iou"] == approx(iou(TRUTH, GUESS | doubtful))
    with refused("results.json holds COCO results"):
        evaluate(truth=TRUTH, prediction=roles["prediction"])


@pytest.mark.parametrize("class_count", [2, 3])
def test_a_picture_with_no_detection_of_a_class_counts_as_missed(tmp_path, class_count):
    """Picture 1 has every class found, picture 2 only the last, and picture 3 none."""
    ids = range(1, class_count + 1)
    boxes = {i: box(7 * i - 6, 7 * i - 1, 5, 30) for i in ids}

    def shapes(found, **more):
        return [
            {"image_id": image, "category_id": i, "segmentation": coco_runs(boxes[i]), **more}
            for image, own in enumerate(found, 1)
            for i in own
        ]

    truth = {
        "images": [
            {"id": i, "file_name": f"{i}.jpg", "height": HEIGHT, "width": WIDTH} for i in (1, 2, 3)
        ],
        "annotations": shapes([ids] * 3),
        "categories": [{"id": i, "name": f"thing {i}"} for i in ids],
    }
    result = evaluate(
        truth=save(tmp_path / "truth.json", json.dumps(truth)),
        prediction=save(tmp_path / "found.json", json.dumps(shapes([ids, ids[-1:]], score=0.9))),
        missing="empty",
        focus_class=1,
        scores=["miou", "auroc"],
    )
    real = sum(i * boxes[i] for i in ids)
    guessed = [real, class_count * boxes[class_count], 0 * real]
    assert result["miou"] == approx(miou(np.array([real] * 3), np.array(guessed)))
    assert result["auroc"] == approx(1 / 3 + 2 / 3 / 2)


def test_yolos_class_0_is_an_object_and_boxes_alone_are_refused(tmp_path):
    corners = np.array([(5, 4), (29, 4), (29, 13), (5, 13)]) / (WIDTH, HEIGHT)
    path = save(tmp_path / "a.txt", "0 " + " ".join(map(str, corners.ravel())))
    assert evaluate(truth=path, prediction=GUESS)["iou"] == approx(IOU)
    with refused("has only boxes"):
        evaluate(truth=save(path, "0 0.5 0.5 0.1 0.1"), prediction=GUESS)


def test_kaggles_runs_go_down_the_columns(tmp_path):
    table = f"ImageId,EncodedPixels\na.jpg,{kaggle(GUESS)}\nb.jpg,\n"
    result = evaluate(truth={"a": TRUTH, "b": TRUTH}, prediction=save(tmp_path / "s.csv", table))
    assert [sample["iou"] for sample in result.samples] == approx([IOU, 0])


@pytest.mark.parametrize("suffix", [".geojson", ".shp", ".gpkg"])
def test_polygons_on_a_map_are_burnt_by_pixel_centre_with_their_holes(tmp_path, suffix):
    ring = shapely.box(5.4, 4.4, 29.6, 13.6) - shapely.box(10, 8, 14, 10)
    on_map = shapely.transform(ring, lambda xy: xy * (1, -1) + (500_000, 4e6))
    path = tmp_path / f"roofs{suffix}"
    shapes = shapely.to_wkb([on_map])
    pyogrio.raw.write(str(path), shapes, [], [], crs=GRID["crs"], geometry_type="Polygon")
    result = evaluate(truth=path, prediction=save_with_gdal(tmp_path / "p.tif", u8(GUESS), **GRID))
    assert result["iou"] == approx(iou(TRUTH & ~box(8, 10, 10, 14), GUESS))


def test_a_list_of_classes_with_no_background_counts_from_1(tmp_path):
    shapes = save(tmp_path / "a.json", labelme(("cat", [[5, 4], [29, 13]])))
    for roles in (
        {"truth": shapes, "prediction": u8(GUESS)},
        {"truth": u8(GUESS), "prediction": shapes},
    ):
        assert evaluate(**roles, classes=["cat", "dog"], focus_class="cat")["iou"] == approx(IOU)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(5))
def test_shapes_in_their_boxes_are_as_the_libraries_paint_them_whole(tmp_path, seed):
    rng = np.random.default_rng(seed)
    rings = rng.uniform(-0.2, 1, (12, 1, 2)) + rng.uniform(0, 0.3, (12, 5, 2))
    in_pixels = rings * (WIDTH, HEIGHT)

    def check(path, expected):
        found = evaluate(truth=expected > 0, prediction=path, as_is=True, scores="fp,fn,tp")
        assert found["fp"] == 0
        assert found["fn"] == 0
        assert found["tp"] == np.count_nonzero(expected)

    canvas = np.zeros(SHAPE, np.uint8)
    for ring in in_pixels:
        cv2.fillPoly(canvas, [np.rint(ring).astype(np.int32)], 1)
    lines = (" ".join(map(str, [0, *ring.ravel()])) for ring in rings)
    check(save(tmp_path / "a.txt", "\n".join(lines)), canvas)

    picture = Image.new("L", (WIDTH, HEIGHT))
    for ring in in_pixels:
        ImageDraw.Draw(picture).polygon(ring.ravel().tolist(), fill=1, outline=1)
    shapes = [{"label": "a", "points": ring.tolist()} for ring in in_pixels]
    check(save(tmp_path / "a.json", json.dumps({"shapes": shapes})), np.asarray(picture))

    polygons = in_pixels.reshape(12, -1).tolist()
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "height": HEIGHT, "width": WIDTH}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "segmentation": [own]} for own in polygons
        ],
    }
    expected = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, *SHAPE)))
    check(save(tmp_path / "coco.json", json.dumps(coco)), expected)
