import numpy as np
import pytest

from inspector.analysis.doubts import doubts
from tests.scenes import case_of, two_towns

TOWNS = two_towns()[0]
SURE = np.where(TOWNS, 0.95, 0)


def changed(rows, columns, value):
    label = TOWNS.copy()
    label[slice(*rows), slice(*columns)] = value
    return label


def found(truth, prediction=None, **options):
    return [
        (doubt.kind, pytest.approx(doubt.place, abs=8))
        for doubt in doubts(case_of(truth, prediction, **options))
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
    [doubt] = [
        d for d in doubts(case_of(np.roll(TOWNS, (-2, 3), (0, 1)), SURE)) if d.kind == "shifted"
    ]
    assert doubt.text == "The whole label sits 3 px right and 2 px above the prediction."


def test_a_second_annotator_can_stand_in_and_the_sliders_move_no_place():
    label = changed((110, 130), (224, 297), False)
    assert found(label, TOWNS) == [("unlabelled", (260, 120))]
    assert doubts(case_of(label, SURE, threshold=0.99, radius=9)) == doubts(case_of(label, SURE))
