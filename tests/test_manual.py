"""The commands and examples in the manual run as they are written."""

import re
import shlex
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import inspector
from inspector.cli import main
from tests.conftest import ROOT
from tests.reviewing.helpers import first_version
from tests.scenes import roads, write_set

TEXT = "\n".join(
    path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
)
COMMANDS = [
    line
    for block in re.findall(r"```sh\n(.*?)```", TEXT, re.DOTALL)
    for line in block.splitlines()
    if line.startswith("inspector ")
]
# The cluster's example has a test of its own, which starts a scheduler.
EXAMPLES = [
    example
    for example in re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL)
    if "dask" not in example
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, qapp):
    """All that the manual names."""
    monkeypatch.chdir(tmp_path)
    for name in ("FOLDER", "my-set", "my-run"):
        folder = write_set(tmp_path / name, "ab")
    shutil.copytree(folder / "truth", "labels")
    for name in ("predictions", "unet", "dlinknet", "images"):
        shutil.copytree(folder / "prediction", name)
    (tmp_path / "tiles").mkdir()
    for role, copies in (
        ("truth", ["t.png", "tiles/a_mask.png"]),
        ("prediction", ["p.png", "tiles/a_pred.png"]),
    ):
        for name in copies:
            shutil.copy(folder / role / "a.png", name)
    Image.open("p.png").save("i.jpg")
    first_version(tmp_path / "theirs.json", [], truth=tmp_path / "my-set/truth")


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command(line, monkeypatch):
    monkeypatch.setattr(
        "inspector.gui.shell.app.run_until_closed", lambda window: (window.wait(), window.close())
    )
    # These tune the process, which other tests share.
    for name in ("prepare_for_a_window", "freeze_gc"):
        monkeypatch.setattr(f"inspector.cli.process.{name}", lambda: None)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # To be put back afterwards.
    assert main(shlex.split(line, comments=True)[1:]) == 0


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example(example):
    mask, probability = roads(0)
    names = {
        "inspector": inspector,
        "mask": mask,
        "probability": probability,
        "photo": np.uint8(probability * 255),
        "loader": [(probability[None], mask[None])],
        "model": lambda images: 10 * images - 5,
    }
    *lines, last = example.strip().splitlines()
    exec("\n".join(lines), names)
    value = eval(last, names)
    if window := names.get("window"):
        value = window.scores.apls
        window.close()
    assert 0 < np.hstack([value] if np.isscalar(value) else value)[0] <= 1
