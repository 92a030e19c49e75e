"""Errors that are meant for the user."""


class FaceauError(Exception):
    """A failure that the user can act on. The message names the file and the cause."""
