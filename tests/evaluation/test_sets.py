import math

import numpy as np
import pytest
from distributed import Client

import inspector
from inspector.evaluation.sweep import best
from inspector.files.reader import Reader
from inspector.scores.connectivity import tally
from tests.scenes import roads, write_set

TRUTHS, SOFTS = ({str(i): roads(i)[side] for i in range(5)} for side in (0, 1))
NOTHING = np.zeros_like(TRUTHS["0"])


def test_pixels_and_connectivity_are_pooled_and_the_rest_averaged_where_defined():
    truth, prediction = (
        TRUTHS | {"bare": NOTHING, "missed": TRUTHS["0"]},
        SOFTS | {"bare": NOTHING, "missed": NOTHING},
    )
    result = inspector.evaluate(truth=truth, prediction=prediction)
    rows = {row.name: row for row in result.samples}
    tp, fp, fn = (sum(row[name] for row in result.samples) for name in ("tp", "fp", "fn"))
    assert result.iou == tp / (tp + fp + fn)
    tallies = [row.tallies[tally] for row in result.samples]
    assert result.connected_share == sum(t.connected for t in tallies) / sum(
        t.segments for t in tallies
    )
    assert math.isnan(rows["bare"].apls)
    assert rows["missed"].apls == 0
    assert result.apls == pytest.approx(sum(rows[name].apls for name in TRUTHS) / 6)
    assert result.counts["apls"] == 6
    assert result.counts["iou"] == 7
    assert result.total == 7


def test_every_point_of_a_sweep_is_the_score_at_that_threshold():
    sweep = inspector.sweep(truth=TRUTHS, prediction=SOFTS, thresholds=[0.2, 0.5, 0.8])
    for threshold, point in sweep.points.items():
        assert point == inspector.evaluate(truth=TRUTHS, prediction=SOFTS, threshold=threshold)
    assert sweep.best["iou"][1] == max(point.iou for point in sweep.points.values())
    assert not {"recall", "wfpr", "completeness"} & sweep.best.keys()
    assert best(sweep.points, "recall")[0] == 0.2
    assert best(sweep.points, "wfpr")[0] == 0.8


def test_a_sweep_of_hard_labels_is_refused():
    with pytest.raises(inspector.InputError, match="has no probabilities"):
        inspector.sweep(truth=TRUTHS, prediction=TRUTHS, thresholds=[0.5])


def test_a_second_model_has_its_own_threshold_and_a_paired_interval():
    result = inspector.evaluate(
        truth=TRUTHS, prediction=SOFTS, compare=SOFTS, compare_threshold=0.3
    )
    second = inspector.evaluate(truth=TRUTHS, prediction=SOFTS, threshold=0.3)
    assert result.compared == second
    draws = np.random.default_rng(0).multinomial(5, [0.2] * 5, 1000)
    tp, rest = (
        [draws @ [f(row) for row in r.samples] for r in (result, second)]
        for f in (lambda r: r.tp, lambda r: r.fp + r.fn)
    )
    change = tp[1] / (tp[1] + rest[1]) - tp[0] / (tp[0] + rest[0])
    assert result.comparisons["compare"].intervals["iou"] == pytest.approx(
        np.percentile(change, (2.5, 97.5))
    )
    same = inspector.evaluate(truth=TRUTHS, prediction=SOFTS, compare=SOFTS)
    assert set(same.comparisons["compare"].intervals.values()) == {(0, 0)}


def test_dask_spreads_the_job(tmp_path):
    write_set(tmp_path, "abcd")
    with Client(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as client:
        result = inspector.evaluate(tmp_path, executor=client.get_executor())
    assert len(result.samples) == 4
    assert result == inspector.evaluate(tmp_path)


def test_an_unknown_class_score_or_option_is_refused():
    with pytest.raises(inspector.InputError, match="no class 7"):
        inspector.evaluate(truth=TRUTHS, prediction=SOFTS, focus_class=7)
    with pytest.raises(inspector.InputError, match="no score 'alps'"):
        inspector.evaluate(truth=TRUTHS, prediction=SOFTS, scores="alps")
    with pytest.raises(TypeError, match="treshold"):
        inspector.evaluate(truth=TRUTHS, prediction=SOFTS, treshold=0.4)


def test_of_equally_good_thresholds_the_best_is_the_nearest_to_a_half():
    truth, soft = np.array([[0, 1, 1]]), np.array([[0.05, 0.75, 0.8]])
    assert inspector.sweep(truth=truth, prediction=soft, step=0.1, scores="iou").best["iou"] == (
        0.5,
        1,
    )


def test_a_lone_sample_is_read_once(monkeypatch):
    names = []
    read = Reader.read
    monkeypatch.setattr(Reader, "read", lambda *given: names.append(given[1].name) or read(*given))
    assert inspector.evaluate(truth=TRUTHS["0"], prediction=SOFTS["0"]).subject == "lines"
    assert len(names) == 1
