"""What analysis noted about a block. It is stored as text, after the name of the block's finder."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum

from faceau_gui.store.records import FaceBlock

CASCADE_NAME = "Haar cascade"
_SEPARATOR = "; "
_SKIPS = re.compile(r"; skips ([0-9a-f]{8})")


class Note(StrEnum):
    NO_MODEL = "no landmark model"
    FEW_LANDMARKS = "few landmarks"
    SEVERAL_FACES = "several faces"


def labelled(finder: str, notes: Iterable[Note], skips: int = 0) -> str:
    return _SEPARATOR.join([finder, *sorted(notes), *[f"skips {skips:08x}"] * bool(skips)])


def skips_of(block: FaceBlock) -> int:
    """The frames that were not looked at, as `wanted` packs them."""
    return int(found[1], 16) if (found := _SKIPS.search(block.finder)) else 0


def finder_name(block: FaceBlock) -> str:
    return block.finder.partition(_SEPARATOR)[0]


def notes_of(block: FaceBlock) -> set[Note]:
    return {note for note in Note if note in block.finder.split(_SEPARATOR)[1:]}


def is_noted(blocks: Iterable[FaceBlock], note: Note) -> bool:
    alike = {block.finder: block for block in blocks}
    return any(note in notes_of(block) for block in alike.values())


def shortfall(blocks: Sequence[FaceBlock]) -> str:
    """A sentence on what the analysis of these blocks worked without, or nothing."""
    without = []
    if is_noted(blocks, Note.NO_MODEL):
        without.append("the landmark model (no head pose or gaze, and weaker suggestions)")
    unmeshed = sum(block.faces for block in blocks if Note.FEW_LANDMARKS in notes_of(block))
    if 2 * unmeshed > sum(block.faces for block in blocks):
        without.append("landmarks on most frames (the model sees no human face there)")
    if any(finder_name(block) == CASCADE_NAME for block in blocks):
        without.append("the YuNet face finder (more turned heads are missed)")
    return f"Analysed without {' and without '.join(without)}." if without else ""
