import shlex

import numpy as np
import pytest

from inspector.cli.arguments import parse
from inspector.core.layers import Choice
from inspector.core.settings import Settings
from inspector.core.view import View
from inspector.export.command_line import view_command
from inspector.files.dataset import DataSet
from inspector.files.inputs import Inputs
from inspector.session.startup import resolve
from tests.files.helpers import save


@pytest.mark.parametrize("further", ["compare", "models"])
def test_a_copied_command_gives_the_same_view_whatever_the_names_hold(tmp_path, further):
    folders = [tmp_path / name for name in ("it's $(a) b", "路 `x`;", "lr=0.1", "-b")]
    for folder in folders:
        for sample in ("-1; rm", "2"):
            save(folder / f"{sample}.png", np.zeros((4, 4), np.uint8))
    others = folders[2:] if further == "compare" else {"a b": folders[2], "-c": folders[3]}
    inputs = Inputs(*folders[:2], **{further: others}, origin=(-5, 2), ignore=[-1, 7], resize=True)
    data = DataSet(inputs)
    view = View(
        "-1; rm",
        (-3.5, 2, 40, 50),
        ("apls", "pixels"),
        {"apls": Choice(1, ((1.0, 2.0),))},
        Settings(
            threshold=0.31,
            model_thresholds={data.models[2]: 0.2},
            protocol="sat2graph",
            snap=4,
            pixel_size=(0.2, 0.3),
            mean_over="1,road",
        ),
        caption='say "hi"\n&',
        layout="side by side",
        model=2,
        against=1,
    )
    _, options = parse(shlex.split(view_command(inputs, data.models, view, windows=False))[1:])
    del options["verbose"]
    again = resolve(options.pop("source"), options)
    assert again.view(again.data_set()) == view
    assert vars(again.inputs) == vars(inputs)
    assert "it''s $(a) b'" in view_command(inputs, data.models, view, windows=True)
