"""What the names in other tools' files mean: notation, an AU's name, or what the user maps."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import FACS_CODES, INTENSITIES, NEUTRAL, OTHER_NAMES, is_au
from faceau_gui.facs.notation import PREFIX, Term, parse
from faceau_gui.facs.spans import State
from faceau_gui.formats.entries import APEX, GRADE_OF_DIGIT, INTENSITY, SIDE_WORDS, Entry, EventFile
from faceau_gui.formats.players.tiers import about_the_face
from faceau_gui.formats.table import key_of
from faceau_gui.store.records import SchemeEntry
from faceau_gui.study.design.scheme import lane_name, other_lane
from faceau_gui.tools.exchange.import_plan import LANE, SKIP, ImportOptions

# A lone A or B could be a side too, but is far more often an intensity.
_SIDES = {word: side for side, word in SIDE_WORDS.items()} | {s.lower(): s for s in "LRUT"}
_STATES = {str(state): state for state in State} | {
    **dict.fromkeys(("1", "yes", "true"), State.PRESENT),
    **dict.fromkeys(("0", "no", "false", "not present"), State.ABSENT),
    "x": State.UNSCORABLE,
}
_AU_AND_WORDS = re.compile(
    rf"([LR]?{PREFIX}[ _]?\d{{1,3}}[A-E]?)[\W_]+?([^(@]*)([(@].*)?", re.I | re.S
)
_NUMBER_AND_NAME = re.compile(r"([LR]?\d{1,3}[A-E]?)[\W_]+(\D+)", re.IGNORECASE)
# `Brow lowerer` is FACS on any tier, while `nod` and `head down` are everyday words.
_TERM_OF_ART = re.compile(r".+ \w+[eo]r|dimpler")
_NOTATION = "notation"  # what a tier is mapped to if its values are codes
LIKE_NOTATION = re.compile(rf"({PREFIX}|[LRUATB])?\s*\d", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    """No terms means that the user chose to skip the name."""

    terms: tuple[Term, ...]
    state: State = State.PRESENT
    part: str = ""  # APEX or INTENSITY
    remarks: tuple[str, ...] = ()  # details that are no side, intensity or state
    presumed: str = ""  # how a detail was read that could also mean something else


class Glossary:
    def __init__(
        self, scheme: dict[int, SchemeEntry], options: ImportOptions, file: EventFile
    ) -> None:
        """`scheme` takes the lanes that the file declares, or that the user asks for."""
        entries = file.entries
        asked = [name for name, text in options.names.items() if text.strip().lower() == LANE]
        for name in dict.fromkeys([*asked, *filter(_could_be_lane, dict.fromkeys(file.lanes))]):
            lane = other_lane(scheme.values(), name)
            scheme[lane.au] = lane
        self._lanes = {e.name.casefold(): e.au for e in scheme.values() if not is_au(e.au)}
        self._aus = {key_of(name): au for au, names in OTHER_NAMES.items() for name in names}
        self._aus |= {key_of(unit.name): au for au, unit in FACS_CODES.items()}
        self._aus |= {key_of(entry.name): entry.au for entry in scheme.values() if is_au(entry.au)}
        self._mapped: dict[str, Meaning] = {}
        self._coded_tiers = set()
        for name, text in options.names.items():
            if text.strip().lower() == _NOTATION:
                self._coded_tiers.add(name.strip().casefold())
                continue
            said = name if name in asked else text
            meaning = Meaning(()) if text.strip().lower() in (SKIP, "") else self._read(said)
            if meaning is None:
                raise FaceauError(
                    f"{name} is mapped to {text!r}; use notation like L12C, {LANE} or {SKIP}"
                )
            self._mapped[name.strip()] = meaning
        # `s` and `S` may be two behaviours, so a name that the file has is matched exactly.
        used = {name for entry in entries for name in (entry.name, entry.tier)}
        self._any_case = {n.casefold(): m for n, m in self._mapped.items() if n not in used}
        # `1` says present and `4` repeats AU4, unless other digits show that they are grades.
        self._numbered = any(
            detail in GRADE_OF_DIGIT and detail not in ("1", *re.findall(r"[1-9]\d*", entry.name))
            for entry in entries
            for detail in entry.details
        )

    def meaning(self, entry: Entry) -> Meaning | None:
        details = entry.details
        for value in details:
            if found := self._chosen(f"{entry.name}: {value}"):
                return self._detailed(found, [other for other in details if other != value])
        found = self._chosen(full_name(entry)) or self._chosen(entry.name)
        if not found and entry.tier:
            found = self._chosen(entry.tier) or self._lane(entry.tier) or self._named(entry.tier)
            details = (entry.name,) if found else ()
        found = found or self.unmapped(entry)
        return found and self._detailed(found, details)

    def _detailed(self, found: Meaning, details: Sequence[str]) -> Meaning:
        for detail in filter(None, details if found.terms else ()):
            if self._numbered and detail in GRADE_OF_DIGIT:
                detail, found = GRADE_OF_DIGIT[detail], replace(found, presumed="1–5, read as A–E")
            elif (state := _STATES.get(detail.lower())) not in (None, "present", detail.lower()):
                found = replace(found, presumed=f"{detail!r}, read as {state}")
            found = _with(found, detail) or replace(found, remarks=(*found.remarks, detail))
        return found

    def unmapped(self, entry: Entry) -> Meaning | None:
        """Its meaning without the user's mapping of names.

        On a tier of other things, neither a bare number nor an everyday word is an AU.
        """
        tier, name = entry.tier, entry.name
        if not tier or tier.casefold() in self._coded_tiers or re.match(r"(?i)A[UD]", name):
            return self._read(name)
        if found := self._lane(name):
            return found
        if found := self._named(name):
            # Neutral brows say nothing about the mouth.
            fits = about_the_face(tier, whole=found.terms[0].au == NEUTRAL)
            return found if fits or _TERM_OF_ART.fullmatch(key_of(name)) else None
        return None

    def doubt(self, entry: Entry) -> str:
        """Why an entry has no meaning, and what to do."""
        if not entry.tier:
            return f"{entry.name!r} is no AU; map it to one, or to {LANE} to keep it (--map)"
        if found := self._named(entry.name):
            au = found.terms[0].au
            return (
                f"{entry.name!r} on tier {entry.tier} may not mean AU{au};"
                f' map it if it does (--map "{full_name(entry)}={au}")'
            )
        return (
            f"tier {entry.tier} is no AU; map it to one, or to {_NOTATION} if its values are"
            " codes (--map)"
        )

    def _chosen(self, name: str) -> Meaning | None:
        return self._mapped.get(name) or self._any_case.get(name.casefold())

    def _named(self, name: str) -> Meaning | None:
        au = self._aus.get(key_of(name))
        return None if au is None else Meaning((Term(au),))

    def _lane(self, text: str) -> Meaning | None:
        """`Task`, `Task absent`, or an exported tier's `Task apex (Ann)`."""
        if not self._lanes:
            return None
        whole = unicodedata.normalize("NFC", text.strip()).casefold()
        for title in (whole, whole.rpartition(" (")[0]):
            if title in self._lanes:
                return Meaning((Term(self._lanes[title]),))
            name, _, word = title.rpartition(" ")
            if name in self._lanes and (word in (APEX, INTENSITY) or word in tuple(State)):
                found = Meaning((Term(self._lanes[name]),))
                return _with(found, word) or replace(found, part=word)
        return None

    def _read(self, text: str) -> Meaning | None:
        if found := self._lane(text):
            return found
        with suppress(FaceauError):
            if terms := parse(re.sub(r"(?i)AU_", "AU", text)):
                return Meaning(tuple(terms))
        if match := _NUMBER_AND_NAME.fullmatch(text.strip()):
            found = self._read(match[1])
            if found and self._aus.get(key_of(match[2])) == found.terms[0].au:
                return found
        if not (match := _AU_AND_WORDS.fullmatch(text.strip())):
            return self._named(text)
        found, words = self._read(match[1]), key_of(match[2])
        if found and self._aus.get(words) != found.terms[0].au:
            for word in words.split():
                part = word in (APEX, INTENSITY)
                found = found and (replace(found, part=word) if part else _with(found, word))
        return found


def _could_be_lane(name: str) -> bool:
    with suppress(FaceauError):
        return bool(lane_name(name))
    return False


def full_name(entry: Entry) -> str:
    return f"{entry.tier}: {entry.name}" if entry.tier else entry.name


def _with(meaning: Meaning, detail: str) -> Meaning | None:
    """The meaning with a side, an intensity or a state; None if `detail` is none of them."""
    word, terms = detail.strip().lower(), meaning.terms
    if word in _STATES:
        return replace(meaning, state=_STATES[word])
    if word == APEX == meaning.part:
        return meaning
    if word in _SIDES:
        return replace(meaning, terms=tuple(replace(t, side=t.side or _SIDES[word]) for t in terms))
    if len(word) == 1 and word.upper() in INTENSITIES:
        graded = (replace(term, intensity=term.intensity or word.upper()) for term in terms)
        return replace(meaning, terms=tuple(graded))
    if both := re.fullmatch(rf"({'|'.join(_SIDES)})[\W_]*([a-e])", word):
        return _with(_with(meaning, both[1]) or meaning, both[2])
    with suppress(FaceauError):
        if (written := parse(word)) and {t.au for t in written} == {t.au for t in terms}:
            side, grade = terms[0].side, terms[0].intensity
            merged = (Term(t.au, t.side or side, t.intensity or grade) for t in written)
            return replace(meaning, terms=tuple(merged))
    return None
