"""Random things done to the real window. STRESS_STEPS=5000 makes it the long run."""

import ctypes
import gc
import importlib
import inspect
import os
import pkgutil
import platform
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from shiboken6 import Shiboken

import inspector.gui
from inspector.gui.shell.app import show_crash
from inspector.scores.layers import LAYERS
from inspector.scores.registry import SCORES
from inspector.session.request import Caches
from inspector.session.state import Workspace
from inspector.session.view_results import ViewResults
from tests.gui import hands
from tests.scenes import write_set

STEPS = int(os.environ.get("STRESS_STEPS", 300))
ALONE = [Workspace.INSPECT, Workspace.REVIEW]
KEYS = (
    "1 2 3 4 5 6 7 0 Q F + - G D A , . [ ] E N N Shift+N Shift+M R C B X Ctrl+Z T S W Ctrl+R L M U "
    "P Space Ctrl+D PgDown PgUp Esc F5 Ctrl+0 O I Y K H J Return Ctrl+Shift+Z Ctrl+1 Ctrl+1 "
    "Ctrl+2 8 9 Shift+Q Shift+O Shift+H Shift+P Right Left"
)


def megabytes_in_use():
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        # It keeps freed memory for each thread, which is no leak.
        ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss / 2**20


@pytest.mark.parametrize("model_count", [1, 2, 3])
def test_random_use(view, tmp_path, model_count):
    rng = np.random.default_rng(model_count)
    sets = [write_set(tmp_path / name, "abcd", seed=i * 9) for i, name in enumerate("xy")]
    (sets[1] / "prediction/c.png").write_bytes(b"\x89PNG broken")
    sources = {"a": sets[0] / "prediction", "b": sets[1] / "prediction", "c": sets[0] / "truth"}
    window = view(sets[0], models=dict(list(sources.items())[-model_count:]))

    def pick(options):
        return options[rng.integers(len(options))]

    def somewhere(widget):
        return QPoint(*rng.integers(0, (widget.width(), widget.height())).tolist())

    def key():
        QTest.keySequence(window.parts.grid.canvases[0], QKeySequence(pick(KEYS.split())))

    def slide():
        slider = pick([window.parts.sliders.radius, *window.parts.sliders.thresholds]).slider
        hands.drag(
            slider, hands.on_slider(slider, slider.value() / slider.maximum()), somewhere(slider)
        )

    def mouse():
        surface = hands.surface(window)
        hands.drag(surface, *(somewhere(surface) for _ in range(rng.integers(1, 4))))
        hands.wheel(surface, somewhere(surface), int(rng.integers(-9, 9)))

    def setting():
        name, values = pick(
            [
                ("tolerance", [0, 3]),
                ("threshold", [0, 0.5, 1]),
                ("segment_length", [0, 1, 20]),
                ("pixel_size", [None, 0.3, 4]),
                ("protocol", ["spacenet", "sat2graph", "sat2graph-small"]),
                ("focus_class", [0, 1]),
                ("subject", [None, "lines", "regions"]),
                ("low_threshold", [None, 0.2]),
                ("smallest_piece", [0, 30]),
                ("join_gaps", [0, 15]),
            ]
        )
        window.set(**{name: pick(values)})

    def card():
        window.session.want_score(pick(list(SCORES)), pick([True, False]))
        window.session.switch_layer(pick(LAYERS), pick([True, False]))

    def models():
        count = len(window.session.models)
        pick([window.session.show_model, window.session.compare_against])(
            int(rng.integers(count or 1))
        )

    def model_threshold():
        if names := window.session.models:
            window.set(model_thresholds={pick(names): pick([0.2, 0.5, 0.7])})

    def workspace():
        window.session.set_workspace(pick(list(Workspace) if window.session.models else ALONE))
        hands.pause(int(pick([0, 150])))
        window.grab()

    def load():
        good = {
            "truth": pick(sets) / "truth",
            "prediction": pick([None, *(s / "prediction" for s in sets)]),
            "compare": [sets[0] / "truth", sets[1] / "prediction"][: model_count - 1],
        }
        bad = {"truth": sets[1] / "prediction/c.png"}, {"truth": tmp_path / "nothing"}
        window.opening.open(pick([good, good, *bad]))

    def row():
        parts = window.parts
        table = pick(
            [parts.samples.table, parts.failures.table, parts.review.list, parts.views.table]
        )
        QTest.mouseClick(table.viewport(), hands.LEFT, pos=somewhere(table.viewport()))

    def check():
        window.parts.sliders.play_button.setChecked(False)
        shown = window.scores
        fresh = ViewResults.of(replace(window.session.request, caches=Caches()))
        request = window.session.request
        for model in request.scored_models:
            assert window.session.results.scores(model) == fresh.scores(model)
            if request.prediction_of(model):
                summary = shown.models[request.model_names[model]]
                assert fresh.scores(model).items() <= summary.items()

    memory = []
    for step in range(STEPS):
        pick(
            [key] * 12
            + [card, model_threshold, workspace]
            + [slide, slide, mouse, mouse, mouse, setting, setting, load, row, models, check]
        )()
        hands.pause(int(pick([0, 0, 0, 2, 10, 10, 40] * 6 + [400])))
        if step % (STEPS // 3) == STEPS // 3 - 1:
            check()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            memory.append(megabytes_in_use())
    assert memory[2] < memory[1] + 80
    # The fixture closes the window in the middle of this.
    window.set(radius=30, threshold=0.01)


def test_an_unexpected_error_gets_a_message_to_copy_and_the_window_lives_on(view, capsys):
    window = view()
    show_crash(KeyError, KeyError("<b>boom"), None)
    box = next(child for child in window.children() if child.objectName() == "crash")
    assert "KeyError: '<b>boom'" in box.detailedText()
    assert "boom" in capsys.readouterr().err
    window.set(threshold=0.3)
    assert window.scores.apls > 0.9


def test_the_overview_shows_a_model_with_its_own_threshold(view, tmp_path):
    folder = write_set(tmp_path, "ab")
    models = {"a": folder / "prediction", "b": folder / "prediction"}
    window = view(folder, models=models, model_thresholds={"b": 0.4})
    hands.press(window, "Ctrl+2")
    grid = window.parts.overview.grid
    hands.until(lambda: grid.rows.items and grid.card_of(grid.rows.items[0]).picture is not None)


def test_an_error_while_painting_is_reported_and_the_process_lives(view, tmp_path, monkeypatch):
    window = view(write_set(tmp_path, "ab"))
    hands.press(window, "Ctrl+2")
    grid = window.parts.overview.grid
    hands.until(lambda: grid.rows.items)
    errors = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "excepthook", lambda kind, *_: errors.append(kind))
        patch.setattr(grid, "card_of", lambda item: hash({}))
        window.grab()
    assert set(errors) == {TypeError}


def test_every_method_that_qt_calls_is_guarded():
    """Qt's methods are in camel case, but for a few of one word."""
    unguarded = []
    for found in pkgutil.walk_packages(inspector.gui.__path__, "inspector.gui."):
        for _, kind in inspect.getmembers(importlib.import_module(found.name), inspect.isclass):
            if kind.__module__ != found.name or not issubclass(kind, Shiboken.Object):
                continue
            for name, method in inspect.getmembers(kind, inspect.isfunction):
                is_qts = name != name.lower() or name in ("paint", "data", "done", "event", "flags")
                is_override = name in vars(kind) and hasattr(kind.__base__, name)
                if is_qts and is_override and not hasattr(method, "__wrapped__"):
                    unguarded.append(f"{kind.__name__}.{name}")
    assert unguarded == []
