"""What the commands print: results on standard output, progress and errors on standard error."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import starmap
from typing import TYPE_CHECKING

from rich import progress as bars
from rich.cells import cell_len
from rich.console import Console

from faceau_gui.errors import FaceauError
from faceau_gui.progress import Progress

if TYPE_CHECKING:
    from faceau_gui.formats.report import TextTable

# Markup is off so that a name such as `[red]` stays text.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)
HIDE_NAMES: ContextVar[Callable[[str], str]] = ContextVar("HIDE_NAMES", default=str)
"""Gives a message as the project's coder may see it."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """One bar that follows the work in hand. It shows only on a terminal."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal
    ) as bar:
        hide_names = cache(HIDE_NAMES.get())

        def report(what: str, done: int, total: int) -> None:
            what = hide_names(what)
            if not bar.tasks or bar.tasks[0].description != what:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(what, total=None)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield report


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 0) -> None:
    """Never wrapped or cut. If only the first `labels` columns are names, the rest align right."""
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        room = " " * (widths[column] - cell_len(cell))
        return room + cell if 0 < labels <= column else cell + room

    # rich's own tables take a second for every few hundred rows.
    lines = ("  ".join(starmap(padded, enumerate(row))).rstrip() for row in (header, *rows))
    out.print("\n".join(lines))


def warn(messages: Sequence[str]) -> None:
    for message in messages:
        errors.print(f"Warning: {HIDE_NAMES.get()(message)}")


def fail_with(messages: Sequence[str], *closing: str) -> None:
    if messages:
        raise FaceauError("\n".join([*messages, *closing]))


def print_text_table(sheet: "TextTable") -> None:
    if sheet.rows:
        print_table(sheet.header, sheet.rows, sheet.labels)
    out.print(sheet.note)
