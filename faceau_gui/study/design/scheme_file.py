"""A scheme as a TOML file, which labs share and a person can edit."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from faceau_gui import limits
from faceau_gui.errors import FaceauError
from faceau_gui.facs.codes import FACS_CODES, HIGHEST_AU, is_au
from faceau_gui.facs.formula_text import parse_formula
from faceau_gui.files import replacing
from faceau_gui.formats.delimited import as_utf8, read_bytes
from faceau_gui.store.records import Change, SchemeEntry
from faceau_gui.study.design import definitions, scheme
from faceau_gui.study.model_choices import uses_built_in
from faceau_gui.study.names import clean_name, listing
from faceau_gui.study.project import Study, scheme_entry

SUFFIX = ".toml"
_HEADING = f"""\
# A coding scheme for faceau. Any text editor can change it.
# A code's region is {listing(scheme.REGIONS, "or")}. A lane is no AU, and has only a name.
# Set built_in_knowledge to false unless the faces are those of adult people.

"""
_KEYS: dict[str, dict[str, type]] = {
    "scheme": {
        "built_in_knowledge": bool,
        "never_together": str,
        "codes": list,
        "lanes": list,
        "definitions": dict,
    },
    "code": {"number": int, "name": str, "region": str, "notes": str},
    "lane": {"name": str, "notes": str},
}
_KINDS = {
    bool: "true or false",
    int: "a whole number, with no quotation marks",
    str: "text in quotation marks",
    list: "a list, each item under a line such as [[codes]]",
    dict: "a table, under the line [definitions]",
}


def save_scheme(study: Study, path: Path) -> None:
    import tomlkit

    def noted(entry: SchemeEntry) -> dict[str, str]:
        notes = tomlkit.string(entry.notes, multiline="\n" in entry.notes)
        return {"notes": notes} if entry.notes else {}

    content = {
        "built_in_knowledge": uses_built_in(study),
        "never_together": scheme.format_pairs(scheme.exclusive_pairs(study)),
        "codes": [
            {"number": entry.au, "name": entry.name, "region": entry.region} | noted(entry)
            for entry in study.scheme
            if is_au(entry.au)
        ],
        "lanes": [{"name": entry.name} | noted(entry) for entry in scheme.other_lanes(study)],
        "definitions": {
            each.name: definitions.shown_expression(study, each)
            for each in definitions.definitions(study)
        },
    }
    # With `lanes = []` in the file, a [[lanes]] that a person adds would be an error.
    text = tomlkit.dumps({key: value for key, value in content.items() if value not in ([], {})})
    with replacing(path) as draft:
        draft.write_text(_HEADING + text, encoding="utf-8")


def load_scheme(study: Study, path: Path) -> list[str]:
    """One edit. Its codes replace the study's, and its lanes and definitions join them.

    Returns warnings.
    """
    content, before = read_scheme(path), study.scheme
    with _at(path):
        entries = _codes(study, content.get("codes", [])) + _lanes(study, content.get("lanes", []))
        pairs = scheme.exclusive_pairs(study)
        if "never_together" in content:
            pairs = scheme.parse_pairs(content["never_together"])
        changes = _definitions(study, content.get("definitions", {}), entries)
        if content.get("built_in_knowledge", uses_built_in(study)) != uses_built_in(study):
            changes.append(study.setting_change("built_in", content["built_in_knowledge"]))
        changes += scheme.checked_changes(study, entries, pairs)
    study.commit(f"Load the scheme {path.name}", changes)
    names, coded = {entry.au: entry.name for entry in entries}, scheme.coded_lanes(study)
    return [
        f"AU{old.au} was {old.name}, and its codes now count as {names[old.au]}."
        if old.au in names
        else f"AU{old.au} is not in this scheme. Its codes are kept."
        for old in before
        if old.au in coded and is_au(old.au) and names.get(old.au) != old.name
    ] + definitions.scheme_warnings(study, definitions.formulas(study))


def read_scheme(path: Path) -> dict[str, Any]:
    text = as_utf8(path, read_bytes(path, limits.MB)).decode().removeprefix("\ufeff")
    with _at(path):
        try:
            content = tomllib.loads("\n".join(text.split("\r\n")).replace("\r", "\n"))
        except (ValueError, RecursionError) as error:
            advice = 'Text goes in straight quotation marks, as in name = "Smile"'
            raise FaceauError(f"this is not a scheme in TOML: {error}. {advice}") from None
        if not _checked(content, "scheme").get("codes") and not content.get("lanes"):
            raise FaceauError("it lists no [[codes]] and no [[lanes]]")
    return content


def _codes(study: Study, tables: list[Any]) -> list[SchemeEntry]:
    """A file with only lanes leaves the AUs as they are."""
    known = {entry.au: entry for entry in study.scheme if is_au(entry.au)}
    entries: dict[int, SchemeEntry] = {}
    for place, table in enumerate(tables, 1):
        with _at(f"[[codes]] item {place}"):
            if not 0 <= (au := _checked(table, "code").get("number", -1)) <= HIGHEST_AU:
                raise FaceauError(f"give a number from 0 to {HIGHEST_AU}")
            if au in entries:
                raise FaceauError(f"the number {au} is given twice")
            if au not in FACS_CODES and "name" not in table:
                raise FaceauError(f"{au} is not a FACS code, so give it a name")
            usual = scheme_entry(au)
            entry = known.get(au, usual)
            entries[au] = scheme.edited_entry(
                entry,
                table.get("name", usual.name),
                table.get("region", usual.region),
                table.get("notes", entry.notes),
            )
    return list((entries or known).values())


def _lanes(study: Study, tables: list[Any]) -> list[SchemeEntry]:
    lanes = {entry.au: entry for entry in scheme.other_lanes(study)}
    for place, table in enumerate(tables, 1):
        with _at(f"[[lanes]] item {place}"):
            lane = scheme.other_lane(lanes.values(), _checked(table, "lane").get("name", ""))
            lanes[lane.au] = replace(lane, notes=table.get("notes", lane.notes).strip())
    return list(lanes.values())


def _definitions(study: Study, table: dict[str, Any], entries: list[SchemeEntry]) -> list[Change]:
    names = definitions.formula_names(study, entries)
    changes: dict[str, Change] = {}
    for name, text in table.items():
        with _at(f"the definition {name}"):
            if type(text) is not str:
                raise FaceauError(f"give {_KINDS[str]}")
            names[name] = parse_formula(text, names).text
            change = definitions.definition_change(study, name, names[name])
            if changes.setdefault(clean_name(name, "definition").casefold(), change) is not change:
                raise FaceauError("it is given twice")
    if both := [e.name for e in entries if not is_au(e.au) and e.name.casefold() in changes]:
        raise FaceauError(f"{both[0]} cannot be both a lane and a definition")
    return list(changes.values())


def _checked(table: Any, part: str) -> dict[str, Any]:
    """A misspelt key would otherwise be dropped without a word."""
    kinds = _KEYS[part]
    if type(table) is not dict:
        raise FaceauError(f"give its {listing(kinds)} on lines of their own")
    for key, value in table.items():
        if key not in kinds:
            if key in _KEYS["scheme"]:
                raise FaceauError(f"{key} belongs at the top, above the first [[codes]]")
            meant = get_close_matches(key.lower(), kinds, n=1) or kinds
            raise FaceauError(f"a {part} has no {key!r}; use {listing(meant, 'or')}")
        if type(value) is not kinds[key]:
            raise FaceauError(f"{key} must be {_KINDS[kinds[key]]}")
    return table


@contextmanager
def _at(place: object) -> Iterator[None]:
    try:
        yield
    except FaceauError as error:
        raise FaceauError(f"{place}: {error}") from None
