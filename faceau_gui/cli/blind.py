"""Keeping a coder's commands from showing real names while the project's coder is blind."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from typer import Context
from typer.core import TyperGroup

from faceau_gui.cli.output import HIDE_NAMES
from faceau_gui.errors import FaceauError

UNBLIND = "--unblind"
# A coder may run these, so they call media by their labels. The others are the lead's.
_LABELLED = {"info", "progress", "analyse", "train", "next", "audit", "evaluate", "simulate"}
_LABELLED |= {"scheme", "define", "backups", "restore", "relink"}


class Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """UNBLIND may stand anywhere, as people add it to the end of a refused command."""
        HIDE_NAMES.set(str)
        end = args.index("--") if "--" in args else len(args)
        return super().parse_args(ctx, sorted(args[:end], key=UNBLIND.__ne__) + args[end:])


def unblind(context: Context) -> None:
    """Until the command ends. The project stays set to its coder."""
    from faceau_gui.study.labels import UNBLINDED

    token = UNBLINDED.set(True)
    context.call_on_close(lambda: UNBLINDED.reset(token))


def guard_names(context: Context, project: Path) -> Path:
    """The callback of every command's project. The command itself reports one that cannot open."""
    from faceau_gui.store.checks import is_set_to_blind_coder
    from faceau_gui.study.project import Study

    with suppress(FaceauError, OSError):
        if context.command.name in _LABELLED and is_set_to_blind_coder(project):
            with Study(project, writable=False) as study:
                HIDE_NAMES.set(study.labels.hide)
    return project
