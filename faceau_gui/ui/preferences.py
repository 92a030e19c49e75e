"""The window's own memory: layout, theme, keys, and where the coder was in each project."""

import json
from typing import Any

from PySide6.QtCore import QSettings

from faceau_gui.study.settings import home


def recall(key: str, default: Any = None) -> Any:
    stored = _settings().value(key)
    try:
        return json.loads(stored)
    except (TypeError, ValueError):
        return default


def remember(key: str, value: Any) -> None:
    _settings().setValue(key, json.dumps(value))


def _settings() -> QSettings:
    return QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)
