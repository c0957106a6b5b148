import numpy as np
import pytest

from inspector.core.settings import Settings
from inspector.diagnosis.label_checks import check_labels
from inspector.evaluation import batch
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from tests.scenes import case_of, two_towns

TOWNS = two_towns()[0]
SURE = np.where(TOWNS, 0.95, 0)


def changed(rows, columns, value):
    label = TOWNS.copy()
    label[slice(*rows), slice(*columns)] = value
    return label


def found(truth, prediction=None, **options):
    return [
        (suspect.kind, pytest.approx(suspect.place, abs=8))
        for suspect in check_labels(case_of(truth, prediction, **options))
    ]


def test_good_labels_and_edge_slivers_raise_no_doubt():
    assert found(TOWNS) == []
    assert found(TOWNS, np.maximum(SURE, np.roll(SURE, 1, (0, 1)))) == []


@pytest.mark.parametrize(
    ("label", "kind", "place"),
    [
        (changed((110, 130), (226, 236), False), "stops short", (231, 120)),
        (changed((60, 63), (60, 63), True), "speck", (61, 61)),
        (changed((120, 121), (60, 62), False), "pinhole", (61, 120)),
    ],
)
def test_checks_that_need_no_prediction(label, kind, place):
    assert found(label) == [(kind, place)]


def test_a_confident_model_against_the_label():
    assert found(changed((60, 67), (124, 200), True), SURE)[0] == ("unsupported", (164, 63))
    assert found(changed((110, 130), (224, 297), False), SURE) == [("unlabelled", (260, 120))]


def test_a_shifted_label_says_by_how_much():
    [suspect] = [
        d
        for d in check_labels(case_of(np.roll(TOWNS, (-2, 3), (0, 1)), SURE))
        if d.kind == "shifted"
    ]
    assert suspect.text == "The whole label sits 3 px right and 2 px above the prediction."


def test_a_second_annotator_can_stand_in_and_the_sliders_move_no_place():
    label = changed((110, 130), (224, 297), False)
    assert found(label, TOWNS) == [("unlabelled", (260, 120))]
    assert check_labels(case_of(label, SURE, threshold=0.99, radius=9)) == check_labels(
        case_of(label, SURE)
    )


def test_the_queue_is_of_the_whole_sets_focus_class():
    first, other = np.zeros((2, 60, 120), np.uint8)
    first[10:30, 10:30], first[45, 20], first[45, 90] = 1, 1, 2
    other[5:55, 5:100] = 2
    # The first look at a set takes every other one of these, and sees mostly class 1.
    labels = {f"{i:02}": other if i % 2 else first for i in range(12)}
    queue = batch.run(DataSet(Inputs(labels)), Settings(), check_labels)[0]
    assert [(suspect.class_id, suspect.place) for suspect in queue["00"]] == [(2, (90.5, 45.5))]


def test_regions_that_the_model_is_sure_of_or_sees_nothing_in():
    label, model = np.zeros((2, 200, 300))
    label[20:80, 20:80] = label[120:180, 20:80] = 1
    model[20:80, 20:80] = model[20:80, 200:260] = 0.95
    assert sorted(found(label, model)) == [("unlabelled", (230, 50)), ("unsupported", (50, 150))]


def test_one_class_out_of_place_is_no_shift_of_the_whole_label():
    label = np.tile(np.repeat(np.uint8([0, 2]), 20), (200, 5))
    model = label.copy()
    label[60:140, 60:140] = model[60:140, 70:150] = 1
    assert "shifted" not in [kind for kind, _ in found(label, model, focus_class=1)]
    assert found(label, np.roll(label, 6, 1), focus_class=1)[0][0] == "shifted"
