"""Colours and icons. The ground is a neutral grey, so that it does not tint the face."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from faceau_gui.ui.glyphs import glyph_icon

Role = QPalette.ColorRole

PLAYHEAD = QColor("#e5484d")
WARNING = QColor("#d97706")
VIDEO_GROUND = QColor("#26272a")

#                      light      dark
_PALETTE = {
    Role.Window: ("#eeeff1", "#2c2d31"),
    Role.WindowText: ("#1d1e21", "#e6e7ea"),
    Role.Base: ("#fcfcfd", "#1e1f22"),
    Role.AlternateBase: ("#f3f4f6", "#242529"),
    Role.Text: ("#1d1e21", "#e6e7ea"),
    Role.PlaceholderText: ("#666a73", "#9a9ea7"),
    Role.Button: ("#f4f5f7", "#38393e"),
    Role.ButtonText: ("#1d1e21", "#e6e7ea"),
    Role.Mid: ("#c6c9cf", "#4a4c53"),
    Role.Highlight: ("#2f6fdb", "#3f7de0"),
    Role.HighlightedText: ("#ffffff", "#ffffff"),
    Role.Link: ("#2f6fdb", "#7fb0ff"),
    Role.ToolTipBase: ("#fcfcfd", "#38393e"),
    Role.ToolTipText: ("#1d1e21", "#e6e7ea"),
}
# Chosen so that AUs which sit in neighbouring lanes, or often occur together, differ clearly.
_HUES = {
    **{1: 212, 2: 172, 4: 275, 5: 48, 6: 335, 7: 110, 9: 195, 10: 300, 12: 28},
    **{14: 225, 15: 145, 17: 255, 20: 70, 23: 350, 24: 100, 25: 186, 26: 315, 43: 240, 45: 85},
}


def apply_theme(dark: bool | None) -> None:
    """None follows the system."""
    if dark is None:
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    palette = QPalette(QColor(_PALETTE[Role.Button][dark]), QColor(_PALETTE[Role.Window][dark]))
    for role, shades in _PALETTE.items():
        palette.setColor(role, QColor(shades[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, faded(palette.color(role), 0.4))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    colour.cache_clear()
    au_colour.cache_clear()
    QApplication.setPalette(palette)
    if dark:  # Fusion derives a tick box's outline from the window's colour, which would hide it
        palette.setColor(Role.Window, palette.color(Role.PlaceholderText))
        for kind in ("QCheckBox", "QTreeWidget"):
            QApplication.setPalette(palette, kind)  # type: ignore[arg-type]  # the stub says bytes


@cache
def colour(role: QPalette.ColorRole) -> QColor:
    """Shared, like `au_colour`, so never change it."""
    return QApplication.palette().color(role)


def is_dark() -> bool:
    return colour(Role.Window).lightness() < 128


def faded(base: QColor, opacity: float) -> QColor:
    return QColor(base.red(), base.green(), base.blue(), round(255 * opacity))


@cache
def au_colour(au: int) -> QColor:
    """The same in every project. Golden-angle steps keep the rarer codes' hues apart."""
    hue = _HUES.get(au, au * 137.508 % 360)
    # Yellows and greens look lighter than blues of the same value.
    value = (0.86 if is_dark() else 0.80) - (0.14 if 45 < hue < 190 else 0)
    return QColor.fromHsvF(hue / 360, 0.55 if is_dark() else 0.70, value)


def icon(name: str) -> QIcon:
    text = colour(Role.ButtonText)
    return glyph_icon(name, text, faded(text, 0.3))
