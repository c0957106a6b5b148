"""Where the corrected labels go, and how many."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFileDialog, QLineEdit, QWidget

from inspector.core.words import plural
from inspector.gui.widgets.basic import button, column, label, row
from inspector.reviewing.labels import Labels


class SaveLabelsDialog(QDialog):
    def __init__(self, parent: QWidget, labels: Labels, corrected: int, as_masks: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save corrected labels")
        root = labels.root or Path.cwd() / "labels"
        self.path = QLineEdit(str(root.with_name(f"{root.stem}-corrected")))
        self.whole_set = QCheckBox("Write the others too, so that the folder is a whole data set")
        self.whole_set.setChecked(True)
        form = (
            "They are polygons or run lengths, and are saved as masks."
            if as_masks
            else "Each file keeps its values and format, except that a JPEG becomes a clean mask."
        )
        self.text = label(
            f"Corrected: {corrected:,} of {plural(len(labels.entries), 'label')}. {form} "
            "The originals stay as they are.",
            wrap=True,
        )
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        save = buttons.button(kinds.Save)
        self.path.textChanged.connect(lambda text: save.setEnabled(bool(text.strip())))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        where = row(label("Folder"), (self.path, 1), button("Choose…", self._choose))
        self.setLayout(column(self.text, where, self.whole_set, buttons, margin=14, spacing=10))
        self.setMinimumWidth(560)

    def _choose(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, dir=str(self.folder.parent)):
            self.path.setText(folder)

    @property
    def folder(self) -> Path:
        return Path(self.path.text().strip()).expanduser().absolute()
