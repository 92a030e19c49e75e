"""The study's coders, and who is coding now."""

from dataclasses import replace

from faceau_gui.errors import FaceauError
from faceau_gui.store.records import Change, Coder
from faceau_gui.study.names import clean_name, listing
from faceau_gui.study.project import Study

FIRST_CODER = "Coder 1"
CONSENSUS = Coder("Consensus", uuid="c" * 32)
"""Holds what adjudication decides. It is the same coder in every project."""


def find_coder(study: Study, name: str) -> Coder | None:
    wanted = clean_name(name, "coder").casefold()
    return next((coder for coder in study.all(Coder) if coder.name.casefold() == wanted), None)


def coder_for(study: Study, name: str | None) -> Coder:
    """The named coder, or else the current one. A new coder is not saved yet."""
    if name is None and study.project.coder:
        return study.get(Coder, study.project.coder)
    name = FIRST_CODER if name is None else name
    new = Coder(clean_name(name, "coder"))
    is_consensus = new.name.casefold() == CONSENSUS.name.casefold()
    return find_coder(study, name) or (CONSENSUS if is_consensus else new)


def require_coder(study: Study, name: str) -> Coder:
    if coder := find_coder(study, name):
        return coder
    known = [coder.name for coder in study.all(Coder)] or ["no one yet"]
    raise FaceauError(f"{study.path.name} has no coder named {name!r}; it has {listing(known)}")


def coders_with_codes(study: Study) -> list[Coder]:
    active = {span.coder for track in study.tracks for span in study.spans(track.uuid)}
    return [coder for coder in study.all(Coder) if coder.uuid in active]


def choose_coder(study: Study, name: str | None = None) -> Coder:
    """Say who is coding. With no name and no one chosen yet, it is the only one with codes."""
    if name is None and not study.project.coder and len(active := coders_with_codes(study)) == 1:
        name = active[0].name
    coder = coder_for(study, name)
    if coder.uuid != study.project.coder:
        changes = [Change(study.project, replace(study.project, coder=coder.uuid))]
        changes += [] if coder in study.all(Coder) else [Change(None, coder)]
        study.commit(f"Code as {coder.name}", changes, undoable=False)
    return coder
