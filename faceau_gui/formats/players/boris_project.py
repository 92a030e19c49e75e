"""BORIS's project file, which is JSON: an ethogram, and the events of each observation."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.formats.delimited import as_utf8, read_bytes
from faceau_gui.formats.entries import Entry, EventFile, Timing, pair_edges
from faceau_gui.formats.players.boris import details_in
from faceau_gui.formats.players.played import Played

_UNPAIRED = (
    "Where an observation lacks a start or a stop of a behaviour, none of that behaviour's events"
    " in it can be paired; mend it in BORIS."
)
_Json = Mapping[str, Any]


def read(path: Path) -> EventFile:
    content = as_utf8(path, read_bytes(path, limits.BORIS_BYTES))
    if sum(map(content.count, (b"[", b"{", b","))) > limits.BORIS_PARTS:
        raise FaceauError(f"{path}: more than the limit of {limits.BORIS_PARTS:,} values")
    entries: list[Entry] = []
    notes: list[str] = []
    try:
        project = json.loads(content)
        ethogram = project["behaviors_conf"].values()
        states = {each["code"]: "state" in each["type"].lower() for each in ethogram}
        for name, observation in project["observations"].items():
            if not observation["events"]:
                continue
            if isinstance(played := _played(name, observation), str):
                notes.append(f"Observation {name} is left out, as {played}.")
            else:
                entries += _entries(observation, played, states, notes)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as e:
        cause = f"it has no {e}" if isinstance(e, KeyError) else e
        raise FaceauError(f"{path}: this is not a readable BORIS project ({cause})") from e
    if notes and not entries:
        raise FaceauError(f"{path}: it holds no codes that can be read. {notes[0]}")
    return EventFile(str(path), entries, notes)


def _played(name: str, observation: _Json) -> Played | str:
    """The first player has the clock. Each other one starts at its own offset on it."""
    if observation.get("type") == "IMAGES":
        return "it is of pictures; list its codes by frame in a sheet"
    info, shift = observation.get("media_info", {}), -_number(observation.get("time offset", 0))
    files = observation.get("file") or {}
    players = {n: list(map(_text, queue)) for n, queue in sorted(files.items()) if queue}
    if not players:
        return Played(session=name, shift=shift)
    first = players.pop(next(iter(players)))
    lengths = info.get("length", {})
    if observation.get("media_creation_date_as_offset"):
        if len(first) > 1:
            return "it counts from the date of each of several media"
        shift -= _number(info["media_creation_time"][first[0]])
    if len(first) > 1:
        stated = tuple(_number(lengths[f]) for f in first) if {*first} <= lengths.keys() else ()
        return Played("", name, shift=shift, playlist=tuple(first), whole=True, lengths=stated)

    def camera(media: str, offset: float = 0) -> Played:
        return Played(media, name, shift=shift - offset, length=_number(lengths.get(media, 0)))

    offsets = {"2": observation.get("time offset second player", 0)} | info.get("offset", {})
    others = (camera(q[0], _number(offsets.get(n, 0))) for n, q in players.items() if len(q) == 1)
    return replace(camera(first[0]), others=tuple(others))


def _entries(
    observation: _Json, played: Played, states: Mapping[str, bool], notes: list[str]
) -> Iterator[Entry]:
    """A state's events take turns to start and to stop it, for each subject and modifier."""
    variables = observation.get("independent_variables", {}).items()
    coder = next((v for k, v in variables if k.lower() in ("coder", "rater", "observer")), "")
    edges: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for time, *texts in sorted(observation["events"], key=lambda event: _number(event[0])):
        subject, code, modifiers, comment = map(_text, texts[:4])
        entry = Entry(
            code.strip(),
            seconds=Timing(_number(time), _number(time)),
            where=f"observation {played.session}, at {_number(time):g} s",
            details=details_in(re.split("[|,]", modifiers)),
            recording=played,
            subject=subject.strip(),
            coder=_text(coder).strip(),
            comment=comment,
        )
        if states.get(code, True):
            edges[subject, code, modifiers].append(entry)
        else:
            yield entry
    for (_, code, _), some in edges.items():
        # With one edge missing, every pair after it would be the gap between two events.
        odd = len(some) % 2 == 1 or code not in states
        if code not in states:
            notes.append(f"{code} is not in the ethogram, so it could be a point or a state.")
        elif odd:
            notes.append(_UNPAIRED)
        yield from pair_edges((odd or n % 2 == 0, entry) for n, entry in enumerate(some))


def _number(value: Any) -> float:
    if not math.isfinite(number := float(value)) or abs(number) > 1e12:
        raise ValueError(f"{number} is no time")
    return number


def _text(value: Any) -> str:
    """JSON can spell half a character, which no project can store."""
    return ("" if value is None else str(value)).encode(errors="replace").decode()
