"""What goes wrong around a command costs no result, and gives no traceback."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

import inspector
from inspector.cli import main
from inspector.evaluation import summary
from inspector.files.writing import write_text
from tests.conftest import ROOT
from tests.scenes import command, write_set

ONE_KERNEL = """
import numpy as np
from inspector.geometry.raster.bitmap import Bitmap
from inspector.geometry.raster.counting import weigh
print(weigh(Bitmap.where(np.eye(3)), np.ones((3, 3), np.uint16)))
"""


def start(*arguments, **more):
    return subprocess.Popen([sys.executable, ROOT / "main.py", *arguments], text=True, **more)


def test_a_damaged_cache_of_kernels_is_done_without(tmp_path):
    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        words = [sys.executable, "-c", ONE_KERNEL]
        return subprocess.check_output(words, env=environment, cwd=ROOT, text=True)

    assert run() == "3\n"
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"junk")
    assert run() == "3\n"
    assert index.read_bytes() != b"junk"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_or_closed_output(tmp_path):
    folder = write_set(tmp_path, "ab")
    (folder / "prediction/b.png").unlink()
    words = "score", folder, "--scores", "iou"
    with Path("/dev/full").open("w") as full, start(*words, stdout=full, stderr=-1) as process:
        assert "cannot be printed" in process.stderr.read()
    assert process.returncode == 2
    with start(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read().startswith("inspector: not scored")
    assert process.returncode == 1


def test_workers_end_with_a_killed_command(tmp_path):
    folder = write_set(tmp_path, [str(i) for i in range(64)])
    with start("sweep", folder, "--jobs", "2", "--step", "0.002") as process:
        while len(workers := psutil.Process(process.pid).children()) < 2:
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    deadline = time.monotonic() + 20
    while any(
        worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers
    ):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_finished_scores_are_printed_though_the_failures_are_interrupted(
    tmp_path, monkeypatch, capsys
):
    def interrupt(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr("inspector.api.functions.failures", interrupt)
    assert (
        main(["score", str(write_set(tmp_path, "a")), "--failures", str(tmp_path / "f.csv")]) == 130
    )
    assert "apls" in capsys.readouterr().out


def test_a_bug_on_one_sample_leaves_the_others(tmp_path, monkeypatch):
    measure = summary.measure
    monkeypatch.setattr(
        summary,
        "measure",
        lambda case, names: 1 / 0 if case.sample.name == "b" else measure(case, names),
    )
    with pytest.warns(inspector.NotScoredWarning, match="Sample b met a bug"):
        result = inspector.evaluate(write_set(tmp_path, "abc"))
    assert [row.name for row in result.samples] == ["a", "c"]


def test_a_stale_wayland_display_does_not_stop_a_figure(tmp_path):
    stale = os.environ | {
        "WAYLAND_DISPLAY": "gone",
        "XDG_RUNTIME_DIR": str(tmp_path),
        "DISPLAY": "",
    }
    stale.pop("QT_QPA_PLATFORM", None)
    assert (
        command(
            "render", write_set(tmp_path, "a"), "--output", tmp_path / "f.png", env=stale
        ).returncode
        == 0
    )


KILLED_WHILE_WRITING = """
import os, sys
from pathlib import Path
from inspector.files import scratch, writing
with scratch.scratch_folder():
    os.fsync = lambda _: os._exit(9)
    writing.write_text(Path(sys.argv[1]), "new")
"""


@pytest.mark.skipif(os.name != "posix", reason="ended processes are told by a signal")
def test_scratch_files_do_not_pile_up_after_kills(tmp_path):
    target = tmp_path / "scores.csv"
    target.write_text("old")
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    for _ in range(3):
        words = [sys.executable, "-c", KILLED_WHILE_WRITING, target]
        assert subprocess.run(words, env=environment, cwd=ROOT).returncode == 9
    assert target.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3
    write_text(target, "new")
    assert list(tmp_path.iterdir()) == [target]


def test_a_kernel_that_two_threads_first_call_at_once_is_not_compiled_anew(tmp_path):
    program = """
import sys, threading, time
import numpy as np
from inspector.geometry import jit
from inspector.geometry.raster.bitmap import Bitmap
make_cache = jit._fault_tolerant_cache
jit._fault_tolerant_cache = lambda function: time.sleep(0.3) or make_cache(function)
import numba
dilate = lambda: Bitmap.where(np.eye(3)).dilated(1)
first = threading.Thread(target=dilate)
first.start()
time.sleep(0.1)
dilate()
first.join()
print("numba.np.linalg" in sys.modules)
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    words = [sys.executable, "-c", program]
    has_compiled = [subprocess.check_output(words, env=environment, cwd=ROOT) for _ in range(2)]
    assert [output.strip() for output in has_compiled] == [b"True", b"False"]


def test_work_that_is_given_up_before_its_workers_are_killed_prints_nothing():
    program = """
import multiprocessing, time
from inspector.cli.workers import workers
with workers(2, 1000) as pool:
    futures = [pool.submit(time.sleep, 5) for _ in range(20)]
    time.sleep(0.3)
    for future in futures:
        future.cancel()
    for process in multiprocessing.active_children():
        process.kill()
    time.sleep(0.3)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert done.returncode == 0
    assert done.stderr == b""


def test_ctrl_c_that_leaves_a_lock_in_disorder_is_still_an_interruption(capsys, monkeypatch):
    def interrupted(**_):
        try:
            raise KeyboardInterrupt
        finally:
            threading.Lock().release()

    monkeypatch.setattr("inspector.evaluate", interrupted)
    assert main(["score", "anything"]) == 130
    assert capsys.readouterr() == ("", "")
