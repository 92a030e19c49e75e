"""Creating the tables, and bringing an older project file to today's format."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory

from faceau_gui.errors import FaceauError
from faceau_gui.files import writing
from faceau_gui.store.backups import back_up
from faceau_gui.store.connection import connect, transaction
from faceau_gui.store.schema import APPLICATION_ID

MIGRATIONS = Path(__file__).with_name("migrations")


def upgrade(path: Path, version: str | None, migrations: Path = MIGRATIONS) -> None:
    """Migrate from `version` (None for a new file). The caller holds the writer's lock."""
    config = Config()
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    if version is None:
        with writing(path):
            path.touch()
    else:
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if version not in known:
            raise FaceauError(f"{path}: saved by a newer faceau-gui; upgrade faceau-gui to open it")
        back_up(path, "upgrade")
    # A batch migration drops and rebuilds tables, which foreign keys would refuse or cascade.
    with transaction(connect(path, writable=True, foreign_keys=False), path) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
        if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise FaceauError(f"{path}: the upgrade would lose data, so the file is unchanged")
