"""The project as a whole: its import rules, its kernels' bounds, and how it installs."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.conftest import ROOT

OPEN_THE_DEMO = """
import inspector
window = inspector.view(block=False)
print(inspector.__file__, window.scores.iou > 0.9 > 0.7 > window.scores.apls)
window.close()
"""


def copy_of_the_project(folder):
    for name in ("inspector", "resources"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.parametrize(
    ("package", "line", "contract"),
    [
        ("core", "import inspector.files.formats.text", "Imports go only down"),
        ("session", "import PySide6", "Only the window and the painting import Qt"),
        ("gui/widgets", "import inspector.gui.panels.cards", "Within the window"),
        ("files/formats", "import inspector.files.reader", "Within the files"),
        ("scores/steps", "import inspector.scores.pixels", "Steps use no score"),
        ("geometry/raster", "import inspector.geometry.network.tracing", "No import cycles"),
    ],
)
def test_the_import_rules_can_fail(tmp_path, package, line, contract):
    (copy_of_the_project(tmp_path) / "inspector" / package / "wrong.py").write_text(line)
    script = "from importlinter.cli import lint_imports_command; lint_imports_command()"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 1
    assert f"{contract} BROKEN" in done.stdout


def test_the_kernels_pass_with_bounds_checks(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    words = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-n0",
        "-p",
        "no:cacheprovider",
        "tests/geometry",
        "tests/scores",
    ]
    done = subprocess.run(words, cwd=ROOT, env=checked, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_demo_opens_from_a_wheel_with_nowhere_to_cache(tmp_path):
    (source := tmp_path / "source").mkdir()
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"],
        cwd=copy_of_the_project(source),
        check=True,
    )
    with zipfile.ZipFile(next((source / "dist").iterdir())) as wheel:
        assert (
            sum(entry.file_size for entry in wheel.infolist() if "_resources" in entry.filename)
            < 5e6
        )
        wheel.extractall(site := tmp_path / "site")
    # A file in the place of each cache folder stops even root from writing there.
    for blocked in (
        *(package.parent / "__pycache__" for package in site.rglob("__init__.py")),
        tmp_path / "cache",
    ):
        blocked.touch()
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    out = subprocess.check_output(
        [sys.executable, "-c", OPEN_THE_DEMO], cwd=tmp_path, env=environment, text=True
    )
    assert out.split() == [str(site / "inspector/__init__.py"), "True"]
