"""How long work reports progress and is cancelled."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called often with (what, done, total); total is 0 when unknown. Raises Cancelled to stop."""


class Cancelled(BaseException):
    """Stops the work. Like KeyboardInterrupt, it passes through libraries' `except Exception`."""


def silent(what: str, done: int, total: int) -> None:
    """The Progress that shows nothing and never cancels."""
