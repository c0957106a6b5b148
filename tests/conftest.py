import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("INSPECTOR_DATA", ROOT.parent / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    if not (DATA / "expected.json").exists():
        pytest.skip("the real data is not here; set INSPECTOR_DATA to its folder")
    return DATA


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """For this process, and for those that tests start."""
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("user")))
    # On macOS and Windows, those variables mean nothing.
    reviews = Path(os.environ["XDG_DATA_HOME"], "segmentation-inspector")
    monkeypatch.setattr("inspector.reviewing.file.user_data_path", lambda *_, **__: reviews)
