import subprocess
import sys

import numpy as np

import inspector
from inspector.core.settings import Settings
from inspector.scores.layers import errors_layer
from inspector.session.state import Workspace
from inspector.session.thumbnails import Thumbnail
from tests.scenes import two_towns, write_set

TRUTH, SOFT = two_towns()


def scores(session):
    return session.request.result(session.opened.encoding)


def dab(session, point):
    session.tools.tool = "brush"
    session.tools.press(point)
    session.tools.lift()


def test_it_needs_no_qt():
    script = "import sys, inspector.session.session; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_a_job_starts_again_only_when_its_own_inputs_change(start, tmp_path):
    session = start(write_set(tmp_path, "ab"))
    for job in (session.curves, session.failures, session.queue):
        job.want(True)
    session.run()

    def restarted(change):
        change()
        names = {name for name, worker in session.workers.items() if worker.busy}
        session.run()
        return names

    assert restarted(lambda: session.switch_layer("apls", True)) == set()
    assert restarted(lambda: session.set(threshold=0.3)) == {"set", "failures"}
    assert restarted(lambda: session.set(radius=3)) == {"set", "failures", "curves"}
    assert restarted(lambda: dab(session, (9, 9))) == {"failures", "curves"}
    everything = {"set", "failures", "curves", "labels"}
    assert restarted(lambda: session.set(focus_class=0)) == everything
    assert session.set_scores.summary == inspector.evaluate(
        tmp_path, threshold=0.3, radius=3, focus_class=0
    )


def test_what_if_edits_belong_to_the_model_that_was_on_show(start):
    session = start(truth=TRUTH, models={"a": SOFT, "b": SOFT, "c": SOFT}, show="c")
    before = scores(session)
    dab(session, (260, 120))
    session.show_model(1)
    after = scores(session).models
    assert after["a"] == after["b"] == before != after["c"]
    session.undo_edit()
    assert scores(session).models["c"] == before


def test_picking_the_other_model_of_the_pair_swaps_them(start):
    session = start(truth=TRUTH, models=dict.fromkeys("abc", SOFT))
    pairs = []
    for pick, model in (
        (session.show_model, 2),
        (session.show_model, 1),
        (session.compare_against, 1),
    ):
        pick(model)
        pairs.append((session.view.model, session.view.against))
    assert pairs == [(2, 1), (1, 2), (2, 1)]
    session.set_threshold(2, 0.2)
    session.set_threshold(0, 0.7)
    assert [session.request.threshold_of(model) for model in range(3)] == [0.7, 0.7, 0.2]


def test_corrections_count_only_in_a_review(start):
    session = start(truth=TRUTH, prediction=np.uint8(TRUTH))
    session.set_workspace(Workspace.REVIEW)
    dab(session, (60, 60))
    assert scores(session).fn == 80
    assert session.view.edits == ()
    session.set_workspace(Workspace.INSPECT)
    assert scores(session).fn == 0


def test_a_rewritten_file_changes_its_card_and_its_row_alike(start, tmp_path):
    session = start(write_set(tmp_path, "ab"))
    session.watch.check()
    assert not any(worker.busy for worker in session.workers.values())
    (tmp_path / "prediction/a.png").write_bytes((tmp_path / "prediction/b.png").read_bytes())
    session.watch.check()
    session.run()
    shown = session.request.result(session.opened.encoding).iou
    assert shown == session.set_scores.summary.samples[0].iou < 0.3


def test_a_mend_that_waits_for_the_list_is_not_done_on_another_sample(start, tmp_path):
    session = start(write_set(tmp_path, "ab"))
    session.failures.mend_at((50, 50))
    session.navigator.go_to("b")
    session.workers["loading"].run()
    session.run()
    assert session.failures.found
    assert not session.view.edits


def test_thumbnails_are_of_their_own_settings(start, tmp_path):
    session = start(write_set(tmp_path, "ab"))
    arguments = session.models[0], "regions", None
    wanted = [
        Thumbnail("a", None, 64, errors_layer, arguments, Settings(threshold=threshold))
        for threshold in (0.5, 0.1, 0.9)
    ]
    for thumbnail in wanted:
        session.thumbnails.get(thumbnail)
    session.run()
    low, high = map(session.thumbnails.get, wanted[1:])
    assert (low != high).any()


def test_the_curves_are_redone_for_another_model(start):
    truth = np.zeros((40, 60), bool)
    truth[10:30, 10:40] = True
    session = start(truth=truth, models={"sure": truth * 0.9, "timid": truth * 0.3})
    session.curves.want(True)
    session.run()
    assert session.curves.points[0.6]["iou"] == 1
    session.show_model(1)
    session.run()
    assert session.curves.points[0.6]["iou"] == 0
