"""The options of an exported figure."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from inspector.core.options import options_of
from inspector.export.figure_options import FigureOptions
from inspector.gui.widgets.basic import column, label
from inspector.gui.widgets.editors import add_editors


class FigureDialog(QDialog):
    def __init__(self, parent: QWidget, options: FigureOptions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export figure")
        form = QFormLayout()
        self.editors = add_editors(form, options_of(FigureOptions), FigureOptions())
        for name, editor in self.editors.items():
            editor.set_value(getattr(options, name))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label(
            "PNG, SVG and PDF are of the place and layers in view.\nGIF and WebP sweep a slider.",
            faint=True,
        )
        self.setLayout(column(form, hint, buttons, margin=14, spacing=10))
