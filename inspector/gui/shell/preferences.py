"""What the window remembers between launches."""

from PySide6.QtCore import QObject, QSettings


class Preferences(QSettings):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(
            QSettings.Format.IniFormat,
            QSettings.Scope.UserScope,
            "segmentation-inspector",
            "window",
            parent,
        )

    def get(self, key: str, default: str = "") -> str:
        try:
            return str(self.value(key, default))
        except Exception:  # PySide unpickles some values, so a damaged one can raise anything.
            return default

    def set(self, key: str, value: str) -> None:
        self.setValue(key, value)
        self.sync()
