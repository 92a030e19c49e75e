"""What an ELAN tier holds: one AU, notation, or something else."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from faceau_gui.facs.notation import aus_in, is_unmistakable
from faceau_gui.formats.entries import Entry
from faceau_gui.formats.table import key_of

_FACE = re.compile(r"\b(facs|aus?|action ?units?|faces?|facial)(?![a-z])")
_OF_GRADES = re.compile(r"au ?\d|intensit|confidence|rating|count")
_PART = re.compile(
    r"\b(upper|lower|(eye)?(brow|lid)|eye|gaze|blink|nose|cheek|mouth|lip|tongue|chin|jaw|head)s?\b"
)


def about_the_face(tier: str, *, whole: bool = False) -> bool:
    face, part = (pattern.search(key_of(tier)) for pattern in (_FACE, _PART))
    return bool(face and not part if whole else face or part)


def is_an_au(title: str) -> bool:
    """`AU12 left` and `12` are, but `T1` is more likely a speaker or a task."""
    return bool(
        re.match(r"(?i)[LR]?A[UD][ _]?\d", title)
        or (aus_in(title) and (title.isdigit() or is_unmistakable(title)))
    )


def name_by_tier(tier: str, annotations: Sequence[Entry]) -> Iterator[Entry]:
    """Each annotation comes with its value as its name, and leaves named by what says the AU."""
    values = [annotation.name for annotation in annotations]
    # A lone number among a transcript's words is no AU, so the tier is judged as a whole.
    notation = sum(bool(aus_in(v)) for v in values) > len(values) / 2
    # Bare numbers may as well be trials or ratings.
    sure = any(map(is_unmistakable, values))
    key = key_of(tier)
    of_aus = _FACE.search(key) and not _OF_GRADES.search(key)
    scores = notation and bool({*values} - {"0", "1"}) and (sure or of_aus)
    one_au = is_an_au(tier) and not (scores and sure and tier.isdigit())
    for entry in annotations:
        if one_au:
            detail = "absent" if entry.name.lower() in ("none", "neutral") else entry.name
            yield replace(entry, name=tier, details=(detail, *entry.details))
        else:
            yield entry if scores else replace(entry, tier=tier)
