"""Which column of a coder's sheet holds the codes. A title such as `Code` does not settle it."""

import re
from collections.abc import Collection, Sequence

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import FACS_CODES
from faceau_gui.facs.notation import aus_in, is_unmistakable
from faceau_gui.formats import numbers
from faceau_gui.formats.delimited import Row
from faceau_gui.formats.table import MISSING, Table, key_of, text_at

TITLES = (
    *("notation", "code", "codes", "facs", "facs code", "facs codes", "au", "aus", "au code"),
    *("au codes", "action unit", "action units", "score", "behavior", "behaviour", "event"),
    *("label", "annotation"),
)
_OF_THE_FACE = re.compile(r"\b(notation|facs|aus?|action units?|face|upper|lower)\b")
_OF_OTHER_NUMBERS = re.compile(
    r"\b(id|trial|block|session|age|count|total|intensity|confidence|duration|frames?|time|fps|"
    r"onset|offset|apex|start|end)\b"
)


def choose(table: Table, rows: Sequence[Row], taken: Collection[int | None]) -> tuple[int, str]:
    """The column, and a note if it had a rival. `taken` are the columns with other roles."""
    keys = table.keys
    texts = {
        n: [numbers.without_zero_decimals(text_at(cells, n)) for _, cells in rows]
        for n in range(len(keys))
        if n not in taken
    }
    filled = {n: [t for t in column if t.upper() not in MISSING] for n, column in texts.items()}
    titled = [n for key in TITLES if (n := table.column(key)) is not None and n in texts]
    fits = [n for n in titled if filled[n]] or titled[:1]
    bare = all(text.isdigit() for n in fits for text in filled[n])
    sure = {
        n
        for n, values in filled.items()
        if is_facial_title(keys[n]) or _mostly([is_unmistakable(v) for v in values])
    }
    for n, values in filled.items():
        if n not in titled and (bare or n in sure) and _could_be_codes(keys[n], values):
            fits.append(n)
    # `notation` and `au` may say the same, the first with more detail.
    different: dict[tuple[object, ...], int] = {}
    for n in sorted(fits, key=lambda n: not any(map(is_unmistakable, filled[n]))):
        different.setdefault(tuple(aus_in(_without_state(t)) or t for t in texts[n]), n)
    rivals = sorted(different.values())
    best = [n for n in rivals if n in sure] or rivals
    titles = [table.header[n] or f"column {n + 1}" for n in rivals]
    if len(best) > 1 or (len(rivals) > 1 and best[0] not in titled):
        raise FaceauError(
            f"{table.place}: the codes could be in {' or in '.join(titles)}; choose the column"
            " (--column code=TITLE), and import once for each if several hold codes"
        )
    column, title = best[0], table.header[best[0]]
    counting = [
        str(n) for n in range(1, max(len(filled[column]), 2 + (keys[column] != "event")) + 1)
    ]
    if column not in sure and filled[column] == counting:
        raise FaceauError(
            f"{table.place}: {title} could hold AUs or just number the rows; choose the column"
            " with the codes (--column code=TITLE)"
        )
    others = " or ".join(other for other in titles if other != title)
    if column not in sure and not others and any(map(str.isdigit, filled[column])):
        return column, f"The numbers under {title} are read as AUs."
    return column, others and f"Codes are read from {title}, not from {others} (--column code=)."


def is_facial_title(title: str) -> bool:
    return bool(_OF_THE_FACE.search(key_of(title)))


def _could_be_codes(key: str, values: Sequence[str]) -> bool:
    if _OF_OTHER_NUMBERS.search(key) or {*values} <= {"0", "1"}:
        return False
    return _mostly([bool(aus := aus_in(v)) and aus <= FACS_CODES.keys() for v in values])


def _without_state(text: str) -> str:
    return text.removesuffix(" absent").removesuffix(" unscorable")


def _mostly(facts: Sequence[bool]) -> bool:
    return sum(facts) > len(facts) / 2
