"""Files of class names."""

import numpy as np
import pytest
from pytest import approx

import inspector
from tests.files.helpers import (
    COLOURS,
    GUESS,
    GUESSED,
    LABELS,
    MIOU,
    TRUTH,
    evaluate,
    iou,
    miou,
    refused,
    save,
    u8,
)

NAMES = {
    "names.txt": "soil\nlabel\nroad\n",
    "labelme.txt": "__ignore__\nsoil\nlabel\nroad",
    "numbered.txt": "# classes\n2 road\n0: soil\n1,label\n",
    "header.csv": "name\nsoil\nlabel\nroad",
    "sheet.csv": "\ufeffClass ID;Class Name\r\n0;soil\r\n;\r\n2;road\r\n1;label\r\n",
    "list.json": '["soil", "label", "road"]',
    "by name.json": '{"road": 2, "soil": 0, "label": 1}',
    "config.json": '{"id2label": {"0": "soil", "1": "label", "2": "road"}, "layers": 4}',
}
WITH_COLOURS = {
    "hex.csv": "id,name,colour\n0,soil,#000000\n1,label,#c81e1e\n2,road,#28DC5A",
    "bands.csv": "name,r,g,b\nsoil,0,0,0\nlabel,200,30,30\nroad,40,220,90",
    "camvid.txt": "0 0 0\tsoil\n200 30 30\tlabel\n40 220 90\troad",
    "cvat.txt": "# label:color_rgb\nsoil:0,0,0::\nlabel:200,30,30::\nroad:40,220,90::",
    "numbered.txt": "0 soil 0 0 0\n1 label 200 30 30\n2 road #28dc5a",
    "map.json": '{"soil": [0, 0, 0], "label": "#c81e1e", "road": [40, 220, 90]}',
    "records.json": '{"2": {"name": "road", "color": [40, 220, 90]}, "0": {"name": "soil", '
    '"color": "#000000"}, "1": {"name": "label", "color": "#c81e1e"}}',
}


@pytest.mark.parametrize(
    ("name", "text", "truth"),
    [(*item, LABELS) for item in NAMES.items()]
    + [(*item, COLOURS[LABELS]) for item in WITH_COLOURS.items()],
    ids=[*NAMES, *(f"colours in {name}" for name in WITH_COLOURS)],
)
def test_classes_are_named_and_road_is_in_focus(tmp_path, name, text, truth):
    result = evaluate(truth=truth, prediction=GUESSED, classes=save(tmp_path / name, text))
    assert [result.classes.name(i) for i in result.classes.ids] == ["soil", "label", "road"]
    assert (result["iou"], result["miou"]) == approx((iou(LABELS == 2, GUESSED == 2), MIOU))


def test_a_column_of_ids_is_not_taken_for_names(tmp_path):
    with pytest.raises(inspector.InputError, match="ids alone"):
        evaluate(truth=LABELS, prediction=GUESSED, classes=save(tmp_path / "c.csv", "id\n0\n1\n2"))


def test_voc():
    result = evaluate(truth=LABELS, prediction=GUESSED, classes="voc", focus_class="bicycle")
    assert result["iou"] == approx(iou(LABELS == 2, GUESSED == 2))


def test_a_class_named_void_is_not_scored():
    result = evaluate(truth=LABELS, prediction=GUESSED, classes=["soil", "road", "void"])
    assert result["miou"] == approx(miou(LABELS, GUESSED, 2))


@pytest.mark.parametrize("classes", [{0: "soil", 255: "road"}, {1: "road", 2: "roof"}])
def test_the_name_of_a_masks_foreground(classes):
    assert (
        evaluate(truth=u8(TRUTH * 255), prediction=GUESS, classes=classes).classes.name(1) == "road"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "from 1 to"),
        ("id,name,colour\n", "from 1 to"),
        ("0 soil\n0 road", "id of its own"),
        ("soil,0\nroad,1", "no header"),
        ("name,code\nsoil,1\nroad,5", "name it id"),
        ("name,colour\nsoil,brown", "no colour"),
        ("name,name\na,b", "two columns"),
        ("pré".encode("latin1"), "not UTF-8"),
    ],
)
def test_files_that_do_not_say_which_class_is_which(tmp_path, text, message):
    with refused(rf"classes\.csv.*{message}"):
        evaluate(truth=LABELS, prediction=GUESSED, classes=save(tmp_path / "classes.csv", text))


def test_a_list_that_leaves_out_the_background_is_told_of():
    labels = np.arange(3).repeat(8)[None].repeat(8, 0)
    short, whole = (
        evaluate(truth=labels, prediction=labels, classes=names).notices
        for names in (["sky", "tree"], ["soil", "sky", "tree"])
    )
    assert "0 is taken for sky" in short[0]
    assert whole == ()
