"""Published numbers, on other people's files. Skipped where those are not at hand."""

import csv
import json

import numpy as np
import pytest

import inspector
from inspector.files.formats.graphs import read_graph
from inspector.files.formats.registry import samples_in
from inspector.geometry.raster.lines import bands
from tests.conftest import DATA
from tests.scenes import network

EXPECTED = (
    json.loads((DATA / "expected.json").read_text()) if (DATA / "expected.json").exists() else {}
)
CASES = [
    pytest.param(case, id=f"{group}-{i}")
    for group in (
        "pairs",
        "data_sets",
        "graph_files",
        "sat2graph_pairs",
        "annotation_files",
        "apls_loss",
        "more_scores",
    )
    for i, case in enumerate(EXPECTED.get(group, []))
]
MARGINS = {
    "exact": 1e-6,
    "within_0_001": 0.001,
    "within_0_002": 0.002,
    "within_0_005": 0.005,
    "within_0_02": 0.02,
    "within_0_03": 0.03,
}

pytestmark = pytest.mark.filterwarnings("ignore:.*not scored")


def assert_as_expected(scores, case):
    for group, margin in MARGINS.items():
        for name, value in case.get(group, {}).items():
            # JPEG decoders can differ by a grey level.
            is_jpeg = group == "exact" and case["truth"].endswith(".jpg")
            allowed = (3 if isinstance(value, int) else 1e-4) if is_jpeg else margin
            # MONAI, which gave the distances, computes in single precision.
            single = 2**-23 if name.startswith(("hausdorff", "hd95")) else 0
            assert scores[name] == pytest.approx(value, abs=allowed, rel=single), name


@pytest.mark.parametrize("case", CASES)
def test_expected_values(data, case):
    options = {role: case[role] for role in ("truth", "prediction", "image") if role in case}
    options |= case.get("settings", {})
    options |= {k: data / v for k, v in options.items() if isinstance(v, str) and k != "protocol"}
    result = inspector.evaluate(
        scores=[name for group in MARGINS for name in case.get(group, {})], **options
    )
    assert_as_expected(result, case)
    assert len(result.samples) == case.get("samples", result.total)


def test_apls_pairs(data):
    tables = {role: data / f"apls-pairs/{role}.csv" for role in ("truth", "prediction")}
    result = inspector.evaluate(
        **tables, pixel_size=1, scores="apls,apls_truth_to_prediction,apls_prediction_to_truth"
    )
    assert len(result.samples) == 33
    for sample in result.samples:
        assert_as_expected(sample, EXPECTED["apls_pairs"][sample.name])


def test_a_published_confusion_matrix_cell_for_cell(data):
    rows = list(
        csv.reader(
            (data / "voc-leaf-deeplab/miou_out/confusion_matrix.csv").read_text().splitlines()
        )
    )
    published = [[int(cell) for cell in row[1:]] for row in rows[1:] if row]
    assert (
        inspector.evaluate(data / "voc-leaf-deeplab", scores="miou").confusion.matrix.tolist()
        == published
    )


def test_roads_drawn_and_traced_back_keep_their_routes(data):
    table = samples_in(data / "apls-pairs/truth.csv", {}, is_alone=True)
    names = [name for name in table if name.startswith("vegas9")]
    assert len(names) == 7
    for name in names:
        segments = read_graph(table[name]).segments / 0.3 + 20
        mask = bands(segments, 4 / 0.3, (int(segments.max()) + 20,) * 2)
        graph = network(*([(a, b), (c, d)] for a, b, c, d in segments.tolist()))
        assert (
            inspector.evaluate(truth=graph, prediction=mask, pixel_size=0.3, scores="apls").apls
            >= 0.96
        )


def test_the_sweep_finds_drius_best_dice(data):
    test = data / "vessels-drive/data/DRIVE/test"
    sweep = inspector.sweep(
        truth=test / "1st_manual",
        prediction=data / "vessels-drive/results/DRIVE/DRIU",
        valid=test / "mask",
        scores="dice",
    )
    assert np.allclose(sweep.best["dice"], (0.88, 0.821), atol=(0.021, 0.0005))
