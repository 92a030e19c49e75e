"""Icons from QtAwesome's Material Design font.

The package is not imported: that loads all of Qt's classes and 12 fonts, for a fifth of a second.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

_STEM = "materialdesignicons6-webfont"
_SIZES = (16, 24, 32, 64)  # a button at the usual screen scales, and the window's own


def glyph_icon(name: str, normal: QColor, disabled: QColor) -> QIcon:
    (family, characters), icon = _font(), QIcon()
    font = QFont(family)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    for size in _SIZES:
        font.setPixelSize(size)
        for mode, ink in ((QIcon.Mode.Normal, normal), (QIcon.Mode.Disabled, disabled)):
            picture = QPixmap(size, size)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                painter.setFont(font)
                painter.setPen(ink)
                character = chr(int(characters[name], 16))
                painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, character)
            icon.addPixmap(picture, mode)
    return icon


@cache
def _font() -> tuple[str, dict[str, str]]:
    package = find_spec("qtawesome")
    assert package and package.origin
    folder = Path(package.origin).with_name("fonts")
    (file,), (names,) = folder.glob(f"{_STEM}*.ttf"), folder.glob(f"{_STEM}*.json")
    number = QFontDatabase.addApplicationFontFromData(file.read_bytes())
    return QFontDatabase.applicationFontFamilies(number)[0], json.loads(names.read_bytes())
