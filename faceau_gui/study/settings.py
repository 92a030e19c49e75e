"""What is remembered for this user rather than for a project."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from faceau_gui.errors import FaceauError
from faceau_gui.files import replacing

_RECENT_PROJECTS = 10


def home() -> Path:
    """The folder for settings, the log and the practice project."""
    return Path(os.environ.get("FACEAU_HOME") or platformdirs.user_data_dir("faceau", False))


@dataclass
class Settings:
    recent: list[str] = field(default_factory=list)
    models_folder: str = ""
    servers: list[str] = field(default_factory=list)  # from which this user has added media

    @classmethod
    def load(cls) -> "Settings":
        try:
            saved = dict(json.loads((home() / "settings.json").read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()
        # Another version of the app may have saved other keys, which must not cost the known ones.
        kinds = {name: type(default) for name, default in asdict(cls()).items()}
        return cls(
            **{name: value for name, value in saved.items() if type(value) is kinds.get(name)}
        )

    def save(self) -> None:
        with replacing(home() / "settings.json") as draft:
            draft.write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")


def remember_project(path: Path) -> None:
    settings = Settings.load()
    settings.recent = list(dict.fromkeys([str(path), *settings.recent]))[:_RECENT_PROJECTS]
    with suppress(FaceauError):  # a read-only home must not keep a project from opening
        settings.save()
