"""Which column of a sheet that people typed has what role, and which rows are only totals."""

import re
from collections.abc import Mapping, Sequence

from faceau_gui.formats.delimited import Row
from faceau_gui.formats.entries import Unit
from faceau_gui.formats.table import key_of

TIME_TITLES = {
    "onset": "onset|start|begin|first|from",
    "apex": "apex|peak",
    "offset": "offset|end|stop|last|to|ende|einde?|fin",
    "duration": "duration|dauer|duur|durée|duración",
}
MEDIA_TITLES = ("media", "video", "file", "filename", "clip", "recording")
SUBJECT_TITLES = ("subject", "participant")
CODER_TITLES = ("coder", "rater", "annotator")
UNIT_WORDS: dict[Unit, str] = {
    "frames": "frames?( (no|nr|number))?|f",
    "milliseconds": "ms|msec|milliseconds",
    "seconds": "s|secs?|seconds|((hh? )?mm? ss|ss)( ms| msec| f+)?",
}
_ANY_UNIT = "|".join(("time", *UNIT_WORDS.values()))
# What may follow a title: `Coder ID`, `Video file name`, `Intensity (0-5)`, `Present (Y/N)`.
_NAMING = r"( ?(id|name|file|path|code|initials|no|nr|num|number))+"
_SCALE = r"( (\d|[a-elnry]|yes|no|true|false|left|right|present|absent|level|to|or))+"
_ENDINGS = dict.fromkeys(("subject", "coder", "trial", "condition"), _NAMING)
_ENDINGS |= dict.fromkeys(("intensity", "side", "state"), _SCALE)
_ENDINGS["media"] = r"( ?(name|file|path))+| ?id"
_TOTAL = re.compile(r"(?i)((grand |sub ?)?totals?|gesamt)\W*")
_FIGURE = re.compile(r"(?i)(sum|summe|mean|average|count)\W*")


def without_totals(rows: list[Row]) -> tuple[list[Row], list[str]]:
    """The other rows, and a note. `Mean` might be a name, so its row must also have gaps."""
    kept, totals = [], []
    for line, cells in rows:
        label = next(filter(None, cells))
        gaps = cells.count("") > rows[0][1].count("")
        if _TOTAL.fullmatch(label) or (gaps and _FIGURE.fullmatch(label)):
            totals.append(line)
        else:
            kept.append((line, cells))
    if not totals:
        return kept, []
    return kept, [f"Rows of totals are passed over: {len(totals)}, from line {totals[0]}."]


def roles_in(
    keys: Sequence[str],
    chosen: Mapping[str, str],
    titles: Mapping[str, Sequence[str]],
    times: Mapping[str, str] = TIME_TITLES,
) -> dict[str, str]:
    """The key of each role's column. Frames are exact, so they come before times."""
    found = {role: key_of(title) for role, title in chosen.items()}
    free = [key for key in keys if key not in found.values()]
    for role, words in times.items():
        framed = "frame" in found.get("onset", "frame")
        fits = (key for key in free if time_word(words, key))
        found.setdefault(role, min(fits, key=lambda key: ("frame" in key) != framed, default=""))
    for role, usual in titles.items():
        found.setdefault(role, next(iter(fitting_keys(role, usual, free)), ""))
    return {role: key for role, key in found.items() if key}


def fitting_keys(role: str, usual: Sequence[str], keys: Sequence[str]) -> list[str]:
    """The keys that fit a role, with the plain titles first."""
    ending = _ENDINGS.get(role)
    longer = [k for t in usual for k in keys if ending and re.fullmatch(t + ending, k)]
    longer.sort(key=lambda key: key.endswith("id"))
    return list(dict.fromkeys([*(title for title in usual if title in keys), *longer]))


def time_word(words: str, key: str) -> str:
    """`start`, of `start time s`; "" if the key is no such title."""
    match = re.fullmatch(rf"(?:frame |time )?({words})( (in )?({_ANY_UNIT})){{,4}}", key)
    return match[1] if match else ""
