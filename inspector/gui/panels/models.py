"""The choice of the model on show, and of the one to compare it with."""

from PySide6.QtWidgets import QWidget

from inspector.gui.widgets.basic import combo, label, row
from inspector.session.session import Session


class ModelPicker(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown = combo([], session.show_model)
        self.shown.setToolTip("The model on show")
        self.against = combo([], session.compare_against)
        self.against.setToolTip("The model that it is compared with. T swaps the two.")
        self.setLayout(
            layout := row((self.shown, 1), label("against", faint=True), (self.against, 1))
        )
        layout.setContentsMargins(6, 6, 6, 0)
        session.data_changed.connect(self._list_models)
        session.request_changed.connect(self._show)

    def _list_models(self) -> None:
        self.setVisible(len(self._session.models) > 1)
        for box in (self.shown, self.against):
            box.clear()
            box.addItems(self._session.models)

    def _show(self) -> None:
        self.shown.setCurrentIndex(self._session.view.model)
        self.against.setCurrentIndex(self._session.view.against)
