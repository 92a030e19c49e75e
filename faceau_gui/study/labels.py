"""Neutral labels for a blind coder. A file's name, or its place in a list, can tell a condition."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from functools import cached_property

from faceau_gui.store.records import Media, Record, Subject

UNBLINDED = ContextVar("UNBLINDED", default=False)
"""A project that is opened meanwhile shows its real names, whoever it is set to."""


def neutral_labels(
    media: Iterable[Media], subjects: Iterable[Subject], coder: str
) -> dict[str, str]:
    return _shuffled(media, coder, "Video") | _shuffled(subjects, coder, "Person")


def _shuffled(records: Iterable[Record], coder: str, noun: str) -> dict[str, str]:
    """A numbered label for each UUID, in an order that is the coder's own."""
    uuids = (record.uuid for record in records)
    order = sorted(uuids, key=lambda uuid: hashlib.sha256(ascii((coder, uuid)).encode()).digest())
    return {uuid: f"{noun} {number}" for number, uuid in enumerate(order, 1)}


class Labels:
    """What the window calls media and subjects. `neutral` is by UUID, and empty unless blind."""

    def __init__(self, records: Iterable[Record], neutral: Mapping[str, str]) -> None:
        self._records, self._neutral = list(records), neutral
        self.are_neutral = bool(neutral)

    def of(self, record: Record) -> str:
        return self._neutral.get(record.uuid) or getattr(record, "name", "")

    def hide(self, text: str) -> str:
        """A message, with the label in place of each media's path or name."""
        for secret, label in self._secrets:
            if secret in text:
                # With whatever folders lead up to it.
                text = re.sub(rf"(?<!\w)(?:\S*[/\\])?{re.escape(secret)}(?!\w)", label, text)
        return text

    @cached_property
    def _secrets(self) -> list[tuple[str, str]]:
        """Longest first, so that a path goes whole."""
        found = {
            secret: self._neutral[media.uuid]
            for media in self._records
            if isinstance(media, Media) and media.uuid in self._neutral
            for path in (media.absolute_path, media.relative_path.lstrip("./"), media.name)
            for secret in (path, re.split(r"[/\\]", path)[-1])
            if secret
        }
        return sorted(found.items(), key=lambda item: -len(item[0]))
