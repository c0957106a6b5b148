"""Makes the README's pictures from the demo. Run: python docs/make_pictures.py"""

import tempfile
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QSettings

import inspector

HERE = Path(__file__).parent

with tempfile.TemporaryDirectory() as no_preferences:
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, no_preferences)
    window = inspector.view(block=False)
    window.resize(1400, 760)
    while window.summary is None:
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    window.wait()
    window.grab().save(str(HERE / "window.png"))
    window.close()

bridge = {"sample": "1-small-gap", "region": (250, 225, 460, 250)}
inspector.render(**bridge, layers="pixels", output=HERE / "threshold.webp")
inspector.render(
    sample="2-false-link",
    layers="pixels",
    panels=True,
    scale=0.8,
    no_scores=True,
    output=HERE / "panels.png",
)
