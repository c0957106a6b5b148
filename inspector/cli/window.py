"""The command that opens the window. It loads nothing that only the others need."""

import signal
import sys
from typing import Any

import inspector
from inspector.cli import process


def view(**options: Any) -> None:
    process.prepare_for_a_window()
    # Qt's event loop would hold on to a KeyboardInterrupt. All work is already on the disk.
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        window = inspector.view(block=False, ask=True, **options)
        from inspector.gui.shell import app

        sys.excepthook = app.show_crash
        app.once_settled(window, process.freeze_gc)
        app.run_until_closed(window)
    finally:
        signal.signal(signal.SIGINT, usual)
