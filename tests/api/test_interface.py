"""The API explains itself, refuses what it would ignore, and leaves its host alone."""

import doctest
import inspect
import os
import subprocess
import sys
import typing
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import inspector
from inspector.api import keywords
from inspector.api.declaring import DECLARATIONS
from inspector.core.options import as_flags, as_titles, options_of
from tests.conftest import ROOT
from tests.scenes import roads, write_set

FUNCTIONS = ("evaluate", "sweep", "failures", "render", "view")
PAIR = dict(zip(("truth", "prediction"), roads(0), strict=True))


def test_every_declared_option_is_a_typed_keyword_with_the_same_choices():
    declared = {name: option for own in DECLARATIONS for name, option in options_of(own).items()}
    hints = typing.get_type_hints(keywords.RenderKeywords)
    assert hints.keys() == declared.keys()
    for name, hint in hints.items():
        literals = [
            part for part in typing.get_args(hint) if typing.get_origin(part) is typing.Literal
        ]
        if literals and declared[name].choices:
            assert typing.get_args(literals[0]) == declared[name].choices, name


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_names_every_keyword(name):
    function = getattr(inspector, name)
    assert name in dir(inspector)
    parameters = inspect.signature(function).parameters
    assert {"truth", "models", "radius"} <= parameters.keys()
    for parameter in parameters:
        assert f"\n{parameter} : " in function.__doc__, parameter


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_examples_in_the_docstrings_hold(name, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    names = {"np": np, "inspector": inspector}
    example = doctest.DocTestParser().get_doctest(
        getattr(inspector, name).__doc__, names, name, "", 0
    )
    failed, tried = doctest.DocTestRunner().run(example)
    assert failed == 0 < tried


def test_the_result_types_are_exported():
    result = inspector.evaluate(**PAIR, compare=PAIR["truth"])
    assert isinstance(result, inspector.Result)
    assert isinstance(result.compared, inspector.Summary)
    assert isinstance(result.samples[0], inspector.SampleResult)
    assert isinstance(result.comparisons["compare"], inspector.Comparison)
    assert isinstance(inspector.sweep(**PAIR, step=0.5).points[0.5], inspector.Summary)
    assert (ROOT / "inspector/py.typed").exists()


@pytest.mark.parametrize(
    ("function", "options", "error", "message"),
    [
        ("evaluate", {"sample": "b"}, TypeError, "no option 'sample'"),
        ("evaluate", {"treshold": 0.4}, TypeError, "did you mean 'threshold'"),
        ("sweep", {"threshold": 0.4}, TypeError, "did you mean 'thresholds'"),
        ("view", {"panels": True}, TypeError, "no option 'panels'"),
        ("failures", {"kind": "region"}, ValueError, "`kind` must be one of"),
        ("evaluate", {"resize": "no"}, ValueError, "`resize` must be True or False"),
        ("evaluate", {"radius": True}, ValueError, "`radius` must be a whole number"),
        ("evaluate", {"executor": 4}, ValueError, "`executor` must be"),
        ("evaluate", {"compare_threshold": 0.3}, ValueError, "needs a further model"),
        ("evaluate", {"model_thresholds": {"x": 0.3}}, ValueError, "no model 'x'"),
        ("sweep", {"thresholds": []}, ValueError, "`thresholds` is empty"),
        ("view", {"sample": "b"}, ValueError, "no sample 'b'"),
        ("view", {"show": "b"}, ValueError, "no model 'b'"),
        ("render", {"output": "a.png", "by": "iou"}, ValueError, "how many with `worst`"),
    ],
)
def test_an_option_that_would_do_nothing_raises(function, options, error, message):
    with pytest.raises(error, match=message) as raised:
        getattr(inspector, function)(**PAIR, **options)
    assert "--" not in str(raised.value)


def test_a_message_names_keywords_flags_or_titles():
    message = 'Give `truth_kind="mask"`, `origin=(0, 0)`, `resize=True` or `models`; run `a b`.'
    assert (
        as_flags(message) == "Give --truth-kind mask, --origin 0 0, --resize or --model; run `a b`."
    )
    assert as_titles(message).startswith("Give “Truth kind: mask”, “Origin: 0 0”, “Resize” or")


def test_workers_started_in_another_folder_score_the_callers(tmp_path, monkeypatch):
    for name, seed in (("old", 0), ("new", 5)):
        write_set(tmp_path / name / "set", "ab", seed)
    monkeypatch.chdir(tmp_path / "old")
    with ProcessPoolExecutor(1, get_context("spawn")) as workers:
        assert workers.submit(os.getcwd).result().endswith("old")
        monkeypatch.chdir(tmp_path / "new")
        found = inspector.evaluate("set", scores="iou", executor=workers)
    assert found == inspector.evaluate(tmp_path / "new/set", scores="iou")


HOST = """
import csv, gc, os, sys, warnings
import cv2, numba, rasterio.env, skimage.morphology, pyqtgraph
def state():
    return (gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval(), sys.excepthook,
            list(warnings.filters), rasterio.env.get_gdal_config("GDAL_CACHEMAX"),
            csv.field_size_limit(), cv2.getNumThreads(), dict(os.environ))
numba.njit(lambda: 0)()
before = state()
import inspector
from PySide6.QtWidgets import QApplication
with warnings.catch_warnings(record=True) as caught:
    inspector.evaluate(sys.argv[1], classes=sys.argv[1] + "/names.csv")
inspector.render(sys.argv[1], sample="a", output=sys.argv[1] + "/a.png")
window = inspector.view(sys.argv[1], block=False)
window.wait()
unchanged = [a == b for a, b in zip(before, state())]
print(QApplication.palette().highlight().color().name(), caught, unchanged)
"""


def test_the_host_is_left_as_it_was_and_a_window_after_a_figure_has_its_theme(tmp_path):
    (write_set(tmp_path, "ab") / "names.csv").write_text("id,name\n0,soil\n1,road")
    environment = {name: value for name, value in os.environ.items() if name != "GDAL_CACHEMAX"}
    out = subprocess.check_output(
        [sys.executable, "-c", HOST, tmp_path], text=True, env=environment
    )
    assert out.strip() == f"#7c6fe0 [] {[True] * 9}"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_window_after_a_figure_with_no_display_is_an_error(tmp_path):
    script = "import inspector; inspector.render(worst=1, output='a.png'); inspector.view()"
    environment = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "QT_QPA_PLATFORM")}
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=environment | {"WAYLAND_DISPLAY": "gone"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "There is no display" in done.stderr
    assert len(list(tmp_path.glob("a-1-*.png"))) == 1
