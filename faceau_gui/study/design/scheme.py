"""Editing the coding scheme: its AUs, a lab's own codes, and the rules that warn."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import (
    FACS_CODES,
    HIGHEST_AU,
    LANE_NUMBERS,
    NO_REGION,
    PRESETS,
    action_unit,
    is_au,
)
from faceau_gui.facs.notation import aus_in
from faceau_gui.facs.rules import DEFAULT_EXCLUSIVE, is_facial_action
from faceau_gui.facs.spans import Span
from faceau_gui.learning.signals import REGION_ROWS
from faceau_gui.store.records import Change, Definition, SchemeEntry
from faceau_gui.study.names import clean_name, listing
from faceau_gui.study.project import Study, differences, scheme_entry

REGIONS = tuple(REGION_ROWS)
_AU = re.compile(r"(?:AU)?(\d{1,3})", re.IGNORECASE | re.ASCII)
_PAIR = re.compile(r"(?:AU)?(\d{1,3})/(?:AU)?(\d{1,3})", re.IGNORECASE | re.ASCII)
_TAKEN = re.compile(r"(?i)AU\d.*|media|frame|time|subject|coder|group|trial|condition")

Pairs = Sequence[Sequence[int]]


def code_name(study: Study, au: int) -> str:
    """What a message, a column or a tier calls a lane: `AU12`, or the name of one that is no AU."""
    if is_au(au):
        return f"AU{au}"
    return next((e.name for e in study.all(SchemeEntry) if e.au == au), action_unit(au).name)


def scheme_aus(study: Study) -> list[int]:
    """Without the lanes that are no AUs."""
    return [entry.au for entry in study.scheme if is_au(entry.au)]


def other_lanes(study: Study) -> list[SchemeEntry]:
    """The lanes that are no AUs, in order of name."""
    lanes = (entry for entry in study.all(SchemeEntry) if not is_au(entry.au))
    return sorted(lanes, key=lambda entry: entry.name.casefold())


def facial_actions(study: Study) -> list[int]:
    """What a neutral face rules out. A lab's own code counts if it lies in a part of the face."""
    return [
        entry.au
        for entry in study.scheme
        if is_facial_action(entry.au)
        or (entry.au not in FACS_CODES and entry.region not in ("face", NO_REGION))
    ]


def coded_lanes(study: Study) -> set[int]:
    return {span.au for span in study.all(Span)}


def set_scheme(study: Study, entries: Iterable[SchemeEntry], exclusive: Pairs) -> None:
    """Codes of an AU that leaves the scheme are kept, and are still exported."""
    study.commit("Change the AUs and rules", checked_changes(study, list(entries), exclusive))


def checked_changes(study: Study, entries: list[SchemeEntry], exclusive: Pairs) -> list[Change]:
    changes = differences(study.scheme, entries)
    lanes = {entry.au: entry.name for entry in entries if not is_au(entry.au)}
    # Only its name says what its codes mean.
    for lane in other_lanes(study):
        if lane.au not in lanes and lane.au in coded_lanes(study):
            raise FaceauError(f"The lane {lane.name} has codes, so it cannot be removed")
    names = [*lanes.values(), *(each.name for each in study.all(Definition))]
    counts = Counter(name.casefold() for name in names)
    if twice := [name for name in lanes.values() if counts[name.casefold()] > 1]:
        raise FaceauError(f"There is already a lane or a definition named {twice[0]}")
    if (pairs := list(map(list, exclusive))) != exclusive_pairs(study):
        changes.append(study.setting_change("exclusive", pairs))
    return changes


def choose_lanes(
    study: Study, aus: Iterable[int], added: Iterable[str] = (), dropped: Iterable[str] = ()
) -> None:
    """Exactly these AUs, and the other lanes with some added or dropped by name."""
    known = {entry.au: entry for entry in study.scheme}
    entries = {au: known.get(au) or scheme_entry(au) for au in aus}
    entries |= {entry.au: entry for entry in other_lanes(study)}
    for name in dropped:
        if not entries.pop(other_lane(entries.values(), name).au, None):
            raise FaceauError(f"{study.path.name} has no lane named {name!r}")
    for name in added:
        lane = other_lane(entries.values(), name)
        entries[lane.au] = lane
    set_scheme(study, entries.values(), exclusive_pairs(study))


def choose_aus(study: Study, aus: Iterable[int]) -> None:
    study.commit("Change the AUs", scheme_changes(study, aus))


def named_aus(words: Iterable[str], preset: str | None = None) -> list[int]:
    """The AUs of a preset, and any typed as `12`, `AU12` or `1,2,4`."""
    presets = {name.casefold(): aus for name, aus in PRESETS.items()}
    if preset is not None and preset.casefold() not in presets:
        raise FaceauError(f"There is no preset {preset}. Use {listing(PRESETS, 'or')}")
    aus = list(presets.get((preset or "").casefold(), ()))
    for word in words:
        for part in filter(None, re.split(r"[,;+\s]+", word)) if word.strip(",;+ ") else [word]:
            if not (match := _AU.fullmatch(part)):
                raise FaceauError(
                    f"{part!r} is not an AU; give numbers up to {HIGHEST_AU}, like 12"
                )
            aus.append(int(match[1]))
    return aus


def own_code(study: Study, au: int, name: str, region: str) -> SchemeEntry:
    """A lab's own code, new or renamed, for `set_scheme`."""
    if au in FACS_CODES:
        raise FaceauError(f"{au} is the FACS code {FACS_CODES[au].name}; choose another number")
    known = next((entry for entry in study.scheme if entry.au == au), None)
    return replace(known or scheme_entry(au), name=clean_name(name, "code"), region=region)


def edited_entry(entry: SchemeEntry, name: str, region: str, notes: str) -> SchemeEntry:
    """A code or a lane with what a person typed for it. A FACS number too may have another name."""
    if not is_au(entry.au):
        return replace(entry, name=lane_name(name), notes=notes.strip())
    if (region := region.strip().lower()) not in REGIONS:
        raise FaceauError(f"{region!r} is not a region; use {listing(REGIONS, 'or')}")
    name = clean_name(" ".join(name.split()), "code")
    return replace(entry, name=name, region=region, notes=notes.strip())


def other_lane(entries: Iterable[SchemeEntry], name: str) -> SchemeEntry:
    """The one of `entries` that is no AU and has this name, or else a new lane.

    Its number comes from its name, so copies of a project that both make it agree.
    """
    name, lanes = lane_name(name), {entry.au: entry for entry in entries if not is_au(entry.au)}
    if known := next((e for e in lanes.values() if e.name.casefold() == name.casefold()), None):
        return known
    start = zlib.crc32(name.casefold().encode()) % len(LANE_NUMBERS)
    for number in (*LANE_NUMBERS[start:], *LANE_NUMBERS[:start]):
        if number not in lanes:
            return SchemeEntry(number, name, NO_REGION)
    raise FaceauError(f"A study can have {len(LANE_NUMBERS):,} such lanes at most")


def lane_name(name: str) -> str:
    """It stands where `AU12` does, so it must not read as a score or as another column."""
    name = clean_name(" ".join(name.split()), "lane")
    if set(name) & set('"“”'):
        raise FaceauError("A lane's name cannot hold quotation marks, as definitions quote it")
    if aus_in(name) or _TAKEN.fullmatch(name):
        raise FaceauError(f"A lane cannot be called {name!r}, which reads as an AU or a column")
    return name


def exclusive_pairs(study: Study) -> Pairs:
    return study.setting("exclusive", DEFAULT_EXCLUSIVE)


def format_pairs(pairs: Pairs) -> str:
    return ", ".join(f"{first}/{second}" for first, second in pairs)


def parse_pairs(text: str) -> Pairs:
    pairs = []
    for word in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*/\s*", "/", text))):
        if not (match := _PAIR.fullmatch(word)):
            raise FaceauError(f"{word!r} is not a pair of codes; write it like 26/27")
        pairs.append([int(match[1]), int(match[2])])
    return pairs


def scheme_changes(study: Study, aus: Iterable[int]) -> list[Change]:
    """The changes that make the scheme exactly these AUs. Its other lanes stay."""
    known = {entry.au: entry for entry in study.all(SchemeEntry)}
    wanted = {*aus, *(entry.au for entry in other_lanes(study))}
    for au in wanted - known.keys():
        if not 0 <= au <= HIGHEST_AU:
            raise FaceauError(f"AU{au}: a code's number must be from 0 to {HIGHEST_AU}")
    return differences(known.values(), (known.get(au) or scheme_entry(au) for au in wanted))
