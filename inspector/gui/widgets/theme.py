"""Light and dark."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "dark", "light")
ACCENT = QColor("#7c6fe0")
# A grey that shows on both.
AXIS = QColor("#868d99")

# Window, base, button, text, faint text, lines.
_SHADES = {
    "dark": ("#1d2025", "#262a31", "#333842", "#e9ebef", "#9aa1ad", "#3a404b"),
    "light": ("#eef0f3", "#ffffff", "#fafbfc", "#1c2027", "#656d7a", "#cfd4dc"),
}


def apply_theme(theme: str) -> None:
    if theme not in _SHADES:
        theme = (
            "light" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Light else "dark"
        )
    window, base, button, text, faint, lines = map(QColor, _SHADES[theme])
    palette = QPalette(button, window)
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), base),
        ((role.AlternateBase,), window),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), text),
        ((role.PlaceholderText,), faint),
        ((role.Mid, role.Dark), lines),
        ((role.Highlight, role.Accent, role.Link), ACCENT),
        ((role.HighlightedText,), QColor("white")),
    ):
        for each in roles:
            palette.setColor(each, colour)
    faint.setAlpha(150)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faint)
    QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    # pyqtgraph keeps the colour that a plot was made under.
    for widget in QApplication.allWidgets():
        if isinstance(widget, pg.PlotWidget):
            widget.setBackground(window)
    # Fusion outlines a box with a darker shade of the window, which a dark theme swallows.
    palette.setColor(role.Window, palette.color(role.PlaceholderText).lighter(130))
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]


def quiet_plot(height: int) -> pg.PlotWidget:
    """A small plot that neither pans nor zooms."""
    plot = pg.PlotWidget(background=None, enableMenu=False)
    # pyqtgraph makes these with no parent, which would leave them to the garbage collector.
    item = plot.getPlotItem()
    item.ctrlMenu.setParent(plot, item.ctrlMenu.windowFlags())
    item.stateGroup.setParent(plot)
    plot.setFixedHeight(height)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.setAcceptDrops(False)
    plot.setAntialiasing(True)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.85)
    for side in ("left", "bottom"):
        axis = plot.getAxis(side)
        axis.setPen(AXIS)
        axis.setTextPen(AXIS)
        axis.setStyle(tickFont=font, maxTickLevel=0, hideOverlappingLabels=False)
        axis.enableAutoSIPrefix(False)
    return plot
