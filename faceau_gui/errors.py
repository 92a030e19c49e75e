"""Errors that are meant for the user."""


class FaceauError(Exception):
    """A failure that the user can act on. The message names the file and the cause."""


class NotHere(FaceauError):
    """An action that does not apply where the coder is. Nothing is wrong, so it is said quietly."""
